package fit

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// A Resolver returns the device that a study gets from the text of a device file.
type Resolver func(text []byte) (device.Device, error)

// An entry is a key of a device file.
type entry struct {
	key, value string // the value is YAML, as it stands after the colon
	weak       bool   // whether a value that is there already stays
}

// DeviceFile returns a new device file of that format, and sets the fit's residuals to those of that file.
func (f *Fit) DeviceFile(format int, resolve Resolver) ([]byte, error) {
	entries, err := f.listEntries(&deviceDocument{})
	if err != nil {
		return nil, err
	}
	text := fmt.Appendf(nil, "# A measured device. Name this file as device.from in a config.\nformat: %d\n", format)
	for _, e := range entries {
		text = append(append(append(slices.Grow(text, len(e.value)+100), e.key+":"...), e.value...), '\n')
	}
	d, err := resolve(text)
	if err != nil {
		return nil, f.refuse("the fit gives no valid device: %v", err)
	}
	return text, f.evaluate(d)
}

// listEntries returns the keys that the fit adds to a file. Cells that join a list of the file are added to its text.
func (f *Fit) listEntries(old *deviceDocument) ([]entry, error) {
	entries := []entry{{"source", " " + quote(f.source()), true}}
	switch {
	case f.IV != nil:
		return append(entries, entry{key: "iv", value: f.IV.yaml()},
			entry{"validity", fmt.Sprintf(" {voltage: %.4gV}", f.IV.Volts), true}), nil
	case f.Pulse != nil:
		fileVolts, voltageEntries := f.chooseReadVoltage(old)
		ownVoltage := formatOwnVoltage("  ", f.ReadVoltage, fileVolts)
		return slices.Concat(entries, voltageEntries, f.Pulse.listEntries(ownVoltage+formatPulseShape(old))), nil
	case f.Bake != nil:
		if entries = append(entries, entry{key: "activation_energy", value: f.energyYAML()}); !old.describesAgeing() {
			celsius := fmt.Sprintf(" %.6gC", f.Reference-units.Celsius)
			entries = append(entries, entry{key: "reference_temperature", value: celsius})
		}
	}
	if f.Groups == nil {
		return entries, nil
	}
	merge, err := f.planMerge(old)
	isRefit := err == nil && !merge.hasNewCells
	if f.Bake != nil && !isRefit && (old.describesAgeing() || old.has("variation") || old.has("measured")) {
		f.noteKeptLevels(old)
		return entries, nil
	}
	if err != nil {
		return nil, err
	}
	f.storesCells = true
	return append(entries, f.addMeasured(old, merge)...), nil
}

func (f *Fit) noteKeptLevels(old *deviceDocument) {
	if old.describesAgeing() {
		f.note("The file's own ages are kept. They hold at its reference_temperature, by default 25 °C.")
	} else if old.has("measured") {
		f.note("The file's own levels are kept. They have no read times; to simulate ageing, fit the bakes first.")
	}
}

// addMeasured appends the cells to the file's list, if it has one, and returns the keys that are still to be added.
func (f *Fit) addMeasured(old *deviceDocument, merge measuredMerge) []entry {
	minCells := entry{"min_cells", " " + strconv.Itoa(f.options.MinCells), f.options.MinCells == DefaultMinCells}
	if !old.has("measured") {
		fileVolts, entries := f.chooseReadVoltage(old)
		return append(entries, minCells, entry{key: "measured", value: formatMeasured(merge.entries, "  ", fileVolts)})
	}
	if merge.entries == nil {
		f.note("The device file already holds these cells.")
		return []entry{minCells}
	}
	tail := old.removeMeasured(merge.relabelled)
	fileVolts, entries := f.chooseReadVoltage(old)
	old.lines[tail.lineIndex] += tail.indent + "# Cells of " + f.formatName() +
		formatMeasured(merge.entries, tail.indent, fileVolts) + "\n"
	if len(old.measured) > 0 {
		f.note("The cells that the device file already has are kept beside these.")
	}
	return append(entries, minCells)
}

// formatName returns the names of the fit's tables for a YAML comment.
func (f *Fit) formatName() string { return units.Printable(strings.ToValidUTF8(f.name, "")) }

// formatSourcePrefix returns the start of the key source: the kind of measurement, without the tables' names.
func (f *Fit) formatSourcePrefix() string {
	return "Measured " + map[string]string{"levels": "cells", "iv": "I-V sweeps", "pulses": "pulse trains",
		"bake": "bakes"}[f.options.Kind()] + " of "
}

func (f *Fit) source() string {
	o, source := f.options, f.formatSourcePrefix()+f.name
	if o.Where != nil {
		source += ", where " + strings.Join(o.Where, " and ")
	}
	if o.Unit != "" {
		source += ", read in units of " + o.Unit
	}
	if o.Offset != 0 {
		source += ", plus " + units.Siemens.Format(o.Offset)
	}
	return source
}

// quote writes text as a YAML string, whose escapes are Go's for valid UTF-8.
func quote(text string) string { return strconv.Quote(strings.ToValidUTF8(text, "\uFFFD")) }
