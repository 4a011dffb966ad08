package nets

import (
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/parallel"
)

// A goal is what the weights are trained for. The zero value is the largest margins.
type goal struct {
	// evenFields, if not zero, asks for fields of one size instead, because a coarse ADC turns the smaller
	// ones into zero. It is the penalty on a weight's square, beside the mean square of the fields' deviations.
	evenFields float32
	// self is a neuron's weight into itself, as a fraction of the norm of its other weights.
	self float64
}

// A trainer chooses the weights of a dense network for the margins of its patterns.
type trainer struct {
	tuning
	choices  Choices
	patterns []Pattern
	n        int       // neurons
	padded   int       // patterns, as a multiple of four
	states   []float32 // neurons × padded
	floor    float64   // the variance that a field has whatever the weights
	goal     goal
	groups   []*group // one for each goroutine

	rungs     []rung  // all menus, one after another
	firstRung []int32 // of each menu
	at        []int32 // each weight's rung

	// The present programming, as the wires leave it:
	meanMargin          float32
	effective           *Weights
	fields              []float64 // patterns × neurons
	perInput, perOutput []float64 // see Attenuation
	inputPrice          []float32 // what a unit of load costs on each row
}

func newTrainer(h *Hardware, patterns []Pattern, jobs int) *trainer {
	n := h.Shape.Neurons
	t := &trainer{
		choices: h.Choices, patterns: patterns, n: n, padded: (len(patterns) + 3) &^ 3, floor: h.FieldVariance,
		groups: make([]*group, max(1, min(jobs, n/kernel.GroupSize))), at: make([]int32, n*n),
	}
	if t.tuning = tuningFor(patterns); t.rough && h.Solve != nil && h.RoughSolve != nil {
		t.choices.Solve = h.RoughSolve
	}
	t.states = make([]float32, n*t.padded)
	for k, p := range patterns {
		for j, s := range p {
			t.states[j*t.padded+k] = float32(s)
		}
	}
	for _, menu := range h.Menus {
		t.firstRung, t.rungs = append(t.firstRung, int32(len(t.rungs))), append(t.rungs, newRungs(menu)...)
	}
	return t
}

// train anneals from the start, and then cancels the IR drop. Afterwards t.effective
// is the result, or the solved programming from which it differs by a last small correction.
func (t *trainer) train(start *Weights, g goal) (Codes, error) {
	t.goal = g
	t.round(start)
	t.anneal(schedule{hot: 16, greedy: 8})
	if t.choices.Solve != nil {
		return t.cancelDrop()
	}
	t.effective = t.nominal()
	return t.codes(), nil
}

// nominal returns the values of the present programming.
func (t *trainer) nominal() *Weights {
	w := Empty(t.n)
	for k, at := range t.at {
		w.Blocks[0].Values[k] = float64(t.rungs[at].value)
	}
	return w
}

// round starts from the candidates that are nearest to those weights.
func (t *trainer) round(start *Weights) {
	for k, w := range start.Blocks[0].Values {
		t.set(k, w)
	}
	t.effective = t.nominal()
	t.perInput, t.inputPrice = slices.Repeat([]float64{1}, t.n), make([]float32, t.n)
	t.perOutput, t.fields = t.perInput, t.patternFields()
}

// patternFields returns the fields that the other neurons give each neuron in each pattern.
func (t *trainer) patternFields() []float64 {
	fields, weights := make([]float64, len(t.patterns)*t.n), t.effective.Blocks[0].Values
	t.effective.fields(fields, States(t.patterns...))
	for k, p := range t.patterns {
		for i, state := range p {
			fields[k*t.n+i] -= float64(float64(state) * weights[i*(t.n+1)])
		}
	}
	return fields
}

// set gives a weight the candidate that is nearest to a value.
func (t *trainer) set(weight int, value float64) {
	menu := t.choices.MenuOf(0, weight)
	t.at[weight] = t.firstRung[menu] + NearestCandidate(t.choices.Menus[menu], value)
}

func (t *trainer) codes() Codes {
	codes := Codes{slices.Clone(t.at)}
	if t.choices.Menu != nil {
		for k, menu := range t.choices.Menu[0] {
			codes[0][k] -= t.firstRung[menu]
		}
	}
	return codes
}

// anneal trains every neuron.
func (t *trainer) anneal(s schedule) {
	if t.goal.evenFields != 0 {
		t.meanMargin = float32(kernel.Best().Dot(t.fields, States(t.patterns...)) / float64(len(t.fields)))
	}
	parallel.Each((t.n+kernel.GroupSize-1)/kernel.GroupSize, len(t.groups), func(worker, k int) {
		if t.groups[worker] == nil {
			t.groups[worker] = newGroup(t)
		}
		g := t.groups[worker]
		g.load(k * kernel.GroupSize)
		g.anneal(s)
		g.save()
		for i, square := range g.square[:g.size] {
			if neuron, self := g.first+i, t.goal.self; self != 0 {
				t.set(neuron*(t.n+1), self*math.Sqrt(float64(square))/(t.perInput[neuron]*t.perOutput[neuron]))
			}
		}
	})
}
