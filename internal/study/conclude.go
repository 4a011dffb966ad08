package study

import (
	"fmt"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/internal/workload"
)

// A Conclusion is all that is said of a finished point.
type Conclusion struct {
	result.Point
	Answer *spec.Design // the design that it describes

	price  price
	passes bool
}

// A finished point is what its account is made from.
type finished struct {
	*design
	*part
	aim    result.Aim
	bounds workload.Bounds
}

// Conclude turns a point's journalled work into sentences, tables and charts. It simulates nothing.
func (r *Runner) Conclude(point int) (Conclusion, error) {
	p := r.sweep.Point(point)
	c := Conclusion{Point: result.Point{Params: p.Params, Found: true}, Answer: p.Design}
	found, err := r.finished(p, point)
	if err != nil {
		return c, err
	}
	s := search.For(p)
	if s != nil {
		answer, err := s.Answer(*found.Course)
		if err != nil {
			return c, err
		}
		c.Answer, c.At, c.Found = answer.Design, answer.Name, found.Course.Found
	}
	d, err := r.withLevels(c.Answer, nil)
	if err != nil {
		return c, err
	}
	f := finished{design: d, part: found, aim: d.Aim()}
	if f.bounds = d.computeBounds(&f.attempt); f.hasExtremes() {
		f.Details.Spread = d.computeSpread(&f.attempt)
	} else if f.Details.Spread != nil {
		f.bounds.Score = addStoredSpread(f.bounds.Score, f.Details.Spread, f.aim)
	}
	if err := f.completeCost(r.Revision > 1); err != nil {
		return c, err
	}
	c.price, c.passes = f.price(), r.Revision > 1 && c.Found && (s != nil || f.passes())
	c.Objects = []result.Object{result.Field("chips", f.Tally.Chips)}
	if s != nil {
		about := search.About{Aim: f.aim, Chips: f.Tally.Chips}
		if about.Aim.Phrase = f.goal(); d.Study.Searches() {
			c.Goal = about.Aim.Phrase
		}
		for _, l := range f.Details.Levels {
			about.Levels = append(about.Levels, l.Label)
		}
		c.Warnings = []string{f.advice(), f.otherQuantizersWarning()}
		c.Join(f.describeUnreachableGoal())
		c.Join(s.Describe(*f.Course, about))
	}
	outcome := workload.Outcome{Tally: &f.Tally, Bounds: f.bounds, Usage: f.Usage, Searched: s != nil, At: c.At}
	if f.Details.Spread != nil {
		outcome.CellsSD = f.Details.Spread.SD
	}
	c.Join(result.Account{Notes: []string{f.largestLoss()}})
	c.Join(d.Describe(outcome))
	c.Join(f.describeYield())
	if s == nil {
		c.Join(f.describeVerdict())
	}
	c.Join(f.describeWriting(r.sweep.Len == 1))
	c.Join(f.describeHardware())
	c.Join(f.describeCost())
	c.Join(f.describeBudget())
	c.Design = append(c.Design,
		result.Text("Network", units.List(c.Scope)), result.Text("Cost", f.costNote()+" "+f.estimateNote()),
		result.Text("Trials", fmt.Sprintf("%s, seed %d", units.Count(f.Tally.Chips, "chip"), d.Seed)))
	if r.Revision < spec.Revision {
		c.Design = nil // its presets and tables may have held other values
	}
	return c, nil
}
