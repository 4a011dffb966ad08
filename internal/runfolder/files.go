package runfolder

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/hopbar/hopbar/internal/files"
)

// A folder has two jobs. The results are written when the run is finished. The snapshot is written when it begins,
// or with the results if it would replace the config of earlier ones.

func (f *Folder) snapshotJob(list ...files.File) files.Job { return f.job("snapshot", list) }

func (f *Folder) resultsJob(list ...files.File) files.Job {
	j := f.job("results", list)
	j.Inputs = f.run.Inputs
	return j
}

func (f *Folder) job(name string, list []files.File) files.Job {
	j := files.Job{Command: name, Dir: f.Path, Records: f.getJournalPath(""), Files: slices.Clone(list)}
	for i := range j.Files {
		j.Files[i].Path = filepath.Join(f.Path, j.Files[i].Path)
	}
	return j
}

// checkMainResults finds, before the work, what would stop Publish in any run.
func (f *Folder) checkMainResults() error {
	results := []files.File{{Path: SummaryName}, {Path: "results.csv"}, {Path: "report.html"}}
	return f.resultsJob(results...).Check()
}

// prepareSnapshot returns the job that writes the snapshot, unless a user's file conflicts with the run's.
// It also reports whether there are result files. With force, files of hopbar's that the user edited get other names.
func (f *Folder) prepareSnapshot(force, changed bool) (snapshot files.Job, hasResults bool, err error) {
	unchanged, edited := f.snapshotJob().Earlier()
	results, editedResults := f.resultsJob().Earlier()
	snapshot = f.snapshotJob(f.listSnapshotFiles()...)
	config := &snapshot.Files[0]
	configPath := filepath.Join(f.Path, ConfigName)
	if text, err := os.ReadFile(configPath); err == nil && slices.Contains(unchanged, configPath) {
		if bytes.Equal(text, f.run.Config) {
			config.Rule = files.Kept
		}
	} else if err == nil && !changed && f.isRunning(text) {
		config.Rule = files.Kept // the edit has changed no point
		edited = slices.DeleteFunc(edited, func(path string) bool { return path == configPath })
	}
	for _, path := range append(edited, editedResults...) {
		if !force {
			return snapshot, false, taken("%s has been edited since hopbar wrote it; move it, choose another --out, "+
				"or compute afresh with --force, which keeps it under another name", path)
		}
		if path != configPath && f.isInput(path) {
			return snapshot, false, taken("%s is an input, and would be replaced; choose another --out", path)
		}
		aside, err := files.SetAside(path)
		if err != nil {
			return snapshot, false, err
		}
		f.Notes = append(f.Notes, fmt.Sprintf("%s had been edited, and is now %s.", path, aside))
	}
	keepUnchangedCopies(snapshot)
	return snapshot, len(results)+len(editedResults) > 0, cmp.Or(snapshot.Check(), f.checkMainResults())
}

// listSnapshotFiles returns the config, and then the copies of its inputs.
func (f *Folder) listSnapshotFiles() []files.File {
	return append([]files.File{{Path: ConfigName, Write: files.Bytes(f.run.Config)}}, f.run.Copies...)
}

// keepUnchangedCopies marks the input copies of a snapshot that are in place already.
func keepUnchangedCopies(snapshot files.Job) {
	unchanged, _ := snapshot.Earlier()
	for i := 1; i < len(snapshot.Files); i++ {
		file := &snapshot.Files[i]
		if _, found := slices.BinarySearch(unchanged, file.Path); found {
			file.Rule = files.Kept
		} else {
			files.Sweep(filepath.Dir(file.Path), 0) // a killed run may have left most of a large copy
		}
	}
}

// isRunning reports whether the text is that of the config that is being run.
func (f *Folder) isRunning(text []byte) bool {
	if len(f.run.Inputs) == 0 {
		return false
	}
	given, err := os.ReadFile(f.run.Inputs[0])
	return err == nil && bytes.Equal(given, text)
}

func (f *Folder) isInput(path string) bool {
	info, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(f.run.Inputs, func(input string) bool {
		other, err := os.Stat(input)
		return err == nil && os.SameFile(info, other)
	})
}

// Publish writes the result files, by paths from the folder, and removes earlier ones that they do not replace.
// Give summary.json last: it marks a folder as published.
func (f *Folder) Publish(ctx context.Context, results []files.File) error {
	if err := f.adopt(); err != nil {
		return err
	}
	j := f.resultsJob(results...)
	// No other hopbar works here while the whole run is open, so whatever is unfinished is left from a killed one.
	swept := map[string]bool{}
	for _, file := range append(j.Files, files.File{Path: f.getJournalPath(manifestName)}) {
		if dir := filepath.Dir(file.Path); !swept[dir] && f.shard.Count == 0 {
			swept[dir] = true
			files.Sweep(dir, 0)
		}
	}
	jobs := []files.Job{j}
	if f.snapshot != nil {
		jobs = []files.Job{*f.snapshot, j}
	}
	if err := files.WriteAll(ctx, jobs...); err != nil || !f.replacing {
		return err
	}
	return f.commitReplacement()
}
