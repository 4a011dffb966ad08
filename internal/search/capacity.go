package search

import (
	"fmt"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// capacity finds the most patterns whose mean score and worst pattern meet their goals, as point estimates.
type capacity struct{ spec.Point }

func (s capacity) at(count int) Request {
	d := *s.Design
	d.Patterns.Count = count
	return Request{Design: &d, Name: units.Count(count, "pattern"), At: float64(count)}
}

func (s capacity) meets(p Probe) bool {
	reaches := func(value *float64, goal float64) bool { return value == nil || *value >= goal-1e-12 }
	return reaches(&p.Value, s.Study.Target) && reaches(p.Worst, s.Study.Worst) &&
		reaches(p.YieldLow, s.Study.Yield) && !p.Echoes
}

func (capacity) Designs() (least, usual, most int) { return 4, 12, 30 }

// Find doubles and bisects on as few chips as decide, and then runs all chips on either side of the edge.
func (s capacity) Find(score Scorer) (c Course, err error) {
	most := s.MostPatterns()
	held, failed := 0, most+1
	for failed-held > 1 {
		count := min(max(2*held, 1), (held+failed+1)/2)
		if probe, err := c.try(score, s.at(count), OnEither); err != nil {
			return c, err
		} else if s.meets(probe) {
			held = count
		} else {
			failed = count
		}
	}
	for count := max(held, 1); ; {
		here, err := c.try(score, s.at(count), Never)
		if err != nil {
			return c, err
		}
		above, err := c.try(score, s.at(min(count+1, most)), Never)
		switch {
		case err != nil:
			return c, err
		case !s.meets(here) && count > 1:
			count--
		case s.meets(here) && s.meets(above) && count < most:
			count++
		default:
			// The error of the score, carried along the curve's slope.
			if slope := here.Value - above.Value; slope > 0 {
				c.StdErr = max(here.StdErr, above.StdErr) / slope
			}
			c.At, c.Found = here.At, s.meets(here)
			return c, nil
		}
	}
}

func (s capacity) Answer(c Course) (Request, error) { return s.at(int(c.At)), nil }

func (s capacity) Describe(c Course, about About) result.Account {
	aim := about.Aim
	var found result.Capacity
	if c.Found {
		found = result.Capacity{Patterns: c.At, StdErr: c.StdErr, AtLeast: int(c.At) == s.MostPatterns()}
	}
	a, figure := found.Describe(about.Chips)
	a.Finding = fmt.Sprintf("The capacity is %s patterns, with a mean recall of at least %s from cues with %s noise.",
		figure, units.Share.Format(aim.Goal), units.Share.Format(s.Study.Noise))
	a.Join(curve{c, aim, s.Study, "patterns", result.Axis{Whole: true}, ""}.account())
	return a
}
