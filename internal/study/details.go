package study

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/workload"
)

// details are found once for a point, at its answer. Their JSON is part of the journal's format and of the summary's.
type details struct {
	Cost    cost          `json:"cost"`
	Levels  []level       `json:"level_table,omitempty"`
	Overlap *float64      `json:"overlap,omitempty"`     // the levels' mean
	Writing *device.Stats `json:"programming,omitempty"` // on the first chip
	Pulsed  *pulsed       `json:"write,omitempty"`
	Budget  []gain        `json:"budget,omitempty"`
	Spread  *spread       `json:"measurement_spread,omitempty"` // in the journal only up to revision 2

	// Where a search found no answer:
	Ideal      *search.Probe `json:"ideal_weights,omitempty"`
	Quantizers []alternative `json:"other_quantizers,omitempty"`
}

// A level is one that the design uses, at the age at which it is read.
type level struct {
	Label   string  `json:"label"`
	G       float64 `json:"conductance"`
	SD      float64 `json:"sd"`
	Overlap float64 `json:"overlap"` // fraction of its cells that lie nearer another level
}

// findDetails describes a design. First is the tally of its first block of chips, or nil if that is yet to be run.
func (r *Runner) findDetails(ctx context.Context, d *design, p *part, first *workload.Tally) error {
	found := &details{Cost: d.hardware()}
	p.Details = found
	aged := d.Model.AtReadAge()
	if overlaps := aged.Overlap(); len(overlaps) > 0 {
		found.Overlap = new(stat.Mean(overlaps, nil))
		for k, s := range aged.States {
			found.Levels = append(found.Levels, level{s.Label, s.Mean, s.SD, overlaps[k]})
		}
	}
	err := r.each(ctx, 1, func(w *workload.Worker, _ int) error {
		sample, err := d.Sample(d.newChip(0, w))
		if err != nil {
			return err
		}
		if !d.Model.Exact() {
			found.Writing = new(sample.Chip.Stats())
		}
		if found.Pulsed, err = r.pulsed(ctx, d, sample.Chip); err != nil {
			return err
		}
		_, settling := sample.Chip.Settling()
		found.Cost.SettlingTime, found.Cost.RoughSettling = settling.Time, settling.Rough
		p.Usage, err = sample.Measure()
		if found.Cost.Energy = p.Usage.Energy; p.Usage.Steps > 0 {
			found.Cost.StepEnergy = p.Usage.Energy / p.Usage.Steps
		}
		return err
	})
	if err != nil || !d.Study.HasBudget() {
		return err
	}
	if first == nil {
		first = new(workload.Tally)
		if err := r.run(ctx, d.withoutYield(), first, 0, min(firstBlock, d.Study.Chips)); err != nil {
			return err
		}
	}
	found.Budget, err = r.budget(ctx, d, first)
	return err
}
