// Package transient integrates one read of a tile in time: its wires and their capacitance, its nonlinear cells, and
// the transimpedance amplifier of each column.
package transient

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// A Circuit is a tile with its amplifiers.
type Circuit struct {
	Cells       kernel.Matrix // siemens
	Wires       kernel.Wires
	Law         func(volts float64) (f, slope float64) // a cell passes G·f; nil for linear cells
	Capacitance float64                                // from each node of a row or column to ground, farads

	// An amplifier obeys InverseBandwidth·d(output)/dt + InverseGain·output = −input.
	InverseGain, InverseBandwidth float64 // the latter in seconds per radian
	Feedback                      float64 // ohms
}

// A Simulation follows one column's amplifier after all rows have changed to their volts from the opposite ones.
// It uses the second-order backward differentiation formula, with a fixed time step.
type Simulation struct {
	Final float64 // the volts that the amplifier's output tends to

	solver    *solver
	drive     []float64 // volts on each row
	timeStep  float64   // seconds
	stepCount int
	// A state is the nodes' volts, and then the output of each group's amplifier.
	state, previous, history []float64
}

// Start returns the simulation of a column, at the instant when the rows change.
func (c *Circuit) Start(volts []float64, column int, timeStep float64) *Simulation {
	n := newNetwork(c, column)
	size := len(n.links) + n.groups
	s := &Simulation{
		solver: newSolver(n), drive: slices.Clone(volts), timeStep: timeStep,
		state: make([]float64, size), history: make([]float64, size),
	}
	s.solveInstant(0)
	s.Final = s.getOutput()
	floats.Scale(-1, s.drive)
	floats.Scale(-1, s.state)
	s.solveInstant(0)
	s.drive, s.previous = volts, slices.Clone(s.state)
	return s
}

// Step advances by one time step, and returns the volts at the amplifier's output.
func (s *Simulation) Step() float64 {
	// The derivative at the new instant is rate·value − history. The first step is backward Euler.
	rate, weight, previousWeight := 1.5, 2.0, -0.5
	if s.stepCount++; s.stepCount == 1 {
		rate, weight, previousWeight = 1, 1, 0
	}
	for k, now := range s.state {
		s.history[k] = (weight*now + previousWeight*s.previous[k]) / s.timeStep
		if s.stepCount > 2 { // a first guess, once the jump at time zero is behind
			s.state[k] += now - s.previous[k]
		}
		s.previous[k] = now
	}
	s.solveInstant(rate / s.timeStep)
	return s.getOutput()
}

func (s *Simulation) getOutput() float64 { return s.state[len(s.solver.links)+s.solver.watched] }

// solveInstant finds the state whose derivative is rate·state − history. With both zero, that is the steady state.
func (s *Simulation) solveInstant(rate float64) {
	n := s.solver
	nodes := len(n.links)
	for first := 0; first < nodes; first += n.groups {
		for j, width := range n.widths {
			farads := n.Capacitance * width
			n.ground[first+j], n.source[first+j] = farads*rate, farads*s.history[first+j]
		}
	}
	for i, volts := range s.drive {
		n.ground[i*n.groups] += n.driver
		n.source[i*n.groups] += n.driver * volts
	}
	// An amplifier's input is a source behind inputOhms.
	inverseGain := n.InverseGain + rate*n.InverseBandwidth
	inputOhms, last := n.Feedback*inverseGain/(1+inverseGain), nodes-n.groups
	sourceVolts := func(j int) float64 { return n.InverseBandwidth * s.history[nodes+j] / (1 + inverseGain) }
	for j, width := range n.widths {
		siemens := width / (n.senseOhms + inputOhms)
		n.ground[last+j] += siemens
		n.source[last+j] += siemens * sourceVolts(j)
	}
	n.solve(s.state[:nodes], 1e-5*floats.Norm(s.drive, math.Inf(1)))
	for j := range n.widths {
		current := (s.state[last+j] - sourceVolts(j)) / (n.senseOhms + inputOhms)
		s.state[nodes+j] = sourceVolts(j) + current*(inputOhms-n.Feedback)
	}
}
