package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/files"
	"github.com/hopbar/hopbar/internal/runfolder"
)

var errUnfinished = errors.New("the run is unfinished; the command that began it goes on from here")

// Merge writes the results of a folder whose shards have all finished. If an unsharded run that would replace earlier
// results was interrupted, it gives the earlier ones.
func Merge(ctx context.Context, path string, o RunOptions) (*Answer, error) {
	current, replacement, err := runfolder.FindConfigs(path)
	if err != nil {
		return nil, err
	}
	if replacement != "" {
		replacing := o
		replacing.Replacement = true
		answer, err := mergeConfig(ctx, replacement, path, replacing)
		if _, refused := errors.AsType[*files.Refusal](err); !refused && !errors.Is(err, errUnfinished) {
			return answer, err
		}
	}
	return mergeConfig(ctx, current, path, o)
}

func mergeConfig(ctx context.Context, configPath, path string, o RunOptions) (answer *Answer, err error) {
	file, err := loadRunConfig(configPath)
	if err != nil {
		return nil, BadInput(err)
	}
	b, err := openBatch(ctx, file, path, o)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, b.Close()) }()
	var missing []int
	for n, task := range b.tasks {
		if !b.finished(task) {
			missing = append(missing, n%b.Shards())
		}
	}
	slices.Sort(missing)
	switch missing = slices.Compact(missing); {
	case len(missing) == 0:
		return b.publish(ctx)
	case b.Shards() == 1:
		return nil, errUnfinished
	case b.IsReplacement():
		o.Say(path + " keeps its earlier results until all shards are done.")
	}
	list := strings.ReplaceAll(strings.Trim(fmt.Sprint(missing), "[]"), " ", ",")
	return nil, fmt.Errorf("of %d shards, these are missing or unfinished: %s; run each again, as with "+
		"--shard %d/%[1]d, and then merge", b.Shards(), list, missing[0])
}
