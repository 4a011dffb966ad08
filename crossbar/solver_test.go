package crossbar

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/circuittest"
	"github.com/hopbar/hopbar/internal/iterative"
	"github.com/hopbar/hopbar/internal/kernel"
)

// byEachMethod solves the reads by iteration, by reduction and as Read chooses.
func byEachMethod(t *testing.T, s *Solver, tile Tile, volts *mat.Dense) map[string]*mat.Dense {
	t.Helper()
	chosen, err := s.Read(tile, volts)
	if err != nil {
		t.Fatal(err)
	}
	iterated := mat.DenseCopyOf(chosen)
	iterated.Zero()
	if err := s.iterate(view(iterated), tile, view(volts), iterative.MaxSteps); err != nil {
		t.Fatal(err)
	}
	transfer, err := s.Transfer(tile)
	if err != nil {
		t.Fatal(err)
	}
	var reduced mat.Dense
	reduced.Mul(volts, transfer)
	return map[string]*mat.Dense{"iteration": iterated, "reduction": &reduced, "Read": chosen}
}

func expectCurrents(t *testing.T, what string, tile Tile, volts, got, want *mat.Dense) {
	t.Helper()
	for r := range volts.RawMatrix().Rows {
		if e, col := tile.ReadError(volts.RawRowView(r), got.RawRowView(r), want.RawRowView(r)); e > 1e-9 {
			rows, cols := tile.G.Dims()
			t.Fatalf("%s, %d × %d, %+v, %+v: error %g in column %d", what, rows, cols, tile.Wires, tile.IV, e, col)
		}
	}
}

func randomTile(rng *rand.Rand, rows, cols int) Tile {
	r := circuittest.Resistances(rng)
	return Tile{G: circuittest.Cells(rng, rows, cols), Wires: Wires{r[0], r[1], r[2], r[3], r[4]}}
}

// The currents are those that ngspice and SciPy agree on.
func TestKnownCurrents(t *testing.T) {
	g := mat.NewDense(2, 3, []float64{1e-3, 2e-4, 5e-4, 1e-4, 8e-4, 2.5e-4})
	volts := mat.NewDense(1, 2, []float64{0.2, -0.1})
	for wires, want := range map[Wires][]float64{
		{Row: 2, Col: 5}:                        {1.87333140220828e-4, -3.96810191879949e-5, 7.40229085417570e-5},
		{Row: 2, Col: 5, Driver: 50, Sense: 30}: {1.67379345330344e-4, -3.72859297398487e-5, 6.63580461286796e-5},
	} {
		tile := Tile{G: g, Wires: wires}
		for method, got := range byEachMethod(t, new(Solver), tile, volts) {
			expectCurrents(t, method, tile, volts, got, mat.NewDense(1, 3, want))
		}
	}
}

func TestMethodsAgreeAroundEveryBlockEdge(t *testing.T) {
	t.Parallel()
	rng, sizes := kernel.Rand(2), []int{1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 33, 40, 63, 64, 65, 100, 129, 200, 333}
	var reused Solver
	for trial := range 300 {
		reused.Jobs = trial % 4
		tile := randomTile(rng, sizes[rng.IntN(len(sizes))], sizes[rng.IntN(len(sizes))])
		volts := circuittest.Volts(rng, 1+rng.IntN(3), tile.G.RawMatrix().Rows, 0.2)
		currents := byEachMethod(t, &reused, tile, volts)
		for method, got := range currents {
			expectCurrents(t, method, tile, volts, got, currents["reduction"])
		}
		if alone := byEachMethod(t, new(Solver), tile, volts); !mat.Equal(alone["reduction"], currents["reduction"]) {
			t.Fatalf("%d jobs change the digits", reused.Jobs)
		}
	}
}

func TestTheLargestTileReducesAsItIterates(t *testing.T) {
	t.Parallel()
	tile, volts := benchTile(MaxTileSide), circuittest.Volts(kernel.Rand(1), 1, MaxTileSide, 0.2)
	tile.Wires = Wires{Row: 0.02, Col: 0.03}
	currents := byEachMethod(t, &Solver{Jobs: 2}, tile, volts)
	expectCurrents(t, "reduction", tile, volts, currents["reduction"], currents["iteration"])
}

