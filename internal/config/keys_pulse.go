package config

import (
	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/device/pulse"
	"github.com/hopbar/hopbar/internal/units"
)

// pulseDraft holds the parameters of every pulse model, of which a device uses one.
type pulseDraft struct {
	pulseModel string
	curve      pulse.Curve
	vteam      pulse.VTEAM
	yakopcic   pulse.Yakopcic
	gap        pulse.Gap

	pulseReadVoltage float64 // volts, with its sign
}

// A parameter is one number under device.pulse.
type parameter struct {
	name, fallback string
	quantity       quantity
	field          func(*Config) *float64
	doc            string
}

// amplitude is a pulse's voltage. It may be typed with its sign, but the model decides the sign.
func amplitude(field func(*Config) *float64) kind {
	return number(measure(units.Volt, -write.MaxVolts, write.MaxVolts), field)
}

func pulseWidth() quantity { return measure(units.Second, 1e-15, 1000).doubting(1, "ns") }

func pulseKeys() []key {
	hasModel := only("with device.pulse.model", func(c *Config) bool { return c.pulseModel != "none" })
	cell := func(c *Config) *pulse.Cell { return &c.Device.Pulse }
	keys := []key{{
		name: "device.pulse.model", fallback: "none",
		kind: choice(func(c *Config) *string { return &c.pulseModel }, "none", "curve", "vteam", "yakopcic", "gap"),
		doc:  "How [pulses](writing.md) change a cell. All but `curve` also fix the range and the I-V law.",
	}, {
		name: "device.pulse.v_set", kind: amplitude(func(c *Config) *float64 { return &cell(c).Set.Volts }),
		doc: "Amplitude of the usual pulse that raises the conductance; the model gives it its sign. " +
			"By default 1 V for `curve`, and otherwise 1.5 times the threshold.",
		unused: hasModel,
	}, {
		name: "device.pulse.v_reset", kind: amplitude(func(c *Config) *float64 { return &cell(c).Reset.Volts }),
		doc: "The same for the pulse that lowers it.", unused: hasModel,
	}}
	for _, group := range []struct {
		model      string
		parameters []parameter
	}{
		{"", sharedParameters()},
		{"curve", curveParameters()},
		{"vteam", vteamParameters()},
		{"yakopcic", yakopcicParameters()},
		{"gap", gapParameters()},
	} {
		unused, prefix := hasModel, ""
		if group.model != "" {
			chosen := func(c *Config) bool { return c.pulseModel == group.model }
			unused, prefix = only("with device.pulse.model: "+group.model, chosen), "`"+group.model+"`: "
		}
		for _, p := range group.parameters {
			keys = append(keys, key{
				name: "device.pulse." + p.name, fallback: p.fallback, kind: number(p.quantity, p.field),
				doc: prefix + p.doc, unused: unused,
			})
		}
	}
	return keys
}

func sharedParameters() []parameter {
	return []parameter{
		{"t_set", "", pulseWidth(), func(c *Config) *float64 { return &c.Device.Pulse.Set.Seconds },
			"Width of the usual SET pulse. By default 1 µs for `curve`, and otherwise a step of about 2%."},
		{"t_reset", "", pulseWidth(), func(c *Config) *float64 { return &c.Device.Pulse.Reset.Seconds },
			"Width of the usual RESET pulse."},
		{"pulse_spread", "0", share(0, 3), func(c *Config) *float64 { return &c.Device.Pulse.PulseSpread },
			"Standard deviation of ln(rate), drawn for each cell at each pulse."},
		{"device_spread", "0", share(0, 3), func(c *Config) *float64 { return &c.Device.Pulse.DeviceSpread },
			"Standard deviation of ln(rate), drawn once for each cell."},
	}
}

func curveParameters() []parameter {
	count, label := measure(units.None, 1, 1e6), measure(units.None, -pulse.MaxNonlinearity, pulse.MaxNonlinearity)
	return []parameter{
		{"pulses_up", "64", count, func(c *Config) *float64 { return &c.curve.Up.Pulses },
			"usual pulses from `g_min` to `g_max`."},
		{"pulses_down", "", count, func(c *Config) *float64 { return &c.curve.Down.Pulses },
			"usual pulses back again; by default as many."},
		{"nonlinearity_up", "0", label, func(c *Config) *float64 { return &c.curve.Up.Nonlinearity },
			"NeuroSim's label for potentiation; positive if it is fast at first."},
		{"nonlinearity_down", "0", label, func(c *Config) *float64 { return &c.curve.Down.Nonlinearity },
			"the label for depression; negative if it is fast at first."},
		{"step_noise", "0", share(0, 1), func(c *Config) *float64 { return &c.curve.StepNoise },
			"standard deviation that each usual pulse adds, as a fraction of the range."},
		{"threshold", "50%", share(0, 0.99), func(c *Config) *float64 { return &c.curve.Threshold },
			"fraction of the usual amplitude up to which nothing moves."},
		{"read_voltage", "", signedReadVolts(), func(c *Config) *float64 { return &c.pulseReadVoltage },
			"the voltage at which `g_min` and `g_max` were read, if it is not `device.read_voltage`."},
	}
}

