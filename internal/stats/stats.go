// Package stats bounds the mean of independent scores between 0 and 1.
//
// The bounds come from betting (Waudby-Smith and Ramdas, "Estimating means of bounded random
// variables by betting", 2024). A gambler who stakes a fixed share of their capital on each score
// exceeding m cannot expect to gain if the mean is m or less. So by Ville's inequality, capital
// ever reaches 1/α with probability at most α. That holds for any distribution, whenever one
// stops, and for any mixture of stakes.
package stats

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

// A Sample is scores as a histogram, in rising order. Their order of arrival does not matter to the bounds.
type Sample []Bin

// A Bin is how many trials had one score.
type Bin struct {
	Score float64 `json:"x"`
	Count int     `json:"n"`
}

// Add records count trials with that score.
func (s *Sample) Add(score float64, count int) {
	i, found := slices.BinarySearchFunc(*s, score, func(b Bin, x float64) int { return cmp.Compare(b.Score, x) })
	if !found {
		*s = slices.Insert(*s, i, Bin{Score: score})
	}
	(*s)[i].Count += count
}

// Merge adds another sample's trials.
func (s *Sample) Merge(other Sample) {
	for _, b := range other {
		s.Add(b.Score, b.Count)
	}
}

// Len is the number of trials.
func (s Sample) Len() (n int) {
	for _, b := range s {
		n += b.Count
	}
	return n
}

// Mean returns the mean score, or 0 if there is none.
func (s Sample) Mean() (mean float64) {
	for _, b := range s {
		mean += b.Score * float64(b.Count)
	}
	return mean / float64(max(s.Len(), 1))
}

// StdErr returns the standard error of the mean, or 0 for a single trial.
func (s Sample) StdErr() float64 {
	mean, sum, n := s.Mean(), 0.0, float64(s.Len())
	for _, b := range s {
		sum += (b.Score - mean) * (b.Score - mean) * float64(b.Count)
	}
	return math.Sqrt(sum / max(n*(n-1), 1))
}

// A stake is the share of capital that is bet on each trial, and the share of the gambler's
// first capital that follows it. Bold stakes suit steady scores and few trials, timid ones the opposite.
type stake struct{ share, capital float64 }

const boldCapital = 0.4

func stakes() [11]stake {
	return [...]stake{
		{1, boldCapital}, {0.8, 0.14}, {0.55, 0.12}, {0.35, 0.09}, {0.2, 0.07}, {0.1, 0.06},
		{0.05, 0.04}, {0.02, 0.03}, {0.008, 0.02}, {0.003, 0.02}, {0.001, 0.01},
	}
}

// capital is the gambler's wealth after betting on the scores, or on one minus each, against the mean m.
// Each trial counts times over.
func (s Sample) capital(m float64, flipped bool, times float64) (wealth float64) {
	for _, bet := range stakes() {
		growth := 0.0
		for _, b := range s {
			score := b.Score
			if flipped {
				score = 1 - score
			}
			growth += float64(b.Count) * math.Log1p(bet.share*(score/m-1))
		}
		wealth += bet.capital * math.Exp(times*growth)
	}
	return wealth
}

// Above reports whether the mean is at least m, with that confidence.
func (s Sample) Above(m, confidence float64) bool {
	return m <= 0 || s.capital(m, false, 1)*(1-confidence) >= 1
}

// Below reports whether the mean is under m, with that confidence.
func (s Sample) Below(m, confidence float64) bool {
	if m >= 1 {
		return s.Mean() < m
	}
	return s.capital(1-m, true, 1)*(1-confidence) >= 1
}

// Low returns a lower bound of the mean that holds with that confidence.
func (s Sample) Low(confidence float64) float64 { return s.bound(0, confidence, s.Above) }

// High returns an upper bound of the mean that holds with that confidence.
func (s Sample) High(confidence float64) float64 { return s.bound(1, confidence, s.Below) }

func (s Sample) bound(sure, confidence float64, holds func(m, confidence float64) bool) float64 {
	for unsure := s.Mean(); math.Abs(sure-unsure) > 1e-8; {
		if m := (sure + unsure) / 2; holds(m, confidence) {
			sure = m
		} else {
			unsure = m
		}
	}
	return sure
}

// TrialsToDecide estimates how many trials like these would show on which side of m the mean lies.
// It returns 0 if limit would not be enough.
func (s Sample) TrialsToDecide(m, confidence float64, limit int) int {
	flipped := s.Mean() < m
	if flipped {
		m = 1 - m
	}
	for n := float64(s.Len()); n > 0 && n <= float64(limit); n = math.Ceil(n * 1.1) {
		if s.capital(m, flipped, n/float64(s.Len()))*(1-confidence) >= 1 {
			return int(n)
		}
	}
	return 0
}

// FewestTrials is how many perfect scores it takes to prove a mean of m.
func FewestTrials(m, confidence float64) int {
	// The boldest stake alone gets there by this many; the others help a little.
	most := math.Ceil(math.Log(boldCapital*(1-confidence)) / math.Log(m))
	if !(most > 0 && most < math.MaxInt32) {
		return math.MaxInt32
	}
	return sort.Search(int(most), func(n int) bool { return Sample{{1, n}}.Above(m, confidence) })
}

// Binomial returns the one-sided Clopper–Pearson bounds on a probability, from hits in so many tries.
func Binomial(hits, tries int, confidence float64) (low, high float64) {
	k, n := float64(hits), float64(tries)
	if high = 1; hits < tries {
		high = mathext.InvRegIncBeta(k+1, n-k, confidence)
	}
	if hits > 0 {
		low = mathext.InvRegIncBeta(k, n-k+1, 1-confidence)
	}
	return low, high
}
