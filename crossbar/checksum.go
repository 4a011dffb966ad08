package crossbar

// Checksum identifies a plan's discrete choices: the labels of its levels, the order of its inputs, and the levels of
// each weight. It is zero for a device without levels, where nothing is chosen.
func (p *Plan) Checksum() uint64 {
	if p == nil || p.codes == nil {
		return 0
	}
	const offsetBasis, prime = 0xcbf29ce484222325, 0x100000001b3 // of FNV-1a, here on words in place of bytes
	sum := uint64(offsetBasis)
	add := func(values ...int32) {
		for _, v := range values {
			sum = (sum ^ uint64(uint32(v))) * prime
		}
	}
	for _, state := range p.Device.States {
		add([]rune(state.Label)...)
	}
	for _, tile := range p.Tiles {
		for _, input := range tile.Inputs {
			add(int32(input))
		}
	}
	for _, s := range p.settings {
		add(s.levels...)
	}
	for _, block := range p.codes {
		add(block...)
	}
	return sum
}
