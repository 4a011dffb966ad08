package config

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/configs"
	"github.com/hopbar/hopbar/internal/table"
)

// A File is a checked config: a base, and the cases and sweep that vary it. Goroutines may share one.
type File struct {
	Name string // without folder or extension

	origin     origin
	provenance Provenance
	keys       []key
	defaults   Config
	base       []*setting
	cases      []variant
	sweep      []axis
	inputs     inputs
	faults     faults
	usedKeys   map[string]bool // by some point, given or not
	chips      int             // if all points have the same
}

// A variant is a case, or one value of a sweep's axis.
type variant struct {
	name     string
	settings []*setting
}

// Load reads a config from a file or, if there is none of that name, from the built-in
// ones. Each of sets is a key=value that overrides it. The error lists every fault.
func Load(path string, sets []string) (*File, error) { return LoadStored(path, sets, Provenance{}) }

// LoadStored is Load for a config that may be in a run directory.
func LoadStored(path string, sets []string, provenance Provenance) (*File, error) {
	data, err := table.ReadFile(path, maxConfigBytes)
	if builtIn, ok := configs.Study(path); ok && (errors.Is(err, fs.ErrNotExist) || isDir(path)) {
		data, err = builtIn, nil
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(
			"%s: there is no such file, nor a built-in config of that name; `hopbar init --list` names those", path)
	}
	if err != nil {
		return nil, err
	}
	return parseStored(path, data, sets, provenance)
}

// Parse is Load for a file's contents.
func Parse(path string, data []byte, sets []string) (*File, error) {
	return parseStored(path, data, sets, Provenance{})
}

func parseStored(path string, data []byte, sets []string, provenance Provenance) (*File, error) {
	root, err := parseYAML(path, data)
	if err != nil {
		return nil, err
	}
	f := newFile(path)
	if err := checkFormat(f.origin, root); err != nil {
		return nil, err
	}
	f.provenance = provenance
	provenance.addImplicitSettings(path, root)
	f.readRoot(root)
	for _, set := range sets {
		f.override(set)
	}
	if f.checkSize() {
		idle := f.checkPoints()
		if len(idle) > 0 && len(sets) > 0 && f.dropOverruled(idle, root) {
			idle = f.checkPoints()
		}
		for _, s := range f.typed() {
			if reason, ok := idle[s]; ok {
				f.faults.add(s.where(), s.name, errors.New("no point would use this; "+reason))
			}
		}
	}
	if err := f.faults.err(); err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) readRoot(root *yaml.Node) {
	for _, pair := range f.entries(f.origin, "", root) {
		switch name := pair[0].Value; name {
		case "format":
		case "sweep":
			f.readSweep(f.origin, pair[1])
		case "cases":
			f.readCases(f.origin, pair[1])
		default:
			f.base = f.read(f.base, f.origin, name, pair[0], pair[1])
		}
	}
}

func newFile(path string) *File {
	f := &File{
		Name:   strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		origin: origin{name: path, dir: filepath.Dir(path)}, keys: allKeys(),
	}
	for _, k := range f.keys {
		if k.fallback == "" {
			continue
		}
		apply, _, err := k.kind.read(scalarNode(k.fallback))
		if err != nil {
			panic(err) // a default that its own key refuses
		}
		apply(&f.defaults)
	}
	return f
}

func scalarNode(text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Value: text} }

// override applies one --set. A key that it fixes leaves the sweep and the cases, and {} clears a section.
func (f *File) override(set string) {
	o := origin{name: "--set " + set, dir: ".", flag: true}
	name, text, ok := strings.Cut(set, "=")
	if name = strings.TrimSpace(name); !ok || name == "" {
		f.faults.add(o.name, "", errors.New("write it as key=value, as in --set device.g_max=50uS"))
		return
	}
	value := scalarNode(text)
	if strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		var err error
		if value, err = parseYAML(o.name, []byte(text)); err != nil {
			f.faults.list = append(f.faults.list, err.Error())
			return
		}
	}
	axis, swept := strings.CutPrefix(name, "sweep.")
	switch {
	case name == "sweep":
		f.sweep = nil
		f.readSweep(o, value)
	case name == "cases":
		f.cases = nil
		f.readCases(o, value)
	case swept:
		for key := range strings.SplitSeq(axis, ",") {
			f.drop(within(strings.TrimSpace(key)))
		}
		f.readAxis(o, scalarNode(axis), value)
	case f.isSection(name) && value.Kind == yaml.MappingNode && len(value.Content) == 0:
		f.drop(within(name))
	default:
		for _, s := range f.read(nil, o, name, value, value) {
			f.drop(within(s.name))
			f.base = append(f.base, s)
		}
	}
}

// within matches the settings of a key or a section.
func within(name string) func(*setting) bool {
	return func(s *setting) bool { return sameKey(s.name, name) || strings.HasPrefix(s.name, name+".") }
}

// Inputs lists the config's own file and those that it names.
func (f *File) Inputs() []string {
	paths := []string{f.origin.name}
	for _, s := range f.typed() {
		if !s.namesFile() {
			continue
		}
		found, _ := f.inputs.read(s, table.MaxBytes) // a preset, or a file that no point uses, may not be there
		for _, in := range found {
			paths = append(paths, in.file)
		}
	}
	return paths
}

// typed lists every setting of the config itself.
func (f *File) typed() []*setting {
	all := slices.Clone(f.base)
	for _, variants := range append([]axis{f.cases}, f.sweep...) {
		for _, v := range variants {
			all = append(all, v.settings...)
		}
	}
	return all
}
