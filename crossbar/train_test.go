package crossbar

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

func cellsOf(d device.Device) *device.Model {
	d.GMin, d.GMax = 1e-6, 1e-4
	return must(d.Prepare())
}

func TestACandidateIsWhatItsCellsHold(t *testing.T) {
	rng := kernel.Rand(1)
	for range 60 {
		a, d := plainArray(), device.Device{Count: 3 + rng.IntN(6), Stuck: device.Stuck{Known: true}}
		a.Mapping, a.CellsPerWeight, a.TileRows, a.TileCols = Mapping(rng.IntN(2)), 1+rng.IntN(3), 4, 13
		if d.Stuck.Low, d.Stuck.High = 0.2*float64(rng.IntN(2)), 0.1*float64(rng.IntN(2)); a.CellsPerWeight == 1 {
			d.Spacing = device.Spacing(rng.IntN(3))
		}
		var s Solver
		target := must(s.Target(must(a.Layout(nets.MatrixShape(9, 7))), cellsOf(d), 5))
		codes := nets.NewCodes(target.Shape)
		for k := range codes[0] {
			codes[0][k] = int32(rng.IntN(len(target.Of(0, k))))
		}
		plan := must(target.Plan(codes))
		held := s.Weights(plan.Chip(5)).Blocks[0].Values
		if floats.Scale(1/plan.Unit(), held); !floats.EqualApprox(held, target.Weights(codes).Blocks[0].Values, 1e-10) {
			t.Fatalf("%+v with %+v holds other values", a, d)
		}
	}
}

func TestCandidatesUseBothCellsOnlyWhereThatAddsValues(t *testing.T) {
	count := func(d device.Device, plus device.Fault) int {
		p := Plan{Layout: &Layout{Array: plainArray()}, Device: cellsOf(d)}
		return len(p.menu([]device.Fault{plus, device.Healthy}))
	}
	got := []int{
		count(device.Device{Count: 4}, device.Healthy),
		count(device.Device{Count: 4, Spacing: device.Log}, device.Healthy),
		count(device.Device{Count: 4, Spacing: device.Log, Variation: device.Variation{Relative: 2}}, device.Healthy),
		count(device.Device{Count: 4}, device.StuckHigh),
		count(device.Device{Count: device.MaxLevels}, device.Healthy),
	}
	if got[0] != 7 || got[1] != 13 || got[2] >= 13 || got[3] != 4 || got[4] > 4*finestSteps+1 {
		t.Errorf("got %v", got)
	}
}

func TestTheLinearisedSolveFollowsNonlinearCells(t *testing.T) {
	a, patterns := plainArray(), nets.Random(kernel.Rand(2), 8, 32)
	a.Wires = Wires{Row: 4, Col: 4}
	d := device.Device{Count: 4, IV: device.Sinh{V0: 0.12}, Stuck: device.Stuck{High: 0.05, Known: true}}
	miss := func(assumed device.Device) float64 {
		var s Solver
		target := must(s.Target(must(a.Layout(nets.DenseShape(32))), cellsOf(assumed), 1))
		codes, rng := nets.NewCodes(target.Shape), kernel.Rand(3)
		for k := range codes[0] {
			codes[0][k] = int32(rng.IntN(len(target.Of(0, k))))
		}
		chip := must(target.Plan(codes)).On(cellsOf(d)).Chip(1)
		got := must(new(nets.Recaller).Fields(must(target.Solve(codes)), patterns))
		want := must(new(nets.Recaller).Fields(must(s.Memory(chip, nil)), patterns))
		floats.Scale(floats.Dot(got, want)/floats.Dot(got, got), got)
		return floats.Distance(got, want, 2) / floats.Norm(want, 2)
	}
	linear := d
	linear.IV = nil
	if aware, unaware := miss(d), miss(linear); aware > unaware/2 {
		t.Errorf("the fields are off by %.2g, and by %.2g if the cells are taken as linear", aware, unaware)
	}
}

