package mlp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Training amplifies a difference in a last digit into other weights, so all of its arithmetic is reproducible as
// package kernel defines it. That is the purpose of each float64(x*y) in this package.

// An orderedMatrix (inputs × outputs) is an Operator whose products are reproducible. It rounds its inputs in place.
type orderedMatrix struct{ kernel.Matrix }

// Dims implements Operator.
func (m orderedMatrix) Dims() (inputs, outputs int) { return m.Rows, m.Cols }

// Fields implements Operator.
func (m orderedMatrix) Fields(outputs, inputs []float64) error {
	product(outputs, kernel.Shape(len(inputs)/m.Rows, m.Rows, inputs), m.Matrix)
	return nil
}

// product returns a·b, in buffer if that is large enough. It rounds a and b in place, to about eight digits.
func product(buffer []float64, a, b kernel.Matrix) kernel.Matrix {
	c := zeros(buffer, a.Rows, b.Cols)
	kernel.Best().OrderedMulAdd(c, a, b)
	return c
}

// innerProduct is product for aᵀ·b.
func innerProduct(buffer []float64, a, b kernel.Matrix) kernel.Matrix {
	c := zeros(buffer, a.Cols, b.Cols)
	kernel.Best().OrderedMulAddT(c, a, b)
	return c
}

func zeros(buffer []float64, rows, cols int) kernel.Matrix {
	m := kernel.Shape(rows, cols, kernel.Resize(buffer, rows*cols))
	kernel.Best().Zero(m.Data)
	return m
}

// columnMeans returns the mean of each column.
func columnMeans(m kernel.Matrix) []float64 {
	means := make([]float64, m.Cols)
	for r := range m.Rows {
		kernel.Best().Axpy(1/float64(m.Rows), m.Row(r), means)
	}
	return means
}

// columnVariances returns the variance of each column about its mean.
func columnVariances(m kernel.Matrix, means []float64) []float64 {
	variances := make([]float64, m.Cols)
	for r := range m.Rows {
		for i, v := range m.Row(r) {
			variances[i] += float64((v - means[i]) * (v - means[i]))
		}
	}
	floats.Scale(1/float64(m.Rows), variances)
	return variances
}

// columnSpreads returns the standard deviation of each column.
func columnSpreads(m kernel.Matrix) []float64 {
	spreads := columnVariances(m, columnMeans(m))
	for i, variance := range spreads {
		spreads[i] = math.Sqrt(variance)
	}
	return spreads
}
