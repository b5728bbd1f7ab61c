package childprocess

import (
	"errors"
	"io"
	"os"
	"syscall"
)

func newSystemAttributes(detached bool) *syscall.SysProcAttr {
	if !detached {
		return nil
	}
	return &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

func openDuplexPipe() (*os.File, io.ReadWriteCloser, error) {
	return nil, nil, errors.New("fork and stdio descriptors above 2 are not supported on Windows")
}

func openChannel(descriptor int) io.ReadWriteCloser {
	return os.NewFile(uintptr(descriptor), "channel")
}
