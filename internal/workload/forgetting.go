package workload

import (
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets"
)

const (
	// falseAlarms is the fraction of never-stored patterns that the recognition threshold lets through.
	falseAlarms = 0.05
	// thresholdPatterns is how many of them a chip's threshold is set from, at least.
	thresholdPatterns = 250
)

// forgetting stores a stream of patterns, and scores a chip by how long it keeps them.
// For each age, Tally.Samples holds each chip's fraction of stable patterns.
type forgetting struct{ *memory }

func (f forgetting) Aim() result.Aim {
	s := f.Study
	aim := result.Aim{Name: "stable at the worst age", Task: "recall", Goal: s.Target}
	phrase := "to keep each of its last %s stable"
	if s.Aim == spec.AimRecognition {
		aim.Name, phrase = "recognised at the worst age", "to recognise each of its last %s"
	}
	aim.Phrase = fmt.Sprintf(phrase+" %s of the time", units.Count(s.Want, "pattern"), units.Share.Format(s.Target))
	return aim
}

// aimed returns the sample of each age that must reach the target.
func (f forgetting) aimed(t *Tally) []stats.Sample {
	if f.Study.Aim == spec.AimRecognition {
		return t.Recognised[:max(f.Study.Want, 1)]
	}
	return t.Samples[:max(f.Study.Want, 1)]
}

func (f forgetting) Rate(t *Tally) Rating {
	rating := rateFractions(f.Study, t, f.aimed(t)...)
	rating.Echoes = t.echoes() && f.Study.Aim != spec.AimRecognition
	return rating
}

// tests is how often each chip is tested during its part of the stream.
func (f forgetting) tests() int {
	if f.Study.Transient > 0 {
		return 1
	}
	return (f.Study.Stream + f.Study.Chips - 1) / f.Study.Chips
}

// warmUp is how many patterns each chip stores before those that it is tested after.
func (f forgetting) warmUp() int {
	if f.Study.Transient > 0 {
		return f.Study.Transient - 1
	}
	return f.Study.Warmup
}

// streamRand returns the random numbers of one of a chip's streams. Stream 0 is the one that is scored.
func (f forgetting) streamRand(chip Chip, stream int, why Purpose) *rand.Rand {
	if stream == 0 {
		return f.Rand(chip.Number, why)
	}
	return kernel.Rand(kernel.Key(kernel.Key(f.Key(chip.Number, forFurtherStreams), uint64(stream)), uint64(why)))
}

// stream stores the patterns of the chip's stream with that index one by one, and yields the chip, unsolved, after
// each that follows the warm-up. Its stored patterns are the latest, newest first.
func (f forgetting) stream(chip Chip, index int) iter.Seq2[loadedChip, error] {
	return func(yield func(loadedChip, error) bool) {
		var (
			scale              float64
			round              nets.Rounder
			err                error
			patterns, rounding = f.streamRand(chip, index, forPatterns), f.streamRand(chip, index, forRounding)
			loaded             = loadedChip{stored: make([]nets.Pattern, f.Study.Ages)}
		)
		if f.Model.States != nil || !f.skipArray {
			scale, err = f.streamScale()
		}
		if err == nil {
			round, err = f.inPlace(scale, rounding)
		}
		if err != nil {
			yield(loaded, err)
			return
		}
		learner := f.emptyLearner(chip.Worker, round)
		for step := range f.warmUp() + f.tests() {
			copy(loaded.stored[1:], loaded.stored)
			loaded.stored[0] = nets.Random(patterns, 1, f.Patterns.Neurons)[0]
			if err = learner.Store(loaded.stored[0]); err == nil && step < f.warmUp() {
				continue
			}
			if err == nil {
				loaded.network, err = f.quantize(learner.Weights(), scale, rounding)
			}
			if err == nil {
				err = f.rewrite(chip, &loaded)
			}
			if !yield(loaded, err) {
				return
			}
		}
	}
}

// rewrite brings the chip's cells to its latest plan.
func (f forgetting) rewrite(chip Chip, l *loadedChip) (err error) {
	if l.plan == nil {
		return nil
	}
	if l.chip == nil {
		if l.chip, err = f.Program(l.plan, chip); err != nil {
			return err
		}
	}
	return f.Reprogram(l.chip, l.plan, chip)
}

