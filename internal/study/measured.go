package study

import (
	"context"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// A measured device is known only as far as its cells show. So its chips are run again on the two extreme devices that
// those cells cannot rule out: the lower bounds come from the pessimistic one, and the upper from the optimistic one.

// needsExtremes reports whether the design's bounds must allow for the sampling of measured cells.
func (d *design) needsExtremes() bool {
	// Pulses replace the measured spread, and a forgetting study gives no bounds.
	return d.Model.Measured() && !d.Write.On() && d.Study.Confidence > 0 && d.Study.Kind != spec.Forgetting
}

// withCells returns the same design, with its chips' cells drawn from another model of the same levels.
func (d *design) withCells(cells *device.Model) *design {
	other := *d
	other.cells = cells
	return &other
}

// prepareExtremes gives the design its extreme devices, by how its first chip uses the levels.
func (r *Runner) prepareExtremes(ctx context.Context, d *design) error {
	return r.each(ctx, 1, func(w *workload.Worker, _ int) error {
		first, err := d.Sample(d.newChip(0, w))
		if err != nil {
			return err
		}
		d.cellSample = device.CellSample{Confidence: d.Study.Confidence, Usage: first.Chip.LevelUsage()}
		d.pessimistic = d.withCells(d.Model.Pessimistic(d.cellSample))
		d.optimistic = d.withCells(d.Model.Optimistic(d.cellSample))
		return nil
	})
}

// extendExtremes runs the extreme devices for an attempt whose own chips are done. Before the answer is known, an
// extreme that cannot change the verdict gets only enough chips to give the curve a bound.
func (r *Runner) extendExtremes(ctx context.Context, d *design, a *attempt, stop search.Stop) error {
	if err := r.prepareExtremes(ctx, d); err != nil {
		return err
	}
	verdict, fewChips := d.judgeRating(d.Rate(&a.Tally)), min(a.Tally.Chips, max(16, a.Tally.Chips/8))
	extend := func(extreme *design, t *workload.Tally, decides bool) error {
		if decides || stop == search.Never {
			return r.extend(ctx, extreme, t, stop)
		}
		return r.run(ctx, extreme, t, t.Chips, max(t.Chips, fewChips))
	}
	if err := extend(d.pessimistic, &a.Pessimistic, verdict == result.Passes); err != nil {
		return err
	}
	if stop == search.OnFailure {
		stop = search.OnEither // all that is asked of it is whether it fails too
	}
	return extend(d.optimistic, &a.Optimistic, verdict == result.Fails)
}

// countCellsNeeded estimates how many measured cells each level needs for a design to be proven. It returns 0 if it has
// enough, if its chips do not pass anyway, or if no count would do. It continues from a copy of the attempt's chips.
func (r *Runner) countCellsNeeded(ctx context.Context, d *design, a *attempt) (int, error) {
	rate := func(d *design, start *workload.Tally) (workload.Rating, error) {
		t := new(workload.Tally)
		t.Merge(start)
		if err := r.extend(ctx, d, t, search.OnEither); err != nil {
			return workload.Rating{}, err
		}
		return d.Rate(t), nil
	}
	own, err := rate(d, &a.Tally)
	if err != nil || d.judgeRating(own) != result.Passes {
		return 0, err
	}
	hasEnoughRows := d.judgeRating(includeRows(own)) == result.Passes
	isProven := func(cellCount int, start *workload.Tally) (bool, error) {
		sample := d.cellSample
		sample.MinCellCount = cellCount
		rating, err := rate(d.withCells(d.Model.Pessimistic(sample)), start)
		if hasEnoughRows {
			rating = includeRows(rating)
		}
		return err == nil && d.judgeRating(rating) == result.Passes, err
	}
	if proven, err := isProven(0, &a.Pessimistic); proven || err != nil {
		return 0, err
	}
	count, err := findSampleSize(d.Model.MinCellCount(), func(cellCount int) (bool, error) {
		return isProven(cellCount, new(workload.Tally))
	})
	if d.Device.Choose == spec.ForRecall && d.Device.Count > 0 {
		count *= 2 // the other half chooses the levels
	}
	return count, err
}

// findSampleSize returns a size of the series 10, 20, 30, 50, 100, … at which a sample would be large enough, or 0 if
// ten million would not be. Half of the size must suffice, because a new sample will differ from this one.
func findSampleSize(currentSize int, suffices func(size int) (bool, error)) (int, error) {
	var sizes []int
	for decade := 10; decade <= 10_000_000; decade *= 10 {
		for _, size := range []int{decade, 2 * decade, 3 * decade, 5 * decade} {
			if size/2 > currentSize && size <= 10_000_000 {
				sizes = append(sizes, size)
			}
		}
	}
	found := 0
	for len(sizes) > 0 {
		middle := (len(sizes) - 1) / 2
		if enough, err := suffices(sizes[middle] / 2); err != nil {
			return 0, err
		} else if enough {
			found, sizes = sizes[middle], sizes[:middle]
		} else {
			sizes = sizes[middle+1:]
		}
	}
	return found, nil
}

// A spread is how far the score lies from that of each extreme device, and the standard deviation that this implies.
type spread struct {
	SD   float64 `json:"sd"`
	Down float64 `json:"down"`
	Up   float64 `json:"up"`
}

// computeSpread compares the extremes of a finished attempt with its own chips.
func (d *design) computeSpread(a *attempt) *spread {
	mean := d.Rate(&a.Tally).Mean
	s := spread{Down: max(0, mean-d.Rate(&a.Pessimistic).Mean), Up: max(0, d.Rate(&a.Optimistic).Mean-mean)}
	s.SD = (s.Down + s.Up) / (2 * max(distuv.UnitNormal.Quantile(d.Study.Confidence), 1))
	return &s
}

// addStoredSpread adds the bootstrap spread that revisions 1 and 2 stored to a score's bounds, as they did.
func addStoredSpread(score result.Score, s *spread, aim result.Aim) result.Score {
	score.Low = max(0, score.Value-math.Hypot(score.Value-score.Low, s.Down))
	if score.High = score.Value + math.Hypot(score.High-score.Value, s.Up); aim.Counts == "" {
		score.High = min(score.High, 1)
	}
	return score
}
