package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device/pulse"
)

// A train is the reads of one device under identical pulses.
type train struct {
	device string
	pulses []float64 // before each read
	g      []float64 // siemens
	// startShift is how many siemens above its direction's curve the train starts; 0 if noise explains that.
	startShift float64
}

const fewestReads = 5

func (t train) last() float64 { return t.pulses[len(t.pulses)-1] }

func (t train) rises() bool { return stat.Covariance(t.pulses, t.g, nil) > 0 }

// trains cuts a device's reads where the table marks a new train, and where the conductance turns around.
func (s *series) trains(device string) (trains []train) {
	starts := slices.Concat([]int{0}, s.breaks, []int{len(s.g)})
	for k := range len(starts) - 1 {
		first, end := starts[k], starts[k+1]
		turns := turningPoints(s.pulse[first:end], s.g[first:end])
		for n := 1; n < len(turns); n++ {
			from, to := first+turns[n-1], first+turns[n]+1
			if to-from < fewestReads {
				continue
			}
			t := train{device: device, pulses: slices.Clone(s.pulse[from:to]), g: slices.Clone(s.g[from:to])}
			if n == 1 {
				t = s.withStart(t, from)
			} else {
				floats.AddConst(-t.pulses[0], t.pulses)
			}
			trains = append(trains, t)
		}
	}
	return trains
}

// withStart counts a train's pulses from 0. If its first read came after a pulse, the read before it is its start.
func (s *series) withStart(t train, from int) train {
	step, origin := t.pulses[1]-t.pulses[0], t.pulses[0]
	if t.pulses[0] <= step {
		origin = 0
	}
	if from > 0 && t.pulses[0] > 0 {
		// The read before must lie on this train's way: neither where it starts, nor at its far end.
		way, change, usual := t.g[len(t.g)-1]-t.g[0], t.g[0]-s.g[from-1], (t.g[2]-t.g[0])/2
		if change*way > 0 && math.Abs(change) > math.Abs(usual)/2 && math.Abs(change) < math.Abs(way) {
			origin = t.pulses[0] - step
			t.pulses, t.g = slices.Insert(t.pulses, 0, origin), slices.Insert(t.g, 0, s.g[from-1])
		}
	}
	floats.AddConst(-origin, t.pulses)
	return t
}

// estimateNoise returns a standard deviation of the change over lag reads that the curve's slope and single jumps do
// not raise. It covers the noise of both the pulses and the reads.
func estimateNoise(g []float64, lag int) float64 {
	secondDifferences := make([]float64, len(g)-2*lag)
	for k := range secondDifferences {
		secondDifferences[k] = g[k] - 2*g[k+lag] + g[k+2*lag]
	}
	return robustSD(secondDifferences) / math.Sqrt2
}

// estimateMaxExcursion returns how far noise could take a train back. Only the noise of the pulses adds up, and so
// grows with the lag.
func estimateMaxExcursion(g []float64) float64 {
	const lag = 4
	noise := estimateNoise(g, 1)
	stepNoise := noise
	if len(g) > 10*lag {
		stepNoise = min(noise, math.Sqrt(max(0, math.Pow(estimateNoise(g, lag), 2)-noise*noise)/(lag-1)))
	}
	return max(20*stepNoise, 5*noise)
}

// turningPoints returns the first read, each read after which the conductance turns around, and the last. It has
// turned once it has gone most of the way back, or has stayed further back than noise could take it.
func turningPoints(pulses, g []float64) []int {
	turns := []int{0}
	if len(g) < fewestReads {
		return turns
	}
	span := floats.Max(g) - floats.Min(g)
	enough, lasting := max(0.55*span, 5*robustSD(differences(g))), max(0.1*span, estimateMaxExcursion(g))
	way, high, low := 0, 0, 0
	for k, value := range g {
		if value > g[high] {
			high = k
		}
		if value < g[low] {
			low = k
		}
		recent := g[max(0, k+1-fewestReads) : k+1]
		if way >= 0 && (g[high]-value > enough || g[high]-floats.Max(recent) > lasting) {
			if way > 0 {
				turns = append(turns, high)
			}
			way, low = -1, k
		} else if way <= 0 && (value-g[low] > enough || floats.Min(recent)-g[low] > lasting) {
			if way < 0 {
				turns = append(turns, low)
			}
			way, high = 1, k
		}
	}
	turns = append(turns, len(g)-1)
	for n := 1; n+1 < len(turns); n++ {
		turns[n] = bestTurn(pulses, g, turns[n-1], turns[n], turns[n+1])
	}
	return turns
}

