package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"gonum.org/v1/gonum/mat"
)

// MaxBytes is the size of the largest data file, after decompression.
const MaxBytes = 1 << 30

// A Source is a file, or numbers in memory that stand for one.
type Source struct {
	Path   string     // FILE or FILE:ARRAY; with Values, only a name for messages
	Values *mat.Dense // nil to read the file
	Header []string   // the names of the columns of Values, if they have any
}

var arrayInArchive = pattern(`(?i)^(.*\.(?:npz|safetensors)):(.+)$`)

// SplitArray splits a path such as data.npz:x into the file and the array's name, which is "" for any other path.
func SplitArray(path string) (file, array string) {
	if parts := arrayInArchive().FindStringSubmatch(path); parts != nil {
		return parts[1], parts[2]
	}
	return path, ""
}

// ReadFile reads a file, unless it is larger than limit.
func ReadFile(path string, limit int64) ([]byte, error) {
	f, size, err := openWithin(path, limit)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return readAll(&limited{Reader: f, name: path, limit: limit}, size)
}

func readAll(r io.Reader, size int64) ([]byte, error) {
	data := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err := data.ReadFrom(r)
	return data.Bytes(), err
}

func openWithin(path string, limit int64) (f *os.File, size int64, err error) {
	if f, err = os.Open(path); err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && info.Size() > limit {
		err = tooLarge(path, limit)
	}
	if err != nil {
		return nil, 0, errors.Join(err, f.Close())
	}
	return f, info.Size(), nil
}

func tooLarge(name string, limit int64) error {
	return fmt.Errorf("%s: its contents are larger than the limit of %d MiB", name, limit>>20)
}

// limited holds a pipe or a compressed stream, whose size is not known beforehand, to a limit.
type limited struct {
	io.Reader
	name        string
	limit, read int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.Reader.Read(p)
	switch l.read += int64(n); {
	case l.read > l.limit:
		return 0, tooLarge(l.name, l.limit)
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, gzip.ErrChecksum):
		// A new error, so that no caller takes it for the end of the data.
		return 0, fmt.Errorf("%s: the file is cut off or damaged", l.name)
	}
	return n, err
}

// An input is an open file, decompressed.
type input struct {
	*bufio.Reader
	name, array string
	file        *os.File
	size        int64 // of the contents; 0 if it is not known
	direct      bool  // whether the contents can be read from file at any offset
}

func openInput(path string) (*input, error) {
	in := &input{name: path}
	path, in.array = SplitArray(path)
	var err error
	if in.file, in.size, err = openWithin(path, MaxBytes); err != nil {
		return nil, err
	}
	in.direct = in.size > 0
	in.Reader = bufio.NewReader(&limited{Reader: in.file, name: path, limit: MaxBytes})
	if in.startsWith("\x1f\x8b") {
		err = in.decompress()
	}
	if err != nil {
		return nil, errors.Join(err, in.file.Close())
	}
	return in, nil
}

func (in *input) decompress() error {
	unzipped, err := gzip.NewReader(in.Reader)
	if err != nil {
		return fmt.Errorf("%s: %w", in.name, err)
	}
	if in.direct && in.expandsPastLimit() {
		return tooLarge(in.name, MaxBytes)
	}
	in.Reader = bufio.NewReader(&limited{Reader: unzipped, name: in.name, limit: MaxBytes})
	in.size, in.direct = 0, false
	return nil
}

// expandsPastLimit finds a small gzip file with too much in it, before any of that is parsed. A file that
// compresses as measurements do is left to be counted as it is read.
func (in *input) expandsPastLimit() bool {
	const bestRatio, usualRatio, step = 1032, 50, 1 << 20
	if in.size*bestRatio <= MaxBytes {
		return false
	}
	// A gzip file ends with the size of its contents, if it has one part under 4 GiB and is whole.
	var last [4]byte
	_, err := in.file.ReadAt(last[:], in.size-4)
	statesTooMuch := err == nil && binary.LittleEndian.Uint32(last[:]) > MaxBytes
	packed := io.NewSectionReader(in.file, 0, in.size)
	unzipped, err := gzip.NewReader(packed)
	for total := int64(step); err == nil; total += step {
		_, err = io.CopyN(io.Discard, unzipped, step)
		used, _ := packed.Seek(0, io.SeekCurrent) // this only asks for the offset
		if err != nil || total < usualRatio*used {
			break
		} else if total > MaxBytes || statesTooMuch && total/used*in.size > MaxBytes {
			return true
		}
	}
	return false
}

func (in *input) startsWith(magic string) bool {
	start, _ := in.Peek(len(magic)) // an error comes again when the file is read
	return string(start) == magic
}

func (in *input) hasExtension(extension string) bool {
	file, _ := SplitArray(in.name)
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(file), ".gz")) == extension
}

// unreadable says how to export a format that we do not read, and is nil for any other.
func (in *input) unreadable() error {
	var advice string
	switch {
	case in.startsWith("MATLAB 5"), in.startsWith("MATLAB 7"), in.hasExtension(".mat") && in.startsWith("\x00"):
		advice = "this is a MATLAB file; export its array, such as G, in MATLAB with: " +
			"load('" + filepath.Base(in.name) + "'); writematrix(G, 'G.csv')"
	case in.startsWith("\xd0\xcf\x11\xe0"):
		advice = "this is an old Excel file, or one with a password; save it as .xlsx or CSV"
	case in.startsWith("\x89HDF"), in.startsWith("PAR1\x15"), in.startsWith("TDSm"), in.startsWith("\x80\x04\x95"):
		advice = "HDF5, Parquet, TDMS and pickle files are not read; save the table as CSV or NPY"
	default:
		return nil
	}
	return fmt.Errorf("%s: %s", in.name, advice)
}

// contents is what a source holds: lines of text, or arrays.
type contents struct {
	text    io.Reader
	sheet   bool // whether we wrote the text, with tabs and decimal points
	arrays  []storedArray
	ordered bool   // whether arrays is in the order of saving
	picked  string // the array that the path names
	image   bool
	title   string // the name of the sheet or the array
	notes   []string
	size    int64 // bytes of text; 0 if it is not known
	close   func()
}

// open finds a source's format from its first bytes.
func (s Source) open(sheet string) (c *contents, err error) {
	if s.Values != nil {
		return &contents{arrays: []storedArray{inMemory(s.Values)}, close: func() {}}, nil
	}
	in, err := openInput(s.Path)
	if err != nil {
		return nil, err
	}
	c = &contents{picked: in.array, close: func() { _ = in.file.Close() }} // nothing was written
	var array storedArray
	switch {
	case in.startsWith("PK\x03\x04"):
		err = c.openZip(in, sheet)
	case in.hasExtension(".safetensors"):
		c.arrays, err = readSafetensors(in)
	case in.startsWith(npyMagic):
		array, err = readNPY(in.name, in)
	case in.isIDX():
		array, err = readIDX(in.name, in)
	case in.isImage():
		array, err = readImage(in)
		c.image = true
	default:
		c.text, c.size, err = in, in.size, in.unreadable()
	}
	if array.open != nil {
		c.arrays = []storedArray{array}
	}
	if err == nil && sheet != "" && !c.sheet {
		err = fmt.Errorf("%s: it is not an Excel workbook, so it has no sheet %q", s.Path, sheet)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}
