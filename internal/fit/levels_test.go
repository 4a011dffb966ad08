package fit

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/table"
)

// read fits files, given as a name and a text in turn.
func read(t testing.TB, o Options, files ...string) (*Fit, error) {
	t.Helper()
	dir := t.TempDir()
	var sources []table.Source
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.WriteFile(path, []byte(pair[1]), 0o600); err != nil {
			t.Fatal(err)
		}
		sources = append(sources, table.Source{Path: path})
	}
	if o.MinCells == 0 {
		o.MinCells = 3
	}
	f, err := Read(sources, o)
	if err == nil {
		_, err = f.DeviceFile(config.Format, resolveDevice)
	}
	return f, err
}

func resolveDevice(text []byte) (device.Device, error) { return config.ResolveDevice("d.yaml", text) }

func readTestdata(pattern string, o Options) (*Fit, error) {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	var sources []table.Source
	for _, path := range paths {
		sources = append(sources, table.Source{Path: path})
	}
	return Read(sources, o)
}

func summary(f *Fit) (text string) {
	for _, g := range f.Groups {
		text += fmt.Sprintf("%d %.4f; ", g.Count, g.Mean*1e6)
	}
	return text
}

func wantError(t *testing.T, what string, err error, cause string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Errorf("%.60q gives %v, want %q", what, err, cause)
	}
}

func TestLabFilesGiveTheCleanResult(t *testing.T) {
	wide := Options{Wide: true, Unit: "uS"}
	for _, c := range []struct {
		file string
		o    Options
		note string
	}{
		{"fit_clean.csv", wide, ""},
		{"fit_clean.csv", Options{Unit: "uS"}, ""},
		{"fit_cycle_column.csv", wide, `the column "Cycle"`},
		{"fit_summary_rows.csv", wide, "from line 15 on"},
		{"fit_numeric_header.csv", Options{Wide: true, Unit: "uS", Options: table.Options{Header: table.HasHeader}},
			""},
		{"fit_overflow.csv", Options{Level: "1", Value: "2", SkipBad: true}, "1 bad cell"},
		{"currents.csv", Options{Level: "Level", Value: "I", Voltage: "Vread"}, ""},
		{"currents.csv", Options{Level: "Level", Value: "I", ReadVoltage: -0.2}, ""},
		{"currents.csv", Options{ReadVoltage: 0.2}, ""},
		{"currents.csv", Options{}, ""},
		{"file_per_level/*.txt", Options{}, ""},
		{"row_per_level.csv", Options{Rows: true, Unit: "uS"}, ""},
		{"bad_cells.csv", Options{Level: "1", Value: "2", SkipBad: true}, "3 bad cells"},
		{"two_wafers.csv", Options{Level: "level", Value: "G", Where: []string{"wafer=W7"}}, ""},
		{"analyser.csv", Options{Level: "Level", Value: "I1", Voltage: "V1"}, ""},
		{"analyser.csv", Options{}, ""},
		{"logger.lvm", Options{Level: "Level", Value: "G", Unit: "S"}, ""},
		{"logger.lvm", Options{}, ""},
	} {
		f, err := readTestdata(c.file, c.o)
		if err != nil {
			t.Errorf("%s %+v: %v", c.file, c.o, err)
			continue
		}
		notes := strings.Join(f.Notes, " ")
		if summary(f) != "12 9.8542; 12 39.8467; 12 69.3583; " || !strings.Contains(notes, c.note) ||
			c.note == "" && notes != "" {
			t.Errorf("%s gives %s %s", c.file, summary(f), notes)
		}
	}
	f, err := readTestdata("fit_hours.csv", Options{Level: "1", Time: "2", Value: "3"})
	if err != nil || *f.Groups[0].Time != 3600 || *f.Groups[5].Time != 86400 {
		t.Errorf("hours give %+v, %v", f, err)
	}
}

