package study

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/workload"
)

func TestYieldHasExactBinomialBounds(t *testing.T) {
	// A chip's capacity is exact, so no chip is misjudged.
	r := results(t, small, "study={kind: size, aim: capacity, want: 9, chips: 90}")[0]
	if r.Yield == 0 || r.Yield == 1 {
		t.Fatalf("the yield is %v", r.Yield)
	}
	// At the lower bound, so many passes or more have a chance of 5%; at the upper one, so few.
	passed := int(math.Round(90 * r.Yield))
	chance := func(p float64, from, to int) (sum float64) {
		for k, ways := 0, 1.0; k <= to; k, ways = k+1, ways*float64(90-k)/float64(k+1) {
			if k >= from {
				sum += ways * math.Pow(p, float64(k)) * math.Pow(1-p, float64(90-k))
			}
		}
		return sum
	}
	near(t, "the lower tail", chance(r.YieldLow, passed, 90), 0.05, 1e-6)
	near(t, "the upper tail", chance(r.YieldHigh, 0, passed), 0.05, 1e-6)
}

// These chips are identical, and each recalls 96% against a target of 95%.
func TestTheYieldIsNotTheLuckOfTheCues(t *testing.T) {
	r := results(t, "{device: {levels: 7}, network: {quantizer: truncate}, study: {kind: recall, noise: 6.3%}}",
		"study.budget=false", "study.chips=100")[0]
	if r.Recall < 0.955 || r.Recall > 0.965 || r.YieldHigh != 1 || r.Yield < 0.85 {
		t.Errorf("a recall of %v gives a yield of %v (%v to %v)", r.Recall, r.Yield, r.YieldLow, r.YieldHigh)
	}
}

// Identical ideal chips keep 95.5% of their newest patterns stable, so a stream of 50 often shows under 92%.
func TestTheYieldIsNotTheLuckOfTheStream(t *testing.T) {
	const study = "network: {rule: marginalist, epsilon: 3}\npatterns: {neurons: 32}\n" +
		"study: {kind: limit, vary: crossbar.r_row, range: [0, 1e-9], aim: span, want: 1, ages: 1, chips: 50, " +
		"stream: 2500, " +
		"warmup: 20, target: 92%, yield: 85%}"
	if r := results(t, study)[0]; r.Yield != 1 || r.YieldLow < 0.85 {
		t.Errorf("the error by age is %v, and the yield %v (%v to %v)", r.ErrorByAge, r.Yield, r.YieldLow, r.YieldHigh)
	}
}

// The worst of these patterns is recalled 82.9% of the time, over 200,000 cues.
func TestTheWorstPatternIsJudgedByItsBound(t *testing.T) {
	points := results(t, "{device: {levels: 7}, network: {quantizer: truncate}, "+
		"study: {kind: recall, noise: 6.3%, target: 50%, worst: 83.5%, chips: 40, budget: false}}",
		"sweep.seed=[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]")
	if !slices.ContainsFunc(points, func(p point) bool { return p.Worst > 0.835 }) {
		t.Error("no seed's estimate is above study.worst")
	}
	for seed, p := range points {
		if p.Verdict == result.Passes {
			t.Errorf("seed %d passes with a worst pattern of %v", seed+1, p.Worst)
		}
	}
}

func TestAskingForAYieldTakesMoreLevels(t *testing.T) {
	both := results(t, small, "study.target=80%", "study.budget=false", "sweep.study.yield=[off, 90%]")
	if mean, strict := both[0], both[1]; *strict.Levels <= *mean.Levels || strict.YieldLow < 0.9 ||
		mean.YieldLow >= 0.9 {
		t.Errorf("%d levels yield %v, and %d yield %v", *mean.Levels, mean.YieldLow, *strict.Levels, strict.YieldLow)
	}
	if chips := load(t, "study: {yield: 99%}").Point(0).Study.Chips; chips != 2000 {
		t.Errorf("a yield of 99%% takes %d chips", chips)
	}
}

func TestEveryFixedPatternGetsTwentyCues(t *testing.T) {
	for _, sets := range []string{"study={chips: 3, cues: 4}", "study={chips: 70, cues: 3}",
		"study={chips: 12, cues: 19}"} {
		sweep := load(t, "study: {kind: recall, budget: false}", sets).Sweep()
		r := NewRunner(sweep, new(MemoryJournal), 2)
		d, err := r.prepare(t.Context(), sweep.Point(0).Design)
		var tally workload.Tally
		if err = errors.Join(err, r.run(t.Context(), d, &tally, 0, d.Study.Chips)); err != nil ||
			len(tally.Counts) != 10 {
			t.Fatal(err, tally.Counts)
		}
		for k, count := range tally.Counts {
			if count.Tries < 20 {
				t.Errorf("%s: pattern %d got %d cues", sets, k, count.Tries)
			}
		}
	}
}

