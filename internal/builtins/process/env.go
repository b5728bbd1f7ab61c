package process

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/engine"
)

// environment implements process.env as a [goja.DynamicObject]. It copies the host's map on the first write.
type environment struct {
	vm     *engine.VM
	values map[string]string
	// order lists the names in insertion order. It is nil until values has been copied.
	order []string
}

func (e *environment) Get(name string) goja.Value {
	if value, ok := e.values[name]; ok {
		return e.vm.ToValue(value)
	}
	return nil
}

func (e *environment) Has(name string) bool {
	_, ok := e.values[name]
	return ok
}

func (e *environment) Keys() []string {
	if e.order != nil {
		return slices.Clone(e.order)
	}
	return slices.Sorted(maps.Keys(e.values))
}

func (e *environment) copyOnWrite() {
	if e.order == nil {
		shared := e.values
		e.order = append([]string{}, e.Keys()...)
		e.values = make(map[string]string, len(shared))
		maps.Copy(e.values, shared)
	}
}

func (e *environment) Set(name string, value goja.Value) bool {
	text := cmp.Or(value, goja.Undefined()).ToString().String()
	e.copyOnWrite()
	if !e.Has(name) {
		e.order = append(e.order, name)
	}
	e.values[name] = text
	return true
}

func (e *environment) Delete(name string) bool {
	if e.Has(name) {
		e.copyOnWrite()
		delete(e.values, name)
		e.order = slices.DeleteFunc(e.order, func(key string) bool { return key == name })
	}
	return true
}

// LookupEnv returns the current value of a variable in the realm's process.env.
func LookupEnv(h *builtins.Host, name string) (value string, ok bool) {
	value, ok = getState(h).env.values[name]
	return value, ok
}
