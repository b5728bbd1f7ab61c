package vfs

import (
	"bytes"
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"sync"
	"syscall"
	"time"
)

// FromFS returns a read-only file system with files mounted at the root.
// Symbolic links are followed if files is an [fs.ReadLinkFS], and always resolve inside it.
func FromFS(files fs.FS) FS { return mountedFS{files} }

type mountedFS struct{ files fs.FS }

// toFSPath converts an absolute path to the unrooted, slash-separated form that [fs.FS] takes.
func toFSPath(name string) string {
	_, elements := splitRoot(name)
	return cmp.Or(strings.Join(elements, "/"), ".")
}

func (m mountedFS) resolveLinks(name string, followLast bool) (string, error) {
	links, ok := m.files.(fs.ReadLinkFS)
	if !ok {
		return name, nil
	}
	return resolveSymlinks(name, followLast, func(path string) (string, error) { return links.ReadLink(toFSPath(path)) })
}

// queryMounted resolves name and passes it to call, a function of package fs. A returned [*fs.PathError] has name as its path.
func queryMounted[T any](m mountedFS, name string, followLast bool, call func(fs.FS, string) (T, error)) (result T, err error) {
	target, err := m.resolveLinks(name, followLast)
	if err == nil {
		result, err = call(m.files, toFSPath(target))
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = &fs.PathError{Op: pathErr.Op, Path: name, Err: pathErr.Err}
	}
	return result, err
}

func (m mountedFS) Stat(name string) (fs.FileInfo, error) {
	return queryMounted(m, name, true, fs.Stat)
}
func (m mountedFS) Lstat(name string) (fs.FileInfo, error) {
	return queryMounted(m, name, false, fs.Lstat)
}
func (m mountedFS) Readlink(name string) (string, error) {
	return queryMounted(m, name, false, fs.ReadLink)
}

func (m mountedFS) ReadFile(name string) ([]byte, error) {
	data, err := queryMounted(m, name, true, fs.ReadFile)
	return data, m.normalizeKindError(err, name, true, syscall.EISDIR)
}

func (m mountedFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := queryMounted(m, name, true, fs.ReadDir)
	return entries, m.normalizeKindError(err, name, false, syscall.ENOTDIR)
}

// normalizeKindError replaces err with errno if name exists and whether it is a directory equals isDir.
// Each implementation of [fs.FS] has its own error for that case.
func (m mountedFS) normalizeKindError(err error, name string, isDir bool, errno syscall.Errno) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if info, statErr := m.Stat(name); statErr == nil && info.IsDir() == isDir {
		return &fs.PathError{Op: "read", Path: name, Err: errno}
	}
	return err
}

func (m mountedFS) Realpath(name string) (string, error) {
	if _, err := m.Stat(name); err != nil {
		return "", err
	}
	return m.resolveLinks(name, true)
}

func (m mountedFS) Access(name string, mode uint32) error {
	_, err := m.Stat(name)
	if err == nil && mode&writeModeBit != 0 {
		return newReadOnlyError(name)
	}
	return err
}

func (m mountedFS) OpenFile(name string, flag int, _ fs.FileMode) (File, error) {
	if isWriteFlag(flag) {
		return nil, newReadOnlyError(name)
	}
	info, err := m.Stat(name)
	var data []byte
	if err == nil && !info.IsDir() {
		data, err = m.ReadFile(name)
	}
	if err != nil {
		return nil, err
	}
	return mountedFile{bytes.NewReader(data), info, &sync.Mutex{}}, nil
}

func newReadOnlyError(name string) error {
	return &fs.PathError{Op: "write", Path: name, Err: syscall.EROFS}
}

func (mountedFS) Mkdir(name string, _ fs.FileMode) error    { return newReadOnlyError(name) }
func (mountedFS) Remove(name string) error                  { return newReadOnlyError(name) }
func (mountedFS) Rename(name, _ string) error               { return newReadOnlyError(name) }
func (mountedFS) Link(_, name string) error                 { return newReadOnlyError(name) }
func (mountedFS) Symlink(_, name string) error              { return newReadOnlyError(name) }
func (mountedFS) Chmod(name string, _ fs.FileMode) error    { return newReadOnlyError(name) }
func (mountedFS) Lchown(name string, _, _ int) error        { return newReadOnlyError(name) }
func (mountedFS) Chtimes(name string, _, _ time.Time) error { return newReadOnlyError(name) }

// mountedFile holds the whole content in memory, because an [fs.File] need not support ReadAt.
type mountedFile struct {
	*bytes.Reader
	info fs.FileInfo
	// offsetMutex makes Read safe for concurrent use, like [os.File.Read].
	offsetMutex *sync.Mutex
}

func (f mountedFile) Read(data []byte) (int, error) {
	if f.info.IsDir() {
		return 0, syscall.EISDIR
	}
	f.offsetMutex.Lock()
	defer f.offsetMutex.Unlock()
	return f.Reader.Read(data)
}

func (f mountedFile) Stat() (fs.FileInfo, error)       { return f.info, nil }
func (mountedFile) Write([]byte) (int, error)          { return 0, syscall.EBADF }
func (mountedFile) WriteAt([]byte, int64) (int, error) { return 0, syscall.EBADF }
func (mountedFile) Truncate(int64) error               { return syscall.EINVAL }
func (mountedFile) Sync() error                        { return nil }
func (mountedFile) Close() error                       { return nil }
