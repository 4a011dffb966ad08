package crossbar

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// A Mapping is how a signed weight becomes conductances.
type Mapping int

// The mappings.
const (
	// Differential gives each weight a plus and a minus column. The cell of its sign holds its size.
	Differential Mapping = iota
	// Offset gives each weight one column, whose middle level is zero. Each tile's
	// last column holds that level throughout, and is subtracted.
	Offset
)

// An Array is the design around the cells.
type Array struct {
	TileRows, TileCols int // cells, not weights
	Wires              Wires
	VRead              float64 // volts on a row whose input is 1
	Mapping            Mapping
	// CellsPerWeight, at least 1, slices a weight into base-L digits in neighbouring
	// columns, least significant first, that are added with gains L^d.
	CellsPerWeight int
	DACBits        int     // of the DAC before each row; zero for none
	ADCBits        int     // of the ADC after each tile's outputs; zero for none
	ADCRange       float64 // amperes at which it clips; zero for the largest that the calibration inputs give
	SenseOffset    float64 // standard deviation of the offset on each output, amperes
	Loop           Loop
	Timing         Timing `json:",omitzero"`

	DriftCompensation DriftCompensation `json:",omitzero"`
}

// Wired reports whether any resistance stands between the sources, the cells and 0 V.
func (a Array) Wired() bool { return a.loaded() != Wires{} }

// Exact reports whether the array adds no error of its own to the product of inputs and conductances.
func (a Array) Exact() bool {
	return !a.Wired() && a.DACBits == 0 && a.ADCBits == 0 && a.SenseOffset == 0 && !a.Timing.Active()
}

// loaded is the wires with the amplifier's input resistance added to Sense.
func (a Array) loaded() Wires {
	w := a.Wires
	w.Sense += a.Loop.InputResistance()
	return w
}

// width is the columns that a weight takes, and references those that a tile adds.
func (a Array) width() (width, references int) {
	if a.Mapping == Offset {
		return a.CellsPerWeight, 1
	}
	return 2 * a.CellsPerWeight, 0
}

// Validate returns an error if no chip can be built to this design.
func (a Array) Validate() error {
	width, references := a.width()
	switch {
	case a.Mapping != Differential && a.Mapping != Offset:
		return fmt.Errorf("there is no mapping %d", a.Mapping)
	case a.DriftCompensation < NoCompensation || a.DriftCompensation > ColumnCompensation:
		return fmt.Errorf("there is no drift compensation %d", a.DriftCompensation)
	case a.DACBits < 0 || a.DACBits > 32:
		return fmt.Errorf("a DAC has from 1 to 32 bits, not %d", a.DACBits)
	case a.CellsPerWeight < 1:
		return errors.New("a weight needs at least one cell")
	case a.TileRows < 1 || max(a.TileRows, a.TileCols) > MaxTileSide:
		return fmt.Errorf("a tile has from 1 to %d rows and columns, not %d × %d", MaxTileSide, a.TileRows, a.TileCols)
	case a.TileCols < width+references:
		return fmt.Errorf("a tile needs at least %d columns to hold one weight, not %d", width+references, a.TileCols)
	case !(a.VRead > 0 && a.VRead <= maxMagnitude):
		return fmt.Errorf("the read voltage is %g V; it must be positive", a.VRead)
	case a.ADCBits < 0 || a.ADCBits == 1 || a.ADCBits > 32:
		return fmt.Errorf("an ADC with a level at zero has from 2 to 32 bits, not %d", a.ADCBits)
	case !(a.ADCRange >= 0 && a.SenseOffset >= 0 && a.Loop.AmpGain >= 0) || math.IsInf(a.ADCRange+a.SenseOffset, 1):
		return errors.New(
			"the ADC's range, the sense offset and the amplifier's gain must be finite and not negative",
		)
	}
	return cmp.Or(a.loaded().Validate(), a.Timing.Validate(a.Loop))
}

