package mlp

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Training evaluates these activations, so they are reproducible. The last digit of package math's exponential, and of
// all functions that call it, depends on the processor.

func applyTanh(x []float64) {
	floats.Scale(2, x)
	kernel.Best().Expm1(x)
	for i, v := range x {
		x[i] = v / (v + 2)
	}
}

func applySigmoid(x []float64) {
	floats.Scale(-1, x)
	kernel.Best().Exp(x)
	for i, v := range x {
		x[i] = 1 / (1 + v)
	}
}

// The normal distribution function Φ is tabulated from −cdfRange to cdfRange. Beyond, it is within 1e-18 of 0 or 1.
const cdfRange, cdfNodesPerUnit = 9, 32

// A cdfNode holds the Taylor coefficients of Φ, from the constant on.
type cdfNode [8]float64

var cdfTable = sync.OnceValue(func() []cdfNode {
	nodes := make([]cdfNode, 2*cdfRange*cdfNodesPerUnit+1)
	for k := range nodes {
		node, x := &nodes[k], float64(k-cdfRange*cdfNodesPerUnit)/cdfNodesPerUnit
		density := []float64{-x * x / 2}
		kernel.Best().Exp(density)
		node[1] = density[0] / (math.Sqrt2 * math.SqrtPi)
		for n := 2; n < len(node); n++ { // from Φ″ = −x·Φ′
			node[n] = -(float64(x*float64(n-1)*node[n-1]) + float64(float64(n-2)*node[n-2])) / float64(n*(n-1))
		}
		if k > 0 { // the series of neighbouring nodes meet halfway between them
			node[0] = nodes[k-1].evaluate(0.5/cdfNodesPerUnit) - node.evaluate(-0.5/cdfNodesPerUnit)
		}
	}
	return nodes
})

func (n *cdfNode) evaluate(offset float64) (sum float64) {
	for k := len(n) - 1; k >= 0; k-- {
		sum = float64(sum*offset) + n[k]
	}
	return sum
}

// applyGELU replaces each value v by v·Φ(v).
func applyGELU(x []float64) {
	nodes := cdfTable()
	for i, v := range x {
		if !(math.Abs(v) < cdfRange) {
			x[i] = max(v, 0)
			continue
		}
		k := int(float64(v*cdfNodesPerUnit) + (cdfRange*cdfNodesPerUnit + 0.5))
		x[i] = v * nodes[k].evaluate(v-float64(float64(k-cdfRange*cdfNodesPerUnit)/cdfNodesPerUnit))
	}
}

// applyGELUTanh replaces each value v by v·(1 + tanh u)/2 = v·sigmoid(2u), with u = √(2/π)·(v + 0.044715·v³).
func applyGELUTanh(x []float64) {
	var buffer [256]float64
	for part := range slices.Chunk(x, len(buffer)) {
		factors := buffer[:len(part)]
		for i, v := range part {
			factors[i] = 2 * math.Sqrt2 / math.SqrtPi * (v + float64(0.044715*v*v*v))
		}
		applySigmoid(factors)
		floats.Mul(part, factors)
	}
}
