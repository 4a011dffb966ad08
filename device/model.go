package device

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/internal/units"
)

// A State is a level in use.
type State struct {
	Label    string
	Target   float64 // what is written; for a measured level, the mean of its earliest read
	Mean, SD float64 // what a designer expects at the design age, without stuck cells and the noise between reads

	ownSD                  float64
	samples, designSamples []float64    // of a measured level, at the device's age and design age
	reweighting            *reweighting // of samples; nil if all are equally likely
}

// A Model is a checked Device with its levels worked out. It must not be changed, and goroutines may share one.
type Model struct {
	Device
	States []State // in rising order of Mean; nil if any conductance can be programmed

	write    step
	steps    []step // of the changes that follow writing
	prepared int    // states that the steps have tables for

	atDesignAge func() *Model // computed once, because every chip that calibrates asks for it
}

func newModel(d Device, states []State) *Model {
	m := &Model{Device: d, States: states, prepared: len(states)}
	m.write, m.atDesignAge = m.writer().prepare(m), sync.OnceValue(m.newAtDesignAge)
	for _, c := range m.changes() {
		m.steps = append(m.steps, c.prepare(m))
	}
	return m
}

// Prepare checks the device and works out its levels.
func (d Device) Prepare() (*Model, error) {
	err := d.validate()
	if err != nil {
		return nil, err
	}
	d = d.clone()
	for _, age := range []*float64{&d.Age, &d.DesignAge} {
		if *age, err = d.TimeFor(*age); err != nil {
			return nil, err
		}
	}
	if len(d.Listed) == 0 && d.Count == 0 {
		return newModel(d, nil), nil
	}
	states := d.usableStates()
	if need := max(d.Count, 2); len(states) < need {
		return nil, fmt.Errorf("%d levels are needed, but the device has %d that can be used", need, len(states))
	}
	low, high := states[0].Mean, states[len(states)-1].Mean
	if low == high {
		return nil, fmt.Errorf("all levels have the same mean conductance at %s", units.Second.Format(d.DesignAge))
	}
	if d.Measured() {
		d.GMin, d.GMax = max(low, 0), high
	}
	m := newModel(d, states)
	if d.Count > 0 && d.Count < len(states) {
		return m.Using(m.NearestEven(d.Count)), nil
	}
	return m, nil
}

// PrepareAll is Prepare with every usable listed level, whatever the Count.
func (d Device) PrepareAll() (*Model, error) {
	d.Count = 0
	return d.Prepare()
}

func (d *Device) usableStates() []State {
	levels := d.Listed
	if len(levels) == 0 {
		for k, g := range d.Spacing.Levels(d.GMin, d.GMax, d.Count) {
			levels = append(levels, Level{Label: strconv.Itoa(k), G: g})
		}
	}
	states, changes := make([]State, 0, len(levels)), d.changes()
	for _, level := range levels {
		s := State{Label: level.Label, Target: level.G, ownSD: level.SD}
		if d.Measured() {
			s.samples, s.designSamples = level.at(d.atReference(d.Age)), level.at(d.atReference(d.DesignAge))
			if !d.hasEnoughCells(level, d.Age) || !d.hasEnoughCells(level, d.DesignAge) {
				continue
			}
			earliest := slices.MinFunc(level.Reads, func(a, b Reads) int { return cmp.Compare(a.Age, b.Age) })
			s.Target = stat.Mean(earliest.G, nil)
		}
		if d.expect(&s, changes); !d.Measured() || max(s.Mean, 0) >= d.GMin && s.Mean <= d.GMax {
			states = append(states, s)
		}
	}
	return sortStates(states)
}

// expect sets a state's mean and standard deviation, by following its moments through writing and the changes.
func (d *Device) expect(s *State, changes []change) {
	mean, sd := d.writer().expect(d, s)
	level := moments{target: s.Target, written: math.Hypot(mean, sd), mean: mean, sd: sd}
	for _, c := range changes {
		c.expect(d, &level)
	}
	s.Mean, s.SD = level.mean, level.sd
}

func sortStates(states []State) []State {
	slices.SortStableFunc(states, func(a, b State) int { return cmp.Compare(a.Mean, b.Mean) })
	return states
}

// Using returns the model with only the states whose index is given. An index that names no state is left out.
func (m *Model) Using(indices []int) *Model {
	var states []State
	for _, i := range slices.Compact(slices.Sorted(slices.Values(indices))) {
		if i >= 0 && i < len(m.States) {
			states = append(states, m.States[i])
		}
	}
	d := m.Device
	d.Count = len(states)
	return newModel(d, states)
}

// AtDesignAge returns the model whose chips have the same cells, read at the design age.
func (m *Model) AtDesignAge() *Model {
	if m.Age == m.DesignAge || m.atDesignAge == nil {
		return m
	}
	return m.atDesignAge()
}

func (m *Model) newAtDesignAge() *Model {
	d, states := m.Device, slices.Clone(m.States)
	d.Age = d.DesignAge
	for k := range states {
		states[k].samples, states[k].reweighting = states[k].designSamples, nil
	}
	return newModel(d, states)
}

// AtReadAge returns the same levels with the means and standard deviations that they have at Age, in rising order.
func (m *Model) AtReadAge() *Model {
	if m.Age == m.DesignAge {
		return m
	}
	d, states := m.Device, slices.Clone(m.States)
	d.DesignAge = d.Age
	changes := d.changes()
	for k := range states {
		states[k].designSamples = states[k].samples
		d.expect(&states[k], changes)
	}
	return newModel(d, sortStates(states))
}

// Expected returns the model as a designer knows it: each cell at its level's mean, and faults only if they are known.
func (m *Model) Expected() *Model {
	d := Device{GMin: m.GMin, GMax: m.GMax, Count: len(m.States)}
	if m.Stuck.Known {
		d.Stuck, d.Endurance = m.Stuck, m.Endurance
	}
	var states []State
	for _, s := range m.States {
		states = append(states, State{Label: s.Label, Target: s.Mean, Mean: s.Mean})
	}
	return newModel(d, states)
}
