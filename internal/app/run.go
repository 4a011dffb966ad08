package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/hopbar/hopbar/configs"
	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/runfolder"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/study"
	"github.com/hopbar/hopbar/internal/units"
)

// RunOptions say how a study is run.
type RunOptions struct {
	runfolder.Options
	Jobs    int
	Version string       // of this hopbar
	Say     func(string) // is given sentences for the user
	// Progress, if not nil, is called when work starts, with the number of tasks and a count of the chips so far.
	Progress func(tasks int, chips func() int) Progress
}

// A Progress shows how far a run is.
type Progress interface {
	Advance() // by one task; goroutines may call it at the same time
	Stop()
}

// An Answer is what a finished run has to show.
type Answer struct {
	Folder  string
	Summary []byte                 // summary.json
	Text    func(width int) string // what is printed, in lines of that width
}

// LoadConfigs checks every config before any is used. Without paths, it returns the default study.
func LoadConfigs(paths, sets []string) ([]*config.File, error) {
	if len(paths) == 0 {
		builtIn, _ := configs.Study(configs.Default)
		file, err := config.Parse(configs.Default, builtIn, sets)
		return []*config.File{file}, BadInput(err)
	}
	files, errs := make([]*config.File, len(paths)), make([]error, len(paths))
	for i, path := range paths {
		files[i], errs[i] = loadConfig(path, sets)
	}
	return files, BadInput(errors.Join(errs...))
}

// Folders returns where each config's run goes: out itself for a lone config, or else a folder in it.
// Out may be empty. Configs of one name are numbered.
func Folders(out string, files []*config.File) (paths []string) {
	if out != "" && len(files) == 1 {
		return []string{out}
	}
	for _, file := range files {
		name := file.Name
		if !filepath.IsLocal(name) || name == "." {
			name = "study"
		}
		base := filepath.Join(cmp.Or(out, "out"), name)
		path := base
		for n := 2; slices.Contains(paths, path); n++ {
			path = fmt.Sprint(base, "-", n)
		}
		paths = append(paths, path)
	}
	return paths
}

// Run does a config's unfinished work in a folder, and writes its results. A shard has no answer. There may be
// both an answer and an error, if ngspice disagrees with it.
func Run(ctx context.Context, file *config.File, path string, o RunOptions) (answer *Answer, err error) {
	b, err := openBatch(ctx, file, path, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	if err := b.work(ctx); err != nil {
		return nil, err
	}
	if shard := o.Shard; shard.Count > 0 {
		if err := b.confirmShard(ctx); err != nil {
			return nil, err
		}
		o.Say(fmt.Sprintf("Shard %d/%d is done. When all are, run: hopbar merge %s", shard.Index, shard.Count, b.Path))
		return nil, nil
	}
	return b.publish(ctx)
}

// confirmShard has ngspice check the points whose first chip is the shard's.
func (b *batch) confirmShard(ctx context.Context) error {
	var points []int
	for n, task := range b.tasks {
		if task.Block == 0 && b.options.Shard.Has(n) && b.Revision() == spec.Revision {
			points = append(points, task.Point)
		}
	}
	reports, _, err := b.confirm(ctx, points, -1)
	if err != nil {
		return err
	}
	return b.outcome(points, reports)
}

// work does the shard's unfinished tasks.
func (b *batch) work(ctx context.Context) error {
	var own, pending []study.Task
	for n, task := range b.tasks {
		if b.options.Shard.Has(n) {
			own = append(own, task)
		}
	}
	pending = slices.DeleteFunc(slices.Clone(own), b.finished)
	if done := len(own) - len(pending); done > 0 {
		b.options.Say(fmt.Sprintf("%s holds %d of %s already.", b.Path, done, units.Count(len(own), "task")))
	}
	if len(pending) == 0 {
		return nil
	}
	// Small chips leave much garbage on a small heap, and every collection stops all cores. This block makes
	// collections rarer.
	defer runtime.KeepAlive(make([]byte, 16<<20))
	seconds := study.Estimate(ctx, b.sweep, 25) * float64(len(pending)) / float64(len(b.tasks))
	if cores := b.cores(); seconds/float64(cores) > 60 {
		b.options.Say(fmt.Sprintf("This will take roughly %s on %s. Ctrl-C stops it, and keeps what is finished.",
			units.Roughly(seconds/float64(cores)), units.Count(cores, "core")))
	}
	var bar Progress
	if b.options.Progress != nil {
		bar = b.options.Progress(len(pending), b.runner.Chips)
		defer bar.Stop()
	}
	return b.runner.Do(ctx, pending, func(context.Context, study.Task) error {
		if bar != nil {
			bar.Advance()
		}
		return nil
	})
}
