package study

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"sync"

	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// A Task is the unit of work that shards share out: a block of a point's chips, or a point's whole search.
type Task struct{ Point, Block int }

// Name is the task's name in the journal.
func (t Task) Name() string { return strconv.Itoa(t.Block) }

// firstBlock is the chips of a point's first task, which also finds the details and the error budget on them.
const firstBlock = 64

// block returns a block's chips, from first up to end. A point has at most about a thousand blocks.
func block(s spec.Study, k int) (first, end int) {
	if k == 0 {
		return 0, min(firstBlock, s.Chips)
	}
	size := max(24, s.Chips/1000)
	return firstBlock + (k-1)*size, min(firstBlock+k*size, s.Chips)
}

// Tasks returns the tasks of the point with that index.
func Tasks(p spec.Point, index int) (tasks []Task) {
	if search.For(p) != nil {
		return []Task{{index, 0}}
	}
	for k, end := 0, 0; end < p.Study.Chips; k++ {
		_, end = block(p.Study, k)
		tasks = append(tasks, Task{index, k})
	}
	return tasks
}

// A part is what a task found, or several of one point. Its JSON is part of the journal's format.
type part struct {
	attempt
	Details *details       `json:"details,omitempty"`
	Course  *search.Course `json:"search,omitempty"`
	Usage   workload.Usage `json:"usage,omitzero"`
}

// Do runs the tasks, journals each as it completes, and then calls done with it. Several calls may overlap.
func (r *Runner) Do(ctx context.Context, tasks []Task, done func(context.Context, Task) error) error {
	var (
		mu     sync.Mutex
		latest = -1
		shared func() (*design, error) // by the blocks of the latest point
	)
	err := parallel.For(ctx, len(tasks), cap(r.workers), func(ctx context.Context, _, i int) error {
		task, p := tasks[i], r.sweep.Point(tasks[i].Point)
		mu.Lock()
		if task.Point != latest {
			latest, shared = task.Point, sync.OnceValues(func() (*design, error) {
				d, err := r.prepare(ctx, p.Design)
				if err == nil && d.needsExtremes() {
					err = r.prepareExtremes(ctx, d)
				}
				return d, err
			})
		}
		prepare := shared
		mu.Unlock()
		var (
			found *part
			err   error
		)
		if s := search.For(p); s != nil {
			found, err = r.doSearch(ctx, p, task.Point, s)
		} else {
			found, err = r.doBlock(ctx, prepare, task.Block)
		}
		if err != nil {
			return fmt.Errorf("point %d: %w", task.Point, err)
		}
		if err := Save(r.journal, task.Point, task.Name(), found); err != nil {
			return err
		}
		return done(ctx, task)
	})
	return cmp.Or(ctx.Err(), err)
}

func (r *Runner) doBlock(ctx context.Context, prepare func() (*design, error), k int) (*part, error) {
	d, err := prepare()
	if err != nil {
		return nil, err
	}
	found := new(part)
	first, end := block(d.Study, k)
	err = r.run(ctx, d, &found.Tally, first, end)
	if err == nil && d.needsExtremes() {
		err = cmp.Or(r.run(ctx, d.pessimistic, &found.Pessimistic, first, end),
			r.run(ctx, d.optimistic, &found.Optimistic, first, end))
	}
	if err != nil || k > 0 {
		return found, err
	}
	if err = r.findDetails(ctx, d, found, &found.Tally); err == nil && d.needsExtremes() && d.hasGoal(&found.Tally) {
		found.CellsNeeded, err = r.countCellsNeeded(ctx, d, &found.attempt)
	}
	return found, err
}

func (r *Runner) doSearch(ctx context.Context, p spec.Point, point int, s search.Search) (*part, error) {
	if found, err := r.screenGoal(ctx, p, point, s); found != nil || err != nil {
		return found, err
	}
	scorer := r.scorer(ctx, point)
	course, err := s.Find(scorer.score)
	if err != nil {
		return nil, err
	}
	answer, err := s.Answer(course)
	if err != nil {
		return nil, err
	}
	d, tried, err := scorer.try(answer, search.Never)
	if err != nil {
		return nil, err
	}
	course.UpdateEnd(d.probe(tried))
	found := &part{attempt: *tried, Course: &course}
	if err = r.findDetails(ctx, d, found, nil); err != nil || course.Found || course.IsUnproven() {
		return found, err
	}
	if found.Details.Ideal, err = r.ideal(ctx, d); err == nil {
		found.Details.Quantizers, err = r.otherQuantizers(ctx, p, d)
	}
	return found, err
}

// finished returns all that the tasks of a point found.
func (r *Runner) finished(p spec.Point, point int) (*part, error) {
	all := new(part)
	for _, task := range Tasks(p, point) {
		one, err := Load[part](r.journal, point, task.Name())
		if one == nil {
			return nil, cmp.Or(err, fmt.Errorf("point %d is unfinished", point))
		}
		if err := all.Tally.BindPlan(one.Tally.Plan); err != nil {
			return nil, fmt.Errorf("point %d: %w", point, err)
		}
		all.merge(&one.attempt)
		all.Details, all.Course = cmp.Or(all.Details, one.Details), cmp.Or(all.Course, one.Course)
		all.Usage = cmp.Or(all.Usage, one.Usage)
	}
	return all, nil
}
