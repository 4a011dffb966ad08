package config

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/stats"
)

func (r *resolver) study() {
	s := &r.Study
	if s.Worst == automatic {
		s.Worst = max(0, math.Round(1e12*(1-4*(1-s.Target)))/1e12)
	}
	if s.Yield == automatic {
		if s.Yield = 0; s.Kind == spec.Sheet {
			s.Yield = 0.95
		}
	}
	if s.Searches() && (s.Measures() == spec.Capacity || s.Measures() == spec.Forgetting) {
		s.Want = int(min(s.WantedCut, spec.MaxTrials))
		r.refuse(s.WantedCut <= 0, "study.aim", "this aim needs study.want, the number of patterns to reach")
		r.refuse(s.WantedCut != float64(s.Want), "study.want", "this is a whole number of patterns, up to a million")
		if s.ByRecall && s.Aim == spec.AimCapacity {
			r.Patterns.Count = s.Want
		}
	}
	r.chips()
	if s.Measures() == spec.Forgetting {
		r.stream()
	}
}

// chips settles their number, and refuses a search that has too few ever to pass.
func (r *resolver) chips() {
	s := &r.Study
	// A target is proved from each chip's score only where that is a fraction which the config sets a goal for.
	hasTarget := whereCued(r.Config) == "" || s.Measures() == spec.Cut && r.MaxCut.OwnTarget
	if s.Chips == 0 {
		enough := func(goal float64) int {
			if goal == 1 {
				return 0 // no number is
			}
			return int(min(math.Ceil(20/(1-goal)-1e-6), spec.MaxTrials))
		}
		if s.Chips = 400; s.Measures() == spec.Accuracy {
			s.Chips = r.classifierChips()
		}
		if s.Chips = max(s.Chips, enough(s.Yield)); hasTarget {
			s.Chips = max(s.Chips, enough(s.Target))
		}
	}
	if !s.Searches() && !s.ByRecall || s.Confidence == 0 {
		return
	}
	prove := func(what string, need float64) {
		switch {
		case !(need <= spec.MaxTrials):
			r.fail("study."+what,
				fmt.Errorf("no number of chips can prove this %s; lower it, or use study.confidence: none", what))
		case float64(s.Chips) < need:
			r.fail("study.chips", fmt.Errorf("even %d flawless chips could not prove the %s at this confidence; "+
				"use at least %.0f", s.Chips, what, need))
		}
	}
	if hasTarget && s.Searches() {
		prove("target", float64(stats.FewestTrials(s.Target, s.Confidence)))
	}
	if s.Yield > 0 {
		prove("yield", math.Ceil(math.Log(1-s.Confidence)/-math.Abs(math.Log(s.Yield))))
	}
}

// classifierChips returns the default for a classifier, each of whose chips is scored on many rows. A search that can
// meet rare faults takes so many that the allowance for a chip that was not drawn is under a third of study.loss.
func (r *resolver) classifierChips() int {
	const minChips = 100
	variesFaults := r.Study.Kind == spec.Sheet || slices.ContainsFunc([]string{"stuck", "endurance", "write_verify"},
		func(section string) bool { return strings.Contains(r.Study.Vary, "device."+section) })
	if loss := r.Classifier.Loss; r.Study.Searches() && r.Study.Confidence > 0 && loss > 0 &&
		(r.HasRareFaults() || variesFaults) && !r.file.provenance.usesLegacyRules() {
		return max(minChips, int(min(math.Ceil(10/loss-1e-6), spec.MaxTrials)))
	}
	return minChips
}

// stream settles how many of a stream's patterns are stored and tested.
func (r *resolver) stream() {
	s := &r.Study
	if s.Ages == 0 {
		if s.Ages = max(16, s.Want); s.Transient > 0 {
			s.Ages = min(s.Transient, 10_000)
		} else if r.given("study.warmup") != nil {
			s.Ages = max(min(s.Ages, s.Warmup+1), s.Want)
		}
	}
	if r.given("study.warmup") == nil {
		s.Warmup = max(s.Warmup, s.Ages)
	}
	r.refuse(s.Want > s.Ages, "study.want",
		fmt.Sprintf("only %d ages are tested; raise study.ages or study.transient", s.Ages))
	r.refuse(s.Transient > 0 && s.Ages > s.Transient, "study.ages",
		"this is more than the patterns that study.transient stores")
	r.refuse(s.Transient == 0 && s.Ages > s.Warmup+1, "study.ages",
		"the warm-up is too short to have stored that many patterns")
	r.refuse(s.Transient == 0 && float64(s.Chips)*float64(s.Warmup) > 10*MaxStream, "study.warmup",
		"all chips together would store more than 1e9 patterns")
}
