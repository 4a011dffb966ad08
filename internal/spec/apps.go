package spec

import (
	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/nets"
	"github.com/hopbar/hopbar/nets/maxcut"
	"github.com/hopbar/hopbar/nets/mlp"
)

// The kinds that score one design of a classifier and of max-cut, and the aims of searches on those.
const (
	Accuracy    Kind = "accuracy"
	Cut         Kind = "cut"
	AimAccuracy Aim  = "accuracy"
	AimCut      Aim  = "cut"
)

// Classifier is a trained network of dense layers, and the rows that it is scored on.
type Classifier struct {
	Model   *mlp.Model `json:"-"`
	Data    *Dataset   `json:"-"`
	BuiltIn bool       // whether hopbar made the model and the rows
	Loss    float64    // the accuracy that a design may lose against floating point
	// FixedRows says that the scored rows are all the inputs that matter, and not a sample of them.
	FixedRows bool
}

// A Dataset is the rows of a classifier. It never changes, so designs share one.
type Dataset struct {
	Inputs      []float64 // the rows that are scored, one after another
	Labels      []int     // the class of each
	Calibration []float64 // rows that set scales and train the quantizer, and are never scored
	Classes     []string  // the name of each class
	Notes       []string  // sentences on how the file was read
}

// MaxCut is a graph, and how a Hopfield network anneals on it.
type MaxCut struct {
	Graph   *maxcut.Graph `json:"-"`
	BuiltIn bool          // whether hopbar made the graph
	Sweeps  int
	Noise   float64 // at the start of an anneal, as a fraction of the graph's typical field
	Anneals int     // on each chip
	// OwnTarget says that Study.Target was given. Otherwise the target follows from the success of ideal weights.
	OwnTarget bool
	// HasWant says that Study.WantedCut was given, which tells a cut of zero from the default.
	HasWant bool
	// LegacyGoal selects the goal of stored results of engine revision 2: by default the best cut of ideal weights,
	// and no allowance for the rounding of a printed cut.
	LegacyGoal bool
}

// IsMemory reports whether the design is an associative memory, and not a classifier or max-cut.
func (d *Design) IsMemory() bool {
	return d.Study.Measures() != Accuracy && d.Study.Measures() != Cut
}

// shape returns the classifier's blocks without their values: one for each layer, with inputs and outputs of its own.
func (c Classifier) shape() *nets.Weights {
	shape, widths := new(nets.Weights), c.Model.Widths()
	for k, outputs := range widths[1:] {
		block := nets.MatrixShape(widths[k], outputs).Blocks[0]
		for i := range block.In {
			block.In[i] += shape.Inputs
		}
		for j := range block.Out {
			block.Out[j] += shape.Neurons
		}
		shape.Blocks = append(shape.Blocks, block)
		shape.Inputs, shape.Neurons = shape.Inputs+widths[k], shape.Neurons+outputs
	}
	return shape
}

// size counts the tiles and cells of all layers.
func (c Classifier) size(a crossbar.Array) (tiles, cells int) {
	widths := c.Model.Widths()
	bands := func(rows int) int { return (rows + a.TileRows - 1) / a.TileRows }
	for k, outputs := range widths[1:] {
		// A layer is as wide as the square array for its outputs, and has a row for each input.
		squareTiles, squareCells := a.Size(outputs)
		tiles, cells = tiles+squareTiles/bands(outputs)*bands(widths[k]), cells+squareCells/outputs*widths[k]
	}
	return tiles, cells
}
