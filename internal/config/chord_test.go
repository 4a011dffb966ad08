package config

import (
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/hopbar/hopbar/internal/units"
)

func TestMeasuredCellsPassTheirCurrentAtTheirReadVoltage(t *testing.T) {
	const (
		cells = "min_cells: 2, measured: [{level: a, uS: 10 10}, {level: b, uS: 60 60}]"
		sinh  = "iv: {model: sinh, v0: 0.15V}"
		diode = "iv: {model: table, volts: [-0.2, -0.1, 0.1, 0.2], currents: [-1.5, -1, 1, 9]}"
		mixed = "min_cells: 2, measured: [{level: a, uS: 10}, {level: a, read_voltage: -0.2V, uS: 7.5}, " +
			"{level: b, uS: 60 60}], read_voltage: 0.1V"
	)
	for _, c := range []struct {
		keys           string
		volts, amperes float64 // of the lowest level
	}{
		{cells + ", read_voltage: 0.2V", 0.2, 2e-6},
		{cells + ", read_voltage: 0.2V, " + sinh, 0.2, 2e-6},
		{cells + ", read_voltage: 0.2V, " + diode, 0.2, 2e-6},
		{cells + ", read_voltage: -0.2V, " + diode, -0.2, -2e-6},
		{cells + ", read_voltage: 0.2V, pulse.model: gap, g_min: 6uS, g_max: 99uS", 0.2, 2e-6},
		{cells + ", " + sinh, 0.2, 10e-6 * 0.15 * math.Sinh(0.2/0.15)}, // a file without the key keeps its meaning
		{mixed + ", " + diode, 0.1, 1e-6},
		{mixed + ", " + diode, -0.2, -1.5e-6},
		{"levels: [10uS, 60uS], read_voltage: 0.2V, " + sinh, 0.2, 2e-6},
		{"levels: [10uS, 60uS], read_voltage: 0.3V, pulse.model: curve, " + sinh, 0.3, 3e-6},
		{cells + ", g_min: 9uS, g_max: 70uS, read_voltage: 0.2V, pulse: {model: curve, read_voltage: 0.21V}, " + sinh,
			0.2, 2e-6},
	} {
		model, err := deviceOf(t, c.keys).Prepare()
		if err != nil {
			t.Fatal(err)
		}
		shape := c.volts
		if model.IV != nil {
			shape, _ = model.IV.At(c.volts)
		}
		if amperes := model.States[0].Mean * shape; math.Abs(amperes/c.amperes-1) > 1e-12 {
			t.Errorf("%s: the current at %g V is %g A, expected %g A", c.keys, c.volts, amperes, c.amperes)
		}
	}
}

func TestReadVoltageAppliesToEveryConductance(t *testing.T) {
	const keys = "device: {iv: {model: table, volts: [0.1, 0.2], currents: [1, 4]}, %s g_min: %[2]guS, " +
		"g_max: %[2]ge1uS, range: [%[2]guS, %[2]ge2uS], clamp: [%[2]guS, %[2]ge1uS], pulse.model: curve, " +
		"variation: {absolute: %[2]guS, polynomial: [%[2]guS]}, read_noise.per_decade: %[2]guS, " +
		"relaxation: {shift: %[2]guS, spread: %[2]guS, growth: %[2]guS}}\nwrite: {window: %[2]guS}"
	chords := parse(t, ".", fmt.Sprintf(keys, "read_voltage: 0.2V,", 4.0)).Point(0)
	slopes := parse(t, ".", fmt.Sprintf(keys, "", 2.0)).Point(0)
	if chords.Device.ReadVoltage != 0.2 {
		t.Errorf("ReadVoltage is %g", chords.Device.ReadVoltage)
	}
	chords.Device.ReadVoltage, chords.Device.IV = 0, slopes.Device.IV
	options := cmp.Options{cmpopts.EquateApprox(1e-12, 0), cmpopts.IgnoreUnexported(slopes.Device.Device),
		cmpopts.IgnoreFields(slopes.Device.Device, "IV")}
	if diff := cmp.Diff(slopes.Device, chords.Device, options) + cmp.Diff(slopes.Write, chords.Write); diff != "" {
		t.Error(diff)
	}
}

func TestSweepsAndSheetsConvertConductancesOnce(t *testing.T) {
	const device = "device: {g_max: 80uS, read_voltage: 0.2V, iv: {model: sinh, v0: 0.1V}}\n"
	file := parse(t, ".", device+"sweep: {device.iv.v0: [0.15V, 0.4V]}")
	for k, v0 := range []float64{0.15, 0.4} {
		if amperes := file.Point(k).Device.GMax * v0 * math.Sinh(0.2/v0); math.Abs(amperes/16e-6-1) > 1e-12 {
			t.Errorf("with v0 = %g V, g_max passes %g A", v0, amperes)
		}
	}
	point := parse(t, ".", device).Point(0)
	gMax, _ := point.nominal(file.key("device.g_max"), units.Siemens)
	rOn, _ := point.nominal(file.key("device.r_on"), units.Ohm)
	if math.Abs(gMax/80e-6-1) > 1e-12 || math.Abs(rOn/12500-1) > 1e-12 {
		t.Errorf("the nominal g_max is %g S, and r_on is %g Ω", gMax, rOn)
	}
}
