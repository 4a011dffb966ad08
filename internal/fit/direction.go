package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A direction is all the trains that go up, or all that go down.
type direction struct {
	name   string
	trains []train // without their first jumpPulses
	curve
	measured   []train // whole
	jumpPulses float64 // that the jump at the trains' start takes; 0 if there is none
	ends       Ends
	tolerance  float64   // siemens, within which two ends are the same
	speeds     []float64 // ln of each train's speed

	step, read float64 // variances, in S²: what a pulse adds, and what a read does
	roughness  float64 // a limit on the first that a poor fit does not raise
	steps      float64 // how many they come from
}

// endTolerance is the fraction of the range within which two ends are the same, if there is no noise.
const endTolerance = 0.01

// removeJump takes a jump that most trains start with out of them.
func (d *direction) removeJump() {
	d.measured = slices.Clone(d.trains)
	counts := make([]int, len(d.trains))
	for k, t := range d.trains {
		counts[k] = countJumpReads(t.pulses, t.g)
	}
	slices.Sort(counts)
	count := counts[(len(counts)-1)/2]
	var lengths []float64
	for k, t := range d.trains {
		if count > 0 && len(t.g)-count >= fewestReads {
			d.trains[k].g, d.trains[k].pulses = t.g[count:], slices.Clone(t.pulses[count:])
			floats.AddConst(-t.pulses[count], d.trains[k].pulses)
			lengths = append(lengths, t.pulses[count])
		}
	}
	if lengths != nil {
		d.jumpPulses = math.Round(median(lengths))
	}
}

// findStartShifts marks the trains that start elsewhere than the median one, as after a train that did not return.
func (d *direction) findStartShifts() {
	starts := make([]float64, len(d.trains))
	for k, t := range d.trains {
		starts[k] = t.g[0]
	}
	usual := slices.Sorted(slices.Values(starts))[(len(starts)-1)/2]
	for k, t := range d.trains {
		shift := t.g[0] - usual
		if math.Abs(shift) > max(5*estimateNoise(t.g, 1), endTolerance*math.Abs(t.g[len(t.g)-1]-t.g[0])) {
			d.trains[k].startShift = shift
		}
	}
}

// findEnds takes the ends of the devices' first trains. They are the curve's, which has less noise, unless it misses
// the reads there. If the cells are clipped at the ends of their range, the curve's are those ends.
func (d *direction) findEnds(isClipped bool) {
	var shifts, startErrors, endErrors []float64
	seen := map[string]bool{}
	for k, t := range d.trains {
		if seen[t.device] {
			continue
		}
		start := d.start + t.startShift
		startError := t.g[0] - d.from(start, t.pulses[0])
		if d.jumpPulses > 0 {
			startError = d.measured[k].g[0] - start
		}
		seen[t.device], shifts, startErrors = true, append(shifts, t.startShift), append(startErrors, startError)
		endErrors = append(endErrors, t.g[len(t.g)-1]-d.from(start, t.last()))
	}
	shift := stat.Mean(shifts, nil)
	d.start, d.end = d.start+shift, d.from(d.start+shift, d.pulses)
	for k, t := range d.trains {
		d.measured[k].startShift = t.startShift - shift
	}
	// An end of a fitted curve is off by about two reads' noise over √n, and by 0.2·√n steps of a random walk.
	variance, minTolerance := 0.04*d.step*d.pulses+4*d.read/d.pulses, endTolerance*math.Abs(d.end-d.start)
	d.tolerance = max(minTolerance, 3*math.Sqrt(2*variance/float64(len(d.trains))))
	getCorrection := func(errs []float64) float64 {
		mean, stdErr := stat.Mean(errs, nil), math.Sqrt(d.read/float64(len(errs)))
		if isClipped && d.jumpPulses == 0 || math.Abs(mean) < max(minTolerance, 3*stdErr) {
			return 0
		}
		return mean
	}
	d.ends = Ends{d.start + getCorrection(startErrors), d.end + getCorrection(endErrors)}
	if d.missesEnds() { // the ends then have the noise of single reads
		d.tolerance = max(d.tolerance, 3*math.Sqrt(2*d.read/float64(len(shifts))))
	}
}

// missesEnds reports whether the trains start or end elsewhere than their curve, as after a jump.
func (d *direction) missesEnds() bool { return d.ends != Ends{d.start, d.end} }

