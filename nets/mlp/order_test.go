package mlp

import (
	"fmt"
	"strings"
	"testing"
)

// newSquareLayers returns layers that chain in every order, except that "in" must be first and "out" last.
func newSquareLayers(names string) (tensors []Tensor) {
	for name := range strings.FieldsSeq(names) {
		inputs, outputs := 4, 4
		switch name {
		case "in":
			inputs = 5
		case "out":
			outputs = 2
		}
		tensors = append(tensors, tensor(name+".bias", outputs), tensor(name+".weight", outputs, inputs))
	}
	return tensors
}

func TestLayerOrder(t *testing.T) {
	const ambiguous = "ambiguous"
	for _, c := range []struct {
		order           LayerOrder
		names, expected string
	}{
		{TensorOrder, "in encoder decoder out", "in encoder decoder out"},
		{TensorOrder, "in decoder encoder out", "in decoder encoder out"},
		{TensorOrder, "enc1 enc2 dec2 dec1", "enc1 enc2 dec2 dec1"},
		{TensorOrder, "one two three four five six seven eight nine", "one two three four five six seven eight nine"},
		{TensorOrder, "in layer1 layer10 layer2 out", "in layer1 layer2 layer10 out"},
		{TensorOrder, "net.4 net.0 net.2", "net.0 net.2 net.4"},
		{TensorOrder, "out hidden in", "in hidden out"},
		{TensorOrder, "out encoder decoder in", ambiguous},
		{InferredOrder, "in encoder decoder out", ambiguous},
		{InferredOrder, "a b", ambiguous},
		{InferredOrder, "2_decoder 1_encoder", "1_encoder 2_decoder"},
		{InferredOrder, "dense_2 dense dense_1", "dense dense_1 dense_2"},
		{InferredOrder, "out h1 h10 h2 h3 h4 h5 h6 h7 h8 h9 in", "in h1 h2 h3 h4 h5 h6 h7 h8 h9 h10 out"},
		{NameOrder, "in encoder decoder out", ambiguous},
		{NameOrder, "encoder decoder", "decoder encoder"},
		{NameOrder, "out fc1 fc in", "in fc fc1 out"},
	} {
		m, err := NewWithOrder(newSquareLayers(c.names), ReLU, c.order)
		if err != nil {
			if c.expected != ambiguous || !strings.Contains(err.Error(), ambiguous) {
				t.Errorf("%+v: %v", c, err)
			}
		} else if got := strings.ReplaceAll(m.FormatLayerOrder(), " →", ""); got != c.expected {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestOrderSearchIsBounded(t *testing.T) {
	tensors := []Tensor{tensor("isolated.weight", 7, 7)}
	for letter := 'a'; letter <= 't'; letter++ {
		tensors = append(tensors, tensor(fmt.Sprintf("%c.weight", letter), 4, 4))
	}
	if _, err := New(tensors, ReLU); err == nil || !strings.Contains(err.Error(), "cannot be inferred") {
		t.Errorf("got %v", err)
	}
}
