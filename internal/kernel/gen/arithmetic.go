package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
)

// An arithmetic is how the kernels of a reduction compute on 64-bit values: on a vector of them, and on one.
type arithmetic struct {
	add, times, over, fma             func(...Op)
	addOne, timesOne, overOne, fmaOne func(...Op)
	rootOne                           func(from, to Op)
	one                               uint64
	// ordered products add each term to c in turn, so that the result does not depend on the blocking.
	ordered bool
}

func doubles() arithmetic {
	return arithmetic{
		add: VADDPD, times: VMULPD, over: VDIVPD, fma: VFMADD231PD,
		addOne: VADDSD, timesOne: VMULSD, overOne: VDIVSD, fmaOne: VFMADD231SD,
		rootOne: func(from, to Op) { VSQRTSD(from, from, to) }, one: math.Float64bits(1),
	}
}

func orderedDoubles() arithmetic {
	a := doubles()
	a.ordered = true
	return a
}

// pairs takes each value as two float32 values. All loads, stores and broadcasts stay as they are.
func pairs() arithmetic {
	return arithmetic{
		add: VADDPS, times: VMULPS, over: VDIVPS, fma: VFMADD231PS,
		addOne: VADDPS, timesOne: VMULPS, overOne: VDIVPS, fmaOne: VFMADD231PS,
		rootOne: func(from, to Op) { VSQRTPS(from, to) }, one: uint64(math.Float32bits(1)) * (1<<32 + 1),
	}
}

// reducing emits the kernels that exist in both arithmetics.
func (t target) reducing() {
	for vectors := 1; vectors <= 3; vectors++ {
		t.strip(vectors, false)
	}
	t.eliminate()
	t.starMesh()
	if t.lanes == 4 {
		t.addPicked()
	}
}

// addPicked serves both instruction sets. Each half of a row is in one piece, and strides count values.
func (t target) addPicked() {
	t.function("addPicked", "func(dst *float64, down, half int, values *float64, picks *uint16)")
	dst, down, half, values, picks := arg("dst"), strideArg("down"), strideArg("half"), arg("values"), arg("picks")
	rows := GP64()
	MOVQ(U32(block), rows)
	repeat("rows", rows, 1, func() {
		for j := 0; j < block; j += 2 {
			first, second, v := GP64(), GP64(), XMM()
			MOVWQZX(at(picks, 2*j), first)
			MOVWQZX(at(picks, 2*j+2), second)
			VMOVSD(indexed(values, first, 8), v)
			VMOVHPD(indexed(values, second, 8), v, v)
			place := [2]Mem{at(dst, 0), indexed(dst, half, 1)}[j/4].Offset(8 * (j % 4))
			t.add(place, v, v)
			VMOVUPD(v, place)
		}
		ADDQ(down, dst)
		advance(2*block, picks)
	})
	RET()
}
