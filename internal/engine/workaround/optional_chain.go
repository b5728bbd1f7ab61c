package workaround

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// A `?.` that short-circuits jumps to the end of its chain, and leaves on the operand stack whatever the
// calls to its right had pushed: a marker for spread arguments, or a receiver for a callee that is itself a call.
// A parenthesized chain that is called leaves one value too few. Such chains become conditional expressions.
//
// Upstream: 713fcc0.

// isFaultyChain reports whether a short circuit in chain would corrupt the operand stack.
func isFaultyChain(chain *ast.OptionalChain) bool {
	// The links are visited from right to left. hasPushed is set after a call that pushes before it evaluates its callee.
	hasPushed, isCallee := false, false
	for link := chain.Expression; syntax.ChainOperand(link) != nil; link = *syntax.ChainOperand(link) {
		switch link := link.(type) {
		case *ast.Optional:
			if hasPushed || isCallee && isFaultyCallee(link.Expression) {
				return true
			}
		case *ast.CallExpression:
			hasPushed = hasPushed || isCallee || slices.ContainsFunc(link.ArgumentList, syntax.IsSpread)
			isCallee = true
		default:
			isCallee = false
		}
	}
	return false
}

// isFaultyCallee reports whether callee is a parenthesized chain.
func isFaultyCallee(callee ast.Expression) bool {
	_, ok := callee.(*ast.OptionalChain)
	return ok
}

func isFaultyDelete(node *ast.UnaryExpression) bool {
	chain, ok := node.Operand.(*ast.OptionalChain)
	return ok && node.Operator == token.DELETE && isFaultyChain(chain)
}

// lowerChain returns the equivalent of a faulty chain, of its deletion, or of a call with a faulty callee:
//
//	a?.b()()    (t = a) == null ? void 0 : t.b()()
func (r *rewriter) lowerChain(node ast.Expression) ast.Expression {
	at := syntax.At(node.Idx0())
	if r.findBlock() == nil {
		// Neither await nor yield is allowed where there is no block.
		return at.Call(at.Arrow(node))
	}
	l := &chainLowering{rewriter: r, at: at}
	switch node := node.(type) {
	case *ast.OptionalChain:
		return l.guardShortCircuit(l.lowerLink(node.Expression), at.Undefined())
	case *ast.UnaryExpression:
		node.Operand = l.lowerLink(node.Operand.(*ast.OptionalChain).Expression)
		return l.guardShortCircuit(node, at.Boolean(true))
	}
	return l.lowerLink(node)
}

// chainLowering lowers the links of one chain.
type chainLowering struct {
	*rewriter
	at syntax.At
	// shortCircuits evaluates the links before each `?.` that has been lowered, until one is nullish. It is nil at first.
	shortCircuits ast.Expression
}

// guardShortCircuit returns an expression that evaluates to fallback if the chain short-circuits, and otherwise to value.
func (l *chainLowering) guardShortCircuit(value, fallback ast.Expression) ast.Expression {
	return syntax.Conditional(l.shortCircuits, fallback, value)
}

// checkNullish makes the chain short-circuit if value is nullish, and returns the temporary that holds it.
func (l *chainLowering) checkNullish(value ast.Expression) ast.Expression {
	temporary := l.newTemporary(l.at)
	test := syntax.Binary(syntax.Assign(temporary, value), token.EQUAL, &ast.NullLiteral{Idx: file.Idx(l.at)})
	if l.shortCircuits != nil {
		test = syntax.Binary(l.shortCircuits, token.LOGICAL_OR, test)
	}
	l.shortCircuits = test
	return temporary
}

// lowerLink returns what remains of link to evaluate after shortCircuits.
func (l *chainLowering) lowerLink(link ast.Expression) ast.Expression {
	switch link := link.(type) {
	case *ast.Optional:
		return l.checkNullish(l.lowerLink(link.Expression))
	case *ast.CallExpression:
		if optional, ok := link.Callee.(*ast.Optional); ok {
			function, receiver := l.splitCallee(optional.Expression)
			return l.callWithReceiver(link, l.checkNullish(function), receiver)
		}
		if isFaultyCallee(link.Callee) {
			function, receiver := l.splitCallee(link.Callee)
			temporary := l.newTemporary(l.at)
			return syntax.Sequence(syntax.Assign(temporary, function), l.callWithReceiver(link, temporary, receiver))
		}
	}
	if operand := syntax.ChainOperand(link); operand != nil {
		*operand = l.lowerLink(*operand)
	}
	return link
}

// splitCallee lowers callee, and returns an expression for the function and one for its receiver, or nil if it has none.
func (l *chainLowering) splitCallee(callee ast.Expression) (function, receiver ast.Expression) {
	switch node := callee.(type) {
	case *ast.OptionalChain:
		inner := &chainLowering{rewriter: l.rewriter, at: l.at}
		function, receiver = inner.splitCallee(node.Expression)
		return inner.guardShortCircuit(function, l.at.Undefined()), receiver
	case *ast.BracketExpression, *ast.DotExpression, *ast.PrivateDotExpression:
		object := syntax.ChainOperand(callee)
		if _, ok := (*object).(*ast.SuperExpression); ok {
			return callee, l.at.This()
		}
		receiver = l.newTemporary(l.at)
		*object = syntax.Assign(receiver, l.lowerLink(*object))
		return callee, receiver
	}
	return l.lowerLink(callee), nil
}

// callWithReceiver makes call apply to the temporary function. If that is not callable, goja throws its usual error:
//
//	(typeof function === "function" ? callMethod : function)(function, receiver, ARGUMENTS)
func (l *chainLowering) callWithReceiver(call *ast.CallExpression, function, receiver ast.Expression) ast.Expression {
	call.Callee = function
	if receiver != nil {
		call.Callee = syntax.Conditional(l.at.HasType(function, "function"), l.Helper(l.at, callMethodHelper), function)
		call.ArgumentList = slices.Insert(call.ArgumentList, 0, function, receiver)
	}
	return call
}
