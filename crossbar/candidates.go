package crossbar

import (
	"cmp"
	"slices"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/nets"
)

const (
	// partners is how many of the lowest levels the smaller cell of a healthy pair may take.
	// More would give finer values on uneven levels, but draw more current and add more noise.
	partners = 3
	// finestSteps is the most candidates that a weight gets between zero and full scale.
	finestSteps = 1024
)

// A setting is levels for some of a weight's cells, in the order of their columns, and what they hold together.
type setting struct {
	nets.Candidate
	levels []int32
}

func (a setting) plus(b setting) setting {
	sum := nets.Candidate{Value: a.Value + b.Value, Variance: a.Variance + b.Variance, Load: a.Load + b.Load}
	return setting{sum, slices.Concat(a.levels, b.levels)}
}

// menu lists, in rising order, the values that a weight can take if its cells
// have those faults. With the offset mapping, the last fault is the reference cell's.
func (p *Plan) menu(faults []device.Fault) []setting {
	gains, referenceGain := p.Gains()
	all := []setting{{}}
	if p.Mapping == Offset {
		all[0].Candidate = p.cellSetting(referenceGain, faults[len(gains)], p.zeroLevel(p.Device)).Candidate
	}
	// The most significant digit comes first, so that digits which are too fine to matter add no values.
	perDigit := len(gains) / p.CellsPerWeight
	for col := len(gains) - perDigit; col >= 0; col -= perDigit {
		var sums []setting
		for _, digit := range useful(p.digitSettings(gains[col:][:perDigit], faults[col:])) {
			for _, higher := range all {
				sums = append(sums, digit.plus(higher))
			}
		}
		all = useful(sums)
	}
	return all
}

// digitSettings lists what one cell, or one differential pair, can hold.
func (p *Plan) digitSettings(gains []float64, faults []device.Fault) (all []setting) {
	first := p.cellSettings(gains[0], faults[0])
	if len(gains) == 1 {
		return first
	}
	second := p.cellSettings(gains[1], faults[1])
	for a := range first {
		for b := range second {
			if min(a, b) >= partners {
				break
			}
			all = append(all, first[a].plus(second[b]))
		}
	}
	return all
}

// cellSettings lists what one cell can hold. A stuck cell is written to the level of zero.
func (p *Plan) cellSettings(gain float64, fault device.Fault) (all []setting) {
	zero, top := p.zeroLevel(p.Device), len(p.Device.States)-1
	if fault != device.Healthy {
		return []setting{p.cellSetting(gain, fault, zero)}
	}
	for level := range top + 1 {
		if level == 0 || level == top || (level-zero)%(1+top/finestSteps) == 0 {
			all = append(all, p.cellSetting(gain, fault, level))
		}
	}
	return all
}

// cellSetting is one cell at one level, in a column of that gain.
func (p *Plan) cellSetting(gain float64, fault device.Fault, level int) setting {
	m := p.Device
	mean, sd := m.States[level].Mean, m.States[level].SD
	variance := sd * sd
	if fault != device.Healthy {
		mean, variance = m.StuckAt(fault), 0
	} else if !m.Stuck.Known {
		below, above := mean-m.StuckAt(device.StuckLow), m.StuckAt(device.StuckHigh)-mean
		variance += m.Stuck.Low*below*below + m.Stuck.High*above*above
	}
	scale := gain * p.VRead / p.Unit()
	return setting{
		nets.Candidate{Value: scale * mean, Variance: scale * scale * variance, Load: mean / p.Span(m)},
		[]int32{int32(level)},
	}
}

// useful returns the settings that are worth choosing from, in rising order of value. It prefers those of least
// variance, and then of least load. A noisier one is kept only if it is far enough from the others to make up for that.
func useful(all []setting) (kept []setting) {
	slices.SortStableFunc(all, func(a, b setting) int {
		return cmp.Or(cmp.Compare(coarse(a.Variance), coarse(b.Variance)), cmp.Compare(coarse(a.Load), coarse(b.Load)))
	})
	for _, s := range all {
		at, _ := slices.BinarySearchFunc(kept, s, func(a, b setting) int { return cmp.Compare(a.Value, b.Value) })
		covered := slices.ContainsFunc(kept[max(at-1, 0):min(at+1, len(kept))], func(k setting) bool {
			return (k.Value-s.Value)*(k.Value-s.Value) <= s.Variance-k.Variance+0.25/(finestSteps*finestSteps)
		})
		if !covered {
			kept = slices.Insert(kept, at, s)
		}
	}
	return kept
}

// coarse drops the digits in which sums of the same terms in another order, or on another processor, can differ.
func coarse(x float64) float32 { return float32(x) }
