package config

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/spec"
)

func deviceOf(t *testing.T, keys string) device.Device {
	t.Helper()
	return parse(t, ".", "device: {"+keys+"}").Point(0).Device.Device
}

// drawn returns the mean and standard deviation, in µS, of cells that were programmed to g µS, or else written exactly.
func drawn(t *testing.T, keys string, g float64, exactly bool) (model *device.Model, mean, sd float64) {
	t.Helper()
	const draws = 200_000
	model, err := deviceOf(t, keys).Prepare()
	if err != nil {
		t.Fatal(err)
	}
	program, cells := model.Programmer(1).Program, slices.Repeat([]float64{g / 1e6}, draws)
	if exactly {
		program = model.Programmer(1).AfterWriting
	}
	orders := slices.Repeat([]device.Cell{{State: device.Analog, Target: g / 1e6}}, draws)
	if err := program(cells, orders, 0, 0); err != nil {
		t.Fatal(err)
	}
	mean, sd = stat.MeanStdDev(cells, nil)
	return model, 1e6 * mean, 1e6 * sd
}

func TestPresetsMatchTheirSources(t *testing.T) {
	const day = 86400
	quartic := func(x float64, c ...float64) float64 { return c[0] + x*(c[1]+x*(c[2]+x*(c[3]+x*c[4]))) }
	aged, nu, nuSD := math.Log((day+20)/20.), 0.049, 0.008 // at x = 0.5, both are at their lower limits
	drift, written := math.Exp(-nu*aged+nuSD*nuSD*aged*aged/2), 0.26348+1.9650/2-1.1731/4
	drifted := drift * math.Sqrt((12.5*12.5+written*written)*math.Exp(nuSD*nuSD*aged*aged)-12.5*12.5)
	shifted := 49 - 0.089*math.Log(day)
	relaxed := math.Hypot(0.0112185+0.0112903*49, 0.41183+0.04201*math.Log(day))
	flicker := 0.02773 * math.Log10(shifted) * math.Sqrt(math.Log((day+1e-6)/2e-6))
	for preset, want := range map[string]struct{ g, mean, sd, read float64 }{
		"hfo2-milo":           {137.5, 137.5, 4.782321 - 0.009107*137.5, 0},
		"neurram":             {20, 20, quartic(0.5, 0.348, 16.030, -43.853, 45.393, -16.815), 0.4},
		"neurram, age: 1day":  {20, 20, quartic(0.5, 0.701, 22.086, -50.773, 47.095, -16.458), 0.4},
		"neurram, age: 30h":   {20, 20, quartic(0.5, 0.782, 20.274, -43.507, 37.062, -11.934), 0.4},
		"sky130":              {99.3, 99.3, 0, 0},
		"pcm-ibm, age: 1day":  {12.5, 12.5 * drift, math.Hypot(drifted, 0.585), 0},
		"cmo-hfox, age: 1day": {49, shifted, math.Hypot(relaxed, flicker), 0},
	} {
		model, mean, sd := drawn(t, "from: "+preset, want.g, false)
		read := 1e6 * model.ReadSD(nil, []float64{want.g / 1e6})[0]
		if math.Abs(mean-want.mean) > 0.01*want.sd+1e-9 || math.Abs(sd-want.sd) > 0.01*want.sd+1e-9 ||
			math.Abs(read-want.read) > 1e-9 {
			t.Errorf("%s: %g ± %g, read noise %g; want %+v", preset, mean, sd, read, want)
		}
	}
	if d := deviceOf(t, "from: neurram, variation: {relative: 1%}"); d.Variation.ByAge != nil {
		t.Errorf("a typed variation leaves %+v", d.Variation)
	}
	if iv := deviceOf(t, "from: sky130").IV; iv != (device.Sinh{V0: 0.43}) {
		t.Errorf("sky130 has the law %v", iv)
	}
}

func TestPhaseChangeNoiseTakesItsFractionBeforeDrift(t *testing.T) {
	for age, want := range map[string]float64{"1day": 0.585, "1year": 0.490} {
		keys := "from: pcm-ibm, age: " + age
		_, _, total := drawn(t, keys, 12.5, true)
		_, _, drift := drawn(t, keys+", read_noise: {relative: 0}", 12.5, true)
		if got := math.Sqrt(total*total - drift*drift); math.Abs(got-want) > 0.006 {
			t.Errorf("after %s, the 1/f noise is %.3f µS; want %.3f", age, got, want)
		}
	}
}

func TestCMOCellsStayInTheirRange(t *testing.T) {
	model, mean, sd := drawn(t, "from: cmo-hfox, age: 1day, levels: [8uS, 90uS]", 8, false)
	lowest := model.AtReadAge().States[0]
	for _, got := range [][2]float64{{mean, sd}, {1e6 * lowest.Mean, 1e6 * lowest.SD}} {
		if math.Abs(got[0]-8.06) > 0.005 || math.Abs(got[1]-0.21) > 0.005 {
			t.Errorf("a target of 8 µS reads %.3f ± %.3f µS", got[0], got[1])
		}
	}
}

