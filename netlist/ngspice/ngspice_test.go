package ngspice

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const divider = `divider
V1 a 0 0
R1 a b 3
R2 b 0 1
.options filetype=binary
.save v(b) v(nowhere)
.dc V1 0 8 4
.end
`

func TestRunIgnoresTheUsersSettings(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".spiceinit"), []byte("option rshunt=1\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", home)
	t.Setenv("SPICE_ASCIIRAWFILE", "1")
	plot, _, err := Run(t.Context(), []byte(divider), time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := plot.Vector("v(b)"); err != nil || !slices.Equal(got, []float64{0, 1, 2}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := plot.Vector("v(nowhere)"); err == nil || !strings.HasPrefix(Version(t.Context()), "ngspice-") {
		t.Errorf("a missing vector gives %v, and the version is %q", err, Version(t.Context()))
	}
}

func TestABrokenDeckIsAnError(t *testing.T) {
	_, log, err := Run(t.Context(), []byte("broken\nXa b c missing\n.op\n.end\n"), time.Minute)
	if err == nil || errors.Is(err, ErrTimeout) || !strings.Contains(err.Error(), "ngspice failed") || len(log) == 0 {
		t.Errorf("got %v", err)
	}
}

func TestAFailureQuotesItsCause(t *testing.T) {
	for cards, want := range map[string]string{
		"V1 a 0 1\nV2 a 0 2\n.control\noptran 1 1 1 0 0 0\n.endc": "singular matrix: check node v",
		"V1 a 0 1\nRerror a 0 abc":                                `"Error on line 3 or its substitute: rerror a 0 abc`,
		"V1 a 0 1\nB1 a 0 I=foo(v(a))":                            "no such function 'foo'",
	} {
		_, _, err := Run(t.Context(), []byte("no error here\n"+cards+"\n.op\n.end\n"), time.Minute)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v", cards, err)
		}
	}
}

func TestOnlyOldVersionsLimitPins(t *testing.T) {
	for version, want := range map[string]int{"ngspice-39": 1000, "ngspice-41+": 1000, "ngspice-42": 0, "": 0} {
		if got := MaxPins(version); got != want {
			t.Errorf("%q takes %d pins", version, got)
		}
	}
}

func raw(points string, data string) string {
	return "Title: x\nFlags: real\nNo. Variables: 1\nNo. Points: " + points +
		"\nVariables:\n\t0\tV(a)\tvoltage\nBinary:\n" + data
}

const one, notANumber = "\x00\x00\x00\x00\x00\x00\xf0\x3f", "\x00\x00\x00\x00\x00\x00\xf8\x7f"

func TestRawFiles(t *testing.T) {
	plots, err := ParseRaw([]byte(raw("1   ", one) + raw("2", one+notANumber)))
	if err != nil || len(plots) != 2 {
		t.Fatal(plots, err)
	}
	first, _ := plots[0].Vector("v(a)")
	if _, err := plots[1].Vector("v(a)"); err == nil || !slices.Equal(first, []float64{1}) {
		t.Errorf("got %v, and for NaN %v", first, err)
	}
	for _, bad := range []string{"", raw("0", ""), raw("2", one), raw("9223372036854775807", one), raw("1", one+"x")} {
		if _, err := ParseRaw([]byte(bad)); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

func FuzzParseRaw(f *testing.F) {
	f.Add([]byte(raw("2", one+one)))
	f.Fuzz(func(t *testing.T, data []byte) {
		plots, _ := ParseRaw(data)
		for _, plot := range plots {
			for name := range plot.column {
				if values, err := plot.Vector(name); err == nil && len(values) != plot.Points {
					t.Errorf("%d values for %d points", len(values), plot.Points)
				}
			}
		}
	})
}

func TestRunNeedsNoHomeDirectory(t *testing.T) {
	for _, home := range []string{"unset", "", "/nonexistent", os.DevNull, strings.Repeat("/long", 2000)} {
		if t.Setenv("HOME", home); home == "unset" {
			if err := os.Unsetenv("HOME"); err != nil {
				t.Fatal(err)
			}
		}
		plot, _, err := Run(t.Context(), []byte(divider), time.Minute)
		if err != nil {
			t.Fatalf("HOME=%.20s: %v", home, err)
		}
		if got, err := plot.Vector("v(b)"); err != nil || !slices.Equal(got, []float64{0, 1, 2}) {
			t.Errorf("HOME=%.20s: got %v, %v", home, got, err)
		}
		if version := Version(t.Context()); !strings.HasPrefix(version, "ngspice-") {
			t.Errorf("HOME=%.20s: the version is %q", home, version)
		}
	}
}
