package fs

import (
	"bytes"
	"cmp"
	"io"
	"io/fs"
	"math"
	"os"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/vfs"
)

// listContentOperations returns the operations whose fs/promises form is implemented in promises.js.
func listContentOperations() []operation {
	return []operation{
		{"readFile", readFile},
		{"writeFile", func(r request) task { return r.writeFile("w") }},
		{"appendFile", func(r request) task { return r.writeFile("a") }},
		{"glob", globFiles},
	}
}

// withFile returns a task that calls use with the file in the first argument. A path is opened with flags and mode, and closed
// afterwards; a descriptor stays open.
func (r request) withFile(flags int, mode fs.FileMode, use func(worker, vfs.File) outcome) task {
	if goja.IsNumber(r.Argument(0)) {
		return r.withDescriptor("fstat", func(w worker, open *descriptor) outcome { return use(w, open.file) })
	}
	name := r.readPath(0, "path")
	return func(w worker) outcome {
		file, err := w.OpenFile(name.absolute, flags, mode)
		if err != nil {
			return r.toErrorOutcome(err, "open", name)
		}
		result := use(w, file)
		if err := file.Close(); err != nil {
			return r.toErrorOutcome(err, "close")
		}
		return result
	}
}

const (
	maxFileSize = math.MaxInt32
	// maxSingleStepSize is the largest file that Node opens, transfers and closes in one thread pool request.
	maxSingleStepSize = 512 << 10
)

func readFile(r request) task {
	encoding := r.readEncoding(1)
	return r.withFile(r.readFlags(r.readOption(1, "flag"), "r"), 0o666, func(w worker, file vfs.File) outcome {
		var data bytes.Buffer
		size := int64(0)
		if info, err := file.Stat(); err == nil {
			size = info.Size()
		}
		if size > maxSingleStepSize {
			w.yield()
		}
		if size <= maxFileSize {
			data.Grow(int(size) + bytes.MinRead)
			var err error
			size, err = data.ReadFrom(io.LimitReader(file, maxFileSize+1))
			if err != nil {
				return r.toErrorOutcome(err, "read")
			}
		}
		return func() goja.Value {
			if size > maxFileSize {
				panic(errs.NewCoded(r.VM, "Error", "ERR_FS_FILE_TOO_LARGE", "File size (%d) is greater than 2 GiB", size))
			}
			return buffer.ToOutput(r.Host, data.Bytes(), encoding)
		}
	})
}

// readData returns the bytes of a string or a view.
func (r request) readData(value, encoding goja.Value, name string) []byte {
	data, ok := buffer.ToBytes(r.VM, value, encoding)
	if !ok || ecma.KindOf(value) == ecma.KindArrayBuffer {
		panic(errs.InvalidArgType(r.VM, name, "of type string or an instance of Buffer, TypedArray, or DataView", value))
	}
	return data
}

func (r request) writeFile(flags string) task {
	data := r.inputBuffer(r.readData(r.Argument(1), r.readEncoding(2), "data"))
	flush := r.readOption(2, "flush").ToBoolean()
	return r.withFile(r.readFlags(r.readOption(2, "flag"), flags), r.readMode(r.readOption(2, "mode"), 0o666), func(w worker, file vfs.File) outcome {
		if len(*data) > maxSingleStepSize {
			w.yield()
		}
		if _, err := file.Write(*data); err != nil || !flush {
			return r.toErrorOutcome(err, "write")
		}
		return r.toErrorOutcome(file.Sync(), "fsync")
	})
}

func (r request) readTruncateLength() int64 {
	return max(0, r.readInteger(r.Argument(1), "len", 0, -errs.MaxSafeInteger, errs.MaxSafeInteger))
}

func truncate(r request) task {
	size := r.readTruncateLength()
	return r.withFile(os.O_RDWR, 0, func(w worker, file vfs.File) outcome {
		w.yield()
		return r.toErrorOutcome(file.Truncate(size), "ftruncate")
	})
}

func copyFile(r request) task {
	from := r.readPath(0, "src")
	to := r.readPath(1, "dest")
	flags := os.O_WRONLY | os.O_CREATE
	if r.readInteger(r.Argument(2), "mode", 0, 0, 7)&copyFileExclusive != 0 {
		flags |= os.O_EXCL
	}
	return func(w worker) outcome {
		return r.toErrorOutcome(copyContents(w, from.absolute, to.absolute, flags), "copyfile", from, to)
	}
}

// copyContents copies the contents and permissions of the file from to the file to, which it opens with flags.
func copyContents(files vfs.FS, from, to string, flags int) error {
	source, err := files.OpenFile(from, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return syscall.EISDIR
	}
	target, err := files.OpenFile(to, flags, info.Mode().Perm())
	if err != nil {
		return err
	}
	defer target.Close()
	existing, err := target.Stat()
	// Truncating the target would destroy a file that is copied onto itself.
	if err != nil || os.SameFile(info, existing) {
		return err
	}
	if existing.Mode().IsRegular() {
		if err := cmp.Or(target.Truncate(0), files.Chmod(to, info.Mode().Perm())); err != nil {
			return err
		}
	}
	_, err = io.Copy(target, source)
	return cmp.Or(err, target.Close())
}
