// Package device models one memristor: its levels, and how a programmed cell comes to differ from them.
//
// A [Device] is the description, [Device.Prepare] checks it and works out its levels, and
// [Model.Programmer] draws the cells of one chip. A cell is written, and the effects then apply in this order:
// drift, relaxation, 1/f noise, clamp, stuck cells, endurance, read noise, I-V law.
// [Device.Effects] lists those that are on.
//
// Quantities are SI: siemens, volts, seconds and kelvin.
package device

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/device/pulse"
)

// MaxLevels is the most levels that a device may have.
const MaxLevels = 65536

// A Device describes a kind of memristor. What is left zero is ideal.
type Device struct {
	GMin, GMax float64
	// Count is how many levels are used: that many of Listed, or else spaced from GMin to GMax.
	// Zero means all of Listed or, without a list, any conductance.
	Count   int
	Spacing Spacing
	Listed  []Level
	// MinCells is how many samples a measured level needs in order to be used.
	MinCells int
	// Range is the conductances for which the formulas hold. They take x as G over its top.
	// Zero means from GMin to GMax.
	Range    [2]float64
	Validity Validity `json:",omitzero"`

	Pulse       pulse.Cell `json:"-"` // how pulses move a cell; its Model is nil if that is not known
	Variation   Variation
	WriteVerify WriteVerify
	Drift       Drift
	Relaxation  Relaxation
	Clamp       Clamp `json:",omitzero"`
	Stuck       Stuck
	Endurance   Endurance `json:",omitzero"`
	ReadNoise   ReadNoise
	IV          IV // nil for a linear cell
	// ReadVoltage is the signed voltage at which a tester read the levels; zero if that is not known. The conductances
	// here are slopes at 0 V all the same: the tester reads TesterFactor times as much.
	ReadVoltage float64 `json:",omitzero"`

	Age         float64     // at which cells are read
	DesignAge   float64     // for which levels are chosen and weights rounded
	Temperature Temperature `json:",omitzero"` // at which cells age

	noSpread bool // whether each measured cell is at its level's mean
}

// Measured reports whether the cells are drawn from samples.
func (d Device) Measured() bool { return len(d.Listed) > 0 && len(d.Listed[0].Reads) > 0 }

// top is the conductance at which the formulas' x is 1.
func (d *Device) top() float64 {
	if d.Range[1] > 0 {
		return d.Range[1]
	}
	return d.GMax
}

// clone returns a copy that shares no memory with the caller's slices.
func (d Device) clone() Device {
	d.Variation = d.Variation.clone()
	d.Listed = slices.Clone(d.Listed)
	for k := range d.Listed {
		reads := slices.Clone(d.Listed[k].Reads)
		for i := range reads {
			reads[i].G = slices.Clone(reads[i].G)
		}
		d.Listed[k].Reads = reads
	}
	return d
}

func (d *Device) validate() error {
	if err := notNegative("the range of conductances", d.GMin, d.GMax, d.Range[0], d.Range[1]); err != nil {
		return err
	}
	switch {
	case d.GMin >= d.GMax:
		return fmt.Errorf("the lowest conductance, %g S, is not below the highest, %g S", d.GMin, d.GMax)
	case d.Count == 1 || d.Count < 0 || max(d.Count, len(d.Listed)) > MaxLevels:
		return fmt.Errorf("a device has from 2 to %d levels, not %d", MaxLevels, max(d.Count, len(d.Listed)))
	case d.Spacing < Conductance || d.Spacing > Log:
		return fmt.Errorf("there is no spacing %d", d.Spacing)
	case d.GMin == 0 && len(d.Listed) == 0 && d.Spacing != Conductance:
		return errors.New("levels spaced in resistance or in the logarithm need a lowest conductance above zero")
	case d.Range[1] > 0 && (d.GMin < d.Range[0]*(1-1e-9) || d.GMax > d.Range[1]*(1+1e-9)):
		return fmt.Errorf("this device's model holds from %.4g to %.4g µS, not from %.4g to %.4g µS",
			d.Range[0]*1e6, d.Range[1]*1e6, d.GMin*1e6, d.GMax*1e6)
	}
	for _, level := range d.Listed {
		if err := level.validate(d.Measured()); err != nil {
			return fmt.Errorf("level %q: %w", level.Label, err)
		}
	}
	for _, e := range d.effects() {
		if err := e.validate(d); err != nil {
			return err
		}
	}
	return nil
}

func notNegative(what string, values ...float64) error {
	for _, x := range values {
		if x < 0 {
			return fmt.Errorf("%s must not have a negative value, but has %g", what, x)
		}
	}
	return finite(what, values...)
}

func finite(what string, values ...float64) error {
	for _, x := range values {
		if math.IsNaN(x) || math.IsInf(x, 0) {
			return fmt.Errorf("%s must have finite values, but has %g", what, x)
		}
	}
	return nil
}
