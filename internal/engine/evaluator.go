package engine

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// Only goja's own eval can run code in the scope of its caller, and it takes text, not a tree.
// So the text is parsed, rewritten and printed again before eval sees it. The printed form
// of each function ends with its original text in a comment, which toString returns.

// Evaluator applies the engine's rewrites to the code that eval and the function constructors compile at run time.
type Evaluator struct {
	vm *VM
	// importRewriter is nil until [Evaluator.SetImportRewriter] is called.
	importRewriter func(referrer, text string) string
	// overriddenKinds has the kinds of function whose constructors have been overridden.
	overriddenKinds functionKinds
}

func (e *Evaluator) install() {
	functionTextPatch.Apply(e.vm.Intrinsic("Object").Prototype())
	e.overrideConstructor(e.vm.Intrinsic("Function"), "function")
}

// evalName is the file name of code that is compiled at run time, as in goja.
const evalName = "<eval>"

// evalContext describes the eval call whose text is being rewritten. The zero value is for code that no eval runs.
type evalContext struct {
	isEval, isDirect bool
	// The caller of a direct eval may be strict, be inside a with statement, and see newTargetName.
	strict, inWith, hasNewTarget bool
	// isNewTargetUndefined is set if the caller is in a parameter list, where newTargetName is not visible, and was not constructed.
	isNewTargetUndefined bool
}

// rewriteEvalCall passes the arguments of what may be a direct eval through a helper:
//
//	eval(rewriteEval(eval, strict, inWith, hasNewTarget, TEXT))
//	eval(...rewriteEvalArguments(eval, strict, inWith, hasNewTarget, ...ARGUMENTS))
func (r *rewriter) rewriteEvalCall(call *ast.CallExpression) {
	if len(call.ArgumentList) == 0 {
		return
	}
	at := syntax.At(call.LeftParenthesis)
	inWith := r.context.inWith || len(r.withStatements) > 0
	context := []ast.Expression{call.Callee, at.Boolean(r.strict), at.Boolean(inWith), r.buildHasNewTarget(at)}
	if syntax.IsSpread(call.ArgumentList[0]) {
		prepared := buildHelperCall(at, "rewriteEvalArguments", append(context, call.ArgumentList...)...)
		call.ArgumentList = []ast.Expression{&ast.SpreadElement{Expression: prepared}}
	} else {
		call.ArgumentList[0] = buildHelperCall(at, "rewriteEval", append(context, call.ArgumentList[0])...)
	}
}

// evalTextIndex is the index of TEXT among the arguments of those helpers.
const evalTextIndex = 4

func (e *Evaluator) rewriteDirectEval(call goja.FunctionCall) goja.Value {
	if call.Argument(0) != e.vm.Intrinsic("eval") {
		return call.Argument(evalTextIndex)
	}
	context := evalContext{
		isEval: true, isDirect: true,
		strict: call.Argument(1).ToBoolean(), inWith: call.Argument(2).ToBoolean(), hasNewTarget: call.Argument(3).ToBoolean(),
		isNewTargetUndefined: goja.IsUndefined(call.Argument(3)),
	}
	return e.rewriteEvalText(call.Argument(evalTextIndex), context)
}

func (e *Evaluator) rewriteDirectEvalArguments(call goja.FunctionCall) goja.Value {
	arguments := slices.Clone(call.Arguments[evalTextIndex:])
	if len(arguments) > 0 {
		arguments[0] = e.rewriteDirectEval(call)
	}
	return ecma.NewArray(e.vm.Runtime, arguments)
}

// rewriteEvalText returns the text that eval must run for value. That is value itself if it is not a string,
// if no rewrite changes it, or if it does not parse, so that goja throws the error.
func (e *Evaluator) rewriteEvalText(value goja.Value, context evalContext) goja.Value {
	text, ok := value.(goja.String)
	if !ok {
		return value
	}
	// The text may contain functions of any kind.
	e.overrideConstructors(allFunctionKinds)
	source := &Source{Name: evalName, Text: EscapeLoneSurrogates(text)}
	if rewritten := e.rewriteImports(source.Text); rewritten != source.Text {
		source.Text = rewritten
		value = e.vm.ToValue(rewritten)
	}
	tree, err := Parse(source, source.Text)
	if err != nil {
		return value
	}
	omitSource := func(string) string { return "" }
	unchanged := syntax.Print(tree, omitSource)
	_, err = rewriteProgram(source, tree, context)
	e.throwIfSyntaxError(err)
	if syntax.Print(tree, omitSource) == unchanged && !source.syntax.isRejectedByGoja {
		return value
	}
	return e.vm.ToValue(syntax.Print(tree, encodeSourceComment))
}

// SetImportRewriter provides the function that replaces the import() calls, which goja cannot parse, in the text
// of an eval or of a function constructor. Its referrer is the caller's [Source.Referrer] as a string literal.
func (e *Evaluator) SetImportRewriter(rewrite func(referrer, text string) string) {
	e.importRewriter = rewrite
}

func (e *Evaluator) rewriteImports(text string) string {
	if e.importRewriter == nil || !strings.Contains(text, "import") {
		return text
	}
	referrer := ""
	for _, frame := range e.vm.CaptureCallStack(0, nil) {
		if source := e.vm.Sources.Find(frame.SrcName()); source != nil && source.Referrer != "" {
			referrer = source.Referrer
			break
		}
	}
	return e.importRewriter(strconv.Quote(referrer), text)
}

// throwIfSyntaxError throws a [*SyntaxError] as a JavaScript SyntaxError, and any other error as it is.
func (e *Evaluator) throwIfSyntaxError(err error) {
	if syntaxError, ok := errors.AsType[*SyntaxError](err); ok {
		panic(e.vm.NewError("SyntaxError", "", "%s", syntaxError.Message))
	}
	ecma.Must(err)
}

// EscapeLoneSurrogates converts source code or a pattern to UTF-8, with an escape sequence for each surrogate that is not in a pair.
func EscapeLoneSurrogates(text goja.String) string {
	converted := text.String()
	if !strings.ContainsRune(converted, utf8.RuneError) {
		return converted
	}
	var escaped strings.Builder
	followsBackslash := false
	for i := 0; i < text.Length(); i++ {
		character := rune(text.CharAt(i))
		if i+1 < text.Length() {
			if pair := utf16.DecodeRune(character, rune(text.CharAt(i+1))); pair != utf8.RuneError {
				character = pair
				i++
			}
		}
		switch {
		case !utf16.IsSurrogate(character):
			escaped.WriteRune(character)
		case followsBackslash:
			fmt.Fprintf(&escaped, `u%x`, character)
		default:
			fmt.Fprintf(&escaped, `\u%x`, character)
		}
		followsBackslash = !followsBackslash && character == '\\'
	}
	return escaped.String()
}

// overrideEval overrides the implementation of eval, which only an indirect call reaches, to rewrite its text.
func (e *Evaluator) overrideEval(eval *goja.Object) {
	call, _ := private.NativeFunction(eval)
	original := *call
	*call = func(call goja.FunctionCall) goja.Value {
		call.Arguments = []goja.Value{e.rewriteEvalText(call.Argument(0), evalContext{isEval: true})}
		return original(call)
	}
}
