package fs

import (
	"io/fs"
	"time"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/vfs"
)

// timestampGranularity is the maximum lag of a file's timestamps, which come from the kernel's coarse clock, behind the wall clock.
const timestampGranularity = 20 * time.Millisecond

// clockSyncFS advances a scaled clock so that it is never behind a timestamp in a file's metadata or contents. A file that was last
// changed before the clock's current time cannot contain a later timestamp, so reading it does not advance the clock.
type clockSyncFS struct {
	vfs.FS
	clock *engine.Clock
}

// syncForContents synchronizes the clock if the file's contents can include a timestamp ahead of it. Its arguments are the results of
// a stat call.
func (c clockSyncFS) syncForContents(info fs.FileInfo, err error) {
	if err != nil {
		return
	}
	// Pipes, devices and files under /proc have size zero, and their timestamps are unrelated to their contents.
	isGenerated := info.Size() == 0 && !info.IsDir()
	if isGenerated || getFileTimes(info).changed.Add(timestampGranularity).After(c.clock.Now()) {
		c.clock.SyncToWallClock()
	}
}

// syncForMetadata synchronizes the clock if info has a timestamp ahead of it. It returns its arguments, which are the results of a
// stat call.
func (c clockSyncFS) syncForMetadata(info fs.FileInfo, err error) (fs.FileInfo, error) {
	if err != nil {
		return nil, err
	}
	if times, now := getFileTimes(info), c.clock.Now(); times.accessed.After(now) || times.changed.After(now) {
		c.clock.SyncToWallClock()
	}
	return info, nil
}

func (c clockSyncFS) Stat(name string) (fs.FileInfo, error) {
	return c.syncForMetadata(c.FS.Stat(name))
}
func (c clockSyncFS) Lstat(name string) (fs.FileInfo, error) {
	return c.syncForMetadata(c.FS.Lstat(name))
}

func (c clockSyncFS) ReadFile(name string) ([]byte, error) {
	data, err := c.FS.ReadFile(name)
	c.syncForContents(c.FS.Stat(name))
	return data, err
}

func (c clockSyncFS) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := c.FS.ReadDir(name)
	c.syncForContents(c.FS.Stat(name))
	return entries, err
}

func (c clockSyncFS) Readlink(name string) (string, error) {
	target, err := c.FS.Readlink(name)
	c.syncForContents(c.FS.Lstat(name))
	return target, err
}

func (c clockSyncFS) OpenFile(name string, flag int, perm fs.FileMode) (vfs.File, error) {
	file, err := c.FS.OpenFile(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return clockSyncFile{file, c}, nil
}

// clockSyncFile is an open file of a clockSyncFS.
type clockSyncFile struct {
	vfs.File
	files clockSyncFS
}

func (f clockSyncFile) Stat() (fs.FileInfo, error) { return f.files.syncForMetadata(f.File.Stat()) }

func (f clockSyncFile) Read(data []byte) (int, error) {
	size, err := f.File.Read(data)
	f.files.syncForContents(f.File.Stat())
	return size, err
}

func (f clockSyncFile) ReadAt(data []byte, offset int64) (int, error) {
	size, err := f.File.ReadAt(data, offset)
	f.files.syncForContents(f.File.Stat())
	return size, err
}
