package search

import (
	"math"
	"testing"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
)

// point has two made-up keys, "row" and "bits".
func point(kind spec.Kind, ranges ...spec.Range) spec.Point {
	base := spec.Design{Seed: 1, Study: spec.Study{Kind: kind, Ranges: ranges}}
	base.Array.ADCBits = 12
	return spec.Point{Design: &base, With: func(changes ...spec.Param) (*spec.Design, error) {
		d := base
		for _, c := range changes {
			switch c.Key {
			case "row":
				d.Array.Wires.Row = c.Number
			case "bits":
				d.Array.ADCBits = int(c.Number)
			case "seed":
				d.Seed = int(c.Number)
			}
		}
		return &d, nil
	}}
}

func find(t *testing.T, p spec.Point, passes func(*spec.Design) bool) Course {
	t.Helper()
	c, err := For(p).Find(func(r Request, _ Stop) (Probe, error) {
		if passes(r.Design) {
			return Probe{At: r.At, Verdict: result.Passes}, nil
		}
		return Probe{At: r.At, Verdict: result.Fails}, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestALimitIsFoundFromEitherEnd(t *testing.T) {
	for _, r := range []spec.Range{{Key: "row", Easy: 0, Hard: 1000}, {Key: "row", Easy: 1000, Hard: 0.1}} {
		c := find(t, point(spec.Limit, r), func(d *spec.Design) bool { return d.Array.Wires.Row <= 37.3 })
		if !c.Found || c.At > 37.3 || c.At < 0.99*37.3 {
			t.Errorf("%+v gives %v", r, c.At)
		}
	}
}

func TestALimitKeepsToTheOnlyValues(t *testing.T) {
	r := spec.Range{Key: "row", Easy: 1, Hard: 1e5, Only: []float64{1, 10, 100, 1e3, 1e5}}
	for edge, want := range map[float64]float64{5: 1, 99: 10, 5e4: 1e3, 1e6: 1e5} {
		c := find(t, point(spec.Limit, r), func(d *spec.Design) bool { return d.Array.Wires.Row <= edge })
		if c.At != want {
			t.Errorf("up to %v gives %v", edge, c.At)
		}
	}
}

// Each key alone may use the whole of a budget, so together they may each go half of the way. The chips that
// confirm the corner have a tenth less to give.
func TestASheetSharesOutABudgetAndIsConfirmedOnOtherChips(t *testing.T) {
	used := func(d *spec.Design) float64 { return d.Array.Wires.Row/20 + float64(12-d.Array.ADCBits)/8 }
	p := point(spec.Sheet, spec.Range{Key: "row", Hard: 100}, spec.Range{Key: "bits", Easy: 12, Hard: 2, Whole: true})
	c := find(t, p, func(d *spec.Design) bool { return used(d) <= 1 && (d.Seed == 1 || used(d) <= 0.9) })
	row, bits := c.Sheet[0], c.Sheet[1]
	if math.Abs(*row.Alone-19.8) > 0.2 || *bits.Alone != 4 {
		t.Errorf("alone, the limits are %v and %v", *row.Alone, *bits.Alone)
	}
	corner, err := For(p).Answer(c)
	if err != nil || corner.Seed == 1 || used(corner.Design) > 0.9 || c.At < 0.44 || c.At >= 0.5 {
		t.Errorf("the corner is at %v with seed %d, and uses %v: %v", c.At, corner.Seed, used(corner.Design), err)
	}
	if *bits.Together != math.Ceil(12-8*c.At) || math.Abs(*row.Together / *row.Alone - c.At) > 1e-3 {
		t.Errorf("at %v, together they are %v and %v", c.At, *row.Together, *bits.Together)
	}
}

func TestANominalDesignThatFailsHasNoSheet(t *testing.T) {
	c := find(t, point(spec.Sheet, spec.Range{Key: "row", Hard: 100}), func(*spec.Design) bool { return false })
	if c.Found || len(c.Curve) != 1 || c.Sheet[0].Alone != nil || c.Sheet[0].Together != nil {
		t.Errorf("got %+v", c)
	}
}

// findLevels runs a size study in which each count gets the probe that score returns.
func findLevels(t *testing.T, score func(levelCount int) Probe) (c Course, designCount int) {
	t.Helper()
	p := point(spec.Size)
	p.Study.MaxLevels, p.Array.CellsPerWeight = 256, 1
	c, err := For(p).Find(func(r Request, _ Stop) (Probe, error) {
		probe := score(r.Device.Count)
		probe.At, designCount = r.At, designCount+1
		return probe, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return c, designCount
}

func TestAnUnprovenSizeEndsNearItsEstimate(t *testing.T) {
	for _, provenFrom := range []int{20, 1000} {
		c, designCount := findLevels(t, func(levelCount int) Probe {
			switch {
			case levelCount < 4:
				return Probe{Verdict: result.Fails}
			case levelCount >= provenFrom:
				return Probe{Verdict: result.Passes}
			}
			// Four levels are exactly on the goal, so no row count proves them.
			needs := Requirements{Unproven: true, NeedsRows: true, RowsNeeded: 500 * min(levelCount-4, 1)}
			return Probe{Verdict: result.Undecided, Requirements: needs}
		})
		isProven := provenFrom <= 256
		if c.Estimate == nil || *c.Estimate != 4 || c.Needs.RowsNeeded != 500 || c.Found != isProven ||
			isProven && c.At != 20 || !isProven && (c.At != 4 || designCount > 10) {
			t.Errorf("with a proof from %d levels, %d designs give %+v", provenFrom, designCount, c)
		}
	}
}
