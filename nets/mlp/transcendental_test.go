package mlp

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"

	"github.com/hopbar/hopbar/internal/kernel"
)

func TestActivationsMatchPackageMath(t *testing.T) {
	for x := -12.0; x < 12; x += 0.0037 {
		got := []float64{x, x, x}
		applyTanh(got[:1])
		applySigmoid(got[1:2])
		applyGELU(got[2:])
		for k, expected := range []float64{math.Tanh(x), 1 / (1 + math.Exp(-x)), x * math.Erfc(-x/math.Sqrt2) / 2} {
			if !scalar.EqualWithinAbsOrRel(got[k], expected, 1e-14, 1e-14) {
				t.Fatalf("function %d gives %v at %v, expected %v", k, got[k], x, expected)
			}
		}
	}
}

func TestCholeskySolvesItsSystem(t *testing.T) {
	for _, n := range []int{1, 32, 75} {
		rng, rows, solution := kernel.Rand(1), zeros(nil, 2*n, n), zeros(nil, n, 3)
		for _, values := range [][]float64{rows.Data, solution.Data} {
			for i := range values {
				values[i] = rng.NormFloat64()
			}
		}
		h := innerProduct(nil, rows, rows)
		b := product(nil, h, solution)
		if !factorCholesky(h) {
			t.Fatalf("a matrix of size %d is refused", n)
		}
		if solveCholesky(h, b); !floats.EqualApprox(b.Data, solution.Data, 1e-6) { // products keep 26 bits
			t.Errorf("size %d gives %v", n, b.Data)
		}
	}
}
