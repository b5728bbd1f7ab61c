package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// An async generator function is compiled as a generator function that awaits by yielding, so its parameters,
// super and scoping need no rewriting. Before any code can call it, a helper of js/async-generator.js
// replaces its prototypes with those whose next, return and throw are asynchronous.

func isAsyncGenerator(node ast.Expression) bool {
	function, ok := node.(*ast.FunctionLiteral)
	return ok && function.Async && function.Generator
}

// lowerAsyncGenerator turns function, an async generator, into a generator, in place.
func lowerAsyncGenerator(function *ast.FunctionLiteral) {
	syntax.VisitStatements(&awaitLowering{isAsyncGenerator: true}, function.Body.List)
	function.Async = false
}

// buildFunctionSetup builds the helper call that gives a lowered function its prototypes, and returns it.
// An anonymous function also gets inferredName, unless that is empty.
func buildFunctionSetup(at syntax.At, function ast.Expression, inferredName unistring.String) ast.Expression {
	return buildHelperCall(at, "asyncGeneratorFunction", function, at.StringLiteral(inferredName))
}

// buildMethodsSetup builds the helper call that does the same for the own properties of an object, and returns it.
func buildMethodsSetup(at syntax.At, object ast.Expression) ast.Expression {
	return buildHelperCall(at, "asyncGeneratorMethods", object)
}

// buildDeclarationSetups returns the helper calls for the async generators that a list of statements declares.
func buildDeclarationSetups(list []ast.Statement) (calls []ast.Expression) {
	for _, statement := range list {
		if declaration, ok := statement.(*ast.FunctionDeclaration); ok && isAsyncGenerator(declaration.Function) {
			name := declaration.Function.Name
			calls = append(calls, buildFunctionSetup(syntax.At(name.Idx), name, ""))
		}
	}
	return calls
}

// prependCalls inserts calls at the start of a list, in a statement that has no completion value of its own.
func prependCalls(list []ast.Statement, calls []ast.Expression) []ast.Statement {
	if len(calls) == 0 {
		return list
	}
	at := syntax.At(calls[0].Idx0())
	return syntax.PrependStatements(list, at.Discard(syntax.Sequence(calls...)))
}

// insertSwitchSetups puts the helper calls for a switch's declarations before its first test, and at the start
// of each clause, which a workaround may give its own copy of the declarations.
func insertSwitchSetups(statement *ast.SwitchStatement) {
	var calls []ast.Expression
	for _, clause := range statement.Body {
		calls = append(calls, buildDeclarationSetups(clause.Consequent)...)
	}
	if len(calls) == 0 {
		return
	}
	for _, clause := range statement.Body {
		if len(clause.Consequent) > 0 {
			clause.Consequent = prependCalls(clause.Consequent, calls)
		}
	}
	for _, clause := range statement.Body {
		if clause.Test != nil {
			clause.Test = &ast.SequenceExpression{Sequence: append(slices.Clone(calls), clause.Test)}
			return
		}
	}
}

// hasAsyncGeneratorProperty reports whether an object literal has an async generator that only the object can name.
func hasAsyncGeneratorProperty(literal *ast.ObjectLiteral) bool {
	return slices.ContainsFunc(literal.Value, func(property ast.Property) bool {
		keyed, ok := property.(*ast.PropertyKeyed)
		return ok && isAsyncGenerator(keyed.Value) && !isPrototypeSetter(keyed)
	})
}

func isPrototypeSetter(property *ast.PropertyKeyed) bool {
	key, ok := property.Key.(*ast.StringLiteral)
	return ok && key.Value == "__proto__" && !property.Computed && property.Kind == ast.PropertyKindValue
}

// insertClassSetups adds the helper calls for a class's async generator methods, in a first static block.
// A private instance method can be read only from an instance, so its call initializes a first private field.
func insertClassSetups(class *ast.ClassLiteral) {
	at := syntax.At(class.Class)
	var staticCalls, instanceCalls []ast.Expression
	hasPublicMethod := false
	for _, element := range class.Body {
		method, ok := element.(*ast.MethodDefinition)
		if !ok || !isAsyncGenerator(method.Body) {
			continue
		}
		key, isPrivate := method.Key.(*ast.PrivateIdentifier)
		if !isPrivate {
			hasPublicMethod = true
			continue
		}
		call := buildFunctionSetup(at, &ast.PrivateDotExpression{Left: at.This(), Identifier: *key}, "")
		if method.Static {
			staticCalls = append(staticCalls, call)
		} else {
			instanceCalls = append(instanceCalls, call)
		}
	}
	if hasPublicMethod {
		staticCalls = append(staticCalls, buildMethodsSetup(at, at.This()), buildMethodsSetup(at, at.Dot(at.This(), "prototype")))
	}
	if len(staticCalls) > 0 {
		prependStaticBlock(class, staticCalls...)
	}
	if len(instanceCalls) > 0 {
		field := &ast.FieldDefinition{
			Idx: file.Idx(at), Key: &ast.PrivateIdentifier{Identifier: *at.Identifier("%adopted")},
			Initializer: &ast.UnaryExpression{Operator: token.VOID, Idx: file.Idx(at), Operand: &ast.SequenceExpression{Sequence: instanceCalls}},
		}
		class.Body = slices.Insert(class.Body, 0, ast.ClassElement(field))
	}
}

// functionToString returns a Function.prototype.toString that JavaScript code cannot have replaced.
// For a function it uses no state of its own runtime, so all VMs share it.
var functionToString = sync.OnceValue(func() ecma.Native {
	return goja.New().Get("Object").(*goja.Object).Get("toString").Export().(ecma.Native)
})

// hasAsyncSource reports whether its argument is a function whose source starts with async.
func (h *HelperTable) hasAsyncSource(call goja.FunctionCall) goja.Value {
	if !ecma.IsCallable(call.Argument(0)) || ecma.KindOf(call.Argument(0)) == ecma.KindProxy {
		return h.vm.ToValue(false)
	}
	source := functionToString()(goja.FunctionCall{This: call.Argument(0)}).String()
	if strings.Contains(source, markerPrefix) {
		source = restoreFunctionText(source)
	}
	return h.vm.ToValue(strings.HasPrefix(source, "async"))
}
