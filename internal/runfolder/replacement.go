package runfolder

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/hopbar/hopbar/internal/files"
)

// A replacement is a run that will replace finished results: it is forced, or has other points. Until it is published
// it keeps its manifest, journals, config and input copies in journal/replacement. So the finished run stays whole, and
// can be opened again.
const replacementDir = "replacement"

func (f *Folder) getReplacementPath(name string) string {
	return filepath.Join(f.Path, journalDir, replacementDir, name)
}

// getStatePath returns the path of the open run's manifest or of one of its journals.
func (f *Folder) getStatePath(name string) string {
	if f.replacing {
		return f.getReplacementPath(name)
	}
	return f.getJournalPath(name)
}

// IsReplacement reports whether the folder's result files are still those of an earlier run.
func (f *Folder) IsReplacement() bool { return f.replacing }

// selectRun chooses between the finished run, whose manifest has been read, and its replacement if there is one.
// It returns the replacement's manifest if that is chosen, and otherwise nil.
func (f *Folder) selectRun(o Options) (*manifest, error) {
	replacement, err := readManifest(f.getReplacementPath(manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, f.moveReplacementJournals() // in case a commit was killed
	} else if err != nil {
		return nil, err
	}
	if f.replacing = true; o.Force || o.Replacement || !f.requestsFinishedRun() {
		return &replacement, nil
	}
	// A forced run can have the same points as the finished one. Its shards continue it, and so does any command that
	// finds it complete.
	if replacement.Revision == f.run.Revision && slices.Equal(replacement.Points, f.run.Points) {
		if err := f.readJournals(nil); err != nil || f.shard.Count > 0 || f.run.Finished(f.run.Revision, f.records) {
			return &replacement, err
		}
	}
	f.replacing = false
	f.Notes = append(f.Notes, fmt.Sprintf("%s also holds an unpublished run that would replace these results.", f.Path))
	return nil, nil
}

// requestsFinishedRun reports whether the run has exactly the points of the result files.
func (f *Folder) requestsFinishedRun() bool {
	if f.manifest.Revision == f.run.Revision {
		return slices.Equal(f.manifest.Points, f.run.Points)
	}
	points, err := f.run.Fingerprints(filepath.Join(f.Path, ConfigName))
	return err == nil && slices.Equal(points, f.run.Points)
}

// copyFinishedJournals adds the finished run's records to the replacement's. With force, it leaves out those that
// may be of this shard's tasks.
func (f *Folder) copyFinishedJournals(force bool) error {
	shards, err := listJournals(f.getJournalPath(""))
	if err != nil {
		return err
	}
	for _, shard := range shards {
		if force && !f.shard.disjoint(shard) {
			continue
		}
		from, to := f.getJournalPath(shard+journalSuffix), f.getReplacementPath(shard+journalSuffix)
		if err := files.Replace(to, func(w io.Writer) error {
			if err := files.CopyOf(to)(w); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			return files.CopyOf(from)(w)
		}); err != nil {
			return err
		}
	}
	return nil
}

// stageSnapshot writes the replacement's config and input copies, from which merge loads it. The folder's own snapshot
// then takes its copies from there, because the originals may change before the run ends.
func (f *Folder) stageSnapshot(ctx context.Context) error {
	dir := f.getReplacementPath("")
	staged := files.Job{Command: "snapshot", Dir: dir, Records: dir}
	for _, file := range f.listSnapshotFiles() {
		file.Path = filepath.Join(dir, file.Path)
		staged.Files = append(staged.Files, file)
	}
	keepUnchangedCopies(staged)
	for i, file := range staged.Files {
		f.snapshot.Files[i].Write = files.CopyOf(file.Path)
	}
	return staged.Write(ctx)
}

// commitReplacement makes the replacement the folder's run, once its result files are in place. It only removes and
// renames, so it needs no disk space. The old journals go first, so that no crash leaves them under the new manifest.
func (f *Folder) commitReplacement() error {
	setup, err := f.lockSetup()
	if err != nil {
		return err
	}
	defer setup.Close()
	if err := f.closeJournal(); err != nil {
		return err
	}
	f.replacing = false
	if err := f.removeJournals(true); err != nil {
		return err
	}
	if err := os.Rename(f.getReplacementPath(manifestName), f.getJournalPath(manifestName)); err != nil {
		return err
	}
	return f.moveReplacementJournals()
}

// moveReplacementJournals is the last step of a commit, after the manifest has left the replacement's directory.
func (f *Folder) moveReplacementJournals() error {
	shards, err := listJournals(f.getReplacementPath(""))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, shard := range shards {
		name := shard + journalSuffix
		err = errors.Join(err, os.Rename(f.getReplacementPath(name), f.getJournalPath(name)))
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(f.getReplacementPath(""))
}
