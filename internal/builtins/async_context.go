package builtins

import (
	"maps"

	"github.com/cloche/cloche/internal/engine"
)

// asyncValues is a VM's async context: an immutable map in which each AsyncLocalStorage is a key. It is held by pointer, so that
// contexts are comparable.
type asyncValues struct{ values map[any]any }

// WithAsyncValue returns a copy of the current async context in which key maps to value. Pass the result to [engine.AsyncContext.Run]. As with
// [context.WithValue], use a key of an unexported type.
func WithAsyncValue(vm *engine.VM, key, value any) any {
	next := &asyncValues{map[any]any{}}
	if current, ok := vm.AsyncContext.Current().(*asyncValues); ok {
		maps.Copy(next.values, current.values)
	}
	next.values[key] = value
	return next
}

// AsyncValue returns the value of key in the current async context, or nil.
func AsyncValue(vm *engine.VM, key any) any {
	if current, ok := vm.AsyncContext.Current().(*asyncValues); ok {
		return current.values[key]
	}
	return nil
}
