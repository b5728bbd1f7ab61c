package fs

import (
	"io"
	"io/fs"
	"syscall"
	"time"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/process"
)

// standardFile adapts one of the realm's standard streams to [vfs.File].
type standardFile struct {
	host   *builtins.Host
	number int
}

func (f standardFile) Read(data []byte) (int, error) {
	switch {
	case f.number != process.Stdin:
		return 0, syscall.EBADF
	case f.host.Stdin == nil:
		return 0, io.EOF
	}
	defer f.host.Clock.SyncToWallClock()
	return f.host.Stdin.Read(data)
}

func (f standardFile) Write(data []byte) (int, error) {
	if f.number == process.Stdin {
		return 0, syscall.EBADF
	}
	return process.GetStdioWriter(f.host, f.number).Write(data)
}

func (f standardFile) Stat() (fs.FileInfo, error) {
	if file, ok := process.GetStdioFile(f.host, f.number); ok {
		return file.Stat()
	}
	return pipeInfo{}, nil
}

func (standardFile) ReadAt([]byte, int64) (int, error)  { return 0, syscall.ESPIPE }
func (standardFile) WriteAt([]byte, int64) (int, error) { return 0, syscall.ESPIPE }
func (standardFile) Truncate(int64) error               { return syscall.EINVAL }
func (standardFile) Sync() error                        { return nil }
func (standardFile) Close() error                       { return nil }

// pipeInfo is the metadata of a standard stream that is not an operating system file.
type pipeInfo struct{}

func (pipeInfo) Name() string       { return "" }
func (pipeInfo) Size() int64        { return 0 }
func (pipeInfo) Mode() fs.FileMode  { return fs.ModeNamedPipe | 0o600 }
func (pipeInfo) ModTime() time.Time { return time.Time{} }
func (pipeInfo) IsDir() bool        { return false }
func (pipeInfo) Sys() any           { return nil }
