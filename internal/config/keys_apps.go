package config

import (
	"errors"
	"math"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets/mlp"
)

func classifies(c *Config) bool { return c.Study.Measures() == spec.Accuracy }

func cuts(c *Config) bool { return c.Study.Measures() == spec.Cut }

func appKeys() []key { return slices.Concat(classifierKeys(), maxCutKeys()) }

func classifierKeys() []key {
	classifier := only("by a classifier, whose study.kind is accuracy or a search that aims at it", classifies)
	ownModel := only("with network.model", func(c *Config) bool { return classifies(c) && c.modelFile != "" })
	return []key{
		{
			"network.model", "", file("an NPZ or safetensors file", func(c *Config) *string { return &c.modelFile }),
			"The dense layers of a [classifier](classifier.md). Alone, it implies `study.aim: accuracy`.", classifier,
		},
		{
			"network.activation", "relu", newActivationKind(),
			"The [function](classifier.md#the-activation) between its layers.", ownModel,
		},
		{
			"network.negative_slope", "",
			number(measure(units.None, -10, 10), func(c *Config) *float64 { return &c.negativeSlope }),
			"The slope of `leaky_relu` below zero. It is required, because frameworks differ in their defaults.",
			only("with network.activation: leaky_relu",
				func(c *Config) bool { return classifies(c) && c.activation == mlp.LeakyReLU }),
		},
		{
			"patterns.scale", "1",
			number(measure(units.None, 1e-12, 1e12), func(c *Config) *float64 { return &c.scale }),
			"Multiplies the file's values, to give the inputs that the model was trained on.", ownModel,
		},
		{
			"patterns.calibration", "20%", calibrationKind(),
			"The [rows](classifier.md#calibration-rows) that set scales and train, and are never scored.",
			classifier,
		},
		{
			"study.loss", "1%",
			number(share(0, 1).doubting(0.5, "%"), func(c *Config) *float64 { return &c.Classifier.Loss }),
			"The accuracy that a design may lose against floating point: 1% is one percentage point.", classifier,
		},
		{
			"study.test_set", "sample",
			either(func(c *Config) *bool { return &c.Classifier.FixedRows }, "sample", "fixed"),
			"Whether the [bounds](classifier.md#bounds) hold for new inputs like the scored rows, " +
				"or for these rows only.",
			classifier,
		},
	}
}

// calibrationKind reads a fraction or a count of the rows, or else the name of a file.
func calibrationKind() kind {
	k := file("a fraction of the rows, a number of rows, or a file",
		func(c *Config) *string { return &c.calibration.file })
	named := k.read
	k.read = func(n *yaml.Node) (func(*Config), Value, error) {
		amount, bare, err := units.Share.Parse(follow(n).Value)
		if err != nil {
			return named(n)
		}
		shown := Value{Number: amount}
		if amount < 1 {
			shown.Unit = units.Share
		}
		if amount < 0 || amount >= 1 && (!bare || amount != math.Trunc(amount) || amount > math.MaxInt32) {
			err = errors.New("this is neither a fraction below 100% nor a whole number of rows")
		}
		return func(c *Config) { c.calibration = calibrationRows{amount: amount} }, shown, err
	}
	return k
}

func maxCutKeys() []key {
	maxCut := only("by max-cut, whose study.kind is cut or a search that aims at it", cuts)
	return []key{
		{
			"network.graph", "", file("an edge list", func(c *Config) *string { return &c.graphFile }),
			"The graph for [max-cut](maxcut.md). Alone, it implies `study.aim: cut`.", maxCut,
		},
		{
			"network.sweeps", "200", number(whole(1, MaxTrials), func(c *Config) *int { return &c.MaxCut.Sweeps }),
			"How many turns each node takes in one anneal.", maxCut,
		},
		{
			"network.noise", "50%", number(share(0, 10), func(c *Config) *float64 { return &c.MaxCut.Noise }),
			"The noise that an anneal [starts with](maxcut.md#the-anneal), as a fraction of a typical field.", maxCut,
		},
		{
			"study.anneals", "20", number(whole(1, MaxTrials), func(c *Config) *int { return &c.MaxCut.Anneals }),
			"On each chip, each from random sides.", maxCut,
		},
	}
}

// forMemories limits keys of the sections network and patterns to associative memories,
// except those that also serve another workload.
func forMemories(keys []key) []key {
	for i, k := range keys {
		switch k.name {
		case "network.quantizer", "network.clip":
			continue
		case "patterns.source", "patterns.threshold", "patterns.neurons", "patterns.sample":
		default:
			if strings.HasPrefix(k.name, "patterns.") && k.name != "patterns.count" {
				continue // it says how patterns.file is read, and is unused without that
			}
		}
		keys[i].unused = func(c *Config) string {
			switch {
			case k.name == "patterns.count" && classifies(c):
			case !c.IsMemory():
				return "it is used only by associative memories"
			case k.unused != nil:
				return k.unused(c)
			}
			return ""
		}
	}
	return keys
}

// appsDraft is what these keys say that only the resolver needs.
type appsDraft struct {
	modelFile, graphFile string
	activation           mlp.Activation
	negativeSlope        float64
	scale                float64
	calibration          calibrationRows
}

// calibrationRows are those of a file, or else an amount of the labelled rows: a fraction if below 1, or a count.
type calibrationRows struct {
	file   string
	amount float64
}
