package result

import (
	"fmt"
	"math"

	"github.com/hopbar/hopbar/internal/units"
)

// A Score is a figure with its two one-sided bounds.
type Score struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Verdict says how a design stands against its target.
type Verdict string

// The verdicts.
const (
	Passes    Verdict = "passes"
	Fails     Verdict = "fails"
	Undecided Verdict = "undecided"
)

// Against compares the bounds with the goal.
func (s Score) Against(goal float64) Verdict {
	const rounding = 1e-12 // a mean that is exactly on its goal must not miss it
	switch {
	case s.Low >= goal-rounding:
		return Passes
	case s.High < goal-rounding:
		return Fails
	}
	return Undecided
}

// An Aim says what a workload's score is, and what it must reach.
type Aim struct {
	Name string  // of the score, as in "recall"
	Goal float64 // in the score's unit
	// IdealError is how far the score of ideal hardware lies under 1, where the goal is set from that score.
	IdealError float64
	Phrase     string // the goal in words, as in "to recall at least 95% of cues"
	Key        string // of the score in summary.json, if each design of a search is to have it too
	Task       string // what a chip does once, as in "recall"
	Counts     string // what the score counts, as in "patterns"; empty if it is a fraction
}

// Text writes a score.
func (a Aim) Text(value float64) string {
	if a.Counts != "" {
		return fmt.Sprintf("%.2f", value)
	}
	return Percent(value)
}

// Bounds writes a score's bounds, rounded outward.
func (a Aim) Bounds(s Score) string {
	if a.Counts != "" {
		return fmt.Sprintf("%.1f to %.1f", math.Floor(10*s.Low)/10, math.Ceil(10*s.High)/10)
	}
	return Percent(math.Floor(1000*s.Low+1e-9)/1000) + " to " + Percent(math.Ceil(1000*s.High-1e-9)/1000)
}

// Difference returns a difference of scores as people read it, and its unit.
func (a Aim) Difference(d float64) (value float64, unit string) {
	if a.Counts != "" {
		return d, a.Counts
	}
	return 100 * d, "percentage points"
}

// Axis returns the axis that scores are drawn on.
func (a Aim) Axis() Axis {
	if a.Counts != "" {
		return Axis{Label: Capital(a.Name)}
	}
	return Axis{Label: Capital(a.Name), Unit: units.Share}
}

// Percent writes a fraction to a tenth of a percent, without rounding it to all or nothing.
func Percent(fraction float64) string {
	switch {
	case fraction == 0 || fraction == 1:
		return fmt.Sprintf("%.0f%%", 100*fraction)
	case fraction >= 0.99949:
		return fmt.Sprintf("%.2f%%", math.Floor(1e4*fraction+1e-9)/100)
	case fraction < 0.0005:
		return fmt.Sprintf("%.2f%%", math.Ceil(1e4*fraction)/100)
	}
	return fmt.Sprintf("%.1f%%", 100*fraction)
}
