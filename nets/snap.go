package nets

import (
	"math"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Snapped returns the choices with all values, including those that Solve returns, rounded to 2⁻²⁴ of full scale.
// Device models and circuit solvers differ between processors in their last digits, and training would amplify that
// into other weights. With such values, a sum of weights times states of ±1 is also exact in any order.
func (c Choices) Snapped() Choices {
	menus := make([][]Candidate, len(c.Menus))
	for m, menu := range c.Menus {
		menus[m] = make([]Candidate, len(menu))
		for k, from := range menu {
			menus[m][k] = Candidate{kernel.Snap(from.Value), snapVariance(from.Variance), kernel.Snap(from.Load)}
		}
	}
	c.Menus, c.Solve = menus, snapSolver(c.Solve)
	return c
}

func snapVariance(variance float64) float64 {
	deviation := kernel.Snap(math.Sqrt(variance))
	return deviation * deviation
}

// snapSolver returns a solver that rounds the weights of solve in place, or nil if solve is nil.
func snapSolver(solve func(Codes) (*Weights, error)) func(Codes) (*Weights, error) {
	if solve == nil {
		return nil
	}
	return func(codes Codes) (*Weights, error) {
		w, err := solve(codes)
		if err != nil || w == nil {
			return w, err
		}
		for _, b := range w.Blocks {
			kernel.SnapAll(b.Values)
		}
		return w, nil
	}
}