// With perfect lines and one sense resistor, each column is a single node.
func TestHeavySenseMatchesItsClosedForm(t *testing.T) {
	rng := kernel.Rand(3)
	for _, sense := range []float64{1, 1e4, 1e9, 1e15} {
		tile, volts := Tile{
			G:     circuittest.Cells(rng, 37, 21),
			Wires: Wires{Sense: sense},
		}, circuittest.Volts(
			rng,
			1,
			37,
			1,
		)
		got, err := new(Solver).Read(tile, volts)
		if err != nil {
			t.Fatal(err)
		}
		want := make([]float64, 21)
		for j := range want {
			column := mat.Col(nil, j, tile.G)
			want[j] = floats.Dot(column, volts.RawRowView(0)) / (1 + sense*floats.Sum(column))
		}
		if e := floats.Distance(got.RawRowView(0), want, math.Inf(1)) / floats.Norm(want, math.Inf(1)); !(e < 1e-9) {
			t.Errorf("%g Ω: error %g", sense, e)
		}
	}
}

// Every cell obeys its own law between the node voltages that its neighbours' currents give.
func TestNodesObeyEachCell(t *testing.T) {
	rng := kernel.Rand(4)
	var s Solver
	for trial := range 400 {
		tile := randomTile(rng, 1+rng.IntN(40), 1+rng.IntN(40))
		tile.IV = circuittest.Sinh([]float64{0, 0.1, 0.2, 0.43, 3}[trial%5])
		rows, cols := tile.G.Dims()
		peak := []float64{0.01, 0.2, 1, 2}[trial%4]
		volts := circuittest.Volts(rng, 1, rows, peak)
		nodes, err := s.Nodes(tile, volts.RawRowView(0))
		if err != nil {
			t.Fatalf("%+v, %+v, %g V: %v", tile.Wires, tile.IV, peak, err)
		}
		for i := range rows {
			for j := range cols {
				current, g := nodes.CellCurrents.At(i, j), tile.G.At(i, j)
				if g == 0 {
					continue
				}
				across := current / g
				if tile.IV != nil {
					across = v0Of(tile) * math.Asinh(across/v0Of(tile))
				}
				if miss := nodes.RowVolts.At(
					i,
					j,
				) - nodes.ColVolts.At(
					i,
					j,
				) - tile.Wires.Access*current - across; !(math.Abs(miss) < 1e-7*peak) {
					t.Fatalf("%+v, %+v, %g V: cell %d, %d is off by %g V", tile.Wires, tile.IV, peak, i, j, miss)
				}
			}
		}
		currents, err := s.Read(tile, volts)
		if err != nil {
			t.Fatal(err)
		}
		expectCurrents(t, "Nodes", tile, volts, mat.NewDense(1, cols, nodes.Currents), currents)
	}
}

func TestNonlinearTendsToLinear(t *testing.T) {
	rng := kernel.Rand(5)
	tile, volts := Tile{
		G:     circuittest.Cells(rng, 30, 30),
		Wires: Wires{2, 3, 10, 20, 500},
	}, circuittest.Volts(
		rng,
		1,
		30,
		0.2,
	)
	linear := byEachMethod(t, new(Solver), tile, volts)["reduction"]
	for _, v0 := range []float64{1, 10, 100, 1000} {
		tile.IV = circuittest.Sinh(v0)
		got, err := new(Solver).Read(tile, volts)
		if err != nil {
			t.Fatal(err)
		}
		// sinh(x)/x − 1 is x²/6.
		e, _ := tile.ReadError(volts.RawRowView(0), got.RawRowView(0), linear.RawRowView(0))
		if ratio := e / (0.2 * 0.2 / (v0 * v0) / 6); ratio < 0.2 || ratio > 1.5 {
			t.Errorf("%+v: differs from linear by %g", v0, e)
		}
	}
}

func TestNonlinearCellsWithoutWiresFollowTheirLaw(t *testing.T) {
	rng := kernel.Rand(6)
	for _, v0 := range []float64{0.002, 0.05, 0.43, 1e3} {
		tile, volts := Tile{
			G:  circuittest.Cells(rng, 13, 9),
			IV: circuittest.Sinh(v0),
		}, circuittest.Volts(
			rng,
			3,
			13,
			0.2,
		)
		got, err := new(Solver).Read(tile, volts)
		if err != nil {
			t.Fatal(err)
		}
		var want mat.Dense
		volts.Apply(func(_, _ int, v float64) float64 { return v0 * math.Sinh(v/v0) }, volts)
		want.Mul(volts, tile.G)
		expectCurrents(t, "Read", tile, volts, got, &want)
	}
}

