package app

import (
	"context"
	"maps"
	"slices"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/crossbar/write"
	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/report"
	"github.com/hopbar/hopbar/internal/workload"
)

// buildRecipes says how each level was written in the simulation. What was not simulated stays nil.
func buildRecipes(ctx context.Context, sample *workload.Sample) ([]report.LevelRecipe, error) {
	m, recipe, orders := sample.Chip.Device, sample.Design.Write, distinctOrders(sample.Chip)
	pulses, err := computeExpectedPulses(ctx, sample, orders)
	if err != nil {
		return nil, err
	}
	levels := make([]report.LevelRecipe, len(orders))
	for k, order := range orders {
		level := &levels[k]
		if level.Target = order.Target; order.State != device.Analog {
			level.Label = m.States[order.State].Label
		}
		if pulses != nil {
			level.Pulses = &pulses[k]
		}
		if !recipe.On() {
			written := m.DescribeWritten(order)
			level.Window, level.SD = written.Window, &written.SD
		} else if halfWidth := recipe.Window.HalfWidth(m, order); recipe.Method != write.OpenLoop {
			level.Window = &[2]float64{order.Target - halfWidth, order.Target + halfWidth}
		}
	}
	return levels, nil
}

// computeExpectedPulses returns the mean pulse count for each order, or nil if the design does not say how cells are
// written. Write-verify takes the device's usual pulses or, without a pulse model, counts each write as one.
func computeExpectedPulses(ctx context.Context, sample *workload.Sample, orders []device.Cell) (
	pulses []float64, err error,
) {
	m, recipe := sample.Chip.Device, sample.Design.Write.Recipe
	switch {
	case sample.Design.Write.On():
	case m.WriteVerify.Tries == 0:
		return nil, nil
	case m.Pulse.Model == nil:
		for _, order := range orders {
			state := device.State{Target: order.Target}
			if order.State != device.Analog {
				state = m.States[order.State]
			}
			pulses = append(pulses, m.Tries(state))
		}
		return pulses, nil
	default:
		if recipe, err = write.Usual(m.Pulse, write.OneT1R, write.Verify); err != nil {
			return nil, err
		}
		recipe.Window = write.Window{Siemens: m.WriteVerify.Window, Relative: m.WriteVerify.Relative}
	}
	writer, err := write.NewWriter(recipe, m, sample.Chip.Array)
	if err != nil {
		return nil, err
	}
	return writer.ExpectedPulses(ctx, orders)
}

// mostTargets is the most lines that the recipe of a device without levels has.
const mostTargets = 4096

// distinctOrders returns an order for each of the device's levels. Without levels it returns one for each
// target on the chip or, if those are too many, for evenly spaced targets.
func distinctOrders(chip *crossbar.Chip) (orders []device.Cell) {
	m := chip.Device
	for k, state := range m.States {
		orders = append(orders, device.Cell{State: int32(k), Target: state.Target})
	}
	if orders != nil {
		return orders
	}
	seen := map[float64]bool{}
	for t := 0; t < len(chip.Tiles) && len(seen) <= mostTargets; t++ {
		for _, order := range chip.Orders(t) {
			seen[order.Target] = true
		}
	}
	targets := slices.Sorted(maps.Keys(seen))
	if len(targets) > mostTargets {
		targets = device.Conductance.Levels(m.GMin, m.GMax, mostTargets)
	}
	for _, target := range targets {
		orders = append(orders, device.Cell{State: device.Analog, Target: target})
	}
	return orders
}
