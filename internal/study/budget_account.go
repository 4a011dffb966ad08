package study

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
	"github.com/hopbar/hopbar/internal/units"
)

// worthNaming is the least gain in a score that counts as a loss.
const worthNaming = 0.0005

func effectName(effect string) string {
	switch effect {
	case "adc", "dac":
		return "the " + strings.ToUpper(effect)
	case "faults":
		return "stuck cells"
	}
	return strings.ReplaceAll(effect, "_", " ")
}

func (f finished) largestLoss() string {
	b := f.Details.Budget
	if len(b) == 0 || b[0].Gain < worthNaming {
		return ""
	}
	loss, unit := f.aim.Difference(b[0].Gain)
	return fmt.Sprintf("The largest loss is to %s, at %.1f %s on the first chips.", effectName(b[0].Effect), loss, unit)
}

func (f finished) describeBudget() (a result.Account) {
	budget := f.Details.Budget
	if len(budget) == 0 {
		return a
	}
	_, unit := f.aim.Difference(0)
	chart := result.Chart{
		Name: "budget", Title: "Error budget", X: result.Axis{Label: "Regained (" + unit + ")"},
		Caption: "What comes back when one thing alone is made ideal, on the same chips and inputs. " +
			"Below zero, it was helping.",
	}
	for _, g := range budget {
		regained, _ := f.aim.Difference(g.Gain)
		chart.Ranking = append(chart.Ranking, result.Bar{Name: effectName(g.Effect), Value: regained})
		a.Columns = append(a.Columns, result.Number("gain_"+g.Effect, units.None, g.Gain))
	}
	slices.SortFunc(a.Columns, func(x, y result.Cell) int { return strings.Compare(x.Name, y.Name) })
	a.Charts = []result.Chart{chart}
	return a
}

// advice says what would have to change when a search finds nothing.
func (f finished) advice() string {
	ideal := f.Details.Ideal
	switch {
	case ideal == nil || f.Course.Found:
		return ""
	case ideal.Echoes:
		return "Ideal weights echo too, so the learning rule is the cause, not the device. " +
			"For a fractal memory, aim at recognition_span."
	case ideal.Verdict == result.Fails && f.IsMemory():
		return fmt.Sprintf("Ideal weights already fail (%s), so the learning rule is the cause, not the device: "+
			"store fewer patterns, ask less, or change the rule.", ideal.Shortfall(f.aim))
	case ideal.Verdict != result.Passes && f.Study.Measures() == spec.Cut:
		return fmt.Sprintf("Ideal weights do not pass either (%s), so the goal is the cause, not the device.",
			ideal.Shortfall(f.aim))
	}
	var enough []string
	for _, g := range f.Details.Budget {
		if g.Value >= f.aim.Goal {
			enough = append(enough, effectName(g.Effect))
		}
	}
	text := fmt.Sprintf("Ideal weights reach %s.", f.aim.Text(ideal.Value))
	switch {
	case len(f.Details.Budget) == 0 || f.bounds.Score.Value >= f.aim.Goal:
		return text
	case len(enough) == 0:
		return text + " No one change is enough: more than one non-ideality would have to improve."
	}
	return text + " To meet the target, it would be enough to remove the loss to " +
		strings.Join(enough, ", or that to ") + "."
}
