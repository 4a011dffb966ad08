package fit

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// An IV is a fitted current-voltage law.
type IV struct {
	Model    string    `json:"model"` // linear, sinh or table
	V0       float64   `json:"v0,omitempty"`
	Table    []float64 `json:"volts,omitempty"`
	Currents []float64 `json:"currents,omitempty"` // amperes, of a cell of the median conductance
	Volts    float64   `json:"range"`              // the highest magnitude that was fitted
	Offset   float64   `json:"offset"`             // amperes that the meter added; the median over the sweeps
	Residual float64   `json:"residual"`           // RMS of the written law, as a fraction of the current
	Branches int       `json:"branches"`
	Points   int       `json:"points"`
}

func (iv *IV) yaml() string {
	list := func(values []float64) string {
		return strings.ReplaceAll(fmt.Sprintf("%.6g", values), " ", ", ")
	}
	switch iv.Model {
	case "sinh":
		return fmt.Sprintf(" {model: sinh, v0: %.5gV}", iv.V0)
	case "table":
		return "\n  model: table\n  volts: " + list(iv.Table) + "\n  currents: " + list(iv.Currents)
	}
	return " {model: linear}"
}

func linearShape(float64) float64 { return 0 }

func sinhShape(v0 float64) shape {
	return func(volts float64) float64 {
		x := math.Abs(volts) / v0
		return x + math.Log(-math.Expm1(-2*x)/(2*x))
	}
}

// An ivModel is the simplest law that describes some data.
type ivModel struct {
	IV
	data     ivData
	shape    shape
	mismatch float64 // RMS of the residual that is not noise
	score    float64 // the least Bayesian information criterion of any law
}

func (d ivData) simplestModel() ivModel {
	m := ivModel{IV: IV{Model: "table", Volts: d.top(), Branches: len(d.branches), Points: d.points}, data: d}
	free := d.fitFreeShape()
	// A simpler law will do if it adds less than the tolerance, or no more than chance would.
	willDo := func(simple, full float64, terms int, tolerance float64) bool {
		chance := (float64(terms) + 4*math.Sqrt(2*float64(terms))) / d.computeDegreesOfFreedom(terms)
		return simple-full < tolerance*tolerance+full*chance
	}
	const smallestV0 = 0.01 // that a device file takes
	v0 := math.Exp(minimize(math.Log(max(smallestV0, d.top()/50)), math.Log(100*d.top()), 30,
		func(x float64) float64 { return d.computeVariance(sinhShape(math.Exp(x))) }))
	sinh, linear := d.computeVariance(sinhShape(v0)), d.computeVariance(linearShape)
	switch m.shape = free.shape; {
	case !willDo(sinh, free.variance, free.terms, 0.01) && free.score < d.computeScore(sinh, 1):
	case willDo(linear, sinh, 1, 2e-4+0.15*math.Sqrt(free.variance)):
		m.Model, m.shape = "linear", linearShape
	default:
		m.Model, m.V0, m.shape = "sinh", v0, sinhShape(v0)
	}
	m.score = min(free.score, d.computeScore(sinh, 1), d.computeScore(linear, 0))
	residuals := d.listDeviations(m.shape)
	d.project(residuals)
	total, noise := d.computeMeanSquare(residuals[:d.points]), d.computeNoiseVariance(residuals)
	m.Residual, m.mismatch = math.Sqrt(total), math.Sqrt(max(0, total-noise*(1+3/math.Sqrt(float64(d.points)))))
	return m
}

// maxGoodMismatch is the RMS difference in shape up to which half sweeps agree.
const maxGoodMismatch = 0.02

func (f *Fit) fitIV(sources []table.Source) error {
	samples, err := f.readSweeps(sources)
	if err != nil {
		return err
	}
	sweeps := newSweeps(samples)
	m, hasOffset := f.fitWithOffsets(sweeps)
	if !hasOffset {
		if m, err = f.chooseRange(sweeps, false); err != nil {
			return err
		}
	}
	if err := f.checkMirroring(m.data); err != nil {
		return err
	}
	if m.Model == "table" && !m.tabulate() {
		return f.refuse("the current does not rise with the voltage up to %s, so this is no read; "+
			"try a smaller --read-voltage", units.Volt.Format(m.Volts))
	}
	m.Offset, f.IV, f.ivData = median(m.data.listOffsets()), &m.IV, m.data
	if m.mismatch > maxGoodMismatch {
		f.note("The cell's states differ in shape by about %s; the law is their mean.", percent(m.mismatch))
	}
	if left := len(slices.Concat(samples...)) - m.Points; left > 0 {
		f.note("Left out: %s at 0 V, in the noise, beyond that range, or near switching or compliance.",
			units.Count(left, "point"))
	}
	return nil
}

// listOffsets returns the offset of each sweep that was fitted, in amperes and with the file's sign.
func (d ivData) listOffsets() (offsets []float64) {
	for k, b := range d.branches {
		if k == 0 || b.sweepIndex != d.branches[k-1].sweepIndex {
			w := d.sweeps[b.sweepIndex]
			offsets = append(offsets, cmp.Or(w.offset*w.fileSign, 0)) // never −0
		}
	}
	return offsets
}

