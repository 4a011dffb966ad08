package mlp

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// An Activation is the function between two layers.
type Activation string

// The activations, as PyTorch defines them by default.
const (
	ReLU      Activation = "relu"
	LeakyReLU Activation = "leaky_relu" // with a slope of 0.01 below zero; see [NewLeakyReLU] for any other
	Tanh      Activation = "tanh"
	Sigmoid   Activation = "sigmoid"
	GELU      Activation = "gelu"      // the exact form, with erf
	GELUTanh  Activation = "gelu_tanh" // the approximation with tanh
	Identity  Activation = "identity"
)

// Activations lists them all.
func Activations() []Activation {
	return []Activation{ReLU, LeakyReLU, Tanh, Sigmoid, GELU, GELUTanh, Identity}
}

// NewLeakyReLU returns the leaky ReLU that multiplies negative inputs by negativeSlope.
func NewLeakyReLU(negativeSlope float64) Activation {
	return Activation(fmt.Sprintf("%s:%g", LeakyReLU, negativeSlope))
}

// getNegativeSlope returns the slope of a leaky ReLU, and false for any other activation.
func (a Activation) getNegativeSlope() (slope float64, isLeaky bool) {
	text, hasSlope := strings.CutPrefix(string(a), string(LeakyReLU)+":")
	if !hasSlope {
		return 0.01, a == LeakyReLU
	}
	slope, err := strconv.ParseFloat(text, 64)
	return slope, err == nil && math.Abs(slope) <= math.MaxFloat64
}

func (a Activation) validate() error {
	if _, isLeaky := a.getNegativeSlope(); !isLeaky && !slices.Contains(Activations(), a) {
		return fmt.Errorf("the activation %q is not one of %v, nor a leaky ReLU with a finite slope", a, Activations())
	}
	return nil
}

func (a Activation) apply(x []float64) {
	if slope, isLeaky := a.getNegativeSlope(); isLeaky {
		for i, v := range x {
			x[i] = max(v, 0) + float64(slope*min(v, 0))
		}
		return
	}
	switch a {
	case ReLU:
		for i, v := range x {
			bits := math.Float64bits(v)
			x[i] = math.Float64frombits(bits &^ uint64(int64(bits)>>63)) // a branch here could not be predicted
		}
	case Tanh:
		applyTanh(x)
	case Sigmoid:
		applySigmoid(x)
	case GELU:
		applyGELU(x)
	case GELUTanh:
		applyGELUTanh(x)
	}
}
