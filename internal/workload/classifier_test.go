package workload

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/nets/mlp"
)

func made[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// appHardware is ideal cells on small tiles, so that every layer or graph takes several.
func appHardware(d spec.Design, change func(*spec.Design)) *Hardware {
	d.Seed, d.ReadTime, d.Study.Chips, d.Study.Confidence = 1, 1e-8, 4, 0.95
	d.Device.GMin, d.Device.GMax = 1e-6, 1e-4
	d.Array = crossbar.Array{TileRows: 5, TileCols: 9, VRead: 0.2, CellsPerWeight: 1}
	d.Network.Quantizer, d.Network.Clip = spec.Nearest, 1
	if change != nil {
		change(&d)
	}
	if d.MaxCut.Graph != nil {
		d.Patterns.Neurons = d.MaxCut.Graph.Nodes()
	}
	return &Hardware{Design: &d, Model: made(d.Device.Prepare()), Cores: 1, Cache: new(Cache)}
}

func trials(t *testing.T, h *Hardware, w Workload) *Tally {
	t.Helper()
	all := new(Tally)
	for chip := range h.Study.Chips {
		one := Tally{Chips: 1}
		if err := w.Trial(h.OwnChip(chip), &one); err != nil {
			t.Fatal(err)
		}
		all.Merge(&one)
	}
	return all
}

// smallClassifier is a 12-8-4 network whose weights are sevenths, so that eight levels hold them exactly.
// The labels are its own classes.
func smallClassifier() spec.Design {
	rng := kernel.Rand(1)
	draw := func(n int, value func() float64) (values []float64) {
		for range n {
			values = append(values, value())
		}
		return values
	}
	seventh := func() float64 { return float64(rng.IntN(15)-7) / 7 }
	model := made(mlp.New([]mlp.Tensor{
		{Name: "0.weight", Shape: []int{8, 12}, Values: append(draw(95, seventh), 1)},
		{Name: "0.bias", Shape: []int{8}, Values: draw(8, rng.NormFloat64)},
		{Name: "2.weight", Shape: []int{4, 8}, Values: append(draw(31, seventh), 1)},
		{Name: "2.bias", Shape: []int{4}, Values: draw(4, rng.NormFloat64)},
	}, mlp.ReLU))
	data := &spec.Dataset{
		Inputs: draw(12*400, rng.NormFloat64), Calibration: draw(12*100, rng.NormFloat64),
		Classes: []string{"a", "b", "c", "d"},
	}
	data.Labels = made(new(mlp.Runner).Classify(model.Network(), data.Inputs))
	return spec.Design{Study: spec.Study{Kind: spec.Accuracy}, Classifier: spec.Classifier{Model: model, Data: data}}
}

func TestAnExactChipGivesTheModelsOutputs(t *testing.T) {
	d := smallClassifier()
	inputs := d.Classifier.Data.Inputs // some exceed the calibration rows' full scale
	want := made(new(mlp.Runner).Outputs(d.Classifier.Model.Network(), inputs))
	for name, change := range map[string]func(*spec.Design){
		"analog":        nil,
		"analog offset": func(d *spec.Design) { d.Array.Mapping = crossbar.Offset },
		"levels":        func(d *spec.Design) { d.Device.Count = 8 },
		"offset":        func(d *spec.Design) { d.Device.Count, d.Array.Mapping = 15, crossbar.Offset },
		"sliced":        func(d *spec.Design) { d.Device.Count, d.Array.CellsPerWeight = 2, 3 },
	} {
		h := appHardware(d, change)
		chip, network, err := newClassifier(h).build(h.OwnChip(0))
		if err != nil {
			t.Fatal(err)
		}
		if got := made(new(mlp.Runner).Outputs(network, inputs)); !floats.EqualApprox(got, want, 1e-11) {
			t.Errorf("%s: the outputs are off by %g", name, floats.Distance(got, want, math.Inf(1)))
		}
		cells := 0
		for _, place := range chip.Tiles {
			cells += len(place.Inputs) * place.Cols
		}
		if tiles, counted := h.Size(); tiles != len(chip.Tiles) || counted != cells {
			t.Errorf("%s: Size gives %d tiles and %d cells, want %d and %d",
				name, tiles, counted, len(chip.Tiles), cells)
		}
	}
}

func TestEveryEffectReachesTheClassifier(t *testing.T) {
	d := smallClassifier()
	for name, c := range map[string]struct {
		change        func(*spec.Design)
		trainingGains bool
	}{
		"levels":       {func(d *spec.Design) { d.Device.Count = 2 }, true},
		"wires":        {func(d *spec.Design) { d.Array.Wires = crossbar.Wires{Row: 500, Col: 500} }, true},
		"known faults": {func(d *spec.Design) { d.Device.Stuck = device.Stuck{High: 0.05, Known: true} }, true},
		"sinh":         {func(d *spec.Design) { d.Device.IV = device.Sinh{V0: 0.05} }, true},
		"variation":    {func(d *spec.Design) { d.Device.Variation.Relative = 0.3 }, false},
		"read noise":   {func(d *spec.Design) { d.Device.ReadNoise.Relative = 0.3 }, false},
		"DAC":          {func(d *spec.Design) { d.Array.DACBits = 2 }, false},
		"ADC":          {func(d *spec.Design) { d.Array.ADCBits = 3 }, false},
		"sense offset": {func(d *spec.Design) { d.Array.SenseOffset = 5e-6 }, false},
	} {
		accuracy := func(q spec.Quantizer) float64 {
			h := appHardware(d, func(d *spec.Design) {
				d.Device.Count, d.Network.Quantizer, d.Study.Chips = 8, q, 2
				c.change(d)
			})
			w := New(h)
			return w.Rate(trials(t, h, w)).Mean
		}
		rounded := accuracy(spec.Nearest)
		if rounded > 0.97 {
			t.Errorf("%s leaves an accuracy of %.3f", name, rounded)
		}
		if !c.trainingGains {
			continue
		}
		if trained := accuracy(spec.Trained); trained < rounded+0.05 {
			t.Errorf("%s: training gives %.3f, and rounding %.3f", name, trained, rounded)
		}
	}
}

func TestTheClassifiersFiguresAddUp(t *testing.T) {
	h := appHardware(smallClassifier(), func(d *spec.Design) { d.Device.Variation.Relative = 0.3 })
	c := newClassifier(h)
	tally := trials(t, h, c)
	score, right, loss := c.Rate(tally).Score.Bounds(), 0, 0.0
	for class, row := range confusionMatrix(tally) {
		isOther := func(label int) bool { return label != class }
		rows := len(slices.DeleteFunc(slices.Clone(h.Classifier.Data.Labels), isOther))
		if right += row[class]; row[0]+row[1]+row[2]+row[3] != tally.Chips*rows {
			t.Errorf("class %d has %d rows on %d chips, but the counts %v", class, rows, tally.Chips, row)
		}
	}
	for _, l := range layerLosses(made(c.float()), tally) {
		loss += l.Loss
	}
	if score.Value != float64(right)/(4*400) || math.Abs(1-loss-score.Value) > 1e-12 {
		t.Errorf("the accuracy is %g, but %d answers are right and the layers lose %g", score.Value, right, loss)
	}
	const student = 2.353363 // for 3 degrees of freedom, at 95%
	expected := score.Value - student*tally.Scores.StdErr()
	if score.Low > expected+1e-6 {
		t.Errorf("the lower bound is %g, above Student's %g", score.Low, expected)
	}
	h.Study.StudentBounds = true
	if low := c.Rate(tally).Score.Bounds().Low; math.Abs(low-expected) > 1e-6 {
		t.Errorf("without the allowance for skew, the lower bound is %g, expected %g", low, expected)
	}
}

func TestScoredRowsDoNotChangeTheChip(t *testing.T) {
	d := smallClassifier()
	other, data := d, *d.Classifier.Data
	data.Inputs, other.Classifier.Data = floats.ScaleTo(make([]float64, len(data.Inputs)), -3, data.Inputs), &data
	for _, quantizer := range []spec.Quantizer{spec.Nearest, spec.Trained} {
		outputs := func(d spec.Design) []float64 {
			h := appHardware(d, func(d *spec.Design) {
				d.Device.Count, d.Network.Quantizer, d.Array.DACBits, d.Array.ADCBits = 3, quantizer, 4, 5
			})
			_, network, err := newClassifier(h).build(h.OwnChip(0))
			if err != nil {
				t.Fatal(err)
			}
			return made(new(mlp.Runner).Outputs(network, data.Inputs))
		}
		if !slices.Equal(outputs(d), outputs(other)) {
			t.Errorf("%s looks at the scored rows", quantizer)
		}
	}
}
