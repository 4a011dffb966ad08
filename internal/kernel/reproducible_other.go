//go:build !amd64

package kernel

func (ISA) orderedStrip(_, _ int, _ *left, _ *Panels, _ *float64, _ *Panels, _ *float64) {
	panic(noAssembly)
}

func (ISA) exponential(_ int, _ *float64, _ float64) { panic(noAssembly) }

func (ISA) adam(_ int, _, _, _, _, _, _ *float64) { panic(noAssembly) }

func (ISA) shorten(_ int, _ *float64, _, _ uint64) { panic(noAssembly) }
