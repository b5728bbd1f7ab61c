package process

import (
	"os"
	"syscall"
	"time"
)

// Signals returns the platform's signals by name.
func Signals() map[string]syscall.Signal {
	return map[string]syscall.Signal{"SIGHUP": syscall.SIGHUP, "SIGINT": syscall.SIGINT, "SIGKILL": syscall.SIGKILL, "SIGTERM": syscall.SIGTERM}
}

func sendSignal(pid int, signalNumber syscall.Signal) error {
	target, err := os.FindProcess(pid)
	if err != nil {
		return syscall.ESRCH
	}
	defer target.Release()
	if signalNumber == 0 {
		return nil
	}
	return target.Kill()
}

func getCPUTimes() (userTime, systemTime time.Duration) {
	var created, exited, kernel, user syscall.Filetime
	self, _ := syscall.GetCurrentProcess()
	_ = syscall.GetProcessTimes(self, &created, &exited, &kernel, &user) // It cannot fail for the current process.
	duration := func(t syscall.Filetime) time.Duration {
		return time.Duration(int64(t.HighDateTime)<<32|int64(t.LowDateTime)) * 100
	}
	return duration(user), duration(kernel)
}
