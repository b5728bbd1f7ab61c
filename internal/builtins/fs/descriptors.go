package fs

import (
	"errors"
	"io"
	"math"
	"os"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/vfs"
)

func listDescriptorOperations() []operation {
	fsync := func(r request) task {
		return r.withDescriptor("fsync", func(_ worker, open *descriptor) outcome { return r.toErrorOutcome(open.file.Sync(), "fsync") })
	}
	return []operation{
		{"open", open},
		{"close", closeDescriptor},
		{"read", read},
		{"readv", func(r request) task { return r.readBuffers(r.readViews(), r.readPosition(r.Argument(2))) }},
		{"write", write},
		{"writev", func(r request) task { return r.writeBuffers(r.readViews(), r.readPosition(r.Argument(2))) }},
		{"fstat", fstat},
		{"fsync", fsync},
		{"fdatasync", fsync},
		{"ftruncate", ftruncate},
		{"fchmod", func(r request) task { return r.withDescriptorPath("fchmod", r.chmod) }},
		{"fchown", func(r request) task { return r.withDescriptorPath("fchown", r.chown) }},
		{"futimes", func(r request) task { return r.withDescriptorPath("futime", r.utimes) }},
	}
}

// descriptor is an open file. Descriptor numbers are local to the realm, so JavaScript cannot access the Go process's other files.
type descriptor struct {
	file     vfs.File
	path     location
	isAppend bool
	// handle closes the file when the realm ends.
	handle *loop.Handle
}

var descriptorsSlot = engine.NewRealmSlot[map[int64]*descriptor]()

func (r request) getDescriptorTable() map[int64]*descriptor {
	return descriptorsSlot.GetOrCreate(r.VM, func() map[int64]*descriptor { return map[int64]*descriptor{} })
}

// readDescriptor returns the open file for the first argument, or nil if that descriptor is not open.
func (r request) readDescriptor() *descriptor {
	number := errs.ValidateInteger(r.VM, r.Argument(0), "fd", 0, math.MaxInt32)
	if number > process.Stderr {
		return r.getDescriptorTable()[number]
	}
	r.inputs.writesOutput = number != process.Stdin
	return &descriptor{file: standardFile{r.Host, int(number)}, path: r.newLocation("")}
}

// withDescriptor returns a task that calls use with the descriptor in the first argument, or fails with EBADF.
func (r request) withDescriptor(syscallName string, use func(worker, *descriptor) outcome) task {
	open := r.readDescriptor()
	if open == nil {
		return newCompletedTask(r.toErrorOutcome(syscall.EBADF, syscallName))
	}
	return func(w worker) outcome { return use(w, open) }
}

// withDescriptorPath prepares an operation on the path that the descriptor in the first argument was opened with.
func (r request) withDescriptorPath(syscallName string, prepare func(name location, syscall string) task) task {
	open := r.readDescriptor()
	if open == nil {
		return newCompletedTask(r.toErrorOutcome(syscall.EBADF, syscallName))
	}
	return prepare(open.path, syscallName)
}

func open(r request) task {
	name := r.readPath(0, "path")
	flags := r.readFlags(r.Argument(1), "r")
	mode := r.readMode(r.Argument(2), 0o666)
	return func(w worker) outcome {
		file, err := w.OpenFile(name.absolute, flags, mode)
		if err != nil {
			return r.toErrorOutcome(err, "open", name)
		}
		// If the realm closes before the outcome runs, the garbage collector closes the file.
		return func() goja.Value {
			return r.ToValue(r.addDescriptor(&descriptor{file: file, path: name, isAppend: flags&os.O_APPEND != 0}))
		}
	}
}

// addDescriptor registers open under the lowest unused number, and returns that number.
func (r request) addDescriptor(open *descriptor) int64 {
	table := r.getDescriptorTable()
	number := int64(process.Stderr + 1)
	for table[number] != nil {
		number++
	}
	open.handle = r.Loop.OpenHandle("FileHandle", func() {
		delete(table, number)
		open.file.Close()
	})
	open.handle.SetRef(false)
	table[number] = open
	return number
}

func closeDescriptor(r request) task {
	return r.withDescriptor("close", func(_ worker, open *descriptor) outcome {
		if open.handle == nil {
			return nil
		}
		failure := r.toErrorOutcome(open.file.Close(), "close")
		return func() goja.Value {
			open.handle.Close()
			return failure.resolve()
		}
	})
}

func fstat(r request) task {
	useBigInt := r.readOption(1, "bigint").ToBoolean()
	return r.withDescriptor("fstat", func(_ worker, open *descriptor) outcome {
		info, err := open.file.Stat()
		if err != nil {
			return r.toErrorOutcome(err, "fstat")
		}
		return func() goja.Value { return r.newStats(info, useBigInt) }
	})
}

