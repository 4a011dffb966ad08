package config

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets/mlp"
)

// significantZ is the one-sided 1% quantile of the standard normal distribution.
const significantZ = 2.326

// validateModel runs a model on its labelled rows in floating point, and returns an error if the result shows that
// this is not the network that was trained. A design would otherwise pass by preserving a useless accuracy.
func validateModel(model *mlp.Model, data *spec.Dataset) error {
	var runner mlp.Runner
	predictions, err := runner.Classify(model.Network(), data.Inputs)
	if err != nil {
		return err
	}
	// A state_dict lists layers as they were declared, which need not be the order in which they run.
	for _, other := range model.FindAlternativeOrders() {
		otherPredictions, err := runner.Classify(other.Network(), data.Inputs)
		if err != nil {
			return err
		}
		if isSignificantlyBetter(otherPredictions, predictions, data.Labels) &&
			!isAtChance(otherPredictions, data.Labels) {
			return fmt.Errorf("in the file's layer order, %s, the floating-point accuracy is %s, but it is %s as %s; "+
				"save the tensors in the order in which they run", model.FormatLayerOrder(),
				units.Share.Format(computeAccuracy(predictions, data.Labels)),
				units.Share.Format(computeAccuracy(otherPredictions, data.Labels)), other.FormatLayerOrder())
		}
	}
	if isAtChance(predictions, data.Labels) {
		return fmt.Errorf("the model is at chance in floating point: its accuracy on %s is %s, and always predicting "+
			"the most frequent class gives %s; check patterns.scale, patterns.label, network.activation and the "+
			"layer order, %s", units.Count(len(data.Labels), "row"),
			units.Share.Format(computeAccuracy(predictions, data.Labels)),
			units.Share.Format(slices.Max(computeClassFrequencies(data.Labels))), model.FormatLayerOrder())
	}
	return nil
}

func computeAccuracy(predictions, labels []int) float64 {
	correctCount := 0
	for row, label := range labels {
		if predictions[row] == label {
			correctCount++
		}
	}
	return float64(correctCount) / float64(len(labels))
}

// computeClassFrequencies returns the fraction of the rows in each class, up to the highest class that occurs.
func computeClassFrequencies(classes []int) []float64 {
	frequencies := make([]float64, slices.Max(classes)+1)
	for _, class := range classes {
		frequencies[class]++
	}
	for class := range frequencies {
		frequencies[class] /= float64(len(classes))
	}
	return frequencies
}

// isAtChance reports whether predictions are not significantly related to the labels, or not materially better than
// always predicting the most frequent class.
func isAtChance(predictions, labels []int) bool {
	accuracy := computeAccuracy(predictions, labels)
	frequencies, predicted := computeClassFrequencies(labels), computeClassFrequencies(predictions)
	majority := slices.Max(frequencies)
	if majority == 1 {
		return accuracy <= 0.5
	}
	// nullAccuracy and nullVariance (for one row) are those of predictions that are shuffled among the rows.
	var nullAccuracy, nullVariance float64
	for class, p := range frequencies[:min(len(frequencies), len(predicted))] {
		q := predicted[class]
		nullAccuracy, nullVariance = nullAccuracy+p*q, nullVariance-p*q*(p+q)
	}
	nullVariance = max(0, nullVariance+nullAccuracy*(1+nullAccuracy))
	// Peirce's skill score is 0 for shuffled predictions, and 1 for perfect ones. It recognises a detector of a rare
	// class, whose accuracy may be below the majority's, and a good model on few rows.
	if skill := (accuracy - nullAccuracy) / (1 - floats.Dot(frequencies, frequencies)); skill >= 0.5 {
		return false
	}
	return accuracy <= nullAccuracy+significantZ*math.Sqrt(nullVariance/float64(len(labels))) ||
		accuracy <= majority+min(0.1*(1-majority), majority)
}

// isSignificantlyBetter is McNemar's test of whether predictions a are correct more often than predictions b.
func isSignificantlyBetter(a, b, labels []int) bool {
	var onlyA, onlyB float64 // counts of rows
	for row, label := range labels {
		if a[row] == label && b[row] != label {
			onlyA++
		} else if a[row] != label && b[row] == label {
			onlyB++
		}
	}
	return onlyA-onlyB > significantZ*math.Sqrt(onlyA+onlyB)
}
