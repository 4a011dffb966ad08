// Package mlp runs a trained classifier of dense layers, a multilayer perceptron, on ideal weights
// or on arrays. It knows nothing of volts or siemens.
//
// [New] turns the tensors of a PyTorch state_dict into a [Model]. [Model.Network] runs it in floating
// point. In a [Network], each layer's product can go to any [Operator], such as a chip of package
// crossbar, while its scales, biases and activation stay digital. [Model.Train] chooses the values
// that such arrays should hold.
//
// A batch is a flat slice that holds one row after another.
package mlp

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// An Operator multiplies rows of inputs by a matrix. A *nets.Weights is one.
type Operator interface {
	// Dims returns the lengths of a row of inputs and of a row of outputs.
	Dims() (inputs, outputs int)
	// Fields fills outputs (rows × outputs) from inputs (rows × inputs).
	Fields(outputs, inputs []float64) error
}

// A Layer gives Gains·Matrix(x / FullScale) + Biases for the inputs x.
type Layer struct {
	Name          string
	Matrix        Operator
	FullScale     float64   // the input that drives the matrix with 1
	Clips         bool      // whether larger inputs are cut off there, as a DAC does
	Gains, Biases []float64 // one of each for each output
}

// A Network is layers in order, with the activation after each but the last.
type Network struct {
	Layers     []Layer
	Activation Activation
}

// Validate returns an error unless each layer fits the one before it.
func (n Network) Validate() error {
	if len(n.Layers) == 0 {
		return errors.New("the network has no layers")
	}
	width := 0
	for k, l := range n.Layers {
		if l.Matrix == nil {
			return fmt.Errorf("layer %q has no matrix", l.Name)
		}
		inputs, outputs := l.Matrix.Dims()
		switch {
		case min(inputs, outputs) < 1 || len(l.Gains) != outputs || len(l.Biases) != outputs:
			return fmt.Errorf("layer %q has %d inputs, %d outputs, %d gains and %d biases",
				l.Name, inputs, outputs, len(l.Gains), len(l.Biases))
		case k > 0 && inputs != width:
			return fmt.Errorf("layer %q takes %d inputs, but the layer before it gives %d", l.Name, inputs, width)
		case !(l.FullScale > 0):
			return fmt.Errorf("the full scale of layer %q is %g; it must be positive", l.Name, l.FullScale)
		}
		width = outputs
	}
	return n.Activation.validate()
}

// rows returns how many rows a batch of inputs holds.
func (n Network) rows(inputs []float64) (int, error) {
	if err := n.Validate(); err != nil {
		return 0, err
	}
	width, _ := n.Layers[0].Matrix.Dims()
	if len(inputs)%width != 0 {
		return 0, fmt.Errorf("%d values are not whole rows of %d inputs", len(inputs), width)
	}
	return len(inputs) / width, nil
}

// inBatches hands the inputs to work a few rows at a time, so that they stay in the cache through all layers.
func (n Network) inBatches(inputs []float64, work func(batch []float64) error) error {
	const batchRows = 256
	rows, err := n.rows(inputs)
	if rows == 0 {
		return err
	}
	for batch := range slices.Chunk(inputs, batchRows*(len(inputs)/rows)) {
		if err := work(batch); err != nil {
			return err
		}
	}
	return nil
}

// A Runner runs networks. It keeps its working memory between calls, so use one for each goroutine.
// The zero value is ready.
type Runner struct {
	drive   []float64
	outputs [2][]float64 // of odd and even layers
	second  *Runner      // for a reference
}

// Classify returns the class of each row of inputs: the first of its largest outputs.
// A network with one output has two classes, and gives 1 where that output is positive.
func (r *Runner) Classify(n Network, inputs []float64) (classes []int, err error) {
	err = n.inBatches(inputs, func(batch []float64) (err error) {
		classes, err = r.appendClasses(classes, n, batch, nil)
		return err
	})
	return classes, err
}

