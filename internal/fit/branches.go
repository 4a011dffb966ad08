package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A sample is one point of a sweep.
type sample struct {
	volts, amps float64 // in a branch, amps is the magnitude without the meter's offset
	weight      float64 // one over the variance of ln(amps)
}

// chord is ln(I/V).
func (s sample) chord() float64 { return math.Log(s.amps / math.Abs(s.volts)) }

// A branch is the part of a sweep between 0 V and a turning point, by rising magnitude of the voltage.
// From 0 V up to any switching, the cell is in one state.
type branch []sample

const (
	fewestSamples    = 4
	minRectification = 3 // the ratio of the currents at ±V from which a cell is taken to be a diode
)

// A halfSweep is a branch, and its position in the measurement.
type halfSweep struct {
	branch
	sweepIndex int
	isOutward  bool    // whether it was measured away from 0 V
	sweptVolts float64 // the highest magnitude, including the samples that were left out
	// pairID is shared by two half sweeps of opposite polarity between which the cell did not switch.
	pairID int
}

func (b branch) getPolarity() int { return polarity(b[0].volts) }

func (b branch) getMaxVolts() float64 { return math.Abs(b[len(b)-1].volts) }

// findCurrent returns the current of the first sample at or beyond a voltage's magnitude, or 0 if there is none.
func (b branch) findCurrent(volts float64) float64 {
	if k := slices.IndexFunc(b, func(s sample) bool { return math.Abs(s.volts) >= math.Abs(volts) }); k >= 0 {
		return b[k].amps
	}
	return 0
}

// splitSweeps returns the half sweeps of all sweeps, each up to its switching.
func splitSweeps(sweeps []sweep) (all []halfSweep) {
	for index, s := range sweeps {
		raw, first := s.split(), len(all)
		for k, h := range raw {
			h.branch, h.sweepIndex, h.pairID = h.beforeSwitching(findOpposite(raw, k)), index, len(all)
			all = append(all, h)
		}
		pairHalfSweeps(all[first:])
	}
	return all
}

// findOpposite returns a neighbour of half sweep k that has the other polarity, by preference that at its 0 V end.
func findOpposite(all []halfSweep, k int) branch {
	neighbours := []int{k + 1, k - 1}
	if all[k].isOutward {
		slices.Reverse(neighbours)
	}
	for _, n := range neighbours {
		if n >= 0 && n < len(all) && all[n].getPolarity() != all[k].getPolarity() {
			return all[n].branch
		}
	}
	return nil
}

// pairHalfSweeps pairs the half sweeps on both sides of each passage through 0 V. In a sweep without one, such as
// 0 to V and then 0 to −V, it pairs those that follow a half sweep without switching.
func pairHalfSweeps(all []halfSweep) {
	for _, keepsState := range []func(a, b halfSweep) bool{
		func(a, b halfSweep) bool { return !a.isOutward && b.isOutward },
		func(a, _ halfSweep) bool { return a.getMaxVolts() == a.sweptVolts },
	} {
		found := false
		for k := 1; k < len(all); k++ {
			a, b := all[k-1], all[k]
			if len(a.branch) > 0 && len(b.branch) > 0 && a.getPolarity() != b.getPolarity() && keepsState(a, b) {
				all[k].pairID, found = a.pairID, true
				k++
			}
		}
		if found {
			return
		}
	}
}

// split subtracts the offset, and cuts a sweep where it passes 0 V and where it turns.
func (w sweep) split() (all []halfSweep) {
	slack := w.computeVoltageTolerance()
	var b branch
	end := func() {
		if len(b) >= fewestSamples {
			isOutward := math.Abs(b[0].volts) < b.getMaxVolts()
			slices.SortStableFunc(b, compareVoltageMagnitudes)
			if b.getMaxVolts() > 1.5*math.Abs(b[0].volts) {
				all = append(all, halfSweep{branch: b, isOutward: isOutward, sweptVolts: b.getMaxVolts()})
			}
		}
		b = nil
	}
	for _, s := range w.samples {
		if math.Abs(s.volts) <= slack {
			end()
			continue
		}
		if n := len(b); n > 0 {
			way, step := b[n-1].volts-b[0].volts, s.volts-b[n-1].volts
			if s.volts*b[0].volts < 0 || way*step < 0 && math.Abs(step) > slack && math.Abs(way) > slack {
				end()
			}
		}
		if amps := math.Abs(s.amps - w.offset); amps > 0 {
			b = append(b, sample{volts: s.volts, amps: amps})
		}
	}
	end()
	return all
}

