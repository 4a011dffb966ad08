package kernel

// orderedStrip is strip for an ordered product.
func (isa ISA) orderedStrip(m, n int, a *left, b *Panels, pb *float64, c *Panels, pc *float64) {
	k, pa, aRow, aCol, aTile := b.Rows, &a.data[0], 8*a.row, 8*a.col, 8*a.tile
	bRow, bPanel, cRow, cPanel := 8*b.Down, 8*b.Across<<isa.lanesLog2(), 8*c.Down, 8*c.Across<<isa.lanesLog2()
	switch vectors := n >> isa.lanesLog2(); {
	case vectors == 3 && isa == AVX512:
		strip3OrderedAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 2 && isa == AVX512:
		strip2OrderedAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case isa == AVX512:
		stripEdgeOrderedAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel, &laneMask(n)[0])
	case vectors == 3:
		strip3OrderedAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 2:
		strip2OrderedAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	default:
		stripEdgeOrderedAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel, &laneMask(n)[0])
	}
}

func (isa ISA) exponential(n int, x *float64, offset float64) {
	if isa == AVX512 {
		exponentialAVX512(n, x, offset, -MaxSinh, MaxSinh)
	} else {
		exponentialAVX2(n, x, offset, -MaxSinh, MaxSinh)
	}
}

func (isa ISA) adam(n int, values, sizes, gradient, mean, square, coefficients *float64) {
	if isa == AVX512 {
		adamAVX512(n, values, sizes, gradient, mean, square, coefficients)
	} else {
		adamAVX2(n, values, sizes, gradient, mean, square, coefficients)
	}
}

func (isa ISA) shorten(n int, x *float64, half, mask uint64) {
	if isa == AVX512 {
		shortenAVX512(n, x, half, mask)
	} else {
		shortenAVX2(n, x, half, mask)
	}
}
