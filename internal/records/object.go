package records

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Object describes a module whose exports are the properties of an object.
type Object struct {
	// Evaluate is the module's code. It returns the object.
	Evaluate func(module *Module) (goja.Value, error)
	// Await makes importers wait if Evaluate returns a promise.
	Await bool
	// Snapshot makes each export keep the value that it had when it was first imported.
	Snapshot bool
	// CopyValues makes the export of each data property keep the value that it has after
	// evaluation, ignoring later writes to the object. Unlike with Snapshot, a write to the
	// namespace is forwarded to the object, and makes that export live.
	CopyValues bool
	// IsDefault reports whether the default export is the object itself, instead of its property named default. Nil means never.
	IsDefault func(object goja.Value) bool
	// IsNamespace reports whether `import *` binds the object itself. Nil means never.
	IsNamespace func(object goja.Value) bool
	// Missing, if set, returns the value of an export for which the object has no property, or throws.
	Missing func(name string) goja.Value
}

// NewObjectModule returns a linked module whose exports are live views of an object's properties.
// The names are unknown until the module has been evaluated, so only then does a missing one fail its importer.
func NewObjectModule(host *Host, object Object, options Options) *Module {
	m := &Module{host: host, options: options, status: Linked}
	m.record = &objectModule{hostRecord: hostRecord{m}, Object: object, bindings: map[string]*Binding{}}
	return m
}

// objectModule is the record of a module that [NewObjectModule] created.
type objectModule struct {
	hostRecord
	Object
	// object is nil until the module has been evaluated.
	object    goja.Value
	isDefault bool
	bindings  map[string]*Binding
	// copiedValues holds the values of [Object.CopyValues].
	copiedValues map[string]goja.Value
}

func (o *objectModule) execute() {
	o.runCode(func() (goja.Value, error) { return o.Evaluate(o.Module) }, o.Await, func(object goja.Value) {
		o.setObject(object)
		o.isDefault = o.IsDefault != nil && o.IsDefault(object)
	})
}

func (o *objectModule) setObject(value goja.Value) {
	o.object = value
	object, isObject := value.(*goja.Object)
	if !o.CopyValues || !isObject {
		return
	}
	o.copiedValues = map[string]goja.Value{}
	for _, name := range object.Keys() {
		// An accessor has no value, and reading it could load another module.
		o.copiedValues[name] = o.host.vm.GetOwnDescriptorByName(object, name).Value
	}
}

// SetObject points the live exports of an evaluated object module at object. It has no effect on other modules.
func (m *Module) SetObject(object goja.Value) {
	if record, ok := m.record.(*objectModule); ok && record.object != nil {
		record.setObject(object)
	}
}

func (o *objectModule) hasExport(name string) bool {
	if name == "default" && o.isDefault {
		return true
	}
	vm := o.host.vm
	return ecma.KindOf(o.object) != ecma.KindPrimitive && vm.CallReflect("has", o.object, vm.ToValue(name)).ToBoolean()
}

// isMissingExport reports whether the module exports name only through [Object.Missing]. `export *` does not re-export such a name.
func (m *Module) isMissingExport(name string) bool {
	record, ok := m.record.(*objectModule)
	return ok && record.Missing != nil && record.object != nil && !record.hasExport(name)
}

func (o *objectModule) visitExportedNames(_ int, visit func(name string)) {
	var names []string
	if object, ok := o.object.(*goja.Object); ok {
		names = object.Keys()
	}
	if o.isDefault && !slices.Contains(names, "default") {
		names = append(names, "default")
	}
	for _, name := range names {
		visit(name)
	}
}

func (o *objectModule) resolveExport(name string, _ int) resolution {
	switch {
	case o.object == nil:
		return resolution{undecided: true}
	case o.bindings[name] == nil && (o.Missing != nil || o.hasExport(name)):
		if o.Snapshot {
			o.bindings[name] = &Binding{value: o.getExport(name)}
		} else {
			o.bindings[name] = &Binding{get: func() goja.Value { return o.getExport(name) }}
		}
	}
	return resolution{binding: o.bindings[name]}
}

func (o *objectModule) getExport(name string) goja.Value {
	if name == "default" && o.isDefault {
		return o.object
	}
	if value := o.copiedValues[name]; value != nil {
		return value
	}
	value := ecma.Get(o.object, name)
	if o.Missing != nil && goja.IsUndefined(value) && !o.hasExport(name) {
		return o.Missing(name)
	}
	return value
}
