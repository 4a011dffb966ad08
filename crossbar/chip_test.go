package crossbar

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/circuittest"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func plainArray() Array {
	return Array{
		TileRows:       64,
		TileCols:       64,
		VRead:          0.2,
		CellsPerWeight: 1,
		Loop:           Loop{Feedback: 1e4, Tau: 1e-8, Duration: 1e-7},
	}
}

func plan(a Array, d device.Device, w *nets.Weights) (*Plan, *nets.Weights) {
	d.GMin, d.GMax = 1e-6, 1e-4
	model := must(d.Prepare())
	ladder := must(a.Ladder(model))
	codes := ladder.Quantize(w, w.Largest(), nets.Nearest, nil)
	return must(must(a.Layout(w)).Plan(model, codes)), ladder.Weights(w, codes)
}

func TestAnIdealChipIsItsIntegerNetwork(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a, rng := plainArray(), kernel.Rand(rapid.Uint64().Draw(t, "seed"))
		a.Mapping, a.CellsPerWeight = Mapping(rng.IntN(2)), 1+rng.IntN(2)
		a.TileRows, a.TileCols = 1+rng.IntN(30), 4+rng.IntN(30)
		d := device.Device{Count: rapid.IntRange(2+int(a.Mapping), 300).Draw(t, "levels")}
		if a.CellsPerWeight == 1 {
			d.Spacing = device.Spacing(rng.IntN(3))
		}
		patterns := nets.Random(rng, 2*(1+rng.IntN(3)), 21) // an even number gives many exact ties
		learner := []nets.Learner{nets.NewHebb(21), nets.NewFractalHebb(must(nets.NewTree(5, 2)))}[rng.IntN(2)]
		p, rounded := plan(a, d, nets.Learn(learner, patterns))
		chip, distinct, cells := p.Chip(1), map[float64]bool{}, 0
		for tile := range chip.Tiles {
			for _, g := range chip.Tile(tile).G.RawMatrix().Data {
				distinct[g], cells = true, cells+1
			}
		}
		if tiles, n := a.Size(
			len(rounded.Blocks[0].In),
		); len(distinct) > d.Count || n*len(rounded.Blocks) != cells ||
			tiles*len(rounded.Blocks) != len(chip.Tiles) {
			t.Fatalf("%d conductances in %d cells", len(distinct), cells)
		}
		var r nets.Recaller
		cues := nets.Random(rng, 30, 21)
		want := must(r.Synchronous(rounded, cues))
		for _, memory := range []nets.Memory{must(new(Solver).Memory(chip, nil)), must(new(Solver).Reader(chip, nil))} {
			if got := must(r.Synchronous(memory, cues)); !reflect.DeepEqual(got, want) {
				t.Fatalf("the chip decides otherwise, as a %T", memory)
			}
		}
	})
}

func TestTheDifferentialMappingPutsAWeightInItsInputsRow(t *testing.T) {
	p, _ := plan(plainArray(), device.Device{Count: 4}, must(nets.Dense(mat.NewDense(2, 2, []float64{0, -3, 1, 0}))))
	want := mat.NewDense(2, 4, []float64{1e-6, 1e-6, 34e-6, 1e-6, 1e-6, 100e-6, 1e-6, 1e-6})
	if got := p.Chip(1).Tile(0).G; !mat.EqualApprox(got, want, 1e-15) {
		t.Errorf("got\n%v", mat.Formatted(got))
	}
}

func TestRewritingRedrawsOnlyChangedCells(t *testing.T) {
	d, w := device.Device{
		Count:     4,
		Variation: device.Variation{Relative: 0.1},
	}, mat.NewDense(
		2,
		2,
		[]float64{0, -3, 1, 0},
	)
	first, _ := plan(plainArray(), d, must(nets.Dense(w)))
	w.Set(1, 0, 2)
	second, _ := plan(plainArray(), d, must(nets.Dense(w)))
	chip := first.Chip(1)
	before := chip.Tile(0).G.RawMatrix().Data
	if err := cmp.Or(chip.Rewrite(second), chip.Rewrite(first)); err != nil {
		t.Fatal(err)
	}
	for k, g := range chip.Tile(0).G.RawMatrix().Data {
		if (g != before[k]) != (k == 2) {
			t.Errorf("cell %d went from %g to %g", k, before[k], g)
		}
	}
}