// countBelowNoiseFloor returns how many samples at the branch's start are lost in the meter's noise. They would pass
// for a current that does not rise. Noise shows as a current that falls several times among the first samples.
func (b branch) countBelowNoiseFloor() (count int) {
	const window, minFallCount, minSignalToNoise = 12, 3, 4
	var falls []float64
	for k := 1; k < min(window, len(b)-1); k++ {
		if b[k].amps < b[k-1].amps && b[k].amps < b[k+1].amps {
			falls = append(falls, (b[k-1].amps+b[k+1].amps)/2-b[k].amps)
		}
	}
	if len(falls) < minFallCount {
		return 0
	}
	floor := minSignalToNoise * stat.Mean(falls, nil)
	for k := 0; k < len(b) && k < count+window; k++ {
		if b[k].amps < floor {
			count = k + 1
		}
	}
	return count
}

// beforeSwitching weighs a branch's samples by the noise around them. It keeps those well below the first
// jump of the current, and below where the current stops rising, as it does in compliance or in a RESET.
// The opposite branch is an adjacent one of the other polarity, or nil.
func (b branch) beforeSwitching(opposite branch) branch {
	const window, leastJump, leastNoise, mostNoise, margin = 8, 0.12, 0.005, 0.25, 0.9
	if b = slices.Clone(b[b.countBelowNoiseFloor():]); len(b) < fewestSamples {
		return nil
	}
	chords, amps := make([]float64, len(b)), make([]float64, len(b))
	for k, s := range b {
		chords[k], amps[k] = s.chord(), s.amps
	}
	// The meter's noise, in amperes, is a far larger part of the first currents than of those around them.
	floorNoise := estimateNoise(amps[:min(len(b), 2*window)], 1)
	steps, onset := differences(chords), math.Inf(1)
	for k := range b {
		near := steps[max(0, k-window):min(len(steps), k+window)]
		noise := max(leastNoise, robustSD(near)/math.Sqrt2)
		b[k].weight = 1 / (noise * noise)
		if k < 2 || noise > mostNoise {
			continue
		}
		usual, limit := median(near), max(leastJump, 7*noise, 4*floorNoise/min(amps[k-1], amps[k]))
		lasting := k+1 == len(b) || math.Abs(chords[k+1]-chords[k-2]-3*usual) > limit/2
		if math.Abs(steps[k-1]-usual) > limit && lasting && math.Abs(b[k].volts) > 0.05*math.Abs(b[len(b)-1].volts) {
			onset = math.Abs(b[k-1].volts)
			break
		}
	}
	// Compliance and RESET act near the highest current. Far below that, a plateau is the meter's noise.
	minPlateau := 0.05 * slices.MaxFunc(b, func(x, y sample) int { return cmp.Compare(x.amps, y.amps) }).amps
	for k := 0; k < len(b) && math.Abs(b[k].volts) < onset; k++ {
		if b[k].amps > minPlateau && b.stalls(k) { // noise may have hidden the first flat samples
			if opposite.findCurrent(b[k].volts) > minRectification*b[k].amps {
				break // a diode's reverse current saturates; compliance would limit the other polarity too
			}
			plateau := b[k].amps * (0.98 - 2/math.Sqrt(b[k].weight))
			onset = math.Abs(b[slices.IndexFunc(b, func(s sample) bool { return s.amps >= plateau })].volts)
		}
	}
	return slices.DeleteFunc(b, func(s sample) bool {
		return math.Abs(s.volts) > margin*onset || s.weight < 1/(mostNoise*mostNoise)
	})
}

// stalls reports whether, from sample k on, the current hardly grows.
func (b branch) stalls(k int) bool {
	const span, flat, rising = 1.25, 0.15, 0.75
	var x, y []float64
	for _, s := range b[k:min(len(b), k+400)] {
		if x, y = append(x, math.Log(math.Abs(s.volts))), append(y, math.Log(s.amps)); len(x) > 2 &&
			x[len(x)-1]-x[0] > math.Log(span) {
			break
		}
	}
	if len(x) < 2 || x[len(x)-1] == x[0] {
		return false
	}
	if len(x) == 2 { // only compliance gives the same current twice
		return math.Abs(y[1]-y[0]) < 0.02*(x[1]-x[0])
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	stdErr := 1 / math.Sqrt(b[k].weight*stat.Variance(x, nil)*float64(len(x)-1))
	return slope < flat && slope+3*stdErr < rising
}
