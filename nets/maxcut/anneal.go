package maxcut

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// A Network reads one neuron at a time, while the states change one at a time.
type Network interface {
	// Start sets all states.
	Start(state nets.Pattern) error
	// Sign returns what nets.Decide makes of one neuron's field plus added. Each
	// call is a read, with noise of its own if the network has any.
	Sign(neuron int, added float64) (int8, error)
	// Flip inverts one neuron's state.
	Flip(neuron int)
	// Size is the number of neurons.
	Size() int
}

// Fixed returns the network of a copy of dense weights. Use one for each goroutine.
func Fixed(w *nets.Weights) (Network, error) {
	if err := w.Validate(); err != nil {
		return nil, err
	}
	n, block := w.Size(), w.Blocks[0]
	if inputs, _ := w.Dims(); inputs != n || len(w.Blocks) != 1 || len(block.Values) != n*n ||
		!slices.IsSorted(block.In) || !slices.IsSorted(block.Out) {
		return nil, errors.New("annealing needs one square block of weights, with its neurons in order")
	}
	return &fixed{
		Weights: w.Clone(), isa: kernel.Best(), tie: w.Tie(), fields: make([]float64, n),
		sparseRows: listSparseRows(block.Values, n),
	}, nil
}

// A sparseEntry is a non-zero weight in a row.
type sparseEntry struct {
	column int
	weight float64
}

// listSparseRows returns the non-zero entries of each row of an n × n matrix. It returns nil if more than 1/16 of
// them are non-zero, where the vector kernel is faster.
func listSparseRows(values []float64, n int) [][]sparseEntry {
	rows, entryCount := make([][]sparseEntry, n), 0
	for i := range rows {
		for column, weight := range values[i*n:][:n] {
			if weight != 0 {
				rows[i] = append(rows[i], sparseEntry{column, weight})
			}
		}
		if entryCount += len(rows[i]); entryCount > len(values)/16 {
			return nil
		}
	}
	return rows
}

// fixed keeps every field up to date, so that a read costs nothing and a flip costs one row.
type fixed struct {
	*nets.Weights
	isa            kernel.ISA
	tie            float64
	fields, states []float64
	sparseRows     [][]sparseEntry // nil for dense weights
}

func (f *fixed) Start(state nets.Pattern) error {
	if err := state.Validate(len(f.fields)); err != nil {
		return err
	}
	f.states = state.Floats(f.states)
	if f.sparseRows == nil || f.Bias != nil {
		return f.Fields(f.fields, f.states)
	}
	clear(f.fields)
	for neuron, s := range f.states {
		f.addSparseRow(neuron, s)
	}
	return nil
}

// addSparseRow adds a neuron's weights, times factor, to the fields.
func (f *fixed) addSparseRow(neuron int, factor float64) {
	for _, entry := range f.sparseRows[neuron] {
		f.fields[entry.column] += factor * entry.weight
	}
}

func (f *fixed) Sign(neuron int, added float64) (int8, error) {
	if uint(neuron) >= uint(len(f.states)) {
		return 0, fmt.Errorf("neuron %d of %d cannot be read, or the states have not been set", neuron, len(f.fields))
	}
	return nets.Decide(f.fields[neuron]+added, f.tie), nil
}

func (f *fixed) Flip(neuron int) {
	n := len(f.states)
	if uint(neuron) >= uint(n) {
		return
	}
	f.states[neuron] = -f.states[neuron]
	if change := 2 * f.states[neuron]; f.sparseRows != nil {
		f.addSparseRow(neuron, change)
	} else {
		f.isa.Axpy(change, f.Blocks[0].Values[neuron*n:][:n], f.fields)
	}
}

// sweep is the function sweep without a call for each turn, which would cost more than the turn.
func (f *fixed) sweep(state nets.Pattern, added []float64) {
	for i := f.nextFlip(state, added, 0); i < len(state); i = f.nextFlip(state, added, i+1) {
		state[i] = -state[i]
		f.Flip(i)
	}
}

// nextFlip returns the first neuron from i on that would change its state, or the number of neurons.
func (f *fixed) nextFlip(state nets.Pattern, added []float64, i int) int {
	fields, added, tie := f.fields[:len(state)], added[:len(state)], f.tie
	for uint(i) < uint(len(state)) && nets.Decide(fields[i]+added[i], tie) == state[i] {
		i++
	}
	return i
}

// noiseBits is the resolution of the noise source. Picking from a table is several times faster than
// drawing a normal number, and a neuron's turn has little else to do.
const noiseBits = 10

// An Annealer runs a network from random states while the noise on its fields falls to zero.
// It never changes, so goroutines may share one.
type Annealer struct {
	sweeps    int
	quantiles [1 << noiseBits]float64 // of a unit normal, equally likely
}

// NewAnnealer returns an annealer that gives each neuron a turn in each of that many sweeps.
func NewAnnealer(sweeps int) (*Annealer, error) {
	if sweeps < 1 {
		return nil, fmt.Errorf("an anneal needs at least one sweep, not %d", sweeps)
	}
	a := &Annealer{sweeps: sweeps}
	for k := range a.quantiles {
		a.quantiles[k] = math.Sqrt2 * math.Erfinv(float64(2*k+1)/float64(len(a.quantiles))-1)
	}
	return a, nil
}

// Anneal returns the states after the last sweep. In each sweep the neurons take their turns in order,
// and each takes the sign of its field plus normal noise. In sweep k of K, counted from 1, the standard
// deviation of that noise is noise·(1 − k/K), in the unit of the network's fields.
//
// If visit is not nil, it is called after each sweep, and must not keep the states.
func (a *Annealer) Anneal(
	n Network, noise float64, rng *rand.Rand, visit func(state nets.Pattern),
) (nets.Pattern, error) {
	if n == nil || rng == nil || a.sweeps < 1 {
		return nil, errors.New("an anneal needs a network, random numbers, and an annealer from NewAnnealer")
	}
	if !(noise >= 0 && noise <= math.MaxFloat64) {
		return nil, fmt.Errorf("the noise is %g; it must be finite and not negative", noise)
	}
	state := nets.Random(rng, 1, n.Size())[0]
	if err := n.Start(state); err != nil {
		return nil, err
	}
	stream, added := kernel.Stream(rng.Uint64()), make([]float64, len(state))
	for k := 1; k <= a.sweeps; k++ {
		stream = a.draw(added, noise*(1-float64(k)/float64(a.sweeps)), stream)
		if f, ok := n.(*fixed); ok {
			f.sweep(state, added)
		} else if err := sweep(n, state, added); err != nil {
			return nil, err
		}
		if visit != nil {
			visit(state)
		}
	}
	return state, nil
}

// draw fills noise with the standard deviation sd, and returns the stream after that.
func (a *Annealer) draw(noise []float64, sd float64, stream kernel.Stream) kernel.Stream {
	for i := range noise {
		noise[i] = sd * a.quantiles[stream.Uint64()>>(64-noiseBits)]
	}
	return stream
}

// sweep gives each neuron a turn, in which it takes the sign of its field plus what is added.
func sweep(n Network, state nets.Pattern, added []float64) error {
	for i, old := range state {
		next, err := n.Sign(i, added[i])
		if err != nil {
			return err
		}
		if next != old {
			state[i] = next
			n.Flip(i)
		}
	}
	return nil
}
