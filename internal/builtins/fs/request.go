package fs

import (
	"errors"
	"io/fs"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/fileurl"
)

// request is one call of an operation. Its read methods parse and validate the arguments, and may be used only until the operation's
// prepare function returns.
type request struct {
	*builtins.Host
	goja.FunctionCall
	inputs *taskInputs
}

func newRequest(h *builtins.Host, arguments goja.FunctionCall) request {
	return request{h, arguments, &taskInputs{}}
}

// location is a path in two forms: original is the caller's, for error messages, and absolute is for the file system.
type location struct{ original, absolute string }

func (l location) join(name string) location {
	return location{filepath.Join(l.original, name), filepath.Join(l.absolute, name)}
}

// readPath returns the path argument at index. name is the parameter's name.
func (r request) readPath(index int, name string) location {
	return r.newLocation(r.readPathString(r.Argument(index), name))
}

func (r request) newLocation(original string) location {
	if original == "" {
		// The empty path must fail with ENOENT, but would resolve to the working directory. Substitute a path that does not exist.
		return location{original, r.Abs("cloche: the empty path/-")}
	}
	return location{original, r.resolvePath(original)}
}

// resolvePath is like Host.Abs, except that ".." after a symbolic link refers to the parent of the link's target, as it does in a
// system call.
func (r request) resolvePath(name string) string {
	parent := string(filepath.Separator) + ".." + string(filepath.Separator)
	if index := strings.LastIndex(name+string(filepath.Separator), parent); index > 0 {
		if resolved, err := r.FS.Realpath(r.resolvePath(name[:index])); err == nil {
			return filepath.Join(resolved, name[index:])
		}
	}
	return r.Abs(name)
}

// readPathString converts a string, a file URL or a Uint8Array to a path.
func (r request) readPathString(value goja.Value, name string) (text string) {
	switch href := ecma.Get(value, "href"); {
	case goja.IsString(value):
		text = value.String()
	case goja.IsString(href) && ecma.Get(value, "protocol").ToBoolean():
		var err error
		text, err = fileurl.ToPath(href.String())
		if invalid, ok := errors.AsType[*fileurl.Error](err); ok {
			panic(r.NewError("TypeError", invalid.Code, "%s", invalid.Message))
		}
	case r.IsUint8Array(value):
		text = string(value.Export().([]byte))
	default:
		panic(errs.InvalidArgType(r.VM, name, "of type string or an instance of Buffer or URL", value))
	}
	if strings.ContainsRune(text, 0) {
		panic(errs.InvalidArgValue(r.VM, name, value, "must be a string, Uint8Array, or URL without null bytes"))
	}
	return text
}

// readOption returns a property of the options object at argument index.
func (r request) readOption(index int, name string) goja.Value {
	return ecma.Get(r.Argument(index), name)
}

// readEncoding returns the encoding in the argument at index, which is an options object or a string. It returns nil if none is given.
func (r request) readEncoding(index int) goja.Value {
	name := r.Argument(index)
	if kind := ecma.TypeOf(name); kind != "string" && kind != "object" && kind != "undefined" && kind != "function" {
		panic(errs.InvalidArgType(r.VM, "options", "one of type string or object", name))
	} else if kind != "string" {
		name = r.readOption(index, "encoding")
	}
	if !name.ToBoolean() {
		return nil
	}
	if _, known := buffer.ParseEncoding(name.String()); !known && name.String() != "buffer" {
		panic(errs.InvalidArgValue(r.VM, "encoding", name, "is invalid encoding"))
	}
	return name
}

// encodeName converts a file name to a result in encoding. A nil encoding means a UTF-8 string.
func (r request) encodeName(name string, encoding goja.Value) goja.Value {
	if encoding != nil {
		return buffer.ToOutput(r.Host, []byte(name), encoding)
	}
	return r.ToValue(name)
}

// readSignal returns options.signal for the operations that support it, and undefined for the others.
func (r request) readSignal(operation string) goja.Value {
	signal := goja.Undefined()
	switch operation {
	case "readFile":
		signal = r.readOption(1, "signal")
	case "writeFile", "appendFile":
		signal = r.readOption(2, "signal")
	}
	errs.ValidateAbortSignal(r.VM, signal, "options.signal")
	return signal
}

// readMode parses permission bits from a number or an octal string. If defaultValue is 0, the argument is required.
func (r request) readMode(value goja.Value, defaultValue fs.FileMode) fs.FileMode {
	if ecma.IsNullish(value) && defaultValue != 0 {
		return defaultValue
	}
	if goja.IsString(value) {
		parsed, err := strconv.ParseUint(value.String(), 8, 32)
		if err != nil {
			panic(errs.InvalidArgValue(r.VM, "mode", value, "must be a 32-bit unsigned integer or an octal string"))
		}
		value = r.ToValue(parsed)
	}
	bits := errs.ValidateInteger(r.VM, value, "mode", 0, math.MaxUint32)
	mode := fs.FileMode(bits).Perm()
	for bit, flag := range specialBits {
		if bits&bit != 0 {
			mode |= flag
		}
	}
	return mode
}

var openFlags = map[string]int{
	"r": os.O_RDONLY, "r+": os.O_RDWR,
	"w": os.O_WRONLY | os.O_CREATE | os.O_TRUNC, "w+": os.O_RDWR | os.O_CREATE | os.O_TRUNC,
	"a": os.O_WRONLY | os.O_CREATE | os.O_APPEND, "a+": os.O_RDWR | os.O_CREATE | os.O_APPEND,
}

// readFlags parses open flags from a number or a string such as "wx+".
func (r request) readFlags(value goja.Value, defaultValue string) int {
	if goja.IsNumber(value) {
		return int(errs.ValidateInteger(r.VM, value, "flags", math.MinInt32, math.MaxInt32))
	}
	text := defaultValue
	extra := 0
	if !ecma.IsNullish(value) {
		text = value.String()
	}
	if before, after, found := strings.Cut(text, "x"); found && !strings.Contains(text, "r") {
		text = before + after
		extra = os.O_EXCL
	} else if before, after, found := strings.Cut(text, "s"); found {
		text = before + after
		extra = os.O_SYNC
	}
	flags, ok := openFlags[text]
	if !ok {
		panic(errs.InvalidArgValue(r.VM, "flags", value, ""))
	}
	return flags | extra
}

// readTime parses a Date, or a number of seconds since the epoch.
func (r request) readTime(index int) time.Time {
	value := r.Argument(index)
	if ecma.KindOf(value) == ecma.KindDate {
		return time.UnixMilli(value.ToInteger())
	}
	seconds := value.ToFloat()
	if !goja.IsNumber(value) && !goja.IsString(value) || math.IsNaN(seconds) || math.IsInf(seconds, 0) {
		panic(errs.InvalidArgType(r.VM, "time", "an instance of Date or an Time in seconds", value))
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6)))
}

// readInteger validates an optional number or bigint argument.
func (r request) readInteger(value goja.Value, name string, defaultValue, minimum, maximum int64) int64 {
	if ecma.IsNullish(value) {
		return defaultValue
	}
	if goja.IsBigInt(value) {
		value = r.ToValue(value.Export().(*big.Int).Int64())
	}
	return errs.ValidateInteger(r.VM, value, name, minimum, maximum)
}
