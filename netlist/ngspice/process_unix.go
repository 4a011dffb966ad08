//go:build unix

package ngspice

import (
	"os/exec"
	"syscall"
)

const program = "ngspice"

// killWithChildren makes cancelling end the whole process group, since ngspice may be a wrapper script.
func killWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
