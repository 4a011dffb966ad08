package device

import (
	"hash/crc32"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Reads are the conductances of a level's cells, measured at one age.
type Reads struct {
	Age float64
	G   []float64
}

func (l Level) at(age float64) []float64 {
	for _, reads := range l.Reads {
		if sameAge(reads.Age, age) {
			return reads.G
		}
	}
	return nil
}

// A Summary describes samples, and how far they are from normal.
type Summary struct {
	Count    int
	Mean, SD float64 // SD is the sample standard deviation, and 0 for a single cell
	CoreSD   float64 // that of a normal distribution with the same quartiles
	Outliers int     // cells beyond three SD; a normal distribution has 0.27%
}

// Summarize describes the samples.
func (r Reads) Summarize() Summary {
	if len(r.G) == 0 {
		return Summary{}
	}
	s := Summary{Count: len(r.G), Mean: r.G[0]}
	if s.Count == 1 {
		return s
	}
	s.Mean, s.SD = stat.MeanStdDev(r.G, nil)
	sorted := slices.Sorted(slices.Values(r.G))
	const quartileSpan = 1.349 // of a unit normal
	quartile := func(p float64) float64 { return stat.Quantile(p, stat.Empirical, sorted, nil) }
	s.CoreSD = (quartile(0.75) - quartile(0.25)) / quartileSpan
	for _, g := range sorted {
		if math.Abs(g-s.Mean) > 3*s.SD {
			s.Outliers++
		}
	}
	return s
}

// sampleWriter draws each cell from the measured cells of its level, at the device's age.
type sampleWriter struct{}

func (sampleWriter) prepare(m *Model) step {
	samples := perState(m, func(s *State) []float64 {
		if m.noSpread {
			return []float64{stat.Mean(s.samples, nil)}
		}
		return s.samples
	})
	reweightings := perState(m, func(s *State) *reweighting { return s.reweighting })
	return func(r *row) {
		key, signs := r.key(forWriting), kernel.Key(r.chip, uint64(forLevelMeans))
		for j, cell := range r.cells {
			r.seek(key, j)
			level := samples[cell.State]
			index := r.rng.IntN(len(level))
			if r.g[j] = level[index]; reweightings[cell.State] != nil {
				r.g[j] = reweightings[cell.State].redraw(r, level, index, signs>>(cell.State%64))
			}
		}
		r.stats.Tries += len(r.cells)
		r.clip()
	}
}

func (sampleWriter) expect(d *Device, s *State) (mean, sd float64) {
	if mean, sd = stat.MeanStdDev(s.designSamples, nil); d.noSpread {
		return mean, 0
	}
	return mean, sd
}

// Split deals each level's cells into two halves, to choose a design on one and score it on
// the other. Both models expect the means and standard deviations of the first half, so that
// the second stays unseen, unless the design age has samples of its own.
func (m *Model) Split(key uint64) (choose, score *Model) {
	first, second, changes := slices.Clone(m.States), slices.Clone(m.States), m.changes()
	for k, s := range m.States {
		dealt, half := slices.Clone(s.samples), len(s.samples)/2
		rng := kernel.Rand(kernel.Key(key, uint64(crc32.ChecksumIEEE([]byte(s.Label)))))
		rng.Shuffle(len(dealt), func(i, j int) { dealt[i], dealt[j] = dealt[j], dealt[i] })
		if m.DesignAge == m.Age && half > 1 {
			s.designSamples = dealt[:half]
			m.expect(&s, changes)
		}
		first[k], second[k] = s, s
		first[k].samples, second[k].samples = dealt[:half], dealt[half:]
	}
	return newModel(m.Device, sortStates(first)), newModel(m.Device, sortStates(second))
}
