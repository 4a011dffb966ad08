// Package workload says what one chip is asked to do, and scores it.
//
// The chip is the independent unit. Everything random is keyed by the seed, the chip and its
// purpose, and tallies are counts, so results do not depend on how the work is divided.
package workload

import (
	"github.com/hopbar/hopbar/crossbar"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/nets"
)

// A Workload is a task for the chips of one design. It is cheap to make, so it prepares what its
// chips share only when the first is tried. Goroutines may share one.
type Workload interface {
	// Aim says what the score is, and what it must reach.
	Aim() result.Aim
	// Trial tests one chip, and records in an empty tally what it did, and whether it passed.
	Trial(chip Chip, t *Tally) error
	// Rate scores the chips of a tally.
	Rate(t *Tally) Rating
	// Sample programs one chip as Trial does, to be looked at closely.
	Sample(chip Chip) (*Sample, error)
	// Describe puts a finished point into words, tables and charts. It simulates nothing.
	Describe(o Outcome) result.Account
	// Effort says roughly how much work a trial is.
	Effort() Effort
}

// New returns the workload that the hardware's design asks for.
func New(h *Hardware) Workload {
	switch s := h.Study; {
	case s.Measures() == spec.Accuracy:
		return newClassifier(h)
	case s.Measures() == spec.Cut:
		return newMaxCut(h)
	case s.Measures() == spec.Forgetting:
		return forgetting{newMemory(h)}
	case s.Measures() == spec.Capacity && !s.ByRecall:
		return capacity{newMemory(h)}
	}
	return recall{newMemory(h)}
}

// An Outcome is all that was found of a design.
type Outcome struct {
	Tally  *Tally
	Bounds // with the sampling error of any measured cells and test rows
	// CellsSD is the standard deviation that the sampling of measured cells gives the score.
	CellsSD float64
	Usage   Usage // of the first chip
	// Searched says that a search gave the answer, so that the workload's own finding and headline go unused.
	Searched bool
	At       string // the design that the search ended on, in words
}

// Effort is the work of one trial, for estimates of time and memory.
type Effort struct {
	Tiles, Cells int     // of the chip
	Inputs       int     // of the network
	Programmings float64 // how often the chip is programmed and solved
	Reads        float64 // of the whole chip
	Trainings    float64 // how often weights are trained; a fraction where chips share one training
}

// A Sample is one of the very chips that a study simulates.
type Sample struct {
	Chip  *crossbar.Chip
	Reads []float64 // the inputs of its first few reads, one read after another, from −1 to 1
	// Description says which chip it is. A workload gives what the study cannot know, as in ", filled with 9 patterns".
	Description string
	Design      *spec.Design // the study fills this in
	Size        string       // its cells and tiles, in words; the study fills this in
	Files       []File       // what else programs the chip, such as digital gains, for `hopbar map`

	// A memory also has:
	Stored, Cues []nets.Pattern
	Target       nets.Pattern // behind the first cue
	Dropped      float64      // fraction of its connections that were left out

	// Measure runs the first few tasks on the chip.
	Measure func() (Usage, error)
	// Pictures shows the first task. It may be nil.
	Pictures func() ([]result.Picture, error)
}

// A File is a small table, by its name.
type File struct {
	Name string
	Data []byte
}

// Usage is what one task takes of the array: one recall, one input or one anneal.
type Usage struct {
	Energy float64 // joules that the row drivers deliver
	Reads  float64 // that follow one another
	// Steps is how many steps the task took, if Tally.Steps counts them too. Energy and Reads are then
	// scaled to the mean of all tasks.
	Steps float64
}