func TestOverflowingCellsAreAnErrorWithTheResidual(t *testing.T) {
	tile := Tile{G: mat.NewDense(1, 1, []float64{1e-4}), IV: circuittest.Sinh(1e-3)}
	_, err := new(Solver).Read(tile, mat.NewDense(1, 1, []float64{5}))
	if _, ok := errors.AsType[*ConvergenceError](err); !ok || !strings.Contains(err.Error(), "residual") {
		t.Fatalf("got %v", err)
	}
}

func TestBadCircuitsAreRefused(t *testing.T) {
	one := func(v float64) *mat.Dense { return mat.NewDense(1, 1, []float64{v}) }
	for cause, c := range map[string]struct {
		tile  Tile
		volts *mat.Dense
	}{
		"no cells":         {Tile{}, one(1)},
		"row 1, column 1":  {Tile{G: one(-1)}, one(1)},
		"NaN S":            {Tile{G: one(math.NaN())}, one(1)},
		"sense resistance": {Tile{G: one(1), Wires: Wires{Sense: -1}}, one(1)},
		"sinh":             {Tile{G: one(1), IV: circuittest.Sinh(-1)}, one(1)},
		"no reads":         {Tile{G: one(1)}, nil},
		"2 voltages":       {Tile{G: one(1)}, mat.NewDense(1, 2, nil)},
		"+Inf V":           {Tile{G: one(1)}, one(math.Inf(1))},
		"the limit":        {Tile{G: mat.NewDense(1, MaxTileSide+1, nil)}, one(1)},
	} {
		if _, err := new(Solver).Read(c.tile, c.volts); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s: got %v", cause, err)
		}
	}
}

func TestABadCellIsFoundWhereverItLies(t *testing.T) {
	const rows, cols = 3, 37
	for k := range rows * cols {
		// A view, beside values that are not the tile's.
		whole := mat.NewDense(rows, cols+k%2, slices.Repeat([]float64{-1}, rows*(cols+k%2)))
		g := whole.Slice(0, rows, 0, cols).(*mat.Dense)
		g.Apply(func(int, int, float64) float64 { return 1e-4 }, g)
		if err := (Tile{G: g}).Validate(); err != nil {
			t.Fatal(err)
		}
		g.Set(k/cols, k%cols, []float64{math.NaN(), -1e-300, math.Inf(1), math.Inf(-1), 1e19}[k%5])
		want := fmt.Sprintf("row %d, column %d ", k/cols+1, k%cols+1)
		if err := (Tile{G: g}).Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func TestReadErrorFailsWhatIsNotFinite(t *testing.T) {
	tile := Tile{G: mat.NewDense(1, 2, []float64{1, 1})}
	if e, col := tile.ReadError(
		[]float64{1},
		[]float64{1, math.NaN()},
		[]float64{1, 1},
	); !math.IsInf(e, 1) ||
		col != 1 {
		t.Errorf("got %g in column %d", e, col)
	}
}

func benchTile(n int) Tile {
	rng, tile := kernel.Rand(1), Tile{G: mat.NewDense(n, n, nil), Wires: Wires{Row: 2, Col: 2}}
	tile.G.Apply(func(int, int, float64) float64 { return 1e-6 + 99e-6*rng.Float64() }, tile.G)
	return tile
}

func BenchmarkRead(b *testing.B) {
	run := func(name string, n, reads int, ohms float64, law device.IV) {
		b.Run(fmt.Sprintf("%s/%d", name, n), func(b *testing.B) {
			tile, volts := benchTile(n), circuittest.Volts(kernel.Rand(2), reads, n, 0.2)
			tile.IV, tile.Wires = law, Wires{Row: ohms, Col: ohms}
			var s Solver
			for b.Loop() {
				must(s.Read(tile, volts))
			}
		})
	}
	for _, n := range []int{64, 128, 256, 512, 1024, 2048} {
		run("one", n, 1, 2, nil)
		run("one-20ohm", n, 1, 20, nil)
	}
	for _, n := range []int{64, 128, 256, 512, 1024} {
		run("many", n, n, 2, nil)
	}
	for _, n := range []int{64, 512} {
		run("sinh", n, 1, 2, device.Sinh{V0: 0.43})
		run("table", n, 1, 2, bentTable())
	}
}

func BenchmarkNodes(b *testing.B) {
	for _, n := range []int{64, 1024} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			tile, volts := benchTile(n), circuittest.Volts(kernel.Rand(2), 1, n, 0.2)
			var s Solver
			for b.Loop() {
				must(s.Nodes(tile, volts.RawRowView(0)))
			}
		})
	}
}

// v0Of is the voltage scale of sinh cells, or zero.
func v0Of(t Tile) float64 {
	law, _ := t.IV.(device.Sinh)
	return law.V0
}
