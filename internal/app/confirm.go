package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hopbar/hopbar/internal/files"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/study"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/internal/verify"
)

// A confirmation is ngspice's check of the first chip of a point's answer, as the journal keeps it.
type confirmation struct {
	Report verify.Report `json:"report"`
	Decks  []string      `json:"decks,omitempty"` // the paths of the decks and logs that were kept
}

// A spicePlan says how much of each point ngspice checks.
type spicePlan struct {
	costs []verify.Cost
	tiles []int // that may be checked
}

// planSpice covers every tile if that takes under 20 s or under the study's own time. Otherwise it spreads that time
// over the points.
func planSpice(sweep spec.Sweep, cores int) spicePlan {
	plan, checks := spicePlan{costs: make([]verify.Cost, sweep.Len)}, make([]spec.Check, sweep.Len)
	limited, total, allowed := make([]verify.Cost, sweep.Len), 0.0, 20*float64(cores)
	for i := range plan.costs {
		p := sweep.Point(i)
		tiles, cells := p.Size()
		plan.costs[i], checks[i] = verify.Estimate(p.Array, tiles, cells, p.Device.IV != nil), p.Spice.Check
		if checks[i] != spec.Off && checks[i] != spec.All {
			limited[i], total = plan.costs[i], total+plan.costs[i].Seconds
		}
	}
	if total > allowed {
		allowed = max(allowed, study.Guess(sweep))
	}
	plan.tiles = verify.Spread(allowed, limited)
	for i, check := range checks {
		switch check {
		case spec.All:
			plan.tiles[i] = plan.costs[i].Tiles
		case spec.Require:
			plan.tiles[i] = max(plan.tiles[i], 1)
		}
	}
	return plan
}

// seconds estimates the time of the checks of some points, on one core.
func (p spicePlan) seconds(points ...int) (total float64) {
	for _, i := range points {
		total += p.costs[i].Seconds * float64(p.tiles[i]) / float64(p.costs[i].Tiles)
	}
	return total
}

func (b *batch) cores() int { return min(b.options.Jobs, runtime.NumCPU()) }

// confirm has ngspice check some points, unless the journal says that it agreed. It returns a report for each, and
// the decks to keep: those that fail, and those of the featured point.
func (b *batch) confirm(ctx context.Context, points []int, featured int) ([]verify.Report, []files.File, error) {
	plan := planSpice(b.sweep, b.cores())
	reports, decks := make([]verify.Report, len(points)), make([][]files.File, len(points))
	var pending, pendingPoints []int
	for k, point := range points {
		spice := b.sweep.Point(point).Spice
		earlier, err := study.Load[confirmation](journal{b}, point, confirmationName(spice))
		switch {
		case err != nil:
			return nil, nil, err
		case spice.Check == spec.Off:
			reports[k] = verify.Skipped("spice.check is off")
			reports[k].Tiles = plan.costs[point].Tiles
		case earlier != nil && (point != featured || !b.IsReplacement() || earlier.Decks == nil):
			// The decks in the folder are those of the published run's featured point. A replacement makes them anew.
			if reports[k] = earlier.Report; point == featured {
				decks[k] = b.stillThere(earlier.Decks)
			}
		case plan.tiles[point] == 0:
			reports[k] = verify.OverBudget(plan.costs[point])
		default:
			pending, pendingPoints = append(pending, k), append(pendingPoints, point)
		}
	}
	if seconds := plan.seconds(pendingPoints...) / float64(b.cores()); seconds > 10 {
		b.options.Say("ngspice will take about " + units.Roughly(seconds) + "; Ctrl-C stops it.")
	}
	// Small chips are checked side by side, and a large one on all cores.
	abreast := 1
	if len(pending) > 2*b.options.Jobs && !slices.ContainsFunc(plan.costs,
		func(c verify.Cost) bool { return c.Seconds > 2 }) {
		abreast = b.options.Jobs
	}
	err := parallel.For(ctx, len(pending), abreast, func(ctx context.Context, _, n int) (err error) {
		k, point := pending[n], pendingPoints[n]
		options := verify.Options{Jobs: b.options.Jobs / abreast, MaxTiles: plan.tiles[point]}
		if plan.tiles[point] == plan.costs[point].Tiles {
			options.MaxTiles = 0 // a search may have moved to a design with more of them
		}
		reports[k], decks[k], err = b.confirmPoint(ctx, point, point == featured, options)
		return err
	})
	return reports, slices.Concat(decks...), err
}

func confirmationName(s spec.Spice) string { return "ngspice " + string(s.Check) }

func (b *batch) confirmPoint(ctx context.Context, point int, featured bool, o verify.Options) (
	r verify.Report, decks []files.File, err error,
) {
	sample, err := b.runner.Sample(ctx, point, 0)
	if err != nil {
		return r, nil, err
	}
	folder := fmt.Sprint("spice/point-", point, "/")
	if o.Timeout = sample.Design.Spice.Timeout; featured {
		folder, o.Keep = "spice/", 2<<20
	}
	if r, err = spiceSample(sample, b.Name()).Check(ctx, verify.DC, o); err != nil {
		return r, nil, err
	}
	record := confirmation{Report: r}
	for _, f := range r.Files {
		record.Decks = append(record.Decks, folder+f.Name)
		decks = append(decks, files.File{Path: folder + f.Name, Write: files.Bytes(f.Data)})
	}
	if r.Status == verify.Agrees {
		err = study.Save(journal{b}, point, confirmationName(sample.Design.Spice), record)
	}
	return r, decks, err
}

// stillThere keeps those of an earlier check's files that reached the folder.
func (b *batch) stillThere(paths []string) (kept []files.File) {
	for _, path := range paths {
		if _, err := os.Stat(filepath.Join(b.Path, path)); err == nil && filepath.IsLocal(path) {
			kept = append(kept, files.File{Path: path, Rule: files.Kept})
		}
	}
	return kept
}

// outcome is the error, if any, that the reports of some points call for.
func (b *batch) outcome(points []int, reports []verify.Report) error {
	if err := Outcome(verify.Sum(reports), false); err != nil {
		return err
	}
	for k, point := range points {
		if reports[k].Status == verify.NotRun && b.sweep.Point(point).Spice.Check.Required() {
			return Outcome(reports[k], true)
		}
	}
	return nil
}

// upTo returns the numbers below n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
