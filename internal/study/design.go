package study

import (
	"context"
	"errors"
	"slices"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// A design is ready to have its chips tried. Goroutines may share one.
type design struct {
	*workload.Hardware
	workload.Workload

	cells     *device.Model // from which its chips draw their cells
	scoreOnly bool          // whether only the mean score of its chips is used

	// These are set by prepareExtremes.
	cellSample              device.CellSample
	pessimistic, optimistic *design
}

// withoutYield returns the design for a caller that uses only its mean score.
func (d *design) withoutYield() *design {
	other := *d
	other.scoreOnly = true
	return &other
}

func (d *design) newChip(number int, w *workload.Worker) workload.Chip {
	return workload.Chip{Number: number, Cells: d.cells, Worker: w, SkipsYield: d.scoreOnly}
}

func (r *Runner) newDesign(s *spec.Design, model *device.Model) *design {
	h := &workload.Hardware{Design: s, Model: model, Cores: r.cores, Cache: &r.cache}
	return &design{Hardware: h, Workload: workload.New(h), cells: model}
}

// prepare works out a design's levels, choosing among measured ones if that is asked for.
func (r *Runner) prepare(ctx context.Context, s *spec.Design) (*design, error) {
	var labels []string
	if s.Device.Choose == spec.ForRecall && s.Device.Count > 0 {
		var err error
		if labels, err = r.chooseLevels(ctx, s); err != nil {
			return nil, err
		}
	}
	return r.withLevels(s, labels)
}

// withLevels prepares a design with only the labelled levels, unless labels is nil.
func (r *Runner) withLevels(s *spec.Design, labels []string) (*design, error) {
	if labels == nil {
		model, err := s.Device.Prepare()
		if err != nil {
			return nil, err
		}
		return r.newDesign(s, model), nil
	}
	model, err := s.Device.PrepareAll()
	if err != nil {
		return nil, err
	}
	if s.Device.Choose == spec.ForRecall {
		_, model = halves(s, model)
	}
	var indices []int
	for i, state := range model.States {
		if slices.Contains(labels, state.Label) {
			indices = append(indices, i)
		}
	}
	if len(indices) != len(labels) {
		return nil, errors.New("a chosen level has too few cells at that age")
	}
	return r.newDesign(s, model.Using(indices)), nil
}

// labels names the levels in use, where the device lists its own; otherwise it is nil.
func (d *design) labels() (labels []string) {
	for _, state := range d.Model.States[:min(len(d.Model.States), len(d.Device.Listed))] {
		labels = append(labels, state.Label)
	}
	return labels
}

// halves deals the measured cells the same way for choosing and for scoring, so that the two never share one.
func halves(s *spec.Design, model *device.Model) (choose, score *device.Model) {
	return model.Split(kernel.Key(uint64(s.Seed), uint64(workload.ForSplit)))
}

// chooseLevels picks measured levels for recall, on the half of the cells that will not
// score them. The set with the least weight error runs against the evenly spaced one.
func (r *Runner) chooseLevels(ctx context.Context, s *spec.Design) ([]string, error) {
	const chips = 32 // for each of the two
	model, err := s.Device.PrepareAll()
	if err != nil {
		return nil, err
	}
	half, _ := halves(s, model)
	trying := *s
	trying.Seed = int(kernel.Key(uint64(s.Seed), uint64(workload.ForDesign)) >> 11)
	evenLevels := half.NearestEven(s.Device.Count)
	even := r.newDesign(&trying, half.Using(evenLevels))
	quietLevels := workload.QuietestLevels(even.Hardware, half, evenLevels)
	if slices.Equal(quietLevels, evenLevels) {
		return even.labels(), nil
	}
	quiet := r.newDesign(&trying, half.Using(quietLevels))
	evenScore, err := r.mean(ctx, even, chips)
	if err != nil {
		return nil, err
	}
	quietScore, err := r.mean(ctx, quiet, chips)
	if evenScore > quietScore {
		return even.labels(), err
	}
	return quiet.labels(), err
}
