package runfolder

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hopbar/hopbar/internal/files"
)

const (
	format       = 2 // of the manifest and the journals
	manifestName = "run.json"
)

// A manifest says which run a folder holds, and what made it.
type manifest struct {
	Format   int      `json:"format"`
	Version  string   `json:"version"`
	Revision int      `json:"revision"`
	Name     string   `json:"name"`
	Shards   int      `json:"shards"` // that the work was last split into
	Points   []string `json:"points"` // fingerprints

	// Format 1 listed hopbar's files here, and had a checksum only of the config.
	Files  []string `json:"files,omitempty"`
	Config string   `json:"config,omitempty"`
}

func readManifest(path string) (m manifest, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return m, err
	}
	err = json.Unmarshal(data, &m)
	if m.Format == 1 {
		m.Revision = 1
	}
	outside := slices.ContainsFunc(m.Files, func(file string) bool { return !filepath.IsLocal(file) })
	switch {
	case m.Format > format:
		return m, taken("%s has journal format %d, and this hopbar reads up to %d; use a newer hopbar",
			path, m.Format, format)
	case err != nil || m.Format < 1 || m.Revision < 1 || outside:
		return m, taken("%s is damaged, or in a form that this hopbar does not know; "+
			"choose another --out, or use a newer hopbar", path)
	}
	return m, nil
}

func (f *Folder) saveManifest() error {
	data, err := json.MarshalIndent(f.manifest, "", " ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if old, err := os.ReadFile(f.getStatePath(manifestName)); err == nil && slices.Equal(old, data) {
		return nil
	}
	return files.Replace(f.getStatePath(manifestName), files.Bytes(data))
}

// FindConfigs returns the path of the config that a run's folder holds, and that of its replacement or "".
// Load one and Open the folder to merge its shards.
func FindConfigs(dir string) (current, replacement string, err error) {
	_, err = readManifest(filepath.Join(dir, journalDir, manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		err = &files.Refusal{Reason: dir + " holds no run; give the folder that the shards had as --out"}
	}
	staged := filepath.Join(dir, journalDir, replacementDir)
	_, manifestErr := os.Stat(filepath.Join(staged, manifestName))
	if _, configErr := os.Stat(filepath.Join(staged, ConfigName)); manifestErr == nil && configErr == nil {
		replacement = filepath.Join(staged, ConfigName)
	}
	return filepath.Join(dir, ConfigName), replacement, err
}