func TestTheConverterIsMidTreadAndClips(t *testing.T) {
	outputs := []float64{0.49, 0.5, -1.5, 2.4, 9, -9}
	if (ADC{Step: 1, Top: 3}).Convert(outputs); !slices.Equal(outputs, []float64{0, 1, -2, 2, 3, -3}) {
		t.Errorf("got %v", outputs)
	}
	a, patterns := plainArray(), nets.Random(kernel.Rand(1), 4, 20)
	a.ADCBits = 3
	p, _ := plan(a, device.Device{Count: 8}, nets.Learn(nets.NewProjection(20), patterns))
	reader := must(new(Solver).Reader(p.Chip(1), patterns))
	if largest := kernel.Best().MaxAbs(
		must(new(nets.Recaller).Fields(reader.Weights(), patterns)),
	); math.Abs(
		3*reader.ADC.Step/largest-1,
	) > 1e-12 {
		t.Errorf("the range is %g A, and the largest output %g A", 3*reader.ADC.Step, largest)
	}
}

// wiredChip has variation, wires and tiles of uneven sizes.
func wiredChip(a Array, d device.Device, patterns []nets.Pattern) *Chip {
	a.TileRows, a.TileCols, a.Wires = 24, 30, Wires{Row: 3, Col: 2}
	d.Count, d.Variation.Relative = 8, 0.05
	p, _ := plan(a, d, nets.Learn(nets.NewProjection(len(patterns[0])), patterns))
	return p.Chip(1)
}

func TestLoneReadsFollowEveryFlip(t *testing.T) {
	rng, a := kernel.Rand(2), plainArray()
	a.ADCBits = 10
	patterns := nets.Random(rng, 6, 60)
	for _, v0 := range []float64{0, 0.3} {
		chip := wiredChip(a, device.Device{IV: circuittest.Sinh(v0)}, patterns)
		reader, state := must(new(Solver).Reader(chip, patterns)), slices.Clone(patterns[0])
		for flip := range 20 {
			state[rng.IntN(len(state))] *= -1
			got := must(new(nets.Recaller).Fields(reader, []nets.Pattern{state}))
			want := must(new(nets.Recaller).Fields(must(new(Solver).Reader(chip, patterns)), []nets.Pattern{state}))
			if !slices.Equal(got, want) {
				t.Fatalf("%+v: after %d flips the fields are not a fresh reader's", v0, flip+1)
			}
		}
	}
}

func TestJobsChangeNoDigitOfAChip(t *testing.T) {
	patterns := nets.Random(kernel.Rand(3), 6, 150)
	chip, states := wiredChip(plainArray(), device.Device{}, patterns), nets.States(patterns...)
	one, many := new(Solver), &Solver{Jobs: 5}
	if !reflect.DeepEqual(one.Weights(chip), many.Weights(chip)) ||
		!slices.Equal(must(one.Power(chip, states)), must(many.Power(chip, states))) {
		t.Error("the weights or the power differ")
	}
	if len(many.helpers) < 2 {
		t.Error("the tiles were not shared out")
	}
}

func TestCuesSettleTogetherAsTheyDoAlone(t *testing.T) {
	rng := kernel.Rand(4)
	patterns := nets.Random(rng, 8, 40)
	chip := wiredChip(plainArray(), device.Device{}, patterns)
	var cues []nets.Pattern
	for k := range 23 {
		cues = append(cues, nets.Flip.Cue(rng, patterns[k%8], float64(k)/80))
	}
	weights := new(Solver).Weights(chip)
	for _, times := range [][]float64{nil, {1e-9, 2e-8}} {
		for k, got := range must(chip.Continuous().SettleAll(weights, cues, times)) {
			want := must(chip.Continuous().Settle(weights, cues[k], times))
			if !slices.Equal(got.State, want.State) || got.Rested != want.Rested ||
				math.Abs(got.Settling-want.Settling) > 1e-12 ||
				!floats.EqualApprox(slices.Concat(got.Volts...), slices.Concat(want.Volts...), 1e-9) {
				t.Errorf("cue %d: %+v, but alone %+v", k, got, want)
			}
		}
	}
}

// noiseRatios reads one state many times by the shortcut and by full solves. It returns the
// root mean square over the outputs of the ratio of their standard
// deviations, less one, and of the means' difference in standard deviations.
func noiseRatios(chip *Chip, state nets.Pattern) (deviation, mean float64) {
	const reads = 3000
	var moments [2][2][]float64
	for method := range moments {
		reader, tile := must(new(Solver).Reader(chip, nil)), chip.Tile(0)
		if reader.tiles[0] = (readerTile{circuit: tile, mixer: chip.mixer()}); method == 0 {
			reader.tiles[0].noise.cells = chip.readSD(tile)
		} else {
			reader.tiles[0].noise = firstOrderNoise(chip, tile, chip.mixer(), new(Solver).reduce(tile))
		}
		fields := mat.NewDense(
			reads,
			len(state),
			must(new(nets.Recaller).Fields(reader, slices.Repeat([]nets.Pattern{state}, reads))),
		)
		for i := range state {
			m, s := stat.MeanStdDev(mat.Col(nil, i, fields), nil)
			moments[method][0], moments[method][1] = append(moments[method][0], m), append(moments[method][1], s)
		}
	}
	for i := range state {
		ratio, shift := moments[1][1][i]/moments[0][1][i]-1, (moments[1][0][i]-moments[0][0][i])/moments[0][1][i]
		deviation, mean = deviation+ratio*ratio, mean+shift*shift
	}
	return math.Sqrt(deviation / float64(len(state))), math.Sqrt(mean / float64(len(state)))
}

