package fit

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// addReadVoltage records the voltage of the read that was last added to s, if the table has a column of voltages.
func (f *file) addReadVoltage(s *series, row table.Row, m *meter) error {
	if f.voltage == none {
		return nil
	}
	volts, err := f.volts(m, row)
	s.volts = append(append(s.volts, make([]float64, len(s.g)-1-len(s.volts))...), volts)
	return err
}

// groupReadVoltages sets the fit's ReadVoltage to that of most reads. A measured voltage fluctuates, so voltages
// within 2% are replaced by their median. If one voltage remains, the series do not keep theirs.
func (r *reading) groupReadVoltages() {
	const relativeWidth = 0.02
	var all []float64
	for _, s := range r.series {
		all = append(all, s.volts...)
	}
	all = slices.DeleteFunc(all, func(volts float64) bool { return volts == 0 }) // from tables without the column
	slices.Sort(all)
	var medians, upperBounds []float64
	r.ReadVoltage = r.options.ReadVoltage
	for first, k, maxCount := 0, 1, 0; k <= len(all); k++ {
		if k < len(all) && all[k]-all[first] <= relativeWidth*math.Abs(all[first]) {
			continue
		}
		volts := roundToDigits(all[(first+k)/2], 4)
		if k-first >= maxCount {
			r.ReadVoltage, maxCount = volts, k-first
		}
		medians, upperBounds, first = append(medians, volts), append(upperBounds, all[k-1]), k
	}
	for _, s := range r.series {
		if len(medians) < 2 {
			s.volts = nil
			continue
		}
		s.volts = append(s.volts, make([]float64, len(s.g)-len(s.volts))...)
		for k, volts := range s.volts {
			if s.volts[k] = r.ReadVoltage; volts != 0 {
				index, _ := slices.BinarySearch(upperBounds, volts)
				s.volts[k] = medians[index]
			}
		}
	}
}

// requireOneReadVoltage clears the fit's ReadVoltage if some reads are over 5% from it: a pulse curve has one range.
func (r *reading) requireOneReadVoltage() {
	for _, s := range r.series {
		for _, volts := range s.volts {
			if math.Abs(volts/r.ReadVoltage-1) > 0.05 {
				r.note("The trains were read at both %s and %s, so their read voltage is not recorded.",
					units.Volt.Format(r.ReadVoltage), units.Volt.Format(volts))
				r.ReadVoltage = 0
				return
			}
		}
	}
}

// splitByVoltage returns a group's cells with one entry for each read voltage, in the order of first use.
func (f *Fit) splitByVoltage(g Group) (entries []measuredEntry) {
	template := measuredEntry{label: g.Label, age: g.Age, hasAge: g.Time != nil, volts: f.ReadVoltage, cells: g.Cells}
	if g.volts == nil {
		return []measuredEntry{template}
	}
	indices := map[float64]int{}
	for k, volts := range g.volts {
		index, known := indices[volts]
		if !known {
			template.volts, template.cells = volts, nil
			index, indices[volts], entries = len(entries), len(entries), append(entries, template)
		}
		entries[index].cells = append(entries[index].cells, g.Cells[k])
	}
	return entries
}

// chooseReadVoltage returns the read_voltage that the file has after the fit, and the entry that adds it if that is
// needed. The key also covers the measurements that stay in the file, so it is not added beside any without a voltage.
func (f *Fit) chooseReadVoltage(old *deviceDocument) (volts float64, entries []entry) {
	if old.has("read_voltage") {
		volts = old.parseQuantity("read_voltage", units.Volt)
		if f.ReadVoltage == 0 {
			f.note("The table gives no read voltage, so the file's read_voltage of %s is taken to hold for it. "+
				"If it does not, give --read-voltage.", units.Volt.Format(volts))
		}
		return volts, nil
	}
	if f.ReadVoltage == 0 || old.hasLevelsWithoutVoltage() || f.Pulse == nil && old.hasCurveWithoutVoltage() {
		return 0, nil
	}
	return f.ReadVoltage, []entry{{key: "read_voltage", value: " " + formatVolts(f.ReadVoltage)}}
}

// formatOwnVoltage returns the YAML line of a read voltage that differs from the file's, or "".
func formatOwnVoltage(indent string, volts, fileVolts float64) string {
	if cmp.Or(volts, fileVolts) == fileVolts {
		return ""
	}
	return "\n" + indent + "read_voltage: " + formatVolts(volts)
}

func formatVolts(volts float64) string { return strconv.FormatFloat(volts, 'g', 12, 64) + "V" }
