// Package coveragetest checks how often confidence bounds miss a known truth.
package coveragetest

import (
	"os"
	"strconv"
	"testing"

	"github.com/hopbar/hopbar/internal/stats"
)

// Confidence is that of each bound under test.
const Confidence = 0.95

// Scale returns a quick test's trial count times the environment's COVERAGE_SCALE, if that is set.
func Scale(trialCount int) int {
	scale, _ := strconv.Atoi(os.Getenv("COVERAGE_SCALE"))
	return trialCount * max(scale, 1)
}

// Check fails the test if the bounds of seeded trials miss the truth, on either side, more often than sampling error
// explains. It logs the miss rates and the mean width.
func Check(t *testing.T, trialCount int, truth float64, computeBounds func(seed uint64) (low, high float64)) {
	t.Helper()
	const rounding, significance = 1e-12, 0.005
	lowMisses, highMisses, width := 0, 0, 0.0
	for seed := range trialCount {
		low, high := computeBounds(uint64(seed))
		if width += high - low; low > truth+rounding {
			lowMisses++
		} else if high < truth-rounding {
			highMisses++
		}
	}
	t.Logf("truth %.4f: in %d trials the lower bound missed %d times and the upper %d; mean width %.4f",
		truth, trialCount, lowMisses, highMisses, width/float64(trialCount))
	if _, p := stats.BinomialTails(max(lowMisses, highMisses), trialCount, 1-Confidence); p < significance {
		t.Errorf("a bound at %v confidence missed too often (p = %.2g)", Confidence, p)
	}
}
