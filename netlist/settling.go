package netlist

import (
	"errors"
	"io"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
)

// A Step is a read that follows its opposite, on a tile whose amplifiers and lines take time to settle.
type Step struct {
	Number   int           // of the tile
	Tile     crossbar.Tile // whose wires do not include the amplifier's input resistance
	Loop     crossbar.Loop
	Timing   crossbar.Timing
	Volts    []float64 // for each row
	Column   int       // that is watched
	Duration float64   // seconds
	TimeStep float64   // the longest, seconds; zero for a 200th of the duration
}

// Amplified names the vector that holds the output voltage of a column's amplifier.
func Amplified(tile, col int) string { return voltage(name("amp", tile, col)) }

// Step writes a deck in which all rows change to their voltages at time zero, from the opposite ones.
func (wr Writer) Step(w io.Writer, s Step) error {
	if len(s.Volts) == 0 || !s.Timing.Active() || !(s.Duration > 0) {
		return errors.New("a step needs voltages, an amplifier bandwidth and a duration")
	}
	volts := mat.NewDense(1, len(s.Volts), s.Volts)
	if err := errors.Join(s.Tile.ValidateReads(volts), s.Timing.Validate(s.Loop)); err != nil {
		return err
	}
	d := wr.start(w, "settling of one read")
	d.farads = s.Timing.Capacitance
	d.array(s.Number, s.Tile, numbered("in", s.Number), numbered("out", s.Number))
	for i, v := range s.Volts {
		d.ramp(name("in", s.Number, i), -v, v, s.Duration/1e5)
	}
	for j := range Whole(s.Tile).Cols {
		d.amplifier(s.Loop, s.Timing, s.Number, j)
	}
	var needed accuracy
	needed.cover(s.Tile, Whole(s.Tile), peak(volts))
	watched := []string{Amplified(s.Number, s.Column)}
	timeStep := s.Duration / 200
	if s.TimeStep > 0 { // longer steps would let the trapezoidal rule ring for too long
		timeStep = min(timeStep, s.TimeStep)
	}
	return d.end(needed.solver()+needed.options(1e-5), transient(timeStep, s.Duration), watched, watched)
}

// amplifier turns a column's current into the voltage of the node amp<t>_<j>.
func (d *deck) amplifier(loop crossbar.Loop, timing crossbar.Timing, t, j int) {
	in, out := name("out", t, j), name("amp", t, j)
	if loop.AmpGain == 0 && !timing.Active() {
		d.ammeter(name("s", t, j), in, ground)
		d.transresistance(out, name("s", t, j), -loop.Feedback)
		return
	}
	d.resistor(name("feedback", t, j), in, out, loop.Feedback)
	if !timing.Active() {
		d.voltageGain(out, ground, in, loop.AmpGain)
		return
	}
	// One pole: 1 S into a capacitor has a gain of 1 at the bandwidth, and a resistor beside it limits the gain at DC.
	pole, gain := name("pole", t, j), loop.AmpGain
	if gain == 0 {
		gain = 1e9
	}
	d.transconductance(pole, pole, in, -1)
	d.shunt(pole, pole, 1/(2*math.Pi*timing.AmpBandwidth))
	d.resistor(pole, pole, ground, gain)
	d.voltageGain(out, pole, ground, 1)
}
