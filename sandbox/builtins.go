package sandbox

import (
	"slices"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/node"
	"github.com/cloche/cloche/internal/builtins/web"
	"github.com/cloche/cloche/internal/engine"
)

// builtinCatalog holds the built-in modules and globals that every realm has. It is immutable.
type builtinCatalog struct {
	globals *engine.Patch
	byName  map[string]builtins.Module
}

var getBuiltinCatalog = sync.OnceValue(func() builtinCatalog {
	nodeModule := builtins.Module{Name: "module", Load: func(host *builtins.Host) goja.Value { return realmSlot.Get(host.VM).loader.NewNodeModule() }}
	modules := slices.Concat(node.Modules(), web.Modules(), []builtins.Module{nodeModule})
	catalog := builtinCatalog{globals: builtins.NewGlobalsPatch(modules), byName: map[string]builtins.Module{}}
	for _, module := range modules {
		load := module.Load
		module.Load = func(host *builtins.Host) goja.Value {
			exports := load(host)
			realmSlot.Get(host.VM).extenders.extendExports(module.Name, exports)
			return exports
		}
		catalog.byName[module.Name] = module
	}
	return catalog
})

// builtinExtenders holds the functions that modify built-in modules as a realm loads them. The zero value has none.
type builtinExtenders struct {
	byName map[string][]func(exports *goja.Object)
}

func (e *builtinExtenders) addExtender(name string, extend func(exports *goja.Object)) {
	if e.byName == nil {
		e.byName = map[string][]func(*goja.Object){}
	}
	e.byName[name] = append(e.byName[name], extend)
}

func (e *builtinExtenders) extendExports(name string, exports goja.Value) {
	for _, extend := range e.byName[name] {
		extend(exports.(*goja.Object))
	}
}
