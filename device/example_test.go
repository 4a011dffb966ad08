package device_test

import (
	"fmt"
	"log"

	"github.com/hopbar/hopbar/device"
)

// List the levels of a device that is spaced evenly in resistance.
func Example() {
	model, err := device.Device{
		GMin: 10e-6, GMax: 100e-6, Count: 4, Spacing: device.Resistance,
		Variation: device.Variation{Absolute: 2e-6},
	}.Prepare()
	if err != nil {
		log.Fatal(err)
	}
	for k, overlap := range model.Overlap() {
		fmt.Printf("%.1f µS, overlap %.0f%%\n", 1e6*model.States[k].Mean, 100*overlap)
	}
	// Output:
	// 10.0 µS, overlap 14%
	// 14.3 µS, overlap 15%
	// 25.0 µS, overlap 0%
	// 100.0 µS, overlap 0%
}
