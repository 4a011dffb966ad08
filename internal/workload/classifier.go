package workload

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/nets/mlp"
)

// classifier scores a chip by the fraction of rows that it gives their label. Each layer is one block of the chip.
//
// Tally.Counts[k] holds the right answers when the chip runs the layers up to k and floating point runs the rest.
// Tally.Samples[c] holds the classes that were given to the rows of class c.
type classifier struct {
	*Hardware
	place    func(Chip) (*placement, error)
	classify func(Chip) ([][]int, error) // the classes of the scored rows, for each k as in Tally.Counts
}

// A placement is the model as it is programmed, with the digital values around each layer.
type placement struct {
	plan    *crossbar.Plan
	network mlp.Network // as it is expected to run, with 1 for a full-scale weight
	drives  [][]float64 // for each layer, the calibration rows that set the range of its ADC
}

// A floatRun is the model in floating point on its rows.
type floatRun struct {
	network    mlp.Network
	classes    []int
	accuracy   float64
	fullScales []float64 // of each layer's inputs
}

func newClassifier(h *Hardware) *classifier {
	c := &classifier{Hardware: h}
	c.place = unlessTheyDiffer(h, h.plansDiffer(), c.newPlacement)
	c.classify = unlessTheyDiffer(h, !h.chipsAlike(), c.run)
	return c
}

// float returns the run in floating point, which is empty if there is an error.
func (c *classifier) float() (floatRun, error) {
	model, data := c.Classifier.Model, c.Classifier.Data
	return c.Cache.floatRuns.Get(spec.Classifier{Model: model, Data: data}, func() (f floatRun, err error) {
		f.network = model.Network()
		if f.classes, err = new(mlp.Runner).Classify(f.network, data.Inputs); err != nil {
			return floatRun{}, err
		}
		f.accuracy = c.rightAnswers(f.classes).Fraction()
		rows := data.Calibration
		if len(rows) == 0 {
			rows = data.Inputs // config allows this only where the scales cannot change a class
		}
		f.fullScales, err = model.FullScales(rows)
		return f, err
	})
}

func (c *classifier) rightAnswers(classes []int) (right Count) {
	for row, class := range classes {
		right.Add(class == c.Classifier.Data.Labels[row])
	}
	return right
}

func (c *classifier) newPlacement(chip Chip) (p *placement, err error) {
	if c.Network.Quantizer == spec.Trained && c.Model.States != nil {
		p, err = c.train(chip)
	} else {
		p, err = c.round(chip)
	}
	if err != nil {
		return nil, err
	}
	c.recordPlan(chip, p.plan)
	if p.drives = make([][]float64, len(p.network.Layers)); c.Array.ADCBits != 0 && c.Array.ADCRange == 0 {
		p.drives, err = new(mlp.Runner).Drives(p.network, c.Classifier.Data.Calibration)
	}
	return p, err
}

func (c *classifier) round(chip Chip) (*placement, error) {
	float, err := c.float()
	if err != nil {
		return nil, err
	}
	matrices := c.Classifier.Model.Weights()
	plan, scales, err := c.roundBlocks(matrices, chip.Number)
	if err != nil {
		return nil, err
	}
	network := c.Classifier.Model.Network()
	for k, w := range matrices {
		l := &network.Layers[k]
		floats.Scale(1/scales[k], w.Blocks[0].Values)
		floats.Scale(scales[k]*float.fullScales[k], l.Gains)
		l.Matrix, l.FullScale, l.Clips = w, float.fullScales[k], c.Array.DACBits != 0
	}
	return &placement{plan: plan, network: network}, nil
}

func (c *classifier) train(chip Chip) (*placement, error) {
	layout, err := c.Array.Layout(c.Shape())
	if err != nil {
		return nil, err
	}
	target, err := chip.Solver.Target(layout, c.Model, c.Key(chip.Number, forChip))
	if err != nil {
		return nil, err
	}
	hardware := c.newTrainingHardware(target.Choices, chip.Solver.Jobs)
	network, codes, err := c.Classifier.Model.Train(c.Classifier.Data.Calibration, hardware)
	if err != nil {
		return nil, err
	}
	plan, err := target.Plan(codes)
	return &placement{plan: plan, network: network}, err
}

