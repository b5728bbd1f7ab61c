//go:build unix

package process

import (
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Signals returns the platform's signals by name. The map must not be changed.
var Signals = sync.OnceValue(func() map[string]syscall.Signal {
	signals := map[string]syscall.Signal{}
	for number := range syscall.Signal(32) {
		if name := unix.SignalName(number); name != "" {
			signals[name] = number
		}
	}
	return signals
})

func sendSignal(pid int, signalNumber syscall.Signal) error { return syscall.Kill(pid, signalNumber) }

func getCPUTimes() (userTime, systemTime time.Duration) {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // Getrusage fails only for invalid arguments.
	return time.Duration(usage.Utime.Nano()), time.Duration(usage.Stime.Nano())
}
