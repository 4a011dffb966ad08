package transient

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A network is a tile's nodes: rows × groups on the row wires, and then as many on the column wires.
// A group is one column, or several neighbours in parallel.
type network struct {
	*Circuit
	rows, groups int
	widths       []float64 // columns in each group
	watched      int       // the group that is the watched column

	cells     []float64 // rows × groups, siemens
	access    []float64 // the same, ohms
	links     []float64 // for each node, siemens to the node before it on its wire; zero for the first
	driver    float64   // siemens from a row's source to its first node
	senseOhms float64   // from a column's last node to its amplifier
}

func newNetwork(c *Circuit, column int) *network {
	n := &network{Circuit: c, rows: c.Cells.Rows}
	size := 1 + (c.Cells.Cols-1)/max(c.getCellLimit()/n.rows, 8)
	for first := 0; first < c.Cells.Cols; {
		end := min(first+size, c.Cells.Cols)
		if first == column {
			n.watched, end = len(n.widths), first+1
		} else if first < column {
			end = min(end, column)
		}
		n.widths, first = append(n.widths, float64(end-first)), end
	}
	n.groups = len(n.widths)
	n.mergeCells()
	// An ideal wire gets a resistance that is negligible beside all cells in parallel.
	w, minOhms := c.Wires, 1e-6/(floats.Sum(n.cells)+1/c.Feedback)/float64(n.rows+n.groups)
	n.driver, n.senseOhms = 1/max(w.Driver+w.Row*(1+n.widths[0])/2, minOhms), max(w.Col+w.Sense, minOhms)
	n.links = make([]float64, 2*len(n.cells))
	for k := range n.cells {
		j := k % n.groups
		if j > 0 {
			n.links[k] = 1 / max(w.Row*(n.widths[j-1]+n.widths[j])/2, minOhms)
		}
		if k >= n.groups {
			n.links[len(n.cells)+k] = n.widths[j] / max(w.Col, minOhms)
		}
	}
	return n
}

// getCellLimit returns the size above which the unwatched columns are merged, to bound the time of a simulation.
// They reach the watched column only through the rows, so they matter in proportion to the rows' relative IR drop.
func (c *Circuit) getCellLimit() int {
	ohms := c.Wires.Driver + c.Wires.Row*float64(c.Cells.Cols)/2
	for i := range c.Cells.Rows {
		if ohms*floats.Sum(c.Cells.Row(i)) > 0.1 {
			return 1 << 14
		}
	}
	return 1 << 10
}

// mergeCells gives each group the cell that, behind its share of the access resistance, conducts as its columns do.
func (n *network) mergeCells() {
	access := n.Wires.Access
	for i := range n.rows {
		row := n.Cells.Row(i)
		for _, width := range n.widths {
			var series, transmitted float64
			for _, g := range row[:int(width)] {
				series, transmitted = series+g/(1+g*access), transmitted+1/(1+g*access)
			}
			n.cells, row = append(n.cells, series*width/transmitted), row[int(width):]
			n.access = append(n.access, access/width)
		}
	}
}

// stride is the distance from a node to its neighbours on its wire.
func (n *network) stride(node int) int {
	if node < len(n.cells) {
		return 1
	}
	return n.groups
}

// evaluateCell returns the amperes and the siemens of a cell with its access resistance, at the volts across both.
func (n *network) evaluateCell(cell int, volts float64) (current, slope float64) {
	g, ohms := n.cells[cell], n.access[cell]
	if n.Law == nil {
		return g * volts / (1 + ohms*g), g / (1 + ohms*g)
	}
	var f, derivative float64
	// Newton's method for the cell's own volts u, kept inside a bracket.
	u, low, high := volts/(1+g*ohms), min(volts, 0), max(volts, 0)
	for range 100 {
		f, derivative = n.Law(u)
		excess := u + ohms*g*f - volts
		if ohms == 0 || math.Abs(excess) <= 1e-10*math.Abs(volts) {
			break
		}
		if excess > 0 {
			high = u
		} else {
			low = u
		}
		if u -= excess / (1 + ohms*g*derivative); !(u > low && u < high) {
			u = (low + high) / 2
		}
	}
	return g * f, g * derivative / (1 + ohms*g*derivative)
}

// setWireCurrents sets out to the amperes that leave each node through its wire and through its conductance to ground.
func (n *network) setWireCurrents(out, volts, ground []float64) {
	for node, v := range volts {
		out[node] = ground[node] * v
		if link := n.links[node]; link != 0 {
			before := node - n.stride(node)
			current := link * (v - volts[before])
			out[node], out[before] = out[node]+current, out[before]-current
		}
	}
}
