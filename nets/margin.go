package nets

import (
	"math"
	"math/bits"

	"github.com/hopbar/hopbar/internal/kernel"
)

const (
	// noiseWeight is what a cell's variance counts for beside a weight's square. A cue with a
	// fraction f of its bits wrong gives a field the variance 4f(1 − f)·Σw², so this suits f near 7%.
	noiseWeight = 4
	// stiffness is the second-order cost of a move, for each pattern that is short of the target.
	// It is under 1, because the move lifts some of those patterns past the target.
	stiffness = 0.9
	// heat is what annealing takes off the stiffness at first, so that moves which cost a little are taken too.
	heat = 0.3
	// leastDecay keeps the cost convex for a neuron whose margins are negative.
	leastDecay = 0.02
	// movesAcross is the most moves that it takes to cross a menu. On a longer one, moves skip candidates.
	movesAcross = 32
)

// A schedule is one round of annealing.
type schedule struct {
	hot, greedy int     // sweeps with heat, and then the most without
	friction    float32 // added to the stiffness, where a move also disturbs the other weights
}

// A rung is a candidate, with the moves to the candidates above and below it.
type rung struct {
	value, variance float32
	moves           [2]move // up, and down
}

// A move is the differences from one rung to another. At the end of a menu, they are zero.
type move struct {
	rungs                 int32
	value, variance, load float32
}

func newRungs(menu []Candidate) []rung {
	rungs, stride := make([]rung, len(menu)), 1+(len(menu)-2)/movesAcross
	for k, from := range menu {
		rungs[k] = rung{value: float32(from.Value), variance: float32(noiseWeight * from.Variance)}
		for direction, next := range [...]int{min(k+stride, len(menu)-1), max(k-stride, 0)} {
			to := menu[next]
			rungs[k].moves[direction] = move{
				rungs: int32(next - k), value: float32(to.Value - from.Value),
				variance: float32(noiseWeight * (to.Variance - from.Variance)), load: float32(to.Load - from.Load),
			}
		}
	}
	return rungs
}

// A group is the weights into a few neurons while they are trained. Each neuron is a problem of its own: pattern k's
// margin is x[i]·(w·x) over the norm of w, and the cost is the sum of the squared shortfalls from a target.
type group struct {
	*trainer
	isa         kernel.ISA
	first, size int // its neurons

	descent kernel.Descent
	margins []kernel.Margin // for each pattern
	moves   []kernel.Moves  // for each input
	taken   []uint32
	sums    kernel.MarginSums

	square    kernel.Group // of the norm, with the cells' variance
	target    kernel.Group
	gain      kernel.Group // the neurons' own factors of the attenuation
	loadPrice kernel.Group
}

func newGroup(t *trainer) *group {
	return &group{
		trainer: t, isa: kernel.Best(),
		margins: make([]kernel.Margin, t.padded), moves: make([]kernel.Moves, t.n), taken: make([]uint32, t.n),
	}
}

// load takes up the neurons from first on.
func (g *group) load(first int) {
	g.first, g.size = first, min(kernel.GroupSize, g.n-first)
	if g.size < kernel.GroupSize {
		clear(g.moves)
		clear(g.margins)
	}
	weights := g.effective.Blocks[0].matrix()
	for i := range g.size {
		g.square[i], g.gain[i] = float32(1e-12+float64(noiseWeight*g.floor)), float32(g.perOutput[first+i])
		self := weights.Row(first + i)[first+i]
		for k, p := range g.patterns {
			g.margins[k].Sign[i], g.margins[k].Field[i] = float32(p[first+i]), float32(g.fields[k*g.n+first+i])
		}
		g.square[i] -= float32(self * self)
	}
	for j := range g.moves {
		row, from := &g.moves[j].Weight, float32(g.perInput[j])
		for i, at := range g.at[j*g.n+first:][:g.size] {
			w, gain := float32(weights.Data[j*g.n+first+i]), from*g.gain[i]
			row[i] = w
			g.square[i] += float32(w*w) + float32(gain*gain*g.rungs[at].variance)
		}
	}
	g.isa.Shortfalls(&g.descent, g.margins, &g.sums) // for the mean margin
	g.aim(true, stiffness)
	for i := range g.size {
		g.loadPrice[i] = g.sums.Count[i] * g.square[i] / g.descent.Decay[i]
	}
	for j := range g.moves {
		for i, at := range g.at[j*g.n+first:][:g.size] {
			if j != first+i {
				g.offer(j, i, &g.rungs[at])
			} else {
				g.offer(j, i, new(rung))
			}
		}
	}
}

