package fs

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
)

// listPathOperations returns the operations that fs/promises exports with the same parameters.
func listPathOperations() []operation {
	return []operation{
		{"access", access},
		{"chmod", func(r request) task { return r.chmod(r.readPath(0, "path"), "chmod") }},
		{"chown", func(r request) task { return r.chown(r.readPath(0, "path"), "chown") }},
		{"copyFile", copyFile},
		{"lchown", func(r request) task { return r.chown(r.readPath(0, "path"), "lchown") }},
		{"link", func(r request) task { return r.linkOrRename("link", vfs.FS.Link, "existingPath") }},
		{"lstat", func(r request) task { return r.stat("lstat", vfs.FS.Lstat) }},
		{"lutimes", lutimes},
		{"mkdir", mkdir},
		{"mkdtemp", mkdtemp},
		{"readdir", readdir},
		{"readlink", func(r request) task { return r.resolveName("readlink", vfs.FS.Readlink) }},
		{"realpath", func(r request) task { return r.resolveName("realpath", vfs.FS.Realpath) }},
		{"rename", func(r request) task { return r.linkOrRename("rename", vfs.FS.Rename, "oldPath") }},
		{"rm", rm},
		{"rmdir", func(r request) task { return r.removeEntry("rmdir", true, syscall.ENOTDIR) }},
		{"stat", func(r request) task { return r.stat("stat", vfs.FS.Stat) }},
		{"statfs", func(r request) task { panic(errs.Unsupported(r.VM, "fs.statfs")) }},
		{"symlink", symlink},
		{"truncate", truncate},
		{"unlink", func(r request) task { return r.removeEntry("unlink", false, syscall.EISDIR) }},
		{"utimes", func(r request) task { return r.utimes(r.readPath(0, "path"), "utime") }},
	}
}

func access(r request) task {
	name := r.readPath(0, "path")
	mode := uint32(r.readInteger(r.Argument(1), "mode", 0, 0, 7))
	return func(w worker) outcome { return r.toErrorOutcome(w.Access(name.absolute, mode), "access", name) }
}

func (r request) chmod(name location, syscall string) task {
	mode := r.readMode(r.Argument(1), 0)
	return func(w worker) outcome { return r.toErrorOutcome(w.Chmod(name.absolute, mode), syscall, name) }
}

// chown follows a symbolic link unless syscall is lchown.
func (r request) chown(name location, syscall string) task {
	uid := errs.ValidateInteger(r.VM, r.Argument(1), "uid", -1, math.MaxUint32)
	gid := errs.ValidateInteger(r.VM, r.Argument(2), "gid", -1, math.MaxUint32)
	return func(w worker) outcome {
		target := name.absolute
		if syscall != "lchown" {
			var err error
			target, err = w.Realpath(target)
			if err != nil {
				return r.toErrorOutcome(err, syscall, name)
			}
		}
		return r.toErrorOutcome(w.Lchown(target, int(uid), int(gid)), syscall, name)
	}
}

func (r request) utimes(name location, syscall string) task {
	accessed := r.readTime(1)
	modified := r.readTime(2)
	return func(w worker) outcome {
		return r.toErrorOutcome(w.Chtimes(name.absolute, accessed, modified), syscall, name)
	}
}

func lutimes(r request) task {
	name := r.readPath(0, "path")
	setTimes := r.utimes(name, "lutime")
	return func(w worker) outcome {
		if _, err := w.Readlink(name.absolute); err == nil {
			return func() goja.Value { panic(errs.Unsupported(r.VM, "fs.lutimes on a symbolic link")) }
		}
		return setTimes(w)
	}
}

// linkOrRename prepares an operation on two paths. parameter is the name of the first.
func (r request) linkOrRename(syscall string, move func(files vfs.FS, oldname, newname string) error, parameter string) task {
	from := r.readPath(0, parameter)
	to := r.readPath(1, "newPath")
	return func(w worker) outcome {
		return r.toErrorOutcome(move(w, from.absolute, to.absolute), syscall, from, to)
	}
}

func symlink(r request) task {
	target := r.readPath(0, "target")
	name := r.readPath(1, "path")
	return func(w worker) outcome {
		return r.toErrorOutcome(w.Symlink(target.original, name.absolute), "symlink", target, name)
	}
}

// resolveName prepares readlink or realpath.
func (r request) resolveName(syscall string, resolve func(vfs.FS, string) (string, error)) task {
	name := r.readPath(0, "path")
	encoding := r.readEncoding(1)
	return func(w worker) outcome {
		resolved, err := resolve(w, name.absolute)
		if err != nil {
			return r.toErrorOutcome(err, syscall, name)
		}
		return func() goja.Value { return r.encodeName(resolved, encoding) }
	}
}

