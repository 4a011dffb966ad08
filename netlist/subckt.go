package netlist

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
)

// DefaultName is the name of the subcircuit, unless the Writer has another.
const DefaultName = "hopbar_array"

// An Array is a chip and the reads to make of it.
type Array struct {
	Chip   *crossbar.Chip
	Inputs *mat.Dense // reads × the chip's inputs, from −1 to 1
}

// Validate returns an error if the inputs do not fit the chip.
func (a Array) Validate() error {
	if a.Chip == nil || a.Chip.Plan == nil || a.Inputs == nil || a.Inputs.IsEmpty() {
		return errors.New("an array needs a chip and at least one read")
	}
	if inputs, _ := a.Chip.Dims(); a.Inputs.RawMatrix().Cols != inputs {
		return fmt.Errorf("a read has %d inputs, but the chip has %d", a.Inputs.RawMatrix().Cols, inputs)
	}
	return nil
}

// Tile returns one of the array's tiles, with the voltages that the inputs put on it.
// If there is no such tile, it is the zero value, which every deck refuses.
func (a Array) Tile(t int) Driven {
	if a.Validate() != nil || t < 0 || t >= len(a.Chip.Tiles) {
		return Driven{}
	}
	return Driven{a.Chip.Tile(t), a.Chip.Drive(t, mat.DenseCopyOf(a.Inputs).RawMatrix().Data)}
}

// Pins lists the pins of the array's subcircuit: one for each input, and then every tile's columns.
func (a Array) Pins() (all []string) {
	if a.Validate() != nil {
		return nil
	}
	for i := range a.Inputs.RawMatrix().Cols {
		all = append(all, name("in", i))
	}
	for t, place := range a.Chip.Tiles {
		for j := range place.Cols {
			all = append(all, name("out", t, j))
		}
	}
	return all
}

// SubcircuitName returns the name of the array's subcircuit, or why it cannot have it.
func (wr Writer) SubcircuitName() (string, error) {
	array := cmp.Or(wr.Name, DefaultName)
	if err := checkName(array); err != nil || wr.Cell == nil {
		return array, err
	}
	return array, wr.Cell.leaves(array)
}

// Subcircuit writes the programmed array alone, to be included in a schematic. It has three levels: NAME_cell,
// NAME_tile<t> and NAME. Comments map the pins and give their ranges over the array's reads.
func (wr Writer) Subcircuit(w io.Writer, a Array) error {
	array, err := wr.SubcircuitName()
	if err = cmp.Or(err, a.Validate()); err != nil {
		return err
	}
	d := wr.start(w, "array, to be included")
	if a.Chip.Timing.Active() {
		d.farads = a.Chip.Timing.Capacitance
	}
	d.comment("An output is the sum of its columns' currents, each times its gain.")
	d.comment("Ranges are the peaks over the reads that it was tried on, and with all rows alike.")
	if err := d.pinTable(a); err != nil {
		return err
	}
	d.hierarchy(array, a)
	return d.flush()
}

func (d *deck) hierarchy(array string, a Array) {
	cell := array + "_cell"
	d.card()
	d.comment("One cell, whose parameter is its conductance in siemens.")
	d.defineCell(cell, a.Chip.Device.IV)
	pins := func(t int, row func(int) string) (all []string) {
		for i := range a.Chip.Tiles[t].Inputs {
			all = append(all, row(i))
		}
		for j := range a.Chip.Tiles[t].Cols {
			all = append(all, name("out", t, j))
		}
		return all
	}
	for t := range a.Chip.Tiles {
		tile, rows := bare(a.Chip, t), numbered("in", t)
		d.heading(t, tile)
		d.define(name(array+"_tile", t), pins(t, rows), func() {
			d.wires(t, tile, Whole(tile), rows, numbered("out", t), func(place, top, bottom string, i, j int) {
				d.cellInstance(place, top, bottom, cell, cellParam, number(tile.G.At(i, j)))
			})
		})
	}
	d.card()
	d.define(array, a.Pins(), func() {
		for t, place := range a.Chip.Tiles {
			rows := func(i int) string { return name("in", place.Inputs[i]) }
			d.instance(name("tile", t), pins(t, rows), name(array+"_tile", t))
		}
	})
}