func TestTrainingSeesNoChipsErrors(t *testing.T) {
	a, patterns := plainArray(), nets.Random(kernel.Rand(4), 12, 40)
	a.Wires, a.ADCBits = Wires{Row: 10, Col: 10}, 3
	d := device.Device{Count: 5, Variation: device.Variation{Relative: 0.1}, Stuck: device.Stuck{High: 0.1}}
	layout := must(a.Layout(nets.DenseShape(40)))
	train := func(key uint64, jobs int) nets.Codes {
		return must((&Solver{Jobs: jobs}).Train(layout, cellsOf(d), patterns, key)).codes
	}
	if !reflect.DeepEqual(train(1, 1), train(2, 2)) {
		t.Error("the table depends on the chip or the jobs")
	}
	if d.Stuck.Known = true; reflect.DeepEqual(train(1, 1), train(2, 1)) {
		t.Error("the table ignores known faults")
	}
	target := must(new(Solver).Target(layout, cellsOf(d), 1))
	blank := nets.Programming{Codes: nets.NewCodes(target.Shape)}
	actual := must(target.program(blank)).Chip(1).Tile(0).G.RawMatrix().Data
	for k, g := range must(target.sample(blank, 0)).Tile(0).G.RawMatrix().Data {
		if stuck := actual[k] == 1e-4; stuck != (math.Abs(g/actual[k]-1) < 1e-9) {
			t.Fatalf("cell %d is %g S on the chip, and %g S on a sample", k, actual[k], g)
		}
	}
}

// A trainingCase is random patterns on 64 neurons, and cues with 10% of their bits wrong.
type trainingCase struct {
	patterns int
	rule     nets.Learner // nil for the projection rule
	array    func(*Array)
	device   device.Device
	inOrder  bool
}

// recall returns the fraction of cues that some chips recall, trained and rounded.
func (c trainingCase) recall(chips int) (trained, nearest float64) {
	const n, cues = 64, 60
	a, m, s := plainArray(), cellsOf(c.device), new(Solver)
	if c.array != nil {
		c.array(&a)
	}
	if c.rule == nil {
		c.rule = nets.NewProjection(n)
	}
	layout := must(a.Layout(nets.DenseShape(n)))
	for key := range uint64(chips) {
		rng := kernel.Rand(key + 100)
		c.rule.Reset()
		patterns := nets.Random(rng, c.patterns, n)
		w, noisy := nets.Learn(c.rule, patterns), make([]nets.Pattern, cues)
		for k := range noisy {
			noisy[k] = nets.Flip.Cue(rng, patterns[k%len(patterns)], 0.1)
		}
		score := func(p *Plan) (fraction float64) {
			for k, r := range must(new(nets.Recaller).Synchronous(must(s.Memory(p.Chip(key), patterns)), noisy)) {
				if r.Recalls(patterns[k%len(patterns)]) {
					fraction += 1 / float64(cues*chips)
				}
			}
			return fraction
		}
		training := nets.Training{Patterns: patterns, Start: w, Noise: 0.1, Reorder: !c.inOrder}
		trained += score(must(s.TrainWith(layout, m, training, key)))
		nearest += score(must(layout.Plan(m, must(a.Ladder(m)).Quantize(w, w.Largest(), nets.Nearest, nil))))
	}
	return trained, nearest
}

func TestTrainingRecallsWhereRoundingDoesNot(t *testing.T) {
	t.Parallel()
	two, three := device.Device{Count: 2}, device.Device{Count: 3}
	wires := func(a *Array) { a.Wires = Wires{Row: 5, Col: 5} }
	for name, c := range map[string]trainingCase{
		"projection":  {patterns: 20, device: two},
		"hebb":        {patterns: 20, device: two, rule: nets.NewHebb(64)},
		"storkey":     {patterns: 20, device: two, rule: nets.NewStorkey(64)},
		"delta":       {patterns: 20, device: two, rule: nets.NewDelta(64)},
		"marginalist": {patterns: 20, device: two, rule: nets.NewMarginalist(64, 3.5, 0)},
		"offset":      {patterns: 18, device: three, array: func(a *Array) { wires(a); a.Mapping = Offset }},
		"sliced":      {patterns: 26, device: two, array: func(a *Array) { wires(a); a.CellsPerWeight = 2 }},
		"nonlinear":   {patterns: 22, device: device.Device{Count: 3, IV: device.Sinh{V0: 0.12}}, array: wires},
		"ADC":         {patterns: 20, device: three, array: func(a *Array) { a.ADCBits = 3 }},
	} {
		if trained, nearest := c.recall(3); trained < 0.93 || nearest > 0.75 {
			t.Errorf("%s: trained recalls %.2f, and nearest %.2f", name, trained, nearest)
		}
	}
}

// In these, training for margins alone loses to rounding.
func TestTrainingIsNoWorseThanRounding(t *testing.T) {
	eight := device.Device{Count: 8}
	for name, c := range map[string]trainingCase{
		"2-bit ADC": {patterns: 8, device: eight, array: func(a *Array) { a.ADCBits = 2 }},
		"3-bit ADC": {patterns: 22, device: eight, array: func(a *Array) { a.ADCBits = 3 }},
		"long wires": {patterns: 4, device: device.Device{Count: 5}, array: func(a *Array) {
			a.Mapping, a.Wires, a.TileRows, a.TileCols = Offset, Wires{Row: 150, Col: 150}, 32, 32
		}},
	} {
		if trained, nearest := c.recall(6); trained < nearest || nearest == 0 {
			t.Errorf("%s: trained recalls %.2f, and nearest %.2f", name, trained, nearest)
		}
	}
}

