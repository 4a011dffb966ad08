package study

import (
	"context"
	"fmt"

	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// Sample returns one of the very chips that a point's study simulates. A study that searches gives
// the design at its answer; the search is run for that, unless the journal holds it.
func (r *Runner) Sample(ctx context.Context, point, chip int) (*workload.Sample, error) {
	p := r.sweep.Point(point)
	answer, where, err := r.answer(ctx, p, point)
	if err != nil {
		return nil, err
	}
	d, err := r.prepare(ctx, answer)
	if err != nil {
		return nil, err
	}
	sample, err := d.Sample(d.OwnChip(chip))
	if err != nil {
		return nil, err
	}
	if err := r.verifyPlan(point, d); err != nil {
		return nil, fmt.Errorf("point %d: %w", point, err)
	}
	if r.sweep.Len > 1 {
		where = fmt.Sprint(" of point ", point, where)
	}
	sample.Design, sample.Size = answer, d.hardware().words(sample.Dropped)
	sample.Description = fmt.Sprint("chip ", chip, where, sample.Description)
	return sample, nil
}

// verifyPlan returns an error if the journal holds scores of other weights than those that the design has now.
func (r *Runner) verifyPlan(point int, d *design) error {
	scored, err := Load[part](r.journal, point, Task{point, 0}.Name())
	if scored == nil {
		return err
	}
	return scored.Tally.BindPlan(d.PlanChecksum())
}

// answer returns the design that a point's results describe, and says which that is if it was searched for.
func (r *Runner) answer(ctx context.Context, p spec.Point, point int) (d *spec.Design, where string, err error) {
	s := search.For(p)
	if s == nil {
		return p.Design, "", nil
	}
	found, err := Load[part](r.journal, point, Task{point, 0}.Name())
	if err == nil && found == nil {
		found = &part{Course: new(search.Course)}
		*found.Course, err = s.Find(r.scorer(ctx, point).score)
	}
	if err != nil {
		return nil, "", err
	}
	request, err := s.Answer(*found.Course)
	switch {
	case found.Course.Found:
		return request.Design, " at " + request.Name + " (the answer)", err
	case found.Course.IsUnproven():
		return request.Design, " at " + request.Name + " (the estimated answer, which is unproven)", err
	}
	return request.Design, " at " + request.Name + " (no design passes)", err
}
