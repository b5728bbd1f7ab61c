package wasm

import (
	"bytes"
	"context"
	"strconv"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"

	"github.com/cloche/cloche/internal/ecma"
)

// module is the internal state of a WebAssembly.Module.
type module struct {
	moduleOutline
	compiled wazero.CompiledModule
}

var moduleSlot ecma.Slot[module]

// compileModule implements native.compile(module, bytes). If module is undefined, it only returns whether bytes are valid.
func (s *store) compileModule(call goja.FunctionCall) goja.Value {
	code, ok := ecma.GetBytes(call.Argument(1))
	if !ok {
		panic(s.host.NewTypeError("WebAssembly: the argument must be a buffer source"))
	}
	outline, rewritten, err := rewriteImports(code)
	var compiled wazero.CompiledModule
	if err == nil {
		compiled, err = s.getRuntime().CompileModule(context.Background(), rewritten)
	}
	object, hasModule := call.Argument(0).(*goja.Object)
	switch {
	case !hasModule:
		return s.host.ToValue(err == nil)
	case err != nil:
		s.throwError("CompileError", "WebAssembly.Module(): %s", err)
	}
	moduleSlot.Set(object, &module{outline, compiled})
	return nil
}

// getInternalState returns the state in slot of value, and throws a TypeError unless value is an instance of class.
func getInternalState[T any](s *store, slot *ecma.Slot[T], value goja.Value, class string) *T {
	state := slot.Get(value)
	if state == nil {
		panic(s.host.NewTypeError("The value must be a WebAssembly.%s", class))
	}
	return state
}

var kindNames = []string{api.ExternTypeFunc: "function", api.ExternTypeTable: "table", api.ExternTypeMemory: "memory", api.ExternTypeGlobal: "global"}

func (s *store) listImports(call goja.FunctionCall) goja.Value {
	var list []*goja.Object
	for _, e := range getInternalState(s, &moduleSlot, call.Argument(0), "Module").imports {
		list = append(list, s.host.NewRecord("module", e.module, "name", e.name, "kind", kindNames[e.kind]))
	}
	return ecma.NewArray(s.host.Runtime, list)
}

func (s *store) listExports(call goja.FunctionCall) goja.Value {
	var list []*goja.Object
	for _, e := range getInternalState(s, &moduleSlot, call.Argument(0), "Module").exports {
		list = append(list, s.host.NewRecord("name", e.name, "kind", kindNames[e.kind]))
	}
	return ecma.NewArray(s.host.Runtime, list)
}

func (s *store) listCustomSections(call goja.FunctionCall) goja.Value {
	var list []goja.ArrayBuffer
	for _, e := range getInternalState(s, &moduleSlot, call.Argument(0), "Module").customSections {
		if e.name == call.Argument(1).String() {
			list = append(list, s.host.NewArrayBuffer(bytes.Clone(e.data)))
		}
	}
	return ecma.NewArray(s.host.Runtime, list)
}

// instance is an instantiated module.
type instance struct {
	*store
	api.Module
	// memory is the instance's memory if it is imported or exported, and otherwise nil.
	memory *extern
}

// instantiateModule implements native.instantiate(module, importValues), and returns the exports object.
func (s *store) instantiateModule(call goja.FunctionCall) goja.Value {
	m := moduleSlot.Get(call.Argument(0))
	in := &instance{store: s}
	functions := m.compiled.ImportedFunctions()
	providers := make([]api.Module, len(m.imports))
	for i, value := range s.host.CollectIterable(call.Argument(1)) {
		expected := m.imports[i]
		throwLinkError := func(reason any) {
			s.throwError("LinkError", "WebAssembly.Instance(): Import #%d %q %q: %s", i, expected.module, expected.name, reason)
		}
		var err error
		supplied := in.resolveExtern(value, expected)
		switch {
		case expected.kind == api.ExternTypeFunc && ecma.IsCallable(value):
			providers[i], err = in.importFunction(value, functions[0])
			functions = functions[1:]
		case expected.kind == api.ExternTypeFunc:
			throwLinkError("function import requires a callable")
		case supplied == nil:
			throwLinkError("the value must be a " + kindNames[expected.kind])
		default:
			providers[i], err = s.instantiateBytes(encodeExternModule(expected.kind, encodeSection(importSection, encodeImport("0", supplied.name, expected.kind, expected.data))), supplied.owner)
		}
		if err != nil {
			throwLinkError(err)
		}
	}
	// The imports are valid, so an error here is a trap in the start function or in a segment's initialization.
	in.runCode(func(ctx context.Context) (err error) {
		in.Module, err = s.linkModule(ctx, m.compiled, providers...)
		return err
	})
	exports := s.host.CreateObject(nil)
	for _, e := range m.exports {
		ecma.Define(exports, e.name, in.createExport(e))
	}
	return exports
}

// resolveExtern returns the memory, global or table that value supplies for the import expected, or nil if it has the wrong kind.
// A primitive value is accepted for an immutable global. An imported memory becomes in.memory.
func (in *instance) resolveExtern(value goja.Value, expected sectionEntry) *extern {
	supplied := externSlot.Get(value)
	switch {
	case supplied == nil && expected.kind == api.ExternTypeGlobal && expected.data[1] == 0 && isOfType(expected.data[0], value):
		return in.createGlobal(expected.data[0], false, value)
	case supplied == nil || supplied.kind != expected.kind:
		return nil
	case supplied.kind == api.ExternTypeMemory:
		in.memory = supplied
	}
	return supplied
}

// createExport returns the JavaScript value for the export e.
func (in *instance) createExport(e sectionEntry) goja.Value {
	if e.kind == api.ExternTypeFunc {
		return in.exportFunction(e.name)
	}
	if e.kind == api.ExternTypeMemory && in.memory != nil {
		return in.memory.object
	}
	class := map[api.ExternType]string{api.ExternTypeTable: "Table", api.ExternTypeMemory: "Memory", api.ExternTypeGlobal: "Global"}[e.kind]
	exported := &extern{owner: in.Module, name: e.name, kind: e.kind}
	exported.attachTo(in.host.CreateObject(ecma.Get(in.getScriptExport(class), "prototype").(*goja.Object)))
	if e.kind == api.ExternTypeMemory {
		in.memory = exported
	}
	return exported.object
}

// linkModule instantiates compiled. The module name of each of its imports is an index into providers.
func (s *store) linkModule(ctx context.Context, compiled wazero.CompiledModule, providers ...api.Module) (api.Module, error) {
	ctx = experimental.WithImportResolver(ctx, func(name string) api.Module {
		index, _ := strconv.Atoi(name)
		return providers[index]
	})
	return s.getRuntime().InstantiateModule(ctx, compiled, wazero.NewModuleConfig().WithName("").WithStartFunctions())
}

// instantiateBytes compiles and instantiates a helper module from encode.go.
func (s *store) instantiateBytes(code []byte, providers ...api.Module) (api.Module, error) {
	compiled, err := s.getRuntime().CompileModule(context.Background(), code)
	if err != nil {
		return nil, err
	}
	return s.linkModule(context.Background(), compiled, providers...)
}
