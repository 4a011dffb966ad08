package crossbar

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/device"
)

// SettledWithin is the fraction of its final value by which a settled amplifier may still be off.
const SettledWithin = 0.01

// FaintSignal is the fraction of a column's output under full drive and ideal wires below which a final value is too
// small to be settled to.
const FaintSignal = 1e-3

// Timing is how long a read lasts, and what slows it. Each column ends in a transimpedance amplifier with one
// pole, and each crossing has a capacitance to ground on its row and on its column.
//
// A read is taken to start from the worst that could have come before it: every row at the opposite voltage.
// An amplifier that still has the fraction r of its way to go then shows 1 − 2r times its final value.
type Timing struct {
	ReadTime     float64 // seconds from the rows' change until the outputs are taken
	AmpBandwidth float64 // the amplifiers' gain-bandwidth product, hertz; zero for reads that settle at once
	Capacitance  float64 // of each row and column segment, farads
}

// Active reports whether reads take time to settle.
func (t Timing) Active() bool { return t.AmpBandwidth != 0 }

func (t Timing) inverseBandwidth() float64 { return 1 / (2 * math.Pi * t.AmpBandwidth) }

// inverseGain is zero for an ideal amplifier.
func (l Loop) inverseGain() float64 {
	if l.AmpGain == 0 {
		return 0
	}
	return 1 / l.AmpGain
}

// Validate returns an error if reads with these amplifiers cannot be timed.
func (t Timing) Validate(loop Loop) error {
	if t.Active() && !(t.ReadTime > 0 && t.AmpBandwidth > 0 && t.Capacitance >= 0 && loop.Feedback > 0 &&
		max(t.ReadTime, t.AmpBandwidth, t.Capacitance) <= maxMagnitude) {
		return errors.New("a timed read needs a positive read time, amplifier bandwidth and feedback resistance, " +
			"and a capacitance that is not negative")
	}
	return nil
}

// ColumnGains returns the fraction of each column's final current that its amplifier shows at the end of a read,
// or nil if reads settle at once. The tile's wires do not include the amplifier's input resistance.
func (t Timing) ColumnGains(tile Tile, loop Loop, vRead float64) []float64 {
	var gains []float64
	for _, column := range t.responses(tile, loop, vRead) {
		gains = append(gains, 1-2*column.remaining(t.ReadTime))
	}
	return gains
}

// Settling is how long a tile's slowest amplifier takes to come within SettledWithin of its final value, and stay.
type Settling struct {
	Time   float64 // seconds; zero if reads settle at once
	Column int
	// Volts is a read that takes up to that long when it follows its opposite: a voltage for each row.
	Volts []float64
	// Rough says that the wires' own delay is not small beside the amplifier's, so that another column or read
	// may take longer, and ColumnGains is approximate.
	Rough bool
	// TimeStep resolves the column's slowest pole, or its ringing, in a simulation. It is in seconds.
	TimeStep float64
}

// Settling returns how a tile settles. The tile's wires do not include the amplifier's input resistance.
func (t Timing) Settling(tile Tile, loop Loop, vRead float64) Settling {
	s := t.estimateSettling(tile, loop, vRead)
	t.refineSettling(&s, tile, loop, vRead)
	return s
}

// estimateSettling finds the slowest column by its poles. It leaves Volts nil.
func (t Timing) estimateSettling(tile Tile, loop Loop, vRead float64) (s Settling) {
	for j, column := range t.responses(tile, loop, vRead) {
		if seconds := column.settlingTime(); seconds > s.Time {
			s = Settling{Time: seconds, Column: j, Rough: column.rough}
			timeConstant := max(cmplx.Abs(column.poles[0].tau), cmplx.Abs(column.poles[2].tau))
			s.TimeStep = max(min(seconds/60, timeConstant/12), seconds/2000)
		}
	}
	return s
}

// Settling returns the chip's slowest tile, and how it settles.
func (c *Chip) Settling() (slowest int, s Settling) {
	var slowestTile Tile
	for t := 0; t < len(c.Tiles) && c.Timing.Active(); t++ {
		tile := c.Tile(t)
		tile.Wires = c.Wires
		if own := c.Timing.estimateSettling(tile, c.Loop, c.VRead); own.Time > s.Time {
			slowest, slowestTile, s = t, tile, own
		}
	}
	c.Timing.refineSettling(&s, slowestTile, c.Loop, c.VRead)
	return slowest, s
}

