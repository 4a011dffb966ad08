package verify

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/study"
	"github.com/hopbar/hopbar/netlist"
	"github.com/hopbar/hopbar/netlist/ngspice"
	"github.com/hopbar/hopbar/nets"
)

const design = `
device: {levels: 5, variation: {relative: 8%}}
crossbar: {r_row: 7, r_col: 4, r_driver: 30, r_sense: 15, amp_gain: 300, tile: {rows: 6, cols: 9}}
patterns: {source: random, neurons: 10, count: 2}
study: {kind: recall, noise: 20%}`

func sampleOf(t testing.TB, yaml string, sets ...string) Sample {
	t.Helper()
	file, err := config.Parse("test.yaml", []byte(yaml), sets)
	if err != nil {
		t.Fatal(err)
	}
	s, err := study.NewRunner(file.Sweep(), new(study.MemoryJournal), 1).Sample(t.Context(), 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	return Sample{
		Array:  Array{Chip: s.Chip, Inputs: mat.NewDense(2, len(s.Target), nets.States(s.Cues[:2]...))},
		Recall: &Recall{Stored: s.Stored, Cue: s.Cues[0], Target: s.Target, Period: s.Design.ReadTime},
	}
}

func deckOf(t testing.TB, s Sample, mode Mode) []byte {
	t.Helper()
	var deck bytes.Buffer
	if err := s.Write(&deck, mode); err != nil {
		t.Fatal(err)
	}
	return deck.Bytes()
}

// scaled returns a deck in which one resistor, or one cell of a subcircuit, is that many times its value.
func scaled(t testing.TB, deck []byte, element string, factor float64) []byte {
	t.Helper()
	at := regexp.MustCompile(`(?m)^[RX]` + element + ` .*[ =](\S+)$`).FindSubmatchIndex(deck)
	if at == nil {
		t.Fatalf("the deck has no %s", element)
	}
	value, err := strconv.ParseFloat(string(deck[at[2]:at[3]]), 64)
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(deck[:at[2]], fmt.Append(nil, value*factor), deck[at[3]:])
}

func expect(t testing.TB, want Status, s Sample, mode Mode, o Options) Report {
	t.Helper()
	o.Jobs = 2
	r, err := s.Check(t.Context(), mode, o)
	if err != nil || r.Status != want {
		t.Fatalf("%s: %s %v", mode, r.Verdict(), err)
	}
	return r
}

func modes() []Mode { return []Mode{DC, Subcircuit, Clocked, Continuous} }

func TestEveryModeAgreesOnRandomDesigns(t *testing.T) {
	rng := kernel.Rand(1)
	for seed, sets := range [][]string{
		{},
		{"crossbar.amp_gain=ideal", "crossbar.r_col=0", "crossbar.sense_offset=2uA"},
		{"device.iv={model: sinh, v0: 0.15}", "crossbar.r_access=800"},
		{"network.rule=hebb", "network.quantizer=reduce", "device.levels=2", "device.stuck.high=5%"},
		{"network={rule: fractal_hebb, subnet: 4, layers: 2}", "patterns.neurons=13"},
		{"crossbar.mapping=offset", "crossbar.cells_per_weight=2"},
		{"device={from: pcm-ibm, age: 1day}", "crossbar.adc_bits=4"},
		{"network.quantizer=trained", "device.levels=2", "patterns.count=4"},
		{"device={from: pcm-ibm, age: 1year}", "crossbar.drift_compensation=global", "crossbar.adc_bits=6"},
		{"device={from: pcm-ibm, age: 1year}", "crossbar.drift_compensation=column", "crossbar.mapping=offset"},
	} {
		row := fmt.Sprint("crossbar.r_row=", 30*rng.Float64())
		s := sampleOf(t, design, append(sets, fmt.Sprint("seed=", seed), row)...)
		t.Run(strings.Join(sets, " "), func(t *testing.T) {
			t.Parallel()
			for _, mode := range modes() {
				if s.Supports(t.Context(), mode) == nil {
					if r := expect(t, Agrees, s, mode, Options{}); r.TilesChecked != len(s.Chip.Tiles) || r.Tiles < 2 {
						t.Errorf("%s: %d of %d tiles", mode, r.TilesChecked, r.Tiles)
					}
				}
			}
		})
	}
}

// Each of these circuits is sound, but ngspice loses digits on it. A cell that is off by 1% must still show.
func TestNgspicesOwnRoundingIsNoDisagreement(t *testing.T) {
	for _, yaml := range []string{
		"device: {levels: 8, g_min: 1nS, g_max: 100nS}\ncrossbar: {r_row: 0.1, r_col: 0.1}",
		"device: {levels: 8}\ncrossbar: {r_row: 1mohm, r_col: 1mohm, r_access: 0.1}",
		"device: {levels: 8, r_on: 1Meg, r_off: 100Meg}\ncrossbar: {node: 130nm, r_sense: 1Meg}",
		"device: {levels: 8}\ncrossbar: {r_row: 1mohm, r_col: 1mohm, r_driver: 1k}",
		"device: {levels: 8, g_min: 0.1pS, g_max: 1pS, iv: {model: sinh, v0: 0.2}}\n" +
			"crossbar: {r_row: 1Meg, r_col: 1Meg}",
	} {
		s := sampleOf(t, yaml, "study.kind=recall", "patterns={source: random, neurons: 20, count: 3}")
		edited := scaled
		if s.Chip.Device.IV != nil {
			edited = func(_ testing.TB, deck []byte, element string, _ float64) []byte {
				return regexp.MustCompile(`(B`+element+` .* I=)`).ReplaceAll(deck, []byte("${1}1.01*"))
			}
		}
		for _, whole := range []bool{false, true} {
			expect(t, Agrees, s, DC, Options{Whole: whole})
			expect(t, Disagrees, s, DC, Options{Whole: whole, Deck: edited(t, deckOf(t, s, DC), "cell0_3_5", 1.01)})
		}
	}
}

func TestAGateThatMeansNothingIsNotRun(t *testing.T) {
	s := sampleOf(t, "device: {levels: 2, g_min: 0.1pS, g_max: 1pS}\n"+
		"crossbar: {r_row: 1mohm, r_col: 1mohm, r_sense: 1G}",
		"study.kind=recall", "patterns={source: random, neurons: 8, count: 1}", "crossbar.r_driver=1G")
	for _, mode := range modes() {
		if r := expect(t, NotRun, s, mode, Options{}); !strings.Contains(r.Reason, "rounding") || r.TilesChecked != 0 {
			t.Errorf("%s: %+v", mode, r)
		}
	}
}

func TestABalancedCueLeavesItsBalanceAlike(t *testing.T) {
	for seed, sets := range [][]string{
		{"patterns.neurons=2"}, {"patterns.neurons=8"}, {}, {"patterns.count=2", "study.noise=30%"},
		{"patterns.count=4"},
	} {
		s := sampleOf(t, "network: {rule: hebb}\npatterns: {source: random, neurons: 16, count: 1}\n"+
			"study: {kind: recall, noise: 50%}", append(sets, fmt.Sprint("seed=", seed))...)
		expect(t, Agrees, s, Continuous, Options{})
	}
}

func TestTheFractalArrayAgrees(t *testing.T) {
	s := sampleOf(t, "network: {rule: fractal}\ndevice: {levels: 8, variation: {relative: 5%}}\n"+
		"crossbar: {r_row: 2, r_col: 3}\nstudy: {kind: forgetting}")
	if r := expect(t, Agrees, s, DC, Options{}); r.TilesChecked != 21 {
		t.Errorf("%d tiles", r.TilesChecked)
	}
}

func TestBothSimulatorsBreakTiesAndFailAlike(t *testing.T) {
	ties, failures := 0, map[Mode]int{}
	for seed := range 4 {
		s := sampleOf(t, "network: {rule: hebb}\ndevice: {levels: 3}\n"+
			"patterns: {source: random, neurons: 9, count: 2}\n"+
			"study: {kind: recall, noise: 35%}", fmt.Sprint("seed=", seed))
		for _, mode := range []Mode{Clocked, Continuous} {
			if mode == Continuous {
				s = sampleOf(t, design, "study.noise=50%", fmt.Sprint("seed=", seed))
			}
			r := expect(t, Agrees, s, mode, Options{})
			if *r.Margin <= s.Chip.Tie() {
				ties++
			}
			if !*r.Recalled {
				failures[mode]++
			}
		}
	}
	if ties == 0 || len(failures) < 2 {
		t.Errorf("only %d runs had ties, and %v failed", ties, failures)
	}
}

func TestOneChangedCellDisagrees(t *testing.T) {
	s := sampleOf(t, design)
	for _, mode := range modes() {
		deck := deckOf(t, s, mode)
		expect(t, Agrees, s, mode, Options{Deck: deck})
		r := expect(t, Disagrees, s, mode, Options{Deck: scaled(t, deck, "cell1_2_3", 0.2)})
		if (mode == DC || mode == Subcircuit) && !strings.Contains(r.Verdict(), "DISAGREES on 1 of 6 tiles") {
			t.Errorf("%s: %s", mode, r.Verdict())
		}
		expect(t, Failed, s, mode, Options{Deck: deck[:len(deck)/2]})
	}
}

func TestAnADCHidesNoWrongCell(t *testing.T) {
	s := sampleOf(t, design, "crossbar.adc_bits=2")
	r := expect(t, Disagrees, s, Clocked, Options{Deck: scaled(t, deckOf(t, s, Clocked), "cell1_2_3", 1.01)})
	if !strings.Contains(r.Reason, "tile 1, output 1 before the ADC") {
		t.Error(r.Reason)
	}
}

func TestTheClockFollowsTheReadTime(t *testing.T) {
	for set, end := range map[string]string{"2.5ns": " 2.5e-09)", "1ms": " 0.001)"} {
		s := sampleOf(t, design, "crossbar.t_read="+set)
		if expect(t, Agrees, s, Clocked, Options{}); !bytes.Contains(deckOf(t, s, Clocked), []byte(end+"\nVclock1")) {
			t.Errorf("no clock has a period of %s", set)
		}
	}
}

func TestALargeLoopIsCheckedStepByStep(t *testing.T) {
	s := sampleOf(t, design, "patterns.neurons=72", "patterns.count=8", "crossbar.tile={rows: 72, cols: 72}")
	r := expect(t, Agrees, s, Clocked, Options{})
	if r.Method != InPieces || r.StepsChecked < 2 || !strings.Contains(r.Verdict(), "Not checked: the amplifiers") {
		t.Errorf("%+v", r)
	}
	expect(t, Disagrees, s, Clocked, Options{Deck: scaled(t, deckOf(t, s, Clocked), "cell1_0_71", 1.01)})
}

func TestAWrongDecisionDisagrees(t *testing.T) {
	s := sampleOf(t, design, "crossbar.adc_bits=5", "crossbar.sense_offset=1uA")
	p, err := s.path()
	if err != nil {
		t.Fatal(err)
	}
	p.states[p.steps()][4] *= -1
	r, err := s.checkReads(t.Context(), Report{Tiles: len(s.Chip.Tiles)}, p, Options{}, nil)
	if err != nil || r.Status != Disagrees || r.Reason != fmt.Sprint("neuron 4 differs after step ", p.steps()) {
		t.Errorf("%s %v", r.Verdict(), err)
	}
}

func TestAUsersCellIsAFinding(t *testing.T) {
	s := sampleOf(t, design, "crossbar={r_row: 0, r_col: 0, r_driver: 0, r_sense: 0, amp_gain: ideal}")
	// Without wires, the currents follow the cells. Cells of the other sign flip every decision.
	for factor, change := range map[string]float64{"1": 0, "1.25": 0.25, "-1": 2} {
		var err error
		text := ".subckt mine te be gs=1\nG1 te be te be {" + factor + "*gs}\n.ends"
		if s.Cell, err = netlist.ParseCellModel(text, "", ""); err != nil {
			t.Fatal(err)
		}
		c := expect(t, Agrees, s, DC, Options{}).Cell
		if math.Abs(c.CurrentChange-change) > 1e-9 || c.Decisions < 10 || c.Flips != int(change/2)*c.Decisions {
			t.Errorf("a factor of %s: %s", factor, c)
		}
	}
}

func TestEveryDeckRunsByHand(t *testing.T) {
	s, dir := sampleOf(t, design), t.TempDir()
	for mode, printed := range map[Mode]string{
		DC: "vs1_0#branch", Subcircuit: "vs1_0#branch", Clocked: "v(state9)", Continuous: "v(field9)",
	} {
		var deck, bench bytes.Buffer
		name := "deck.cir"
		if mode == Subcircuit {
			name = "bench.cir"
		}
		err := errors.Join(s.Write(&deck, mode), s.Bench(&bench, "deck.cir", s.Array))
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "deck.cir"), deck.Bytes(), 0o600),
			os.WriteFile(filepath.Join(dir, "bench.cir"), bench.Bytes(), 0o600))
		cmd := exec.CommandContext(t.Context(), "ngspice", "-b", name)
		cmd.Dir = dir
		out, runErr := cmd.CombinedOutput()
		if err != nil || runErr != nil || !bytes.Contains(out, []byte(printed)) {
			t.Errorf("%s: %v %v\n%.600s", mode, err, runErr, out)
		}
	}
}

