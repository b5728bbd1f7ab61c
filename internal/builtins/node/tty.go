package node

import (
	"github.com/dop251/goja"
	"golang.org/x/term"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// loadTTY returns the exports of node:tty, which supports the realm's three standard streams.
// Many packages use only isatty, so the stream classes are loaded on first access.
func loadTTY(h *builtins.Host) goja.Value {
	exports := h.DefineMethods(h.NewObject(), []builtins.Method{{Name: "isatty", Length: 1, Call: isatty}})
	for _, name := range []string{"ReadStream", "WriteStream"} {
		h.DefineLazy(exports, name, true, func() goja.Value {
			return ecma.Get(h.LoadScript(ttyLibrary, "tty.js", h.BindNatives(ttyNatives)), name)
		})
	}
	return exports
}

func getTerminalDescriptor(h *builtins.Host, call goja.FunctionCall) (systemDescriptor int, ok bool) {
	systemDescriptor, ok = process.GetTerminalDescriptor(h, int(call.Argument(0).ToInteger()))
	return systemDescriptor, ok && goja.IsNumber(call.Argument(0))
}

func isatty(h *builtins.Host, call goja.FunctionCall) goja.Value {
	_, ok := getTerminalDescriptor(h, call)
	return h.ToValue(ok)
}

var ttyNatives = map[string]builtins.Function{
	"isatty": isatty,
	"getWindowSize": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		system, _ := getTerminalDescriptor(h, call)
		columns, rows, _ := term.GetSize(system)
		return h.NewArray(columns, rows)
	},
	"getColorDepth": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(process.ColorDepth(func(name string) (string, bool) {
			if value := ecma.Get(call.Argument(0), name); !goja.IsUndefined(value) {
				return value.String(), true
			}
			return "", false
		}))
	},
	// makeRaw(descriptor) enables raw mode, and returns a function that restores the previous mode. Closing the realm also restores
	// it.
	"makeRaw": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		system, _ := getTerminalDescriptor(h, call)
		previous, err := term.MakeRaw(system)
		if err == nil {
			err = enableOutputProcessing(system)
		}
		if err != nil {
			panic(errs.NewSystemError(h.VM, err, "setRawMode"))
		}
		handle := h.Loop.OpenHandle("TTYWrap", func() { _ = term.Restore(system, previous) })
		handle.SetRef(false)
		return h.ToValue(func(goja.FunctionCall) goja.Value {
			handle.Close()
			return nil
		})
	},
}
