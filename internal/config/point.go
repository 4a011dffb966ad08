package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/spec"
)

// A Point is one combination of a config's cases and sweep. A limit study's is at the easy end of its range.
type Point struct {
	*Config
	Params []spec.Param // the case, under the key "case", and the swept keys

	file     *File
	settings []*setting // typed for this point; later ones override
	hard     []*Config  // at the hard end of each range that a search may move along
}

// A problem is a fault of a point, and the key to blame.
type problem struct {
	key         string
	err         error
	standsAlone bool // whether it holds whatever the other keys say
}

// Sweep returns the config's points as plain values.
func (f *File) Sweep() spec.Sweep {
	return spec.Sweep{Axes: f.Axes(), Len: f.Len(), Point: func(i int) spec.Point {
		p := f.Point(i)
		return spec.Point{Design: &p.Design, Params: p.Params, With: p.designWith}
	}}
}

// Point returns the point with that index.
func (f *File) Point(i int) Point {
	p, _ := f.settle(i) // Parse found no problem
	return p
}

func (f *File) settle(i int) (Point, []problem) {
	p := Point{file: f, settings: slices.Clone(f.base)}
	for k, v := range f.variants(i) {
		p.settings = append(p.settings, v.settings...)
		if k == 0 && v.name != "" {
			p.Params = append(p.Params, spec.Param{Key: "case", Value: spec.Value{Text: v.name}})
		}
		for _, s := range v.settings {
			if k > 0 {
				p.Params = append(p.Params, spec.Param{Key: s.name, Value: s.shown()})
			}
		}
	}
	var problems []problem
	switch p.Config, problems = f.resolve(p.settings); {
	case p.Study.Kind == spec.Limit:
		problems = p.settleLimit() // what is wrong away from its range does not matter
	case p.Study.Kind == spec.Sheet && len(problems) == 0:
		problems = p.settleSheet()
	}
	return p, problems
}

// designWith is spec.Point.With.
func (p Point) designWith(changes ...spec.Param) (*spec.Design, error) {
	c, problems := p.with(changes...)
	if len(problems) > 0 {
		return nil, fmt.Errorf("at %s = %s: %w", changes[0].Key, changes[0].Value, problems[0].err)
	}
	return &c.Design, nil
}

func (p Point) with(changes ...spec.Param) (*Config, []problem) {
	settings, problems := p.settingsWith(changes)
	if len(problems) > 0 {
		return p.Config, problems
	}
	c, problems := p.file.resolve(settings)
	c.Study.Ranges = p.Study.Ranges
	return c, problems
}

// settingsWith returns the point's settings and then the changes, read as if they had been typed.
func (p Point) settingsWith(changes []spec.Param) ([]*setting, []problem) {
	settings := slices.Clone(p.settings)
	for _, change := range changes {
		for _, k := range p.file.keysOf(change.Key) {
			s := &setting{
				key: k, node: scalarNode(typed(change.Value)), from: origin{name: p.file.origin.name, flag: true},
			}
			var err error
			if s.apply, s.value, err = k.kind.read(s.node); err != nil {
				return nil, []problem{{key: k.name, err: err}}
			}
			settings = append(settings, s)
		}
	}
	has := func(name string) bool { return slices.ContainsFunc(settings, within(name)) }
	// A typed variation replaces all of the device's own, but a sheet asks how much more of it the design can bear.
	const variation = "device.variation"
	if p.Study.Kind == spec.Sheet && has(variation) && !slices.ContainsFunc(p.settings, within(variation)) {
		own := slices.DeleteFunc(slices.Clone(p.withDevice().settings),
			func(s *setting) bool { return !within(variation)(s) })
		settings = slices.Concat(own, settings)
	}
	return settings, nil
}

// keysOf returns the keys of a list with commas, or nil if one is unknown.
func (f *File) keysOf(names string) (keys []*key) {
	for name := range strings.SplitSeq(names, ",") {
		k := f.key(strings.TrimSpace(name))
		if k == nil {
			return nil
		}
		keys = append(keys, k)
	}
	return keys
}

// where finds a key in the files, or else a key of its section, or else names the file.
func (p Point) where(name string) string {
	for ; name != ""; name = name[:max(strings.LastIndex(name, "."), 0)] {
		for _, s := range slices.Backward(p.settings) {
			if within(name)(s) {
				return s.where()
			}
		}
	}
	return p.file.origin.name
}

// unused says why the point has no use for a key, wherever its search goes; or "" if it has.
func (p Point) unused(k *key) string {
	if k.unused == nil || slices.ContainsFunc(p.hard, func(c *Config) bool { return k.unused(c) == "" }) {
		return ""
	}
	return k.unused(p.Config)
}

// markUsed notes which keys the point uses, and why it has no use for the others that were typed.
func (p Point) markUsed(reasons map[*setting]string) {
	for _, s := range p.settings {
		if !s.used {
			reasons[s] = p.unused(s.key)
			s.used = reasons[s] == ""
		}
	}
	for i := range p.file.keys {
		if k := &p.file.keys[i]; !p.file.usedKeys[k.name] && p.unused(k) == "" {
			p.file.usedKeys[k.name] = true
		}
	}
}
