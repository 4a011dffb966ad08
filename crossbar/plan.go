package crossbar

import (
	"errors"
	"fmt"
	"math"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/nets"
)

// maxCodes is the most values that the cells of one weight may hold together.
const maxCodes = 1 << 24

var errNoDevice = errors.New("there is no device")

// MostLevels is the largest level count that a weight's cells can have.
func (a Array) MostLevels() int {
	return int(min(math.Pow(maxCodes+0.5, 1/float64(a.CellsPerWeight)), device.MaxLevels))
}

// Ladder returns the values that a weight can take on a device with levels.
func (a Array) Ladder(m *device.Model) (nets.Ladder, error) {
	if m == nil {
		return nets.Ladder{}, errNoDevice
	}
	if err := a.Validate(); err != nil {
		return nets.Ladder{}, err
	}
	levels := len(m.States)
	codes := math.Pow(float64(levels), float64(a.CellsPerWeight))
	switch {
	case levels == 0:
		return nets.Ladder{}, errors.New("the device has no levels to round to")
	case a.Mapping == Offset && levels < 3:
		return nets.Ladder{}, errors.New(
			"the offset mapping needs at least 3 levels, so that zero has one on each side",
		)
	case a.CellsPerWeight > 1 && !m.Sliceable():
		return nets.Ladder{}, errors.New(
			"a weight can be sliced over several cells only if their levels are evenly spaced",
		)
	case levels > a.MostLevels():
		return nets.Ladder{}, fmt.Errorf(
			"%d cells of %d levels hold more than %d values",
			a.CellsPerWeight,
			levels,
			maxCodes,
		)
	}
	l := nets.EvenLadder(int(codes))
	if a.Mapping == Offset {
		l.Below = l.Above / (levels - 1) * a.zeroLevel(m)
		l.Above -= l.Below
	}
	if m.Even() || a.CellsPerWeight > 1 {
		return l, nil
	}
	zero, span := m.States[a.zeroLevel(m)].Mean, a.Span(m)
	if span <= 0 {
		return nets.Ladder{}, errors.New("the middle level has the same conductance as an end level")
	}
	l.Values = make([]float64, l.Below+1+l.Above)
	for k, state := range m.States {
		value := (state.Mean - zero) / span
		if a.Mapping == Offset {
			l.Values[k] = value
		} else {
			l.Values[l.Below+k], l.Values[l.Below-k] = value, -value
		}
	}
	return l, nil
}

// zeroLevel is the state that cells take for a weight of zero.
func (a Array) zeroLevel(m *device.Model) int {
	if a.Mapping == Offset {
		return (len(m.States) - 1) / 2
	}
	return 0
}

// Span is how far, in siemens, a full-scale weight moves one cell from its zero.
func (a Array) Span(m *device.Model) float64 {
	if m == nil {
		return 0
	}
	low, zero, high := m.GMin, (m.GMin+m.GMax)/2, m.GMax
	if n := len(m.States); n > 0 {
		low, zero, high = m.States[0].Mean, m.States[a.zeroLevel(m)].Mean, m.States[n-1].Mean
	}
	if a.Mapping == Offset {
		return min(zero-low, high-zero)
	}
	return high - low
}

// A Plan is the programming table: what each cell of a layout is to hold. Goroutines may share one.
type Plan struct {
	*Layout
	Device *device.Model

	codes    nets.Codes
	settings []setting // if not nil, what the codes stand for; otherwise they are the ladder's
	zero     int       // the ladder's codes below zero
	write    uint32    // see device.Cell; zero but for the sample chips of a training

	analog    *nets.Weights // in place of codes, on a device without levels
	fullScale float64

	err error // why its chips cannot be read
}

// Plan maps codes of the array's Ladder for that device onto its levels. It copies the codes.
func (l *Layout) Plan(m *device.Model, codes nets.Codes) (*Plan, error) {
	ladder, err := l.Ladder(m)
	if err != nil {
		return nil, err
	}
	if err := codes.Validate(l.shape); err != nil {
		return nil, err
	}
	for _, block := range codes {
		for _, k := range block {
			if uint(int(k)+ladder.Below) > uint(ladder.Below+ladder.Above) {
				return nil, fmt.Errorf("code %d is not on a ladder from %d to %d", k, -ladder.Below, ladder.Above)
			}
		}
	}
	return &Plan{Layout: new(*l), Device: new(*m), codes: codes.Clone(), zero: ladder.Below}, nil
}

// AnalogPlan maps weights of the layout's shape onto a device without levels, and clips them at fullScale. It copies
// the weights.
func (l *Layout) AnalogPlan(m *device.Model, w *nets.Weights, fullScale float64) (*Plan, error) {
	if err := w.Validate(); err != nil {
		return nil, err
	}
	switch {
	case m == nil:
		return nil, errNoDevice
	case l.shape == nil:
		return nil, errors.New("a layout must come from an array")
	case m.States != nil:
		return nil, errors.New("the device has levels, so the weights must be rounded to its ladder")
	case l.CellsPerWeight > 1:
		return nil, errors.New("a weight can be sliced over several cells only if they have levels")
	case !l.holds(w):
		return nil, errors.New("the weights are not of the layout's shape")
	}
	if !(fullScale > 0) {
		fullScale = 1
	}
	return &Plan{Layout: new(*l), Device: new(*m), analog: w.Clone(), fullScale: fullScale}, nil
}

// On returns the same table for another model, which must have as many levels.
func (p *Plan) On(m *device.Model) *Plan {
	other := *p
	if other.Device = m; m == nil || len(m.States) != len(p.Device.States) {
		other.Device, other.err = p.Device, errors.New("a plan can only be put on a device with as many levels")
	}
	return &other
}

// Gains returns how a tile's column currents become an output: the gain of each of the
// weight's own columns, and that of the tile's reference column, or 0 if it has none.
func (p *Plan) Gains() (own []float64, reference float64) {
	gain := 1.0
	for range p.CellsPerWeight {
		if own = append(own, gain); p.Mapping == Offset {
			reference -= gain
		} else {
			own = append(own, -gain)
		}
		gain *= float64(len(p.Device.States))
	}
	return own, reference
}

// LevelUsage returns, for each of the device's states, the sum over its cells of the squared gains with which they
// reach the outputs. That weights the variance of each level in the variance of the outputs.
func (p *Plan) LevelUsage() []float64 {
	usage, row := make([]float64, len(p.Device.States)), make([]device.Cell, min(p.TileCols, p.Cols))
	own, reference := p.Gains()
	for t := 0; t < len(p.Tiles) && len(usage) > 0; t++ {
		tile := &p.Tiles[t]
		for i := range tile.Inputs {
			p.Cells(row, t, i)
			for j, cell := range row[:tile.Cols] {
				if gain := own[j%len(own)]; j < len(own)*len(tile.Outputs) {
					usage[cell.State] += gain * gain
				} else {
					usage[cell.State] += reference * reference * float64(len(tile.Outputs))
				}
			}
		}
	}
	return usage
}

// Unit is the output, in amperes, that one full-scale weight gives for an input of 1 on ideal wires.
func (p *Plan) Unit() float64 {
	gains, levels := 1.0, float64(len(p.Device.States))
	for range p.CellsPerWeight - 1 {
		gains = gains*levels + 1
	}
	return p.VRead * p.Span(p.Device) * gains
}

// Tie is the size, in amperes, up to which an output counts as zero.
func (p *Plan) Tie() float64 { return nets.TieShare * p.VRead * p.Device.GMax }
