package kernel

// Band is how many rows of a product are done together, and so the best share for one goroutine.
const Band = 128

// Band × depth values of a stay in the second-level cache, and depth rows of a strip of b in the first.
const (
	depth     = 128
	maxStrip  = 24
	packAbove = 48 // rows of c from which copying the operands into order pays
)

// left is the left operand of a product. Its element (i, t) is data[i*row+t*col],
// within a register tile of Lanes rows, and consecutive tiles start tile values apart.
type left struct {
	data           []float64
	row, col, tile int
	ordered        bool // see OrderedMulAdd
}

// MulAdd does c += a·b.
func (isa ISA) MulAdd(c, a, b Matrix) { isa.mulAdd(&c, &a, &b, false) }

// MulAddT does c += aᵀ·b.
func (isa ISA) MulAddT(c, a, b Matrix) { isa.mulAddT(&c, &a, &b, false) }

// OrderedMulAdd is a reproducible MulAdd. It rounds a and b in place to 26 significant bits, which makes each term
// exact whether or not it is fused, and adds the terms to c in order.
func (isa ISA) OrderedMulAdd(c, a, b Matrix) {
	isa.shortenMantissas(&a)
	isa.shortenMantissas(&b)
	isa.mulAdd(&c, &a, &b, true)
}

// OrderedMulAddT is the same for MulAddT.
func (isa ISA) OrderedMulAddT(c, a, b Matrix) {
	isa.shortenMantissas(&a)
	isa.shortenMantissas(&b)
	isa.mulAddT(&c, &a, &b, true)
}

func (isa ISA) mulAdd(c, a, b *Matrix, ordered bool) {
	if a.Rows != c.Rows || a.Cols != b.Rows || b.Cols != c.Cols {
		panic("kernel: shapes do not match")
	}
	isa.product(c, &left{a.Data, a.Stride, 1, isa.Lanes() * a.Stride, ordered}, b)
}

func (isa ISA) mulAddT(c, a, b *Matrix, ordered bool) {
	if a.Cols != c.Rows || a.Rows != b.Rows || b.Cols != c.Cols {
		panic("kernel: shapes do not match")
	}
	isa.product(c, &left{a.Data, 1, a.Stride, isa.Lanes(), ordered}, b)
}

// Gram does c += aᵀ·b, where a and b are the columns of a packed u from i on and from j on. Where
// they start together, entries below the diagonal may be left out. It is fastest for up to Band rows of c.
func (isa ISA) Gram(c, u *Panels, i, j int) {
	step := evenStep(u.Rows)
	a, b := left{
		row:  1,
		col:  u.Down,
		tile: isa.Lanes() * u.Across,
	}, Panels{
		Cols:   c.Cols,
		Down:   u.Down,
		Across: u.Across,
	}
	for t := 0; t < u.Rows; t += step {
		a.data, b.Data, b.Rows = u.Data[t*u.Down+i*u.Across:], u.Data[t*u.Down+j*u.Across:], min(step, u.Rows-t)
		isa.band(c, &a, &b, i == j, nil)
	}
}

// evenStep divides k into nearly equal parts of at most depth, in whole blocks.
func evenStep(k int) int {
	if k <= depth {
		return k
	}
	steps := (k + depth - 1) / depth
	return ((k+steps-1)/steps + Block - 1) &^ (Block - 1)
}

func (isa ISA) product(c *Matrix, a *left, b *Matrix) {
	switch size := b.Rows * b.Stride; {
	case c.Rows == 0 || c.Cols == 0 || b.Rows == 0:
	case size <= 1<<13 && b.Rows <= depth:
		isa.band(new(c.Panels()), a, new(b.Panels()), false, nil)
	case c.Rows == 1 && c.Cols >= Band:
		for t := range b.Rows {
			isa.Axpy(a.data[t*a.col], b.Row(t), c.Row(0))
		}
	case c.Rows >= packAbove && size > 1<<14:
		isa.packedProduct(c.Panels(), *a, b.Panels())
	default:
		// Rows of b that are far apart are taken a few at a time, as streams that the processor can follow.
		step := depth
		if size > 1<<16 {
			step = 32
		}
		for t := 0; t < b.Rows; t += step {
			part := *a
			part.data = a.data[t*a.col:]
			isa.band(new(c.Panels()), &part, new(b.View(t, 0, min(step, b.Rows-t), b.Cols).Panels()), false, nil)
		}
	}
}

func (isa ISA) packedProduct(c Panels, a left, b Panels) {
	var (
		packedA [depth * Band]float64
		packedB [depth * maxStrip]float64
	)
	step, tile := evenStep(b.Rows), isa.Lanes()
	for i := 0; i < c.Rows; i += Band {
		rows := min(Band, c.Rows-i)
		for t := 0; t < b.Rows; t += step {
			k, part := min(step, b.Rows-t), a
			part.data = a.data[i*a.row+t*a.col:]
			if a.row == 1 {
				for r := 0; r < rows; r += tile {
					n := min(tile, rows-r)
					isa.copyBlock(Matrix{k, n, packedA[r*k:], tile}, Matrix{k, n, part.data[r:], a.col})
				}
				part = left{packedA[:], 1, tile, tile * k, a.ordered}
			}
			isa.band(c.View(i, 0, rows, c.Cols), &part, b.View(t, 0, k, c.Cols), false, packedB[:])
		}
	}
}

// band multiplies strip by strip, first copying each strip of a row-major b into pack if there is one.
func (isa ISA) band(c *Panels, a *left, b *Panels, upper bool, pack []float64) {
	lanes, last := isa.Lanes(), c.Rows-1
	_ = a.data[last>>isa.lanesLog2()*a.tile+last&(lanes-1)*a.row+(b.Rows-1)*a.col]
	_, _ = isa.first(b), isa.first(c)
	for j := 0; j < c.Cols; {
		n := min(3*lanes, c.Cols-j)
		if c.Cols-j == 4*lanes {
			n = 2 * lanes // a strip of one vector would run at half speed
		} else if n > lanes {
			n &^= lanes - 1
		}
		rows, strip, from := c.Rows, b, j*b.Across
		if upper {
			rows = min(rows, j+n)
		}
		if pack != nil {
			isa.copyBlock(Shape(b.Rows, n, pack), Matrix{b.Rows, n, b.Data[from:], b.Down})
			strip, from = new(Shape(b.Rows, n, pack).Panels()), 0
		}
		switch {
		case isa == Portable:
			right := Panels{b.Rows, n, strip.Data[from:], strip.Down, strip.Across, false}
			portableStrip(c.View(0, j, rows, n), a, &right)
		case a.ordered:
			isa.orderedStrip(rows, n, a, strip, &strip.Data[from], c, &c.Data[j*c.Across])
		default:
			isa.strip(rows, n, a, strip, &strip.Data[from], c, &c.Data[j*c.Across])
		}
		j += n
	}
}

func (isa ISA) copyBlock(dst, src Matrix) {
	if isa.whole(src.Cols) == src.Cols {
		isa.copy(src.Rows, src.Cols, isa.first(new(dst.Panels())), dst.Stride, isa.first(new(src.Panels())), src.Stride)
		return
	}
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}
