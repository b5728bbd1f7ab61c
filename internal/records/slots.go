package records

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
)

// slots is the dynamic array through which a module's code reads its imports and publishes its exports. An index is a [compile.Slot].
type slots sourceText

func (s *slots) Len() int        { return 0 }
func (s *slots) SetLen(int) bool { return false }

func (s *slots) Get(index int) goja.Value {
	t := (*sourceText)(s)
	slot := compile.Slot(index)
	switch i := slot.Index(); slot.Kind() {
	case compile.SlotImport, compile.SlotUse:
		if binding := t.imports[i]; binding != nil {
			if value := binding.Value(); value != nil {
				return value
			}
		}
		return t.readImport(i, slot.Kind() == compile.SlotUse)
	case compile.SlotLocal:
		return t.host.checkInitialized(t.locals[i].Value(), t.compiled.Locals[i].Name)
	default:
		if i == compile.MetaIndex {
			return t.getImportMeta()
		}
		return t.options.GetCommonJSVariable(compile.CommonJSNames[i])
	}
}

func (s *slots) Set(index int, value goja.Value) bool {
	t := (*sourceText)(s)
	slot := compile.Slot(index)
	switch i := slot.Index(); {
	case slot.Kind() == compile.SlotAwait:
		t.awaitOffset = i
	case slot.Kind() == compile.SlotImport && t.options.WritableImports:
		t.writeImport(i, value)
	case slot.Kind() != compile.SlotLocal:
		panic(t.host.vm.NewTypeError("Assignment to constant variable."))
	case t.compiled.Locals[i].Live:
		t.locals[i].get = func() goja.Value { return t.readLive(value) }
	default:
		t.locals[i].value = value
		t.locals[i].get = nil
	}
	return true
}

// writeImport assigns value to the namespace property that the import at index refers
// to. A namespace import is instead a variable of the importer.
func (t *sourceText) writeImport(index int, value goja.Value) {
	entry := t.compiled.Imports[index]
	if entry.IsNamespace {
		t.imports[index] = &Binding{value: value}
		return
	}
	var namespace goja.Value
	if source := t.requested[entry.Request]; source != nil {
		namespace = source.getPhaseBinding(compile.Evaluation).Value()
	}
	ecma.Must(t.host.checkInitialized(namespace, entry.Local).ToObject(t.host.vm.Runtime).Set(entry.Name, value))
}

// readLive calls the getter of a reassigned export. It returns nil in the variable's temporal dead zone.
func (t *sourceText) readLive(getter goja.Value) (value goja.Value) {
	vm := t.host.vm
	if t.status == Evaluated {
		return vm.Call(getter, nil)
	}
	vm.Catch(func() { value = vm.Call(getter, nil) })
	return value
}

// readImport reads an import that is unresolved or uninitialized. isUsed is true if the code would throw on undefined, as in a call.
func (t *sourceText) readImport(index int, isUsed bool) goja.Value {
	found := t.resolveImport(index, t.host.nextSequence())
	var value goja.Value
	t.imports[index] = found.binding
	if found.binding != nil {
		value = found.binding.Value()
	}
	switch {
	case value != nil:
		return value
	case t.options.Lenient && !isUsed && t.requested[t.compiled.Imports[index].Request] != nil:
		return goja.Undefined()
	case found.binding != nil, found.undecided:
		return t.host.checkInitialized(nil, t.compiled.Imports[index].Local)
	}
	// Transpiled code throws a TypeError here, which a test may expect.
	failure := t.newUnresolvedFailure(index, found)
	failure.Message = "TypeError" + failure.Message[len("SyntaxError"):]
	*failure.value = t.host.vm.NewTypeError("%s", failure.Message[len("TypeError: "):])
	panic(t.host.exceptionOf(failure))
}

func (t *sourceText) getImportMeta() goja.Value {
	if t.meta == nil {
		t.meta = t.host.vm.CreateObject(nil)
		initialize := t.options.InitializeImportMeta
		if initialize == nil {
			initialize = t.host.options.InitializeImportMeta
		}
		if initialize != nil {
			initialize(t.meta, t.Module)
		}
	}
	return t.meta
}

// evalScope exposes a module's imports by name to the code that it passes to direct eval.
type evalScope struct {
	*sourceText
	ecma.ReadOnlyObject
}

func (s evalScope) findImport(name string) int {
	return slices.IndexFunc(s.compiled.Imports, func(entry compile.Import) bool { return entry.Local == name })
}

func (s evalScope) Has(name string) bool {
	return s.findImport(name) >= 0 || s.options.GetCommonJSVariable != nil && slices.Contains(compile.CommonJSNames[:], name)
}

func (s evalScope) Get(name string) goja.Value {
	if index := s.findImport(name); index >= 0 {
		return s.readImport(index, false)
	}
	if s.Has(name) {
		return s.options.GetCommonJSVariable(name)
	}
	return nil
}