// build programs a chip, and returns the network that runs on it.
func (c *classifier) build(chip Chip) (*crossbar.Chip, mlp.Network, error) {
	p, err := c.place(chip)
	if err != nil {
		return nil, mlp.Network{}, err
	}
	programmed, err := c.Program(p.plan, chip)
	if err != nil {
		return nil, mlp.Network{}, err
	}
	network := mlp.Network{Activation: p.network.Activation}
	for k, l := range p.network.Layers {
		block, err := programmed.Block(k)
		if err != nil {
			return nil, network, err
		}
		reader, err := chip.Solver.AnalogReader(block, p.drives[k])
		if err != nil {
			return nil, network, err
		}
		if l.Matrix = reader; reader.Linear() != nil {
			l.Matrix = reader.Linear()
		}
		l.Gains = floats.ScaleTo(make([]float64, len(l.Gains)), 1/p.plan.Unit(), l.Gains)
		network.Layers = append(network.Layers, l)
	}
	return programmed, network, nil
}

func (c *classifier) run(chip Chip) ([][]int, error) {
	float, err := c.float()
	if err != nil || c.holdsExactly() {
		return slices.Repeat([][]int{float.classes}, len(float.network.Layers)), err
	}
	_, network, err := c.build(chip)
	if err != nil {
		return nil, err
	}
	return new(mlp.Runner).ClassifyInStages(network, float.network, c.Classifier.Data.Inputs)
}

func (c *classifier) goal() float64 {
	float, _ := c.float() // Trial reports the error
	return max(float.accuracy-c.Classifier.Loss, 0)
}

func (c *classifier) Trial(chip Chip, t *Tally) error {
	stages, err := c.classify(chip)
	if err != nil {
		return err
	}
	for _, classes := range stages {
		t.Counts = append(t.Counts, c.rightAnswers(classes))
	}
	t.Samples = make([]stats.Sample, len(c.Classifier.Data.Classes))
	for row, class := range stages[len(stages)-1] {
		t.Samples[c.Classifier.Data.Labels[row]].Add(float64(class), 1)
	}
	accuracy := t.Counts[len(stages)-1].Fraction()
	t.Scores.Add(accuracy, 1)
	t.Passed.Add(meets(accuracy, c.goal()))
	if c.isRowSample() {
		float, _ := c.float() // classify has reported the error
		c.compareRows(&t.rowTally, stages[len(stages)-1], float.classes)
	}
	return nil
}

func (c *classifier) Sample(chip Chip) (*Sample, error) {
	programmed, network, err := c.build(chip)
	if err != nil {
		return nil, err
	}
	// The rows are spread over the file, which may be sorted by class.
	data, width := c.Classifier.Data, c.Classifier.Model.Widths()[0]
	rows := min(len(data.Labels), 4)
	var inputs, reads []float64
	for k := range rows {
		inputs = append(inputs, data.Inputs[k*len(data.Labels)/rows*width:][:width]...)
	}
	drives, err := new(mlp.Runner).Drives(network, inputs)
	if err != nil {
		return nil, err
	}
	for k := range rows {
		for _, drive := range drives {
			reads = append(reads, drive[k*len(drive)/rows:][:len(drive)/rows]...)
		}
	}
	return &Sample{
		Chip: programmed, Reads: reads, Files: []File{digitalValues(network)},
		Measure: func() (Usage, error) {
			energy, err := c.meanEnergy(chip.Worker, programmed, reads)
			return Usage{Energy: energy, Reads: float64(len(drives))}, err
		},
	}, nil
}

// digitalValues lists what turns each layer's inputs into voltages, and its currents into outputs.
func digitalValues(n mlp.Network) File {
	text, neuron := []byte("layer,output,neuron,input_full_scale,gain (1/A),bias\n"), 0
	for k, l := range n.Layers {
		for j, gain := range l.Gains {
			text = fmt.Appendf(text, "%d,%d,%d,%v,%v,%v\n", k, j, neuron, l.FullScale, gain, l.Biases[j])
			neuron++
		}
	}
	return File{"digital.csv", text}
}

func (c *classifier) Effort() Effort {
	e := Effort{Inputs: c.Shape().Inputs, Programmings: 1, Reads: float64(len(c.Classifier.Data.Labels))}
	e.Tiles, e.Cells = c.Size()
	if c.Network.Quantizer == spec.Trained {
		if e.Trainings = 1; !c.plansDiffer() {
			e.Trainings /= float64(c.Study.Chips)
		}
	}
	if c.chipsAlike() {
		e.Programmings, e.Reads = e.Programmings/float64(c.Study.Chips), e.Reads/float64(c.Study.Chips)
	}
	return e
}
