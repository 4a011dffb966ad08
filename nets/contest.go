package nets

import (
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/kernel"
)

const (
	// A contest takes up to contestChips sample chips, with about contestCues cues on each.
	contestChips, contestCues = 4, 96
	// clearLead is the factor by which one step's wrong bits must be fewer, to make a contest needless.
	clearLead = 1.25
	// forContestCues is the parent key of those cues, which no study draws.
	forContestCues = 0x636f6e74657374
)

// An entry makes a programming when it is first needed.
type entry func() (Programming, error)

// A contest compares programmings of one network, on cues and chips of its own.
type contest struct {
	*Training
	hardware *Hardware
	recaller Recaller
}

func newContest(t *Training, h *Hardware) *contest { return &contest{Training: t, hardware: h} }

// cues returns those of one chip. Cue k comes from pattern k modulo their number.
func (c *contest) cues(chip int) []Pattern {
	rng, count := kernel.Rand(kernel.Key(forContestCues, uint64(chip))), len(c.Patterns)
	cues := make([]Pattern, max(contestCues/count, 1)*count)
	for k := range cues {
		cues[k] = Flip.Cue(rng, c.Patterns[k%count], c.Noise)
	}
	return cues
}

// wrongBits counts the neurons that are wrong after one step from each cue.
func (c *contest) wrongBits(m Memory, cues []Pattern) (wrong float64, err error) {
	fields, err := c.recaller.Signs(m, cues)
	n, tie := m.Size(), m.Tie()
	for k := 0; k < len(cues) && err == nil; k++ {
		wrong += float64(n - c.Patterns[k%len(c.Patterns)].Kept(fields[k*n:], tie))
	}
	return wrong, err
}

// clearlyBeats reports whether one step of the weights leaves no wrong bit, or far fewer than the rounded
// rival does. That is tried on ideal cells and wires first, which costs no solve and can only flatter it.
func (c *contest) clearlyBeats(w *Weights, rival entry) (bool, error) {
	cues := c.cues(contestChips)
	own, err := c.wrongBits(w, cues)
	if own == 0 || err != nil {
		return true, err
	}
	lasting, err := c.wrongBits(w, c.Patterns)
	if err != nil {
		return false, err
	}
	enough := float64(clearLead*own) + float64(3*math.Sqrt(own))
	if lasting > 0 {
		enough *= 2 // a bit that no later step can correct costs more than the others
	}
	p, err := rival()
	if err != nil {
		return false, err
	}
	theirs, err := c.wrongBits(c.hardware.Ladder.Weights(c.hardware.Shape, p.Codes), cues)
	if theirs > enough || err != nil || c.hardware.Solve == nil && c.hardware.Menu == nil {
		return theirs > enough, err
	}
	chip, err := c.hardware.Sample(p, contestChips)
	if err != nil {
		return false, err
	}
	theirs, err = c.wrongBits(chip, cues)
	return theirs > enough, err
}

// failures counts the cues that a sample chip does not recall.
func (c *contest) failures(e entry, chip int, cues []Pattern) (failed float64, err error) {
	p, err := e()
	if err != nil {
		return 0, err
	}
	memory, err := c.hardware.Sample(p, chip)
	if err != nil {
		return 0, err
	}
	results, err := c.recall(memory, cues)
	for k, result := range results {
		if !result.Recalls(c.Patterns[k%len(c.Patterns)]) {
			failed++
		}
	}
	return failed, err
}

func (c *contest) recall(m Memory, cues []Pattern) ([]Result, error) {
	if c.Asynchronous {
		return c.recaller.Asynchronous(m, cues, kernel.Rand(forContestCues))
	}
	return c.recaller.Synchronous(m, cues)
}

// winner returns the entry that recalls the most cues, or the earliest of several.
// It stops at one that has no failures, and drops those that fall far behind.
func (c *contest) winner(entries ...entry) (Programming, error) {
	type score struct {
		entry
		failed float64
	}
	scores := make([]score, len(entries))
	for k, e := range entries {
		scores[k].entry = e
	}
	leader := scores[0]
	for chip := 0; chip < contestChips && len(scores) > 1; chip++ {
		cues := c.cues(chip)
		for k := range scores {
			failed, err := c.failures(scores[k].entry, chip, cues)
			if err != nil {
				return Programming{}, err
			}
			if scores[k].failed += failed; scores[k].failed == 0 {
				return scores[k].entry()
			}
		}
		leader = slices.MinFunc(scores, func(a, b score) int { return int(a.failed - b.failed) })
		scores = slices.DeleteFunc(scores, func(s score) bool {
			return s.failed-leader.failed > 2*math.Sqrt(s.failed+leader.failed)
		})
	}
	return leader.entry()
}
