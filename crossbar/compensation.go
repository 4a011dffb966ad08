package crossbar

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// A DriftCompensation is how an aged chip trims the gains of its column amplifiers, which come before any ADC.
// A calibration read puts VRead on every row of a tile, without read noise. The gains restore the currents that
// this read gave at the device's design age.
type DriftCompensation int

// The drift compensations.
const (
	NoCompensation DriftCompensation = iota
	// GlobalCompensation gives all columns of a tile one gain, which restores the sum of their currents.
	GlobalCompensation
	// ColumnCompensation gives each column the gain that restores its own current.
	ColumnCompensation
)

// CompensationGains returns the gain that drift compensation gives each column of a tile. All are 1 if the chip is
// not compensated, or is read at its design age.
func (c *Chip) CompensationGains(tile int) ([]float64, error) {
	switch err := c.validate(); {
	case err != nil:
		return nil, err
	case !c.has(tile):
		return nil, fmt.Errorf("the chip has tiles 0 to %d, not %d", len(c.Tiles)-1, tile)
	case !c.isCompensated():
		return slices.Repeat([]float64{1}, c.Tiles[tile].Cols), nil
	}
	return new(Solver).computeCompensationGains(c, tile, c.Tile(tile))
}

func (c *Chip) isCompensated() bool {
	return c.DriftCompensation != NoCompensation && c.Device.Age != c.Device.DesignAge
}

// compensate multiplies the mixer of the tile with index t by the gains of the chip's drift compensation.
func (s *Solver) compensate(m *mixer, c *Chip, t int, aged Tile) error {
	if !c.isCompensated() {
		return nil
	}
	gains, err := s.computeCompensationGains(c, t, aged)
	if err != nil {
		return err
	}
	if m.columns != nil {
		floats.Mul(gains, m.columns)
	}
	m.columns = gains
	return nil
}

// computeCompensationGains returns a gain for each column of the tile with index t, whose aged cells are given.
func (s *Solver) computeCompensationGains(c *Chip, t int, aged Tile) ([]float64, error) {
	rows, cols := aged.G.Dims()
	volts := kernel.Shape(1, rows, slices.Repeat([]float64{c.VRead}, rows))
	reference, current := make([]float64, cols), make([]float64, cols)
	if err := s.read(kernel.Shape(1, cols, current), aged, volts); err != nil {
		return nil, err
	}
	written := c.on(c.Device.AtDesignAge()).newWriter().tile(t, nil)
	written.IV = aged.IV // Weights leaves the I-V law out of both
	if err := s.read(kernel.Shape(1, cols, reference), written, volts); err != nil {
		return nil, err
	}
	ratio := func(reference, current float64) float64 {
		if current <= 0 {
			return 1 // open cells give nothing to calibrate on
		}
		return reference / current
	}
	if c.DriftCompensation == GlobalCompensation {
		return slices.Repeat([]float64{ratio(floats.Sum(reference), floats.Sum(current))}, cols), nil
	}
	for j := range reference {
		reference[j] = ratio(reference[j], current[j])
	}
	return reference, nil
}
