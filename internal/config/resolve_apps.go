package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/kernel"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/nets/maxcut"
	"github.com/hopbar/hopbar/nets/mlp"
)

// The built-in classifier's rows, and the built-in graph.
const (
	builtInRows                                   = 1500
	builtInNodes, builtInDensity, builtInHeaviest = 60, 0.5, 10
)

// maxGraphBytes bounds an edge list.
const maxGraphBytes = 1 << 30

// appInputs holds each model, dataset and graph once. A built-in one has no path.
type appInputs struct {
	models      parallel.Memo[modelKey, *mlp.Model]
	datasets    parallel.Memo[datasetKey, *spec.Dataset]
	validations parallel.Memo[*spec.Dataset, struct{}] // each dataset belongs to one model
	graphs      parallel.Memo[string, *maxcut.Graph]
}

type modelKey struct {
	path       string
	activation mlp.Activation
}

type datasetKey struct {
	model       *mlp.Model
	rows        patternOptions
	scale       float64
	calibration calibrationRows
}

// impliedAim lets a model or a graph say what a search aims at.
func (r *resolver) impliedAim() {
	switch {
	case r.given("study.aim") != nil || !r.Study.Searches():
	case r.modelFile != "":
		r.Study.Aim = spec.AimAccuracy
	case r.graphFile != "":
		r.Study.Aim = spec.AimCut
	}
	// Any other study would answer for a network that the user did not mean.
	r.refuse(r.modelFile != "" && !classifies(r.Config), "network.model",
		"a model is scored by study.kind: accuracy, or by a search that aims at that")
	r.refuse(r.graphFile != "" && !cuts(r.Config), "network.graph",
		"a graph is annealed by study.kind: cut, or by a search that aims at that")
}

// app resolves a classifier or max-cut, in place of a memory's network and patterns.
func (r *resolver) app() {
	quantizer := r.Network.Quantizer
	r.refuse(quantizer == spec.Reduce, "network.quantizer", "reduce serves only associative memories")
	if r.Patterns.Source = ""; classifies(r.Config) {
		r.classifier()
		return
	}
	r.refuse(quantizer == spec.Trained, "network.quantizer",
		"trained needs patterns or calibration rows, and max-cut has neither; try network.clip: auto")
	r.maxCut()
}

func (r *resolver) classifier() {
	c := &r.Classifier
	if c.BuiltIn = r.modelFile == ""; r.patternsFile != "" {
		r.Patterns.Source = "file"
	}
	activation, ok := r.resolveActivation()
	if !ok {
		return
	}
	var err error
	if c.Model, err = r.model(activation); err != nil {
		r.failAlone("network.model", err)
		return
	}
	switch {
	case c.BuiltIn && (r.patternsFile != "" || r.calibration.file != ""):
		r.fail("patterns", errors.New("your own rows need network.model, with the network that classifies them"))
		return
	case !c.BuiltIn && r.patternsFile == "":
		r.fail("network.model", errors.New("a model needs patterns.file, with the labelled rows that it is scored on"))
		return
	}
	if c.Data, err = r.dataset(); err != nil {
		r.fail("patterns", err)
		return
	}
	if !c.BuiltIn && !r.file.provenance.Replay {
		_, err = r.file.inputs.apps.validations.Get(c.Data,
			func() (struct{}, error) { return struct{}{}, validateModel(c.Model, c.Data) })
		r.fail("network.model", err)
	}
	r.Patterns.Neurons, r.Patterns.Notes = r.Shape().Neurons, c.Data.Notes
	a := r.Array
	scaled := a.DACBits != 0 || a.ADCBits != 0 || a.SenseOffset != 0 || r.Device.IV != nil
	r.refuse(len(c.Data.Calibration) == 0 && (scaled || r.Network.Quantizer == spec.Trained), "patterns.calibration",
		"a DAC, an ADC, a sense offset, nonlinear cells and the trained quantizer all need calibration rows")
}

