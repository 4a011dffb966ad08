package workload

import (
	"fmt"
	"math"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets"
)

// recall scores a chip by the fraction of noisy cues that end on their pattern. Where every chip stores the
// same patterns, Tally.Counts holds the recalls of each, and Tally.Samples each chip's recall of it.
type recall struct{ *memory }

func (r recall) Aim() result.Aim {
	s := r.Study
	phrase := fmt.Sprintf("to recall at least %s of %s", units.Share.Format(s.Target), r.cueWords())
	if s.Aim == spec.AimCapacity {
		phrase += " from " + units.Count(s.Want, "pattern")
	}
	return result.Aim{Name: "recall", Key: "recall", Task: "recall", Goal: s.Target, Phrase: phrase}
}

// cuesOnEachChip returns how many cues a chip gets. Where chips that each start at a random pattern could leave one
// too few cues to be judged by, each goes on where the last stopped, and inTurn is true.
func (m *memory) cuesOnEachChip() (cues int, inTurn bool) {
	s, patterns := m.Study, m.Patterns.Count
	if s.Worst == 0 || m.Patterns.PerChip || s.Chips*(s.Cues/patterns) >= s.CuesForWorst() {
		return s.Cues, false
	}
	return max(s.Cues, (s.CuesForWorst()*patterns+s.Chips-1)/s.Chips), true
}

// recalls reports whether a recall came to rest on its pattern, or ended within the wrong bits that are tolerated.
func (m *memory) recalls(end nets.Result, p nets.Pattern) bool {
	tolerated := int(m.Study.Tolerance*float64(len(p)) + 1e-9)
	if tolerated == 0 {
		return end.Recalls(p)
	}
	for i, state := range end.State {
		if state != p[i] {
			tolerated--
		}
	}
	return tolerated >= 0
}

// cues returns what draws a chip's next cues, and the index of the pattern behind each.
func (m *memory) cues(chip int, stored []nets.Pattern) func(n int) (cues []nets.Pattern, from []int) {
	rng := m.Rand(chip, forCues)
	next := rng.IntN(len(stored))
	if each, inTurn := m.cuesOnEachChip(); inTurn {
		next = chip * each % len(stored)
	}
	return func(n int) ([]nets.Pattern, []int) {
		cues, from := make([]nets.Pattern, n), make([]int, n)
		for k := range cues {
			cues[k], from[k] = m.Study.NoiseModel.Cue(rng, stored[next], m.Study.Noise), next
			next = (next + 1) % len(stored)
		}
		return cues, from
	}
}

func (r recall) Trial(chip Chip, t *Tally) error {
	loaded, err := r.load(chip, r.Patterns.Count)
	if err != nil {
		return err
	}
	var all Count
	draw, order := r.cues(chip.Number, loaded.stored), r.Rand(chip.Number, forOrder)
	// recallUpTo continues the chip's cues up to a total, and records them in a tally.
	recallUpTo := func(total int, t *Tally) error {
		if !r.Patterns.PerChip {
			grow(&t.Counts, len(loaded.stored))
		}
		for all.Tries < total {
			cues, from := draw(min(r.batch(), total-all.Tries))
			ends, err := r.settle(chip.Worker, loaded, cues, order, t)
			if err != nil {
				return err
			}
			for k, end := range ends {
				t.Steps.merge(Count{end.Steps, 1})
				t.Rested.Add(end.Rested)
				hit := r.recalls(end, loaded.stored[from[k]])
				if all.Add(hit); !r.Patterns.PerChip {
					t.Counts[from[k]].Add(hit)
				}
			}
		}
		return nil
	}
	scoredCues, _ := r.cuesOnEachChip()
	if err := recallUpTo(scoredCues, t); err != nil {
		return err
	}
	t.Scores.Add(all.Fraction(), 1)
	grow(&t.Samples, len(t.Counts))
	for k, count := range t.Counts {
		if count.Tries > 0 {
			t.Samples[k].Add(count.Fraction(), 1)
		}
	}
	if err := r.inspect(chip, loaded, t); err != nil {
		return err
	}
	extend := func(total int) (Count, error) {
		err := recallUpTo(total, new(Tally))
		return all, err
	}
	const furtherCueFactor = 8
	test := newChipTest(r.Study, chip, r.Study.Target, scoredCues, furtherCueFactor)
	if test.maxTries > scoredCues && len(t.Counts) > scoredCues {
		// Fixed patterns are cued in order, so a part of one round is no random sample of them.
		if _, err := extend(len(t.Counts)); err != nil {
			return err
		}
	}
	return test.run(t, all, extend)
}

