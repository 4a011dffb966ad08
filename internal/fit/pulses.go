package fit

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// A Pulse is a fitted pulse curve. Its noises and its residual are fractions of the range.
type Pulse struct {
	GMin             float64  `json:"g_min"`
	GMax             float64  `json:"g_max"`
	Potentiation     Ends     `json:"potentiation,omitzero"`
	Depression       Ends     `json:"depression,omitzero"`
	PulsesUp         float64  `json:"pulses_up"`
	PulsesDown       float64  `json:"pulses_down"`
	NonlinearityUp   float64  `json:"nonlinearity_up"` // NeuroSim's label
	NonlinearityDown float64  `json:"nonlinearity_down"`
	StepNoise        float64  `json:"step_noise"`    // standard deviation that each pulse adds
	ReadNoise        float64  `json:"read_noise"`    // of each read, which does not add up
	DeviceSpread     *float64 `json:"device_spread"` // standard deviation of ln(speed); null if it is unknown
	Residual         float64  `json:"residual"`      // RMS of the mean train, against the simulated one
	Devices          int      `json:"devices"`
	Trains           int      `json:"trains"`
}

// Ends are where the trains of one direction start and end, in siemens.
type Ends struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
}

// listEntries returns the keys g_min, g_max and pulse, the last with more YAML lines at its end.
func (p *Pulse) listEntries(extraLines string) []entry {
	text := fmt.Sprintf("\n  model: curve\n  pulses_up: %g\n  pulses_down: %g\n  nonlinearity_up: %.3f\n"+
		"  nonlinearity_down: %.3f\n  step_noise: %.3g%%",
		p.PulsesUp, p.PulsesDown, p.NonlinearityUp, p.NonlinearityDown, 100*p.StepNoise)
	if p.DeviceSpread != nil {
		text += fmt.Sprintf("\n  device_spread: %.3g%%", 100**p.DeviceSpread)
	}
	return []entry{
		{key: "g_min", value: fmt.Sprintf(" %.5guS", p.GMin*1e6)},
		{key: "g_max", value: fmt.Sprintf(" %.5guS", p.GMax*1e6)},
		{key: "pulse", value: text + extraLines},
	}
}

// splitDirections returns the trains that rise, and those that fall.
func (r *reading) splitDirections() (up, down *direction) {
	up, down = &direction{name: "potentiation"}, &direction{name: "depression"}
	skipped := 0
	for _, s := range r.series {
		for _, t := range s.trains(deriveDeviceName(s.label)) {
			d := up
			if !t.rises() {
				d = down
			}
			d.trains = append(d.trains, t)
		}
		skipped += len(s.skipped)
	}
	if skipped > 0 {
		r.note("Left out: %s.", units.Count(skipped, "bad read"))
	}
	if !r.hasCellColumn {
		pairDevices(up, down)
	}
	return up, down
}

func (f *Fit) fitPulses(sources []table.Source) error {
	r, err := f.readSeries(sources)
	if err != nil {
		return err
	}
	r.requireOneReadVoltage()
	up, down := r.splitDirections()
	measured := slices.DeleteFunc([]*direction{up, down}, func(d *direction) bool { return d.trains == nil })
	if len(measured) == 0 {
		return f.refuse("it holds no train of at least %d reads that rise or fall; check --value and --cell",
			fewestReads)
	}
	p := &Pulse{}
	for _, d := range measured {
		d.fit()
		if err := f.checkCurve(d); err != nil {
			return err
		}
		p.Trains += len(d.trains)
	}
	if len(measured) == 1 {
		f.note("The trains show only %s, so the other direction is taken to mirror it.", measured[0].name)
	}
	p.findSpread(measured)
	var stepSquares, readSquares, stepCount float64
	for _, d := range measured {
		isClipped := d.refitClipped()
		if isClipped {
			f.note("The cells stop at the ends of their range, so the curve is fitted to the steps between them.")
		}
		d.findEnds(isClipped)
		stepSquares, readSquares, stepCount = stepSquares+d.step*d.steps, readSquares+d.read*d.steps, stepCount+d.steps
	}
	tolerance := max(up.tolerance, down.tolerance)
	up.tolerance, down.tolerance = tolerance, tolerance
	p.GMin, p.GMax = chooseRange(measured)
	p.StepNoise = math.Sqrt(stepSquares/stepCount) / (p.GMax - p.GMin)
	p.ReadNoise = math.Sqrt(readSquares/stepCount) / (p.GMax - p.GMin)
	p.setRange(p.GMin, p.GMax, measured)
	p.Potentiation, p.Depression, f.Pulse, f.directions = up.ends, down.ends, p, measured
	return nil
}

// checkCurve refuses a direction whose mean train is further from its own curve than noise and a fair fit would leave.
func (f *Fit) checkCurve(d *direction) error {
	const bins, tolerance = 12, 0.05
	var sums, counts [bins]float64
	for _, t := range d.trains {
		for k, p := range t.pulses {
			bin := min(bins-1, int(bins*p/d.pulses))
			sums[bin], counts[bin] = sums[bin]+t.g[k]-d.from(d.start+t.startShift, p), counts[bin]+1
		}
	}
	squares, reads := 0.0, floats.Sum(counts[:])
	for bin, sum := range sums {
		squares += sum * sum / max(counts[bin], 1)
	}
	span, residual := math.Abs(d.end-d.start), math.Sqrt(squares/reads)
	// A random walk of n steps strays about 0.2·√n steps from a fitted curve.
	chance := 2.5 * math.Sqrt(0.04*d.roughness*d.pulses/float64(len(d.trains))+d.read*bins/reads)
	switch {
	case span < 4*math.Sqrt(d.read+d.step) || span < 0.01*d.start:
		return f.refuse("its %s trains change no more than their noise, or in one step, so no pulse curve "+
			"describes them", d.name)
	case math.Abs(d.bend) > maxBend:
		return f.refuse("its %s is one abrupt step, which no pulse curve describes", d.name)
	case residual > math.Hypot(tolerance*span, chance) || min(d.start, d.end) < -tolerance*span:
		return f.refuse("the pulse curve does not describe its %s: the mean train lies %s of the range from "+
			"the best "+
			"curve, as with an S shape or abrupt switching", d.name, percent(residual/span))
	}
	return nil
}
