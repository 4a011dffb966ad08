package spec

import (
	"math"

	"github.com/hopbar/hopbar/nets"
)

// A Kind is the question that a study asks.
type Kind string

// The kinds.
const (
	Size       Kind = "size"
	Recall     Kind = "recall"
	Limit      Kind = "limit"
	Sheet      Kind = "spec"
	Capacity   Kind = "capacity"
	Forgetting Kind = "forgetting"
)

// An Aim is the figure that a search must bring up to its target.
type Aim string

// The aims.
const (
	AimRecall      Aim = "recall"
	AimCapacity    Aim = "capacity"
	AimSpan        Aim = "span"
	AimRecognition Aim = "recognition_span"
)

// Study is what is asked, and how closely.
type Study struct {
	Kind        Kind
	Noise       float64
	NoiseModel  nets.Noise
	Target      float64
	Worst       float64 // the least recall of any one fixed pattern
	Yield       float64 // the fraction of chips that must each meet the target; zero for no such rule
	Tolerance   float64 // the fraction of wrong bits that still counts as recalled
	Confidence  float64 // zero for point estimates
	Chips, Cues int
	Budget      bool
	MaxLevels   int
	Aim         Aim
	Want        int // patterns
	WantedCut   float64

	// StudentBounds leaves out the allowance for skew and rare chips, as the results of revisions 1 and 2 did.
	StudentBounds bool

	Vary   string
	Ranges []Range // that the search may move along

	ByRecall, Fresh bool // capacity's criterion and sets

	Stream, Warmup, Ages, Transient int
}

// Searches reports whether the study looks for a level count or for limits.
func (s Study) Searches() bool { return s.Kind == Size || s.Kind == Limit || s.Kind == Sheet }

// Measures returns what each chip is tested for, as the kind of study that only does that.
func (s Study) Measures() Kind {
	switch {
	case !s.Searches():
		return s.Kind
	case s.Aim == AimSpan || s.Aim == AimRecognition:
		return Forgetting
	}
	return Kind(s.Aim)
}

// CuesForWorst returns the fewest cues that each pattern gets, where Worst applies. Its bound counts each chip once,
// so a pattern is cued on enough chips to expect 40 failures at the limit, or else on all.
func (s Study) CuesForWorst() int {
	const minCues, expectedFailures = 20, 40
	if s.Confidence == 0 {
		return minCues
	}
	return max(minCues, int(min(float64(s.Chips), math.Round(expectedFailures/(1-s.Worst)))))
}

// MaxTrials is the most chips that a study may have, and the most cues on one.
const MaxTrials = 1_000_000

// ConfidenceAfter returns the confidence at which a bound that assumes a fixed number of chips must be taken after
// so many. A search looks at its chips several times, so every look before the last is far stricter.
func (s Study) ConfidenceAfter(chips int) float64 {
	miss := 1 - s.Confidence
	if chips < s.Chips {
		miss /= 100
	}
	return 1 - miss
}

// HasBudget reports whether the study finds how much each non-ideality costs.
func (s Study) HasBudget() bool {
	return s.Budget && s.Kind != Limit && s.Kind != Capacity && s.Kind != Forgetting
}
