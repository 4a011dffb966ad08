package ngspice

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// A Plot is the results of one analysis.
type Plot struct {
	Points int

	column map[string]int
	width  int
	data   []byte // little-endian float64, point by point
}

// ParseRaw reads the plots of a binary raw file with real values.
func ParseRaw(raw []byte) (plots []*Plot, err error) {
	for len(raw) > 0 || len(plots) == 0 {
		header, data, ok := bytes.Cut(raw, []byte("Binary:"))
		_, data, ended := bytes.Cut(data, []byte("\n"))
		if !ok || !ended {
			return nil, errors.New("its results hold no binary data")
		}
		plot, err := parseHeader(string(header))
		if err != nil {
			return nil, err
		}
		if plot.Points > len(data)/8/plot.width {
			return nil, fmt.Errorf("its results are cut short of their %d points", plot.Points)
		}
		size := 8 * plot.width * plot.Points
		plot.data, raw, plots = data[:size], data[size:], append(plots, plot)
	}
	return plots, nil
}

func parseHeader(header string) (*Plot, error) {
	head, list, _ := strings.Cut(header, "\nVariables:")
	fields := map[string]string{}
	for line := range strings.Lines(head) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(value)
	}
	p := &Plot{column: map[string]int{}}
	for line := range strings.Lines(list) {
		if words := strings.Fields(line); len(words) >= 2 {
			p.column[strings.ToLower(words[1])] = p.width
			p.width++
		}
	}
	p.Points, _ = strconv.Atoi(fields["No. Points"])
	switch {
	case !strings.HasPrefix(fields["Flags"], "real"):
		return nil, errors.New("its results are not real numbers")
	case p.width == 0 || fields["No. Variables"] != strconv.Itoa(p.width):
		return nil, errors.New("its results do not list their vectors")
	case p.Points <= 0:
		return nil, errors.New("its results hold no points")
	}
	return p, nil
}

// Has reports whether the plot holds a vector. Names are in lower case, as in v(out) and i(vs0).
func (p *Plot) Has(name string) bool {
	_, ok := p.column[name]
	return ok
}

// Vector returns a vector's value at each point. It is an error if it is missing or not finite.
func (p *Plot) Vector(name string) ([]float64, error) {
	column, ok := p.column[name]
	if !ok {
		return nil, fmt.Errorf("ngspice failed: its results lack %s", name)
	}
	values := make([]float64, p.Points)
	for k := range values {
		values[k] = math.Float64frombits(binary.LittleEndian.Uint64(p.data[8*(k*p.width+column):]))
		if math.IsNaN(values[k]) || math.IsInf(values[k], 0) {
			return nil, fmt.Errorf("ngspice failed: %s is not finite", name)
		}
	}
	return values, nil
}

// Matrix returns count vectors side by side: points × count.
func (p *Plot) Matrix(count int, name func(int) string) (*mat.Dense, error) {
	m := mat.NewDense(p.Points, count, nil)
	for j := range count {
		values, err := p.Vector(name(j))
		if err != nil {
			return nil, err
		}
		m.SetCol(j, values)
	}
	return m, nil
}
