package workload

import (
	"math"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
	"github.com/hopbar/hopbar/nets/mlp"
)

// newTrainingHardware describes the design's DAC and I-V law to a classifier's training.
func (h *Hardware) newTrainingHardware(choices nets.Choices, jobs int) mlp.Hardware {
	hardware := mlp.Hardware{Choices: choices, Drive: h.Array.ApplyDAC, Clips: h.Array.DACBits != 0, Jobs: jobs}
	if h.Model.IV != nil {
		response := newCellResponse(h.Model.IV, h.Array.VRead)
		hardware.DriveSlope = response.applySlope
		hardware.Drive = func(inputs []float64) {
			h.Array.ApplyDAC(inputs)
			response.applyLaw(inputs)
		}
	}
	return hardware
}

// Inputs are fractions of full scale. Those up to tabulatedRange use the table; the nodes of larger ones are computed.
const nodesPerUnit, tabulatedRange = 256, 3

// A cellResponse is an I-V law as training sees it: interpolated between rounded nodes, which makes it reproducible.
// Training evaluates it millions of times, and the last digit of the law itself depends on the processor.
type cellResponse struct {
	law   device.IV
	vRead float64   // volts
	nodes []float64 // from −tabulatedRange to tabulatedRange
}

func newCellResponse(law device.IV, vRead float64) *cellResponse {
	r := &cellResponse{law, vRead, make([]float64, 2*tabulatedRange*nodesPerUnit+1)}
	for k := range r.nodes {
		r.nodes[k] = r.computeNode(float64(k - tabulatedRange*nodesPerUnit))
	}
	return r
}

// computeNode returns the response to the input index/nodesPerUnit, to 24 significant bits.
func (r *cellResponse) computeNode(index float64) float64 {
	volts, _ := r.law.At(r.vRead * index / nodesPerUnit)
	mantissa, exponent := math.Frexp(volts / r.vRead)
	return math.Ldexp(kernel.Snap(mantissa), exponent)
}

// findSegment returns the nodes around an input, and the fraction of the way between them at which it lies.
func (r *cellResponse) findSegment(input float64) (low, high, fraction float64) {
	position := float64(input * nodesPerUnit)
	index := math.Floor(position)
	if !(math.Abs(input) < tabulatedRange) {
		return r.computeNode(index), r.computeNode(index + 1), position - index
	}
	k := int(index) + tabulatedRange*nodesPerUnit
	return r.nodes[k], r.nodes[k+1], position - index
}

// applyLaw replaces each input by the one for which a linear cell would pass the same current.
func (r *cellResponse) applyLaw(inputs []float64) {
	for i, x := range inputs {
		low, high, fraction := r.findSegment(x)
		inputs[i] = low + float64(fraction*(high-low))
	}
}

// applySlope replaces each input by the derivative of applyLaw.
func (r *cellResponse) applySlope(inputs []float64) {
	for i, x := range inputs {
		low, high, _ := r.findSegment(x)
		inputs[i] = (high - low) * nodesPerUnit
	}
}
