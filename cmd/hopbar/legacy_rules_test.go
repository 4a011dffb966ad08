package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Engine revision 2 wrote the journals in testdata/legacy_rules, and printed the expected figures. The run "leaky" has
// no slope, ran its decoder before its encoder, and is at chance. The run "cut" has the default goal of that revision.
func TestStoredRunsKeepTheirModelAndGoal(t *testing.T) {
	const storedAccuracy = `"accuracy": 0.375,(?s:.*)"float_accuracy": 0.375,`
	for command, expected := range map[string]string{
		"merge leaky":                       storedAccuracy,
		"run leaky/config.yaml --out leaky": storedAccuracy,
		"merge cut":                         `"ideal_success": 0.01,\s+"wanted_cut": 2948,`,
		"run cut/config.yaml --out cut":     `"ideal_success": 0.01,\s+"wanted_cut": 2948,`,
		// A new computation keeps the slope, but follows the file's layer order.
		"run leaky/config.yaml --out new":           `"float_accuracy": (1|0\.9\d*),`,
		"run leaky/config.yaml --out leaky --force": `"float_accuracy": (1|0\.9\d*),`,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			cmd := exec.CommandContext(t.Context(), "hopbar", append(strings.Fields(command), "--json")...)
			cmd.Dir = t.TempDir()
			if err := os.CopyFS(cmd.Dir, os.DirFS("testdata/legacy_rules")); err != nil {
				t.Fatal(err)
			}
			if output, err := cmd.CombinedOutput(); err != nil || !regexp.MustCompile(expected).Match(output) {
				t.Errorf("%v: no match for %s in\n%s", err, expected, output)
			}
		})
	}
}
