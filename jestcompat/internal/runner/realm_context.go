package runner

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/realms"
)

// realmContext is the realm and the configuration that every part of a session reads. The parts embed a copy.
type realmContext struct {
	host    *builtins.Host
	dialect dialect.Dialect
	rules   *dialectRules
	// settings belongs to the session. Only the testAPI changes it.
	settings *config.Run
}

// newError returns a JavaScript Error with message.
func (c *realmContext) newError(message string) goja.Value {
	return c.host.NewError("Error", "", "%s", message)
}

// throwError throws a JavaScript Error with a formatted message.
func (c *realmContext) throwError(format string, arguments ...any) {
	panic(c.host.NewError("Error", "", format, arguments...))
}

// captureCallSite returns an Error that records the current call stack. Its frames are computed only if a failure needs them.
func (c *realmContext) captureCallSite() *goja.Object {
	return c.host.Construct(c.host.Intrinsic("Error"))
}

// newLazyObject returns an object with the properties in names. It calls create for each on its first read.
func (c *realmContext) newLazyObject(names []string, create func(name string) goja.Value) *goja.Object {
	table := make(map[string]bool, len(names))
	for _, name := range names {
		table[name] = true
	}
	return ecma.NewLazyObject(c.host.Runtime, table, func(name string, _ bool) goja.Value { return create(name) })
}

// mergeObjects returns a new object with the enumerable properties of sources. It ignores a source that is not an object.
func (c *realmContext) mergeObjects(sources ...goja.Value) *goja.Object {
	target := c.host.NewObject()
	for _, source := range sources {
		if object, ok := source.(*goja.Object); ok {
			for _, key := range object.Keys() {
				ecma.Define(target, key, object.Get(key))
			}
		}
	}
	return target
}

// toList returns the elements of an array, and any other value as a list of one.
func (c *realmContext) toList(value goja.Value) []goja.Value {
	if ecma.IsArray(value) {
		return c.host.CollectIterable(value)
	}
	return []goja.Value{value}
}

// getProvidedValue implements Vitest's inject. It returns undefined if nothing was provided under name.
func (c *realmContext) getProvidedValue(name string) goja.Value {
	value, isProvided := c.settings.Provided[name]
	if !isProvided {
		return goja.Undefined()
	}
	return realms.CopyJSONValue(c.host, value)
}
