package pulse

import (
	"math"
	"testing"
)

func TestNonlinearityMatchesNeuroSimsTable(t *testing.T) {
	for label, a := range map[float64]float64{2.40: 0.499181, 4.88: 0.200303, -4.88: -0.200303} {
		if got := 1 / Bend(label); math.Abs(got-a) > 2e-6 {
			t.Errorf("label %g gives a = %.7f, want %g", label, got, a)
		}
	}
	for _, label := range []float64{0, 1e-6, 1e-3, 0.04, -0.63, MaxNonlinearity} {
		if got := Nonlinearity(Bend(label)); math.Abs(got-label) > 1e-9 {
			t.Errorf("label %g comes back as %g", label, got)
		}
	}
}

func TestBadParametersAreRefused(t *testing.T) {
	train := Train{Pulses: 10, Shape: Shape{1, 1}}
	for name, model := range map[string]Model{
		"no model":       nil,
		"empty VTEAM":    VTEAM{},
		"empty Yakopcic": Yakopcic{},
		"empty gap":      Gap{},
		"empty curve":    Curve{},
		"r_on too high":  VTEAM{2, 1, -1, 1, -1, 1, 1, 1, 1},
		"x_p of 1":       Yakopcic{1, 1, 1, 1, 1, 1, 1, 0, 0, 0},
		"NaN in a curve": Curve{GMax: math.NaN(), Up: train, Down: train},
		"threshold of 1": Curve{GMax: 1, Up: train, Down: train, Threshold: 1},
	} {
		if _, err := (Cell{Model: model}).Law(); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}

// The expected rate is the equation of Stanford's rram_v_1_0_0.va, whose γ0 is 16 for V < 0.
func TestGapRateUsesGamma0ForSetOnly(t *testing.T) {
	for _, c := range []struct{ gamma0, beta float64 }{{12, 0.8}, {16, 0.8}, {20, 0.8}, {40, 7}} {
		law, err := Gap{
			Min: 0.2e-9, Max: 1.7e-9, I0: 1e-3, Decay: 0.25e-9, V0: 0.25, Velocity: 10, Barrier: 0.6, Hop: 0.25e-9,
			Thickness: 12e-9, Gamma0: c.gamma0, Beta: c.beta, MinField: 1.4e9, Ambient: 298,
		}.Law()
		if err != nil {
			t.Fatal(err)
		}
		if expected := -16.8 / (16 - c.beta*0.008); math.Abs(law.Reset-expected) > 1e-12 {
			t.Errorf("%+v: the RESET threshold is %g V, expected %g V", c, law.Reset, expected)
		}
		for volts, gamma0 := range map[float64]float64{-1.5: 16, -1: 16, 1: c.gamma0, 1.5: c.gamma0} {
			for _, gap := range []float64{0.3, 1, 1.7} {
				gamma, kT, expected := gamma0-c.beta*gap*gap*gap, Boltzmann*298, 0.0
				if gamma*math.Abs(volts)/12e-9 >= 1.4e9 {
					expected = -1e10 * math.Exp(-0.6/kT) * math.Sinh(gamma*0.25/12*volts/kT)
				}
				if got := law.Rate(gap, volts, 0); math.Abs(got-expected) > 1e-9*math.Abs(expected) {
					t.Errorf("%+v at %g nm and %g V: the rate is %g, expected %g", c, gap, volts, got, expected)
				}
			}
		}
	}
}
