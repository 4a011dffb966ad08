package fit

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// mostSiemens is more than any memristor conducts.
const mostSiemens = 0.1

// overflow is more than any instrument measures, in any unit. Each has its own mark beyond it, such as 1e38.
const overflow = 1e20

// A meter turns the cells of one column into siemens.
type meter struct {
	col   int
	label string // of the level, in a wide table
	unit  units.Unit
	scale float64

	voltScale float64
	signs     [2]float64 // of the current, at a positive and at a negative voltage
}

// A badCell is a failed measurement, which --skip-bad leaves out.
type badCell struct{ error }

func (s *sheet) bad(row table.Row, col int, problem string) error {
	return badCell{s.Fault(row, col, problem+"; --skip-bad leaves out such cells")}
}

// skips reports whether an error only means that a cell is left out.
func (s *sheet) skips(err error) bool {
	_, isBad := errors.AsType[badCell](err)
	return isBad && s.o.SkipBad
}

// measurement reads a finite number.
func (s *sheet) measurement(row table.Row, col int) (float64, error) {
	value, err := s.Number(row, col)
	if err != nil && table.IsBad(row.Cells[col]) {
		return 0, badCell{fmt.Errorf("%w; --skip-bad leaves out such cells", err)}
	}
	if math.Abs(value) >= overflow {
		return 0, s.bad(row, col, row.Cells[col]+" is an instrument's mark for a reading out of range")
	}
	return value, err
}

// unitOf returns the unit of a column's values: from the file or from --unit, which must agree. The
// other columns of a wide table lend theirs to one that has none.
func (s *sheet) unitOf(col int, others []int, candidates ...units.Unit) (units.Unit, float64, error) {
	unit, scale, err := s.Unit(col, candidates...)
	for k := 0; k < len(others) && unit == units.None && err == nil && s.o.Unit == ""; k++ {
		unit, scale, _ = s.HeaderUnit(others[k], candidates...)
		if unit != units.None && slices.ContainsFunc(others[k:], func(other int) bool {
			u, factor, _ := s.HeaderUnit(other, candidates...)
			return u != units.None && (u != unit || factor != scale)
		}) {
			return units.None, 0, nil
		}
	}
	if s.o.Unit == "" {
		return unit, scale, err
	}
	given, factor, ok := table.ParseUnit(s.o.Unit, append(candidates, units.Ampere)...)
	switch {
	case !ok:
		return unit, 0, fmt.Errorf("--unit: %q is not a unit of conductance, resistance or current; "+
			"write it like S, uS, kohm, uA or 0.5uS", units.Clip(s.o.Unit))
	case unit != units.None && (unit != given || !table.SameScale(scale, factor)):
		return unit, 0, fmt.Errorf(
			"%s: the file gives column %d another unit than --unit %s; drop the one that is wrong",
			s.Name, col+1, s.o.Unit)
	}
	return given, factor, nil
}

// voltScale returns the SI value of a voltage column's unit, which is the volt unless the file says otherwise.
func (s *sheet) voltScale(col int) (float64, error) {
	_, scale, err := s.Unit(col, units.Volt)
	return cmp.Or(scale, 1), err
}

func (l *layout) newMeter(col int, others []int) (m *meter, err error) {
	m = &meter{col: col}
	hasVoltage := l.voltage != none || l.o.ReadVoltage != 0
	candidates := []units.Unit{units.Siemens, units.Ohm}
	if hasVoltage || l.isCurrent(col) {
		candidates = append(candidates, units.Ampere)
	}
	if m.unit, m.scale, err = l.unitOf(col, others, candidates...); err != nil {
		return nil, fmt.Errorf("%w; give the unit with --unit", err)
	}
	if m.unit == units.None && len(candidates) > 2 && !l.isConductance(col) {
		m.unit, m.scale = units.Ampere, 1
	}
	switch {
	case m.unit == units.None:
		return nil, fmt.Errorf("%s: column %d names no unit; give it with --unit, as in S, uS, ohm or kohm, "+
			"or for ADC codes as one code's conductance, such as 0.5uS", l.Name, col+1)
	case m.unit != units.Ampere:
		if l.o.ReadVoltage == 0 { // beside conductances, a column that is only called V may hold the write voltage
			l.voltage = l.orSole(l.voltage,
				func(col int) bool { return l.isReadVoltage(col) && l.hasWord(col, "read", "vread") })
		}
		if l.voltage != none {
			m.voltScale, err = l.voltScale(l.voltage)
		}
		return m, err
	}
	if l.o.ReadVoltage == 0 {
		if l.voltage = l.orSole(l.voltage, l.isReadVoltage); l.voltage == none {
			return nil, fmt.Errorf(
				"%s: column %d is a current; give its voltage with --read-voltage V or --voltage COL",
				l.Name, col+1)
		}
		m.voltScale, err = l.voltScale(l.voltage)
	}
	l.findSigns(m)
	return m, err
}

// findSigns takes the sign that most currents have at each polarity. An instrument may save magnitudes, or count
// the current at the other terminal.
func (l *layout) findSigns(m *meter) {
	for _, row := range l.First() {
		current, err := l.Number(row, m.col)
		if volts, voltErr := l.volts(m, row); err == nil && voltErr == nil {
			m.signs[polarity(volts)] += current // a large current outweighs the noise of small ones
		}
	}
}

// polarity is 0 for a positive voltage and 1 for a negative one.
func polarity(volts float64) int {
	if volts < 0 {
		return 1
	}
	return 0
}

func (l *layout) volts(m *meter, row table.Row) (float64, error) {
	if l.voltage == none {
		return l.o.ReadVoltage, nil
	}
	volts, err := l.measurement(row, l.voltage)
	if err == nil && volts == 0 {
		return 0, l.bad(row, l.voltage, "a read at 0 V gives no conductance")
	}
	if volts *= m.voltScale; math.Abs(volts) > 100 {
		return 0, l.Fault(row, l.voltage, "a read voltage is at most 100 V; give the header its unit, as in V (mV)")
	}
	return volts, err
}

// siemens returns a cell's conductance.
func (l *layout) siemens(m *meter, row table.Row) (float64, error) {
	value, err := l.measurement(row, m.col)
	if err != nil {
		return 0, err
	}
	volts, err := l.volts(m, row)
	if err != nil {
		return 0, err
	}
	g, cell := value*m.scale, row.Cells[m.col]
	switch m.unit {
	case units.Ohm:
		if value <= 0 {
			return 0, l.bad(row, m.col, cell+" is not a resistance above zero")
		}
		g = 1 / g
	case units.Ampere:
		sign := &m.signs[polarity(volts)]
		*sign = cmp.Or(*sign, value)
		g /= math.Copysign(volts, *sign)
	default:
	}
	switch g += l.o.Offset; {
	case math.Abs(g) > mostSiemens:
		return 0, l.Fault(row, m.col,
			fmt.Sprintf("%s would be %s, which is not a memristor; is the unit right?", cell, units.Siemens.Format(g)))
	case g <= 0:
		return 0, l.bad(row, m.col, cell+" gives no conductance above zero")
	}
	return g, nil
}
