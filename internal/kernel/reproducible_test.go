package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats/scalar"
)

func TestOrderedProductsAddExactTermsInOrder(t *testing.T) {
	shorten := func(x float64) float64 {
		mantissa, exponent := math.Frexp(x)
		return math.Ldexp(math.Round(mantissa*(1<<26)), exponent-26)
	}
	eachISA(t, func(t *testing.T, isa ISA, rng *rand.Rand) {
		size := func() int { return []int{1, 2, 3, 4, 7, 8, 13, 16, 24, 33, 50, 161, 300}[rng.IntN(13)] }
		for trial := range 60 {
			m, n, k := size(), size(), size()
			a, _ := padded(rng, m, k)
			b, _ := padded(rng, k, n)
			c, expected := padded(rng, m, n)
			transposed, _ := padded(rng, k, m)
			for i := range m {
				for step, x := range a.Row(i) {
					transposed.Row(step)[i], x = x, shorten(x)
					for j, y := range b.Row(step) {
						expected.RawRowView(i)[j] += float64(x * shorten(y))
					}
				}
			}
			if trial%2 == 0 {
				isa.OrderedMulAdd(c, a, b)
			} else {
				isa.OrderedMulAddT(c, transposed, b)
			}
			if !slices.Equal(c.Data, expected.RawMatrix().Data) {
				t.Fatalf("trial %d, of %d × %d × %d, differs", trial, m, n, k)
			}
		}
	})
}

func TestReproducibleKernelsGiveThePortableBits(t *testing.T) {
	compute := func(isa ISA, n int) []float64 {
		rng := Rand(uint64(n))
		x, y, mean, square := random(rng, n), random(rng, n), random(rng, n), make([]float64, n)
		isa.Axpy(30*isa.Dot(x, y), x, y)
		exp, expm1 := slices.Clone(y), slices.Clone(y)
		isa.Exp(exp)
		isa.Expm1(expm1)
		isa.Adam(&AdamStep{0.1, 0.3, 0.01, 1e-8}, x, exp, y, mean, square)
		return slices.Concat(x, y, mean, square, exp, expm1)
	}
	eachISA(t, func(t *testing.T, isa ISA, _ *rand.Rand) {
		for n := range 200 {
			if !slices.Equal(compute(isa, n), compute(Portable, n)) {
				t.Fatalf("vectors of %d values differ", n)
			}
		}
	})
}

func TestExpm1KeepsItsDigits(t *testing.T) {
	for x := 1e-20; x < MaxSinh; x *= 1.1 {
		got := []float64{x, -x}
		if Best().Expm1(got); !scalar.EqualWithinRel(got[0], math.Expm1(x), 1e-15) ||
			!scalar.EqualWithinRel(got[1], math.Expm1(-x), 1e-15) {
			t.Fatalf("±%g gives %v", x, got)
		}
	}
}

func TestSnapHidesLastDigitsAtMidpoints(t *testing.T) {
	for k := -1000.0; k <= 1000; k++ {
		x := 1 + math.Ldexp(k, -25)
		if Snap(x-1e-15) != Snap(x+1e-15) || Snap(-x) != -Snap(x) || math.Abs(Snap(x)-x) > 0x1p-24 {
			t.Fatalf("%v gives %v", x, Snap(x))
		}
	}
}
