package search

import (
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// sheet finds each key's limit alone, and then how far all keys may go together, as one fraction of the way
// from their nominal values to those limits. Its course runs along that fraction.
type sheet struct{ spec.Point }

// A Line is one key of a spec sheet. Its limits are nil if the nominal design does not pass.
type Line struct {
	Key      string   `json:"key"`
	Nominal  float64  `json:"nominal"`
	Alone    *float64 `json:"alone"`
	Together *float64 `json:"together"`
}

func (s sheet) Designs() (least, usual, most int) {
	bisections := len(s.Study.Ranges) + 1
	return bisections + 2, 8 * bisections, mostHalvings * bisections
}

func (s sheet) nominal() Request {
	return Request{Design: s.Design, Name: "the nominal design", CountsCells: true}
}

// Find looks for a proven sheet. If the samples are too small to give any key room, it looks for an estimated one.
func (s sheet) Find(score Scorer) (Course, error) {
	var lastUnproven *Probe // a bisection that finds no room ends next to the nominal design
	proven, err := s.find(func(r Request, stop Stop) (Probe, error) {
		probe, err := score(r, stop)
		if probe.Unproven {
			lastUnproven = &probe
		}
		return probe, err
	}, isProven)
	hasRoom := func(l Line) bool { return *l.Together != l.Nominal }
	if err != nil || lastUnproven == nil || proven.Found && slices.ContainsFunc(proven.Sheet, hasRoom) {
		return proven, err
	}
	c, err := s.find(score, isEstimatedToPass)
	if err != nil || !c.Found {
		return proven, err
	}
	c.Found, c.Estimate, c.Needs = false, new(c.At), lastUnproven.Requirements
	return c, nil
}

func (s sheet) find(score Scorer, accepts func(Probe) bool) (c Course, err error) {
	for _, r := range s.Study.Ranges {
		c.Sheet = append(c.Sheet, Line{Key: r.Key, Nominal: r.Easy})
	}
	if nominal, err := c.try(score, s.nominal(), Never); err != nil || !accepts(nominal) {
		return c, err
	}
	for k, r := range s.Study.Ranges {
		alone, err := limit{s.Point, r}.bisect(new(Course), score, 0.02, OnEither, accepts)
		if err != nil {
			return c, err
		}
		c.Sheet[k].Alone = &alone
	}
	// Halve until the fraction is known to 5% of itself.
	next, failing := 1.0, 1.0
	for k := 0; k < 10 && failing-c.At > 0.05*c.At; k++ {
		if probe, err := s.try(&c, score, next, OnEither); err != nil {
			return c, err
		} else if accepts(probe) {
			c.At = next
		} else {
			failing = next
		}
		next = rounded((c.At+failing)/2, 3)
	}
	err = s.confirm(&c, score, accepts)
	return c, err
}

// confirm tries the corner on chips that the search did not see, whose luck it cannot have used. If it does not
// pass there, it steps back by ever larger steps, with new chips each time.
func (s sheet) confirm(c *Course, score Scorer, accepts func(Probe) bool) error {
	const seedsApart, mostSeed = 1_000_003, 1e15
	c.Seed = s.Seed
	for back := 0.04; ; back *= 1.5 {
		c.Seed = (c.Seed + seedsApart) % mostSeed
		probe, err := s.try(c, score, c.At, Never)
		if err != nil {
			return err
		}
		if c.Found = accepts(probe); c.Found || c.At == 0 {
			break
		}
		c.At = max(0, rounded(c.At*(1-back), 3))
	}
	for k, r := range s.Study.Ranges {
		if line := &c.Sheet[k]; c.Found {
			line.Together = new(partWay(r, *line.Alone, c.At))
		}
	}
	return nil
}

func (s sheet) try(c *Course, score Scorer, fraction float64, stop Stop) (Probe, error) {
	request, err := s.corner(*c, fraction)
	if err != nil {
		return Probe{}, err
	}
	return c.try(score, request, stop)
}

// partWay returns the value that lies a fraction of the way from a range's easy end to a limit. It is rounded
// to the safe side: to a value that the key can take, or else to four digits.
func partWay(r spec.Range, limit, fraction float64) float64 {
	value := r.Easy + fraction*(limit-r.Easy)
	if fraction == 1 {
		return limit
	} else if value == r.Easy {
		return value
	}
	if r.Only != nil {
		safe := r.Easy
		for _, v := range r.Only {
			if (v-safe)*(value-v) > 0 {
				safe = v
			}
		}
		return safe
	}
	step := 1.0
	if !r.Whole {
		step = math.Pow(10, math.Floor(math.Log10(max(math.Abs(value), 1e-300)))-3)
	}
	if limit > r.Easy {
		return max(rounded(math.Floor(value/step+1e-9)*step, 12), r.Easy)
	}
	return min(rounded(math.Ceil(value/step-1e-9)*step, 12), r.Easy)
}

// changes returns every key at a fraction of the way to its limit, and the seed if the course has its own.
func (s sheet) changes(c Course, fraction float64) (changes []spec.Param) {
	for k, r := range s.Study.Ranges {
		changes = append(changes, r.At(partWay(r, *c.Sheet[k].Alone, fraction)))
	}
	if c.Seed != 0 {
		changes = append(changes, spec.Param{Key: "seed", Value: spec.Value{Number: float64(c.Seed)}})
	}
	return changes
}

func (s sheet) corner(c Course, fraction float64) (Request, error) {
	d, err := s.With(s.changes(c, fraction)...)
	name := "the corner " + units.Share.Format(fraction) + " of the way to the limits"
	if c.Seed != 0 {
		name += fmt.Sprint(", with seed ", c.Seed)
	}
	return Request{Design: d, Name: name, At: fraction}, err
}

func (s sheet) Answer(c Course) (Request, error) {
	if c.Seed == 0 {
		return s.nominal(), nil
	}
	return s.corner(c, c.At)
}

// provenLines returns the sheet without its limits if they are only estimates.
func (c Course) provenLines() []Line {
	lines := slices.Clone(c.Sheet)
	for k := 0; k < len(lines) && c.IsUnproven(); k++ {
		lines[k].Alone, lines[k].Together = nil, nil
	}
	return lines
}

func (s sheet) Describe(c Course, about About) result.Account {
	proven := c.provenLines()
	a := result.Account{
		Headline: c.headline("fraction of the limits that holds together", units.Share, false),
		Table:    new(result.Table),
		Columns:  []result.Cell{result.Optional("together", units.Share, c.answer())},
		Objects:  []result.Object{result.Field("spec", proven), result.Field("together", c.answer())},
	}
	a.Row = []result.Cell{result.Text("together", a.Headline.Text)}
	var atHardEnd []string
	for k, r := range s.Study.Ranges {
		line, name := c.Sheet[k], result.ShortName(r.Key)
		shown := result.SheetLine{Key: r.Key, Nominal: r.Unit.Format(r.Easy), Together: "none", Alone: "none"}
		if line.Alone != nil {
			if shown.Alone = r.Unit.Format(*line.Alone); *line.Alone == r.Hard {
				atHardEnd = append(atHardEnd, name)
			}
		}
		if line.Together != nil {
			shown.Together = r.Unit.Format(*line.Together)
			if shown.HasRoom = *line.Alone != r.Easy; shown.HasRoom {
				shown.Fraction = (*line.Together - r.Easy) / (*line.Alone - r.Easy)
			}
		}
		a.Sheet, a.Row = append(a.Sheet, shown), append(a.Row, result.Text(name, shown.Together))
		a.Table.Rows = append(a.Table.Rows, []result.Cell{
			result.Text("key", r.Key), result.Text("nominal", shown.Nominal), result.Text("together", shown.Together),
			result.Text("alone", shown.Alone),
		})
		a.Trailing = append(a.Trailing,
			result.Optional(r.Key+" together", r.Unit, proven[k].Together),
			result.Optional(r.Key+" alone", r.Unit, proven[k].Alone))
	}
	if a.Finding = s.finding(c, about.Aim); len(atHardEnd) > 0 {
		a.Notes = []string{"The search stopped at the hard end of " + units.List(atHardEnd) +
			", so the limit alone may lie further."}
	}
	if c.IsUnproven() {
		a.Join(c.describeEstimate("estimated_together", units.Share))
		a.Objects = append(a.Objects, result.Field("estimated_spec", c.Sheet))
		a.Caveats = []string{"That is unproven: to prove any sheet would take " + c.Needs.describe() + "."}
	}
	if c.Found || c.IsUnproven() {
		a.Corner = s.changes(c, c.At)
		a.Asides = []string{fmt.Sprintf("That is %s of the way from nominal to each key's limit alone, "+
			"confirmed on %s that the search did not see.", units.Share.Format(c.At), units.Count(about.Chips, "chip"))}
		a.Notes = append(a.Notes, "spec.yaml, in the run's folder, is a study of that corner for anyone to run again.")
	}
	way := result.Axis{Unit: units.Share}
	a.Join(curve{c, about.Aim, s.Study, "the way from nominal to the limits", way, ""}.account())
	return a
}

func (s sheet) finding(c Course, aim result.Aim) string {
	probe := c.Curve[c.end()]
	switch {
	case c.IsUnproven():
		return fmt.Sprintf("With all %s at once at the values under \"together\", the design is estimated %s.",
			units.Count(len(c.Sheet), "key"), aim.Phrase)
	case !c.Found && probe.Verdict == result.Undecided:
		return fmt.Sprintf("There is no spec sheet: the nominal design is not shown %s. %s", aim.Phrase,
			undecidedWarning([]Probe{probe}, aim, func(float64) string { return "the nominal design" }))
	case !c.Found:
		return fmt.Sprintf("There is no spec sheet: the nominal design fails %s (%s).", aim.Phrase,
			probe.Shortfall(aim))
	}
	return fmt.Sprintf("With all %s at once at the values under \"together\", the design is shown %s.",
		units.Count(len(c.Sheet), "key"), aim.Phrase)
}
