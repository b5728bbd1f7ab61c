package loader

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/fileurl"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/internal/resolve"
	"github.com/cloche/cloche/internal/vfs"
)

// nodeModule implements the functions of node:module that require itself does not call.
type nodeModule struct {
	vm          *engine.VM
	host        *records.Host
	environment *Environment
	resolver    *resolver
	hooks       *HookChain
	commonJS    *commonJS
	instances   *Instances
}

// createExports adds the functions to the Module class, and returns the class.
func (n *nodeModule) createExports() *goja.Object {
	n.commonJS.createClassOnce()
	vm := n.vm
	class := n.commonJS.class
	ecma.Define(class, "Module", class)
	ecma.Define(class, "builtinModules", ecma.NewArray(vm.Runtime, n.environment.listBuiltinSpecifiers()))
	ecma.Define(class, "globalPaths", ecma.NewArray(vm.Runtime, n.resolver.files.Paths))
	ecma.Define(class, "_pathCache", vm.CreateObject(nil))
	vm.DefineMethod(class, "createRequire", 1, n.createRequire)
	vm.DefineMethod(class, "registerHooks", 1, n.registerHooks)
	vm.DefineMethod(class, "findPackageJSON", 2, n.findPackageJSON)
	vm.DefineMethod(class, "isBuiltin", 1, func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(n.environment.isBuiltinSpecifier(call.Argument(0).String()))
	})
	vm.DefineMethod(class, "syncBuiltinESMExports", 0, func(goja.FunctionCall) goja.Value {
		n.instances.syncBuiltinExports()
		return nil
	})
	vm.DefineMethod(class, "wrap", 1, func(call goja.FunctionCall) goja.Value {
		return vm.ToValue("(function (exports, require, module, __filename, __dirname) { " + call.Argument(0).String() + "\n});")
	})
	vm.DefineMethod(class, "_nodeModulePaths", 1, func(call goja.FunctionCall) goja.Value {
		return ecma.NewArray(vm.Runtime, n.resolver.files.LookupPaths(n.environment.toAbsolute(call.Argument(0).String())))
	})
	vm.DefineMethod(class, "_resolveLookupPaths", 2, func(call goja.FunctionCall) goja.Value {
		return n.commonJS.listLookupPaths(call.Argument(0).String(), call.Argument(1))
	})
	vm.DefineMethod(class, "_findPath", 3, n.findPath)
	defineCompileCache(vm, class)
	// Stack traces already have original positions, so callers need no source map.
	vm.DefineMethod(class, "findSourceMap", 1, func(goja.FunctionCall) goja.Value { return nil })
	// An extension may wrap this function to accept a loader that it implements itself.
	vm.DefineMethod(class, "register", 1, func(call goja.FunctionCall) goja.Value {
		panic(vm.NewError("Error", "ERR_FEATURE_UNAVAILABLE_ON_PLATFORM",
			"module.register(%q) is not supported: there is no loader thread. Use module.registerHooks.", call.Argument(0)))
	})
	return class
}

// defineCompileCache defines the compile cache API, which behaves as Node's does when that cache is disabled.
func defineCompileCache(vm *engine.VM, class *goja.Object) {
	statuses := vm.NewObject()
	for value, name := range []string{"FAILED", "ENABLED", "ALREADY_ENABLED", "DISABLED"} {
		ecma.Define(statuses, name, vm.ToValue(value))
	}
	constants := vm.NewObject()
	ecma.Define(constants, "compileCacheStatus", statuses)
	ecma.Define(class, "constants", constants)
	vm.DefineMethod(class, "enableCompileCache", 1, func(goja.FunctionCall) goja.Value {
		result := vm.NewObject()
		ecma.Define(result, "status", statuses.Get("DISABLED"))
		return result
	})
	for _, name := range []string{"getCompileCacheDir", "flushCompileCache"} {
		vm.DefineMethod(class, name, 0, func(goja.FunctionCall) goja.Value { return nil })
	}
}

// readFilenameArgument returns the path for argument, which must be a file: URL or an absolute path.
// As in Node, a trailing separator stands for a file in that directory.
func (n *nodeModule) readFilenameArgument(argument goja.Value) string {
	path := n.vm.Describe(argument)
	if strings.HasPrefix(path, fileScheme) {
		// An invalid URL gives an empty path, which is rejected below.
		path, _ = fileurl.ToPath(path)
	}
	if !filepath.IsAbs(path) {
		panic(n.vm.NewError("TypeError", "ERR_INVALID_ARG_VALUE",
			"The argument 'filename' must be a file URL object, file URL string, or absolute path string. Received '%s'", n.vm.Describe(argument)))
	}
	if os.IsPathSeparator(path[len(path)-1]) {
		path += "noop.js"
	}
	return path
}

// createRequire is module.createRequire(filename).
func (n *nodeModule) createRequire(call goja.FunctionCall) goja.Value {
	return n.commonJS.newRequire(n.commonJS.newUncachedModule(n.readFilenameArgument(call.Argument(0))))
}

// findPath is Module._findPath(request, paths), which returns false if it finds no file.
func (n *nodeModule) findPath(call goja.FunctionCall) goja.Value {
	request := resolve.Request{
		Specifier: call.Argument(0).String(), Require: true,
		Conditions: n.resolver.requireConditions, Extensions: n.commonJS.listExtensionsIfExtended(),
	}
	dirs := []goja.Value{n.vm.ToValue(n.environment.workingDir())}
	if !ecma.IsNullish(call.Argument(1)) {
		dirs = n.vm.CollectIterable(call.Argument(1))
	}
	for _, dir := range dirs {
		request.Dir = n.environment.toAbsolute(dir.String())
		if found, err := n.resolver.files.Resolve(request); err == nil {
			return n.vm.ToValue(found.Path)
		}
	}
	return n.vm.ToValue(false)
}

// findPackageJSON is module.findPackageJSON(specifier, base).
func (n *nodeModule) findPackageJSON(call goja.FunctionCall) goja.Value {
	specifier := n.vm.Describe(call.Argument(0))
	base := n.environment.toAbsolute(placeholderFile)
	if !goja.IsUndefined(call.Argument(1)) {
		base = n.readFilenameArgument(call.Argument(1))
	}
	var dirs []string
	if url, ok := resolveURLLikeSpecifier(specifier, fileurl.FromPath(base)); ok {
		dirs = slices.Collect(vfs.Ancestors(filepath.Clean(parseLocation(url).path)))
	} else {
		name, _ := resolve.SplitPackage(specifier)
		for _, dir := range n.resolver.files.LookupPaths(filepath.Dir(base)) {
			dirs = append(dirs, filepath.Join(dir, name))
		}
	}
	for _, dir := range dirs {
		if path, err := n.environment.FS.Realpath(filepath.Join(dir, "package.json")); err == nil {
			return n.vm.ToValue(path)
		}
	}
	return nil
}
