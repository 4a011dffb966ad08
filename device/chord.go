package device

// ChordFactor returns f(V)/V of the device's I-V law: the ratio of the I/V that a tester reads at that voltage to
// the cell's conductance G, which is the slope at 0 V. It is 1 for a linear cell and at 0 V.
func (d Device) ChordFactor(volts float64) float64 {
	if d.IV == nil || volts == 0 {
		return 1
	}
	f, _ := d.IV.At(volts)
	return f / volts
}

// TesterFactor is ChordFactor at ReadVoltage: it converts the device's conductances to what its tester reads.
func (d Device) TesterFactor() float64 { return d.ChordFactor(d.ReadVoltage) }
