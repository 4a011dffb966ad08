package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// A Bake is a fitted activation energy, in eV, with its 95% bounds.
type Bake struct {
	Energy    float64 `json:"activation_energy"`
	Low       float64 `json:"activation_energy_low"`
	High      float64 `json:"activation_energy_high"`
	Reference float64 `json:"reference_temperature"` // kelvins: the coolest bake, at which the levels' times hold
	Residual  float64 `json:"residual"`              // RMS, as a fraction of the change or of the lifetime
}

func (b *Bake) energyYAML() string {
	return fmt.Sprintf(" %.4geV # 95%% bounds: %.4g to %.4g eV", b.Energy, b.Low, b.High)
}

// bakeTolerance is the residual, as a fraction of the change, that needs no noise to excuse it.
const bakeTolerance = 0.1

func (f *Fit) fitBake(sources []table.Source) error {
	r, err := f.readSeries(sources)
	if errors.Is(err, errLifetimes) {
		return f.fitLifetimes(sources)
	} else if err != nil {
		return err
	}
	if slices.ContainsFunc(r.series, func(s *series) bool { return len(s.time) < len(s.g) }) {
		return f.refuse("a bake needs the time of each read; give its column as --time")
	}
	r.settleTemperatures()
	r.settleTimes(10)
	what := "Mean conductance"
	m, err := r.fitEnergy(meanOf)
	if err != nil { // some cells spread out while their mean stays
		var spreadErr error
		if m, spreadErr = r.fitEnergy(deviationOf); spreadErr != nil || f.Residual > bakeTolerance {
			return err
		}
		what = "Standard deviation"
		f.note("The levels' means give no activation energy, so it is fitted to their standard deviations.")
	}
	f.Charts = m.charts(m.arrhenius(f.Energy), what)
	f.describeBake(m.kelvins, "change")
	r.ageAtReference(m)
	if !r.describeLevels() {
		f.Groups = nil
		f.note("There are no two levels of %d cells, so the device file holds only the activation energy.",
			f.options.MinCells)
		return nil
	}
	f.note("The levels' times are those at %s that age the cells as much as their bakes did.",
		units.Kelvin.Format(f.Reference))
	f.remarkOnLevels()
	return nil
}

func (f *Fit) describeBake(kelvins []float64, whole string) {
	hottest := slices.Max(kelvins)
	speed := f.computeAcceleration(hottest)
	f.Finding = fmt.Sprintf("The activation energy is %.3f eV, with 95%% bounds of %.3f to %.3f eV: %s ages the cells "+
		"%s times as fast as %s. The residual is %s of the %s, over %s.",
		f.Energy, f.Low, f.High, units.Kelvin.Format(hottest), units.None.Format(speed),
		units.Kelvin.Format(f.Reference), percent(f.Residual), whole, units.Count(len(kelvins), "temperature"))
	if len(kelvins) == 2 {
		f.note("Two temperatures cannot show whether Arrhenius holds; a third would.")
	}
}

// fitEnergy fits one statistic of the cells, and sets the fit's Bake unless Arrhenius does not describe it.
func (r *reading) fitEnergy(statistic func([]float64) (value, stdErr float64)) (*master, error) {
	const mostBakes = 20
	m := newMaster(r.series, statistic, func(int) bool { return true })
	if len(m.kelvins) < 2 || len(m.kelvins) > mostBakes || len(m.levels) == 0 {
		return nil, r.refuse("an activation energy needs from 2 to %d temperatures, each with reads at two times "+
			"or more "+
			"after 0 s; it has %s", mostBakes, units.Count(len(m.kelvins), "temperature"))
	}
	b := &Bake{Energy: roundToDigits(m.fit(), 4), Reference: m.kelvins[0]}
	_, free := m.size()
	residual, noise := math.Sqrt(m.cost(b.Energy)/float64(free)), m.noise()
	b.Residual = residual / m.change()
	if factor := m.departure(b.Energy, noise); factor > 2 {
		return nil, r.refuse("Arrhenius does not describe these bakes: one ages %.1f times as fast or as slowly "+
			"as the best "+
			"activation energy, %.2f eV, has it. Fit the cooler bakes alone, with --where for each", factor, b.Energy)
	}
	if !(b.Residual < 2*bakeTolerance) || b.Residual > bakeTolerance && residual > 2*noise {
		return nil, r.refuse("the bakes do not lie on one ageing curve, whatever the activation energy: the cells " +
			"do not age beyond their noise, or age differently at each temperature")
	}
	b.Low, b.High = m.bounds(b.Energy)
	half := r.samplingError(m, statistic, b.Energy)
	b.Low, b.High = min(b.Low, b.Energy-half), max(b.High, b.Energy+half)
	if b.Low <= 0 || b.High >= mostEnergy {
		return nil, r.refuse("the bakes do not show that heat speeds ageing up at one rate: the activation energy "+
			"could be anything from %.2f to %.2f eV", b.Low, b.High)
	}
	r.Bake = b
	return m, nil
}

