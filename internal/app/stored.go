package app

import (
	"path/filepath"

	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/runfolder"
	"github.com/hopbar/hopbar/internal/spec"
)

// cornerConfigName is the config of a spec sheet's corner, in a run directory.
const cornerConfigName = "spec.yaml"

// loadConfig loads a config to be simulated. One that a run stored keeps the implicit values of its engine revision.
func loadConfig(path string, sets []string) (*config.File, error) {
	var provenance config.Provenance
	if name := filepath.Base(path); name == runfolder.ConfigName || name == cornerConfigName {
		provenance.Revision = runfolder.ReadRevision(filepath.Dir(path))
	}
	return config.LoadStored(path, sets, provenance)
}

// loadRunConfig loads the config.yaml of a run directory, resolved as it was when the run was computed.
func loadRunConfig(path string) (*config.File, error) {
	revision := runfolder.ReadRevision(filepath.Dir(path))
	return config.LoadStored(path, nil, config.Provenance{Revision: revision, Replay: revision < spec.Revision})
}
