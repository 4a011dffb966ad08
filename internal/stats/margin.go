package stats

import "gonum.org/v1/gonum/mathext"

// TailMargin returns how far the true mean may lie from the mean of count independent values, toward a worst case at
// the given distance from that mean. SumOfSquares is the sum of the values' squared deviations.
//
// It takes the variance to come from rare values at the worst case, which gives the most skewed distribution, and
// allows for one more such value than the sample shows. That is the exact Poisson bound for rare failures, which
// is 3·distance/count at 95% if none was seen. It tends to the normal bound as the variance grows.
func TailMargin(count int, sumOfSquares, distance, confidence float64) float64 {
	if distance <= 0 {
		return 0
	}
	failures := max(sumOfSquares, 0) / (distance * distance)
	return distance * (mathext.GammaIncRegInv(failures+1, confidence) - failures) / float64(count)
}

// BinomialTails returns the probabilities of at most, and of at least, that many hits in so many tries.
func BinomialTails(hits, tries int, probability float64) (atMost, atLeast float64) {
	k, n := float64(hits), float64(tries)
	if atMost = 1; hits < tries {
		atMost = mathext.RegIncBeta(n-k, k+1, 1-probability)
	}
	if atLeast = 1; hits > 0 {
		atLeast = mathext.RegIncBeta(k, n-k+1, probability)
	}
	return atMost, atLeast
}
