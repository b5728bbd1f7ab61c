package engine

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// A plain call in goja leaves new.target as it was in the caller. A function that uses it therefore starts with
//
//	const ǃnewTarget = new.target && newTarget(new.target)
//
// where the helper checks that the function was not called plainly. Class constructors and field initializers need no check.

// newTargetName is a valid identifier, so that the text of a direct eval can refer to it.
const newTargetName = "ǃnewTarget"

// rewriteNewTarget returns the replacement of a new.target expression.
func (r *rewriter) rewriteNewTarget(node *ast.MetaProperty) ast.Expression {
	at := syntax.At(node.Idx)
	if r.bindNewTarget() {
		return at.Value(at.Identifier(newTargetName))
	}
	if value := r.buildParameterNewTarget(at); value != nil {
		return value
	}
	return node
}

// buildHasNewTarget builds the argument hasNewTarget for a direct eval. Its value is true if newTargetName
// is visible, undefined if new.target is undefined, and false if goja's new.target must be used.
func (r *rewriter) buildHasNewTarget(at syntax.At) ast.Expression {
	if r.bindNewTarget() {
		return at.Boolean(true)
	}
	if value := r.buildParameterNewTarget(at); value != nil {
		return syntax.Conditional(value, at.Boolean(false), at.Undefined())
	}
	return at.Boolean(false)
}

// buildParameterNewTarget builds the value of new.target in a parameter list, or in the text of an eval there.
// It returns nil elsewhere, and in an arrow function, which has no frame of a constructible function to check.
func (r *rewriter) buildParameterNewTarget(at syntax.At) ast.Expression {
	if r.context.isNewTargetUndefined && !slices.ContainsFunc(r.scopes, syntax.Scope.BindsThis) {
		return at.Undefined()
	}
	depth := r.findCallableScope()
	if depth < 0 {
		return nil
	}
	function := r.scopes[depth].Node.(*ast.FunctionLiteral)
	if !function.Async && !function.Generator && slices.ContainsFunc(r.scopes[depth+1:], syntax.Scope.IsFunction) {
		return nil
	}
	return buildCheckedNewTarget(at, function)
}

// bindNewTarget makes newTargetName visible in the current scope, and reports whether that is needed and possible.
func (r *rewriter) bindNewTarget() bool {
	if !slices.ContainsFunc(r.scopes, syntax.Scope.BindsThis) {
		if r.context.hasNewTarget {
			r.exposeInWith(newTargetName, 0)
		}
		return r.context.hasNewTarget
	}
	depth := r.findCallableScope()
	if depth < 0 || depth+1 == len(r.scopes) || r.scopes[depth+1].Variables == nil {
		return false
	}
	r.newTargetUsers[r.scopes[depth].Node.(*ast.FunctionLiteral)] = true
	r.exposeInWith(newTargetName, depth+1)
	return true
}

// findCallableScope returns the depth of the function that new.target belongs to, or -1 if there is none that can be called plainly.
func (r *rewriter) findCallableScope() int {
	for depth, scope := range slices.Backward(r.scopes) {
		if !scope.BindsThis() {
			continue
		}
		class, _ := r.scopes[depth-1].Node.(*ast.ClassLiteral)
		if function, ok := scope.Node.(*ast.FunctionLiteral); ok && (class == nil || function != findConstructor(class)) {
			return depth
		}
		break
	}
	return -1
}

// declareNewTarget declares newTargetName in function, if bindNewTarget has requested it.
func (r *rewriter) declareNewTarget(function *ast.FunctionLiteral) {
	if r.newTargetUsers[function] {
		at := syntax.At(function.Body.LeftBrace)
		function.Body.List = syntax.PrependStatements(function.Body.List, at.Declare(token.CONST, at.Identifier(newTargetName), buildCheckedNewTarget(at, function)))
	}
}

// buildCheckedNewTarget builds the correct value of new.target, to be evaluated in the frame of function.
func buildCheckedNewTarget(at syntax.At, function *ast.FunctionLiteral) ast.Expression {
	if function.Async || function.Generator {
		return at.Undefined()
	}
	meta := at.Identifier("new")
	newTarget := &ast.MetaProperty{Meta: meta, Property: at.Identifier("target"), Idx: meta.Idx}
	return syntax.Binary(newTarget, token.LOGICAL_AND, buildHelperCall(at, "newTarget", newTarget))
}

// filterNewTarget returns undefined if the calling function was called directly by JavaScript code, and otherwise its argument.
//
// goja constructs a function, and calls one from Go, with new.target set correctly. It then puts either a native frame
// or an empty one between the function and its caller. An empty frame counts toward the depth of a stack trace but is left
// out of it, so a trace that should end at the caller ends early, or with an async caller in its place.
func (h *HelperTable) filterNewTarget(call goja.FunctionCall) goja.Value {
	// The frames of this helper and of the function come first.
	const callerIndex = 2
	var exactBuffer, deeperBuffer [callerIndex + 2]goja.StackFrame
	exact := h.vm.CaptureCallStack(callerIndex+1, exactBuffer[:0])
	if len(exact) <= callerIndex || exact[callerIndex].SrcName() == "<native>" {
		return call.Argument(0)
	}
	if deeper := h.vm.CaptureCallStack(callerIndex+2, deeperBuffer[:0]); deeper[callerIndex] != exact[callerIndex] {
		return call.Argument(0)
	}
	return goja.Undefined()
}
