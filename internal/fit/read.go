package fit

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// A series is the reads of one level, or of one device under pulses, in the order of the files.
// Each list but g is nil if the tables do not have it.
type series struct {
	label   string
	g       []float64 // siemens
	time    []float64 // seconds
	kelvin  []float64
	volts   []float64 // of each read; nil if all have the fit's ReadVoltage
	cell    []uint64  // a hash of its name, which is far cheaper than a map of millions
	pulse   []float64
	breaks  []int     // the reads at which another train of pulses starts
	skipped []float64 // the time of each cell that was left out

	mark string // what the columns that tell trains apart last held
}

// A reading gathers the series of all files.
type reading struct {
	*Fit
	series  []*series
	byLabel map[string]*series // by each spelling, too
	seed    maphash.Seed
	clock   clock

	guessedTime, byColumn, hasCellColumn bool
}

// readSeries reads the conductances of all sources.
func (f *Fit) readSeries(sources []table.Source) (*reading, error) {
	r := &reading{Fit: f, byLabel: map[string]*series{}, seed: maphash.MakeSeed()}
	names := f.nameFiles(sources)
	var first *layout
	err := f.eachSheet(sources, func(k int, s *sheet) error {
		l, err := findLayout(s, len(sources) > 1)
		if err != nil {
			return err
		}
		if first = cmp.Or(first, l); (l.time == none) != (first.time == none) ||
			(l.level == none) != (first.level == none) {
			return fmt.Errorf("%s: its columns are not those of %s: %s", l.Name, first.Name, l.Describe())
		}
		return r.readFile(l, names[k])
	})
	if err == nil && !slices.ContainsFunc(r.series, func(s *series) bool { return len(s.g) > 0 }) {
		err = f.refuse("every cell is bad")
	}
	r.groupReadVoltages()
	return r, err
}

// A file is a table that is being read.
type file struct {
	*layout
	*reading
	fileName
	timeScale   float64
	thermometer thermometer
	holes       [][]table.Row // for each column of a wide table, the empty cells since its last value
	rows        int
}

func (r *reading) readFile(l *layout, name fileName) (err error) {
	f := &file{layout: l, reading: r, fileName: name, holes: make([][]table.Row, len(l.values))}
	if l.time != none {
		_, scale, err := l.Unit(l.time, units.Second)
		if err != nil {
			return err
		}
		f.timeScale, f.hasAge = cmp.Or(scale, 1), false
	}
	if l.temperature != none {
		if f.thermometer, err = l.newThermometer(); err != nil {
			return err
		}
	}
	r.guessedTime, r.byColumn = l.guessedTime, l.level == none || l.o.Rows
	r.hasCellColumn = r.hasCellColumn || l.cell != none
	f.notePooling()
	if l.level != none || l.o.Rows || l.o.Pulses {
		return l.each(f.readRow)
	}
	return l.eachButSummary(f.readRow)
}

func (f *file) notePooling() {
	if f.o.Pulses {
		return
	}
	if cols := f.free(f.isTime); len(cols) > 0 && f.time == none && !f.hasAge {
		f.note("All read times are pooled. If %q tells them apart, give it as --time.", units.Clip(f.Heading(cols[0])))
	}
	for _, col := range f.free(f.sortsRows) {
		if f.level != none && !f.o.Rows && f.Header != nil {
			f.note("The rows of %s in %q are pooled; --where picks one.", units.List(f.distinct(col)),
				units.Clip(f.Heading(col)))
		}
	}
	if f.hasAge && f.o.Times == nil {
		f.note("Each file's read time is taken from its name.")
	}
}

func (f *file) readRow(row table.Row) error {
	if f.cell != none && !table.LooksNumeric(row.Cells[f.cell]) && table.IsStatistic(row.Cells[f.cell], false) {
		f.LeaveOut(fmt.Sprintf("the row %q on line %d", units.Clip(row.Cells[f.cell]), row.Line))
		return nil
	}
	f.rows++
	for k, m := range f.values {
		if row.Cells[m.col] == "" && (f.wide || f.o.Rows) {
			if f.isHole(k, row) && !f.o.Rows {
				f.holes[k] = append(f.holes[k], table.Row{Line: row.Line})
			}
			if !f.o.Rows || !f.isHole(k, row) {
				continue // levels may have different numbers of cells
			}
		}
		s, err := f.seriesOf(row, m)
		if err != nil {
			return err
		}
		age, err := f.ageOf(row)
		if err != nil {
			return err
		}
		for _, hole := range f.holes[k] {
			if s.skipped = append(s.skipped, age); !f.o.SkipBad {
				return f.bad(hole, m.col, "the cell is empty")
			}
		}
		f.holes[k] = nil
		g, err := f.siemens(m, row)
		if f.skips(err) {
			s.skipped = append(s.skipped, age)
		} else if err = cmp.Or(err, f.add(s, row, g, age), f.addReadVoltage(s, row, m)); err != nil {
			return err
		}
	}
	return nil
}