// bestTurn moves a turning point to where two curves fit best. On a flat top, noise decides which read is highest.
func bestTurn(pulses, g []float64, first, turn, last int) int {
	if turn-first < fewestReads || last-turn < fewestReads {
		return turn
	}
	squares := func(from, to int) float64 {
		_, sum := fitCurve([]train{{pulses: pulses[from : to+1], g: g[from : to+1]}}, pulses[from], pulses[to])
		return sum
	}
	// A train may start with a jump, which no curve follows. Leaving out its first reads costs as much as an outlier.
	jumpCost := math.Pow(max(4*estimateNoise(g[first:last+1], 1), minJump*math.Abs(g[turn]-g[last])), 2)
	cost := func(at int) float64 {
		afterJump := first + countJumpReads(pulses[first:at+1], g[first:at+1])
		after := squares(at, last)
		if skipped := countJumpReads(pulses[at:last+1], g[at:last+1]); skipped > 0 {
			after = min(after, squares(at+skipped, last)+float64(skipped)*jumpCost)
		}
		return squares(afterJump, at) + after
	}
	low, high := (first+turn+1)/2, (turn+last)/2
	least := cost(turn)
	for step := max(1, (high-low)/8); ; step = max(1, step/3) {
		for at := low; at <= high; at += step {
			if c := cost(at); c < least {
				turn, least = at, c
			}
		}
		if step == 1 {
			return turn
		}
		low, high = max(low, turn-step), min(high, turn+step)
	}
}

// minJump is the least change, as a fraction of a train's, that counts as a jump.
const minJump = 0.03

// countJumpReads returns how many reads at a train's start, up to 3, precede the end of a jump: a step that is
// far larger than the curve through the later reads predicts.
func countJumpReads(pulses, g []float64) int {
	const maxCount, minRatio = 3, 1.3
	if len(g) < fewestReads+maxCount {
		return 0
	}
	change, last := g[len(g)-1]-g[0], pulses[len(pulses)-1]
	sign, minExcess := math.Copysign(1, change), max(minJump*math.Abs(change), 3.5*estimateNoise(g, 1))
	for count := maxCount; count > 0; count-- {
		if sign*(g[count]-g[count-1]) < minExcess {
			continue
		}
		c, _ := fitCurve([]train{{pulses: pulses[count:], g: g[count:]}}, pulses[count], last)
		predicted := sign * (c.start - c.at(pulses[count-1]-pulses[count]))
		if sign*(c.start-g[count-1]) > max(minRatio*predicted, predicted+minExcess) {
			return count
		}
	}
	return 0
}

// A curve is the conductance along a train: start + (end − start)·Progress(bend, pulse/pulses).
type curve struct{ start, end, bend, pulses float64 }

func (c curve) at(pulses float64) float64 { return c.from(c.start, pulses) }

// from returns where some pulses take a cell that is at g. The curve closes a fixed fraction of its distance
// to a limit with each pulse, so it is the same from any start.
func (c curve) from(g, pulses float64) float64 {
	return c.start + (g-c.start)*c.decay(pulses) + (c.end-c.start)*pulse.Progress(c.bend, pulses/c.pulses)
}

// decay is the part of a deviation from the curve that is left after some pulses.
func (c curve) decay(pulses float64) float64 { return math.Exp(-c.bend * pulses / c.pulses) }

// fitCurve returns the curve between two pulse counts that is closest to all trains, and its sum of squares.
func fitCurve(trains []train, first, last float64) (curve, float64) {
	var pulses, measured, shifts []float64
	for _, t := range trains {
		pulses, measured = append(pulses, t.pulses...), append(measured, t.g...)
		shifts = append(shifts, slices.Repeat([]float64{t.startShift}, len(t.g))...)
	}
	c, progress, g := curve{pulses: last - first}, make([]float64, len(measured)), slices.Clone(measured)
	cost := func(x float64) (squares float64) {
		c.bend = math.Sinh(x)
		firstStep, decay := pulse.Progress(c.bend, 1/c.pulses), c.decay(1)
		for k, p := range pulses {
			if k > 0 && p == pulses[k-1]+1 { // one more pulse needs no exponential
				progress[k] = progress[k-1]*decay + firstStep
			} else {
				progress[k] = pulse.Progress(c.bend, (p-first)/c.pulses)
			}
			if shifts[k] != 0 {
				g[k] = measured[k] - shifts[k]*c.decay(p-first)
			}
		}
		start, change := stat.LinearRegression(progress, g, nil, false)
		for k := range g {
			away := g[k] - start - change*progress[k]
			squares += away * away
		}
		c.start, c.end = start, start+change
		return squares
	}
	squares := cost(minimize(-4, 5, 12, cost))
	return c, squares
}
