package crossbar

import (
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/kernel"
)

// shortcutLoading is the tile's loading up to which the first-order formula gives an output's standard
// deviation to 5% of what full solves give. TestReadNoiseShortcut measures both sides of it.
const shortcutLoading = 1.1

// readNoise is a tile's read noise. To first order it is normal noise on each column, with variance Σ (σ·v·T/g)² over
// its cells, where v is the read's voltage on the cell's row. Where that does not hold, every read draws its cells and
// is solved.
type readNoise struct {
	cells []float64 // standard deviation of each cell, siemens, if reads are solved

	// variance has a row for each input, with what an input of ±1 adds to the variance of each output's own columns, in
	// A². A last column holds the same for the reference column, whose noise all outputs share.
	variance  kernel.Matrix
	fullDrive []float64     // the standard deviations when all inputs are ±1
	lift      kernel.Matrix // inputs × outputs: the mean that clipping at 0 S adds, if it does
}

// readSD returns the standard deviation of each cell's read noise.
func (c *Chip) readSD(tile Tile) []float64 {
	g := view(tile.G)
	sd := make([]float64, g.Rows*g.Cols)
	c.Device.ReadSD(sd, g.Data[:len(sd)])
	return sd
}

// neverClipped is how many standard deviations above 0 S a cell must be for its clipping to be left out.
const neverClipped = 5

// clipping is the mean and the variance of a unit normal that is cut off at −z.
type clipping struct{ z, mean, variance float64 }

func (c *clipping) at(z float64) {
	if math.Abs(z-c.z) > 1e-12 || c.variance == 0 { // cells whose noise is a fixed fraction all have one z
		below, density := math.Erfc(z/math.Sqrt2)/2, math.Exp(-z*z/2)/math.Sqrt(2*math.Pi)
		c.z, c.mean = z, density-z*below
		c.variance = 1 - below - z*density + z*z*below - c.mean*c.mean
	}
}

func firstOrderNoise(c *Chip, tile Tile, mix mixer, transfer kernel.Matrix) readNoise {
	g := view(tile.G)
	width, references := c.width()
	outputs := (g.Cols - references) / width
	n := readNoise{
		variance:  kernel.Shape(g.Rows, outputs+1, make([]float64, g.Rows*(outputs+1))),
		fullDrive: make([]float64, outputs+1),
	}
	squared := mix.with(func(gain float64) float64 { return gain * gain })
	shared := squared.reference * c.VRead * c.VRead
	if squared.reference = 0; mix.columns != nil {
		shared *= squared.columns[g.Cols-1]
	}
	variance, lifts, lifted := make([]float64, g.Cols), kernel.Shape(g.Rows, g.Cols, c.readSD(tile)), false
	var clip clipping
	for i := range g.Rows {
		reach, row := transfer.Row(i), lifts.Row(i)
		for j, cell := range g.Row(i) {
			if variance[j] = 0; row[j] == 0 {
				continue
			}
			// A cell's change is divided twice by its access resistance, and T holds only one of those.
			// Where T exceeds the cell, the excess is sneak current, which the cell does not carry.
			change := row[j]
			if reach[j] < cell {
				change *= reach[j] / cell
			}
			if change /= 1 + cell*tile.Wires.Access; cell > neverClipped*row[j] {
				variance[j], row[j] = change*change, 0
				continue
			}
			clip.at(cell / row[j])
			variance[j], row[j], lifted = change*change*clip.variance, change*clip.mean, true
		}
		squared.apply(n.variance.View(i, 0, 1, outputs), kernel.Shape(1, g.Cols, variance), c.VRead*c.VRead)
		n.variance.Row(i)[outputs] = shared * variance[g.Cols-1]
		kernel.Best().Axpy(1, n.variance.Row(i), n.fullDrive)
	}
	takeRoots(n.fullDrive)
	if lifted {
		n.lift = kernel.Shape(g.Rows, outputs, make([]float64, g.Rows*outputs))
		mix.apply(n.lift, lifts, c.VRead)
	}
	return n
}

func takeRoots(values []float64) {
	for k, v := range values {
		values[k] = math.Sqrt(v)
	}
}

// addNoise adds first-order noise to a tile's outputs.
func (r *Reader) addNoise(outputs kernel.Matrix, n *readNoise, inputs kernel.Matrix) {
	if n.lift.Data != nil {
		kernel.Best().MulAdd(outputs, inputs, n.lift)
	}
	sd := r.noiseSD(n, inputs)
	for k := range outputs.Rows {
		row, own := outputs.Row(k), sd.Row(k)
		shared := -own[len(row)] * r.rng.NormFloat64()
		for o := range row {
			row[o] += shared + own[o]*r.rng.NormFloat64()
		}
	}
}

// noiseSD returns a row of standard deviations for each read, in the order of the variance's columns.
func (r *Reader) noiseSD(n *readNoise, inputs kernel.Matrix) kernel.Matrix {
	isa, cols := kernel.Best(), n.variance.Cols
	if r.fullDrive(inputs.Data) {
		return kernel.Matrix{Rows: inputs.Rows, Cols: cols, Data: n.fullDrive} // one row serves all
	}
	r.columns = kernel.Resize(r.columns, inputs.Rows*cols)
	sd := kernel.Shape(inputs.Rows, cols, r.columns)
	isa.Zero(sd.Data)
	isa.MulAdd(sd, kernel.Shape(inputs.Rows, inputs.Cols, r.squares), n.variance)
	takeRoots(sd.Data)
	return sd
}

// fullDrive reports whether all inputs are ±1. It leaves their squares in r.squares.
func (r *Reader) fullDrive(inputs []float64) bool {
	r.squares = kernel.Resize(r.squares, len(inputs))
	kernel.Best().Mul(r.squares, inputs, inputs)
	_, most, sum := kernel.Best().Survey(r.squares)
	return most == 1 && sum == float64(len(inputs))
}

// drawCells returns the tile as one noisy read finds it, in memory that the next call reuses.
func (s *Solver) drawCells(tile *readerTile, stream *kernel.Stream) Tile {
	drawn, g := tile.circuit, view(tile.circuit.G)
	s.cells = kernel.Resize(s.cells, len(tile.noise.cells))
	kernel.Best().AddNormals(stream, s.cells, g.Data, tile.noise.cells)
	drawn.G = mat.NewDense(g.Rows, g.Cols, s.cells)
	return drawn
}
