//go:build unix

package scheduler

import (
	"os/exec"
	"syscall"
)

// SetProcessGroup makes command start in a new process group, which its subprocesses join.
func SetProcessGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
}

// InterruptProcessGroup sends SIGINT, as Ctrl-C does, to the group of a command that was started after [SetProcessGroup].
func InterruptProcessGroup(command *exec.Cmd) error {
	return syscall.Kill(-command.Process.Pid, syscall.SIGINT)
}

// KillProcessGroup kills the processes that remain in the group of command.
func KillProcessGroup(command *exec.Cmd) {
	// The call fails if the group is empty, which is the usual case.
	_ = syscall.Kill(-command.Process.Pid, syscall.SIGKILL)
}
