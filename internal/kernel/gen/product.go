package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// rowsAt addresses up to eight rows from two pointers four rows apart.
type rowsAt struct {
	base            [2]Register
	stride, stride3 Register
}

func tripled(stride Register) Register {
	r := GP64()
	LEAQ(indexed(stride, stride, 2), r)
	return r
}

func newRows(first, stride, stride3 Register, count int) rowsAt {
	r := rowsAt{base: [2]Register{clone(first)}, stride: stride, stride3: stride3}
	if count > 4 {
		r.base[1] = GP64()
		LEAQ(indexed(first, stride, 4), r.base[1])
	}
	return r
}

func (r rowsAt) row(i int) Mem {
	base := r.base[i/4]
	return [4]Mem{at(base, 0), indexed(base, r.stride, 1), indexed(base, r.stride, 2), indexed(base, r.stride3, 1)}[i%4]
}

func (r rowsAt) advance(bytes Op) {
	for _, base := range r.base {
		if base != nil {
			ADDQ(bytes, base)
		}
	}
}

// vectorAt addresses one of a strip's three vectors.
func vectorAt(row, panel Register, j int) Mem {
	return [3]Mem{at(row, 0), indexed(row, panel, 1), indexed(row, panel, 2)}[j]
}

// mover loads and stores whole vectors, or only their first lanes.
type mover struct {
	load  func(Mem) VecVirtual
	store func(VecVirtual, Mem)
}

func (t target) mover(masked bool) mover {
	if !masked {
		return mover{t.load, func(v VecVirtual, m Mem) { VMOVUPD(v, m) }}
	}
	signs := t.load(at(arg("mask"), 0))
	if t.lanes == 4 {
		return mover{
			func(m Mem) VecVirtual { v := t.vec(); VMASKMOVPD(m, signs, v); return v },
			func(v VecVirtual, m Mem) { VMASKMOVPD(v, signs, m) },
		}
	}
	k := K()
	VPMOVQ2M(signs, k)
	return mover{
		func(m Mem) VecVirtual { v := t.vec(); VMOVUPD_Z(m, k, v); return v },
		func(v VecVirtual, m Mem) { VMOVUPD(v, k, m) },
	}
}

const unroll = 4

// strip emits c += a·b for a strip of c that is a few vectors wide. Strides are in bytes.
func (t target) strip(vectors int, masked bool) {
	name, mask := fmt.Sprint("strip", vectors), ""
	if masked {
		name, mask = "stripEdge", ", mask *int64"
	}
	t.function(name, "func(m, k int, a *float64, aRow, aCol, aTile int, "+
		"b *float64, bRow, bPanel int, c *float64, cRow, cPanel int"+mask+")")
	move := t.mover(masked)
	m, a, c := arg("m"), arg("a"), arg("c")
	aRow, aCol, bRow := arg("aRow"), arg("aCol"), arg("bRow")
	aRow3 := tripled(aRow)

	// While this strip is multiplied, the next three panels of b are fetched, a little at each step.
	ahead := tripled(arg("bPanel"))
	ADDQ(argAt("b"), ahead)
	tile := func(label string, rows int, next Op) {
		// A single row would wait for its own sums, so it keeps a set of them for each unrolled step.
		sums := make([]VecVirtual, max(rows, unroll)*vectors)
		if t.ordered {
			sums = sums[:rows*vectors]
		}
		for i := range sums {
			sums[i] = t.zero()
		}
		eachSum := func(visit func(sum VecVirtual, place Mem)) {
			row, panel := clone(c), arg("cPanel")
			for i := range rows {
				for j := range vectors {
					visit(sums[i*vectors+j], vectorAt(row, panel, j))
				}
				ADDQ(argAt("cRow"), row)
			}
		}
		if t.ordered {
			eachSum(func(sum VecVirtual, address Mem) { VMOVAPD(move.load(address), sum) })
		} else {
			// Fetching c ahead costs a short sum more than it saves.
			CMPQ(argAt("k"), U8(32))
			JLT(LabelRef(label + "_short"))
			eachSum(func(_ VecVirtual, place Mem) { PREFETCHT0(place.Offset(t.width() - 8)) })
			Label(label + "_short")
		}
		left, b, bPanel, k := newRows(a, aRow, aRow3, rows), arg("b"), arg("bPanel"), arg("k")
		step := func(set int) {
			right := make([]VecVirtual, vectors)
			for j := range right {
				right[j] = move.load(vectorAt(b, bPanel, j))
			}
			for i := range rows {
				x := t.broadcast(left.row(i))
				for j := range right {
					t.fma(right[j], x, sums[((set+i)*vectors+j)%len(sums)])
				}
			}
			left.advance(aCol)
			ADDQ(bRow, b)
		}
		repeat(label+"_unrolled", k, unroll, func() {
			for u := range unroll {
				step(u / rows)
			}
			if rows > 1 {
				for j := range 3 {
					PREFETCHT1(vectorAt(ahead, bPanel, j))
				}
				advance(t.width()/unroll, ahead)
			}
		})
		repeat(label, k, 1, func() { step(0) })
		for i := rows * vectors; i < len(sums); i++ {
			t.add(sums[i], sums[i%vectors], sums[i%vectors])
		}
		eachSum(func(sum VecVirtual, place Mem) {
			if !t.ordered {
				t.add(move.load(place), sum, sum)
			}
			move.store(sum, place)
		})
		down := arg("cRow")
		LEAQ(indexed(c, down, uint8(rows)), c)
		ADDQ(next, a)
	}
	repeat("tiles", m, t.lanes, func() { tile("tile_k", t.lanes, argAt("aTile")) })
	repeat("rows", m, 1, func() { tile("row_k", 1, aRow) })
	leave()
}

// copy emits dst = src for rows that are whole vectors long.
func (t target) copy() {
	t.function("copy", "func(rows, cols int, dst *float64, dstRow int, src *float64, srcRow int)")
	rows, cols := arg("rows"), strideArg("cols")
	dst, dstRow, src, srcRow := arg("dst"), strideArg("dstRow"), arg("src"), strideArg("srcRow")
	repeat("rows", rows, 1, func() {
		t.alongRow(cols, func(j Register) { VMOVUPD(t.load(indexed(src, j, 1)), indexed(dst, j, 1)) })
		// The next strip lies to the right, where the processor would not look by itself.
		for ahead := 0; ahead < 3*t.width(); ahead += 64 {
			PREFETCHT1(indexed(src, cols, 1).Offset(ahead + 56))
		}
		ADDQ(dstRow, dst)
		ADDQ(srcRow, src)
	})
	leave()
}

// alongRow emits body for the byte offset of each vector in a row that is not empty.
func (t target) alongRow(bytes Register, body func(offset Register)) {
	j := GP64()
	XORQ(j, j)
	Label("along")
	body(j)
	advance(t.width(), j)
	CMPQ(j, bytes)
	JLT(LabelRef("along"))
}
