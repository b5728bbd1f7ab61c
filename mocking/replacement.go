package mocking

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/mocks"
)

// Replacement is the substitute for a module: [Exports], a [Factory], a [File] or [Actual].
type Replacement interface {
	toInternal() mocks.Replacement
}

// Exports replaces a module with Go values, which are converted as package sandbox describes.
// Unless there is a key "default", the default export and the result of require are an object with all the values.
type Exports map[string]any

func (e Exports) toInternal() mocks.Replacement { return mocks.Exports(e) }

// Factory replaces a module with an object that is created when the module is first requested.
type Factory struct {
	// Make returns the object. It is called inside the VM, and throws by panicking, as goja's native functions do.
	Make func(target Target) goja.Value
	// Await makes importers wait for the result if Make returns a promise.
	Await bool
	// Namespace means that the object holds the exports of an ES module. Otherwise it is a module.exports.
	Namespace bool
	// Missing, if not nil, is called for each imported name that the object lacks. It returns the value, or throws.
	Missing func(name string) goja.Value
}

func (f Factory) toInternal() mocks.Replacement {
	return mocks.Factory{
		Make:      func(target mocks.Target) goja.Value { return f.Make(toPublicTarget(target)) },
		Await:     f.Await,
		Namespace: f.Namespace,
		Missing:   f.Missing,
	}
}

// File replaces a module with the module in another file. It is that file's absolute path, with symbolic links resolved.
type File string

func (f File) toInternal() mocks.Replacement { return mocks.File(f) }

// Actual replaces a module with itself. Under the test runner it also exempts the module from automatic mocks.
var Actual Replacement = actual{}

type actual struct{}

func (actual) toInternal() mocks.Replacement { return mocks.Actual }
