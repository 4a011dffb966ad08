package workload

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
)

// A Metric is one figure that a design is judged by.
type Metric struct {
	// Bounds returns the figure with its bounds at the study's confidence, which take longer to find.
	Bounds func() result.Score
	// ChipsToDecide estimates how many chips would show on which side of a goal the figure lies; 0 if too many.
	ChipsToDecide func(goal float64) int
}

// A Rating is the score of some chips. Its bounds cover the sampling of the chips and of their cues.
type Rating struct {
	Mean, StdErr float64
	Score        Metric
	Worst        *Metric // the recall of the worst pattern; nil unless every chip has the same patterns
	Yield        *Metric // nil unless each chip has a goal to meet
	Echoes       bool    // whether the design fails, whatever its score, for only repeating its input

	// RowCount is the number of test rows, if they are a sample of all inputs; otherwise it is 0.
	RowCount int
	// WithRowSampling returns the rating whose bounds also cover the sampling of rowCount rows like the scored ones.
	WithRowSampling func(rowCount int) Rating
}

// Bounds holds a rating's figures with their bounds.
type Bounds struct {
	Score        result.Score
	Worst, Yield *result.Score
}

// ComputeBounds evaluates each of the rating's metrics.
func (r Rating) ComputeBounds() Bounds {
	b := Bounds{Score: r.Score.Bounds()}
	if r.Worst != nil {
		b.Worst = new(r.Worst.Bounds())
	}
	if r.Yield != nil {
		b.Yield = new(r.Yield.Bounds())
	}
	return b
}

// rateFractions rates samples of scores from 0 to 1, all of which must reach the goal.
func rateFractions(s spec.Study, t *Tally, samples ...stats.Sample) Rating {
	lowest := lowestSample(samples)
	return Rating{
		Mean: lowest.Mean(), StdErr: lowest.StdErr(), Yield: newYieldMetric(s, t.Passed, t.Verdicts),
		Score: newMinimumMetric(s, lowest.Mean(), t.Chips, samples),
	}
}

func lowestSample(samples []stats.Sample) stats.Sample {
	return slices.MinFunc(samples, func(a, b stats.Sample) int { return cmp.Compare(a.Mean(), b.Mean()) })
}

// newMinimumMetric bounds the lowest of the samples' means, whose estimate is value. Each sample has at most one score
// from each of chipCount chips. The bounds hold for any distribution, and whenever the study stops.
func newMinimumMetric(s spec.Study, value float64, chipCount int, samples []stats.Sample) Metric {
	bounds := func() result.Score {
		if s.Confidence == 0 || len(samples) == 0 {
			return result.Score{Value: value, Low: value, High: value}
		}
		// To pass, every sample must; to fail, any may, so the probabilities of that error add up.
		lowest, forHigh := lowestSample(samples), 1-(1-s.Confidence)/float64(len(samples))
		low, high := lowest.Low(s.Confidence), lowest.High(forHigh)
		for k := 0; k < len(samples) && len(samples) > 1; k++ {
			if !samples[k].Above(low, s.Confidence) {
				low = min(low, samples[k].Low(s.Confidence))
			}
			if samples[k].Mean() < high && samples[k].Below(high, forHigh) {
				high = min(high, samples[k].High(forHigh))
			}
		}
		return result.Score{Value: value, Low: min(low, value), High: max(high, value)}
	}
	chipsToDecide := func(goal float64) (chips int) {
		deciding := samples
		if value < goal && len(samples) > 0 {
			deciding = []stats.Sample{lowestSample(samples)}
		}
		for _, sample := range deciding {
			trials := sample.TrialsToDecide(goal, s.Confidence, spec.MaxTrials)
			if trials == 0 {
				return 0
			}
			chips = max(chips, trials*chipCount/sample.Len())
		}
		return chips
	}
	return Metric{bounds, chipsToDecide}
}

// rateByMoments rates a score for each chip by its moments, where its range is too wide for bounds that hold for any
// distribution. Scores come in steps. Mean is the sample's mean, as exactly as it is known.
func (h *Hardware) rateByMoments(t *Tally, sample stats.Sample, mean, step float64) Rating {
	s, n := h.Study, sample.Len()
	margins := func() (down, up float64) {
		if s.Confidence == 0 {
			return 0, 0
		}
		confidence, stdErr := s.ConfidenceAfter(n), sample.StdErr()
		student := distuv.StudentsT{Sigma: 1, Nu: float64(max(n-1, 1))}.Quantile(confidence) *
			max(stdErr, step/float64(n))
		if s.StudentBounds {
			return student, student
		}
		lowest, highest := sample[0].Score, sample[len(sample)-1].Score
		if h.HasRareFaults() {
			lowest = 0 // a chip that was not drawn may fail entirely
		}
		tailMargin := func(distance float64) float64 {
			return stats.TailMargin(n, stdErr*stdErr*float64(n)*float64(n-1), distance, confidence)
		}
		return max(student, tailMargin(mean-lowest)), max(student, tailMargin(highest-mean))
	}
	return Rating{
		Mean: mean, StdErr: sample.StdErr(), Yield: newYieldMetric(s, t.Passed, t.Verdicts),
		Score: Metric{
			Bounds: func() result.Score {
				down, up := margins()
				return result.Score{Value: mean, Low: max(mean-down, 0), High: mean + up}
			},
			ChipsToDecide: func(goal float64) int {
				margin, up := margins()
				if mean < goal {
					margin = up
				}
				// The normal part of a margin falls as 1/√n, and the allowance for the tail as 1/n.
				normal := min(margin, distuv.UnitNormal.Quantile(s.Confidence)*sample.StdErr())
				gap := math.Abs(mean - goal)
				root := (normal + math.Sqrt(normal*normal+4*gap*(margin-normal))) / (2 * gap)
				if chips := float64(n) * root * root; chips < spec.MaxTrials {
					return int(chips) + 1
				}
				return 0
			},
		},
	}
}

// meets reports whether one chip's score reaches a goal.
func meets(score, goal float64) bool { return result.Score{Low: score}.Against(goal) == result.Passes }
