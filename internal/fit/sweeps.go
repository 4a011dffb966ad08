package fit

import (
	"cmp"
	"math"
	"strings"

	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// readSweeps returns the samples of each device and current column, in the order measured, with their signs.
func (f *Fit) readSweeps(sources []table.Source) (sweeps [][]sample, err error) {
	skipped := 0
	err = f.eachSheet(sources, func(_ int, s *sheet) error {
		pairs, id, err := s.findSweepColumns()
		if err != nil {
			return err
		}
		index := map[string]int{}
		return s.each(func(row table.Row) error {
			name := ""
			if id != none {
				name = row.Cells[id]
			}
			first, known := index[name]
			if !known {
				first, sweeps = len(sweeps), append(sweeps, make([][]sample, len(pairs))...)
				index[strings.Clone(name)] = first
			}
			for k, p := range pairs {
				if len(pairs) > 1 && row.Cells[p.current] == "" {
					continue // sweeps may differ in length
				}
				volts, errVolts := s.measurement(row, p.voltage)
				amps, errAmps := s.measurement(row, p.current)
				switch err := cmp.Or(errVolts, errAmps); {
				case s.skips(err):
					skipped++
				case err != nil:
					return err
				case math.Abs(volts*p.voltScale) > 100:
					return s.Fault(row, p.voltage,
						"no memristor is swept past 100 V; give the header its unit, as in V (mV)")
				default:
					sweeps[first+k] = append(sweeps[first+k],
						sample{volts: volts * p.voltScale, amps: amps * p.ampScale})
				}
			}
			return nil
		})
	})
	if skipped > 0 {
		f.note("Left out: %s.", units.Count(skipped, "bad point"))
	}
	return sweeps, err
}

// A pair is a column of currents and the column of their voltages.
type pair struct {
	voltage, current    int
	voltScale, ampScale float64
}

// findSweepColumns also returns the column that tells the devices apart, or none.
func (s *sheet) findSweepColumns() (pairs []pair, id int, err error) {
	voltage, current, id := s.given(s.o.Voltage), s.given(s.o.Value), s.given(cmp.Or(s.o.Cell, s.o.Level))
	if s.err != nil {
		return nil, none, s.err
	}
	id = s.orSole(s.orSole(id, s.isCell), s.isLevel)
	voltages, currents := []int{voltage}, []int{current}
	if voltage == none {
		voltages = s.free(s.isVoltage)
		s.taken = append(s.taken, voltages...)
	}
	if current == none {
		if currents = s.free(s.isCurrent); s.o.Wide || len(currents) == 0 && len(s.free(s.isNumeric)) == 1 {
			currents = s.free(s.isNumeric)
		}
	}
	if len(currents) == 0 || len(voltages) != 1 && len(voltages) != len(currents) {
		flags := "--iv --voltage " + s.name(append(voltages, 0)[0]) + " --value " +
			s.name(append(currents, s.Columns-1)[0])
		return nil, none, s.askFor("--voltage COL and --value COL", flags)
	}
	for k, col := range currents {
		p := pair{voltage: voltages[min(k, len(voltages)-1)], current: col}
		if p.voltScale, err = s.voltScale(p.voltage); err != nil {
			return nil, none, err
		}
		if _, p.ampScale, err = s.unitOf(col, nil, units.Ampere); err != nil {
			return nil, none, err
		}
		p.ampScale = cmp.Or(p.ampScale, 1) // only the shape counts
		pairs = append(pairs, p)
	}
	return pairs, id, nil
}
