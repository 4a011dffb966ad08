package config

import (
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// published marks a figure that is to be taken from its published formula. Zero is a figure that a user may give.
const published = -1

func costKeys() []key {
	figure := func(q quantity, field func(*spec.Cost) *float64) kind {
		return number(q, func(c *Config) *float64 { return field(&c.Cost) })
	}
	area := measure(units.SquareMetre, 0, 1e-4).doubting(1e-4, "um2")
	energy := measure(units.Joule, 0, 1e-3).doubting(1e-3, "fJ")
	return []key{{
		name: "cost.feature_size", fallback: "auto",
		kind: figure(measure(units.Metre, 1e-9, 1e-3).doubting(1e-3, "nm"),
			func(c *spec.Cost) *float64 { return &c.FeatureSize }).or("auto", published),
		doc: "F. `auto` is the wire width of `crossbar.node`, or else 28 nm. [Cost](cost.md#cost) has the sources.",
	}, {
		name: "cost.cell_area", fallback: "auto",
		kind: figure(measure(units.FeatureSquare, 0.01, 1e9),
			func(c *spec.Cost) *float64 { return &c.CellArea }).or("auto", published),
		doc: "`auto` is 4 F², or 16 F² if cells have a transistor: with `crossbar.r_access`, or `write.scheme: 1t1r`.",
	}, {
		name: "cost.vdd", fallback: "0.9V",
		kind: figure(measure(units.Volt, 0.01, 20).doubting(10, "mV"),
			func(c *spec.Cost) *float64 { return &c.Supply }),
		doc: "The supply of the ADCs and DACs.",
	}, {
		name: "cost.adc_area", fallback: "auto",
		kind: figure(area, func(c *spec.Cost) *float64 { return &c.ADCArea }).or("auto", published),
		doc:  "Of one ADC. `auto` is 2^b·10^(1.206 − 0.0369·b) µm² for b bits. A comparator's is left out.",
	}, {
		name: "cost.adc_energy", fallback: "auto",
		kind: figure(energy, func(c *spec.Cost) *float64 { return &c.ADCEnergy }).or("auto", published),
		doc:  "Of one conversion. `auto` is (100·b + 0.001·4^b) fF·vdd², with b = 1 for a comparator.",
	}, {
		name: "cost.adc_time", fallback: "auto",
		kind: figure(measure(units.Second, 0, 100).doubting(1, "ns"),
			func(c *spec.Cost) *float64 { return &c.ADCTime }).or("auto", published),
		doc: "Of one conversion. `auto` is 0.64 ns for each bit.",
	}, {
		name: "cost.dac_energy", fallback: "auto",
		kind: figure(energy, func(c *spec.Cost) *float64 { return &c.DACEnergy }).or("auto", published),
		doc:  "To set one row. `auto` is 50 fF·vdd² for each bit of a DAC with at least 2, and otherwise nothing.",
	}, {
		name: "cost.amp_area", fallback: "0",
		kind: figure(area, func(c *spec.Cost) *float64 { return &c.AmpArea }),
		doc:  "Of one column's amplifier.",
	}, {
		name: "cost.amp_power", fallback: "0",
		kind: figure(measure(units.Watt, 0, 1).doubting(0.1, "uW"), func(c *spec.Cost) *float64 { return &c.AmpPower }),
		doc:  "Of one column's amplifier, while its tile is read.",
	}}
}
