package mlp

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

const decimalDigits = "0123456789"

// listLayerNames returns the layers' names in the order of their weight tensors.
func listLayerNames(tensors []Tensor) (names []string) {
	for _, t := range tensors {
		if name, role := split(t.Name); role == "weight" {
			names = append(names, name)
		}
	}
	return names
}

// naturalOrder compares names, and takes each run of digits as one number.
func naturalOrder(a, b string) int {
	order, _ := compareNames(a, b)
	return order
}

// compareNames is naturalOrder, and also reports whether the first difference is between two numbers.
func compareNames(a, b string) (order int, byNumber bool) {
	for x, y := a, b; x != "" && y != ""; {
		restX, restY := strings.TrimLeft(x, decimalDigits), strings.TrimLeft(y, decimalDigits)
		if byNumber = restX != x && restY != y; byNumber {
			p, q := strings.TrimLeft(x[:len(x)-len(restX)], "0"), strings.TrimLeft(y[:len(y)-len(restY)], "0")
			order = cmp.Or(cmp.Compare(len(p), len(q)), cmp.Compare(p, q))
		} else {
			order, restX, restY = cmp.Compare(x[0], y[0]), x[1:], y[1:]
		}
		if x, y = restX, restY; order != 0 {
			return order, byNumber
		}
	}
	return cmp.Compare(a, b), false
}

// isNumberedBefore reports whether the names alone put layer a before layer b: fc2 before fc10, 0_in before 1_out,
// and, as Keras numbers layers, dense before dense_1.
func isNumberedBefore(a, b string) bool {
	order, byNumber := compareNames(a, b)
	return order < 0 && (byNumber || strings.TrimRight(b, decimalDigits) == a+"_")
}

// haveSameStem reports whether two names are equal without their digits.
func haveSameStem(a, b string) bool {
	return strings.Join(strings.FieldsFunc(a, unicode.IsDigit), "") ==
		strings.Join(strings.FieldsFunc(b, unicode.IsDigit), "")
}

// isReordered reports whether the names show that their order is not the model's: it was sorted as text, which
// puts fc10 before fc2, or the indices of a sequential container, such as net.0 and net.2, do not ascend.
func isReordered(names []string) bool {
	isSortedAsText := slices.IsSortedFunc(names, func(a, b string) int { return cmp.Compare(a+".", b+".") }) ||
		slices.IsSorted(names)
	for k, name := range names {
		container := strings.TrimRight(name, decimalDigits)
		isIndex := container == "" || strings.HasSuffix(container, ".")
		for _, earlier := range names[:k] {
			isSibling := isIndex && strings.TrimRight(earlier, decimalDigits) == container
			if (isSortedAsText || isSibling) && isNumberedBefore(name, earlier) {
				return true
			}
		}
	}
	return false
}
