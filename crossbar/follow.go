package crossbar

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// A Follower reads one output of a chip at a time, while inputs of ±1 change one at a time, as in annealing. It
// follows each flip with one row of weights, and solves a tile or draws noise only where that could change a sign.
//
// Without read noise, and on nonlinear cells, it decides exactly as [Reader.Fields] would. The read noise of linear
// cells is always drawn as one normal number for each output. On wires so heavy that Fields solves every read, a
// sample of such solves gives its standard deviation. A Follower uses its Reader, and belongs to the same goroutine.
type Follower struct {
	reader        *Reader
	inputs        []float64
	tiles         []followedTile
	rows, outputs [][]tap      // where each input drives a tile, and where each output is read from one
	glances       []glance     // for each output
	tie, top      float64      // top is the most that one tile gives through the ADC
	doubt         doubtfulRead // what is known of nonlinear tiles since their last flip
}

// A tap is one row or one output of a tile.
type tap struct{ tile, index int }

type followedTile struct {
	weights kernel.Matrix // what each input adds to each output; an estimate if the cells are nonlinear
	mean    []float64     // of each output by those weights, before the ADC
	reach   []float64     // how far a read can lie from that
	sd      []float64     // of the read noise of linear cells; nil for nonlinear ones, whose reads are solved
}

// A glance settles most signs at once: a read lies within slack of the sum of its tiles' means, each cut off at top.
type glance struct {
	means []*float64
	slack float64
}

// noiseReach is how many standard deviations a normal number is taken to stay within. One in 10¹⁵ does not.
const noiseReach = 8

// Follower returns a follower of the reader's chip.
func (r *Reader) Follower() (*Follower, error) {
	inputs, outputs := r.chip.Dims()
	f := &Follower{reader: r, rows: make([][]tap, inputs), outputs: make([][]tap, outputs), tie: r.Tie()}
	if f.glances, f.top = make([]glance, outputs), r.ADC.Top*r.ADC.Step; r.ADC.Step == 0 {
		f.top = math.Inf(1)
	}
	for t, place := range r.chip.Tiles {
		for k, input := range place.Inputs {
			f.rows[input] = append(f.rows[input], tap{t, k})
		}
		for k, output := range place.Outputs {
			f.outputs[output] = append(f.outputs[output], tap{t, k})
		}
		tile, err := r.follow(t)
		if err != nil {
			return nil, err
		}
		f.tiles = append(f.tiles, tile)
		for k, output := range place.Outputs {
			g := &f.glances[output]
			g.means, g.slack = append(g.means, &tile.mean[k]), g.slack+tile.reach[k]+0.51*r.ADC.Step+2*f.tie
		}
	}
	return f, nil
}

func (r *Reader) follow(t int) (followedTile, error) {
	place, n := &r.chip.Tiles[t], len(r.chip.Tiles[t].Outputs)
	f := followedTile{mean: make([]float64, n), reach: make([]float64, n)}
	if r.chip.Device.IV != nil {
		f.weights = place.part(r.estimate().weights)
		for o := range f.reach {
			f.reach[o] = r.estimate().tiles[t].at(o) + r.Tie() // the tie covers rounding
		}
		return f, nil
	}
	if f.weights, f.sd = place.part(r.Weights()), make([]float64, n); r.rng == nil {
		return f, nil
	}
	noise, circuit := r.tiles[t].noise, r.tiles[t].circuit
	solved := noise.cells != nil
	if solved {
		noise = firstOrderNoise(r.chip, circuit, r.tiles[t].mixer, r.solver.reduce(circuit))
	}
	for o := range f.sd {
		f.sd[o] = math.Hypot(noise.fullDrive[o], noise.fullDrive[n])
	}
	if lifted := noise.lift; lifted.Data != nil {
		lifted.Data = slices.Clone(lifted.Data)
		for i := range lifted.Rows {
			floats.Add(lifted.Row(i), f.weights.Row(i))
		}
		f.weights = lifted
	}
	var err error
	if solved {
		err = r.measureNoise(t, f)
	}
	floats.ScaleTo(f.reach, noiseReach, f.sd)
	return f, err
}

