package fit

import (
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/distuv"
)

// minimize returns where a cost is least between two ends. A grid of that many steps finds the valley,
// and a golden-section search its floor.
func minimize(low, high float64, steps int, cost func(x float64) float64) float64 {
	step, best, least := (high-low)/float64(steps), low, math.Inf(1)
	for k := range steps + 1 {
		if c := cost(low + float64(k)*step); c < least {
			best, least = low+float64(k)*step, c
		}
	}
	a, b := max(low, best-step), min(high, best+step)
	x, y := b-(b-a)/math.Phi, a+(b-a)/math.Phi
	atX, atY := cost(x), cost(y)
	for range 24 {
		if atX < atY {
			b, y, atY = y, x, atX
			x = b - (b-a)/math.Phi
			atX = cost(x)
		} else {
			a, x, atX = x, y, atY
			y = a + (b-a)/math.Phi
			atY = cost(y)
		}
	}
	return (a + b) / 2
}

// leastSquares returns the coefficients that bring the columns of a closest to y. They are zero if a leaves them open.
func leastSquares(a *mat.Dense, y []float64) []float64 {
	_, cols := a.Dims()
	x := mat.NewVecDense(cols, nil)
	if err := x.SolveVec(a, mat.NewVecDense(len(y), y)); err != nil {
		return make([]float64, cols)
	}
	return x.RawVector().Data
}

// polynomial returns c[0] + c[1]·x + c[2]·x² + ….
func polynomial(c []float64, x float64) (y float64) {
	for _, coefficient := range slices.Backward(c) {
		y = y*x + coefficient
	}
	return y
}

func median(values []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	return (sorted[(n-1)/2] + sorted[n/2]) / 2
}

func computeRMS(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// robustSD is the standard deviation of a normal distribution with the same median absolute deviation.
func robustSD(values []float64) float64 {
	middle, away := median(values), make([]float64, len(values))
	for k, v := range values {
		away[k] = math.Abs(v - middle)
	}
	return 1.4826 * median(away)
}

// differences returns each value less the one before it.
func differences(values []float64) []float64 {
	steps := make([]float64, len(values)-1)
	for k := range steps {
		steps[k] = values[k+1] - values[k]
	}
	return steps
}

// roundToDigits rounds to a number of significant digits, as a device file stores the value.
func roundToDigits(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	return rounded
}

// student is the half-width of a 95% interval, in standard errors.
func student(degrees int) float64 {
	return distuv.StudentsT{Sigma: 1, Nu: float64(degrees)}.Quantile(0.975)
}

// every returns the stride that thins n points to as many as a plot can show.
func every(n int) int { return 1 + n/1200 }
