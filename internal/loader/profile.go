package loader

import (
	"github.com/cloche/cloche/internal/compile"
)

// ProfileFunc returns the profile of the file at path, or nil if the file follows Node.
type ProfileFunc func(path string) (*Profile, error)

// Profile describes how a file deviates from Node. The zero value does not. It must not be modified once in use.
type Profile struct {
	// Transform, if set, overrides the transform that the file's extension and tsconfig.json imply.
	Transform   *compile.Transform
	ImportOrder compile.ImportOrder
	// Hoisting, if set, names the calls that run before the file's imports.
	Hoisting *compile.Hoisting
	// Interop is how the file imports CommonJS.
	Interop Interop

	// Transpiled treats the file as a transpiler's output. Its syntax alone determines its format;
	// it may use require and __dirname together with import; it needs no import attributes; and
	// a missing import fails only when it is used.
	Transpiled bool
	// NoCommonJSVariables withholds require, __dirname and the other CommonJS variables from a Transpiled file that has module syntax.
	NoCommonJSVariables bool
	// NoAttributes lets the file import JSON without a type attribute.
	NoAttributes bool
	// AsCommonJS resolves the file's imports as require would, and evaluates the file again after it has failed.
	AsCommonJS bool
	// ReadOwnExports makes the file read its exported constants through their bindings, as its importers do.
	ReadOwnExports bool
	// WritableNamespace makes a write to the file's namespace rebind the export.
	WritableNamespace bool
	// WritableImports makes an assignment to an import write to the namespace of the exporting module.
	WritableImports bool
	// Instrumenter, if set, rewrites the file's code, such as to count coverage.
	Instrumenter compile.Instrumenter
}

func (p *Profile) hasCommonJSVariables() bool { return p.Transpiled && !p.NoCommonJSVariables }

// Interop determines the exports that an importer sees of a CommonJS module. The order
// is significant: Node's rules, then Vite's, then those of transpilers that emit require calls.
type Interop uint8

// The interop modes. Package vmmodules/loader declares and documents the same values.
const (
	InteropNode Interop = iota
	InteropDynamic
	InteropVite
	InteropBabel
	InteropNone
	interopCount
)

var nodeProfile = &Profile{}

// profileOf returns the profile of an importer. A nil importer, which stands for a request from Go, follows Node.
func profileOf(entry *Entry) *Profile {
	if entry == nil || entry.profile == nil {
		return nodeProfile
	}
	return entry.profile
}
