package study

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// chipBytes estimates the memory that one worker needs, with the garbage that it leaves.
func chipBytes(d *spec.Design) float64 {
	_, cells := d.Size()
	tile := float64(min(d.Array.TileRows*d.Array.TileCols, cells))
	bytes := 20*float64(cells) + 1e6
	if d.Array.Wired() {
		bytes += 250 * tile
	}
	if d.Device.IV != nil || d.Device.ReadNoise.Active() {
		bytes += 16*float64(cells) + 80*tile
	}
	if d.Write.On() {
		bytes += 64*float64(cells) + 250*tile
	}
	return bytes
}

// chipSeconds is a formula for the time that one trial takes on one core, fitted to timings.
func (d *design) chipSeconds() float64 {
	e := d.Effort()
	cells, side := float64(e.Cells), float64(min(d.Array.TileRows, d.Array.TileCols, e.Inputs))
	program, read := 8e-9*cells, 2e-11*cells+3e-9*float64(e.Inputs)
	training := 100e-9 * cells
	if d.Array.Wired() {
		if program += cells * (20e-9 + 0.3e-9*side); d.Model.IV != nil {
			read += 2e-9 * cells
		}
		// Noise near a design's limit leaves most signs in doubt, so nearly every tile is solved, however small.
		if d.Model.IV != nil && d.Model.ReadNoise.Active() {
			read += 10e-6 * float64(e.Tiles)
		}
	}
	if training += 3 * program; d.IsMemory() {
		const comparisonReads = 1000 // with which training compares its results on sample chips
		training += comparisonReads * read
	}
	return e.Programmings*(program+writeSeconds(d.Design)) + e.Reads*read + e.Trainings*training
}

// A guess is what the formula says of a point.
type guess struct {
	point       int
	chip, whole float64 // seconds
}

func (r *Runner) guess(point int) guess {
	p := r.sweep.Point(point)
	s, designs := *p.Design, 1.0
	if s.Study.Kind == spec.Size {
		s.Device.Count = s.FewestLevels()
	}
	if searching := search.For(p); searching != nil {
		_, usual, _ := searching.Designs()
		designs = max(1, min(1, 0.4+4/float64(s.Study.Chips))*float64(usual)) // most end after a few chips
	}
	d, err := r.withLevels(&s, nil)
	if err != nil {
		return guess{point: point}
	}
	if d.needsExtremes() {
		designs *= 2
	}
	return guess{point, d.chipSeconds(), d.chipSeconds() * (designs*float64(s.Study.Chips) + 2)}
}

// Guess returns roughly how many seconds of one core a sweep takes, by a formula. It is the same on every machine.
func Guess(sweep spec.Sweep) (seconds float64) {
	r := NewRunner(sweep, nil, 1)
	for point := range sweep.Len {
		seconds += r.guess(point).whole
	}
	return seconds
}

// Estimate returns how many seconds of one core a sweep takes on this machine. It rehearses some points on a few
// chips, for about a twentieth of the formula's time, up to five seconds. MinSeconds is the shortest time that matters
// to the caller: a sweep that looks shorter gets less care, and one of a fifth of it is left to the formula.
func Estimate(ctx context.Context, sweep spec.Sweep, minSeconds float64) float64 {
	r, guesses, total := NewRunner(sweep, nil, 1), make([]guess, sweep.Len), 0.0
	for point := range guesses {
		guesses[point] = r.guess(point)
		total += guesses[point].whole
	}
	if total < minSeconds/5 {
		return total
	}
	const maxSeconds = 5
	allowed := max(0.3, min(total/20, maxSeconds))
	timeout := allowed
	if minSeconds == 0 {
		// The estimate is all that is asked for. A search's last designs can be far slower than its first.
		allowed, timeout = max(allowed, 1), maxSeconds
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(timeout*float64(time.Second)))
	defer cancel()
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.whole, a.whole) })
	guessed, rehearsed, began := 0.0, 0.0, time.Now()
	for _, k := range spreadOut(len(guesses)) {
		g := guesses[k]
		if time.Since(began).Seconds() > allowed || ctx.Err() != nil {
			break
		} else if g.chip > timeout {
			continue
		}
		if seconds, whole := r.rehearsePoint(ctx, g); whole || guessed == 0 && seconds > 0 {
			guessed, rehearsed = guessed+g.whole, rehearsed+seconds
		}
		if time.Since(began) > 50*time.Millisecond && total*rehearsed < minSeconds*guessed {
			break
		}
	}
	if guessed == 0 {
		return total
	}
	return total * rehearsed / guessed
}

