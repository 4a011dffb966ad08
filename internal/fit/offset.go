package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// A sweep is the samples of one device in the order measured. But for the offset, each current has its voltage's sign.
type sweep struct {
	samples     []sample
	offset      float64 // amperes that the meter adds to every current
	fileSign    float64 // −1 if the file counts the current at the other terminal
	reachesZero bool    // whether it comes close enough to 0 V to tell an offset from the law's shape
	zeroReads   []sample
}

// newSweeps normalizes the currents' signs. A positive and a negative sweep alone are joined, as one device's.
func newSweeps(all [][]sample) (sweeps []sweep) {
	for _, samples := range all {
		if len(samples) > 0 {
			sweeps = append(sweeps, newSweep(samples))
		}
	}
	if len(sweeps) == 2 {
		a, b := sweeps[0].listPolarities(), sweeps[1].listPolarities()
		if a[0] != a[1] && a[0] == b[1] && a[1] == b[0] {
			sweeps[0].samples = append(sweeps[0].samples, sweeps[1].samples...)
			sweeps[0].zeroReads = append(sweeps[0].zeroReads, sweeps[1].zeroReads...)
			return sweeps[:1]
		}
	}
	return sweeps
}

func compareVoltageMagnitudes(a, b sample) int {
	return cmp.Compare(math.Abs(a.volts), math.Abs(b.volts))
}

func newSweep(samples []sample) sweep {
	w := sweep{samples: slices.Clone(samples), fileSign: 1}
	origin, tolerance := slices.MinFunc(samples, compareVoltageMagnitudes), w.computeVoltageTolerance()
	w.reachesZero = math.Abs(origin.volts) <= 0.2*math.Abs(slices.MaxFunc(samples, compareVoltageMagnitudes).volts)
	power := 0.0
	for _, s := range samples {
		power += s.volts * (s.amps - origin.amps)
	}
	switch {
	case !slices.ContainsFunc(samples, func(s sample) bool { return s.amps < 0 }):
		w.restoreSigns(tolerance)
	case power < 0:
		w.fileSign = -1
	}
	for k := range w.samples {
		s := &w.samples[k]
		if s.amps *= w.fileSign; math.Abs(s.volts) <= tolerance {
			w.zeroReads = append(w.zeroReads, *s)
		}
	}
	return w
}

// restoreSigns gives signs to currents that may be magnitudes, for each run of rising or of falling voltages.
func (w sweep) restoreSigns(tolerance float64) {
	signed := slices.Clone(w.samples)
	for first, k := 0, 1; k <= len(w.samples); k++ {
		if k < len(w.samples) {
			way, step := w.samples[k-1].volts-w.samples[first].volts, w.samples[k].volts-w.samples[k-1].volts
			if way*step >= 0 || math.Abs(step) <= tolerance || math.Abs(way) <= tolerance {
				continue
			}
		}
		nullVolts := findNullVoltage(w.samples[first:k])
		for ; first < k; first++ {
			if signed[first].volts < nullVolts {
				signed[first].amps *= -1
			}
		}
	}
	copy(w.samples, signed)
}

// findNullVoltage returns the voltage at which a run of magnitudes passes 0 A, which an offset moves away from 0 V.
// It is infinite if the run does not: negative if all its currents are positive.
func findNullVoltage(run []sample) float64 {
	run = slices.SortedStableFunc(slices.Values(run), func(a, b sample) int { return cmp.Compare(a.volts, b.volts) })
	last := len(run) - 1
	nullVolts := math.Copysign(math.Inf(1), run[0].amps-run[last].amps)
	for k, s := range run {
		below, above := run[max(k-1, 0)], run[min(k+1, last)]
		farBelow, farAbove := run[max(k-2, 0)], run[min(k+2, last)]
		if s.amps > min(below.amps, above.amps) || 2*s.amps >= max(farBelow.amps, farAbove.amps) {
			continue
		}
		// The sample's own sign is in doubt. It is interpolated with a cubic, or extrapolated at an end of the run.
		amps := 4*(above.amps-below.amps) - (farAbove.amps - farBelow.amps)
		if k < 2 {
			amps = 2*above.amps - farAbove.amps
		} else if k+2 > last {
			amps = farBelow.amps - 2*below.amps
		}
		if volts := math.Nextafter(s.volts, s.volts-math.Copysign(1, amps)); math.Abs(volts) < math.Abs(nullVolts) {
			nullVolts = volts
		}
	}
	return nullVolts
}

// computeVoltageTolerance returns by how many volts a measured voltage may fluctuate.
func (w sweep) computeVoltageTolerance() float64 {
	return 2e-3 * math.Abs(slices.MaxFunc(w.samples, compareVoltageMagnitudes).volts)
}

// listPolarities reports whether the sweep has positive voltages, and whether it has negative ones.
func (w sweep) listPolarities() (found [2]bool) {
	tolerance := w.computeVoltageTolerance()
	for _, s := range w.samples {
		found[polarity(s.volts)] = found[polarity(s.volts)] || math.Abs(s.volts) > tolerance
	}
	return found
}

// estimateOffset returns a starting value for the fit: the current at 0 V, as read or as extrapolated.
func (w sweep) estimateOffset() float64 {
	var zeroAmps []float64
	for _, s := range w.zeroReads {
		zeroAmps = append(zeroAmps, s.amps)
	}
	switch {
	case !w.reachesZero:
		return 0
	case zeroAmps != nil:
		return median(zeroAmps)
	}
	// The polarity with the smaller currents extrapolates with the smaller error.
	offset, minChange := 0.0, math.Inf(1)
	for side := range 2 {
		var volts, amps []float64
		for _, s := range slices.SortedStableFunc(slices.Values(w.samples), compareVoltageMagnitudes) {
			if polarity(s.volts) != side {
				continue
			}
			if len(volts) >= 3 && math.Abs(s.volts) > 2.5*math.Abs(volts[0]) {
				break
			}
			volts, amps = append(volts, s.volts), append(amps, s.amps)
		}
		if intercept, slope := stat.LinearRegression(volts, amps, nil, false); math.Abs(slope) < minChange {
			offset, minChange = intercept, math.Abs(slope)
		}
	}
	return offset
}

// fitWithOffsets fits the law together with each sweep's offset, by Gauss-Newton steps. It reports false if that
// fails, or if the offsets explain no more than chance would.
func (f *Fit) fitWithOffsets(sweeps []sweep) (m ivModel, ok bool) {
	const maxSteps, tolerance = 6, 0.1 // the tolerance is in standard deviations of a point
	sweeps = slices.Clone(sweeps)
	for k := range sweeps {
		sweeps[k].offset = sweeps[k].estimateOffset()
	}
	for step := 1; ; step++ {
		var err error
		if m, err = f.chooseRange(sweeps, true); err != nil {
			return m, false
		}
		corrections, maxChange := m.data.project(m.data.listDeviations(m.shape)), 0.0
		for _, r := range m.data.rows {
			maxChange = max(maxChange, math.Abs(corrections[r.sweepIndex]*r.sensitivity)*math.Sqrt(r.weight))
		}
		if maxChange < tolerance || step == maxSteps {
			break
		}
		for k := range sweeps {
			sweeps[k].offset += corrections[k]
		}
	}
	// On the Bayesian information criterion, a difference above 10 is very strong evidence.
	plain, valid := m.data.restoreOffsets()
	return m, !valid || plain.simplestModel().score > m.score+10
}
