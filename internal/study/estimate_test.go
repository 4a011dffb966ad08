package study

import "testing"

// The formula gives this study a few milliseconds. It can be wrong by a factor of a thousand, so it never stands alone.
func TestCheckRehearsesAStudyThatLooksShort(t *testing.T) {
	sweep := load(t, "patterns: {source: random, neurons: 8, count: 1}\nstudy: {kind: recall, chips: 2}").Sweep()
	if estimate := Estimate(t.Context(), sweep, 0); estimate == Guess(sweep) || estimate <= 0 {
		t.Errorf("the estimate is %v s, and the formula gives %v s", estimate, Guess(sweep))
	}
}
