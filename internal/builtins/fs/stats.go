package fs

import (
	"io/fs"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
)

// fileType relates a Go file mode to its S_IF constant (name and bits) and its UV_DIRENT constant.
type fileType struct {
	mode   fs.FileMode
	name   string
	bits   int64
	dirent int
}

var fileTypes = []fileType{
	{0, "REG", 0o100000, 1},
	{fs.ModeDir, "DIR", 0o040000, 2},
	{fs.ModeSymlink, "LNK", 0o120000, 3},
	{fs.ModeNamedPipe, "IFO", 0o010000, 4},
	{fs.ModeSocket, "SOCK", 0o140000, 5},
	{fs.ModeDevice | fs.ModeCharDevice, "CHR", 0o020000, 6},
	{fs.ModeDevice, "BLK", 0o060000, 7},
}

var specialBits = map[int64]fs.FileMode{0o4000: fs.ModeSetuid, 0o2000: fs.ModeSetgid, 0o1000: fs.ModeSticky}

func getFileType(mode fs.FileMode) fileType {
	return fileTypes[max(0, slices.IndexFunc(fileTypes, func(t fileType) bool { return t.mode == mode.Type() }))]
}

func (r request) stat(operation string, stat func(vfs.FS, string) (fs.FileInfo, error)) task {
	name := r.readPath(0, "path")
	useBigInt := r.readOption(1, "bigint").ToBoolean()
	throwIfNoEntry := r.readOption(1, "throwIfNoEntry")
	allowMissing := !goja.IsUndefined(throwIfNoEntry) && !throwIfNoEntry.ToBoolean()
	return func(w worker) outcome {
		info, err := stat(w, name.absolute)
		if err == nil && strings.HasSuffix(name.original, "/") {
			info, err = w.Stat(name.absolute)
			if err == nil && !info.IsDir() {
				err = syscall.ENOTDIR
			}
		}
		switch {
		case allowMissing && isMissing(err):
			return nil
		case err != nil:
			return r.toErrorOutcome(err, operation, name)
		}
		return func() goja.Value { return r.newStats(info, useBigInt) }
	}
}

// systemStat reads a syscall.Stat_t by reflection, because the names and types of its fields differ between platforms, and a virtual
// file has none.
type systemStat struct{ reflect.Value }

func (s systemStat) findField(names ...string) reflect.Value {
	if s.Kind() != reflect.Struct {
		return reflect.Value{}
	}
	for _, name := range names {
		if field := s.FieldByName(name); field.IsValid() {
			return field
		}
	}
	return reflect.Value{}
}

func (s systemStat) getInt(name string, defaultValue int64) int64 {
	switch field := s.findField(name); {
	case field.CanInt():
		return field.Int()
	case field.CanUint():
		return int64(field.Uint())
	}
	return defaultValue
}

func (s systemStat) getTime(defaultValue time.Time, names ...string) time.Time {
	if field := s.findField(names...); field.IsValid() {
		return time.Unix(field.Field(0).Int(), field.Field(1).Int())
	}
	return defaultValue
}

func getSystemStat(info fs.FileInfo) systemStat {
	return systemStat{reflect.Indirect(reflect.ValueOf(info.Sys()))}
}

type fileTimes struct{ accessed, modified, changed, created time.Time }

func getFileTimes(info fs.FileInfo) fileTimes {
	s := getSystemStat(info)
	modified := info.ModTime()
	if modified.IsZero() {
		modified = time.Unix(0, 0)
	}
	changed := s.getTime(modified, "Ctim", "Ctimespec")
	return fileTimes{s.getTime(modified, "Atim", "Atimespec"), modified, changed, s.getTime(changed, "Birthtimespec")}
}

// newStats creates a Stats object, with bigint fields if useBigInt is true.
func (r request) newStats(info fs.FileInfo, useBigInt bool) goja.Value {
	stats := r.CreateObject(ecma.Get(ecma.Get(loadScript(r.Host, "entries.js"), "Stats"), "prototype").(*goja.Object))
	set := func(name string, value int64) {
		if useBigInt {
			ecma.Define(stats, name, r.ToValue(big.NewInt(value)))
		} else {
			ecma.Define(stats, name, r.ToValue(value))
		}
	}
	s := getSystemStat(info)
	set("dev", s.getInt("Dev", 0))
	set("mode", s.getInt("Mode", getFileType(info.Mode()).bits|int64(info.Mode().Perm())))
	set("nlink", s.getInt("Nlink", 1))
	set("uid", s.getInt("Uid", 0))
	set("gid", s.getInt("Gid", 0))
	set("rdev", s.getInt("Rdev", 0))
	set("blksize", s.getInt("Blksize", 4096))
	set("ino", s.getInt("Ino", 0))
	set("size", info.Size())
	set("blocks", s.getInt("Blocks", (info.Size()+511)/512))
	times := getFileTimes(info)
	for i, timestamp := range []time.Time{times.accessed, times.modified, times.changed, times.created} {
		if name := []string{"atime", "mtime", "ctime", "birthtime"}[i]; useBigInt {
			set(name+"Ms", timestamp.UnixMilli())
			set(name+"Ns", timestamp.UnixNano())
		} else {
			ecma.Define(stats, name+"Ms", r.ToValue(float64(timestamp.Unix())*1e3+float64(timestamp.Nanosecond())/1e6))
		}
	}
	return stats
}
