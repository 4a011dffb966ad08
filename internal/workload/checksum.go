package workload

import (
	"fmt"

	"github.com/hopbar/hopbar/crossbar"
)

// Training and rounding are meant to choose the same levels on every processor. These checksums find the rare case in
// which they do not, so that chips with different weights are never scored as one design.

// recordPlan keeps the checksum of chip 0's plan, which is every chip's unless plans differ by chip.
func (h *Hardware) recordPlan(chip Chip, plan *crossbar.Plan) {
	if chip.Number == 0 && h.planChecksum.Load() == 0 {
		h.planChecksum.Store(plan.Checksum())
	}
}

// PlanChecksum returns that checksum, or "" if this process has not made the plan.
func (h *Hardware) PlanChecksum() string {
	if sum := h.planChecksum.Load(); sum != 0 {
		return fmt.Sprintf("%016x", sum)
	}
	return ""
}

// BindPlan notes that the tally belongs to the plan with that checksum, unless it is "". It returns an error if the
// tally belongs to another.
func (t *Tally) BindPlan(checksum string) error {
	if t.Plan == "" {
		t.Plan = checksum
	}
	if checksum != "" && checksum != t.Plan {
		return fmt.Errorf("two processes chose different weights for one design (checksums %s and %s), "+
			"so their results cannot be combined; recompute with --force on one kind of processor", t.Plan, checksum)
	}
	return nil
}