// ClassifyInStages shows what each layer of n costs against a reference of the same shape. Its list k has
// the classes when n runs the layers up to k and the reference runs the rest, so the last is that of Classify.
func (r *Runner) ClassifyInStages(n, reference Network, inputs []float64) ([][]int, error) {
	if err := reference.Validate(); err != nil {
		return nil, err
	}
	if !slices.EqualFunc(n.Layers, reference.Layers, func(a, b Layer) bool { return len(a.Gains) == len(b.Gains) }) {
		return nil, errors.New("the network and its reference have different shapes")
	}
	if r.second == nil {
		r.second = new(Runner)
	}
	stages, last := make([][]int, len(n.Layers)), len(n.Layers)-1
	finish := func(k int, x []float64) (err error) {
		if k > 0 {
			rest := Network{reference.Layers[k:], reference.Activation}
			stages[k-1], err = r.second.appendClasses(stages[k-1], rest, x, nil)
		}
		return err
	}
	err := n.inBatches(inputs, func(batch []float64) (err error) {
		stages[last], err = r.appendClasses(stages[last], n, batch, finish)
		return err
	})
	return stages, err
}

func (r *Runner) appendClasses(classes []int, n Network, batch []float64, visit visitor) ([]int, error) {
	outputs, err := r.run(n, batch, visit)
	for row := range slices.Chunk(outputs, len(n.Layers[len(n.Layers)-1].Gains)) {
		classes = append(classes, classOf(row))
	}
	return classes, err
}

func classOf(outputs []float64) (class int) {
	if len(outputs) == 1 && outputs[0] > 0 {
		return 1
	}
	for k, v := range outputs {
		if v > outputs[class] {
			class = k
		}
	}
	return class
}

// Outputs returns the last layer's outputs (rows × outputs), before any softmax.
func (r *Runner) Outputs(n Network, inputs []float64) ([]float64, error) {
	if _, err := n.rows(inputs); err != nil {
		return nil, err
	}
	outputs, err := r.run(n, inputs, nil)
	return slices.Clone(outputs), err
}

// Drives returns, for each layer, what its matrix is driven with (rows × its inputs).
func (r *Runner) Drives(n Network, inputs []float64) (drives [][]float64, err error) {
	if _, err := n.rows(inputs); err != nil {
		return nil, err
	}
	_, err = r.run(n, inputs, func(k int, x []float64) error {
		drives = append(drives, n.Layers[k].drive(nil, x))
		return nil
	})
	return drives, err
}

// A visitor sees the inputs x of layer k.
type visitor func(k int, x []float64) error

// run shows each layer's inputs to visit, if that is not nil. The result lasts until the next call.
func (r *Runner) run(n Network, x []float64, visit visitor) (_ []float64, err error) {
	for k := range n.Layers {
		if visit != nil {
			if err := visit(k, x); err != nil {
				return nil, err
			}
		}
		if x, err = r.apply(r.outputs[k%2], &n.Layers[k], x); err != nil {
			return nil, err
		}
		if r.outputs[k%2] = x; k+1 < len(n.Layers) {
			n.Activation.apply(x)
		}
	}
	return x, nil
}

// apply returns one layer's outputs before the activation, in buffer if that is large enough.
func (r *Runner) apply(buffer []float64, l *Layer, x []float64) ([]float64, error) {
	inputs, outputs := l.Matrix.Dims()
	y, gains := kernel.Resize(buffer, len(x)/inputs*outputs), l.Gains
	w, fixed := l.Matrix.(*nets.Weights)
	if _, ordered := l.Matrix.(orderedMatrix); (ordered || fixed && w.Bias == nil) && !l.Clips {
		// Dividing the gains in place of the inputs saves a pass over the batch.
		r.drive = l.drive(r.drive, gains)
		gains = r.drive
	} else {
		r.drive = l.drive(r.drive, x)
		x = r.drive
	}
	if err := l.Matrix.Fields(y, x); err != nil {
		return nil, fmt.Errorf("layer %q: %w", l.Name, err)
	}
	scaleAndShift(y, gains, l.Biases)
	return y, nil
}

// scaleAndShift applies each output's gain and bias to every row of y.
func scaleAndShift(y, gains, biases []float64) {
	biases = biases[:len(gains)]
	for ; len(y) > 0; y = y[len(gains):] {
		row := y[:len(gains)]
		for j, gain := range gains {
			row[j] = float64(row[j]*gain) + biases[j]
		}
	}
}

// drive returns the inputs as fractions of full scale, in buffer if that is large enough.
func (l *Layer) drive(buffer, x []float64) []float64 {
	drive := floats.ScaleTo(kernel.Resize(buffer, len(x)), 1/l.FullScale, x)
	if l.Clips {
		for i, v := range drive {
			if math.Abs(v) > 1 {
				drive[i] = math.Copysign(1, v)
			}
		}
	}
	return drive
}
