package workload

import (
	"math"
	"slices"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/nets"
)

// QuietestLevels returns the indices of the levels that give a memory's weights the least squared error, from
// rounding and from the cells' spread. It starts from a choice, and moves one level at a time between its neighbours.
func QuietestLevels(h *Hardware, all *device.Model, start []int) []int {
	m, picked := newMemory(h), slices.Clone(start)
	bins := m.idealWeights(new(Worker), m.patterns(0, h.Patterns.Count)).Histogram()
	least := h.weightError(bins, all.Using(picked))
	for moved := true; moved; {
		moved = false
		for k := range picked {
			from, to := 0, len(all.States)
			if k > 0 {
				from = picked[k-1] + 1
			}
			if k+1 < len(picked) {
				to = picked[k+1]
			}
			best := picked[k]
			for picked[k] = from; picked[k] < to; picked[k]++ {
				if cost := h.weightError(bins, all.Using(picked)); cost < (1-nets.TieShare)*least {
					best, least, moved = picked[k], cost, true
				}
			}
			picked[k] = best
		}
	}
	return picked
}

func (h *Hardware) weightError(bins []nets.Bin, m *device.Model) float64 {
	ladder, err := h.Array.Ladder(m)
	span := h.Array.Span(m)
	if err != nil || span <= 0 {
		return math.Inf(1)
	}
	variance := func(code int) float64 {
		own, other := m.States[max(code, -code)], m.States[0]
		if h.Array.Mapping == crossbar.Offset {
			own, other = m.States[code+ladder.Below], m.States[ladder.Below]
		}
		return (own.SD*own.SD + other.SD*other.SD) / (span * span)
	}
	scales := []float64{h.Network.Clip}
	if h.Network.Clip == 0 || h.Network.Quantizer == spec.Trained {
		scales = []float64{1, 0.7, 0.5, 0.35, 0.25} // these find their own
	}
	least := math.Inf(1)
	for _, scale := range scales {
		least = min(least, ladder.SquaredError(bins, scale, h.rounding(), variance))
	}
	return least
}
