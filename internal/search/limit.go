package search

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
)

// limit finds the hardest value of a key that passes. It takes the score to fall steadily along the range.
type limit struct {
	spec.Point
	spec.Range
}

func (l limit) at(value float64) (Request, error) {
	d, err := l.With(l.At(value))
	return Request{Design: d, Name: l.Key + " = " + l.Unit.Format(value), At: value}, err
}

func (l limit) try(c *Course, score Scorer, value float64, stop Stop) (Probe, error) {
	r, err := l.at(value)
	if err != nil {
		return Probe{}, err
	}
	r.CountsCells = l.Study.Kind == spec.Limit && !slices.ContainsFunc(c.Curve, isEstimatedToPass)
	return c.try(score, r, stop)
}

func (limit) Designs() (least, usual, most int) { return 2, 10, 2 + mostHalvings }

const mostHalvings = 24

// Find starts from whichever end passes. Which of them is the easy one may only have been guessed.
func (l limit) Find(score Scorer) (c Course, err error) {
	c.At = l.Easy
	start, err := l.try(&c, score, l.Easy, Never)
	if err == nil && !isProven(start) && l.Hard != l.Easy {
		var other Probe
		if other, err = l.try(&c, score, l.Hard, OnFailure); isProven(other) ||
			other.Unproven && (!start.Unproven || other.Value > start.Value) {
			start, l.Easy, l.Hard = other, l.Hard, l.Easy
		}
	}
	const within = 0.01
	if c.Found = isProven(start); err == nil && c.Found {
		c.At, err = l.bisect(&c, score, within, OnFailure, isProven)
	}
	if err != nil || !slices.ContainsFunc(c.Curve, func(p Probe) bool { return p.Unproven }) {
		return c, err
	}
	estimate, err := l.bisect(&c, score, within, OnFailure, isEstimatedToPass)
	if !c.Found {
		c.At = estimate
	} else if (estimate-c.At)*(l.Hard-l.Easy) <= 0 {
		return c, err
	}
	// The unproven value nearest to the easy end takes the smallest sample.
	unproven := slices.DeleteFunc(slices.Clone(c.Curve), func(p Probe) bool { return !p.Unproven })
	if c.Estimate, c.Needs = &estimate, unproven[0].Requirements; l.Easy > l.Hard {
		c.Needs = unproven[len(unproven)-1].Requirements
	}
	return c, err
}

// bisect moves from the easy end, which is accepted, to within a fraction of the hardest value that is, and returns it.
func (l limit) bisect(c *Course, score Scorer, within float64, stop Stop, accepts func(Probe) bool) (float64, error) {
	passing, failing := l.Easy, l.Hard
	for k, next := 0, l.Hard; k < mostHalvings && next != passing; k++ {
		if probe, err := l.try(c, score, next, stop); err != nil {
			return 0, err
		} else if accepts(probe) {
			passing = next
		} else {
			failing = next
		}
		next = l.between(passing, failing)
		near := !l.Whole && l.Only == nil && math.Abs(failing-passing) <= within*math.Abs(passing)
		if near || (next-passing)*(failing-next) <= 0 {
			break
		}
	}
	return passing, nil
}

// between returns a value that the key can take near the middle, which is geometric if the ends are orders apart.
func (l limit) between(a, b float64) float64 {
	middle := (a + b) / 2
	if min(a, b) > 0 && max(a, b) > 10*min(a, b) {
		middle = math.Sqrt(a * b)
	}
	switch {
	case l.Only != nil:
		return l.Only[(slices.Index(l.Only, a)+slices.Index(l.Only, b))/2]
	case l.Whole:
		return math.Round(middle)
	case l.Key == "study.noise":
		bit := 1 / float64(l.Patterns.Neurons) // a cue has a whole number of wrong bits
		return math.Round(middle/bit) * bit
	}
	return rounded(middle, 3)
}

func rounded(value float64, digits int) float64 {
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return value
}

func (l limit) Answer(c Course) (Request, error) { return l.at(c.At) }

func (l limit) Describe(c Course, about About) result.Account {
	aim := about.Aim
	name, value := result.ShortName(l.Key), l.Unit.Format(c.At)
	a := result.Account{
		Headline: c.headline("limit of "+name, l.Unit, l.Whole),
		Warnings: []string{l.undecided(c, aim)},
		Columns:  []result.Cell{result.Optional("limit", l.Unit, c.answer())},
		Objects:  []result.Object{result.Field("limit", c.answer())},
	}
	switch {
	case c.Found && !slices.ContainsFunc(c.Curve, func(p Probe) bool { return p.Verdict != result.Passes }):
		a.Finding = fmt.Sprintf("%s may go all the way to %s, the end of its range, %s.", l.Key, value, aim.Phrase)
	case c.Found:
		a.Finding = fmt.Sprintf("%s may go as far as %s %s.", l.Key, value, aim.Phrase)
	case c.IsUnproven():
		a.Finding = fmt.Sprintf("%s may go to an estimated %s %s.", l.Key, value, aim.Phrase)
		a.Caveats = []string{"That is unproven: to prove any limit would take " + c.Needs.describe() + "."}
	case c.Curve[c.end()].Verdict == result.Undecided:
		a.Finding = fmt.Sprintf("Undecided: even %s = %s is not shown to be enough %s.", l.Key, value, aim.Phrase)
	default:
		a.Finding = fmt.Sprintf("Even %s = %s is not enough %s.", l.Key, value, aim.Phrase)
	}
	a.Row = []result.Cell{result.Text("limit", a.Headline.Text)}
	if c.Estimate != nil {
		if a.Join(c.describeEstimate("estimated_limit", l.Unit)); c.Found {
			a.Caveats = []string{fmt.Sprintf("The estimated limit is %s, but that is unproven: to move the limit "+
				"would take %s.", l.Unit.Format(*c.Estimate), c.Needs.describe())}
		}
	}
	a.Join(curve{c, aim, l.Study, name, result.Axis{Unit: l.Unit, Whole: l.Whole}, ""}.account())
	return a
}

func (l limit) undecided(c Course, aim result.Aim) string {
	if c.Estimate != nil {
		return ""
	} else if !c.Found || !c.anyUndecided() {
		return undecidedWarning(c.Curve, aim, l.Unit.Format)
	}
	furthest := c.At
	for _, probe := range c.Curve {
		if probe.Verdict == result.Undecided && math.Abs(probe.At-c.At) > math.Abs(furthest-c.At) {
			furthest = probe.At
		}
	}
	return "Values from there to at least " + l.Unit.Format(furthest) +
		" are undecided, so more trials may move the limit."
}
