package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/device/pulse"
	"github.com/hopbar/hopbar/internal/units"
)

// writtenLevels ends a size study of written chips. They are slow, and a search that fails tries every count.
const writtenLevels = 32

// write settles the recipe, if any key of the write section is given.
func (r *resolver) write() {
	first := slices.IndexFunc(r.settings, func(s *setting) bool { return strings.HasPrefix(s.name, "write.") })
	if first < 0 || len(r.problems) > 0 {
		return
	}
	d, typed, key := &r.Device, &r.recipe, r.settings[first].name
	if d.Pulse.Model == nil {
		r.fail(key, errors.New("writing by pulses needs a device with device.pulse.model; "+PulsePresets))
		return
	}
	r.refuse(d.WriteVerify.Tries > 0, "device.write_verify", "the write section does the verifying; use write.window")
	r.refuse(r.perLevel != nil, "device.variation.per_level", "the pulses give each level its own spread; remove this")
	times := d.Times()
	r.refuse(len(d.Variation.ByAge) > 0 || len(times) > 1 && d.Age > times[0], key,
		"this device's measurements mix writing with ageing, so pulses cannot replace the writing alone")
	usual, err := write.Usual(d.Pulse, typed.Scheme, typed.Method)
	if err != nil {
		r.fail("device.pulse", err)
		return
	}
	typed.MaxPulses, typed.ReadTime = cmp.Or(typed.MaxPulses, usual.MaxPulses), r.ReadTime
	r.Write.Recipe = *typed
	r.Write.Window.Siemens *= r.computeSlopeScale(r.readVoltage)
	r.Write.Set = r.ramp("set", &typed.Set.Shape, usual.Set)
	r.Write.Reset = r.ramp("reset", &typed.Reset.Shape, usual.Reset)
	if r.given("study.max_levels") == nil {
		r.Study.MaxLevels = min(r.Study.MaxLevels, writtenLevels)
	}
	r.mustSwitch()
}

// ramp returns one direction's pulses. It fills in what was not typed, which a spec study then takes as nominal.
func (r *resolver) ramp(direction string, typed *pulse.Shape, usual write.Ramp) write.Ramp {
	given := r.given("write.v_"+direction) != nil
	if typed.Seconds = cmp.Or(typed.Seconds, usual.Seconds); !given {
		typed.Volts = usual.Volts
	}
	ramp := write.Ramp{Shape: pulse.Shape{Volts: math.Abs(typed.Volts), Seconds: typed.Seconds}}
	if r.recipe.Method != write.ISPP {
		return ramp
	}
	ramp.Step, ramp.Top = cmp.Or(r.step, usual.Step), min(max(usual.Top, ramp.Volts), write.MaxVolts)
	if r.given("write.v_max") != nil {
		ramp.Top = math.Abs(r.limit)
		r.refuse(given && ramp.Volts > ramp.Top, "write.v_max",
			"this is below write.v_"+direction+", the first amplitude")
		ramp.Volts = min(ramp.Volts, ramp.Top)
	}
	return ramp
}

// mustSwitch refuses pulses that could not move a cell even without wires. A search
// may pass through such values, and finds there that every write fails.
func (r *resolver) mustSwitch() {
	d, recipe := &r.Device, &r.Write
	law, err := d.Pulse.Law()
	searched := func(s *setting) bool { return s.at == nil && (within("write")(s) || within("device")(s)) }
	if err != nil || slices.ContainsFunc(r.settings, searched) {
		return
	}
	r.mustMove("set", recipe.Set, law, law.Set, law.State(d.GMin), !recipe.StartHigh)
	r.mustMove("reset", recipe.Reset, law, law.Reset, law.State(d.GMax), recipe.StartHigh)
}

func (r *resolver) mustMove(direction string, ramp write.Ramp, law pulse.Law, threshold, from float64, first bool) {
	key, strongest := "write.v_"+direction, ramp.Amplitude(r.Write.MaxPulses-1)
	if r.Write.Method == write.ISPP && strongest == math.Abs(r.limit) {
		key = "write.v_max"
	}
	volts, name := math.Copysign(strongest, threshold), strings.ToUpper(direction)
	switch {
	case !law.Switches(volts):
		r.fail(key, fmt.Errorf("a %s pulse of %s can never switch this cell, whose threshold is %s",
			name, units.Volt.Format(strongest), units.Volt.Format(math.Abs(threshold))))
	case first && law.Rate(max(law.Low, min(from, law.High)), volts, 0) == 0:
		r.fail(key, fmt.Errorf("a %s pulse of %s can never switch this cell from its start at %s; "+
			"raise the amplitude, or narrow the device's range",
			name, units.Volt.Format(strongest), units.Siemens.Format(law.Conductance(from))))
	}
}
