package jsvalue

import (
	"iter"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// ArrayFrom is Array.from.
func (r *Realm) ArrayFrom(value goja.Value) []goja.Value {
	if ecma.IsNullish(value) || goja.IsString(value) || ecma.IsIterable(value) {
		return r.CollectIterable(value)
	}
	return ecma.ListElements(value)
}

// GetIterator returns the iterator of iterable.
func (r *Realm) GetIterator(iterable *goja.Object) goja.Value {
	return r.Call(iterable.GetSymbol(goja.SymIterator), iterable)
}

// StepIterator returns the next value of iterator, or nil if it is done.
func (r *Realm) StepIterator(iterator goja.Value) goja.Value {
	if step := r.Invoke(iterator, "next"); !ecma.Get(step, "done").ToBoolean() {
		return ecma.Get(step, "value")
	}
	return nil
}

// IterateRemaining yields the remaining values of iterator.
func (r *Realm) IterateRemaining(iterator goja.Value) iter.Seq[goja.Value] {
	return func(yield func(goja.Value) bool) {
		for value := r.StepIterator(iterator); value != nil && yield(value); {
			value = r.StepIterator(iterator)
		}
	}
}
