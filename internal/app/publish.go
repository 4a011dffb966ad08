package app

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/files"
	"github.com/hopbar/hopbar/internal/parallel"
	"github.com/hopbar/hopbar/internal/report"
	"github.com/hopbar/hopbar/internal/runfolder"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/study"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/internal/verify"
)

// publish turns the folder's complete work into its result files.
func (b *batch) publish(ctx context.Context) (*Answer, error) {
	run, err := b.conclude()
	if err != nil {
		return nil, err
	}
	if b.Revision() < spec.Revision {
		return b.publishEarlier(ctx, run)
	}
	if err := b.illustrate(ctx, run); err != nil {
		return nil, err
	}
	points := upTo(b.sweep.Len)
	reports, decks, err := b.confirm(ctx, points, run.Featured)
	if err != nil {
		return nil, err
	}
	for i, r := range reports {
		run.Points[i].Spice = r
	}
	run.Spice = verify.Sum(reports)
	answer, err := b.write(ctx, run, decks)
	if err != nil {
		return nil, err
	}
	return answer, b.outcome(points, reports)
}

// conclude gathers what is said of each point.
func (b *batch) conclude() (*report.Run, error) {
	run := &report.Run{
		Name: b.Name(), Version: b.Version(), Revision: b.Revision(), Axes: b.sweep.Axes,
		Points: make([]report.Point, b.sweep.Len),
	}
	conclusions := make([]study.Conclusion, b.sweep.Len)
	for i := range conclusions {
		var err error
		if conclusions[i], err = b.runner.Conclude(i); err != nil {
			return nil, err
		}
	}
	study.MarkPareto(conclusions)
	best := -1
	for i, c := range conclusions {
		run.Kind, run.Points[i].Point = c.Answer.Study.Kind, c.Point
		// The first design that works on a real array says the most.
		rank := 0
		if c.Found {
			rank += 2
		}
		if c.Answer.Array.Wired() {
			rank++
		}
		if rank > best {
			run.Featured, best = i, rank
		}
	}
	return run, nil
}

// illustrate draws the featured point's first chip. A short sweep of write recipes is a comparison of their
// pulse trains, so there every point's is drawn.
func (b *batch) illustrate(ctx context.Context, run *report.Run) error {
	return parallel.For(ctx, b.sweep.Len, b.cores(), func(ctx context.Context, _, point int) error {
		if point != run.Featured && (b.sweep.Len > 12 || !b.sweep.Point(point).Write.On()) {
			return nil
		}
		sample, err := b.runner.Sample(ctx, point, 0)
		if err != nil {
			return err
		}
		return study.Illustrate(ctx, &run.Points[point].Point, sample)
	})
}

// publishEarlier shows the results of an earlier revision. Its chips cannot be made again, so none is drawn or
// checked anew, and result files that it wrote itself stay as they are.
func (b *batch) publishEarlier(ctx context.Context, run *report.Run) (*Answer, error) {
	b.options.Say(fmt.Sprintf("%s was computed by engine revision %d, and its numbers are kept as they are. "+
		"This hopbar has revision %d; `hopbar run --force` computes them afresh.", b.Path, b.Revision(), spec.Revision))
	reports := make([]verify.Report, len(run.Points))
	for i := range reports {
		p := b.sweep.Point(i)
		stored, err := study.Load[confirmation](journal{b}, i, confirmationName(p.Spice))
		if err != nil {
			return nil, err
		}
		if stored != nil {
			reports[i] = stored.Report
		} else {
			reason := fmt.Sprintf("the chips of engine revision %d cannot be made again", b.Revision())
			reports[i] = verify.Skipped(reason)
			reports[i].Tiles, _ = p.Size()
		}
		run.Points[i].Spice = reports[i]
	}
	run.Spice = verify.Sum(reports)
	if !b.Published() {
		return b.write(ctx, run, nil)
	}
	summary, err := os.ReadFile(filepath.Join(b.Path, runfolder.SummaryName))
	return b.answer(run, summary), err
}

// write puts some files, and then the run's own, into the folder.
func (b *batch) write(ctx context.Context, run *report.Run, all []files.File) (*Answer, error) {
	var corners []config.Corner
	for i, p := range run.Points {
		if p.Corner != nil {
			corners = append(corners, config.Corner{Point: i, Changes: p.Corner})
		}
	}
	if corners != nil {
		text, err := b.file.CornerStudy(corners)
		if err != nil {
			return nil, err
		}
		all = append(all, files.File{Path: cornerConfigName, Write: files.Bytes(text)})
	}
	results, err := run.Files()
	if err != nil {
		return nil, err
	}
	for _, f := range results {
		all = append(all, files.File{Path: f.Path, Write: files.Bytes(f.Data)})
	}
	if err := b.Publish(ctx, all); err != nil {
		return nil, err
	}
	return b.answer(run, results[len(results)-1].Data), nil
}

func (b *batch) answer(run *report.Run, summary []byte) *Answer {
	return &Answer{b.Path, summary, func(width int) string {
		return run.Text(width) + "Report: " + units.Printable(filepath.Join(b.Path, "report.html")) + "\n"
	}}
}
