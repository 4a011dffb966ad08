package crossbar

import (
	"errors"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// followed returns the reader of a chip of 12 neurons on several tiles, and a state.
func followed(a Array, d device.Device) (*Reader, nets.Pattern) {
	a.TileRows, a.TileCols = 7, 11
	patterns := nets.Random(kernel.Rand(1), 6, 12)
	d.Count = 5
	p, _ := plan(a, d, nets.Learn(nets.NewHebb(12), patterns[1:]))
	return must(new(Solver).Reader(p.Chip(1), patterns)), patterns[0]
}

func TestAFollowerDecidesAsWholeReadsDo(t *testing.T) {
	for design := range 32 {
		a, d := plainArray(), device.Device{Variation: device.Variation{Relative: 0.1}}
		a.Mapping, a.ADCBits, a.SenseOffset = Mapping(design&1), 4*(design>>1&1), 1e-6*float64(design>>2&1)
		if a.Wires.Row = 20 * float64(design>>3&1); design>>4 != 0 {
			d.IV = device.Sinh{V0: 0.2}
		}
		r, state := followed(a, d)
		f, rng, fields := must(r.Follower()), kernel.Rand(2), make([]float64, len(state))
		if err := f.Start(state); err != nil {
			t.Fatal(err)
		}
		for turn := range 40 {
			if err := r.Fields(fields, nets.States(state)); err != nil {
				t.Fatal(err)
			}
			i := rng.IntN(len(state))
			if must(f.Sign(i, 1e-11-fields[i])) != 1 || must(f.Sign(i, -1e-11-fields[i])) != -1 {
				t.Fatalf("design %d, turn %d: the sign does not change at the field %g", design, turn, fields[i])
			}
			state[i] = -state[i]
			f.Flip(i)
		}
	}
}

func TestAFollowerHasTheNoiseOfWholeReads(t *testing.T) {
	const reads, output = 3000, 3
	for name, change := range map[string]func(*Array, *device.Device){
		"first order":     func(*Array, *device.Device) {},
		"offset":          func(a *Array, _ *device.Device) { a.Mapping = Offset },
		"clipped at zero": func(_ *Array, d *device.Device) { d.ReadNoise.Relative = 0.9 },
		"heavy wires":     func(a *Array, _ *device.Device) { a.Wires = Wires{Row: 200, Col: 200} },
		"nonlinear":       func(_ *Array, d *device.Device) { d.IV = device.Sinh{V0: 0.1} },
	} {
		a, d := plainArray(), device.Device{ReadNoise: device.ReadNoise{Relative: 0.05}}
		change(&a, &d)
		r, state := followed(a, d)
		fields, own := make([]float64, reads*len(state)), make([]float64, reads)
		f := must(r.Follower())
		if err := errors.Join(f.Start(state), r.Fields(fields, slices.Repeat(nets.States(state), reads))); err != nil {
			t.Fatal(err)
		}
		for k := range own {
			own[k] = fields[k*len(state)+output]
		}
		slices.Sort(own)
		for _, want := range []float64{0.05, 0.5, 0.9} {
			below := 0.0
			for range reads {
				below += float64(1-must(f.Sign(output, -own[int(want*reads)]))) / 2 / reads
			}
			if math.Abs(below-want) > 4*math.Sqrt(2*want*(1-want)/reads) {
				t.Errorf("%s: %.3f of the reads lie below the quantile %.2f of whole reads", name, below, want)
			}
		}
	}
}

func TestAFollowerRefusesMisuse(t *testing.T) {
	r, state := followed(plainArray(), device.Device{})
	f := must(r.Follower())
	f.Flip(0)
	_, errEarly := f.Sign(0, 0)
	errShort := f.Start(state[1:])
	if err := f.Start(state); err != nil {
		t.Fatal(err)
	}
	if _, errOutside := f.Sign(len(state), 0); errEarly == nil || errShort == nil || errOutside == nil {
		t.Errorf("the errors are %v, %v and %v", errEarly, errShort, errOutside)
	}
}

func TestAFollowersNoiseMatchesSolvedReadsOnHeavyWires(t *testing.T) {
	t.Parallel()
	const reads, n = 1500, 32
	for _, ohms := range []float64{10, 100} {
		for _, mapping := range []Mapping{Differential, Offset} {
			a, patterns := plainArray(), nets.Random(kernel.Rand(1), 8, n)
			a.Wires, a.Mapping = Wires{Row: ohms, Col: ohms}, mapping
			d := device.Device{Count: 5, ReadNoise: device.ReadNoise{Relative: 0.05}}
			p, _ := plan(a, d, nets.Learn(nets.NewHebb(n), patterns[1:]))
			r := must(new(Solver).Reader(p.Chip(1), nil))
			sd, states := must(r.Follower()).tiles[0].sd, nets.Random(kernel.Rand(2), reads, n)
			noisy := must(new(nets.Recaller).Fields(r, states))
			mean := must(new(nets.Recaller).Fields(r.Weights(), states))
			floats.Sub(noisy, mean)
			miss := 0.0 // the root mean square over the outputs
			for o := range sd {
				solved := mat.Norm(mat.NewDense(reads, n, noisy).ColView(o), 2) / math.Sqrt(reads)
				miss = math.Hypot(miss, (sd[o]/solved-1)/math.Sqrt(float64(len(sd))))
			}
			if miss > 0.07 || r.tiles[0].noise.cells == nil {
				t.Errorf("%g Ω, mapping %d: the standard deviations are off by %.2f, or no read was solved",
					ohms, mapping, miss)
			}
		}
	}
}
