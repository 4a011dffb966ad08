package fit

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sort"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// A Group is the cells of one level at one time, in siemens.
type Group struct {
	Label    string   `json:"label"`
	Time     *float64 `json:"time"` // seconds; null without read times
	Count    int      `json:"count"`
	Skipped  int      `json:"skipped"` // bad cells, which are not in Count
	Mean     float64  `json:"mean"`
	SD       float64  `json:"sd"`
	CoreSD   float64  `json:"core_sd"`  // of a normal distribution with the same quartiles
	Outliers int      `json:"outliers"` // cells beyond three standard deviations
	Overlap  *float64 `json:"overlap"`  // fraction nearer another level's mean; null if the group is too small to use

	Age   float64   `json:"-"`
	Cells []float64 `json:"-"`
	volts []float64 // of each cell; nil if all have the fit's ReadVoltage
}

// Misleads reports whether a few far cells make up most of the standard deviation.
func (g Group) Misleads() bool { return g.Overlap != nil && g.SD > 2*g.CoreSD && g.Outliers > 0 }

func (f *Fit) fitLevels(sources []table.Source) error {
	r, err := f.readSeries(sources)
	if err != nil {
		return err
	}
	r.settleTimes(1)
	if err := r.refuseTrains(); err != nil {
		return err
	}
	if !r.describeLevels() {
		return f.refuse("it has %s, but no two with at least %d cells each at one time; check --level and --time, "+
			"or lower --min-cells", units.Count(len(r.series), "level"), f.options.MinCells)
	}
	if !slices.ContainsFunc(f.Groups, func(g Group) bool { return g.Mean > 1e-10 }) {
		return f.refuse("every level would be under 100 pS, which is not a memristor; is the unit right?")
	}
	f.remarkOnLevels()
	return nil
}

// groupReads returns a series' cells by rising age, without their statistics. A kelvin above 0 selects one bake.
func (s *series) groupReads(kelvin float64) []Group {
	if s.time == nil {
		return []Group{{Label: s.label, Cells: s.g, volts: s.volts}}
	}
	var groups []Group
	for k, age := range s.time {
		if kelvin > 0 && s.kelvin[k] != kelvin {
			continue
		}
		n, found := sort.Find(len(groups), func(n int) int { return cmp.Compare(age, groups[n].Age) })
		if !found {
			groups = slices.Insert(groups, n, Group{Label: s.label, Time: new(age), Age: age})
		}
		if groups[n].Cells = append(groups[n].Cells, s.g[k]); s.volts != nil {
			groups[n].volts = append(groups[n].volts, s.volts[k])
		}
	}
	return groups
}

func sortByAge(groups []Group) {
	slices.SortStableFunc(groups, func(a, b Group) int { return cmp.Compare(a.Age, b.Age) })
}

// describeLevels fills in the groups, and reports whether two levels can be used at some time.
func (r *reading) describeLevels() (usable bool) {
	r.sortSeries()
	d := device.Device{GMax: 1, MinCells: r.options.MinCells}
	var lost []string
	for _, s := range r.series {
		if len(s.g) == 0 {
			lost = append(lost, s.label)
			continue
		}
		level, first := device.Level{Label: s.label}, len(r.Groups)
		for _, g := range s.groupReads(0) {
			level.Reads, r.Groups = append(level.Reads, device.Reads{Age: g.Age, G: g.Cells}), append(r.Groups, g)
		}
		for _, age := range s.skipped {
			r.Groups[first+max(0,
				slices.IndexFunc(level.Reads, func(at device.Reads) bool { return at.Age == age }))].Skipped++
		}
		d.Listed, *s = append(d.Listed, level), series{} // the groups now hold its cells
	}
	if len(lost) > 0 {
		r.note("Every cell is bad in level %s.", units.List(lost))
	}
	sortByAge(r.Groups)
	parallel.Each(len(r.Groups), runtime.GOMAXPROCS(0), func(_, k int) {
		g := &r.Groups[k]
		s := device.Reads{G: g.Cells}.Summarize()
		g.Count, g.Mean, g.SD, g.CoreSD, g.Outliers = s.Count, s.Mean, s.SD, s.CoreSD, s.Outliers
	})
	var overlaps map[string]float64
	for k := range r.Groups {
		g := &r.Groups[k]
		if k == 0 || g.Age != r.Groups[k-1].Age {
			overlaps = overlapsAt(d, g.Age)
		}
		if overlap, ok := overlaps[g.Label]; ok {
			g.Overlap, usable = new(overlap), true
		}
	}
	return usable
}

// overlapsAt returns each usable level's overlap. With fewer than two usable levels, none has one.
func overlapsAt(d device.Device, age float64) map[string]float64 {
	d.Age, d.DesignAge = age, age
	overlaps := map[string]float64{}
	if model, err := d.Prepare(); err == nil {
		for k, overlap := range model.Overlap() {
			overlaps[model.States[k].Label] = overlap
		}
	}
	return overlaps
}

// remarkOnLevels notes what a user should know before trusting the levels.
func (f *Fit) remarkOnLevels() {
	var few, misleading []string
	cells, outliers, skipped := 0, 0, 0
	for _, g := range f.Groups {
		if g.Count < f.options.MinCells && !slices.Contains(few[:min(len(few), 1000)], g.Label) {
			few = append(few, g.Label)
		}
		if g.Misleads() && !slices.Contains(misleading, g.Label) {
			misleading = append(misleading, g.Label)
		}
		cells, outliers, skipped = cells+g.Count, outliers+g.Outliers, skipped+g.Skipped
	}
	if skipped > 0 {
		f.note("Left out: %s. If the cells failed, and not the instrument, give their fraction (%s) as device.stuck.",
			units.Count(skipped, "bad cell"), percent(float64(skipped)/float64(skipped+cells)))
	}
	if len(few) > 0 {
		f.note("Listed but never used, where they have fewer than %d cells: level %s.", f.options.MinCells,
			units.List(few))
	}
	const normalTail = 0.0027
	if outliers >= 5 && float64(outliers) > 2*normalTail*float64(cells) {
		f.note("The tails are heavy: %s of the cells lie beyond three standard deviations, against 0.27%% of a normal "+
			"distribution. Simulations draw from the measured cells.", percent(float64(outliers)/float64(cells)))
	}
	if len(misleading) > 0 {
		f.note("A normal fit would mislead where a few far cells more than double the standard deviation: level %s.",
			units.List(misleading))
	}
	if most := f.mostStored(); cells > maxStored {
		f.note("The device file holds at most %s of each level and time: evenly spaced quantiles of those measured.",
			units.Count(most, "cell"))
	}
}

func percent(fraction float64) string { return fmt.Sprintf("%.1f%%", 100*fraction) }
