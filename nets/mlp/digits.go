package mlp

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

const digitSide = 8

// Digits makes up rows of 8 × 8 grey pixels from 0 to 1, with their labels. Each is a glyph of
// [nets.Digits] that is slanted, moved, faded and given noise. A nil rng gives no rows.
func Digits(rng *rand.Rand, rows int) (inputs []float64, labels []int) {
	if rng == nil {
		return nil, nil
	}
	glyphs, _ := nets.Digits(digitSide * digitSide) // this size exists
	around := func(reach float64) float64 { return float64(reach * (2*float64(rng.Float64()) - 1)) }
	for row := range rows {
		label := row % len(glyphs)
		right, down, slant, ink := around(1), around(1), around(0.25), 0.8+around(0.2)
		for pixel := range digitSide * digitSide {
			x, y := float64(pixel%digitSide), float64(pixel/digitSide)
			grey := float64(ink*inkAt(glyphs[label], x+right+float64(slant*(y-digitSide/2)), y+down)) + around(0.4)
			inputs = append(inputs, max(0, min(grey, 1)))
		}
		labels = append(labels, label)
	}
	return inputs, labels
}

// inkAt interpolates between the four pixels around a point.
func inkAt(glyph nets.Pattern, x, y float64) (ink float64) {
	for corner := range 4 {
		col, row := math.Floor(x)+float64(corner%2), math.Floor(y)+float64(corner/2)
		if min(col, row) >= 0 && max(col, row) < digitSide && glyph[int(row)*digitSide+int(col)] > 0 {
			ink += float64((1 - math.Abs(x-col)) * (1 - math.Abs(y-row)))
		}
	}
	return ink
}

// DigitsModel trains a 64-32-10 classifier on such rows, by gradient descent in floating point.
// A nil rng gives a model without layers.
func DigitsModel(rng *rand.Rand) *Model {
	if rng == nil {
		return new(Model)
	}
	const rows, steps, rate = 2000, 500, 0.02
	var layers []*descent
	for k, size := range [][2]int{{digitSide * digitSide, 32}, {32, 10}} {
		layers = append(layers, randomLayer(rng, fmt.Sprint(2*k), size[0], size[1]))
	}
	inputs, labels := Digits(rng, rows)
	for step := range steps {
		first := rng.IntN(rows - tuningRows)
		x := slices.Clone(inputs[first*digitSide*digitSide:][:tuningRows*digitSide*digitSide])
		hidden := layers[0].forward(kernel.Shape(tuningRows, layers[0].held.Rows, x))
		layers[0].activate(ReLU)
		slope := probabilities(layers[1].forward(kernel.Shape(tuningRows, layers[1].held.Rows, hidden)), 10, 1)
		for r, label := range labels[first:][:tuningRows] {
			slope[r*10+label]--
		}
		for k, l := range slices.Backward(layers) {
			slope = l.backward(slope, k > 0)
			size := rate * (1 - float64(step)/steps)
			l.weights.move(l.held.Data, l.gap, size)
			l.biases.move(l.Biases, l.spread, size)
		}
	}
	m := &Model{activation: ReLU}
	for _, l := range layers {
		m.layers = append(m.layers, dense{l.Name, l.Matrix.(*nets.Weights), l.Biases})
	}
	return m
}

// randomLayer returns a layer whose weights may take any value, with He's initial spread.
func randomLayer(rng *rand.Rand, name string, inputs, outputs int) *descent {
	ones := func(n int) []float64 { return slices.Repeat([]float64{1}, n) }
	l := &arrayLayer{
		Layer: Layer{Name: name, FullScale: 1, Gains: ones(outputs), Biases: make([]float64, outputs)},
		mean:  make([]float64, inputs),
	}
	l.hold(nets.MatrixShape(inputs, outputs).Blank())
	for k := range l.held.Data {
		l.held.Data[k] = kernel.Snap(rng.NormFloat64()) * math.Sqrt(2/float64(inputs))
	}
	return &descent{
		arrayLayer: l, gap: ones(inputs * outputs), weights: newAdam(inputs * outputs), biases: newAdam(outputs),
	}
}
