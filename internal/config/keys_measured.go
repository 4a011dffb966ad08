package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// A measuredEntry is one item of device.measured: the cells of one level at one age and read voltage.
type measuredEntry struct {
	label string
	reads device.Reads
	volts *float64 // nil for device.read_voltage
}

// signedReadVolts is a tester's read voltage. Zero stands for the slope at 0 V.
func signedReadVolts() quantity { return measure(units.Volt, -100, 100) }

func readMeasured(n *yaml.Node) (func(*Config), Value, error) {
	type entryKey struct {
		label      string
		age, volts float64
	}
	var content []byte
	seen := map[entryKey]bool{}
	entries, err := items(n, 2, math.MaxInt32, func(item *yaml.Node) (measuredEntry, error) {
		e, err := readMeasuredEntry(follow(item))
		if err != nil {
			return e, fmt.Errorf("line %d: %w", item.Line, err)
		}
		key := entryKey{e.label, e.reads.Age, math.Inf(1)}
		if e.volts != nil {
			key.volts = *e.volts
		}
		if seen[key] {
			return e, fmt.Errorf("line %d: level %q is given twice for one age", item.Line, e.label)
		}
		seen[key], content = true, append(content, flow(item)...)
		return e, nil
	})
	levels, sum := groupByLevel(entries, func(e measuredEntry) []float64 { return e.reads.G }), digest(content)
	return func(c *Config) { c.measured, c.measuredEntries, c.Device.Digest = levels, entries, sum },
		Value{Text: "measured " + sum[:6]}, err
}

// groupByLevel returns the entries' levels, with the conductances that getCells returns for each entry.
// Entries that differ only in their read voltage are joined.
func groupByLevel(entries []measuredEntry, getCells func(measuredEntry) []float64) (levels []device.Level) {
	indices := map[string]int{}
	for _, e := range entries {
		i, known := indices[e.label]
		if !known {
			i, indices[e.label], levels = len(levels), len(levels), append(levels, device.Level{Label: e.label})
		}
		level := &levels[i]
		if k := slices.IndexFunc(level.Reads, func(r device.Reads) bool { return r.Age == e.reads.Age }); k >= 0 {
			level.Reads[k].G = slices.Concat(level.Reads[k].G, getCells(e))
		} else {
			level.Reads = append(level.Reads, device.Reads{Age: e.reads.Age, G: getCells(e)})
		}
	}
	return levels
}

func readMeasuredEntry(n *yaml.Node) (e measuredEntry, err error) {
	for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content) && err == nil; i += 2 {
		switch name, value := n.Content[i].Value, follow(n.Content[i+1]); name {
		case "level":
			e.label, err = anyText(value)
		case "age":
			e.reads.Age, err = age().read(value)
		case "read_voltage":
			e.volts = new(float64)
			*e.volts, err = signedReadVolts().read(value)
		case "uS":
			for field := range strings.FieldsSeq(strings.Trim(flow(value), "[]")) {
				g, err := strconv.ParseFloat(field, 64)
				if err != nil || !(math.Abs(g) <= 1e6) {
					return e, fmt.Errorf("%q is not a conductance in µS", units.Clip(field))
				}
				e.reads.G = append(e.reads.G, g/1e6)
			}
		default:
			err = fmt.Errorf("unknown key %q; the keys are level, age, read_voltage and uS", units.Clip(name))
		}
	}
	if err == nil && (e.label == "" || len(e.reads.G) == 0) {
		err = errors.New("each entry needs a level, and its cells under uS")
	}
	return e, err
}
