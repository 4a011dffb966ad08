package transient

import (
	"math"
	"slices"
	"testing"

	"github.com/hopbar/hopbar/internal/kernel"
)

// On ideal wires the output is final·(1 − 2·exp(−t/τ)), with τ = (1 + Feedback·ΣG)/ω. The wide tile merges columns.
func TestAnIdealColumnHasOnePole(t *testing.T) {
	const rows, siemens, ohms, inverseBandwidth = 4, 1e-4, 1e4, 1e-9
	const tau, final = (1 + ohms*rows*siemens) * inverseBandwidth, -ohms * siemens * 0.4
	for _, cols := range []int{1, 1000} {
		c := Circuit{
			Cells:    kernel.Shape(rows, cols, slices.Repeat([]float64{siemens}, rows*cols)),
			Feedback: ohms, InverseBandwidth: inverseBandwidth,
		}
		s := c.Start([]float64{0.2, 0.2, -0.2, 0.2}, cols/3, tau/50)
		for step := 1.0; step <= 250; step++ {
			expected := final * (1 - 2*math.Exp(-step/50))
			if got := s.Step(); math.Abs(got-expected) > 1e-3*-final || math.Abs(s.Final/final-1) > 1e-5 {
				t.Fatalf("%d columns, step %g: %g V toward %g V, expected %g V", cols, step, got, s.Final, expected)
			}
		}
	}
}
