package node

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"syscall"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

var utilNatives = map[string]builtins.Function{"shouldUseColors": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
	return h.ToValue(process.ShouldUseColors(h, call.Argument(0).ToBoolean()))
}}

func loadUtil(h *builtins.Host) goja.Value {
	exports := h.DefineMethods(h.LoadScript(utilLibrary, "util.js", h.BindNatives(utilNatives)).(*goja.Object), utilMethods)
	ecma.Define(exports, "inspect", inspect.GetFunction(h.VM))
	return exports
}

var utilMethods = []builtins.Method{
	{Name: "format", Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(inspect.Format(h.VM, builtins.CloneArguments(call, 0)))
	}},
	{Name: "formatWithOptions", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(inspect.DefaultOptions(h.VM).With(errs.ValidateObject(h.VM, call.Argument(0), "inspectOptions")).Format(h.VM, builtins.CloneArguments(call, 1)))
	}},
	{Name: "isDeepStrictEqual", Length: 2, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		mode := strictEquality
		if call.Argument(2).ToBoolean() {
			mode = skipPrototypeEquality
		}
		return h.ToValue(isDeepEqual(h.VM, mode, call.Argument(0), call.Argument(1)))
	}},
	{Name: "stripVTControlCharacters", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(inspect.StripEscapeSequences(errs.ValidateString(h.VM, call.Argument(0), "str")))
	}},
	// Converting to a Go string replaces each lone surrogate with U+FFFD.
	{Name: "toUSVString", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(call.Argument(0).ToString().String())
	}},
	{Name: "getSystemErrorName", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value { return h.ToValue(readErrno(h, call).Code) }},
	{Name: "getSystemErrorMessage", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(readErrno(h, call).Message)
	}},
	{Name: "getSystemErrorMap", Call: func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		table := h.Construct(h.Intrinsic("Map"))
		for _, errno := range errs.Errnos {
			h.Invoke(table, "set", h.ToValue(-int(errno.Number)), h.NewArray(errno.Code, errno.Message))
		}
		return table
	}},
	{Name: "parseEnv", Length: 1, Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		variables := process.ParseEnv(errs.ValidateString(h.VM, call.Argument(0), "content"))
		object := h.CreateObject(nil)
		for _, name := range slices.Sorted(maps.Keys(variables)) {
			ecma.Define(object, name, h.ToValue(variables[name]))
		}
		return object
	}},
	{Name: "getCallSites", Call: getCallSites},
}

func readErrno(h *builtins.Host, call goja.FunctionCall) errs.Errno {
	number := errs.ValidateInteger(h.VM, call.Argument(0), "err", math.MinInt32, -1)
	if errno := errs.ToErrno(syscall.Errno(-number)); errno.Code != "UNKNOWN" {
		return errno
	}
	unknown := fmt.Sprintf("Unknown system error %d", number)
	return errs.Errno{Code: unknown, Message: unknown}
}

func getCallSites(h *builtins.Host, call goja.FunctionCall) goja.Value {
	frames := h.Stacks.CurrentFrames()
	count := 10
	if goja.IsNumber(call.Argument(0)) {
		count = int(errs.ValidateInteger(h.VM, call.Argument(0), "frameCount", 1, 200))
	}
	var sites []goja.Value
	for _, frame := range frames[:min(count, len(frames))] {
		sites = append(sites, h.NewRecord("functionName", frame.Function, "scriptName", frame.File,
			"lineNumber", frame.Line, "columnNumber", frame.Column, "column", frame.Column))
	}
	return ecma.NewArray(h.Runtime, sites)
}
