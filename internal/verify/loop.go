package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/netlist"
	"github.com/hopbar/hopbar/netlist/ngspice"
)

var errUnfinished = errors.New("ngspice failed: its transient stopped before the end")

// loopNoise returns the amperes by which ngspice's rounding can miss each tile's columns, and any neuron's field.
func (p *path) loopNoise() (tiles []float64, field float64) {
	return p.sumNoise(func(t int) float64 { return noiseOf(p.chip.Tile(t), p.chip.VRead).column })
}

// sumNoise lists an error of each tile's columns, and returns the most that they add up to in a field.
func (p *path) sumNoise(column func(t int) float64) (tiles []float64, field float64) {
	fields := make([]float64, p.chip.Neurons())
	for t, place := range p.chip.Tiles {
		tiles = append(tiles, column(t))
		_, gain := p.mix(t, make([]float64, place.Cols))
		for _, neuron := range place.Outputs {
			fields[neuron] += gain * tiles[t]
		}
	}
	return tiles, floats.Max(fields)
}

// loopJob runs the user's deck, if there is one.
func loopJob(o Options, seconds float64, write func(io.Writer) error) job {
	if o.Deck != nil {
		write = writeBytes(o.Deck)
	}
	return job{name: "deck", seconds: seconds, write: write}
}

// checkContinuous compares the neurons' voltages at ngspice's own time points.
func (s Sample) checkContinuous(ctx context.Context, r Report, p *path, o Options) (Report, error) {
	neurons, cue, start := p.chip.Continuous(), s.Recall.Cue, time.Now()
	result, err := neurons.Settle(p.reader, cue, nil)
	if err != nil {
		return r, err
	}
	ours := p.spent + time.Since(start)
	r.setRecall(result.Recalls(s.Recall.Target), units.Second.Format(result.Settling))
	_, noise := p.loopNoise()
	if noise > continuousGate*neurons.Unit {
		r.Status, r.Reason = NotRun, tooLoose(noise/neurons.Unit)
		return r, nil
	}
	j := loopJob(o, loopSeconds(p.chip, len(cue), int(150*neurons.Duration/neurons.Tau)), func(w io.Writer) error {
		return s.Write(w, Continuous)
	})
	j.compare = func(plot *ngspice.Plot) (finding, error) {
		f := finding{tiles: r.Tiles, ours: ours}
		times, theirs, err := transient(plot, len(cue), neurons.Duration, netlist.Field)
		if err != nil {
			return f, err
		}
		sampled, err := neurons.Settle(p.reader, cue, times)
		if err != nil {
			return f, err
		}
		want, last := mat.NewDense(len(times), len(cue), slices.Concat(sampled.Volts...)), len(times)-1
		scale := f.compareWaves(want, theirs, neurons.UnitVolts(), continuousGate, noise*neurons.Resistance,
			func(k, i int) string { return fmt.Sprintf("neuron %d, %s", i, units.Second.Format(times[k])) })
		for i := range cue {
			// A neuron that has faded to within the gate of zero has no sign to compare.
			if a, b := want.At(last, i), theirs.At(last, i); a*b < 0 && math.Abs(a-b) > f.gate*scale {
				f.mismatch = fmt.Sprintf("neuron %d ends with the other sign", i)
			}
		}
		nanoseconds := floats.ScaleTo(make([]float64, len(times)), 1e9, times)
		f.waves = waves("Time (ns)", "Neuron voltage (V)", nanoseconds, want, theirs, 1)
		return f, nil
	}
	r.Method = Whole
	return r.run(ctx, []job{j}, o)
}

// transient returns the times and some vectors (points × count) of a run that got as far as end.
func transient(plot *ngspice.Plot, count int, end float64, name func(int) string) ([]float64, *mat.Dense, error) {
	times, err := plot.Vector("time")
	if err != nil {
		return nil, nil, err
	}
	if times[len(times)-1] < end*(1-1e-9) {
		return nil, nil, errUnfinished
	}
	fields, err := plot.Matrix(count, name)
	return times, fields, err
}

// compareWaves notes the largest difference, relative to the largest of their values or to floor, and returns that
// scale. The gate is base, widened by ngspice's rounding noise in the values' unit.
func (f *finding) compareWaves(
	ours, theirs *mat.Dense, floor, base, noise float64, where func(row, col int) string,
) float64 {
	a, b := ours.RawMatrix(), theirs.RawMatrix()
	scale, k := max(peakOf(theirs), floor), furthest(a.Data, b.Data)
	err := math.Abs(a.Data[k]-b.Data[k]) / scale
	f.noteWithin(err, base+noise/scale, func() string { return where(k/a.Cols, k%a.Cols) })
	return scale
}

// waves picks the neurons that move furthest.
func waves(xLabel, yLabel string, x []float64, ours, theirs *mat.Dense, scale float64) *Waves {
	last, n := ours.Dims()
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	crosses := func(i int) float64 { return ours.At(0, i) * ours.At(last-1, i) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(crosses(a), crosses(b)) })
	w := &Waves{XLabel: xLabel, YLabel: yLabel, X: x}
	for _, i := range order[:min(n, 6)] {
		a, b := mat.Col(nil, i, ours), mat.Col(nil, i, theirs)
		floats.Scale(scale, a)
		floats.Scale(scale, b)
		w.Ours, w.Theirs = append(w.Ours, a), append(w.Theirs, b)
	}
	return w
}
