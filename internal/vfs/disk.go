package vfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Disk returns the host's file system, without restrictions.
func Disk() FS { return diskFS{} }

type diskFS struct{}

func (diskFS) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (diskFS) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(name) }
func (diskFS) ReadFile(name string) ([]byte, error)       { return os.ReadFile(name) }
func (diskFS) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (diskFS) Readlink(name string) (string, error)       { return os.Readlink(name) }
func (diskFS) Realpath(name string) (string, error)       { return filepath.EvalSymlinks(name) }
func (diskFS) Mkdir(name string, perm fs.FileMode) error  { return os.Mkdir(name, perm) }
func (diskFS) Remove(name string) error                   { return os.Remove(name) }
func (diskFS) Link(oldname, newname string) error         { return os.Link(oldname, newname) }
func (diskFS) Symlink(target, name string) error          { return os.Symlink(target, name) }
func (diskFS) Chmod(name string, mode fs.FileMode) error  { return os.Chmod(name, mode) }
func (diskFS) Lchown(name string, uid, gid int) error     { return os.Lchown(name, uid, gid) }

func (diskFS) Chtimes(name string, atime, mtime time.Time) error {
	return os.Chtimes(name, atime, mtime)
}

func (diskFS) OpenFile(name string, flag int, perm fs.FileMode) (File, error) {
	file, err := os.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return file, nil
}
