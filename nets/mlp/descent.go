package mlp

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// A descent is one layer under gradient descent. It takes the mean off its inputs and adds the mean's
// signal to its biases, so that a change of code does not shift the output.
type descent struct {
	*arrayLayer
	// For each weight: the gap between its candidates, its code's value, and the wanted values that keep that code.
	gap, value, low, high []float64
	gainStep, spread      []float64 // for each output: the sizes in which its gain and its bias move

	// Of the last step, with a row for each example.
	centred, sums kernel.Matrix // the inputs, and the outputs of the array
	y, bend       []float64     // the layer's outputs, and the activation's slope there (nil for the last layer)
	back, turned  []float64     // the gradient for the inputs; the transpose of held

	weights, gains, biases adam
}

func newDescent(l *arrayLayer) *descent {
	n := len(l.codes)
	d := &descent{
		arrayLayer: l,
		gap:        make([]float64, n), value: make([]float64, n), low: make([]float64, n), high: make([]float64, n),
		gainStep: slices.Clone(l.Gains),
		weights:  newAdam(n), gains: newAdam(len(l.Gains)), biases: newAdam(len(l.Gains)),
	}
	floats.Add(l.Biases, l.meanSignal())
	for k := range l.codes {
		list := l.candidates(k)
		d.gap[k] = (list[len(list)-1].Value - list[0].Value) / float64(max(len(list)-1, 1))
		d.bound(k)
		// Starting a little inside the bounds keeps the first, noisy steps from undoing the rounding.
		l.wanted[k] = d.value[k] + float64(0.8*(max(d.low[k], min(l.wanted[k], d.high[k]))-d.value[k]))
	}
	return d
}

// bound finds the range in which a weight's wanted value keeps its code.
func (d *descent) bound(k int) {
	list, code := d.candidates(k), int(d.codes[k])
	d.value[k] = list[code].Value
	d.low[k], d.high[k] = d.value[k]-float64(d.gap[k]/2), d.value[k]+float64(d.gap[k]/2)
	if code > 0 {
		d.low[k] = (list[code-1].Value + list[code].Value) / 2
	}
	if code+1 < len(list) {
		d.high[k] = (list[code].Value + list[code+1].Value) / 2
	}
}

// forward uses up drive, and returns the outputs before the activation.
func (d *descent) forward(drive kernel.Matrix) []float64 {
	for r := range drive.Rows {
		kernel.Best().Axpy(-1, d.mean, drive.Row(r))
	}
	d.centred, d.sums = drive, product(d.sums.Data, drive, d.held)
	d.y = append(d.y[:0], d.sums.Data...)
	scaleAndShift(d.y, d.Gains, d.Biases)
	if d.spread == nil {
		d.spread = columnSpreads(kernel.Shape(drive.Rows, len(d.Gains), d.y))
	}
	return d.y
}

// activate applies the activation to the outputs, and keeps its slope, as a finite difference.
func (d *descent) activate(a Activation) {
	const nudge = 1e-6
	d.bend = append(d.bend[:0], d.y...)
	floats.AddConst(nudge, d.bend)
	a.apply(d.bend)
	a.apply(d.y)
	floats.Sub(d.bend, d.y)
	floats.Scale(1/nudge, d.bend)
}

// backward uses up the gradient for the outputs. It finds the layer's own, and that for its inputs if asked.
func (d *descent) backward(gradient []float64, forInputs bool) []float64 {
	isa, slope := kernel.Best(), kernel.Shape(d.sums.Rows, d.sums.Cols, gradient)
	if d.bend != nil {
		isa.Mul(gradient, gradient, d.bend)
	}
	isa.Mul(d.sums.Data, d.sums.Data, gradient)
	d.gains.gradient, d.biases.gradient = columnMeans(d.sums), columnMeans(slope)
	for r := range slope.Rows {
		isa.Mul(slope.Row(r), slope.Row(r), d.Gains)
	}
	d.weights.gradient = innerProduct(d.weights.gradient, d.centred, slope).Data
	if !forInputs {
		return nil
	}
	d.turned = kernel.Resize(d.turned, len(d.held.Data))
	mat.NewDense(d.held.Cols, d.held.Rows, d.turned).Scale(1/d.FullScale,
		mat.NewDense(d.held.Rows, d.held.Cols, d.held.Data).T())
	d.back = product(d.back, slope, kernel.Shape(d.held.Cols, d.held.Rows, d.turned)).Data
	return d.back
}

func (d *descent) moveDigital(rate float64) {
	d.gains.move(d.Gains, d.gainStep, rate)
	d.biases.move(d.Biases, d.spread, rate)
}

// moveCodes takes a step when that fraction of them is done. More and more, each wanted value is also pulled
// toward its code's value. Otherwise many would hover on a bound, and end on either side of it by chance.
func (d *descent) moveCodes(done float64) {
	rate := weightRate * (1 - done)
	d.weights.move(d.wanted, d.gap, rate)
	pull := rate * done * done
	// The slices are local, so that the loop checks no bounds and loads no headers.
	wanted := d.wanted
	value, low, high := d.value[:len(wanted)], d.low[:len(wanted)], d.high[:len(wanted)]
	for k, w := range wanted {
		w += float64(pull * (value[k] - w))
		if wanted[k] = w; w < low[k] || w > high[k] {
			d.set(k/d.held.Cols, k%d.held.Cols, nets.NearestCandidate(d.candidates(k), w))
			d.bound(k)
			wanted[k] = max(low[k], min(w, high[k]))
		}
	}
}

// adam is the optimiser of Kingma and Ba: each value moves by its mean gradient over the root of its mean square.
type adam struct {
	gradient, mean, square []float64
	meanBias, squareBias   float64 // the weight that the initial zeros still have in each moving average
}

func newAdam(n int) adam {
	return adam{mean: make([]float64, n), square: make([]float64, n), meanBias: 1, squareBias: 1}
}

// move takes one step, of about rate times each value's size.
func (a *adam) move(values, sizes []float64, rate float64) {
	const keepMean, keepSquare = 0.5, 0.99
	a.meanBias, a.squareBias = float64(keepMean*a.meanBias), float64(keepSquare*a.squareBias)
	step := kernel.AdamStep{
		Rate:       rate * math.Sqrt(1-a.squareBias) / (1 - a.meanBias),
		MeanWeight: 1 - keepMean, SquareWeight: 1 - keepSquare, Epsilon: 1e-100,
	}
	kernel.Best().Adam(&step, values, sizes, a.gradient, a.mean, a.square)
}
