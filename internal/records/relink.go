package records

import (
	"slices"
	"weak"

	"github.com/dop251/goja"
)

// Relinking points evaluated modules at new versions of the modules that they import.
type Relinking struct {
	// Replacements maps each old version to its new version.
	Replacements map[*Module]*Module
	// Importers are the modules that import a replaced one, directly or through re-exports.
	Importers []*Module
}

// Pin records the targets that imports had before the relinkings that it was passed to. The zero value is ready to use.
type Pin struct {
	targets map[*Binding]*Binding
}

// Link instantiates the new modules as if the relinking had been applied, and checks that every
// import of the importers would resolve. It does not modify any evaluated module.
func (r Relinking) Link(modules []*Module) error {
	undo := r.redirectRequests()
	defer undo()
	for _, module := range modules {
		if failure := module.instantiate(); failure != nil {
			return module.host.ToError(failure)
		}
	}
	for _, text := range r.listSourceTexts() {
		for i := range text.imports {
			if found := text.resolveImport(i, text.host.nextSequence()); found.binding == nil && !found.undecided && !text.options.Lenient {
				return text.host.ToError(text.newUnresolvedFailure(i, found))
			}
		}
	}
	return nil
}

// Apply makes the importers, and the namespaces of the replaced modules, read the new versions.
// While getCurrentPin returns one of pins, they read the previous versions.
func (r Relinking) Apply(pins []*Pin, getCurrentPin func() *Pin) {
	r.redirectRequests()
	for _, text := range r.listSourceTexts() {
		text.resetStaleNamespace()
	}
	forward := forwarder{pins, getCurrentPin}
	for old, replacement := range r.Replacements {
		replacement.inheritNamespaces(old)
		replacement.forwardNamespaces(forward)
	}
	for _, text := range r.listSourceTexts() {
		text.forwardNamespaces(forward)
		for i, binding := range text.imports {
			text.imports[i] = forward.retargetBinding(binding, text.resolveImport(i, text.host.nextSequence()).binding)
		}
	}
}

// Reexports reports whether the module re-exports anything from another module.
func (m *Module) Reexports() bool {
	text, ok := m.record.(*sourceText)
	if !ok {
		return false
	}
	for _, export := range text.compiled.Exports {
		if export.Import >= 0 {
			return true
		}
	}
	return len(text.compiled.StarExports) > 0
}

// Imports reports whether other is the module for one of the module's static requests.
func (m *Module) Imports(other *Module) bool {
	return other != nil && slices.Contains(m.requested, other)
}

func (r Relinking) listSourceTexts() (texts []*sourceText) {
	for _, module := range r.Importers {
		if text, ok := module.record.(*sourceText); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// redirectRequests points the importers' requests at the replacements, until undo is called.
func (r Relinking) redirectRequests() (undo func()) {
	before := map[*sourceText][]*Module{}
	for _, text := range r.listSourceTexts() {
		before[text] = slices.Clone(text.requested)
		text.stars = nil
		for i, module := range text.requested {
			if replacement := r.Replacements[module]; replacement != nil {
				text.requested[i] = replacement
			}
		}
	}
	return func() {
		for text, requested := range before {
			text.requested = requested
			text.stars = nil
		}
	}
}

// forwarder creates forwarding bindings, which read their current target or, for pinned code, an earlier one.
// Each later version only replaces the target, so forwarding bindings never form a chain.
type forwarder struct {
	pins          []*Pin
	getCurrentPin func() *Pin
}

// retargetBinding returns a binding that reads target, to use instead of binding. It reuses binding if that is a forwarding binding.
func (f forwarder) retargetBinding(binding, target *Binding) *Binding {
	if binding == nil || target == nil {
		return target
	}
	if binding == target || binding.target == target {
		return binding
	}
	if binding.target == nil {
		binding = newForwardingBinding(binding, f.getCurrentPin)
	}
	for _, pin := range f.pins {
		if pin.targets == nil {
			pin.targets = map[*Binding]*Binding{}
		}
		if pin.targets[binding] == nil {
			pin.targets[binding] = binding.target
		}
	}
	binding.target = target
	return binding
}

func newForwardingBinding(target *Binding, getCurrentPin func() *Pin) *Binding {
	binding := &Binding{target: target}
	binding.get = func() goja.Value {
		if pin := getCurrentPin(); pin != nil && pin.targets[binding] != nil {
			return pin.targets[binding].Value()
		}
		return binding.target.Value()
	}
	return binding
}

// namespaceTable holds the bindings that a namespace object reads. Through it, the object keeps the module alive.
type namespaceTable struct {
	module   *Module
	bindings map[string]*Binding
}

// namespaceState tracks the namespace objects that expose a module's exports.
type namespaceState struct {
	ownTables []*namespaceTable
	// inheritedTables were created for earlier versions, and live only while JavaScript code refers to their objects.
	inheritedTables []weak.Pointer[namespaceTable]
}

func (m *Module) inheritNamespaces(old *Module) {
	tables := old.inheritedTables
	for _, table := range old.ownTables {
		tables = append(tables, weak.Make(table))
	}
	old.namespaceState = namespaceState{}
	m.inheritedTables = append(m.inheritedTables, slices.DeleteFunc(tables, func(table weak.Pointer[namespaceTable]) bool { return table.Value() == nil })...)
}

// resetStaleNamespace discards the module's namespace if its `export *` declarations now
// provide different names, since a namespace object is not extensible.
func (t *sourceText) resetStaleNamespace() {
	if len(t.compiled.StarExports) == 0 || len(t.ownTables) == 0 {
		return
	}
	names, _ := t.listExports()
	if known := t.ownTables[0].bindings; len(known) != len(names) || slices.ContainsFunc(names, func(name string) bool { return known[name] == nil }) {
		t.namespace = nil
		t.deferredNamespace = nil
		t.requireValue = nil
		t.inheritNamespaces(t.Module)
	}
}

// forwardNamespaces points every namespace object of the module and of its earlier versions at the module's current bindings.
func (m *Module) forwardNamespaces(forward forwarder) {
	tables := slices.Clone(m.ownTables)
	for _, inherited := range m.inheritedTables {
		if table := inherited.Value(); table != nil {
			tables = append(tables, table)
		}
	}
	for _, table := range tables {
		table.module = m
		for name, binding := range table.bindings {
			target := m.Binding(name)
			if binding == nil || target == nil && name == esModuleMarker {
				continue
			}
			if target == nil {
				target = &Binding{value: goja.Undefined()}
			}
			table.bindings[name] = forward.retargetBinding(binding, target)
		}
	}
}
