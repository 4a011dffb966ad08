package nets

import (
	"math"

	"github.com/hopbar/hopbar/internal/kernel"
)

const (
	// maxReordered is the most neurons that are reordered. The gain falls as the network grows, and the cost rises.
	maxReordered = 1024
	// Each sweep tries to swap a neuron with each of the next swapPartners.
	swapSweeps, swapPartners = 4, 48
)

// outOfReach is the squared distance from a value to the range of a menu.
func outOfReach(menu []Candidate, value float64) float64 {
	miss := max(menu[0].Value-value, value-menu[len(menu)-1].Value, 0)
	return float64(miss * miss)
}

// lostToFaults is the fraction of the weights' sum of squares that stuck cells put out of their reach.
func (c *Choices) lostToFaults(w *Weights) float64 {
	if c.Menu == nil {
		return 0
	}
	lost, all := 0.0, math.SmallestNonzeroFloat64
	for k, value := range w.Blocks[0].Values {
		value = max(-1, min(value, 1))
		lost, all = lost+outOfReach(c.Of(0, k), value), all+float64(value*value)
	}
	return lost / all
}

// A placement is neurons on the places of an array. A place is a row and the weight column of the same number.
// The loss is the sum over places of harm[place]·need[neuron]. Each of those vectors has four parts with a value for
// every place: for the positive and the negative weight to that place, and for those from it.
type placement struct {
	order      []int
	harm, need kernel.Matrix
}

// reorder returns the neuron for each place, such that large weights fall on cells that can hold their sign.
func (c *Choices) reorder(w *Weights) []int {
	const typical = 0.5 // of full scale: the size of weight at which a menu's harm is measured
	n := w.Neurons
	harms := make([][2]float64, len(c.Menus))
	for k, menu := range c.Menus {
		atZero := outOfReach(menu, 0)
		harms[k] = [2]float64{outOfReach(menu, typical) - atZero, outOfReach(menu, -typical) - atZero}
	}
	p := placement{
		order: sequence(n),
		harm:  kernel.Shape(n, 4*n, make([]float64, 4*n*n)), need: kernel.Shape(n, 4*n, make([]float64, 4*n*n)),
	}
	for k, value := range w.Blocks[0].Values {
		from, to := k/n, k%n
		for sign, part := range [...]float64{max(value, 0), min(value, 0)} {
			harm := harms[c.MenuOf(0, k)][sign]
			p.harm.Row(from)[4*to+sign], p.harm.Row(to)[4*from+2+sign] = harm, harm
			p.need.Row(from)[4*to+sign], p.need.Row(to)[4*from+2+sign] = part*part, part*part
		}
	}
	for range swapSweeps {
		for a := range n {
			for step := 1; step <= min(swapPartners, n-1); step++ {
				if b := (a + step) % n; p.swapChange(a, b) < -1e-9 {
					p.swap(a, b)
				}
			}
		}
	}
	return p.order
}

// swapChange is the change of the loss if two places swap their neurons, apart from the weights between those two.
func (p *placement) swapChange(a, b int) float64 {
	isa, atA, atB := kernel.Best(), p.harm.Row(a), p.harm.Row(b)
	ofA, ofB := p.need.Row(p.order[a]), p.need.Row(p.order[b])
	change := isa.Dot(atA, ofB) + isa.Dot(atB, ofA) - isa.Dot(atA, ofA) - isa.Dot(atB, ofB)
	for part := range 4 {
		for _, k := range [...]int{4*a + part, 4*b + part} {
			change -= float64((atA[k] - atB[k]) * (ofB[k] - ofA[k]))
		}
	}
	return change
}

func (p *placement) swap(a, b int) {
	p.order[a], p.order[b] = p.order[b], p.order[a]
	for neuron := range p.order {
		row := p.need.Row(neuron)
		x, y := (*[4]float64)(row[4*a:]), (*[4]float64)(row[4*b:])
		*x, *y = *y, *x
	}
}

// inOrder returns a dense network's weights, and its patterns, with the neurons renumbered by their places.
func inOrder(order []int, w *Weights, patterns []Pattern) (*Weights, []Pattern) {
	placed, all := Empty(len(order)), make([]Pattern, len(patterns))
	for a, j := range order {
		from, to := w.Blocks[0].matrix().Row(j), placed.Blocks[0].matrix().Row(a)
		for b, i := range order {
			to[b] = from[i]
		}
	}
	for k, p := range patterns {
		all[k] = make(Pattern, len(order))
		for a, i := range order {
			all[k][a] = p[i]
		}
	}
	return placed, all
}
