package mlp

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// Limits on the size of a model.
const (
	MaxWidth   = 8192    // inputs or outputs of one layer
	MaxWeights = 1 << 26 // in all layers
)

var errNoCalibration = errors.New("there are no calibration rows")

// A Model is a trained stack of dense layers. It never changes, so goroutines may share one.
type Model struct {
	layers     []dense
	activation Activation
}

type dense struct {
	name    string
	weights *nets.Weights
	biases  []float64
}

// New returns the model whose layers are the tensors NAME.weight (outputs × inputs) and, where a layer
// has one, NAME.bias. The order of the slice is ignored: the layers take the only order in which their shapes chain
// and numbered names ascend, with 2 before 10. If there are several such orders, it returns an error.
// Any other tensor is refused, because leaving it out would give another network.
func New(tensors []Tensor, activation Activation) (*Model, error) {
	return NewWithOrder(tensors, activation, InferredOrder)
}

// NewWithOrder is New with another rule for the order of the layers.
func NewWithOrder(tensors []Tensor, activation Activation, order LayerOrder) (*Model, error) {
	if err := activation.validate(); err != nil {
		return nil, err
	}
	names := listLayerNames(tensors)
	tensors = slices.SortedFunc(slices.Values(tensors), func(a, b Tensor) int { return naturalOrder(a.Name, b.Name) })
	if err := validateTensors(tensors); err != nil {
		return nil, err
	}
	m := &Model{activation: activation}
	for _, t := range tensors {
		if name, role := split(t.Name); role == "weight" {
			weights, err := nets.Matrix(mat.NewDense(t.Shape[0], t.Shape[1], t.Values))
			if err != nil {
				return nil, fmt.Errorf("%q: %w", t.Name, err)
			}
			m.layers = append(m.layers, dense{name, weights, make([]float64, t.Shape[0])})
		}
	}
	for _, t := range tensors {
		if name, role := split(t.Name); role == "bias" {
			if err := m.setBiases(name, t); err != nil {
				return nil, err
			}
		}
	}
	if err := m.orderLayers(order, names); err != nil {
		return nil, err
	}
	return m, nil
}

// transposed is the advice for weights that were saved as inputs × outputs.
const transposed = "; Keras and scikit-learn keep inputs × outputs, so transpose theirs"

func (m *Model) setBiases(layer string, t Tensor) error {
	k := slices.IndexFunc(m.layers, func(l dense) bool { return l.name == layer })
	if k < 0 {
		return fmt.Errorf("%q has no weight beside it", t.Name)
	}
	inputs, outputs := m.layers[k].weights.Dims()
	if len(t.Values) == outputs {
		copy(m.layers[k].biases, t.Values)
		return nil
	}
	advice := ""
	if len(t.Values) == inputs {
		advice = transposed
	}
	return fmt.Errorf("%q has %d values, but its weight is %d × %d (outputs × inputs)%s",
		t.Name, len(t.Values), outputs, inputs, advice)
}

// Widths returns the number of inputs, and then each layer's number of outputs.
func (m *Model) Widths() (widths []int) {
	for k, l := range m.layers {
		if inputs, _ := l.weights.Dims(); k == 0 {
			widths = append(widths, inputs)
		}
		widths = append(widths, len(l.biases))
	}
	return widths
}

// Classes is the number of classes that the model tells apart.
func (m *Model) Classes() int {
	if len(m.layers) == 0 {
		return 0
	}
	return max(2, len(m.layers[len(m.layers)-1].biases))
}

// Weights returns a copy of each layer's weights, without its biases.
func (m *Model) Weights() []*nets.Weights {
	all := make([]*nets.Weights, len(m.layers))
	for k, l := range m.layers {
		all[k] = l.weights.Clone()
	}
	return all
}

// Network returns the model in floating point. Its layers are the caller's to change.
func (m *Model) Network() Network {
	n := Network{Activation: m.activation}
	for k, weights := range m.Weights() {
		l := m.layers[k]
		n.Layers = append(n.Layers, Layer{
			Name: l.name, Matrix: weights, FullScale: 1,
			Gains: slices.Repeat([]float64{1}, len(l.biases)), Biases: slices.Clone(l.biases),
		})
	}
	return n
}

// FullScales returns, for each layer, the largest magnitude among its inputs when the model runs on
// the calibration rows. It is 1 where all are zero.
func (m *Model) FullScales(calibration []float64) ([]float64, error) {
	if len(calibration) == 0 {
		return nil, errNoCalibration
	}
	var r Runner
	n, scales := m.Network(), make([]float64, len(m.layers))
	err := n.inBatches(calibration, func(batch []float64) error {
		_, err := r.run(n, batch, func(k int, x []float64) error {
			scales[k] = max(scales[k], kernel.Best().MaxAbs(x))
			return nil
		})
		return err
	})
	for k := range scales {
		scales[k] = cmp.Or(scales[k], 1)
	}
	return scales, err
}
