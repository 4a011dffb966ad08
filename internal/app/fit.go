package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hopbar/hopbar/device"
	"github.com/hopbar/hopbar/internal/config"
	"github.com/hopbar/hopbar/internal/files"
	"github.com/hopbar/hopbar/internal/fit"
	"github.com/hopbar/hopbar/internal/report"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

// FitOptions are measurements, what to fit to them, and where the device goes.
type FitOptions struct {
	Sources []table.Source
	fit.Options
	Out     string // the new device file; by default out/<table name>.yaml
	Into    string // a device file to add to, in place of Out
	NoFiles bool   // whether nothing is written unless Out or Into is given
}

// Fitted is a fit and its files.
type Fitted struct {
	*fit.Fit
	DevicePath string `json:"device_file,omitempty"`
	PlotPath   string `json:"plot,omitempty"`
	Device     []byte `json:"-"` // the device file's text
}

// Fit fits the measurements, and writes the device file with a plot beside it.
func Fit(ctx context.Context, o FitOptions) (*Fitted, error) {
	if o.Out != "" && o.Into != "" {
		return nil, BadInput(errors.New("give either --out, for a new device file, or --into, to add to one"))
	}
	fitted, err := fit.Read(o.Sources, o.Options)
	if err != nil {
		return nil, BadInput(err)
	}
	f := &Fitted{Fit: fitted}
	if f.Device, err = o.deviceFile(fitted); err != nil {
		return nil, BadInput(err)
	}
	path := cmp.Or(o.Out, o.Into)
	if path == "" && o.NoFiles {
		return f, nil
	}
	plot := report.FitPlot(fitted)
	if path != "" {
		return f, f.job(o, path, plot).Write(ctx)
	}
	return f, files.Numbered(func(suffix string) error {
		return f.job(o, filepath.Join("out", fit.Stem(o.Sources[0].Path)+suffix+".yaml"), plot).Write(ctx)
	})
}

func (o *FitOptions) deviceFile(f *fit.Fit) (text []byte, err error) {
	resolve := func(text []byte) (device.Device, error) {
		if len(text) > config.MaxDeviceBytes {
			return device.Device{}, fmt.Errorf("the device file would be larger than the limit of %d MiB; "+
				"fit fewer levels or times", config.MaxDeviceBytes>>20)
		}
		return config.ResolveDevice(cmp.Or(o.Into, o.Out, "the device file"), text)
	}
	if o.Into == "" {
		if err := checkOutput(o.Out, f); err != nil {
			return nil, fmt.Errorf("%s is left as it is: %w", o.Out, err)
		}
		return f.DeviceFile(config.Format, resolve)
	}
	if text, err = table.ReadFile(o.Into, config.MaxDeviceBytes); err != nil {
		return nil, fmt.Errorf("--into adds to a device file that is there: %w", err)
	}
	if err = config.CheckDevice(o.Into, text); err != nil {
		return nil, err
	}
	if text, err = f.AddTo(text, resolve); err != nil {
		return nil, fmt.Errorf("%s is left as it is: %w", o.Into, err)
	}
	return text, nil
}

// checkOutput refuses an output path that holds other measurements. Package files checks every other kind of file.
func checkOutput(path string, f *fit.Fit) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
		if text, err := table.ReadFile(path, config.MaxDeviceBytes); err == nil {
			return f.CheckReplace(text)
		}
	}
	return nil
}

// job names the files. Each kind of fit keeps its own plot, so that a device can gather several.
func (f *Fitted) job(o FitOptions, path string, plot []byte) files.Job {
	f.DevicePath, f.PlotPath = path, strings.TrimSuffix(path, filepath.Ext(path))+"_"+o.Kind()+".svg"
	job := files.Job{Command: "fit " + o.Kind(), Beside: path, Inputs: filesOf(o.Sources...), Files: []files.File{
		{Path: path, Write: files.Bytes(f.Device), Device: true},
		{Path: f.PlotPath, Write: files.Bytes(plot)},
	}}
	switch {
	case o.Into != "":
		job.Files[0].Rule = files.Updated
	case o.Out != "":
		job.Files[0].Rule = files.Named
	default:
		// Another wafer, sheet or column of the same table is another device.
		job.Sources = slices.Concat(job.Inputs, o.Where, []string{"sheet " + o.Sheet, "column " + o.Value})
	}
	return job
}

// Text returns what fit prints, in lines of that width.
func (f *Fitted) Text(width int) string {
	return report.FitText(f.Fit, width) +
		fmt.Sprintf("Device file: %s\nPlot: %s\n", units.Printable(f.DevicePath), units.Printable(f.PlotPath))
}