// chooseRange fits the user's read range. Otherwise it takes the widest range in which all branches have one shape:
// a gradual SET or RESET shows only in that they differ.
func (f *Fit) chooseRange(sweeps []sweep, fitsOffset bool) (best ivModel, err error) {
	const bearable, mostResidual, smallestRange, usualRead = 0.1, 0.2, 0.1, 0.2
	all, swept := splitSweeps(sweeps), 0.0
	for _, b := range all {
		swept = max(swept, b.sweptVolts)
	}
	d := within(sweeps, all, cmp.Or(math.Abs(f.options.ReadVoltage), math.Inf(1)), fitsOffset)
	if reach := d.top(); reach > 0 && reach < min(usualRead, swept/2) && f.options.ReadVoltage == 0 {
		return best, f.refuse("in every sweep the current jumps or stops rising by %s, so no I-V law describes a "+
			"usual read; if you read below that, give --read-voltage", units.Volt.Format(reach))
	}
	for ; len(d.branches) > 0; d = within(sweeps, all, 0.75*d.top(), fitsOffset) {
		m := d.joinPairs().simplestModel()
		if best.shape == nil || m.mismatch < 0.8*best.mismatch {
			best = m
		}
		if best.mismatch < maxGoodMismatch || f.options.ReadVoltage != 0 || 0.75*d.top() < smallestRange {
			break
		}
	}
	switch {
	case best.shape == nil:
		return best, f.refuse("no sweep has %d points in the read range whose current rises smoothly with the "+
			"voltage; check --voltage and --value", fewestSamples)
	case !(best.mismatch <= bearable && best.Residual <= mostResidual):
		return best, f.refuse("no one I-V law describes these sweeps: up to %s, the best leaves a residual of %s. "+
			"Fit one state with --where, or a smaller range with --read-voltage", units.Volt.Format(best.Volts),
			percent(best.Residual))
	}
	return best, nil
}

// checkMirroring refuses a law of one polarity if the other was measured too, and has far smaller currents.
func (f *Fit) checkMirroring(d ivData) error {
	missing := slices.Index(d.reach[:], 0)
	var magnitudes [2][]float64
	for _, w := range d.sweeps {
		for _, s := range w.samples {
			if side := polarity(s.volts); math.Abs(s.volts) > d.top()/2 && math.Abs(s.volts) <= d.top() {
				magnitudes[side] = append(magnitudes[side], math.Abs(s.amps-w.offset))
			}
		}
	}
	if missing < 0 || magnitudes[missing] == nil ||
		minRectification*median(magnitudes[missing]) > median(magnitudes[1-missing]) {
		return nil
	}
	return f.refuse("the cell rectifies, but its currents at %s voltages are too noisy to fit; "+
		"measure them in a lower current range", []string{"positive", "negative"}[missing])
}

// evaluateIV sets the residual to that of the simulator's law at the measured points.
func (f *Fit) evaluateIV(d device.Device) {
	iv, data := f.IV, f.ivData
	residuals := data.listResiduals(func(volts float64) float64 { return math.Log(d.ChordFactor(volts)) })
	for k, lnRatio := range residuals {
		residuals[k] = math.Expm1(lnRatio)
	}
	iv.Residual, f.Charts = computeRMS(residuals), data.charts(iv.Model, d, residuals)
	law := map[string]string{"linear": "is linear", "table": "is no sinh, and is kept as a table",
		"sinh": "follows G·v0·sinh(V/v0) with v0 = " + units.Volt.Format(iv.V0)}[iv.Model]
	f.Finding = fmt.Sprintf("Up to %s, the current %s.", units.Volt.Format(iv.Volts), law)
	if volts := min(data.reach[0], data.reach[1]); iv.Model == "table" && volts > 0 {
		f.Finding += fmt.Sprintf(" At ±%s, the positive current is %.3g times the negative one.",
			units.Volt.Format(volts), d.ChordFactor(volts)/d.ChordFactor(-volts))
	}
	offsets := data.listOffsets()
	if low, high := slices.Min(offsets), slices.Max(offsets); low < high {
		f.Finding += fmt.Sprintf(" The meter's offsets, from %s to %s, are subtracted.",
			units.Ampere.Format(low), units.Ampere.Format(high))
	} else if low != 0 {
		f.Finding += fmt.Sprintf(" The meter's offset of %s is subtracted.", units.Ampere.Format(low))
	}
	f.Finding += fmt.Sprintf(" The residual is %s RMS, over %s on %s.", percent(iv.Residual),
		units.Count(iv.Points, "point"), units.Count(iv.Branches, "half sweep"))
}

// charts draws the device's law, and the points with their relative residuals.
func (d ivData) charts(modelName string, cell device.Device, residuals []float64) []result.Chart {
	data, away := result.Series{Name: "measured", Dots: true}, result.Series{Dots: true}
	model := result.Series{Name: modelName, Bare: true}
	for k := 0; k < d.points; k += every(d.points) {
		volts := d.rows[k].volts
		data.X, data.Y = append(data.X, volts), append(data.Y, volts*cell.ChordFactor(volts)*(1+residuals[k]))
		away.Y = append(away.Y, residuals[k])
	}
	away.X = data.X
	for _, volts := range floats.Span(make([]float64, 101), -d.reach[1], d.reach[0]) {
		model.X, model.Y = append(model.X, volts), append(model.Y, volts*cell.ChordFactor(volts))
	}
	x := result.Axis{Label: "Voltage", Unit: units.Volt}
	return []result.Chart{
		{X: x, Y: result.Axis{Label: "Current / conductance at 0 V", Unit: units.Volt},
			Series: []result.Series{data, model}},
		residualChart(x, "Residual, of the current", away),
	}
}

func residualChart(x result.Axis, label string, series ...result.Series) result.Chart {
	return result.Chart{X: x, Y: result.Axis{Label: label, Unit: units.Share}, Series: series, Goal: new(0.0)}
}
