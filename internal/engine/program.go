package engine

import (
	"errors"
	"fmt"
	"runtime"
	"weak"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/parser"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/workaround"
)

// Program is compiled code. It is immutable, and any number of VMs may run it at once.
type Program struct {
	Source *Source
	code   *goja.Program
	source weak.Pointer[Source]
	// functionKinds has the kinds of function that the code contains.
	functionKinds functionKinds
}

// SyntaxError is an early error in a source.
type SyntaxError struct {
	Message   string
	Position  Position
	CodeFrame string
	// Lowerable marks valid syntax that compiles once it is transformed to an older form.
	Lowerable bool
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("SyntaxError: %s (%s)", e.Message, e.Position)
}

// NewSyntaxError returns an error at a byte offset of the source's Text.
func (s *Source) NewSyntaxError(offset int, message string) *SyntaxError {
	position := s.PositionAt(offset)
	return &SyntaxError{Message: message, Position: position, CodeFrame: s.CodeFrame(position)}
}

// Offset converts an index of the parsed tree to a byte offset of Text.
func (s *Source) Offset(index file.Idx) int { return int(index) - 1 - s.PrefixLength }

// Index is the inverse of [Source.Offset].
func (s *Source) Index(offset int) file.Idx { return file.Idx(offset + 1 + s.PrefixLength) }

// Parse parses wrapped, which has the Text of source, or text with the same
// positions, after a prefix of PrefixLength bytes. Its error is a [*SyntaxError].
func Parse(source *Source, wrapped string) (*ast.Program, error) {
	source.syntax.wrapped = wrapped
	tree, err := parser.ParseFile(nil, source.Name, wrapped, 0, parser.WithDisableSourceMaps)
	source.syntax.isRejectedByGoja = err != nil
	err = workaround.FilterParseError(tree, err)
	if list, ok := errors.AsType[parser.ErrorList](err); ok {
		offset := list[0].Offset - source.PrefixLength
		if offset >= len(source.Text) {
			return nil, source.NewSyntaxError(offset, "Unexpected end of input")
		}
		return nil, source.NewSyntaxError(offset, list[0].Message)
	}
	return tree, err
}

// Compile rewrites, in place, the syntax in tree that goja lacks or miscompiles,
// and then compiles it. Its error is a [*SyntaxError].
func Compile(source *Source, tree *ast.Program) (*Program, error) {
	kinds, err := rewriteProgram(source, tree, evalContext{})
	if err != nil {
		return nil, err
	}
	code, err := goja.CompileAST(tree, false)
	if syntaxError, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok {
		return nil, source.NewSyntaxError(syntaxError.Offset-source.PrefixLength, syntaxError.Message)
	}
	if err != nil {
		return nil, err
	}
	// Every function of the code holds the file, so the source lives exactly as long as one can be in a stack.
	runtime.AddCleanup(tree.File, func(*Source) {}, source)
	return &Program{Source: source, code: code, source: weak.Make(source), functionKinds: kinds}, nil
}

// Run runs program as a global script and returns its completion value.
func (vm *VM) Run(program *Program) goja.Value {
	vm.Sources.setWeak(program.Source.Name, program.source)
	vm.Evaluator.overrideConstructors(program.functionKinds)
	value, err := vm.RunProgram(program.code)
	ecma.Must(err)
	return value
}
