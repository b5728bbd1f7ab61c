package builtins

import (
	"io/fs"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Module declares a built-in module. A realm loads it on first use.
type Module struct {
	// Name has no "node:" prefix. Only other built-ins can require a name that starts with "internal/".
	Name string
	Load Loader
	// Globals lists the exports that are also globals.
	Globals []string
	// Global, if set, is a global that holds the module itself.
	Global string
}

// Loader creates a module's exports for one realm.
type Loader func(h *Host) goja.Value

// NewLibrary returns the library of the scripts in one directory of files.
// The name prefixes their file names in stack traces, which omit frames whose name starts with "cloche:".
func NewLibrary(name string, files fs.FS, directory string) *engine.Library {
	scripts, err := fs.Sub(files, directory)
	ecma.Must(err)
	return engine.NewLibrary(name, scripts)
}

// NewAliasLoader returns the loader of a module that has the same exports as the module called name.
func NewAliasLoader(name string) Loader {
	return func(h *Host) goja.Value { return h.Require(name) }
}

// NewNativeLoader returns the loader of a module whose exports are the functions in natives.
func NewNativeLoader(natives map[string]Function) Loader {
	return func(h *Host) goja.Value { return h.BindNatives(natives) }
}

// NewScriptLoader returns the loader of a module whose exports are those of a file in library. natives may be nil.
func NewScriptLoader(library *engine.Library, file string, natives map[string]Function) Loader {
	return func(h *Host) goja.Value {
		if natives == nil {
			return h.LoadScript(library, file, nil)
		}
		return h.LoadScript(library, file, h.BindNatives(natives))
	}
}

// NewExportLoader returns the loader of a module whose exports are the export called name of another module.
func NewExportLoader(module, name string) Loader {
	return func(h *Host) goja.Value { return ecma.Get(h.Require(module), name) }
}
