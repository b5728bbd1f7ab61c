package syntax

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// IsName reports whether node is the identifier name.
func IsName(node ast.Expression, name unistring.String) bool {
	identifier, ok := node.(*ast.Identifier)
	return ok && identifier.Name == name
}

// IsLogical reports whether operator is &&, || or ??.
func IsLogical(operator token.Token) bool {
	return operator == token.LOGICAL_AND || operator == token.LOGICAL_OR || operator == token.COALESCE
}

// IsSpread reports whether node is `...operand`.
func IsSpread(node ast.Expression) bool {
	_, ok := node.(*ast.SpreadElement)
	return ok
}

// IsDirectEval reports whether call is a direct eval if its callee turns out to be the built-in function.
func IsDirectEval(call *ast.CallExpression) bool { return IsName(call.Callee, "eval") }

// IsAnonymousFunction reports whether node is a function or class that takes its name from its context.
func IsAnonymousFunction(node ast.Expression) bool {
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral:
		return true
	case *ast.ClassLiteral:
		return node.Name == nil
	case *ast.FunctionLiteral:
		return node.Name == nil
	}
	return false
}

// ChainOperand returns the field that holds what a member access, a call or a `?.` applies to, or nil for any other node.
func ChainOperand(node ast.Expression) *ast.Expression {
	switch node := node.(type) {
	case *ast.BracketExpression:
		return &node.Left
	case *ast.CallExpression:
		return &node.Callee
	case *ast.DotExpression:
		return &node.Left
	case *ast.Optional:
		return &node.Expression
	case *ast.PrivateDotExpression:
		return &node.Left
	}
	return nil
}

// StripLabels returns the statement that a sequence of labels applies to, which is node if it has no label.
func StripLabels(node ast.Statement) ast.Statement {
	if labelled, ok := node.(*ast.LabelledStatement); ok {
		return StripLabels(labelled.Statement)
	}
	return node
}

// IsDeclaration reports whether node declares a function, a class or a lexical binding in the enclosing block.
func IsDeclaration(node ast.Statement) bool {
	switch StripLabels(node).(type) {
	case *ast.ClassDeclaration, *ast.FunctionDeclaration, *ast.LexicalDeclaration:
		return true
	}
	return false
}

// VisitReferences visits the name of each variable that node reads or assigns, in nested scopes too.
func VisitReferences(node ast.Node, visit func(unistring.String)) {
	if expression, ok := node.(ast.Expression); ok {
		referenceVisitor(visit).Expression(expression)
	} else {
		VisitChildren(referenceVisitor(visit), node)
	}
}

type referenceVisitor func(unistring.String)

func (v referenceVisitor) Scope(_ Scope, descend func()) { descend() }

func (v referenceVisitor) Statement(node ast.Statement) ast.Statement {
	VisitChildren(v, node)
	return node
}

func (v referenceVisitor) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.Identifier:
		v(node.Name)
	case *ast.PropertyShort:
		v(node.Name.Name)
	}
	VisitChildren(v, node)
	return node
}
