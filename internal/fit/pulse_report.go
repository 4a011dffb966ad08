package fit

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/units"
)

// planSimulation returns the index of a train's first read to simulate, the conductance to start from, and the
// number of pulses before each read from that one on. A train that starts outside the range is simulated from its
// first read inside.
func (d *direction) planSimulation(t train, low, high float64) (first int, start float64, gaps []float64) {
	start, previous := d.start+t.startShift, 0.0
	if d.ends.Start != d.start {
		start, previous = t.g[0], t.pulses[0]
	}
	rangeStart := low
	if d.end < d.start {
		rangeStart = high
	}
	if math.Abs(start-rangeStart) <= d.tolerance {
		start = rangeStart // a curve that is slow at first would amplify the difference
	} else if start < low || start > high {
		first = max(0, slices.IndexFunc(t.g, func(g float64) bool { return g >= low && g <= high }))
		start, previous = t.g[first], t.pulses[first]
	}
	return first, max(low, min(start, high)), differences(append([]float64{previous}, t.pulses[first:]...))
}

// simulateTrain returns the I/V at a read voltage that the simulator gives a nominal cell at each read of a train.
func (d *direction) simulateTrain(t train, cell device.Device, readVolts float64) ([]float64, error) {
	law, err := cell.Pulse.Law()
	if err != nil {
		return nil, err
	}
	chordFactor := cell.ChordFactor(readVolts)
	first, start, gaps := d.planSimulation(t, chordFactor*cell.GMin, chordFactor*cell.GMax)
	state := mat.NewDense(1, 1, []float64{max(law.Low, min(law.State(start/chordFactor), law.High))})
	array, err := write.NewArray(write.Circuit{Cell: cell.Pulse.Nominal(), IV: cell.IV, Scheme: write.OneT1R}, state, 0)
	if err != nil {
		return nil, err
	}
	volts, seconds := cell.Pulse.Set.Volts, cell.Pulse.Set.Seconds
	if d.end < d.start {
		volts, seconds = -cell.Pulse.Reset.Volts, cell.Pulse.Reset.Seconds
	}
	simulated := slices.Repeat([]float64{start}, first)
	for _, gap := range gaps {
		if gap > 0 { // several pulses move a cell as far as one of their total width
			if _, err := array.Apply(write.Pulse{Volts: volts, Seconds: gap * seconds}); err != nil {
				return nil, err
			}
		}
		simulated = append(simulated, chordFactor*array.Conductances().At(0, 0))
	}
	return simulated, nil
}

// evaluatePulses sets the residual to the RMS difference between the mean measured and the mean simulated train.
func (f *Fit) evaluatePulses(cell device.Device) error {
	span, squares, readCount := f.Pulse.GMax-f.Pulse.GMin, 0.0, 0.0
	model, offset := result.Series{Name: "curve", Bare: true}, 0.0
	var data, residuals []result.Series
	for _, d := range f.directions {
		dots, away := result.Series{Name: d.name, Dots: true}, result.Series{Dots: true}
		sums, counts, seen := map[float64]float64{}, map[float64]float64{}, 0 // by pulse number
		for index, t := range d.measured {
			simulated, err := d.simulateTrain(t, cell, cmp.Or(f.ReadVoltage, cell.ReadVoltage))
			if err != nil {
				return f.refuse("its %s cannot be simulated: %v", d.name, err)
			}
			for k, p := range t.pulses {
				residual := (t.g[k] - simulated[k]) / span
				sums[p], counts[p] = sums[p]+residual, counts[p]+1
				if seen++; seen%every(int(d.steps)) == 0 {
					dots.X, dots.Y, away.Y = append(dots.X, offset+p), append(dots.Y, t.g[k]), append(away.Y, residual)
				}
				if index == 0 && k%every(len(t.g)) == 0 {
					model.X, model.Y = append(model.X, offset+p), append(model.Y, simulated[k])
				}
			}
		}
		for _, p := range slices.Sorted(maps.Keys(sums)) {
			squares, readCount = squares+sums[p]*sums[p]/counts[p], readCount+counts[p]
		}
		away.X, offset = dots.X, offset+d.pulses+d.jumpPulses // the directions follow each other, as in papers
		data, residuals = append(data, dots), append(residuals, away)
	}
	x := result.Axis{Label: "Pulses", Whole: true}
	f.Charts = []result.Chart{
		{X: x, Y: result.Axis{Label: "Conductance", Unit: units.Siemens}, Series: append(data, model)},
		residualChart(x, "Residual, of the range", residuals...),
	}
	const maxResidual = 0.25
	if f.Pulse.Residual = math.Sqrt(squares / readCount); f.Pulse.Residual > maxResidual {
		return f.refuse("no pulse curve with one range describes its trains: the best, simulated, has a residual of "+
			"%s of the range", percent(f.Pulse.Residual))
	}
	f.describePulse()
	return nil
}

func (f *Fit) describePulse() {
	p := f.Pulse
	var ends []string
	for _, d := range f.directions {
		ends = append(ends, fmt.Sprintf("%s runs from %s to %s", d.name, units.Siemens.Format(d.ends.Start),
			units.Siemens.Format(d.ends.End)))
		f.noteEnds(d)
	}
	noise := "The pulses add no step noise."
	if p.StepNoise > 0 {
		noise = fmt.Sprintf("Each pulse adds a standard deviation of %s of the range.", percent(p.StepNoise))
	}
	f.Finding = fmt.Sprintf("As measured, %s. The pulse curve runs from %s to %s, in %g pulses up and %g down, with "+
		"a nonlinearity of %.2f and %.2f (NeuroSim's label). %s The residual of the mean train is %s of the range, "+
		"over %s of %s.", strings.Join(ends, ", and "),
		units.Siemens.Format(p.GMin), units.Siemens.Format(p.GMax), p.PulsesUp, p.PulsesDown, p.NonlinearityUp,
		p.NonlinearityDown, noise, percent(p.Residual), units.Count(p.Trains, "train"),
		units.Count(p.Devices, "device"))
	if p.DeviceSpread != nil {
		f.Finding += fmt.Sprintf(" The speed varies by %s between devices.", percent(*p.DeviceSpread))
	} else {
		f.note("The spread between devices is unknown: it takes trains of one direction from several. " +
			"--cell names the column that tells them apart.")
	}
	if p.ReadNoise >= 0.0005 {
		f.note("Each read also has a noise of %s of the range, which does not add up and is not in step_noise.",
			percent(p.ReadNoise))
	}
	f.note("Add the amplitudes and widths that you used as pulse.v_set, v_reset, t_set and t_reset.")
}

// noteEnds says where the written curve departs from a direction's trains, or goes beyond them.
func (f *Fit) noteEnds(d *direction) {
	format := units.Siemens.Format
	if d.jumpPulses > 0 {
		f.note("The %s jumps from %s to %s by pulse %g. The pulse curve has no jump, so that counts in the "+
			"residual, and not as step noise.", d.name, format(d.ends.Start), format(d.start), d.jumpPulses)
	}
	low, high := min(d.ends.Start, d.ends.End), max(d.ends.Start, d.ends.End)
	if low > f.Pulse.GMin+d.tolerance || high < f.Pulse.GMax-d.tolerance {
		f.note("The %s was measured only between %s and %s; over the rest of the range, its curve is extrapolated.",
			d.name, format(low), format(high))
	}
	if low < f.Pulse.GMin-d.tolerance || high > f.Pulse.GMax+d.tolerance {
		f.note("The %s starts at %s, which the opposite pulses do not reach again, so the range leaves that out. "+
			"Its reads there count in the residual.", d.name, format(d.ends.Start))
	}
}
