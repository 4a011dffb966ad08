package main

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

// processorSettings are the GODEBUG values that select AVX-512, AVX2, and portable kernels without and with a change
// of the standard library's exponential.
func processorSettings() []string {
	return []string{"", "cpu.avx512f=off", "cpu.avx2=off", "cpu.fma=off"}
}

func runWithGodebug(t *testing.T, godebug, arguments string, more ...string) ([]byte, error) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "hopbar", append(strings.Fields(arguments), more...)...)
	cmd.Env = append(os.Environ(), "GODEBUG="+godebug)
	return cmd.CombinedOutput()
}

// readOutput runs hopbar into a directory, and returns one of its files.
func readOutput(t *testing.T, godebug, arguments, dir, name string) []byte {
	t.Helper()
	printed, err := runWithGodebug(t, godebug, arguments, "--out", dir)
	data, readErr := os.ReadFile(filepath.Join(dir, name))
	if err != nil || readErr != nil {
		t.Fatalf("%v, %v\n%s", err, readErr, printed)
	}
	return data
}

// findDifference returns the first cells in which two CSV files differ by more than their last digits, or "".
func findDifference(a, b []byte) string {
	separator := regexp.MustCompile(`[,\n]`)
	left, right := separator.Split(string(a), -1), separator.Split(string(b), -1)
	if len(left) != len(right) {
		return "their sizes"
	}
	for i := range left {
		x, errX := strconv.ParseFloat(left[i], 64)
		y, errY := strconv.ParseFloat(right[i], 64)
		if left[i] != right[i] && (errX != nil || errY != nil || !scalar.EqualWithinRel(x, y, 1e-12)) {
			return left[i] + " and " + right[i]
		}
	}
	return ""
}

func TestTrainingIsTheSameOnEveryProcessor(t *testing.T) {
	const (
		classifier = "testdata/answers/processor.yaml --set write={} "
		memory     = "reference --set study.kind=recall --set network.quantizer=trained --set device.levels=4 "
	)
	for _, config := range []string{
		classifier,
		classifier + "--set network.activation=gelu --set crossbar.dac_bits=4",
		classifier + "--set network.activation=tanh --set device={} --set device.levels=4 " +
			"--set device.iv.model=sinh --set device.iv.v0=0.1 --set device.variation.lognormal=10%",
		classifier + "--set network.activation=sigmoid --set device.stuck.high=10% --set device.stuck.known=true",
		"classifier --set network.quantizer=trained --set study.kind=accuracy --set device.levels=3",
		memory + "--set crossbar.r_row=50 --set crossbar.r_col=50 --set crossbar.adc_bits=3",
		memory + "--set device.stuck.high=10% --set device.stuck.known=true --set network.rule=storkey",
	} {
		t.Run(config, func(t *testing.T) {
			t.Parallel()
			var expected []byte
			for _, godebug := range processorSettings() {
				cells := readOutput(t, godebug, "map --chip 1 "+config, t.TempDir(), "cells.csv")
				if expected == nil {
					expected = cells
				}
				if difference := findDifference(expected, cells); difference != "" {
					t.Errorf("with GODEBUG=%s the cells differ in %s", godebug, difference)
				}
			}
		})
	}
}

func TestShardsOfDifferentProcessorsMergeOnlyWithTheSameWeights(t *testing.T) {
	const run = "run testdata/answers/processor.yaml --set study.chips=130"
	expected, dir := readOutput(t, "", run, t.TempDir(), "results.csv"), t.TempDir()
	for i, godebug := range processorSettings() {
		readOutput(t, godebug, fmt.Sprintf("%s --shard %d/4", run, i), dir, "config.yaml")
	}
	if printed, err := runWithGodebug(t, "", "merge", dir); err != nil {
		t.Fatalf("%v\n%s", err, printed)
	}
	merged, err := os.ReadFile(filepath.Join(dir, "results.csv"))
	if difference := findDifference(expected, merged); err != nil || difference != "" {
		t.Errorf("the merged results differ in %s: %v", difference, err)
	}

	// The first shard's record is given the checksum of other weights.
	path := filepath.Join(dir, "journal", "shard-0-of-4.journal")
	journal, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	_, record, _ := bytes.Cut(journal, []byte(" "))
	record = bytes.Replace(record, []byte(`"plan":"`), []byte(`"plan":"0`), 1)
	if err := os.WriteFile(path, fmt.Appendf(nil, "%08x %s", crc32.ChecksumIEEE(record), record), 0o666); err != nil {
		t.Fatal(err)
	}
	config := filepath.Join(dir, "config.yaml")
	for _, arguments := range [][]string{{"merge", dir}, {"map", config, "--out", t.TempDir()}} {
		printed, err := runWithGodebug(t, "", "", arguments...)
		if err == nil || !bytes.Contains(printed, []byte("different weights")) {
			t.Errorf("%s gives %v\n%s", arguments[0], err, printed)
		}
	}
}
