package workload

import (
	"strconv"
	"testing"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets/maxcut"
)

func TestPrintedCutIsReached(t *testing.T) {
	rng := kernel.Rand(1)
	for _, scale := range []float64{1e-9, 1, 1e3, 1e13} {
		for range 50 {
			cut := scale * rng.Float64()
			m := newMaxCut(appHardware(smallGraph(1), func(d *spec.Design) {
				d.MaxCut.Graph = made(maxcut.New(2, []maxcut.Edge{{I: 0, J: 1, Weight: cut}}))
			}))
			for _, text := range []string{cutText(cut), strconv.FormatFloat(cut, 'g', -1, 64)} {
				want, _, err := units.None.Parse(text)
				if err != nil || !m.isReached(cut, want) || m.isReached(cut*(1-2e-9), want) {
					t.Fatalf("a cut of %v against study.want = %s: error %v", cut, text, err)
				}
			}
		}
	}
}

func TestLargeIntegerCutsAreDistinct(t *testing.T) {
	m := newMaxCut(appHardware(smallGraph(1), nil))
	if m.isReached(123456789999, 123456790000) {
		t.Error("a cut reaches the next integer")
	}
}

// On a toroidal grid with weights of ±1, the best of 1,000 anneals is rarely repeated.
func TestIdealCellsMeetTheDefaultGoalOfALargeGraph(t *testing.T) {
	const side = 16
	var edges []maxcut.Edge
	rng := kernel.Rand(1)
	for node := range side * side {
		for _, neighbour := range []int{node/side*side + (node+1)%side, (node + side) % (side * side)} {
			edges = append(edges, maxcut.Edge{I: node, J: neighbour, Weight: float64(2*rng.IntN(2) - 1)})
		}
	}
	h := appHardware(smallGraph(1), func(d *spec.Design) {
		d.MaxCut.Graph, d.MaxCut.Sweeps = made(maxcut.New(side*side, edges)), 10
		d.Device.Count, d.Study.Chips, d.Array.TileRows, d.Array.TileCols = 2, 200, 64, 64
	})
	m := newMaxCut(h)
	goal := made(m.goal(t.Context()))
	if success := m.success(goal.ideal, bestCut(goal.ideal)); success >= leastTarget {
		t.Fatalf("the graph is too easy for this test: ideal weights repeat their best cut in %g of anneals", success)
	}
	if m.success(goal.ideal, goal.want) < minIdealSuccess || m.success(goal.ideal, goal.want+1) >= minIdealSuccess {
		t.Errorf("the default cut %g is not the largest that %g of the ideal anneals reach", goal.want, minIdealSuccess)
	}
	if score := m.Rate(trials(t, h, m)).Score.Bounds(); score.Low < goal.target {
		t.Errorf("two ideal levels score %+v against a target of %g", score, goal.target)
	}
}
