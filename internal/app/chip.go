package app

import (
	"context"
	"fmt"

	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/runfolder"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/study"
	"github.com/hopbar/hopbar/internal/workload"
)

// ChipOptions name one chip of a study.
type ChipOptions struct {
	Config      string   // a path, or the name of a built-in config
	Sets        []string // overrides, each KEY=VALUE
	Point, Chip int      // from 0
	Jobs        int
}

// Load programs the chip. For a study that searches, that takes the search.
func (o ChipOptions) Load(ctx context.Context) (*workload.Sample, *config.File, error) {
	file, err := loadConfig(o.Config, o.Sets)
	if err != nil {
		return nil, nil, BadInput(err)
	}
	sweep := file.Sweep()
	if o.Point >= sweep.Len {
		return nil, nil, BadInput(fmt.Errorf("--point: %d is not from 0 to %d", o.Point, sweep.Len-1))
	}
	if chips := sweep.Point(o.Point).Study.Chips; o.Chip >= chips {
		return nil, nil, BadInput(fmt.Errorf("--chip: %d is not from 0 to %d", o.Chip, chips-1))
	}
	// The config of a run comes with that run's records: its searches, and the checksums of the weights it scored.
	journal := new(study.MemoryJournal)
	if records := runfolder.ReadRecords(o.Config, spec.Revision); records != nil {
		for task, data := range records[file.Fingerprints()[o.Point]] {
			if err := journal.Record(o.Point, task, data); err != nil {
				return nil, nil, err
			}
		}
	}
	sample, err := study.NewRunner(sweep, journal, o.Jobs).Sample(ctx, o.Point, o.Chip)
	return sample, file, err
}
