package pulse

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/hopbar/hopbar/internal/kernel"
)

// Boltzmann is the Boltzmann constant in electronvolts per kelvin.
const Boltzmann = 8.617333262e-5

// Nanometre is the unit of the state of Gap, in metres.
const Nanometre = 1e-9

// Gap is the Stanford model of a filament (Jiang and others, 2014). The state s is the gap between the
// filament and the electrode, in nanometres, and the cell passes I0·e^(−s/Decay)·sinh(V/V0).
//
//	ds/dt = −Velocity·e^(−Barrier/kT)·sinh(γ·Hop/Thickness·V/kT),   or 0 while γ·|V|/Thickness < MinField
//	T = Ambient + |V·I|·RThermal,   γ = γ0 − Beta·(s/1 nm)³
//
// γ0 is Gamma0 for SET (V > 0) and Gamma0Reset for RESET.
type Gap struct {
	Min, Max       float64 // bounds of the gap, metres
	I0, Decay, V0  float64 // amperes, metres and volts
	Velocity       float64 // metres a second
	Barrier        float64 // electronvolts
	Hop, Thickness float64 // metres: the spacing of atoms, and the oxide
	Gamma0, Beta   float64
	Gamma0Reset    float64 // zero selects 16, which Stanford's model uses for V < 0 regardless of its gamma0
	MinField       float64 // volts per metre
	Ambient        float64 // kelvin
	RThermal       float64 // kelvin per watt
}

// GetResetGamma0 returns the γ0 that applies at negative voltages.
func (m Gap) GetResetGamma0() float64 { return cmp.Or(m.Gamma0Reset, 16) }

// Law implements Model.
func (m Gap) Law() (Law, error) {
	resetGamma0 := m.GetResetGamma0()
	if err := positive("the gap model's parameters", m.Min, m.Max, m.I0, m.Decay, m.V0, m.Velocity, m.Barrier,
		m.Hop, m.Thickness, m.Gamma0, resetGamma0, m.MinField, m.Ambient); err != nil {
		return Law{}, err
	}
	low, high := nanometres(m.Min), nanometres(m.Max)
	gamma := func(gamma0, s float64) float64 { return gamma0 - m.Beta*s*s*s }
	switch {
	case low >= high:
		return Law{}, errors.New("the gap model's gap_min must be below its gap_max")
	case !(m.Beta >= 0 && m.RThermal >= 0 && gamma(m.Gamma0, high) > 0) || math.IsInf(m.RThermal, 1):
		return Law{}, errors.New("the gap model needs beta and r_thermal from 0 up, and gamma above 0 at gap_max")
	case gamma(resetGamma0, low) <= 0:
		return Law{}, fmt.Errorf("the gap model's gamma0_reset is %g, so γ is not positive at gap_min and RESET "+
			"is impossible; raise gamma0_reset or lower beta", resetGamma0)
	case m.Max > 100*m.Decay:
		return Law{}, errors.New("the gap model's gap_max is over 100 decay lengths, where no current flows")
	}
	closed, perDecay, least := m.I0/m.V0, Nanometre/m.Decay, m.MinField*m.Thickness
	speed, lever := m.Velocity/Nanometre/2, m.Hop/m.Thickness
	return Law{
		Low: low, High: high, Unit: "nm", V0: m.V0, Jumps: true,
		Set: least / gamma(m.Gamma0, low), Reset: -least / gamma(resetGamma0, low),
		Conductance: func(s float64) float64 { return closed * kernel.Exp(-s*perDecay) },
		State:       func(g float64) float64 { return math.Log(closed/g) / perDecay },
		Rate: func(s, volts, amperes float64) float64 {
			gamma0 := m.Gamma0
			if volts < 0 {
				gamma0 = resetGamma0
			}
			drive := max(gamma(gamma0, s), 0) * volts
			if math.Abs(drive) < least {
				return 0
			}
			perKT := 1 / (Boltzmann * (m.Ambient + math.Abs(volts*amperes)*m.RThermal))
			return speed * (kernel.Exp((-drive*lever-m.Barrier)*perKT) - kernel.Exp((drive*lever-m.Barrier)*perKT))
		},
	}, nil
}

// nanometres converts metres, and rounds so that a bound of 1.7 nm is the number that a user types as 1.7.
func nanometres(metres float64) float64 { return math.Round(metres/Nanometre*1e9) / 1e9 }
