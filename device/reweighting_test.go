package device

import (
	"math"
	"slices"
	"testing"
)

// drawLowestLevel returns many cells of the model's state 0.
func drawLowestLevel(t *testing.T, m *Model) []float64 {
	t.Helper()
	g := make([]float64, 400_000)
	if err := m.Programmer(1).Program(g, make([]Cell, len(g)), 0, 0); err != nil {
		t.Fatal(err)
	}
	return g
}

// The limits are Clopper–Pearson's for so many failures among 200 cells, at 95%.
func TestExtremeDevicesBoundTheFailureRate(t *testing.T) {
	for _, c := range []struct {
		failures  int
		low, high float64
	}{{0, 0, 0.01487}, {2, 0.00178, 0.03114}, {20, 0.06726, 0.14199}} {
		cells := slices.Concat(
			slices.Repeat([]float64{1e-4}, c.failures), slices.Repeat([]float64{1e-6}, 200-c.failures))
		m, err := Device{GMax: 1, Listed: []Level{
			{Label: "low", Reads: []Reads{{G: cells}}}, {Label: "high", Reads: []Reads{{G: []float64{1e-4, 1e-4}}}},
		}}.Prepare()
		if err != nil {
			t.Fatal(err)
		}
		failureRate := func(m *Model) float64 {
			g := drawLowestLevel(t, m)
			return 1 - float64(len(slices.DeleteFunc(g, func(g float64) bool { return g > 5e-5 })))/float64(len(g))
		}
		sample := CellSample{Confidence: 0.95, Usage: []float64{1, 0}}
		low, high := failureRate(m.Optimistic(sample)), failureRate(m.Pessimistic(sample))
		// Each may be wider than the exact limit by two cells in 200, and narrower only by the error of the draws.
		if low > c.low+0.001 || low < c.low-0.01 || high < c.high-0.001 || high > c.high+0.01 {
			t.Errorf("%d failures give rates from %v to %v, expected %v to %v", c.failures, low, high, c.low, c.high)
		}
		sample.MinCellCount = 10_000_000
		if rate := failureRate(m.Pessimistic(sample)); math.Abs(rate-float64(c.failures)/200) > 0.002 {
			t.Errorf("%d failures in a sample that stands for ten million cells give a rate of %v", c.failures, rate)
		}
	}
}
