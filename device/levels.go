package device

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

// A Spacing is the quantity in which levels are evenly spaced.
type Spacing int

// The spacings.
const (
	Conductance Spacing = iota
	Resistance
	Log
)

// Levels returns count conductances from low to high, or nil for a count below 2.
func (s Spacing) Levels(low, high float64, count int) []float64 {
	if count < 2 {
		return nil
	}
	g := make([]float64, count)
	for k := range g {
		f := float64(k) / float64(count-1)
		switch s {
		case Conductance:
			g[k] = low + f*(high-low)
		case Resistance:
			g[k] = 1 / ((1-f)/low + f/high)
		case Log:
			g[k] = low * math.Pow(high/low, f)
		}
	}
	g[0], g[count-1] = low, high
	return g
}

// A Level is one that a device lists: a conductance, or measured samples.
type Level struct {
	Label string
	G     float64 // the target, if there are no Reads
	SD    float64 // this level's own standard deviation of programming
	Reads []Reads
}

func (l Level) validate(measured bool) error {
	if measured != (len(l.Reads) > 0) {
		return errors.New("either all levels are measured, or none is")
	}
	err := notNegative("its conductance and standard deviation", l.G, l.SD)
	for _, reads := range l.Reads {
		err = cmp.Or(err, notNegative("the age", reads.Age), finite("the measured cells", reads.G...))
	}
	return err
}

// NearestEven returns the indices of the count different states that are nearest to the device's spacing.
// It returns nil for a count below 2 or above the number of states.
func (m *Model) NearestEven(count int) []int {
	if count < 2 || count > len(m.States) {
		return nil
	}
	// Measured levels that were written at even steps are taken at even steps, so that
	// the choice does not chase the sampling error of their later means.
	if steps := m.evenlyWritten(); steps != nil {
		indices := make([]int, count)
		for k := range indices {
			indices[k] = steps[(2*k*(len(steps)-1)+count-1)/(2*(count-1))]
		}
		slices.Sort(indices)
		return indices
	}
	n, spacing := len(m.States), m.Spacing
	if m.States[0].Mean <= 0 {
		spacing = Conductance
	}
	wanted := spacing.Levels(m.States[0].Mean, m.States[n-1].Mean, count)
	// cost[s] is the least total distance with the levels so far placed and at most s states passed over.
	cost, skip := make([]float64, n-count+1), make([][]bool, count)
	tolerance := 1e-9 * m.States[n-1].Mean // so that no last digit decides a tie
	for k, g := range wanted {
		skip[k] = make([]bool, len(cost))
		for s := range cost {
			cost[s] += math.Abs(m.States[k+s].Mean - g)
			if skip[k][s] = s > 0 && cost[s-1] <= cost[s]+tolerance; skip[k][s] {
				cost[s] = cost[s-1]
			}
		}
	}
	indices := make([]int, count)
	for k, s := count-1, len(cost)-1; k >= 0; k-- {
		for skip[k][s] {
			s--
		}
		indices[k] = k + s
	}
	return indices
}

// evenlyWritten returns the measured states in the order in which they were written, if
// each was then nearest to its own place in the device's spacing; otherwise nil.
func (m *Model) evenlyWritten() []int {
	order := make([]int, len(m.States))
	for k := range order {
		order[k] = k
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(m.States[a].Target, m.States[b].Target) })
	low, high := m.States[order[0]].Target, m.States[order[len(order)-1]].Target
	if !m.Measured() || m.Spacing != Conductance || low == high {
		return nil
	}
	for k, i := range order {
		if math.Round((m.States[i].Target-low)/(high-low)*float64(len(order)-1)) != float64(k) {
			return nil
		}
	}
	return order
}

// Even reports whether the states' means are evenly spaced.
func (m *Model) Even() bool { return m.evenIn(func(s *State) float64 { return s.Mean }) }

// Sliceable reports whether the states can serve as the digits of a weight that takes several cells. For that, they
// are written at even steps. Where their means then move apart, as at a clamp, that is an error like any other.
func (m *Model) Sliceable() bool {
	return m.Even() || !m.Measured() && m.evenIn(func(s *State) float64 { return s.Target })
}

func (m *Model) evenIn(value func(*State) float64) bool {
	last := len(m.States) - 1
	for k := range m.States {
		low := value(&m.States[0])
		span := value(&m.States[last]) - low
		if math.Abs(value(&m.States[k])-low-span*float64(k)/float64(last)) > 1e-12*span {
			return false
		}
	}
	return true
}

// Overlap returns, for each state, the fraction of its cells that lie nearer another state's mean.
func (m *Model) Overlap() []float64 {
	fractions := make([]float64, len(m.States))
	for k, s := range m.States {
		low, high := math.Inf(-1), math.Inf(1)
		if k > 0 {
			low = (m.States[k-1].Mean + s.Mean) / 2
		}
		if k+1 < len(m.States) {
			high = (m.States[k+1].Mean + s.Mean) / 2
		}
		for _, g := range s.samples {
			if g < low || g > high {
				fractions[k]++
			}
		}
		fractions[k] /= float64(max(len(s.samples), 1))
		if s.samples == nil && s.SD > 0 {
			spread := distuv.Normal{Mu: s.Mean, Sigma: s.SD}
			fractions[k] = spread.CDF(low) + spread.Survival(high)
		}
	}
	return fractions
}
