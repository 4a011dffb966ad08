// Package fit turns a lab's measurements into the keys of a device file: levels, an I-V law, a pulse
// curve or an activation energy.
package fit

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// Options say what to fit, and how the tables are laid out. A column is a header or a number from 1; one that is ""
// is taken from the header where that leaves no doubt.
type Options struct {
	table.Options
	IV, Pulses  bool
	Temperature string // the column of bake temperatures, for an activation energy

	Level, Value, Time, Voltage string
	Cell                        string    // the column that tells cells apart
	Wide, Rows                  bool      // a column, or a row, for each level
	Times                       []float64 // seconds, one for each file
	Where                       []string  // COL=VALUE

	Unit            string  // of the values, or a quantity that each counts; "" to take it from the file
	TemperatureUnit string  // C or K; "" likewise
	ReadVoltage     float64 // volts at which cells were read; for an I-V fit, the top of the range
	Offset          float64 // siemens, added to each value
	SkipBad         bool
	MinCells        int // 0 for DefaultMinCells
}

// DefaultMinCells is the fewest cells that a usable level has, unless the options say otherwise.
const DefaultMinCells = 10

// Kind names the fit: levels, iv, pulses or bake.
func (o *Options) Kind() string {
	switch {
	case o.IV:
		return "iv"
	case o.Pulses:
		return "pulses"
	case o.Temperature != "":
		return "bake"
	}
	return "levels"
}

func (o *Options) validate(files int) error {
	switch {
	case files == 0:
		return errors.New("there is no table to fit")
	case o.IV && o.Pulses, (o.IV || o.Pulses) && o.Temperature != "":
		return errors.New("give only one of --iv, --pulses and --temperature; --into gathers several fits in one file")
	case o.Wide && (o.Rows || o.Level != "" || o.Value != ""):
		return errors.New("--wide takes a column for each level, so it goes without --rows, --level and --value")
	case o.Rows && (o.Value != "" || o.IV):
		return errors.New("--rows takes a row for each level, so it goes without --value and --iv")
	case o.Voltage != "" && o.ReadVoltage != 0 && !o.IV:
		return errors.New("give either --voltage or --read-voltage")
	case o.Times != nil && (o.Time != "" || len(o.Times) != files):
		return fmt.Errorf("--times gives one time for each file, in place of --time; there are %s and %s",
			units.Count(len(o.Times), "time"), units.Count(files, "file"))
	case slices.ContainsFunc(o.Times, func(t float64) bool { return !(t >= 0 && t <= maxAge) }):
		return errors.New("--times: each is a time since programming, from 0 to 30,000 years")
	case (o.IV || o.Pulses) && (o.Time != "" || o.Times != nil):
		return errors.New("--iv and --pulses take the rows in their order, so they go without --time and --times")
	case o.TemperatureUnit != "" && (o.Temperature == "" || o.TemperatureUnit != "C" && o.TemperatureUnit != "K"):
		return errors.New("--temperature-unit is C or K, and goes with --temperature")
	}
	return nil
}

// A Fit is what the measurements say about a device. DeviceFile or AddTo completes its residuals, finding and charts.
type Fit struct {
	Groups []Group `json:"levels,omitempty"` // by time, then by level
	IV     *IV     `json:"iv,omitempty"`
	Pulse  *Pulse  `json:"pulse,omitempty"`
	*Bake
	// ReadVoltage is the signed voltage at which most conductances were read; 0 if it is not known.
	ReadVoltage float64 `json:"read_voltage,omitempty"`
	// LevelResidual is the RMS relative error of the levels' simulated mean currents.
	LevelResidual *float64 `json:"level_residual,omitempty"`
	Notes         []string `json:"notes,omitempty"`

	Finding string         `json:"-"` // the fitted model in a sentence; "" for levels
	Charts  []result.Chart `json:"-"` // data and model, and then the residual

	options Options
	name    string // of the tables, for messages

	storesCells    bool // whether the device file holds the Groups
	bakeConditions []readCondition
	ivData         ivData
	directions     []*direction
}

// Read fits the sources' tables.
func Read(sources []table.Source, o Options) (*Fit, error) {
	if err := o.validate(len(sources)); err != nil {
		return nil, err
	}
	if o.MinCells == 0 {
		o.MinCells = DefaultMinCells
	}
	names := make([]string, len(sources))
	for k, s := range sources {
		if names[k] = filepath.Base(s.Path); s.Values == nil &&
			slices.IndexFunc(sources, func(other table.Source) bool {
				return filepath.Clean(other.Path) == filepath.Clean(s.Path)
			}) < k {
			return nil, fmt.Errorf("%s is given twice, so its cells would count twice", s.Path)
		}
	}
	f := &Fit{options: o, name: units.List(names)}
	fit := map[string]func([]table.Source) error{
		"levels": f.fitLevels, "iv": f.fitIV, "pulses": f.fitPulses, "bake": f.fitBake,
	}[o.Kind()]
	if err := fit(sources); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *Fit) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(f.Notes, text) {
		f.Notes = append(f.Notes, text)
	}
}

func (f *Fit) refuse(format string, args ...any) error {
	return fmt.Errorf("%s: %s", f.name, fmt.Sprintf(format, args...))
}
