package vmmodules

import (
	"errors"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
)

// Options configure a module of any kind. The zero value is valid.
type Options struct {
	// Identifier names the module in errors and stack traces.
	Identifier string
	// LineOffset and ColumnOffset shift the positions of a source text.
	LineOffset, ColumnOffset int
	// ImportDynamically and InitializeImportMeta override the fields of the same names in [HostOptions].
	ImportDynamically    Linker
	InitializeImportMeta func(meta *goja.Object, module *Module)
	// Source is the value that `import source` binds. If it is nil, such an import fails to link.
	Source goja.Value
}

func (o Options) toInternal() records.Options {
	return records.Options{
		Identifier:           o.Identifier,
		LineOffset:           o.LineOffset,
		ColumnOffset:         o.ColumnOffset,
		ImportDynamically:    o.ImportDynamically.toInternal(),
		InitializeImportMeta: adaptMetaInitializer(o.InitializeImportMeta),
		Source:               o.Source,
	}
}

// NewSourceTextModule parses source and returns an unlinked module.
func NewSourceTextModule(host *Host, source string, options Options) (*Module, error) {
	compiled, err := Compile(source, options)
	if err != nil {
		return nil, err
	}
	return NewCompiledModule(host, compiled, options), nil
}

// CompiledModule is a parsed source text. It is immutable, so any number of
// modules in any number of runtimes may share it concurrently.
type CompiledModule struct {
	unit *compile.CompiledModule
}

// Compile parses source as a module. It uses only the identifier and the offsets of options.
func Compile(source string, options Options) (*CompiledModule, error) {
	unit, err := records.Compile(source, options.toInternal())
	if syntaxError, ok := errors.AsType[*engine.SyntaxError](err); ok {
		return nil, newError(records.NewParseFailure(syntaxError))
	}
	if err != nil {
		return nil, err
	}
	return &CompiledModule{unit}, nil
}

// NewCompiledModule returns an unlinked instance of a compiled module.
func NewCompiledModule(host *Host, compiled *CompiledModule, options Options) *Module {
	return (*Module)(records.NewCompiledModule(host.toInternal(), compiled.unit, options.toInternal()))
}

// NewSyntheticModule returns a linked module that exports names, each undefined until
// [Module.SetExport] sets it. evaluate is the module's code, and may be nil.
// If it returns a promise, importers wait for that promise.
func NewSyntheticModule(host *Host, names []string, evaluate func(module *Module) (goja.Value, error), options Options) *Module {
	return (*Module)(records.NewSyntheticModule(host.toInternal(), names, adaptEvaluator(evaluate), options.toInternal()))
}

// Object describes a module whose exports are the properties of an object.
type Object struct {
	// Evaluate is the module's code. It returns the object.
	Evaluate func(module *Module) (goja.Value, error)
	// Await makes importers wait if Evaluate returns a promise, whose result is then the object.
	Await bool
	// Snapshot makes each export keep the value that it had when it was first imported.
	Snapshot bool
	// IsDefault reports whether the default export is the object itself, instead of its
	// property named default. Nil means never.
	IsDefault func(object goja.Value) bool
	// IsNamespace reports whether `import *` binds the object itself. Nil means never.
	IsNamespace func(object goja.Value) bool
	// Missing, if set, returns the value of an export for which the object has no property, or throws.
	Missing func(name string) goja.Value
}

// NewObjectModule returns a linked module whose exports are live views of an object's properties.
// The names are unknown until the module has been evaluated, so only then does a missing one fail its importer.
func NewObjectModule(host *Host, object Object, options Options) *Module {
	adapted := records.Object{
		Evaluate:    adaptEvaluator(object.Evaluate),
		Await:       object.Await,
		Snapshot:    object.Snapshot,
		IsDefault:   object.IsDefault,
		IsNamespace: object.IsNamespace,
		Missing:     object.Missing,
	}
	return (*Module)(records.NewObjectModule(host.toInternal(), adapted, options.toInternal()))
}

func adaptEvaluator(evaluate func(*Module) (goja.Value, error)) func(*records.Module) (goja.Value, error) {
	if evaluate == nil {
		return nil
	}
	return func(module *records.Module) (goja.Value, error) { return evaluate((*Module)(module)) }
}
