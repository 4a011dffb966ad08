package search

import (
	"cmp"
	"math"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/units"
)

// A Probe is the score of one design that a search tried.
type Probe struct {
	At float64 `json:"at"`
	result.Score
	StdErr   float64        `json:"-"`
	Verdict  result.Verdict `json:"verdict"`
	Chips    int            `json:"chips"`
	Echoes   bool           `json:"echoes,omitempty"` // whether it fails for only repeating its input
	Worst    *float64       `json:"worst_pattern,omitempty"`
	Yield    *float64       `json:"yield,omitempty"`
	YieldLow *float64       `json:"yield_low,omitempty"`
	Obstacle Obstacle       `json:"held_back_by,omitempty"`
	Requirements
}

// An Obstacle is what keeps a design from passing, besides its score.
type Obstacle string

// The obstacles.
const (
	WorstPattern Obstacle = "worst pattern"
	Yield        Obstacle = "yield"
)

// Require lowers the probe's verdict to that of a further condition.
func (p *Probe) Require(condition Obstacle, verdict result.Verdict) {
	if verdict != result.Passes && (p.Obstacle == "" || verdict == result.Fails && p.Verdict != result.Fails) {
		p.Obstacle = condition
	}
	if verdict == result.Fails || p.Verdict == result.Passes {
		p.Verdict = verdict
	}
}

// Shortfall gives the probe's score in words, and any other figure that holds it back.
func (p Probe) Shortfall(aim result.Aim) string {
	text := aim.Name + ": " + aim.Text(p.Value)
	switch p.Obstacle {
	case WorstPattern:
		text += ", worst pattern: " + result.Percent(*p.Worst)
	case Yield:
		text += ", yield: " + result.Percent(*p.Yield)
	}
	return text
}

// DescribeVerdict returns the verdict as a table shows it.
func (p Probe) DescribeVerdict() string {
	if p.Unproven {
		return "unproven"
	}
	return string(p.Verdict)
}

func isProven(p Probe) bool { return p.Verdict == result.Passes }

// isEstimatedToPass reports whether a design passes if its measured cells and test rows are taken as the whole truth.
func isEstimatedToPass(p Probe) bool { return isProven(p) || p.Unproven }

// Requirements say what would decide an undecided probe. A count is 0 where it is unknown or too large.
type Requirements struct {
	// Unproven says that the design would pass if its measured cells and test rows were the whole truth.
	Unproven    bool `json:"unproven,omitempty"`
	ChipsNeeded int  `json:"chips_needed,omitempty"`
	NeedsCells  bool `json:"needs_measurements,omitempty"`
	CellsNeeded int  `json:"cells_needed,omitempty"` // for each level
	NeedsRows   bool `json:"needs_rows,omitempty"`
	RowsNeeded  int  `json:"rows_needed,omitempty"` // that are scored
}

// DescribeRequirements names the samples that would decide the probe, as in "about 500 chips".
func (p Probe) DescribeRequirements() string {
	if p.Requirements == (Requirements{}) && p.Obstacle == Yield {
		return "more chips, and more trials on each"
	}
	return p.describe()
}

func (r Requirements) describe() string {
	describeCount := func(count int, noun string) string {
		if count == 0 {
			return "more " + noun + "s"
		}
		return "about " + units.Count(count, noun)
	}
	var samples []string
	if r.NeedsCells {
		samples = append(samples, describeCount(r.CellsNeeded, "measured cell")+" for each level")
	}
	if r.NeedsRows {
		samples = append(samples, describeCount(r.RowsNeeded, "scored row"))
	}
	if r.ChipsNeeded > 0 {
		step := max(1, int(math.Pow10(int(math.Log10(float64(r.ChipsNeeded)))-1))) // two digits are enough
		samples = append(samples, describeCount((r.ChipsNeeded/step+1)*step, "chip"))
	}
	return cmp.Or(units.List(samples), "more chips")
}

// ListColumns returns the sample sizes that are known, for results.csv.
func (r Requirements) ListColumns() (columns []result.Cell) {
	if r.CellsNeeded > 0 {
		columns = append(columns, result.Number("cells_needed", units.None, float64(r.CellsNeeded)))
	}
	if r.RowsNeeded > 0 {
		columns = append(columns, result.Number("rows_needed", units.None, float64(r.RowsNeeded)))
	}
	return columns
}
