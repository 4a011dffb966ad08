package crossbar

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// A Reader multiplies inputs by a chip, with its DAC, wires, nonlinear cells, read noise, ADC and offsets. It keeps the
// cells that the chip had when it was made. It uses its Solver, and belongs to that solver's goroutine.
type Reader struct {
	ADC ADC

	chip      *Chip // for its design; the cells are in tiles
	solver    *Solver
	tiles     []readerTile
	weights   *nets.Weights // of the tiles that have been reduced
	reduced   bool          // whether all have been
	noise     kernel.Stream
	rng       *rand.Rand // draws from noise; nil while reads are free of noise
	known     knownReads // where reads are costly and repeatable
	estimates *estimates // for Signs

	converted, drive, squares, volts, columns, outputs, radii []float64
}

// A readerTile is read through its effective weights or, if it is nonlinear or its noise needs that, solved for each
// read.
type readerTile struct {
	circuit Tile // without cells if the tile was reduced at once
	reduced bool // whether the circuit's exact weights have been found since
	mixer   mixer
	noise   readNoise
	draws   []kernel.Stream // where the noise of each read of Signs starts, if reads are solved
	// The last lone read, without noise. Where inputs change one at a time, most tiles see no change.
	inputs, outputs []float64
}

// AnalogReader returns the reader of a chip. An ADC without a range gets the largest output that any tile gives for the
// calibration inputs (reads × inputs), without noise and at the device's design age.
func (s *Solver) AnalogReader(c *Chip, calibration []float64) (*Reader, error) {
	return s.open(c, calibration, false)
}

// open is AnalogReader. With forSigns, it leaves linear tiles unreduced where estimates are cheaper.
func (s *Solver) open(c *Chip, calibration []float64, forSigns bool) (*Reader, error) {
	if err := c.validate(); err != nil {
		return nil, err
	}
	if _, err := c.reads(calibration); err != nil {
		return nil, err
	}
	r, err := s.newReader(c, forSigns)
	if err != nil {
		return nil, err
	}
	if c.ADCBits != 0 {
		if err := r.calibrate(c, calibration); err != nil {
			return nil, err
		}
	}
	if c.Device.ReadNoise.Active() {
		r.noise = kernel.Stream(kernel.Key(c.noiseKey, c.rewrites))
		r.rng = rand.New(&r.noise)
	} else if c.Device.IV != nil && c.Wired() {
		r.known = knownReads{}
	}
	return r, nil
}

// newReader programs the chip, and returns a reader without noise or an ADC.
func (s *Solver) newReader(c *Chip, forSigns bool) (*Reader, error) {
	r := &Reader{solver: s, tiles: make([]readerTile, len(c.Tiles)), weights: c.blankWeights()}
	r.chip = &Chip{Plan: c.On(new(*c.Device)), Offsets: r.weights.Bias}
	r.chip.Layout = new(*c.Layout)
	err := s.eachTile(c, func(s *Solver, t int, tile Tile) error {
		own, noisy := &r.tiles[t], c.Device.ReadNoise.Active()
		own.mixer = c.tileMixer(tile)
		if err := s.compensate(&own.mixer, c, t, tile); err != nil {
			return err
		}
		solved := tile.IV != nil || noisy && tile.loading() > shortcutLoading
		if solved || !noisy && forSigns && c.cheapToEstimate(tile) {
			if own.circuit = tile; noisy {
				own.noise.cells = c.readSD(tile)
			}
			s.cells = nil // the reader keeps them
			return nil
		}
		transfer := s.reduce(tile)
		own.mixer.apply(c.Tiles[t].part(r.weights), transfer, c.VRead)
		if noisy {
			own.noise = firstOrderNoise(c, tile, own.mixer, transfer)
		}
		return nil
	})
	r.reduced = !slices.ContainsFunc(r.tiles, func(t readerTile) bool { return t.circuit.G != nil })
	return r, err
}

// Weights is [Solver.Weights] for the reader's cells. The reader goes on using them, so they must not be changed.
func (r *Reader) Weights() *nets.Weights {
	if !r.reduced {
		_ = r.solver.shareTiles(r.chip.Layout, func(s *Solver, from, to int) error { // nothing here fails
			for t := from; t < to; t++ {
				r.reduceTile(s, t)
			}
			return nil
		})
		r.reduced = true
	}
	return r.weights
}

func (r *Reader) reduceTile(s *Solver, t int) {
	if tile := &r.tiles[t]; tile.circuit.G != nil && !tile.reduced {
		tile.mixer.apply(r.chip.Tiles[t].part(r.weights), s.reduce(tile.circuit), r.chip.VRead)
		tile.reduced = true
	}
}

// Linear returns the reader's Weights if they give its outputs, and otherwise nil.
func (r *Reader) Linear() *nets.Weights {
	if !r.chip.linear() {
		return nil
	}
	return r.Weights()
}

// Quiet turns read noise off, as it is in a deck.
func (r *Reader) Quiet() { r.rng = nil }

// Repeatable reports whether the same inputs always give the same outputs.
func (r *Reader) Repeatable() bool { return r.rng == nil }

// Dims returns the numbers of inputs and outputs.
func (r *Reader) Dims() (inputs, outputs int) {
	if r.chip == nil {
		return 0, 0
	}
	return r.chip.Dims()
}

// Size is the number of outputs.
func (r *Reader) Size() int {
	_, outputs := r.Dims()
	return outputs
}

// Tie is the size, in amperes, up to which an output counts as zero.
func (r *Reader) Tie() float64 { return r.chip.Tie() }

