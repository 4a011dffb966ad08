package workload

import "github.com/hopbar/hopbar/internal/stats"

// A Tally is what some chips did. It holds only counts, so tallies add up the same in any order.
// Its JSON is part of the journal's format.
type Tally struct {
	Chips  int          `json:"chips"`
	Passed Count        `json:"passed,omitzero"`  // chips that met the goal on their own
	Scores stats.Sample `json:"recall,omitempty"` // each chip's score, if that is a fraction
	Steps  Count        `json:"steps,omitzero"`   // that the tasks took, and how many tasks there were

	Verdicts ChipVerdicts `json:"verdicts,omitzero"` // where a chip's own score is only a sample
	Plan     string       `json:"plan,omitempty"`    // see BindPlan; Merge leaves it as it is

	// A workload may number further counts and samples as it likes.
	Counts  []Count        `json:"patterns,omitempty"`
	Samples []stats.Sample `json:"held,omitempty"`

	memoryTally
	rowTally
}

// A Count is successes among tries.
type Count struct {
	Hits  int `json:"hits"`
	Tries int `json:"tries"`
}

// Add records one try.
func (c *Count) Add(hit bool) {
	if c.Tries++; hit {
		c.Hits++
	}
}

func (c *Count) merge(other Count) { c.Hits, c.Tries = c.Hits+other.Hits, c.Tries+other.Tries }

// Fraction returns the hits for each try, or 0 if there was none.
func (c Count) Fraction() float64 { return float64(c.Hits) / float64(max(c.Tries, 1)) }

// Merge adds the chips of another tally.
func (t *Tally) Merge(other *Tally) {
	t.Chips += other.Chips
	t.Passed.merge(other.Passed)
	t.Verdicts.merge(other.Verdicts)
	t.Scores.Merge(other.Scores)
	t.Steps.merge(other.Steps)
	mergeEach(&t.Counts, other.Counts, (*Count).merge)
	mergeEach(&t.Samples, other.Samples, (*stats.Sample).Merge)
	t.merge(&other.memoryTally)
	t.mergeRows(&other.rowTally)
}

// memoryTally is what only associative memories count.
type memoryTally struct {
	Settling stats.Sample `json:"settling,omitempty"` // of each continuous recall, in time constants
	Rested   Count        `json:"rested,omitzero"`
	Dropped  stats.Sample `json:"dropped,omitempty"` // each chip's fraction of connections that reduce left out
	Capacity stats.Sample `json:"capacity,omitempty"`

	// Of random patterns that were never stored:
	Stable Count `json:"stable,omitzero"`
	Kept   Count `json:"kept,omitzero"` // neurons that keep their state

	// For each age in a stream:
	Recognised []stats.Sample `json:"recognised,omitempty"`
	Recalled   []Count        `json:"mended,omitempty"` // from noisy cues
}

func (t *memoryTally) merge(other *memoryTally) {
	t.Settling.Merge(other.Settling)
	t.Rested.merge(other.Rested)
	t.Dropped.Merge(other.Dropped)
	t.Capacity.Merge(other.Capacity)
	t.Stable.merge(other.Stable)
	t.Kept.merge(other.Kept)
	mergeEach(&t.Recognised, other.Recognised, (*stats.Sample).Merge)
	mergeEach(&t.Recalled, other.Recalled, (*Count).merge)
}

func mergeEach[T stats.Sample | Count | int](into *[]T, from []T, merge func(*T, T)) {
	grow(into, len(from))
	for i := range from {
		merge(&(*into)[i], from[i])
	}
}

func grow[T stats.Sample | Count | int](list *[]T, n int) {
	*list = append(*list, make([]T, max(n-len(*list), 0))...)
}
