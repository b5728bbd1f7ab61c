// Package compile converts source text to a [CompiledModule]: immutable code that any number of realms can run
// concurrently. A compiled module depends only on its text and [Options], never on what its imports resolve to.
//
// goja does not support module syntax. The scanner (lexer.go, scan.go) finds that syntax and masks it without moving any
// other byte, goja parses the result, and the AST is rewritten (module.go, rewrite.go). A module becomes
//
//	function* (module) { PUBLISH HOISTED EXPORTS; yield; BODY }
//
// where module is an array, indexed by [Slot], that the linker implements, and each top-level await is a yield. esbuild is
// used only for TypeScript, JSX and syntax that goja lacks (transform.go).
//
// [Compile] is the entry point, and [Cache] shares its results between realms. [Tokenize] and [FindImportReferences]
// expose the lexer to packages that inspect source text without compiling it.
package compile

import (
	"sync"
	"sync/atomic"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Goal is the kind of code that a source is parsed as.
type Goal uint8

const (
	// Module is an ES module. Its program evaluates to the generator function.
	Module Goal = iota
	// CommonJS is a module whose program evaluates to a function with the parameters [CommonJSNames].
	CommonJS
	// Script is global code.
	Script
	// Detect is CommonJS unless the source is valid only as an ES module, as in Node.
	Detect
	// Function is a function body. Its program evaluates to a function with [Options.Parameters].
	Function
)

// CommonJSNames are the variables of a CommonJS module, in the order of its parameters.
var CommonJSNames = [...]string{"exports", "require", "module", "__filename", "__dirname"}

// ImportOrder determines when a module's static imports are loaded and evaluated.
type ImportOrder uint8

const (
	// Linked imports follow the standard: the whole graph is loaded and linked before any of it runs.
	Linked ImportOrder = iota
	// Hoisted imports are loaded and run one by one before the body, as under Babel, SWC and Vite.
	Hoisted
	// InPlace imports are loaded and run at their position in the source, as in TypeScript's CommonJS output.
	InPlace
)

// Options are all the inputs of [Compile] other than the text. They are comparable, for use as a cache key.
type Options struct {
	// Name is the file name in stack traces.
	Name      string
	Goal      Goal
	Transform Transform
	// LineOffset and ColumnOffset are added to the positions in errors and stack traces.
	LineOffset, ColumnOffset int
	// Referrer identifies code that is not a module to the handler of its import() calls. It defaults to Name.
	Referrer string
	// Parameters is the parameter list of a Function, as source text. Scopes is the number of wrappers around that function:
	// each takes an object, whose properties the code sees as variables, and returns the next function.
	Parameters string
	Scopes     int

	ImportOrder ImportOrder
	// Hoisting, if set, moves calls above the imports. A module that has such calls is never Linked.
	Hoisting *Hoisting
	// CommonJSNames lets a module use [CommonJSNames] without declaring them.
	CommonJSNames bool
	// ReadOwnExports makes a module read its exported constants through their bindings, so that it sees spies on them, as in
	// TypeScript's CommonJS output.
	ReadOwnExports bool
	// Instrumenter, if set, rewrites the body of an ES or CommonJS module.
	Instrumenter Instrumenter
}

// Instrumenter rewrites a module's statements, as for coverage. It is part of a cache key, so it must be comparable.
type Instrumenter interface {
	// Instrument receives body after calls are hoisted and before imported names are rewritten. The yield statements in body
	// are import points, and must be preserved.
	Instrument(source *engine.Source, body []ast.Statement) []ast.Statement
}

// CompiledModule is a compiled program with the metadata that the linker needs. It is immutable.
type CompiledModule struct {
	*engine.Program
	// Goal is never Detect.
	Goal Goal
	// ModuleSyntax is the zero value unless Goal is Module.
	ModuleSyntax

	commonJSExports    func() CommonJSExports
	compileAsGenerator func() (*CompiledModule, error)
	used               atomic.Bool
}

// ModuleSyntax is a module's imports and exports.
type ModuleSyntax struct {
	// Requests has no duplicates, and is in source order.
	Requests []Request
	Imports  []Import
	// Locals are the variables that the module declares and exports.
	Locals []Local
	// Exports are in source order. ExportIndex maps an exported name to its index in Exports.
	Exports     []Export
	ExportIndex map[string]int
	// StarExports are the indexes in Requests of the `export * from` statements.
	StarExports []int

	// ImportPoints is nil for a [Linked] module. Otherwise each element lists the indexes of the Requests that must be
	// loaded and evaluated before the generator resumes. The first element belongs to the initial yield; for each later one,
	// the generator yields its slot array.
	ImportPoints     [][]int
	HasTopLevelAwait bool
	// IsPlainFunction is set if the module needs only the initial yield, and is therefore compiled as an ordinary function.
	// See [CompiledModule.CompileAsGenerator].
	IsPlainFunction bool
	// UsesCommonJSExports is set if the module refers to module.exports or exports under [Options.CommonJSNames].
	UsesCommonJSExports bool
	// UsesEval is set if the module contains a direct eval. The program then evaluates to a function that takes an object
	// with the module's imports as properties, and returns the module's function.
	UsesEval bool
}

// Phase is the stage up to which an import processes the requested module.
type Phase uint8

// The phases of `import`, `import defer` and `import source`.
const (
	Evaluation Phase = iota
	Defer
	Source
)

// Request is the standard's ModuleRequest record. Offset is the byte offset of the specifier in Source.Text.
type Request struct {
	Specifier  string
	Attributes map[string]string
	Phase      Phase
	Offset     int
}

// Import is a binding that is imported from the module at index Request in [ModuleSyntax.Requests].
type Import struct {
	Request int
	// Name is the imported export. If IsNamespace is set, the import is instead the module's namespace or its source object,
	// depending on the request's phase.
	Name        string
	IsNamespace bool
	// Local is empty for a re-export.
	Local  string
	Offset int
}

// Local is an exported variable.
type Local struct {
	Name string
	// Live is set if the variable may be reassigned, so the module publishes a getter before its first yield. Any other
	// variable is published once, as a value, when it is initialized.
	Live bool
	// Var is set if the variable is undefined before its initialization, and has no temporal dead zone.
	Var bool
	// Function is set for a function declaration, which is published before the first yield.
	Function bool
}

// Export is an exported name, backed by one of Locals or one of Imports.
type Export struct {
	Name string
	// Exactly one of Local and Import is not -1.
	Local, Import int
}

// Slot is an index into the array through which a module accesses the linker. It encodes a [SlotKind] and an index.
type Slot int

// SlotKind identifies the list that [Slot.Index] refers to.
type SlotKind int

const (
	// SlotImport reads one of Imports.
	SlotImport SlotKind = iota
	// SlotUse reads one of Imports to call it or to read a property of it.
	SlotUse
	// SlotLocal publishes or reads one of Locals.
	SlotLocal
	// SlotHost reads one of [CommonJSNames], or import.meta at [MetaIndex].
	SlotHost
	// SlotAwait is assigned to by a top-level await. Its index is the offset of that await.
	SlotAwait
	slotKinds
)

// MetaIndex is the index of import.meta among the SlotHost slots.
const MetaIndex = len(CommonJSNames)

func newSlot(kind SlotKind, index int) Slot { return Slot(index*int(slotKinds) + int(kind)) }

// Kind returns the slot's kind.
func (s Slot) Kind() SlotKind { return SlotKind(s) % slotKinds }

// Index returns the slot's index among those of its kind.
func (s Slot) Index() int { return int(s) / int(slotKinds) }

// The engine helpers that compiled code calls. A referrer is a module's slots or an [Options.Referrer].
const (
	// ImportHelper takes a referrer, a [Phase], a specifier and options, and returns a promise.
	ImportHelper = "import"
	// EvalHelper takes a referrer, a callee and an argument. It applies [PrepareEval] if the callee is eval and the argument
	// is a string.
	EvalHelper = "prepareEval"
)

// CommonJSExports returns the exports of a CommonJS module that static analysis detects.
func (m *CompiledModule) CommonJSExports() CommonJSExports {
	return m.commonJSExports()
}

// CompileAsGenerator returns the generator form of a module with IsPlainFunction set. The linker needs it when an import
// cycle reads one of the module's functions before its body runs. The result is cached.
func (m *CompiledModule) CompileAsGenerator() *CompiledModule {
	compiled, err := m.compileAsGenerator()
	// The same text has already compiled without error.
	ecma.Must(err)
	return compiled
}

// MarkFirstUse returns true to its first caller only, for work that must be done once for each compiled module.
func (m *CompiledModule) MarkFirstUse() bool {
	return !m.used.Load() && !m.used.Swap(true)
}

// ListSpecifiers returns the specifiers that the module always loads: its static imports, or in CommonJS the require calls
// outside all blocks.
func (m *CompiledModule) ListSpecifiers() (specifiers []string) {
	if m.Goal != Module {
		return scanRequires(m.Source.Text)
	}
	for _, request := range m.Requests {
		specifiers = append(specifiers, request.Specifier)
	}
	return specifiers
}

func newCompiledModule(program *engine.Program, goal Goal, module ModuleSyntax) *CompiledModule {
	return &CompiledModule{
		Program: program, Goal: goal, ModuleSyntax: module,
		commonJSExports: sync.OnceValue(func() CommonJSExports { return scanCommonJS(program.Source.Text) }),
	}
}
