package workload

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/internal/units"
)

// mostConfusedClasses is the most classes for which the confusion matrix is written out.
const mostConfusedClasses = 256

func (c *classifier) Aim() result.Aim {
	float, _ := c.float() // Trial reports the error
	phrase := fmt.Sprintf("to keep the accuracy within %s of floating point (%s)",
		points(c.Classifier.Loss), result.Percent(float.accuracy))
	return result.Aim{Name: "accuracy", Task: "input", Goal: c.goal(), IdealError: 1 - float.accuracy, Phrase: phrase}
}

// points writes a difference of two fractions.
func points(difference float64) string {
	text := strconv.FormatFloat(math.Round(1e4*difference)/100, 'f', -1, 64)
	if text == "1" {
		return "1 point"
	}
	return text + " points"
}

// A layerLoss is what one layer costs, once those before it are on the chip. The losses add up to the design's.
type layerLoss struct {
	Name    string  `json:"name"`
	Inputs  int     `json:"inputs"`
	Outputs int     `json:"outputs"`
	Loss    float64 `json:"loss"`
}

func (c *classifier) Describe(o Outcome) result.Account {
	float, _ := c.float()
	aim, data := c.Aim(), c.Classifier.Data
	loss, layers, confusion := float.accuracy-o.Score.Value, layerLosses(float, o.Tally), confusionMatrix(o.Tally)
	a := result.Account{
		Finding: fmt.Sprintf("The design classifies %s of the rows correctly%s, against %s in floating point.",
			aim.Text(o.Score.Value), c.boundsClause(aim, o.Score), aim.Text(float.accuracy)),
		Headline: fractionHeadline(aim, o.Score),
		Row:      append(scoreCells(c.Study, aim, o.Score), result.Text("floating point", aim.Text(float.accuracy))),
		Columns: []result.Cell{
			result.Number("accuracy", units.Share, o.Score.Value),
			result.Number("accuracy_low", units.Share, o.Score.Low),
			result.Number("accuracy_high", units.Share, o.Score.High),
			result.Number("float_accuracy", units.Share, float.accuracy), result.Number("loss", units.Share, loss),
		},
		Objects: []result.Object{result.JSON(struct {
			Accuracy    float64     `json:"accuracy"`
			Low         float64     `json:"accuracy_low"`
			High        float64     `json:"accuracy_high"`
			Float       float64     `json:"float_accuracy"`
			Loss        float64     `json:"loss"`
			Scored      int         `json:"scored_rows"`
			Calibration int         `json:"calibration_rows"`
			Layers      []layerLoss `json:"layers"`
			Classes     []string    `json:"classes"`
			Confusion   [][]int     `json:"confusion,omitempty"`
		}{
			o.Score.Value, o.Score.Low, o.Score.High, float.accuracy, loss, len(data.Labels), c.calibrationRows(),
			layers, data.Classes, confusion,
		})},
		Charts: c.charts(o.Tally, layers, confusion),
	}
	for k, l := range layers {
		a.Trailing = append(a.Trailing, result.Number(fmt.Sprint("loss_layer_", k), units.Share, l.Loss))
	}
	a.Join(result.Account{
		Scope: c.scope(), Caveats: []string{c.chanceCaveat(float.accuracy)},
	})
	a.Join(c.describeRowSampling(o, float.accuracy))
	return a
}

func (c *classifier) calibrationRows() int {
	return len(c.Classifier.Data.Calibration) / c.Classifier.Model.Widths()[0]
}

func (c *classifier) scope() []string {
	shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(c.Classifier.Model.Widths()), "[]"), " ", "-")
	network, rows := "the "+shape+" network", units.Count(len(c.Classifier.Data.Labels), "row")+" of the file"
	if c.Classifier.BuiltIn {
		network, rows = "the built-in "+shape+" network", units.Count(len(c.Classifier.Data.Labels), "made-up digit")
	}
	if n := c.calibrationRows(); n > 0 {
		rows += " (calibrated on " + units.Count(n, "other") + ")"
	}
	return []string{network, rows, c.quantizerScope()}
}