func TestWireTableFollowsFromTheMetal(t *testing.T) {
	for node, m := range map[int]struct{ width, barrier, aspect, resistivity float64 }{
		130: {175, 10, 1.6, 2.01}, 65: {105, 7, 1.7, 2.21}, 45: {80, 5, 1.7, 2.37}, 32: {56, 4, 1.8, 2.63},
		22: {40, 2.5, 1.9, 2.97}, 14: {32, 2.5, 2, 3.25}, 7: {20, 2, 2, 4.17},
	} {
		copper := 1 - (2*m.aspect+1)*m.barrier/(m.aspect*m.width)
		want := 2 * m.resistivity * 1e-8 / (m.aspect * m.width * 1e-9) / copper
		if got := wireTable()[node]; math.Abs(got.resistance-want) > 0.0005 || math.Abs(1e9*got.width-m.width) > 1e-9 {
			t.Errorf("%d nm has %+v; expected %.4f Ω and %g nm", node, got, want, m.width)
		}
	}
}

func TestTheLowestConductanceHasThreeSpellings(t *testing.T) {
	for keys, want := range map[string]float64{
		"r_off: 1Meg": 1e-6, "r_off: inf": 0, "r_off: .inf": 0, "on_off: Infinity": 0,
		"on_off: 20": 5e-6, "on_off: 10, r_on: 20k": 5e-6, "from: hfo2-milo, on_off: 3": 75e-6,
	} {
		if got := deviceOf(t, keys).GMin; math.Abs(got-want) > 1e-18 {
			t.Errorf("%s gives %g S", keys, got)
		}
	}
}

func TestTemperatureScalesTheAge(t *testing.T) {
	const hot = ", age: 1h, temperature: 150C, reference_temperature: 85C, activation_energy: 1eV"
	if got := deviceOf(t, "drift: {nu: 0.1}"+hot).Temperature.Acceleration(); math.Abs(got-145) > 0.5 {
		t.Errorf("150 °C ages %g times as fast as 85 °C", got)
	}
	for _, preset := range []string{"from: pcm-ibm", "from: cmo-hfox"} {
		_, mean, sd := drawn(t, preset+hot, 20, false)
		if _, wantMean, wantSD := drawn(t, preset+", age: 145h", 20, false); math.Abs(mean/wantMean-1) > 1e-4 ||
			math.Abs(sd/wantSD-1) > 1e-4 {
			t.Errorf("%s: %g ± %g when hot, but %g ± %g after as long", preset, mean, sd, wantMean, wantSD)
		}
	}
}

func TestCaveatsNameWhatNoSourceOrArrayCovers(t *testing.T) {
	for text, want := range map[string][]string{
		"device: {from: cmo-hfox, age: 1day}":      nil,
		"device: {from: cmo-hfox, age: 30000year}": {"extrapolates: an age of 30000 y is 1,570,000 times the 7 d"},
		"device: {from: pcm-ibm, age: 1h, temperature: 85C, activation_energy: 1eV}": {
			"3600 s at 85 °C (equal to 28.29 d at 25 °C) is 28.3 times the 1 d",
		},
		"device: {from: sky130}\ncrossbar: {v_read: 0.3V}":                     {"0.3 V is 1.5 times the 0.2 V"},
		"device: {iv: {model: table, volts: [50mV, 0.1], currents: [1u, 3u]}}": {"2 times the 0.1 V"},
		"crossbar: {t_read: 1fs, v_read: 5V}":                                  {"1 ps", "rewrite", "roughly 23 V"},
	} {
		got := parse(t, ".", text).Point(0).Caveats()
		if !slices.EqualFunc(got, want, strings.Contains) {
			t.Errorf("%s gives %q", text, got)
		}
	}
}

func TestCostFollowsItsStatedFigures(t *testing.T) {
	// 64 neurons take two tiles of 64 × 64 cells, each with 32 outputs.
	const cells, adcs, columns, reads = 8192, 64, 128, 3
	for text, want := range map[string]spec.Estimate{
		"crossbar: {adc_bits: 6, node: 45nm, r_access: 1k}": {
			Area:            cells*16*80e-9*80e-9 + adcs*64*math.Pow(10, 1.206-0.0369*6)*1e-12,
			Latency:         reads * (10e-9 + 6*0.64e-9),
			PeripheryEnergy: reads * adcs * (600 + 4.096) * 1e-15 * 0.81,
		},
		"crossbar: {r_row: 1}": { // ZigZag gives one bit an energy and a time, but no area
			Area:            cells * 4 * 28e-9 * 28e-9,
			Latency:         reads * (10e-9 + 0.64e-9),
			PeripheryEnergy: reads * adcs * (100 + 0.004) * 1e-15 * 0.81,
		},
		"cost: {feature_size: 100nm, cell_area: 10F2, adc_area: 0, adc_energy: 1pJ, adc_time: 5ns, " +
			"amp_area: 50um2, amp_power: 20uW}": {
			Area:            cells*10e-14 + columns*50e-12,
			Latency:         reads * 15e-9,
			PeripheryEnergy: reads * (adcs*1e-12 + columns*20e-6*10e-9),
		},
	} {
		got, err := parse(t, ".", text).Point(0).Estimate(reads)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-12, 0)); diff != "" {
			t.Errorf("%s:\n%s", text, diff)
		}
	}
}

func TestASegmentsCapacitanceFollowsTheCellPitch(t *testing.T) {
	got := parse(t, ".", "crossbar: {amp_bandwidth: 1GHz, node: 65nm, t_read: 2ns}").Point(0).Array.Timing
	if got.ReadTime != 2e-9 || got.AmpBandwidth != 1e9 || math.Abs(got.Capacitance/(0.2e-15*0.21)-1) > 1e-12 {
		t.Errorf("got %+v", got)
	}
}
