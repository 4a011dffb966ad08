package config

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// inheritDevice puts the settings of device.from under the typed ones.
func (r *resolver) inheritDevice() {
	from := r.given("device.from")
	if from == nil {
		return
	}
	inherited, err := r.file.inputs.device(from)
	if err != nil {
		r.failAlone("device.from", err)
		return
	}
	isVariation := func(s *setting) bool { return strings.HasPrefix(s.name, "device.variation.") }
	if inherited = slices.Clone(inherited); slices.ContainsFunc(r.settings, isVariation) {
		inherited = slices.DeleteFunc(inherited, isVariation)
	}
	r.settings = append(inherited, r.settings...)
}

func (r *resolver) device() {
	r.effects()
	r.ivLaw()
	r.pulse()
	if r.onOff != 0 {
		r.refuse(r.measured != nil || r.Device.Listed != nil, "device.on_off",
			"this device's own levels fix its on/off ratio; device.use leaves some of them out")
		r.Device.GMin = r.Device.GMax / r.onOff
	}
	if r.measured != nil {
		r.measuredLevels()
	} else {
		r.listedLevels()
	}
	r.conductanceRange()
	r.convertChordsToSlopes()
	r.temperature()
	r.ages()
	r.useLevels()
	r.levelChoice()
	r.pulseCurve()
	r.write()
}

// effects clears the defaults of effects that are off, and refuses those that measurements already include.
func (r *resolver) effects() {
	d := &r.Device
	if d.WriteVerify.Window+d.WriteVerify.Relative == 0 {
		d.WriteVerify.Tries = 0
	}
	if d.Drift == (device.Drift{T0: d.Drift.T0}) {
		d.Drift.T0 = 0
	}
	if d.Endurance.Life == 0 {
		d.Endurance = device.Endurance{}
	}
	r.refuse(d.Stuck.Low+d.Stuck.High > 1, "device.stuck", "low and high add up to more than 100%")
	r.refuse(d.Clamp[0] == d.Clamp[1] && r.given("device.clamp") != nil, "device.clamp", "the two ends are the same")
	if r.measured != nil || len(d.Variation.ByAge) > 0 {
		const included = "this device's measured error already includes "
		r.refuse(d.WriteVerify.Tries > 0, "device.write_verify", included+"how it was written")
		r.refuse(d.Drift.T0 != 0, "device.drift", included+"its ageing")
		r.refuse(d.Relaxation != device.Relaxation{}, "device.relaxation", included+"its ageing")
	}
}

// A rangeEnd is the lowest or highest conductance, as it was given.
type rangeEnd struct {
	key   string
	g     float64
	place int // among the settings, or −1 for a default
}

func (r *resolver) rangeEnd(key string, g float64) rangeEnd {
	if s := r.given(key); s != nil {
		return rangeEnd{s.name, g, slices.Index(r.settings, s)}
	}
	return rangeEnd{key, g, -1}
}

func (e rangeEnd) isResistance() bool { return strings.HasPrefix(e.key, "device.r_") }

func (e rangeEnd) String() string {
	name := strings.TrimPrefix(e.key, "device.")
	switch {
	case e.isResistance():
		return fmt.Sprintf("%s (%s)", name, units.Ohm.Format(1/e.g))
	case e.place < 0:
		return fmt.Sprintf("%s (%s by default)", name, units.Siemens.Format(e.g))
	}
	return fmt.Sprintf("%s (%s)", name, units.Siemens.Format(e.g))
}

// conductanceRange checks both ends, and blames the key that was typed.
func (r *resolver) conductanceRange() {
	d := &r.Device
	low, high := r.rangeEnd("device.g_min", d.GMin), r.rangeEnd("device.g_max", d.GMax)
	blamed := low.key
	if high.place > low.place && (low.place < 0 || r.given("device.from") != nil) {
		blamed = high.key
	}
	switch {
	case low.g < high.g:
	case low.isResistance() && high.isResistance():
		r.fail(blamed, fmt.Errorf("%v is not above %v; r_on is the low resistance, and r_off the high one", low, high))
	case low.isResistance() || high.isResistance():
		r.fail(blamed, fmt.Errorf("%v does not conduct less than %v", low, high))
	default:
		r.fail(blamed, fmt.Errorf("%v is not below %v", low, high))
	}
	for _, end := range []rangeEnd{low, high} {
		from, to := d.Range[0], d.Range[1]
		if to == 0 || r.measured != nil || end.g >= from*(1-1e-9) && end.g <= to*(1+1e-9) {
			continue
		}
		holds := fmt.Sprintf("from %s to %s", units.Siemens.Format(from), units.Siemens.Format(to))
		if end.isResistance() && from > 0 {
			holds += fmt.Sprintf(" (%s to %s)", units.Ohm.Format(1/from), units.Ohm.Format(1/to))
		} else if end.key == "device.on_off" {
			holds += fmt.Sprintf(" (an on/off ratio of at most %s)", units.None.Format(d.GMax/from))
		}
		r.fail(end.key, fmt.Errorf(
			"this device's model holds %s; give a value in that range, or none to take the device's own", holds))
	}
}

func (r *resolver) measuredLevels() {
	d, levels := &r.Device, r.given("device.levels")
	r.refuse(d.Varies() || r.perLevel != nil, "device.variation",
		"the measured cells are this device's variation; remove this, or override it with --set 'device.variation={}'")
	r.refuse(levels != nil && levels.value.Text != "", "device.levels",
		"a measured device has only its measured levels; give a count, or device.use")
	d.Listed = r.measured
	if r.given("device.g_min") == nil {
		d.GMin = 0
	}
	if r.given("device.g_max") == nil {
		d.GMax = 1
	}
}

