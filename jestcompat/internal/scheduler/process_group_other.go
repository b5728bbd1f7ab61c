//go:build !unix

package scheduler

import "os/exec"

// SetProcessGroup does nothing on a platform without process groups.
func SetProcessGroup(*exec.Cmd) {}

// InterruptProcessGroup kills command, but not its subprocesses.
func InterruptProcessGroup(command *exec.Cmd) error { return command.Process.Kill() }

// KillProcessGroup does nothing: a command must end its own subprocesses.
func KillProcessGroup(*exec.Cmd) {}
