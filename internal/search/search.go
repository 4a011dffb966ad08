// Package search finds the design that just meets a target. It asks for the scores of designs, and
// knows nothing of what they are scored on.
package search

import (
	"cmp"
	"slices"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
)

// A Search is a kind of study that tries designs in turn. It must ask for the same designs whenever it gets the
// same scores, because an interrupted study replays it from the journal.
type Search interface {
	// Find runs the search.
	Find(score Scorer) (Course, error)
	// Answer returns the design at the end of a course, which the point's other results describe.
	Answer(c Course) (Request, error)
	// Describe puts a course into words, tables and charts.
	Describe(c Course, about About) result.Account
	// Designs estimates how many designs Find tries: if it finds an answer at once, as a rule, and at most.
	Designs() (least, usual, most int)
}

// For returns the search that a point asks for, or nil if its design is only scored.
func For(p spec.Point) Search {
	switch s := p.Study; {
	case s.Kind == spec.Size:
		return size{p}
	case s.Kind == spec.Limit:
		return limit{p, s.Ranges[0]}
	case s.Kind == spec.Sheet:
		return sheet{p}
	case s.Kind == spec.Capacity && s.ByRecall:
		return capacity{p}
	}
	return nil
}

// About is what a search needs to know of its answer in order to describe it.
type About struct {
	Aim    result.Aim
	Chips  int      // that it was tried on
	Levels []string // the labels of its levels
}

// A Scorer tries a design on chips.
type Scorer func(Request, Stop) (Probe, error)

// A Request is a design to be scored.
type Request struct {
	*spec.Design
	Name string  // tells it from the point's other designs, in words, as in "7 levels"
	At   float64 // the value of what the search varies
	// CountsCells asks, if the design is unproven, for the number of measured cells that would prove it.
	CountsCells bool
}

// Stop says which verdicts may end a design's trials before its last chip.
type Stop int

// The ways to stop.
const (
	Never Stop = iota
	OnFailure
	OnEither
	// OnEitherOrFarAbove also ends a design that is still undecided, but looks to pass with room to spare.
	OnEitherOrFarAbove
)

// A Course is what a search tried, and where it ended. Its JSON is part of the journal's format.
type Course struct {
	Curve []Probe `json:"curve"` // in rising order of At
	// At is the answer if Found; otherwise it is the Estimate, or else the likeliest design.
	At     float64 `json:"at"`
	Found  bool    `json:"found"`
	StdErr float64 `json:"se,omitempty"` // of At, where that is an estimate
	// Estimate is the answer if measured cells and test rows are taken as the whole truth. It is nil unless it differs.
	Estimate *float64 `json:"estimate,omitempty"`
	// Needs is what it would take to prove more than At, where there is an Estimate.
	Needs Requirements `json:"needs,omitzero"`

	Sheet []Line `json:"sheet,omitempty"`
	Seed  int    `json:"seed,omitempty"` // of the chips that confirm a sheet
}

// try scores a design, and puts it on the curve.
func (c *Course) try(score Scorer, r Request, stop Stop) (Probe, error) {
	probe, err := score(r, stop)
	k, known := slices.BinarySearchFunc(c.Curve, r.At, func(p Probe, at float64) int { return cmp.Compare(p.At, at) })
	if !known {
		c.Curve = slices.Insert(c.Curve, k, probe)
	}
	c.Curve[k] = probe
	return probe, err
}

// IsUnproven reports whether the search has only an estimated answer, because a sample is too small to prove any.
func (c Course) IsUnproven() bool { return !c.Found && c.Estimate != nil }

// UpdateEnd gives the design that the search ended on the bounds of all its chips, unless they change its verdict.
func (c *Course) UpdateEnd(p Probe) {
	if end := &c.Curve[c.end()]; end.Verdict == p.Verdict && end.Unproven == p.Unproven {
		p.At = end.At
		*end = p
	}
}

func (c Course) anyUndecided() bool {
	return slices.ContainsFunc(c.Curve, func(p Probe) bool { return p.Verdict == result.Undecided })
}

// end returns the index of the probe that the search ended on.
func (c Course) end() int {
	return slices.IndexFunc(c.Curve, func(p Probe) bool { return p.At == c.At })
}