// spreadOut returns the numbers below n from 0, in an order whose every beginning is spread evenly.
func spreadOut(n int) []int {
	order := make([]int, n)
	for k := range order {
		order[k] = k
	}
	place := func(k int) float64 { return math.Mod(float64(k)*math.Phi, 1) }
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(place(a), place(b)) })
	return order
}

// A rehearsal runs a study's own steps, but lets the first few chips of each design stand for all of them.
type rehearsal struct {
	spared  float64 // seconds that the other chips would have taken
	designs int
	// Over all designs, the seconds for one chip: as timed, and by the formula.
	timed, formula float64

	design *design // the latest, and its chips
	chips  []*workload.Tally
	each   float64
}

// rehearsePoint returns a point's seconds. If time runs out first, they are extrapolated and whole is false.
func (r *Runner) rehearsePoint(ctx context.Context, g guess) (seconds float64, whole bool) {
	p, h, start := r.sweep.Point(g.point), new(rehearsal), time.Now()
	r.journal, r.rehearsal = new(MemoryJournal), h
	err := r.Do(ctx, Tasks(p, g.point), func(context.Context, Task) error { return nil })
	if seconds = time.Since(start).Seconds() + h.spared; err == nil || h.designs == 0 {
		return seconds * float64(min(h.designs, 1)), err == nil
	}
	scaled := g.whole * h.timed / h.formula
	if s := search.For(p); s != nil {
		least, usual, most := s.Designs()
		if h.designs > 3*usual && most > h.designs {
			return seconds * float64(most) / float64(h.designs), false // it has found nothing so far
		}
		// The search may end soon or take its usual length, and their geometric mean is the nearest to both.
		scaled *= math.Sqrt(min(1, float64(max(least, h.designs))/float64(max(usual, 1))))
	}
	return max(seconds, scaled), false
}

// rehearse is run, for a rehearsal.
func (r *Runner) rehearse(ctx context.Context, d *design, t *workload.Tally, chips int) error {
	h := r.rehearsal
	if h.design != d {
		if err := r.timeChips(ctx, d); err != nil {
			return err
		}
	}
	h.spared += h.each * float64(chips)
	var all workload.Tally
	for k, one := range h.chips {
		if all.Merge(one); k < chips%len(h.chips) {
			t.Merge(one)
		}
	}
	for copies := chips / len(h.chips); copies > 0; copies /= 2 {
		if copies%2 == 1 {
			t.Merge(&all)
		}
		var again workload.Tally
		again.Merge(&all)
		all.Merge(&again)
	}
	return nil
}

// timeChips runs a design's first chips: four, or fewer if they are slow.
func (r *Runner) timeChips(ctx context.Context, d *design) error {
	const slow = 20 * time.Millisecond
	h, began := r.rehearsal, time.Now()
	h.design, h.chips = d, nil
	err := r.each(ctx, 1, func(w *workload.Worker, _ int) error {
		var first time.Duration
		for chip := 0; chip < min(4, d.Study.Chips) && (chip < 2 && ctx.Err() == nil || chip == 0 ||
			time.Since(began) < slow); chip++ {
			one, err := r.trial(d, d.newChip(chip, w))
			if err != nil {
				return err
			}
			// The first chip also prepares what all share, so it counts only while it is the only one.
			if h.chips = append(h.chips, one); chip == 0 {
				first = time.Since(began)
				h.each = first.Seconds()
			} else {
				h.each = (time.Since(began) - first).Seconds() / float64(chip)
			}
		}
		return nil
	})
	if err == nil {
		h.spared -= h.each * float64(len(h.chips))
		h.designs, h.timed, h.formula = h.designs+1, h.timed+h.each, h.formula+d.chipSeconds()
	}
	return err
}
