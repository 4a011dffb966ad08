package runfolder

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hopbar/hopbar/internal/files"
)

// openOtherRevision opens a finished run of an earlier revision, and refuses any other.
func (f *Folder) openOtherRevision() error {
	m := f.manifest
	if m.Revision > f.run.Revision {
		return taken("%s was computed by hopbar %s with engine revision %d, and this one has revision %d; "+
			"use that hopbar, choose another --out, or compute it afresh with --force",
			f.Path, m.Version, m.Revision, f.run.Revision)
	}
	// Its fingerprints were made in another way, or from other presets. They are in the order of its config's points.
	config := filepath.Join(f.Path, ConfigName)
	points, err := f.run.Fingerprints(config)
	if err != nil || !slices.Equal(points, f.run.Points) {
		return f.newRunConflictError()
	}
	if len(points) != len(m.Points) || !f.configIsAsWritten() {
		return taken("%s has been edited, so it may not describe the results of engine revision %d beside it; "+
			"undo the edit, choose another --out, or compute afresh with --force", config, m.Revision)
	}
	present := map[string][]string{}
	for i, old := range m.Points {
		present[old] = append(present[old], points[i])
	}
	if err := f.readJournals(present); err != nil {
		return err
	}
	if !f.run.Finished(m.Revision, f.records) {
		return taken("%s holds an unfinished run of engine revision %d, and this hopbar has revision %d; "+
			"finish it with the hopbar that began it, choose another --out, or compute it afresh with --force",
			f.Path, m.Revision, f.run.Revision)
	}
	return f.takeLock(false)
}

// configIsAsWritten reports whether config.yaml is unchanged. In format 1, added comments are not a change.
func (f *Folder) configIsAsWritten() bool {
	path := filepath.Join(f.Path, ConfigName)
	if f.manifest.Format > 1 {
		unchanged, _ := f.snapshotJob().Earlier()
		return slices.Contains(unchanged, path)
	}
	text, _ := os.ReadFile(path) // it has just been loaded
	var bare []byte
	for line := range bytes.Lines(text) {
		if start := bytes.TrimSpace(line); len(start) > 0 && start[0] != '#' {
			bare = append(append(bare, bytes.TrimRight(line, " \r\n")...), '\n')
		}
	}
	return checksum(text) == f.manifest.Config || checksum(bare) == f.manifest.Config
}

// adopt records the checksums of the files that a manifest of format 1 lists.
func (f *Folder) adopt() error {
	if f.manifest.Format != 1 {
		return nil
	}
	var snapshot, results []files.File
	for _, name := range f.manifest.Files {
		switch file := (files.File{Path: name}); {
		case name == ConfigName:
			if text, _ := os.ReadFile(filepath.Join(f.Path, name)); checksum(text) != f.manifest.Config {
				file.Rule = files.Kept
			}
			snapshot = append(snapshot, file)
		case strings.HasPrefix(name, "inputs/"):
			snapshot = append(snapshot, file)
		default:
			if f.changedAfterRun(name) {
				file.Rule = files.Kept
			}
			results = append(results, file)
		}
	}
	return cmp.Or(f.snapshotJob(snapshot...).Adopt(), f.resultsJob(results...).Adopt())
}

// changedAfterRun tells an edited result of format 1, which has no checksum, by being younger than the summary.
func (f *Folder) changedAfterRun(name string) bool {
	const slack = time.Minute // for the order in which a folder is written or copied
	summary, errSummary := os.Stat(filepath.Join(f.Path, SummaryName))
	file, err := os.Stat(filepath.Join(f.Path, name))
	return err == nil && errSummary == nil && file.ModTime().Sub(summary.ModTime()) > slack
}
