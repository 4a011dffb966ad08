package search

// IdealWeights is the obstacle of a design that misses a goal which ideal weights also miss.
const IdealWeights Obstacle = "ideal weights"

// FindAmongBest is s.Find for a goal that every design is expected to fail. It tries only the most favourable
// designs: a size search skips to its largest level count, and the other searches begin with theirs.
func FindAmongBest(s Search, score Scorer) (Course, error) {
	sizing, isSize := s.(size)
	if !isSize {
		return s.Find(score)
	}
	levelCount := max(sizing.most(), sizing.FewestLevels())
	c := Course{At: float64(levelCount)}
	_, err := c.try(score, sizing.at(levelCount), Never)
	return c, err
}
