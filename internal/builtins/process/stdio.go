package process

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/term"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/buffer"
	"github.com/cloche/cloche/internal/builtins/errs"
)

// The descriptors of the standard streams.
const (
	Stdin = iota
	Stdout
	Stderr
)

// GetStdioWriter returns the host's writer for the descriptor [Stdout] or [Stderr], or io.Discard if it has none.
func GetStdioWriter(h *builtins.Host, descriptor int) io.Writer {
	writer := h.Stdout
	if descriptor == Stderr {
		writer = h.Stderr
	}
	if writer == nil {
		return io.Discard
	}
	return writer
}

// WriteConsole writes console output to [Stdout] or [Stderr]. It calls the stream's write method only if JavaScript has accessed the
// stream, and so may have replaced that method.
func WriteConsole(h *builtins.Host, descriptor int, text string) {
	s := getState(h)
	if s.harness.OnConsoleWrite != nil {
		s.harness.OnConsoleWrite(text)
	}
	if s.streams[descriptor] != nil && !s.harness.DirectConsole {
		h.Invoke(s.streams[descriptor], "write", h.ToValue(text))
		return
	}
	// As in Node, console output to a closed pipe is dropped.
	_, _ = io.WriteString(GetStdioWriter(h, descriptor), text)
}

// GetStdioFile returns the operating system file behind one of the realm's standard streams, if there is one.
func GetStdioFile(h *builtins.Host, descriptor int) (file *os.File, ok bool) {
	switch descriptor {
	case Stdin:
		file, ok = h.Stdin.(*os.File)
	case Stdout, Stderr:
		file, ok = GetStdioWriter(h, descriptor).(*os.File)
	}
	return file, ok
}

// GetTerminalDescriptor returns the operating system's descriptor for one of the realm's standard streams. ok reports whether it is a
// terminal.
func GetTerminalDescriptor(h *builtins.Host, descriptor int) (systemDescriptor int, ok bool) {
	file, ok := GetStdioFile(h, descriptor)
	if !ok {
		return 0, false
	}
	return int(file.Fd()), term.IsTerminal(int(file.Fd()))
}

// openStream returns process.stdin, process.stdout or process.stderr, creating it on first use.
func openStream(h *builtins.Host, descriptor int) goja.Value {
	s := getState(h)
	if s.streams[descriptor] == nil {
		_, terminal := GetTerminalDescriptor(h, descriptor)
		s.streams[descriptor] = h.Call(h.LoadScript(library, "stdio.js", h.BindNatives(stdioNatives)), nil, h.ToValue(descriptor), h.ToValue(terminal))
	}
	return s.streams[descriptor]
}

var stdioNatives = map[string]builtins.Function{
	// write(descriptor, chunk, encoding) returns an error, or undefined.
	"write": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		data, _ := buffer.ToBytes(h.VM, call.Argument(1), call.Argument(2))
		if _, err := GetStdioWriter(h, int(call.Argument(0).ToInteger())).Write(data); err != nil {
			return errs.NewSystemError(h.VM, err, "write")
		}
		return nil
	},
	"read": readStdin,
}

// readStdin(callback) calls callback with an error, or with null and a Buffer, which is null at the end of the input. It returns a
// function that sets whether the pending read keeps the loop alive.
func readStdin(h *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := call.Argument(0)
	reader := h.Stdin
	if reader == nil {
		reader = strings.NewReader("")
	}
	handle := h.Loop.RunInGoroutine("PipeWrap", func(context.Context) func() {
		data := make([]byte, 1<<16)
		size, err := io.ReadAtLeast(reader, data, 1)
		return func() {
			switch {
			case err == nil:
				h.Call(callback, nil, goja.Null(), buffer.New(h, bytes.Clone(data[:size])))
			case errors.Is(err, io.EOF):
				h.Call(callback, nil, goja.Null(), goja.Null())
			default:
				h.Call(callback, nil, errs.NewSystemError(h.VM, err, "read"))
			}
		}
	})
	return h.ToValue(func(call goja.FunctionCall) goja.Value {
		handle.SetRef(call.Argument(0).ToBoolean())
		return nil
	})
}