// isHole reports whether an empty cell may have values after it. Each read time may end a column early.
func (f *file) isHole(k int, row table.Row) bool {
	if f.o.Rows {
		return slices.ContainsFunc(f.values[k:], func(m *meter) bool { return row.Cells[m.col] != "" })
	}
	return f.time == none && f.temperature == none && f.filters == nil
}

func (f *file) add(s *series, row table.Row, g, age float64) error {
	if f.o.Pulses {
		return f.addPulse(s, row, g)
	}
	if s.g = append(s.g, g); f.time != none || f.hasAge {
		s.time = append(s.time, age)
	}
	if f.time != none && (f.cell != none || s.cell != nil) {
		var id uint64
		if f.cell != none {
			id = maphash.String(f.seed, row.Cells[f.cell])
		}
		s.cell = append(append(s.cell, make([]uint64, len(s.g)-1-len(s.cell))...), id)
	}
	if f.temperature == none {
		return nil
	}
	kelvin, err := f.thermometer.read(f.layout, row)
	s.kelvin = append(s.kelvin, kelvin)
	return err
}

func (f *file) addPulse(s *series, row table.Row, g float64) (err error) {
	mark, number := f.label, float64(len(s.g)+len(s.skipped))
	for _, col := range f.marks {
		cell := row.Cells[col]
		if slices.Contains(f.amplitudes, col) { // only its sign, as a measured amplitude wavers
			cell = strconv.FormatBool(strings.HasPrefix(cell, "-"))
		}
		mark += "\x00" + cell
	}
	if f.pulse != none {
		number, err = f.Number(row, f.pulse)
	}
	if n := len(s.g); n > 0 && (mark != s.mark || number <= s.pulse[n-1]) {
		s.breaks = append(s.breaks, n)
	}
	s.g, s.pulse, s.mark = append(s.g, g), append(s.pulse, number), mark
	return err
}

// seriesOf finds a cell's series by its level column, its own column, its row or its file.
func (f *file) seriesOf(row table.Row, m *meter) (*series, error) {
	col, spelling := f.level, f.label
	if f.o.Pulses && col == none {
		col = f.cell
	}
	switch {
	case col != none:
		spelling = row.Cells[col]
	case f.wide:
		spelling = m.label
	case f.o.Rows:
		spelling = strconv.Itoa(f.rows)
	}
	if s, known := f.byLabel[spelling]; known {
		return s, nil
	}
	label := strings.Clone(strings.ToValidUTF8(spelling, "\uFFFD"))
	if col != none && table.IsBad(spelling) &&
		(spelling == "" || spelling[0] == '#' || strings.EqualFold(spelling, "nan")) {
		return nil, f.Fault(row, col, "the level is missing")
	} else if col != none {
		if n, err := f.Number(row, col); err == nil {
			label = strconv.FormatFloat(n, 'f', -1, 64) // 16 and 16.0 are one level
		}
	}
	s, known := f.byLabel[label]
	if !known {
		if len(f.series) == device.MaxLevels {
			return nil, fmt.Errorf("%s: there are more than %d levels, so --level is the wrong column; they are %s",
				f.Name, device.MaxLevels, f.Describe())
		}
		s = &series{label: label}
		f.series = append(f.series, s)
	}
	f.byLabel[strings.Clone(spelling)], f.byLabel[label] = s, s
	return s, nil
}

// sortSeries puts numbered levels in the order of their numbers, and leaves the others as they came.
func (r *reading) sortSeries() {
	number := func(s *series) float64 {
		if n, err := strconv.ParseFloat(s.label, 64); err == nil && !math.IsNaN(n) {
			return n
		}
		return 0
	}
	slices.SortStableFunc(r.series, func(a, b *series) int { return cmp.Compare(number(a), number(b)) })
}
