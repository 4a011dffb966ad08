package workload

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets"
)

// capacity scores a chip by how many patterns it stores before one of them is not stable.
type capacity struct{ *memory }

func (c capacity) Aim() result.Aim {
	return result.Aim{
		Name: "capacity", Counts: "patterns", Task: "recall", Goal: float64(c.Study.Want),
		Phrase: "to hold " + units.Count(c.Study.Want, "pattern") + " on average",
	}
}

func (c capacity) Trial(chip Chip, t *Tally) error {
	held, err := c.fill(chip, t)
	if t.Capacity.Add(float64(held), 1); c.Study.Want > 0 {
		t.Passed.Add(held >= c.Study.Want)
	}
	return err
}

// fill stores ever more patterns on a chip, and returns how many it held before one was not stable.
func (c capacity) fill(chip Chip, t *Tally) (held int, err error) {
	const fewestToSkip = 128 // neurons; fewer fields say too little about their tail
	return c.fillBySteps(chip, t, !c.skipArray && c.Patterns.Neurons >= fewestToSkip)
}

// fillBySteps is fill. With maySkip, it passes over the counts between two at which all margins are wide.
func (c capacity) fillBySteps(chip Chip, t *Tally, maySkip bool) (held int, err error) {
	sets := growingSets{capacity: c, chip: chip}
	if !c.Study.Fresh && !c.Network.InPlace && c.Network.Quantizer != spec.Trained {
		sets.learner = c.emptyLearner(chip.Worker, nil) // nested sets only ever add a pattern
	}
	projection, closedForm := sets.learner.(*nets.Projection)
	closedForm = closedForm && c.skipArray && c.Model.States == nil
	longest := c.MostPatterns()
	for step := 1; held < c.MostPatterns(); {
		count := min(held+step, c.MostPatterns())
		if closedForm {
			if err := sets.learn(count); err != nil || !projection.Stable() {
				return held, err
			}
			held = count
			continue
		}
		loaded, err := sets.load(count)
		if err != nil {
			return 0, err
		}
		m, err := c.margins(chip.Worker, loaded)
		switch {
		case err != nil:
			return 0, err
		case count > held+1 && !m.wide():
			step, longest = max(step/3, 1), max(step/3, 1)
			continue
		case !m.stable:
			return held, c.inspect(chip, loaded, t)
		}
		if held, step = count, 1; maySkip && sets.learner != nil && m.wide() && held >= 6 {
			step = max(1, min(held/2, longest, m.room(held)))
		}
	}
	return held, nil
}

// growingSets stores a chip's first patterns, for one count after another.
type growingSets struct {
	capacity
	chip    Chip
	learner nets.Learner // nil if each count is learned anew
	learned int
	drawn   []nets.Pattern
}

func (s *growingSets) learn(count int) (err error) {
	if count > len(s.drawn) {
		s.drawn = s.patterns(s.chip.Number, min(2*count+8, s.MostPatterns()))
	}
	if count < s.learned {
		s.learner.Reset()
		s.learned = 0
	}
	for ; s.learned < count && err == nil; s.learned++ {
		err = s.learner.Store(s.drawn[s.learned])
	}
	return err
}

func (s *growingSets) load(count int) (loadedChip, error) {
	if s.learner == nil {
		return s.capacity.load(s.chip, count)
	}
	if err := s.learn(count); err != nil {
		return loadedChip{}, err
	}
	return s.loadWeights(s.chip, s.learner.Weights(), s.drawn[:count])
}

func (c capacity) loadWeights(chip Chip, weights *nets.Weights, stored []nets.Pattern) (l loadedChip, err error) {
	scale, err := c.fullScale(weights, weights.Largest())
	if err != nil {
		return l, err
	}
	net, err := c.quantize(weights, scale, c.Rand(chip.Number, forRounding))
	if err != nil {
		return l, err
	}
	if l, err = c.write(chip, net, stored); err == nil {
		err = l.solve(chip.Worker)
	}
	return l, err
}

// margins describe the products of the stored patterns' states and their fields.
type margins struct {
	stable          bool // whether all exceed a tie; if not, the rest is unknown
	mean, sd, least float64
}

// wide reports whether the margins are so far from zero that a few patterns more or fewer leave all of them positive.
// Of normal margins with such a mean, one in 10⁹ is negative. The least margin guards against heavier tails.
func (m margins) wide() bool { return m.stable && m.mean > wideMargin*m.sd && m.least > 1.5*m.sd }

const wideMargin = 6 // standard deviations

// room guesses how many patterns can be added to so many while the margins stay wide.
func (m margins) room(count int) int { return int(float64(count) * min(m.mean/(wideMargin*m.sd)-1, 1)) }

func (c capacity) margins(w *Worker, l loadedChip) (margins, error) {
	tie, least, sum, squares := l.fields.Tie(), math.Inf(1), 0.0, 0.0
	for patterns := range slices.Chunk(l.stored, c.batch()) {
		fields, err := w.recaller.Signs(l.fields, patterns)
		if err != nil {
			return margins{}, err
		}
		for k, p := range patterns {
			for i, field := range fields[k*len(p):][:len(p)] {
				margin := float64(p[i]) * field
				if sum, squares = sum+margin, squares+margin*margin; !(margin >= least) {
					least = margin
				}
			}
			if !(least > tie) {
				return margins{}, nil
			}
		}
	}
	n := float64(len(l.stored) * c.Patterns.Neurons)
	return margins{true, sum / n, math.Sqrt(max(squares/n-sum*sum/(n*n), 0)), least}, nil
}

func (c capacity) Rate(t *Tally) Rating {
	rating := c.rateByMoments(t, t.Capacity, t.Capacity.Mean(), 1)
	rating.Echoes = t.echoes()
	return rating
}

func (c capacity) Sample(chip Chip) (*Sample, error) {
	held, err := c.fill(chip, new(Tally))
	if err != nil {
		return nil, err
	}
	loaded, err := c.onArray().store(chip, max(held, 1))
	if err != nil {
		return nil, err
	}
	s := c.sample(chip, loaded, loaded.stored)
	s.Description = ", filled with " + units.Count(len(loaded.stored), "pattern")
	return s, nil
}

func (c capacity) Effort() Effort {
	held := float64(c.Patterns.Neurons) / 4
	return c.effort(held, held*held/6)
}

func (c capacity) Describe(o Outcome) result.Account {
	t := o.Tally
	a, figure := result.Capacity{
		Patterns: t.Capacity.Mean(), StdErr: math.Hypot(t.Capacity.StdErr(), o.CellsSD),
		AtLeast: t.Capacity[len(t.Capacity)-1].Score == float64(c.MostPatterns()),
	}.Describe(t.Chips)
	a.Finding = fmt.Sprintf("The capacity is %s stable patterns, over %s.", figure, units.Count(t.Chips, "chip"))
	if o.Searched {
		a.Row = scoreCells(c.Study, c.Aim(), o.Score)
	}
	axis := result.Axis{Label: "Stable patterns", Whole: true}
	a.Charts = []result.Chart{result.ChipHistogram("capacity", "Capacity of each chip", "", axis, t.Capacity, 1)}
	return c.describe(a, t)
}
