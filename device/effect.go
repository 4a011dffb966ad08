package device

import (
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/units"
)

// effects lists every effect, in the order in which they apply. The error budget, the report, the
// checks, the levels' moments and the programmer all work from this list.
func (d *Device) effects() []effect {
	return []effect{
		programmingError{},
		readAge{},
		d.Drift,
		d.Relaxation,
		flickerNoise(d.ReadNoise),
		d.Clamp,
		d.Stuck,
		d.Endurance,
		d.ReadNoise,
		nonlinearity{},
	}
}

// A purpose is what a cell draws random numbers for. Each effect has its own, so that turning one on or
// off leaves the others' draws as they were. The values are part of what a seed means: add new ones at the end.
type purpose uint64

const (
	forWriting purpose = iota
	forDrift
	forRelaxation
	forFaults
	forFlicker
	forWear
	forLevelMeans
)

// An effect is one way in which a cell differs from its level.
type effect interface {
	// category is the line of the error budget that the effect counts under.
	category() category
	validate(d *Device) error
	on(d *Device) bool
	// describe states an effect that is on, with its values, as a part of a sentence.
	describe(d *Device) string
	// remove turns the effect off. It must not write to d's slices, which others share.
	remove(d *Device)
}

// A change is an effect that moves a cell's conductance once, between its writing and its reads.
type change interface {
	effect
	// prepare works out what all cells of the model share, and returns the step that changes a row of them.
	prepare(m *Model) step
	// expect moves the moments of a level's cells as the step would at the design age.
	expect(d *Device, level *moments)
}

// A step sets or changes a row's conductances. Goroutines share one.
type step func(r *row)

// moments describe the cells of one level, in siemens.
type moments struct {
	target   float64
	written  float64 // root mean square, right after writing
	mean, sd float64 // after the changes so far
}

// A category is a line of the error budget and of the report.
type category struct{ name, title string }

// An Effect is one way in which a device is not ideal.
type Effect struct {
	Name        string // in an error budget, as in "faults"
	Title       string // for people, as in "Stuck cells"
	Description string // with its values
	Without     Device // the same device with only this effect turned off
}

// Effects lists the effects that are on. Those that an error budget counts together, such as drift and
// relaxation, make one entry.
func (d Device) Effects() []Effect {
	var list []Effect
	for _, e := range d.effects() {
		if !e.on(&d) {
			continue
		}
		c := e.category()
		i := slices.IndexFunc(list, func(other Effect) bool { return other.Name == c.name })
		if i < 0 {
			i, list = len(list), append(list, Effect{Name: c.name, Title: c.title, Without: d})
		}
		list[i].Description = strings.TrimPrefix(list[i].Description+"; "+e.describe(&d), "; ")
		e.remove(&list[i].Without)
	}
	return list
}

// Exact reports whether every cell is linear and has its target conductance at every read.
func (d Device) Exact() bool {
	return !d.Measured() && !slices.ContainsFunc(d.effects(), func(e effect) bool { return e.on(&d) })
}

// changes lists the changes that are on.
func (d *Device) changes() (list []change) {
	for _, e := range d.effects() {
		if c, ok := e.(change); ok && c.on(d) {
			list = append(list, c)
		}
	}
	return list
}

// A term is a value in a description, and the words that follow it.
type term struct {
	unit  units.Unit
	value float64
	words string
}

// terms writes out those that are not zero.
func terms(all ...term) (texts []string) {
	for _, t := range all {
		if t.value != 0 {
			texts = append(texts, t.unit.Format(t.value)+t.words)
		}
	}
	return texts
}
