// Package vfs defines the file system of a realm. The loader and node:fs both use it, so one set of grants applies to both.
//
// [Disk], [Grant], [FromFS] and [None] return the implementations of [FS]: the host's file system, a
// restricted part of it, a mounted [fs.FS], and no access at all. path.go has the path helpers that their users share.
package vfs

import (
	"io"
	"io/fs"
	"os"
	"time"
)

// FS is a file system addressed by clean, absolute paths in the platform's
// form. Its methods behave as those of package os, and are safe for concurrent use.
type FS interface {
	Stat(name string) (fs.FileInfo, error)
	Lstat(name string) (fs.FileInfo, error)
	ReadFile(name string) ([]byte, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Readlink(name string) (string, error)
	// Realpath resolves every symbolic link in a path that exists.
	Realpath(name string) (string, error)
	// Access checks the permissions in mode, a sum of 4 (read), 2 (write) and 1 (execute).
	Access(name string, mode uint32) error

	OpenFile(name string, flag int, perm fs.FileMode) (File, error)
	Mkdir(name string, perm fs.FileMode) error
	Remove(name string) error
	Rename(oldname, newname string) error
	Link(oldname, newname string) error
	Symlink(target, name string) error
	Chmod(name string, mode fs.FileMode) error
	Lchown(name string, uid, gid int) error
	Chtimes(name string, atime, mtime time.Time) error
}

// writeModeBit is the bit for write permission in the mode of [FS.Access].
const writeModeBit = 2

// File is an open file.
type File interface {
	io.ReadWriteCloser
	io.ReaderAt
	io.WriterAt
	Stat() (fs.FileInfo, error)
	Sync() error
	Truncate(size int64) error
}

// isWriteFlag reports whether opening a file with flag can create or modify it.
func isWriteFlag(flag int) bool {
	return flag&(os.O_WRONLY|os.O_RDWR|os.O_APPEND|os.O_CREATE|os.O_TRUNC) != 0
}
