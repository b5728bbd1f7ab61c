//go:build !unix

package vfs

import (
	"os"
	"syscall"
)

// Access checks only that name exists and, for write access, that it is not read-only.
func (diskFS) Access(name string, mode uint32) error {
	info, err := os.Stat(name)
	if err == nil && mode&writeModeBit != 0 && info.Mode()&0o200 == 0 {
		return syscall.EPERM
	}
	return err
}

func (diskFS) Rename(oldname, newname string) error { return os.Rename(oldname, newname) }
