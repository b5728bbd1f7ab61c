// Package builtins defines how a built-in module is declared, and what it can access in its realm.
//
// A [Module] has a name and a [Loader], which a realm calls on the first require or import. The loader receives the realm's [Host]. A
// module is Go [Function] values, an embedded JavaScript library, or both: the scripts call the Go functions through their native
// variable.
//
// The module tables are in packages node and web. Packages errs, inspect, buffer, process and network implement a module each and are
// also used by the others. The remaining packages implement one large module each.
package builtins

import (
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loop"
	"github.com/cloche/cloche/internal/vfs"
)

// Host is the interface between built-ins and their realm. Built-ins perform I/O only through these fields, never through the Go
// process's own state, so a realm's grants apply to every API.
type Host struct {
	*engine.VM
	Loop *loop.Loop

	FS vfs.FS
	// Dir is the working directory.
	Dir string
	// Env is the initial value of process.env. It may be shared between realms, and must not be modified.
	Env map[string]string
	// Argv is process.argv.
	Argv           []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// AllowHost reports whether the realm may connect to or listen on host and port.
	AllowHost func(host string, port int) bool
	// AllowSubprocesses permits starting and signalling processes.
	AllowSubprocesses bool
	// NewExitError returns the cause of the abort with which process.exit(code) stops the running code.
	NewExitError func(code int) error

	// Modules holds the realm's built-ins by name. The map is shared between realms, and must not be modified.
	Modules map[string]Module
	loaded  map[string]goja.Value
}

// Require returns a built-in module, loading it on first use. The name has no "node:" prefix.
func (h *Host) Require(name string) goja.Value {
	if exports, ok := h.loaded[name]; ok {
		return exports
	}
	module, ok := h.Modules[name]
	if !ok {
		panic(h.NewError("Error", "ERR_UNKNOWN_BUILTIN_MODULE", "No such built-in module: node:%s", name))
	}
	exports := module.Load(h)
	if h.loaded == nil {
		h.loaded = map[string]goja.Value{}
	}
	h.loaded[name] = exports
	return exports
}

// HasBuiltin reports whether name is a built-in that user code can require.
func (h *Host) HasBuiltin(name string) bool {
	_, ok := h.Modules[name]
	return ok && !strings.HasPrefix(name, "internal/")
}

// BuiltinNames returns the sorted names of the built-ins that user code can require.
func (h *Host) BuiltinNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.Modules)), func(name string) bool { return !h.HasBuiltin(name) })
}

// GetLoaded returns the exports of a built-in module, or nil if the realm has not loaded it.
func (h *Host) GetLoaded(name string) goja.Value {
	return h.loaded[name]
}

// LoadScript returns the exports of a file in library, and runs the file on first use. In the file, require resolves built-ins,
// including internal ones, and the variable native holds the native argument, which may be nil.
func (h *Host) LoadScript(library *engine.Library, file string, native goja.Value) goja.Value {
	return library.Load(h.VM, file, engine.Imports{Native: native, Require: h.Require})
}

// Abs resolves a path against the working directory.
func (h *Host) Abs(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(h.Dir, path)
}

// NewGlobalsPatch returns the patch that defines the globals of modules on a realm's global object. Each loads its module on first
// access.
func NewGlobalsPatch(modules []Module) *engine.Patch {
	globals := map[string]func(*engine.VM) goja.Value{}
	for _, module := range modules {
		load := func(vm *engine.VM) goja.Value { return hostOf(vm.Runtime).Require(module.Name) }
		if module.Global != "" {
			globals[module.Global] = load
		}
		for _, name := range module.Globals {
			globals[name] = func(vm *engine.VM) goja.Value { return ecma.Get(load(vm), name) }
		}
	}
	return engine.NewLazyGlobalsPatch(globals)
}

var hostSlot = engine.NewRealmSlot[*Host]()

// Attach associates h with its VM, so that the lazy globals can load their modules through it.
func (h *Host) Attach() {
	hostSlot.Set(h.VM, h)
}

// hostOf returns the host of a realm's runtime.
func hostOf(runtime *goja.Runtime) *Host {
	return hostSlot.GetOrCreate(engine.For(runtime), func() *Host { panic("builtins: the runtime has no attached Host") })
}
