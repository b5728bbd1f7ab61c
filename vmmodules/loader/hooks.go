package loader

import (
	internal "github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/internal/records"
)

// Hooks change how specifiers resolve and how URLs load. Either function may be nil.
// They are synchronous, and serve both import and require. A hook that does not call next ends the chain.
type Hooks struct {
	Resolve func(specifier string, context ResolveContext, next ResolveFunc) (Resolved, error)
	// Load runs once for each URL, until the module is cleared from the registry.
	Load func(url string, context LoadContext, next LoadFunc) (Loaded, error)
}

// ResolveFunc is the rest of the chain of resolve hooks.
type ResolveFunc func(specifier string, context ResolveContext) (Resolved, error)

// LoadFunc is the rest of the chain of load hooks.
type LoadFunc func(url string, context LoadContext) (Loaded, error)

// ResolveContext describes the importer of a specifier and the kind of request.
// Its slice and map are shared, and must not be modified.
type ResolveContext struct {
	// ParentURL is empty for a request from Go.
	ParentURL string
	// Conditions are the export conditions that match.
	Conditions []string
	// Attributes are the import attributes after `with`.
	Attributes map[string]string
	// Require selects the algorithm of require.
	Require bool
	// ResolveOnly is true if nothing will be loaded, as for require.resolve.
	ResolveOnly bool
}

// Resolved is the result of resolution.
type Resolved struct {
	URL string
	// Format is a hint for the load hooks. It may be empty.
	Format Format
}

// LoadContext describes a request for a URL. Its slice and map are shared, and must not be modified.
type LoadContext struct {
	// Format is the hint from resolution.
	Format Format
	// Conditions and Attributes are those of the [ResolveContext].
	Conditions []string
	Attributes map[string]string
	// Require is true for require, which treats a file with an unknown extension as JavaScript.
	Require bool
}

// Loaded is the content of a URL.
type Loaded struct {
	Format Format
	Source string

	// These carry a module of [FormatHost] through a hook that returns the result of next.
	object      *records.Object
	isNamespace bool
}

// Format is the kind of a module, by Node's name for it. The empty format is
// JavaScript whose syntax determines whether it is an ES module.
type Format string

// The formats.
const (
	FormatModule             Format = "module"
	FormatCommonJS           Format = "commonjs"
	FormatTypeScript         Format = "typescript"
	FormatModuleTypeScript   Format = "module-typescript"
	FormatCommonJSTypeScript Format = "commonjs-typescript"
	FormatJSON               Format = "json"
	FormatText               Format = "text"
	FormatBytes              Format = "bytes"
	FormatWasm               Format = "wasm"
	FormatBuiltin            Format = "builtin"
	// FormatHost is a module that is implemented in Go, such as one of [Options.Modules]. It has no source.
	FormatHost Format = "host"
)

// ImportMap returns hooks that apply a browser's import map to import, but not to require. text is the
// map's JSON, whose relative URLs are relative to baseURL. Specifiers that it does not map resolve as before.
//
// https://html.spec.whatwg.org/multipage/webappapis.html#import-maps
func ImportMap(text []byte, baseURL string) (Hooks, error) {
	importMap, err := internal.ParseImportMap(text, baseURL)
	if err != nil {
		return Hooks{}, err
	}
	return Hooks{Resolve: func(specifier string, context ResolveContext, next ResolveFunc) (Resolved, error) {
		if context.Require {
			return next(specifier, context)
		}
		mapped, err := importMap.MapSpecifier(specifier, context.ParentURL)
		if err != nil {
			return Resolved{}, err
		}
		return next(mapped, context)
	}}, nil
}
