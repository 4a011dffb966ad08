package mlp

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// A LayerOrder is a rule for the order in which layers run. Under each, the layers' shapes must chain.
type LayerOrder int

const (
	// InferredOrder is the only order in which the shapes chain and numbered names ascend. It is for sources that
	// keep no order, such as a safetensors file or a Go map.
	InferredOrder LayerOrder = iota
	// TensorOrder is the order of the weight tensors, as a state_dict or an NPZ file keeps it. If the shapes do not
	// chain in that order, or the names show that the tensors were sorted or shuffled, it is InferredOrder.
	TensorOrder
	// NameOrder is the natural order of the names, in which 2 comes before 10. If the shapes do not chain in
	// that order, it is the only order in which they do and names that differ only in their digits ascend.
	NameOrder
)

// Limits on the search for orders that chain, whose work can grow as the factorial of the layer count.
const (
	maxOrderCount  = 24
	maxSearchSteps = 200_000
)

// orderLayers sorts the layers, which start in the natural order of their names. names is in the tensors' order.
func (m *Model) orderLayers(order LayerOrder, names []string) error {
	var chainErr error
	if order == TensorOrder && !isReordered(names) {
		listed := slices.SortedFunc(slices.Values(m.layers), func(a, b dense) int {
			return cmp.Compare(slices.Index(names, a.name), slices.Index(names, b.name))
		})
		if chainErr = validateChain(listed); chainErr == nil {
			m.layers = listed
			return nil
		}
	}
	naturalErr := validateChain(m.layers)
	mustPrecede := isNumberedBefore
	if order == NameOrder {
		if mustPrecede = haveSameStem; naturalErr == nil {
			return nil
		}
	}
	const remedy = "number the layers' names, or save the tensors to an NPZ file in the order in which they run"
	switch orders, complete := findChainingOrders(m.layers, mustPrecede); {
	case len(orders) > 1:
		return fmt.Errorf("the layer order is ambiguous: the shapes chain as %s and as %s, and the file gives no "+
			"usable order; %s", formatOrder(orders[0]), formatOrder(orders[1]), remedy)
	case !complete:
		return fmt.Errorf("the order of the %d layers cannot be inferred from their shapes; %s", len(m.layers), remedy)
	case len(orders) == 0:
		return cmp.Or(chainErr, naturalErr)
	default:
		m.layers = orders[0]
		return nil
	}
}

func validateChain(layers []dense) error {
	for k, l := range layers[1:] {
		before := layers[k]
		taken, given := before.weights.Dims()
		inputs, outputs := l.weights.Dims()
		if inputs == given {
			continue
		}
		advice := "; check the shapes, and number the layers' names in the order in which they run"
		if outputs == taken {
			advice += transposed
		}
		return fmt.Errorf("%q takes %d inputs, but %q before it gives %d%s",
			l.name+".weight", inputs, before.name+".weight", given, advice)
	}
	return nil
}

// findChainingOrders returns the orders in which the shapes chain. The layers are in the natural order of their names,
// and a pair for which mustPrecede holds keeps that order. complete is false if the search stopped at a limit.
func findChainingOrders(layers []dense, mustPrecede func(a, b string) bool) (orders [][]dense, complete bool) {
	stepCount := 0
	var extend func(chain, remaining []dense) bool
	extend = func(chain, remaining []dense) bool {
		if len(remaining) == 0 {
			orders = append(orders, chain)
		}
		if stepCount++; stepCount > maxSearchSteps || len(orders) == maxOrderCount {
			return false
		}
		for k, l := range remaining {
			if inputs, _ := l.weights.Dims(); chain != nil && inputs != len(chain[len(chain)-1].biases) ||
				slices.ContainsFunc(remaining[:k], func(d dense) bool { return mustPrecede(d.name, l.name) }) {
				continue
			}
			if !extend(append(slices.Clip(chain), l), slices.Concat(remaining[:k], remaining[k+1:])) {
				return false
			}
		}
		return true
	}
	complete = extend(nil, layers)
	return orders, complete
}

func formatOrder(layers []dense) string {
	names := make([]string, len(layers))
	for k, l := range layers {
		names[k] = l.name
	}
	return strings.Join(names, " → ")
}

// FormatLayerOrder returns the layers' names in the order in which they run, as in "fc1 → fc2".
func (m *Model) FormatLayerOrder() string { return formatOrder(m.layers) }

// FindAlternativeOrders returns the model with its layers in other orders that have the same input and output
// widths, in which the shapes chain and numbered names ascend. It returns at most 24.
func (m *Model) FindAlternativeOrders() (alternatives []*Model) {
	if len(m.layers) == 0 {
		return nil
	}
	sorted := slices.SortedFunc(slices.Values(m.layers), func(a, b dense) int { return naturalOrder(a.name, b.name) })
	orders, _ := findChainingOrders(sorted, isNumberedBefore)
	for _, layers := range orders {
		// Two orders of the same layers that start at the same width also end at the same width.
		other := &Model{layers, m.activation}
		if other.FormatLayerOrder() != m.FormatLayerOrder() && other.Widths()[0] == m.Widths()[0] {
			alternatives = append(alternatives, other)
		}
	}
	return alternatives
}
