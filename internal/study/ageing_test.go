package study

import "testing"

const driftingClassifier = "device: {drift: {nu: 0.1}, age: 1y}\nstudy: {kind: accuracy, chips: 2, budget: false}"

// Every cell falls to 18%, while the digital biases stay.
func TestDriftIsNotCompensatedUnlessAsked(t *testing.T) {
	continuous := results(t, driftingClassifier)[0].Accuracy
	fresh := results(t, driftingClassifier, "device.age=0")[0].Accuracy
	if continuous > 0.75 || fresh < 0.94 {
		t.Fatalf("the accuracy is %v when new, and %v after a year", fresh, continuous)
	}
	for set, expected := range map[string]float64{
		"crossbar.drift_compensation=none": continuous, "crossbar.drift_compensation=global": fresh,
		"crossbar.drift_compensation=column": fresh, "device.design_age=1y": fresh,
	} {
		near(t, set, results(t, driftingClassifier, "device.levels=65536", set)[0].Accuracy, expected, 0.002)
	}
}

func TestTheAgeLimitIsThatOfOneProgramming(t *testing.T) {
	const day = 86_400
	r := results(t, driftingClassifier, "device.levels=64", "study={kind: limit, aim: accuracy, vary: device.age}",
		"study.range=[1s, 100years]", "study.test_set=fixed")[0]
	if r.Limit == nil || *r.Limit > day {
		t.Errorf("the curve is %+v", r.Curve)
	}
}

func TestTheLevelTableDescribesTheCellsAsTheyAreRead(t *testing.T) {
	r := results(t, "device: {drift: {nu: 0.5}, age: 99s, levels: 2}\nstudy: {kind: recall, chips: 1}")[0]
	near(t, "the top level", r.details.Levels[1].G, 10e-6, 1e-15)
}
