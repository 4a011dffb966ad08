package config

import (
	"errors"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
	"github.com/hopbar/hopbar/nets"
)

// studyDraft is what these keys say that only the resolver needs.
type studyDraft struct {
	ends     [2]string   // of a limit study's range, as typed
	hardEnds [][2]string // of a spec study: each key and its hard end, as typed
}

// automatic stands for a fraction that follows from other keys.
const automatic = -1

func studyKeys() []key { return slices.Concat(questionKeys(), targetKeys(), trialKeys()) }

// usedBy is the unused function of a key for one kind of study, and for searches that aim at the same.
func usedBy(kind spec.Kind) func(*Config) string {
	return only("by "+string(kind)+" studies",
		func(c *Config) bool { return c.Study.Kind == kind || c.Study.Measures() == kind })
}

func whereCued(c *Config) string {
	if c.IsMemory() && (c.Study.Measures() != spec.Capacity || c.Study.ByRecall) {
		return ""
	}
	return "it is used only where a memory recalls cues; a capacity study does that with study.criterion: recall"
}

// questionKeys say what is asked.
func questionKeys() []key {
	kinds := []spec.Kind{
		spec.Size, spec.Recall, spec.Limit, spec.Sheet, spec.Capacity, spec.Forgetting, spec.Accuracy, spec.Cut,
	}
	aims := []spec.Aim{
		spec.AimRecall, spec.AimCapacity, spec.AimSpan, spec.AimRecognition, spec.AimAccuracy, spec.AimCut,
	}
	return []key{
		{
			"study.kind", "size", choice(func(c *Config) *spec.Kind { return &c.Study.Kind }, kinds...),
			"The [question](studies.md).", nil,
		},
		{
			"study.aim", "recall", choice(func(c *Config) *spec.Aim { return &c.Study.Aim }, aims...),
			"What a size, limit or spec study must reach. `network.model` implies `accuracy`, and `network.graph` " +
				"`cut`.",
			only("by size, limit and spec studies", func(c *Config) bool { return c.Study.Searches() }),
		},
		{
			"study.want", "", number(measure(units.None, -1e15, 1e15),
				func(c *Config) *float64 { return &c.Study.WantedCut }),
			"The patterns that an aim of capacity or span asks for, or the cut that an anneal must reach.",
			only("for max-cut, and with an aim of capacity or span", func(c *Config) bool {
				return c.Study.Want > 0 || c.Study.Measures() == spec.Cut
			}),
		},
		{
			"study.max_levels", "256", number(whole(2, device.MaxLevels),
				func(c *Config) *int { return &c.Study.MaxLevels }),
			"Where a size study stops.", usedBy(spec.Size),
		},
		{
			"study.vary", "", varied(),
			"The key that a limit study moves; or the keys of a [spec sheet](spec-sheet.md), each with its hard end.",
			only("by limit and spec studies", func(c *Config) bool {
				return c.Study.Kind == spec.Limit || c.Study.Kind == spec.Sheet
			}),
		},
		{
			"study.range", "",
			listOf("two values of that key", 2, 2, anyText, func(c *Config, v []string) { c.ends = [2]string(v) }),
			"The ends between which a limit study searches, in either order.", usedBy(spec.Limit),
		},
		{
			"study.criterion", "stable", either(func(c *Config) *bool { return &c.Study.ByRecall }, "stable", "recall"),
			"Whether patterns fit while all are stable, or while recall meets the target.", usedBy(spec.Capacity),
		},
		{
			"study.budget", "true", flag(func(c *Config) *bool { return &c.Study.Budget }),
			"Also finds how much each non-ideality costs. Limit, capacity and forgetting studies do not.", nil,
		},
	}
}

// targetKeys say when a design passes.
func targetKeys() []key {
	float, fraction := number[float64], share(0, 1).doubting(1.5, "%")
	return []key{
		{
			"study.target", "95%", float(share(0.01, 1).doubting(1.5, "%"),
				func(c *Config) *float64 { return &c.Study.Target }),
			"The recall that a design must reach, the fraction of patterns that a span must keep, or an anneal's " +
				"chance of success.",
			func(c *Config) string {
				if c.Study.Measures() == spec.Cut {
					return ""
				}
				return whereCued(c)
			},
		},
		{
			"study.worst", "auto", float(fraction, func(c *Config) *float64 { return &c.Study.Worst }).or("auto",
				automatic),
			"The least recall that any one fixed pattern may have. `auto` lets it fail four times as often as the " +
				"target allows; 0 asks nothing of single patterns.",
			only("where a memory recalls its patterns", func(c *Config) bool {
				return whereCued(c) == "" && c.Study.Measures() != spec.Forgetting
			}),
		},
		{
			"study.yield", "auto",
			float(fraction, func(c *Config) *float64 { return &c.Study.Yield }).or("auto", automatic).or("off", 0),
			"The fraction of chips that must each meet the target. `auto` is 95% in a spec study, and otherwise `off`.",
			only("where each chip has a target to meet", func(c *Config) bool {
				return c.Study.Kind != spec.Forgetting && (c.Study.Kind != spec.Capacity || c.Study.ByRecall)
			}),
		},
		{
			"study.tolerance", "0", float(share(0, 0.5), func(c *Config) *float64 { return &c.Study.Tolerance }),
			"The fraction of a pattern's bits that may be wrong at the end of a recall that counts.", whereCued,
		},
		{
			"study.confidence", "95%",
			float(share(0.5, 0.999999), func(c *Config) *float64 { return &c.Study.Confidence }).or("none", 0),
			"Of each one-sided bound. With `none`, a search goes by the point estimates and proves nothing.", nil,
		},
	}
}

