package fit

import (
	"maps"
	"math"
	"slices"
)

// A shape is ln(f(V)/V) for a law I = G·f(V), up to a constant.
type shape func(volts float64) float64

// An ivRow is one observation of the regression: a sample of a half sweep, or a sweep's current at 0 V.
type ivRow struct {
	volts, weight float64
	value         float64 // ln(I/V); at 0 V, the current as a fraction of the smallest one beside it
	sensitivity   float64 // the derivative of value by the sweep's offset, in 1/A
	state         int     // rows with one state share a conductance; none at 0 V
	sweepIndex    int
}

// An ivData is the samples within a range. Each state of the cell has its own conductance, and all share a shape.
type ivData struct {
	sweeps     []sweep
	branches   []halfSweep
	rows       []ivRow    // the samples of the branches in turn, and then those at 0 V
	reach      [2]float64 // the highest magnitude at each polarity
	points     int        // the rows that are not at 0 V
	fitsOffset bool
	hasPairs   bool // whether any state has both polarities, which then fixes the ratio of their currents
}

func within(sweeps []sweep, all []halfSweep, top float64, fitsOffset bool) ivData {
	d := ivData{sweeps: sweeps, fitsOffset: fitsOffset}
	for _, b := range all {
		b.branch = slices.DeleteFunc(slices.Clone(b.branch),
			func(s sample) bool { return math.Abs(s.volts) > top*(1+1e-3) })
		if len(b.branch) < fewestSamples {
			continue
		}
		for _, s := range b.branch {
			d.rows = append(d.rows,
				ivRow{s.volts, s.weight, s.chord(), math.Copysign(1/s.amps, s.volts), len(d.branches), b.sweepIndex})
		}
		side := &d.reach[b.getPolarity()]
		d.branches, d.points, *side = append(d.branches, b), len(d.rows), max(*side, b.getMaxVolts())
	}
	if fitsOffset {
		d.addZeroRows()
	}
	return d
}

func (d ivData) top() float64 { return max(d.reach[0], d.reach[1]) }

// addZeroRows adds each sweep's current at 0 V, which has about the absolute noise of the smallest current beside it.
func (d *ivData) addZeroRows() {
	smallest := map[int]sample{}
	for _, b := range d.branches {
		if s, found := smallest[b.sweepIndex]; !found || b.branch[0].amps < s.amps {
			smallest[b.sweepIndex] = b.branch[0]
		}
	}
	for _, index := range slices.Sorted(maps.Keys(smallest)) {
		w, s := d.sweeps[index], smallest[index]
		var values []float64
		for _, read := range w.zeroReads {
			values = append(values, (read.amps-w.offset)/s.amps-read.volts/math.Abs(s.volts))
		}
		if values != nil {
			d.rows = append(d.rows, ivRow{0, s.weight, median(values), 1 / s.amps, none, index})
		}
	}
}

// restoreOffsets returns the same rows with the offsets back in their currents, and none to fit. It reports false if
// a current would then have the wrong sign.
func (d ivData) restoreOffsets() (ivData, bool) {
	d.rows, d.fitsOffset = slices.Clone(d.rows), false
	for k := range d.rows {
		r := &d.rows[k]
		change := d.sweeps[r.sweepIndex].offset * r.sensitivity
		switch {
		case r.state == none:
			r.value += change
		case change <= -1:
			return d, false
		default:
			r.value += math.Log1p(change)
		}
	}
	return d, true
}

// joinPairs gives one state to each pair of half sweeps whose conductances have the usual ratio.
// At other pairs, such as where a table goes on to its next state, the cell was changed at 0 V.
func (d ivData) joinPairs() ivData {
	const tolerance, knotCount = 0.1, 6 // the first is of ln(ratio)
	lnG, lnRatios := d.computeStateMeans(d.listDeviations(d.fitSplines(knotCount).shape)), map[int]float64{}
	for k := 1; k < len(d.branches); k++ {
		if d.branches[k].pairID == d.branches[k-1].pairID {
			lnRatios[k] = (lnG[k] - lnG[k-1]) * math.Copysign(1, d.branches[k].branch[0].volts)
		}
	}
	if len(lnRatios) == 0 {
		return d
	}
	usual := median(slices.Collect(maps.Values(lnRatios)))
	d.rows = slices.Clone(d.rows)
	for k, r := range d.rows {
		if lnRatio, isSecond := lnRatios[r.state]; isSecond && math.Abs(lnRatio-usual) < tolerance {
			d.rows[k].state, d.hasPairs = r.state-1, true
		}
	}
	return d
}