func (r *resolver) model(activation mlp.Activation) (*mlp.Model, error) {
	in := &r.file.inputs
	if r.Classifier.BuiltIn {
		return in.apps.models.Get(modelKey{}, func() (*mlp.Model, error) {
			return mlp.DigitsModel(kernel.Rand(1)), nil
		})
	}
	found, err := in.read(r.given("network.model"), table.MaxBytes)
	if err != nil {
		return nil, err
	}
	key := modelKey{found[0].path, activation}
	return in.apps.models.Get(key, func() (*mlp.Model, error) {
		arrays, ordered, err := table.ReadArrays(key.path)
		if err != nil {
			return nil, err
		}
		tensors := make([]mlp.Tensor, len(arrays))
		for k, array := range arrays {
			tensors[k] = mlp.Tensor(array)
		}
		order := mlp.InferredOrder
		if r.file.provenance.usesLegacyRules() {
			order = mlp.NameOrder
		} else if ordered {
			order = mlp.TensorOrder
		}
		model, err := mlp.NewWithOrder(tensors, key.activation, order)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key.path, err)
		}
		return model, nil
	})
}

func (r *resolver) dataset() (*spec.Dataset, error) {
	key := datasetKey{r.Classifier.Model, patternOptions{rows: r.Patterns.Count}, r.scale, r.calibration}
	if r.Classifier.BuiltIn {
		return r.file.inputs.apps.datasets.Get(key, func() (*spec.Dataset, error) {
			return newDataset(key.model, madeUpDigits(cmp.Or(key.rows.rows, builtInRows)), 1, key.calibration.amount)
		})
	}
	f, err := r.patternFile(r.Patterns.Count)
	if err != nil {
		return nil, err
	}
	var calibration []input
	if key.rows = f.patternOptions; r.calibration.file != "" {
		if calibration, err = r.file.inputs.read(r.given("patterns.calibration"), table.MaxBytes); err != nil {
			return nil, err
		}
		key.calibration = calibrationRows{file: calibration[0].path}
	}
	return r.file.inputs.apps.datasets.Get(key, func() (*spec.Dataset, error) {
		rows, _, err := r.patternValues()
		if err != nil {
			return nil, err
		}
		if count, _ := rows.Dims(); count < r.Patterns.Count {
			return nil, fmt.Errorf("patterns.count asks for %d rows, but there are only %d", r.Patterns.Count, count)
		}
		data, err := newDataset(key.model, rows, key.scale, key.calibration.amount)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", f.path, err)
		}
		if calibration == nil {
			return data, nil
		}
		own, err := readCalibration(calibration, f.label, key)
		if err != nil {
			return nil, err
		}
		return data, calibrateOnUnscored(data, own)
	})
}

// readCalibration reads rows without labels or, if they are too wide for that, with the scored rows' label column.
func readCalibration(files []input, label string, key datasetKey) (rows []float64, err error) {
	for _, label := range slices.Compact([]string{"", label}) {
		rows = rows[:0]
		f := patternFile{patternOptions: patternOptions{label: label}, files: files}
		_, err = f.stream(func(row []float64) error {
			if rows = append(rows, row...); len(rows) > table.MaxValues {
				return fmt.Errorf("its rows hold more than %d values", table.MaxValues)
			}
			return fitsModel(key.model, len(row))
		})
		if err == nil {
			return rows, scaleInputs(rows, key.scale)
		}
	}
	return nil, fmt.Errorf("patterns.calibration: %w", err)
}

func madeUpDigits(rows int) *table.Matrix {
	inputs, labels := mlp.Digits(kernel.Rand(2), rows)
	m := &table.Matrix{Dense: mat.NewDense(rows, len(inputs)/rows, inputs)}
	for _, label := range labels {
		m.Labels = append(m.Labels, strconv.Itoa(label))
	}
	return m
}

func (r *resolver) maxCut() {
	m := &r.MaxCut
	m.BuiltIn, m.OwnTarget = r.graphFile == "", r.given("study.target") != nil
	m.HasWant, m.LegacyGoal = r.given("study.want") != nil, r.file.provenance.usesLegacyRules()
	var err error
	if m.Graph, err = r.graph(); err != nil {
		r.failAlone("network.graph", err)
		return
	}
	r.Patterns.Neurons = m.Graph.Nodes()
}

func (r *resolver) graph() (*maxcut.Graph, error) {
	in := &r.file.inputs
	if r.MaxCut.BuiltIn {
		return in.apps.graphs.Get("", func() (*maxcut.Graph, error) {
			return maxcut.Random(kernel.Rand(1), builtInNodes, builtInDensity, builtInHeaviest)
		})
	}
	found, err := in.read(r.given("network.graph"), maxGraphBytes)
	if err != nil {
		return nil, err
	}
	path := found[0].file
	return in.apps.graphs.Get(path, func() (*maxcut.Graph, error) {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		graph, err := maxcut.Read(file)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return graph, nil
	})
}
