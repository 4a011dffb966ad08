package mlp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Tensor is one entry of a state_dict.
type Tensor struct {
	Name   string
	Shape  []int
	Values []float64 // with the last index changing fastest
}

// split divides a tensor's name at its last dot.
func split(name string) (layer, role string) {
	dot := strings.LastIndex(name, ".")
	return name[:max(dot, 0)], name[dot+1:]
}

func validateTensors(tensors []Tensor) error {
	if len(tensors) == 0 {
		return errors.New("the model has no layers")
	}
	weights := 0
	for k, t := range tensors {
		if k > 0 && t.Name == tensors[k-1].Name {
			return fmt.Errorf("two tensors are named %q", t.Name)
		}
		if err := t.validate(); err != nil {
			return err
		}
		if weights += len(t.Values); weights > MaxWeights {
			return fmt.Errorf("the model has more than the limit of %d weights", MaxWeights)
		}
	}
	return nil
}

func (t Tensor) validate() error {
	_, role := split(t.Name)
	if kind := t.otherLayer(); kind != "" {
		return fmt.Errorf("%q (%s) belongs to %s, but only dense layers can be run", t.Name, shapeText(t.Shape), kind)
	}
	rank := 2
	if role == "bias" {
		rank = 1
	} else if role != "weight" {
		return fmt.Errorf("%q is not part of a dense layer; name those as PyTorch does, such as 0.weight and 0.bias",
			t.Name)
	}
	if len(t.Shape) != rank {
		return fmt.Errorf("%q has the shape %s, but a %s has %s",
			t.Name, shapeText(t.Shape), role, [...]string{1: "one dimension", 2: "two"}[rank])
	}
	count := 1
	for _, side := range t.Shape {
		if count *= side; side < 1 || side > MaxWidth {
			return fmt.Errorf("%q has the shape %s, but a layer has from 1 to %d inputs and outputs",
				t.Name, shapeText(t.Shape), MaxWidth)
		}
	}
	if count != len(t.Values) {
		return fmt.Errorf("%q has %d values for the shape %s", t.Name, len(t.Values), shapeText(t.Shape))
	}
	if k := slices.IndexFunc(t.Values, func(v float64) bool { return !(math.Abs(v) <= math.MaxFloat32) }); k >= 0 {
		return fmt.Errorf("%q holds the value %g; the training may have diverged", t.Name, t.Values[k])
	}
	return nil
}

// otherLayer names the kind of layer that a tensor is known to come from, or returns "" if it may be dense.
func (t Tensor) otherLayer() string {
	layer, role := split(t.Name)
	switch {
	case role == "running_mean" || role == "running_var" || role == "num_batches_tracked":
		return "a batch normalisation (fold it into the layer before it)"
	case strings.Contains(role, "_ih") || strings.Contains(role, "_hh"):
		return "a recurrent layer"
	case strings.HasPrefix(role, "in_proj"):
		return "an attention layer"
	case role != "weight":
		return ""
	case len(t.Shape) > 2:
		return "a convolution"
	case len(t.Shape) == 1:
		return "a normalisation or PReLU layer"
	case strings.Contains(strings.ToLower(layer), "embedding"):
		return "an embedding"
	}
	return ""
}

func shapeText(shape []int) string {
	if len(shape) == 0 {
		return "one number"
	}
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", " × ")
}
