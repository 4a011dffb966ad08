package workload

import (
	"cmp"
	"math/rand/v2"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/nets"
)

// A learningRule is all that a learner depends on.
type learningRule struct {
	name       spec.Rule
	neurons    int
	tree       nets.Tree
	epsilon, r float64
}

func (m *memory) learningRule() learningRule {
	n := m.Network
	return learningRule{n.Rule, m.Patterns.Neurons, n.Tree, n.Epsilon, n.R}
}

func (l learningRule) newLearner() nets.Learner {
	switch l.name {
	case spec.Hebb:
		return nets.NewHebb(l.neurons)
	case spec.Storkey:
		return nets.NewStorkey(l.neurons)
	case spec.Fractal:
		return nets.NewFractal(l.tree, l.epsilon, l.r)
	case spec.FractalHebb:
		return nets.NewFractalHebb(l.tree)
	case spec.Marginalist:
		return nets.NewMarginalist(l.neurons, l.epsilon, l.r)
	case spec.Delta:
		return nets.NewDelta(l.neurons)
	}
	return nets.NewProjection(l.neurons)
}

// emptyLearner returns the worker's learner with nothing stored. If round is not nil, it keeps only rounded weights.
func (m *memory) emptyLearner(w *Worker, round nets.Rounder) nets.Learner {
	if rule := m.learningRule(); w.rule != rule {
		w.learner, w.rule = rule.newLearner(), rule
	}
	w.learner.Reset()
	switch l := w.learner.(type) {
	case *nets.Fractal:
		l.Round = round
	case *nets.Local:
		l.Round = round
	}
	return w.learner
}

// rounding is how the design's quantizer rounds, if it does.
func (h *Hardware) rounding() nets.Rounding {
	switch h.Network.Quantizer {
	case spec.Truncate:
		return nets.Truncate
	case spec.Stochastic:
		return nets.Stochastic
	}
	return nets.Nearest
}

// inPlace returns how weights are rounded while they are learned, or nil if they are not.
func (m *memory) inPlace(fullScale float64, rng *rand.Rand) (nets.Rounder, error) {
	if !m.Network.InPlace || m.Model.States == nil || fullScale == 0 {
		return nil, nil
	}
	ladder, err := m.ladder()
	return ladder.Rounder(fullScale, m.rounding(), rng), err
}

// fullScale returns the weight that gets the top level, given the largest.
func (m *memory) fullScale(weights *nets.Weights, largest float64) (float64, error) {
	n := m.Network
	if n.Clip != 0 || m.Model.States == nil {
		return cmp.Or(n.Clip, 1) * cmp.Or(n.WMax, largest), nil
	}
	ladder, err := m.ladder()
	if err != nil {
		return 0, err
	}
	return min(ladder.BestScale(weights, m.rounding()), cmp.Or(n.WMax, largest)), nil
}

// idealWeights returns the floating-point network for the patterns.
func (m *memory) idealWeights(w *Worker, patterns []nets.Pattern) *nets.Weights {
	if m.Network.Rule == spec.FromFile {
		return m.Network.Weights
	}
	return nets.Learn(m.emptyLearner(w, nil), patterns)
}

// learn returns the network that stores the patterns on one chip. It may keep the worker's memory.
func (m *memory) learn(chip Chip, patterns []nets.Pattern) (*network, error) {
	net, err := m.chooseWeights(chip, patterns)
	if err == nil && len(patterns) == m.Patterns.Count {
		m.recordPlan(chip, net.plan)
	}
	return net, err
}

func (m *memory) chooseWeights(chip Chip, patterns []nets.Pattern) (*network, error) {
	weights, rng := m.idealWeights(chip.Worker, patterns), m.Rand(chip.Number, forRounding)
	if err := weights.Validate(); err != nil {
		return nil, err
	}
	if m.Network.Quantizer == spec.Trained && m.Model.States != nil {
		return m.train(chip, weights, patterns)
	}
	scale, err := m.fullScale(weights, weights.Largest())
	if err != nil {
		return nil, err
	}
	if round, err := m.inPlace(scale, rng); err != nil {
		return nil, err
	} else if round != nil {
		weights = nets.Learn(m.emptyLearner(chip.Worker, round), patterns)
	}
	return m.quantize(weights, scale, rng)
}

// train chooses levels for the patterns, starting from the rule's weights.
func (m *memory) train(chip Chip, weights *nets.Weights, patterns []nets.Pattern) (*network, error) {
	layout, err := m.layout()
	if err != nil {
		return nil, err
	}
	training := nets.Training{
		Patterns: patterns, Start: weights, Noise: m.Study.Noise,
		Asynchronous: m.Network.Update == spec.Asynchronous, Reorder: m.Network.Reorder,
	}
	plan, err := chip.Solver.TrainWith(layout, m.Model, training, m.Key(chip.Number, forChip))
	return &network{plan: plan}, err
}

// quantize puts weights onto the levels.
func (m *memory) quantize(weights *nets.Weights, fullScale float64, rng *rand.Rand) (*network, error) {
	net := new(network)
	layout, err := m.layout()
	switch {
	case err != nil:
		return nil, err
	case m.Model.States == nil && m.skipArray:
		net.weights = new(*weights)
		net.weights.Tolerance = weights.Tie() // or every recall would search the weights for it
		return net, nil
	case m.Model.States == nil:
		net.plan, err = layout.AnalogPlan(m.Model, weights, fullScale)
		return net, err
	}
	ladder, err := m.ladder()
	var codes nets.Codes
	switch {
	case err != nil:
		return nil, err
	case m.Network.Quantizer == spec.Reduce:
		codes, net.dropped = nets.Reduce(weights, m.Network.Symmetric)
	case m.Network.InPlace:
		codes = ladder.Quantize(weights, fullScale, nets.Nearest, nil) // they are on the levels already
	default:
		codes = ladder.Quantize(weights, fullScale, m.rounding(), rng)
	}
	if m.skipArray {
		net.weights = ladder.Weights(weights, codes)
		net.weights.Tolerance = nets.TieShare // of the full scale, as on a chip
		return net, nil
	}
	net.plan, err = layout.Plan(m.Model, codes)
	return net, err
}

// warmUpScale is the full scale for a stream: that of a floating-point warm-up on patterns of its own.
func (m *memory) warmUpScale() (float64, error) {
	learner, rng, largest := m.learningRule().newLearner(), m.Rand(0, ForDesign), 0.0
	for range max(cmp.Or(m.Study.Transient, m.Study.Warmup), 1) {
		if err := learner.Store(nets.Random(rng, 1, m.Patterns.Neurons)[0]); err != nil {
			return 0, err
		}
		largest = max(largest, learner.Weights().Largest())
	}
	return m.fullScale(learner.Weights(), largest)
}
