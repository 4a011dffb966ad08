package nets

import (
	"cmp"
	"errors"
	"fmt"
	"sync"
)

// Training chooses each weight's value for the margins of the stored patterns, in place of rounding.
// It gives the same result on every processor: its inputs are [Choices.Snapped], and no product is fused with a sum.
type Training struct {
	Patterns     []Pattern
	Start        *Weights // the dense weights that a rule learned; nil for the projection rule's
	Noise        float64  // the fraction of a cue's bits that are wrong
	Asynchronous bool     // whether recall updates one neuron at a time
	Reorder      bool     // whether neurons may change places on the array, to avoid its stuck cells
	Jobs         int      // goroutines to use; the result does not depend on it
}

// Hardware is what training knows of the array that will hold a dense network.
type Hardware struct {
	Choices
	Ladder        Ladder  // that plain rounding would use
	FieldVariance float64 // that the amplifiers add to each field, in the candidates' units
	HasADC        bool
	Unsettled     bool // whether reads end before the currents settle, which Solve does not show
	// RoughSolve, if not nil, is a faster Solve whose errors vary slowly from weight to weight.
	RoughSolve func(Codes) (*Weights, error)
	// Sample returns the nth of some chips that are programmed so. They must not have the real chip's errors.
	Sample func(p Programming, n int) (Memory, error)
}

// A Programming is a dense network on an array.
type Programming struct {
	Order   []int // the neuron on each row, which also has the weight column of that number; nil for 0, 1, 2, …
	Codes   Codes // as one block, whose In and Out are Order
	Rounded bool  // whether the codes are the Ladder's; otherwise they are of the Choices
}

const (
	// manyFaults is the fraction of the weights' sum of squares which stuck cells must put out of reach before
	// neurons are reordered. They then also get a weight into themselves, which damps cycles of two states.
	manyFaults, selfWeight = 0.05, 0.2
	// The penalties with which even fields are tried for an ADC: for noisy cues, and for the coarsest ADCs.
	mildlyEven, strictlyEven = 0.2, 0.02
)

// Run returns the trained network. Where that is not clearly better than plain
// rounding of the start, it tries both on sample chips and returns the better one.
func (t Training) Run(h Hardware) (Programming, error) {
	if err := t.prepare(&h); err != nil {
		return Programming{}, err
	}
	h.Choices, h.RoughSolve, h.FieldVariance = h.Snapped(), snapSolver(h.RoughSolve), snapVariance(h.FieldVariance)
	var (
		order           []int
		self            float64
		start, patterns = h.scaled(t.Start), t.Patterns
	)
	if h.lostToFaults(start) > manyFaults {
		if self = selfWeight; t.Reorder && start.Neurons <= maxReordered {
			order = h.reorder(start)
			start, patterns = inOrder(order, start, patterns)
		}
	}
	trainer, contest := newTrainer(&h, patterns, t.Jobs), newContest(&t, &h)
	trained := func(evenFields float32) entry {
		return sync.OnceValues(func() (Programming, error) {
			codes, err := trainer.train(start, goal{evenFields, self})
			return Programming{Order: order, Codes: codes}, err
		})
	}
	rounded := func(fullScale func() float64) entry {
		return sync.OnceValues(func() (Programming, error) {
			return Programming{Codes: h.Ladder.Quantize(t.Start, fullScale(), Nearest, nil), Rounded: true}, nil
		})
	}
	best, nearest := trained(0), rounded(t.Start.Largest)
	clipped := rounded(func() float64 { return h.Ladder.BestScale(t.Start, Nearest) })
	if h.HasADC {
		return contest.winner(best, trained(mildlyEven), trained(strictlyEven), nearest, clipped)
	}
	if h.Unsettled {
		return contest.winner(best, nearest, clipped)
	}
	p, err := best()
	if err != nil {
		return p, err
	}
	if order != nil {
		trainer.effective.Blocks[0].In, trainer.effective.Blocks[0].Out = order, order
	}
	if sure, err := contest.clearlyBeats(trainer.effective, nearest); sure || err != nil {
		return p, err
	}
	return contest.winner(best, nearest, clipped)
}

// prepare checks the arguments, and learns the start if there is none.
func (t *Training) prepare(h *Hardware) error {
	if err := cmp.Or(h.Validate(), h.Ladder.Validate()); err != nil {
		return err
	}
	n := h.Shape.Neurons
	switch inputs, _ := h.Shape.Dims(); {
	case inputs != n || !h.Shape.isDense():
		return errors.New("training needs a dense network, with its neurons in order")
	case h.Sample == nil:
		return errors.New("training needs a way to sample chips")
	case !(t.Noise >= 0 && t.Noise <= 1):
		return fmt.Errorf("the fraction of a cue's bits that are wrong is from 0 to 1, not %g", t.Noise)
	case len(t.Patterns) == 0:
		return errors.New("training needs at least one pattern")
	}
	if t.Start == nil {
		t.Start = Learn(NewProjection(n), t.Patterns)
	}
	if err := cmp.Or(validatePatterns(t.Patterns, n), t.Start.validateNetwork()); err != nil {
		return err
	}
	if t.Start.Neurons != n || !t.Start.isDense() {
		return fmt.Errorf("training must start from the weights of a dense network of %d neurons", n)
	}
	return t.Start.validateFinite()
}
