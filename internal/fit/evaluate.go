package fit

import (
	"cmp"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// evaluate simulates the device of the written file at the measured points. It sets the fit's residuals, and the
// finding and charts that state them.
func (f *Fit) evaluate(d device.Device) error {
	switch {
	case f.IV != nil:
		f.evaluateIV(d)
	case f.Pulse != nil:
		return f.evaluatePulses(d)
	case f.storesCells:
		f.evaluateLevels(d)
	}
	return nil
}

// A readCondition is the cells that were read at one temperature and time.
type readCondition struct {
	kelvin, age float64 // the temperature is 0 for the device's reference temperature
	groups      []Group
}

// groupByAge returns one condition for each age of the groups, which are sorted by age.
func groupByAge(kelvin float64, groups []Group) (conditions []readCondition) {
	for first, k := 0, 1; k <= len(groups); k++ {
		if k == len(groups) || groups[k].Age != groups[first].Age {
			conditions, first = append(conditions, readCondition{kelvin, groups[first].Age, groups[first:k]}), k
		}
	}
	return conditions
}

// evaluateLevels compares each usable level's simulated mean current with the measured one, at each condition.
func (f *Fit) evaluateLevels(d device.Device) {
	conditions, where := f.bakeConditions, " at each bake's temperature and times"
	if f.Bake == nil {
		conditions, where = groupByAge(0, f.Groups), ""
	}
	var residuals []float64
	for _, c := range conditions {
		d.Temperature.Operating, d.Age, d.DesignAge = c.kelvin, c.age, c.age
		model, err := d.PrepareAll()
		if err != nil {
			continue // fewer than two levels are usable at this age
		}
		means := map[string]float64{}
		for _, s := range model.States {
			means[s.Label] = s.Mean
		}
		for _, g := range c.groups {
			if mean, usable := means[g.Label]; usable {
				residuals = append(residuals, mean/f.computeMeanSlope(g, d)-1)
			}
		}
	}
	if residuals == nil {
		f.note("No two of these levels are usable in the device file; check its min_cells, use, g_min and g_max.")
		return
	}
	if f.ReadVoltage != 0 && f.Bake == nil {
		where = " at " + units.Volt.Format(f.ReadVoltage)
	}
	f.LevelResidual = new(computeRMS(residuals))
	f.note("The residual of the levels' simulated mean currents%s is %s RMS.", where, percent(*f.LevelResidual))
}

// computeMeanSlope returns the mean over a group's cells of I/f(V): the G at which the law gives their current.
func (f *Fit) computeMeanSlope(g Group, d device.Device) (siemens float64) {
	for _, e := range f.splitByVoltage(g) {
		siemens += floats.Sum(e.cells) / d.ChordFactor(cmp.Or(e.volts, d.ReadVoltage))
	}
	return siemens / float64(len(g.Cells))
}
