package table

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"io"
	"slices"
	"strings"
	"testing"

	"golang.org/x/image/bmp"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/hopbar/hopbar/internal/units"
)

func zipped(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, _ = io.WriteString(w, text) // a Buffer cannot fail
	_ = w.Close()
	return data.String()
}

func withLength(header string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header
}

// NumPy and openpyxl wrote the files in testdata.
func TestEveryFormatGivesTheSameMatrix(t *testing.T) {
	want := mat.NewDense(2, 3, []float64{1.5, -2, 3000, 0.25, 5, 6})
	little, big := encode(binary.LittleEndian, want.RawMatrix().Data...), encode(binary.BigEndian,
		want.RawMatrix().Data...)
	header := `{"shape": (2L, 3L), "fortran_order": False, "descr": "<f8"}`
	for _, path := range []string{
		"testdata/arrays.npz:x", "testdata/arrays.npz:half", "testdata/version3.npy", "testdata/book.xlsx",
		write(t, "keys.npy", "\x93NUMPY\x01\x00"+string([]byte{byte(len(header)), 0})+header+string(little)),
		write(t, "m.csv.gz", zipped("1.5,-2,3000\n0.25,5,6\n")),
		write(t, "m-idx2.gz", zipped("\x00\x00\x0e\x02\x00\x00\x00\x02\x00\x00\x00\x03"+string(big))),
		write(t, "m.safetensors",
			withLength(`{"w":{"dtype":"F64","shape":[2,3],"data_offsets":[0,48]}}`)+string(little)),
	} {
		if got, err := Read(path, Spec{Unit: units.Volt}); err != nil || !mat.EqualApprox(got, want, 1e-15) {
			t.Errorf("%s gives %v, %v", path, got, err)
		}
	}
	m, err := Read("testdata/two_sheets.xlsx", Spec{Options: Options{Sheet: "drive"}, Unit: units.Volt})
	if err != nil || !mat.EqualApprox(m, want, 1e-15) {
		t.Errorf("the named sheet gives %v, %v", m, err)
	}
	m, err = Read("testdata/arrays.npz:x", Spec{Label: "y"})
	if err != nil || !slices.Equal(m.Labels, []string{"7", "9"}) {
		t.Errorf("the labels are %v, %v", m, err)
	}
}

func TestReadArrays(t *testing.T) {
	bfloat := withLength(`{"b":{"dtype":"BF16","shape":[2],"data_offsets":[0,4]}}`) + "\xc0\x3f\x00\xc0"
	for path, want := range map[string]string{
		"testdata/arrays.npz": "[{x [2 3] [1.5 -2 3000 0.25 5 6]} {half [2 3] [1.5 -2 3000 0.25 5 6]} " +
			"{y [2] [7 9]} {scalar [] [3]}]",
		write(t, "m.safetensors", bfloat): "[{b [2] [1.5 -2]}]",
	} {
		if got, _, err := ReadArrays(path); err != nil || fmt.Sprint(got) != want {
			t.Errorf("%s gives %v, %v", path, got, err)
		}
	}
}

func TestFilesThatCannotBeReadSayWhy(t *testing.T) {
	var bomb bytes.Buffer
	archive := zip.NewWriter(&bomb)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "a.npy", Method: zip.Deflate, UncompressedSize64: 1 << 31})
	_ = archive.Close()
	whole := zipped(strings.Repeat("1,2\n", 1000))
	for path, cause := range map[string]string{
		"testdata/arrays.npz": "name one, as in testdata/arrays.npz:x", "testdata/arrays.npz:z": `no array "z"`,
		"testdata/two_sheets.xlsx":               "--sheet",
		write(t, "g.mat", "MATLAB 5.0 MAT-file"): "writematrix",
		write(t, "bomb.npz", bomb.String()):      "larger than the limit",
		write(t, "bomb.gz", strings.Repeat(zipped(strings.Repeat("\n", 1<<22)),
			300)+"\xff\xff\xff\xff"): "larger than the limit",
		write(t, "cut.gz", whole[:len(whole)-12]): "cut off",
		write(t, "endless.gz", zipped(strings.Repeat("1",
			10e6))): "longer than the limit",
		write(t, "short.npy", npyFile("<f8", "False",
			"2, 2")): "another number of values",
		write(t, "two.pbm", "P1 2 1 01 P1 2 1 10"): "goes " +
			"on after its image",
		write(t, "huge.pgm", "P5 99999 99999 255 "): "pixels",
	} {
		if _, err := Read(path, Spec{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%s gives %v, want %s", path, err, cause)
		}
	}
}

