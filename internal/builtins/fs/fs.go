// Package fs implements node:fs and node:fs/promises on the realm's [vfs.FS].
//
// Each [operation] is written once, in three stages: a [request] parses the arguments, a [task] performs the system calls, and an
// [outcome] creates the result. The callback and promise forms run the task on another goroutine. Streams, FileHandle, Dir, cp and the
// watchers are JavaScript on top of these operations.
package fs

import (
	"embed"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("cloche:node/fs", scriptFiles, "js")

// operation is a function of node:fs, such as "stat".
type operation struct {
	name string
	// prepare parses and validates all arguments. It must not modify the file system.
	prepare func(r request) task
}

// scriptExports lists the exports that each script implements: names for node:fs, and promiseNames for node:fs/promises.
var scriptExports = []struct{ file, names, promiseNames string }{
	{"entries.js", "Stats Dirent", ""},
	{"streams.js", "ReadStream WriteStream createReadStream createWriteStream", ""},
	{"dir.js", "Dir opendir opendirSync", "opendir"},
	{"copy.js", "cp cpSync", "cp"},
	{"watch.js", "watch watchFile unwatchFile", "watch"},
	{"promises.js", "openAsBlob mkdtempDisposableSync", "open readFile writeFile appendFile glob mkdtempDisposable"},
}

var nativesSlot = engine.NewRealmSlot[*goja.Object]()

func loadScript(h *builtins.Host, file string) goja.Value {
	return h.LoadScript(library, file, nativesSlot.GetOrCreate(h.VM, func() *goja.Object { return h.BindNatives(newNatives(h)) }))
}

// newNatives returns the synchronous and promise form of every operation, for the scripts. Patching node:fs does not affect them.
func newNatives(h *builtins.Host) map[string]builtins.Function {
	table := map[string]builtins.Function{
		"toPathString": func(_ *builtins.Host, call goja.FunctionCall) goja.Value {
			return h.ToValue(newRequest(h, call).readPath(0, "path").original)
		},
	}
	for _, op := range listOperations() {
		table[op.name] = op.callWithPromise
		table[op.name+"Sync"] = op.callSync
	}
	return table
}

func listOperations() []operation {
	return slices.Concat(listPathOperations(), listContentOperations(), listDescriptorOperations())
}

// Load returns the exports of node:fs.
func Load(h *builtins.Host) goja.Value {
	exports := h.NewObject()
	for _, op := range listOperations() {
		h.DefineMethods(exports, []builtins.Method{{Name: op.name, Call: op.callWithCallback}, {Name: op.name + "Sync", Call: op.callSync}})
	}
	h.DefineMethods(exports, []builtins.Method{
		{Name: "exists", Length: 2, Call: exists},
		{Name: "existsSync", Length: 1, Call: operation{"exists", prepareExists}.callSync},
	})
	for _, name := range []string{"realpath", "realpathSync"} {
		ecma.Define(exports.Get(name).(*goja.Object), "native", exports.Get(name))
	}
	for _, name := range []string{"exists", "read", "readv", "write", "writev"} {
		getter := h.ToValue(func(goja.FunctionCall) goja.Value {
			return ecma.Get(ecma.Get(loadScript(h, "promises.js"), "promisified"), name)
		})
		ecma.Must(exports.Get(name).(*goja.Object).DefineAccessorPropertySymbol(
			builtins.PromisifySymbol(h.VM), getter, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	for _, row := range scriptExports {
		for name := range strings.FieldsSeq(row.names) {
			h.DefineLazy(exports, name, true, func() goja.Value { return ecma.Get(loadScript(h, row.file), name) })
		}
	}
	h.DefineLazy(exports, "constants", true, func() goja.Value { return getConstants(h) })
	h.DefinePromisesGetter(exports, "fs/promises")
	return exports
}

// LoadPromises returns the exports of node:fs/promises.
func LoadPromises(h *builtins.Host) goja.Value {
	exports := h.NewObject()
	for _, op := range listPathOperations() {
		ecma.Define(exports, op.name, h.BindMethod(builtins.Method{Name: op.name, Call: op.callWithPromise}))
	}
	for _, row := range scriptExports {
		for name := range strings.FieldsSeq(row.promiseNames) {
			h.DefineLazy(exports, name, true, func() goja.Value { return ecma.Get(ecma.Get(loadScript(h, row.file), "promises"), name) })
		}
	}
	h.DefineLazy(exports, "constants", true, func() goja.Value { return getConstants(h) })
	return exports
}

func (op operation) callSync(h *builtins.Host, arguments goja.FunctionCall) goja.Value {
	r := newRequest(h, arguments)
	return r.runSync(op.prepare(r))
}

// callWithCallback implements the callback form. Only close may be called without a callback, in which case a failure is an uncaught
// exception.
func (op operation) callWithCallback(h *builtins.Host, call goja.FunctionCall) goja.Value {
	last := len(call.Arguments) - 1
	for last > 0 && goja.IsUndefined(call.Arguments[last]) {
		last--
	}
	if op.name == "close" && last < 1 {
		op.startAsync(newRequest(h, call), func(_, failure goja.Value) {
			if failure != nil {
				panic(failure)
			}
		})
		return nil
	}
	callback := errs.ValidateFunction(h.VM, call.Argument(max(last, 1)), "cb")
	call.Arguments = call.Arguments[:last]
	var transferred []goja.Value
	if op.name == "read" {
		call.Arguments = normalizeReadArguments(newRequest(h, call))
	}
	if slices.Contains([]string{"read", "readv", "write", "writev"}, op.name) {
		transferred = []goja.Value{call.Argument(1)}
	}
	op.startAsync(newRequest(h, call), func(result, failure goja.Value) {
		switch {
		case failure != nil:
			h.Call(callback, nil, failure)
		case result == nil:
			h.Call(callback, nil, goja.Null())
		default:
			h.Call(callback, nil, append([]goja.Value{goja.Null(), result}, transferred...)...)
		}
	})
	return nil
}

// callWithPromise implements the promise form, which rejects instead of throwing for an invalid argument.
func (op operation) callWithPromise(h *builtins.Host, call goja.FunctionCall) goja.Value {
	deferred := h.NewDeferred()
	settle := func(result, failure goja.Value) {
		if failure != nil {
			deferred.Reject(failure)
		} else {
			deferred.Resolve(result)
		}
	}
	if thrown := h.Catch(func() { op.startAsync(newRequest(h, call), settle) }); thrown != nil {
		deferred.Reject(thrown)
	}
	return deferred.Promise
}

// prepareExists returns a task whose result is false for an invalid path, for which other operations throw.
func prepareExists(r request) task {
	var name location
	isValid := r.Catch(func() { name = r.readPath(0, "path") }) == nil
	return func(w worker) outcome {
		found := isValid && w.Access(name.absolute, 0) == nil
		return func() goja.Value { return r.ToValue(found) }
	}
}

func exists(h *builtins.Host, arguments goja.FunctionCall) goja.Value {
	r := newRequest(h, arguments)
	callback := errs.ValidateFunction(h.VM, r.Argument(1), "cb")
	r.runAsync(prepareExists(r), func(found, _ goja.Value) { h.Call(callback, nil, found) })
	return nil
}
