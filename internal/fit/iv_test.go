package fit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
)

func computeRatio(d device.Device, volts float64) float64 {
	return -computeCurrent(d, 1, volts) / computeCurrent(d, 1, -volts)
}

// computeResidual returns the RMS relative error of the device's law at the points of a table of one state.
func computeResidual(d device.Device, text string, offset float64) float64 {
	var lnG []float64
	for line := range strings.Lines(text) {
		var volts, amps float64
		if _, err := fmt.Sscanf(line, "%g,%g", &volts, &amps); err == nil && volts != 0 {
			lnG = append(lnG, math.Log(math.Abs((amps-offset)/computeCurrent(d, 1, volts))))
		}
	}
	return stat.PopStdDev(lnG, nil)
}

func TestIVFitsTheOffsetOfAResistor(t *testing.T) {
	f, d := fitDevice(t, loadInput(t, "iv_offset_ohmic.csv", Options{IV: true}))
	near(t, "the offset", f.IV.Offset, 30e-9, 1e-9)
	if d.IV != nil || !strings.Contains(f.Finding, "is linear. The meter's offset of ") {
		t.Error(f.Finding)
	}
}

func TestIVReproducesARectifier(t *testing.T) {
	input := loadInput(t, "iv_rectifier.csv", Options{IV: true})
	f, d := fitDevice(t, input)
	near(t, "the ratio at 0.5 V", computeRatio(d, 0.5), 111, 1.5)
	near(t, "the residual", f.IV.Residual, computeResidual(d, input.text, f.IV.Offset), 3e-4)
}

func TestIVRecoversLawAndOffset(t *testing.T) {
	span := func(from, to float64, count int) []float64 { return floats.Span(make([]float64, count), from, to) }
	paths := [][]float64{
		slices.Concat(span(0, 0.5, 26), span(0.48, -0.5, 50), span(-0.48, 0, 25)),
		span(-0.5, 0.5, 60), // without a read at 0 V
		slices.Concat(span(0, 0.5, 41), span(0, -0.5, 41)),
	}
	formats := []func(amps float64) float64{
		func(amps float64) float64 { return amps }, func(amps float64) float64 { return -amps }, math.Abs,
	}
	const noise = 0.003
	for index, c := range []struct {
		model string
		law   func(volts float64) float64
	}{
		{"linear", func(v float64) float64 { return v }},
		{"sinh", func(v float64) float64 { return math.Sinh(v / 0.2) }},
		{"table", diodeLaw},
		{"table", func(v float64) float64 { return -diodeLaw(-v) }},
		{"table", func(v float64) float64 { return math.Expm1(v / 0.08) }}, // the reverse current saturates
		{"table", func(v float64) float64 { return max(v, v/30) }},
	} {
		peak := max(c.law(0.5), -c.law(-0.5))
		for k, offset := range []float64{0, 0.006, -0.02, 0.1} {
			rng, path := rand.New(rand.NewPCG(uint64(index), uint64(k))), paths[(index+k)%3]
			format, name := formats[(index+2*k)%3], fmt.Sprintf("law %d, offset %g: ", index, offset)
			text := formatRows("V (V),I (A)", len(path), func(n int) string {
				amps := 1e-5 * (c.law(path[n])/peak*(1+noise*rng.NormFloat64()) + offset)
				return fmt.Sprintf("%.6f,%.8g", path[n], format(amps))
			})
			f, d := fitDevice(t, fitInput{"iv.csv", text, Options{IV: true}})
			if f.IV.Model != c.model {
				t.Errorf("%sthe model is %s", name, f.IV.Model)
			}
			near(t, name+"the offset", math.Abs(f.IV.Offset)/1e-5, math.Abs(offset), 0.03*math.Abs(offset))
			near(t, name+"the ratio", computeRatio(d, 0.4)/(-c.law(0.4)/c.law(-0.4)), 1, 4*noise)
			near(t, name+"the residual", f.IV.Residual, noise, noise/2)
		}
	}
}

func TestIVKeepsTheRatioWhenCurrentsNearZeroAreNoise(t *testing.T) {
	for seed := range uint64(4) {
		rng := rand.New(rand.NewPCG(seed, 2))
		_, d := fitDevice(t, fitInput{"iv.csv", formatRows("V (V),I (A)", 201, func(k int) string {
			volts := float64(k-100) / 100
			return fmt.Sprintf("%g,%g", volts, 1e-9*(math.Exp(volts/0.1)-math.Exp(-volts/0.15)+2*rng.NormFloat64()))
		}), Options{IV: true}})
		near(t, "the ratio at 0.9 V", computeRatio(d, 0.9)/math.Exp(9-6), 1, 0.02)
	}
}

func TestIVTellsAChangeOfStateFromRectification(t *testing.T) {
	f, _ := fitDevice(t, fitInput{"iv.csv", formatRows("V (V),I (A)", 3*80, func(k int) string {
		volts := math.Round(100*0.4*math.Asin(math.Sin(float64(k)*math.Pi/40))/(math.Pi/2)) / 100
		return fmt.Sprintf("%g,%g", volts, 1e-5*float64(1+2*(k/80))*math.Sinh(volts/0.3))
	}), Options{IV: true}})
	near(t, "v0", f.IV.V0, 0.3, 1e-3)
}

func TestIVDoesNotMirrorARectifier(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	_, _, err := runFits(t, "", newSweepInput(func(v float64) float64 { return max(v, 1e-5*rng.NormFloat64()) }))
	wantError(t, "a reverse current in the noise", err, "negative voltages are too noisy")
}