// worstPattern returns the index of the fixed pattern that is recalled least, or −1.
func worstPattern(t *Tally) int {
	worst := -1
	for k, count := range t.Counts {
		if count.Tries > 0 && (worst < 0 || count.Fraction() < t.Counts[worst].Fraction()) {
			worst = k
		}
	}
	return worst
}

func (r recall) Rate(t *Tally) Rating {
	rating := rateFractions(r.Study, t, t.Scores)
	rating.Echoes = t.echoes()
	if k := worstPattern(t); k >= 0 {
		rating.Worst = new(newMinimumMetric(r.Study, t.Counts[k].Fraction(), t.Chips, t.Samples))
	}
	return rating
}

func (r recall) Sample(chip Chip) (*Sample, error) {
	loaded, err := r.onArray().store(chip, r.Patterns.Count)
	if err != nil {
		return nil, err
	}
	return r.sample(chip, loaded, loaded.stored), nil
}

func (r recall) Effort() Effort { return r.effort(1, float64(r.Study.Cues)) }

func (r recall) Describe(o Outcome) result.Account {
	s, t, aim := r.Study, o.Tally, r.Aim()
	var (
		worst *float64
		index *int
	)
	a := result.Account{
		Finding: fmt.Sprintf("The design recalls %s of %s%s.",
			aim.Text(o.Score.Value), r.cueWords(), r.boundsClause(aim, o.Score)),
		Headline: fractionHeadline(aim, o.Score), Charts: r.charts(t),
	}
	a.Row = scoreCells(s, aim, o.Score)
	if k := worstPattern(t); k >= 0 {
		worst, index = new(t.Counts[k].Fraction()), &k
		a.Row = append(a.Row, result.Text("worst pattern", result.Percent(*worst)))
	}
	a.Warnings = []string{r.overloadWarning(o.Score.Value), r.weakPatternWarning(o), r.wholeBitsWarning()}
	a.Columns = []result.Cell{
		result.Number("recall", units.Share, o.Score.Value), result.Number("recall_low", units.Share, o.Score.Low),
		result.Number("recall_high", units.Share, o.Score.High), result.Optional("worst_pattern", units.Share, worst),
	}
	a.Objects = []result.Object{result.JSON(struct {
		Recall     float64  `json:"recall"`
		Low        float64  `json:"recall_low"`
		High       float64  `json:"recall_high"`
		Worst      *float64 `json:"worst_pattern"`                 // null unless the patterns are fixed
		WorstIndex *int     `json:"worst_pattern_index,omitempty"` // from 0
	}{o.Score.Value, o.Score.Low, o.Score.High, worst, index})}
	if len(t.Samples) > 0 { // revisions 1 and 2 have no bounds for it
		a.Join(result.Account{
			Trailing: []result.Cell{
				result.Number("worst_pattern_low", units.Share, o.Worst.Low),
				result.Number("worst_pattern_high", units.Share, o.Worst.High),
			},
			Objects: []result.Object{
				result.Field("worst_pattern_low", o.Worst.Low), result.Field("worst_pattern_high", o.Worst.High),
			},
		})
	}
	if t.Passed.Tries == 0 {
		a.Join(r.firstRevisionYield(t))
	}
	return r.describe(a, t)
}

