package mlp

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// evenChoices gives every weight the values of a differential pair with that many levels.
func evenChoices(m *Model, levels int) nets.Choices {
	var menu []nets.Candidate
	for k := 1 - levels; k < levels; k++ {
		menu = append(menu, nets.Candidate{Value: float64(k) / float64(levels-1)})
	}
	shape := &nets.Weights{Inputs: slices.Max(m.Widths()), Neurons: slices.Max(m.Widths())}
	for _, w := range m.Weights() {
		shape.Blocks = append(shape.Blocks, w.Blocks[0])
	}
	return nets.Choices{Shape: shape, Menus: [][]nets.Candidate{menu}}
}

// disagreement is the fraction of new digits to which the network gives another class than the model does.
func disagreement(m *Model, n Network) (fraction float64) {
	var r Runner
	inputs, _ := Digits(kernel.Rand(3), 1000)
	want := must(r.Classify(m.Network(), inputs))
	for row, class := range must(r.Classify(n, inputs)) {
		if class != want[row] {
			fraction += 1 / float64(len(want))
		}
	}
	return fraction
}

// rebuilt returns the network with the matrices that the codes really give.
func rebuilt(n Network, held *nets.Weights) Network {
	n.Layers = slices.Clone(n.Layers)
	for k := range n.Layers {
		w := nets.MatrixShape(n.Layers[k].Matrix.Dims())
		w.Blocks[0].Values, n.Layers[k].Matrix = held.Blocks[k].Values, w
	}
	return n
}

func TestTraining(t *testing.T) {
	m := DigitsModel(kernel.Rand(1))
	calibration, _ := Digits(kernel.Rand(2), 300)
	train := func(h Hardware) (Network, nets.Codes) {
		network, codes, err := m.Train(calibration, h)
		if err != nil {
			t.Fatal(err)
		}
		return network, codes
	}

	t.Run("two levels do as well as rounding to five", func(t *testing.T) {
		choices, rounded := evenChoices(m, 2), m.Network()
		for k, w := range m.Weights() {
			step := w.Largest() / 4
			for i, v := range w.Blocks[0].Values {
				w.Blocks[0].Values[i] = math.Round(v/step) * step
			}
			rounded.Layers[k].Matrix = w
		}
		network, codes := train(Hardware{Choices: choices})
		got, rounding := disagreement(m, rebuilt(network, choices.Weights(codes))), disagreement(m, rounded)
		if got > rounding {
			t.Errorf("training changes %.3f of the classes, and rounding %.3f", got, rounding)
		}
		if _, again := train(Hardware{Choices: choices, Jobs: 3}); !reflect.DeepEqual(codes, again) {
			t.Error("the codes depend on the number of jobs")
		}
	})

	t.Run("IR drop is cancelled", func(t *testing.T) {
		choices := evenChoices(m, 64)
		choices.Solve = func(codes nets.Codes) (*nets.Weights, error) {
			held := choices.Shape.Blank()
			for b, block := range held.Blocks {
				for k, code := range codes[b] {
					row, col := float64(k/len(block.Out)), float64(k%len(block.Out))
					block.Values[k] = choices.Menus[0][code].Value/(1+row/8+col/16) + 0.002*math.Sin(row*col)
				}
			}
			return held, nil
		}
		solve := choices.Solve
		network, codes := train(Hardware{Choices: choices})
		aware := disagreement(m, rebuilt(network, must(solve(codes))))
		unwired := choices
		unwired.Solve = nil
		network, codes = train(Hardware{Choices: unwired})
		if blind := disagreement(m, rebuilt(network, must(solve(codes)))); aware > 0.01 || blind < 0.1 {
			t.Errorf("%.3f of the classes change, and %.3f if training ignores the wires", aware, blind)
		}
	})

	t.Run("misuse", func(t *testing.T) {
		other := must(New([]Tensor{tensor("0.weight", 4, 5)}, ReLU))
		for name, call := range map[string]struct {
			rows    []float64
			choices nets.Choices
		}{
			"no rows":       {nil, evenChoices(m, 2)},
			"half a row":    {calibration[:32], evenChoices(m, 2)},
			"not a number":  {slices.Repeat([]float64{math.NaN()}, 64), evenChoices(m, 2)},
			"no choices":    {calibration, nets.Choices{}},
			"another shape": {calibration, evenChoices(other, 2)},
		} {
			if _, _, err := m.Train(call.rows, Hardware{Choices: call.choices}); err == nil {
				t.Errorf("%s gave no error", name)
			}
		}
	})
}

// Two inputs that are always equal act as one, so their errors can cancel: 0.5 and 0.5 become 1 and 0.
func TestErrorsMoveOntoCorrelatedInputs(t *testing.T) {
	m := must(New([]Tensor{{"weight", []int{1, 3}, []float64{0.5, 0.5, 1}}}, ReLU))
	var calibration []float64
	for rng := kernel.Rand(1); len(calibration) < 3000; {
		twin := rng.NormFloat64()
		calibration = append(calibration, twin, twin, rng.NormFloat64())
	}
	rounding := newTrainer(m, calibration, Hardware{Choices: evenChoices(m, 2)})
	l := must(rounding.roundLayers())[0]
	got := must(new(Runner).Outputs(Network{[]Layer{l.Layer}, ReLU}, []float64{1, 1, 0, 0, 0, 1}))
	if l.codes[0]+l.codes[1] != 3 || !floats.EqualApprox(got, []float64{1, 1}, 0.02) {
		t.Errorf("the codes are %v and give %v, want one twin at 1, one at 0, and outputs of 1", l.codes, got)
	}
}

func TestTrainingSurvivesEmptyLayersAndOneRow(t *testing.T) {
	zero := Tensor{"0.weight", []int{4, 5}, make([]float64, 20)}
	m := must(New([]Tensor{zero, tensor("1.weight", 3, 4), tensor("1.bias", 3)}, ReLU))
	row := tensor("row", 5).Values
	network, _, err := m.Train(row, Hardware{Choices: evenChoices(m, 2)})
	if err != nil {
		t.Fatal(err)
	}
	got, want := must(new(Runner).Outputs(network, row)), tensor("1.bias", 3).Values
	if !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want the biases %v", got, want)
	}
}

func benchmarkModels(b *testing.B, run func(b *testing.B, m *Model, inputs []float64)) {
	for _, w := range [][3]int{{64, 32, 10}, {784, 256, 10}} {
		m := must(New([]Tensor{tensor("0.weight", w[1], w[0]), tensor("1.weight", w[2], w[1])}, ReLU))
		b.Run(fmt.Sprint(w[0]), func(b *testing.B) { run(b, m, tensor("inputs", 2000, w[0]).Values) })
	}
}

func BenchmarkClassify(b *testing.B) {
	benchmarkModels(b, func(b *testing.B, m *Model, inputs []float64) {
		var r Runner
		for network := m.Network(); b.Loop(); {
			must(r.Classify(network, inputs))
		}
	})
}

func BenchmarkTrain(b *testing.B) {
	benchmarkModels(b, func(b *testing.B, m *Model, inputs []float64) {
		for b.Loop() {
			if _, _, err := m.Train(inputs, Hardware{Choices: evenChoices(m, 2)}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