func vteamParameters() []parameter {
	ohms, exponent := measure(units.Ohm, 1, 1e15), measure(units.None, 0.1, 50)
	return []parameter{
		{"r_on", "1k", ohms, func(c *Config) *float64 { return &c.vteam.ROn }, "resistance at x = 0."},
		{"r_off", "300k", ohms, func(c *Config) *float64 { return &c.vteam.ROff }, "resistance at x = 1."},
		{"v_on", "-1.5V", measure(units.Volt, -100, -1e-6), func(c *Config) *float64 { return &c.vteam.VOn },
			"threshold of SET."},
		{"v_off", "0.3V", measure(units.Volt, 1e-6, 100), func(c *Config) *float64 { return &c.vteam.VOff },
			"threshold of RESET."},
		{"k_on", "-216.2", measure(units.None, -1e12, -1e-20), func(c *Config) *float64 { return &c.vteam.KOn },
			"speed of SET, in m/s."},
		{"k_off", "0.091", measure(units.None, 1e-20, 1e12), func(c *Config) *float64 { return &c.vteam.KOff },
			"speed of RESET, in m/s."},
		{"alpha_on", "4", exponent, func(c *Config) *float64 { return &c.vteam.AlphaOn }, "exponent of SET."},
		{"alpha_off", "4", exponent, func(c *Config) *float64 { return &c.vteam.AlphaOff }, "exponent of RESET."},
		{"thickness", "3nm", filmLength(), func(c *Config) *float64 { return &c.vteam.Thickness }, "the length D."},
	}
}

func filmLength() quantity { return measure(units.Metre, 1e-12, 1e-4).doubting(1e-3, "nm") }

func yakopcicParameters() []parameter {
	volts, rate := measure(units.Volt, 1e-6, 100), measure(units.None, 1e-12, 1e18)
	knee, decay := measure(units.None, 0, 0.999999), measure(units.None, 0, 500)
	return []parameter{
		{"a", "0.17A", measure(units.Ampere, 1e-18, 1000), func(c *Config) *float64 { return &c.yakopcic.A },
			"a in I = a·x·sinh(b·V)."},
		{"b", "0.05", measure(units.None, 1e-6, 100), func(c *Config) *float64 { return &c.yakopcic.B },
			"b, per volt."},
		{"v_p", "0.16V", volts, func(c *Config) *float64 { return &c.yakopcic.Vp }, "threshold of SET."},
		{"v_n", "0.15V", volts, func(c *Config) *float64 { return &c.yakopcic.Vn }, "magnitude of that of RESET."},
		{"a_p", "4000", rate, func(c *Config) *float64 { return &c.yakopcic.Ap }, "rate of SET, per second."},
		{"a_n", "4000", rate, func(c *Config) *float64 { return &c.yakopcic.An }, "rate of RESET, per second."},
		{"x_p", "0.3", knee, func(c *Config) *float64 { return &c.yakopcic.Xp }, "SET slows above this state."},
		{"x_n", "0.5", knee, func(c *Config) *float64 { return &c.yakopcic.Xn }, "RESET slows below 1 less this."},
		{"alpha_p", "1", decay, func(c *Config) *float64 { return &c.yakopcic.AlphaP }, "how fast SET slows."},
		{"alpha_n", "5", decay, func(c *Config) *float64 { return &c.yakopcic.AlphaN }, "how fast RESET slows."},
	}
}

func gapParameters() []parameter {
	length, plain := filmLength(), func(low, high float64) quantity { return measure(units.None, low, high) }
	return []parameter{
		{"gap_min", "0.2nm", length, func(c *Config) *float64 { return &c.gap.Min }, "the narrowest gap."},
		{"gap_max", "1.7nm", length, func(c *Config) *float64 { return &c.gap.Max }, "the widest gap."},
		{"i0", "1mA", measure(units.Ampere, 1e-18, 1), func(c *Config) *float64 { return &c.gap.I0 },
			"I0 in I = I0·e^(−s/s0)·sinh(V/V0)."},
		{"s0", "0.25nm", length, func(c *Config) *float64 { return &c.gap.Decay }, "s0."},
		{"v0", "0.25V", measure(units.Volt, 0.01, 100), func(c *Config) *float64 { return &c.gap.V0 }, "V0."},
		{"velocity", "10", plain(1e-20, 1e12), func(c *Config) *float64 { return &c.gap.Velocity },
			"the factor of the gap's speed, in m/s."},
		{"barrier", "0.6eV", measure(units.ElectronVolt, 0.01, 10), func(c *Config) *float64 { return &c.gap.Barrier },
			"activation energy of a hop."},
		{"hop", "0.25nm", length, func(c *Config) *float64 { return &c.gap.Hop }, "spacing of atoms, a0."},
		{"oxide", "12nm", length, func(c *Config) *float64 { return &c.gap.Thickness }, "thickness of the oxide."},
		{"gamma0", "16", plain(1e-3, 1000), func(c *Config) *float64 { return &c.gap.Gamma0 },
			"γ0 in the field enhancement γ = γ0 − β·(s/1 nm)³, for SET."},
		{"gamma0_reset", "16", plain(1e-3, 1000), func(c *Config) *float64 { return &c.gap.Gamma0Reset },
			"γ0 for RESET. Stanford's model fixes it at 16."},
		{"beta", "0.8", plain(0, 1000), func(c *Config) *float64 { return &c.gap.Beta }, "β."},
		{"min_field", "1.4e9", plain(1, 1e12), func(c *Config) *float64 { return &c.gap.MinField },
			"the least enhanced field that moves the gap, in V/m."},
		{"ambient", "298K", measure(units.Kelvin, 1, 2000), func(c *Config) *float64 { return &c.gap.Ambient },
			"temperature of a cell without current."},
		{"r_thermal", "2100", plain(0, 1e12), func(c *Config) *float64 { return &c.gap.RThermal },
			"thermal resistance, in K/W."},
	}
}
