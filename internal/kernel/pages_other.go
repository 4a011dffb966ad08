//go:build !linux

package kernel

func adviseHuge[T float64 | int]([]T) {}
