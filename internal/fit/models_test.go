package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hopbar/hopbar/device"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %g, want %g ± %g", what, got, want, tolerance)
	}
}

// loops returns bipolar sweeps of a cell that SETs at 1 V into a compliance of 100 µA, and RESETs from −0.8 V on.
func loops(seed uint64, noise float64, law func(volts float64) float64) string {
	rng, text := rand.New(rand.NewPCG(seed, 1)), "V (V),I (A)\n"
	for range 4 {
		off := 2e-6 * math.Exp(0.3*rng.NormFloat64())
		g := off
		for k := range 280 {
			volts := 1.4 * math.Asin(math.Sin(2*math.Pi*float64(k)/280)) / (math.Pi / 2)
			if volts > 1 {
				g = 8e-5
			} else if volts < -0.8 {
				g = max(off, 0.75*g)
			}
			amps := g*law(volts)*(1+noise*rng.NormFloat64()) + 2e-9*rng.NormFloat64()
			text += fmt.Sprintf("%.3f,%.5g\n", volts, min(amps, 1e-4))
		}
	}
	return text
}

func TestIVRecoversV0PastSwitchingAndCompliance(t *testing.T) {
	for seed, v0 := range []float64{0.2, 0.3, 0.43, 0.8, 1.5} {
		for _, noise := range []float64{0, 0.01, 0.04} {
			text := loops(uint64(seed), noise, func(v float64) float64 { return v0 * math.Sinh(v/v0) })
			if f, err := read(t, Options{IV: true}, "iv.csv", text); err != nil {
				t.Errorf("v0 %g, noise %g: %v", v0, noise, err)
			} else {
				near(t, fmt.Sprintf("with noise %g, the v0 of %s", noise, f.IV.Model), f.IV.V0, v0,
					(0.01+2*noise*v0)*v0)
			}
		}
	}
}

func TestIVKeepsTheSimplestLawThatFits(t *testing.T) {
	f, err := read(t, Options{IV: true}, "iv.csv", loops(1, 0.02, func(v float64) float64 { return v }))
	if err != nil || f.IV.Model != "linear" {
		t.Errorf("a resistor gives %+v, %v", f, err)
	}
	diode := func(v float64) float64 { return 0.6 * math.Expm1(v/0.6) }
	f, err = read(t, Options{IV: true, ReadVoltage: 0.5}, "iv.csv", loops(2, 0.01, diode))
	if err != nil || f.IV.Model != "table" {
		t.Fatalf("a diode gives %+v, %v", f, err)
	}
	law, err := device.NewIVTable(f.IV.Table, f.IV.Currents)
	if err != nil {
		t.Fatal(err)
	}
	for _, volts := range []float64{-0.45, -0.2, 0.1, 0.45} {
		got, _ := law.At(volts)
		near(t, fmt.Sprint("the table at ", volts), got/diode(volts), 1, 0.03)
	}
}

func TestIVRefusesWhatIsNoLaw(t *testing.T) {
	rng, noise, flat := rand.New(rand.NewPCG(3, 4)), "V,I\n", "V,I\n"
	for k := range 100 {
		noise += fmt.Sprintf("%g,%g\n", float64(k)/100, 1e-6*rng.NormFloat64())
		flat += fmt.Sprintf("%g,%g\n", float64(k)/100, 1e-4*(1+0.01*rng.NormFloat64()))
	}
	for _, text := range []string{noise, flat} {
		_, err := read(t, Options{IV: true}, "iv.csv", text)
		wantError(t, text, err, "sweep")
	}
}

// pulseTrains returns devices that take 64 pulses up and 64 down. Their a are 0.499181 and 0.200303, whose labels
// NeuroSim's tables give as 2.40 and 4.88.
func pulseTrains(devices int, step, read, spread float64, row func(device, pulse int, g float64) string) (text string) {
	rng := rand.New(rand.NewPCG(5, 6))
	for d := range devices {
		speed, x := math.Exp(spread*rng.NormFloat64()), 0.0
		for k := range 129 {
			text += row(d, k, 20+80*(x+read*rng.NormFloat64()))
			if k < 64 {
				x += (1/(1-math.Exp(-1/0.499181)) - x) * (1 - math.Exp(-speed/64/0.499181))
			} else {
				x += (1 - 1/(1-math.Exp(-1/0.200303)) - x) * (1 - math.Exp(-speed/64/0.200303))
			}
			x += step * rng.NormFloat64()
		}
	}
	return text
}

func TestPulsesRecoverTheCurveAndItsSpreads(t *testing.T) {
	plain := func(d, k int, g float64) string { return fmt.Sprintf("%d,%d,%.3f\n", d, k, g) }
	marked := func(d, k int, g float64) string {
		if k > 64 {
			return fmt.Sprintf("D%d,down,%d,%.3f\n", d, k-64, g)
		}
		return fmt.Sprintf("D%d,up,%d,%.3f\n", d, k, g)
	}
	for _, c := range []struct{ step, read, spread float64 }{{0, 0, 0}, {0.01, 0, 0}, {0, 0.02, 0.1},
		{0.01, 0.005, 0.15}} {
		for _, text := range []string{
			"device,pulse,G (uS)\n" + pulseTrains(30, c.step, c.read, c.spread, plain),
			"device,direction,pulse,G (uS)\n" + pulseTrains(30, c.step, c.read, c.spread, marked),
		} {
			f, err := read(t, Options{Pulses: true}, "pulses.csv", text)
			if err != nil {
				t.Errorf("%+v: %v", c, err)
				continue
			}
			p, name, slack := f.Pulse, fmt.Sprintf("%+v, %.9s: ", c, text), 0.01+15*c.step+c.spread
			near(t, name+"up", p.NonlinearityUp, 2.40, slack)
			near(t, name+"down", p.NonlinearityDown, -4.88, slack)
			near(t, name+"pulses", p.PulsesUp, 64, 0)
			near(t, name+"g_max", p.GMax, 100e-6, slack*10e-6)
			near(t, name+"step noise", p.StepNoise, c.step, 0.0015)
			near(t, name+"read noise", p.ReadNoise, c.read, 0.003)
			near(t, name+"spread", *p.DeviceSpread, c.spread, 0.05)
		}
	}
}

