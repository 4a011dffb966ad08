package kernel

import "math"

// Fill sets all of x to one value.
func (isa ISA) Fill(x []float64, value float64) {
	n := isa.whole(len(x))
	if n > 0 {
		isa.fill(n, &x[0], value)
	}
	for i := n; i < len(x); i++ {
		x[i] = value
	}
}

// Zero clears x. The built-in clear uses string instructions, which some processors run at a fraction of Fill's speed.
func (isa ISA) Zero(x []float64) {
	if isa == Portable {
		clear(x)
	} else {
		isa.Fill(x, 0)
	}
}

// Mul does dst[i] = x[i]·y[i].
func (isa ISA) Mul(dst, x, y []float64) {
	dst, y = dst[:len(x)], y[:len(x)]
	n := isa.whole(len(x))
	if n > 0 {
		isa.mul(n, &dst[0], &x[0], &y[0])
	}
	for i := n; i < len(x); i++ {
		dst[i] = x[i] * y[i]
	}
}

// Divide does x[i] /= a + b·y[i].
func (isa ISA) Divide(x, y []float64, a, b float64) {
	y = y[:len(x)]
	n := isa.whole(len(x))
	if n > 0 {
		isa.divide(n, &x[0], &y[0], a, b)
	}
	for i := n; i < len(x); i++ {
		x[i] /= a + b*y[i]
	}
}

// Survey returns the least and the greatest of x and zero, and the sum of x. Only the sum shows a NaN.
func (isa ISA) Survey(x []float64) (low, high, sum float64) {
	n := isa.whole(len(x))
	if n > 0 {
		low, high, sum = isa.survey(n, &x[0])
	}
	for _, v := range x[n:] {
		if sum += v; v < low {
			low = v
		} else if v > high {
			high = v
		}
	}
	return low, high, sum
}

// MaxAbs returns the largest magnitude in x, which holds no NaN, or 0 if it is empty.
func (isa ISA) MaxAbs(x []float64) float64 {
	low, high, _ := isa.Survey(x)
	return max(-low, high)
}

// MaxSinh is the magnitude at which the arguments of SinhCosh and Exp are cut off.
const MaxSinh = 700

// SinhCosh fills sinh and cosh with those functions of scale·x. Either may be x itself.
func (isa ISA) SinhCosh(sinh, cosh, x []float64, scale float64) {
	sinh, cosh = sinh[:len(x)], cosh[:len(x)]
	n := isa.whole(len(x))
	if n > 0 {
		isa.sinhCosh(n, &sinh[0], &cosh[0], &x[0], scale)
	}
	for i := n; i < len(x); i++ {
		v := scale * x[i]
		grown := math.Expm1(min(math.Abs(v), MaxSinh))
		shrunk := grown / (grown + 1)
		sinh[i], cosh[i] = math.Copysign((grown+shrunk)/2, v), 1+grown*shrunk/2
	}
}
