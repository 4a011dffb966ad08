package device

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// Written describes the simulated cells of one level right after writing, in siemens.
type Written struct {
	// Window holds all cells but those whose write-verify fails. It is nil if the error has no bound.
	Window *[2]float64
	SD     float64
}

// DescribeWritten returns how the model writes the cells of an order. For a measured level, that is its earliest read.
func (m *Model) DescribeWritten(order Cell) Written {
	state := State{Target: order.Target}
	if order.State >= 0 && int(order.State) < len(m.States) {
		state = m.States[order.State]
	}
	if cells := state.earliestSamples; len(cells) > 0 {
		_, sd := stat.PopMeanStdDev(cells, nil)
		return Written{&[2]float64{floats.Min(cells), floats.Max(cells)}, sd}
	}
	d := m.Device
	d.DesignAge = d.WritingAge()
	var w Written
	switch _, w.SD = d.writer().expect(&d, &state); {
	case d.WriteVerify.Tries > 0:
		halfWidth := d.WriteVerify.HalfWidth(state.Target)
		w.Window = &[2]float64{state.Target - halfWidth, state.Target + halfWidth}
	case w.SD == 0:
		w.Window = &[2]float64{state.Target, state.Target}
	}
	return w
}
