package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// describeHardware says what the chips are made of.
func (f finished) describeHardware() result.Account {
	a := result.Account{
		Caveats:  f.Caveats(),
		Warnings: slices.Concat([]string{f.laterTime(), f.chosenLevels()}, f.Patterns.Notes),
		Notes:    []string{f.measurementNote(), f.writingNote()},
		Objects:  []result.Object{result.JSON(f.Details)},
		Design:   f.designCells(),
	}
	if w := f.Details.Writing; w != nil && w.Failed > 0 {
		failed := float64(w.Failed) / float64(w.Cells)
		if a.Row = []result.Cell{result.Text("failed writes", result.Percent(failed))}; failed >= 0.01 {
			a.Caveats = append(a.Caveats,
				result.Percent(failed)+" of the cells miss their write window, and stay outside it.")
		}
	}
	if f.Device.Ages() {
		a.Scope = []string{"an age of " + units.Second.Format(f.Device.Age)}
		if t := f.Device.Temperature; t.Operating != 0 {
			a.Scope[0] += " at " + units.Kelvin.Format(t.Operating)
		}
		a.Scope = append(a.Scope, f.describeCompensation())
	}
	if budget := f.Details.Budget; len(budget) > 0 {
		largest := "none"
		if budget[0].Gain >= worthNaming {
			largest = effectName(budget[0].Effect)
		}
		a.Row = append(a.Row, result.Text("largest loss", largest))
	}
	if f.Details.Overlap != nil {
		a.Columns = []result.Cell{result.Number("overlap", units.Share, *f.Details.Overlap)}
	}
	a.Columns = append(a.Columns, result.Number("chips", units.None, float64(f.Tally.Chips)))
	return a
}

// describeCompensation names what makes up for ageing, or returns "" if nothing does.
func (f finished) describeCompensation() string {
	var parts []string
	if f.Model.DesignAge > f.Model.WritingAge() {
		parts = append(parts, "a design for an age of "+units.Second.Format(f.Device.DesignAge))
	}
	switch f.Array.DriftCompensation {
	case crossbar.GlobalCompensation:
		parts = append(parts, "drift compensation for each tile")
	case crossbar.ColumnCompensation:
		parts = append(parts, "drift compensation for each column")
	}
	return strings.Join(parts, " with ")
}

func (f finished) chosenLevels() string {
	levels, overlap := f.Details.Levels, f.Details.Overlap
	if len(f.Device.Listed) == 0 || overlap == nil {
		return ""
	}
	var names []string
	for _, l := range levels {
		names = append(names, fmt.Sprintf("%s (%s)", units.Clip(l.Label), units.Siemens.Format(l.G)))
	}
	text := "The levels are " + units.List(names)
	if f.Device.Choose == spec.ForRecall && len(levels) < len(f.Device.Listed) {
		text += ", chosen on half of the measured cells and scored on the rest"
	}
	text += ". Their overlap is " + result.Percent(*overlap) +
		": that fraction of cells lies nearer another level's mean"
	if *overlap > 0.01 {
		text += ", which an analog sum can bear but digital storage could not"
	}
	return text + "."
}

func (f finished) measurementNote() string {
	spread := f.Details.Spread
	if spread == nil || f.aim.Counts != "" {
		return ""
	}
	score := f.bounds.Score
	text := fmt.Sprintf("The bounds include the sampling error of the measured cells: a device that they cannot rule "+
		"out scores %.1f points less.", 100*spread.Down)
	if spread.Down > 0.5*(score.Value-score.Low) && spread.Down > 0.01 {
		text += " That outweighs the error of the chips, so only more measurements will narrow them."
	}
	return text
}

func (f finished) laterTime() string {
	if used, err := f.Device.TimeFor(f.Device.Age); err == nil && used > f.Device.Age*(1+1e-9) {
		return fmt.Sprintf("The device was not measured at %s, so the next later measurement, at %s, stands for it.",
			f.Device.DescribeAge(f.Device.Age), units.Second.Format(used*f.Device.Temperature.Acceleration()))
	}
	return ""
}

func (f finished) writingNote() string {
	w := f.Details.Writing
	if w == nil {
		return ""
	}
	var parts []string
	percent := func(n int) string { return result.Percent(float64(n) / float64(w.Cells)) }
	if f.Device.WriteVerify.Tries > 0 {
		parts = append(parts, fmt.Sprintf("write-verify took %.2f writes for each cell and failed on %s",
			float64(w.Tries)/float64(w.Cells), percent(w.Failed)))
	}
	if w.Clipped > 0 {
		parts = append(parts, percent(w.Clipped)+" of the cells would have been negative and were clipped at zero")
	}
	if parts == nil {
		return ""
	}
	return "On the first chip, " + units.List(parts) + "."
}

// designCells list the device and the array, with every effect that is on.
func (f finished) designCells() []result.Cell {
	a := f.Array
	cells := units.Siemens.Format(f.Model.GMin) + " to " + units.Siemens.Format(f.Model.GMax)
	if n := len(f.Details.Levels); n > 0 {
		cells += ", " + units.Count(n, "level")
	}
	array := fmt.Sprintf("%s of up to %d × %d cells, read at %s",
		units.Count(f.Details.Cost.Tiles, "tile"), a.TileRows, a.TileCols, units.Volt.Format(a.VRead))
	if a.Mapping == crossbar.Offset {
		array += "; offset mapping"
	}
	if a.CellsPerWeight > 1 {
		array += fmt.Sprintf("; each weight is sliced over %d cells", a.CellsPerWeight)
	}
	lines := []result.Cell{
		result.Text("Device", f.Device.Source), result.Text("Cells", cells), result.Text("Array", array),
	}
	for _, e := range effects(f.Design) {
		lines = append(lines, result.Text(e.title, e.description))
	}
	return slices.DeleteFunc(lines, func(c result.Cell) bool { return c.Value == "" })
}
