package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// A package may import only those of earlier layers, and those below its own folder or above it.
func layers() [][]string {
	return [][]string{
		{"configs", "internal/units", "internal/parallel", "internal/stats", "internal/files", "internal/wire"},
		{"internal/kernel", "internal/runfolder"},
		{"device", "nets", "internal/table"},
		{"internal/iterative", "internal/dissection", "internal/transient"},
		{"internal/estimate"},
		{"crossbar"},
		{"netlist", "internal/circuittest", "internal/pulsetest"},
		{"internal/spec", "internal/verify"},
		{"internal/result"},
		{"internal/workload", "internal/search", "internal/fit", "internal/config"},
		{"internal/study", "internal/report"},
		{"internal/app"},
		{"cmd", "scripts"},
	}
}

func within(pkg, folder string) bool { return pkg == folder || strings.HasPrefix(pkg, folder+"/") }

func layerOf(t *testing.T, pkg string) (layer int, folder string) {
	for layer, folders := range layers() {
		if k := slices.IndexFunc(folders, func(f string) bool { return within(pkg, f) }); k >= 0 {
			return layer, folders[k]
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return 0, ""
}

func TestImportsRunOneWay(t *testing.T) {
	const module = "github.com/hopbar/hopbar/"
	listed, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`,
		module+"...").Output()
	if err != nil {
		t.Fatal(err)
	}
	// Some imports would run the right way, and still join what must change apart.
	only := map[string][]string{
		"internal/config": {"internal/app", "cmd"}, "internal/workload": {"internal/study", "internal/app"},
		"internal/search": {"internal/study"}, "internal/study": {"internal/app"},
	}
	for line := range strings.Lines(string(listed)) {
		paths := strings.Fields(line)
		pkg := strings.TrimPrefix(paths[0], module)
		layer, folder := layerOf(t, pkg)
		for _, path := range paths[1:] {
			imported, ours := strings.CutPrefix(path, module)
			if !ours {
				continue
			}
			below, itsFolder := layerOf(t, imported)
			users, restricted := only[itsFolder]
			if itsFolder != folder && (below >= layer || restricted && !slices.Contains(users, folder)) {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
