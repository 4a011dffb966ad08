package study

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/workload"
)

func load(t testing.TB, yaml string, sets ...string) *config.File {
	t.Helper()
	file, err := config.Parse("test.yaml", []byte(yaml), sets)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// A point is what these tests read of summary.json.
type point struct {
	Recall          float64
	RecallLow       float64 `json:"recall_low"`
	RecallHigh      float64 `json:"recall_high"`
	FalseRecall     float64 `json:"false_recall"`
	Yield           float64
	YieldLow        float64 `json:"yield_low"`
	YieldHigh       float64 `json:"yield_high"`
	Echo            float64
	Levels          *int
	Verdict         result.Verdict
	Undecided       []int `json:"undecided_levels"`
	Limit           *float64
	Together        *float64
	EstimatedLevels *int `json:"estimated_levels"`
	search.Requirements
	result.Capacity
	ErrorByAge      []float64 `json:"error_by_age"`
	Span            int
	RecognitionSpan int `json:"recognition_span"`
	Curve           []search.Probe
	details

	Account result.Account `json:"-"`
}

func run(t testing.TB, file *config.File, jobs int) []point {
	t.Helper()
	sweep := file.Sweep()
	runner, points := NewRunner(sweep, new(MemoryJournal), jobs), make([]point, sweep.Len)
	var tasks []Task
	for i := range points {
		tasks = append(tasks, Tasks(sweep.Point(i), i)...)
	}
	if err := runner.Do(t.Context(), tasks, func(context.Context, Task) error { return nil }); err != nil {
		t.Fatal(err)
	}
	for i := range points {
		c, err := runner.Conclude(i)
		text, errText := result.Merge(append(c.Objects, c.LastObjects...)...)
		if err := errors.Join(err, errText, json.Unmarshal(text, &points[i])); err != nil {
			t.Fatal(err)
		}
		points[i].Account = c.Account
	}
	return points
}

// differences compares the figures of points.
func differences(a, b []point) string {
	return cmp.Diff(a, b, cmp.AllowUnexported(point{}), cmpopts.IgnoreFields(point{}, "Account"))
}

func sample(t *testing.T, file *config.File, chip int) *workload.Sample {
	t.Helper()
	s, err := NewRunner(file.Sweep(), new(MemoryJournal), 1).Sample(t.Context(), 0, chip)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func results(t *testing.T, yaml string, sets ...string) []point {
	t.Helper()
	return run(t, load(t, yaml, sets...), 2)
}

func near(t *testing.T, what string, got, want, within float64) {
	t.Helper()
	if !(math.Abs(got-want) <= within) {
		t.Errorf("%s is %.4g, want %.4g within %.2g", what, got, want, within)
	}
}

const small = `
device: {variation: {relative: 10%}}
crossbar: {r_row: 3, r_col: 2, tile: {rows: 20, cols: 30}}
patterns: {source: random, neurons: 32, count: 9}
study: {chips: 90, cues: 20}
`

func TestResultsDoNotDependOnTheJobs(t *testing.T) {
	for _, sets := range [][]string{
		{"study.target=80%"},
		{"study.kind=recall", "device.levels=4", "network.quantizer=stochastic", "device.read_noise.relative=3%",
			"network.update=asynchronous"},
		{"study.kind=recall", "device.levels=3", "network.quantizer=trained", "patterns={source: digits, neurons: 64}",
			"study.chips=5"},
		{"study.kind=capacity", "device.levels=5"},
		{"study.kind=forgetting", "network.rule=marginalist", "device.levels=9", "network.storage=in_place",
			"study.stream=200", "study.warmup=20"},
	} {
		file := load(t, small, sets...)
		if diff := differences(run(t, file, 1), run(t, file, 5)); diff != "" {
			t.Errorf("%v:\n%s", sets, diff)
		}
	}
}

// Wires of a femto-ohm take the same designs through the array and its solver.
func TestSkippingTheArrayDecidesTheSame(t *testing.T) {
	for _, design := range []string{
		"network: {rule: hebb, quantizer: truncate}\ndevice: {levels: 3}\npatterns: {source: random, neurons: 24, " +
			"count: 4}\nstudy: {kind: recall, noise: 20%}",
		"network: {rule: hebb, quantizer: reduce}\npatterns: {neurons: 24}\nstudy: {kind: capacity}",
		"device: {levels: 6, spacing: log}\ncrossbar: {mapping: offset}\nstudy: {kind: recall}",
		"device: {levels: 3}\ncrossbar: {cells_per_weight: 2}\nnetwork: {update: asynchronous}\nstudy: {kind: " +
			"recall, noise: 15%}",
		"patterns: {neurons: 12}\nstudy: {kind: capacity}",
		"network: {rule: fractal, layers: 2}\ndevice: {levels: 6}\nstudy: {kind: forgetting, stream: 300}",
	} {
		skipped := results(t, design, "study.chips=12", "study.budget=false")[0]
		solved := results(t, design, "study.chips=12", "study.budget=false", "crossbar.r_row=1e-15")[0]
		if solved.Cost = skipped.Cost; skipped.Echo == 0 {
			solved.Echo, solved.FalseRecall = 0, 0 // a capacity found in closed form has none
		}
		if diff := differences([]point{skipped}, []point{solved}); diff != "" {
			t.Errorf("%s:\n%s", design, diff)
		}
	}
}

// The figures are Tarkov's Tables 1 to 3, whose own trials deviate by about 0.1 to 0.2.
func TestCapacityMatchesThePaper(t *testing.T) {
	const sizes = "sweep: {patterns.neurons: [32, 64, 128]}\nstudy: {kind: capacity, chips: 300}\n"
	for i, r := range results(t, sizes, "network.rule=hebb", "study.sets=fresh") {
		near(
			t,
			"Table 1",
			r.Patterns,
			[]float64{5.14, 7.51, 11.22}[i],
			3*2*r.StdErr,
		) // the paper had a third of the trials
	}
	for i, r := range results(t, sizes) {
		want := []float64{30.83, 62.39, 125.97}[i]
		near(t, "Table 2", r.Patterns, want, 0.01*want)
	}
	for i, r := range results(t, sizes, "network.rule=hebb", "network.quantizer=reduce", "study.sets=fresh") {
		near(t, "Table 3", r.Patterns, []float64{4.62, 5.43, 6.52}[i], 0.3)
	}
}

// The figures come from an independent model of the same rules.
func TestForgettingMatchesAnIndependentModel(t *testing.T) {
	all := results(t, `
study: {kind: forgetting, stream: 20000, chips: 40}
patterns: {neurons: 85}
cases:
  fractal: {network.rule: fractal}
  corrected: {network.rule: marginalist, network.r: 1/N}
  plain: {network.rule: marginalist}
  delta: {network.rule: delta}`)
	for i, want := range [][]float64{{0, 0.03, 0.32, 1, 2.3, 4.1}, {0, 0.25, 6.2, 30, 65, 89}, {2, 10, 30, 59, 83, 96},
		{0, 0.03, 0.31, 1.5, 4.4, 10}} {
		for k, percent := range want {
			near(t, "error", 100*all[i].ErrorByAge[2*k], percent,
				0.05+0.03*percent+400*(all[i].Account.Overlays[0].Series[0].High[2*k]-all[i].ErrorByAge[2*k])/2)
		}
		near(t, "false recall", all[i].FalseRecall, []float64{0.81, 0, 0, 0}[i], 0.015)
		near(t, "span", float64(all[i].Span), []float64{11.5, 4, 2, 9}[i], 0.5)
	}
	if all[0].Echo <= 0.9 || all[1].Echo > 0.9 || all[0].RecognitionSpan != 7 {
		t.Errorf("echo %v and %v, recognition span %d", all[0].Echo, all[1].Echo, all[0].RecognitionSpan)
	}
}

func TestAnEchoNeverPasses(t *testing.T) {
	r := results(t, "network: {rule: fractal}\nstudy: {aim: span, want: 3, max_levels: 20, stream: 4000}")[0]
	if r.Levels != nil || r.Verdict != result.Fails || r.Curve[len(r.Curve)-1].Value < 0.95 || !r.Ideal.Echoes {
		t.Errorf("levels %v, verdict %s, score %v", r.Levels, r.Verdict, r.Curve)
	}
}

func TestSizeIsTheFirstCountThatPasses(t *testing.T) {
	r := results(t, small, "study.target=80%")[0]
	for _, probe := range r.Curve {
		alone := results(t, small, "study.kind=recall", "study.target=80%",
			"device.levels="+strconv.Itoa(int(probe.At)))[0]
		switch passes := alone.RecallLow >= 0.8; {
		case int(probe.At) < *r.Levels && passes, int(probe.At) == *r.Levels && (!passes || alone.Recall != r.Recall):
			t.Errorf("the answer is %d, but %d levels give %v", *r.Levels, int(probe.At), alone.RecallLow)
		}
	}
	if last := r.Curve[len(r.Curve)-1]; int(last.At) < *r.Levels+3 || r.Curve[0].Chips >= 90 {
		t.Errorf("the search ended at %d, and its first failure took %d chips", int(last.At), r.Curve[0].Chips)
	}
}

func TestATargetThatChipsCannotDecideIsUndecided(t *testing.T) {
	const design = "patterns: {source: random, neurons: 32, count: 12}\nstudy: {chips: 150, noise: 10%, max_levels: 24}"
	best := results(t, design, "study.kind=recall", "device.levels=24")[0].Recall
	r := results(t, design, "study.target="+strconv.FormatFloat(best, 'f', 4, 64))[0]
	if r.Levels != nil || r.Verdict != result.Undecided || !slices.Contains(r.Undecided, 24) {
		t.Errorf("at a target of %v: %+v", best, r.Undecided)
	}
}

func TestAnOverloadedRuleIsBlamed(t *testing.T) {
	r := results(t, "network: {rule: hebb}\nstudy: {max_levels: 8}")[0]
	if r.Verdict != result.Fails || r.Ideal.Verdict != result.Fails {
		t.Errorf("%+v, with ideal weights %+v", r.Undecided, r.Ideal)
	}
}

func TestFaultsAreBlamedWhereOnlyThePlainRuleWouldFail(t *testing.T) {
	r := results(t, "network: {rule: hebb, quantizer: reduce}\npatterns: {neurons: 256}\ndevice: {stuck: {high: "+
		"5%}}\nstudy: {chips: 80, noise: 0, cues: 10}")[0]
	if r.Verdict != result.Fails || r.Ideal.Verdict != result.Passes || r.Budget[0].Effect != "faults" {
		t.Errorf("ideal cells give %+v, and the budget is %+v", r.Ideal, r.Budget)
	}
}

func TestANoiseLimitIsAWholeNumberOfBits(t *testing.T) {
	r := results(t, "patterns: {source: random, neurons: 16, count: 2}\nstudy: {kind: limit, vary: study.noise, "+
		"range: [0, 50%], chips: 80, cues: 10}")[0]
	if bits := 16 * *r.Limit; bits < 1 || bits != math.Round(bits) {
		t.Errorf("the limit is %v bits", bits)
	}
}

func TestCapacityKnowsWhenThePatternsRanOut(t *testing.T) {
	for _, r := range results(t, "patterns: {source: digits}\nstudy: {kind: capacity, chips: 5}\nsweep: "+
		"{study.criterion: [stable, recall]}") {
		if r.Patterns != 10 || !r.AtLeast {
			t.Errorf("got %+v", r.Capacity)
		}
	}
}

func TestLimitLiesBetweenPassingAndNot(t *testing.T) {
	sets := []string{"device.levels=16", "study.target=80%", "study.budget=false"}
	r := results(t, small, append(sets, "study={kind: limit, vary: device.stuck.high, range: [0, 30%]}")...)[0]
	at := func(share float64) float64 {
		return results(t, small, append(sets, "study.kind=recall",
			fmt.Sprint("device.stuck.high=", share))...)[0].RecallLow
	}
	if *r.Limit == 0 || at(*r.Limit) < 0.8 || at(*r.Limit*1.5) >= 0.8 {
		t.Errorf("the limit is %v", *r.Limit)
	}
}

func TestCapacityByRecallIsTheLastCountThatMeetsTheTarget(t *testing.T) {
	r := results(t, small, "study={kind: capacity, criterion: recall}", "device.levels=8")[0]
	at := func(count float64) float64 {
		return results(t, small, "study.kind=recall", "device.levels=8", fmt.Sprint("patterns.count=", count))[0].Recall
	}
	if at(r.Patterns) < 0.95 || at(r.Patterns+1) >= 0.95 {
		t.Errorf("the capacity is %v", r.Patterns)
	}
}

func TestEachEffectAloneCostsRecallAndTheBudgetNamesIt(t *testing.T) {
	const design = "patterns: {source: random, neurons: 32, count: 8}\nstudy: {kind: recall, chips: 16, cues: 40}"
	ideal := results(t, design)[0].Recall
	for set, effect := range map[string]string{
		"device.levels=2": "levels", "device.variation.absolute=20uS": "variation",
		"device.variation.lognormal=0.9": "variation",
		"crossbar.r_col=1k":              "wires", "device.stuck.high=15%": "faults",
		"device.relaxation.spread=20uS":           "ageing",
		"device={drift: {nu_sd: 0.5}, age: 1day}": "ageing", "device.read_noise.relative=90%": "read_noise",
		"crossbar={adc_bits: 2, tile: {rows: 4}}": "adc", "crossbar.sense_offset=40uA": "sense_offset",
	} {
		r := results(t, design, set)[0]
		if len(r.Budget) != 1 || r.Budget[0].Effect != effect || r.Budget[0].Value != ideal || r.Budget[0].Gain < 0.02 {
			t.Errorf("%s: recall %v against %v, budget %+v", set, r.Recall, ideal, r.Budget)
		}
	}
}

func TestTrainingNeedsFewerLevels(t *testing.T) {
	const design = "patterns: {source: random, neurons: 128}\nstudy: {kind: recall, noise: 10%, chips: 24, budget: " +
		"false}\nnetwork: {quantizer: trained}"
	for _, sets := range [][]string{
		{"device.levels=2", "patterns.count=50"},
		{"device.levels=4", "patterns.count=59"},
		{"device={levels: 3, variation: {relative: 5%}}", "patterns.count=44",
			"crossbar={r_row: 10, r_col: 10, tile: {rows: 128, cols: 128}}", "study.chips=6"},
		{"device={levels: 8, stuck: {low: 50%, known: true}}", "patterns={neurons: 64, count: 14}"},
	} {
		trained, rounded := results(t, design, sets...)[0], results(t, design,
			append(sets, "network.quantizer=nearest")...)[0]
		if trained.Recall < 0.95 || trained.FalseRecall > 0.01 || rounded.Recall > 0.7 {
			t.Errorf(
				"%v: trained %v, nearest %v, false recall %v",
				sets,
				trained.Recall,
				rounded.Recall,
				trained.FalseRecall,
			)
		}
	}
}

// measured is a made-up device whose levels from 30 to 60 µS are three times as wide as the others.
func measured(cells int) string {
	text, rng := "device:\n  measured:\n", kernel.Rand(7)
	for level := range 11 {
		text += fmt.Sprintf("  - {level: L%d, uS: ", level)
		for range cells {
			sd := 3.0
			if level >= 3 && level <= 6 && level != 4 {
				sd = 14
			}
			text += fmt.Sprintf("%.3f ", 5+10*float64(level)+sd*rng.NormFloat64())
		}
		text += "}\n"
	}
	return text + "patterns: {source: random, neurons: 32, count: 8}\nstudy: {kind: recall, chips: 160, cues: 40, " +
		"budget: false}\n"
}

func TestFewMeasuredCellsWidenTheBounds(t *testing.T) {
	few, many := results(t, measured(12), "device.levels=5")[0], results(t, measured(1000), "device.levels=5")[0]
	if few.Spread.SD < 3*many.Spread.SD || few.RecallHigh-few.RecallLow < 1.3*(many.RecallHigh-many.RecallLow) {
		t.Errorf("12 cells give %+v and %+v; 1,000 give %+v and %+v", few.RecallLow, few.Spread, many.RecallLow,
			many.Spread)
	}
}

func TestLevelsChosenForRecallAvoidNoisyOnes(t *testing.T) {
	both := results(t, measured(200), "device.levels=3", "network.clip=auto", "sweep.device.choose=[even, recall]")
	even, chosen := both[0], both[1]
	if even.details.Levels[1].Label != "L5" || chosen.details.Levels[1].Label != "L4" || chosen.Recall <= even.Recall {
		t.Errorf("even %+v recalls %v; chosen %+v recalls %v", even.details.Levels, even.Recall, chosen.details.Levels,
			chosen.Recall)
	}
}

// On ideal wires every read draws v² times the sum of all cells, and a stored pattern rests after one.
func TestEnergyMatchesItsClosedForm(t *testing.T) {
	file := load(
		t,
		"device: {levels: 4}\ncrossbar: {v_read: 0.3, t_read: 5ns}\npatterns: {count: 3}\nstudy: {kind: recall, "+
			"noise: 0, chips: 1}",
	)
	s := sample(t, file, 0)
	total := 0.0
	for tile := range s.Chip.Tiles {
		total += floats.Sum(s.Chip.Tile(tile).G.RawMatrix().Data)
	}
	want := 0.3 * 0.3 * total * 5e-9
	near(t, "energy", run(t, file, 1)[0].Cost.Energy, want, 1e-12*want)
}

func TestEachChipDrawsDistinctRows(t *testing.T) {
	file := load(t, "patterns: {sample: per_chip, count: 6}\nstudy: {kind: recall}")
	sets := map[string]bool{}
	for chip := range 20 {
		s := sample(t, file, chip)
		rows := map[string]bool{}
		for _, p := range s.Stored {
			rows[p.String()] = true
		}
		if sets[fmt.Sprint(s.Stored)] = true; len(rows) != 6 {
			t.Fatalf("chip %d stores %d distinct rows", chip, len(rows))
		}
	}
	if len(sets) < 19 {
		t.Errorf("20 chips drew %d sets", len(sets))
	}
}
