package search

import (
	"encoding/json"
	"fmt"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// A curve is a course as it is shown.
type curve struct {
	Course
	aim    result.Aim
	study  spec.Study
	varied string // what the search varies, as in "levels"
	axis   result.Axis
	key    string // a second name in JSON for At, or ""
}

// account holds the curve's table, chart and JSON.
func (c curve) account() result.Account {
	table, line, yields := &result.Table{Focus: c.end()}, result.Series{}, result.Series{Name: "yield"}
	for _, probe := range c.Curve {
		verdict := probe.DescribeVerdict()
		switch {
		case probe.Unproven:
		case probe.Verdict == result.Undecided && probe.Chips < c.study.Chips && !probe.NeedsCells && !probe.NeedsRows:
			verdict = "looks to pass"
		case probe.Echoes:
			verdict += " (echo)"
		case probe.Obstacle != "" && probe.Value >= c.aim.Goal:
			verdict += " (" + string(probe.Obstacle) + ")"
		}
		if c.Found && probe.At == c.At {
			verdict, line.Ringed = verdict+"  ← the answer", []float64{c.At}
		} else if c.Estimate != nil && probe.At == *c.Estimate {
			verdict += "  ← the estimate"
		}
		row := []result.Cell{
			result.Text(c.varied, c.axis.Unit.Format(probe.At)), result.Text(c.aim.Name, c.aim.Text(probe.Value)),
		}
		if c.study.Confidence > 0 {
			row = append(row, result.Text("bounds", c.aim.Bounds(probe.Score)))
		}
		if probe.Worst != nil {
			row = append(row, result.Text("worst pattern", result.Percent(*probe.Worst)))
		}
		if probe.Yield != nil {
			row = append(row, result.Text("yield", result.Percent(*probe.Yield)))
			yields.X, yields.Y = append(yields.X, probe.At), append(yields.Y, *probe.Yield)
		}
		row = append(row, result.Text("chips", fmt.Sprint(probe.Chips)), result.Text("verdict", verdict))
		table.Rows = append(table.Rows, row)
		line.Add(probe.At, probe.Score)
	}
	lines := []result.Series{line}
	if c.study.Yield > 0 && c.aim.Counts == "" {
		lines = append(lines, yields)
		lines[0].Name = c.aim.Name
	}
	x := c.axis
	x.Label, x.Log = result.Capital(c.varied), true
	return result.Account{
		Table: table, LastObjects: []result.Object{c.object},
		Overlays: []result.Chart{{
			Name: "curve", Title: result.Capital(c.aim.Name) + " against " + c.varied, Wide: true,
			Caption: "A ring marks the answer, and the dashed line the target. Bars are the bounds; they are wide " +
				"where a clear verdict came after a few chips.",
			X: x, Y: c.aim.Axis(), Series: lines, Goal: new(c.aim.Goal),
		}},
	}
}

// object gives each probe's figures also under the names that a point has for them.
func (c curve) object() ([]byte, error) {
	var probes []json.RawMessage
	for _, probe := range c.Curve {
		var parts []result.Object
		if c.key != "" {
			parts = append(parts, result.Field(c.key, probe.At))
		}
		if key := c.aim.Key; key != "" {
			parts = append(parts,
				result.Field(key, probe.Value), result.Field(key+"_low", probe.Low),
				result.Field(key+"_high", probe.High))
		}
		text, err := result.Merge(append(parts, result.JSON(probe))...)
		if err != nil {
			return nil, err
		}
		probes = append(probes, text)
	}
	return result.Field("curve", probes)()
}

// undecidedWarning says what it would take to decide some probes.
func undecidedWarning(probes []Probe, aim result.Aim, name func(at float64) string) string {
	var parts []string
	for _, probe := range probes {
		if probe.Verdict != result.Undecided {
			continue
		}
		parts = append(parts, fmt.Sprintf("%s (%s; it would take %s)",
			name(probe.At), probe.Shortfall(aim), probe.DescribeRequirements()))
	}
	if len(parts) > 3 {
		parts = append(parts[:3], fmt.Sprintf("%d more", len(parts)-3))
	}
	if parts == nil {
		return ""
	}
	return "Undecided: " + units.List(parts) + "."
}

// headline returns the figure that a search found, or says that there is none.
func (c Course) headline(name string, unit units.Unit, whole bool) *result.Headline {
	h := &result.Headline{Name: name, Unit: unit, Whole: whole, Missing: !c.Found}
	switch {
	case c.Found:
		h.Value, h.Text = c.At, unit.Format(c.At)
	case c.IsUnproven():
		h.Value, h.Text, h.Missing, h.Doubtful = c.At, unit.Format(c.At)+result.UnprovenMark, false, true
	case c.anyUndecided():
		h.Text, h.Doubtful = "undecided", true
	default:
		h.Text = "none"
	}
	return h
}

// describeEstimate gives the estimated answer under a key and what a proof would take.
func (c Course) describeEstimate(key string, unit units.Unit) result.Account {
	return result.Account{
		Trailing: append([]result.Cell{result.Number(key, unit, *c.Estimate)}, c.Needs.ListColumns()...),
		Objects:  []result.Object{result.Field(key, *c.Estimate), result.JSON(c.Needs)},
	}
}

// answer is At, or nil if the search found none.
func (c Course) answer() *float64 {
	if !c.Found {
		return nil
	}
	return &c.At
}
