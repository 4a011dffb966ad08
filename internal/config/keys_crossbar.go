package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

type crossbarDraft struct {
	node            int     // nanometres
	lineCapacitance float64 // farads for each metre
}

func crossbarKeys() []key { return slices.Concat(tileKeys(), readKeys(), loopKeys(), costKeys()) }

func tileKeys() []key {
	side, ohms := whole(1, crossbar.MaxTileSide), measure(units.Ohm, 0, 1e9)
	return []key{{
		name: "crossbar.tile.rows", fallback: "64",
		kind: number(side, func(c *Config) *int { return &c.Array.TileRows }),
		doc:  "Rows of cells in a tile.",
	}, {
		name: "crossbar.tile.cols", fallback: "64",
		kind: number(side, func(c *Config) *int { return &c.Array.TileCols }),
		doc:  "Columns of cells, not of weights.",
	}, {
		name: "crossbar.r_row", fallback: "0",
		kind: number(ohms, func(c *Config) *float64 { return &c.Array.Wires.Row }),
		doc:  "Each segment of a row.",
	}, {
		name: "crossbar.r_col", fallback: "0",
		kind: number(ohms, func(c *Config) *float64 { return &c.Array.Wires.Col }),
		doc:  "Each segment of a column.",
	}, {
		name: "crossbar.node",
		kind: node(),
		doc: "Selects a process node's [wire](devices.md#wires). It sets `cost.feature_size`, and `r_row` and " +
			"`r_col` for the cell pitch, unless they are given.",
	}, {
		name: "crossbar.r_driver", fallback: "0",
		kind: number(ohms, func(c *Config) *float64 { return &c.Array.Wires.Driver }),
		doc:  "Between a source and its row.",
	}, {
		name: "crossbar.r_sense", fallback: "0",
		kind: number(ohms, func(c *Config) *float64 { return &c.Array.Wires.Sense }),
		doc:  "Between a column and 0 V.",
	}, {
		name: "crossbar.r_access", fallback: "0",
		kind: number(ohms, func(c *Config) *float64 { return &c.Array.Wires.Access }),
		doc:  "In series with each cell.",
	}, {
		name: "crossbar.mapping", fallback: "differential",
		kind: oneOf(func(c *Config, i int) { c.Array.Mapping = crossbar.Mapping(i) }, "differential", "offset"),
		doc:  "A plus and a minus cell for each weight, or one cell and a reference column in each tile.",
	}, {
		name: "crossbar.cells_per_weight", fallback: "1",
		kind: number(whole(1, 16), func(c *Config) *int { return &c.Array.CellsPerWeight }),
		doc:  "Slices a weight into this many base-L digits. Needs evenly spaced levels.",
	}}
}

func duration() quantity { return measure(units.Second, 1e-15, 100).doubting(1, "ns") }

