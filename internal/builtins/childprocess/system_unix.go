//go:build unix

package childprocess

import (
	"io"
	"os"
	"syscall"
)

func newSystemAttributes(detached bool) *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: detached}
}

// openDuplexPipe returns the two ends of a socket pair.
func openDuplexPipe() (childEnd *os.File, parentEnd io.ReadWriteCloser, err error) {
	// The lock prevents a subprocess that another realm starts concurrently from inheriting the sockets.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(pair[0])
	return os.NewFile(uintptr(pair[0]), "channel"), openChannel(pair[1]), nil
}

func openChannel(descriptor int) io.ReadWriteCloser {
	syscall.CloseOnExec(descriptor)
	// Only a non-blocking file's Close interrupts a pending read. An invalid descriptor is reported by that read.
	_ = syscall.SetNonblock(descriptor, true)
	return os.NewFile(uintptr(descriptor), "channel")
}
