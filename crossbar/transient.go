package crossbar

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/transient"
)

// integrationError is the fraction by which a simulated time may exceed the true one. The poles' time stands within it.
const integrationError = 0.015

// refineSettling simulates the slowest column's slow reads, and lengthens the time of its poles if one takes longer.
// The poles describe small signals on a column by itself. A nonlinear cell passes through other slopes on the way, and
// through resistive rows the other columns can disturb this one by more than its own step.
func (t Timing) refineSettling(s *Settling, tile Tile, loop Loop, vRead float64) {
	if s.Time == 0 {
		return
	}
	if s.Volts = slowRead(tile, s.Column, vRead); tile.IV == nil && tile.Wires == (Wires{}) {
		return // the poles are exact
	}
	circuit := transient.Circuit{
		Cells: view(tile.G), Wires: kernel.Wires(tile.Wires), Capacitance: t.Capacitance,
		InverseGain: loop.inverseGain(), InverseBandwidth: t.inverseBandwidth(), Feedback: loop.Feedback,
	}
	reads := [][]float64{s.Volts}
	if tile.IV != nil {
		// Saturating cells are slowest under full drive, and asymmetric ones differ by its polarity.
		circuit.Law, reads = tile.IV.At, append(reads, slices.Repeat([]float64{vRead}, len(s.Volts)))
		if up, down := evaluateLaw(tile.IV, vRead), evaluateLaw(tile.IV, -vRead); up != -down {
			reads = append(reads, slowRead(tile, s.Column, -vRead), slices.Repeat([]float64{-vRead}, len(s.Volts)))
		}
	}
	estimate, timeStep := s.Time, s.TimeStep
	faint := FaintSignal * loop.Feedback * vRead * mat.Sum(tile.G.ColView(s.Column))
	longest := 0.0
	for _, volts := range reads {
		seconds := measureSettling(circuit.Start(volts, s.Column, timeStep), timeStep, estimate, faint)
		if seconds > longest {
			longest, s.Volts = seconds, volts
		}
	}
	if longest > (1+integrationError)*estimate {
		s.Time = longest
	}
}

// measureSettling returns the last time at which a simulation's output is not settled, in seconds. It runs half as long
// again as that time or the estimate. A final value under faint, in volts, counts as that much.
func measureSettling(simulation *transient.Simulation, timeStep, estimate, faint float64) (seconds float64) {
	// The band is a little narrow, so that the method's own damping cannot hide a last peak of ringing.
	const margin, maxSteps = 0.97, 10000
	band, excess := margin*SettledWithin*max(math.Abs(simulation.Final), faint), 0.0
	for step := 1.0; step <= maxSteps && step*timeStep <= 1.5*max(seconds, estimate); step++ {
		before := excess
		if excess = math.Abs(simulation.Step()-simulation.Final) - band; excess > 0 {
			seconds = step * timeStep
		} else if before > 0 {
			seconds += timeStep * before / (before - excess)
		}
	}
	return seconds
}
