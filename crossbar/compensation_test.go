package crossbar

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/circuittest"
	"github.com/hopbar/hopbar/internal/kernel"
)

// With one ν for all cells and no wires, drift is one factor, which either compensation undoes exactly.
func TestCompensationUndoesUniformDrift(t *testing.T) {
	inputs := circuittest.Volts(kernel.Rand(2), 3, 20, 1).RawMatrix().Data
	for _, iv := range []device.IV{nil, device.Sinh{V0: 0.2}} {
		read := func(compensation DriftCompensation, age float64) []float64 {
			a := plainArray()
			a.DriftCompensation = compensation
			drift := device.Drift{Nu: device.LogLaw{Base: 0.5}, T0: 1}
			chip, _ := matrixChip(a, device.Device{Drift: drift, Age: age, IV: iv}, 8, 20)
			return readAll(must(new(Solver).AnalogReader(chip, nil)), inputs)
		}
		for compensation, factor := range []float64{NoCompensation: 0.1, GlobalCompensation: 1, ColumnCompensation: 1} {
			actual, expected := read(DriftCompensation(compensation), 99), read(NoCompensation, 0)
			if floats.Scale(factor, expected); !floats.EqualApprox(actual, expected, 1e-15) {
				t.Errorf("compensation %d with I-V law %v gives %v, expected %v", compensation, iv, actual, expected)
			}
		}
	}
}

func TestCompensationRestoresTheCalibrationRead(t *testing.T) {
	a := plainArray()
	a.Wires = Wires{Row: 20, Col: 30}
	drift := device.Drift{Nu: device.LogLaw{Base: 0.1}, NuSD: device.LogLaw{Base: 0.05}, T0: 1}
	readColumns := func(age float64) (*Chip, []float64) {
		chip, _ := matrixChip(a, device.Device{Drift: drift, Age: age}, 8, 20)
		volts := mat.NewDense(1, len(chip.Tiles[0].Inputs), nil)
		floats.AddConst(a.VRead, volts.RawRowView(0))
		return chip, must(new(Solver).Read(chip.Tile(0), volts)).RawRowView(0)
	}
	_, expected := readColumns(0)
	for _, a.DriftCompensation = range []DriftCompensation{GlobalCompensation, ColumnCompensation} {
		chip, currents := readColumns(1e7)
		floats.Mul(currents, must(chip.CompensationGains(0)))
		isEachRestored := floats.Distance(currents, expected, math.Inf(1)) < 1e-8*floats.Max(expected)
		if math.Abs(floats.Sum(currents)/floats.Sum(expected)-1) > 1e-8 ||
			isEachRestored != (a.DriftCompensation == ColumnCompensation) {
			t.Errorf("compensation %d gives %v, against %v when new", a.DriftCompensation, currents, expected)
		}
	}
}
