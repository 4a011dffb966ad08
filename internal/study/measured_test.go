package study

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/stats/coveragetest"
)

// A population draws one cell, in µS, of the level with that mean.
type population func(rng *rand.Rand, mean float64) float64

func drawNormalCell(rng *rand.Rand, mean float64) float64 { return mean + 1.5*rng.NormFloat64() }

// drawFailingCell makes 2% of the cells uniform over the range.
func drawFailingCell(rng *rand.Rand, mean float64) float64 {
	if rng.Float64() < 0.02 {
		return 5 + 90*rng.Float64()
	}
	return drawNormalCell(rng, mean)
}

// measureDevice returns a recall study of four levels, with cellCount cells measured for each.
func measureDevice(draw population, seed uint64, cellCount int) string {
	var text strings.Builder
	rng := kernel.Rand(seed)
	fmt.Fprintf(&text, "seed: %d\ndevice:\n  measured:\n", seed)
	for _, mean := range []float64{5, 35, 65, 95} {
		fmt.Fprintf(&text, "  - {level: L%v, uS: ", mean)
		for range cellCount {
			fmt.Fprintf(&text, "%.2f ", draw(rng, mean))
		}
		text.WriteString("}\n")
	}
	return text.String() + "patterns: {source: random, neurons: 32, count: 8}\nstudy: {kind: recall, budget: false}\n"
}

// The truth is the recall of a device with 50,000 cells for each level.
func TestMeasuredCellCoverage(t *testing.T) {
	for name, draw := range map[string]population{
		"rare failures": drawFailingCell,
		"rare failures of the lowest level": func(rng *rand.Rand, mean float64) float64 {
			if mean == 5 && rng.Float64() < 0.01 {
				return 95
			}
			return drawNormalCell(rng, mean)
		},
		"heavy tails": func(rng *rand.Rand, mean float64) float64 {
			return max(0, min(distuv.StudentsT{Mu: mean, Sigma: 2, Nu: 1.5, Src: rng}.Rand(), 100))
		},
		"a wide normal spread": func(rng *rand.Rand, mean float64) float64 {
			return mean * (1 + 0.25*rng.NormFloat64())
		},
	} {
		truth := results(t, measureDevice(draw, 1<<30, 50_000), "study.confidence=none", "study.cues=16",
			fmt.Sprint("study.chips=", coveragetest.Scale(2000)))[0].Recall
		for _, cellCount := range []int{20, 250, 2000} {
			t.Run(fmt.Sprint(name, ", ", cellCount, " cells"), func(t *testing.T) {
				t.Parallel()
				// No chip meets this target, so none gets further cues.
				sets := []string{"study.chips=200", "study.cues=16", "study.target=100%"}
				coveragetest.Check(t, coveragetest.Scale(8), truth, func(seed uint64) (low, high float64) {
					p := results(t, measureDevice(draw, seed, cellCount), sets...)[0]
					return p.RecallLow, p.RecallHigh
				})
			})
		}
	}
}

func TestTheSpreadShrinksWithTheCellCount(t *testing.T) {
	previous := 1.0
	for _, cellCount := range []int{200, 2000, 50_000} {
		p := results(t, measureDevice(drawFailingCell, 1, cellCount), "study.cues=20", "study.target=100%")[0]
		if !(p.Spread.SD > 0 && p.Spread.SD < previous/2) {
			t.Errorf("%d cells give a spread of %v, after %v", cellCount, p.Spread.SD, previous)
		}
		previous = p.Spread.SD
	}
}

func TestTooFewCellsGiveAnEstimateAndTheCountThatProvesIt(t *testing.T) {
	for _, sets := range [][]string{
		{"study.kind=recall"},
		{"study.kind=size"},
		{"study={kind: limit, vary: crossbar.r_row, range: [0, 100]}"},
		{"study={kind: spec, yield: 80%, vary: {device.stuck.low: 20%}}"},
	} {
		t.Run(sets[0], func(t *testing.T) {
			t.Parallel()
			sets := append(sets, "study.chips=100", "study.cues=20", "study.target=85%")
			few := results(t, measureDevice(drawNormalCell, 1, 20), sets...)[0]
			if !few.Unproven || few.Verdict == result.Passes || few.Levels != nil || few.Limit != nil ||
				few.Together != nil || few.CellsNeeded <= 20 || few.CellsNeeded > 5000 {
				t.Fatalf("20 cells give %+v", few)
			}
			enough := results(t, measureDevice(drawNormalCell, 2, few.CellsNeeded), sets...)[0]
			if enough.Verdict != result.Passes && enough.Limit == nil && enough.Together == nil {
				t.Errorf("%d cells give %+v", few.CellsNeeded, enough)
			}
			if few.EstimatedLevels != nil && *enough.Levels != *few.EstimatedLevels {
				t.Errorf("the estimate was %d levels, and the answer is %d", *few.EstimatedLevels, *enough.Levels)
			}
		})
	}
}

func TestTooFewRowsGiveAnEstimateAndTheCountThatProvesIt(t *testing.T) {
	const study = "patterns: {count: 200, calibration: 100}\nstudy: {kind: size, aim: accuracy, budget: false}"
	few, fixed := results(t, study)[0], results(t, study, "study.test_set=fixed")[0]
	if few.Levels != nil || few.EstimatedLevels == nil || *few.EstimatedLevels != *fixed.Levels ||
		few.Verdict != result.Undecided || few.RowsNeeded < 300 {
		t.Fatalf("100 rows give %+v; as a fixed set they give %d levels", few, *fixed.Levels)
	}
	if enough := results(t, study, fmt.Sprint("patterns.count=", few.RowsNeeded+100))[0]; enough.Levels == nil {
		t.Errorf("%d rows give %+v", few.RowsNeeded, enough)
	}
}