// listDeviations returns each row's value less the shape: ln G of its state, plus its residual.
func (d ivData) listDeviations(h shape) []float64 {
	values := make([]float64, len(d.rows))
	for k, r := range d.rows {
		if values[k] = r.value; r.state != none {
			values[k] -= h(r.volts)
		}
	}
	return values
}

// computeStateMeans returns the weighted mean of the rows' values for each state; NaN for an index that is no state.
func (d ivData) computeStateMeans(values []float64) []float64 {
	means, weights := make([]float64, len(d.branches)), make([]float64, len(d.branches))
	for k, r := range d.rows[:d.points] {
		means[r.state] += r.weight * values[k]
		weights[r.state] += r.weight
	}
	for state := range means {
		means[state] /= weights[state]
	}
	return means
}

func (d ivData) subtractStateMeans(values []float64) {
	means := d.computeStateMeans(values)
	for k, r := range d.rows[:d.points] {
		values[k] -= means[r.state]
	}
}

// project subtracts from the rows' values what the states' conductances and the sweeps' offsets explain, to first
// order in the offsets. It returns the amperes by which each offset would change.
func (d ivData) project(values []float64) []float64 {
	d.subtractStateMeans(values)
	corrections := make([]float64, len(d.sweeps))
	if !d.fitsOffset {
		return corrections
	}
	slopes, squares := make([]float64, len(d.rows)), make([]float64, len(d.sweeps))
	for k, r := range d.rows {
		slopes[k] = r.sensitivity
	}
	d.subtractStateMeans(slopes)
	for k, r := range d.rows {
		corrections[r.sweepIndex] += r.weight * slopes[k] * values[k]
		squares[r.sweepIndex] += r.weight * slopes[k] * slopes[k]
	}
	for index, w := range d.sweeps {
		if corrections[index] /= squares[index]; squares[index] == 0 || !w.reachesZero {
			corrections[index] = 0
		}
	}
	for k, r := range d.rows {
		values[k] -= corrections[r.sweepIndex] * slopes[k]
	}
	return corrections
}

// computeVariance returns the weighted variance of the residuals under a shape, at the best conductances and offsets.
func (d ivData) computeVariance(h shape) float64 {
	residuals := d.listDeviations(h)
	d.project(residuals)
	return d.computeMeanSquare(residuals)
}

// computeMeanSquare weighs the values of the first len(values) rows.
func (d ivData) computeMeanSquare(values []float64) float64 {
	sum, weights := 0.0, 0.0
	for k, value := range values {
		sum, weights = sum+d.rows[k].weight*value*value, weights+d.rows[k].weight
	}
	return sum / weights
}

// listResiduals returns ln(measured/law) at each point away from 0 V, with the sweeps' offsets as they stand.
func (d ivData) listResiduals(h shape) []float64 {
	residuals := d.listDeviations(h)[:d.points]
	d.subtractStateMeans(residuals)
	return residuals
}

// computeNoiseVariance returns the part of the residuals' variance that is independent from point to point.
func (d ivData) computeNoiseVariance(residuals []float64) float64 {
	steps := make([]float64, 0, len(residuals))
	for _, b := range d.branches {
		own := residuals[len(steps):][:len(b.branch)]
		steps = append(append(steps, 0), differences(own)...)
	}
	return d.computeMeanSquare(steps) / 2
}

// computeDegreesOfFreedom returns the number of points less that of all parameters, given those of the shape.
func (d ivData) computeDegreesOfFreedom(terms int) float64 {
	if d.fitsOffset {
		terms += len(d.sweeps)
	}
	return float64(max(1, d.points-len(d.branches)-terms))
}

// computeScore returns the Bayesian information criterion of a fit with that variance and that many parameters of
// the shape. The penalty grows as the degrees of freedom run out, so that few points get a simple shape.
func (d ivData) computeScore(variance float64, terms int) float64 {
	const resolution = 5e-4 // relative errors below this are not worth a parameter
	n, free := float64(d.points), d.computeDegreesOfFreedom(terms)
	return n*math.Log(variance+resolution*resolution) + (n-free)*math.Log(n)*n/free
}
