// Package ngspice runs decks in the real ngspice and reads their results. It
// checks every result, because ngspice can give a wrong answer with exit status 0.
package ngspice

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// ErrMissing is returned when there is no ngspice to run.
var ErrMissing = errors.New(
	"ngspice is not on the PATH; " +
		"install it with `apt install ngspice`, `dnf install ngspice` or `brew install ngspice`",
)

// ErrTimeout is returned, wrapped, when ngspice was stopped at its time limit.
var ErrTimeout = errors.New("ngspice timed out")

// Find returns the path of ngspice, or ErrMissing.
func Find() (string, error) {
	path, err := exec.LookPath(program)
	if err != nil {
		return "", ErrMissing
	}
	return path, nil
}

// Version returns ngspice's own name for its version, such as "ngspice-39", or "" if it gives none.
func Version(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	out, _ := command(ctx, program, "--version").Output() // no output means no version
	return string(regexp.MustCompile(`ngspice-\d[\w.+]*`).Find(out))
}

// MaxPins returns the most pins that a subcircuit may have in that version, or zero if there is no known limit.
func MaxPins(version string) int {
	const limit, liftedIn = 1000, 42
	if n, err := strconv.Atoi(regexp.MustCompile(`\d+`).FindString(version)); err == nil && n < liftedIn {
		return limit
	}
	return 0
}

// A File is something that a deck includes.
type File struct {
	Name string
	Data []byte
}

// Run runs a deck in a fresh folder and returns its last analysis and ngspice's
// log, which is there even with an error. Ending ctx ends the process.
func Run(ctx context.Context, deck []byte, limit time.Duration, includes ...File) (plot *Plot, log []byte, err error) {
	path, err := Find()
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "hopbar-ngspice-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(dir)
	for _, file := range append(slices.Clip(includes), File{"deck.cir", deck}) {
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(file.Name)), file.Data, 0o600); err != nil {
			return nil, nil, err
		}
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	cmd := command(
		limited,
		path,
		"-b",
		"-n",
		"-r",
		"out.raw",
		"deck.cir",
	) // -n ignores .spiceinit, which changes results
	// ngspice 39 crashes without HOME. This one is always usable, and holds none of the user's settings.
	cmd.Dir, cmd.Env = dir, append(cmd.Env, "HOME="+dir)
	log, err = cmd.CombinedOutput()
	switch {
	case ctx.Err() != nil:
		return nil, log, context.Cause(ctx)
	case err != nil && limited.Err() != nil:
		return nil, log, fmt.Errorf("%w after %v, and was stopped", ErrTimeout, limit.Round(time.Millisecond))
	case err != nil:
		return nil, log, fmt.Errorf("ngspice failed (%w)%s", err, complaint(log))
	}
	raw, err := os.ReadFile(filepath.Join(dir, "out.raw"))
	if err != nil {
		return nil, log, errors.New("ngspice failed: it wrote no results" + complaint(log))
	}
	plots, err := ParseRaw(raw)
	if err != nil {
		return nil, log, fmt.Errorf("ngspice failed: %w%s", err, complaint(log))
	}
	return plots[len(plots)-1], log, nil
}

func command(ctx context.Context, path string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, path, args...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "SPICE_") })
	cmd.WaitDelay = time.Second
	killWithChildren(cmd)
	return cmd
}

var (
	// cause matches a line that says what went wrong. A singular matrix is only a warning, but it names the node.
	cause = regexp.MustCompile(`(?i)^(\w+ )?error\b|singular matrix|^doAnalyses|solution failed|timestep too small|` +
		`^fatal|^panic`)
	// chatter matches what ngspice prints whatever happens.
	chatter = regexp.MustCompile(`^(Note:|Warning:|Trying|Circuit:|Simulation interrupted|Total |Using |` +
		`Doing analysis|binary raw|No\. of Data|DRAM|Stack =|Reference value|.* (pages|size) =|$)`)
)

// complaint quotes the log's first cause with the lines that explain it, or else its last line that says anything.
func complaint(log []byte) string {
	lines := strings.FieldsFunc(string(log), func(r rune) bool { return r == '\n' || r == '\r' })
	for k, line := range lines {
		lines[k] = strings.Join(strings.Fields(line), " ")
	}
	first := slices.IndexFunc(lines, cause.MatchString)
	if first < 0 {
		lines = slices.DeleteFunc(lines, chatter.MatchString)
		if first = len(lines) - 1; first < 0 {
			return ""
		}
	}
	end := first + 1
	for end < min(first+3, len(lines)) && !chatter.MatchString(lines[end]) {
		end++
	}
	return fmt.Sprintf("; it said %.200q", strings.Join(lines[first:end], " "))
}
