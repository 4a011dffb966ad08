package mlp

import (
	"math"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/nets"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func tensor(name string, shape ...int) Tensor {
	count := 1
	for _, side := range shape {
		count *= side
	}
	t := Tensor{name, shape, make([]float64, count)}
	for k := range t.Values {
		t.Values[k] = math.Sin(float64(k*k + len(name)))
	}
	return t
}

func TestLayersFollowTheNaturalOrder(t *testing.T) {
	m := must(New([]Tensor{
		tensor("net.10.weight", 2, 3), tensor("net.2.bias", 3),
		tensor("net.2.weight", 3, 4), tensor("net.0.weight", 4, 5),
	}, ReLU))
	if got, want := m.Widths(), []int{5, 4, 3, 2}; !slices.Equal(got, want) {
		t.Errorf("the widths are %v, want %v", got, want)
	}
}

func TestRefusalsNameTheTensor(t *testing.T) {
	first, diverged := tensor("0.weight", 4, 5), tensor("2.weight", 1, 4)
	diverged.Values[2] = math.NaN()
	for want, tensors := range map[string][]Tensor{
		"no layers": nil,
		`"conv.weight" (8 × 1 × 3 × 3) belongs to a convolution`:  {tensor("conv.weight", 8, 1, 3, 3)},
		`"1.running_mean" (4) belongs to a batch normalisation`:   {first, tensor("1.running_mean", 4)},
		`"1.weight" (4) belongs to a normalisation`:               {first, tensor("1.weight", 4)},
		`"rnn.weight_ih_l0" (4 × 5) belongs to a recurrent layer`: {tensor("rnn.weight_ih_l0", 4, 5)},
		`"arr_0" is not part of a dense layer`:                    {tensor("arr_0", 4, 5)},
		`"2.weight" takes 3 inputs, but "0.weight" before it`:     {first, tensor("2.weight", 2, 3)},
		"so transpose theirs":                                     {first, tensor("0.bias", 5)},
		`"1.bias" has no weight`:                                  {first, tensor("1.bias", 4)},
		`two tensors are named "0.weight"`:                        {first, first},
		`"2.weight" holds the value NaN`:                          {first, diverged},
		"has 1 values for the shape 4 × 5":                        {{"0.weight", []int{4, 5}, []float64{1}}},
		"has the shape 0 × 5":                                     {tensor("0.weight", 0, 5)},
	} {
		if _, err := New(tensors, ReLU); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestOutputsEqualPlainSums(t *testing.T) {
	tensors := []Tensor{tensor("0.weight", 9, 7), tensor("0.bias", 9), tensor("2.weight", 3, 9), tensor("2.bias", 3)}
	plain := func(weight, bias Tensor, x []float64) []float64 {
		y := slices.Clone(bias.Values)
		for k, w := range weight.Values {
			y[k/len(x)] += w * x[k%len(x)]
		}
		return y
	}
	inputs := tensor("inputs", 300, 7).Values
	for activation, f := range map[Activation]func(float64) float64{
		ReLU:      func(v float64) float64 { return max(v, 0) },
		LeakyReLU: func(v float64) float64 { return max(v, 0) + min(v, 0)/100 },
		Tanh:      math.Tanh,
		Sigmoid:   func(v float64) float64 { return 1 / (1 + math.Exp(-v)) },
		GELU:      func(v float64) float64 { return v * (1 + math.Erf(v/math.Sqrt2)) / 2 },
		Identity:  func(v float64) float64 { return v },

		NewLeakyReLU(0.3): func(v float64) float64 { return max(v, 0.3*v) },
		NewLeakyReLU(2):   func(v float64) float64 { return min(v, 2*v) },
		GELUTanh: func(v float64) float64 {
			return v / (1 + math.Exp(-math.Sqrt(8/math.Pi)*v*(1+0.044715*v*v)))
		},
	} {
		var r Runner
		network := must(New(tensors, activation)).Network()
		network.Layers[1].FullScale, network.Layers[1].Gains = 4, []float64{4, 4, 4}
		outputs, classes := must(r.Outputs(network, inputs)), must(r.Classify(network, inputs))
		for row, class := range classes {
			hidden := plain(tensors[0], tensors[1], inputs[7*row:][:7])
			for i, v := range hidden {
				hidden[i] = f(v)
			}
			want := plain(tensors[2], tensors[3], hidden)
			if got := outputs[3*row:][:3]; !floats.EqualApprox(got, want, 1e-12) || class != floats.MaxIdx(want) {
				t.Fatalf("%s, row %d: got %v and class %d, want %v", activation, row, got, class, want)
			}
		}
	}
}

func TestOneOutputGivesTwoClasses(t *testing.T) {
	m := must(New([]Tensor{{"weight", []int{1, 1}, []float64{2}}, {"bias", []int{1}, []float64{-1}}}, ReLU))
	got := must(new(Runner).Classify(m.Network(), []float64{0, 0.5, 1}))
	if m.Classes() != 2 || !slices.Equal(got, []int{0, 0, 1}) {
		t.Errorf("there are %d classes, and the rows get %v", m.Classes(), got)
	}
}

func TestOnlyADACClips(t *testing.T) {
	n := must(New([]Tensor{{"weight", []int{1, 1}, []float64{1}}}, ReLU)).Network()
	n.Layers[0].FullScale = 2
	for clips, want := range map[bool][]float64{false: {-3, 0.5, 2}, true: {-1, 0.5, 1}} {
		n.Layers[0].Clips = clips
		if got := must(new(Runner).Outputs(n, []float64{-6, 1, 4})); !slices.Equal(got, want) {
			t.Errorf("Clips %v: got %v, want %v", clips, got, want)
		}
	}
}

func TestStagesHandOverToTheReference(t *testing.T) {
	m := must(New([]Tensor{tensor("0.weight", 9, 7), tensor("1.weight", 8, 9), tensor("2.weight", 5, 8)}, Tanh))
	var r Runner
	changed, inputs := m.Network(), tensor("inputs", 600, 7).Values
	for _, l := range changed.Layers {
		l.Biases[0] = 2
	}
	for k, got := range must(r.ClassifyInStages(changed, m.Network(), inputs)) {
		mixed := m.Network()
		copy(mixed.Layers, changed.Layers[:k+1])
		if !slices.Equal(got, must(r.Classify(mixed, inputs))) {
			t.Errorf("stage %d differs from the network with %d changed layers", k, k+1)
		}
	}
}

func TestMisuseGivesErrors(t *testing.T) {
	var r Runner
	m := must(New([]Tensor{tensor("0.weight", 4, 5), tensor("1.weight", 2, 4)}, ReLU))
	swapped, short, row := m.Network(), m.Network(), make([]float64, 5)
	slices.Reverse(swapped.Layers)
	short.Layers = short.Layers[:1]
	_, errRows := r.Classify(m.Network(), row[:3])
	_, errEmpty := r.Outputs(Network{}, row)
	_, errChain := r.Drives(swapped, row[:4])
	_, errStages := r.ClassifyInStages(m.Network(), short, row)
	_, errScales := m.FullScales(nil)
	_, errActivation := New([]Tensor{tensor("0.weight", 4, 5)}, "softplus")
	for k, err := range []error{errRows, errEmpty, errChain, errStages, errScales, errActivation} {
		if err == nil {
			t.Errorf("call %d gave no error", k)
		}
	}
}

func TestNamesWithoutAnOrderFollowTheirShapes(t *testing.T) {
	m := must(New([]Tensor{
		tensor("head.weight", 2, 4), tensor("hidden1.weight", 4, 4), tensor("hidden2.weight", 4, 4),
		tensor("input.weight", 4, 5),
	}, ReLU))
	var names []string
	for _, l := range m.Network().Layers {
		names = append(names, l.Name)
	}
	if want := []string{"input", "hidden1", "hidden2", "head"}; !slices.Equal(names, want) {
		t.Errorf("the layers are %v, want %v", names, want)
	}
	for name, tensors := range map[string][]Tensor{
		"against their numbers": {tensor("fc1.weight", 2, 4), tensor("fc2.weight", 4, 5)},
		"in two orders": {
			tensor("a.weight", 2, 4), tensor("b.weight", 4, 4), tensor("c.weight", 4, 4), tensor("d.weight", 4, 5),
		},
	} {
		if _, err := New(tensors, ReLU); err == nil {
			t.Errorf("layers that chain %s were accepted", name)
		}
	}
}

func TestEmptyValuesDoNotPanic(t *testing.T) {
	rows, _ := Digits(nil, 3)
	empty, unset := DigitsModel(nil), Network{Layers: []Layer{{Matrix: (*nets.Weights)(nil)}}}
	if rows != nil || empty.Widths() != nil || empty.Classes() != 0 || empty.Network().Validate() == nil ||
		unset.Validate() == nil {
		t.Error("one of them gave a value")
	}
}
