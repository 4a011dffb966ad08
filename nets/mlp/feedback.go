package mlp

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/nets"
)

// Rounding with error feedback, after E. Frantar and others, "GPTQ", arXiv:2210.17323.
//
// For one output, an error e in the weights costs eᵀ·H·e, where H is the covariance of the inputs. With the
// Cholesky factor H = Rᵀ·R, that is Σ (R[i][i]·e[i] + Σ R[i][k]·e[k])², with the inner sum over k > i. So
// the weights are rounded from the last to the first, and each aims at the value that cancels its own term.

const (
	// The covariance's diagonal is raised by a fraction of its mean: damping, plus scarcity times the inputs
	// for each calibration row. Without that, the rounding would rely on accidents of those rows.
	damping, scarcity = 0.02, 0.05
	// gainsTried is how many gains each output is rounded with.
	gainsTried = 8
	// wiredRoundings is how often a layer with wires is rounded, each time against the solve of the last.
	wiredRoundings = 3
)

// A feedback is one layer's least-squares problem. Its inputs are sorted by rising variance, so that
// the errors of the strong ones are moved onto the weak ones.
type feedback struct {
	order  []int         // the layer's inputs
	factor kernel.Matrix // R, in the upper triangle
	power  []float64     // the mean square of each input, by which the variance of its cells counts
	target kernel.Matrix // inputs × outputs: the best weights before rounding
}

// fit rounds the layer so that drive, which it gets for the inputs given, comes close to exact at its outputs.
func (l *arrayLayer) fit(original *Layer, given []float64, drive kernel.Matrix, exact []float64, jobs int) error {
	l.mean = columnMeans(drive)
	goal := kernel.Shape(drive.Rows, l.held.Cols, exact)
	// The trained weights, for inputs in the unit of drive.
	prior, isa := original.Matrix.(orderedMatrix).Matrix, kernel.Best()
	prior.Data = slices.Clone(prior.Data)
	if power := isa.Dot(drive.Data, drive.Data); power > 0 {
		floats.Scale(isa.Dot(drive.Data, given)/power, prior.Data)
	}
	f, err := newFeedback(drive, l.mean, prior, goal)
	if err != nil {
		return err
	}
	roundings := 1
	if l.choices.Solve != nil {
		roundings = wiredRoundings
	}
	workers := make([]column, max(jobs, 1))
	for range roundings {
		parallel.Each(l.held.Cols, jobs, func(worker, j int) { workers[worker].round(l, f, j) })
		if err := l.solve(); err != nil {
			return err
		}
	}
	floats.SubTo(l.Biases, columnMeans(goal), l.meanSignal())
	return nil
}

// newFeedback leaves the means out of the problem, because the digital biases take care of those.
func newFeedback(drive kernel.Matrix, mean []float64, prior, goal kernel.Matrix) (*feedback, error) {
	n, rows := drive.Cols, float64(drive.Rows)
	variance := columnVariances(drive, mean)
	f := &feedback{order: make([]int, n), power: make([]float64, n)}
	floats.ArgsortStable(variance, f.order)
	centred := zeros(nil, drive.Rows, n)
	for r := range drive.Rows {
		row, from := centred.Row(r), drive.Row(r)
		for k, i := range f.order {
			row[k] = from[i] - mean[i]
		}
	}
	covariance := innerProduct(nil, centred, centred)
	floats.Scale(1/rows, covariance.Data)
	ridge := float64(max(kernel.SumInOrder(variance)/float64(n), 1e-12) * (damping + scarcity*float64(n)/rows))
	for k, i := range f.order {
		covariance.Row(k)[k] += ridge
		f.power[k] = variance[k] + float64(mean[i]*mean[i])
	}
	if f.factor = covariance; !factorCholesky(f.factor) {
		return nil, errors.New("the calibration rows give it inputs that are not finite")
	}

	missed := product(nil, drive, prior)
	floats.SubTo(missed.Data, goal.Data, missed.Data)
	f.target = innerProduct(nil, centred, missed)
	floats.Scale(1/rows, f.target.Data)
	solveCholesky(f.factor, f.target)
	for k, i := range f.order {
		floats.Add(f.target.Row(k), prior.Row(i))
	}
	return f, nil
}

