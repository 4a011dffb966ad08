package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/device/pulse"
	"github.com/hopbar/hopbar/internal/units"
)

const (
	maxBend      = 70 // of a curve that is as good as one step
	maxExtension = 10 // the factor by which a curve's pulse count may exceed that of its trains
)

// extend returns the curve that takes the same step at every conductance, between other ends. It reports false if
// its steps vanish before one of them, or if it would take too many pulses.
func (c curve) extend(start, end float64) (curve, bool) {
	trains := (end - start) / (c.end - c.start)
	if math.Abs(c.bend) > 1e-6 {
		limit := c.start - (c.end-c.start)/math.Expm1(-c.bend)
		trains = math.Log((limit-start)/(limit-end)) / c.bend
	}
	extended := curve{start, end, c.bend * trains, c.pulses * trains}
	return extended, trains < maxExtension && extended.pulses >= 1 && math.Abs(extended.bend) <= maxBend
}

// listEndCandidates returns the values for the end of the range at which one direction arrives and the other departs.
// The departure lies further out if the arriving trains do not return; their curve may or may not reach it.
func listEndCandidates(arriving, departing *direction) []float64 {
	arrival, departure := arriving.ends.End, departing.ends.Start
	switch {
	case math.Abs(arrival-departure) <= arriving.tolerance:
		return []float64{(arrival + departure) / 2}
	case (departure > arrival) == (arriving.end > arriving.start):
		return []float64{departure, arrival}
	}
	return []float64{arrival}
}

// chooseRange returns the g_min and g_max, in siemens, with which the pulse curve follows the trains best.
func chooseRange(directions []*direction) (gMin, gMax float64) {
	up, down := directions[0], directions[len(directions)-1]
	ends := []float64{up.ends.Start, up.ends.End, down.ends.Start, down.ends.End}
	gMin, gMax = slices.Min(ends), slices.Max(ends)
	if up == down {
		return max(0, gMin), gMax
	}
	minSquares := math.Inf(1)
	for _, low := range listEndCandidates(down, up) {
		for _, high := range listEndCandidates(up, down) {
			if low >= high {
				continue
			}
			if squares := up.sumSquares(up.fitToRange(low, high)) +
				down.sumSquares(down.fitToRange(low, high)); squares < minSquares {
				gMin, gMax, minSquares = low, high, squares
			}
		}
	}
	return max(0, gMin), gMax
}

// sumSquares returns the squared distance, in S², of the trains from a curve whose ends are those of the range.
func (d *direction) sumSquares(c curve) (squares float64) {
	low, high := min(c.start, c.end), max(c.start, c.end)
	for _, t := range d.measured {
		first, g, gaps := d.planSimulation(t, low, high)
		for k, measured := range t.g {
			if k >= first {
				g = max(low, min(c.from(g, gaps[k-first]), high))
			}
			squares += (measured - g) * (measured - g)
		}
	}
	return squares
}

// fitToRange returns the curve across the whole range that follows the direction's trains best: their own curve,
// extended, or else a least-squares fit.
func (d *direction) fitToRange(low, high float64) curve {
	c := curve{low, high, d.bend, d.pulses + d.jumpPulses}
	if d.end < d.start {
		c.start, c.end = high, low
	}
	// An end within the tolerance is not extended: near saturation, that would change the pulse count by noise.
	start, end := c.start, c.end
	if math.Abs(start-d.ends.Start) <= d.tolerance {
		start = d.start
	}
	if math.Abs(end-d.ends.End) <= d.tolerance {
		end = d.end
	}
	spansRange := start == d.start && end == d.end
	if extended, ok := d.extend(start, end); !spansRange && ok && !d.missesEnds() {
		return curve{c.start, c.end, extended.bend, extended.pulses}
	}
	if spansRange && !d.missesEnds() || d.measured == nil {
		return c
	}
	fitBend := func(pulses float64) float64 {
		c.pulses = max(1, pulses)
		c.bend = math.Sinh(minimize(-4, math.Asinh(maxBend), 12, func(x float64) float64 {
			return d.sumSquares(curve{c.start, c.end, math.Sinh(x), c.pulses})
		}))
		return d.sumSquares(c)
	}
	pulses, lnFactor := c.pulses, 0.0
	if !spansRange {
		limit := math.Log(maxExtension)
		lnFactor = minimize(-limit, limit, 8, func(x float64) float64 { return fitBend(pulses * math.Exp(x)) })
	}
	fitBend(pulses * math.Exp(lnFactor))
	return c
}