// firstRevisionYield gives what revision 1, whose tallies count no passed chips, reported as yield: the fractions
// of chips that surely, and that possibly, meet the target, given their few cues.
func (r recall) firstRevisionYield(t *Tally) result.Account {
	s := r.Study
	var sure, possible Count
	for _, bin := range t.Scores {
		chip := result.Score{Low: bin.Score, High: bin.Score}
		if s.Confidence > 0 {
			chip.Low, chip.High = stats.Binomial(int(math.Round(bin.Score*float64(s.Cues))), s.Cues, s.Confidence)
		}
		verdict := chip.Against(s.Target)
		for range bin.Count {
			sure.Add(verdict == result.Passes)
			possible.Add(verdict != result.Fails)
		}
	}
	low, high := sure.Fraction(), possible.Fraction()
	return result.Account{
		Columns: []result.Cell{result.Number("yield_low", units.Share, low),
			result.Number("yield_high", units.Share, high)},
		Objects: []result.Object{result.Field("yield_low", low), result.Field("yield_high", high)},
	}
}

// overloadWarning names a rule that is asked for more than it can hold.
func (r recall) overloadWarning(recalled float64) string {
	rule, set, patterns := r.Network.Rule, r.Patterns, units.Count(r.Patterns.Count, "pattern")
	switch {
	case recalled >= r.Study.Target || r.Study.Kind != spec.Recall && r.Study.Kind != spec.Size:
	case rule == spec.Projection && set.Count >= set.Neurons:
		return fmt.Sprintf("%s are more than the projection rule can hold on %d neurons; lower patterns.count.",
			patterns, set.Neurons)
	case rule == spec.Hebb && r.Network.Quantizer != spec.Reduce && float64(set.Count) > 0.14*float64(set.Neurons):
		return fmt.Sprintf("%s are more than the Hebb rule can hold on %d neurons, which is about 0.14 for each.",
			patterns, set.Neurons)
	}
	return ""
}

// weakPatternWarning names a pattern that misses the target, fails three times as often as the
// mean, and was tried often enough to tell.
func (r recall) weakPatternWarning(o Outcome) string {
	k, mean := worstPattern(o.Tally), o.Score.Value
	if k < 0 || mean < 0.5 {
		return ""
	}
	worst, name := o.Tally.Counts[k], fmt.Sprint("Pattern ", k)
	if worst.Fraction() >= r.Study.Target || 1-worst.Fraction() <= 3*(1-mean) || worst.Tries < 30 {
		return ""
	}
	if labels := r.Patterns.Labels; k < len(labels) && labels[k] != "" && labels[k] != fmt.Sprint(k) {
		name += fmt.Sprintf(" (%q)", units.Clip(labels[k]))
	}
	return fmt.Sprintf("%s is far below the mean, with a recall of %s.", name, result.Percent(worst.Fraction()))
}

// charts show how the patterns and the chips differ.
func (r recall) charts(t *Tally) (charts []result.Chart) {
	axis := r.Aim().Axis()
	if n := len(t.Counts); n > 1 && n <= 200 {
		x, dots := result.Axis{Label: "Stored pattern", Whole: true}, result.Series{Dots: true}
		for k, count := range t.Counts {
			if count.Tries > 0 {
				dots.X, dots.Y = append(dots.X, float64(k)), append(dots.Y, count.Fraction())
			}
		}
		if len(r.Patterns.Labels) >= n {
			x.Names = r.Patterns.Labels[:n]
		}
		charts = append(charts, result.Chart{
			Name: "patterns", Title: "Recall of each pattern", Caption: "The dashed line is the target for their mean.",
			X: x, Y: axis, Series: []result.Series{dots}, Goal: new(r.Study.Target),
		})
	}
	cues, _ := r.cuesOnEachChip()
	caption := "From " + units.Count(cues, "cue") + " on each, so part of the spread is chance."
	return append(charts,
		result.ChipHistogram("chips", "Recall of each chip", caption, axis, t.Scores, 1/float64(cues)))
}
