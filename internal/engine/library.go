package engine

import (
	"io/fs"
	"path"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Library is the embedded JavaScript of a package: strict CommonJS files that are
// compiled once for the process, and run once in each VM.
//
// A file has the variables module, exports, require and native. require loads
// "./file.js" from the library, and passes any other name to [Imports.Require].
type Library struct {
	name    string
	files   fs.FS
	scripts sync.Map
	// isIntrinsic makes the toString of the library's functions return "[native code]".
	isIntrinsic bool
}

// Imports has the values that Go provides to the files of a [Library].
type Imports struct {
	// Native is the files' native variable; it may be nil.
	Native goja.Value
	// Require returns the module for a name that is not relative. It may be nil if the files require none.
	Require func(name string) goja.Value
}

// NewLibrary returns the library of files. name is the prefix of their
// names in stack traces, which omit the files whose names start with "cloche:".
func NewLibrary(name string, files fs.FS) *Library {
	return &Library{name: name, files: files}
}

// NewIntrinsicLibrary is [NewLibrary] for the standard's built-in objects, whose functions show no source text.
func NewIntrinsicLibrary(name string, files fs.FS) *Library {
	return &Library{name: name, files: files, isIntrinsic: true}
}

// Load returns the exports of the file name, which it runs on the first call for vm.
func (l *Library) Load(vm *VM, name string, imports Imports) goja.Value {
	script := l.getScript(name)
	if module := vm.scripts[script]; module != nil {
		return module.(*goja.Object).Get("exports")
	}
	module := vm.NewObject()
	exports := vm.NewObject()
	ecma.Define(module, "exports", exports)
	// The module is cached before it runs, so that a cyclic require finds it, and removed if it throws.
	vm.scripts[script] = module
	isLoaded := false
	defer func() {
		if !isLoaded {
			delete(vm.scripts, script)
		}
	}()
	require := vm.ToValue(func(call goja.FunctionCall) goja.Value {
		specifier := call.Argument(0).String()
		if strings.HasPrefix(specifier, ".") {
			return l.Load(vm, path.Join(path.Dir(name), specifier), imports)
		}
		return imports.Require(specifier)
	})
	vm.Call(vm.Run(script.compile()), nil, module, exports, require, ecma.OrUndefined(imports.Native))
	isLoaded = true
	return module.Get("exports")
}

func (l *Library) getScript(name string) *EmbeddedScript {
	script, ok := l.scripts.Load(name)
	if !ok {
		text, err := fs.ReadFile(l.files, name)
		ecma.Must(err)
		const prefix = `(function (module, exports, require, native) { "use strict"; `
		script, _ = l.scripts.LoadOrStore(name, newWrappedScript(l.name+"/"+name, prefix, string(text), "\n})", l.isIntrinsic))
	}
	return script.(*EmbeddedScript)
}
