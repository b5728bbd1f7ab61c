// Package process implements node:process. The environment, working directory, standard streams and exit belong to the realm, never to the Go
// process.
//
// The exported functions give Go code access to that state without loading the module: events and exit (lifecycle.go), standard
// streams (stdio.go), signals, warnings, and the process IDs of test workers (worker.go).
package process

import (
	"embed"
	"os"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/resolve"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("cloche:node/process", scriptFiles, "js")

// nodeVersion is the release of Node whose behaviour cloche follows.
const nodeVersion = "26.10.0"

// state is the Go state of a realm's process object. It exists even if node:process has not been loaded.
type state struct {
	object *goja.Object
	// isEmitter becomes true on the first access to a property that process inherits from EventEmitter. Until then there can be no
	// listeners.
	isEmitter bool
	exiting   bool
	exitCode  goja.Value
	// captureCallback is the callback of setUncaughtExceptionCaptureCallback.
	captureCallback goja.Value
	streams         [3]goja.Value
	env             *environment
	startTime       time.Time
	harness         Harness
	// signals holds the handle of each signal being caught. It is nil unless the realm receives signals.
	signals map[string]*loop.Handle
}

// Harness holds the settings with which a test runner changes the behaviour of process.
type Harness struct {
	// DirectConsole makes console write to the host's streams, bypassing process.stdout and process.stderr.
	DirectConsole bool
	// OnConsoleWrite, if set, receives each text that console prints.
	OnConsoleWrite func(text string)
	// Exit, if set, is called at the start of process.exit, and may throw.
	Exit func(code goja.Value)
	// Worker, if set, is the worker process or thread that the realm emulates.
	Worker *Worker
}

// SetHarness applies harness to the realm, without loading node:process.
func SetHarness(h *builtins.Host, harness Harness) { getState(h).harness = harness }

var stateSlot = engine.NewRealmSlot[*state]()

func getState(h *builtins.Host) *state {
	return stateSlot.GetOrCreate(h.VM, func() *state {
		return &state{exitCode: goja.Undefined(), env: &environment{vm: h.VM, values: h.Env}, startTime: h.Clock.Now()}
	})
}

// Platform returns process.platform.
func Platform() string { return strings.Replace(runtime.GOOS, "windows", "win32", 1) }

// Arch returns process.arch.
func Arch() string {
	switch runtime.GOARCH {
	case "amd64":
		return "x64"
	case "386":
		return "ia32"
	}
	return runtime.GOARCH
}

// StartTime returns the time origin of process.uptime and performance.now, which is the time of the first access to the realm's
// process state.
func StartTime(h *builtins.Host) time.Time { return getState(h).startTime }

var executablePath = sync.OnceValue(func() string {
	name, _ := os.Executable()
	return name
})

// Load returns the process object.
func Load(h *builtins.Host) goja.Value {
	s := getState(h)
	s.object = h.NewRecord("title", "cloche", "version", "v"+nodeVersion,
		"versions", h.NewRecord("node", nodeVersion, "v8", "14.6.202.34", "uv", "1.52.1", "modules", "147", "cloche", "0"),
		"arch", Arch(), "platform", Platform(), "release", h.NewRecord("name", "node"), "env", h.NewDynamicObject(s.env),
		"argv", ecma.NewArray(h.Runtime, h.Argv), "argv0", "cloche", "execArgv", h.NewArray(), "execPath", executablePath(),
		"pid", os.Getpid(), "ppid", getParentPID())
	h.DefineMethods(s.object, methods)
	h.DefineMethods(s.object, systemMethods)
	if s.harness.Worker != nil {
		s.defineWorkerMembers(h)
	}
	for descriptor, name := range []string{"stdin", "stdout", "stderr"} {
		getter := h.ToValue(func(goja.FunctionCall) goja.Value { return openStream(h, descriptor) })
		ecma.Must(s.object.DefineAccessorProperty(name, getter, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
	}
	for _, property := range lazyProperties {
		h.DefineLazy(s.object, property.name, true, func() goja.Value { return property.create(h) })
	}
	exitCode := h.ToValue(func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) > 0 {
			s.setExitCode(h, call.Arguments[0])
		}
		return s.exitCode
	})
	ecma.Must(s.object.DefineAccessorProperty("exitCode", exitCode, exitCode, goja.FLAG_FALSE, goja.FLAG_TRUE))
	ecma.Must(s.object.DefineDataPropertySymbol(goja.SymToStringTag, h.ToValue("process"), goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	ecma.Must(s.object.SetPrototype(s.newPrototype(h)))
	return s.object
}

// newPrototype makes process an EventEmitter without loading node:events. The prototype inherits from a proxy, which replaces itself
// with EventEmitter.prototype on first access.
func (s *state) newPrototype(h *builtins.Host) *goja.Object {
	prototype := errs.NewUnsupportedFunction(h.VM, "process").Get("prototype").(*goja.Object)
	loadEmitterPrototype := func() *goja.Object {
		emitter := ecma.Get(h.Require("events"), "prototype").(*goja.Object)
		if !s.isEmitter {
			s.isEmitter = true
			ecma.Must(prototype.SetPrototype(emitter))
			if s.signals != nil {
				s.watchListeners(h)
			}
		}
		return emitter
	}
	ecma.Must(prototype.SetPrototype(h.ToValue(h.NewProxy(h.NewObject(), &goja.ProxyTrapConfig{
		GetPrototypeOf: func(*goja.Object) *goja.Object { return loadEmitterPrototype() },
		Has:            func(_ *goja.Object, name string) bool { return loadEmitterPrototype().Get(name) != nil },
		Get: func(_ *goja.Object, name string, _ goja.Value) goja.Value {
			return ecma.Get(loadEmitterPrototype(), name)
		},
		Set: func(_ *goja.Object, name string, value, receiver goja.Value) bool {
			return h.CallReflect("set", loadEmitterPrototype(), h.ToValue(name), value, receiver).ToBoolean()
		},
	})).(*goja.Object)))
	return prototype
}

var methods = []builtins.Method{
	{Name: "nextTick", Length: 1, Call: NextTick},
	{Name: "cwd", Call: func(h *builtins.Host, _ goja.FunctionCall) goja.Value { return h.ToValue(h.Dir) }},
	{Name: "chdir", Length: 1, Call: chdir},
	{Name: "exit", Length: 1, Call: exit},
	{Name: "reallyExit", Call: func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return terminateRealm(h, int(call.Argument(0).ToInteger()))
	}},
	{Name: "abort", Call: func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return terminateRealm(h, signalExitCodeBase+int(syscall.SIGABRT))
	}},
	{Name: "emitWarning", Length: 4, Call: emitWarning},
	{Name: "getBuiltinModule", Length: 1, Call: getBuiltinModule},
	{Name: "loadEnvFile", Call: loadEnvFile},
	{Name: "getActiveResourcesInfo", Call: getActiveResourcesInfo},
	{Name: "setUncaughtExceptionCaptureCallback", Length: 1, Call: setCaptureCallback},
	{Name: "hasUncaughtExceptionCaptureCallback", Call: func(h *builtins.Host, _ goja.FunctionCall) goja.Value {
		return h.ToValue(getState(h).captureCallback != nil)
	}},
	// Source maps are always enabled.
	{Name: "setSourceMapsEnabled", Length: 1, Call: func(*builtins.Host, goja.FunctionCall) goja.Value { return nil }},
}

var lazyProperties = []struct {
	name   string
	create func(h *builtins.Host) goja.Value
}{
	{"hrtime", newHrtime},
	{"memoryUsage", newMemoryUsage},
	{"features", func(h *builtins.Host) goja.Value {
		return h.NewRecord("inspector", false, "debug", false, "ipv6", true, "tls", true, "require_module", true, "typescript", "transform")
	}},
	{"config", func(h *builtins.Host) goja.Value {
		return h.NewRecord("target_defaults", h.NewObject(), "variables", h.NewObject())
	}},
	{"allowedNodeEnvironmentFlags", func(h *builtins.Host) goja.Value { return h.Construct(h.Intrinsic("Set")) }},
	{"binding", func(h *builtins.Host) goja.Value { return errs.NewUnsupportedFunction(h.VM, "process.binding") }},
	{"dlopen", func(h *builtins.Host) goja.Value { return errs.NewUnsupportedFunction(h.VM, "process.dlopen") }},
}

// NextTick implements process.nextTick. Other built-ins call it directly, so that patching process does not affect them.
func NextTick(h *builtins.Host, call goja.FunctionCall) goja.Value {
	callback := errs.ValidateFunction(h.VM, call.Argument(0), "callback")
	arguments := builtins.CloneArguments(call, 1)
	h.Loop.NextTick(func() { h.Call(callback, nil, arguments...) })
	return nil
}

func chdir(h *builtins.Host, call goja.FunctionCall) goja.Value {
	name := errs.ValidateString(h.VM, call.Argument(0), "directory")
	dir, err := h.FS.Realpath(h.Abs(name))
	if err == nil {
		if info, _ := h.FS.Stat(dir); info == nil || !info.IsDir() {
			err = syscall.ENOTDIR
		}
	}
	if err != nil {
		panic(errs.NewSystemError(h.VM, err, "chdir", h.Dir, name))
	}
	h.Dir = dir
	return nil
}

func getBuiltinModule(h *builtins.Host, call goja.FunctionCall) goja.Value {
	name, prefixed := strings.CutPrefix(errs.ValidateString(h.VM, call.Argument(0), "id"), "node:")
	if !h.HasBuiltin(name) || !prefixed && resolve.NeedsPrefix(name) {
		return nil
	}
	return h.Require(name)
}

func getActiveResourcesInfo(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	var kinds []string
	for _, handle := range h.Loop.ListHandles() {
		if handle.HasRef() {
			kinds = append(kinds, handle.Kind)
		}
	}
	return ecma.NewArray(h.Runtime, kinds)
}
