package coverage

import "github.com/cloche/cloche/jestcompat/internal/dialect"

// Method is how a coverage provider derives its figures.
type Method uint8

const (
	// Istanbul has a counter of its own for each statement, branch and function.
	Istanbul Method = iota
	// V8Nodes reports Istanbul's statements, branches and functions, each with the count of the V8 block in which it starts.
	V8Nodes
	// V8Ranges reports each line as a statement, each V8 block as a branch, and each function that has a name.
	V8Ranges
)

// Compiler is the tool that compiles a file under the project's own runner.
// A provider counts that tool's output, so the figures include some of the code that it generates.
type Compiler uint8

// The compilers. Under the method [Istanbul], Babel's input is counted, not its output.
const (
	NoCompiler Compiler = iota
	Babel
	TypeScript
	SWC
	Esbuild
	Oxc
)

// Rules determine how a file is counted. They are plain data.
type Rules struct {
	Dialect  dialect.Dialect
	Method   Method
	Compiler Compiler
	// Target is the year of the ECMAScript edition that TypeScript or SWC compiles to. Zero means that no syntax is lowered.
	Target int
	// CommonJS reports whether Compiler replaces import and export statements with require and exports.
	CommonJS bool
	// InlinesConstEnums reports whether a const enum compiles to nothing.
	InlinesConstEnums bool
	// IgnoreClassMethods and IgnoreEmptyLines are Vitest's settings of those names.
	IgnoreClassMethods []string
	IgnoreEmptyLines   bool
	// Approximation, if set, is copied to [File.Approximation].
	Approximation string
}

// isSourceMapped reports whether Istanbul counts a compiler's output, and then maps the counters to the source.
func (r *Rules) isSourceMapped() bool { return r.Compiler != NoCompiler && r.Compiler != Babel }

// lowersEdition reports whether the compiler replaces the syntax that the ECMAScript edition of year introduced.
func (r *Rules) lowersEdition(year int) bool { return r.Target != 0 && r.Target < year }