func TestPulsesRefuseOtherShapes(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for name, shape := range map[string]func(p float64) float64{
		"step":    func(p float64) float64 { return math.Floor(p + 0.5) },
		"sigmoid": func(p float64) float64 { return 1 / (1 + math.Exp(-16*(p-0.5))) },
		"flat":    func(float64) float64 { return 0.5 },
	} {
		text := "pulse,G (uS)\n"
		for k := range 81 {
			text += fmt.Sprintf("%d,%g\n", k, 10+90*shape(float64(k)/80)+rng.NormFloat64())
		}
		_, err := read(t, Options{Pulses: true}, "pulses.csv", text)
		wantError(t, name, err, "pulse curve")
	}
}

// bakes returns three levels of cells, of which each bake has its own. They age by the fraction that loss gives.
func bakes(seed uint64, speed func(celsius float64) float64, loss func(seconds float64) float64) string {
	rng := rand.New(rand.NewPCG(seed, 9))
	var text strings.Builder
	text.WriteString("level,T (°C),time (h),G (uS)\n")
	for _, celsius := range []float64{85, 125, 150} {
		for cell := range 60 {
			g := float64(20+cell%3*30) * (1 + 0.01*rng.NormFloat64())
			for _, hours := range []float64{0, 1, 3, 10, 30, 100, 300} {
				aged := g * (1 - loss(3600*hours*speed(celsius))) * (1 + 0.01*rng.NormFloat64())
				fmt.Fprintf(&text, "%d,%g,%g,%.4f\n", cell%3, celsius, hours, aged)
			}
		}
	}
	return text.String()
}

func arrhenius(energy float64) func(celsius float64) float64 {
	return func(celsius float64) float64 { return math.Exp(energy * 11604.5 * (1/358.15 - 1/(celsius+273.15))) }
}

func logLoss(seconds float64) float64 { return 0.02 * math.Log1p(seconds/100) }

func TestBakesRecoverTheActivationEnergy(t *testing.T) {
	stretched := func(seconds float64) float64 { return -0.5 * math.Expm1(-math.Sqrt(seconds/1e7)) }
	for seed, energy := range []float64{0.4, 1, 1.3} {
		for _, loss := range []func(float64) float64{logLoss, stretched} {
			f, err := read(t, Options{Temperature: "T"}, "bake.csv", bakes(uint64(seed), arrhenius(energy), loss))
			if err != nil {
				t.Errorf("%g eV: %v", energy, err)
				continue
			}
			near(t, "the energy", f.Energy, energy, 0.04)
			if f.Low > energy || f.High < energy || f.High-f.Low > 0.15 || f.Reference != 358.15 ||
				len(f.Groups) != 3*19 {
				t.Errorf("%g eV gives %+v and %d groups", energy, f.Bake, len(f.Groups))
			}
		}
	}
}

func TestBakesRefuseWhatIsNotArrhenius(t *testing.T) {
	kinked := func(celsius float64) float64 { return map[float64]float64{85: 1, 125: 6, 150: 400}[celsius] }
	for cause, text := range map[string]string{
		"one ageing curve":       bakes(1, arrhenius(1), func(float64) float64 { return 0 }),
		"heat speeds":            bakes(2, arrhenius(-0.2), logLoss),
		"does not describe":      bakes(3, kinked, logLoss),
		"--temperature-unit":     "level,T,time,G (uS)\n1,358,1,10\n",
		"it has 1 temperature":   "level,T,time,G (uS)\n1,85,1,10\n1,85,10,9\n",
		"the time of each read;": "level,T,G (uS)\n1,85,10\n",
	} {
		_, err := read(t, Options{Temperature: "T"}, "bake.csv", text)
		wantError(t, cause, err, cause)
	}
}

func TestPulsesSeePastTheEndsOfTheRange(t *testing.T) {
	rng, text := rand.New(rand.NewPCG(1, 1)), "device,G (uS)\n"
	for d := range 40 {
		for k, x := 0, 0.0; k <= 50; k++ {
			text += fmt.Sprintf("%d,%g\n", d, 10+90*x)
			x += (1/(1-math.Exp(-1/0.499181))-x)*(1-math.Exp(-1/(50*0.499181))) + 0.035*rng.NormFloat64()
			x = max(0, min(x, 1))
		}
	}
	f, err := read(t, Options{Pulses: true}, "pulses.csv", text)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the nonlinearity", f.Pulse.NonlinearityUp, 2.4, 0.3)
	near(t, "the step noise", f.Pulse.StepNoise, 0.035, 0.002)
}

func TestBoundsFromLifetimesHoldTheEnergy95TimesIn100(t *testing.T) {
	rng, held := rand.New(rand.NewPCG(1, 1)), 0.0
	for range 200 {
		text := "T (C),time to failure (h)\n"
		for k := range 12 {
			celsius := float64(125 + k%4*25)
			text += fmt.Sprintf("%g,%g\n", celsius, 1e5/arrhenius(1.1)(celsius)*math.Exp(0.2*rng.NormFloat64()))
		}
		f, err := read(t, Options{Temperature: "T"}, "life.csv", text)
		if err != nil {
			t.Fatal(err)
		}
		if f.Low < 1.1 && f.High > 1.1 {
			held++
		}
	}
	near(t, "the coverage", held/200, 0.95, 0.04)
}
