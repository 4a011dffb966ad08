package verify

import (
	"bytes"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/hopbar/hopbar/netlist"
)

func TestNgspiceConfirmsTheSettlingTime(t *testing.T) {
	for _, sets := range [][]string{
		{"crossbar.amp_bandwidth=1GHz"},
		{"crossbar.amp_bandwidth=100MHz", "crossbar.amp_gain=ideal", "device.iv={model: sinh, v0: 0.4}"},
		{"crossbar={amp_bandwidth: 2GHz, line_capacitance: 10fF/um, t_read: 0.2ns, adc_bits: 6}"},
		{"crossbar.amp_bandwidth=1GHz", "patterns.neurons=48", "crossbar.tile={rows: 48, cols: 96}"},
	} {
		s := sampleOf(t, design, sets...)
		r := expect(t, Agrees, s, DC, Options{})
		if math.Abs(r.Settling.Theirs/r.Settling.Ours-1) > 0.05 || len(r.NotChecked) > 0 || r.StepsChecked == 0 {
			t.Errorf("%v: %s", sets, r.Verdict())
		}
		r, err := s.checkSettling(t.Context(), r, Options{}, func(step *netlist.Step) { step.Timing.AmpBandwidth /= 2 })
		if err != nil || r.Status != Disagrees || !strings.Contains(r.Reason, "settles") {
			t.Errorf("%v, at half the bandwidth: %s %v", sets, r.Verdict(), err)
		}
	}
}

func TestAClockedDeckCarriesTheAmplifiersAndTheLines(t *testing.T) {
	s := sampleOf(t, design, "crossbar.amp_bandwidth=1GHz")
	deck := deckOf(t, s, Clocked)
	if !bytes.Contains(deck, fmt.Appendf(nil, "\nCcol1_2_3 col1_2_3 0 %g\n", s.Chip.Timing.Capacitance)) {
		t.Error("the lines have no capacitance")
	}
	if r := expect(t, Agrees, s, Clocked, Options{Whole: true}); r.StepsChecked < 2 {
		t.Error(r.Verdict())
	}
	// Amplifiers that are a hundred times slower do not settle within a period.
	slow := bytes.ReplaceAll(deck, []byte(" 0 1.5915494309189535e-10\n"), []byte(" 0 1.6e-8\n"))
	expect(t, Disagrees, s, Clocked, Options{Whole: true, Deck: slow})
	s = sampleOf(t, design, "crossbar.amp_bandwidth=10MHz")
	expect(t, NotRun, s, Clocked, Options{Whole: true})
	expect(t, Agrees, s, Clocked, Options{})
}

func TestTheSettlingTimeCoversNonlinearCellsAndSlowWires(t *testing.T) {
	table := func(volts, currents string) string {
		return fmt.Sprintf("device.iv={model: table, volts: [%s], currents: [%s]}", volts, currents)
	}
	for name, sets := range map[string][]string{
		"saturating":  {table("0.1, 0.2, 0.3", "1uA, 1.6uA, 1.9uA"), "crossbar={amp_bandwidth: 1GHz}"},
		"superlinear": {table("0.1, 0.2, 0.3", "1uA, 3uA, 9uA"), "crossbar={amp_bandwidth: 1GHz}"},
		"rectifying": {
			table("-0.3, -0.1, 0.1, 0.3", "-0.2uA, -0.1uA, 1uA, 2uA"),
			"crossbar={amp_bandwidth: 1GHz, r_row: 2, r_col: 2, r_access: 500}",
		},
		"slow wires": {"crossbar={amp_bandwidth: 5GHz, r_row: 100, r_col: 100, line_capacitance: 300fF/um}"},
	} {
		t.Run(name, func(t *testing.T) {
			r := expect(t, Agrees, sampleOf(t, design, sets...), DC, Options{})
			if r.Settling == nil || math.Abs(r.Settling.Theirs/r.Settling.Ours-1) > 0.05 {
				t.Error(r.Verdict())
			}
		})
	}
}

func TestAMeshOfWiresIsNarrowedForItsTransient(t *testing.T) {
	s := sampleOf(t, design, "patterns.neurons=32",
		"crossbar={amp_bandwidth: 1GHz, r_row: 2, r_col: 20, tile: {rows: 32, cols: 64}}")
	if step, _, _ := s.slowestRead(false); step.Tile.G.RawMatrix().Cols != stripColumns {
		t.Errorf("ngspice gets %d columns", step.Tile.G.RawMatrix().Cols)
	}
}
