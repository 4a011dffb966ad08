package spec

import (
	"math"

	"github.com/hopbar/hopbar/crossbar"
)

// Cost holds the figures that the estimates of area, latency and energy rest on. Each row of a tile has
// a DAC, each column an amplifier, and each output an ADC, which is a comparator if the array has none.
type Cost struct {
	FeatureSize float64 // F, metres
	CellArea    float64 // F²
	Supply      float64 // volts

	ADCArea, ADCEnergy, ADCTime float64 // square metres; joules and seconds for one conversion
	DACEnergy                   float64 // joules to set one row
	AmpArea, AmpPower           float64 // square metres and watts
}

// ComputeCellPitch returns the side of a square cell in metres, which is the length of one wire segment.
func (c Cost) ComputeCellPitch() float64 { return math.Sqrt(c.CellArea) * c.FeatureSize }

// The areas of a cell in F², as in MLP+NeuroSim 3.0: 2 F × 2 F, and 4 F × 4 F.
const (
	PassiveCell        = 4
	CellWithTransistor = 16
)

// ComputeADCArea returns ZigZag's area of an ADC, in square metres.
func ComputeADCArea(bits float64) float64 {
	return math.Exp2(bits) * math.Pow(10, 1.206-0.0369*bits) * 1e-12
}

// PublishedCost returns the figures for passive cells, with the ADCs and DACs of the ZigZag framework
// (imc_array.py), which it fitted to chips at 28 nm. It has none for amplifiers, nor for the area of
// a comparator.
func PublishedCost(a crossbar.Array, supply float64) Cost {
	bits, femtofarad := float64(max(a.ADCBits, 1)), 1e-15*supply*supply
	c := Cost{
		FeatureSize: 28e-9, CellArea: PassiveCell, Supply: supply,
		ADCEnergy: (100*bits + 0.001*math.Pow(4, bits)) * femtofarad,
		ADCTime:   0.64e-9 * bits,
	}
	if bits > 1 {
		c.ADCArea = ComputeADCArea(bits)
	}
	if a.DACBits > 1 {
		c.DACEnergy = 50 * float64(a.DACBits) * femtofarad
	}
	return c
}

// An Estimate is what a chip and one of its tasks would cost, going by the design's Cost.
type Estimate struct {
	Area            float64 `json:"area"`             // square metres of cells, ADCs and amplifiers
	Latency         float64 `json:"latency"`          // seconds for one task
	PeripheryEnergy float64 `json:"periphery_energy"` // joules of ADCs, DACs and amplifiers for one task
}

// Estimate returns the cost of a chip, for a task of that many reads one after another.
// A continuous loop's reads are its running time over the read time.
func (d *Design) Estimate(reads float64) (Estimate, error) {
	shape := d.Shape()
	layout, err := d.Array.Layout(shape)
	if err != nil {
		return Estimate{}, err
	}
	var cells, rows, columns, adcs float64
	for _, tile := range layout.Tiles {
		cells, rows = cells+float64(len(tile.Inputs)*tile.Cols), rows+float64(len(tile.Inputs))
		columns, adcs = columns+float64(tile.Cols), adcs+float64(len(tile.Outputs))
	}
	c, readsOfTile, conversions := d.Cost, reads, reads // conversions are those of each ADC and DAC
	switch {
	case d.Study.Measures() == Accuracy:
		readsOfTile /= float64(len(shape.Blocks)) // a read uses one layer
		conversions = readsOfTile
	case d.Study.Measures() == Cut, d.Network.Update == Asynchronous:
		conversions /= float64(shape.Neurons) // a read updates one neuron
	case d.Network.Update == Continuous:
		conversions, c.ADCTime = 1, 0 // it sets the cue, and takes the signs at the end
	}
	return Estimate{
		Area:            cells*c.CellArea*c.FeatureSize*c.FeatureSize + adcs*c.ADCArea + columns*c.AmpArea,
		Latency:         reads * (d.ReadTime + c.ADCTime),
		PeripheryEnergy: conversions*(adcs*c.ADCEnergy+rows*c.DACEnergy) + readsOfTile*d.ReadTime*columns*c.AmpPower,
	}, nil
}