// noise is the RMS standard error of the points.
func (m *master) noise() float64 {
	var errs []float64
	for _, p := range slices.Concat(m.levels...) {
		errs = append(errs, p.stdErr)
	}
	return computeRMS(errs)
}

// samplingError returns the half-width of the energy's 95% interval by a jackknife over the cells. The same
// cells are read at each time, so their errors do not show in the residual.
func (r *reading) samplingError(m *master, statistic func([]float64) (value, stdErr float64), energy float64) float64 {
	const parts = 8
	var energies []float64
	for part := 0; part < parts && m.noise() > 0; part++ {
		rest := newMaster(r.series, statistic, func(k int) bool { return k%parts != part })
		if rest.form = m.form; len(rest.levels) == len(m.levels) {
			energies = append(energies, minimize(energy-0.3, energy+0.3, 4, rest.cost))
		}
	}
	if len(energies) < 2 {
		return 0
	}
	return student(parts-1) * math.Sqrt((parts-1)*stat.PopVariance(energies, nil))
}

// departure returns the largest factor between a bake's own speed and that of Arrhenius, or 1 if noise explains it.
func (m *master) departure(energy, noise float64) float64 {
	points, free := m.size()
	extra := len(m.kelvins) - 2
	if extra == 0 || free <= extra {
		return 1
	}
	shifts := m.arrhenius(energy)
	own := m.freeShifts(shifts)
	gain, left := (m.squares(shifts)-m.squares(own))/float64(extra), m.squares(own)/float64(free-extra)
	// A bake's cells keep their sampling error from read to read.
	reads := float64(points) / float64(len(m.kelvins)*len(m.levels))
	if gain < 12*max(left, reads*noise*noise) {
		return 1
	}
	floats.Sub(own, shifts)
	return math.Exp(floats.Max(own) - floats.Min(own))
}

// ageAtReference gives each read the time at the coolest bake that ages a cell as much, and keeps the conditions
// as they were measured. The times are rounded up, because the simulator takes the first that is not earlier.
func (r *reading) ageAtReference(m *master) {
	for _, kelvin := range m.kelvins {
		var groups []Group
		for _, s := range r.series {
			if len(s.g) > 0 {
				groups = append(groups, s.groupReads(kelvin)...)
			}
		}
		sortByAge(groups)
		r.bakeConditions = append(r.bakeConditions, groupByAge(kelvin, groups)...)
	}
	for _, s := range r.series {
		for k, t := range s.time {
			if t > 0 && s.kelvin[k] != r.Reference {
				age := t * r.computeAcceleration(s.kelvin[k])
				step := math.Pow10(int(math.Floor(math.Log10(age))) - 3)
				s.time[k] = min(roundToDigits(math.Ceil(age/step)*step, 4), maxAge)
			}
		}
	}
}

// computeAcceleration returns how many times as fast as at the reference temperature the simulator ages a cell.
func (b *Bake) computeAcceleration(kelvin float64) float64 {
	return device.Temperature{Operating: kelvin, Reference: b.Reference, ActivationEnergy: b.Energy}.Acceleration()
}

func (m *master) charts(shifts []float64, what string) []result.Chart {
	data, residuals := make([]result.Series, len(m.kelvins)), make([]result.Series, len(m.kelvins))
	for bake, kelvin := range m.kelvins {
		data[bake], residuals[bake] = result.Series{Name: units.Kelvin.Format(kelvin),
			Dots: true}, result.Series{Dots: true}
	}
	var curves []result.Series
	for _, points := range m.levels {
		at, x := m.curve(points, shifts)
		for k, p := range points {
			dots, away := &data[p.bake], &residuals[p.bake]
			dots.X, dots.Y = append(dots.X, math.Exp(x[k])), append(dots.Y, p.value)
			away.X, away.Y = dots.X, append(away.Y, (p.value-at(x[k]))/m.change())
		}
		curve := result.Series{Bare: true}
		for _, lnTime := range floats.Span(make([]float64, 70), floats.Min(x), floats.Max(x)) {
			curve.X, curve.Y = append(curve.X, math.Exp(lnTime)), append(curve.Y, at(lnTime))
		}
		curves = append(curves, curve)
	}
	curves[0].Name = "model"
	x := result.Axis{Label: "Equivalent time at " + units.Kelvin.Format(m.kelvins[0]), Unit: units.Second, Log: true}
	return []result.Chart{
		{X: x, Y: result.Axis{Label: what, Unit: units.Siemens}, Series: append(data, curves...)},
		residualChart(x, "Residual, of the change", residuals...),
	}
}
