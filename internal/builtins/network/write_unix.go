//go:build unix

package network

import (
	"io"
	"syscall"
)

// tryWrite writes as much of data as the kernel accepts without blocking. As in Node, a small write is therefore complete before
// JavaScript continues.
func tryWrite(conn io.Writer, data []byte) (written int) {
	system, ok := conn.(syscall.Conn)
	if !ok {
		return 0
	}
	// Errors are ignored: the blocking write of the remainder repeats and reports them.
	if raw, err := system.SyscallConn(); err == nil {
		_ = raw.Write(func(descriptor uintptr) bool {
			written, _ = syscall.Write(int(descriptor), data)
			return true
		})
	}
	return max(written, 0)
}
