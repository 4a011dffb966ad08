package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/device/pulse"
)

// makeTrain returns the microsiemens before and after each pulse of an exponential train.
func makeTrain(start, end, bend float64, pulseCount int) (g []float64) {
	for k := range pulseCount + 1 {
		g = append(g, start+(end-start)*math.Expm1(-bend*float64(k)/float64(pulseCount))/math.Expm1(-bend))
	}
	return g
}

// integrateTrain returns the microsiemens before and after each usual pulse, by Euler steps of the device's rate.
func integrateTrain(t *testing.T, d device.Device, start float64, pulseCount int, shape pulse.Shape) []float64 {
	t.Helper()
	const stepCount = 200
	law, err := d.Pulse.Law()
	if err != nil {
		t.Fatal(err)
	}
	state := max(0, min(law.State(start/1e6), 1))
	g := []float64{1e6 * law.Conductance(state)}
	for range pulseCount {
		for range stepCount {
			state = max(0, min(state+law.Rate(state, shape.Volts, 0)*shape.Seconds/stepCount, 1))
		}
		g = append(g, 1e6*law.Conductance(state))
	}
	return g
}

func TestPulsesKeepEachDirectionsEnds(t *testing.T) {
	for name, depressionEnd := range map[string]float64{"pulse_drop.csv": 10e-6, "pulse_noreturn.csv": 22e-6} {
		f, d := fitDevice(t, loadInput(t, name, Options{Pulses: true}))
		near(t, name+": g_min", d.GMin, 10e-6, 0.1e-6)
		near(t, name+": g_max", d.GMax, 50e-6, 0.1e-6)
		near(t, name+": the step noise", d.Pulse.Model.(pulse.Curve).StepNoise, 0, 0)
		near(t, name+": the end of depression", f.Pulse.Depression.End, depressionEnd, 0.1e-6)
		if !strings.Contains(f.Finding, "depression runs from 49.9") {
			t.Error(f.Finding)
		}
	}
}

func TestPulseResidualIsThatOfTheWrittenDevice(t *testing.T) {
	const noise = 0.05 // microsiemens
	rise := makeTrain(10, 50, 1, 40)
	for index, c := range []struct {
		up, down []float64 // down starts at the end of up
		isExact  bool      // whether a pulse curve can follow both
	}{
		{rise, makeTrain(50, 10, 3, 30), true},
		{rise, makeTrain(50, 22, 1, 40), true},
		{rise, makeTrain(50, 38, 0.2, 50), true},
		{rise, makeTrain(50, 4, 1, 60), true},
		{makeTrain(20, 90, -1.5, 35), makeTrain(90, 45, -1, 35), true},
		{rise, slices.Concat([]float64{50}, makeTrain(44, 10, 1, 40)), false},
		{rise, slices.Concat([]float64{50}, makeTrain(20, 10, 1, 40)), false},
		{rise, slices.Concat([]float64{50, 41}, makeTrain(32, 10, 2, 40)), false},
		{slices.Concat([]float64{10}, makeTrain(25, 50, 2, 40)), makeTrain(50, 10, 1, 40), false},
	} {
		rng, g := rand.New(rand.NewPCG(uint64(index), 4)), slices.Concat(c.up, c.down[1:])
		f, d := fitDevice(t, fitInput{"pulses.csv", formatRows("pulse,G (uS)", len(g), func(k int) string {
			g[k] += noise * rng.NormFloat64()
			return fmt.Sprintf("%d,%g", k, g[k])
		}), Options{Pulses: true}})
		name, turn := fmt.Sprintf("case %d: ", index), len(c.up)-1
		near(t, name+"g_min", 1e6*d.GMin, min(c.up[0], slices.Min(c.down)), 4*noise)
		near(t, name+"g_max", 1e6*d.GMax, c.down[0], 4*noise)
		near(t, name+"the step noise", f.Pulse.StepNoise, 0, 0)
		reset := pulse.Shape{Volts: -d.Pulse.Reset.Volts, Seconds: d.Pulse.Reset.Seconds}
		simulated := slices.Concat(integrateTrain(t, d, c.up[0], turn, d.Pulse.Set),
			integrateTrain(t, d, c.down[0], len(c.down)-1, reset))
		squares := 0.0
		for k, measured := range slices.Concat(g[:turn+1], g[turn:]) {
			squares += (measured - simulated[k]) * (measured - simulated[k]) / float64(len(simulated))
		}
		span := 1e6 * (d.GMax - d.GMin)
		near(t, name+"the residual", f.Pulse.Residual*span, math.Sqrt(squares), noise/2)
		if c.isExact {
			near(t, name+"the simulated error", math.Sqrt(squares), noise, noise/2)
		}
	}
}

func TestPulseCurveKeepsItsStepsBesideWiderLevels(t *testing.T) {
	up, down := makeTrain(20, 50, 0.8, 40), makeTrain(50, 20, 0.5, 40)
	g := slices.Concat(up, down[1:])
	trains := fitInput{"pulses.csv", formatRows("G (uS)", len(g), func(k int) string { return fmt.Sprint(g[k]) }),
		Options{Pulses: true}}
	cells := newCellsInput("cells.csv", 18, Options{})
	for _, inputs := range [][]fitInput{{trains, cells}, {cells, trains}} {
		_, d := fitDevice(t, inputs...)
		near(t, "the highest level", simulateLevel(t, d, "c", 0, 1), 54e-6, 1e-12)
		for k, simulated := range integrateTrain(t, d, 20, 40, d.Pulse.Set) {
			near(t, fmt.Sprint("the conductance after pulse ", k), simulated, up[k], 0.03)
		}
	}
}

func TestAFileForEachDirectionIsOneDevice(t *testing.T) {
	up, down := loadInput(t, "one_device_GP.txt", Options{}).text, loadInput(t, "one_device_GD.txt", Options{}).text
	for _, c := range []struct {
		files       []string
		deviceCount int
	}{
		{[]string{"one_device_GP.txt", up, "one_device_GD.txt", down}, 1},
		{[]string{"decrease.txt", down, "increase.txt", up}, 1},
		{[]string{"cycle1_ltp.txt", up, "cycle1_ltd.txt", down, "cycle2_ltp.txt", up, "cycle2_ltd.txt", down}, 1},
		{[]string{"a_inc.txt", up, "b_inc.txt", up, "a_dec.txt", down, "b_dec.txt", down}, 2},
	} {
		f, err := read(t, Options{Pulses: true, Unit: "uS"}, c.files...)
		if err != nil {
			t.Fatal(err)
		}
		isKnown := c.deviceCount > 1
		if p := f.Pulse; p.Devices != c.deviceCount || (p.DeviceSpread != nil) != isKnown ||
			strings.Contains(p.listEntries("")[2].value, "device_spread") != isKnown {
			t.Errorf("%s: %s", c.files[0], f.Finding)
		}
	}
}
