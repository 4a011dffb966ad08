package fit

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/table"
)

// A fitInput is one command: a table's name and text, and the options.
type fitInput struct {
	name, text string
	options    Options
}

func loadInput(t *testing.T, name string, o Options) fitInput {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", "answers", name))
	if err != nil {
		t.Fatal(err)
	}
	return fitInput{name, string(text), o}
}

// runFits adds each fit to the device file, which the first creates if it is "". It returns the last fit.
func runFits(t *testing.T, file string, inputs ...fitInput) (f *Fit, text string, err error) {
	t.Helper()
	data := []byte(file)
	for _, in := range inputs {
		path := filepath.Join(t.TempDir(), in.name)
		if err := os.WriteFile(path, []byte(in.text), 0o600); err != nil {
			t.Fatal(err)
		}
		if f, err = Read([]table.Source{{Path: path}}, in.options); err != nil {
			return nil, "", err
		}
		if len(data) == 0 {
			data, err = f.DeviceFile(config.Format, resolveDevice)
		} else {
			data, err = f.AddTo(data, resolveDevice)
		}
		if err != nil {
			return nil, "", err
		}
	}
	return f, string(data), nil
}

// fitDevice returns the last fit, and the device that a study gets from the file.
func fitDevice(t *testing.T, inputs ...fitInput) (*Fit, device.Device) {
	t.Helper()
	f, text, err := runFits(t, "", inputs...)
	if err != nil {
		t.Fatal(err)
	}
	d, err := resolveDevice([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f, d
}

// computeCurrent returns the amperes that the simulator's law gives a cell of g siemens.
func computeCurrent(d device.Device, g, volts float64) float64 {
	if d.IV != nil {
		volts, _ = d.IV.At(volts)
	}
	return g * volts
}

// simulateLevel returns the mean current of a level's cells at an age, as the simulator programs them.
func simulateLevel(t *testing.T, d device.Device, label string, age, volts float64) float64 {
	t.Helper()
	d.Age, d.DesignAge = age, age
	model, err := d.PrepareAll()
	if err != nil {
		t.Fatal(err)
	}
	index := slices.IndexFunc(model.States, func(s device.State) bool { return s.Label == label })
	if index < 0 {
		t.Fatalf("level %s is not usable at %g s", label, age)
	}
	return computeCurrent(d, model.States[index].Mean, volts)
}

// formatRows returns a CSV table with the rows 0 to rowCount − 1.
func formatRows(header string, rowCount int, formatRow func(k int) string) string {
	rows := []string{header}
	for k := range rowCount {
		rows = append(rows, formatRow(k))
	}
	return strings.Join(rows, "\n") + "\n"
}

func diodeLaw(volts float64) float64 { return 0.1 * (math.Exp(volts/0.12) - math.Exp(-volts/0.6)) }

func newSweepInput(law func(volts float64) float64) fitInput {
	return fitInput{"iv.csv", formatRows("V (V),I (A)", 101, func(k int) string {
		return fmt.Sprintf("%g,%g", float64(k-50)/100, 1e-5*law(float64(k-50)/100))
	}), Options{IV: true}}
}

// newCellsInput returns 12 cells for each of the levels a, b and c, with means of 1, 2 and 3 times microSiemens.
func newCellsInput(name string, microSiemens float64, o Options) fitInput {
	return fitInput{name, formatRows("level,G (uS)", 36, func(k int) string {
		return fmt.Sprintf("%c,%g", 'a'+k%3, microSiemens*float64(1+k%3)*(0.99+0.02*float64(k/3%2)))
	}), o}
}

func TestLevelsPassTheirMeasuredCurrentInEitherOrder(t *testing.T) {
	cells := loadInput(t, "chord_cells.csv", Options{ReadVoltage: 0.2})
	sweep := loadInput(t, "chord_iv.csv", Options{IV: true})
	for _, inputs := range [][]fitInput{{cells, sweep}, {sweep, cells}} {
		_, d := fitDevice(t, inputs...)
		near(t, "the current of level 2", simulateLevel(t, d, "2", 0, 0.2), 11.905e-6, 1e-9)
		near(t, "the read voltage", d.ReadVoltage, 0.2, 0)
	}
}

func TestLevelsReproduceTheirCurrentsAtEveryReadVoltage(t *testing.T) {
	sweep := newSweepInput(diodeLaw)
	for name, c := range map[string]struct {
		header string
		volts  []float64 // of the cells in turn
		o      Options
	}{
		"negative":       {"level,I (A)", []float64{-0.3}, Options{ReadVoltage: -0.3}},
		"ohms":           {"level,R (ohm)", []float64{0.25}, Options{ReadVoltage: 0.25}},
		"ohms, by row":   {"level,R (ohm),U (V)", []float64{0.1, -0.4}, Options{Voltage: "U"}},
		"ohms, by name":  {"level,R (ohm),Vread (V)", []float64{0.3}, Options{}},
		"amperes by row": {"level,I (A),V (V)", []float64{0.1, 0.3, -0.2, 0.4}, Options{}},
		"fluctuating":    {"level,I (A),V (V)", []float64{0.1999, 0.2, 0.2001, 0.2}, Options{}},
	} {
		cells := fitInput{"cells.csv", formatRows(c.header, 48, func(k int) string {
			volts := c.volts[k/3%len(c.volts)]
			value := 1e-5 * float64(1+k%3) * diodeLaw(volts)
			if strings.Contains(c.header, "ohm") {
				value = volts / value
			}
			fields := []string{fmt.Sprint(k % 3), fmt.Sprint(value), fmt.Sprint(volts)}
			return strings.Join(fields[:1+strings.Count(c.header, ",")], ",")
		}), c.o}
		for _, inputs := range [][]fitInput{{cells, sweep}, {sweep, cells}} {
			f, d := fitDevice(t, inputs...)
			for _, volts := range c.volts {
				near(t, fmt.Sprintf("%s: the relative current at %g V", name, volts),
					simulateLevel(t, d, "1", 0, volts)/(2e-5*diodeLaw(volts)), 1, 0.005)
			}
			if f.IV == nil {
				near(t, name+": the residual", *f.LevelResidual, 0, 1e-7)
			}
		}
	}
}

func TestLevelResidualIsThatOfTheWrittenDevice(t *testing.T) {
	f, _, err := runFits(t, "clamp: [0uS, 27uS]\n", newCellsInput("cells.csv", 10, Options{}))
	if err != nil {
		t.Fatal(err)
	}
	near(t, "the residual with one level of three 10% low", *f.LevelResidual, 0.1/math.Sqrt(3), 1e-4)
}

func TestNonlinearLawNeedsTheReadVoltage(t *testing.T) {
	cells, sweep := newCellsInput("cells.csv", 10, Options{}), newSweepInput(diodeLaw)
	trains := loadInput(t, "pulse_noreturn.csv", Options{Pulses: true})
	for _, c := range []struct {
		inputs []fitInput
		cause  string
	}{
		{[]fitInput{cells, sweep}, "read_voltage: 0.2V"}, {[]fitInput{trains, sweep}, "read_voltage: 0.2V"},
		{[]fitInput{sweep, cells}, "--read-voltage"}, {[]fitInput{sweep, trains}, "--read-voltage"},
	} {
		_, _, err := runFits(t, "", c.inputs...)
		wantError(t, c.inputs[0].name+", "+c.inputs[1].name, err, c.cause)
	}
	fitDevice(t, cells, newSweepInput(func(volts float64) float64 { return volts }))
	// Fitting the same cells again records their voltage.
	_, d := fitDevice(t, cells, newCellsInput("cells.csv", 10, Options{ReadVoltage: 0.3}), sweep)
	near(t, "the current", simulateLevel(t, d, "b", 0, 0.3), 6e-6, 1e-12)
}

func TestPulseRangeAndLevelsKeepTheirOwnReadVoltages(t *testing.T) {
	trains := loadInput(t, "pulse_noreturn.csv", Options{Pulses: true, ReadVoltage: 0.1})
	cells, sweep := newCellsInput("cells.csv", 15, Options{ReadVoltage: 0.2}), newSweepInput(diodeLaw)
	for _, inputs := range [][]fitInput{{trains, cells, sweep}, {sweep, cells, trains}, {cells, trains, sweep}} {
		_, d := fitDevice(t, inputs...)
		near(t, "the current of g_max", computeCurrent(d, d.GMax, 0.1), 5e-6, 1e-8)
		near(t, "the current of level a", simulateLevel(t, d, "a", 0, 0.2), 3e-6, 1e-12)
	}
}

func TestIntoKeepsEveryAge(t *testing.T) {
	early, late := loadInput(t, "cells_1s.csv", Options{}), loadInput(t, "cells_1h.csv", Options{})
	_, d := fitDevice(t, early, late)
	near(t, "level high at 1 s", simulateLevel(t, d, "high", 1, 1), 79.7267e-6, 1e-10)
	near(t, "level high at 1 h", simulateLevel(t, d, "high", 3600, 1), 79.8873e-6, 1e-10)
	_, once, _ := runFits(t, "", early, late)
	if _, twice, err := runFits(t, once, late, early); err != nil || twice != once {
		t.Errorf("fitting the same cells again gives %v and\n%s", err, twice)
	}
	_, d = fitDevice(t, newCellsInput("a.csv", 10, Options{Times: []float64{1}, ReadVoltage: 0.1}),
		newCellsInput("b.csv", 12, Options{Times: []float64{60}, ReadVoltage: -0.3}), newSweepInput(diodeLaw))
	near(t, "the current at 1 s", simulateLevel(t, d, "a", 1, 0.1), 1e-6, 1e-12)
	near(t, "the current at 60 s", simulateLevel(t, d, "a", 60, -0.3), -3.6e-6, 1e-12)
}

func TestIntoAppendsToAnyLayoutOfTheList(t *testing.T) {
	for _, file := range []string{
		"measured: [{level: x, uS: [1, 1]}, {level: y, uS: 2 2}]\nmin_cells: 2 # mine\n",
		"min_cells: 2 # mine\nmeasured:\n- {level: x, uS: 1 1}\n# between\n- level: y\n  uS: 2 2\n",
		"device:\n    measured:\n        - {level: x, uS: 1 1}\n        - {level: y, uS: 2 2}\n" +
			"    min_cells: 2 # mine\nformat: 1",
	} {
		_, text, err := runFits(t, file, newCellsInput("cells.csv", 10, Options{ReadVoltage: 0.2}))
		if err != nil {
			t.Fatal(err)
		}
		if d, _ := resolveDevice([]byte(text)); len(d.Listed) != 5 || !strings.Contains(text, "2 # mine") {
			t.Errorf("%q became %q", file, text)
		}
	}
}

func TestIntoRefusesToReplaceMeasurements(t *testing.T) {
	timed, untimed := Options{Times: []float64{1}}, Options{}
	bake := fitInput{"bake.csv", bakes(1, arrhenius(1), logLoss), Options{Temperature: "T"}}
	trains := loadInput(t, "pulse_drop.csv", Options{Pulses: true})
	for _, c := range []struct {
		first, second fitInput
		cause         string
	}{
		{newCellsInput("a.csv", 10, timed), newCellsInput("b.csv", 11, timed), `level "a" at 1 s`},
		{newCellsInput("a.csv", 10, untimed), newCellsInput("a.csv", 11, untimed), "would replace"},
		{newCellsInput("a.csv", 10, timed), newCellsInput("b.csv", 11, untimed), "--times"},
		{newCellsInput("a.csv", 10, untimed), newCellsInput("b.csv", 11, timed), "have no age"},
		{newCellsInput("a.csv", 10, Options{ReadVoltage: 0.1}), newCellsInput("a.csv", 10, Options{ReadVoltage: 0.2}),
			"another read voltage"},
		{bake, newCellsInput("b.csv", 11, timed), "reference_temperature of 85C"},
		{bake, fitInput{"bake.csv", bakes(2, arrhenius(0.7), logLoss), bake.options}, "key activation_energy"},
		{newSweepInput(diodeLaw), newSweepInput(math.Sinh), "key iv"},
		{trains, loadInput(t, "pulse_noreturn.csv", trains.options), "key pulse"},
	} {
		_, text, err := runFits(t, "", c.first, c.first) // the same data again is no replacement
		if err != nil {
			t.Fatalf("%s twice: %v", c.first.name, err)
		}
		_, _, err = runFits(t, text, c.second)
		wantError(t, c.second.name, err, c.cause)
	}
}

func TestAddingToAFileKeepsItsOtherLines(t *testing.T) {
	const from, added = "# From iv.csv\n", "iv: {model: sinh, v0: 0.25V}\n"
	sweep := newSweepInput(func(volts float64) float64 { return math.Sinh(volts / 0.25) })
	for old, expected := range map[string]string{
		"# mine\nsource: x\niv:\n  model: sinh\n  v0: 1V\n\n# faults\nstuck: {low: 1%}\nvalidity.age: 1day": "" +
			"# mine\nsource: x\n\n# faults\nstuck: {low: 1%}\nvalidity.age: 1day\n" + from + added,
		"device:\n  source: x\n  iv.v0: 1V\n  validity: {}\nformat: 1\n": "device:\n  source: x\n  validity: {}\n  " +
			from + "  " + added + "format: 1\n",
		"{source: x, validity: {}, iv: {v0: 1V}}": "source: x\nvalidity: {}\n" + from + added,
	} {
		if _, text, err := runFits(t, old, sweep); err != nil || text != expected {
			t.Errorf("%q became %q, %v", old, text, err)
		}
	}
}

func TestBakesAreReproducedAtEachTemperatureAndTime(t *testing.T) {
	sweep := newSweepInput(diodeLaw)
	for seed, energy := range []float64{0.45, 0.8, 1.2} {
		text := bakes(uint64(seed), arrhenius(energy), logLoss)
		f, d := fitDevice(t, sweep, fitInput{"bake.csv", text, Options{Temperature: "T", ReadVoltage: 0.2}})
		sums := map[[3]float64]float64{}
		for line := range strings.Lines(text) {
			var level, celsius, hours, microSiemens float64
			if _, err := fmt.Sscanf(line, "%g,%g,%g,%g", &level, &celsius, &hours, &microSiemens); err == nil {
				sums[[3]float64{level, celsius, hours}] += microSiemens
			}
		}
		squares := 0.0
		for key, sum := range sums {
			d.Temperature.Operating = key[1] + 273.15
			residual := simulateLevel(t, d, fmt.Sprint(key[0]), 3600*key[2], 0.2)/(0.2e-6*sum/20) - 1
			if squares += residual * residual; key[2] > 0 { // the reads at time 0 are pooled over the bakes
				near(t, fmt.Sprint("the residual at ", key), residual, 0, 1e-6)
			}
		}
		near(t, "the reported residual", *f.LevelResidual, math.Sqrt(squares/float64(len(sums))), 1e-7)
	}
}
