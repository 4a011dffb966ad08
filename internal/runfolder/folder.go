// Package runfolder keeps a run's folder: its config, its journal of finished tasks, its locks and its result files.
//
// It knows nothing of studies. A point is a fingerprint, a task is a name, and what a task found is JSON.
// Files are written by the rule of package files.
package runfolder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/hopbar/hopbar/internal/files"
)

// Names in a run's folder.
const (
	ConfigName  = "config.yaml"
	SummaryName = "summary.json"
	journalDir  = "journal"
)

// A Run is what is asked of a folder.
type Run struct {
	Name     string   // of the config
	Version  string   // of this hopbar
	Revision int      // of its results
	Points   []string // fingerprints

	Config []byte       // the text of config.yaml
	Copies []files.File // that it names, by paths from the folder; a path always stands for the same contents
	Inputs []string     // the files that were read, with the config's own first

	// Fingerprints returns those of the config at a path. Finished reports whether the records of a revision
	// cover all of the points.
	Fingerprints func(configPath string) ([]string, error)
	Finished     func(revision int, records Records) bool
}

// Options say how a folder is opened.
type Options struct {
	Shard    Shard
	Force    bool // compute afresh, whatever the folder holds
	Numbered bool // if the path is taken, use the first of path-2, path-3, … that is not
	// Replacement opens the run that would replace the folder's results, even where that has the same points.
	Replacement bool
}

// A Folder is open for one shard's work, or for the whole.
type Folder struct {
	Path  string
	Notes []string // sentences for the user

	run      Run
	shard    Shard
	manifest manifest
	lock     *flock.Flock

	replacing bool       // whether the open run is a replacement
	snapshot  *files.Job // nil unless it waits for Publish, because config.yaml describes earlier results

	mu      sync.Mutex // guards the rest
	records Records
	journal *os.File
	synced  time.Time
}

// Open claims a folder for a run, and reads its journals. It continues the run that is there if that has the same
// revision and no point that is not asked for now. It also opens a finished run of an earlier revision with exactly
// these points; see Revision. Any other folder gets a *files.Refusal and stays as it is, unless Force is set.
// Result files stay, with their config and journals, until Publish has written those that replace them.
func Open(ctx context.Context, path string, run Run, o Options) (f *Folder, err error) {
	try := func(suffix string) error {
		f = &Folder{Path: path + suffix, run: run, shard: o.Shard}
		if err := f.open(ctx, o); err != nil {
			return errors.Join(err, f.Close())
		}
		return nil
	}
	if o.Numbered {
		err = files.Numbered(try)
	} else {
		err = try("")
	}
	if err != nil {
		return nil, err
	}
	return f, nil
}

// Name is that of the config that the run began from.
func (f *Folder) Name() string { return f.manifest.Name }

// Revision is that of the folder's results. If it is below the Run's, the run is finished and takes no more records.
func (f *Folder) Revision() int { return f.manifest.Revision }

// Version is that of the hopbar that began the run, or "" in revision 1, which recorded none.
func (f *Folder) Version() string { return f.manifest.Version }

// Shards is the number of shards that the work was last split into.
func (f *Folder) Shards() int { return max(f.manifest.Shards, 1) }

// Published reports whether the folder has the result files of its points.
func (f *Folder) Published() bool {
	_, err := os.Stat(filepath.Join(f.Path, SummaryName))
	return err == nil && !f.replacing
}

// Close syncs the journal and releases the folder.
func (f *Folder) Close() error {
	err := f.closeJournal()
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}

func (f *Folder) getJournalPath(name string) string { return filepath.Join(f.Path, journalDir, name) }

func taken(format string, a ...any) error {
	return &files.Refusal{Reason: fmt.Sprintf(format, a...), Taken: true}
}

func (f *Folder) open(ctx context.Context, o Options) error {
	if err := f.checkNew(); err != nil {
		return err
	}
	if err := os.MkdirAll(f.getJournalPath(""), 0o777); err != nil {
		return err
	}
	setup, err := f.lockSetup()
	if err != nil {
		return err
	}
	defer setup.Close()
	switch f.manifest, err = readManifest(f.getJournalPath(manifestName)); {
	case errors.Is(err, fs.ErrNotExist):
		f.manifest = manifest{Revision: f.run.Revision}
	case err != nil:
		return err
	}
	replacement, err := f.selectRun(o)
	if err != nil {
		return err
	}
	if f.manifest.Revision != f.run.Revision && !o.Force && replacement == nil {
		return f.openOtherRevision()
	}
	return f.claim(ctx, o.Force, replacement)
}

// checkNew refuses a folder without a run whose files are in the way, before anything is made in it.
func (f *Folder) checkNew() error {
	if info, err := os.Stat(f.Path); err == nil && !info.IsDir() {
		return taken("%s is a file, where a folder is needed; choose another --out", f.Path)
	}
	hasRun := func() bool {
		_, err := os.Stat(f.getJournalPath("setup"))
		return err == nil
	}
	if _, err := os.Stat(f.getJournalPath(manifestName)); err == nil || hasRun() {
		return nil
	}
	err := cmp.Or(f.snapshotJob(files.File{Path: ConfigName}).Check(), f.checkMainResults())
	if hasRun() {
		return nil // another shard has just begun here
	}
	return err
}
