package config

import (
	"errors"
	"slices"
)

// A resolver works out what follows from a point's settings, and what is at odds among them.
type resolver struct {
	*Config
	file     *File
	settings []*setting // the device file's, then the typed ones
	problems []problem
}

// resolveDevice applies all settings, and resolves those of the device.
func (f *File) resolveDevice(typed []*setting) *resolver {
	c := f.defaults
	r := &resolver{Config: &c, file: f, settings: typed}
	r.inheritDevice()
	for _, s := range r.settings {
		s.apply(&c)
	}
	if len(r.problems) == 0 {
		r.device()
	}
	return r
}

func (f *File) resolve(typed []*setting) (*Config, []problem) {
	r := f.resolveDevice(typed)
	r.array()
	if r.impliedAim(); r.IsMemory() {
		r.network()
		r.study()
		r.patterns()
	} else {
		r.app()
		r.study()
	}
	r.applyLegacyRules()
	r.spiceCell()
	if len(r.problems) == 0 {
		if r.IsMemory() {
			r.sized()
		}
		r.levels()
	}
	return r.Config, r.problems
}

// given returns the setting that holds for a key, or nil if it has its default.
func (r *resolver) given(name string) *setting {
	for _, s := range slices.Backward(r.settings) {
		if canonical(s.name) == name {
			return s
		}
	}
	return nil
}

func (r *resolver) fail(key string, err error) {
	if err != nil {
		r.problems = append(r.problems, problem{key: key, err: err})
	}
}

// failAlone is fail for a problem that no other key could have caused.
func (r *resolver) failAlone(key string, err error) {
	r.problems = append(r.problems, problem{key, err, true})
}

func (r *resolver) refuse(when bool, key, why string) {
	if when {
		r.fail(key, errors.New(why))
	}
}