func mkdir(r request) task {
	name := r.readPath(0, "path")
	modeArgument := r.Argument(1)
	if !ecma.IsPrimitive(modeArgument) {
		modeArgument = r.readOption(1, "mode")
	}
	mode := r.readMode(modeArgument, 0o777)
	recursive := r.readOption(1, "recursive").ToBoolean()
	return func(w worker) outcome {
		if !recursive {
			return r.toErrorOutcome(w.Mkdir(name.absolute, mode), "mkdir", name)
		}
		if name.original == "" {
			return r.toErrorOutcome(syscall.ENOENT, "mkdir", name)
		}
		first, err := mkdirAll(w, name.absolute, mode)
		if err != nil || first == "" {
			return r.toErrorOutcome(err, "mkdir", name)
		}
		// The result is relative if the argument was.
		if relative, ok := strings.CutSuffix(filepath.Clean(name.original), name.absolute[len(first):]); ok {
			first = relative
		}
		return func() goja.Value { return r.ToValue(first) }
	}
}

// mkdirAll creates the directory name and its missing parents. It returns the first directory that it created, or "" if name existed.
func mkdirAll(w worker, name string, mode fs.FileMode) (first string, err error) {
	err = w.Mkdir(name, mode)
	if parent := filepath.Dir(name); errors.Is(err, fs.ErrNotExist) && parent != name {
		w.yield()
		first, err = mkdirAll(w, parent, mode)
		if err != nil {
			return "", err
		}
		w.yield()
		err = w.Mkdir(name, mode)
	}
	if err == nil {
		return cmp.Or(first, name), nil
	}
	if info, statErr := w.Stat(name); statErr == nil && info.IsDir() {
		return first, nil
	}
	return "", err
}

func mkdtemp(r request) task {
	prefix := r.readPathString(r.Argument(0), "prefix")
	encoding := r.readEncoding(1)
	const placeholder = "XXXXXX"
	template := location{prefix + placeholder, r.Abs(prefix + placeholder)}
	return func(w worker) outcome {
		for {
			suffix := rand.Text()[:len(placeholder)]
			err := w.Mkdir(strings.TrimSuffix(template.absolute, placeholder)+suffix, 0o700)
			if err == nil {
				return func() goja.Value { return r.encodeName(prefix+suffix, encoding) }
			}
			if !errors.Is(err, fs.ErrExist) {
				return r.toErrorOutcome(err, "mkdtemp", template)
			}
		}
	}
}

// removeEntry prepares unlink, or rmdir if isDir is true. It fails with wrongTypeErr for an entry of the other type.
func (r request) removeEntry(syscallName string, isDir bool, wrongTypeErr error) task {
	target := r.readPath(0, "path")
	if r.readOption(1, "recursive").ToBoolean() {
		panic(errs.InvalidArgValue(r.VM, "options.recursive", r.readOption(1, "recursive"), "is no longer supported"))
	}
	return func(w worker) outcome {
		info, err := w.Lstat(target.absolute)
		if err != nil {
			return r.toErrorOutcome(err, syscallName, target)
		}
		if info.IsDir() != isDir {
			return r.toErrorOutcome(wrongTypeErr, syscallName, target)
		}
		return r.toErrorOutcome(w.Remove(target.absolute), syscallName, target)
	}
}

func rm(r request) task {
	name := r.readPath(0, "path")
	force := r.readOption(1, "force").ToBoolean()
	recursive := r.readOption(1, "recursive").ToBoolean()
	return func(w worker) outcome {
		info, err := w.Lstat(name.absolute)
		switch {
		case force && isMissing(err):
			return nil
		case err != nil:
			return r.toErrorOutcome(err, "lstat", name)
		case info.IsDir() && !recursive:
			return func() goja.Value {
				errno := errs.Errno{Number: syscall.EISDIR, Code: "ERR_FS_EISDIR"}
				failure := errno.NewError(r.VM, "rm", "Path is a directory: rm returned EISDIR (is a directory) "+name.original)
				ecma.Define(failure, "path", r.ToValue(name.original))
				panic(failure)
			}
		}
		w.yield()
		return r.removeAll(w, name, info.IsDir())
	}
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// removeAll removes name recursively, and returns nil on success. An entry that is removed concurrently is not an error.
func (r request) removeAll(w worker, name location, isDir bool) outcome {
	if isDir {
		entries, err := w.ReadDir(name.absolute)
		if err != nil && !isMissing(err) {
			return r.toErrorOutcome(err, "scandir", name)
		}
		w.yield()
		for _, entry := range entries {
			if failure := r.removeAll(w, name.join(entry.Name()), entry.IsDir()); failure != nil {
				return failure
			}
		}
	}
	if err := w.Remove(name.absolute); !isMissing(err) {
		return r.toErrorOutcome(err, "rm", name)
	}
	return nil
}
