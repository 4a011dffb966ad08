package stats

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/internal/kernel"
)

// The bounds are looked at after every block, and a run counts as wrong if any look is.
func TestBoundsKeepTheirCoverageUnderEarlyStopping(t *testing.T) {
	const runs, confidence = 2000, 0.95
	cues := func(rng *rand.Rand, p float64) float64 { return distuv.Binomial{N: 100, P: p, Src: rng}.Rand() / 100 }
	dead := func(rng *rand.Rand, share float64) float64 { return math.Ceil(rng.Float64() - share) }
	for name, c := range map[string]struct {
		mean  float64
		score func(*rand.Rand) float64
	}{
		"one chip in fifty fails wholly": {0.98, func(rng *rand.Rand) float64 { return dead(rng, 0.02) }},
		"often no cue fails":             {0.996, func(rng *rand.Rand) float64 { return dead(rng, 0.004) }},
		"steady":                         {0.95, func(rng *rand.Rand) float64 { return cues(rng, 0.95) }},
		"both": {0.98 * 0.97,
			func(rng *rand.Rand) float64 { return dead(rng, 0.02) * cues(rng, 0.97) }},
		"a coin": {0.5, func(rng *rand.Rand) float64 { return dead(rng, 0.5) }},
	} {
		rng, tooHigh, tooLow := kernel.Rand(1), 0, 0
		for range runs {
			var (
				s            Sample
				above, below bool
			)
			for _, look := range []int{4, 8, 16, 32, 64, 128, 256, 400} {
				for range look - s.Len() {
					s.Add(c.score(rng), 1)
				}
				above, below = above || s.Above(c.mean, confidence), below || s.Below(c.mean, confidence)
			}
			if above {
				tooHigh++
			}
			if below {
				tooLow++
			}
		}
		t.Logf("%s: the lower bound was wrong in %d of %d runs, the upper in %d", name, tooHigh, runs, tooLow)
		if max(tooHigh, tooLow) > runs*(1-confidence) {
			t.Errorf("%s: the bounds are wrong too often", name)
		}
	}
}

func TestFlawlessChipsProveNearlyWhatTheyCan(t *testing.T) {
	flawless := Sample{{1, 400}}
	if low := flawless.Low(0.95); low > math.Pow(0.05, 1./400) || low < 0.99 || flawless.High(0.95) != 1 {
		t.Errorf("the lower bound is %v", low)
	}
	n := FewestTrials(0.95, 0.95)
	if (Sample{{1, n}}).Low(0.95) < 0.95 || (Sample{{1, n - 1}}).Low(0.95) >= 0.95 || FewestTrials(1, 0.95) < 1e6 {
		t.Errorf("it takes %d", n)
	}
}

func TestTrialsToDecideDoDecide(t *testing.T) {
	for _, s := range []Sample{{{0.9, 45}, {1, 55}}, {{0.9, 55}, {1, 45}}} {
		times := s.TrialsToDecide(0.95, 0.95, 1e6)/100 + 1
		more := Sample{{0.9, s[0].Count * times}, {1, s[1].Count * times}}
		if s.Above(0.95, 0.95) || s.Below(0.95, 0.95) || more.Above(0.95, 0.95) == more.Below(0.95, 0.95) {
			t.Errorf("%v takes %d times as many", s, times)
		}
	}
}

func TestBinomialMatchesItsClosedForms(t *testing.T) {
	low, _ := Binomial(20, 20, 0.95)
	_, high := Binomial(0, 20, 0.95)
	if want := math.Pow(0.05, 1./20); math.Abs(low-want) > 1e-12 || math.Abs(high-1+want) > 1e-12 {
		t.Errorf("got %v and %v", low, high)
	}
}

// The expected counts are the exact Poisson upper limits at 95%.
func TestTailMarginIsPoissonForRareFailuresAndNormalForMany(t *testing.T) {
	for failures, expected := range map[float64]float64{0: 2.9957, 1: 4.7439, 10: 16.9622} {
		if limit := failures + 1000*TailMargin(1000, failures, 1, 0.95); math.Abs(limit-expected) > 1e-4 {
			t.Errorf("%v failures have the upper limit %v, expected %v", failures, limit, expected)
		}
	}
	if margin := TailMargin(1e8, 4e8, 3, 0.95); math.Abs(margin/(1.644854*2e-4)-1) > 1e-3 {
		t.Errorf("a standard error of 2e-4 gives the margin %v", margin)
	}
}

func TestBinomialTailsMatchTheirSums(t *testing.T) {
	// Three tries at 20% give 0 to 3 hits with the probabilities 0.512, 0.384, 0.096 and 0.008.
	for hits, expected := range [][2]float64{{0.512, 1}, {0.896, 0.488}, {0.992, 0.104}, {1, 0.008}} {
		if atMost, atLeast := BinomialTails(hits, 3, 0.2); math.Hypot(atMost-expected[0], atLeast-expected[1]) > 1e-12 {
			t.Errorf("%d hits have the tails %v and %v, expected %v", hits, atMost, atLeast, expected)
		}
	}
}
