package kernel

import "math"

// The functions of this file, and the ordered products, are reproducible: they give the same bits on every processor.
// Their sums have one order, and no product is fused with a sum unless it is exact. In Go, only a conversion such as
// float64(x*y) prevents that fusion, which the compiler performs on arm64 and with GOAMD64=v3.

// Dot returns Σ x[i]·y[i]. It is reproducible.
func (isa ISA) Dot(x, y []float64) (sum float64) {
	y = y[:len(x)]
	n := len(x) &^ 7
	switch {
	case n == 0:
	case isa == Portable:
		sum = dotPortable(x[:n], y[:n])
	default:
		sum = isa.dot(n, &x[0], &y[0])
	}
	for i := n; i < len(x); i++ {
		sum += float64(x[i] * y[i])
	}
	return sum
}

// dotPortable keeps the 32 partial sums of the vector kernels. The length of x is a multiple of 8.
func dotPortable(x, y []float64) float64 {
	var sums [32]float64
	unrolled := len(x) &^ 31
	for i := 0; i < len(x); i += 8 {
		s, a, b := (*[8]float64)(sums[:]), (*[8]float64)(x[i:]), (*[8]float64)(y[i:])
		if i < unrolled {
			s = (*[8]float64)(sums[i&31:])
		}
		s[0], s[1] = s[0]+float64(a[0]*b[0]), s[1]+float64(a[1]*b[1])
		s[2], s[3] = s[2]+float64(a[2]*b[2]), s[3]+float64(a[3]*b[3])
		s[4], s[5] = s[4]+float64(a[4]*b[4]), s[5]+float64(a[5]*b[5])
		s[6], s[7] = s[6]+float64(a[6]*b[6]), s[7]+float64(a[7]*b[7])
	}
	for i := range 8 {
		sums[i] = (sums[i] + sums[i+16]) + (sums[i+8] + sums[i+24])
	}
	return ((sums[0] + sums[4]) + (sums[2] + sums[6])) + ((sums[1] + sums[5]) + (sums[3] + sums[7]))
}

// Axpy does y += a·x. It is reproducible.
func (isa ISA) Axpy(a float64, x, y []float64) {
	y = y[:len(x)]
	n := isa.whole(len(x))
	if n > 0 {
		isa.axpy(n, a, &x[0], &y[0])
	}
	for i := n; i < len(x); i++ {
		y[i] += float64(a * x[i])
	}
}

// shortenMantissas rounds each value to 26 significant bits, so that the product of any two is exact.
func (isa ISA) shortenMantissas(m *Matrix) {
	const half, mask = 1 << 26, math.MaxUint64 &^ (1<<27 - 1)
	if m.Stride == m.Cols {
		m = new(Shape(1, m.Rows*m.Cols, m.Data))
	}
	for r := 0; r < m.Rows && m.Cols > 0; r++ {
		row, n := m.Row(r), isa.whole(m.Cols)
		if n > 0 {
			isa.shorten(n, &row[0], half, mask)
		}
		for i := n; i < len(row); i++ {
			row[i] = math.Float64frombits((math.Float64bits(row[i]) + half) & mask)
		}
	}
}

// SumInOrder adds the values from the first to the last. The order of gonum's Sum depends on the processor.
func SumInOrder(x []float64) (sum float64) {
	for _, v := range x {
		sum += v
	}
	return sum
}

// An AdamStep holds the coefficients of one step of the optimiser of Kingma and Ba.
type AdamStep struct {
	Rate                     float64
	MeanWeight, SquareWeight float64 // of the new gradient in each moving average: 1 − β₁ and 1 − β₂
	Epsilon                  float64
}

// Adam updates the gradient's moving mean and mean square, and subtracts Rate·sizes[i]·mean[i]/(√square[i] + Epsilon)
// from each value. It is reproducible.
func (isa ISA) Adam(s *AdamStep, values, sizes, gradient, mean, square []float64) {
	count := len(gradient)
	values, sizes, mean, square = values[:count], sizes[:count], mean[:count], square[:count]
	n := isa.whole(count)
	if n > 0 {
		isa.adam(n, &values[0], &sizes[0], &gradient[0], &mean[0], &square[0], &s.Rate)
	}
	for i := n; i < count; i++ {
		g := gradient[i]
		mean[i] += float64(s.MeanWeight * (g - mean[i]))
		square[i] += float64(s.SquareWeight * (float64(g*g) - square[i]))
		values[i] -= mean[i] * sizes[i] * s.Rate / (math.Sqrt(square[i]) + s.Epsilon)
	}
}

// Exp replaces each value by its exponential. It is reproducible.
func (isa ISA) Exp(x []float64) { isa.expWithOffset(x, 0) }

// Expm1 replaces each value v by exp(v) − 1, without loss of digits near zero. It is reproducible.
func (isa ISA) Expm1(x []float64) { isa.expWithOffset(x, 1) }

// expWithOffset splits each value into k·ln 2 + r, and sums the Taylor series of exp(r) − 1.
func (isa ISA) expWithOffset(x []float64, offset float64) {
	const rounder, ln2High = 0x1.8p52, 0x1.62e42feep-1
	n := isa.whole(len(x))
	if n > 0 {
		isa.exponential(n, &x[0], offset)
	}
	for i := n; i < len(x); i++ {
		r := max(-MaxSinh, min(x[i], MaxSinh))
		shifted := rounder + float64(math.Log2E*r)
		k := shifted - rounder
		r = r - float64(ln2High*k) - float64((math.Ln2-ln2High)*k)
		square, even, odd := r*r, 1.0/479001600, 1.0/6227020800
		for _, c := range [...][2]float64{
			{1.0 / 3628800, 1.0 / 39916800}, {1.0 / 40320, 1.0 / 362880}, {1.0 / 720, 1.0 / 5040},
			{1.0 / 24, 1.0 / 120}, {1.0 / 2, 1.0 / 6}, {0, 1},
		} {
			even, odd = float64(even*square)+c[0], float64(odd*square)+c[1]
		}
		power := math.Float64frombits(math.Float64bits(shifted)<<52 + math.Float64bits(1))
		x[i] = power - offset + float64(power*(even+float64(r*odd)))
	}
}

// Snap rounds x to a multiple of 2⁻²⁴. It makes a value of order 1 reproducible whose last digits depend on the
// processor: an error of 1e-15 changes one result in 10⁸. The threshold between two multiples is not their midpoint,
// where a value with few binary digits could lie exactly.
func Snap(x float64) float64 {
	const steps, threshold = 1 << 24, 0.5 + math.Sqrt2/64
	return float64(math.Trunc(float64(x*steps)+math.Copysign(1-threshold, x))/steps) + 0 // never −0
}

// SnapAll applies Snap to each value.
func SnapAll(x []float64) {
	for i, v := range x {
		x[i] = Snap(v)
	}
}
