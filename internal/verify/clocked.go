package verify

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/netlist"
	"github.com/hopbar/hopbar/netlist/ngspice"
	"github.com/hopbar/hopbar/nets"
)

// longestLoop is the estimated seconds for which ngspice runs a clocked loop by itself. Past that it checks the read
// of each step, in pieces.
const longestLoop = 10

func (s Sample) clock(p *path) netlist.Clock {
	return netlist.Clock{Period: s.Recall.Period, Steps: p.steps()}
}

func (s Sample) writeClocked(w io.Writer, p *path) error {
	return s.Clocked(w, p.chip, p.reader.ADC, s.Recall.Cue, s.clock(p))
}

func (s Sample) checkClocked(ctx context.Context, r Report, p *path, o Options) (Report, error) {
	neurons := len(s.Recall.Cue)
	seconds := loopSeconds(p.chip, neurons, 60*p.steps())
	noise, fieldNoise := p.loopNoise()
	tooNoisy := fieldNoise > loosestGate*p.chip.Unit()
	if _, pieces := netlist.PiecesNumber(o.Deck); pieces ||
		!o.Whole && (seconds > longestLoop || tooNoisy || s.Chip.Timing.Active()) {
		if edit := s.loopEditor(p, o); o.Deck == nil || edit != nil {
			r.leaveOut("the amplifiers, comparators and hold stages, which --whole runs as one loop")
			return s.checkReads(ctx, r, p, o, edit)
		}
	}
	if tooNoisy {
		r.Status, r.Reason = NotRun, tooLoose(fieldNoise/p.chip.Unit())
		return r, nil
	}
	if _, slowest := s.Chip.Settling(); slowest.Time > s.Recall.Period {
		r.Status, r.Reason = NotRun, "a read does not settle within t_read, so a whole loop depends on the read "+
			"before it, where hopbar takes the worst; check it without --whole"
		return r, nil
	}
	c := clockedCheck{path: p, clock: s.clock(p), fieldNoise: fieldNoise, report: &r}
	if err := c.solve(noise); err != nil {
		return r, err
	}
	j := loopJob(o, seconds, func(w io.Writer) error { return s.writeClocked(w, p) })
	j.compare, r.Method = c.compare, Whole
	f, err := r.simulate(ctx, []job{j}, o)
	if err != nil {
		return r.stopped(err)
	}
	r.conclude(f)
	return r, nil
}

func (s Sample) loopEditor(p *path, o Options) *editor {
	return newEditor(o, func(deck *bytes.Buffer) error { return s.writeClocked(deck, p) })
}

// A clockedCheck compares every step's states, their fields, and the tiles' outputs before an ADC.
type clockedCheck struct {
	*path
	clock      netlist.Clock
	fieldNoise float64
	report     *Report
	tiles      map[int]measurement // our own currents for each state, with ngspice's slack
	fields     []float64           // states × neurons
}

func (c *clockedCheck) solve(noise []float64) (err error) {
	var solver crossbar.Solver
	array := Array{Chip: c.chip, Inputs: mat.NewDense(len(c.states), len(c.states[0]), nets.States(c.states...))}
	c.tiles = map[int]measurement{}
	unsettled := 0.0
	for t := range c.chip.Tiles {
		d := array.Tile(t)
		currents, err := solver.Read(d.Tile, d.Volts)
		if err != nil {
			return err
		}
		slack := scales(d, currents)
		floats.Scale(nonlinearGate, slack)
		floats.AddConst(noise[t], slack)
		if c.chip.Timing.Active() {
			// Each simulator's amplifiers may still be that far from the largest current.
			left := 2 * crossbar.SettledWithin * peakOf(currents)
			floats.AddConst(left, slack)
			unsettled = max(unsettled, left)
		}
		c.tiles[t] = measurement{currents, slack}
	}
	_, unsettled = c.sumNoise(func(int) float64 { return unsettled })
	c.fieldNoise += unsettled
	c.fields, err = new(nets.Recaller).Fields(c.reader, c.states)
	return err
}

