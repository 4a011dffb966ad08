package config

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/nets/mlp"
)

// A testModel is a random network that runs stem, encoder, decoder and head, and rows that it labelled.
type testModel struct {
	dir     string
	weights map[string]*mat.Dense // outputs × inputs
}

func newTestModel(t *testing.T, activation func(float64) float64) testModel {
	t.Helper()
	rng, m := rand.New(rand.NewPCG(1, 2)), testModel{t.TempDir(), map[string]*mat.Dense{}}
	draw := func(rows, cols int) *mat.Dense {
		values := mat.NewDense(rows, cols, nil)
		values.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, values)
		return values
	}
	inputs, widths := draw(400, 5), []int{5, 8, 8, 8, 3}
	x := inputs
	for k, name := range []string{"stem", "encoder", "decoder", "head"} {
		m.weights[name] = draw(widths[k+1], widths[k])
		y := new(mat.Dense)
		if y.Mul(x, m.weights[name].T()); name != "head" {
			y.Apply(func(_, _ int, v float64) float64 { return activation(v) }, y)
		}
		x = y
	}
	var rows []byte
	for row := range 400 {
		for _, v := range inputs.RawRowView(row) {
			rows = fmt.Append(rows, v, ",")
		}
		rows = fmt.Appendln(rows, floats.MaxIdx(x.RawRowView(row)))
	}
	m.writeFile(t, "rows.csv", rows)
	return m
}

func (m testModel) writeFile(t *testing.T, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(m.dir, name), data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// save writes the layers in that order, as model.npz and model.safetensors.
func (m testModel) save(t *testing.T, order string) {
	t.Helper()
	var npz, values bytes.Buffer
	archive, tensors := zip.NewWriter(&npz), map[string]any{}
	for name := range strings.FieldsSeq(order) {
		w, start := m.weights[name].RawMatrix(), values.Len()
		member, err := archive.Create(name + ".weight.npy")
		if err != nil {
			t.Fatal(err)
		}
		header := fmt.Sprintf("{'descr': '<f8', 'fortran_order': False, 'shape': (%d, %d), }\n", w.Rows, w.Cols)
		errValues := binary.Write(&values, binary.LittleEndian, w.Data)
		_, err = fmt.Fprintf(member, "\x93NUMPY\x01\x00%c\x00%s%s", len(header), header, values.Bytes()[start:])
		if err := errors.Join(err, errValues); err != nil {
			t.Fatal(err)
		}
		tensors[name+".weight"] = map[string]any{
			"dtype": "F64", "shape": []int{w.Rows, w.Cols}, "data_offsets": []int{start, values.Len()},
		}
	}
	header, err := json.Marshal(tensors)
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	m.writeFile(t, "model.npz", npz.Bytes())
	m.writeFile(t, "model.safetensors",
		slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header, values.Bytes()))
}

// evaluate returns the floating-point accuracy under these keys of the network section, or the config's error.
func (m testModel) evaluate(networkKeys string, provenance Provenance) string {
	text := "network: {" + networkKeys + "}\npatterns: {file: rows.csv, label: last}\nstudy: {kind: accuracy}"
	f, err := parseStored(filepath.Join(m.dir, "study.yaml"), []byte(text), nil, provenance)
	if err != nil {
		return err.Error()
	}
	c := f.Point(0).Classifier
	predictions, err := new(mlp.Runner).Classify(c.Model.Network(), c.Data.Inputs)
	if err != nil {
		return err.Error()
	}
	return fmt.Sprintf("accuracy %.4f", computeAccuracy(predictions, c.Data.Labels))
}

const (
	trueLayerOrder  = "stem encoder decoder head"
	perfectAccuracy = "accuracy 1.0000"
)

