package workload

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/stats"
	"github.com/hopbar/hopbar/internal/units"
)

// solvedChance is the chance with which a run of several anneals must reach the cut, to count as a solution.
const solvedChance = 0.99

func (m *maxCut) Aim() result.Aim {
	goal, _ := m.goal(context.Background()) // Trial reports the error
	phrase := fmt.Sprintf("to reach a cut of %s in at least %s of anneals",
		cutText(goal.want), result.Percent(goal.target))
	if !m.MaxCut.OwnTarget && goal.target > leastTarget {
		phrase += " (half as often as ideal weights)"
	}
	return result.Aim{Name: "success", Task: "anneal", Goal: goal.target, Phrase: phrase}
}

// cutText prints 10 significant digits, or all digits before the point if those are more, so that two cuts of
// integer weights never print alike.
func cutText(cut float64) string {
	if math.Abs(cut) >= 1e10 && math.Abs(cut) < 1<<53 {
		return strconv.FormatFloat(cut, 'f', 0, 64)
	}
	return strconv.FormatFloat(cut, 'g', 10, 64)
}

// annealsToSolution returns how many anneals reach the cut with solvedChance, if one does with the chance success.
func annealsToSolution(success float64) float64 {
	return max(1, math.Log(1-solvedChance)/math.Log1p(-success))
}

func (m *maxCut) Describe(o Outcome) result.Account {
	goal, _ := m.goal(context.Background())
	aim, cuts := m.Aim(), o.Tally.Samples[0]
	best, idealSuccess := bestCut(cuts), m.success(goal.ideal, goal.want)
	a := result.Account{
		Finding: fmt.Sprintf("The design reaches a cut of %s in %s of anneals%s, against %s with ideal weights. "+
			"Its best cut is %s.", cutText(goal.want), aim.Text(o.Score.Value), m.boundsClause(aim, o.Score),
			aim.Text(idealSuccess), cutText(best)),
		Headline: fractionHeadline(aim, o.Score),
		Row:      append(scoreCells(m.Study, aim, o.Score), result.Text("best cut", cutText(best))),
		Charts:   m.charts(o.Tally, goal),
	}
	var seconds, joules *float64 // missing if no anneal succeeded
	timeText, energyText := "none", "none"
	if o.Score.Value > 0 {
		anneals := annealsToSolution(o.Score.Value)
		seconds, joules = new(anneals*m.turns()*m.ReadTime), new(anneals*o.Usage.Energy)
		timeText, energyText = units.Second.Format(*seconds), units.Joule.Format(*joules)
	}
	a.Row = append(a.Row, result.Text("time to solution", timeText), result.Text("energy to solution", energyText))
	a.Columns = []result.Cell{
		result.Number("success", units.Share, o.Score.Value), result.Number("success_low", units.Share, o.Score.Low),
		result.Number("success_high", units.Share, o.Score.High),
		result.Number("ideal_success", units.Share, idealSuccess),
		result.Text("wanted_cut", cutText(goal.want)), result.Text("best_cut", cutText(best)),
		result.Number("mean_cut", units.None, cuts.Mean()), result.Optional("time_to_solution", units.Second, seconds),
		result.Optional("energy_to_solution", units.Joule, joules),
	}
	a.Objects = []result.Object{result.JSON(struct {
		Success      float64  `json:"success"`
		Low          float64  `json:"success_low"`
		High         float64  `json:"success_high"`
		IdealSuccess float64  `json:"ideal_success"`
		Want         float64  `json:"wanted_cut"`
		Best         float64  `json:"best_cut"`
		Mean         float64  `json:"mean_cut"`
		IdealBest    float64  `json:"ideal_best_cut"`
		Seconds      *float64 `json:"time_to_solution"`
		Joules       *float64 `json:"energy_to_solution"`
	}{
		o.Score.Value, o.Score.Low, o.Score.High, idealSuccess, goal.want, best, cuts.Mean(), bestCut(goal.ideal),
		seconds, joules,
	})}
	a.Join(result.Account{Scope: m.scope(), Warnings: []string{m.hardGoalWarning(o, goal)}})
	return a
}

func (m *maxCut) scope() []string {
	p := m.MaxCut
	graph := "a graph of "
	if p.BuiltIn {
		graph = "the built-in graph of "
	}
	return []string{
		graph + units.Count(p.Graph.Nodes(), "node"),
		fmt.Sprintf("%s with noise that falls from %s of a typical field to zero",
			units.Count(p.Sweeps, "sweep"), units.Share.Format(p.Noise)),
		m.quantizerScope(),
	}
}

// hardGoalWarning tells where the schedule, and not the hardware, keeps the anneals from the wanted cut.
func (m *maxCut) hardGoalWarning(o Outcome, goal cutGoal) string {
	success := m.success(goal.ideal, goal.want)
	if success >= 2*leastTarget && (success >= goal.target || !o.Searched) {
		return ""
	}
	keys := "study.want"
	if m.MaxCut.OwnTarget {
		keys += " or study.target"
	}
	return fmt.Sprintf("Even ideal weights reach a cut of %s in only %s of anneals, and their median cut is %s; "+
		"lower %s, or raise network.sweeps.",
		cutText(goal.want), result.Percent(success), cutText(findCutReachedBy(goal.ideal, 0.5)), keys)
}

func (m *maxCut) charts(t *Tally, goal cutGoal) []result.Chart {
	axis := m.Aim().Axis()
	return []result.Chart{
		{
			Name: "cuts", Title: "Chance of reaching each cut", X: result.Axis{Label: "Cut"},
			Y:       result.Axis{Label: "Anneals that reach it", Unit: units.Share, FromZero: true},
			Caption: "The wanted cut is " + cutText(goal.want) + ".",
			Series:  []result.Series{reachCurve("this design", t.Samples[0]), reachCurve("ideal weights", goal.ideal)},
		},
		result.ChipHistogram("chips", "Success of each chip",
			"From "+units.Count(m.MaxCut.Anneals, "anneal")+" on each, so part of the spread is chance.",
			axis, t.Scores, 1/float64(m.MaxCut.Anneals)),
	}
}

// reachCurve gives the fraction of the anneals that reach each cut.
// It leaves out the worst few, and steps too small to see.
func reachCurve(name string, cuts stats.Sample) result.Series {
	const step, enough = 0.005, 0.99
	s := result.Series{Name: name}
	reached, total := 0.0, float64(cuts.Len())
	for _, bin := range slices.Backward(cuts) {
		if reached += float64(bin.Count) / total; s.Y == nil || reached >= s.Y[len(s.Y)-1]+step {
			s.X, s.Y = append(s.X, bin.Score), append(s.Y, min(reached, 1))
		}
		if reached >= enough {
			break
		}
	}
	slices.Reverse(s.X)
	slices.Reverse(s.Y)
	return s
}