// chanceCaveat catches rows that do not suit the model, on which any hardware would seem good enough.
func (c *classifier) chanceCaveat(accuracy float64) string {
	counts := make([]float64, len(c.Classifier.Data.Classes))
	for _, class := range c.Classifier.Data.Labels {
		counts[class]++
	}
	guess := floats.Max(counts) / floats.Sum(counts)
	if accuracy > guess+0.1*(1-guess) || accuracy == 1 {
		return ""
	}
	return fmt.Sprintf("Even in floating point the model is little better than guessing, which gives %s; "+
		"check patterns.scale, patterns.label and network.activation.", result.Percent(guess))
}

// describeRowSampling says what the bounds hold for. They are paired with floating point, so the accuracy on new rows
// also moves with that of floating point.
func (c *classifier) describeRowSampling(o Outcome, floatAccuracy float64) result.Account {
	rows := len(c.Classifier.Data.Labels)
	if c.Classifier.FixedRows || c.Study.Confidence == 0 {
		if loss := c.Classifier.Loss; o.Searched && loss > 0 && loss*float64(rows) < 3 {
			return result.Account{Warnings: []string{fmt.Sprintf("With %s, each is %s of accuracy, so other rows may "+
				"well give another answer.", units.Count(rows, "row"), points(1/float64(rows)))}}
		}
		return result.Account{}
	}
	var float result.Score
	float.Low, float.High = stats.Binomial(int(math.Round(floatAccuracy*float64(rows))), rows, c.Study.Confidence)
	return result.Account{
		Notes: []string{"The bounds are those of the loss against floating point on new inputs like these rows. " +
			"Floating point's own accuracy on those is " + result.Aim{}.Bounds(float) + "."},
		Objects: []result.Object{
			result.Field("float_accuracy_low", float.Low), result.Field("float_accuracy_high", float.High),
		},
	}
}

func layerLosses(float floatRun, t *Tally) (layers []layerLoss) {
	before := float.accuracy
	for k, right := range t.Counts {
		l := float.network.Layers[k]
		inputs, outputs := l.Matrix.Dims()
		layers, before = append(layers, layerLoss{l.Name, inputs, outputs, before - right.Fraction()}), right.Fraction()
	}
	return layers
}

// confusionMatrix counts, over all chips, how often a row of each class (down) was given each class (across).
func confusionMatrix(t *Tally) (counts [][]int) {
	if len(t.Samples) > mostConfusedClasses {
		return nil
	}
	for _, given := range t.Samples {
		row := make([]int, len(t.Samples))
		for _, bin := range given {
			row[int(bin.Score)] = bin.Count
		}
		counts = append(counts, row)
	}
	return counts
}

func (c *classifier) charts(t *Tally, layers []layerLoss, confusion [][]int) (charts []result.Chart) {
	data := c.Classifier.Data
	if len(layers) > 1 {
		chart := result.Chart{
			Name: "layers", Title: "Loss of each layer", X: result.Axis{Label: "Accuracy lost (percentage points)"},
			Caption: "The layers move onto the chip in order, so the bars add up to the whole loss.",
		}
		for _, l := range layers {
			name := "layer " + units.Clip(l.Name)
			chart.Ranking = append(chart.Ranking, result.Bar{Name: name, Value: 100 * l.Loss})
		}
		charts = append(charts, chart)
	}
	if confusion != nil {
		wrong := mat.NewDense(len(confusion), len(confusion), nil)
		for label, row := range confusion {
			for given, count := range row {
				if given != label && count > 0 {
					wrong.Set(label, given, 100*float64(count)/float64(t.Samples[label].Len()))
				}
			}
		}
		charts = append(charts, result.Chart{
			Name: "confusion", Title: "Confusion matrix", Heat: wrong, HeatLabel: "Rows of the true class (%)",
			Caption: "Right answers, which lie on the diagonal, are left out so that the errors show.",
			X:       result.Axis{Label: "Class given", Whole: true, Names: data.Classes},
			Y:       result.Axis{Label: "True class", Whole: true, Names: data.Classes},
		})
	}
	if c.chipsAlike() {
		return charts
	}
	return append(charts, result.ChipHistogram("chips", "Accuracy of each chip", "Every chip is given the same rows.",
		c.Aim().Axis(), t.Scores, 1/float64(len(data.Labels))))
}
