package mocks

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/extension"
)

// Replacement is the substitute for a module: [Exports], a [Factory], a [File] or [Actual].
type Replacement interface {
	// toFactory is called only for the replacements that have a URL with mockScheme.
	toFactory(realm extension.Realm) Factory
}

// Exports replaces a module with an object of Go values.
type Exports map[string]any

func (e Exports) toFactory(realm extension.Realm) Factory {
	return Factory{Make: func(Target) goja.Value { return realm.NewExports(e) }}
}

// Factory replaces a module with an object that is created when the module is first requested.
// Package mocking documents its first four fields.
type Factory struct {
	Make      func(target Target) goja.Value
	Await     bool
	Namespace bool
	Missing   func(name string) goja.Value
	// KeepInstance reuses the module that an earlier factory with KeepInstance created
	// for the target, until that module is removed from the loader's registry.
	KeepInstance bool
}

func (f Factory) toFactory(extension.Realm) Factory { return f }

// File replaces a module with the one at a real path.
type File string

func (File) toFactory(extension.Realm) Factory { return Factory{} }

// Actual replaces a module with itself, which also exempts it from [Registry.Fallback].
var Actual Replacement = actual{}

type actual struct{}

func (actual) toFactory(extension.Realm) Factory { return Factory{} }
