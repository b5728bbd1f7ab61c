package engine

import (
	"slices"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// functionKinds is a set of the kinds of function whose constructor is not a global.
// JavaScript code can reach such a constructor only through a function of its kind.
type functionKinds uint8

const (
	asyncFunctions functionKinds = 1 << iota
	generatorFunctions

	allFunctionKinds = asyncFunctions | generatorFunctions
)

// functionSamples has the leading keywords of each kind of function, and a program that returns one.
var functionSamples = [...]struct {
	kind     functionKinds
	keywords string
	program  *goja.Program
}{
	{asyncFunctions, "async function", goja.MustCompile(hiddenPrefix+"sample", "(async function () {})", true)},
	{generatorFunctions, "function*", goja.MustCompile(hiddenPrefix+"sample", "(function* () {})", true)},
}

// overrideConstructors overrides the constructors of kinds, before code with such functions runs.
// It is not done eagerly, since creating them and their prototypes would add a third to the cost of a realm.
func (e *Evaluator) overrideConstructors(kinds functionKinds) {
	for _, sample := range functionSamples {
		if kinds&^e.overriddenKinds&sample.kind == 0 {
			continue
		}
		function, err := e.vm.RunProgram(sample.program)
		ecma.Must(err)
		e.overriddenKinds |= sample.kind
		e.overrideConstructor(function.(*goja.Object).Prototype().Get("constructor"), sample.keywords)
	}
}

// overrideConstructor makes class, the constructor of the functions that start with keywords, compile through [Compile].
func (e *Evaluator) overrideConstructor(class goja.Value, keywords string) {
	call, construct := private.NativeFunction(class)
	if call == nil {
		// Code that the engine has not compiled has replaced the constructor.
		return
	}
	original := *construct
	*call = func(call goja.FunctionCall) goja.Value { return e.compileFunction(keywords, call.Arguments) }
	*construct = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		function := e.compileFunction(keywords, arguments)
		if newTarget != nil && newTarget != class {
			ecma.Must(function.SetPrototype(original(nil, newTarget).Prototype()))
		}
		return function
	}
}

// compileFunction creates a function in the global scope. arguments are its parameters and then its body.
//
// https://tc39.es/ecma262/#sec-createdynamicfunction
func (e *Evaluator) compileFunction(keywords string, arguments []goja.Value) *goja.Object {
	var texts []string
	for _, argument := range slices.Clone(arguments) {
		texts = append(texts, EscapeLoneSurrogates(e.vm.ToStringValue(argument)))
	}
	body := ""
	if len(texts) > 0 {
		body = texts[len(texts)-1]
		texts = texts[:len(texts)-1]
	}
	head := "(" + keywords + " anonymous(" + e.rewriteImports(strings.Join(texts, ",")) + "\n"
	source := &Source{Name: evalName, Text: head + ") {\n" + e.rewriteImports(body) + "\n})"}
	tree, err := Parse(source, source.Text)
	e.throwIfSyntaxError(err)
	if !isSingleFunction(tree, source.Index(len(head)), source.Index(len(source.Text)-len("})"))) {
		panic(e.vm.NewError("SyntaxError", "", "Arg string terminates parameters early"))
	}
	program, err := Compile(source, tree)
	e.throwIfSyntaxError(err)
	e.overrideConstructors(program.functionKinds)
	function, err := e.vm.RunProgram(program.code)
	ecma.Must(err)
	return function.(*goja.Object)
}

// isSingleFunction reports whether tree is one function expression whose parameters and body end at the given
// indexes. They do not if either is invalid on its own, which the pinned goja does not check.
func isSingleFunction(tree *ast.Program, parametersEnd, bodyEnd file.Idx) bool {
	function, ok := tree.Body[0].(*ast.ExpressionStatement).Expression.(*ast.FunctionLiteral)
	return ok && function.ParameterList.Closing == parametersEnd && function.Body.RightBrace == bodyEnd
}