func (c *clockedCheck) compare(plot *ngspice.Plot) (finding, error) {
	f, n := finding{tiles: len(c.tiles), ours: c.spent}, len(c.states[0])
	times, fields, err := transient(plot, n, c.clock.Settled(c.steps()), netlist.Field)
	if err != nil {
		return f, err
	}
	states, err := plot.Matrix(n, netlist.State)
	if err != nil {
		return f, err
	}
	// The time points at which ngspice holds each of our states. Once it has left our path, none is comparable.
	var points []int
	for step := range c.states {
		k, _ := slices.BinarySearch(times, c.clock.Settled(step))
		k = min(k, len(times)-1)
		theirs := make(nets.Pattern, n)
		for i := range theirs {
			theirs[i] = nets.Decide(states.At(k, i), 0)
		}
		if step > 0 {
			c.report.StepsChecked = step
			if c.compareStep(c.report, &f, c.tiles, step-1, step-1, theirs); !slices.Equal(theirs, c.states[step]) {
				break
			}
		}
		points = append(points, k)
	}
	want, seen := mat.NewDense(len(points), n, c.fields[:len(points)*n]), pick(fields, points, 1/c.chip.Loop.Feedback)
	steps := make([]float64, len(points))
	for step := range steps {
		steps[step] = float64(step)
	}
	if c.reader.ADC.Step != 0 {
		if err := c.compareUnrounded(&f, plot, points); err != nil {
			return f, err
		}
	}
	if c.reader.ADC.Step == 0 || !c.nearAStep(len(points)) {
		f.compareWaves(want, seen, c.chip.Unit(), nonlinearGate, c.fieldNoise,
			func(step, i int) string { return fmt.Sprintf("neuron %d, step %d", i, step) })
	}
	f.waves = waves("Step", "Field (µA)", steps, want, seen, 1e6)
	return f, nil
}

// compareUnrounded checks the tiles' outputs before the ADC, whose rounding would hide a wrong cell.
func (c *clockedCheck) compareUnrounded(f *finding, plot *ngspice.Plot, points []int) error {
	for t, place := range c.chip.Tiles {
		volts, err := plot.Matrix(len(place.Outputs), func(o int) string { return netlist.Unrounded(t, o) })
		if err != nil {
			return err
		}
		ours, noise := mat.NewDense(len(points), len(place.Outputs), nil), 0.0
		for step := range points {
			outputs, gain := c.mix(t, c.tiles[t].currents.RawRowView(step))
			ours.SetRow(step, outputs)
			noise = max(noise, gain*c.tiles[t].slack[step])
		}
		var tile finding
		tile.compareWaves(ours, pick(volts, points, c.reader.ADC.Step), c.chip.Unit(), 0, noise,
			func(step, o int) string { return fmt.Sprintf("tile %d, output %d before the ADC, step %d", t, o, step) })
		if tile.fails() {
			tile.wrong = []int{t}
		}
		f.add(tile)
	}
	return nil
}

// nearAStep reports whether the ADC could round some output either way within ngspice's slack.
func (c *clockedCheck) nearAStep(steps int) bool {
	for t, m := range c.tiles {
		for step := range steps {
			low, gain := c.mix(t, m.currents.RawRowView(step))
			high := slices.Clone(low)
			floats.AddConst(-gain*m.slack[step], low)
			floats.AddConst(gain*m.slack[step], high)
			c.reader.ADC.Convert(low)
			if c.reader.ADC.Convert(high); !slices.Equal(low, high) {
				return true
			}
		}
	}
	return false
}

// pick returns some rows of a matrix, times a factor.
func pick(m *mat.Dense, rows []int, factor float64) *mat.Dense {
	picked := mat.NewDense(len(rows), m.RawMatrix().Cols, nil)
	for k, row := range rows {
		floats.ScaleTo(picked.RawRowView(k), factor, m.RawRowView(row))
	}
	return picked
}
