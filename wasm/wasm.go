// Package wasm adds WebAssembly to a realm, using wazero: the WebAssembly global, and
// .wasm files as modules, both for their exports and for `import source`.
//
//	realm, err := sandbox.New(sandbox.Options{Extensions: []sandbox.Extension{wasm.Extension}})
//
// Nothing is initialized until JavaScript code first uses WebAssembly. An abort interrupts WebAssembly
// code as it does JavaScript code, and the interrupted instance cannot be called again.
package wasm

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/extension"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/sandbox"
)

//go:embed wasm.js
var scriptFiles embed.FS

var library = engine.NewLibrary("cloche:wasm", scriptFiles)

// maxPages is one page less than 4 GiB, because wazero reports a memory's size in bytes as a uint32.
const maxPages = 1<<16 - 1

const features = api.CoreFeaturesV2 | experimental.CoreFeaturesTailCall | experimental.CoreFeaturesExtendedConst

// Extension is the [sandbox.Extension] that adds WebAssembly to realm, and to the realms that JavaScript code creates from it.
func Extension(realm *sandbox.Realm) error {
	s := &store{host: extension.For(realm).Host(), realm: realm}
	s.host.DefineLazy(s.host.GlobalObject(), "WebAssembly", false, func() goja.Value { return s.getScriptExport("WebAssembly") })
	extension.For(realm).Loader().AddTranslator(loader.FormatWasm, s.translateToModule)
	realm.ExtendChildren(Extension)
	return nil
}

// store holds the WebAssembly state of one realm, and implements the native functions of wasm.js.
type store struct {
	host  *builtins.Host
	realm *sandbox.Realm
	// runtime is nil until [store.getRuntime] creates it.
	runtime wazero.Runtime
	// externrefs holds each value that has been converted to an externref. The externref is its index plus one.
	externrefs        []goja.Value
	externrefByObject map[*goja.Object]uint64
	// scriptExports is nil until wasm.js is loaded.
	scriptExports goja.Value
}

// getScriptExport returns an export of wasm.js, which it loads on first use.
func (s *store) getScriptExport(name string) goja.Value {
	if s.scriptExports == nil {
		toFunction := func(native ecma.Native) builtins.Function {
			return func(_ *builtins.Host, call goja.FunctionCall) goja.Value { return native(call) }
		}
		s.scriptExports = s.host.LoadScript(library, "wasm.js", s.host.BindNatives(map[string]builtins.Function{
			"compile": toFunction(s.compileModule), "listImports": toFunction(s.listImports), "listExports": toFunction(s.listExports),
			"listCustomSections": toFunction(s.listCustomSections), "instantiate": toFunction(s.instantiateModule),
			"initMemory": toFunction(s.initMemory), "getBuffer": toFunction(s.getBuffer), "growMemory": toFunction(s.growMemory),
			"initGlobal": toFunction(s.initGlobal), "getGlobal": toFunction(s.getGlobal), "setGlobal": toFunction(s.setGlobal),
			"initTable": toFunction(s.initTable), "getTableOperations": toFunction(s.getTableOperations),
		}))
	}
	return ecma.Get(s.scriptExports, name)
}

func (s *store) getRuntime() wazero.Runtime {
	if s.runtime == nil {
		ctx := context.Background()
		s.runtime = wazero.NewRuntimeWithConfig(ctx, wazero.NewRuntimeConfig().WithCoreFeatures(features).WithCloseOnContextDone(true).WithMemoryLimitPages(maxPages))
		s.realm.OnClose(func() { s.runtime.Close(ctx) })
	}
	return s.runtime
}

// throwError throws an instance of class, which is "CompileError", "LinkError" or "RuntimeError".
func (s *store) throwError(class, format string, arguments ...any) {
	panic(s.host.Construct(s.getScriptExport(class), s.host.ToValue(fmt.Sprintf(format, arguments...))))
}

// translateToModule compiles the .wasm file content. It returns the WebAssembly.Module as source,
// and as text an ES module that imports its dependencies, instantiates it and re-exports its exports.
//
// https://webassembly.github.io/esm-integration/js-api/
func (s *store) translateToModule(url, content string) (text string, source goja.Value) {
	source = s.host.Construct(s.getScriptExport("Module"), s.host.NewUint8Array([]byte(content)))
	compiled := moduleSlot.Get(source)
	quote := func(name string) []byte {
		quoted, err := json.Marshal(name)
		ecma.Must(err)
		return quoted
	}
	var head, imports, exports strings.Builder
	for i, entry := range compiled.imports {
		fmt.Fprintf(&head, "import { %s as i%d } from %s;\n", quote(entry.name), i, quote(entry.module))
		fmt.Fprintf(&imports, "(imports[%s] ??= { __proto__: null })[%s] = i%d;\n", quote(entry.module), quote(entry.name), i)
	}
	for i, entry := range compiled.exports {
		value := fmt.Sprintf("instance.exports[%s]", quote(entry.name))
		if entry.kind == api.ExternTypeGlobal {
			value += ".value"
		}
		fmt.Fprintf(&exports, "const e%d = %s;\nexport { e%d as %s };\n", i, value, i, quote(entry.name))
	}
	return fmt.Sprintf("import source compiled from %s;\n%sconst imports = { __proto__: null };\n%s"+
		"const instance = new WebAssembly.Instance(compiled, imports);\n%s", quote(url), &head, &imports, &exports), source
}
