//go:build unix

package vfs

import "syscall"

func (diskFS) Access(name string, mode uint32) error { return syscall.Access(name, mode) }

// Rename uses the system call, because os.Rename fails if newname is an empty directory.
func (diskFS) Rename(oldname, newname string) error { return syscall.Rename(oldname, newname) }
