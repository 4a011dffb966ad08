package runfolder

import "path/filepath"

// ReadRevision returns the engine revision of the run in dir, or 0 if dir has no readable manifest.
func ReadRevision(dir string) int {
	m, err := readManifest(filepath.Join(dir, journalDir, manifestName))
	if err != nil {
		return 0
	}
	return m.Revision
}
