// Command gen writes the AVX2 and AVX-512 kernels of package kernel. Each
// kernel is described once and emitted for both vector widths.
package main

import (
	"strings"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func main() {
	ConstraintExpr("amd64")
	constants := sinhConstants()
	for _, t := range []target{{"AVX2", 4, doubles()}, {"AVX512", 8, doubles()}} {
		t.reducing()
		target{"Pairs" + t.name, t.lanes, pairs()}.reducing()
		t.strip(1, true)
		ordered := target{"Ordered" + t.name, t.lanes, orderedDoubles()}
		ordered.strip(1, true)
		ordered.strip(2, false)
		ordered.strip(3, false)
		t.exponential(constants)
		t.adam()
		t.shorten()
		t.copy()
		t.markDraws()
		t.cellNormals()
		t.multilevel()
		t.dot()
		t.axpy()
		t.fill()
		t.mul()
		t.divide()
		t.survey()
		t.descent()
		t.states()
		t.combine()
		t.tanh(constants)
		t.sinhCosh(constants)
		t.gather()
		t.join()
		t.relax()
	}
	transpose()
	Generate()
}

// A target is an instruction set.
type target struct {
	name  string
	lanes int // float64 values in a vector
	arithmetic
}

// width is the size of a vector in bytes.
func (t target) width() int { return 8 * t.lanes }

func (t target) function(name, signature string) {
	TEXT(name+t.name, NOSPLIT, signature)
	if strings.Contains(signature, "*") {
		Pragma("noescape")
	}
}

func (t target) vec() VecVirtual {
	if t.lanes == 8 {
		return ZMM()
	}
	return YMM()
}

func (t target) zero() VecVirtual {
	v := t.vec()
	VXORPD(v, v, v)
	return v
}

func (t target) load(m Mem) VecVirtual {
	v := t.vec()
	VMOVUPD(m, v)
	return v
}

func (t target) broadcast(m Mem) VecVirtual {
	v := t.vec()
	VBROADCASTSD(m, v)
	return v
}

// splat returns a vector with those bits in every lane.
func (t target) splat(bits uint64) VecVirtual {
	r, v := GP64(), t.vec()
	MOVQ(U64(bits), r)
	VMOVQ(r, v.AsX())
	VBROADCASTSD(v.AsX(), v)
	return v
}

// fold combines the lanes of v with op and returns the scalar in lane 0.
func (t target) fold(v VecVirtual, op func(...Op)) Register {
	if t.lanes == 8 {
		high := YMM()
		VEXTRACTF64X4(U8(1), v, high)
		op(high, v.AsY(), v.AsY())
	}
	high := XMM()
	VEXTRACTF128(U8(1), v.AsY(), high)
	op(high, v.AsX(), v.AsX())
	VUNPCKHPD(v.AsX(), v.AsX(), high)
	op(high, v.AsX(), v.AsX())
	return v.AsX()
}

func arg(name string) Register { return Load(Param(name), GP64()) }

// argAt is an argument's place in the frame, for when registers run short.
func argAt(name string) Mem {
	b, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return b.Addr
}

// strideArg loads a count of float64 values as bytes.
func strideArg(name string) Register {
	r := arg(name)
	SHLQ(U8(3), r)
	return r
}

func clone(r Register) Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func at(base Register, offset int) Mem { return Mem{Base: base, Disp: offset} }

func indexed(base, index Register, scale uint8) Mem {
	return Mem{Base: base, Index: index, Scale: scale}
}

// repeat emits body for as long as step can be taken off count.
func repeat(label string, count Register, step int, body func()) {
	CMPQ(count, U32(step))
	JLT(LabelRef(label + "_done"))
	Label(label)
	body()
	SUBQ(U32(step), count)
	CMPQ(count, U32(step))
	JGE(LabelRef(label))
	Label(label + "_done")
}

func advance(bytes int, pointers ...Register) {
	for _, p := range pointers {
		ADDQ(U32(bytes), p)
	}
}

// returnSums ends a function whose results are the sums of these vectors' lanes.
func (t target) returnSums(vectors ...VecVirtual) {
	sums := make([]Register, len(vectors))
	for i, v := range vectors {
		sums[i] = t.fold(v, VADDPD)
	}
	leave(sums...)
}

func leave(results ...Register) {
	VZEROUPPER()
	for i, result := range results {
		Store(result, ReturnIndex(i))
	}
	RET()
}
