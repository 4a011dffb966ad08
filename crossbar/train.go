package crossbar

import (
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/nets"
)

// forSampleChips is the parent key of the chips on which training tries its results.
const forSampleChips = 0x747261696e

// Train is [Solver.TrainWith] for the projection rule, and cues with 5% of their bits wrong.
func (s *Solver) Train(l *Layout, m *device.Model, patterns []nets.Pattern, key uint64) (*Plan, error) {
	return s.TrainWith(l, m, nets.Training{Patterns: patterns, Noise: 0.05, Reorder: true}, key)
}

// TrainWith runs a dense network's training for the [Target] of the chip with that key, on the solver's Jobs.
// If the training reorders the neurons, the plan has a layout of its own, whose tiles name them.
func (s *Solver) TrainWith(l *Layout, m *device.Model, training nets.Training, key uint64) (*Plan, error) {
	target, err := s.Target(l, m, key)
	if err != nil {
		return nil, err
	}
	ladder, err := l.Ladder(m)
	if err != nil {
		return nil, err
	}
	offset := l.SenseOffset / target.blank.Unit()
	training.Jobs = s.Jobs
	trained, err := training.Run(nets.Hardware{
		Choices: target.Choices, Ladder: ladder, FieldVariance: offset * offset,
		HasADC: l.ADCBits != 0, Unsettled: l.Timing.Active(),
		RoughSolve: func(codes nets.Codes) (*nets.Weights, error) { return target.solve(codes, s.roughWeights) },
		Sample: func(p nets.Programming, n int) (nets.Memory, error) {
			chip, err := target.sample(p, n)
			if err != nil {
				return nil, err
			}
			return s.Memory(chip, training.Patterns)
		},
	})
	if err != nil {
		return nil, err
	}
	return target.program(trained)
}

// The loading of a tile up to which a memory's training leaves its sneak currents out.
// They cancel less well against a distant reference column than between neighbours.
const roughForPairs, roughForOffset = 5, 1.7

// roughWeights is Weights without the sneak currents of lightly loaded tiles, which is far cheaper.
// Those currents vary slowly from cell to cell, so they mostly cancel between columns and over random states.
func (s *Solver) roughWeights(c *Chip) *nets.Weights {
	effective, roughLoading := c.blankWeights(), float64(roughForPairs)
	if c.Mapping == Offset {
		roughLoading = roughForOffset
	}
	_ = s.eachTile(c, func(s *Solver, t int, tile Tile) error { // nothing here fails
		var transfer kernel.Matrix
		if cells, wires := view(tile.G), kernel.Wires(tile.Wires); coarse(tile.loading()) <= coarse(roughLoading) {
			kernel.Best().AddAccess(cells.Data, wires)
			wires.Access = 0
			transfer = s.estimator.DirectPaths(cells, wires, 0, make([]float64, cells.Cols))
		} else {
			transfer = s.reduce(tile)
		}
		c.tileMixer(tile).apply(c.Tiles[t].part(effective), transfer, c.VRead)
		return nil
	})
	return effective
}

// sample returns the nth of some chips at the design age. It shares nothing with the real chip but the known faults.
func (t *Target) sample(p nets.Programming, n int) (*Chip, error) {
	plan, err := t.program(p)
	if err != nil {
		return nil, err
	}
	key := kernel.Key(forSampleChips, uint64(n))
	if t.Menu != nil {
		// Only the real key gives those faults. It would also give the real errors, so this is a later write.
		key, plan.write, plan.SenseOffset = t.key, uint32(1+n), 0
	}
	return plan.On(plan.Device.AtDesignAge()).Chip(key), nil
}

// program returns a plan whose layout is its own.
func (t *Target) program(p nets.Programming) (*Plan, error) {
	if p.Rounded {
		return new(*t.blank.Layout).Plan(t.blank.Device, p.Codes)
	}
	plan, err := t.Plan(p.Codes)
	if err == nil && p.Order != nil {
		shape := &nets.Weights{Neurons: len(p.Order), Blocks: []nets.Block{{In: p.Order, Out: p.Order}}}
		plan.Layout, err = plan.Array.Layout(shape)
	}
	return plan, err
}
