package app

import (
	"context"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/runfolder"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/study"
)

// A batch is a config at work in its folder.
type batch struct {
	*runfolder.Folder
	file         *config.File
	sweep        spec.Sweep
	fingerprints []string
	tasks        []study.Task // of all shards, in order; points that ask the same share theirs
	runner       *study.Runner
	options      RunOptions
}

func openBatch(ctx context.Context, file *config.File, path string, o RunOptions) (*batch, error) {
	b := &batch{file: file, sweep: file.Sweep(), fingerprints: file.Fingerprints(), options: o}
	seen := map[string]bool{}
	for i, fingerprint := range b.fingerprints {
		if !seen[fingerprint] {
			seen[fingerprint], b.tasks = true, append(b.tasks, study.Tasks(b.sweep.Point(i), i)...)
		}
	}
	snapshot, err := file.Snap()
	if err != nil {
		return nil, err
	}
	b.Folder, err = runfolder.Open(ctx, path, runfolder.Run{
		Name: file.Name, Version: o.Version, Revision: spec.Revision, Points: b.fingerprints,
		Config: snapshot.Config, Copies: snapshot.Copies, Inputs: file.Inputs(),
		Fingerprints: fingerprintsAt, Finished: b.covers,
	}, o.Options)
	if err != nil {
		return nil, err
	}
	if b.Revision() < spec.Revision {
		// The points are the same, but the stored results need them as their own revision resolved them.
		stored, err := loadRunConfig(filepath.Join(b.Path, runfolder.ConfigName))
		if err != nil {
			return nil, errors.Join(err, b.Close())
		}
		b.sweep = stored.Sweep()
	}
	for _, note := range b.Notes {
		o.Say(note)
	}
	b.runner = study.NewRunner(b.sweep, journal{b}, o.Jobs)
	b.runner.Revision = b.Revision()
	return b, nil
}

func fingerprintsAt(path string) ([]string, error) {
	file, err := loadRunConfig(path)
	if err != nil {
		return nil, err
	}
	return file.Fingerprints(), nil
}

// covers reports whether the records hold every task.
func (b *batch) covers(_ int, records runfolder.Records) bool {
	missing := func(t study.Task) bool { return records[b.fingerprints[t.Point]][t.Name()] == nil }
	return !slices.ContainsFunc(b.tasks, missing)
}

func (b *batch) finished(t study.Task) bool { return journal{b}.Recorded(t.Point, t.Name()) != nil }

// journal is the folder's journal, by the points' numbers.
type journal struct{ *batch }

func (j journal) Recorded(point int, task string) json.RawMessage {
	return j.Folder.Recorded(j.fingerprints[point], task)
}

func (j journal) Record(point int, task string, found json.RawMessage) error {
	return j.Folder.Record(j.fingerprints[point], task, found)
}
