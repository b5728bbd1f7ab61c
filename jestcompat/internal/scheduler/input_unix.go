//go:build unix

package scheduler

import (
	"io"
	"os"
	"syscall"
)

// makePollable returns a reader of standard input that the Go runtime polls, or input if that is another reader.
// A goroutine in a blocking read holds its processor for up to 10 ms, which is a large part of a short run.
func makePollable(input io.Reader) io.Reader {
	if input != io.Reader(os.Stdin) {
		return input
	}
	if err := syscall.SetNonblock(syscall.Stdin, true); err != nil {
		return input
	}
	return os.NewFile(uintptr(syscall.Stdin), os.Stdin.Name())
}