// measureNoise sets a tile's standard deviations to those of solved reads of random inputs.
func (r *Reader) measureNoise(t int, f followedTile) error {
	const reads = 256 // which gives each to about 4%
	inputs, _ := r.chip.Dims()
	states := kernel.Shape(reads, inputs, nets.States(nets.Random(r.rng, reads, inputs)...))
	outputs, err := r.tileOutputs(t, states)
	if err != nil {
		return err
	}
	clear(f.sd)
	for k := range reads {
		f.start(r.chip.Tiles[t].Inputs, states.Row(k))
		for o, output := range outputs.Row(k) {
			f.sd[o] += (output - f.mean[o]) * (output - f.mean[o]) / reads
		}
	}
	takeRoots(f.sd)
	return nil
}

// start finds the means afresh, for the tile's own among all inputs.
func (f followedTile) start(own []int, inputs []float64) {
	clear(f.mean)
	for k, input := range own {
		kernel.Best().Axpy(inputs[input], f.weights.Row(k), f.mean)
	}
}

// Size is the number of outputs.
func (f *Follower) Size() int { return len(f.outputs) }

// Start sets all inputs.
func (f *Follower) Start(state nets.Pattern) error {
	if err := state.Validate(len(f.rows)); err != nil {
		return err
	}
	f.inputs = nets.States(state)
	f.doubt = doubtfulRead{Reader: f.reader, inputs: kernel.Shape(1, len(state), f.inputs), parts: map[int]*part{}}
	for t, tile := range f.tiles {
		tile.start(f.reader.chip.Tiles[t].Inputs, f.inputs)
	}
	return nil
}

// Flip inverts one input. It ignores an input that does not exist, or has not been set.
func (f *Follower) Flip(input int) {
	if uint(input) >= uint(len(f.inputs)) {
		return
	}
	f.inputs[input] = -f.inputs[input]
	for _, row := range f.rows[input] {
		tile := &f.tiles[row.tile]
		kernel.Best().Axpy(2*f.inputs[input], tile.weights.Row(row.index), tile.mean)
		if tile.sd == nil {
			delete(f.doubt.parts, row.tile)
		}
	}
}

// Sign reads one output, adds a current to it in amperes, and returns what [nets.Decide] makes of the sum.
func (f *Follower) Sign(output int, added float64) (int8, error) {
	if uint(output) >= uint(len(f.outputs)) || f.inputs == nil {
		return 0, fmt.Errorf("output %d of %d cannot be read, or the inputs have not been set", output, len(f.outputs))
	}
	if offsets := f.reader.chip.Offsets; offsets != nil {
		added += offsets[output]
	}
	g, sum := &f.glances[output], added
	for _, mean := range g.means {
		if math.Abs(*mean) > f.top {
			sum += math.Copysign(f.top, *mean)
		} else {
			sum += *mean
		}
	}
	if math.Abs(sum) > g.slack {
		return nets.Decide(sum, f.tie), nil
	}
	return f.closeSign(output, added)
}

// closeSign is Sign for a sum near zero. It reads the output only if the ends of its range differ in sign.
func (f *Follower) closeSign(output int, added float64) (int8, error) {
	low, high := added, added
	for _, at := range f.outputs[output] {
		mean, reach := f.tiles[at.tile].mean[at.index], f.tiles[at.tile].reach[at.index]
		ends := [2]float64{mean - reach, mean + reach}
		f.reader.ADC.Convert(ends[:])
		low, high = low+ends[0], high+ends[1]
	}
	if sign := nets.Decide(low, f.tie); sign == nets.Decide(high, f.tie) {
		return sign, nil
	}
	field, err := f.read(output, added)
	return nets.Decide(field, f.tie), err
}

// read returns one output plus added. Nonlinear cells without noise are solved only until its sign is sure.
func (f *Follower) read(output int, added float64) (field float64, err error) {
	r := f.reader
	if r.chip.Device.IV != nil && r.rng == nil && r.chip.Wired() {
		for _, at := range f.outputs[output] {
			field += f.doubt.part(at.tile).first[at.index]
		}
		return f.doubt.decideOutput(output, field+added)
	}
	for _, at := range f.outputs[output] {
		var current [1]float64
		if tile := &f.tiles[at.tile]; tile.sd != nil {
			if current[0] = tile.mean[at.index]; r.rng != nil {
				current[0] += tile.sd[at.index] * r.rng.NormFloat64()
			}
		} else {
			outputs, err := r.tileOutputs(at.tile, kernel.Shape(1, len(f.inputs), f.inputs))
			if err != nil {
				return 0, err
			}
			current[0] = outputs.Data[at.index]
		}
		r.ADC.Convert(current[:])
		field += current[0]
	}
	return field + added, nil
}
