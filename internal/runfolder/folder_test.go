package runfolder

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/hopbar/hopbar/internal/files"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run is of a config that lists its points, each of which has the tasks "0" and "1".
func run(revision int, points ...string) Run {
	return Run{
		Name: "s", Version: fmt.Sprint("v", revision), Revision: revision, Points: points,
		Config: []byte(strings.Join(points, "\n") + "\n"),
		Fingerprints: func(path string) ([]string, error) {
			text, err := os.ReadFile(path)
			return strings.Fields(string(text)), err
		},
		Finished: func(_ int, records Records) bool { return len(records[points[0]]) == 2 },
	}
}

// work opens a folder, records tasks of the first point, and returns what the folder held before.
func work(t *testing.T, path string, r Run, o Options, tasks ...string) string {
	t.Helper()
	f, err := Open(t.Context(), path, r, o)
	must(t, err)
	held, err := json.Marshal(f.Records())
	must(t, err)
	for _, task := range tasks {
		must(t, f.Record(r.Points[0], task, fmt.Append(nil, r.Revision)))
	}
	must(t, f.Close())
	return string(held)
}

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		all[path] = string(data)
		return err
	}))
	return all
}

func refused(t *testing.T, path string, r Run, why string) {
	t.Helper()
	before := contents(t, path)
	_, err := Open(t.Context(), path, r, Options{})
	if _, ok := errors.AsType[*files.Refusal](err); !ok || !strings.Contains(err.Error(), why) {
		t.Errorf("got %v, want a refusal with %q", err, why)
	}
	if diff := cmp.Diff(before, contents(t, path)); diff != "" {
		t.Error(diff)
	}
}

func TestTwoRunsNeverShareWork(t *testing.T) {
	path := t.TempDir()
	first, err := Open(t.Context(), path, run(2, "a"), Options{Shard: Shard{0, 2}})
	must(t, err)
	for shard, allowed := range map[Shard]bool{{0, 2}: false, {1, 2}: true, {1, 3}: false, {1, 12}: false, {}: false} {
		f, err := Open(t.Context(), path, run(2, "a"), Options{Shard: shard})
		if (err == nil) != allowed || err == nil && f.Close() != nil {
			t.Errorf("%v gives %v", shard, err)
		}
	}
	if _, err := Open(t.Context(), path, run(2, "b"), Options{Shard: Shard{1, 2}, Force: true}); err == nil {
		t.Error("a run was replaced while it worked")
	}
	must(t, first.Close())
	work(t, path, run(2, "a"), Options{})
}

func TestForceComputesAfreshAndShardsKeepEachOthersWork(t *testing.T) {
	path := t.TempDir()
	work(t, path, run(2, "a"), Options{}, "0", "1")
	for _, step := range []struct {
		o           Options
		tasks, want string
	}{
		{Options{Force: true}, "0 1", `{}`},
		{Options{Force: true, Shard: Shard{0, 2}}, "0", `{}`},
		{Options{Force: true, Shard: Shard{1, 2}}, "1", `{"a":{"0":2}}`},
		{Options{Force: true, Shard: Shard{0, 2}}, "0", `{"a":{"1":2}}`},
		{Options{}, "", `{"a":{"0":2,"1":2}}`},
	} {
		if got := work(t, path, run(2, "a"), step.o, strings.Fields(step.tasks)...); got != step.want {
			t.Errorf("%+v finds %s", step, got)
		}
	}
}

func TestRevisionsAreNeverMixed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	work(t, path, run(2, "a"), Options{}, "0")
	refused(t, path, run(3, "a"), "unfinished run of engine revision 2")
	if work(t, path, run(3, "a"), Options{Numbered: true}, "0") != "{}" || len(contents(t, path+"-2")) < 3 {
		t.Error("the new revision has no folder of its own")
	}
	refused(t, path+"-2", run(2, "a"), "by hopbar v3 with engine revision 3")
	work(t, path, run(2, "a"), Options{}, "1")
	refused(t, path, run(3, "a", "b"), "different run")
	f, err := Open(t.Context(), path, run(3, "a"), Options{})
	must(t, err)
	if f.Revision() != 2 || f.Version() != "v2" || string(f.Recorded("a", "1")) != "2" ||
		f.Record("a", "2", []byte("3")) == nil {
		t.Errorf("the finished run is %+v", f)
	}
	must(t, f.Close())
	if held := work(t, path, run(3, "a"), Options{Force: true, Shard: Shard{0, 2}}); held != "{}" {
		t.Errorf("--force keeps %s", held)
	}
}

func TestEditedResultsAreNeverLost(t *testing.T) {
	path := t.TempDir()
	f, err := Open(t.Context(), path, run(2, "a"), Options{})
	must(t, err)
	text := files.Bytes([]byte("result"))
	must(t, f.Publish(t.Context(), []files.File{{Path: "spice/a.cir", Write: text}, {Path: SummaryName, Write: text}}))
	must(t, f.Close())
	must(t, os.WriteFile(filepath.Join(path, "spice", "a.cir"), []byte("mine"), 0o666))
	refused(t, path, run(2, "a"), "a.cir has been edited")
	f, err = Open(t.Context(), path, run(2, "b"), Options{Force: true})
	must(t, err)
	if contents(t, path)[filepath.Join(path, "spice", "a-edited.cir")] != "mine" || len(f.Notes) != 1 || f.Published() {
		t.Errorf("the folder holds %v", contents(t, path))
	}
	must(t, f.Close())
}

