package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// Hardware is what [Model.Train] knows of the arrays. It never sees a chip's programming errors.
type Hardware struct {
	Choices nets.Choices // with a block for each layer: what its weights can hold, and what the wires make of that
	// Drive, if not nil, replaces inputs that are fractions of full scale by what the cells respond to:
	// it applies the DAC and the I-V law. Its results must not depend on the processor, even in the last digit.
	Drive func(inputs []float64)
	// DriveSlope, if not nil, replaces such inputs by the slope of the I-V law there, as reproducibly.
	DriveSlope func(inputs []float64)
	Clips      bool // whether inputs are cut off at full scale
	Jobs       int  // goroutines to use; the result does not depend on it
}

// Train chooses a candidate for every weight, and a digital gain and bias for every output, so that the
// arrays come close to the model on rows like the calibration rows. It uses no labels, and gives the same
// result on every processor.
//
// It returns the network that is expected, whose matrices hold ±1 for a full-scale weight, and for each
// layer the indices of the candidates, in the order of nets.Block.Values.
func (m *Model) Train(calibration []float64, hardware Hardware) (Network, nets.Codes, error) {
	t := newTrainer(m, calibration, hardware)
	var err error
	switch t.rows, err = t.model.rows(calibration); {
	case err != nil:
		return Network{}, nil, err
	case t.rows == 0:
		return Network{}, nil, errNoCalibration
	}
	if err := m.validateChoices(hardware.Choices); err != nil {
		return Network{}, nil, err
	}
	layers, err := t.roundLayers()
	if err == nil {
		layers, err = t.improve(layers)
	}
	if err != nil {
		return Network{}, nil, err
	}
	network, codes := Network{Activation: m.activation}, nets.Codes{}
	for _, l := range layers {
		network.Layers, codes = append(network.Layers, l.Layer), append(codes, l.codes)
	}
	return network, codes, nil
}

func (m *Model) validateChoices(c nets.Choices) error {
	if err := c.Validate(); err != nil {
		return err
	}
	if !slices.EqualFunc(c.Shape.Blocks, m.layers, func(b nets.Block, l dense) bool {
		inputs, outputs := l.weights.Dims()
		return len(b.In) == inputs && len(b.Out) == outputs
	}) {
		return errors.New("the choices need a block for each layer, of that layer's shape")
	}
	return nil
}

type trainer struct {
	Hardware
	model       Network // in floating point
	calibration []float64
	rows        int
	runner      Runner
}

func newTrainer(m *Model, calibration []float64, hardware Hardware) *trainer {
	t := &trainer{Hardware: hardware, model: m.Network(), calibration: slices.Clone(calibration)}
	t.Choices = t.Choices.Snapped()
	for k, l := range t.model.Layers {
		t.model.Layers[k].Matrix = orderedMatrix{matrixOf(l.Matrix.(*nets.Weights))}
	}
	return t
}

// roundLayers rounds the layers in order. Each is fitted to the inputs that the rounded layers before
// it give, so it also takes back what it can of their errors.
func (t *trainer) roundLayers() (layers []*arrayLayer, err error) {
	exact, given := t.calibration, t.calibration
	for k := range t.model.Layers {
		original := &t.model.Layers[k]
		l := newArrayLayer(original, &t.Choices, k)
		l.FullScale, l.Clips = cmp.Or(kernel.Best().MaxAbs(given), 1), t.Clips
		if exact, err = t.runner.apply(nil, original, exact); err != nil {
			return nil, err
		}
		drive := t.drive(nil, l, given)
		if err := l.fit(original, given, drive, exact, t.Jobs); err != nil {
			return nil, fmt.Errorf("layer %q: %w", l.Name, err)
		}
		given = l.outputs(nil, drive.Data)
		t.model.Activation.apply(exact)
		t.model.Activation.apply(given)
		layers = append(layers, l)
	}
	return layers, nil
}

// drive returns what a layer's cells respond to, in buffer if that is large enough.
func (t *trainer) drive(buffer []float64, l *arrayLayer, x []float64) kernel.Matrix {
	drive := l.drive(buffer, x)
	if t.Drive != nil {
		t.Drive(drive)
	}
	return kernel.Shape(len(drive)/l.held.Rows, l.held.Rows, drive)
}