func ftruncate(r request) task {
	size := r.readTruncateLength()
	return r.withDescriptor("ftruncate", func(_ worker, open *descriptor) outcome {
		return r.toErrorOutcome(open.file.Truncate(size), "ftruncate")
	})
}

// read reads at position, or at the current offset if position is negative. The end of the file is not an error.
func (d *descriptor) read(data []byte, position int64) (size int, err error) {
	if position < 0 {
		size, err = d.file.Read(data)
	} else {
		size, err = d.file.ReadAt(data, position)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return size, err
}

// write writes at position, or at the current offset if position is negative or the file is in append mode.
func (d *descriptor) write(data []byte, position int64) (int, error) {
	if position < 0 || d.isAppend {
		return d.file.Write(data)
	}
	return d.file.WriteAt(data, position)
}

// readPosition returns -1, the current offset, for a value that is not numeric, as Node's write does.
func (r request) readPosition(value goja.Value) int64 {
	if !goja.IsNumber(value) && !goja.IsBigInt(value) {
		return -1
	}
	return r.readInteger(value, "position", -1, -1, errs.MaxSafeInteger)
}

// readBufferRange parses the offset, length and position that follow a buffer argument, as separate arguments or as an options object.
// It returns the selected part of data.
func (r request) readBufferRange(data []byte) (part []byte, position int64) {
	offset := r.Argument(2)
	length := r.Argument(3)
	positionArgument := r.Argument(4)
	if !ecma.IsPrimitive(offset) {
		offset = r.readOption(2, "offset")
		length = r.readOption(2, "length")
		positionArgument = r.readOption(2, "position")
	}
	data = data[r.readInteger(offset, "offset", 0, 0, int64(len(data))):]
	return data[:r.readInteger(length, "length", int64(len(data)), 0, int64(len(data)))], r.readPosition(positionArgument)
}

// normalizeReadArguments rewrites read(fd, options) as read(fd, buffer, options).
func normalizeReadArguments(r request) []goja.Value {
	if _, ok := ecma.GetBytes(r.Argument(1)); ok || len(r.Arguments) > 2 {
		return r.Arguments
	}
	target := r.readOption(1, "buffer")
	if goja.IsUndefined(target) {
		target = buffer.New(r.Host, make([]byte, 1<<14))
	}
	return []goja.Value{r.Argument(0), target, r.Argument(1)}
}

func read(r request) task {
	target, position := r.readBufferRange(errs.ValidateView(r.VM, r.Argument(1), "buffer"))
	return r.readBuffers([][]byte{target}, position)
}

func write(r request) task {
	data := r.readData(r.Argument(1), r.Argument(3), "buffer")
	position := int64(0)
	if goja.IsString(r.Argument(1)) {
		position = r.readPosition(r.Argument(2))
	} else {
		data, position = r.readBufferRange(data)
	}
	return r.writeBuffers([][]byte{data}, position)
}

// readViews returns the memory of each view in the array at argument 1.
func (r request) readViews() (buffers [][]byte) {
	for _, view := range errs.ValidateArray(r.VM, r.Argument(1), "buffers") {
		buffers = append(buffers, errs.ValidateView(r.VM, view, "buffers"))
	}
	return buffers
}

func (r request) readBuffers(targets [][]byte, position int64) task {
	return r.withDescriptor("read", func(w worker, open *descriptor) outcome {
		chunks := make([][]byte, len(targets))
		for i, target := range targets {
			chunk := w.outputBuffer(target)
			size, err := open.read(chunk, position)
			if err != nil {
				return r.toErrorOutcome(err, "read")
			}
			chunks[i] = chunk[:size]
			position = advancePosition(position, size)
		}
		return func() goja.Value {
			total := 0
			for i, chunk := range chunks {
				total += copy(targets[i], chunk)
			}
			return r.ToValue(total)
		}
	})
}

func (r request) writeBuffers(sources [][]byte, position int64) task {
	chunks := make([]*[]byte, len(sources))
	for i, source := range sources {
		chunks[i] = r.inputBuffer(source)
	}
	return r.withDescriptor("write", func(_ worker, open *descriptor) outcome {
		total := 0
		for _, chunk := range chunks {
			size, err := open.write(*chunk, position)
			if err != nil {
				return r.toErrorOutcome(err, "write")
			}
			total += size
			position = advancePosition(position, size)
		}
		return func() goja.Value { return r.ToValue(total) }
	})
}

// advancePosition adds size to an explicit position, and leaves -1 unchanged.
func advancePosition(position int64, size int) int64 {
	if position < 0 {
		return position
	}
	return position + int64(size)
}
