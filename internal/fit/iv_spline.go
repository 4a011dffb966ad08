package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/interp"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/device"
)

// A freeShape is a smooth curve of no particular law.
type freeShape struct {
	shape
	terms           int // its number of parameters
	variance, score float64
}

// fitFreeShape fits a natural cubic spline at each polarity, with as many knots as the data support.
func (d ivData) fitFreeShape() freeShape {
	best, failures := freeShape{}, 0
	for _, knotCount := range []int{2, 3, 4, 6, 9, 13, 19, 28} {
		if s := d.fitSplines(knotCount); best.shape == nil || s.score < best.score {
			best, failures = s, 0
		} else if failures++; failures == 2 {
			break
		}
	}
	return best
}

// chooseKnots returns up to knotCount quantiles of the voltages' magnitudes at one polarity.
func (d ivData) chooseKnots(side, knotCount int) []float64 {
	var magnitudes []float64
	maxLength := 0
	for _, b := range d.branches {
		if b.getPolarity() == side {
			maxLength = max(maxLength, len(b.branch))
			for _, s := range b.branch {
				magnitudes = append(magnitudes, math.Abs(s.volts))
			}
		}
	}
	if magnitudes == nil {
		return nil
	}
	slices.Sort(magnitudes)
	knots := make([]float64, min(knotCount, 1+2*maxLength/3))
	for k := range knots {
		knots[k] = magnitudes[k*(len(magnitudes)-1)/(len(knots)-1)]
	}
	return slices.Compact(knots)
}

// newSpline returns the shape at positive voltages that has the values at all knots but the first, where it has 0,
// less its value at 0 V. It is linear below the first knot.
func newSpline(knots, values []float64) shape {
	var spline interp.NaturalCubic
	if floats.Norm(values, 1) == 0 || spline.Fit(knots, append([]float64{0}, values...)) != nil {
		return linearShape
	}
	slope := spline.PredictDerivative(knots[0])
	return func(volts float64) float64 {
		if volts < knots[0] {
			return slope * volts
		}
		return spline.Predict(volts) + slope*knots[0]
	}
}

func (d ivData) fitSplines(knotCount int) freeShape {
	knots := [2][]float64{d.chooseKnots(0, knotCount), d.chooseKnots(1, knotCount)}
	// The parameters are the values at the knots of each polarity but the first, for which the states' conductances
	// stand. With pairs, the last one is a step at 0 V: their ratio holds, however the splines extrapolate to there.
	counts := [2]int{max(0, len(knots[0])-1), max(0, len(knots[1])-1)}
	terms := counts[0] + counts[1]
	if d.hasPairs {
		terms++
	}
	newShape := func(parameters []float64) shape {
		positive := newSpline(knots[0], parameters[:counts[0]])
		negative, step := newSpline(knots[1], parameters[counts[0]:][:counts[1]]), 0.0
		if d.hasPairs {
			step = parameters[terms-1]
		}
		return func(volts float64) float64 {
			if volts < 0 {
				return step + negative(-volts)
			}
			return positive(volts)
		}
	}
	weigh := func(values []float64) []float64 {
		d.project(values)
		for k, r := range d.rows {
			values[k] *= math.Sqrt(r.weight)
		}
		return values
	}
	design := mat.NewDense(len(d.rows), max(1, terms), nil)
	for n := range terms {
		unit, column := make([]float64, terms), make([]float64, len(d.rows))
		unit[n] = 1
		basis := newShape(unit)
		for k, r := range d.rows[:d.points] {
			column[k] = basis(r.volts)
		}
		design.SetCol(n, weigh(column))
	}
	s := freeShape{terms: terms, shape: newShape(leastSquares(design, weigh(d.listDeviations(linearShape))))}
	s.variance = d.computeVariance(s.shape)
	s.score = d.computeScore(s.variance, s.terms)
	return s
}

// tabulate samples the shape as a table. A curve of one polarity is mirrored by whoever reads it. It reports false
// if the current does not rise with the voltage.
func (m *ivModel) tabulate() bool {
	const maxPoints = 1000 // that a device file takes
	lnG := slices.DeleteFunc(m.data.computeStateMeans(m.data.listDeviations(m.shape)), math.IsNaN)
	scale := math.Exp(median(lnG))
	current := func(volts float64) float64 { return volts * scale * math.Exp(m.shape(volts)) }
	for tolerance := 2e-3; m.Table == nil || len(m.Table) > maxPoints; tolerance *= 2 {
		m.Table, m.Currents = nil, nil
		for _, end := range []float64{-m.data.reach[1], m.data.reach[0]} {
			volts := sampleVoltages(current, end, tolerance)
			amps, rises := sampleRisingCurrents(current, volts, m.data.computeMaxNoise(polarity(end)))
			if !rises {
				return false
			}
			if end < 0 && m.data.reach[0] == 0 {
				floats.Scale(-1, volts)
				floats.Scale(-1, amps)
			} else if end < 0 {
				slices.Reverse(volts)
				slices.Reverse(amps)
			}
			m.Table, m.Currents = append(m.Table, volts...), append(m.Currents, amps...)
		}
	}
	_, err := device.NewIVTable(m.Table, m.Currents)
	return err == nil
}

// computeMaxNoise returns the highest relative noise of a point at one polarity.
func (d ivData) computeMaxNoise(side int) (noise float64) {
	for _, r := range d.rows[:d.points] {
		if polarity(r.volts) == side {
			noise = max(noise, 1/math.Sqrt(r.weight))
		}
	}
	return noise
}

// sampleVoltages returns 24 even steps from 0 V to end, without 0 V. Each is halved until a straight line across it
// has at most the tolerance as its relative error.
func sampleVoltages(current func(volts float64) float64, end, tolerance float64) (volts []float64) {
	const stepCount, maxDepth = 24, 6
	var addStep func(from, to float64, depth int)
	addStep = func(from, to float64, depth int) {
		middle := (from + to) / 2
		if depth == maxDepth || !(math.Abs((current(from)+current(to))/2/current(middle)-1) > tolerance) {
			volts = append(volts, roundToDigits(to, 6))
			return
		}
		addStep(from, middle, depth+1)
		addStep(middle, to, depth+1)
	}
	for k := 0.0; k < stepCount && end != 0; k++ {
		addStep(k/stepCount*end, (k+1)/stepCount*end, 0)
	}
	return volts
}

// sampleRisingCurrents returns the currents at voltages of rising magnitude. Noise lets a saturated current fall a
// little, which a table cannot hold, so it is kept rising. It reports false if the current falls by over 5% more than
// its relative noise explains.
func sampleRisingCurrents(current func(float64) float64, volts []float64, noise float64) (amps []float64, rises bool) {
	const minRise = 2e-5 // what 6 digits resolve
	previous, maxFall := 0.0, 0.05+2*noise
	for _, v := range volts {
		magnitude := math.Abs(current(v))
		if !(magnitude >= (1-maxFall)*previous) {
			return nil, false
		}
		previous = roundToDigits(max(magnitude, previous*(1+minRise)), 6)
		amps = append(amps, math.Copysign(previous, v))
	}
	return amps, true
}