// save hands the fields that the group now expects back to the trainer.
func (g *group) save() {
	for k := range g.patterns {
		for i, field := range g.margins[k].Field[:g.size] {
			g.fields[k*g.n+g.first+i] = float64(field)
		}
	}
}

// offer sets the moves that are open to the weight from input j into the group's neuron i.
func (g *group) offer(j, i int, r *rung) {
	m, up, down := &g.moves[j], &r.moves[0], &r.moves[1]
	gain, price := float32(g.perInput[j])*g.gain[i], g.inputPrice[j]*g.loadPrice[i]
	m.Up[i], m.UpCost[i] = gain*up.value, float32(gain*gain*up.variance)+float32(price*up.load)
	m.Down[i], m.DownCost[i] = gain*down.value, float32(gain*gain*down.variance)+float32(price*down.load)
}

// aim sets the cost for one sweep.
func (g *group) aim(newTarget bool, stiffness float32) {
	d, patterns := &g.descent, float32(len(g.patterns))
	for i := range g.size {
		g.square[i] = max(g.square[i], 1e-12)
		norm := float32(math.Sqrt(float64(g.square[i])))
		if newTarget {
			g.target[i] = g.aboveMean + max(g.sums.Margin[i], 0)/patterns/norm
		}
		if d.Goal[i], d.Leak[i] = g.target[i]*norm, 0; g.goal.evenFields != 0 {
			d.Goal[i], d.Leak[i] = g.meanMargin, 1
		}
	}
	g.isa.Shortfalls(d, g.margins, &g.sums)
	for i := range g.size {
		// A larger weight raises the norm and so the goal. To first order, that is a penalty on its square.
		count := max(g.sums.Count[i], 1)
		d.Decay[i] = max((float32(d.Goal[i]*g.sums.Short[i])-g.sums.Squares[i])/g.square[i], leastDecay*count)
		if g.goal.evenFields != 0 {
			count, d.Decay[i] = patterns, g.goal.evenFields*patterns
		}
		d.Curvature[i] = d.Decay[i] + float32(count*stiffness)
	}
}

// anneal moves single weights to neighbouring candidates. At first it also takes
// moves that cost a little, to get out of shallow minima; then only those that gain.
func (g *group) anneal(s schedule) {
	for sweep := range s.hot + s.greedy {
		slack := heat * float32(max(s.hot-sweep, 0)) / float32(max(s.hot, 1))
		g.aim(sweep <= s.hot, stiffness+s.friction-slack)
		g.isa.Descend(&g.descent, g.margins, g.states, g.moves, g.taken)
		if !g.record() && sweep >= s.hot {
			return
		}
	}
}

// record follows the moves that a sweep took, and reports whether there were any.
func (g *group) record() (moved bool) {
	for j, taken := range g.taken {
		for ; taken != 0; taken &= taken - 1 {
			bit := bits.TrailingZeros32(taken)
			i := bit % kernel.GroupSize
			at, weight := &g.at[j*g.n+g.first+i], &g.moves[j].Weight[i]
			move, gain := &g.rungs[*at].moves[bit/kernel.GroupSize%2], float32(g.perInput[j])*g.gain[i]
			step := float32(gain * move.value)
			g.square[i] += float32(step*(2**weight+step)) + float32(gain*gain*move.variance)
			*at, *weight, moved = *at+move.rungs, *weight+step, true
			g.offer(j, i, &g.rungs[*at])
		}
	}
	return moved
}
