package nets

import "math"

// BestScale returns the full scale, at most the largest weight, that gives the least squared rounding error.
// Of errors that differ only by rounding, the first wins on every processor.
// It searches down to a fiftieth of the largest weight, coarsely and then finely. Invalid weights give NaN.
func (l Ladder) BestScale(w *Weights, r Rounding) float64 {
	if w.Validate() != nil {
		return math.NaN()
	}
	bins := w.Histogram()
	best, least := 1.0, l.SquaredError(bins, 1, r, nil)
	try := func(scale float64) {
		if cost := l.SquaredError(bins, scale, r, nil); cost < (1-TieShare)*least && scale <= 1 {
			best, least = scale, cost
		}
	}
	for scale := 0.9; scale > 1.0/50; scale *= 0.9 {
		try(scale)
	}
	coarse := best
	for k := 1; k <= 5; k++ {
		try(coarse * (1 + 0.02*float64(k)))
		try(coarse * (1 - 0.02*float64(k)))
	}
	return best * w.Largest()
}

// A Bin is some weights of nearly one value. Their Mean is a fraction of the largest weight.
type Bin struct{ Count, Mean float64 }

// Histogram returns the weights in up to 1,025 bins. Empty bins, and weights that are not finite, are left out.
func (w *Weights) Histogram() []Bin {
	const half = 512
	var all [2*half + 1]Bin
	largest := w.Largest()
	for _, block := range w.Blocks {
		for _, weight := range block.Values {
			if weight != 0 {
				weight /= largest
			}
			if math.Abs(weight) <= 1 {
				bin := &all[int(weight*half+(half+0.5+TieShare))]
				bin.Count, bin.Mean = bin.Count+1, bin.Mean+weight
			}
		}
	}
	var bins []Bin
	for _, bin := range all {
		if bin.Count > 0 {
			bins = append(bins, Bin{bin.Count, bin.Mean / bin.Count})
		}
	}
	return bins
}

// SquaredError is the expected squared error of the binned weights at a full scale, both as fractions of the largest
// weight. If variance is not nil, it gives the variance that each code adds. An invalid ladder gives NaN.
func (l Ladder) SquaredError(bins []Bin, fullScale float64, r Rounding, variance func(code int) float64) float64 {
	if l.Validate() != nil {
		return math.NaN()
	}
	offsets, sum := []float64{0.125, 0.375, 0.625, 0.875}, 0.0
	if r != Stochastic {
		offsets = []float64{r.fixedOffset()}
	}
	for _, offset := range offsets {
		// Bins rise, so most have the code of the one before.
		for i := 0; i < len(bins); {
			from, k, added := bins[i].Mean, l.code(bins[i].Mean/fullScale, offset), 0.0
			value, to := fullScale*l.Value(k), fullScale*l.surelyUpTo(k, offset)
			if variance != nil {
				added = variance(k)
			}
			for same := true; same; same = i < len(bins) && bins[i].Mean >= from && bins[i].Mean < to {
				miss := bins[i].Mean - value
				if sum += bins[i].Count * miss * miss; added != 0 {
					sum += bins[i].Count * fullScale * fullScale * added
				}
				i++
			}
		}
	}
	return sum / float64(len(offsets))
}

// surelyUpTo returns a fraction of full scale just short of where code k gives way to the next.
func (l Ladder) surelyUpTo(k int, offset float64) float64 {
	if k == l.Above {
		return math.Inf(1)
	}
	if k >= 0 {
		offset = 1 - offset
	}
	return l.Value(k) + offset*(l.Value(k+1)-l.Value(k)) - 1e-9
}