func readKeys() []key {
	current := measure(units.Ampere, 0, 10).doubting(0.1, "uA")
	return []key{{
		name: "crossbar.v_read", fallback: "0.2V",
		kind: number(readVolts(), func(c *Config) *float64 { return &c.Array.VRead }),
		doc:  "A row carries this times its input.",
	}, {
		name: "crossbar.t_read", fallback: "10ns",
		kind: number(duration(), func(c *Config) *float64 { return &c.ReadTime }),
		doc:  "Length of one read. With `amp_bandwidth`, it needs time to [settle](cost.md#read-time).",
	}, {
		name: "crossbar.dac_bits", fallback: "none",
		kind: number(whole(1, 32), func(c *Config) *int { return &c.Array.DACBits }).or("none", 0),
		doc:  "Rounds each row's voltage to one of 2^bits sizes from 0 to `v_read`. Its sign takes no bit.",
		unused: only("with a classifier, as every other input is +1 or −1",
			func(c *Config) bool { return c.Study.Measures() == spec.Accuracy }),
	}, {
		name: "crossbar.adc_bits", fallback: "none",
		kind: number(whole(2, 32), func(c *Config) *int { return &c.Array.ADCBits }).or("none", 0),
		doc:  "Converts each output of each tile, with a level at zero.",
	}, {
		name: "crossbar.adc_range", fallback: "auto",
		kind: number(current, func(c *Config) *float64 { return &c.Array.ADCRange }).or("auto", 0),
		doc: "Where the ADC clips. `auto` is the largest output that the stored patterns or the calibration inputs " +
			"give at `device.design_age`.",
		unused: only("with crossbar.adc_bits", func(c *Config) bool { return c.Array.ADCBits > 0 }),
	}, {
		name: "crossbar.drift_compensation", fallback: "none",
		kind: oneOf(func(c *Config, i int) { c.Array.DriftCompensation = crossbar.DriftCompensation(i) },
			"none", "global", "column"),
		doc: "Trims the amplifiers' gains by [calibration reads](devices.md#drift-compensation) of the aged chip: " +
			"one gain for each tile, or one for each column.",
		unused: only("for a device that ages", func(c *Config) bool { return c.Device.Ages() }),
	}, {
		name: "crossbar.sense_offset", fallback: "0",
		kind: number(current, func(c *Config) *float64 { return &c.Array.SenseOffset }),
		doc:  "Standard deviation of the offset on each output, drawn once for each chip.",
	}, {
		name: "crossbar.amp_gain", fallback: "ideal",
		kind: number(measure(units.None, 1, 1e12),
			func(c *Config) *float64 { return &c.Array.Loop.AmpGain }).or("ideal", 0),
		doc: "Open-loop gain A of each column's amplifier. It adds r_feedback/(1 + A) to `r_sense`.",
	}, {
		name: "crossbar.amp_bandwidth", fallback: "ideal",
		kind: number(quantity{unit: units.Hertz, low: 1e3, high: 1e12, doubtBelow: 1e4, suffix: "MHz"},
			func(c *Config) *float64 { return &c.Array.Timing.AmpBandwidth }).or("ideal", 0),
		doc: "Gain-bandwidth product of each column's amplifier, which sets how long a read takes to settle.",
	}, {
		name: "crossbar.line_capacitance", fallback: "0.2fF/um",
		kind: number(measure(units.FaradPerMetre, 0, 1e-6).doubting(1e-6, "fF/um"),
			func(c *Config) *float64 { return &c.lineCapacitance }),
		doc:    "Of rows and columns, to ground. A segment is one [cell pitch](devices.md#wires) long.",
		unused: only("with crossbar.amp_bandwidth", func(c *Config) bool { return c.Array.Timing.Active() }),
	}, {
		name: "crossbar.r_feedback", fallback: "10k",
		kind: number(measure(units.Ohm, 1, 1e12), func(c *Config) *float64 { return &c.Array.Loop.Feedback }),
		doc:  "The amplifiers' feedback resistance, and a continuous neuron's R.",
	}}
}

func loopKeys() []key {
	return []key{{
		name: "crossbar.tau", fallback: "10ns",
		kind: number(duration(), func(c *Config) *float64 { return &c.Array.Loop.Tau }),
		doc:  "A continuous neuron's RC.",
	}, {
		name: "crossbar.neuron_gain", fallback: "auto",
		kind: number(measure(units.None, 1e-6, 1e12),
			func(c *Config) *float64 { return &c.Array.Loop.NeuronGain }).or("auto", 0),
		doc: "Per volt, in v_read·tanh(gain·u). `auto` makes gain·u 5 for the current of one full-scale weight.",
	}, {
		name: "crossbar.t_stop", fallback: "auto",
		kind: number(duration(), func(c *Config) *float64 { return &c.Array.Loop.Duration }).or("auto", 0),
		doc:  "Length of a continuous recall. `auto` is 10 `tau`.",
	}}
}

// A processWire is the array's wire at one process node.
type processWire struct {
	width      float64 // metres; it is also the array's feature size F
	resistance float64 // ohms of a segment that is two widths long
}

// wireTable gives the wire of each node, by nanometres. docs/devices.md has the formula, and a test computes the
// resistances from NeuroSim 1.4's metal parameters.
func wireTable() map[int]processWire {
	return map[int]processWire{
		130: {175e-9, 0.169}, 65: {105e-9, 0.299}, 45: {80e-9, 0.416}, 32: {56e-9, 0.638},
		22: {40e-9, 0.928}, 14: {32e-9, 1.262}, 7: {20e-9, 2.780},
	}
}

func node() kind {
	read := func(n *yaml.Node) (func(*Config), Value, error) {
		text, err := scalarText(n, "a process node")
		if err != nil {
			return nil, Value{}, err
		}
		nm, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(text, "nm")))
		if _, ok := wireTable()[nm]; !ok {
			err = fmt.Errorf("the wire table has 130, 65, 45, 32, 22, 14 and 7 nm, not %q; "+
				"for another node, give r_row and r_col", units.Clip(text))
		}
		return func(c *Config) { c.node = nm }, Value{Text: strconv.Itoa(nm) + "nm"}, err
	}
	return kind{describe: "`130nm`, `65nm`, `45nm`, `32nm`, `22nm`, `14nm`, `7nm`", read: read}
}