func TestLocksSuitSharedFolders(t *testing.T) {
	path := t.TempDir()
	work(t, path, run(2, "a"), Options{})
	ordinary, err := os.Stat(filepath.Join(path, ConfigName))
	must(t, err)
	for _, name := range []string{"setup", "whole.lock"} {
		if info, err := os.Stat(filepath.Join(path, journalDir, name)); err != nil || info.Mode() != ordinary.Mode() {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
	for cause, want := range map[error]string{
		syscall.ENOLCK: "no file locks", &fs.PathError{Op: "open", Err: fs.ErrPermission}: "permission denied; ask",
	} {
		if err := lockError("x", cause); !strings.Contains(err.Error(), want) {
			t.Errorf("%v is told as %v", cause, err)
		}
	}
}

func TestAManifestCannotPointOutOfItsFolder(t *testing.T) {
	path := t.TempDir()
	work(t, path, run(2, "a"), Options{})
	text := `{"format": 1, "points": ["x"], "files": ["../other"]}`
	must(t, os.WriteFile(filepath.Join(path, journalDir, manifestName), []byte(text), 0o666))
	refused(t, path, run(2, "a"), "damaged")
}

func TestAJournalCutAnywhereKeepsItsWholeRecords(t *testing.T) {
	var journal []byte
	var ends []int
	for task := range 3 {
		line, _ := record{Point: "key", Task: fmt.Sprint(task), Data: []byte(`{"chips":7}`)}.line()
		journal = append(journal, line...)
		ends = append(ends, len(journal))
	}
	for cut := range journal {
		// What a crash left, and then a record of the next run.
		got, want := 0, 1
		err := readRecords(bytes.NewReader(append(journal[:cut:cut], journal[:ends[0]]...)), func(record) { got++ })
		for _, end := range ends {
			if end <= cut {
				want++
			}
		}
		if err != nil || got != want {
			t.Fatalf("cut at %d: %d records, want %d", cut, got, want)
		}
	}
}

// Whatever is in a journal, a record that is appended to it reads back the same, and so does each one that was there.
func FuzzJournal(f *testing.F) {
	f.Add([]byte(`{"point":"k","block":3,"part":{"tally":{"chips":2}}}`), "levels=4\n")
	f.Add([]byte(`{"point":"k","task":"<a>","data":[1, 2.50]}`), "0")
	f.Fuzz(func(t *testing.T, text []byte, task string) {
		read := func(journal []byte) (records []record) {
			must(t, readRecords(bytes.NewReader(journal), func(r record) { records = append(records, r) }))
			return records
		}
		write := func(records ...record) (journal []byte) {
			for _, r := range records {
				line, err := r.line()
				must(t, err)
				journal = append(journal, line...)
			}
			return journal
		}
		added := record{Point: "p", Task: strings.ToValidUTF8(task, "?"), Data: []byte("1")}
		for _, before := range [][]byte{text, append([]byte(checksum(text)+" "), text...)} {
			records := read(append(bytes.Clone(before), write(added)...))
			if len(records) != len(read(before))+1 || !cmp.Equal(records[len(records)-1], added) {
				t.Fatalf("read %v", records)
			}
			if once := write(records...); !bytes.Equal(write(read(once)...), once) {
				t.Errorf("%s does not read back", once)
			}
		}
	})
}

func TestAnEarlierRevisionStaysUntilItsReplacementIsPublished(t *testing.T) {
	path := t.TempDir()
	publish := func(r Run, o Options, summary string) {
		f, err := Open(t.Context(), path, r, o)
		must(t, err)
		must(t, f.Publish(t.Context(), []files.File{{Path: SummaryName, Write: files.Bytes([]byte(summary))}}))
		must(t, f.Close())
	}
	expect := func(summary, records string) {
		t.Helper()
		if got := contents(t, path)[filepath.Join(path, SummaryName)]; got != summary {
			t.Errorf("the summary is %q, expected %q", got, summary)
		}
		if got := work(t, path, run(3, "a"), Options{}); got != records {
			t.Errorf("the records are %s, expected %s", got, records)
		}
	}
	work(t, path, run(2, "a"), Options{}, "0", "1")
	publish(run(2, "a"), Options{}, "old")
	work(t, path, run(3, "a"), Options{Force: true, Shard: Shard{0, 2}}, "0")
	expect("old", `{"a":{"0":2,"1":2}}`)
	work(t, path, run(3, "a"), Options{Shard: Shard{1, 2}}, "1")
	publish(run(3, "a"), Options{}, "new")
	expect("new", `{"a":{"0":3,"1":3}}`)
}
