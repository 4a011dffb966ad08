package study

import (
	"context"

	"github.com/hopbar/hopbar/internal/search"
	"github.com/hopbar/hopbar/internal/workload"
)

// An attempt is the chips on which a design was tried. Its JSON is part of the journal's format.
type attempt struct {
	Tally workload.Tally `json:"tally"`

	// For a measured device, the same chips on the two extreme devices, and the result of countCellsNeeded.
	Pessimistic workload.Tally `json:"pessimistic,omitzero"`
	Optimistic  workload.Tally `json:"optimistic,omitzero"`
	CellsNeeded int            `json:"cells_needed,omitempty"`
}

func (a *attempt) hasExtremes() bool { return a.Pessimistic.Chips > 0 }

func (a *attempt) merge(other *attempt) {
	a.Tally.Merge(&other.Tally)
	a.Pessimistic.Merge(&other.Pessimistic)
	a.Optimistic.Merge(&other.Optimistic)
	a.CellsNeeded = max(a.CellsNeeded, other.CellsNeeded)
}

// A scorer tries the designs of one point's search, and journals each, so that an interrupted search loses one at most.
type scorer struct {
	*Runner
	ctx   context.Context
	point int
}

func (r *Runner) scorer(ctx context.Context, point int) scorer { return scorer{r, ctx, point} }

// score is a search.Scorer.
func (s scorer) score(request search.Request, stop search.Stop) (search.Probe, error) {
	d, a, err := s.try(request, stop)
	if err != nil {
		return search.Probe{}, err
	}
	probe := d.probe(a)
	probe.At = request.At
	return probe, nil
}

func (s scorer) try(request search.Request, stop search.Stop) (*design, *attempt, error) {
	d, err := s.prepare(s.ctx, request.Design)
	if err != nil {
		return nil, nil, err
	}
	whole, early := request.Name, request.Name+", in part"
	if stop == search.Never {
		early = whole
	}
	if a, err := Load[attempt](s.journal, s.point, early); a != nil || err != nil {
		return d, a, err
	}
	a, err := Load[attempt](s.journal, s.point, request.Name+", in part")
	if err != nil {
		return nil, nil, err
	} else if a == nil {
		a = new(attempt)
	}
	if err = s.extend(s.ctx, d, &a.Tally, stop); err == nil && d.needsExtremes() {
		if err = s.extendExtremes(s.ctx, d, a, stop); err == nil && request.CountsCells && d.probe(a).Unproven {
			a.CellsNeeded, err = s.countCellsNeeded(s.ctx, d, a)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	return d, a, Save(s.journal, s.point, early, a)
}

// extend runs further chips in order, and looks at the result each time their number has doubled.
func (r *Runner) extend(ctx context.Context, d *design, t *workload.Tally, stop search.Stop) error {
	for all := d.Study.Chips; t.Chips < all && !d.mayStop(t, stop); {
		chips := min(max(4, 2*t.Chips), all)
		if stop == search.Never {
			chips = all
		} else if all < 16 {
			chips = min(t.Chips+2, all) // so few chips are costly ones
		}
		if err := r.run(ctx, d, t, t.Chips, chips); err != nil {
			return err
		}
	}
	return nil
}
