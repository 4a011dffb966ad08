// Package spec holds a design and the question that is asked of it, as plain values in SI units.
// Package config makes them from YAML, and everything that computes starts from them.
package spec

import (
	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/nets"
)

// Revision rises whenever a change to hopbar alters its results. Results of two revisions are never mixed.
const Revision = 3

// A Design is one point of a study, with every value settled.
type Design struct {
	Seed       int
	Device     Device
	Array      crossbar.Array
	ReadTime   float64 // seconds for which each read drives the array
	Write      Write   `json:",omitzero"`
	Cost       Cost    `json:",omitzero"`
	Network    Network
	Patterns   Patterns
	Classifier Classifier `json:",omitzero"`
	MaxCut     MaxCut     `json:",omitzero"`
	Study      Study
	Spice      Spice `json:"-"`
}

// HasLevels reports whether weights are rounded.
func (d *Design) HasLevels() bool {
	return d.Study.Kind == Size || d.Device.Count > 0 || len(d.Device.Listed) > 0
}

// HasRareFaults reports whether a few cells can lie far from their targets, so that one chip in many may score far
// below the others.
func (d *Design) HasRareFaults() bool {
	cell := d.Device
	return cell.Stuck.Active() || cell.Endurance.Life > 0 || cell.Measured() || cell.WriteVerify.Tries > 0
}

// Shape returns the network's blocks without their values.
func (d *Design) Shape() *nets.Weights {
	switch {
	case d.Classifier.Model != nil:
		return d.Classifier.shape()
	case d.Network.Rule.IsFractal():
		return d.Network.Tree.Shape()
	}
	return nets.DenseShape(d.Patterns.Neurons)
}

// Size counts the tiles and cells of one chip.
func (d *Design) Size() (tiles, cells int) {
	if d.Classifier.Model != nil {
		return d.Classifier.size(d.Array)
	}
	if tree := d.Network.Tree; d.Network.Rule.IsFractal() {
		tiles, cells = d.Array.Size(tree.Subnet)
		return tiles * tree.Subnets, cells * tree.Subnets
	}
	return d.Array.Size(d.Patterns.Neurons)
}

// FewestLevels is the smallest level count that the mapping can use.
func (d *Design) FewestLevels() int {
	if d.Array.Mapping == crossbar.Offset {
		return 3
	}
	return 2
}

// MostPatterns is where a search for capacity ends. No network holds more than 2N at random.
func (d *Design) MostPatterns() int {
	if d.Patterns.Rows != nil {
		return len(d.Patterns.Rows)
	}
	return 2 * d.Patterns.Neurons
}
