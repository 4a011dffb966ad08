package main

import (
	"encoding/json"
	"math"
	"os/exec"
	"testing"
)

// The first config has a saturating I-V table. In the second, the columns disturb each other through loaded rows.
// In the third, the last peak of ringing is just inside the band, where a coarse time step would put it outside.
func TestSettlingTimesAgreeWithNgspice(t *testing.T) {
	for _, name := range []string{"settling_table.yaml", "settling_other.yaml", "settling_ringing.yaml"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			printed, err := exec.CommandContext(t.Context(), "hopbar", "verify", "testdata/answers/"+name,
				"--json", "--out", t.TempDir()).Output()
			var report struct {
				Settling struct{ Hopbar, Ngspice float64 } `json:"settling_time"`
			}
			if err != nil || json.Unmarshal(printed, &report) != nil ||
				!(math.Abs(report.Settling.Ngspice/report.Settling.Hopbar-1) <= 0.05) {
				t.Errorf("%v\n%s", err, printed)
			}
		})
	}
}