func (f forgetting) Trial(chip Chip, t *Tally) error {
	if err := f.runStream(chip, 0, t); err != nil || f.Study.Want == 0 {
		return err
	}
	// A further stream starts on the same new chip, as a longer one would wear its cells more.
	var streams Tally
	streams.Merge(t)
	lowestRate := func() Count {
		lowest := lowestSample(f.aimed(&streams))
		tries := lowest.Len() * f.tests()
		return Count{int(math.Round(lowest.Mean() * float64(tries))), tries}
	}
	test := newChipTest(f.Study, chip, f.Study.Target, f.tests(), 1)
	test.rateCount = f.Study.Want
	return test.run(t, lowestRate(), func(tries int) (Count, error) {
		for index := streams.Samples[0].Len(); index*f.tests() < tries; index++ {
			if err := f.runStream(chip, index, &streams); err != nil {
				return Count{}, err
			}
		}
		return lowestRate(), nil
	})
}

// runStream tests the chip on its stream with that index, and adds one score for each age to t.
func (f forgetting) runStream(chip Chip, index int, t *Tally) error {
	ages, n, tests := f.Study.Ages, f.Patterns.Neurons, f.tests()
	var (
		stable, familiar = make([]Count, ages), make([][]float64, ages)
		unfamiliar       []float64
		state            = make([]float64, n)
		unstored, cues   = f.streamRand(chip, index, forUnstored), f.streamRand(chip, index, forCues)
		order            = f.streamRand(chip, index, forOrder)
		cueEvery         = max(1, tests*ages/f.Study.Cues)
		perTest          = (thresholdPatterns + tests - 1) / tests
		test             int
	)
	grow(&t.Recalled, ages)
	for loaded, err := range f.stream(chip, index) {
		if err == nil {
			err = loaded.solveInFull(chip.Worker)
		}
		if err != nil {
			return err
		}
		tie, self, k := loaded.fields.Tie(), trace(loaded.fields), 0
		tested := append(slices.Clip(loaded.stored), nets.Random(unstored, perTest, n)...)
		for batch := range slices.Chunk(tested, f.batch()) {
			fields, err := chip.recaller.Fields(loaded.fields, batch)
			if err != nil {
				return err
			}
			for _, p := range batch {
				// How well the pattern agrees with the weights between different neurons.
				familiarity := kernel.Best().Dot(p.Floats(state), fields[:n]) - self
				if k < ages {
					stable[k].Add(p.Stable(fields, tie))
					familiar[k] = append(familiar[k], familiarity)
				} else {
					t.addUnstored(p, fields, tie, loaded.stored)
					unfamiliar = append(unfamiliar, familiarity)
				}
				k, fields = k+1, fields[n:]
			}
		}
		if test++; index == 0 && (test-1)%cueEvery == 0 {
			if err := f.recallLatest(chip.Worker, loaded, cues, order, t); err != nil {
				return err
			}
		}
	}
	t.addAges(stable, familiar, threshold(unfamiliar))
	return nil
}

// recallLatest recalls each of the latest patterns from a noisy cue.
func (f forgetting) recallLatest(w *Worker, l loadedChip, rng, order *rand.Rand, t *Tally) error {
	cues := make([]nets.Pattern, len(l.stored))
	for age, p := range l.stored {
		cues[age] = f.Study.NoiseModel.Cue(rng, p, f.Study.Noise)
	}
	ends, err := f.settle(w, l, cues, order, t)
	for age, end := range ends {
		t.Recalled[age].Add(end.Recalls(l.stored[age]))
	}
	return err
}

func trace(m nets.Memory) float64 {
	if reader, ok := m.(*crossbar.Reader); ok {
		return reader.Weights().Trace()
	}
	return m.(*nets.Weights).Trace()
}

// threshold returns the familiarity that a further never-stored pattern exceeds with a chance of falseAlarms at most.
func threshold(unfamiliar []float64) float64 {
	slices.Sort(unfamiliar)
	rank := int(math.Ceil((1 - falseAlarms) * float64(len(unfamiliar)+1)))
	return unfamiliar[min(rank, len(unfamiliar))-1]
}

func (t *Tally) addAges(stable []Count, familiar [][]float64, threshold float64) {
	grow(&t.Samples, len(stable))
	grow(&t.Recognised, len(stable))
	for age, scores := range familiar {
		var recognised Count
		for _, score := range scores {
			recognised.Add(score > threshold+1e-9*math.Abs(threshold)) // rounded weights give exact ties
		}
		t.Samples[age].Add(stable[age].Fraction(), 1)
		t.Recognised[age].Add(recognised.Fraction(), 1)
	}
}

func (f forgetting) Sample(chip Chip) (*Sample, error) {
	var last loadedChip
	for loaded, err := range (forgetting{f.onArray()}).stream(chip, 0) {
		if last = loaded; err != nil {
			return nil, err
		}
	}
	s := f.sample(chip, last, last.stored[:1])
	s.Description = ", at the end of its stream"
	return s, nil
}

func (f forgetting) Effort() Effort {
	tests := float64(f.tests())
	return f.effort(tests+float64(f.warmUp())/10, tests*float64(f.Study.Ages))
}