func (d *direction) fit() {
	d.removeJump()
	d.findStartShifts()
	lengths := make([]float64, len(d.trains))
	for k, t := range d.trains {
		lengths[k] = t.last()
	}
	d.curve, _ = fitCurve(d.trains, 0, max(1, math.Round(median(lengths))))
	var errs, jumps []float64
	lagged, gaps, squares := 0.0, 0.0, 0.0
	for _, t := range d.trains {
		lnSpeed := minimize(-2, 2, 8, func(x float64) float64 { return d.squares(t, math.Exp(x)) })
		d.speeds, squares = append(d.speeds, lnSpeed), squares+d.squares(t, math.Exp(lnSpeed))
		own := make([]float64, len(t.g)-1)
		for k := range own {
			own[k] = t.g[k+1] - d.from(t.g[k], math.Exp(lnSpeed)*(t.pulses[k+1]-t.pulses[k]))
		}
		errs, jumps = append(errs, own...), append(jumps, differences(own)...)
		lagged, gaps = lagged+floats.Dot(own[1:], own[:len(own)-1]), gaps+t.last()-t.pulses[0]
	}
	// A read's noise enters two successive errors with opposite signs. A pulse's enters one.
	d.steps = float64(len(errs))
	variance, left := floats.Dot(errs, errs)/d.steps, d.decay(gaps/d.steps)
	d.read = min(max(0, -lagged/float64(len(jumps))/left), variance/(1+left*left))
	if d.step = variance - (1+left*left)*d.read; d.step < 3*variance/math.Sqrt(d.steps) && d.step < variance/2 {
		d.step = 0 // no more than the reads' noise could fake
	}
	// Step noise would also add up to residuals that last. Without it, the Durbin-Watson statistic is 2 ± 2/√n.
	if durbinWatson := floats.Dot(errs, errs) / squares; d.steps >= 30 && left > 0.7 &&
		durbinWatson > 2-6/math.Sqrt(d.steps) {
		d.step, d.read = 0, variance/(1+left*left)
	}
	d.step *= d.steps / gaps
	d.roughness = min(d.step, math.Pow(robustSD(jumps), 2)/2*d.steps/gaps)
}

// deviations returns how far a train lies from the curve at some speed, if it may start anywhere.
func (d *direction) deviations(t train, speed float64) []float64 {
	away, left := make([]float64, len(t.g)), make([]float64, len(t.g))
	for k, p := range t.pulses {
		away[k], left[k] = t.g[k]-d.at(speed*p), d.decay(speed*p)
	}
	floats.AddScaled(away, -floats.Dot(away, left)/floats.Dot(left, left), left)
	return away
}

func (d *direction) squares(t train, speed float64) float64 {
	away := d.deviations(t, speed)
	return floats.Dot(away, away)
}

// speedVariance returns the variance that noise alone gives to the ln(speed) of train k.
func (d *direction) speedVariance(k int) float64 {
	const h = 0.01
	t, speed := d.trains[k], math.Exp(d.speeds[k])
	weights := d.deviations(t, speed*(1+h))
	away := d.deviations(t, speed)
	floats.Sub(weights, away)
	floats.Scale(h/floats.Dot(weights, weights), weights)
	variance, later := d.read*floats.Dot(weights, weights), 0.0
	for n := len(weights) - 1; n > 0; n-- {
		gap := t.pulses[n] - t.pulses[n-1]
		later += weights[n]
		variance, later = variance+d.step*gap*later*later, later*d.decay(speed*gap)
	}
	return variance
}

// refitClipped fits the curve again if noise often drives the cells against the end of their range. They stop
// there, which bends the mean train. Steps that start clear of both ends are free of that.
func (d *direction) refitClipped() bool {
	const margin, mostReadNoise = 2, 0.2
	var all []float64
	for _, t := range d.trains {
		all = append(all, t.g...)
	}
	low, high, sd := floats.Min(all), floats.Max(all), math.Sqrt(d.step)
	c := curve{start: low, end: high, pulses: d.pulses}
	if d.end < d.start {
		c.start, c.end = high, low
	}
	stopped := floats.Count(func(g float64) bool { return math.Abs(g-c.end) < sd/10 }, all)
	if d.read > mostReadNoise*d.step || stopped < max(4, len(all)/100) {
		return false
	}
	steps := 0.0
	cost := func(x float64) (squares float64) {
		c.bend, steps = math.Sinh(x), 0
		for _, t := range d.trains {
			for k, g := range t.g[:len(t.g)-1] {
				if gap := t.pulses[k+1] - t.pulses[k]; g > low+margin*sd && g < high-margin*sd {
					away := t.g[k+1] - c.from(g, gap)
					squares, steps = squares+away*away/gap, steps+1
				}
			}
		}
		return squares
	}
	squares := cost(minimize(-4, 5, 12, cost))
	if steps < d.steps/4 {
		return false
	}
	d.curve, d.step = c, squares/steps
	return true
}