func (d *deck) pinTable(a Array) error {
	peaks, err := a.peakCurrents()
	if err != nil {
		return err
	}
	c, names, k := a.Chip, a.Pins(), 0
	const layout = "%-10s %-12s %-14s %s"
	d.comment(fmt.Sprintf(layout, "pin", "voltage", "current", "role"))
	pin := func(volts, role string) {
		d.comment(fmt.Sprintf(layout, names[k], volts, fmt.Sprintf("+-%.4g uA", peaks[k]*1e6), role))
		k++
	}
	for i := range a.Inputs.RawMatrix().Cols {
		pin(fmt.Sprintf("+-%.4g V", c.VRead), fmt.Sprintf("input %d", i))
	}
	own, reference := c.Gains()
	for t, place := range c.Tiles {
		compensation, err := c.CompensationGains(t)
		if err != nil {
			return err
		}
		for j := range place.Cols {
			role := fmt.Sprintf("every output of tile %d, gain %+g", t, reference*compensation[j])
			if output := c.Output(t, j); output >= 0 {
				role = fmt.Sprintf("output %d, gain %+g", output, own[j%len(own)]*compensation[j])
			}
			pin("hold at 0 V", role)
		}
	}
	return nil
}

// peakCurrents returns each pin's largest current, in the order of pins.
func (a Array) peakCurrents() (peaks []float64, err error) {
	var solver crossbar.Solver
	reads, inputs := a.Inputs.Dims()
	tried := Array{a.Chip, new(mat.Dense)}
	tried.Inputs.Stack(a.Inputs, mat.NewDense(1, inputs, slices.Repeat([]float64{1}, inputs)))
	drawn := mat.NewDense(reads+1, inputs, nil)
	peaks = make([]float64, inputs)
	for t, place := range a.Chip.Tiles {
		driven, columns := tried.Tile(t), make([]float64, place.Cols)
		for read := range reads + 1 {
			nodes, err := solver.Nodes(driven.Tile, driven.Volts.RawRowView(read))
			if err != nil {
				return nil, err
			}
			for i, input := range place.Inputs {
				drawn.RawRowView(read)[input] += nodes.Sources[i]
			}
			for j, current := range nodes.Currents {
				columns[j] = max(columns[j], math.Abs(current))
			}
		}
		peaks = append(peaks, columns...)
	}
	for i := range inputs {
		peaks[i] = mat.Norm(drawn.ColView(i), math.Inf(1))
	}
	return peaks, nil
}

// Bench writes a deck that includes the subcircuit from a file in its folder, and makes the array's reads.
// The results have a point for each, under the names that Column gives.
func (wr Writer) Bench(w io.Writer, file string, a Array) error {
	if !regexp.MustCompile(`^[\pL\pN_][\pL\pN_.+-]*$`).MatchString(file) {
		return fmt.Errorf("a deck cannot include %q; use letters, digits, dots and dashes in the file's name", file)
	}
	array, err := wr.SubcircuitName()
	if err = cmp.Or(err, a.Validate()); err != nil {
		return err
	}
	d := newDeck(w, "test bench", []string{"Column j of tile t delivers i(vs<t>_<j>)."})
	d.model = wr.Cell // which the included file defines
	d.card(".include", file)
	d.instance("array", a.Pins(), array)
	volts := mat.DenseCopyOf(a.Inputs)
	a.Chip.ApplyDAC(volts.RawMatrix().Data)
	volts.Scale(a.Chip.VRead, volts)
	reads, inputs := volts.Dims()
	for i := range inputs {
		d.voltageReads(name("in", i), mat.Col(nil, i, volts))
	}
	var (
		columns []string
		needed  accuracy
	)
	amplifier := ohms(a.Chip.Loop.InputResistance())
	for t, place := range a.Chip.Tiles {
		tile := a.Chip.Tile(t)
		needed.cover(tile, Whole(tile), a.Chip.VRead)
		for j := range place.Cols {
			d.ammeter(name("s", t, j), d.series(name("out", t, j), amplifier, name("amp", t, j)), ground)
			columns = append(columns, Column(t, j))
		}
	}
	return d.endReads(reads, d.wholeOptions(needed), columns, columns)
}
