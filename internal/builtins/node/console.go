package node

import (
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/builtins/process"
	"github.com/cloche/cloche/internal/ecma"
)

// console is the state of one console object.
type console struct {
	*builtins.Host
	// self is the object whose log, warn and error methods the other methods call, as in Node.
	self *goja.Object
	// write writes complete lines to process.Stdout or process.Stderr.
	write      func(descriptor int, text string)
	getOptions func(descriptor int) inspect.Options

	groupIndentation, indentation int
	counts                        map[string]int
	timers                        map[string]time.Time
}

func loadConsole(h *builtins.Host) goja.Value {
	c := &console{Host: h, self: h.NewObject(), groupIndentation: 2}
	c.write = func(descriptor int, text string) { process.WriteConsole(h, descriptor, text) }
	c.getOptions = func(descriptor int) inspect.Options {
		options := inspect.DefaultOptions(h.VM)
		_, terminal := process.GetTerminalDescriptor(h, descriptor)
		options.Colors = options.Colors || process.ShouldUseColors(h, terminal)
		return options
	}
	c.defineMethods(c.self)
	h.DefineLazy(c.self, "Console", true, func() goja.Value {
		return h.LoadScript(consoleLibrary, "class.js", h.NewRecord("createMethods", h.BindMethod(builtins.Method{Call: createConsoleMethods}), "methodNames", ecma.NewArray(h.Runtime, listConsoleMethodNames())))
	})
	ecma.Must(c.self.DefineDataPropertySymbol(goja.SymToStringTag, h.ToValue("console"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	return c.self
}

// createConsoleMethods(self, options) returns the methods of a Console instance.
func createConsoleMethods(h *builtins.Host, call goja.FunctionCall) goja.Value {
	settings := call.Argument(1)
	streams := [...]goja.Value{process.Stdout: ecma.Get(settings, "stdout"), process.Stderr: ecma.Get(settings, "stderr")}
	c := &console{Host: h, self: call.Argument(0).(*goja.Object), groupIndentation: int(ecma.Get(settings, "groupIndentation").ToInteger())}
	c.write = func(descriptor int, text string) { h.Invoke(streams[descriptor], "write", h.ToValue(text)) }
	c.getOptions = func(descriptor int) inspect.Options {
		options := inspect.DefaultOptions(h.VM)
		mode := ecma.Get(settings, "colorMode")
		options.Colors = mode.ToBoolean()
		if goja.IsString(mode) {
			options.Colors = process.ShouldUseColors(h, ecma.Get(streams[descriptor], "isTTY").ToBoolean())
		}
		return options.With(ecma.Get(settings, "inspectOptions"))
	}
	return c.defineMethods(h.NewObject())
}

func (c *console) defineMethods(object *goja.Object) *goja.Object {
	for _, method := range consoleMethods {
		c.DefineMethod(object, method.name, 0, func(call goja.FunctionCall) goja.Value {
			call.Arguments = slices.Clone(call.Arguments)
			method.call(c, call)
			return goja.Undefined()
		})
	}
	return object
}

var consoleMethods = []struct {
	name string
	call func(*console, goja.FunctionCall)
}{
	{"log", (*console).log},
	{"info", (*console).log},
	{"debug", (*console).log},
	{"warn", (*console).warn},
	{"error", (*console).warn},
	{"dir", (*console).dir},
	{"time", (*console).time},
	{"timeEnd", (*console).timeEnd},
	{"timeLog", (*console).timeLog},
	{"trace", (*console).trace},
	{"assert", (*console).assert},
	{"clear", (*console).clear},
	{"count", (*console).count},
	{"countReset", (*console).countReset},
	{"group", (*console).group},
	{"groupCollapsed", (*console).group},
	{"groupEnd", (*console).groupEnd},
	{"table", (*console).table},
	{"dirxml", (*console).log},
	// As in Node, these have no effect without an inspector.
	{"profile", func(*console, goja.FunctionCall) {}},
	{"profileEnd", func(*console, goja.FunctionCall) {}},
	{"timeStamp", func(*console, goja.FunctionCall) {}},
}

func listConsoleMethodNames() (names []string) {
	for _, method := range consoleMethods {
		names = append(names, method.name)
	}
	return names
}

func (c *console) printLine(descriptor int, text string) {
	indent := strings.Repeat(" ", c.indentation)
	c.write(descriptor, indent+strings.ReplaceAll(text, "\n", "\n"+indent)+"\n")
}

func (c *console) log(call goja.FunctionCall) {
	c.printLine(process.Stdout, c.getOptions(process.Stdout).Format(c.VM, call.Arguments))
}

func (c *console) warn(call goja.FunctionCall) {
	c.printLine(process.Stderr, c.getOptions(process.Stderr).Format(c.VM, call.Arguments))
}

func (c *console) dir(call goja.FunctionCall) {
	options := c.getOptions(process.Stdout)
	options.CustomInspect = false
	c.printLine(process.Stdout, options.With(call.Argument(1)).Inspect(c.VM, call.Argument(0)))
}

func (c *console) trace(call goja.FunctionCall) {
	lines := []string{strings.TrimSuffix("Trace: "+c.getOptions(process.Stderr).Format(c.VM, call.Arguments), ": ")}
	for _, frame := range c.Stacks.CurrentFrames() {
		lines = append(lines, frame.String())
	}
	c.Invoke(c.self, "error", c.ToValue(strings.Join(lines, "\n    at ")))
}

func (c *console) assert(call goja.FunctionCall) {
	if call.Argument(0).ToBoolean() {
		return
	}
	message := "Assertion failed"
	rest := builtins.CloneArguments(call, 1)
	if goja.IsString(call.Argument(1)) {
		message = message + ": " + rest[0].String()
		rest = rest[1:]
	}
	c.Invoke(c.self, "warn", append([]goja.Value{c.ToValue(message)}, rest...)...)
}

func (c *console) clear(goja.FunctionCall) {
	if _, terminal := process.GetTerminalDescriptor(c.Host, process.Stdout); terminal && c.self == c.GetLoaded("console") {
		c.write(process.Stdout, "\x1b[1;1H\x1b[0J")
	}
}

func (c *console) group(call goja.FunctionCall) {
	if len(call.Arguments) > 0 {
		c.Invoke(c.self, "log", call.Arguments...)
	}
	c.indentation += c.groupIndentation
}

func (c *console) groupEnd(goja.FunctionCall) {
	c.indentation = max(0, c.indentation-c.groupIndentation)
}
