package config

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// deviceKeys say which conductances a cell can hold.
func deviceKeys() []key {
	cellOhms := quantity{unit: units.Ohm, low: 1, high: 1e15, doubtBelow: 100, suffix: "k"}
	measured := only("with measured levels", func(c *Config) bool { return c.Device.Measured() })
	return []key{{
		name: "device.from",
		kind: file("a preset or a device file", func(c *Config) *string { return &c.Device.From }),
		doc: "Takes the device's keys from there. Keys given here override them; any `variation` key replaces " +
			"all of its programming error.",
	}, {
		name: "device.source",
		kind: text("text", func(c *Config) *string { return &c.Device.Source }),
		doc:  "Where the device's figures come from.",
	}, {
		name: "device.validity.age",
		kind: number(measure(units.Second, 1e-9, 1e12), func(c *Config) *float64 { return &c.Device.Validity.Age }),
		doc:  "The longest age that the source covers. Beyond it, the answer says by how much it extrapolates.",
	}, {
		name: "device.validity.voltage",
		kind: newValidityVoltageKind(false),
		doc:  "Likewise, the highest read voltage that the source covers.",
	}, {
		name: "device.validity.assumed_voltage",
		kind: newValidityVoltageKind(true),
		doc:  "In place of `voltage`, where the source states none. The answer then calls the limit assumed.",
	}, {
		name: "device.g_min", fallback: "1uS",
		kind: derived(conductance(0), func(c *Config) float64 { return c.Device.GMin },
			func(c *Config, g float64) { c.Device.GMin, c.onOff = g, 0 }),
		doc: "Lowest conductance. Beside measured levels, leaves out those below it.",
	}, {
		name: "device.g_max", fallback: "100uS",
		kind: number(conductance(1e-15), func(c *Config) *float64 { return &c.Device.GMax }),
		doc:  "Highest conductance. Beside measured levels, leaves out those above it.",
	}, {
		name: "device.r_off",
		kind: orInfinite(derived(cellOhms, func(c *Config) float64 { return 1 / c.Device.GMin },
			func(c *Config, r float64) { c.Device.GMin, c.onOff = 1/r, 0 })),
		doc: "Another way to give `g_min`, as its inverse.",
	}, {
		name: "device.r_on",
		kind: derived(cellOhms, func(c *Config) float64 { return 1 / c.Device.GMax },
			func(c *Config, r float64) { c.Device.GMax = 1 / r }),
		doc: "Another way to give `g_max`, as its inverse.",
	}, {
		name: "device.on_off",
		kind: orInfinite(derived(measure(units.None, 1.001, 1e15),
			func(c *Config) float64 { return c.Device.GMax / c.Device.GMin },
			func(c *Config, ratio float64) { c.onOff = ratio })),
		doc: "Another way to give `g_min`, as `g_max` over this on/off ratio.",
	}, {
		name: "device.range",
		kind: pair("two conductances", conductance(0), func(c *Config) *[2]float64 { return &c.Device.Range }),
		doc: "Where the device's formulas hold; levels outside it are refused. They take x as G over its top, " +
			"by default `g_max`.",
	}, {
		name: "device.levels", fallback: "continuous",
		kind: levels(),
		doc: "The conductances that one cell can hold. " +
			"A count beside a list or measurements takes that many of them.",
		unused: whyLevelsAreUnused,
	}, {
		name: "device.spacing", fallback: "conductance",
		kind: oneOf(func(c *Config, i int) { c.Device.Spacing = device.Spacing(i) },
			"conductance", "resistance", "log"),
		doc: "What the levels are evenly spaced in.",
		unused: only("with levels",
			func(c *Config) bool { return c.HasLevels() || c.Device.Spacing == device.Conductance }),
	}, {
		name: "device.read_voltage",
		kind: number(signedReadVolts(), func(c *Config) *float64 { return &c.readVoltage }),
		doc: "The device's conductances are I/V at this voltage, as a tester reads them. " +
			"Without it, or at 0 V, they are slopes at 0 V. The two differ only with `iv`.",
	}, {
		name: "device.measured",
		kind: kind{describe: "a list of `{level, age, read_voltage, uS}`", shape: list, read: readMeasured},
		doc: "Measured cells, as `hopbar fit` writes them. They are the total error at their age. " +
			"An entry's `read_voltage` overrides the device's.",
	}, {
		name: "device.min_cells", fallback: "10",
		kind:   number(whole(2, math.MaxInt32), func(c *Config) *int { return &c.Device.MinCells }),
		doc:    "A measured level with fewer cells is never used.",
		unused: measured,
	}, {
		name: "device.use",
		kind: listOf("a list of labels", 2, device.MaxLevels, anyText, func(c *Config, v []string) { c.use = v }),
		doc:  "Keeps only these of the measured or listed levels. Listed ones are labelled from 0.",
	}, {
		name: "device.choose", fallback: "auto",
		kind: choice(func(c *Config) *spec.Choice { return &c.Device.Choose }, "auto", spec.Evenly, spec.ForRecall),
		doc: "How a count of measured levels is picked: nearest to `spacing`, or for the best recall on half of the " +
			"cells, to be scored on the other half. `auto` is `recall` with the trained quantizer.",
		unused: measured,
	}}
}

