package netlist

import (
	"errors"
	"io"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/nets"
)

// A Clock drives a recall by synchronous steps.
type Clock struct {
	Period float64 // seconds
	Steps  int
}

// Settled returns a time at which a clocked deck holds its state after that many steps, and that state's fields.
func (c Clock) Settled(steps int) float64 { return (float64(steps) + 0.1) * c.Period }

// State names the vector that holds a clocked neuron's state, as a voltage of its sign.
func State(neuron int) string { return voltage(name("state", neuron)) }

// Field names the vector that holds a neuron's field times the feedback resistance.
// In a continuous deck, that is the neuron's voltage.
func Field(neuron int) string { return voltage(name("field", neuron)) }

// Unrounded names the vector that holds a tile's output before the ADC, with a volt for each of the ADC's steps.
func Unrounded(tile, output int) string { return voltage(name("steps", tile, output)) }

// Clocked writes a deck in which ngspice takes synchronous steps from the cue, by itself.
// The ADC is that of the chip's crossbar.Reader.
func (wr Writer) Clocked(w io.Writer, c *crossbar.Chip, adc crossbar.ADC, cue nets.Pattern, clock Clock) error {
	if !(clock.Period > 0) || clock.Steps < 1 {
		return errors.New("a clocked loop needs a period and at least one step")
	}
	d, needed, err := wr.loop(w, "clocked recall", c, adc, cue)
	if err != nil {
		return err
	}
	d.comment("Two clocks that do not overlap: " +
		"each master takes its comparator's decision, then each slave its master's.")
	// Only the signs matter in the hold stages, so their waveforms need no close following.
	options := d.wholeOptions(needed) + " trtol=1e9"
	edge, step, start := clock.Period/10, clock.Period/20, 0.2*clock.Period
	if c.Timing.Active() {
		// Brief pulses leave nearly the whole period for the read to settle.
		edge, step, options = clock.Period/500, clock.Period/200, options+" method=gear"
		start = clock.Settled(0) + step
	}
	for phase := range 2 {
		d.clock(name("clock", phase), start+float64(4*phase)*edge, edge, clock.Period)
	}
	var states, saved []string
	for i, s := range cue {
		master, state, sign := name("master", i), name("state", i), name("sign", i)
		d.hold(master, atLeast(name("field", i), -c.Tie()*c.Loop.Feedback), 0, edge, s)
		d.hold(state, "("+signOf(master)+")", 1, edge, s)
		d.voltageLaw(sign, sign, signOf(state))
		d.voltageGain(name("in", i), sign, ground, c.VRead)
		states, saved = append(states, State(i)), append(saved, Field(i))
	}
	for t := 0; t < len(c.Tiles) && adc.Step != 0; t++ {
		for o := range c.Tiles[t].Outputs {
			saved = append(saved, Unrounded(t, o))
		}
	}
	analysis := transient(step, clock.Settled(clock.Steps)+0.05*clock.Period)
	return d.end(options, analysis, append(saved, states...), states)
}

// hold makes a node follow its input while a clock is high, and keep that voltage while it is low.
func (d *deck) hold(node, input string, phase int, edge float64, start int8) {
	// The time constant is a third of a clock pulse, which carries a voltage well across zero.
	const siemens = 150e-6
	d.currentLaw(node, ground, node, charging(node, input, name("clock", phase), siemens))
	d.shunt(node, node, edge/1e4)
	d.initial(node, float64(start))
}

// Continuous writes a deck in which RC neurons with tanh drivers settle from the cue.
func (wr Writer) Continuous(w io.Writer, c *crossbar.Chip, cue nets.Pattern) error {
	if c == nil || c.Plan == nil {
		return errNoTile
	}
	if c.ADCBits != 0 || !(c.Loop.Tau > 0 && c.Loop.Duration > 0) {
		return errors.New("a continuous loop needs a time constant and a duration, and has no ADC")
	}
	d, needed, err := wr.loop(w, "continuous recall", c, crossbar.ADC{}, cue)
	if err != nil {
		return err
	}
	var fields []string
	neurons := c.Continuous()
	for i, volts := range neurons.Start(cue) {
		field := name("field", i)
		d.shunt(field, field, c.Loop.Tau/c.Loop.Feedback)
		d.initial(field, volts)
		d.voltageLaw(name("in", i), name("in", i), tanhOf(field, neurons.Gain, c.VRead))
		fields = append(fields, Field(i))
	}
	// Without trtol, ngspice takes a sharp turn in steps that cost more than the gate allows.
	// KLU is left out: it is slower here, and can stall.
	return d.end(needed.options(1e-6)+" trtol=0.01", transient(c.Loop.Tau/100, c.Loop.Duration), fields, fields)
}

// loop starts a deck with what both loops share: from the nodes in<i> through tiles and amplifiers to field<i>.
func (wr Writer) loop(
	w io.Writer, title string, c *crossbar.Chip, adc crossbar.ADC, cue nets.Pattern,
) (d *deck, needed accuracy, err error) {
	if c == nil || c.Plan == nil {
		return nil, needed, errNoTile
	}
	if inputs, outputs := c.Dims(); len(cue) != inputs || inputs != outputs || !(c.Loop.Feedback > 0) {
		return nil, needed, errors.New("a closed loop needs a state for each neuron, and a feedback resistance")
	}
	if d = wr.start(w, title); c.Timing.Active() {
		d.farads = c.Timing.Capacitance
	}
	d.comment("Neuron i drives the node in<i>, and its field is v(field<i>) over the feedback resistance.")
	for t, place := range c.Tiles {
		tile := bare(c, t)
		needed.cover(tile, Whole(tile), c.VRead)
		d.array(t, tile, func(i int) string { return name("in", place.Inputs[i]) }, numbered("out", t))
		for j := range place.Cols {
			d.amplifier(c.Loop, c.Timing, t, j)
		}
		if err := d.outputs(c, t, adc); err != nil {
			return nil, needed, err
		}
	}
	d.card()
	d.comment("The neurons.")
	for i := range cue {
		d.resistor(name("field", i), name("field", i), ground, c.Loop.Feedback)
		if c.Offsets != nil {
			d.currentSource(name("offset", i), ground, name("field", i), c.Offsets[i])
		}
	}
	return d, needed, nil
}

// outputs adds a tile's amplified columns, with their gains, to their neurons' fields.
func (d *deck) outputs(c *crossbar.Chip, t int, adc crossbar.ADC) error {
	compensation, err := c.CompensationGains(t)
	if err != nil {
		return err
	}
	perVolt := -1 / c.Loop.Feedback
	if a := c.Loop.AmpGain; a != 0 {
		perVolt *= (1 + a) / a
	}
	own, reference := c.Gains()
	place := c.Tiles[t]
	for o, neuron := range place.Outputs {
		sum := name("field", neuron)
		if adc.Step != 0 {
			sum = name("steps", t, o)
			d.resistor(sum, sum, ground, 1/adc.Step)
			d.voltageLaw(sum, name("code", t, o), rounded(sum, adc.Top))
			d.transconductance(sum, name("field", neuron), name("code", t, o), adc.Step)
		}
		for k, gain := range own {
			j := o*len(own) + k
			d.transconductance(name("sum", t, o, k), sum, name("amp", t, j), gain*compensation[j]*perVolt)
		}
		if j := place.Cols - 1; reference != 0 {
			d.transconductance(name("reference", t, o), sum, name("amp", t, j), reference*compensation[j]*perVolt)
		}
	}
	return nil
}
