package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"

	"github.com/hopbar/hopbar/internal/units"
)

// An Array is one of the named arrays of a file.
type Array struct {
	Name   string
	Shape  []int
	Values []float64 // the last axis varies fastest
}

// ReadArrays reads every array of an NPZ or safetensors file, in the file's order. ordered reports whether that is
// the order in which they were saved: NumPy keeps it, but safetensors sorts by type and name.
func ReadArrays(path string) (arrays []Array, ordered bool, err error) {
	c, err := Source{Path: path}.open("")
	if err != nil {
		return nil, false, err
	}
	defer c.close()
	if len(c.arrays) == 0 || c.arrays[0].name == "" {
		return nil, false, fmt.Errorf("%s: it holds no named arrays; save them as .npz or .safetensors", path)
	}
	arrays, total := make([]Array, len(c.arrays)), 0
	for k, a := range c.arrays {
		if total += a.count(); total > MaxValues {
			return nil, false, tooManyValues(path)
		}
		arrays[k] = Array{Name: a.name, Shape: a.shape}
		if arrays[k].Values, err = a.all(); err != nil {
			return nil, false, fmt.Errorf("%s: %s: %w", path, units.Clip(a.name), err)
		}
	}
	return arrays, c.ordered, nil
}

// openZip opens an NPZ file or an Excel workbook.
func (c *contents) openZip(in *input, sheet string) error {
	var whole io.ReaderAt = in.file
	if !in.direct {
		data, err := readAll(in, 0)
		if err != nil {
			return err
		}
		whole, in.size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(whole, in.size)
	if err != nil {
		return fmt.Errorf("%s: the file is cut off or damaged: %w", in.name, err)
	}
	var size uint64 // the zip reader holds each member to its stated size
	for _, member := range archive.File {
		if size += min(member.UncompressedSize64, MaxBytes+1); size > MaxBytes {
			return tooLarge(in.name, MaxBytes)
		}
	}
	if slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }) {
		return c.openWorkbook(in.name, archive, sheet)
	}
	for _, member := range archive.File {
		name, isArray := strings.CutSuffix(member.Name, ".npy")
		if !isArray {
			return fmt.Errorf("%s: this archive holds %q, so it is neither NPZ nor XLSX; unpack it, or save the data "+
				"as .npz, .safetensors or CSV", in.name, units.Clip(member.Name))
		}
		array, err := readMember(in.name+":"+name, member)
		if err != nil {
			return err
		}
		array.name = name
		c.arrays = append(c.arrays, array)
	}
	c.ordered = true
	return nil
}

// readMember reads an array's header. Its values are decompressed only when they are asked for.
func readMember(name string, member *zip.File) (storedArray, error) {
	start := func() (storedArray, error) {
		r, err := member.Open() // it holds nothing that must be closed
		if err != nil {
			return storedArray{}, fmt.Errorf("%s: %w", name, err)
		}
		return readNPY(name, r)
	}
	array, err := start()
	array.open = func() (io.Reader, error) {
		again, err := start()
		if err != nil {
			return nil, err
		}
		return again.open()
	}
	return array, err
}

func readSafetensors(in *input) (arrays []storedArray, err error) {
	data, err := readAll(in, in.size)
	if err != nil {
		return nil, err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return nil, fmt.Errorf("%s: this is not a whole safetensors file: %w", in.name, err)
	}
	for _, tensor := range file.Tensors() {
		view := tensor.TensorView
		kind := strings.ToLower(view.DType().String()[:1])
		if view.DType() == safetensors.BF16 {
			kind = "bf"
		}
		array := storedArray{
			name: tensor.Name, dtype: fmt.Sprintf("<%s%d", kind, view.DType().Size()),
			open: func() (io.Reader, error) { return bytes.NewReader(view.Data()), nil },
		}
		for _, n := range view.Shape() {
			array.shape = append(array.shape, int(min(n, MaxBytes)))
		}
		arrays = append(arrays, array)
	}
	return arrays, nil
}

// find returns the array of that name, or the only array if the name is "".
func (c *contents) find(path, name string) (storedArray, error) {
	var names []string
	for _, a := range c.arrays {
		if a.name == name || name == "" && len(c.arrays) == 1 {
			return a, nil
		}
		names = append(names, fmt.Sprintf("%s %v", units.Clip(a.name), a.shape))
	}
	file, _ := SplitArray(path)
	switch {
	case len(names) == 0:
		return storedArray{}, fmt.Errorf("%s: it holds no arrays", file)
	case name == "":
		return storedArray{}, fmt.Errorf("%s: it holds the arrays %s; name one, as in %[1]s:%[3]s",
			file, units.List(names), c.arrays[0].name)
	}
	return storedArray{}, fmt.Errorf("%s: there is no array %q; it holds %s", file, name, units.List(names))
}
