package report

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// Targets returns a tile's target conductances.
func Targets(chip *crossbar.Chip, tile int) *mat.Dense {
	place := chip.Tiles[tile]
	targets := mat.NewDense(len(place.Inputs), place.Cols, nil)
	for k, cell := range chip.Orders(tile) {
		targets.RawMatrix().Data[k] = cell.Target
	}
	return targets
}

// IsRectangle reports whether every row of tiles is as wide as the chip, so that its cells make one matrix.
func IsRectangle(chip *crossbar.Chip) bool {
	cells := 0
	for _, place := range chip.Tiles {
		cells += len(place.Inputs) * place.Cols
	}
	return cells == chip.Rows*chip.Cols
}

// WriteArray writes a rectangular chip's whole array as CSV, given each tile's conductances. Like all of these tables,
// it gives them as the device's tester reads them.
func WriteArray(w io.Writer, chip *crossbar.Chip, tile func(t int) *mat.Dense) error {
	var band *mat.Dense // one row of tiles
	factor := chip.Device.TesterFactor()
	for t, place := range chip.Tiles {
		if place.Col == 0 {
			band = mat.NewDense(len(place.Inputs), chip.Cols, nil)
		}
		band.Slice(0, len(place.Inputs), place.Col, place.Col+place.Cols).(*mat.Dense).Scale(factor, tile(t))
		if place.Col+place.Cols == chip.Cols {
			if err := table.WriteMatrix(w, band); err != nil {
				return err
			}
		}
	}
	return nil
}

// WriteCells writes the programming table: a line for each cell.
func WriteCells(w io.Writer, chip *crossbar.Chip) error {
	labels := make([][]byte, len(chip.Device.States))
	for k, state := range chip.Device.States {
		var cell bytes.Buffer
		if err := csv.NewWriter(&cell).WriteAll([][]string{{table.Text(units.Printable(state.Label))}}); err != nil {
			return err
		}
		labels[k] = bytes.TrimSuffix(cell.Bytes(), []byte("\n"))
	}
	text := []byte("tile,row,column,from_neuron,to_neuron,level,target (S),programmed (S)\n")
	factor := chip.Device.TesterFactor()
	for t, place := range chip.Tiles {
		programmed, cells := chip.Tile(t).G, make([]device.Cell, place.Cols)
		for i, from := range place.Inputs {
			chip.Cells(cells, t, i)
			for j, cell := range cells {
				for _, n := range [...]int{t, i, j, from, chip.Output(t, j)} {
					if n >= 0 { // a reference column feeds no one neuron
						text = strconv.AppendInt(text, int64(n), 10)
					}
					text = append(text, ',')
				}
				if cell.State != device.Analog {
					text = append(text, labels[cell.State]...)
				}
				text = table.AppendRow(append(text, ','), []float64{factor * cell.Target, factor * programmed.At(i, j)})
			}
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
	}
	return nil
}

// NeuronOrder returns the input that drives each row of the whole array.
func NeuronOrder(chip *crossbar.Chip) (order []int) {
	for _, place := range chip.Tiles {
		if place.Col == 0 {
			order = append(order, place.Inputs...)
		}
	}
	return order
}

// WriteNeurons writes which neuron has each place: that row of the array, and that weight along a row.
func WriteNeurons(w io.Writer, order []int) error {
	text := []byte("place,neuron\n")
	for place, neuron := range order {
		text = fmt.Appendf(text, "%d,%d\n", place, neuron)
	}
	_, err := w.Write(text)
	return err
}

// A LevelRecipe is what a tester needs in order to write one level. What is nil is not known.
type LevelRecipe struct {
	Label  string
	Target float64     // siemens
	Window *[2]float64 // siemens
	Pulses *float64    // on average
	SD     *float64    // of the cells as written, siemens
}

// WriteLevels writes the recipe: a line for each level. Conductances are multiplied by testerFactor.
func WriteLevels(w io.Writer, levels []LevelRecipe, testerFactor float64) error {
	format := func(value *float64, factor float64, digits int) string {
		if value == nil {
			return ""
		}
		return strconv.FormatFloat(factor*max(*value, 0), 'g', digits, 64)
	}
	rows := [][]string{{"level", "target (S)", "window_low (S)", "window_high (S)", "expected_pulses", "sd (S)"}}
	for _, l := range levels {
		var low, high *float64
		if l.Window != nil {
			low, high = &l.Window[0], &l.Window[1]
		}
		rows = append(rows, []string{
			table.Text(units.Printable(l.Label)), format(&l.Target, testerFactor, 10), format(low, testerFactor, 10),
			format(high, testerFactor, 10), format(l.Pulses, 1, 4), format(l.SD, testerFactor, 4),
		})
	}
	return csv.NewWriter(w).WriteAll(rows)
}
