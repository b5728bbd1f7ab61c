package workaround

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// avoidForwardReferences moves the parameters from the first default value on into a rest pattern, if a default value
// mentions eval, its own parameter or a later one. goja then ignores the arguments that are passed for parameters
// with default values, and builds a wrong arguments object. The function's length does not change:
//
//	(a, b = () => c, c = 1, ...d)    (a, ...[b = () => c, c = 1, ...d])
//
// Upstream: 159c9ae and 72fb78d.
func avoidForwardReferences(parameters *ast.ParameterList) {
	first := slices.IndexFunc(parameters.List, func(parameter *ast.Binding) bool { return parameter.Initializer != nil })
	if first < 0 || !hasForwardReference(parameters.List) {
		return
	}
	pattern := &ast.ArrayPattern{LeftBracket: parameters.Opening, RightBracket: parameters.Closing, Rest: parameters.Rest}
	for _, parameter := range parameters.List[first:] {
		var element ast.Expression = parameter.Target
		if parameter.Initializer != nil {
			element = syntax.Assign(element, parameter.Initializer)
		}
		pattern.Elements = append(pattern.Elements, element)
	}
	parameters.List = parameters.List[:first]
	parameters.Rest = pattern
}

func hasForwardReference(parameters []*ast.Binding) bool {
	mentioned := map[unistring.String]bool{}
	for _, parameter := range parameters {
		syntax.VisitReferences(parameter, func(name unistring.String) { mentioned[name] = true })
		if name, ok := parameter.Target.(*ast.Identifier); ok && (mentioned[name.Name] || mentioned["eval"]) {
			return true
		}
	}
	return false
}

// redirectCalleeName replaces, among the targets of an assignment, the name of an enclosing function expression
// with `[name][0]`. Sloppy code ignores such an assignment, but goja leaves its value on the operand stack.
//
// Upstream: cec5b1a.
func (r *rewriter) redirectCalleeName(target *ast.Expression) {
	switch node := (*target).(type) {
	case *ast.ArrayPattern:
		for i := range node.Elements {
			r.redirectCalleeName(&node.Elements[i])
		}
		r.redirectCalleeName(&node.Rest)
	case *ast.AssignExpression:
		r.redirectCalleeAssignment(node)
	case *ast.Identifier:
		if r.isSloppyCalleeName(node.Name) {
			at := syntax.At(node.Idx)
			*target = at.Index(at.Array(node), at.Number(0))
		}
	case *ast.ObjectPattern:
		for i, property := range node.Properties {
			if short, ok := property.(*ast.PropertyShort); ok && r.isSloppyCalleeName(short.Name.Name) {
				node.Properties[i] = syntax.ExpandShorthand(short)
			}
			if keyed, ok := node.Properties[i].(*ast.PropertyKeyed); ok {
				r.redirectCalleeName(&keyed.Value)
			}
		}
		r.redirectCalleeName(&node.Rest)
	}
}

// redirectCalleeAssignment applies redirectCalleeName to the target of node, and keeps the name that it gives to an anonymous function.
func (r *rewriter) redirectCalleeAssignment(node *ast.AssignExpression) {
	name, isName := node.Left.(*ast.Identifier)
	infersName := node.Operator == token.ASSIGN || syntax.IsLogical(node.Operator)
	if isName && infersName && !node.ParenthesizedLeft && syntax.IsAnonymousFunction(node.Right) && r.isSloppyCalleeName(name.Name) {
		at := syntax.At(name.Idx)
		node.Right = at.NameFunction(at.StringLiteral(name.Name), node.Right)
	}
	r.redirectCalleeName(&node.Left)
}

// isSloppyCalleeName reports whether name statically resolves to a function expression's own name, in sloppy code.
func (r *rewriter) isSloppyCalleeName(name unistring.String) bool {
	depth := len(r.scopes) - 1
	for depth >= 0 && (r.scopes[depth].Name == nil || r.scopes[depth].Name.Name != name) {
		depth--
	}
	if depth < 0 || r.InWith || r.isStrict() {
		return false
	}
	declarationCount := 0
	for _, scope := range r.scopes[depth:] {
		scope.VisitDeclarations(func(declared *ast.Identifier) {
			if declared.Name == name {
				declarationCount++
			}
		})
	}
	// A direct eval can declare the name in a nested scope. goja then resolves it at run time, which is correct.
	// The body of a function with simple parameters shares the scope of the name.
	if hasSimpleParameters(r.scopes[depth].Node.(*ast.FunctionLiteral).ParameterList) {
		depth++
	}
	return declarationCount == 1 && !slices.ContainsFunc(r.scopes[depth:], mayCallEval)
}

func hasSimpleParameters(parameters *ast.ParameterList) bool {
	return parameters.Rest == nil && !slices.ContainsFunc(parameters.List, func(parameter *ast.Binding) bool {
		_, isName := parameter.Target.(*ast.Identifier)
		return !isName || parameter.Initializer != nil
	})
}

// mayCallEval reports whether scope is a function whose text has a call of eval.
func mayCallEval(scope openScope) bool {
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		return strings.Contains(node.Source, "eval(")
	case *ast.FunctionLiteral:
		return strings.Contains(node.Source, "eval(")
	}
	return false
}

func (r *rewriter) isStrict() bool {
	return r.Strict || slices.ContainsFunc(r.scopes, func(scope openScope) bool { return scope.StartsStrictMode() })
}

// resolveCalleeFirst turns `f(g())` into `(0, f)(g())`, since goja evaluates the arguments before it throws the
// ReferenceError for an undeclared callee. Inside a with statement that would change the receiver.
//
// Upstream: 7dece42.
func (r *rewriter) resolveCalleeFirst(call *ast.CallExpression) {
	callee, ok := call.Callee.(*ast.Identifier)
	if ok && !r.InWith && !syntax.IsDirectEval(call) && slices.ContainsFunc(call.ArgumentList, hasSideEffect) {
		call.Callee = syntax.At(callee.Idx).Value(callee)
	}
}

// hasSideEffect reports whether evaluating node runs an operation that is usually evaluated for its effect.
func hasSideEffect(node ast.Expression) bool {
	var finder sideEffectFinder
	finder.Expression(node)
	return finder.found
}

// sideEffectFinder stops at the first call, so all the calls of a file together visit each node once.
type sideEffectFinder struct{ found bool }

func (*sideEffectFinder) Scope(syntax.Scope, func()) {}

func (*sideEffectFinder) Statement(node ast.Statement) ast.Statement { return node }

func (f *sideEffectFinder) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.AssignExpression, *ast.AwaitExpression, *ast.CallExpression, *ast.NewExpression, *ast.SpreadElement, *ast.YieldExpression:
		f.found = true
	case *ast.UnaryExpression:
		f.found = f.found || isUpdate(node)
	}
	if !f.found {
		syntax.VisitChildren(f, node)
	}
	return node
}
