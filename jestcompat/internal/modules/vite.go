package modules

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loader"
)

// This file implements import.meta.env and the define setting of Vite.

// installVite adds env and glob to the import.meta of inlined files, and assigns the constants of define as globals.
func (r *Registry) installVite() {
	vm := r.host.VM
	env := sync.OnceValue(func() goja.Value {
		return vm.NewDynamicObject(&metaEnv{vm, ecma.Get(r.host.Require("process"), "env").(*goja.Object)})
	})
	r.loader.OnImportMeta(func(meta *goja.Object, entry *loader.Entry) {
		if r.project.isInlined(entry.Path) {
			vm.DefineLazy(meta, "env", true, env)
			vm.DefineLazy(meta, "glob", false, func() goja.Value { return r.createMetaGlob(entry.Path) })
		}
	})
	for _, name := range slices.Sorted(maps.Keys(r.project.Modules.Define)) {
		value, err := vm.RunScript(name, "("+r.project.Modules.Define[name]+")")
		ecma.Must(err)
		object := vm.GlobalObject()
		path := strings.Split(strings.Replace(name, "import.meta.env.", "process.env.", 1), ".")
		for _, key := range path[:len(path)-1] {
			if ecma.IsNullish(object.Get(key)) {
				ecma.Define(object, key, vm.NewObject())
			}
			object = object.Get(key).ToObject(vm.Runtime)
		}
		ecma.Must(object.Set(path[len(path)-1], value))
	}
}

// metaEnv is import.meta.env: a view of process.env with defaults for Vite's variables, some of which are booleans.
type metaEnv struct {
	vm  *engine.VM
	env *goja.Object
}

var viteVariables = map[string]any{"BASE_URL": "/", "MODE": "test", "DEV": true, "PROD": false, "SSR": true}

func (m *metaEnv) Get(name string) goja.Value {
	value := m.env.Get(name)
	defaultValue, isViteVariable := viteVariables[name]
	if isViteVariable && ecma.IsNullish(value) {
		return m.vm.ToValue(defaultValue)
	}
	if _, isBoolean := defaultValue.(bool); isBoolean {
		return m.vm.ToValue(value.ToBoolean())
	}
	return value
}

func (m *metaEnv) Set(name string, value goja.Value) bool {
	if _, isBoolean := viteVariables[name].(bool); isBoolean && !value.ToBoolean() {
		value = m.vm.ToValue("")
	}
	return m.env.Set(name, value) == nil
}

func (m *metaEnv) Has(name string) bool    { return !ecma.IsNullish(m.Get(name)) }
func (m *metaEnv) Delete(name string) bool { return m.env.Delete(name) == nil }

func (m *metaEnv) Keys() []string {
	keys := slices.AppendSeq(m.env.Keys(), maps.Keys(viteVariables))
	slices.Sort(keys)
	return slices.Compact(keys)
}
