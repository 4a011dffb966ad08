package report

import (
	"fmt"
	"image/color"
	"math"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	"github.com/hopbar/hopbar/internal/result"
	"github.com/hopbar/hopbar/internal/spec"
)

// maxPanels is how many design maps a report holds.
const maxPanels = 12

// designMap draws the headline over the last two axes, with a panel for each setting of the others.
func (r *Run) designMap() (figures []Figure) {
	n := len(r.Axes)
	if n < 2 {
		return nil
	}
	// An axis of words makes panels if there are numbers enough for the two directions.
	up, across := n-2, n-1
	var numeric []int
	for k, a := range r.Axes {
		if a.Values[0].Text == "" {
			numeric = append(numeric, k)
		}
	}
	if m := len(numeric); m >= 2 {
		up, across = numeric[m-2], numeric[m-1]
	} else if !r.Points[0].Headline.Ratio {
		return nil
	}
	panels, titles := r.panels(up, across)
	name := r.Points[0].Headline.Name
	for k, g := range panels[:min(len(panels), maxPanels)] {
		p := newPlot(result.ShortName(r.Axes[across].Name), result.ShortName(r.Axes[up].Name))
		for axis, a := range map[*plot.Axis]spec.Axis{&p.X: r.Axes[across], &p.Y: r.Axes[up]} {
			axis.Tick.Marker, axis.Padding = named(
				counting(len(a.Values)),
				func(k int) string { return a.Values[k].String() },
				8,
			), 0
		}
		p.Add(g)
		f := Figure{
			Name:  fmt.Sprint("design-map-", k),
			Title: result.Capital(name) + titles[k],
			SVG:   svg(halfWidth, height, p.Draw),
		}
		if f.Caption = fmt.Sprintf(
			"Darker is more, from %s to %s.",
			g.scale.lowest,
			g.scale.highest,
		); r.Points[0].Goal != "" {
			f.Caption += " Grey ×: out of reach. Orange ?: undecided. " +
				"A ? after a figure: it is unproven, or a smaller count is undecided."
		}
		if len(panels) > maxPanels {
			f.Caption += fmt.Sprintf(" %d of %d panels are shown.", maxPanels, len(panels))
		}
		figures = append(figures, f)
	}
	return figures
}

// A grid is one panel: points row by row, from the bottom.
type grid struct {
	rows, cols int
	cells      []Point
	scale      extent
}

func (r *Run) panels(up, across int) (panels []grid, titles []string) {
	index, scale := map[string]int{}, r.extent()
	rows, cols := len(r.Axes[up].Values), len(r.Axes[across].Values)
	for i, p := range r.Points {
		title, at := r.label(i, up, across), spec.Position(r.Axes, i)
		k, known := index[title]
		if !known {
			k, index[title], panels = len(
				panels,
			), len(
				panels,
			), append(
				panels,
				grid{rows, cols, make([]Point, rows*cols), scale},
			)
			if title != "" {
				title = " with " + title
			}
			titles = append(titles, title)
		}
		panels[k].cells[at[up]*cols+at[across]] = p
	}
	return panels, titles
}

func (g grid) look(p Point) (paint color.RGBA, text string, dark bool) {
	h := p.Headline
	switch {
	case h.Missing && h.Doubtful:
		return rgb(0xf7c67a), "?", false
	case h.Missing:
		return rgb(0xc9ced4), "×", false
	}
	value, low, high := h.Value, g.scale.low, g.scale.high
	if h.Ratio {
		value, low, high = math.Log(value), math.Log(low), math.Log(high)
	}
	if text = strings.TrimSuffix(h.Text, result.UnprovenMark); h.Doubtful {
		text += "?"
	}
	f := (value - low) / max(high-low, 1e-300)
	return shade(f), text, f > 0.6
}

// Plot implements plot.Plotter.
func (g grid) Plot(c draw.Canvas, p *plot.Plot) {
	if g.cols > 16 || g.rows > 14 {
		picture := raster(
			g.rows,
			g.cols,
			func(i, j int) color.RGBA { paint, _, _ := g.look(g.cells[(g.rows-1-i)*g.cols+j]); return paint },
		)
		plotter.NewImage(picture, -0.5, -0.5, float64(g.cols)-0.5, float64(g.rows)-0.5).Plot(c, p)
		return
	}
	x, y := p.Transforms(&c)
	style := p.Title.TextStyle
	style.XAlign, style.YAlign, style.Font.Size = draw.XCenter, draw.YCenter, min(11, 90/vg.Length(g.cols))
	for k, point := range g.cells {
		i, j := float64(k/g.cols), float64(k%g.cols)
		paint, text, dark := g.look(point)
		fill(
			c,
			vg.Rectangle{
				Min: vg.Point{X: x(j-0.5) + 0.5, Y: y(i-0.5) + 0.5},
				Max: vg.Point{X: x(j+0.5) - 0.5, Y: y(i+0.5) - 0.5},
			},
			paint,
		)
		if style.Color = rgb(ink); dark {
			style.Color = color.White
		}
		c.FillText(style, vg.Point{X: x(j), Y: y(i)}, text)
	}
}

// DataRange implements plot.DataRanger.
func (g grid) DataRange() (xmin, xmax, ymin, ymax float64) {
	return -0.5, float64(g.cols) - 0.5, -0.5, float64(g.rows) - 0.5
}
