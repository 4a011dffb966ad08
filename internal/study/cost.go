package study

import (
	"fmt"
	"math"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// cost is the hardware that a design takes.
type cost struct {
	Cells      int     `json:"cells"`
	Tiles      int     `json:"tiles"`
	DenseCells int     `json:"dense_cells"` // of a full array for as many neurons
	Energy     float64 `json:"energy"`      // joules that the row drivers deliver during one task
	// StepEnergy is the same for one synchronous step or asynchronous sweep.
	StepEnergy float64 `json:"step_energy,omitempty"`

	*spec.Estimate // nil in the journal, and for results of revision 1
	// AreaExcludes names the components that have no area figure, and so are missing from the estimate.
	AreaExcludes []string `json:"area_excludes,omitempty"`

	SettlingTime  float64 `json:"settling_time,omitempty"` // of the first chip's slowest amplifier, seconds
	RoughSettling bool    `json:"settling_is_rough,omitempty"`
}

// hardware counts the cells and tiles.
func (d *design) hardware() (c cost) {
	c.Tiles, c.Cells = d.Size()
	c.DenseCells = c.Cells
	if d.Network.Rule.IsFractal() {
		_, c.DenseCells = d.Array.Size(d.Patterns.Neurons)
	}
	return c
}

// completeCost scales the first few tasks' cost to the mean steps of all, and adds the estimates if they are wanted.
func (f finished) completeCost(estimates bool) error {
	c, reads := &f.Details.Cost, f.Usage.Reads
	if steps := f.Tally.Steps; steps.Hits > 0 {
		if c.Energy = c.StepEnergy * steps.Fraction(); f.Usage.Steps > 0 {
			reads *= steps.Fraction() / f.Usage.Steps
		}
	}
	if !estimates {
		return nil
	}
	estimate, err := f.Estimate(reads)
	c.Estimate, c.AreaExcludes = &estimate, f.listAreaExclusions()
	return err
}

func (f finished) listAreaExclusions() (components []string) {
	if f.Cost.ADCArea == 0 {
		if components = []string{"ADCs"}; f.Array.ADCBits == 0 && !f.hasIdealADCs() {
			components = []string{"comparators"}
		}
	}
	if f.Cost.AmpArea == 0 {
		components = append(components, "amplifiers")
	}
	return components
}

// hasIdealADCs reports whether outputs are read without rounding although more than their signs is needed.
func (f finished) hasIdealADCs() bool {
	return f.Array.ADCBits == 0 && f.Study.Measures() == spec.Accuracy
}

// passes reports whether a design that was only scored meets its target.
func (f finished) passes() bool {
	return f.hasGoal(&f.Tally) && f.finalProbe().Verdict == result.Passes
}

func (f finished) price() price {
	c := f.Details.Cost
	if c.Estimate == nil {
		return price{}
	}
	p := price{math.Inf(1), c.Area, c.Energy + c.PeripheryEnergy}
	if n := len(f.Details.Levels); n > 0 {
		p.levels = float64(n)
	}
	return p
}

// describeCost says what the chips take, and how long their reads need.
func (f finished) describeCost() result.Account {
	c := f.Details.Cost
	a := result.Account{
		Notes: []string{f.costNote()},
		Row: []result.Cell{
			result.Text("cells", fmt.Sprint(c.Cells)), result.Text("tiles", fmt.Sprint(c.Tiles)),
			result.Text("energy", units.Joule.Format(c.Energy)),
		},
		Columns: []result.Cell{
			result.Number("cells", units.None, float64(c.Cells)), result.Number("tiles", units.None, float64(c.Tiles)),
			result.Number("energy", units.Joule, c.Energy),
		},
	}
	if c.Estimate != nil {
		a.Notes = append(a.Notes, f.estimateNote())
		a.Design = []result.Cell{result.Text("Cost figures", f.costFigures())}
		a.Columns = append(a.Columns, result.Number("area", units.SquareMetre, c.Area),
			result.Number("latency", units.Second, c.Latency),
			result.Number("periphery_energy", units.Joule, c.PeripheryEnergy))
	}
	if c.SettlingTime == 0 {
		return a
	}
	a.Row = append(a.Row, result.Text("settling", units.Second.Format(c.SettlingTime)))
	a.Columns = append(a.Columns, result.Number("settling_time", units.Second, c.SettlingTime))
	needs := units.Second.Format(c.SettlingTime)
	if c.RoughSettling {
		needs = "roughly " + needs
	}
	needs = "A read needs " + needs + " to settle to " + units.Share.Format(crossbar.SettledWithin)
	if f.ReadTime >= c.SettlingTime {
		a.Notes = append(a.Notes, needs+".")
	} else {
		a.Caveats = []string{needs + ", but has only " + units.Second.Format(f.ReadTime) + "."}
	}
	return a
}

// words describes the cells that a design uses, against a dense array's. Dropped is the fraction of
// connections that were left out.
func (c cost) words(dropped float64) string {
	text := units.Count(c.Cells, "cell") + " in " + units.Count(c.Tiles, "tile")
	switch {
	case c.Cells < c.DenseCells:
		text += fmt.Sprintf(" (%s of a dense array's %s)",
			result.Percent(float64(c.Cells)/float64(c.DenseCells)), units.Count(c.DenseCells, "cell"))
	case dropped > 0:
		text += fmt.Sprintf(" (a dense array, with %s of its connections dropped)", result.Percent(dropped))
	}
	return text
}

func (f finished) costNote() string {
	c := f.Details.Cost
	text := fmt.Sprintf("It takes %s, and %s in the array for one %s",
		c.words(f.Tally.Dropped.Mean()), units.Joule.Format(c.Energy), f.aim.Task)
	if f.Network.Update != spec.Continuous {
		text += " at " + units.Second.Format(f.ReadTime) + " a read"
	}
	return text + "."
}

func (f finished) estimateNote() string {
	c := f.Details.Cost
	if c.Estimate == nil {
		return ""
	}
	area := units.SquareMetre.Format(c.Area)
	if len(c.AreaExcludes) > 0 {
		area += " without the " + units.List(c.AreaExcludes)
	}
	text := fmt.Sprintf("Estimates: an area of %s, and for one %s a latency of %s and %s in the periphery.",
		area, f.aim.Task, units.Second.Format(c.Latency), units.Joule.Format(c.PeripheryEnergy))
	if f.hasIdealADCs() && f.Cost.ADCEnergy == spec.PublishedCost(f.Array, f.Cost.Supply).ADCEnergy {
		text += " These are lower bounds: without crossbar.adc_bits, each ideal ADC is costed as a comparator."
	}
	return text
}

// costFigures states what the estimates rest on.
func (f finished) costFigures() string {
	c, adc := f.Cost, "a comparator"
	if f.Array.ADCBits > 0 {
		adc = fmt.Sprintf("an ADC of %d bits", f.Array.ADCBits)
	}
	adcArea := " of " + units.SquareMetre.Format(c.ADCArea) + ","
	if c.ADCArea == 0 {
		adcArea = ", whose area is left out, of"
	}
	text := fmt.Sprintf("cells of %s at F = %s; for each output of a tile, %s%s %s and %s",
		units.FeatureSquare.Format(c.CellArea), units.Metre.Format(c.FeatureSize), adc, adcArea,
		units.Joule.Format(c.ADCEnergy), units.Second.Format(c.ADCTime))
	if c.DACEnergy > 0 {
		text += "; " + units.Joule.Format(c.DACEnergy) + " for each row's DAC"
	}
	if c.AmpArea == 0 && c.AmpPower == 0 {
		return text + "; the amplifiers are left out"
	}
	return text + "; amplifiers of " + units.SquareMetre.Format(c.AmpArea) + " and " + units.Watt.Format(c.AmpPower)
}
