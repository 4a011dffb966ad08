package device

import (
	"fmt"
	"math"

	"github.com/hopbar/hopbar/internal/units"
)

// Validity is how far the source of a device's figures reaches. Zero means that it is not stated.
type Validity struct {
	Age     float64 // the longest, at the reference temperature
	Voltage float64 // the highest at which cells were read
	// VoltageAssumed is true if the source states no read voltage, so that Voltage is an assumption.
	VoltageAssumed bool `json:",omitzero"`
}

// Extrapolations returns a sentence for each way in which the device, read at that many volts,
// is used beyond what its source covers.
func (d Device) Extrapolations(volts float64) (sentences []string) {
	beyond := func(what string, unit units.Unit, used, covered float64, basis string) {
		if covered > 0 && used > covered*(1+1e-9) {
			sentences = append(sentences, fmt.Sprintf(
				"This extrapolates: %s is %s times the %s that %s.",
				what, ratio(used/covered), unit.Format(covered), basis))
		}
	}
	basis := "the device's source covers"
	if d.Ages() {
		beyond("an age of "+d.DescribeAge(d.Age), units.Second, d.atReference(d.Age), d.Validity.Age, basis)
	}
	covered := d.Validity.Voltage
	if table, ok := d.IV.(*IVTable); ok && covered == 0 && table.Validate() == nil {
		covered = min(-table.volts[0], table.volts[len(table.volts)-1])
	}
	if d.Validity.VoltageAssumed {
		basis = "is assumed for this device, whose source states no read voltage"
	}
	beyond("a read at "+units.Volt.Format(volts), units.Volt, volts, covered, basis)
	return sentences
}

// ratio writes a factor above 1 for people.
func ratio(r float64) string {
	if r < 100 || r >= 1e15 {
		return fmt.Sprintf("%.3g", r)
	}
	step := math.Pow10(int(math.Log10(r)) - 2)
	return units.Thousands(int(math.Round(r/step) * step))
}
