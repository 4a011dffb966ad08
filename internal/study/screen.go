package study

import (
	"context"
	"errors"
	"slices"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/workload"
)

// screeningChipCount is the number of chips that test whether the hardware does better than ideal weights.
const screeningChipCount = 50

var errGoalReached = errors.New("the hardware reaches a goal that ideal weights miss")

// screenGoal ends a search early if ideal weights miss its goal, and returns nil if the search must run. Device noise
// can help an anneal, so the most favourable designs are still tried, on a few chips.
func (r *Runner) screenGoal(ctx context.Context, p spec.Point, point int, s search.Search) (*part, error) {
	model, err := p.Device.PrepareAll()
	if err != nil {
		return nil, err
	}
	checker, ok := r.newDesign(p.Design, model).Workload.(workload.GoalChecker)
	if !ok {
		return nil, nil
	}
	if reachable, err := checker.IsGoalReachable(ctx); reachable || err != nil {
		return nil, err
	}
	tryDesign := func(request search.Request) (*design, *attempt, error) {
		reduced := *request.Design
		reduced.Study.Chips, reduced.Study.Yield = min(reduced.Study.Chips, screeningChipCount), 0
		reduced.Study.Budget = false
		request.Design, request.Name, request.CountsCells = &reduced, request.Name+", screening", false
		return r.scorer(ctx, point).try(request, search.Never)
	}
	course, err := search.FindAmongBest(s, func(request search.Request, _ search.Stop) (search.Probe, error) {
		d, tried, err := tryDesign(request)
		if err != nil {
			return search.Probe{}, err
		}
		probe := d.probe(tried)
		if probe.Value >= d.Aim().Goal {
			return probe, errGoalReached
		}
		probe.At, probe.Verdict, probe.Obstacle = request.At, result.Fails, search.IdealWeights
		probe.Requirements = search.Requirements{}
		return probe, nil
	})
	if errors.Is(err, errGoalReached) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	answer, err := s.Answer(course)
	if err != nil {
		return nil, err
	}
	d, tried, err := tryDesign(answer)
	if err != nil {
		return nil, err
	}
	found := &part{attempt: *tried, Course: &course}
	return found, r.findDetails(ctx, d, found, nil)
}

// describeUnreachableGoal gives the finding of a search that screenGoal ended.
func (f finished) describeUnreachableGoal() (a result.Account) {
	if slices.ContainsFunc(f.Course.Curve, func(p search.Probe) bool { return p.Obstacle == search.IdealWeights }) {
		a.Finding = "Even ideal weights fail " + f.aim.Phrase + ", so the goal is the cause, not the device."
	}
	return a
}