// afterDAC returns whole reads of inputs as the rows get them.
func (r *Reader) afterDAC(inputs []float64) kernel.Matrix {
	if r.chip.DACBits != 0 {
		r.converted = append(r.converted[:0], inputs...)
		inputs = r.converted
		r.chip.ApplyDAC(inputs)
	}
	n, _ := r.chip.Dims()
	return kernel.Shape(len(inputs)/n, n, inputs)
}

// shapes checks a call's slices, and views them as reads × outputs and, after the DAC, reads × inputs.
func (r *Reader) shapes(outputs, inputs []float64) (out, in kernel.Matrix, err error) {
	if r.chip == nil {
		return out, in, errors.New("a reader must come from a solver")
	}
	reads, err := r.chip.reads(inputs)
	if err != nil {
		return out, in, err
	}
	if len(outputs) != reads*r.Size() {
		return out, in, fmt.Errorf("there is room for %d outputs, but %d reads give %d",
			len(outputs), reads, reads*r.Size())
	}
	return kernel.Shape(reads, r.Size(), outputs), r.afterDAC(inputs), nil
}

// Fields fills outputs (reads × outputs, amperes) from inputs (reads × inputs). An input of 1 puts VRead on its row.
func (r *Reader) Fields(outputs, inputs []float64) error {
	out, in, err := r.shapes(outputs, inputs)
	if err != nil {
		return err
	}
	if r.known != nil {
		return r.readUnknown(out, in)
	}
	return r.read(out, in)
}

// readUnknown reads only the inputs that have not been read before.
func (r *Reader) readUnknown(outputs, inputs kernel.Matrix) error {
	for k := range inputs.Rows {
		key, found := r.known.find(outputs.Row(k), inputs.Row(k))
		if found {
			continue
		}
		if err := r.read(outputs.View(k, 0, 1, outputs.Cols), inputs.View(k, 0, 1, inputs.Cols)); err != nil {
			return err
		}
		r.known.add(key, outputs.Row(k))
	}
	return nil
}

func (r *Reader) read(sums, inputs kernel.Matrix) error {
	if r.chip.Device.IV == nil && r.rng == nil && r.ADC.Step == 0 {
		return r.Weights().Fields(sums.Data, inputs.Data)
	}
	r.start(sums)
	for t := range r.tiles {
		outputs, err := r.tileOutputs(t, inputs)
		if err != nil {
			return err
		}
		r.ADC.Convert(outputs.Data)
		r.chip.Tiles[t].scatter(sums, outputs)
	}
	return nil
}

// start sets each read's sums to the chip's offsets.
func (r *Reader) start(sums kernel.Matrix) {
	kernel.Best().Zero(sums.Data)
	for k := 0; k < sums.Rows && r.chip.Offsets != nil; k++ {
		copy(sums.Row(k), r.chip.Offsets)
	}
}

// tileOutputs returns a tile's outputs (reads × its outputs) before the ADC, with fresh read noise. It takes all of the
// chip's inputs, after the DAC. The next call reuses the memory.
func (r *Reader) tileOutputs(t int, all kernel.Matrix) (kernel.Matrix, error) {
	place, tile, reads := &r.chip.Tiles[t], &r.tiles[t], all.Rows
	inputs, outputs := r.gather(t, all)
	switch {
	case r.rng != nil && tile.noise.cells != nil:
		return outputs, r.solve(outputs, tile, inputs)
	case reads == 1 && slices.Equal(inputs.Data, tile.inputs):
		copy(outputs.Data, tile.outputs)
	case r.chip.Device.IV == nil:
		if tile.circuit.G != nil {
			r.Weights()
		}
		kernel.Best().Zero(outputs.Data)
		kernel.Best().MulAdd(outputs, inputs, place.part(r.weights))
	default:
		if err := r.solve(outputs, tile, inputs); err != nil {
			return outputs, err
		}
	}
	if reads == 1 {
		tile.inputs, tile.outputs = append(tile.inputs[:0], inputs.Data...), append(tile.outputs[:0], outputs.Data...)
	}
	if r.rng != nil {
		r.addNoise(outputs, &tile.noise, inputs)
	}
	return outputs, nil
}

// gather returns a tile's own inputs, and room for its outputs.
func (r *Reader) gather(t int, all kernel.Matrix) (inputs, outputs kernel.Matrix) {
	place := &r.chip.Tiles[t]
	inputs = place.gather(r.drive, all)
	r.drive, r.outputs = inputs.Data, kernel.Resize(r.outputs, all.Rows*len(place.Outputs))
	return inputs, kernel.Shape(all.Rows, len(place.Outputs), r.outputs)
}

// solve reads a tile as a circuit, with its cells drawn afresh for each read if there is noise.
func (r *Reader) solve(outputs kernel.Matrix, tile *readerTile, inputs kernel.Matrix) (err error) {
	_, cols := tile.circuit.G.Dims()
	r.volts, r.columns = kernel.Resize(r.volts, len(inputs.Data)), kernel.Resize(r.columns, inputs.Rows*cols)
	volts := kernel.Shape(inputs.Rows, inputs.Cols, floats.ScaleTo(r.volts, r.chip.VRead, inputs.Data))
	columns := kernel.Shape(inputs.Rows, cols, r.columns)
	if r.rng == nil {
		err = r.solver.read(columns, tile.circuit, volts)
	}
	for k := 0; k < volts.Rows && r.rng != nil && err == nil; k++ {
		drawn := r.solver.drawCells(tile, &r.noise)
		err = r.solver.read(columns.View(k, 0, 1, cols), drawn, volts.View(k, 0, 1, volts.Cols))
	}
	tile.mixer.apply(outputs, columns, 1)
	return err
}
