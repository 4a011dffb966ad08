package crossbar

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/circuittest"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// bentTable is a measured law that is neither odd nor convex.
func bentTable() device.IV {
	return must(device.NewIVTable([]float64{-0.3, -0.19, -0.1, 0.1, 0.195, 0.3}, []float64{-4, -2.1, -1, 1, 2.2, 3}))
}

// randomChip draws a design with any mix of wires, mapping, converters, nonlinear cells and read noise.
func randomChip(rng *rand.Rand) (*Chip, []nets.Pattern) {
	a, r, scale := plainArray(), circuittest.Resistances(rng), pick(rng, 0.02, 0.2, 1, 5)
	a.Wires = Wires{scale * r[0], scale * r[1], scale * r[2], scale * r[3], scale * r[4]}
	a.TileRows, a.TileCols = 1+rng.IntN(40), 5+rng.IntN(40)
	a.Mapping, a.CellsPerWeight = Mapping(rng.IntN(2)), pick(rng, 1, 1, 2)
	a.ADCBits, a.SenseOffset = pick(rng, 0, 0, 3, 8), pick(rng, 0, 1e-6)
	d := device.Device{Count: 3 + rng.IntN(8), Variation: device.Variation{Relative: pick(rng, 0, 0.1)}}
	d.IV = pick[device.IV](rng, nil, device.Sinh{V0: pick(rng, 0.43, 0.43, 0.08, 0.02)},
		pick(rng, nil, bentTable(), wildTable(rng), device.IV(cubic{})))
	a.Timing = pick(rng, Timing{}, Timing{}, Timing{AmpBandwidth: 1e8, ReadTime: 2e-8})
	d.ReadNoise.Relative = pick(rng, 0, 0, 0, 0.003, 0.03, 0.5)
	neurons := 4 + rng.IntN(45)
	learner := pick[nets.Learner](rng, nets.NewHebb(neurons), nets.NewProjection(neurons))
	if rng.IntN(8) == 0 {
		neurons, learner = 21, nets.NewFractalHebb(must(nets.NewTree(5, 2)))
	}
	patterns := nets.Random(rng, 2*(1+rng.IntN(2)), neurons) // an even number gives exact ties
	p, _ := plan(a, d, nets.Learn(learner, patterns))
	return p.Chip(rng.Uint64()), patterns
}

func describe(c *Chip) string {
	return fmt.Sprintf("%+v with %v and %+v", c.Array, c.Device.IV, c.Device.ReadNoise)
}

func TestSignsDecideAsFullSolvesDo(t *testing.T) {
	t.Parallel()
	rng, estimated, solved := kernel.Rand(1), 0, 0
	for range 400 {
		chip, patterns := randomChip(rng)
		quick, full := must(new(Solver).Reader(chip, patterns)), must(new(Solver).Reader(chip, patterns))
		n, tie := chip.Neurons(), chip.Tie()
		for _, batch := range [][]nets.Pattern{patterns, nets.Random(rng, 5, n), nets.Random(rng, 1, n), patterns[:1]} {
			got, want := must(new(nets.Recaller).Signs(quick, batch)), must(new(nets.Recaller).Fields(full, batch))
			for k := range want {
				if got[k] > tie != (want[k] > tie) || got[k] < -tie != (want[k] < -tie) {
					t.Fatalf("%s: output %d is %g A, but by a full solve %g A", describe(chip), k, got[k], want[k])
				}
			}
		}
		if quick.estimates != nil {
			if estimated++; quick.estimates.effort > 0 {
				solved++
			}
		}
	}
	if estimated-solved < 20 || solved < 20 {
		t.Errorf("of %d estimated chips, %d needed solves; both kinds must be tried", estimated, solved)
	}
}

func TestEstimatesKeepToTheirBounds(t *testing.T) {
	t.Parallel()
	rng, nearest := kernel.Rand(2), 0.0
	for range 500 {
		chip, _ := randomChip(rng)
		chip.ADCBits = 0
		quick, full := must(new(Solver).Reader(chip, nil)), must(new(Solver).Reader(chip, nil))
		if !quick.worthEstimating(2) {
			continue
		}
		n, states := chip.Neurons(), nets.Random(rng, 3, chip.Neurons())
		for i := range n {
			states[0][i] = 1 // the largest IR drop and sneak current
		}
		want := must(new(nets.Recaller).Fields(full, states))
		quick.estimate()
		got := kernel.Shape(len(states), n, make([]float64, len(want)))
		radii := must(quick.estimateSums(got, kernel.Shape(len(states), n, nets.States(states...))))
		own := 1e-9 * max(chip.Unit(), kernel.Best().MaxAbs(want)) // the full solve's error
		for k := range want {
			miss := math.Abs(got.Data[k]-want[k]) - own
			if radius := radii.Row(k / n)[k%n]; miss > radius {
				t.Fatalf("%s: output %d is off by %g A, with a bound of %g A", describe(chip), k, miss, radius)
			} else if radius > 0 {
				nearest = max(nearest, miss/radius)
			}
		}
	}
	if nearest < 0.3 {
		t.Errorf("no error came nearer than %g of its bound", nearest)
	}
}

func TestTheADCRangeIsTheLargestOutputOfAFullSolve(t *testing.T) {
	rng := kernel.Rand(3)
	for range 100 {
		chip, patterns := randomChip(rng)
		chip.ADCBits = 6
		got, full := must(new(Solver).Reader(chip, patterns)).ADC, must(new(Solver).newReader(chip, false))
		want := chip.Tie()
		for tile := range chip.Tiles {
			outputs := must(full.tileOutputs(tile, full.afterDAC(nets.States(patterns...))))
			want = max(want, kernel.Best().MaxAbs(outputs.Data))
		}
		if math.Abs(got.Step*got.Top/want-1) > 1e-9 {
			t.Fatalf("%s: the range is %g A, want %g A", describe(chip), got.Step*got.Top, want)
		}
	}
}
