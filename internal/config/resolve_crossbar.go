package config

import (
	"fmt"

	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

func (r *resolver) array() {
	a := &r.Array
	if a.Loop.Duration == 0 {
		a.Loop.Duration = 10 * a.Loop.Tau
	}
	r.refuse(a.Loop.Duration > 1e4*a.Loop.Tau, "crossbar.t_stop", "this is more than 10,000 time constants")
	r.cost()
	r.resolveWires()
	r.timing()
	r.fail("crossbar.tile.cols", a.Validate())
}

// cost fills in the figures that were not given.
func (r *resolver) cost() {
	c := &r.Cost
	standard := spec.PublishedCost(r.Array, c.Supply)
	if r.node != 0 {
		standard.FeatureSize = wireTable()[r.node].width
	}
	r.applyLegacyCost(&standard)
	if r.Array.Wires.Access > 0 || r.Write.On() && r.Write.Scheme == write.OneT1R {
		standard.CellArea = spec.CellWithTransistor
	}
	for _, figure := range []struct {
		own      *float64
		standard float64
	}{
		{&c.FeatureSize, standard.FeatureSize}, {&c.CellArea, standard.CellArea}, {&c.ADCArea, standard.ADCArea},
		{&c.ADCEnergy, standard.ADCEnergy}, {&c.ADCTime, standard.ADCTime}, {&c.DACEnergy, standard.DACEnergy},
	} {
		if *figure.own == published {
			*figure.own = figure.standard
		}
	}
}

// resolveWires sets the segment resistances that were not given, from the node's wire and the cell pitch.
func (r *resolver) resolveWires() {
	if r.node == 0 {
		return
	}
	wire, pitch := wireTable()[r.node], r.Cost.ComputeCellPitch()
	if pitch < wire.width && !r.file.provenance.Replay {
		r.fail("crossbar.node", fmt.Errorf("cost.cell_area and cost.feature_size give a cell pitch of %s, which is "+
			"less than the %s wire width of the %d nm node; raise them, or replace the node by r_row and r_col",
			units.Metre.Format(pitch), units.Metre.Format(wire.width), r.node))
	}
	resistance := wire.resistance * (pitch / (2 * wire.width))
	if r.given("crossbar.r_row") == nil {
		r.Array.Wires.Row = resistance
	}
	if r.given("crossbar.r_col") == nil {
		r.Array.Wires.Col = resistance
	}
}

// timing gives the array what it needs to know how far a read settles.
func (r *resolver) timing() {
	t := &r.Array.Timing
	if !t.Active() {
		return
	}
	t.ReadTime, t.Capacitance = r.ReadTime, r.lineCapacitance*r.Cost.ComputeCellPitch()
	r.refuse(r.Network.Update == spec.Continuous, "crossbar.amp_bandwidth",
		"a continuous loop has no reads to settle; crossbar.tau sets its speed")
}
