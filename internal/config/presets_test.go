package config

import (
	"strings"
	"testing"

	"github.com/hopbar/hopbar/device/pulse"
)

// The pulses are those of Table II in the MLP+NeuroSim 3.0 manual, and 0.5 V is readVoltage in its Cell.cpp.
func TestNeuroSimPresetsMatchTheManual(t *testing.T) {
	for preset, expected := range map[string][2]pulse.Shape{
		"ag-a-si":   {{Volts: 3.2, Seconds: 300e-6}, {Volts: 2.8, Seconds: 300e-6}},
		"taox-hfox": {{Volts: 1.6, Seconds: 50e-9}, {Volts: 1.6, Seconds: 50e-9}},
		"epiram":    {{Volts: 5, Seconds: 5e-6}, {Volts: 3, Seconds: 5e-6}},
	} {
		d := deviceOf(t, "from: "+preset)
		if got := [2]pulse.Shape{d.Pulse.Set, d.Pulse.Reset}; got != expected {
			t.Errorf("%s: the pulses are %v, expected %v", preset, got, expected)
		}
		if len(d.Extrapolations(0.5)) != 0 ||
			!strings.Contains(strings.Join(d.Extrapolations(0.6), ""), "the 0.5 V that the device's source covers") {
			t.Errorf("%s: the validity is %+v, expected 0.5 V", preset, d.Validity)
		}
	}
}

func TestAssumedReadVoltageIsNotAttributedToTheSource(t *testing.T) {
	for _, preset := range []string{"cmo-hfox", "neurram", "pcm-ibm", "stanford-gap", "vteam-magic", "yakopcic"} {
		for override, expected := range map[string]string{"": "is assumed", ", validity: {voltage: 1V}": "covers"} {
			if got := deviceOf(t, "from: "+preset+override).Extrapolations(2); len(got) != 1 ||
				!strings.Contains(got[0], expected) {
				t.Errorf("%s%s: got %q, expected %q", preset, override, got, expected)
			}
		}
	}
}
