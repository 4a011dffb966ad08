package config

import (
	"math"
	"strings"
	"testing"
)

func TestOneCellPitchSetsResistanceCapacitanceAndArea(t *testing.T) {
	// NeuroSim 1.4's wire at 45 nm is 80 × 136 nm, with a barrier of 5 nm on three sides and 2.37e-8 Ω·m.
	const ohmsPerMetre, faradsPerMetre, cellCount = 2.37e-8 / (80*136 - 5*(80+2*136)) * 1e18, 0.2e-9, 8192
	const array = "crossbar: {node: 45nm, amp_bandwidth: 1GHz"
	for text, expectedPitch := range map[string]float64{
		array + "}":                                                160e-9,
		array + ", r_col: 3}":                                      160e-9,
		array + ", r_access: 1k}":                                  320e-9,
		array + "}\ncost: {cell_area: 100F2}":                      800e-9,
		array + "}\ncost: {feature_size: 200nm}":                   400e-9,
		array + "}\ndevice: {from: epiram}\nwrite: {scheme: 1t1r}": 320e-9,
		array + "}\ndevice: {from: epiram}\nwrite: {scheme: v/2}":  160e-9,
	} {
		p := parse(t, ".", text).Point(0)
		estimate, err := p.Estimate(1)
		if err != nil {
			t.Fatal(err)
		}
		for quantity, pitch := range map[string]float64{
			"resistance":  p.Array.Wires.Row / ohmsPerMetre,
			"capacitance": p.Array.Timing.Capacitance / faradsPerMetre,
			"area":        math.Sqrt(estimate.Area / cellCount),
		} {
			if math.Abs(pitch/expectedPitch-1) > 0.0005/0.416 { // the table has three decimals
				t.Errorf("%s: the %s implies a pitch of %g m, expected %g m", text, quantity, pitch, expectedPitch)
			}
		}
	}
}

func TestSearchOverBothResistancesKeepsTheNodesPitch(t *testing.T) {
	p := parse(t, ".", "crossbar: {node: 45nm}\nstudy: {kind: limit, vary: 'crossbar.r_row,crossbar.r_col', "+
		"range: [1, 10]}").Point(0)
	if pitch := p.Cost.ComputeCellPitch(); pitch != 160e-9 {
		t.Errorf("the pitch is %g m", pitch)
	}
}

func TestPitchBelowTheWireWidthIsRefused(t *testing.T) {
	_, err := Parse("study", []byte("crossbar: {node: 7nm}\ncost: {feature_size: 7nm}"), nil)
	if err == nil || !strings.Contains(err.Error(), "pitch of 14 nm, which is less than the 20 nm wire width") {
		t.Errorf("got %v", err)
	}
}
