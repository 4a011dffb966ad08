package workload

import (
	"math"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
)

// The probabilities with which a chip on the other side of its target is shown to pass, and to fail. The yield's bounds
// correct for both. The first only adds a twentieth to the failing chips, but the second adds to the yield itself.
const falsePassRate, falseFailRate = 0.05, 0.01

// ChipVerdicts counts chips whose own score is only a sample, by what that sample shows. The rest are undecided.
type ChipVerdicts struct {
	Chips   int `json:"chips"`
	Passing int `json:"passing"`
	Failing int `json:"failing"`
}

func (v *ChipVerdicts) add(verdict result.Verdict, chipCount int) {
	switch v.Chips += chipCount; verdict {
	case result.Passes:
		v.Passing += chipCount
	case result.Fails:
		v.Failing += chipCount
	}
}

func (v *ChipVerdicts) merge(other ChipVerdicts) {
	v.Chips, v.Passing, v.Failing = v.Chips+other.Chips, v.Passing+other.Passing, v.Failing+other.Failing
}

// newYieldMetric bounds the fraction of chips that meet the goal, or returns nil if no chip had a goal. Passed counts
// them by their estimated scores. Verdicts is zero if those scores are exact.
func newYieldMetric(s spec.Study, passed Count, verdicts ChipVerdicts) *Metric {
	if passed.Tries == 0 {
		return nil
	}
	// boundsFor returns the bounds that chipCount chips like these would give.
	boundsFor := func(chipCount int, confidence float64) result.Score {
		y := result.Score{Value: passed.Fraction(), Low: passed.Fraction(), High: passed.Fraction()}
		binomial := func(hits int) (low, high float64) {
			scaled := math.Round(float64(hits) * float64(chipCount) / float64(passed.Tries))
			return stats.Binomial(int(scaled), chipCount, confidence)
		}
		switch {
		case s.Confidence == 0:
		case verdicts.Chips == 0:
			y.Low, y.High = binomial(passed.Hits)
		default:
			low, _ := binomial(verdicts.Passing)
			_, high := binomial(verdicts.Chips - verdicts.Failing)
			y.Low, y.High = max(0, (low-falsePassRate)/(1-falsePassRate)), min(1, high/(1-falseFailRate))
		}
		return y
	}
	return &Metric{
		Bounds: func() result.Score { return boundsFor(passed.Tries, s.ConfidenceAfter(passed.Tries)) },
		ChipsToDecide: func(goal float64) int {
			for n := passed.Tries; n <= spec.MaxTrials; n += n/10 + 1 {
				if boundsFor(n, s.Confidence).Against(goal) != result.Undecided {
					return n
				}
			}
			return 0
		},
	}
}

// A chipTest decides whether one chip's own success rate reaches a target, by exact binomial tests. It doubles the
// tries of a chip that is undecided. The further tries are not scored, because their number depends on their results.
type chipTest struct {
	target float64
	// maxTries is where an undecided chip is left.
	maxTries int
	// rateCount is the number of success rates that must all reach the target. The test is given the lowest.
	rateCount int
}

// newChipTest returns the test of a chip that was scored on scoredTries. Unless the study asks for a yield, the chip
// gets at most defaultFactor times as many.
func newChipTest(s spec.Study, chip Chip, target float64, scoredTries, defaultFactor int) chipTest {
	// A yield that is asked for gets enough tries to expect this many of the rarer outcome. At a target of 95%,
	// that resolves a chip's rate to one point.
	const rareOutcomes, minFactor = 100, 8
	test := chipTest{target: target, maxTries: scoredTries, rateCount: 1}
	switch {
	case chip.SkipsYield || target == 1:
	case s.Yield > 0:
		test.maxTries = max(minFactor*scoredTries, int(min(rareOutcomes/min(target, 1-target), spec.MaxTrials)))
	case s.Confidence > 0 && math.Pow(target, float64(defaultFactor*scoredTries)) < falsePassRate:
		test.maxTries *= defaultFactor
	}
	return test
}

// run records the chip's verdict in t. Extend continues the chip's trial to at least that many tries in all.
func (c chipTest) run(t *Tally, observed Count, extend func(tries int) (Count, error)) (err error) {
	stageCount := 1 + max(0, math.Ceil(math.Log2(float64(c.maxTries)/float64(observed.Tries))))
	verdict := result.Undecided
	for {
		atMost, atLeast := stats.BinomialTails(observed.Hits, observed.Tries, c.target)
		if atLeast*stageCount <= falsePassRate {
			verdict = result.Passes
		} else if atMost*stageCount*float64(c.rateCount) <= falseFailRate {
			verdict = result.Fails
		}
		if verdict != result.Undecided || observed.Tries >= c.maxTries {
			break
		}
		if observed, err = extend(min(2*observed.Tries, c.maxTries)); err != nil {
			return err
		}
	}
	t.Passed.Add(meets(observed.Fraction(), c.target))
	t.Verdicts.add(verdict, 1)
	return nil
}
