package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Each of these configs invites an answer that would mislead.
func TestAnswersDoNotMislead(t *testing.T) {
	for _, c := range []struct{ command, want string }{
		{"lost_pattern.yaml --set study.chips=80", `needs 4 levels(?s:.*)\n  3 .* 0% .*fails \(worst pattern\)`},
		{"lost_pattern.yaml --set study.chips=80 --set study.worst=0", `Undecided: 3 levels`},
		{
			"lost_pattern.yaml --set study.kind=recall --set device.levels=3 --set study.chips=8",
			`fails all the same: its worst pattern is recalled 0%`,
		},
		{"few_chips.yaml", `The yield is 100% \(44\.5% to 100%\)`},
		{"adc_recalibrates.yaml", `100% with age = 1 s; 0(\.\d+)?% with age = 1 y`},
		{"reversed_range.yaml --set study.chips=80", `adc_bits may go as far as 3 `},
		{"reversed_range.yaml --set study.chips=80 --set study.range=[6,10]", `all the way to 6,`},
		{"past_validity.yaml", `^[^\n]*extrapolates: an age of 30000 y is [\d,]+ times`},
		{"past_validity.yaml --set sweep.device.age=[1s,30000year]", `^[^\n]*\[age = 30000 y\] This extrapolates`},
		{"impossible_read.yaml", `^[^\n]*No array settles in 1 fs.*would rewrite the cells.*swing`},
		{
			"few_chips.yaml --set device.variation.relative=50% --set device.write_verify.window=1%",
			`^[^\n]*8\d\.\d% of the cells miss their write window`,
		},
		{
			"past_validity.yaml --set device={} --set device.from=sky130 --set study={}",
			`No level count is enough(?s:.*)other quantizers reach .*with clip: auto and (100|9\d\.\d)% with trained`,
		},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			args := strings.Fields("run testdata/answers/" + c.command)
			printed, err := exec.CommandContext(t.Context(), "hopbar",
				append(args, "--out", t.TempDir())...).CombinedOutput()
			if err != nil || !regexp.MustCompile(c.want).Match(printed) {
				t.Errorf("%v: no match for %s in\n%s", err, c.want, printed)
			}
		})
	}
}
