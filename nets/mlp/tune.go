package mlp

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Rounding treats every output alike, but few directions matter for the class. Tuning moves the codes,
// gains and biases of all layers together, by gradient descent on the difference between the class
// probabilities of the arrays and of the model. The gradient passes through each rounding unchanged.

const (
	tuningRows = 64 // in each step
	// A small network takes mostSteps. A large one takes as many as keep steps × weights within
	// tuningWork, or none if that is under fewestSteps; rounding alone serves those well.
	mostSteps, fewestSteps, tuningWork = 2000, 100, 1 << 26
	// The first step's size, for a weight as a fraction of the gap between its candidates, and
	// for a gain or bias as a fraction of its output's spread. Both fall to zero.
	weightRate, digitalRate = 0.03, 0.02
	// codeShare is the fraction of the steps in which codes may change. The rest fit the gains and
	// biases to the last solve.
	codeShare = 0.8
	// temperature softens the class probabilities, so that rows far from a boundary count too.
	temperature = 4
	// jitter is the noise on a made-up row, as a fraction of each input's standard deviation.
	jitter = 0.7
	// closeEnough is a divergence, in nats for each row, at which tuning has nothing to gain.
	closeEnough = 1e-4
)

// What the trainer draws random numbers for.
const (
	forTuning = iota
	forComparing
)

// improve returns the tuned layers, or those that it was given if they are closer to the model.
func (t *trainer) improve(rounded []*arrayLayer) ([]*arrayLayer, error) {
	weights := 0
	for _, l := range rounded {
		weights += len(l.codes)
	}
	steps := min(mostSteps, tuningWork/weights)
	if steps < fewestSteps {
		return rounded, nil
	}
	before, err := t.divergence(rounded)
	if err != nil || before < closeEnough {
		return rounded, err
	}
	tuned, err := t.tune(rounded, steps)
	if err != nil {
		return nil, err
	}
	after, err := t.divergence(tuned)
	if after < before {
		return tuned, err
	}
	return rounded, err
}

// divergence is the mean Kullback-Leibler divergence from the model's class probabilities, on made-up
// rows and with the cells' errors drawn from their variance.
func (t *trainer) divergence(layers []*arrayLayer) (sum float64, err error) {
	const draws = 8
	source := t.newExamples(forComparing, 4*tuningRows)
	for range draws {
		x, want, err := source.next()
		if err != nil {
			return 0, err
		}
		for k, l := range layers {
			if k > 0 {
				t.model.Activation.apply(x)
			}
			x = l.withErrors(source.rng).outputs(nil, t.drive(nil, l, x).Data)
		}
		got := probabilities(x, len(layers[len(layers)-1].Gains), temperature)
		for k, p := range want {
			sum += float64(p * math.Log((p+1e-300)/(got[k]+1e-300)))
			if len(want) == source.rows { // the other of two classes
				sum += float64((1 - p) * math.Log((1-p+1e-300)/(1-got[k]+1e-300)))
			}
		}
	}
	return sum / float64(draws*source.rows), nil
}

func (l *arrayLayer) withErrors(rng *rand.Rand) *arrayLayer {
	drawn := *l
	drawn.held.Data = slices.Clone(l.held.Data)
	for k, code := range l.codes {
		reach := l.from[k/len(l.into)] * l.into[k%len(l.into)]
		drawn.held.Data[k] += float64(reach * math.Sqrt(l.candidates(k)[code].Variance) * rng.NormFloat64())
	}
	return &drawn
}

// probabilities replaces each row of outputs by its softmax. A single output gives the chance of class 1.
func probabilities(outputs []float64, width int, temperature float64) []float64 {
	floats.Scale(1/temperature, outputs)
	if width == 1 {
		Sigmoid.apply(outputs)
		return outputs
	}
	for row := range slices.Chunk(outputs, width) {
		floats.AddConst(-floats.Max(row), row)
	}
	kernel.Best().Exp(outputs)
	for row := range slices.Chunk(outputs, width) {
		floats.Scale(1/kernel.SumInOrder(row), row)
	}
	return outputs
}

// examples makes up rows, because the calibration rows alone are so few that tuning would learn them by heart.
// Each is a mixture of two calibration rows, with noise.
type examples struct {
	*trainer
	rows      int
	rng       *rand.Rand
	spread, x []float64
}

func (t *trainer) newExamples(purpose uint64, rows int) *examples {
	spread := columnSpreads(kernel.Shape(t.rows, len(t.calibration)/t.rows, t.calibration))
	return &examples{t, rows, kernel.Rand(kernel.Key(0, purpose)), spread, make([]float64, rows*len(spread))}
}

// next returns rows and the model's class probabilities for them, which last until the next call.
func (e *examples) next() (x, want []float64, err error) {
	width, stream := len(e.spread), kernel.Stream(e.rng.Uint64())
	pick := func() []float64 { return e.calibration[e.rng.IntN(e.trainer.rows)*width:][:width] }
	for row := range slices.Chunk(e.x, width) {
		a, b, share := pick(), pick(), e.rng.Float64()
		a, b, row = a[:width], b[:width], row[:width]
		for i, spread := range e.spread[:width] {
			const unitVariance = 1.7320508075688772 / (1 << 63) // √3 at the ends of an int64
			noise := float64(jitter * unitVariance * spread * float64(int64(stream.Uint64())))
			row[i] = a[i] + float64(share*(b[i]-a[i])) + noise
		}
	}
	if want, err = e.runner.run(e.model, e.x, nil); err != nil {
		return nil, nil, err
	}
	return e.x, probabilities(want, len(want)/e.rows, temperature), nil
}

func (t *trainer) tune(rounded []*arrayLayer, steps int) (tuned []*arrayLayer, err error) {
	var (
		layers     []*descent
		driveSlope []float64
	)
	for _, l := range rounded {
		layers = append(layers, newDescent(l.clone()))
	}
	source, codeSteps := t.newExamples(forTuning, tuningRows), int(codeShare*float64(steps))
	for step := range steps {
		x, want, err := source.next()
		if err != nil {
			return nil, err
		}
		for k, l := range layers {
			if step == codeSteps/2 || step == codeSteps {
				if err := l.solve(); err != nil {
					return nil, err
				}
			}
			if x = l.forward(t.drive(l.centred.Data, l.arrayLayer, x)); k+1 < len(layers) {
				l.activate(t.model.Activation)
				if t.DriveSlope != nil { // the next layer's I-V law is part of this one's activation
					driveSlope = layers[k+1].drive(driveSlope, x)
					t.DriveSlope(driveSlope)
					kernel.Best().Mul(l.bend, l.bend, driveSlope)
				}
			}
		}
		slope := probabilities(x, len(want)/tuningRows, temperature)
		floats.Sub(slope, want)
		for k, l := range slices.Backward(layers) {
			slope = l.backward(slope, k > 0)
			l.moveDigital(digitalRate * (1 - float64(step)/float64(steps)))
			if step < codeSteps {
				l.moveCodes(float64(step) / float64(codeSteps))
			}
		}
	}
	for _, l := range layers {
		floats.Sub(l.Biases, l.meanSignal())
		tuned = append(tuned, l.arrayLayer)
	}
	return tuned, nil
}
