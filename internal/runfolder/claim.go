package runfolder

import (
	"cmp"
	"context"
	"slices"

	"github.com/hopbar/hopbar/internal/files"
)

// isExtendedBy reports whether the run has the manifest's revision and all of its points.
func (m *manifest) isExtendedBy(run *Run) bool {
	requested := map[string]bool{}
	for _, point := range run.Points {
		requested[point] = true
	}
	return m.Revision == run.Revision && !slices.ContainsFunc(m.Points, func(p string) bool { return !requested[p] })
}

// claim makes the folder that of the run. Replacement is the manifest of the replacement to continue, or nil.
func (f *Folder) claim(ctx context.Context, force bool, replacement *manifest) error {
	current := f.manifest
	previous := *cmp.Or(replacement, &current)
	extendsCurrent, extendsPrevious := current.isExtendedBy(&f.run), previous.isExtendedBy(&f.run)
	if !force && !extendsPrevious && (!extendsCurrent || previous.Revision != f.run.Revision) {
		return f.newRunConflictError()
	}
	changed := !extendsPrevious || !slices.Equal(previous.Points, f.run.Points)
	if err := f.takeLock(changed); err != nil {
		return err
	}
	if err := f.adopt(); err != nil {
		return err
	}
	differsFromCurrent := !extendsCurrent || !slices.Equal(current.Points, f.run.Points)
	snapshot, hasResults, err := f.prepareSnapshot(force, differsFromCurrent)
	if err != nil {
		return err
	}
	// A shard must leave its config for merge, so with other spice keys it too begins a replacement.
	newConfig := snapshot.Files[0].Rule != files.Kept
	begins := replacement == nil && hasResults && (changed || force || newConfig && f.shard.Count > 0)
	if f.replacing = f.replacing || begins; f.replacing || hasResults && newConfig {
		f.snapshot = &snapshot
	}
	// From here on, each step leaves a folder that the same command can go on from.
	if force && !begins {
		if err := f.removeJournals(!extendsPrevious); err != nil {
			return err
		}
	}
	if extendsCurrent && (begins || !force && !extendsPrevious) {
		if err := f.copyFinishedJournals(force); err != nil {
			return err
		}
	}
	if err := f.updateManifest(previous, changed, force); err != nil {
		return err
	}
	if f.replacing {
		err = f.stageSnapshot(ctx)
	} else if f.snapshot == nil {
		err = snapshot.Write(ctx)
	}
	if err != nil {
		return err
	}
	return f.readJournals(nil)
}

// updateManifest saves the manifest of the run, which continues the previous one unless it is changed or forced.
func (f *Folder) updateManifest(previous manifest, changed, force bool) error {
	if f.manifest = previous; changed || force {
		f.manifest = manifest{Name: f.run.Name, Version: f.run.Version, Revision: f.run.Revision, Points: f.run.Points}
	}
	if !changed {
		f.manifest.Name = previous.Name
	}
	f.manifest.Format, f.manifest.Shards = format, cmp.Or(f.shard.Count, f.Shards())
	return f.saveManifest()
}

func (f *Folder) newRunConflictError() error {
	return taken("%s holds a different run, of another config or other input files; "+
		"choose another --out, or replace it with --force", f.Path)
}
