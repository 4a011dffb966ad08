package study

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// A gain is what comes back when one non-ideality alone is made ideal, on the same chips and cues.
type gain struct {
	Effect string  `json:"effect"`
	Value  float64 `json:"value"` // the score without it
	Gain   float64 `json:"gain"`
}

// ownSpreads reports whether the error is known only at the listed levels, so that no others can be imagined.
func ownSpreads(c *spec.Design) bool { return device.Device{Listed: c.Device.Listed}.Varies() }

// fineLevels stand for continuous ones where weights are trained, which takes levels.
const fineLevels = 64

func (d *design) withoutLevels(c *spec.Design) {
	if c.Device.Count = 0; ownSpreads(c) {
		return
	}
	c.Device.Listed, c.Device.Spacing, c.Array.CellsPerWeight = nil, device.Conductance, 1
	switch c.Network.Quantizer {
	case spec.Trained:
		c.Device.Count = max(fineLevels, len(d.Model.States))
	case spec.Reduce:
		c.Device.Count = c.FewestLevels() // reduction is the network, and two levels hold it exactly
	default:
		c.Network.Quantizer, c.Network.Clip, c.Network.WMax = spec.Nearest, 1, 0
	}
}

// budget returns each effect's gain over the tally of the first chips, largest first.
func (r *Runner) budget(ctx context.Context, d *design, base *workload.Tally) (gains []gain, err error) {
	all, levels := effects(d.Design), len(d.Model.States)
	if levels > 0 && (!ownSpreads(d.Design) || levels < len(d.Device.Listed) && d.Array.CellsPerWeight == 1) {
		all = slices.Insert(all, 0, effect{name: "levels", remove: d.withoutLevels})
	}
	for _, e := range all {
		without, labels := *d.Design, d.labels()
		if e.remove(&without); e.name == "levels" {
			labels = nil
		}
		other, err := r.withLevels(&without, labels)
		if err != nil && e.name == "ageing" {
			continue // these levels were not measured at the earliest time
		} else if err != nil {
			return nil, err
		}
		value, err := r.mean(ctx, other, base.Chips)
		if err != nil {
			return nil, err
		}
		gains = append(gains, gain{e.name, value, value - d.Rate(base).Mean})
	}
	slices.SortStableFunc(gains, func(a, b gain) int { return cmp.Compare(b.Gain, a.Gain) })
	return gains, nil
}

// ideal returns the score of the learning rule alone: ideal cells and no array.
func (r *Runner) ideal(ctx context.Context, d *design) (*search.Probe, error) {
	c := *d.Design
	c.Device = spec.Device{Device: device.Device{GMax: d.Model.GMax}}
	c.Array = crossbar.Array{
		TileRows:       c.Array.TileRows,
		TileCols:       max(c.Array.TileCols, 2),
		VRead:          c.Array.VRead,
		CellsPerWeight: 1,
		Loop:           c.Array.Loop,
	}
	c.Array.Loop.AmpGain, c.Write = 0, spec.Write{}
	d.withoutLevels(&c)
	rule, err := r.prepare(ctx, &c)
	if err != nil {
		return nil, err
	}
	a := new(attempt)
	if err := r.extend(ctx, rule, &a.Tally, search.OnEither); err != nil {
		return nil, err
	}
	return new(rule.probe(a)), nil
}
