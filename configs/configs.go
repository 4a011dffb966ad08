// Package configs embeds the example studies, the papers' experiments and the device presets.
package configs

import (
	"embed"
	"io/fs"
	"slices"
	"strings"
)

//go:embed *.yaml examples papers devices
var files embed.FS

// Default names the study that runs when none is given.
const Default = "default"

// Study returns a built-in config by one of the names of Studies.
func Study(name string) ([]byte, bool) {
	for _, folder := range []string{"", "examples/", "papers/"} {
		if data, err := files.ReadFile(folder + name + ".yaml"); err == nil && !strings.HasPrefix(name, "devices/") {
			return data, true
		}
	}
	return nil, false
}

// Studies names the built-in configs: the default, the examples and then the papers'.
func Studies() []string { return slices.Concat(names("."), names("examples"), names("papers")) }

// Device returns a preset by one of the names of Devices.
func Device(name string) ([]byte, bool) {
	data, err := files.ReadFile("devices/" + name + ".yaml")
	return data, err == nil
}

// Devices names the presets.
func Devices() []string { return names("devices") }

// Title returns the comment on a file's first line.
func Title(data []byte) string {
	first, _, _ := strings.Cut(string(data), "\n")
	return strings.TrimSpace(strings.TrimPrefix(first, "#"))
}

func names(folder string) (all []string) {
	entries, _ := fs.ReadDir(files, folder) // the folders are embedded above
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".yaml"); ok {
			all = append(all, name)
		}
	}
	return all
}
