// Package result holds what a study found as plain sentences, tables and charts. Workloads and searches
// fill them in, and package report lays them out without knowing what they mean.
package result

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// An Account is what the search, the workload or the hardware has to say about one point. Every field is optional.
type Account struct {
	Finding  string // the answer, as whole sentences
	Preface  Preface
	Asides   []string  // sentences that follow a lone finding, and that a table of many makes needless
	Headline *Headline // the answer as one figure
	Scope    []string  // what the answer holds for, as in "64 neurons"
	Caveats  []string  // sentences that must be read with the answer
	Warnings []string  // sentences that are printed even among many points
	Notes    []string  // other sentences

	Row         []Cell // its part of the point's line in the printed table
	Columns     []Cell // its part of the point's line in results.csv
	Trailing    []Cell // columns of results.csv that are many, and so come last
	Objects     []Object
	LastObjects []Object // those that are long, and so come last
	Table       *Table   // the point's own table, which is printed if it is the only point
	Design      []Cell   // lines of the report's list of what was simulated

	Sheet  []SheetLine  // of a spec sheet
	Corner []spec.Param // the keys that give the design at its limits

	Charts   []Chart // of this point alone
	Overlays []Chart // drawn together with the charts of that name of the other points, a series for each
}

// Join adds another account after this one. The first finding, headline and table stay.
func (a *Account) Join(b Account) {
	a.Finding, a.Headline = cmp.Or(a.Finding, b.Finding), cmp.Or(a.Headline, b.Headline)
	a.Table, a.Preface = cmp.Or(a.Table, b.Table), cmp.Or(a.Preface, b.Preface)
	a.Asides = joinTexts(a.Asides, b.Asides)
	a.Sheet, a.Corner = append(a.Sheet, b.Sheet...), append(a.Corner, b.Corner...)
	a.Scope, a.Caveats = joinTexts(a.Scope, b.Scope), joinTexts(a.Caveats, b.Caveats)
	a.Warnings, a.Notes = joinTexts(a.Warnings, b.Warnings), joinTexts(a.Notes, b.Notes)
	a.Row, a.Columns = append(a.Row, b.Row...), append(a.Columns, b.Columns...)
	a.Trailing, a.Design = append(a.Trailing, b.Trailing...), append(a.Design, b.Design...)
	a.Objects, a.LastObjects = append(a.Objects, b.Objects...), append(a.LastObjects, b.LastObjects...)
	a.Charts, a.Overlays = append(a.Charts, b.Charts...), append(a.Overlays, b.Overlays...)
}

// joinTexts drops empty texts, so that a sentence which does not apply can be "".
func joinTexts(a, b []string) []string {
	return slices.DeleteFunc(append(a, b...), func(text string) bool { return text == "" })
}

// A SheetLine is one key of a spec sheet, as people read it.
type SheetLine struct {
	Key, Nominal, Together, Alone string
	HasRoom                       bool    // whether the key can move at all
	Fraction                      float64 // of the way from nominal to alone at which together lies
}

// A Preface is what must be known before the answer is read.
type Preface struct {
	Alone string // as a sentence
	Among string // as the rest of a sentence that starts "At 2 of 5 points"
}

// A Headline is the one figure by which the points of a sweep are compared.
type Headline struct {
	Name  string // as in "levels needed"; its first word heads a column
	Text  string // the figure, or why there is none
	Score        // bounds that are drawn as bars; leave them zero for none
	Bars  string // what the bars are, as a sentence
	Unit  units.Unit
	Whole bool // whether it is a whole number
	Ratio bool // whether its values are compared by their ratios, and not by their differences
	// A search may find no figure, and may leave some designs undecided.
	Missing, Doubtful bool
}

// UnprovenMark ends the text of a headline that is only an estimate.
const UnprovenMark = " (unproven)"

// An Object gives keys of a point in summary.json.
type Object func() ([]byte, error)

// JSON returns the object that holds the fields of a struct.
func JSON[T any](fields T) Object { return func() ([]byte, error) { return json.Marshal(fields) } }

// Field returns the object of one key.
func Field[T any](key string, value T) Object { return JSON(map[string]T{key: value}) }

// Merge returns one object with the keys of several, in their order.
func Merge(objects ...Object) ([]byte, error) {
	var fields [][]byte
	for _, object := range objects {
		text, err := object()
		if err != nil {
			return nil, err
		}
		if len(text) > len("{}") {
			fields = append(fields, text[1:len(text)-1])
		}
	}
	return slices.Concat([]byte("{"), bytes.Join(fields, []byte(",")), []byte("}")), nil
}

// A Cell is a column's name and one row's value in it.
type Cell struct{ Name, Value string }

// Text returns a cell that holds words, or a number as people read it.
func Text(name, value string) Cell { return Cell{name, value} }

// Number returns a cell of results.csv, with the unit in its name. Fractions have none, and all else is SI.
func Number(name string, unit units.Unit, value float64) Cell {
	return Cell{Header(name, unit), strconv.FormatFloat(value, 'g', 10, 64)}
}

// Optional is Number for a value that may be missing.
func Optional(name string, unit units.Unit, value *float64) Cell {
	if value == nil {
		return Cell{Name: Header(name, unit)}
	}
	return Number(name, unit, *value)
}

// Header names a column of results.csv, in plain ASCII, which opens right in every spreadsheet.
func Header(name string, unit units.Unit) string {
	switch unit {
	case units.None, units.Share:
		return name
	case units.Ohm:
		return name + " (ohm)"
	}
	return name + " (" + strings.ReplaceAll(string(unit), "²", "2") + ")"
}

// A Table is rows of cells.
type Table struct {
	Rows  [][]Cell
	Focus int // the row to keep in view where not all fit
}

// Capital returns text with its first letter, which is ASCII, in upper case.
func Capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

// ShortName drops the sections from a list of keys, as in "r_row & r_col".
func ShortName(keys string) string {
	var names []string
	for key := range strings.SplitSeq(keys, ",") {
		_, name, nested := strings.Cut(strings.TrimSpace(key), ".")
		if !nested {
			name = key
		}
		names = append(names, name)
	}
	return strings.Join(names, " & ")
}
