package fit

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/internal/table"
)

func directionWords() []string {
	return []string{"potentiation", "depression", "ltp", "ltd", "set", "reset", "up", "down", "gp", "gd", "pot", "dep"}
}

var cycleInName = regexp.MustCompile(`\b(cycle|run|train) ?\d+\b`)

// deriveDeviceName returns the label of a file, column or row without the words for a direction or a cycle.
func deriveDeviceName(label string) string {
	words := slices.DeleteFunc(table.Words(label),
		func(word string) bool { return slices.Contains(directionWords(), word) })
	return strings.TrimSpace(cycleInName.ReplaceAllString(strings.Join(words, " "), ""))
}

// pairDevices joins, in their order, the devices that only rise with those that only fall. A file or a column for
// each direction is no evidence of two devices, whatever their names are.
func pairDevices(up, down *direction) {
	listUnpaired := func(d, other *direction) (names []string) {
		seen := map[string]bool{}
		for _, t := range other.trains {
			seen[t.device] = true
		}
		for _, t := range d.trains {
			if !seen[t.device] {
				seen[t.device], names = true, append(names, t.device)
			}
		}
		return names
	}
	rising, falling := listUnpaired(up, down), listUnpaired(down, up)
	for k, t := range down.trains {
		if index := slices.Index(falling, t.device); index >= 0 && index < len(rising) {
			down.trains[k].device = rising[index]
		}
	}
}

// findSpread takes each device's speed as the weighted mean over its trains. Noise explains part of their scatter.
// A speed is relative to its direction's curve, so a direction that only one device has says nothing about it.
func (p *Pulse) findSpread(directions []*direction) {
	type estimate struct{ sum, weight float64 }
	estimates, names := map[string]estimate{}, map[string]bool{}
	for _, d := range directions {
		hasSeveral := slices.ContainsFunc(d.trains, func(t train) bool { return t.device != d.trains[0].device })
		for k, t := range d.trains {
			if names[t.device] = true; hasSeveral {
				e, weight := estimates[t.device], 1/(d.speedVariance(k)+1e-8)
				estimates[t.device] = estimate{e.sum + weight*d.speeds[k], e.weight + weight}
			}
		}
	}
	var speeds, noises []float64
	for _, device := range slices.Sorted(maps.Keys(estimates)) {
		e := estimates[device]
		speeds, noises = append(speeds, e.sum/e.weight), append(noises, 1/e.weight)
	}
	if p.Devices = len(names); speeds != nil {
		p.DeviceSpread = new(math.Sqrt(max(0, stat.Variance(speeds, nil)-stat.Mean(noises, nil))))
	}
}
