package crossbar

import (
	"math"

	"github.com/hopbar/hopbar/internal/kernel"
)

// calibrate sets the ADC. Its range is set when the chip is made, and does not follow the cells as they age.
func (r *Reader) calibrate(c *Chip, calibration []float64) (err error) {
	limit := c.ADCRange
	if limit == 0 {
		reference := r
		if model := c.Device.AtDesignAge(); model != c.Device {
			if reference, err = r.solver.newReader(c.on(model), true); err != nil {
				return err
			}
		}
		if limit, err = reference.largestOutput(r.afterDAC(calibration)); err != nil {
			return err
		}
	}
	r.ADC.Top = math.Ldexp(1, c.ADCBits-1) - 1
	r.ADC.Step = limit / r.ADC.Top
	return nil
}

// largestOutput returns the largest size of any tile's output, or a tie if that is more.
func (r *Reader) largestOutput(inputs kernel.Matrix) (float64, error) {
	largest, isa := r.Tie(), kernel.Best()
	if inputs.Rows == 0 {
		return largest, nil
	}
	candidates := r.mayBeLargest(inputs)
	for t := range r.tiles {
		tile, reads := &r.tiles[t], inputs
		if candidates != nil && tile.circuit.G != nil {
			if reads = candidates[t]; reads.Rows == 0 {
				continue
			}
			if tile.circuit.IV == nil { // only this tile is reduced
				r.reduceTile(r.solver, t)
				largest = max(largest, isa.MaxAbs(r.estimateOutputs(t, reads).Data))
				continue
			}
		}
		outputs, err := r.tileOutputs(t, reads)
		if err != nil {
			return 0, err
		}
		largest = max(largest, isa.MaxAbs(outputs.Data))
	}
	return largest, nil
}

// mayBeLargest returns, for each estimated tile, the reads in which it may give the chip's largest output.
// It returns nil where there are no estimates.
func (r *Reader) mayBeLargest(inputs kernel.Matrix) []kernel.Matrix {
	if !r.worthEstimating(inputs.Rows) || !r.fullDrive(inputs.Data) {
		return nil
	}
	isa, reached := kernel.Best(), 0.0
	highest := kernel.Shape(len(r.tiles), inputs.Rows, make([]float64, len(r.tiles)*inputs.Rows))
	for t, m := range r.estimate().tiles {
		if m.radius == nil {
			continue
		}
		outputs, radius := r.estimateOutputs(t, inputs), isa.MaxAbs(m.radius)
		for k := range outputs.Rows {
			size := isa.MaxAbs(outputs.Row(k))
			highest.Row(t)[k], reached = size+radius, max(reached, size-radius)
		}
	}
	candidates := make([]kernel.Matrix, len(r.tiles))
	for t := range candidates {
		var reads []float64
		for k, size := range highest.Row(t) {
			if size >= reached {
				reads = append(reads, inputs.Row(k)...)
			}
		}
		candidates[t] = kernel.Shape(len(reads)/inputs.Cols, inputs.Cols, reads)
	}
	return candidates
}
