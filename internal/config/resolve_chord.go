package config

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// convertChordsToSlopes converts the device's conductances from I/V at their read voltage, as its keys give them,
// to slopes at 0 V, as package device takes them. No other code makes this conversion.
func (r *resolver) convertChordsToSlopes() {
	d := &r.Device.Device
	r.unconvertedDevice, d.ReadVoltage = *d, r.readVoltage
	if r.given("device.read_voltage") == nil {
		if k := slices.IndexFunc(r.measuredEntries, func(e measuredEntry) bool { return e.volts != nil }); k >= 0 {
			d.ReadVoltage = *r.measuredEntries[k].volts
		}
	}
	if d.IV == nil {
		return
	}
	scale := r.computeSlopeScale(r.readVoltage)
	rangeScale := scale
	if r.pulseModel == "curve" && r.given("device.pulse.read_voltage") != nil {
		rangeScale = r.computeSlopeScale(r.pulseReadVoltage)
	}
	d.GMin, d.GMax = rangeScale*d.GMin, rangeScale*d.GMax
	scaleEffects(d, scale)
	if r.measured != nil {
		d.Listed = groupByLevel(r.measuredEntries, func(e measuredEntry) []float64 {
			if e.volts != nil {
				return scaleCopy(r.computeSlopeScale(*e.volts), e.reads.G)
			}
			return scaleCopy(scale, e.reads.G)
		})
		return
	}
	d.Listed = slices.Clone(d.Listed)
	for k := range d.Listed {
		d.Listed[k].G *= scale
		d.Listed[k].SD *= scale
	}
}

// computeSlopeScale returns the factor that converts I/V at a read voltage to the slope at 0 V.
func (r *resolver) computeSlopeScale(volts float64) float64 {
	const maxFactor = 1e30
	factor := r.Device.ChordFactor(volts)
	if !(factor < maxFactor) {
		r.fail("device.iv", fmt.Errorf("the current at the device's read voltage of %s is too large to compute; "+
			"check device.read_voltage and device.iv", units.Volt.Format(volts)))
		return 1
	}
	return 1 / factor
}

// scaleEffects multiplies every parameter in siemens of the device's effects. It does not write to shared slices.
func scaleEffects(d *device.Device, scale float64) {
	for _, siemens := range []*float64{
		&d.Range[0], &d.Range[1], &d.Clamp[0], &d.Clamp[1], &d.Variation.Absolute, &d.WriteVerify.Window,
		&d.Relaxation.Shift, &d.Relaxation.Spread, &d.Relaxation.Growth, &d.ReadNoise.PerDecade,
	} {
		*siemens *= scale
	}
	v := &d.Variation
	v.Polynomial, v.ByAge = scaleCopy(scale, v.Polynomial), slices.Clone(v.ByAge)
	for k := range v.ByAge {
		v.ByAge[k].SD = scaleCopy(scale, v.ByAge[k].SD)
	}
}

func scaleCopy(scale float64, values []float64) []float64 {
	values = slices.Clone(values)
	floats.Scale(scale, values)
	return values
}
