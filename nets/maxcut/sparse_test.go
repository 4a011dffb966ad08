package maxcut

import (
	"slices"
	"testing"

	"github.com/hopbar/hopbar/internal/kernel"
)

func TestSparseAndDenseUpdatesGiveTheSameAnneal(t *testing.T) {
	g := must(Random(kernel.Rand(1), 100, 0.04, 9))
	sparse, dense := must(Fixed(g.Weights())).(*fixed), must(Fixed(g.Weights())).(*fixed)
	if dense.sparseRows = nil; sparse.sparseRows == nil {
		t.Fatal("a graph of density 4% has no sparse rows")
	}
	annealer := must(NewAnnealer(30))
	for seed := range uint64(5) {
		got := must(annealer.Anneal(sparse, g.TypicalField(), kernel.Rand(seed), nil))
		if !slices.Equal(got, must(annealer.Anneal(dense, g.TypicalField(), kernel.Rand(seed), nil))) {
			t.Errorf("seed %d: the final states differ", seed)
		}
	}
}