// A column rounds the weights into one output, in the feedback's order of the inputs.
type column struct {
	target []float64
	trials [gainsTried]trial
}

// A trial is a rounding with one gain.
type trial struct {
	gain           float64
	errors, wanted []float64
	codes          []int32
	// With q the values that are held and w the target: qᵀ·H·w, and qᵀ·H·q plus the cells' variance.
	cross, square float64
}

func (c *column) round(l *arrayLayer, f *feedback, j int) {
	c.target = kernel.Resize(c.target, f.target.Rows)
	for k := range c.target {
		c.target[k] = f.target.Row(k)[j]
	}
	c.start(l, f, j)
	isa := kernel.Best()
	for k, i := range slices.Backward(f.order) {
		weight, reach := i*l.held.Cols+j, l.from[i]*l.into[j]
		list, leak, row := l.candidates(weight), l.leak[weight], f.factor.Row(k)[k:]
		pivot, goal := row[0], isa.Dot(row, c.target[k:])
		for g := range c.trials {
			t := &c.trials[g]
			aim := c.target[k] + isa.Dot(row[1:], t.errors[k+1:])/pivot
			t.wanted[k] = (aim/t.gain - leak) / reach
			t.codes[k] = cheapest(list, t.wanted[k], f.power[k]/(pivot*pivot))
			held := float64(t.gain * (float64(reach*list[t.codes[k]].Value) + leak))
			t.errors[k] = c.target[k] - held
			term := (goal - float64(pivot*(aim-held))) / t.gain // of R·q
			t.cross += float64(term * goal)
			t.square += float64(term*term) + float64(f.power[k]*reach*reach*list[t.codes[k]].Variance)
		}
	}
	best := slices.MaxFunc(c.trials[:], func(a, b trial) int { return cmp.Compare(a.explained(), b.explained()) })
	if l.Gains[j] = 0; best.explained() > 0 {
		l.Gains[j] = best.cross / best.square
	}
	for k, i := range f.order {
		l.set(i, j, best.codes[k])
		l.wanted[i*l.held.Cols+j] = best.wanted[k]
	}
}

// start spreads the gains from one that clips many weights to one that clips none.
func (c *column) start(l *arrayLayer, f *feedback, j int) {
	n := len(c.target)
	var largest, squares float64
	for k, i := range f.order {
		size := math.Abs(c.target[k]) / (l.from[i] * l.into[j])
		largest, squares = max(largest, size), squares+float64(size*size)
	}
	const tiny = 1e-100 // for an output whose weights are all zero
	lowest, highest := max(0.8*math.Sqrt(squares/float64(n)), tiny), max(1.2*largest, tiny)
	logStep := kernel.Snap(math.Log(highest/lowest)) / (gainsTried - 1)
	var ratios [gainsTried]float64
	for g := range ratios {
		ratios[g] = float64(g) * logStep
	}
	kernel.Best().Exp(ratios[:])
	for g, ratio := range ratios {
		t := &c.trials[g]
		if t.codes == nil {
			t.errors, t.wanted, t.codes = make([]float64, n), make([]float64, n), make([]int32, n)
		}
		t.gain, t.cross, t.square = lowest*ratio, 0, 0
	}
}

// explained is by how much the trial lowers the squared error, once its gain is fitted again.
func (t trial) explained() float64 {
	if !(t.cross > 0) {
		return 0
	}
	return t.cross * t.cross / t.square
}

// cheapest returns the candidate beside value that has the least squared error, where its variance counts noise times.
func cheapest(list []nets.Candidate, value, noise float64) int32 {
	nearest := nets.NearestCandidate(list, value)
	best, least := nearest, math.Inf(1)
	for k := max(nearest-1, 0); k <= nearest+1 && int(k) < len(list); k++ {
		miss := list[k].Value - value
		if cost := float64(miss*miss) + float64(noise*list[k].Variance); cost < least {
			best, least = k, cost
		}
	}
	return best
}
