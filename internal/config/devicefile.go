package config

import (
	"strconv"

	"github.com/hopbar/hopbar/device"
)

// MaxDeviceBytes is the size of the largest device file.
const MaxDeviceBytes = maxDeviceBytes

// CheckDevice returns what is wrong with the keys and values of a device file.
func CheckDevice(name string, text []byte) error {
	_, err := parseDevice(name, text)
	return err
}

// ResolveDevice returns the device that a study gets from a device file's text. A device that was measured at
// several ages and states none is resolved at its earliest.
func ResolveDevice(name string, text []byte) (device.Device, error) {
	settings, err := parseDevice(name, text)
	if err != nil {
		return device.Device{}, err
	}
	f := newFile(name)
	r := f.resolveDevice(settings)
	if times := r.Device.Times(); len(times) > 1 && r.given("device.age") == nil {
		earliest := scalarNode(strconv.FormatFloat(times[0], 'g', -1, 64) + "s")
		r = f.resolveDevice(f.read(settings, f.origin, "device.age", earliest, earliest))
	}
	for _, p := range r.problems {
		f.faults.add(Point{file: f, settings: settings}.where(p.key), p.key, p.err)
	}
	return r.Device.Device, f.faults.err()
}
