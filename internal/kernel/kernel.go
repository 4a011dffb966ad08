// Package kernel holds the vector loops that hopbar spends its time in. Each
// has an AVX2 and an AVX-512 form, written by ./gen, and a portable twin.
//
// The widest form that the processor has is used. GODEBUG=cpu.avx512f=off and
// GODEBUG=cpu.avx2=off select the narrower ones.
package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel

// An ISA is an instruction set that the kernels exist for.
type ISA int

// The instruction sets, narrowest first.
const (
	Portable ISA = iota
	AVX2
	AVX512
)

// Best returns the widest instruction set that this processor has.
func Best() ISA {
	switch {
	case !cpu.X86.HasAVX2 || !cpu.X86.HasFMA:
		return Portable
	case !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ:
		return AVX2
	}
	return AVX512
}

func (isa ISA) String() string { return [...]string{"portable", "AVX2", "AVX-512"}[isa] }

const portableLanes = 4

type vector = [portableLanes]float64

// Lanes is how many values the kernels work on abreast.
func (isa ISA) Lanes() int { return 1 << isa.lanesLog2() }

func (isa ISA) lanesLog2() uint { return 2 + uint(isa/AVX512) }

// whole is how many of n values the vector loops take; the portable ones finish the rest.
func (isa ISA) whole(n int) int {
	if isa == Portable {
		return 0
	}
	return n &^ (isa.Lanes() - 1)
}

// A Matrix is a row-major view of Data. It converts to and from gonum's blas64.General.
type Matrix struct {
	Rows, Cols int
	Data       []float64
	Stride     int
}

// Shape views data as rows × cols.
func Shape(rows, cols int, data []float64) Matrix {
	return Matrix{Rows: rows, Cols: cols, Data: data[:rows*cols], Stride: cols}
}

// Row returns row i.
func (m Matrix) Row(i int) []float64 { return m.Data[i*m.Stride:][:m.Cols] }

// View returns the rows × cols part whose top left corner is (i, j).
func (m Matrix) View(i, j, rows, cols int) Matrix {
	if rows == 0 || cols == 0 {
		return Matrix{Rows: rows, Cols: cols}
	}
	return Matrix{Rows: rows, Cols: cols, Data: m.Data[i*m.Stride+j:][:(rows-1)*m.Stride+cols], Stride: m.Stride}
}

// Resize returns a slice of n values with unspecified contents, reusing buffer if it is large enough.
func Resize[T float64 | int](buffer []T, n int) []T {
	if cap(buffer) < n {
		buffer = make([]T, n)
		adviseHuge(buffer)
		return buffer
	}
	return buffer[:n]
}
