package kernel

// These methods choose between the two assembly forms. They are direct calls, not
// function values, so that buffers on the caller's stack stay there.

// strip multiplies into the m × n values of c from pc on, where n is up to three vectors or less than one.
func (isa ISA) strip(m, n int, a *left, b *Panels, pb *float64, c *Panels, pc *float64) {
	k, pa, aRow, aCol, aTile := b.Rows, &a.data[0], 8*a.row, 8*a.col, 8*a.tile
	bRow, bPanel, cRow, cPanel := 8*b.Down, 8*b.Across<<isa.lanesLog2(), 8*c.Down, 8*c.Across<<isa.lanesLog2()
	switch vectors := n >> isa.lanesLog2(); {
	case c.Pairs && isa == AVX512:
		switch vectors {
		case 3:
			strip3PairsAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		case 2:
			strip2PairsAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		default:
			strip1PairsAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		}
	case c.Pairs:
		switch vectors {
		case 3:
			strip3PairsAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		case 2:
			strip2PairsAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		default:
			strip1PairsAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
		}
	case vectors == 3 && isa == AVX512:
		strip3AVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 2 && isa == AVX512:
		strip2AVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 1 && isa == AVX512:
		strip1AVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 3:
		strip3AVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 2:
		strip2AVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	case vectors == 1:
		strip1AVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel)
	default:
		mask := laneMask(n)
		if isa == AVX512 {
			stripEdgeAVX512(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel, &mask[0])
		} else {
			stripEdgeAVX2(m, k, pa, aRow, aCol, aTile, pb, bRow, bPanel, pc, cRow, cPanel, &mask[0])
		}
	}
}

// laneMask selects the first n lanes of a vector.
func laneMask(n int) *[8]int64 {
	var mask [8]int64
	for j := range n {
		mask[j] = -1
	}
	return &mask
}

func (isa ISA) copy(rows, cols int, dst *float64, dstRow int, src *float64, srcRow int) {
	if isa == AVX512 {
		copyAVX512(rows, cols, dst, dstRow, src, srcRow)
	} else {
		copyAVX2(rows, cols, dst, dstRow, src, srcRow)
	}
}

func (isa ISA) dot(n int, x, y *float64) float64 {
	if isa == AVX512 {
		return dotAVX512(n, x, y)
	}
	return dotAVX2(n, x, y)
}

func (isa ISA) axpy(n int, a float64, x, y *float64) {
	if isa == AVX512 {
		axpyAVX512(n, a, x, y)
	} else {
		axpyAVX2(n, a, x, y)
	}
}

func (isa ISA) survey(n int, x *float64) (low, high, sum float64) {
	if isa == AVX512 {
		return surveyAVX512(n, x)
	}
	return surveyAVX2(n, x)
}

func (isa ISA) sinhCosh(n int, sinh, cosh, x *float64, scale float64) {
	if isa == AVX512 {
		sinhCoshAVX512(n, sinh, cosh, x, scale, -MaxSinh, MaxSinh)
	} else {
		sinhCoshAVX2(n, sinh, cosh, x, scale, -MaxSinh, MaxSinh)
	}
}

func (isa ISA) eliminate(cols int, rows *float64, panel int, pairs bool) {
	switch {
	case pairs && isa == AVX512:
		eliminatePairsAVX512(cols, rows, panel)
	case pairs:
		eliminatePairsAVX2(cols, rows, panel)
	case isa == AVX512:
		eliminateAVX512(cols, rows, panel)
	default:
		eliminateAVX2(cols, rows, panel)
	}
}

func (isa ISA) starMesh(slots, arms *float64, schedule *uint16, pairs bool) {
	switch {
	case pairs && isa == AVX512:
		starMeshPairsAVX512(slots, arms, schedule)
	case pairs:
		starMeshPairsAVX2(slots, arms, schedule)
	case isa == AVX512:
		starMeshAVX512(slots, arms, schedule)
	default:
		starMeshAVX2(slots, arms, schedule)
	}
}

func addPicked(dst *float64, down, half int, values *float64, picks *uint16, pairs bool) {
	if pairs {
		addPickedPairsAVX2(dst, down, half, values, picks)
	} else {
		addPickedAVX2(dst, down, half, values, picks)
	}
}

func (isa ISA) gather(
	rows, cols int,
	g, res, dir, col, runs *float64,
	beta float64,
) (cells, rowWires, colWires float64) {
	if isa == AVX512 {
		return gatherAVX512(rows, cols, g, res, dir, col, runs, beta)
	}
	return gatherAVX2(rows, cols, g, res, dir, col, runs, beta)
}

func (isa ISA) join(rows int, runs, steps *float64, run, rRow, rDriver float64) (along, driven float64) {
	if isa == AVX512 {
		return joinAVX512(rows, runs, steps, run, rRow, rDriver)
	}
	return joinAVX2(rows, runs, steps, run, rRow, rDriver)
}

func (isa ISA) relax(rows, cols int, g, res, dir, col, rise, runs *float64, alpha, rRow, rCol float64) float64 {
	if isa == AVX512 {
		return relaxAVX512(rows, cols, g, res, dir, col, rise, runs, alpha, rRow, rCol)
	}
	return relaxAVX2(rows, cols, g, res, dir, col, rise, runs, alpha, rRow, rCol)
}

func (isa ISA) fill(n int, x *float64, value float64) {
	if isa == AVX512 {
		fillAVX512(n, x, value)
	} else {
		fillAVX2(n, x, value)
	}
}

func (isa ISA) mul(n int, dst, x, y *float64) {
	if isa == AVX512 {
		mulAVX512(n, dst, x, y)
	} else {
		mulAVX2(n, dst, x, y)
	}
}

func (isa ISA) divide(n int, x, y *float64, a, b float64) {
	if isa == AVX512 {
		divideAVX512(n, x, y, a, b)
	} else {
		divideAVX2(n, x, y, a, b)
	}
}

func (isa ISA) markDraws(words int, marks, first *uint64) {
	if isa == AVX512 {
		markDrawsAVX512(words, marks, first)
	} else {
		markDrawsAVX2(words, marks, first)
	}
}
