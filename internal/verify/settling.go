package verify

import (
	"context"
	"fmt"
	"io"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/netlist"
	"github.com/hopbar/hopbar/netlist/ngspice"
)

const (
	// settlingGate is the fraction by which ngspice's settling time may exceed ours.
	settlingGate = 0.05
	// settlingSeconds is the estimated time for which ngspice runs a whole tile's transient. A wider tile is
	// narrowed to stripColumns around its slowest column.
	settlingSeconds = 1
	stripColumns    = 6
)

// A Settling is the time that the slowest amplifier takes to settle, by both simulators.
type Settling struct {
	Ours   float64 `json:"hopbar"`  // seconds
	Theirs float64 `json:"ngspice"` // seconds
	Where  string  `json:"where"`
}

// String says it in words.
func (s Settling) String() string {
	return fmt.Sprintf("%s by hopbar and %s by ngspice, at %s",
		units.Second.Format(s.Ours), units.Second.Format(s.Theirs), s.Where)
}

func transientSeconds(s shape) float64 {
	seconds := startUp + s.wholeSeconds(1)*4 + 2e-4*float64(s.cells())
	if s.wires.Row > 0 && s.wires.Col > 0 {
		// With amplifiers on a mesh of wires, ngspice's pivots fill the matrix: 32 × 64 cells take about a minute.
		seconds += 60 * float64(s.cells()) / 2048 * math.Pow(float64(min(s.rows, s.cols))/32, 4)
	}
	return seconds
}

// slowestRead returns the step that takes longest to settle, on a whole tile or on some of its columns.
func (s Sample) slowestRead(whole bool) (step netlist.Step, ours crossbar.Settling, first int) {
	c := s.Chip
	t, ours := c.Settling()
	tile := c.Tile(t)
	tile.Wires = c.Wires
	if size := s.tiles().shapes[t]; !whole && size.cols > stripColumns && transientSeconds(size) > settlingSeconds {
		first = max(0, min(ours.Column-stripColumns/2, size.cols-stripColumns))
		tile.G = mat.DenseCopyOf(tile.G.Slice(0, size.rows, first, first+stripColumns))
		ours = c.Timing.Settling(tile, c.Loop, c.VRead)
	}
	return netlist.Step{
		Number: t, Tile: tile, Loop: c.Loop, Timing: c.Timing, Volts: ours.Volts, Column: ours.Column,
		Duration: 3 * ours.Time, TimeStep: ours.TimeStep,
	}, ours, first
}

// checkSettling adds the settling time to a report that agrees. Only a time that is too short can make a design pass
// that should not, so that alone disagrees.
func (s Sample) checkSettling(ctx context.Context, r Report, o Options, edit func(*netlist.Step)) (Report, error) {
	step, ours, first := s.slowestRead(o.Whole)
	if edit != nil {
		edit(&step)
	}
	rows, cols := step.Tile.G.Dims()
	found := &Settling{Ours: ours.Time, Where: fmt.Sprintf("tile %d, column %d", step.Number, first+ours.Column)}
	if cols < s.Chip.Tiles[step.Number].Cols {
		found.Where += fmt.Sprintf(", with only the %d columns around it", cols)
	}
	faint := false // whether the wires leave so little of the signal that its last percent is noise
	j := job{
		name: "settling", seconds: transientSeconds(shape{rows, cols, step.Tile.Wires, step.Tile.IV != nil}),
		write: func(w io.Writer) error { return s.Step(w, step) },
		compare: func(plot *ngspice.Plot) (f finding, err error) {
			var final float64
			found.Theirs, final, err = settlingTime(plot, step)
			ideal := step.Loop.Feedback * s.Chip.VRead * mat.Sum(step.Tile.G.ColView(step.Column))
			faint = math.Abs(final) <= crossbar.FaintSignal*ideal
			if found.Theirs > (1+settlingGate)*ours.Time && !faint {
				f.mismatch = "a read settles in " + found.String()
			}
			return f, err
		},
	}
	f, err := r.simulate(ctx, []job{j}, o)
	if err != nil {
		return r.stopped(err)
	}
	switch r.Settling = found; {
	case faint:
		r.Settling = nil
		r.leaveOut("the settling time, as the wires leave the slowest column almost no current")
	case f.mismatch != "":
		r.Status, r.Reason = Disagrees, f.mismatch
	case found.Theirs < (1-settlingGate)*ours.Time:
		r.leaveOut("the settling time to 5%, as ngspice finds it shorter")
	}
	return r, nil
}

// settlingTime returns when the watched amplifier last comes within crossbar.SettledWithin of its final volts.
func settlingTime(plot *ngspice.Plot, step netlist.Step) (seconds, final float64, err error) {
	times, volts, err := transient(plot, 1, step.Duration, func(int) string {
		return netlist.Amplified(step.Number, step.Column)
	})
	if err != nil {
		return 0, 0, err
	}
	last := len(times) - 1
	final = volts.At(last, 0)
	outside := func(k int) float64 {
		return math.Abs(volts.At(k, 0)-final) - crossbar.SettledWithin*math.Abs(final)
	}
	for k := last - 1; k >= 0; k-- {
		if before, after := outside(k), outside(k+1); before > 0 {
			return times[k] + (times[k+1]-times[k])*before/(before-after), final, nil
		}
	}
	return 0, final, nil
}
