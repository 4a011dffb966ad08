package config

import (
	"slices"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

func ageKeys() []key {
	ages := only("for a device that ages: one with drift, relaxation, 1/f noise or measurements at several times",
		func(c *Config) bool { return c.Device.Ages() || slices.Max(append(c.Device.Times(), 0)) > 0 })
	kelvin := quantity{unit: units.Kelvin, low: 1, high: 1000 + units.Celsius, doubtBelow: 200, suffix: "C"}
	return []key{{
		name: "device.age", fallback: "1s",
		kind: number(age(), func(c *Config) *float64 { return &c.Device.Age }),
		doc: "When the cells are read. Between two measured times, the later is used. " +
			"A device measured at several times must state it.",
		unused: ages,
	}, {
		name: "device.design_age",
		kind: number(age(), func(c *Config) *float64 { return &c.Device.DesignAge }),
		doc: "The age for which levels are chosen, weights rounded, and gains and the ADC's range set. By default it " +
			"is the time of writing: 0, or the earliest measurement.",
		unused: ages,
	}, {
		name: "device.temperature",
		kind: number(kelvin, func(c *Config) *float64 { return &c.Device.Temperature.Operating }),
		doc: "At which the cells are kept; by default `reference_temperature`. " +
			"It multiplies `age` and `design_age` by exp(Ea/k·(1/T_ref − 1/T)).",
		unused: ages,
	}, {
		name: "device.reference_temperature", fallback: "25C",
		kind: number(kelvin, func(c *Config) *float64 { return &c.Device.Temperature.Reference }),
		doc:  "T_ref, at which the device's formulas and measurements hold.",
		unused: only("with device.activation_energy",
			func(c *Config) bool { return c.Device.Temperature != device.Temperature{} }),
	}, {
		name: "device.activation_energy",
		kind: number(measure(units.ElectronVolt, 0, 10),
			func(c *Config) *float64 { return &c.Device.Temperature.ActivationEnergy }),
		doc:    "Ea, the activation energy of ageing.",
		unused: ages,
	}}
}

func driftKeys() []key {
	return []key{{
		name: "device.drift.nu", fallback: "0",
		kind: number(exponent(), func(c *Config) *float64 { return &c.Device.Drift.Nu.Base }),
		doc:  "Mean of ν in G·((age + t0)/t0)^−|ν|.",
	}, {
		name: "device.drift.nu_slope", fallback: "0",
		kind: number(exponent(), func(c *Config) *float64 { return &c.Device.Drift.Nu.Slope }),
		doc:  "Adds this times ln x to it.",
	}, {
		name: "device.drift.nu_limits",
		kind: pair("two numbers", exponent(), func(c *Config) *[2]float64 { return &c.Device.Drift.Nu.Limits }),
		doc:  "Keeps it between these.",
	}, {
		name: "device.drift.nu_sd", fallback: "0",
		kind: number(exponent(), func(c *Config) *float64 { return &c.Device.Drift.NuSD.Base }),
		doc:  "Standard deviation of ν between cells.",
	}, {
		name: "device.drift.nu_sd_slope", fallback: "0",
		kind: number(exponent(), func(c *Config) *float64 { return &c.Device.Drift.NuSD.Slope }),
		doc:  "Adds this times ln x to it.",
	}, {
		name: "device.drift.nu_sd_limits",
		kind: pair("two numbers", exponent(), func(c *Config) *[2]float64 { return &c.Device.Drift.NuSD.Limits }),
		doc:  "Keeps it between these.",
	}, {
		name: "device.drift.t0", fallback: "1s",
		kind:   number(measure(units.Second, 1e-12, 1e9), func(c *Config) *float64 { return &c.Device.Drift.T0 }),
		doc:    "The drift's reference time.",
		unused: only("with device.drift.nu", func(c *Config) bool { return c.Device.Drift.T0 != 0 }),
	}}
}

func relaxationKeys() []key {
	return []key{{
		name: "device.relaxation.shift", fallback: "0",
		kind: number(conductance(-1), func(c *Config) *float64 { return &c.Device.Relaxation.Shift }),
		doc:  "From 1 s on, every cell moves by this times ln(age / 1 s).",
	}, {
		name: "device.relaxation.spread", fallback: "0",
		kind: number(conductance(0), func(c *Config) *float64 { return &c.Device.Relaxation.Spread }),
		doc:  "Standard deviation around that at 1 s.",
	}, {
		name: "device.relaxation.growth", fallback: "0",
		kind: number(conductance(0), func(c *Config) *float64 { return &c.Device.Relaxation.Growth }),
		doc:  "Adds this times ln(age / 1 s) to the standard deviation.",
	}, {
		name: "device.clamp",
		kind: pair("two conductances", conductance(0),
			func(c *Config) *[2]float64 { return (*[2]float64)(&c.Device.Clamp) }),
		doc: "After ageing, a cell outside these is moved to the nearer one.",
	}}
}
