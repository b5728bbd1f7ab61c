package expect

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// PublishGlobals exposes the matchers and the state under the global symbols that Jest and Vitest use. A test that imports
// the expect package extends the global expect through them, and libraries read its state.
func (e *Expect) PublishGlobals() {
	defineLazy := func(key string, create func() goja.Value) {
		get := e.ToValue(func(goja.FunctionCall) goja.Value { return e.getOrCreateExport(key, create) })
		ecma.Must(e.GlobalObject().DefineAccessorPropertySymbol(e.SymbolFor(key), get, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	if e.IsVitest() {
		defineLazy("expect-global", e.Function)
		return
	}
	defineLazy("$$jest-matchers-object", func() goja.Value {
		return e.NewRecord(
			"state", e.Invoke(e.Function(), "getState"),
			"matchers", e.NewDynamicObject(&sharedMatchers{e, map[string]goja.Value{}}),
			"customEqualityTesters", e.NewDynamicArray(sharedTesters{e}),
		)
	})
}

// sharedMatchers exposes the custom matchers as a [goja.DynamicObject].
type sharedMatchers struct {
	expect *Expect
	// internal holds the expect package's own copies of the built-in matchers, which must not replace cloche's.
	internal map[string]goja.Value
}

func (m *sharedMatchers) Get(name string) goja.Value {
	if matcher := m.expect.customMatchers[name]; matcher != nil {
		return matcher.function
	}
	return m.internal[name]
}

func (m *sharedMatchers) Set(name string, function goja.Value) bool {
	e := m.expect
	if flag := function.ToObject(e.Runtime).GetSymbol(e.SymbolFor("$$jest-internal-matcher")); flag != nil && flag.ToBoolean() {
		m.internal[name] = function
	} else {
		e.addCustomMatchers(e.Function().(*goja.Object), e.NewRecord(name, function))
	}
	return true
}

func (m *sharedMatchers) Has(name string) bool { return m.Get(name) != nil }

func (m *sharedMatchers) Delete(name string) bool {
	delete(m.expect.customMatchers, name)
	return true
}

func (m *sharedMatchers) Keys() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(m.internal)), maps.Keys(m.expect.customMatchers)))))
}

// sharedTesters exposes the equality testers as an append-only [goja.DynamicArray].
type sharedTesters struct{ expect *Expect }

func (t sharedTesters) Len() int               { return len(t.expect.Testers) }
func (t sharedTesters) SetLen(length int) bool { return length == t.Len() }

func (t sharedTesters) Get(index int) goja.Value {
	if index < 0 || index >= t.Len() {
		return nil
	}
	return t.expect.Testers[index]
}

func (t sharedTesters) Set(index int, tester goja.Value) bool {
	if index != t.Len() {
		return false
	}
	t.expect.Testers = append(t.expect.Testers, tester)
	return true
}
