package crossbar

import "math"

// An ADC rounds a tile's output to a whole number of steps, from −Top to Top. The zero value passes it on.
type ADC struct {
	Step float64 // amperes
	Top  float64
}

// HalfStep is what is added to a magnitude in steps before its whole part is taken. It is a little
// over a half, so that an output exactly between two steps rounds the same way in every simulator.
const HalfStep = 0.5000001

// Convert rounds the outputs, in amperes, in place.
func (a ADC) Convert(outputs []float64) {
	if a.Step == 0 {
		return
	}
	perAmpere := 1 / a.Step
	for i, current := range outputs {
		steps := math.Floor(math.Abs(current)*perAmpere + HalfStep)
		if steps > a.Top {
			steps = a.Top
		}
		outputs[i] = math.Copysign(steps*a.Step, current)
	}
}

// convertRanges is Convert for outputs that are known only to within their radii. It updates both.
func (a ADC) convertRanges(outputs, radii []float64) {
	if a.Step == 0 {
		return
	}
	for i, radius := range radii {
		outputs[i], radii[i] = outputs[i]-radius, outputs[i]+radius
	}
	a.Convert(outputs)
	a.Convert(radii)
	for i, high := range radii {
		outputs[i], radii[i] = (high+outputs[i])/2, (high-outputs[i])/2
	}
}

// ApplyDAC rounds inputs in place, as the array's DAC does. The size of an input becomes a whole number of steps of
// 1/(2^DACBits − 1), up to 1. Its sign is the polarity of the row's voltage, and takes no bit.
func (a Array) ApplyDAC(inputs []float64) {
	if a.DACBits <= 0 {
		return
	}
	top := math.Ldexp(1, a.DACBits) - 1
	for i, x := range inputs {
		inputs[i] = math.Copysign(min(math.Floor(float64(math.Abs(x)*top)+0.5), top)/top, x)
	}
}