// Sampling alone gives about 0.018 and 0.026.
func TestReadNoiseShortcut(t *testing.T) {
	t.Parallel()
	patterns, slight := nets.Random(kernel.Rand(2), 6, 24), device.ReadNoise{Relative: 0.05}
	for _, c := range []struct {
		wires   Wires
		mapping Mapping
		noise   device.ReadNoise
		used    bool
	}{
		{Wires{}, Differential, device.ReadNoise{Relative: 0.9}, true},
		{Wires{Row: 2, Col: 2, Access: 5000}, Differential, slight, true},
		{Wires{Row: 6.5, Col: 6.5}, Differential, slight, true},
		{Wires{Row: 6.5, Col: 6.5}, Differential, device.ReadNoise{Relative: 0.03, Exponent: 0.65, Cap: 0.8}, true},
		{Wires{Row: 4.6, Col: 4.6}, Offset, device.ReadNoise{Relative: 0.2}, true},
		{Wires{Sense: 325}, Differential, slight, true},
		{Wires{Driver: 160}, Differential, slight, true},
		{Wires{Sense: 1200}, Differential, slight, false},
		{Wires{Row: 100, Col: 100}, Differential, slight, false},
	} {
		a := plainArray()
		a.Wires, a.Mapping = c.wires, c.mapping
		p, _ := plan(a, device.Device{Count: 8, ReadNoise: c.noise}, nets.Learn(nets.NewProjection(24), patterns))
		chip := p.Chip(1)
		used := must(new(Solver).Reader(chip, nil)).tiles[0].circuit.G == nil
		deviation, mean := noiseRatios(chip, patterns[0])
		t.Logf(
			"%+v: loading %.2f, deviation off by %.3f, mean by %.3f",
			c.wires,
			chip.Tile(0).loading(),
			deviation,
			mean,
		)
		if used != c.used || (deviation < 0.05 && mean < 0.1) != used {
			t.Errorf("%+v: the shortcut is used: %v", c.wires, used)
		}
	}
}

// A neuron that a saturated driver inhibits falls as −1 + (1 + u)·exp(−t) from u, and so crosses zero at ln(1 + u).
func TestTheLoopFollowsItsClosedForm(t *testing.T) {
	a := plainArray()
	a.Loop.NeuronGain = 1e4
	p, _ := plan(a, device.Device{Count: 2}, must(nets.Dense(mat.NewDense(2, 2, []float64{1, 0, -1, 0}))))
	chip, times := p.Chip(1), floats.Span(make([]float64, 41), 0, a.Loop.Duration)
	result := must(chip.Continuous().Settle(must(new(Solver).Memory(chip, nil)), nets.Pattern{1, 1}, times))
	reach := 1 + chip.Continuous().Start(nets.Pattern{1, 1})[1]/chip.Continuous().UnitVolts()
	for k, time := range times {
		if want := -1 + reach*math.Exp(
			-time/a.Loop.Tau,
		); math.Abs(
			result.Volts[k][1]/chip.Continuous().UnitVolts()-want,
		) > 2e-6 {
			t.Errorf("at %g s: %g, want %g", time, result.Volts[k][1]/chip.Continuous().UnitVolts(), want)
		}
	}
	if !result.Recalls(nets.Pattern{1, -1}) || math.Abs(result.Settling/a.Loop.Tau-math.Log(reach)) > 1e-4 {
		t.Errorf("it ends as %v after %g s", result.State, result.Settling)
	}
}

func TestALoopWithTooLittleGainRecallsNothing(t *testing.T) {
	a, patterns := plainArray(), nets.Random(kernel.Rand(3), 1, 16)
	a.Loop.NeuronGain = 0.01
	p, _ := plan(a, device.Device{Count: 2}, nets.Learn(nets.NewHebb(16), patterns))
	if chip := p.Chip(
		1,
	); must(
		chip.Continuous().Settle(must(new(Solver).Memory(chip, nil)), patterns[0], nil),
	).Recalls(
		patterns[0],
	) {
		t.Error("a state that fades to nothing counts as recalled")
	}
}
