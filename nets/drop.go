package nets

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/internal/kernel"
)

const (
	// hotSolves are followed by annealing. After later ones, weights move only where that gains.
	hotSolves = 3
	// settled is the surprise under which a solve only confirms the programming.
	settled = 0.03
	// diverged is the surprise from which no move is worth making unless it can be solved again.
	diverged = 0.15
)

// cancelDrop solves the wires and adjusts the weights to what it found, until a solve confirms them.
// If none does, because the IR drop is heavy, it returns the programming that had the best margins.
func (t *trainer) cancelDrop() (Codes, error) {
	var (
		best      Codes
		effective *Weights
		least     = math.Inf(1)
	)
	for solves := 1; ; solves++ {
		expected := t.fields
		if err := t.solve(); err != nil {
			return nil, err
		}
		surprise, last := t.surprise(expected), solves == t.maxSolves
		// The further the solve was from what was expected, the more carefully weights move.
		s := schedule{greedy: 3, friction: float32(0.1 + float64(t.damping*surprise))}
		if surprise > settled {
			risk := t.risk()
			if best == nil || risk < least {
				best, effective, least = t.codes(), t.effective, risk
			}
			if last && (risk > least || surprise > diverged) {
				t.effective = effective
				return best, nil
			}
			if solves <= hotSolves && !last {
				s.hot = 5
			}
		}
		if t.anneal(s); last || surprise <= settled {
			return t.codes(), nil
		}
	}
}

// solve finds what the wires leave of the present programming.
func (t *trainer) solve() (err error) {
	if t.effective, err = t.choices.Solve(t.codes()); err != nil {
		return err
	}
	if t.perInput, t.perOutput, err = Attenuation(t.nominal(), t.effective); err != nil {
		return err
	}
	// IR drop harms by weakening some rows more than others, and current causes it. So training
	// penalises load in proportion to how much the rows differ, and most on the weakest rows.
	logs := make([]float64, t.n)
	for j, factor := range t.perInput {
		logs[j] = math.Log(factor)
	}
	disparity := kernel.Snap(stat.PopStdDev(logs, nil))
	for j, factor := range t.perInput {
		t.inputPrice[j] = float32(disparity / factor / float64(t.n))
	}
	t.fields = t.patternFields()
	return nil
}

// surprise is the root mean square of how far the fields are from
// those expected, as a fraction of each neuron's fields and at its best scale.
func (t *trainer) surprise(expected []float64) float64 {
	sum := 0.0
	for i := range t.n {
		var cross, found, foreseen float64
		for k := i; k < len(expected); k += t.n {
			got, want := t.fields[k], expected[k]
			cross, found, foreseen = cross+float64(got*want), found+float64(got*got), foreseen+float64(want*want)
		}
		if found*foreseen > 0 {
			sum += 1 - cross*math.Abs(cross)/(found*foreseen)
		}
	}
	return math.Sqrt(max(sum, 0) / float64(t.n))
}

// risk is Chernoff's bound on the bits of the patterns that one step gets wrong,
// from the nearly clean states in which a recall ends. The worst margins decide it.
func (t *trainer) risk() float64 {
	const sharpness = 8 // (1 − 2f)² / (8f(1 − f)), where a fraction f = 1.5% of the bits is wrong
	squares := make([]float64, t.n)
	for j := range t.n {
		for i, w := range t.effective.Blocks[0].matrix().Row(j) {
			gain := t.perInput[j] * t.perOutput[i]
			squares[i] += float64(w*w) + float64(gain*gain*float64(t.rungs[t.at[j*t.n+i]].variance))
		}
	}
	exponents := make([]float64, len(t.fields))
	for k, p := range t.patterns {
		for i, state := range p {
			if margin := float64(state) * t.fields[k*t.n+i]; margin > 0 {
				exponents[k*t.n+i] = -sharpness * margin * margin / squares[i]
			}
		}
	}
	kernel.Best().Exp(exponents)
	return kernel.SumInOrder(exponents)
}
