package crossbar

import (
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// linear reports whether the chip's outputs are a fixed matrix times its inputs, plus its offsets.
func (c *Chip) linear() bool {
	return c.Device.IV == nil && !c.Device.ReadNoise.Active() && c.ADCBits == 0 && c.DACBits == 0
}

// Weights returns the chip's effective weights, in amperes for an input of 1, with its wires
// solved. They leave out read noise, the converters and any nonlinearity.
// A chip that [Solver.Memory] would refuse gives empty weights, which every call that uses them refuses.
func (s *Solver) Weights(c *Chip) *nets.Weights {
	if c.validate() != nil {
		return new(nets.Weights)
	}
	effective := c.blankWeights()
	_ = s.eachTile(c, func(s *Solver, t int, tile Tile) error { // nothing here fails
		mix, tile := c.tileMixer(tile), Tile{G: tile.G, Wires: tile.Wires}
		_ = s.compensate(&mix, c, t, tile) // a linear read always converges
		mix.apply(c.Tiles[t].part(effective), s.reduce(tile), c.VRead)
		return nil
	})
	return effective
}

// blankWeights returns weights of the chip's shape that hold only its offsets.
func (c *Chip) blankWeights() *nets.Weights {
	w := c.shape.Blank()
	w.Bias, w.Tolerance = append([]float64(nil), c.Offsets...), c.Tie()
	return w
}

// part is the tile's own weights: inputs × outputs.
func (p *Place) part(w *nets.Weights) kernel.Matrix {
	b := &w.Blocks[p.block]
	return kernel.Shape(len(b.In), len(b.Out), b.Values).View(p.in, p.out, len(p.Inputs), len(p.Outputs))
}

// A mixer turns a tile's columns into its outputs, with the gains of Plan.Gains.
type mixer struct {
	own       []float64
	reference float64
	columns   []float64 // multiplies each column's current first, for settling and drift compensation; nil for 1
}

func (p *Plan) mixer() (m mixer) {
	m.own, m.reference = p.Gains()
	return m
}

// tileMixer is mixer for one of the chip's tiles, whose amplifiers may not have settled at the end of a read.
func (c *Chip) tileMixer(tile Tile) mixer {
	m := c.mixer()
	tile.Wires = c.Wires
	m.columns = c.Timing.ColumnGains(tile, c.Loop, c.VRead)
	return m
}

func (m mixer) apply(outputs, columns kernel.Matrix, scale float64) {
	seen := make([]float64, len(m.columns))
	for r := range outputs.Rows {
		dst, src := outputs.Row(r), columns.Row(r)
		if m.columns != nil {
			kernel.Best().Mul(seen, src, m.columns)
			src = seen
		}
		if len(m.own) == 2 && m.reference == 0 {
			first, second := m.own[0], m.own[1]
			for o := range dst {
				dst[o] = scale * (first*src[2*o] + second*src[2*o+1])
			}
			continue
		}
		for o := range dst {
			sum := m.reference * src[len(src)-1]
			for k, gain := range m.own {
				sum += gain * src[o*len(m.own)+k]
			}
			dst[o] = scale * sum
		}
	}
}

// with returns the mixer whose gains are a function of this one's. The function must keep products.
func (m mixer) with(f func(gain float64) float64) mixer {
	other := mixer{reference: f(m.reference)}
	for _, gain := range m.own {
		other.own = append(other.own, f(gain))
	}
	for _, gain := range m.columns {
		other.columns = append(other.columns, f(gain))
	}
	return other
}
