package app

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/files"
	"github.com/hopbar/hopbar/internal/report"
	"github.com/hopbar/hopbar/internal/units"
)

// Map writes one chip's programming tables into a folder, and returns a line that says so.
func Map(ctx context.Context, o ChipOptions, dir string) (string, error) {
	sample, file, err := o.Load(ctx)
	if err != nil {
		return "", err
	}
	chip := sample.Chip
	levels, err := buildRecipes(ctx, sample)
	if err != nil {
		return "", err
	}
	job := files.Job{Command: "map", Dir: dir, Sources: []string{o.Config}, Inputs: file.Inputs()}
	add := func(name string, write func(io.Writer) error) {
		job.Files = append(job.Files, files.File{Path: filepath.Join(dir, name), Write: write})
	}
	add("levels.csv", func(w io.Writer) error { return report.WriteLevels(w, levels, chip.Device.TesterFactor()) })
	add("cells.csv", func(w io.Writer) error { return report.WriteCells(w, chip) })
	if report.IsRectangle(chip) && !sample.Design.Network.Rule.IsFractal() {
		add("target.csv", func(w io.Writer) error {
			return report.WriteArray(w, chip, func(t int) *mat.Dense { return report.Targets(chip, t) })
		})
		add("programmed.csv", func(w io.Writer) error {
			return report.WriteArray(w, chip, func(t int) *mat.Dense { return chip.Tile(t).G })
		})
	}
	line := fmt.Sprintf("Wrote %s to %s: %s.\n", sample.Description, units.Printable(dir), sample.Size)
	if chip.Device.TesterFactor() != 1 {
		readVoltage := units.Volt.Format(chip.Device.ReadVoltage)
		line += "Conductances are I/V at " + readVoltage + ", the device's read voltage.\n"
	}
	if order := report.NeuronOrder(chip); !sample.Design.Network.Rule.IsFractal() && !slices.IsSorted(order) {
		add("neurons.csv", func(w io.Writer) error { return report.WriteNeurons(w, order) })
		line += "The neurons are reordered to avoid stuck cells; see neurons.csv. " +
			"network.reorder: false keeps their order.\n"
	}
	for _, extra := range sample.Files {
		add(extra.Name, files.Bytes(extra.Data))
	}
	return line, job.Write(ctx)
}
