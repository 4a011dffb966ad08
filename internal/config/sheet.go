package config

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// settleSheet reads a spec study's ranges, from each key's nominal value to its hard end.
func (p *Point) settleSheet() []problem {
	if p.Study.Vary != "" {
		return faultOf("study.vary", "a spec study takes each key with its hard end, as in {crossbar.r_row: 100}")
	}
	var (
		ranges []spec.Range
		seen   []*key
		ends   = p.hardEnds
	)
	if ends == nil {
		ends = p.usualHardEnds()
	}
	for _, end := range ends {
		r, problems := p.sheetRange(end[0], end[1])
		if len(problems) > 0 && p.hardEnds != nil {
			return problems
		} else if len(problems) > 0 || p.hardEnds == nil && r.Easy == r.Hard {
			continue // a usual key that this device lacks, or has no room in
		}
		for _, k := range p.file.keysOf(r.Key) {
			if slices.ContainsFunc(seen, func(other *key) bool { return sameKey(other.name, k.name) }) {
				return faultOf("study.vary", k.name+" is varied twice; keep one")
			}
			seen = append(seen, k)
		}
		ranges = append(ranges, r)
	}
	p.Study.Ranges = ranges
	return nil
}

// usualHardEnds lists what a device engineer is asked for, each with a value that few designs would bear.
func (p *Point) usualHardEnds() [][2]string {
	ends := [][2]string{
		{"device.levels", fmt.Sprint(p.FewestLevels())}, {"device.variation.relative", "50%"}, {"device.on_off", "2"},
	}
	// Keys that start from one value move together.
	pair := func(a, b string, alike bool, hard string) {
		if alike {
			ends = append(ends, [2]string{a + "," + b, hard})
		} else {
			ends = append(ends, [2]string{a, hard}, [2]string{b, hard})
		}
	}
	pair("device.stuck.low", "device.stuck.high", p.Device.Stuck.Low == p.Device.Stuck.High, "20%")
	ends = append(ends, [2]string{"device.read_noise.relative", "50%"})
	pair("crossbar.r_row", "crossbar.r_col", p.Array.Wires.Row == p.Array.Wires.Col, "100")
	return append(ends, [2]string{"crossbar.adc_bits", "2"}, [2]string{"device.age", "10years"})
}

func (p *Point) sheetRange(names, hard string) (spec.Range, []problem) {
	r, problems := p.readRange(names, hard, hard, "study.vary")
	if len(problems) > 0 {
		return r, problems
	}
	for i, k := range p.file.keysOf(names) {
		nominal, err := p.nominal(k, r.Unit)
		if err == nil && i > 0 && nominal != r.Easy {
			err = errors.New("it differs from the keys that it is to move with; give it a line of its own")
		}
		if err != nil {
			return r, faultOf("study.vary", k.name+": "+err.Error())
		}
		r.Easy = nominal
	}
	if float64(harderWay(names))*(r.Hard-r.Easy) < 0 {
		return r, faultOf("study.vary", fmt.Sprintf("%s: the hard end, %s, is easier than the nominal value, %s",
			names, r.Unit.Format(r.Hard), r.Unit.Format(r.Easy)))
	}
	p.keepToMeasuredTimes(&r)
	return r, p.addHardEnd(r)
}

// nominal returns the value that a key has in the point's design. An ideal part stands as a very good one.
func (p *Point) nominal(k *key, unit units.Unit) (float64, error) {
	stated := *p.Config
	if unit == units.Siemens || unit == units.Ohm { // the value is read as a key again, so it must not be a slope yet
		stated.Device.Device = p.unconvertedDevice
	}
	d, given := stated.Device, p.inEffect(k.name)
	switch k.name {
	case "device.levels":
		if slices.ContainsFunc(p.settings, func(s *setting) bool { return s == given }) && len(d.Listed) > 0 &&
			!d.Measured() {
			return 0, errors.New("a count cannot stand beside a list in one config; put the list in a device file")
		}
		if model, err := d.Prepare(); err == nil && model.States != nil {
			return float64(len(model.States)), nil
		}
		return float64(min(256, p.Array.MostLevels())), nil
	case "device.on_off":
		return math.Round(1e9*min(d.GMax/d.GMin, 1e4)) / 1e9, nil
	case "device.r_off":
		return min(1/d.GMin, 1e4/d.GMax), nil
	case "device.r_on":
		return 1 / d.GMax, nil
	}
	value := Value{Text: "not given"}
	if given != nil {
		value = given.value
	} else if k.fallback != "" {
		_, value, _ = k.kind.read(scalarNode(k.fallback)) // every key reads its own default
	}
	switch {
	case value.Text == "none" && strings.HasSuffix(k.name, "_bits"):
		return 16, nil
	case k.kind.get != nil && (value.Text == "" || k.kind.get(&stated) > 0):
		return k.kind.get(&stated), nil // other keys may have given it
	case value.Text != "" || value.Unit != unit:
		return 0, fmt.Errorf("its nominal value is %s; give it in the config as %s", value, unit.Noun())
	}
	return value.Number, nil
}

// inEffect returns the setting that holds for a key, from the config or from its device, or nil.
func (p *Point) inEffect(name string) *setting { return p.withDevice().given(name) }

func (p *Point) withDevice() *resolver {
	r := &resolver{file: p.file, settings: p.settings}
	r.inheritDevice()
	return r
}

// A Corner is a point of a spec study, with the keys at their limits.
type Corner struct {
	Point   int
	Changes []spec.Param
}

// CornerStudy returns a config that scores each corner, as a case if there are several. Its paths lead to the
// copies that a run's folder holds.
func (f *File) CornerStudy(corners []Corner) ([]byte, error) {
	out := newFile(f.origin.name)
	for _, corner := range corners {
		p := f.Point(corner.Point)
		all, problems := p.settingsWith(slices.Concat(corner.Changes, p.asScored()))
		if len(problems) > 0 {
			return nil, problems[0].err
		}
		var settings []*setting
		for _, s := range all {
			own := *s
			own.key = out.key(s.name)
			settings = append(slices.DeleteFunc(settings, within(s.name)), &own)
		}
		out.cases = append(out.cases, variant{fmt.Sprint("point ", corner.Point), settings})
	}
	if f.Len() == 1 {
		out.base, out.cases = out.cases[0].settings, nil
	}
	out.drop(within("study.vary"))
	idle := out.checkPoints()
	out.drop(func(s *setting) bool { return idle[s] != "" })
	out.checkPoints()
	snapshot, err := out.Snap()
	return snapshot.Config, errors.Join(out.faults.err(), err)
}

// asScored returns the keys that turn a search into a study of its one design, with the same trials and target.
func (p Point) asScored() []spec.Param {
	s, kind := p.Study, p.Study.Measures()
	word := func(key, text string) spec.Param { return spec.Param{Key: key, Value: spec.Value{Text: text}} }
	changes := []spec.Param{
		word("study.chips", fmt.Sprint(s.Chips)),
		{Key: "study.yield", Value: spec.Value{Number: s.Yield, Unit: units.Share}},
	}
	if kind == spec.Capacity && s.ByRecall {
		kind, changes = spec.Recall, append(changes, word("patterns.count", fmt.Sprint(s.Want)))
	}
	if kind == spec.Forgetting {
		changes = append(changes, word("study.ages", fmt.Sprint(s.Ages)))
	}
	if p.IsMemory() {
		changes = append(changes, word("patterns.source", p.Patterns.Source))
	}
	return append(changes, word("study.kind", string(kind)))
}
