package loader

import (
	"encoding/json"
	"errors"
	"path/filepath"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// commonJS is Node's Module class. Each step of require calls the next through
// the properties of the class, because packages patch them:
//
//	require > Module.prototype.require > Module._load > Module._resolveFilename
//	> Module.prototype.load > Module._extensions[ext] > Module.prototype._compile
type commonJS struct {
	vm          *engine.VM
	host        *records.Host
	environment *Environment
	resolver    *resolver
	hooks       *HookChain
	compiler    *compiler
	registry    *Registry
	factory     *factory
	linker      *linker
	instances   *Instances
	events      *Events
	cache       *requireCache

	// class and prototype are nil until createClassOnce is called, so a program of ES modules does not create them.
	class, prototype *goja.Object
	// mainModule is require.main, or nil for undefined.
	mainModule goja.Value
	// resolveOnly is true during require.resolve.
	resolveOnly bool
	// lastFilename and lastResolved are the latest resolution. Module._resolveFilename
	// returns only the filename, and Module._load also needs the format.
	lastFilename string
	lastResolved Resolved
}

var defaultExtensions = []string{".js", ".json", ".node"}

// createClassOnce creates the Module class, unless it exists.
func (c *commonJS) createClassOnce() {
	if c.class != nil {
		return
	}
	vm := c.vm
	c.class = vm.ToValue(func(call goja.ConstructorCall) *goja.Object {
		return c.initializeModule(call.This, toOptionalString(call.Argument(0)), call.Argument(1))
	}).(*goja.Object)
	vm.SetFunctionName(c.class, "Module")
	c.prototype = c.class.Get("prototype").(*goja.Object)

	extensions := vm.CreateObject(nil)
	for _, extension := range defaultExtensions {
		vm.DefineMethod(extensions, extension, 2, c.loadExtension)
	}
	ecma.Define(c.class, "_extensions", extensions)
	c.cache.attachToClass(c.class)
	vm.DefineMethod(c.class, "_load", 3, c.loadRequest)
	vm.DefineMethod(c.class, "_resolveFilename", 4, c.resolveFilename)
	vm.DefineMethod(c.prototype, "load", 1, c.loadModule)
	vm.DefineMethod(c.prototype, "_compile", 3, c.compileModule)
	vm.DefineMethod(c.prototype, "require", 1, func(call goja.FunctionCall) goja.Value {
		id := call.Argument(0)
		if !goja.IsString(id) || id.String() == "" {
			panic(vm.NewError("TypeError", "ERR_INVALID_ARG_TYPE", `The "id" argument must be a non-empty string. Received %s`, vm.Describe(id)))
		}
		return vm.Invoke(c.class, "_load", id, call.This, vm.ToValue(false))
	})
}

// toOptionalString converts value to a string, and null and undefined to "".
func toOptionalString(value goja.Value) string {
	if ecma.IsNullish(value) {
		return ""
	}
	return value.String()
}

func (c *commonJS) throwIfError(err error) {
	if err != nil {
		panic(c.host.ToException(err))
	}
}

// initializeModule is the constructor of the Module class. It returns module.
func (c *commonJS) initializeModule(module *goja.Object, id string, parent goja.Value) *goja.Object {
	vm := c.vm
	ecma.Define(module, "id", vm.ToValue(id))
	ecma.Define(module, "path", vm.ToValue(filepath.Dir(id)))
	ecma.Define(module, "exports", vm.NewObject())
	ecma.Define(module, "filename", goja.Null())
	ecma.Define(module, "loaded", vm.ToValue(false))
	ecma.Define(module, "children", vm.NewArray())
	ecma.DefineHidden(module, "parent", parent)
	if children, ok := ecma.Get(parent, "children").(*goja.Object); ok {
		ecma.Define(children, ecma.Get(children, "length").String(), module)
	}
	return module
}

func (c *commonJS) setFilename(module *goja.Object, filename string) {
	ecma.Define(module, "filename", c.vm.ToValue(filename))
	c.vm.DefineLazy(module, "paths", true, func() goja.Value {
		return ecma.NewArray(c.vm.Runtime, c.resolver.files.LookupPaths(filepath.Dir(filename)))
	})
}

// newUncachedModule creates a module object that is not in require.cache, for the code at filename to require from.
func (c *commonJS) newUncachedModule(filename string) *goja.Object {
	c.createClassOnce()
	module := c.initializeModule(c.vm.CreateObject(c.prototype), filename, goja.Undefined())
	if filename != "" {
		c.setFilename(module, filename)
	}
	return module
}

// findEntry returns the entry of a module object, or nil.
func (c *commonJS) findEntry(module goja.Value) *Entry {
	entry, err := c.linker.findScriptEntry(toOptionalString(ecma.Get(module, "filename")))
	c.throwIfError(err)
	return entry
}

// requireFrom is require(specifier) in the file at parentPath.
func (c *commonJS) requireFrom(specifier, parentPath string) goja.Value {
	return c.callRequire(c.newUncachedModule(parentPath), c.vm.ToValue(specifier))
}

// callRequire calls module.require(id). If that throws, the caller is added to the error's import chain.
func (c *commonJS) callRequire(module *goja.Object, id goja.Value) (exports goja.Value) {
	thrown := c.vm.Catch(func() { exports = c.vm.Invoke(module, "require", id) })
	if thrown != nil {
		panic(c.host.RethrowAtCaller(thrown))
	}
	return exports
}

// loadRequest is Module._load(request, parent, isMain).
func (c *commonJS) loadRequest(call goja.FunctionCall) goja.Value {
	parent := call.Argument(1)
	filename := c.vm.Invoke(c.class, "_resolveFilename", call.Argument(0), parent, call.Argument(2)).String()
	resolved := c.lastResolved
	if c.lastFilename != filename {
		resolved = Resolved{URL: filenameToURL(filename)}
	}
	entry := c.registry.getPinnedOrCreate(resolved.URL, "")
	c.findEntry(parent).addImport(entry)
	if entry.detachedModule != nil {
		return ecma.Get(entry.detachedModule, "exports")
	}
	if entry.Path == "" {
		c.throwIfError(c.factory.loadEntry(entry, c.newLoadContext(resolved.Format)))
	}
	if entry.isHostDefined() {
		return c.instances.notifyReady(entry, c.instances.requireHostExports(entry), RouteRequire)
	}
	entry.formatHint = resolved.Format
	return c.instances.notifyReady(entry, c.requireEntry(entry, parent), RouteRequire)
}

func (c *commonJS) newLoadContext(format Format) LoadContext {
	return LoadContext{Format: format, Conditions: c.resolver.requireConditions, Require: true}
}

// requireEntry returns the exports of entry from require.cache, and evaluates it first if it is not there.
// parent is the requiring module object, or nil for an import.
func (c *commonJS) requireEntry(entry *Entry, parent goja.Value) goja.Value {
	c.createClassOnce()
	if entry.module != nil && entry.module.Status() != records.Evaluated {
		return c.requireESModule(entry)
	}
	if cached := c.cache.findModule(entry); cached != nil {
		return ecma.Get(cached, "exports")
	}
	if parent == nil {
		parent = c.getImportParent(entry)
	}
	filename := entry.filename()
	module := c.initializeModule(c.vm.CreateObject(c.prototype), filename, parent)
	if entry == c.registry.Main() {
		c.mainModule = module
		ecma.Define(module, "id", c.vm.ToValue("."))
		ecma.DefineHidden(module, "parent", goja.Null())
	}
	c.cache.setModule(entry, module)
	thrown := c.vm.Catch(func() { c.vm.Invoke(module, "load", c.vm.ToValue(filename)) })
	if thrown != nil {
		c.cache.removeModule(entry)
		panic(thrown)
	}
	return ecma.Get(module, "exports")
}

// loadModule is Module.prototype.load(filename).
func (c *commonJS) loadModule(call goja.FunctionCall) goja.Value {
	module := call.This.ToObject(c.vm.Runtime)
	filename := call.Argument(0)
	c.setFilename(module, filename.String())
	handlers := ecma.Get(c.class, "_extensions")
	c.vm.Invoke(handlers, findRegisteredExtension(handlers, filepath.Base(filename.String())), module, filename)
	ecma.Define(module, "loaded", c.vm.ToValue(true))
	return nil
}

// findRegisteredExtension returns the longest extension of baseName that has a handler, so ".test.js" can differ from ".js".
func findRegisteredExtension(handlers goja.Value, baseName string) string {
	extension := ".js"
	for i := len(baseName) - 1; i > 0; i-- {
		if baseName[i] == '.' && ecma.IsCallable(ecma.Get(handlers, baseName[i:])) {
			extension = baseName[i:]
		}
	}
	return extension
}

// loadExtension is every default handler in Module._extensions.
func (c *commonJS) loadExtension(call goja.FunctionCall) goja.Value {
	module := call.Argument(0).ToObject(c.vm.Runtime)
	filename := call.Argument(1)
	entry := c.registry.getOrCreate(filenameToURL(filename.String()), "")
	if entry.module != nil {
		ecma.Must(module.Set("exports", c.requireESModule(entry)))
		return nil
	}
	loaded := c.takeLoaded(entry)
	switch format := loaded.Format; {
	case format == FormatJSON:
		entry.Format = FormatJSON
		ecma.Must(module.Set("exports", c.events.timeEvaluation(entry, func() goja.Value { return c.parseJSON(entry, loaded.Source) })))
	case format == FormatHost:
		entry.Format = FormatHost
		entry.loaded = loaded
		ecma.Must(module.Set("exports", c.instances.requireHostExports(entry)))
	case format.isCode():
		c.vm.Invoke(module, "_compile", c.vm.ToValue(loaded.Source), filename, c.vm.ToValue(string(format)))
	default:
		c.throwIfError(newUnsupportedFormatError(entry, format))
	}
	return nil
}

// takeLoaded returns and clears the source that an import has loaded for entry. If there is none, it runs the load hooks.
func (c *commonJS) takeLoaded(entry *Entry) *Loaded {
	if loaded := entry.loaded; loaded != nil {
		entry.loaded = nil
		return loaded
	}
	loaded, err := c.hooks.loadURL(entry.URL, c.newLoadContext(entry.formatHint))
	c.throwIfError(err)
	return &loaded
}

// parseJSON returns the value of a JSON module. It throws a SyntaxError that has the position of the error.
func (c *commonJS) parseJSON(entry *Entry, source string) (value goja.Value) {
	text := compile.DecodeSource(source)
	thrown := c.vm.Catch(func() { value = c.vm.Invoke(c.vm.Intrinsic("JSON"), "parse", c.vm.ToValue(text)) })
	if thrown != nil {
		failure := records.NewFailure("SyntaxError", "", "%s: %s", entry.filename(), ecma.Get(thrown, "message"))
		failure.Phase = records.PhaseParse
		failure.Fault = records.FaultModule
		failure.Position = locateJSONError(entry.filename(), text)
		c.throwIfError(c.host.ToError(failure))
	}
	return value
}

// locateJSONError parses text again with encoding/json, because goja's error has no offset.
func locateJSONError(filename, text string) engine.Position {
	offset := 0
	err := json.Unmarshal([]byte(text), new(any))
	if syntaxError, ok := errors.AsType[*json.SyntaxError](err); ok {
		offset = int(syntaxError.Offset) - 1
	}
	return (&engine.Source{Name: filename, Text: text}).PositionAt(offset)
}

// compileModule is Module.prototype._compile(source, filename, format).
func (c *commonJS) compileModule(call goja.FunctionCall) goja.Value {
	module := call.This.ToObject(c.vm.Runtime)
	filename := toOptionalString(call.Argument(1))
	entry := &Entry{URL: filename}
	if filepath.IsAbs(filename) || hasScheme(filename) {
		entry = c.registry.getOrCreate(filenameToURL(filename), "")
	}
	compiled, err := c.compiler.compileEntry(entry, call.Argument(0).String(), Format(toOptionalString(call.Argument(2))))
	c.throwIfError(err)
	if entry.compiled != compiled {
		c.factory.setCompiled(entry, compiled)
	}
	if compiled.Goal == compile.Module {
		ecma.Must(module.Set("exports", c.requireESModule(entry)))
		return nil
	}
	exports := ecma.Get(module, "exports")
	wrapper := c.vm.Run(compiled.Program)
	entry.scope = c.vm.Scopes.Enclose(wrapper, entry)
	return c.events.timeEvaluation(entry, func() goja.Value {
		return c.vm.Call(wrapper, exports, exports, c.newRequire(module), module, c.vm.ToValue(filename), c.vm.ToValue(filepath.Dir(filename)))
	})
}

// requireESModule evaluates an ES module synchronously, and returns the value of require for it.
func (c *commonJS) requireESModule(entry *Entry) goja.Value {
	module := c.factory.getOwnRecord(entry)
	c.throwIfError(module.Require(c.linker.linkRequest))
	if entry.assignsExports() {
		return ecma.Get(c.getModuleVariable(entry), "exports")
	}
	return module.RequireValue()
}
