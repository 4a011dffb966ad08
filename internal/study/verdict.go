package study

import (
	"math"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// judge compares bounds with the study's goals. A design passes if its score, its worst pattern and its yield all do,
// and fails if one of them does.
func (d *design) judge(b workload.Bounds, echoes bool) search.Probe {
	p := search.Probe{Score: b.Score, Echoes: echoes}
	if p.Verdict = p.Against(d.Aim().Goal); echoes {
		p.Verdict = result.Fails
	}
	if b.Worst != nil {
		p.Worst = &b.Worst.Value
		p.Require(search.WorstPattern, b.Worst.Against(d.Study.Worst))
	}
	if b.Yield != nil {
		p.Yield, p.YieldLow = &b.Yield.Value, &b.Yield.Low
		p.Require(search.Yield, b.Yield.Against(d.Study.Yield))
	}
	return p
}

// judgeRating returns the verdict of one rating's own bounds.
func (d *design) judgeRating(r workload.Rating) result.Verdict {
	return d.judge(r.ComputeBounds(), r.Echoes).Verdict
}

// includeRows returns the rating with the sampling of its test rows, if it has any.
func includeRows(r workload.Rating) workload.Rating {
	if r.RowCount == 0 {
		return r
	}
	return r.WithRowSampling(r.RowCount)
}

// computeBounds returns the bounds that cover every sample: chips, cues, test rows and measured cells.
func (d *design) computeBounds(a *attempt) workload.Bounds {
	b := includeRows(d.Rate(&a.Tally)).ComputeBounds()
	if !a.hasExtremes() {
		return b
	}
	worst := includeRows(d.Rate(&a.Pessimistic)).ComputeBounds()
	best := includeRows(d.Rate(&a.Optimistic)).ComputeBounds()
	widen := func(score, worst, best *result.Score) {
		if score != nil {
			score.Low, score.High = min(score.Low, worst.Low), max(score.High, best.High)
		}
	}
	widen(&b.Score, &worst.Score, &best.Score)
	widen(b.Worst, worst.Worst, best.Worst)
	widen(b.Yield, worst.Yield, best.Yield)
	return b
}

// probe gives the score and the verdict of the chips so far and, if that is undecided, what would decide it.
func (d *design) probe(a *attempt) search.Probe {
	rating := d.Rate(&a.Tally)
	p := d.judge(d.computeBounds(a), rating.Echoes)
	if p.StdErr, p.Chips = rating.StdErr, a.Tally.Chips; p.Verdict != result.Undecided {
		return p
	}
	byChips := p // takes the measured cells and the test rows as the whole truth
	if a.hasExtremes() || rating.RowCount > 0 {
		byChips = d.judge(rating.ComputeBounds(), rating.Echoes)
	}
	if byChips.Verdict == result.Undecided {
		if p.Chips >= d.Study.Chips {
			// More chips alone will not do where the other samples leave the score undecided by themselves.
			goal := d.Aim().Goal
			p.ChipsNeeded = d.countChipsNeeded(rating, byChips)
			p.NeedsCells = a.hasExtremes() && d.Rate(&a.Pessimistic).Mean < goal && goal <= d.Rate(&a.Optimistic).Mean
			rowMargin := byChips.Low - includeRows(rating).Score.Bounds().Low
			p.NeedsRows = rating.RowCount > 0 && math.Abs(p.Value-goal) < rowMargin
		}
		return p
	}
	p.Unproven = byChips.Verdict == result.Passes
	if p.NeedsRows = rating.RowCount > 0 && d.judgeRating(includeRows(rating)) == result.Undecided; p.NeedsRows {
		p.RowsNeeded, _ = findSampleSize(rating.RowCount, func(rowCount int) (bool, error) {
			return d.judgeRating(rating.WithRowSampling(rowCount)) != result.Undecided, nil
		})
	}
	p.NeedsCells, p.CellsNeeded = a.hasExtremes() && (!p.NeedsRows || a.CellsNeeded > 0), a.CellsNeeded
	return p
}

// countChipsNeeded estimates the chips that would decide an undecided probe, or returns 0 if they are too many.
func (d *design) countChipsNeeded(r workload.Rating, p search.Probe) int {
	switch goal := d.Aim().Goal; {
	case p.Against(goal) == result.Undecided:
		return r.Score.ChipsToDecide(goal)
	case p.Obstacle == search.WorstPattern:
		return r.Worst.ChipsToDecide(d.Study.Worst)
	}
	return r.Yield.ChipsToDecide(d.Study.Yield)
}

// mayStop reports whether the chips so far settle the design in a way that may end its trials.
func (d *design) mayStop(t *workload.Tally, stop search.Stop) bool {
	if stop == search.Never || t.Chips == 0 {
		return false
	}
	s, aim, rating := d.Study, d.Aim(), d.Rate(t)
	switch {
	case s.Confidence == 0:
		// Without bounds, only a fraction that perfect chips could no longer save is sure.
		best := rating.Mean*float64(t.Chips) + float64(s.Chips-t.Chips)
		return aim.Counts == "" && best < aim.Goal*float64(s.Chips)-1e-9
	case t.Chips < 16 && (rating.Mean > 0.7*aim.Goal || aim.Counts != ""):
		return false // a near miss is worth a few more chips, for the curve's sake
	}
	switch p := d.judge(includeRows(rating).ComputeBounds(), rating.Echoes); {
	case p.Verdict == result.Fails:
		return true
	case p.Verdict == result.Passes:
		return stop != search.OnFailure
	case rating.RowCount > 0 && t.Chips >= firstBlock && d.judgeRating(rating) == result.Fails:
		return true // it cannot pass, and only more rows would show that it fails
	default:
		return stop == search.OnEitherOrFarAbove && aim.Counts == "" && t.Chips >= 16 && farAbove(p, aim, s)
	}
}

// farAbove reports whether the chips have missed at most half as often as each of the goals allows.
func farAbove(p search.Probe, aim result.Aim, s spec.Study) bool {
	roomy := func(value *float64, goal float64) bool { return value == nil || goal == 0 || 1-*value <= (1-goal)/2 }
	return roomy(new(p.Value+aim.IdealError), aim.Goal+aim.IdealError) && roomy(p.Worst, s.Worst) &&
		roomy(p.Yield, s.Yield)
}
