package search

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// size finds the fewest levels that pass.
type size struct{ spec.Point }

func levelWords(count float64) string { return units.Count(int(count), "level") }

func (s size) at(levels int) Request {
	d := *s.Design
	d.Device.Count = levels
	return Request{Design: &d, Name: levelWords(float64(levels)), At: float64(levels)}
}

// most is the largest level count that can be tried.
func (s size) most() int {
	if s.Network.Quantizer == spec.Reduce {
		return s.FewestLevels()
	}
	most := min(s.Study.MaxLevels, s.Array.MostLevels())
	if len(s.Device.Listed) > 0 {
		if model, err := s.Device.PrepareAll(); err == nil {
			most = min(most, len(model.States))
		}
	}
	return most
}

func (s size) Designs() (least, usual, most int) {
	return min(4, s.most()-1), min(10, s.most()-1), s.most() - 1
}

// Find scans upward, because a score does not always rise with the level count, and goes some way past the answer.
func (s size) Find(score Scorer) (c Course, err error) {
	var likeliest Probe
	for levels, most := s.FewestLevels(), s.most(); levels <= most; levels++ {
		stop := OnFailure
		if c.Found {
			stop = OnEitherOrFarAbove // all that is asked of these is whether one fails
		}
		request, lastNearby := s.at(levels), min(most, levels+max(3, levels/4))
		request.CountsCells = !c.Found && !slices.ContainsFunc(c.Curve, isProvable)
		probe, err := c.try(score, request, stop)
		switch {
		case err != nil:
			return c, err
		case c.Found:
		case isProven(probe):
			c.Found, c.At, most = true, probe.At, lastNearby
		case c.Estimate != nil:
		case probe.Unproven:
			c.Estimate, c.At = &probe.At, probe.At
			if lastNearby == most {
				continue
			}
			// If the samples cannot prove even the largest count, there is no use in trying all the others.
			if largest, err := score(s.at(most), OnEither); err != nil {
				return c, err
			} else if !isProven(largest) {
				most = lastNearby
			}
		case likeliest.Verdict != result.Undecided ||
			probe.Verdict == result.Undecided && probe.Value > likeliest.Value:
			likeliest, c.At = probe, probe.At // the best undecided one, or else the finest
		}
	}
	if c.Estimate != nil {
		c.Needs = c.findEasiestProof().Requirements
	}
	return c, nil
}

// isProvable reports whether a design is unproven, and sample sizes are known that would prove it.
func isProvable(p Probe) bool {
	return p.Unproven && (!p.NeedsCells || p.CellsNeeded > 0) && (!p.NeedsRows || p.RowsNeeded > 0)
}

// findEasiestProof returns the probe of the estimate. If that is too near its goal for any sample to prove it, it
// returns the next larger count that a sample could prove.
func (c Course) findEasiestProof() Probe {
	if k := slices.IndexFunc(c.Curve, isProvable); k >= 0 {
		return c.Curve[k]
	}
	return c.Curve[slices.IndexFunc(c.Curve, isEstimatedToPass)]
}

// describeProof says what it would take to prove the estimated level count.
func (c Course) describeProof() string {
	if p := c.findEasiestProof(); p.At != *c.Estimate {
		return fmt.Sprintf("it is too near the goal to prove, but %s would prove %s",
			c.Needs.describe(), levelWords(p.At))
	}
	return "it would take " + c.Needs.describe()
}

func (s size) Answer(c Course) (Request, error) { return s.at(int(c.At)), nil }

// sizeResult is the answer of a size study, as summary.json has it.
type sizeResult struct {
	Levels     []string       `json:"chosen_levels"`
	Verdict    result.Verdict `json:"verdict"` // of the search as a whole
	Undecided  []int          `json:"undecided_levels,omitempty"`
	FailsAbove []int          `json:"failing_levels_above,omitempty"`
}

func (s size) Describe(c Course, about About) result.Account {
	aim := about.Aim
	r, below := sizeResult{Verdict: result.Fails}, c.Curve
	if c.Found || c.IsUnproven() {
		below = c.Curve[:c.end()]
	}
	for k, probe := range c.Curve {
		switch {
		case k >= len(below) && probe.Verdict == result.Fails:
			r.FailsAbove = append(r.FailsAbove, int(probe.At))
		case k < len(below) && probe.Verdict == result.Undecided:
			r.Undecided, r.Verdict = append(r.Undecided, int(probe.At)), result.Undecided
		}
	}
	a := result.Account{
		Headline: c.headline("levels needed", units.None, true),
		Warnings: []string{
			undecidedWarning(slices.DeleteFunc(slices.Clone(below), isEstimatedToPass), aim, levelWords),
			heldBackWarning(below, aim),
		},
	}
	switch {
	case c.Found:
		r.Verdict, r.Levels, a.Headline.Doubtful = result.Passes, about.Levels, len(r.Undecided) > 0
		a.Finding = fmt.Sprintf("The device needs %s %s.", levelWords(c.At), aim.Phrase)
	case c.IsUnproven():
		r.Verdict, r.Undecided = result.Undecided, append(r.Undecided, int(c.At))
		a.Finding = fmt.Sprintf("The device needs an estimated %s %s.", levelWords(c.At), aim.Phrase)
		a.Caveats = []string{"That is unproven: " + c.describeProof() + "."}
	case r.Verdict == result.Undecided:
		a.Finding = fmt.Sprintf("Undecided: no level count is shown to be enough %s, but %s may be.",
			aim.Phrase, list(r.Undecided))
	case c.Curve[c.end()].Echoes:
		a.Finding = "No level count is recommended, because what it keeps is mere echo."
	default:
		a.Finding = fmt.Sprintf("No level count is enough, up to %d, %s.", int(c.Curve[len(c.Curve)-1].At), aim.Phrase)
	}
	if len(r.FailsAbove) > 0 {
		a.Warnings = append(a.Warnings, "More is not always better: "+list(r.FailsAbove)+" levels fail.")
	}
	a.Headline.Ratio, a.Row = true, []result.Cell{result.Text("levels", a.Headline.Text)}
	a.Columns = []result.Cell{
		result.Optional("levels", units.None, c.answer()), result.Text("verdict", string(r.Verdict)),
	}
	if len(s.Device.Listed) > 0 {
		a.Columns = append(a.Columns, result.Text("chosen_levels", strings.Join(r.Levels, " ")))
	}
	a.Objects = []result.Object{result.Field("levels", c.answer()), result.JSON(r)}
	if c.Estimate != nil {
		if a.Join(c.describeEstimate("estimated_levels", units.None)); c.Found {
			a.Join(result.Account{Caveats: []string{fmt.Sprintf("An estimated %s would do, but that is unproven: %s.",
				levelWords(*c.Estimate), c.describeProof())}})
		}
	}
	a.Join(curve{c, aim, s.Study, "levels", result.Axis{Whole: true}, "levels"}.account())
	return a
}

// heldBackWarning names the counts that fail although their mean score is good enough.
func heldBackWarning(probes []Probe, aim result.Aim) string {
	var parts []string
	for _, p := range probes {
		if p.Verdict == result.Fails && p.Obstacle != "" && p.Value >= aim.Goal && len(parts) < 3 {
			parts = append(parts, fmt.Sprintf("%s (%s)", levelWords(p.At), p.Shortfall(aim)))
		}
	}
	if parts == nil {
		return ""
	}
	return "The mean alone would not rule out " + units.List(parts) + "."
}

func list(numbers []int) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = fmt.Sprint(n)
	}
	return units.List(words)
}
