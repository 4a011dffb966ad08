package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A fold is one result of a reduction.
type fold struct {
	take func(offset int, partial VecVirtual)
	join func(...Op)
}

// reduction emits a loop over whole vectors with four independent partial results for each fold.
func (t target) reduction(pointers []Register, folds ...fold) {
	n, partial := arg("n"), make([][4]VecVirtual, len(folds))
	each := func(do func(f fold, p *[4]VecVirtual)) {
		for k, f := range folds {
			do(f, &partial[k])
		}
	}
	each(func(_ fold, p *[4]VecVirtual) { *p = [4]VecVirtual{t.zero(), t.zero(), t.zero(), t.zero()} })
	repeat("four", n, 4*t.lanes, func() {
		for i := range 4 {
			each(func(f fold, p *[4]VecVirtual) { f.take(i*t.width(), p[i]) })
		}
		advance(4*t.width(), pointers...)
	})
	repeat("one", n, t.lanes, func() {
		each(func(f fold, p *[4]VecVirtual) { f.take(0, p[0]) })
		advance(t.width(), pointers...)
	})
	var results []Register
	each(func(f fold, p *[4]VecVirtual) {
		f.join(p[1], p[0], p[0])
		f.join(p[3], p[2], p[2])
		f.join(p[2], p[0], p[0])
		results = append(results, t.fold(p[0], f.join))
	})
	leave(results...)
}

func (t target) survey() {
	t.function("survey", "func(n int, x *float64) (low, high, sum float64)")
	x := arg("x")
	by := func(op func(...Op)) fold {
		return fold{func(offset int, partial VecVirtual) { op(at(x, offset), partial, partial) }, op}
	}
	t.reduction([]Register{x}, by(VMINPD), by(VMAXPD), by(VADDPD))
}

func (t target) fill() {
	t.function("fill", "func(n int, x *float64, value float64)")
	x, value := arg("x"), t.broadcast(argAt("value"))
	t.alongRow(strideArg("n"), func(j Register) { VMOVUPD(value, indexed(x, j, 1)) })
	leave()
}

func (t target) mul() {
	t.function("mul", "func(n int, dst, x, y *float64)")
	dst, x, y := arg("dst"), arg("x"), arg("y")
	t.alongRow(strideArg("n"), func(j Register) {
		v := t.load(indexed(x, j, 1))
		VMULPD(indexed(y, j, 1), v, v)
		VMOVUPD(v, indexed(dst, j, 1))
	})
	leave()
}

func (t target) divide() {
	t.function("divide", "func(n int, x, y *float64, a, b float64)")
	x, y, a, b := arg("x"), arg("y"), t.broadcast(argAt("a")), t.broadcast(argAt("b"))
	t.alongRow(strideArg("n"), func(j Register) {
		v := t.load(indexed(y, j, 1))
		VFMADD213PD(a, b, v)
		VDIVPD(v, t.load(indexed(x, j, 1)), v)
		VMOVUPD(v, indexed(x, j, 1))
	})
	leave()
}

// Places in the table of sinhConstants.
const (
	log2E = iota
	ln2High
	ln2Low
	rounder
	half
	factorials // 1/0!, 1/1!, …
)

// taylorTerms leaves a remainder under 1e-17 for arguments up to ln(2)/2.
const taylorTerms = 14

func sinhConstants() Mem {
	const high = 0x1.62e42feep-1 // few enough bits that k·high is exact
	values := []float64{math.Log2E, high, math.Ln2 - high, 0x1.8p52, 0.5}
	factorial := 1.0
	for n := range taylorTerms {
		factorial *= float64(max(n, 1))
		values = append(values, 1/factorial)
	}
	table := GLOBL("sinhTable", RODATA|NOPTR)
	for i, v := range values {
		DATA(8*i, U64(math.Float64bits(v)))
	}
	return table
}

// sinhCosh splits x into k·ln 2 + r and uses the addition formulas, which need
// no division and lose no digits near zero.
func (t target) sinhCosh(table Mem) {
	t.function("sinhCosh", "func(n int, sinh, cosh, x *float64, scale, low, high float64)")
	constant := func(i int) VecVirtual { return t.broadcast(table.Offset(8 * i)) }
	sinh, cosh, x := arg("sinh"), arg("cosh"), arg("x")
	scale, low, high := t.broadcast(argAt("scale")), t.broadcast(argAt("low")), t.broadcast(argAt("high"))
	t.alongRow(strideArg("n"), func(j Register) {
		r, shifted, k := t.vec(), constant(rounder), t.vec()
		VMULPD(indexed(x, j, 1), scale, r)
		VMAXPD(r, low, r) // in this order, a NaN stays
		VMINPD(r, high, r)
		VFMADD231PD(constant(log2E), r, shifted) // k sits in the low bits
		VSUBPD(constant(rounder), shifted, k)
		VFNMADD231PD(constant(ln2High), k, r)
		VFNMADD231PD(constant(ln2Low), k, r)
		square := t.vec()
		VMULPD(r, r, square)
		even, odd := constant(factorials+taylorTerms-2), constant(factorials+taylorTerms-1)
		for n := taylorTerms - 4; n >= 0; n -= 2 {
			VFMADD213PD(constant(factorials+n), square, even)
			VFMADD213PD(constant(factorials+n+1), square, odd)
		}
		VMULPD(r, odd, odd)

		up, down, sinhK, coshK := t.vec(), t.vec(), t.vec(), t.vec()
		VPSLLQ(U8(52), shifted, shifted)
		VPADDQ(shifted, constant(half), up)   // 2^k / 2
		VPSUBQ(shifted, constant(half), down) // 2^-k / 2
		VSUBPD(down, up, sinhK)
		VADDPD(down, up, coshK)
		combine := func(a, b VecVirtual, dst Register) {
			v := t.vec()
			VMULPD(odd, a, v)
			VFMADD231PD(even, b, v)
			VMOVUPD(v, indexed(dst, j, 1))
		}
		combine(coshK, sinhK, sinh)
		combine(sinhK, coshK, cosh)
	})
	leave()
}
