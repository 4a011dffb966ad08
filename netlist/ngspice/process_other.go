//go:build !unix

package ngspice

import "os/exec"

// program is the console build; on Windows, plain ngspice opens a window.
const program = "ngspice_con"

func killWithChildren(*exec.Cmd) {}