// trialKeys say what is tried.
func trialKeys() []key {
	count, trials := number[int], whole(1, spec.MaxTrials)
	steady := only("by forgetting studies without study.transient",
		func(c *Config) bool { return c.Study.Measures() == spec.Forgetting && c.Study.Transient == 0 })
	return []key{
		{
			"study.chips", "auto", count(trials, func(c *Config) *int { return &c.Study.Chips }).or("auto", 0),
			"Independent trials. `auto` is 400, or 20/(1 − target) or 20/(1 − yield) if that is more. A classifier " +
				"has [its own](classifier.md#bounds).",
			nil,
		},
		{
			"study.cues", "100", count(trials, func(c *Config) *int { return &c.Study.Cues }),
			"On each chip, going round the patterns. More are taken where the [worst pattern or the " +
				"yield](studies.md#what-passes) needs them.",
			whereCued,
		},
		{
			"study.noise", "5%", number(share(0, 1), func(c *Config) *float64 { return &c.Study.Noise }),
			"The fraction of a cue's bits that are wrong.", whereCued,
		},
		{
			"study.noise_model", "flip",
			oneOf(func(c *Config, i int) { c.Study.NoiseModel = nets.Noise(i) }, "flip", "redraw"),
			"Whether those bits are distinct, or drawn with replacement.", whereCued,
		},
		{
			"study.sets", "nested", either(func(c *Config) *bool { return &c.Study.Fresh }, "nested", "fresh"),
			"Whether one more pattern joins the old ones, or all are drawn anew.", usedBy(spec.Capacity),
		},
		{
			"study.stream", "50000", count(whole(1, MaxStream), func(c *Config) *int { return &c.Study.Stream }),
			"Patterns after which the memory is tested, shared among the chips.", steady,
		},
		{
			"study.warmup", "200", count(whole(0, MaxStream), func(c *Config) *int { return &c.Study.Warmup }),
			"Patterns that each chip stores before its first test.", steady,
		},
		{
			"study.ages", "auto", count(whole(1, 10_000), func(c *Config) *int { return &c.Study.Ages }).or("auto", 0),
			"How many of the latest patterns are tested. `auto` is 16, or `want` if that is more, or all of a " +
				"transient.",
			usedBy(spec.Forgetting),
		},
		{
			"study.transient", "", count(trials, func(c *Config) *int { return &c.Study.Transient }),
			"Stores this many patterns from zero on each chip, and tests once.", usedBy(spec.Forgetting),
		},
	}
}

// varied is one key, or a mapping of keys to their hard ends.
func varied() kind {
	k := text("a key whose value is a number, or such keys with a value each",
		func(c *Config) *string { return &c.Study.Vary })
	readOne := k.read
	k.shape = scalarOrMapping
	k.read = func(n *yaml.Node) (func(*Config), Value, error) {
		if follow(n).Kind != yaml.MappingNode {
			return readOne(n)
		}
		ends, err := flatten("", follow(n))
		if err == nil && len(ends) == 0 {
			err = errors.New("no key is given; leave this out to vary the usual ones")
		}
		return func(c *Config) { c.hardEnds = ends }, Value{Text: flow(n)}, err
	}
	return k
}

// flatten lists the dotted keys of nested mappings, each with its value.
func flatten(section string, mapping *yaml.Node) (pairs [][2]string, err error) {
	for entry := range slices.Chunk(mapping.Content, 2) {
		name, value := join(section, entry[0].Value), follow(entry[1])
		inner := [][2]string{{name, value.Value}}
		if value.Kind == yaml.MappingNode {
			inner, err = flatten(name, value)
		} else if value.Kind != yaml.ScalarNode {
			err = errors.New(name + " takes one value, its hard end; the config's own value is the other")
		}
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, inner...)
	}
	return pairs, nil
}
