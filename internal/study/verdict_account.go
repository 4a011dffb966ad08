package study

import (
	"fmt"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/internal/workload"
)

// goal says what a design must reach.
func (f finished) goal() string {
	s, goal := f.Study, f.aim.Phrase
	if f.bounds.Worst != nil && s.Worst > 0 {
		goal += ", and " + units.Share.Format(s.Worst) + " for every pattern"
	}
	if s.Yield > 0 {
		goal += ", with a yield of " + units.Share.Format(s.Yield)
	}
	if s.Confidence == 0 {
		return goal + ", as a point estimate"
	}
	return goal + ", at " + units.Share.Format(s.Confidence) + " confidence"
}

// describeYield gives the fraction of chips that met the target, where chips have one to meet.
func (f finished) describeYield() (a result.Account) {
	if f.bounds.Yield == nil {
		return a
	}
	y := *f.bounds.Yield
	text := result.Percent(y.Value)
	if f.Study.Confidence > 0 {
		text += " (" + result.Aim{}.Bounds(y) + ")"
	}
	a.Asides, a.Row = []string{"The yield is " + text + "."}, []result.Cell{result.Text("yield", text)}
	v := f.Tally.Verdicts
	if undecided := v.Chips - v.Passing - v.Failing; y.Low < y.High && !f.hasExtremes() && undecided > v.Chips/10 {
		a.Notes = []string{fmt.Sprintf("The yield's bounds are wide because %s of the chips are too near the target "+
			"for their own trials to decide.", result.Percent(float64(undecided)/float64(v.Chips)))}
		if f.Study.Yield == 0 {
			a.Notes[0] += " With study.yield, such chips get more trials."
		}
	}
	for k, value := range []float64{y.Value, y.Low, y.High} {
		key := "yield" + [...]string{"", "_low", "_high"}[k]
		a.Columns, a.Objects = append(a.Columns, result.Number(key, units.Share, value)),
			append(a.Objects, result.Field(key, value))
	}
	return a
}

// hasGoal reports whether the design can pass or fail. A few anneals tell that of max-cut, though not of each chip.
func (d *design) hasGoal(t *workload.Tally) bool {
	return t.Passed.Tries > 0 || d.Study.Measures() == spec.Cut
}

// finalProbe judges a design that was only scored.
func (f finished) finalProbe() search.Probe {
	if f.Details.Spread != nil && !f.hasExtremes() { // stored by an earlier revision
		return f.judge(f.bounds, f.Rate(&f.Tally).Echoes)
	}
	return f.probe(&f.attempt)
}

// describeVerdict says whether a design that was only scored would pass.
func (f finished) describeVerdict() (a result.Account) {
	if !f.hasGoal(&f.Tally) {
		return a
	}
	p := f.finalProbe()
	a.Row = []result.Cell{result.Text("verdict", p.DescribeVerdict())}
	a.Columns, a.Trailing = []result.Cell{result.Text("verdict", string(p.Verdict))}, p.ListColumns()
	a.Objects = []result.Object{result.Field("verdict", p.Verdict), result.JSON(p.Requirements)}
	switch {
	case p.Unproven:
		a.Caveats = []string{"That would pass, but it is unproven: it would take " + p.DescribeRequirements() + "."}
	case p.Obstacle == search.WorstPattern && p.Value >= f.aim.Goal:
		outcome := "It fails all the same"
		if p.Verdict == result.Undecided {
			outcome = "It is undecided"
		}
		a.Caveats = []string{fmt.Sprintf("%s: its worst pattern is recalled %s of the time (%s), and study.worst "+
			"asks for %s.", outcome, result.Percent(*p.Worst), result.Aim{}.Bounds(*f.bounds.Worst),
			units.Share.Format(f.Study.Worst))}
	}
	return a
}