// Weights that only repeat their input leave exactly a cue's own wrong bits.
func TestToleranceCountsWrongBits(t *testing.T) {
	const echo = "network: {rule: fractal, layers: 1, subnet: 20, epsilon: 1e-6}\npatterns: {count: 4000}\n" +
		"study: {kind: recall, noise: 10%, chips: 2, budget: false}\nsweep: {study.tolerance: [5%, 10%]}"
	if r := results(t, echo); r[0].Recall > 0.05 || r[1].Recall < 0.95 {
		t.Errorf("with two wrong bits, tolerating one recalls %v, and two %v", r[0].Recall, r[1].Recall)
	}
}

func TestALimitOfAgeIsAMeasuredTime(t *testing.T) {
	const device = "device:\n  min_cells: 2\n  measured:\n" +
		"  - {level: a, age: 1s, uS: 1 1.1}\n  - {level: b, age: 1s, uS: 99 100}\n" +
		"  - {level: a, age: 1h, uS: 1 1.2}\n  - {level: b, age: 1h, uS: 98 100}\n" +
		"  - {level: a, age: 1day, uS: 1 90}\n  - {level: b, age: 1day, uS: 5 100}\n"
	r := results(t, device+"network: {quantizer: trained}\npatterns: {count: 3}\n"+
		"study: {kind: limit, vary: device.age, range: [10years, 1s], chips: 80, cues: 10}", "device.choose=even",
		"study.confidence=none")[0]
	if r.Limit == nil || *r.Limit != 3600 || len(r.Curve) != 3 {
		t.Errorf("the limit is %v, after %+v", r.Limit, r.Curve)
	}
}

func TestAWriteWindowInPercentHasALimit(t *testing.T) {
	r := results(t, small, "device={levels: 16, variation: {relative: 90%}, write_verify: {tries: 100}}",
		"study={kind: limit, vary: device.write_verify.window, range: [2%, 100%], target: 80%}")[0]
	if r.Limit == nil || *r.Limit <= 0.02 || *r.Limit >= 1 || !strings.Contains(r.Account.Headline.Text, "%") {
		t.Errorf("got %+v", r.Account.Headline)
	}
}

// A stoppingJournal interrupts its study after some records.
type stoppingJournal struct {
	MemoryJournal
	left int
	stop func()
}

func (j *stoppingJournal) Record(point int, task string, found json.RawMessage) error {
	if j.left--; j.left == 0 {
		j.stop()
	}
	return j.MemoryJournal.Record(point, task, found)
}

func TestAnInterruptedSearchKeepsItsFinishedDesigns(t *testing.T) {
	sweep := load(t, small, "study.target=80%").Sweep()
	do := func(ctx context.Context, j Journal) (chips int, err error) {
		r := NewRunner(sweep, j, 2)
		err = r.Do(ctx, Tasks(sweep.Point(0), 0), func(context.Context, Task) error { return nil })
		return r.Chips(), err
	}
	unbroken := new(MemoryJournal)
	all, _ := do(t.Context(), unbroken)
	ctx, stop := context.WithCancel(t.Context())
	broken := &stoppingJournal{left: 4, stop: stop}
	before, interruption := do(ctx, broken)
	after, err := do(t.Context(), broken)
	if !errors.Is(interruption, context.Canceled) || err != nil || before == 0 || before+after != all {
		t.Errorf("%d chips and then %d, against %d unbroken: %v, %v", before, after, all, interruption, err)
	}
	if got, want := broken.Recorded(0, "0"), unbroken.Recorded(0, "0"); string(got) != string(want) {
		t.Errorf("got %s\nwant %s", got, want)
	}
}

func TestARehearsalRunsFewChipsAndCountsThemAll(t *testing.T) {
	sweep := load(t, small, "study={kind: recall, chips: 100000, budget: false}", "device.levels=8").Sweep()
	r := NewRunner(sweep, nil, 1)
	seconds, whole := r.rehearsePoint(t.Context(), r.guess(0))
	c, err := r.Conclude(0)
	if err != nil || !whole || r.Chips() > 4 || seconds < 99_000*r.rehearsal.each {
		t.Fatalf("%d chips of %v s give %v s: %v", r.Chips(), r.rehearsal.each, seconds, err)
	}
	if text, _ := result.Merge(c.Objects[0]); string(text) != `{"chips":100000}` {
		t.Errorf("it counted %s", text)
	}
}