func TestABudgetLimitsTheTilesAndTheDecksKept(t *testing.T) {
	s := sampleOf(t, design, "patterns.neurons=32", "crossbar.tile={rows: 16, cols: 16}")
	r := expect(t, Agrees, s, DC, Options{MaxTiles: 3})
	if r.TilesChecked != 3 || r.Tiles != 8 || r.StepsChecked != 0 || len(r.NotChecked) != 2 || len(r.Files) != 0 {
		t.Errorf("%+v", r)
	}
	r = expect(t, Agrees, s, DC, Options{Keep: 1})
	if r.TilesChecked != 8 || r.StepsChecked == 0 || len(r.NotChecked) != 0 || len(r.Files) != 2 {
		t.Fatalf("%s, with %d files", r.Verdict(), len(r.Files))
	}
	// A kept deck can be edited and run again.
	kept := r.Files[0].Data
	expect(t, Agrees, s, DC, Options{Deck: kept})
	cell := regexp.MustCompile(`cell\d+_3_3`).Find(kept)
	if r := expect(t, Disagrees, s, DC, Options{Deck: scaled(t, kept, string(cell), 1.01)}); len(r.Files) != 2 {
		t.Errorf("%d files are kept of the deck that fails", len(r.Files))
	}
}

func TestPowerMatchesNgspicesSources(t *testing.T) {
	for _, sets := range [][]string{
		{},
		{"device.iv={model: sinh, v0: 0.2}"},
		{"crossbar={r_row: 0, r_col: 0, r_driver: 0, r_sense: 0, amp_gain: ideal, r_access: 2k}"},
	} {
		s := sampleOf(t, design, sets...)
		var deck bytes.Buffer
		watts, err := new(crossbar.Solver).Power(s.Chip, s.Inputs.RawMatrix().Data)
		if err = errors.Join(err, s.Write(&deck, DC)); err != nil {
			t.Fatal(err)
		}
		plot, _, err := ngspice.Run(t.Context(), deck.Bytes(), time.Minute)
		if err != nil {
			t.Fatal(err)
		}
		want := 0.0
		for tile, place := range s.Chip.Tiles {
			for i, neuron := range place.Inputs {
				drawn, _ := plot.Vector(netlist.Source(tile, i))
				want += drawn[1] * s.Chip.VRead * s.Inputs.At(1, neuron)
			}
		}
		if !(math.Abs(watts[1]/want-1) < 1e-8) {
			t.Errorf("%v: %g W, and ngspice has %g W", sets, watts[1], want)
		}
	}
}

