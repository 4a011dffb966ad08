package main

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/hopbar/hopbar/internal/app"
	"github.com/hopbar/hopbar/internal/fit"
	"github.com/hopbar/hopbar/internal/report"
	"github.com/hopbar/hopbar/internal/table"
	"github.com/hopbar/hopbar/internal/units"
)

func fitCommand() *cli.Command {
	return &cli.Command{
		Name: "fit", Usage: "turn measurements into a device file", ArgsUsage: "FILE...", Action: fitDevice,
		Description: "Fits levels, I-V sweeps, pulse trains or bakes, and writes the device file with a plot " +
			"beside it.\n" +
			"COL is a header or a number from 1. Columns are found from the header where it leaves no doubt.\n" +
			"Several files are joined; without a level column, each is a level.\n\n" +
			"Examples:\n  hopbar fit cells.csv --level level --value g --unit uS --out device.yaml\n" +
			"  hopbar fit sweeps.csv --iv --into device.yaml",
		Flags: append([]cli.Flag{
			toggle("iv", "fit the I-V law to sweeps of voltage and current"),
			toggle("pulses", "fit the pulse curve to trains of potentiation and depression"),
			text("temperature", "fit the activation energy to bakes at the temperatures in `COL`"),
			text("level", "the `COL` that names each cell's level"),
			text("value", "the `COL` of its conductance, resistance, current or code"),
			toggle("wide", "the table has a column for each level, sweep or train"),
			toggle("rows", "the table has a row for each level or train"),
			text("time", "the `COL` of the time since programming, or of clock time"),
			text("times", "the read time of each file, as a `LIST` such as 1s,1h,1day (default: from their names)"),
			text("cell", "the `COL` that tells cells or devices apart"),
			text("voltage", "the `COL` of the voltage at which each cell was read"),
			text("read-voltage", "the `VOLTAGE` at which all cells were read; with --iv, the top of the read range"),
			&cli.StringSliceFlag{Name: "where", Usage: "keep only the rows with `COL=VALUE`", KeepSpace: true},
			toggle("skip-bad", "leave out and count empty, NaN, overflowed and non-positive cells"),
			text("unit", "the values' `UNIT`, such as uS, kohm, nA, or 0.5uS for each code (default: from the file)"),
			text("temperature-unit", "the temperatures' `UNIT`, C or K (default: from the file)"),
			text("offset", "add the conductance `G` to each value"),
			text("min-cells", "never use a level with fewer than `N` cells (default: 10)"),
			text("out", "write the device to `FILE` (default: out/<table name>.yaml)"),
			text("into", "add the fit to the device in `FILE`, and keep its other keys"),
			toggle("json", "print the fit as JSON"),
		}, tableFlags()...),
	}
}

func fitOptions(c *cli.Context) (app.FitOptions, error) {
	n := numbers{c: c}
	layout, err := tableOptions(c)
	o := app.FitOptions{Out: c.String("out"), Into: c.String("into"), Options: fit.Options{
		Options: layout, IV: c.Bool("iv"), Pulses: c.Bool("pulses"), Temperature: c.String("temperature"),
		Level: c.String("level"), Value: c.String("value"), Time: c.String("time"), Cell: c.String("cell"),
		Voltage: c.String("voltage"), Wide: c.Bool("wide"), Rows: c.Bool("rows"), Where: c.StringSlice("where"),
		Unit: c.String("unit"), TemperatureUnit: c.String("temperature-unit"), SkipBad: c.Bool("skip-bad"),
		ReadVoltage: n.quantity("read-voltage", units.Volt, -20, 20),
		Offset:      n.quantity("offset", units.Siemens, -0.1, 0.1),
		MinCells:    n.whole("min-cells", fit.DefaultMinCells, 2, math.MaxInt32),
	}}
	if c.IsSet("read-voltage") && o.ReadVoltage == 0 && n.errs == nil {
		n.errs = append(n.errs, errors.New("--read-voltage: a read at 0 V gives no conductance"))
	}
	for word := range strings.FieldsFuncSeq(c.String("times"), func(r rune) bool { return r == ',' }) {
		seconds, _, err := units.Second.Parse(word)
		if o.Times = append(o.Times, seconds); err != nil {
			n.errs = append(n.errs, fmt.Errorf("--times: %w", err))
		}
	}
	for _, path := range c.Args().Slice() {
		o.Sources = append(o.Sources, table.Source{Path: path})
	}
	return o, errors.Join(arguments(c, 1, math.MaxInt), err, n.err())
}

func fitDevice(c *cli.Context) error {
	o, err := fitOptions(c)
	if err != nil {
		return err
	}
	fitted, err := app.Fit(c.Context, o)
	if err != nil {
		return err
	}
	if c.Bool("json") {
		text, err := report.JSON(fitted)
		return errors.Join(err, output(c, string(text)))
	}
	return output(c, fitted.Text(lineWidth()))
}
