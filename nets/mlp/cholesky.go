package mlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// factorCholesky replaces the upper triangle of h by R, where h = Rᵀ·R. It reports whether h is positive definite
// and finite. It is good to about eight digits, and reproducible, which gonum's factor is not.
func factorCholesky(h kernel.Matrix) bool {
	const blockRows = 32
	isa, n := kernel.Best(), h.Rows
	var negated kernel.Matrix
	for first := 0; first < n; first += blockRows {
		rows := min(blockRows, n-first)
		negated = zeros(negated.Data, first, rows)
		for k := range first {
			floats.ScaleTo(negated.Row(k), -1, h.Row(k)[first:][:rows])
		}
		isa.OrderedMulAddT(h.View(first, first, rows, n-first), negated, h.View(0, first, first, n-first))
		for i := first; i < first+rows; i++ {
			row := h.Row(i)[i:]
			for k := first; k < i; k++ {
				isa.Axpy(-h.Row(k)[i], h.Row(k)[i:], row)
			}
			if !(row[0] > 0) || math.IsInf(row[0], 1) {
				return false
			}
			floats.Scale(1/math.Sqrt(row[0]), row)
		}
	}
	return true
}

// solveCholesky replaces b (n × right-hand sides) by the solution x of Rᵀ·R·x = b.
func solveCholesky(r, b kernel.Matrix) {
	isa := kernel.Best()
	for i := range r.Rows {
		floats.Scale(1/r.Row(i)[i], b.Row(i))
		for k := i + 1; k < r.Rows; k++ {
			isa.Axpy(-r.Row(i)[k], b.Row(i), b.Row(k))
		}
	}
	for i := r.Rows - 1; i >= 0; i-- {
		for k, factor := range slices.Backward(r.Row(i)[i+1:]) {
			isa.Axpy(-factor, b.Row(i+1+k), b.Row(i))
		}
		floats.Scale(1/r.Row(i)[i], b.Row(i))
	}
}
