package kernel

// portableStrip adds the terms to c in order, so it also serves the ordered products.
func portableStrip(c *Panels, a *left, b *Panels) {
	const lanes = portableLanes
	rows, cols := c.Rows&^1, c.Cols&^(lanes-1)
	start := func(i int) []float64 { return a.data[i/lanes*a.tile+i%lanes*a.row:] }
	packed := a.row == 1 && a.col == lanes && b.Down == lanes && b.Rows%4 == 0
	for i := 0; i < rows; i += 2 {
		x, y := start(i), start(i+1)
		for j := 0; j < cols; j += lanes {
			at := i*c.Down + j*c.Across
			c0, c1 := (*vector)(c.Data[at:]), (*vector)(c.Data[at+c.Down:])
			if packed {
				packedTile(c0, c1, x, b.Data[j*b.Across:][:lanes*b.Rows])
			} else {
				stridedTile(c0, c1, x, y, a.col, b.Data[j*b.Across:], b.Down, b.Rows)
			}
		}
	}
	for i := range c.Rows {
		from := cols
		if i >= rows {
			from = 0
		}
		for j := from; j < c.Cols; j++ {
			element := &c.Data[Portable.index(c, i, j)]
			sum, row, column := *element, start(i), b.Data[Portable.index(b, 0, j):]
			for t := range b.Rows {
				sum += row[t*a.col] * column[t*b.Down]
			}
			*element = sum
		}
	}
}

// stridedTile keeps 2 × 4 sums in registers.
func stridedTile(c0, c1 *vector, a0, a1 []float64, aCol int, b []float64, bRow, k int) {
	s0, s1, s2, s3, u0, u1, u2, u3 := c0[0], c0[1], c0[2], c0[3], c1[0], c1[1], c1[2], c1[3]
	a0 = a0[:(k-1)*aCol+1]
	a1 = a1[:len(a0)]
	for i, j := uint(0), 0; i < uint(len(a0)); i, j = i+uint(aCol), j+bRow {
		x, y, r := a0[i], a1[i], b[j:j+4:j+4]
		s0, u0 = s0+x*r[0], u0+y*r[0]
		s1, u1 = s1+x*r[1], u1+y*r[1]
		s2, u2 = s2+x*r[2], u2+y*r[2]
		s3, u3 = s3+x*r[3], u3+y*r[3]
	}
	c0[0], c0[1], c0[2], c0[3], c1[0], c1[1], c1[2], c1[3] = s0, s1, s2, s3, u0, u1, u2, u3
}

// packedTile is stridedTile for packed operands, whose fixed strides let it take four steps for each bounds check.
func packedTile(c0, c1 *vector, a, b []float64) {
	s0, s1, s2, s3, u0, u1, u2, u3 := c0[0], c0[1], c0[2], c0[3], c1[0], c1[1], c1[2], c1[3]
	for t := 0; t < len(b); t += 16 {
		x, r := (*[14]float64)(a[t:t+14]), (*[16]float64)(b[t:t+16])
		s0, u0, s1, u1 = s0+x[0]*r[0], u0+x[1]*r[0], s1+x[0]*r[1], u1+x[1]*r[1]
		s2, u2, s3, u3 = s2+x[0]*r[2], u2+x[1]*r[2], s3+x[0]*r[3], u3+x[1]*r[3]
		s0, u0, s1, u1 = s0+x[4]*r[4], u0+x[5]*r[4], s1+x[4]*r[5], u1+x[5]*r[5]
		s2, u2, s3, u3 = s2+x[4]*r[6], u2+x[5]*r[6], s3+x[4]*r[7], u3+x[5]*r[7]
		s0, u0, s1, u1 = s0+x[8]*r[8], u0+x[9]*r[8], s1+x[8]*r[9], u1+x[9]*r[9]
		s2, u2, s3, u3 = s2+x[8]*r[10], u2+x[9]*r[10], s3+x[8]*r[11], u3+x[9]*r[11]
		s0, u0, s1, u1 = s0+x[12]*r[12], u0+x[13]*r[12], s1+x[12]*r[13], u1+x[13]*r[13]
		s2, u2, s3, u3 = s2+x[12]*r[14], u2+x[13]*r[14], s3+x[12]*r[15], u3+x[13]*r[15]
	}
	c0[0], c0[1], c0[2], c0[3], c1[0], c1[1], c1[2], c1[3] = s0, s1, s2, s3, u0, u1, u2, u3
}
