// Package files holds the one rule by which hopbar writes files.
//
// A file that the user named may be replaced, unless it is an input or a device file that they edited. Any other file
// is replaced only if hopbar wrote it for the same job and it is unchanged. To know that, hopbar keeps a record of
// each job's checksums in the folder .hopbar beside the files.
//
// A job's files are all written and synced before the first of them takes its place. Symbolic links are followed.
package files

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// A File is one output of a job.
type File struct {
	Path string
	// Write gets a buffered writer. A job's files are written one by one, in order.
	Write func(io.Writer) error
	Rule  Rule
	// Device marks a device file. People add keys to those, so an edited one is kept even when it is Named.
	Device bool
}

// A Rule says which existing file a File may replace. An empty file may always be replaced.
type Rule int

const (
	// Own is for a name that hopbar chose. It replaces only the same job's unchanged file.
	Own Rule = iota
	// Named is for a name that the user gave. It replaces any file but an input or an edited device file.
	Named
	// Updated is for a file that the user asked hopbar to read and add to. It replaces any file.
	Updated
	// Kept is for a file of the same job that stays as it is. It needs no Write.
	Kept
)

// Bytes returns a File.Write for contents that are ready.
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}

// CopyOf returns a File.Write that copies a file as a stream.
func CopyOf(path string) func(io.Writer) error {
	return func(w io.Writer) error {
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		_, err = io.Copy(w, f)
		return err
	}
}

// A Job is the files that one command writes. A Job that has only Named files needs only Inputs and Files.
type Job struct {
	// Command names the kind of job, such as "map" or "verify clocked".
	Command string
	// Dir is the folder that holds the job's Own files. Give either Dir or Beside.
	Dir string
	// Beside is the job's main file, if the other files are named after it, as a plot is after its device file.
	Beside string
	// Sources are the files, or built-in configs, that the job is about. An earlier job with other paths here was
	// a different job. Without Sources, any earlier job of the Command in the same place counts as the same.
	Sources []string
	// Inputs are more files that were read. Neither they nor the Sources are ever replaced or removed.
	Inputs []string
	Files  []File

	// Records is the folder that keeps the job's record, if not .hopbar in Dir.
	Records string
}

// A Refusal is the error that says why a file or a folder may not be written. Nothing has been changed.
type Refusal struct {
	Reason string
	Taken  bool // whether another name would do
}

func (r *Refusal) Error() string { return r.Reason }

// Check returns the Refusal that Write would return now. It writes nothing, so call it before long work.
// The files need no Write yet.
func (j Job) Check() error {
	_, err := j.plan()
	return err
}

// Write writes all of the job's files or none, and creates their folders. It then removes the unchanged files that
// the same job wrote earlier and does not write now.
func (j Job) Write(ctx context.Context) error { return WriteAll(ctx, j) }

// WriteAll is Write for jobs whose files belong together: none is replaced until those of all jobs are on the disk.
func WriteAll(ctx context.Context, jobs ...Job) (err error) {
	plans := make([]*plan, len(jobs))
	for i, j := range jobs {
		if plans[i], err = j.plan(); err != nil {
			return err
		}
	}
	var s stage
	for i := 0; i < len(plans) && err == nil; i++ {
		err = plans[i].prepare(ctx, &s)
	}
	if err == nil {
		err = s.commit(ctx)
	}
	if err = errors.Join(err, s.clear()); err != nil {
		return err
	}
	for _, p := range plans {
		err = errors.Join(err, p.removeStale())
	}
	return err
}

// Numbered calls try with the suffixes "", "-2", "-3" and so on, until it does not refuse the name as taken.
// It is for names that the user did not choose.
func Numbered(try func(suffix string) error) error {
	for n, suffix := 2, ""; ; n, suffix = n+1, fmt.Sprint("-", n) {
		err := try(suffix)
		if refusal, ok := errors.AsType[*Refusal](err); !ok || !refusal.Taken || n > maxNumber {
			return err
		}
	}
}

const maxNumber = 10000

// root returns the folder from which the job's record names its files, or "" if the job keeps no record.
func (j Job) root() string {
	if j.Beside != "" {
		return filepath.Dir(j.Beside)
	}
	return j.Dir
}