func TestLayersRunInTheFileOrder(t *testing.T) {
	m := newTestModel(t, math.Tanh)
	for _, c := range []struct{ file, order, expected string }{
		{"model.npz", trueLayerOrder, perfectAccuracy},
		{"model.npz", "stem decoder encoder head", "but it is 100% as stem → encoder → decoder → head"},
		{"model.npz", "decoder encoder head stem", "ambiguous"},
		{"model.safetensors", trueLayerOrder, "ambiguous"},
	} {
		m.save(t, c.order)
		if got := m.evaluate("activation: tanh, model: "+c.file, Provenance{}); !strings.Contains(got, c.expected) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestActivationNamesAndSlope(t *testing.T) {
	newLeaky := func(slope float64) func(float64) float64 {
		return func(v float64) float64 { return max(v, slope*v) }
	}
	for _, c := range []struct {
		keys       string
		activation func(float64) float64
		revision   int
		expected   string
	}{
		{"leaky_relu, negative_slope: 0.3", newLeaky(0.3), 0, perfectAccuracy},
		{"leaky_relu, negative_slope: 0.2", newLeaky(0.2), 2, perfectAccuracy},
		{"leaky_relu, negative_slope: 0", newLeaky(0), 0, perfectAccuracy},
		{"leaky_relu", newLeaky(0.01), 2, perfectAccuracy},
		{"leaky_relu", newLeaky(0.01), 0, "leaky_relu needs network.negative_slope"},
		{"leaky_relu", newLeaky(0.01), 3, "leaky_relu needs network.negative_slope"},
		{"relu, negative_slope: 0.3", newLeaky(0), 0, "only with network.activation: leaky_relu"},
		{"logistic", func(v float64) float64 { return 1 / (1 + math.Exp(-v)) }, 0, perfectAccuracy},
		{"linear", newLeaky(1), 0, perfectAccuracy},
	} {
		m := newTestModel(t, c.activation)
		m.save(t, trueLayerOrder)
		got := m.evaluate("model: model.npz, activation: "+c.keys, Provenance{Revision: c.revision})
		if !strings.Contains(got, c.expected) {
			t.Errorf("%s in revision %d: got %s, expected %s", c.keys, c.revision, got, c.expected)
		}
	}
}

func TestModelAtChanceIsRefusedExceptInAStoredRun(t *testing.T) {
	m := newTestModel(t, math.Tanh)
	m.weights["head"].Zero()
	m.save(t, trueLayerOrder)
	for provenance, expected := range map[Provenance]string{
		{}: "at chance in floating point", {Revision: 3, Replay: true}: "accuracy 0.",
	} {
		if got := m.evaluate("model: model.npz, activation: tanh", provenance); !strings.Contains(got, expected) {
			t.Errorf("%+v: got %s, expected %s", provenance, got, expected)
		}
	}
}

func TestIsAtChance(t *testing.T) {
	for name, c := range map[string]struct {
		confusion [][]int // rows by label and prediction
		expected  bool
	}{
		"a coin":                   {[][]int{{250, 250}, {250, 250}}, true},
		"a lucky coin":             {[][]int{{15, 10}, {9, 16}}, true},
		"54% on many rows":         {[][]int{{5400, 4600}, {4600, 5400}}, true},
		"always the majority":      {[][]int{{950, 0}, {50, 0}}, true},
		"inverted":                 {[][]int{{0, 50}, {50, 0}}, true},
		"a weak model":             {[][]int{{325, 175}, {175, 325}}, false},
		"a rare class's detector":  {[][]int{{900, 90}, {1, 9}}, false},
		"a weak model, imbalanced": {[][]int{{68, 0}, {25, 7}}, false},
		"four rows":                {[][]int{{2, 0}, {0, 2}}, false},
		"rows of one class":        {[][]int{{95, 5}}, false},
	} {
		var labels, predictions []int
		for label, counts := range c.confusion {
			for prediction, count := range counts {
				labels = append(labels, slices.Repeat([]int{label}, count)...)
				predictions = append(predictions, slices.Repeat([]int{prediction}, count)...)
			}
		}
		if got := isAtChance(predictions, labels); got != c.expected {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
