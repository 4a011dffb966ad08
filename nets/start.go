package nets

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// scaled returns a dense network's weights without its diagonal, in the candidates' units. The weights into each neuron
// get one root mean square: that at which rounding them has the least squared error, with the cells' variance.
func (c *Choices) scaled(w *Weights) *Weights {
	n, isa, unit := w.Neurons, kernel.Best(), w.Clone()
	values, squares, factors := unit.Blocks[0].matrix(), make([]float64, n), make([]float64, n)
	unit.Bias = nil
	for j := range n {
		values.Row(j)[j] = 0
	}
	if largest := unit.Largest(); largest > 0 {
		floats.Scale(1/largest, values.Data)
	}
	kernel.SnapAll(values.Data) // a rule's last digits depend on the processor
	for j := range n {
		isa.Mul(squares, values.Row(j), values.Row(j))
		isa.Axpy(1, squares, factors)
	}
	for i, sum := range factors {
		if sum > 0 {
			factors[i] = math.Sqrt(float64(n) / sum)
		}
	}
	const samples = 500
	stride := n*n/samples | 1
	best, least := 1.0, math.Inf(1)
	for scale := 0.15; scale < 1.3; scale *= 1.15 {
		sum := 0.0
		for k := 0; k < n*n; k += stride {
			menu, want := c.Of(0, k), float64(scale*factors[k%n]*values.Data[k])
			got := menu[NearestCandidate(menu, want)]
			sum += (float64((want-got.Value)*(want-got.Value)) + got.Variance) / (scale * scale)
		}
		if sum < least {
			best, least = scale, sum
		}
	}
	floats.Scale(1.1*best, factors) // annealing repairs clipped weights more easily than coarse ones
	for j := range n {
		isa.Mul(values.Row(j), values.Row(j), factors)
	}
	return unit
}
