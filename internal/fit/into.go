package fit

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats/scalar"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/units"
)

// AddTo returns a valid device file with the fit's keys in it, and sets the fit's residuals to those of that file.
// Its other lines stay as they are, comments included. A fit that would replace measurements is an error.
func (f *Fit) AddTo(text []byte, resolve Resolver) ([]byte, error) {
	old, err := parseDeviceDocument(text)
	if err != nil {
		return nil, err
	}
	if err := f.checkBeside(old); err != nil {
		return nil, err
	}
	hasFittedModel := f.findFittedModel(old)
	if text, err = f.addKeys(old); err != nil {
		return nil, err
	}
	updated, d, err := loadDevice(text, resolve)
	if err != nil {
		return nil, err
	}
	if f.extendPulseRange(updated, d) {
		text = updated.render("")
		if updated, d, err = loadDevice(text, resolve); err != nil {
			return nil, err
		}
	}
	if key := f.getModelKey(); hasFittedModel && !haveSameModel(old, updated, key) {
		return nil, fmt.Errorf("its key %s was fitted to other measurements or with other options, and this fit "+
			"would replace it; remove that key first, or write a new file with --out", key)
	}
	if err := f.checkReadVoltages(updated, d); err != nil {
		return nil, err
	}
	return text, f.evaluate(d)
}

func loadDevice(text []byte, resolve Resolver) (*deviceDocument, device.Device, error) {
	d, err := resolve(text)
	if err != nil {
		return nil, d, fmt.Errorf("it would not be a valid device with this fit: %w", err)
	}
	document, err := parseDeviceDocument(text)
	return document, d, err
}

// fitComment precedes the keys that a fit added to a file.
const fitComment = "# From "

func (f *Fit) addKeys(old *deviceDocument) ([]byte, error) {
	entries, err := f.listEntries(old)
	added := ""
	for _, e := range entries {
		if !e.weak || !old.has(e.key) {
			old.removeKey(e.key)
			added += old.formatEntry(e)
		}
	}
	if added != "" {
		added = old.getIndent() + fitComment + f.formatName() + "\n" + added
	}
	return old.render(added), err
}

// formatPulseShape returns the YAML lines of the pulses' amplitudes and widths. The user typed them; no fit gives them.
func formatPulseShape(d *deviceDocument) string {
	return formatPulseKeys(d, "v_set", "v_reset", "t_set", "t_reset", "threshold", "pulse_spread")
}

func formatPulseKeys(d *deviceDocument, names ...string) (text string) {
	for _, name := range names {
		if value, found := d.values["pulse."+name]; found {
			text += "\n  " + name + ": " + value
		}
	}
	return text
}

// checkBeside refuses keys that a device cannot have together, and notes those that change what the fit means.
func (f *Fit) checkBeside(old *deviceDocument) error {
	replaced := map[string][]string{
		"levels": {"variation", "write_verify", "drift", "relaxation", "on_off"}, "pulses": {"on_off"},
	}
	for _, key := range replaced[f.options.Kind()] {
		if old.has(key) {
			return fmt.Errorf("this fit takes the place of its key %s; remove that key, or write a new file with --out",
				key)
		}
	}
	if f.options.Kind() == "levels" && !old.has("pulse") && (old.has("g_min") || old.has("g_max")) {
		f.note("The file's g_min and g_max are kept, and leave out any level beyond them.")
	}
	return nil
}

// getModelKey returns the key that holds the fitted model, or "" for levels.
func (f *Fit) getModelKey() string {
	return map[string]string{"iv": "iv", "pulses": "pulse", "bake": "activation_energy"}[f.options.Kind()]
}

// findFittedModel reports whether the file has this kind of model from measurements: from a fit, or as an I-V table.
func (f *Fit) findFittedModel(old *deviceDocument) bool {
	key := old.findKey(f.getModelKey())
	isFitComment := func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), fitComment) }
	return key >= 0 && (strings.HasPrefix(old.values["source"], f.formatSourcePrefix()) ||
		slices.ContainsFunc(old.lines[:old.keys[key].Line], isFitComment) ||
		f.IV != nil && old.values["iv.model"] == "table")
}

// haveSameModel compares the values that both files have under a key. A pulse curve that was extended to reach the
// levels has been rounded twice, so numbers may differ by 0.5%.
func haveSameModel(old, updated *deviceDocument, key string) bool {
	isSameWord := func(a, b string) bool {
		x, errA := strconv.ParseFloat(strings.TrimSuffix(a, "uS"), 64)
		y, errB := strconv.ParseFloat(strings.TrimSuffix(b, "uS"), 64)
		return a == b || errA == nil && errB == nil && key == "pulse" && scalar.EqualWithinAbsOrRel(x, y, 5e-3, 5e-3)
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(old.values)), func(name string) bool {
		value, found := updated.values[name]
		isPart := name == key || strings.HasPrefix(name, key+".") || key == "pulse" && strings.HasPrefix(name, "g_m")
		return found && isPart && !slices.EqualFunc(strings.Fields(value), strings.Fields(old.values[name]), isSameWord)
	})
}

// checkReadVoltages refuses to join a nonlinear I-V law and conductances whose read voltage is not known. The
// simulator would take their I/V as the slope at 0 V, and count the nonlinearity twice.
func (f *Fit) checkReadVoltages(updated *deviceDocument, d device.Device) error {
	levels, curve := updated.hasLevelsWithoutVoltage(), updated.hasCurveWithoutVoltage()
	const consequence = "so the I-V law would count their nonlinearity twice"
	switch {
	case d.IV == nil:
	case f.IV != nil && (levels || curve):
		return fmt.Errorf("it does not say at which voltage its conductances were read, %s; add a line such as "+
			"\"read_voltage: 0.2V\" to it (0V if they are slopes at 0 V), and fit again", consequence)
	case f.ReadVoltage == 0 && (f.storesCells && levels || f.Pulse != nil && curve):
		return fmt.Errorf("the read voltage of the conductances in %s is not known, %s; give it with --read-voltage "+
			"or --voltage", f.name, consequence)
	}
	return nil
}

// CheckReplace returns an error if the text is a device file that was fitted to other tables, or is another kind of
// fit. Replacing it would lose those measurements.
func (f *Fit) CheckReplace(text []byte) error {
	// The source precedes the cells, which need not be parsed.
	header, _, _ := strings.Cut(string(text), "\nmeasured:")
	source := ""
	if old, err := parseDeviceDocument([]byte(header)); err == nil {
		source = old.values["source"]
	}
	own := strings.ToValidUTF8(f.formatSourcePrefix()+f.name, "\uFFFD")
	if !strings.HasPrefix(source, "Measured ") || strings.HasPrefix(source+",", own+",") {
		return nil
	}
	return fmt.Errorf("it holds other measurements (%s), which this fit would replace; add to it with --into, "+
		"or choose another --out", units.Printable(source))
}
