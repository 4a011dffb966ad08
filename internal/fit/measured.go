package fit

import (
	"errors"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// maxStored is the most cells of one fit in a device file. They take under half of the size that a config may read.
const maxStored = 2_000_000

// A measuredEntry is an item of the key measured: the cells of one level at one age and read voltage.
type measuredEntry struct {
	label            string
	age, volts       float64 // seconds; volts, with the sign
	hasAge, hasVolts bool
	cells            []float64 // siemens
	comment          string    // of a new entry
	line             int       // of an entry in a file, from 1
}

// A groupKey identifies the cells of one level at one age.
type groupKey struct {
	label string
	age   float64
}

func (e measuredEntry) getKey() groupKey { return groupKey{e.label, e.age} }

// mostStored is the most cells of one group that fit in the device file.
func (f *Fit) mostStored() int {
	return max(2, sort.Search(maxStored+1, func(most int) bool {
		total := 0
		for _, g := range f.Groups {
			total += min(g.Count, most)
		}
		return total > maxStored
	})-1)
}

// listMeasuredEntries returns the fit's cells as a device file stores them.
func (f *Fit) listMeasuredEntries() (entries []measuredEntry) {
	maxCount := f.mostStored()
	for _, g := range f.Groups {
		for k, e := range f.splitByVoltage(g) {
			s := device.Summary{Count: g.Count, Mean: g.Mean, SD: g.SD}
			if len(e.cells) < g.Count {
				s = device.Reads{G: e.cells}.Summarize()
			}
			e.comment = fmt.Sprintf("%s, mean %s, standard deviation %s", units.Count(s.Count, "cell"),
				units.Siemens.Format(s.Mean), units.Siemens.Format(s.SD))
			if g.Skipped > 0 && k == 0 {
				e.comment += "; skipped: " + units.Count(g.Skipped, "bad cell")
			}
			e.cells = quantiles(e.cells, max(1, maxCount*len(e.cells)/g.Count))
			entries = append(entries, e)
		}
	}
	return entries
}

// formatMeasured returns the entries as items of a YAML list, each line after a line break and the indent.
func formatMeasured(entries []measuredEntry, indent string, fileVolts float64) string {
	var all strings.Builder
	var text []byte
	for _, e := range entries {
		text = fmt.Appendf(text[:0], "\n%s- level: %s # %s", indent, quote(e.label), e.comment)
		if e.hasAge {
			text = fmt.Appendf(text, "\n%s  age: %vs", indent, e.age)
		}
		text = fmt.Appendf(text, "%s\n%s  uS: >-", formatOwnVoltage(indent+"  ", e.volts, fileVolts), indent)
		for k, cell := range e.cells {
			if k%10 == 0 {
				text = append(append(append(text, '\n'), indent...), "   "...)
			}
			text = strconv.AppendFloat(append(text, ' '), cell*1e6, 'g', 8, 64)
		}
		all.Write(text)
	}
	return all.String()
}

// quantiles returns the cells, or if there are too many, those at evenly spaced ranks.
func quantiles(cells []float64, most int) []float64 {
	if len(cells) <= most {
		return cells
	}
	sorted, kept := slices.Sorted(slices.Values(cells)), make([]float64, most)
	for k := range kept {
		kept[k] = sorted[(2*k+1)*len(sorted)/(2*most)]
	}
	return kept
}

// A measuredMerge is how a fit's cells join those of a file.
type measuredMerge struct {
	entries     []measuredEntry   // to append
	relabelled  map[groupKey]bool // groups that the file has without a read voltage, and the fit has with one
	hasNewCells bool
}

func groupEntries(entries []measuredEntry) map[groupKey][]measuredEntry {
	groups := map[groupKey][]measuredEntry{}
	for _, e := range entries {
		groups[e.getKey()] = append(groups[e.getKey()], e)
	}
	return groups
}

// haveSameCells compares the cells in any order, to the 8 digits that a file stores.
func haveSameCells(a, b []measuredEntry) bool {
	var cells [2][]float64
	for k, entries := range [][]measuredEntry{a, b} {
		for _, e := range entries {
			cells[k] = append(cells[k], e.cells...)
		}
		slices.Sort(cells[k])
	}
	return floats.EqualFunc(cells[0], cells[1], func(x, y float64) bool { return max(x, y) <= min(x, y)*(1+2e-7) })
}

// planMerge returns an error if the fit has other cells or another voltage for a level and age of the file.
func (f *Fit) planMerge(old *deviceDocument) (measuredMerge, error) {
	merge, entries := measuredMerge{relabelled: map[groupKey]bool{}}, f.listMeasuredEntries()
	if len(old.measured) > 0 && old.hasAges() != entries[0].hasAge {
		if old.hasAges() {
			return merge, errors.New("its measured cells have ages, and those of this fit have none; " +
				"give their time since programming with --times or --time")
		}
		return merge, errors.New("its measured cells have no age, so cells with one cannot join them; " +
			"fit all the tables together, with --times and --out")
	}
	oldGroups, newGroups := groupEntries(old.measured), groupEntries(entries)
	for _, e := range entries {
		stored := oldGroups[e.getKey()]
		hasSameVoltage := func(s measuredEntry) bool {
			if !s.hasVolts {
				s.volts = old.parseQuantity("read_voltage", units.Volt)
			}
			return formatVolts(s.volts) == formatVolts(e.volts)
		}
		switch {
		case stored == nil:
			merge.entries, merge.hasNewCells = append(merge.entries, e), true
		case !haveSameCells(stored, newGroups[e.getKey()]):
			return merge, fmt.Errorf("it already has other measured cells of %s, which this fit would replace; "+
				"to pool them, fit the tables together with --out, and for another age give --times", e.describe())
		case e.volts == 0 || slices.ContainsFunc(stored, hasSameVoltage):
		case old.has("read_voltage") || stored[0].hasVolts:
			return merge, fmt.Errorf("it already has the cells of %s, at another read voltage than %s; "+
				"if its read_voltage is wrong, edit that key", e.describe(), units.Volt.Format(e.volts))
		default:
			merge.entries, merge.relabelled[e.getKey()] = append(merge.entries, e), true
		}
	}
	if merge.hasNewCells && old.hasAges() && old.has("activation_energy") && old.has("reference_temperature") {
		return merge, fmt.Errorf("its cells' ages hold at its reference_temperature of %s, and this fit has no "+
			"temperature; fit all the tables together, with --temperature and --out",
			old.values["reference_temperature"])
	}
	return merge, nil
}

func (e measuredEntry) describe() string {
	if e.hasAge {
		return fmt.Sprintf("level %q at %s", units.Clip(e.label), units.Second.Format(e.age))
	}
	return fmt.Sprintf("level %q", units.Clip(e.label))
}

// A listTail is where entries are appended to the key measured.
type listTail struct {
	lineIndex int
	indent    string
}

// removeMeasured removes the entries of those groups from the file's list, and returns the end of the list.
func (d *deviceDocument) removeMeasured(groups map[groupKey]bool) listTail {
	key := d.findKey("measured")
	end := d.findKeyEnd(key)
	tail := listTail{end - 1, strings.Repeat(" ", d.keys[key+1].Column-1)}
	for k, e := range d.measured {
		next := end + 1
		if k+1 < len(d.measured) {
			next = d.measured[k+1].line
		}
		if groups[e.getKey()] {
			clear(d.lines[e.line-1 : d.findValueEnd(e.line, next)])
		}
	}
	d.measured = slices.DeleteFunc(d.measured, func(e measuredEntry) bool { return groups[e.getKey()] })
	return tail
}
