package config

import (
	"cmp"
	"errors"
	"math"
	"strings"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/device/pulse"
)

// PulsePresets names the devices that have a pulse model, for messages.
const PulsePresets = "the presets with one are ag-a-si, epiram, stanford-gap, taox-hfox, vteam-magic and yakopcic"

// LoadDevice returns a preset or a device file with overrides, each KEY=VALUE, and the files that it came from.
func LoadDevice(name string, sets []string) (device.Device, []string, error) {
	f, named := newFile(""), scalarNode(name)
	f.base = f.read(nil, origin{name: "--device", dir: ".", flag: true}, "device.from", named, named)
	for _, set := range sets {
		if f.override(set); !strings.HasPrefix(strings.TrimSpace(set), "device") {
			f.faults.add("--set "+set, "", errors.New("only the device's keys can be set here"))
		}
	}
	f.origin.name = name
	for s, reason := range f.checkPoints() {
		f.faults.add(s.where(), s.name, errors.New(reason))
	}
	if err := f.faults.err(); err != nil {
		return device.Device{}, nil, err
	}
	return f.Sweep().Point(0).Device.Device, f.Inputs(), nil
}

// pulse settles a pulse model that has its own range and I-V law. It runs before the levels, which follow from those.
func (r *resolver) pulse() {
	d := &r.Device
	d.Pulse.Set.Volts, d.Pulse.Reset.Volts = math.Abs(d.Pulse.Set.Volts), math.Abs(d.Pulse.Reset.Volts)
	switch r.pulseModel {
	case "vteam":
		d.Pulse.Model = r.vteam
	case "yakopcic":
		d.Pulse.Model = r.yakopcic
	case "gap":
		d.Pulse.Model = r.gap
	default:
		return
	}
	law, err := d.Pulse.Law()
	if err != nil {
		r.fail("device.pulse", err)
		return
	}
	r.refuse(d.IV != nil, "device.iv",
		"a cell is read with the I-V law that it is written with, and device.pulse.model: "+r.pulseModel+" has its own")
	if law.V0 != 0 {
		d.IV = device.Sinh{V0: law.V0}
	}
	low, high := law.Range()
	chordFactor := d.ChordFactor(r.readVoltage) // the law gives slopes, but keys are still I/V at the read voltage
	low, high = chordFactor*low, chordFactor*high
	if r.given("device.range") == nil {
		d.Range = [2]float64{low, high}
	}
	if r.given("device.g_min") == nil {
		d.GMin = low
	}
	if r.given("device.g_max") == nil {
		d.GMax = high
	}
	usualPulse(&d.Pulse.Set, law, law.Set)
	usualPulse(&d.Pulse.Reset, law, law.Reset)
}

// usualPulse fills in what was not given of a pulse, so that it moves a cell in the middle of its range by about 2%.
func usualPulse(s *pulse.Shape, law pulse.Law, threshold float64) {
	s.Volts = cmp.Or(s.Volts, 1.5*math.Abs(threshold))
	rate := law.Rate((law.Low+law.High)/2, math.Copysign(s.Volts, threshold), 0)
	s.Seconds = cmp.Or(s.Seconds, max(1e-15, min(0.02*(law.High-law.Low)/math.Abs(rate), 1)))
}

// pulseCurve settles a pulse curve. It runs after the levels, because its ends are those of the device's range.
func (r *resolver) pulseCurve() {
	d, curve := &r.Device, r.curve
	if r.pulseModel != "curve" || len(r.problems) > 0 {
		return
	}
	curve.GMin, curve.GMax = d.GMin, d.GMax
	if d.Measured() && (r.given("device.g_min") == nil || r.given("device.g_max") == nil) {
		r.fail("device.pulse", errors.New("beside measured levels, a pulse curve needs its ends in g_min and g_max"))
		return
	}
	set, reset := &d.Pulse.Set, &d.Pulse.Reset
	set.Volts, set.Seconds = cmp.Or(set.Volts, reset.Volts, 1), cmp.Or(set.Seconds, reset.Seconds, 1e-6)
	reset.Volts, reset.Seconds = cmp.Or(reset.Volts, set.Volts), cmp.Or(reset.Seconds, set.Seconds)
	curve.Up.Shape, curve.Down.Shape, curve.Down.Pulses = *set, *reset, cmp.Or(curve.Down.Pulses, curve.Up.Pulses)
	d.Pulse.Model = curve
	_, err := d.Pulse.Law()
	r.fail("device.pulse", err)
}
