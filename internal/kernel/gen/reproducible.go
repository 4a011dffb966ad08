package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The kernels of this file fuse no product with a sum, so they give the same bits as their portable twins.

// addProduct emits sum += x·y with two roundings.
func (t target) addProduct(x, y Op, sum VecVirtual) {
	product := t.vec()
	VMULPD(x, y, product)
	VADDPD(product, sum, sum)
}

// dot keeps four partial sums of eight lanes each, whatever the vector width.
func (t target) dot() {
	const blockSize = 8
	t.function("dot", "func(n int, x, y *float64) float64")
	n, x, y, perBlock := arg("n"), arg("x"), arg("y"), blockSize/t.lanes
	sums := make([]VecVirtual, 4*perBlock)
	for i := range sums {
		sums[i] = t.zero()
	}
	accumulate := func(label string, blocks int) {
		repeat(label, n, blocks*blockSize, func() {
			for i, sum := range sums[:blocks*perBlock] {
				t.addProduct(at(y, i*t.width()), t.load(at(x, i*t.width())), sum)
			}
			advance(8*blocks*blockSize, x, y)
		})
	}
	accumulate("four", 4)
	accumulate("one", 1)
	for half := len(sums) / 2; half > 0; half /= 2 {
		for i := range half {
			VADDPD(sums[i+half], sums[i], sums[i])
		}
	}
	t.returnSums(sums[0])
}

func (t target) axpy() {
	t.function("axpy", "func(n int, a float64, x, y *float64)")
	a, x, y := t.broadcast(argAt("a")), arg("x"), arg("y")
	t.alongRow(strideArg("n"), func(j Register) {
		v := t.vec()
		VMULPD(indexed(x, j, 1), a, v)
		VADDPD(indexed(y, j, 1), v, v)
		VMOVUPD(v, indexed(y, j, 1))
	})
	leave()
}

// exponential emits x = exp(x) − offset, with the constants of sinhCosh.
func (t target) exponential(table Mem) {
	t.function("exponential", "func(n int, x *float64, offset, low, high float64)")
	constant := func(i int) VecVirtual { return t.broadcast(table.Offset(8 * i)) }
	x, offset := arg("x"), t.broadcast(argAt("offset"))
	low, high := t.broadcast(argAt("low")), t.broadcast(argAt("high"))
	t.alongRow(strideArg("n"), func(j Register) {
		r, shifted, k, square := t.load(indexed(x, j, 1)), constant(rounder), t.vec(), t.vec()
		VMAXPD(r, low, r) // in this order, a NaN stays
		VMINPD(r, high, r)
		t.addProduct(constant(log2E), r, shifted) // k sits in the low bits
		VSUBPD(shifted, constant(rounder), k)     // negated
		t.addProduct(constant(ln2High), k, r)
		t.addProduct(constant(ln2Low), k, r)
		VMULPD(r, r, square)
		even, odd := constant(factorials+taylorTerms-2), constant(factorials+taylorTerms-1)
		for n := taylorTerms - 4; n >= 0; n -= 2 {
			VMULPD(square, odd, odd)
			VADDPD(constant(factorials+n+1), odd, odd)
			if VMULPD(square, even, even); n > 0 {
				VADDPD(constant(factorials+n), even, even)
			}
		}
		t.addProduct(r, odd, even) // exp(r) − 1
		VPSLLQ(U8(52), shifted, shifted)
		VPADDQ(constant(factorials), shifted, shifted) // 2^k
		VSUBPD(offset, shifted, k)
		t.addProduct(shifted, even, k)
		VMOVUPD(k, indexed(x, j, 1))
	})
	leave()
}

// adam emits kernel.ISA.Adam. The coefficients are the fields of a kernel.AdamStep.
func (t target) adam() {
	t.function("adam", "func(n int, values, sizes, gradient, mean, square, coefficients *float64)")
	values, sizes, gradient, mean, square := arg("values"), arg("sizes"), arg("gradient"), arg("mean"), arg("square")
	field := func(i int) VecVirtual { return t.broadcast(at(arg("coefficients"), 8*i)) }
	rate, meanWeight, squareWeight, epsilon := field(0), field(1), field(2), field(3)
	t.alongRow(strideArg("n"), func(j Register) {
		average := func(moment Register, sample, weight VecVirtual) VecVirtual {
			v, change := t.load(indexed(moment, j, 1)), t.vec()
			VSUBPD(v, sample, change)
			t.addProduct(weight, change, v)
			VMOVUPD(v, indexed(moment, j, 1))
			return v
		}
		g, value := t.load(indexed(gradient, j, 1)), t.load(indexed(values, j, 1))
		step := average(mean, g, meanWeight)
		VMULPD(g, g, g)
		root := average(square, g, squareWeight)
		VSQRTPD(root, root)
		VADDPD(epsilon, root, root)
		VMULPD(indexed(sizes, j, 1), step, step)
		VMULPD(rate, step, step)
		VDIVPD(root, step, step)
		VSUBPD(step, value, value)
		VMOVUPD(value, indexed(values, j, 1))
	})
	leave()
}

// shorten emits x = (x + half) & mask, on the values' bits.
func (t target) shorten() {
	t.function("shorten", "func(n int, x *float64, half, mask uint64)")
	x, half, mask := arg("x"), t.broadcast(argAt("half")), t.broadcast(argAt("mask"))
	t.alongRow(strideArg("n"), func(j Register) {
		v := t.vec()
		VPADDQ(indexed(x, j, 1), half, v)
		VANDPD(mask, v, v)
		VMOVUPD(v, indexed(x, j, 1))
	})
	leave()
}
