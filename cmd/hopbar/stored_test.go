package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// The directories in testdata/format1 were written by commit 1236cf4. Their plots and reports are left out.
func TestFinishedRunsOfRevision1KeepTheirNumbers(t *testing.T) {
	checkStoredRuns(t, 1, "run", "size", "limit", "capacity", "forgetting", "sharded")
}

// Those in testdata/format2 were written by commit e0f5560.
func TestFinishedRunsOfRevision2KeepTheirNumbers(t *testing.T) {
	checkStoredRuns(t, 2, "measured", "size", "classifier", "accuracy", "sheet", "cut", "capacity", "sharded")
}

func TestStoredDeviceFilesGiveTheirOwnCells(t *testing.T) {
	// These are the means that the files' comments give for their level "1".
	for path, expected := range map[string]float64{"format1/device.yaml": 30.41e-6, "format2/device.yaml": 34.48e-6} {
		cmd := exec.CommandContext(t.Context(), "hopbar", "run", "reference", "--json", "--out", t.TempDir(),
			"--set", "device={}", "--set", "device.from=testdata/"+path, "--set", "device.age=1s",
			"--set", "study.chips=1", "--set", "spice.check=off")
		printed, err := cmd.Output()
		var summary struct {
			Points []struct {
				Levels []struct{ Conductance float64 } `json:"level_table"`
			}
		}
		if err := errors.Join(err, json.Unmarshal(printed, &summary)); err != nil {
			t.Fatal(path, err)
		}
		if actual := summary.Points[0].Levels[1].Conductance; math.Abs(actual/expected-1) > 2e-4 {
			t.Errorf("%s: level 1 is at %g S, expected %g S", path, actual, expected)
		}
	}
}

func checkStoredRuns(t *testing.T, revision int, names ...string) {
	for _, name := range names {
		config := strings.Replace(name, "run", "study", 1) + ".yaml"
		for how, args := range map[string][]string{
			"merged":   {"merge", name},
			"unmerged": {"merge", name},
			"run":      {"run", config, "--out", name},
		} {
			t.Run(name+" "+how, func(t *testing.T) {
				t.Parallel()
				dir := t.TempDir()
				if err := os.CopyFS(dir, os.DirFS(fmt.Sprint("testdata/format", revision))); err != nil {
					t.Fatal(err)
				}
				want := figures(t, filepath.Join(dir, name))
				for _, result := range []string{"results.csv", "summary.json"} {
					if how == "unmerged" && os.Remove(filepath.Join(dir, name, result)) != nil {
						t.Fatal("cannot remove", result)
					}
				}
				cmd := exec.CommandContext(t.Context(), "hopbar", args...)
				cmd.Dir = dir
				output, err := cmd.CombinedOutput()
				if err != nil || !bytes.Contains(output, fmt.Append(nil, "revision ", revision)) {
					t.Errorf("%v\n%s", err, output)
				}
				got := figures(t, filepath.Join(dir, name))
				for place, figure := range want {
					if got[place] != figure {
						t.Errorf("%s was %s, and is %s", place, figure, got[place])
					}
				}
			})
		}
	}
}

// figures returns the cells of a folder's results.csv and the numbers of its points in summary.json, by their places.
func figures(t *testing.T, dir string) map[string]string {
	t.Helper()
	table, _ := os.ReadFile(filepath.Join(dir, "results.csv"))
	text, _ := os.ReadFile(filepath.Join(dir, "summary.json"))
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	var summary struct{ Points any }
	if err != nil || len(rows) < 2 || json.Unmarshal(text, &summary) != nil || summary.Points == nil {
		t.Fatalf("%s has no results", dir)
	}
	all := map[string]string{}
	for i, row := range rows[1:] {
		for k, cell := range row {
			all[fmt.Sprint("row ", i, " ", rows[0][k])] = cell
		}
	}
	var walk func(place string, value any)
	walk = func(place string, value any) {
		switch v := value.(type) {
		case float64:
			all[place] = fmt.Sprintf("%.12g", v)
		case []any:
			for i, item := range v {
				walk(fmt.Sprint(place, ".", i), item)
			}
		case map[string]any:
			for key, item := range v {
				walk(place+"."+key, item)
			}
		}
	}
	walk("points", summary.Points)
	return all
}

func TestForceKeepsAnEditedResultOfRevision1(t *testing.T) {
	dir := t.TempDir()
	edited, later := filepath.Join(dir, "size", "results.csv"), time.Now().Add(time.Hour)
	if err := errors.Join(os.CopyFS(dir, os.DirFS("testdata/format1")), os.WriteFile(edited, []byte("mine"), 0o600),
		os.Chtimes(edited, later, later)); err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), "hopbar", "run", "size.yaml", "--out", "size", "--force")
	cmd.Dir = dir
	said, err := cmd.CombinedOutput()
	if kept, _ := os.ReadFile(filepath.Join(dir, "size", "results-edited.csv")); err != nil || string(kept) != "mine" {
		t.Errorf("%v: the edited file holds %q\n%s", err, kept, said)
	}
}
