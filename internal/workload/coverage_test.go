package workload

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/internal/stats/coveragetest"
	"github.com/hopbar/hopbar/nets/mlp"
)

func drawHits(rng *rand.Rand, tries int, probability float64) int {
	return int(distuv.Binomial{N: float64(tries), P: probability, Src: rng}.Rand())
}

// Each population draws a chip's true recall. The target is 95%.
func TestYieldCoverage(t *testing.T) {
	mixture := func(fraction, rate, otherRate float64) func(*rand.Rand) float64 {
		return func(rng *rand.Rand) float64 {
			if rng.Float64() < fraction {
				return rate
			}
			return otherRate
		}
	}
	for _, c := range []struct {
		name     string
		truth    float64
		drawRate func(*rand.Rand) float64
	}{
		{"identical chips above the target", 1, mixture(1, 0.96, 0)},
		{"identical chips just under it", 0, mixture(1, 0.9499, 0)},
		{"a tenth just under it", 0.9, mixture(0.9, 0.999, 0.9499)},
		{"half on it", 0.5, mixture(0.5, 0.95, 0.5)},
		{"rare dead chips", 0.98, mixture(0.98, 0.999, 0.01)},
		{"a heavy tail of error rates", 0.96, func(rng *rand.Rand) float64 { // Pareto, with P(rate > 5%) = 4%
			return 1 - min(0.002/(1-rng.Float64()), 0.99)
		}},
	} {
		for _, goal := range []float64{0, 0.95} {
			t.Run(fmt.Sprint(c.name, ", study.yield ", goal), func(t *testing.T) {
				t.Parallel()
				s := spec.Study{Chips: 200, Confidence: coveragetest.Confidence, Yield: goal}
				coveragetest.Check(t, coveragetest.Scale(40), c.truth, func(seed uint64) (low, high float64) {
					rng, tally := kernel.Rand(seed), new(Tally)
					for range s.Chips {
						rate, observed := c.drawRate(rng), Count{}
						extend := func(tries int) (Count, error) {
							observed = Count{observed.Hits + drawHits(rng, tries-observed.Tries, rate), tries}
							return observed, nil
						}
						chipTest := newChipTest(s, Chip{}, 0.95, 100, 8)
						if err := chipTest.run(tally, made(extend(100)), extend); err != nil {
							t.Fatal(err)
						}
					}
					yield := newYieldMetric(s, tally.Passed, tally.Verdicts).Bounds()
					return yield.Low, yield.High
				})
			})
		}
	}
}

// Ten patterns get ten cues on each chip. A chip either loses a pattern entirely, or recalls it at a fixed rate.
func TestWorstPatternCoverage(t *testing.T) {
	for _, c := range []struct {
		name           string
		weakCount      int
		rate, lossRate float64
	}{
		{"one weak pattern", 1, 0.797, 0},
		{"ten equally weak patterns", 10, 0.797, 0},
		{"a pattern that a fifth of the chips lose", 1, 1, 0.203},
		{"a pattern that rare chips lose", 1, 1, 0.01},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := spec.Study{Chips: 200, Confidence: coveragetest.Confidence}
			coveragetest.Check(t, coveragetest.Scale(60), c.rate*(1-c.lossRate), func(seed uint64) (low, high float64) {
				rng, samples := kernel.Rand(seed), make([]stats.Sample, 10)
				for k := range samples {
					for range s.Chips {
						hits := 10
						if k < c.weakCount && rng.Float64() < c.lossRate {
							hits = 0
						} else if k < c.weakCount && c.rate < 1 {
							hits = drawHits(rng, 10, c.rate)
						}
						samples[k].Add(float64(hits)/10, 1)
					}
				}
				worst := newMinimumMetric(s, lowestSample(samples).Mean(), s.Chips, samples).Bounds()
				return worst.Low, worst.High
			})
		})
	}
}

