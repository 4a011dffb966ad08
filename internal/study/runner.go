// Package study runs the chips that a sweep asks for, and turns them into answers with bounds.
// It joins a search, which asks for designs, to a workload, which scores them.
package study

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// A Runner does the work of one sweep.
type Runner struct {
	// Revision is that of the journal, which may be earlier than spec.Revision if its work is finished.
	Revision int

	sweep   spec.Sweep
	journal Journal
	cores   int
	workers chan *workload.Worker // one for each chip that may be under way
	cache   workload.Cache
	chips   atomic.Int64

	rehearsal *rehearsal // nil unless the runner only estimates
}

// memoryBudget is the bytes that the chips under way may take together, unless GOMEMLIMIT leaves less.
const memoryBudget = 3 << 30

// NewRunner returns a runner that uses up to that many cores: fewer if so many chips would not fit in memory.
// It keeps finished work in the journal, and takes it from there.
func NewRunner(sweep spec.Sweep, journal Journal, cores int) *Runner {
	jobs, budget := max(cores, 1), float64(min(memoryBudget, debug.SetMemoryLimit(-1)/2))
	for i := 0; i < sweep.Len && jobs > 1; i++ {
		jobs = max(1, min(jobs, int(budget/chipBytes(sweep.Point(i).Design))))
	}
	r := &Runner{Revision: spec.Revision, sweep: sweep, journal: journal, cores: max(cores, 1)}
	r.workers = make(chan *workload.Worker, jobs)
	for range jobs {
		r.workers <- new(workload.Worker)
	}
	return r
}

// Chips is how many chips have been simulated so far.
func (r *Runner) Chips() int { return int(r.chips.Load()) }

// each calls work for every index below n, on the workers as they come free. A worker stays until all are begun:
// handing it on after each small chip would move its memory from one core's cache to another's.
func (r *Runner) each(ctx context.Context, n int, work func(w *workload.Worker, i int) error) error {
	var next atomic.Int64
	wanted, allBegun := context.WithCancel(ctx)
	defer allBegun()
	jobs := min(n, cap(r.workers))
	return parallel.For(ctx, jobs, jobs, func(ctx context.Context, _, _ int) (err error) {
		var w *workload.Worker
		select {
		case w = <-r.workers:
		case <-wanted.Done():
			return ctx.Err()
		}
		defer func() { r.workers <- w }()
		defer allBegun()
		w.Context, w.Solver.Jobs = ctx, r.cores/jobs // a few large chips share out their tiles
		for i := int(next.Add(1)) - 1; i < n && err == nil; i = int(next.Add(1)) - 1 {
			if err = ctx.Err(); err == nil {
				err = work(w, i)
			}
		}
		return err
	})
}

// trial returns the tally of one chip.
func (r *Runner) trial(d *design, chip workload.Chip) (*workload.Tally, error) {
	r.chips.Add(1)
	t := &workload.Tally{Chips: 1}
	return t, d.Trial(chip, t)
}

// run adds to a tally the chips from first up to end.
func (r *Runner) run(ctx context.Context, d *design, t *workload.Tally, first, end int) error {
	if r.rehearsal != nil {
		return r.rehearse(ctx, d, t, end-first)
	}
	var mu sync.Mutex
	err := r.each(ctx, end-first, func(w *workload.Worker, i int) error {
		one, err := r.trial(d, d.newChip(first+i, w))
		mu.Lock()
		defer mu.Unlock()
		t.Merge(one)
		return err
	})
	return cmp.Or(err, t.BindPlan(d.PlanChecksum()))
}

// mean returns a design's score on its first chips.
func (r *Runner) mean(ctx context.Context, d *design, chips int) (float64, error) {
	var t workload.Tally
	if err := r.run(ctx, d.withoutYield(), &t, 0, chips); err != nil {
		return 0, err
	}
	return d.Rate(&t).Mean, nil
}