// The digits' runs of like pixels make sneak currents add up, which random patterns hide.
func TestTrainingCancelsHeavyIRDropForImages(t *testing.T) {
	a, digits, rng := plainArray(), must(nets.Digits(64)), kernel.Rand(1)
	m := cellsOf(device.Device{Count: 2, Variation: device.Variation{Relative: 0.2}})
	for _, ohms := range []float64{24, 32, 40} {
		a.Wires = Wires{Row: ohms, Col: ohms}
		var s Solver
		plan, recalled := must(s.Train(must(a.Layout(nets.DenseShape(64))), m, digits, 0)), 0
		for chip := range uint64(10) {
			cues := make([]nets.Pattern, 50)
			for k := range cues {
				cues[k] = nets.Flip.Cue(rng, digits[k%10], 0.05)
			}
			for k, r := range must(new(nets.Recaller).Synchronous(s.Weights(plan.Chip(chip)), cues)) {
				if r.Recalls(digits[k%10]) {
					recalled++
				}
			}
		}
		if recalled < 485 {
			t.Errorf("on %g Ω wires, %d of 500 cues are recalled", ohms, recalled)
		}
	}
}

func TestReorderingStoresFourTimesAsMuchOnHalfTheCells(t *testing.T) {
	t.Parallel()
	c := trainingCase{patterns: 6, device: device.Device{Count: 8, Stuck: device.Stuck{Low: 0.5, Known: true}}}
	if _, nearest := c.recall(40); nearest >= 0.95 {
		t.Errorf("nearest recalls %.3f of 6 patterns", nearest)
	}
	c.patterns = 20
	reordered, _ := c.recall(60)
	c.inOrder = true
	if inOrder, _ := c.recall(10); reordered < 0.95 || inOrder > 0.85 {
		t.Errorf("of 20 patterns, %.3f are recalled, and %.3f without reordering", reordered, inOrder)
	}
}

func TestFewStuckCellsLeaveTheNeuronsInOrder(t *testing.T) {
	layout, patterns := must(plainArray().Layout(nets.DenseShape(64))), must(nets.Digits(64))
	for stuck, want := range map[float64]bool{0.01: true, 0.3: false} {
		m := cellsOf(device.Device{Count: 4, Stuck: device.Stuck{Low: stuck, Known: true}})
		if slices.IsSorted(must(new(Solver).Train(layout, m, patterns, 1)).Tiles[0].Inputs) != want {
			t.Errorf("with %g of the cells stuck, in order is not %v", stuck, want)
		}
	}
}

func TestTrainingRefusesWhatDoesNotFit(t *testing.T) {
	a, m, patterns := plainArray(), cellsOf(device.Device{Count: 2}), nets.Random(kernel.Rand(1), 2, 21)
	dense, good := must(a.Layout(nets.DenseShape(21))), nets.Training{Patterns: patterns}
	for name, c := range map[string]struct {
		layout   *Layout
		model    *device.Model
		training nets.Training
	}{
		"no layout":      {nil, m, good},
		"no levels":      {dense, cellsOf(device.Device{}), good},
		"no patterns":    {dense, m, nets.Training{}},
		"short patterns": {must(a.Layout(nets.DenseShape(22))), m, good},
		"a tree":         {must(a.Layout(must(nets.NewTree(5, 2)).Shape())), m, good},
		"a layer":        {must(a.Layout(nets.MatrixShape(5, 21))), m, good},
		"another start":  {dense, m, nets.Training{Patterns: patterns, Start: nets.Empty(3)}},
	} {
		if _, err := new(Solver).TrainWith(c.layout, c.model, c.training, 1); err == nil {
			t.Errorf("%s is accepted", name)
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	for _, size := range [][2]int{{128, 50}, {1024, 300}} {
		b.Run(fmt.Sprint(size[0]), func(b *testing.B) {
			layout, model := must(plainArray().Layout(nets.DenseShape(size[0]))), cellsOf(device.Device{Count: 4})
			patterns, s := nets.Random(kernel.Rand(1), size[1], size[0]), Solver{Jobs: 2}
			for b.Loop() {
				must(s.Train(layout, model, patterns, 1))
			}
		})
	}
}