func (r *resolver) listedLevels() {
	d := &r.Device
	if r.perLevel != nil && d.Listed == nil && d.Count > 0 && d.GMin < d.GMax {
		for k, g := range d.Spacing.Levels(d.GMin, d.GMax, d.Count) {
			d.Listed = append(d.Listed, device.Level{Label: strconv.Itoa(k), G: g})
		}
		d.Count = 0
	}
	if r.perLevel != nil {
		if len(r.perLevel) != len(d.Listed) {
			r.fail("device.variation.per_level", fmt.Errorf(
				"it has %d standard deviations, but device.levels has %d levels", len(r.perLevel), len(d.Listed)))
			return
		}
		d.Listed = slices.Clone(d.Listed)
		for k, sd := range r.perLevel {
			d.Listed[k].SD = sd
		}
	}
	if len(d.Listed) == 0 {
		return
	}
	low, high := d.Listed[0].G, d.Listed[0].G
	for _, level := range d.Listed {
		low, high = min(low, level.G), max(high, level.G)
	}
	if r.given("device.g_min") == nil {
		d.GMin = low
	}
	if r.given("device.g_max") == nil {
		d.GMax = high
	}
	r.refuse(r.onOff == 0 && (low < d.GMin*(1-1e-9) || high > d.GMax*(1+1e-9)), "device.levels",
		fmt.Sprintf("a listed level lies outside %v and %v",
			r.rangeEnd("device.g_min", d.GMin), r.rangeEnd("device.g_max", d.GMax)))
}

func (r *resolver) temperature() {
	t := &r.Device.Temperature
	if r.given("device.activation_energy") == nil {
		r.refuse(t.Operating != 0 && t.Operating != t.Reference, "device.temperature",
			"a temperature needs device.activation_energy, as in 1eV, to say how much faster the cells age")
		*t = device.Temperature{}
	} else if t.Operating == 0 {
		t.Operating = t.Reference
	}
	if err := t.Validate(); err != nil {
		r.fail("device.temperature", err)
		*t = device.Temperature{}
	}
}

func (r *resolver) ages() {
	d := &r.Device
	if times := d.Times(); len(times) > 0 && r.given("device.age") == nil {
		if d.Age = times[0]; len(times) > 1 {
			r.fail("device.age", fmt.Errorf(
				"this device was measured at several times, and its earliest flatters it; "+
					"say when it is read, from %s to %s",
				units.Second.Format(times[0]), units.Second.Format(times[len(times)-1])))
		}
	}
	_, err := d.TimeFor(d.Age)
	r.fail("device.age", err)
	if r.given("device.design_age") == nil {
		d.DesignAge = d.WritingAge()
		return
	}
	_, err = d.TimeFor(d.DesignAge)
	r.fail("device.design_age", err)
}

// useLevels keeps the levels of device.use, all of which must be usable.
func (r *resolver) useLevels() {
	d := &r.Device
	if r.use == nil || len(r.problems) > 0 {
		return
	}
	model, err := d.PrepareAll()
	if err != nil || model.States == nil {
		r.fail("device.use", errors.Join(errors.New("this needs measured or listed levels to pick from"), err))
		return
	}
	for _, label := range r.use {
		switch {
		case !slices.ContainsFunc(d.Listed, func(l device.Level) bool { return l.Label == label }):
			r.fail("device.use", fmt.Errorf("the device has no level %q", units.Clip(label)))
		case !slices.ContainsFunc(model.States, func(s device.State) bool { return s.Label == label }):
			r.fail("device.use", fmt.Errorf(
				"level %q has fewer than %d measured cells at this age, or lies outside g_min and g_max",
				label, d.MinCells))
		}
	}
	d.Listed = slices.DeleteFunc(slices.Clone(d.Listed),
		func(l device.Level) bool { return !slices.Contains(r.use, l.Label) })
}

// levelChoice settles how many levels the quantizer takes, and how measured ones are picked.
func (r *resolver) levelChoice() {
	d, recalls := &r.Device, r.Study.Measures() == spec.Recall
	if r.Network.Quantizer == spec.Reduce {
		r.refuse(r.Array.CellsPerWeight > 1, "crossbar.cells_per_weight", "a reduced weight has one digit; remove this")
		r.overruled, d.Count = d.Count > r.FewestLevels(), r.FewestLevels()
	}
	if d.Choose == "auto" {
		if d.Choose = spec.Evenly; d.Measured() && r.Network.Quantizer == spec.Trained && recalls &&
			r.Array.CellsPerWeight == 1 {
			d.Choose = spec.ForRecall
		}
	}
	r.refuse(d.Choose == spec.ForRecall && (!recalls || !d.Measured() || r.Array.CellsPerWeight > 1), "device.choose",
		"levels are chosen for recall only from measured ones, in a study of recall, with one cell for each weight")
}

// levels checks the device's levels against the array.
func (r *resolver) levels() {
	d, sliced := r.Device.Device, r.Array.CellsPerWeight > 1
	r.refuse(!r.HasLevels() && sliced, "crossbar.cells_per_weight", "slicing a weight needs levels; give device.levels")
	if r.Study.Kind == spec.Size {
		if d.Count = r.FewestLevels(); d.Count > r.Study.MaxLevels {
			r.fail("study.max_levels", errors.New("the offset mapping needs at least 3 levels"))
		}
		r.refuse(sliced && (len(d.Listed) > 0 || d.Spacing != device.Conductance), "crossbar.cells_per_weight",
			"a weight can be sliced over several cells only if their levels are evenly spaced")
	}
	model, err := d.Prepare()
	if err != nil {
		r.fail("device", err)
		return
	}
	if model.States != nil {
		_, err = r.Array.Ladder(model)
		r.fail("device.levels", err)
	}
}