// drawRows returns the small classifier on new rows. A twentieth of their labels are random.
func drawRows(d spec.Design, seed uint64, rowCount int) spec.Design {
	rng, data := kernel.Rand(kernel.Key(99, seed)), *d.Classifier.Data
	data.Inputs = make([]float64, 12*rowCount)
	for i := range data.Inputs {
		data.Inputs[i] = rng.NormFloat64()
	}
	data.Labels = made(new(mlp.Runner).Classify(d.Classifier.Model.Network(), data.Inputs))
	for row := range data.Labels {
		if rng.IntN(20) == 0 {
			data.Labels[row] = rng.IntN(4)
		}
	}
	d.Classifier.Data = &data
	return d
}

// rateClassifier returns the bounds on the loss against floating point, and the yield's.
func rateClassifier(t *testing.T, d spec.Design, seed uint64, chipCount int, change func(*spec.Design)) (
	loss float64, b Bounds,
) {
	h := appHardware(d, func(d *spec.Design) {
		d.Seed, d.Study.Chips, d.Array.TileRows, d.Array.TileCols = int(seed), chipCount, 16, 16
		change(d)
	})
	c := newClassifier(h)
	rating := c.Rate(trials(t, h, c))
	if rating.RowCount > 0 {
		rating = rating.WithRowSampling(rating.RowCount)
	}
	b, float := rating.ComputeBounds(), made(c.float()).accuracy
	b.Score.Low, b.Score.High = float-b.Score.High, float-b.Score.Low
	return float - b.Score.Value, b
}

// The truth is the loss on 20,000 other rows.
func TestTestRowCoverage(t *testing.T) {
	for name, change := range map[string]func(*spec.Design){
		"rounding":           func(d *spec.Design) { d.Device.Count = 12 },
		"rare changed rows":  func(d *spec.Design) { d.Device.Count = 100 },
		"levels that spread": func(d *spec.Design) { d.Device.Count, d.Device.Variation.Relative = 12, 0.03 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := smallClassifier()
			truth, _ := rateClassifier(t, drawRows(d, math.MaxUint32, 20_000), math.MaxUint32, 60, change)
			coveragetest.Check(t, coveragetest.Scale(60), truth, func(seed uint64) (low, high float64) {
				_, b := rateClassifier(t, drawRows(d, seed, 300), seed, 20, change)
				return b.Score.Low, b.Score.High
			})
		})
	}
}

// Every chip is alike, and loses just more than it may. So a yield above 0 is the luck of the rows.
func TestClassifierYieldCoverage(t *testing.T) {
	d, round := smallClassifier(), func(d *spec.Design) { d.Device.Count = 12 }
	loss, _ := rateClassifier(t, drawRows(d, math.MaxUint32, 50_000), 0, 1, round)
	d.Classifier.Loss = 0.95 * loss
	coveragetest.Check(t, coveragetest.Scale(60), 0, func(seed uint64) (low, high float64) {
		_, b := rateClassifier(t, drawRows(d, seed, 300), seed, 20, round)
		return b.Yield.Low, b.Yield.High
	})
}

// The rows are fixed, and the truth is the loss of 10,000 other chips.
func TestRareChipCoverage(t *testing.T) {
	for name, change := range map[string]func(*spec.Design){
		"a stuck cell on one chip in 40": func(d *spec.Design) { d.Device.Stuck.High = 1e-4 },
		"a stuck cell on one chip in 4":  func(d *spec.Design) { d.Device.Stuck.High = 1e-3 },
		"lognormal cells":                func(d *spec.Design) { d.Device.Variation.Lognormal = 0.1 },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := drawRows(smallClassifier(), 0, 100)
			d.Classifier.FixedRows = true
			truth, _ := rateClassifier(t, d, math.MaxUint32, 10_000, change)
			coveragetest.Check(t, coveragetest.Scale(60), truth, func(seed uint64) (low, high float64) {
				_, b := rateClassifier(t, d, seed, 50, change)
				return b.Score.Low, b.Score.High
			})
		})
	}
}
