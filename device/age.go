package device

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/units"
)

// Boltzmann is Boltzmann's constant, in electronvolts per kelvin.
const Boltzmann = 8.617333262e-5

// Temperature speeds up or slows down all ageing, by the Arrhenius law.
type Temperature struct {
	Operating        float64 // kelvin; zero for the reference temperature
	Reference        float64 // kelvin, at which the device's formulas and measurements hold
	ActivationEnergy float64 // electronvolts
}

// Acceleration is how many seconds at the reference temperature age a cell as much as one second at the
// operating temperature does: exp(Ea/k·(1/Reference − 1/Operating)).
func (t Temperature) Acceleration() float64 {
	if t.Operating == 0 || t.ActivationEnergy == 0 {
		return 1
	}
	return math.Exp(t.ActivationEnergy / Boltzmann * (1/t.Reference - 1/t.Operating))
}

// Validate returns an error if the acceleration cannot be computed.
func (t Temperature) Validate() error {
	if err := notNegative("the temperature", t.Operating, t.Reference, t.ActivationEnergy); err != nil {
		return err
	}
	if factor := t.Acceleration(); !(factor > 1e-100 && factor < 1e100) {
		return errors.New("the temperature is too far from the reference temperature for this activation energy")
	}
	return nil
}

// atReference returns the age at the reference temperature that is equivalent to one at the operating temperature.
func (d *Device) atReference(age float64) float64 { return age * d.Temperature.Acceleration() }

// sameAge allows for the rounding of an age that was converted between temperatures.
func sameAge(a, b float64) bool { return math.Abs(a-b) <= 1e-12*max(a, b) }

func ageing() category { return category{"ageing", "Ageing"} }

// Ages reports whether cells depend on Age.
func (d Device) Ages() bool {
	return len(d.Times()) > 1 || flickerNoise(d.ReadNoise).on(&d) ||
		slices.ContainsFunc(d.changes(), func(c change) bool { return c.category() == ageing() })
}

// Times lists, in rising order, the ages at which the device's error was measured. Like Age, they
// are at the operating temperature: where that ages cells twice as fast, they are half as long.
func (d Device) Times() []float64 {
	var times []float64
	for _, curve := range d.Variation.ByAge {
		times = append(times, curve.Age)
	}
	for _, level := range d.Listed {
		for _, reads := range level.Reads {
			times = append(times, reads.Age)
		}
	}
	slices.Sort(times)
	times = slices.Compact(times)
	for i := range times {
		times[i] /= d.Temperature.Acceleration()
	}
	return times
}

// TimeFor returns the one of Times that stands for an age: the first that is not earlier.
// A device that was not measured gives the age itself.
func (d Device) TimeFor(age float64) (float64, error) {
	times := d.Times()
	if len(times) == 0 {
		return age, nil
	}
	// Cells that are kept cooler than they were measured may still be read as early.
	earliest := min(times[0], d.atReference(times[0]))
	if i, _ := slices.BinarySearch(times, age*(1-1e-12)); i < len(times) && age >= earliest*(1-1e-12) {
		return times[i], nil
	}
	if len(times) == 1 && times[0] == 0 {
		return 0, errors.New("this device was measured without read times, so it has no age to choose")
	}
	return 0, fmt.Errorf("an age of %s is outside the measured range, from %s to %s", d.DescribeAge(age),
		units.Second.Format(d.atReference(times[0])), units.Second.Format(d.atReference(times[len(times)-1])))
}

// WritingAge returns the age that stands for the time of writing. It is 0 unless the device was measured. Then it is
// the earliest of Times at which every level that can be used at Age has enough cells.
func (d Device) WritingAge() float64 {
	readTime, err := d.TimeFor(d.Age)
	if err != nil {
		return d.Age // Prepare reports the error
	}
	for _, age := range d.Times() {
		isMissing := func(l Level) bool { return d.hasEnoughCells(l, readTime) && !d.hasEnoughCells(l, age) }
		if !slices.ContainsFunc(d.Listed, isMissing) {
			return age
		}
	}
	return 0
}

func (d *Device) hasEnoughCells(l Level, age float64) bool {
	return len(l.at(d.atReference(age))) >= max(d.MinCells, 2)
}

// DescribeAge writes an age with its temperature, and its equivalent at the reference temperature.
func (d Device) DescribeAge(age float64) string {
	t := d.Temperature
	if t.Acceleration() == 1 {
		return units.Second.Format(age)
	}
	return fmt.Sprintf("%s at %s (equal to %s at %s)", units.Second.Format(age), units.Kelvin.Format(t.Operating),
		units.Second.Format(d.atReference(age)), units.Kelvin.Format(t.Reference))
}

// readAge is the ageing of a device that was measured at several times: its cells come from a later measurement.
type readAge struct{}

func (readAge) category() category { return ageing() }

func (readAge) validate(d *Device) error {
	return cmp.Or(d.Temperature.Validate(), notNegative("the age", d.Age, d.DesignAge))
}

func (readAge) on(d *Device) bool {
	times := d.Times()
	return len(times) > 1 && d.Age > times[0] && !sameAge(d.Age, times[0])
}

func (readAge) describe(d *Device) string { return "as measured, at an age of " + d.DescribeAge(d.Age) }

func (readAge) remove(d *Device) {
	earliest := d.Times()[0]
	d.Age, d.DesignAge = earliest, earliest
}
