package workload

import (
	"sync"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/nets"
	"github.com/hopbar/hopbar/nets/maxcut"
)

// maxCut scores a chip by the fraction of its anneals that reach the wanted cut. Tally.Samples[0] holds their cuts.
type maxCut struct {
	*Hardware
	annealer func() (*maxcut.Annealer, error)
	place    func(Chip) (scaledPlan, error)
	// buildFirstChip builds chip 0 once, for designs whose chips are identical.
	buildFirstChip func() (cutChip, error)
}

// A scaledPlan is a plan, and the amperes that stand for a field of 1.
type scaledPlan struct {
	*crossbar.Plan
	amperes float64
}

func newMaxCut(h *Hardware) *maxCut {
	m := &maxCut{Hardware: h}
	m.annealer = sync.OnceValues(func() (*maxcut.Annealer, error) { return maxcut.NewAnnealer(h.MaxCut.Sweeps) })
	m.place = unlessTheyDiffer(h, h.plansDiffer(), func(chip Chip) (scaledPlan, error) {
		plan, scales, err := h.roundBlocks([]*nets.Weights{h.MaxCut.Graph.Weights()}, chip.Number)
		if err != nil {
			return scaledPlan{}, err
		}
		return scaledPlan{plan, plan.Unit() / scales[0]}, nil
	})
	m.buildFirstChip = sync.OnceValues(func() (cutChip, error) { return m.buildChip(h.OwnChip(0)) })
	return m
}

// anneal returns the cut that one anneal ends on. Unit is what the network gives for a field of 1.
func (m *maxCut) anneal(n maxcut.Network, unit float64, key uint64, visit func(nets.Pattern)) (cut float64, err error) {
	annealer, err := m.annealer()
	if err != nil {
		return 0, err
	}
	graph := m.MaxCut.Graph
	sides, err := annealer.Anneal(n, m.MaxCut.Noise*graph.TypicalField()*unit, kernel.Rand(key), visit)
	if err != nil {
		return 0, err
	}
	return graph.Cut(sides)
}

// A cutChip is a programmed chip that is ready to anneal.
type cutChip struct {
	chip    *crossbar.Chip
	network maxcut.Network
	amperes float64
	weights *nets.Weights // that network copied; nil unless the chip is linear
}

// build is buildChip, except that identical linear chips share one programming and one solve.
func (m *maxCut) build(chip Chip) (cutChip, error) {
	if !m.chipsAlike() || m.Model.IV != nil {
		return m.buildChip(chip)
	}
	c, err := m.buildFirstChip()
	if err != nil {
		return c, err
	}
	if c.weights == nil {
		return m.buildChip(chip)
	}
	c.network, err = maxcut.Fixed(c.weights)
	return c, err
}

func (m *maxCut) buildChip(chip Chip) (c cutChip, err error) {
	plan, err := m.place(chip)
	if err != nil {
		return c, err
	}
	if c.chip, err = m.Program(plan.Plan, chip); err != nil {
		return c, err
	}
	// An anneal starts from random sides, so those set the range of an ADC. It clips only fields whose sign is clear.
	const calibrationStates = 32
	states := nets.Random(m.Rand(0, forPatterns), calibrationStates, m.MaxCut.Graph.Nodes())
	reader, err := chip.Solver.Reader(c.chip, states)
	if err != nil {
		return c, err
	}
	if c.amperes, c.weights = plan.amperes, reader.Linear(); c.weights != nil {
		c.network, err = maxcut.Fixed(c.weights)
	} else {
		c.network, err = reader.Follower()
	}
	return c, err
}

// annealKey is the key of the start and the noise of one of a chip's anneals.
func (m *maxCut) annealKey(chip Chip, anneal int) uint64 {
	return kernel.Key(m.Key(chip.Number, forCues), uint64(anneal))
}

func (m *maxCut) Trial(chip Chip, t *Tally) error {
	goal, err := m.goal(chip.context())
	if err != nil {
		return err
	}
	built, err := m.build(chip)
	if err != nil {
		return err
	}
	var cuts stats.Sample
	for k := range m.MaxCut.Anneals {
		cut, err := m.anneal(built.network, built.amperes, m.annealKey(chip, k), nil)
		if err != nil {
			return err
		}
		cuts.Add(cut, 1)
	}
	success := m.success(cuts, goal.want)
	t.Samples = []stats.Sample{cuts}
	t.Scores.Add(success, 1)
	if m.Study.Yield == 0 && goal.target*float64(m.MaxCut.Anneals) < fewestSuccesses {
		return nil
	}
	reached := m.reached(cuts, goal.want)
	// Anneals take most of a study's time, so only a yield that is asked for gets more of them.
	return newChipTest(m.Study, chip, goal.target, reached.Tries, 1).run(t, reached, func(tries int) (Count, error) {
		for reached.Tries < tries {
			cut, err := m.anneal(built.network, built.amperes, m.annealKey(chip, reached.Tries), nil)
			if err != nil {
				return reached, err
			}
			reached.Add(m.isReached(cut, goal.want))
		}
		return reached, nil
	})
}

// fewestSuccesses is how many a chip at the target must expect, for a yield that nobody asked for to be given.
// With fewer, no chip could be decided.
const fewestSuccesses = 5

func (m *maxCut) Rate(t *Tally) Rating { return rateFractions(m.Study, t, t.Scores) }

// Sample's reads are the states at even steps through the chip's first anneal, to its end.
func (m *maxCut) Sample(chip Chip) (*Sample, error) {
	built, err := m.build(chip)
	if err != nil {
		return nil, err
	}
	const steps = 4
	var reads []float64
	sweeps, done := m.MaxCut.Sweeps, 0
	_, err = m.anneal(built.network, built.amperes, m.annealKey(chip, 0), func(state nets.Pattern) {
		if done++; done*steps/sweeps > (done-1)*steps/sweeps {
			reads = append(reads, nets.States(state)...)
		}
	})
	return &Sample{Chip: built.chip, Reads: reads, Measure: func() (Usage, error) {
		energy, err := m.meanEnergy(chip.Worker, built.chip, reads)
		return Usage{Energy: energy * m.turns(), Reads: m.turns()}, err
	}}, err
}

// turns is how many reads an anneal takes: one for each node in each sweep.
func (m *maxCut) turns() float64 { return float64(m.MaxCut.Sweeps) * float64(m.MaxCut.Graph.Nodes()) }

func (m *maxCut) Effort() Effort {
	e := Effort{Inputs: m.MaxCut.Graph.Nodes(), Programmings: 1, Reads: m.turns() * float64(m.MaxCut.Anneals)}
	e.Tiles, e.Cells = m.Size()
	if m.Model.IV == nil {
		e.Reads /= float64(e.Inputs) // a sweep costs about as much as one whole read
	} else {
		e.Reads /= 15 // the chip is solved again after each flip
	}
	return e
}