// setRange fits the pulse counts and nonlinearities to a range. With one direction, the other mirrors it.
func (p *Pulse) setRange(low, high float64, directions []*direction) {
	up, down := directions[0].fitToRange(low, high), directions[len(directions)-1].fitToRange(low, high)
	scale := (p.GMax - p.GMin) / (high - low)
	p.GMin, p.GMax, p.StepNoise, p.ReadNoise = low, high, scale*p.StepNoise, scale*p.ReadNoise
	p.PulsesUp, p.PulsesDown = roundToDigits(up.pulses, 7), roundToDigits(down.pulses, 7)
	for _, count := range []*float64{&p.PulsesUp, &p.PulsesDown} {
		if *count != math.Round(*count) {
			*count = roundToDigits(*count, 4)
		}
	}
	p.NonlinearityUp, p.NonlinearityDown = pulse.Nonlinearity(up.bend), -pulse.Nonlinearity(down.bend)
}

// describeCurve returns the pulse curve of a resolved device, in siemens as a tester reads them.
func describeCurve(cell pulse.Cell, c pulse.Curve, chordFactor float64) (*Pulse, []*direction) {
	p := &Pulse{GMin: chordFactor * c.GMin, GMax: chordFactor * c.GMax, StepNoise: c.StepNoise}
	if cell.DeviceSpread != 0 {
		p.DeviceSpread = &cell.DeviceSpread
	}
	up, down := c.Motions()
	newDirection := func(c curve) *direction {
		return &direction{curve: c, ends: Ends{c.start, c.end}, tolerance: endTolerance * (p.GMax - p.GMin)}
	}
	return p, []*direction{
		newDirection(curve{p.GMin, p.GMax, up.Bend, c.Up.Pulses}),
		newDirection(curve{p.GMax, p.GMin, down.Bend, c.Down.Pulses}),
	}
}

// extendPulseRange moves the ends of the file's pulse curve past the means of its measured levels, which would be left
// out otherwise. It reports whether it has edited the file.
func (f *Fit) extendPulseRange(file *deviceDocument, d device.Device) bool {
	const margin = 1.001
	c, isCurve := d.Pulse.Model.(pulse.Curve)
	// An I-V law moves the levels against the range only if they were read at different voltages.
	mixesVoltages := file.values["pulse.read_voltage"] != "" ||
		slices.ContainsFunc(file.measured, func(e measuredEntry) bool { return e.hasVolts })
	if !isCurve || !d.Measured() || !file.has("g_min") || !file.has("g_max") ||
		f.Pulse == nil && !f.storesCells && (f.IV == nil || !mixesVoltages) {
		return false
	}
	chordFactor := file.parseQuantity("g_max", units.Siemens) / c.GMax
	var means []float64
	for _, level := range d.Listed {
		for _, reads := range level.Reads {
			means = append(means, chordFactor*stat.Mean(reads.G, nil))
		}
	}
	p, directions := f.Pulse, f.directions
	if p == nil {
		p, directions = describeCurve(d.Pulse, c, chordFactor)
	}
	if floats.Min(means) > p.GMin && floats.Max(means) < p.GMax {
		return false
	}
	span := p.GMax - p.GMin
	p.setRange(max(0, min(p.GMin, floats.Min(means)/margin)), max(p.GMax, floats.Max(means)*margin), directions)
	entries := p.listEntries(formatPulseKeys(file, "read_voltage") + formatPulseShape(file))
	if p.GMax-p.GMin > (1+endTolerance)*span {
		f.note("The pulse curve is extended to run from %s to %s, so that it reaches every measured level.",
			units.Siemens.Format(p.GMin), units.Siemens.Format(p.GMax))
	} else if f.Pulse == nil {
		entries = entries[:2] // the curve keeps its shape, and its lines
	}
	for _, e := range entries {
		file.lines[file.removeKey(e.key)] = file.formatEntry(e)
	}
	return true
}
