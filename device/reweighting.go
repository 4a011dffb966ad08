package device

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// MinCellCount returns the number of measured cells of the level that has the fewest, or 0 for any other device.
func (m *Model) MinCellCount() (count int) {
	for k, s := range m.States {
		if k == 0 || len(s.samples) < count {
			count = len(s.samples)
		}
	}
	return count
}

// Pessimistic returns the same design on the worst device that its measured cells cannot rule out at that confidence.
// Errors add up in a column, so the worst device is the one with the largest mean squared error in each level:
//
//   - Outliers are as likely as the upper confidence limit of the level's variance allows.
//   - Failures that no measured cell shows have their Clopper–Pearson upper limit. Such a cell lies at the farther
//     end of the range of all measured cells.
//   - The level's mean is off by its confidence limit, with a random sign on each chip.
//
// A level with fewer than cellCount cells is treated as if that many had been measured, with the same distribution.
func (m *Model) Pessimistic(confidence float64, cellCount int) *Model {
	low, high := math.Inf(1), math.Inf(-1)
	for _, level := range m.Listed {
		for _, reads := range level.Reads {
			for _, g := range reads.G {
				low, high = min(low, g), max(high, g)
			}
		}
	}
	z := distuv.UnitNormal.Quantile(confidence)
	return m.reweight(func(cells []float64) *reweighting {
		count := float64(max(len(cells), cellCount))
		mean, sd := stat.PopMeanStdDev(cells, nil)
		failure := low
		if high-mean > mean-low {
			failure = high
		}
		weights := tiltWeights(cells, mean, z*math.Sqrt(float64(len(cells))/count))
		failureRate := 1 - math.Pow(1-confidence, 1/count)
		floats.Scale(1-failureRate, weights)
		w := newReweighting(weights, failureRate)
		w.failure, w.meanError = failure, z*sd/math.Sqrt(count)
		return w
	})
}

// Optimistic returns the same design on the best device that its measured cells cannot rule out at that confidence:
// outliers are as rare as the lower confidence limit of each level's variance allows.
func (m *Model) Optimistic(confidence float64) *Model {
	z := distuv.UnitNormal.Quantile(confidence)
	return m.reweight(func(cells []float64) *reweighting {
		return newReweighting(tiltWeights(cells, stat.Mean(cells, nil), -z), 0)
	})
}

func (m *Model) reweight(compute func(cells []float64) *reweighting) *Model {
	states := slices.Clone(m.States)
	for k, s := range states {
		if len(s.samples) > 0 {
			states[k].reweighting = compute(s.samples)
		}
	}
	return newModel(m.Device, states)
}

// tiltWeights returns weights, with a mean of 1, that move the cells' variance by z of its standard errors.
func tiltWeights(cells []float64, mean, z float64) []float64 {
	weights := make([]float64, len(cells))
	for i, g := range cells {
		weights[i] = (g - mean) * (g - mean)
	}
	variance := stat.Mean(weights, nil)
	floats.AddConst(-variance, weights)
	norm := max(floats.Norm(weights, 2), 1e-9*variance, math.SmallestNonzeroFloat64) // rounding is no spread
	for i, excess := range weights {
		weights[i] = max(0, 1+z*excess/norm)
	}
	floats.Scale(1/stat.Mean(weights, nil), weights)
	return weights
}

// A reweighting draws a level's measured cells with unequal probabilities. It changes as few of the uniform draws as
// it can, so that a chip keeps most of its cells, and differences between the models are not sampling noise.
type reweighting struct {
	weights []float64 // of each cell, relative to a uniform draw
	// cumulative sums the weight that each cell has above 1. Its last entry adds the weight of a failure.
	cumulative         []float64
	failure, meanError float64 // siemens
}

func newReweighting(weights []float64, failureRate float64) *reweighting {
	excess := make([]float64, len(weights)+1)
	for i, weight := range weights {
		excess[i] = max(0, weight-1)
	}
	excess[len(weights)] = failureRate * float64(len(weights))
	return &reweighting{weights: weights, cumulative: floats.CumSum(excess, excess)}
}

// redraw returns the conductance of a cell whose uniform draw was that index. The lowest bit of signs gives the sign
// of the error in the level's mean.
func (w *reweighting) redraw(r *row, cells []float64, index int, signs uint64) float64 {
	if uniform(&r.stream) >= w.weights[index] {
		index = sort.SearchFloat64s(w.cumulative, (1-uniform(&r.stream))*w.cumulative[len(cells)])
	}
	if index == len(cells) {
		return w.failure
	}
	return cells[index] + w.meanError*(float64(signs&1)*2-1)
}
