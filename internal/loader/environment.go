package loader

import (
	"path/filepath"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

// Environment is what a loader uses of its realm.
type Environment struct {
	FS vfs.FS
	// Dir returns the working directory, against which requests without an importer resolve. Nil means the root.
	Dir func() string
	// Builtins may be nil.
	Builtins Builtins
}

// Builtins are the modules behind node: URLs. The names do not have that prefix.
type Builtins interface {
	HasBuiltin(name string) bool
	BuiltinNames() []string
	Require(name string) goja.Value
}

func (e *Environment) workingDir() string {
	if e.Dir == nil {
		return string(filepath.Separator)
	}
	return e.Dir()
}

// toAbsolute resolves path against the working directory.
func (e *Environment) toAbsolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(e.workingDir(), path)
}

func (e *Environment) hasBuiltin(name string) bool {
	return e.Builtins != nil && e.Builtins.HasBuiltin(name)
}

// isBareBuiltin reports whether name refers to a built-in module without the "node:" prefix.
func (e *Environment) isBareBuiltin(name string) bool {
	return e.hasBuiltin(name) && !resolve.NeedsPrefix(name)
}

// isBuiltinSpecifier is module.isBuiltin: specifier may have the "node:" prefix.
func (e *Environment) isBuiltinSpecifier(specifier string) bool {
	name, hasPrefix := strings.CutPrefix(specifier, builtinScheme)
	return e.isBareBuiltin(name) || hasPrefix && e.hasBuiltin(name)
}

// listBuiltinSpecifiers returns module.builtinModules.
func (e *Environment) listBuiltinSpecifiers() (specifiers []string) {
	if e.Builtins == nil {
		return nil
	}
	for _, name := range e.Builtins.BuiltinNames() {
		if resolve.NeedsPrefix(name) {
			name = builtinScheme + name
		}
		specifiers = append(specifiers, name)
	}
	return specifiers
}

// providedModules maps the name of each module of [Loader.Provide] to a function that returns its exports.
type providedModules map[string]func() goja.Value

// addModule memoizes createExports, so the exports outlive the module's registry entry.
func (p providedModules) addModule(name string, createExports func() goja.Value) {
	var exports goja.Value
	p[name] = func() goja.Value {
		if exports == nil {
			exports = createExports()
		}
		return exports
	}
}