func TestLabFilesInDoubtAreRefused(t *testing.T) {
	for _, c := range []struct {
		file  string
		o     Options
		cause string
	}{
		{"fit_numeric_header.csv", Options{Wide: true, Unit: "uS"}, "--header"},
		{"fit_pulse_ramp.csv", Options{Wide: true, Unit: "uS"}, "climbs"},
		{"fit_overflow.csv", Options{Level: "1", Value: "2"}, "fit_overflow.csv:38"},
		{"bad_cells.csv", Options{Level: "1", Value: "2"}, "--skip-bad"},
		{"two_wafers.csv", Options{}, "--level level --value G --where wafer=W7"},
		{"two_wafers.csv", Options{Where: []string{"wafer=W1"}}, "no row has wafer=W1"},
		{"row_per_level.csv", Options{}, "--rows --unit uS"},
	} {
		_, err := readTestdata(c.file, c.o)
		wantError(t, c.file, err, c.cause)
	}
}

// Every table holds 10, 20 and 40 µS at one level, and 50, 80 and 100 µS at the other.
func TestLayoutsAndUnitsGiveTheSameLevels(t *testing.T) {
	long, wide := Options{Level: "level", Value: "G"}, Options{Wide: true, Unit: "uS"}
	for _, c := range []struct {
		text string
		o    Options
	}{
		{"Level,G (µS)\n2,50\n1,10\n1.0,20\n1,40\n2,80\n2,100\n", long},
		{"Wafer 3\nlevel;g\n;[mS]\n1;0,01\n1;0,02\n1;0,04\n2;0,05\n2;0,08\n2;0,1\n", long},
		{"100 1\n50 1\n25 1\n20 2\n12.5 2\n10 2\n", Options{Level: "2", Value: "1", Unit: "kohm"}},
		{"code,level\n10,1\n30,1\n70,1\n90,2\n150,2\n190,2\n", Options{Value: "code", Unit: "0.5uS", Offset: 5e-6}},
		{"1 (uS),2 (kΩ)\n10,20\n20,12.5\n40,10\n", Options{Wide: true}},
		{"1,2\n1e-5,5e-5\n2e-5,8e-5\n4e-5,1e-4\n", Options{Wide: true, Unit: "S"}},
		{"LEVEL, G (US)\n1, 10.0\n1, 20.0\n1, 40.0\n2, 50.0\n2, 80.0\n2, 100.0\n", long},
		{"10\t50\n20\t80\n40\t100\n", wide},
		{"Device,Time (s),A,B,Mean\n101,0.5,10,50,30\n107,0.9,20,80,50\n109,1.7,40,100,70\n", wide},
		{"no.,a,b\n1,10,50\n2,20,80\n3,40,100\nMean,23.3,76.7\nMax,40,100\n", wide},
		{"0.8 V,1.0 V\n10,50\n20,80\n40,100\n20,80\n15.27525,25.16611\n", wide},
		{",a,b\n0,10,50\n1,20,80\n2,40,100\ncount,3,3\nmean,23,77\n25%,15,65\n", wide},
		{"a,b\n10,50\n20,80\n40,100\n23.33,76.67\n", wide},
		{"# all values in uS\nlevel,g\n1,10\n1,20\n1,40\nlevel,g\n2,50\n2,80\n2,100\nTotal,300\n", long},
		{"Temperature,25\nOperator,7\n\nlevel,G (uS)\nA,10\nA,20\nA,40\nB,50\nB,80\nB,100\n", long},
		{"Model,MSO\nRecord Length,6\nVertical Units,A\n\nlevel,CH1\n1,1e-6\n1,2e-6\n1,4e-6\n2,5e-6\n2,8e-6\n2,1e-5\n",
			Options{ReadVoltage: 0.1}},
		{"state,V (mV),I (uA)\nlo,100,1\nlo,-100,2\nlo,-200,8\nhi,100,5\nhi,100,8\nhi,-100,10\n", Options{}},
		{"0 10 20 40\n1 50 80 100 nan\n", Options{Rows: true, Unit: "uS", SkipBad: true}},
		{"level,c1,c2,c3,c4,mean\nlow,10,20,40,,23\nhigh,50,80,100,,77\n", Options{Rows: true, Unit: "uS"}},
		{"t (ms),level,g_uS\n1000,1,10\n1000,1,20\n1000,1,40\n1s,2,50\n1000,2,80\n1000,2,100\n", Options{Time: "T"}},
	} {
		if f, err := read(t, c.o, "cells.csv", c.text); err != nil {
			t.Errorf("%q: %v", c.text, err)
		} else if summary(f) != "3 23.3333; 3 76.6667; " || c.o.Time != "" && *f.Groups[1].Time != 1 {
			t.Errorf("%q gives %s", c.text, summary(f))
		}
	}
}

