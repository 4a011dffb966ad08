package workload

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/nets"
)

// Hardware is a design with its device's levels worked out. Goroutines may share one.
type Hardware struct {
	*spec.Design
	Model *device.Model
	Cores int    // for what is done once and shared by all chips
	Cache *Cache // lasts as long as the run

	shared       atomic.Pointer[sharedWrite]
	planChecksum atomic.Uint64
}

// A Chip is one trial's place in a study, and the memory that it may use.
type Chip struct {
	Number int
	Cells  *device.Model // the hardware's model, or one of the same levels with measured cells reweighted
	*Worker
	SkipsYield bool // whether only the chip's score is used, so that it needs no further tries
}

// A Worker is one goroutine's reusable memory.
type Worker struct {
	Solver crossbar.Solver
	// Context, if not nil, interrupts the writing of a chip, which can take minutes.
	Context context.Context

	written  *write.Written
	recaller nets.Recaller
	learner  nets.Learner
	rule     learningRule // that learner follows
}

func (w *Worker) context() context.Context { return cmp.Or(w.Context, context.Background()) }

// OwnChip returns a chip with a worker of its own, on all cores, for work whose result may keep the worker's memory.
func (h *Hardware) OwnChip(number int) Chip {
	return Chip{Number: number, Cells: h.Model, Worker: &Worker{Solver: crossbar.Solver{Jobs: h.Cores}}}
}

// Program returns a chip with a plan written into it. Every workload gets its chips here.
func (h *Hardware) Program(plan *crossbar.Plan, chip Chip) (*crossbar.Chip, error) {
	programmed := plan.On(chip.Cells).Chip(h.Key(chip.Number, forChip))
	if !h.Write.On() {
		return programmed, nil
	}
	writer, err := write.NewWriter(h.Write.Recipe, chip.Cells, plan.Array)
	if err != nil {
		return nil, err
	}
	program := func() (*write.Written, error) { return writer.Program(chip.context(), programmed, chip.Solver.Jobs) }
	if !writer.Repeatable() || chip.Cells != h.Model || h.Study.Measures() == spec.Forgetting {
		chip.written, err = program()
		return programmed, err
	}
	shared := h.shared.Load()
	if shared == nil || shared.plan != plan {
		shared = &sharedWrite{plan, sync.OnceValues(program)}
		h.shared.Store(shared)
	}
	written, err := shared.written()
	if err != nil {
		h.shared.Store(nil) // an interruption is not the plan's result
		return nil, err
	}
	return programmed, written.CopyTo(programmed)
}

// A sharedWrite is the latest plan that was written, for chips whose pulses would all do the same.
type sharedWrite struct {
	plan    *crossbar.Plan
	written func() (*write.Written, error)
}

// Reprogram writes another plan into the chip that Program last returned to this worker.
func (h *Hardware) Reprogram(programmed *crossbar.Chip, plan *crossbar.Plan, chip Chip) error {
	if err := programmed.Rewrite(plan); err != nil || !h.Write.On() {
		return err
	}
	return chip.written.Rewrite(chip.context(), chip.Solver.Jobs)
}

// ExactCells reports whether every cell of every chip is linear and holds its target.
func (h *Hardware) ExactCells() bool { return h.Model.Exact() && !h.Write.On() }

// A Purpose is what random numbers are drawn for. The values are part of what a seed means.
type Purpose uint64

// The purposes.
const (
	forChip Purpose = iota
	forPatterns
	forCues
	forUnstored
	forRounding
	forOrder
	ForSplit
	forFurtherStreams
	ForDesign // trials that choose a design, and so must not be those that score it
)

// Key returns the key of a chip's random numbers for one purpose.
func (h *Hardware) Key(chip int, why Purpose) uint64 {
	return kernel.Key(kernel.Key(uint64(h.Seed), uint64(why)), uint64(chip))
}

// Rand returns those random numbers.
func (h *Hardware) Rand(chip int, why Purpose) *rand.Rand { return kernel.Rand(h.Key(chip, why)) }