// A Place is where a tile sits, and which weights it holds.
type Place struct {
	Row, Col        int   // of its first cell in the whole array
	Inputs, Outputs []int // of the matrix: one for each row, and one for each weight along a row
	Cols            int

	block, in, out int  // the block of weights, and where Inputs and Outputs start in it
	consecutive    bool // whether Inputs and Outputs each count up in steps of 1
}

// A Layout cuts a matrix of weights into tiles. Each block is cut from its top left, and
// edge tiles are as small as what they hold. Blocks are stacked downward in the whole array.
type Layout struct {
	Array
	Tiles      []Place
	Rows, Cols int // of the whole array

	shape *nets.Weights
}

// Layout cuts up the blocks of shape, which may be any rectangular matrix. It copies the shape, and ignores its values.
func (a Array) Layout(shape *nets.Weights) (*Layout, error) {
	if err := a.Validate(); err != nil {
		return nil, err
	}
	if err := shape.ValidateShape(); err != nil {
		return nil, err
	}
	l := &Layout{Array: a, shape: shape.Shape()}
	width, references := a.width()
	across := (a.TileCols - references) / width
	for b, block := range l.shape.Blocks {
		for in := 0; in < len(block.In); in += a.TileRows {
			col := 0
			for out := 0; out < len(block.Out); out += across {
				p := Place{
					Row:     l.Rows + in,
					Col:     col,
					block:   b,
					in:      in,
					out:     out,
					Inputs:  block.In[in:min(in+a.TileRows, len(block.In))],
					Outputs: block.Out[out:min(out+across, len(block.Out))],
				}
				p.consecutive = consecutive(p.Inputs) && consecutive(p.Outputs)
				p.Cols = len(p.Outputs)*width + references
				l.Tiles, col = append(l.Tiles, p), col+p.Cols
			}
			l.Cols = max(l.Cols, col)
		}
		l.Rows += len(block.In)
	}
	return l, nil
}

func consecutive(indices []int) bool {
	for k, i := range indices {
		if i != indices[0]+k {
			return false
		}
	}
	return true
}

// Size counts the tiles and cells of a square block of weights without laying it out. An invalid array has none.
func (a Array) Size(neurons int) (tiles, cells int) {
	if a.Validate() != nil {
		return 0, 0
	}
	width, references := a.width()
	across := (a.TileCols - references) / width
	tileColumns := (neurons + across - 1) / across
	return (neurons + a.TileRows - 1) / a.TileRows * tileColumns, neurons * (neurons*width + tileColumns*references)
}

// Dims returns the numbers of the matrix's inputs and outputs.
func (l *Layout) Dims() (inputs, outputs int) { return l.shape.Dims() }

// Neurons is the number of outputs, which is the size of a network.
func (l *Layout) Neurons() int { return l.shape.Neurons }

// Output returns the output that a tile's column feeds, or −1 for a reference column or one that does not exist.
func (l *Layout) Output(tile, col int) int {
	if width, _ := l.width(); l.has(tile) && col >= 0 && col/width < len(l.Tiles[tile].Outputs) {
		return l.Tiles[tile].Outputs[col/width]
	}
	return -1
}

func (l *Layout) has(tile int) bool { return uint(tile) < uint(len(l.Tiles)) }

// holds reports whether the weights have the layout's shape.
func (l *Layout) holds(w *nets.Weights) bool {
	return w == l.shape || slices.EqualFunc(w.Blocks, l.shape.Blocks, func(a, b nets.Block) bool {
		return slices.Equal(a.In, b.In) && slices.Equal(a.Out, b.Out)
	})
}

// reads returns how many reads the values hold, with one value for each input.
func (l *Layout) reads(values []float64) (int, error) {
	inputs, _ := l.Dims()
	if len(values)%inputs != 0 {
		return 0, fmt.Errorf("%d values are not whole reads of %d inputs", len(values), inputs)
	}
	reads := len(values) / inputs
	if read, i, found := outside(kernel.Shape(reads, inputs, values), -maxMagnitude); found {
		return 0, fmt.Errorf("input %d of read %d is %g", i+1, read+1, values[read*inputs+i])
	}
	return reads, nil
}
