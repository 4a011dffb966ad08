package verify

import (
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets"
)

// A Recall is a cue that a memory runs in a loop.
type Recall struct {
	Stored      []nets.Pattern
	Cue, Target nets.Pattern
	Period      float64 // of the clock, seconds
}

// A path is hopbar's own recall by synchronous steps, without read noise.
type path struct {
	chip   *crossbar.Chip
	reader *crossbar.Reader
	states []nets.Pattern // the cue, and the state after each step
	spent  time.Duration
	// settled is the fraction of each tile's column currents that a read sees; nil if reads settle at once.
	settled [][]float64
	// compensation is the gain that drift compensation gives each tile's columns.
	compensation [][]float64
}

// reader reads the memory as a deck does: without read noise.
func (s Sample) reader() (*crossbar.Reader, error) {
	r, err := new(crossbar.Solver).Reader(s.Chip, s.Recall.Stored)
	if err == nil {
		r.Quiet()
	}
	return r, err
}

func (s Sample) path() (p *path, err error) {
	start := time.Now()
	p = &path{chip: s.Chip}
	if p.reader, err = s.reader(); err != nil {
		return nil, err
	}
	p.compensation = make([][]float64, len(s.Chip.Tiles))
	for t := range p.compensation {
		if p.compensation[t], err = s.Chip.CompensationGains(t); err != nil {
			return nil, err
		}
	}
	p.states, err = new(nets.Recaller).Trajectory(p.reader, s.Recall.Cue)
	p.spent = time.Since(start)
	for t := 0; t < len(s.Chip.Tiles) && s.Chip.Timing.Active(); t++ {
		tile := s.Chip.Tile(t)
		tile.Wires = s.Chip.Wires
		p.settled = append(p.settled, s.Chip.Timing.ColumnGains(tile, s.Chip.Loop, s.Chip.VRead))
	}
	return p, err
}

func (p *path) steps() int { return len(p.states) - 1 }

// describe puts how the recall went, and its smallest margin, in the report.
func (p *path) describe(r *Report, target nets.Pattern) error {
	last := p.steps()
	rested := slices.Equal(p.states[last], p.states[last-1])
	r.setRecall(rested && slices.Equal(p.states[last], target), units.Count(last, "step"))
	least, err := margin(p.reader, nets.States(p.states...))
	r.Margin = &least
	return err
}

func (r *Report) setRecall(recalled bool, took string) {
	if r.Recalled, r.Recall = &recalled, "recalls its pattern in "+took; !recalled {
		r.Recall = "does not recall its pattern"
	}
}

// margin returns the smallest distance from zero of any field of the states (reads × neurons), in amperes.
func margin(m nets.Memory, states []float64) (float64, error) {
	fields := make([]float64, len(states))
	err := m.Fields(fields, states)
	least := math.Inf(1)
	for _, h := range fields {
		least = min(least, math.Abs(h))
	}
	return least, err
}

// mix turns a tile's column currents into its outputs, before the ADC. It also returns the sum of the gains' sizes.
func (p *path) mix(t int, columns []float64) (outputs []float64, gain float64) {
	own, reference := p.chip.Gains()
	columns = floats.MulTo(make([]float64, len(columns)), columns, p.compensation[t])
	outputs, gain = make([]float64, len(p.chip.Tiles[t].Outputs)), math.Abs(reference)
	for o := range outputs {
		outputs[o] = reference * columns[len(columns)-1]
		for k, g := range own {
			outputs[o] += g * columns[o*len(own)+k]
		}
	}
	for _, g := range own {
		gain += math.Abs(g)
	}
	return outputs, gain * floats.Max(p.compensation[t])
}

// decide returns the states that one read of every tile gives, with each current pushed by that many times its slack
// in the direction that raises the field.
func (p *path) decide(tiles map[int]measurement, read int, push float64) nets.Pattern {
	fields := make([]float64, len(p.states[0]))
	copy(fields, p.chip.Offsets)
	for t, place := range p.chip.Tiles {
		columns := tiles[t].currents.RawRowView(read)
		if p.settled != nil {
			columns = floats.MulTo(make([]float64, len(columns)), columns, p.settled[t])
		}
		outputs, gain := p.mix(t, columns)
		for o := range outputs {
			outputs[o] += push * gain * tiles[t].slack[read]
		}
		p.reader.ADC.Convert(outputs)
		for o, neuron := range place.Outputs {
			fields[neuron] += outputs[o]
		}
	}
	states := make(nets.Pattern, len(fields))
	for i, h := range fields {
		states[i] = nets.Decide(h, p.chip.Tie())
	}
	return states
}

const tooClose = "decisions that lie within ngspice's rounding of a tie"

// compareStep checks the states that ngspice reached in a step. One that differs from ours fails the check, unless
// the currents' slack leaves it open.
func (p *path) compareStep(r *Report, f *finding, tiles map[int]measurement, read, step int, theirs nets.Pattern) {
	if slices.Equal(theirs, p.states[step+1]) {
		return
	}
	low, high := p.decide(tiles, read, -1), p.decide(tiles, read, 1)
	for i, ours := range p.states[step+1] {
		switch {
		case theirs[i] == ours:
		case low[i] != high[i]:
			r.leaveOut(tooClose)
		case f.mismatch == "":
			f.mismatch = fmt.Sprintf("neuron %d differs after step %d", i, step+1)
		}
	}
}