// BenchmarkAgainstNgspice reports how many times longer ngspice takes. It needs over a minute.
func BenchmarkAgainstNgspice(b *testing.B) {
	const wired = "device: {levels: 8, variation: {relative: 5%}}\ncrossbar: {r_row: 2, r_col: 2}\n" +
		"study: {kind: recall, noise: 10%}\n"
	b.Run("continuous-32", func(b *testing.B) {
		s := sampleOf(b, wired+"patterns: {source: random, neurons: 32, count: 5}")
		theirs := expect(b, Agrees, s, Continuous, Options{}).SpiceSeconds
		for b.Loop() {
			weights := new(crossbar.Solver).Weights(s.Chip)
			if _, err := s.Chip.Continuous().Settle(weights, s.Recall.Cue, nil); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(theirs*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
	})
	b.Run("sinh-64", func(b *testing.B) {
		s := sampleOf(b, wired, "device.iv={model: sinh, v0: 0.3}")
		s.Inputs, s.Recall = mat.NewDense(1, 64, s.Inputs.RawRowView(0)), nil
		theirs, d := expect(b, Agrees, s, DC, Options{MaxTiles: 1, Whole: true}).SpiceSeconds, s.Tile(0)
		for b.Loop() {
			if _, err := new(crossbar.Solver).Read(d.Tile, d.Volts); err != nil {
				b.Fatal(err)
			}
		}
		b.ReportMetric(theirs*float64(b.N)/b.Elapsed().Seconds(), "times-faster")
	})
}
