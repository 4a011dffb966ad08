package nets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Candidate is a value that the cells of one weight can hold, with ±1 as full scale.
type Candidate struct {
	Value    float64
	Variance float64 // of the value that a chip really holds
	Load     float64 // the sum of the cells' conductances, in units of one cell's range
}

// Choices are the values that an array can give to each weight. A trained
// quantizer picks among them, and its codes are indices into each weight's menu.
type Choices struct {
	Shape *Weights
	Menus [][]Candidate // each in rising order of value
	Menu  Codes         // the index of each weight's menu; nil if the first serves all
	// Solve returns the effective weights of a trial programming: those that the
	// IR drop leaves, in the candidates' units. A block whose codes are nil is skipped, and
	// its weights are zero. The caller may change the result. Solve is nil for an array without wires.
	Solve func(Codes) (*Weights, error)
}

// Validate returns an error unless every weight has a menu with at least one candidate.
func (c Choices) Validate() error {
	if err := c.Shape.ValidateShape(); err != nil {
		return err
	}
	if len(c.Menus) == 0 || slices.ContainsFunc(c.Menus, func(menu []Candidate) bool { return len(menu) == 0 }) {
		return errors.New("every weight needs at least one candidate value")
	}
	if c.Menu == nil {
		return nil
	}
	for b, menus := range c.Menu {
		if len(menus) > 0 && !within(menus, len(c.Menus)) {
			return fmt.Errorf("block %d names a menu that is not among the %d", b, len(c.Menus))
		}
	}
	return c.Menu.fit(c.Shape)
}

// MenuOf returns the index of the menu of a block's weight, counted in the order of Block.Values.
// It is −1 for a weight that Menu does not have.
func (c *Choices) MenuOf(block, weight int) int32 {
	if c.Menu == nil {
		return 0
	}
	if uint(block) >= uint(len(c.Menu)) || uint(weight) >= uint(len(c.Menu[block])) {
		return -1
	}
	return c.Menu[block][weight]
}

// Of returns that weight's candidates, or nil if it has no menu.
func (c *Choices) Of(block, weight int) []Candidate {
	if menu := int(c.MenuOf(block, weight)); uint(menu) < uint(len(c.Menus)) {
		return c.Menus[menu]
	}
	return nil
}

// ValidateCodes is Validate, and also checks that each weight has a code that is on its menu.
func (c Choices) ValidateCodes(codes Codes) error {
	if err := cmp.Or(c.Validate(), codes.Validate(c.Shape)); err != nil {
		return err
	}
	for b, block := range codes {
		if c.Menu == nil && within(block, len(c.Menus[0])) {
			continue
		}
		for k, code := range block {
			if n := len(c.Of(b, k)); uint(code) >= uint(n) {
				return fmt.Errorf("code %d is not among a weight's %d candidates", code, n)
			}
		}
	}
	return nil
}

// Weights returns the values of the codes. If they do not fit, see [Weights.Validate].
func (c Choices) Weights(codes Codes) *Weights {
	if err := c.ValidateCodes(codes); err != nil {
		return invalid(err)
	}
	w := c.Shape.Blank()
	for b := range codes {
		values := w.Blocks[b].Values
		for k, code := range codes[b] {
			values[k] = c.Of(b, k)[code].Value
		}
	}
	return w
}

// NearestCandidate returns the index of the candidate that is nearest to a value.
func NearestCandidate(menu []Candidate, value float64) int32 {
	// A binary search without a branch on the value, which no processor could predict.
	first := 0
	for n := len(menu); n > 1; {
		half := n / 2
		beyond := menu[first+half-1].Value + menu[first+half].Value - 2*value
		first, n = first+half&int(int64(math.Float64bits(beyond))>>63), n-half
	}
	return int32(first)
}

// leastFactor keeps a fitted attenuation away from zero, so that callers can divide by it.
const leastFactor = 0.05

// Attenuation fits the effective weights, which Solve gave for those nominal ones, as nominal·perInput[j]·perOutput[i].
// That product is the fraction of a change to the weight from j into i that the IR drop leaves.
func Attenuation(nominal, effective *Weights) (perInput, perOutput []float64, err error) {
	if err := cmp.Or(nominal.Validate(), effective.Validate()); err != nil {
		return nil, nil, err
	}
	if !slices.EqualFunc(nominal.Blocks, effective.Blocks, func(a, b Block) bool { return a.count() == b.count() }) {
		return nil, nil, errors.New("the nominal and the effective weights differ in shape")
	}
	inputs, outputs := nominal.Dims()
	perOutput, squares := make([]float64, outputs), make([]float64, outputs)
	nominal.eachRow(effective, func(_ int, out []int, asked, got []float64) {
		for c, i := range out {
			perOutput[i], squares[i] = perOutput[i]+float64(asked[c]*got[c]), squares[i]+float64(asked[c]*asked[c])
		}
	})
	toFactors(perOutput, squares, 1e-6)

	perInput, squares = make([]float64, inputs), make([]float64, inputs)
	nominal.eachRow(effective, func(j int, out []int, asked, got []float64) {
		var cross, square float64
		for c, i := range out {
			expected := asked[c] * perOutput[i]
			cross, square = cross+float64(expected*got[c]), square+float64(expected*expected)
		}
		perInput[j], squares[j] = perInput[j]+cross, squares[j]+square
	})
	toFactors(perInput, squares, leastFactor)
	return perInput, perOutput, nil
}

// eachRow visits the weights from each input of each block, beside those of other weights of the same shape.
func (w *Weights) eachRow(other *Weights, visit func(input int, out []int, own, others []float64)) {
	for k, b := range w.Blocks {
		for r, j := range b.In {
			from, to := r*len(b.Out), (r+1)*len(b.Out)
			visit(j, b.Out, b.Values[from:to], other.Blocks[k].Values[from:to])
		}
	}
}

// toFactors turns sums of products into least-squares factors. With nothing to fit, a factor is 1.
func toFactors(products, squares []float64, least float64) {
	for k, square := range squares {
		if products[k] = max(products[k]/square, least); square == 0 {
			products[k] = 1
		}
	}
}
