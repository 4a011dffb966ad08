package transient

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// A solver finds the nodes' volts at one instant. Drivers, capacitors and amplifiers have become a conductance to
// ground and a current source at each node.
type solver struct {
	*network
	ground, source []float64 // for each node: siemens, amperes
	slopes         []float64 // for each cell, siemens

	// For each node:
	residual, correction, direction, product, preconditioned, pivots []float64
}

func newSolver(n *network) *solver {
	nodes := func() []float64 { return make([]float64, len(n.links)) }
	return &solver{
		network: n, ground: nodes(), source: nodes(), slopes: make([]float64, len(n.cells)),
		residual: nodes(), correction: nodes(), direction: nodes(), product: nodes(), preconditioned: nodes(),
		pivots: nodes(),
	}
}

// solve improves volts by Newton's method, until a correction is under tolerance, in volts.
func (s *solver) solve(volts []float64, tolerance float64) {
	const maxIterations = 100
	isa := kernel.Best()
	s.linearize(volts)
	for range maxIterations {
		descent := s.findCorrection()
		if isa.Axpy(-1, s.correction, volts); !(isa.MaxAbs(s.correction) > tolerance) {
			return
		}
		// The solution minimises a convex function, whose gradient is the residual. A step that goes far past the
		// minimum along its line is halved, or a saturating law would make the iteration cycle.
		s.linearize(volts)
		for step := 0.5; step > 1e-9 && !(-isa.Dot(s.residual, s.correction) <= descent/2); step /= 2 {
			isa.Axpy(step, s.correction, volts)
			s.linearize(volts)
		}
	}
}

// linearize sets the residual, which is the net current out of each node, and the cells' slopes.
func (s *solver) linearize(volts []float64) {
	s.setWireCurrents(s.residual, volts, s.ground)
	floats.Sub(s.residual, s.source)
	for cell := range s.cells {
		var current float64
		column := len(s.cells) + cell
		current, s.slopes[cell] = s.evaluateCell(cell, volts[cell]-volts[column])
		s.residual[cell], s.residual[column] = s.residual[cell]+current, s.residual[column]-current
	}
}

// findCorrection solves Jacobian·correction = residual by conjugate gradients, and returns residual·correction.
// It overwrites the residual.
func (s *solver) findCorrection() (descent float64) {
	const reduction, maxIterations = 1e-6, 1000 // of the residual's squared norm
	isa := kernel.Best()
	s.factorWires()
	clear(s.correction)
	clear(s.direction)
	norm := s.precondition()
	for k, target, previous := 0, reduction*norm, math.Inf(1); k < maxIterations && norm > target; k++ {
		floats.AddScaledTo(s.direction, s.preconditioned, norm/previous, s.direction)
		s.setWireCurrents(s.product, s.direction, s.ground)
		for cell, slope := range s.slopes {
			column := len(s.cells) + cell
			current := slope * (s.direction[cell] - s.direction[column])
			s.product[cell], s.product[column] = s.product[cell]+current, s.product[column]-current
		}
		step := norm / isa.Dot(s.direction, s.product)
		isa.Axpy(step, s.direction, s.correction)
		isa.Axpy(-step, s.product, s.residual)
		descent += step * norm
		previous, norm = norm, s.precondition()
	}
	return descent
}

// factorWires eliminates each wire from its first node on, with the far ends of its cells grounded.
// It leaves the reciprocal of each pivot.
func (s *solver) factorWires() {
	floats.AddTo(s.pivots[:len(s.cells)], s.ground[:len(s.cells)], s.slopes)
	floats.AddTo(s.pivots[len(s.cells):], s.ground[len(s.cells):], s.slopes)
	for node, link := range s.links {
		if link != 0 {
			before := &s.pivots[node-s.stride(node)]
			s.pivots[node] += *before * link / (*before + link)
			*before += link
		}
	}
	for node, pivot := range s.pivots {
		s.pivots[node] = 1 / pivot
	}
}

// precondition solves each wire for the residual, and returns the product of the two.
func (s *solver) precondition() float64 {
	z := s.preconditioned
	for node, link := range s.links {
		if z[node] = s.residual[node]; link != 0 {
			z[node] += link * z[node-s.stride(node)]
		}
		z[node] *= s.pivots[node]
	}
	for node := len(z) - 1; node >= 0; node-- {
		if link := s.links[node]; link != 0 {
			before := node - s.stride(node)
			z[before] += link * s.pivots[before] * z[node]
		}
	}
	return kernel.Best().Dot(z, s.residual)
}
