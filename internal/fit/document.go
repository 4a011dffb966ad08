package fit

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/hopbar/hopbar/internal/units"
)

// A deviceDocument is the text of a valid device file, which is edited line by line so that its comments stay.
// An edit empties or extends elements of lines, so the nodes' line numbers remain valid.
type deviceDocument struct {
	lines    []string
	keys     []*yaml.Node      // the device's keys and values in turn
	end      int               // the number of lines up to the end of those
	values   map[string]string // of every key but measured, by its dotted name
	measured []measuredEntry
}

func parseDeviceDocument(text []byte) (*deviceDocument, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode ||
		len(document.Content[0].Content) == 0 {
		return nil, errors.New("it is not a device file")
	}
	root := document.Content[0]
	lines := strings.SplitAfter(strings.TrimRight(string(text), "\r\n")+"\n", "\n")
	section, end := root, len(lines)
	for k := 0; k < len(root.Content); k += 2 {
		if value := root.Content[k+1]; root.Content[k].Value == "device" && len(value.Content) > 0 {
			if section = value; k+2 < len(root.Content) {
				end = root.Content[k+2].Line - 1
			}
		}
	}
	d, measured := &deviceDocument{lines: lines, keys: section.Content, end: end, values: map[string]string{}}, root
	if k := d.findKey("measured"); k >= 0 {
		measured = d.keys[k+1]
	}
	if root.Style|section.Style|measured.Style != 0 { // keys in braces, and entries in brackets, get a line each
		root.Style, section.Style, measured.Style = 0, 0, 0
		text, err := yaml.Marshal(&document)
		if err != nil {
			return nil, err
		}
		return parseDeviceDocument(text)
	}
	d.collectValues("", section)
	return d, nil
}

func (d *deviceDocument) collectValues(name string, n *yaml.Node) {
	switch {
	case n.Kind == yaml.AliasNode:
		d.collectValues(name, n.Alias)
	case n.Kind == yaml.MappingNode:
		for pair := range slices.Chunk(n.Content, 2) {
			d.collectValues(strings.TrimPrefix(name+"."+pair[0].Value, "."), pair[1])
		}
	case name == "measured":
		for _, item := range n.Content {
			d.measured = append(d.measured, parseMeasuredEntry(item))
		}
	default:
		d.values[name] = joinScalars(n)
	}
}

// joinScalars returns a scalar's text, or the items of a list with spaces between them.
func joinScalars(n *yaml.Node) string {
	n = cmp.Or(n.Alias, n)
	words := []string{n.Value}
	for _, item := range n.Content {
		words = append(words, joinScalars(item))
	}
	return strings.TrimSpace(strings.Join(words, " "))
}

func parseMeasuredEntry(item *yaml.Node) measuredEntry {
	e := measuredEntry{line: item.Line}
	for pair := range slices.Chunk(cmp.Or(item.Alias, item).Content, 2) {
		switch value := joinScalars(pair[1]); pair[0].Value {
		case "level":
			e.label = value
		case "age":
			e.age, _, _ = units.Second.Parse(value)
			e.hasAge = true
		case "read_voltage":
			e.volts, _, _ = units.Volt.Parse(value)
			e.hasVolts = true
		case "uS":
			for word := range strings.FieldsSeq(value) {
				g, _ := strconv.ParseFloat(word, 64)
				e.cells = append(e.cells, g/1e6)
			}
		}
	}
	return e
}

// topKey returns iv for both iv and iv.v0.
func topKey(n *yaml.Node) string {
	name, _, _ := strings.Cut(n.Value, ".")
	return name
}

// findKey returns the index in keys of the first with that top-level name, or −1.
func (d *deviceDocument) findKey(name string) int {
	for k := 0; k < len(d.keys); k += 2 {
		if topKey(d.keys[k]) == name {
			return k
		}
	}
	return -1
}

func (d *deviceDocument) has(name string) bool { return d.findKey(name) >= 0 }

// parseQuantity returns a key's value in SI units, or 0 if the file does not have it.
func (d *deviceDocument) parseQuantity(name string, unit units.Unit) float64 {
	value, _, _ := unit.Parse(d.values[name])
	return value
}

func (d *deviceDocument) hasAges() bool {
	return slices.ContainsFunc(d.measured, func(e measuredEntry) bool { return e.hasAge })
}

// describesAgeing reports whether the file says how its cells age, at a temperature of its own.
func (d *deviceDocument) describesAgeing() bool {
	return d.hasAges() || d.has("drift") || d.has("relaxation")
}

func (d *deviceDocument) hasLevelsWithoutVoltage() bool {
	return !d.has("read_voltage") && slices.ContainsFunc(d.measured, func(e measuredEntry) bool { return !e.hasVolts })
}

func (d *deviceDocument) hasCurveWithoutVoltage() bool {
	return !d.has("read_voltage") && d.values["pulse.model"] == "curve" && d.values["pulse.read_voltage"] == ""
}

// findValueEnd returns the number of lines up to the end of the value that starts on line first, without the comments
// that precede line next. Both count from 1.
func (d *deviceDocument) findValueEnd(first, next int) int {
	end := next - 1
	for end > first && cmp.Or(strings.TrimSpace(d.lines[end-1]), "#")[0] == '#' {
		end--
	}
	return end
}

// findKeyEnd is findValueEnd for the key with index k.
func (d *deviceDocument) findKeyEnd(k int) int {
	if k+2 < len(d.keys) {
		return d.findValueEnd(d.keys[k].Line, d.keys[k+2].Line)
	}
	return d.findValueEnd(d.keys[k].Line, d.end+1)
}

// removeKey empties the lines of all keys with that top-level name, and returns the index of the first line, or −1.
func (d *deviceDocument) removeKey(name string) (lineIndex int) {
	lineIndex = -1
	for k := len(d.keys) - 2; k >= 0; k -= 2 {
		if topKey(d.keys[k]) == name {
			lineIndex = d.keys[k].Line - 1
			clear(d.lines[lineIndex:d.findKeyEnd(k)])
		}
	}
	return lineIndex
}

func (d *deviceDocument) getIndent() string { return strings.Repeat(" ", d.keys[0].Column-1) }

func (d *deviceDocument) formatEntry(e entry) string {
	return d.getIndent() + e.key + ":" + strings.ReplaceAll(e.value, "\n", "\n"+d.getIndent()) + "\n"
}

// render returns the edited text, with more lines after the device's last key.
func (d *deviceDocument) render(added string) []byte {
	return []byte(strings.Join(d.lines[:d.end], "") + added + strings.Join(d.lines[d.end:], ""))
}
