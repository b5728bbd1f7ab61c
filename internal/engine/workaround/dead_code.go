package workaround

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// goja compiles code that it knows to be unreachable into a temporary program, but records its jumps and
// variables in the live one. These rewrites prevent it from detecting that code is unreachable.
//
// Upstream: d497397 and 20ff6a5.

// mayBeConstant reports whether goja may evaluate node at compile time.
func mayBeConstant(node ast.Expression) bool {
	switch node := node.(type) {
	case *ast.BooleanLiteral, *ast.NullLiteral, *ast.NumberLiteral, *ast.StringLiteral:
		return true
	case *ast.BinaryExpression:
		return (syntax.IsLogical(node.Operator) || mayBeConstant(node.Right)) && mayBeConstant(node.Left)
	case *ast.UnaryExpression:
		return mayBeConstant(node.Operand)
	}
	return false
}

// hideConstantTest turns a constant test into `(0, test)`, which goja evaluates at run time.
func hideConstantTest(test *ast.Expression) {
	if mayBeConstant(*test) {
		*test = syntax.At((*test).Idx0()).Value(*test)
	}
}

// hideConstantLoopTest is hideConstantTest, except for the usual tests of an endless loop, which has no unreachable body.
func hideConstantLoopTest(test *ast.Expression) {
	if value, ok := evaluateBoolean(*test); !ok || !value {
		hideConstantTest(test)
	}
}

// evaluateBoolean evaluates a boolean or integer literal, or its negation.
func evaluateBoolean(node ast.Expression) (value, ok bool) {
	switch node := node.(type) {
	case *ast.BooleanLiteral:
		return node.Value, true
	case *ast.NumberLiteral:
		integer, ok := node.Value.(int64)
		return integer != 0, ok
	case *ast.UnaryExpression:
		value, ok = evaluateBoolean(node.Operand)
		return !value, ok && node.Operator == token.NOT
	}
	return false, false
}

// isolateBranches puts each break or continue that has more than expressions after it in a block of its own. goja treats the
// rest as unreachable only where it tracks the completion value, so the statements that may set that go into the block too.
func (r *rewriter) isolateBranches(list []ast.Statement) []ast.Statement {
	if r.functionDepth > 0 {
		return list
	}
	isolated := make([]ast.Statement, 0, len(list))
	start := 0
	for i, statement := range list {
		isolated = append(isolated, statement)
		if branch, ok := statement.(*ast.BranchStatement); ok && slices.ContainsFunc(list[i+1:], isNotExpression) {
			block := syntax.At(branch.Idx).Block(slices.Clone(isolated[start:])...)
			isolated = append(isolated[:start], block)
			start = len(isolated)
		} else if syntax.IsDeclaration(statement) {
			start = len(isolated)
		}
	}
	return isolated
}

func isNotExpression(node ast.Statement) bool {
	_, ok := node.(*ast.ExpressionStatement)
	return !ok
}
