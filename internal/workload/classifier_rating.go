package workload

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/stats"
)

// rowTally is how a classifier's chips differ from floating point, row by row.
type rowTally struct {
	// ChangedRows[i] counts the chips that get row i right where floating point does not, or the reverse.
	ChangedRows []int `json:"changed_rows,omitempty"`
	// LostRows[g] holds, for the chips that get g rows right which floating point does not, how many rows they lose.
	LostRows []stats.Sample `json:"lost_rows,omitempty"`
}

func (t *rowTally) mergeRows(other *rowTally) {
	mergeEach(&t.ChangedRows, other.ChangedRows, func(sum *int, count int) { *sum += count })
	mergeEach(&t.LostRows, other.LostRows, (*stats.Sample).Merge)
}

// isRowSample reports whether the bounds must allow for other test rows. A chip that computes exactly as floating
// point does loses nothing on any row.
func (c *classifier) isRowSample() bool {
	return !c.Classifier.FixedRows && c.Study.Confidence > 0 && !c.holdsExactly()
}

// compareRows records where one chip's classes are right and floating point's are not, and the reverse.
func (c *classifier) compareRows(t *rowTally, classes, floatClasses []int) {
	labels := c.Classifier.Data.Labels
	t.ChangedRows = make([]int, len(labels))
	lost, gained := 0, 0
	for row, label := range labels {
		switch isRight := classes[row] == label; {
		case isRight == (floatClasses[row] == label):
		case isRight:
			t.ChangedRows[row], gained = 1, gained+1
		default:
			t.ChangedRows[row], lost = 1, lost+1
		}
	}
	grow(&t.LostRows, gained+1)
	t.LostRows[gained].Add(float64(lost), 1)
}

// Rate goes by moments, because bounds that hold for any distribution would use up most of a loss of one point.
func (c *classifier) Rate(t *Tally) Rating {
	rowCount := len(c.Classifier.Data.Labels)
	mean := t.Counts[len(t.Counts)-1].Fraction() // exact, as the mean of the chips' scores is not
	rating := c.rateByMoments(t, t.Scores, mean, 1/float64(rowCount))
	bounds := rating.Score.Bounds
	rating.Score.Bounds = func() result.Score {
		switch {
		case c.chipsAlike() || c.Study.Confidence == 0:
			return result.Score{Value: mean, Low: mean, High: mean}
		case t.Chips < 2:
			return result.Score{Value: mean, High: 1} // one chip says nothing of the spread
		}
		score := bounds()
		score.High = min(score.High, 1)
		return score
	}
	if c.isRowSample() {
		byChips := rating
		rating.RowCount = rowCount
		rating.WithRowSampling = func(rowCount int) Rating { return c.addRowSampling(byChips, t, rowCount) }
	}
	return rating
}

// A pairedLoss is the accuracy lost against floating point, from the differences on each row, which lie in [−1, 1].
type pairedLoss struct{ mean, meanSquare float64 }

// computeMargins returns how far the loss on all inputs may lie below and above that on rowCount rows.
func (l pairedLoss) computeMargins(rowCount int, belowConfidence, aboveConfidence float64) (below, above float64) {
	sumOfSquares := float64(rowCount) * (l.meanSquare - l.mean*l.mean)
	return stats.TailMargin(rowCount, sumOfSquares, 1+l.mean, belowConfidence),
		stats.TailMargin(rowCount, sumOfSquares, 1-l.mean, aboveConfidence)
}

// addRowSampling widens a rating by the sampling error of rowCount rows, which is independent of that of the chips.
func (c *classifier) addRowSampling(rating Rating, t *Tally, rowCount int) Rating {
	float, _ := c.float() // Trial reports the error
	loss, confidence, bounds := pairedLoss{mean: float.accuracy - rating.Mean}, c.Study.Confidence, rating.Score.Bounds
	for _, chipCount := range t.ChangedRows {
		difference := float64(chipCount) / float64(t.Chips)
		loss.meanSquare += difference * difference / float64(len(t.ChangedRows))
	}
	rating.Score.Bounds = func() result.Score {
		score := bounds()
		below, above := loss.computeMargins(rowCount, confidence, confidence)
		score.Low = max(0, score.Value-math.Hypot(score.Value-score.Low, above))
		score.High = min(1, score.Value+math.Hypot(score.High-score.Value, below))
		return score
	}
	rating.Yield = newYieldMetric(c.Study, t.Passed, c.judgeChips(t, rowCount))
	return rating
}

// judgeChips tests each chip's loss on rowCount rows against the loss that is allowed.
func (c *classifier) judgeChips(t *Tally, rowCount int) (verdicts ChipVerdicts) {
	// All chips share the rows, so their errors are correlated. For any correlation, this level keeps the fraction of
	// wrong verdicts under errorRate, at the study's confidence.
	level := func(errorRate float64) float64 {
		normal := distuv.UnitNormal
		return normal.CDF(math.Hypot(normal.Quantile(c.Study.Confidence), normal.Quantile(errorRate)))
	}
	forFailing, forPassing, scoredRows := level(falseFailRate), level(falsePassRate), float64(len(t.ChangedRows))
	for gained, lostRows := range t.LostRows {
		for _, lost := range lostRows {
			loss := pairedLoss{(lost.Score - float64(gained)) / scoredRows, (lost.Score + float64(gained)) / scoredRows}
			below, above := loss.computeMargins(rowCount, forFailing, forPassing)
			change := result.Score{Low: -loss.mean - above, High: -loss.mean + below}
			verdicts.add(change.Against(-c.Classifier.Loss), lost.Count)
		}
	}
	return verdicts
}