// An arrayLayer is a layer while its array is being chosen. Slices with a value for each weight are
// inputs × outputs.
type arrayLayer struct {
	Layer
	choices *nets.Choices
	block   int // of the choices
	codes   []int32
	held    kernel.Matrix // the values of Layer.Matrix: what the codes give through the wires
	wanted  []float64     // each weight before it was rounded, in the unit of its candidates
	mean    []float64     // of each input's drive on the calibration rows

	// By the last solve, a candidate's value v gives from[i]·into[j]·v + leak at the output.
	from, into, leak []float64
}

func newArrayLayer(original *Layer, choices *nets.Choices, block int) *arrayLayer {
	inputs, outputs := original.Matrix.Dims()
	l := &arrayLayer{
		Layer:   Layer{Name: original.Name, Gains: make([]float64, outputs), Biases: make([]float64, outputs)},
		choices: choices, block: block, codes: make([]int32, inputs*outputs),
		wanted: make([]float64, inputs*outputs), leak: make([]float64, inputs*outputs),
		from: slices.Repeat([]float64{1}, inputs), into: slices.Repeat([]float64{1}, outputs),
	}
	l.hold(nets.MatrixShape(inputs, outputs).Blank())
	return l
}

func (l *arrayLayer) candidates(weight int) []nets.Candidate { return l.choices.Of(l.block, weight) }

func (l *arrayLayer) hold(w *nets.Weights) { l.Matrix, l.held = w, matrixOf(w) }

func matrixOf(w *nets.Weights) kernel.Matrix {
	inputs, outputs := w.Dims()
	return kernel.Shape(inputs, outputs, w.Blocks[0].Values)
}

// clone shares what only a solve replaces.
func (l *arrayLayer) clone() *arrayLayer {
	c := *l
	c.Gains, c.Biases, c.codes = slices.Clone(l.Gains), slices.Clone(l.Biases), slices.Clone(l.codes)
	c.wanted, c.leak = slices.Clone(l.wanted), slices.Clone(l.leak)
	c.hold(l.Matrix.(*nets.Weights).Clone())
	return &c
}

// set gives the weight from input i into output j one of its candidates.
func (l *arrayLayer) set(i, j int, code int32) {
	k := i*l.held.Cols + j
	l.codes[k], l.held.Data[k] = code, float64(l.from[i]*l.into[j]*l.candidates(k)[code].Value)+l.leak[k]
}

// solve finds what the codes really give through the wires, and keeps each output's size with its gain.
func (l *arrayLayer) solve() error {
	if l.choices.Solve == nil {
		return nil
	}
	codes := make(nets.Codes, len(l.choices.Shape.Blocks))
	codes[l.block] = l.codes
	chip, err := l.choices.Solve(codes)
	if err != nil {
		return err
	}
	shape := nets.MatrixShape(l.held.Rows, l.held.Cols)
	nominal, effective := shape.Blank(), shape.Blank()
	copy(effective.Blocks[0].Values, chip.Blocks[l.block].Values)
	for k, code := range l.codes {
		nominal.Blocks[0].Values[k] = l.candidates(k)[code].Value
	}
	if l.from, l.into, err = nets.Attenuation(nominal, effective); err != nil {
		return err
	}
	solved := matrixOf(effective)
	cross, squares := make([]float64, solved.Cols), make([]float64, solved.Cols)
	for i := range solved.Rows {
		for j, v := range solved.Row(i) {
			k := i*solved.Cols + j
			cross[j], squares[j] = cross[j]+float64(v*l.held.Data[k]), squares[j]+float64(v*v)
			l.held.Data[k], l.leak[k] = v, v-float64(l.from[i]*l.into[j]*nominal.Blocks[0].Values[k])
		}
	}
	for j := range l.Gains {
		if cross[j] > 0 {
			l.Gains[j] *= cross[j] / squares[j]
		}
	}
	return nil
}

// outputs returns the layer's outputs before the activation, in buffer if that is large enough.
func (l *arrayLayer) outputs(buffer, drive []float64) []float64 {
	y := product(buffer, kernel.Shape(len(drive)/l.held.Rows, l.held.Rows, drive), l.held).Data
	scaleAndShift(y, l.Gains, l.Biases)
	return y
}

// meanSignal returns each output, less its bias, for the mean of the calibration rows.
func (l *arrayLayer) meanSignal() []float64 {
	signal := product(nil, kernel.Shape(1, len(l.mean), l.mean), l.held).Data
	floats.Mul(signal, l.Gains)
	return signal
}