func whyLevelsAreUnused(c *Config) string {
	switch {
	case c.overruled:
		return "reduce implies two levels"
	case c.Study.Kind == spec.Size && c.Device.Count > 0 && c.Network.Quantizer != spec.Reduce:
		return "a size study finds the count itself; use study.kind: recall to test one count, " +
			"or study.max_levels to end the search"
	}
	return ""
}

// derived is the kind of a quantity that has no field of its own.
func derived(q quantity, get func(*Config) float64, set func(*Config, float64)) kind {
	k := q.into(set)
	k.get = get
	return k
}

// orInfinite lets a quantity also be `inf`, however that is spelled.
func orInfinite(k kind) kind {
	k = k.or("inf", math.Inf(1))
	read := k.read
	k.read = func(n *yaml.Node) (func(*Config), Value, error) {
		if slices.Contains([]string{".inf", "infinite", "infinity", "∞"}, strings.ToLower(follow(n).Value)) {
			n = &yaml.Node{Kind: yaml.ScalarNode, Value: "inf"}
		}
		return read(n)
	}
	return k
}

func readVolts() quantity { return measure(units.Volt, 1e-6, 20).doubting(10, "mV") }

func levels() kind {
	k := whole(2, device.MaxLevels).into(func(c *Config, count float64) {
		if c.Device.Count = int(count); count == 0 {
			c.Device.Listed = nil
		}
	}).or("continuous", 0)
	count := k.read
	k.describe, k.shape = k.describe+", or a list of conductances", scalarOrList
	k.read = func(n *yaml.Node) (func(*Config), Value, error) {
		if follow(n).Kind != yaml.SequenceNode {
			return count(n)
		}
		targets, err := items(n, 2, device.MaxLevels, conductance(0).read)
		listed := make([]device.Level, len(targets))
		for i, g := range targets {
			listed[i] = device.Level{Label: strconv.Itoa(i), G: g}
		}
		if slices.Sort(targets); len(slices.Compact(targets)) < len(listed) {
			err = errors.New("a conductance is listed twice")
		}
		return func(c *Config) { c.Device.Listed, c.Device.Count = listed, 0 }, Value{Text: flow(n)}, err
	}
	return k
}

func age() quantity { return measure(units.Second, 0, 1e12) }

// deviceDraft is what these keys say that only the resolver needs.
type deviceDraft struct {
	measured  []device.Level
	perLevel  []float64
	use       []string
	onOff     float64 // zero if g_min is given otherwise
	iv        ivDraft
	overruled bool // whether reduce takes fewer levels than were given

	measuredEntries   []measuredEntry
	readVoltage       float64       // volts, with its sign
	unconvertedDevice device.Device // with its conductances as I/V at the read voltage
}

func newValidityVoltageKind(assumed bool) kind {
	return readVolts().into(func(c *Config, volts float64) {
		c.Device.Validity.Voltage, c.Device.Validity.VoltageAssumed = volts, assumed
	})
}