func TestImagesAreSeenOnWhite(t *testing.T) {
	picture, opaque := image.NewNRGBA(image.Rect(0, 0, 2, 1)), image.NewGray(image.Rect(0, 0, 2, 1))
	picture.Set(0, 0, color.Black)
	opaque.Set(1, 0, color.White)
	var asPNG, asJPEG, asBMP strings.Builder
	_, _, _ = png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, opaque, &jpeg.Options{Quality: 100}), bmp.Encode(&asBMP,
		opaque)
	for name, content := range map[string]string{
		"a.png": asPNG.String(), "a.JPG": asJPEG.String(), "a.bmp": asBMP.String(),
		"plain.pbm": "P1\n# ink\n2 1\n10\n", "raw.pbm": "P4 2 1\n\x80",
		"plain.pgm": "P2 2 1 15\n0 15\n", "raw.pgm": "P5 2 1 65535\n\x00\x00\xff\xff",
	} {
		m, err := Read(write(t, name, content), Spec{})
		if err != nil || m.Width != 2 || !m.Image || floats.Distance(m.RawRowView(0), []float64{0, 255}, 1) > 2 {
			t.Errorf("%s gives %v, %v", name, m, err)
		}
	}
}

func TestAStreamStopsAtTheRowsThatAreNeeded(t *testing.T) {
	path := write(t, "long.csv", strings.Repeat("0,1,255,-1\r\n", 100_000)+"damaged\n")
	for rows, wantErr := range map[int]bool{10: false, 100_000: false, 0: true} {
		sum := 0.0
		_, err := Stream(path, Spec{Rows: rows}, func(row []float64) error { sum += floats.Sum(row); return nil })
		if wantErr != (err != nil) || !wantErr && sum != 255*float64(rows) ||
			wantErr && !strings.Contains(err.Error(), ":100001:") {
			t.Errorf("%d rows give %g, %v", rows, sum, err)
		}
	}
}

func FuzzBinaryFormats(f *testing.F) {
	for kind, seed := range []string{
		npyFile("<f2", "True", "1, 2", make([]byte,
			4)), "P4 9 1\n\x80\x00", withLength(`{"w":{"dtype":"U8","shape":[1],"data_offsets":[0,1]}}`) + "1",
		"\x00\x00\x08\x02\x00\x00\x00\x01\x00\x00\x00\x02ab", "P2 1 1 9 #\n3",
	} {
		f.Add(seed, uint8(kind))
	}
	f.Fuzz(func(t *testing.T, content string, kind uint8) {
		m, err := Read(write(t, []string{"f", "f.pgm", "f.safetensors"}[kind%3], content),
			Spec{Label: "last", MaxSide: 1000})
		if err != nil {
			return
		}
		if rows, cols := m.Dims(); rows*cols > 8*len(content) || len(m.Labels) != rows {
			t.Errorf("%d bytes give %d × %d values and %d labels", len(content), rows, cols, len(m.Labels))
		}
	})
}

func BenchmarkRead(b *testing.B) {
	for name, text := range map[string]string{
		"16×16":        strings.Repeat(strings.Repeat("1.2345678901234e-05,", 16)+"\n", 16),
		"1024×1024":    strings.Repeat(strings.Repeat("1.2345678901234e-05,", 1024)+"\n", 1024),
		"10000 images": strings.Repeat(strings.Repeat("0,0,0,0,0,18,253,", 112)+"\n", 10000),
	} {
		path := write(b, "f.csv", text)
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Stream(path, Spec{}, func([]float64) error { return nil }); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
