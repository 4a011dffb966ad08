package netlist

import (
	"fmt"
	"strings"

	"github.com/hopbar/hopbar/device/pulse"
)

// formulas are a pulse model in ngspice's words, of the state x, the voltage u and the power w. They are
// written from the model's equations, and share no code with its Law.
type formulas struct {
	conductance string // at zero bias
	speed       string // of the state
	heats       bool   // whether the speed depends on the power
}

// formula fills each # of an expression with a number.
func formula(expression string, values ...float64) string {
	for _, v := range values {
		text := number(v)
		if v < 0 {
			text = "(" + text + ")"
		}
		expression = strings.Replace(expression, "#", text, 1)
	}
	return expression
}

func formulasOf(model pulse.Model) (f formulas, err error) {
	switch m := model.(type) {
	case pulse.Curve:
		up, down := m.Motions()
		f.conductance = formula("#+#*x", m.GMin, m.GMax-m.GMin)
		f.speed = formula("#*max(u-#,0)*(#-#*x)", up.Gain, up.Threshold, up.Slope, up.Bend) +
			formula("-#*max(-u-#,0)*(#-#*(1-x))", down.Gain, down.Threshold, down.Slope, down.Bend)
	case pulse.VTEAM:
		const past = "(u/#>1 ? #*pow(u/#-1,#) : 0)"
		f.conductance = formula("1/(#+#*x)", m.ROn, m.ROff-m.ROn)
		f.speed = formula(past, m.VOff, m.KOff/m.Thickness, m.VOff, m.AlphaOff) + "+" +
			formula(past, m.VOn, m.KOn/m.Thickness, m.VOn, m.AlphaOn)
	case pulse.Yakopcic:
		f.conductance = formula("#*x", m.A*m.B)
		f.speed = formula("(u># ? #*(exp(u)-exp(#))*(x>=# ? exp(-#*(x-#))*(1-x)/(1-#) : 1) : 0)",
			m.Vp, m.Ap, m.Vp, m.Xp, m.AlphaP, m.Xp, m.Xp) +
			formula("-(u<-# ? #*(exp(-u)-exp(#))*(x<=1-# ? exp(#*(x+#-1))*x/(1-#) : 1) : 0)",
				m.Vn, m.An, m.Vn, m.Xn, m.AlphaN, m.Xn, m.Xn)
	case pulse.Gap:
		f = formulas{formula("#*exp(-x/#)", m.I0/m.V0, m.Decay/pulse.Nanometre), gapSpeed(m), true}
	default:
		err = fmt.Errorf("a deck cannot hold the pulse model %T", model)
	}
	return f, err
}

// gapSpeed is the rate of the gap. It jumps at the least field, which ngspice's iteration
// cannot cross, so here it rises over a millionth of that field.
func gapSpeed(m pulse.Gap) string {
	drive := formula("max((u<0 ? # : #)-#*pow(x,3),0)*u", m.GetResetGamma0(), m.Gamma0, m.Beta)
	least := m.MinField * m.Thickness
	kT := formula("(#*(#+abs(w)*#))", pulse.Boltzmann, m.Ambient, m.RThermal)
	return formula("(abs("+drive+")># ? min((abs("+drive+")/#-1)*1e6,1)*#*exp(-#/"+kT+")*sinh("+drive+"*#/"+kT+") : 0)",
		least, least, -m.Velocity/pulse.Nanometre, m.Barrier, m.Hop/m.Thickness)
}