// slowRead returns a read that moves one column against the others, which is the slowest way in which it can move.
// Half of the tile's conductance is driven up and half down, so that the columns do not all move together. Up go the
// rows in which this column has the largest part. Nonlinear cells are slowest when the amplifier's input stays near
// 0 V, so for them the half that goes up is shifted until most of the column's currents cancel.
func slowRead(tile Tile, column int, vRead float64) []float64 {
	const least, small = 0.1, 0.3 // net currents, as fractions of the largest that the column can pass
	cells := mat.Col(nil, column, tile.G)
	loads, order := make([]float64, len(cells)), make([]int, len(cells))
	for i := range cells {
		loads[i], order[i] = floats.Sum(tile.G.RawRowView(i)), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cells[b]*loads[a], cells[a]*loads[b]) })
	best, total, conductance := slices.Repeat([]float64{vRead}, len(cells)), floats.Sum(loads), floats.Sum(cells)
	forward, reverse := evaluateLaw(tile.IV, vRead), evaluateLaw(tile.IV, -vRead)
	for first := range order {
		volts, up, share := slices.Repeat([]float64{-vRead}, len(cells)), 0.0, 0.0
		for _, i := range order[first:] {
			if up += loads[i]; up-loads[i]/2 <= total/2 {
				volts[i], share = vRead, share+cells[i]/conductance
			}
		}
		net := share + (1-share)*reverse/forward
		if !(net >= least) {
			break
		}
		if best = volts; tile.IV == nil || net <= small {
			break
		}
	}
	return best
}

// responses returns how each column's amplifier follows a step of the rows.
//
// With the gain A(s) = 1/(1/A + s/ω) and the column's admittance Y(s), an amplifier's output is its final value
// over 1 + (1 + Feedback·Y(s))/A(s). So a column of many conducting cells slows its amplifier down. With the
// column's own Elmore delay that gives two poles, and the rows' Elmore delay is a third.
func (t Timing) responses(tile Tile, loop Loop, vRead float64) []response {
	if !t.Active() || tile.G == nil || tile.G.IsEmpty() {
		return nil
	}
	perGain, perOmega := loop.inverseGain(), t.inverseBandwidth()
	columns, w := columnLines(tile, t.Capacitance, vRead), tile.Wires
	responses, width := make([]response, len(columns)), float64(len(columns))
	for j, y := range columns {
		noiseGain, rc := 1+loop.Feedback*y.conductance, loop.Feedback*y.capacitance
		dc := 1 + noiseGain*perGain
		first, second := (noiseGain*perOmega+rc*perGain)/dc, rc*perOmega/dc
		along := float64(j + 1)
		rowDelay := t.Capacitance * (w.Driver*width + w.Row*along*(width-(along-1)/2))
		responses[j].poles = newPoles(first+y.delay, second+first*y.delay, rowDelay)
		responses[j].rough = y.delay+rowDelay > max(first, math.Sqrt(second))/4
	}
	return responses
}

// A response is how one column's amplifier follows a step.
type response struct {
	poles
	rough bool // whether the wires' delay, which the poles only approximate, is not small
}

// A line is a column as its amplifier sees it: the admittance conductance + s·capacitance.
type line struct {
	conductance, capacitance float64
	delay                    float64 // seconds by which its cells' currents lag
}

func (l *line) behind(ohms float64) {
	divider := 1 / (1 + ohms*l.conductance)
	l.delay += ohms * l.capacitance * divider
	l.conductance, l.capacitance = l.conductance*divider, l.capacitance*divider*divider
}

// columnLines follows each column from its open end to its amplifier. It holds the rows still, as they nearly are
// while columns move against each other. That is the slowest way in which they can move.
func columnLines(tile Tile, capacitance, vRead float64) []line {
	rows, cols := tile.G.Dims()
	lines, w, slope := make([]line, cols), tile.Wires, meanSlope(tile.IV, vRead)
	for i := range rows {
		cells := tile.G.RawRowView(i)
		load := floats.Sum(cells)
		for j, g := range cells {
			// A nonlinear cell's slope is that at its own voltage, after the IR drop along an evenly loaded row.
			if tile.IV != nil && w.Driver+w.Row+w.Access > 0 {
				ohms := w.Driver + w.Row*float64(j+1)*(1-float64(j)/float64(2*cols))
				slope = meanSlope(tile.IV, vRead/((1+load*ohms)*(1+g*w.Access)))
			}
			lines[j].conductance += g * slope / (1 + g*slope*w.Access)
			lines[j].capacitance += capacitance
			lines[j].behind(w.Col)
		}
	}
	for j := range lines {
		lines[j].delay *= 2.0 / 3 // the mean cell's, not the farthest one's
		lines[j].behind(w.Sense)
	}
	return lines
}

// meanSlope is that of an I-V law at plus and minus some volts. The volts are often a point of a table, so it takes
// in the slopes on both sides of them.
func meanSlope(iv device.IV, volts float64) float64 {
	if iv == nil {
		return 1
	}
	if _, tabulated := iv.(*device.IVTable); tabulated {
		const span = 1e-4
		odd := func(v float64) float64 { return evaluateLaw(iv, v) - evaluateLaw(iv, -v) }
		return (odd((1+span)*volts) - odd((1-span)*volts)) / (4 * span * volts)
	}
	_, up := iv.At(volts)
	_, down := iv.At(-volts)
	return (up + down) / 2
}

// evaluateLaw returns f(volts), also for linear cells.
func evaluateLaw(iv device.IV, volts float64) float64 {
	if iv == nil {
		return volts
	}
	f, _ := iv.At(volts)
	return f
}
