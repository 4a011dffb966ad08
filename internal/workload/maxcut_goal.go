package workload

import (
	"context"
	"math"
	"slices"
	"strconv"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/nets/maxcut"
)

// idealAnneals is how many anneals of ideal weights set the cut that is wanted, and the success to compare with.
const idealAnneals = 1000

// minIdealSuccess is the fraction of those anneals that must reach the default cut. With 50 successes, half of
// that fraction is 3.6 standard errors below it, so chips as good as ideal weights meet the default target.
const minIdealSuccess = 0.05

// leastTarget is the lowest default target. The default number of chips could not tell a lower one from zero.
const leastTarget = 0.01

// An idealKey holds all that those anneals depend on.
type idealKey struct {
	graph  *maxcut.Graph
	noise  float64
	sweeps int
}

// idealCuts returns the cuts that ideal weights end on. They do not follow the seed, so that chips of another seed,
// such as those that confirm a spec sheet, have the same goal.
func (m *maxCut) idealCuts(ctx context.Context) (stats.Sample, error) {
	key := idealKey{m.MaxCut.Graph, m.MaxCut.Noise, m.MaxCut.Sweeps}
	return m.Cache.idealCuts.Get(key, func() (sample stats.Sample, err error) {
		weights, networks := key.graph.Weights(), make([]maxcut.Network, max(m.Cores, 1))
		for k := range networks {
			if networks[k], err = maxcut.Fixed(weights); err != nil {
				return nil, err
			}
		}
		cuts := make([]float64, idealAnneals)
		err = parallel.For(ctx, len(cuts), m.Cores, func(_ context.Context, worker, k int) (err error) {
			cuts[k], err = m.anneal(networks[worker], 1, kernel.Key(0, uint64(k)), nil)
			return err
		})
		for _, cut := range cuts {
			sample.Add(cut, 1)
		}
		return sample, err
	})
}

// A cutGoal is what the anneals of a design are measured against.
type cutGoal struct {
	want, target float64      // the cut, and the chance with which an anneal must reach it
	ideal        stats.Sample // the cuts of ideal weights
}

// goal is empty if there is an error.
func (m *maxCut) goal(ctx context.Context) (cutGoal, error) {
	ideal, err := m.idealCuts(ctx)
	if err != nil {
		return cutGoal{}, err
	}
	g := cutGoal{m.Study.WantedCut, m.Study.Target, ideal}
	switch {
	case g.want != 0 || m.MaxCut.HasWant:
	case m.MaxCut.LegacyGoal:
		g.want = bestCut(ideal)
	default:
		g.want = findCutReachedBy(ideal, minIdealSuccess)
	}
	if !m.MaxCut.OwnTarget {
		g.target = max(m.success(ideal, g.want)/2, leastTarget)
	}
	return g, nil
}

// IsGoalReachable implements GoalChecker.
func (m *maxCut) IsGoalReachable(ctx context.Context) (bool, error) {
	goal, err := m.goal(ctx)
	return err == nil && meets(m.success(goal.ideal, goal.want), goal.target), err
}

// findCutReachedBy returns the largest cut that at least a fraction of the anneals reach.
func findCutReachedBy(cuts stats.Sample, fraction float64) float64 {
	remaining := int(math.Ceil(fraction * float64(cuts.Len())))
	for _, bin := range slices.Backward(cuts) {
		if remaining -= bin.Count; remaining <= 0 {
			return bin.Score
		}
	}
	return cuts[0].Score
}

// isReached reports whether a cut is at least want, or is printed as want. Printing may round a cut up.
func (m *maxCut) isReached(cut, want float64) bool {
	if m.MaxCut.Graph.Reaches(cut, want) {
		return true
	}
	printed, err := strconv.ParseFloat(cutText(cut), 64)
	return err == nil && printed == want && !m.MaxCut.LegacyGoal
}

func bestCut(cuts stats.Sample) float64 { return cuts[len(cuts)-1].Score }

// success returns the fraction of the cuts that reach want.
func (m *maxCut) success(cuts stats.Sample, want float64) float64 {
	return m.reached(cuts, want).Fraction()
}

func (m *maxCut) reached(cuts stats.Sample, want float64) Count {
	reached := Count{Tries: cuts.Len()}
	for _, bin := range cuts {
		if m.isReached(bin.Score, want) {
			reached.Hits += bin.Count
		}
	}
	return reached
}