func TestArraysInMemoryAreTables(t *testing.T) {
	values := mat.NewDense(6, 2, []float64{1, 1e-5, 1, 2e-5, 1, 4e-5, 2, 5e-5, 2, 8e-5, 2, 1e-4})
	f, err := Read([]table.Source{{Path: "cells", Values: values, Header: []string{"level", "G (S)"}}},
		Options{MinCells: 3})
	if err != nil || summary(f) != "3 23.3333; 3 76.6667; " {
		t.Errorf("got %+v, %v", f, err)
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	micro := Options{Level: "l", Value: "g", Unit: "uS"}
	for text, c := range map[string]struct {
		o     Options
		cause string
	}{
		"l,g\n1,5\n":              {Options{Level: "l", Value: "g"}, "names no unit"},
		"l,g\n1,5\n1,open\n1,6\n": {micro, `cells.csv:3: column 2: "open"`},
		"l,g\n1,5\n,6\n":          {micro, "cells.csv:3: column 1: the level is missing"},
		"l,g\nA,fail\nA,5\nB,6\n": {micro, `cells.csv:2: column 2: "fail"`},
		"l,g (mS)\n1,5\n":         {micro, "another unit"},
		"l,g\n1,-2\n":             {micro, "--skip-bad"},
		"l,g\n1,5\n2,6\n":         {micro, "no two with at least 3 cells"},
		"l,g,t (m)\n1,5,1\n":      {Options{Level: "l", Value: "g", Time: "t", Unit: "uS"}, `has the unit "m"`},
		"l,g\n1,0\n":              {Options{Level: "l", Value: "g", Unit: "ohm"}, "above zero"},
		"l,g\n1,50\n":             {Options{Level: "l", Value: "g", Unit: "S"}, "is the unit right?"},
		"l,g\n2,5\n":              {Options{Level: "level", Value: "g"}, `the columns are 1 "l" (2), 2 "g" (5)`},
		"l,g\n3,5\n":              {Options{Level: "l", Value: "g", Unit: "0.5"}, "not a unit"},
		"level,I (A)\n1,1e-6\n":   {Options{}, "--read-voltage"},
		"a,b\n1,2\n,3\n4,5\n":     {Options{Wide: true, Unit: "uS"}, "cells.csv:3: column 1: the cell is empty"},
		"l,g\n1,5\n1,about 6\n":   {Options{Level: "l", Value: "g", Unit: "uS", SkipBad: true}, "not a number"},
	} {
		_, err := read(t, c.o, "cells.csv", text)
		wantError(t, text, err, c.cause)
	}
}

func times(f *Fit) (text string) {
	for _, g := range f.Groups {
		text += fmt.Sprintf("%s@%g:%d ", g.Label, *g.Time, g.Count)
	}
	return text
}

func TestFilesGiveLevelsAndTimes(t *testing.T) {
	const long, column = "level,G (uS)\na,1\na,2\na,4\nb,7\nb,9\nb,8\n", "G (uS)\n1\n2\n4\n"
	for want, c := range map[string]struct {
		o     Options
		files []string
	}{
		"a@1:3 b@1:3 a@3600:3 b@3600:3 ": {Options{Level: "level"}, []string{"read_1h.csv", long, "read_1s.csv", long}},
		"a@5:6 b@5:6 ": {Options{Level: "level", Times: []float64{5, 5}},
			[]string{"x.csv", long, "y.csv", long}},
		"hi@1:3 lo@1:3 hi@60:3 ": {Options{},
			[]string{"hi_1s.csv", column, "hi_1min.csv", column, "lo_1s.csv", "G (mS)\n1\n2\n4"}},
	} {
		if f, err := read(t, c.o, c.files...); err != nil {
			t.Error(err)
		} else if times(f) != want {
			t.Errorf("got %s, want %s", times(f), want)
		}
	}
}

func TestClockTimesCountFromEachCellsFirstRead(t *testing.T) {
	for name, format := range map[string]func(seconds float64) string{
		"elapsed": func(s float64) string { return fmt.Sprint(s) },
		"Unix":    func(s float64) string { return fmt.Sprintf("%.2f", 1.7e9+s) },
		"date": func(s float64) string {
			return fmt.Sprintf("2026-01-02 %02d:%02d:%05.2f", int(s)/3600, int(s)/60%60, math.Mod(s, 60))
		},
	} {
		text := "cell,level,time,G (uS)\n"
		for cell := range 8 {
			for k, age := range []float64{0, 9.5, 1100} {
				text += fmt.Sprintf("%d,%d,%s,%d\n", cell, cell%2, format(37*float64(cell)+age), 10+cell%2*20+cell+k)
			}
		}
		f, err := read(t, Options{Level: "level", Value: "G", Time: "time"}, "cells.csv", text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if times(f) != "0@0:4 1@0:4 0@10:4 1@10:4 0@1000:4 1@1000:4 " ||
			!strings.Contains(f.Notes[0], "first read") {
			t.Errorf("%s gives %s %v", name, times(f), f.Notes)
		}
	}
}

func TestSortedCellsAreNoPulseTrain(t *testing.T) {
	text := "a,b\n"
	for k := range 30 {
		text += fmt.Sprintf("%g,%g\n", 10+math.Sqrt(float64(k)), 40+3*math.Sqrt(float64(k)))
	}
	if _, err := read(t, Options{Wide: true, Unit: "uS"}, "cdf.csv", text); err != nil {
		t.Error(err)
	}
}

func TestMillionsOfCellsAreThinnedToFitTheDeviceFile(t *testing.T) {
	f := &Fit{Groups: []Group{{Count: 4e6}, {Count: 3e6}, {Count: 1000}}}
	if most := f.mostStored(); most != (maxStored-1000)/2 {
		t.Errorf("each large group keeps %d cells", most)
	}
	rng, cells := rand.New(rand.NewPCG(1, 2)), make([]float64, 50000)
	for k := range cells {
		cells[k] = math.Exp(rng.NormFloat64() / 2)
	}
	mean, sd := stat.MeanStdDev(cells, nil)
	keptMean, keptSD := stat.MeanStdDev(quantiles(cells, 10000), nil)
	if math.Abs(keptMean/mean-1) > 1e-3 || math.Abs(keptSD/sd-1) > 5e-3 {
		t.Errorf("%g ± %g became %g ± %g", mean, sd, keptMean, keptSD)
	}
}

func FuzzRead(f *testing.F) {
	for kind, seed := range []string{
		"level,G (uS),t\n1,10,1\n1,20,1\n2,50,1\n2,70,1\n", "a,b\n1,5\n2,7\n\n1.5,6\n", "L0,1,2\nL1,3,4,5\n",
		"V,I\n0.1,1\n0.2,2\n0.3,3.5\n0.4,5\n0.5,8\n", "G\n1\n3\n4\n4.5\n4.7\n3\n2\n1.5\n1.2\n",
		"T,t,G\n85,1,9\n85,10,8\n85,100,7\n125,1,8\n125,10,7\n125,100,6\n",
	} {
		f.Add(seed, uint8(kind))
	}
	f.Fuzz(func(t *testing.T, text string, kind uint8) {
		o := []Options{{}, {Wide: true}, {Rows: true}, {IV: true}, {Pulses: true}, {Temperature: "1"}}[kind%6]
		if o.MinCells, o.SkipBad = 2, kind > 127; !o.IV {
			o.Unit = "uS"
		}
		fit, err := read(t, o, "f.csv", text)
		if err != nil {
			return
		}
		if _, err := json.Marshal(fit); err != nil { // it refuses NaN
			t.Error(err)
		}
		if slices.ContainsFunc(fit.Groups, func(g Group) bool { return !(g.Mean > 0 && g.Mean <= mostSiemens*1.001) }) {
			t.Errorf("got %+v", fit.Groups)
		}
	})
}

func BenchmarkLevels(b *testing.B) {
	for _, rows := range []int{1000, 1_000_000} {
		text := []byte("addr,time,g,level\n")
		for k := range rows {
			text = fmt.Appendf(text, "%d,%d,%v,%d\n", k, k%4, 1e-6*(float64(k/4%32)+math.Sin(float64(k))+2), k/4%32)
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				if _, err := read(b, Options{Level: "level", Value: "g", Time: "time", Unit: "S"}, "f",
					string(text)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
