// Package vm implements node:vm. A context is a guest VM behind a membrane, and a vm.Module wraps a record of package vmmodules. The
// classes are JavaScript, and validate all arguments before they call Go.
package vm

import (
	"crypto/sha256"
	"embed"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
)

//go:embed js
var scriptFiles embed.FS

var library = builtins.NewLibrary("node:vm", scriptFiles, "js")

// Load returns the exports of node:vm.
func Load(h *builtins.Host) goja.Value { return h.LoadScript(library, "vm.js", h.BindNatives(natives)) }

var natives = map[string]builtins.Function{
	"createContext": createContext,
	"isContext": func(h *builtins.Host, call goja.FunctionCall) goja.Value {
		return h.ToValue(scopeSlot.Get(call.Argument(0)) != nil)
	},
	"hashSource":            hashSource,
	"importWithRealmLoader": importWithRealmLoader,

	"compileScript":   compileScript,
	"runScript":       runScript,
	"compileFunction": compileFunction,

	"newSourceTextModule": newSourceTextModule,
	"newSyntheticModule":  newSyntheticModule,
	"getStatus":           newModuleMethod((*module).getStatus),
	"getNamespace":        newModuleMethod((*module).getNamespace),
	"getError":            newModuleMethod((*module).getError),
	"hasTopLevelAwait":    newModuleMethod((*module).hasTopLevelAwait),
	"hasAsyncGraph":       newModuleMethod((*module).hasAsyncGraph),
	"instantiate":         newModuleMethod((*module).instantiate),
	"linkRequests":        newModuleMethod((*module).linkRequests),
	"setExport":           newModuleMethod((*module).setExport),
	"listModuleRequests":  listModuleRequests,
	"load":                loadModule,
	"evaluate":            evaluateModule,
}

// hashSource returns the cached data of a script. goja cannot serialize compiled code, so the data is only a hash that detects a
// different source.
func hashSource(h *builtins.Host, call goja.FunctionCall) goja.Value {
	sum := sha256.Sum256([]byte(call.Argument(0).String()))
	return h.NewUint8Array(sum[:])
}

func getString(options goja.Value, name string) string { return ecma.Get(options, name).String() }
func getInt(options goja.Value, name string) int       { return int(ecma.Get(options, name).ToInteger()) }
