package engine

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// A lexer that runs `text = text.slice(n)` gets a rope that shares memory, and `text[0]` or `text != ""` would copy it.
// Those operations call no built-in function, and have the same result for a prefix, so they are applied to `helper(text)`.
const (
	// PrefixHelper names the helper that returns its argument, or a prefix of it if that is a long string.
	PrefixHelper = "prefix"
	// PrefixLength is the length of that prefix.
	PrefixLength = 4
)

// slicedReads finds such reads of each variable or property that is assigned a slice of itself.
type slicedReads struct {
	sliced map[slicedReference]bool
	reads  []prefixRead
}

// slicedReference is a variable within one function, or a property anywhere in the source.
type slicedReference struct {
	name     unistring.String
	function ast.Node
}

type prefixRead struct {
	reference slicedReference
	operand   *ast.Expression
}

// recordExpression records node, which is inside scopes, if it is such an assignment or read.
func (s *slicedReads) recordExpression(node ast.Expression, scopes []syntax.Scope) {
	switch node := node.(type) {
	case *ast.AssignExpression:
		if !isSliceOf(node.Right, node.Left) {
			return
		}
		if reference, ok := identifyReference(node.Left, scopes); ok {
			if s.sliced == nil {
				s.sliced = map[slicedReference]bool{}
			}
			s.sliced[reference] = true
		}
	case *ast.BinaryExpression:
		if (node.Operator == token.EQUAL || node.Operator == token.NOT_EQUAL) && isEmptyString(node.Right) {
			s.recordRead(&node.Left, scopes)
		}
	case *ast.BracketExpression:
		if isPrefixIndex(node.Member) {
			s.recordRead(&node.Left, scopes)
		}
	}
}

func (s *slicedReads) recordRead(operand *ast.Expression, scopes []syntax.Scope) {
	if reference, ok := identifyReference(*operand, scopes); ok {
		s.reads = append(s.reads, prefixRead{reference, operand})
	}
}

// rewriteReads changes the reads, once the whole source has been recorded.
func (s *slicedReads) rewriteReads() {
	for _, read := range s.reads {
		if s.sliced[read.reference] {
			*read.operand = buildHelperCall(syntax.At((*read.operand).Idx0()), PrefixHelper, *read.operand)
		}
	}
}

func isPrefixIndex(node ast.Expression) bool {
	literal, ok := node.(*ast.NumberLiteral)
	if !ok {
		return false
	}
	index, ok := literal.Value.(int64)
	return ok && index < PrefixLength
}

// isSliceOf reports whether value is a chain of method calls on target, of which the first slices it.
func isSliceOf(value, target ast.Expression) bool {
	call, ok := value.(*ast.CallExpression)
	if !ok {
		return false
	}
	method, ok := call.Callee.(*ast.DotExpression)
	if !ok {
		return false
	}
	switch method.Identifier.Name {
	case "slice", "substr", "substring":
		return getReferenceName(method.Left) == getReferenceName(target)
	}
	return isSliceOf(method.Left, target)
}

// identifyReference accepts a variable, and a property of this or of a variable.
func identifyReference(node ast.Expression, scopes []syntax.Scope) (reference slicedReference, ok bool) {
	switch node.(type) {
	case *ast.Identifier:
		for _, scope := range slices.Backward(scopes) {
			if scope.IsFunction() {
				return slicedReference{getReferenceName(node), scope.Node}, true
			}
		}
		return slicedReference{name: getReferenceName(node)}, true
	case *ast.DotExpression, *ast.PrivateDotExpression:
		switch (*syntax.ChainOperand(node)).(type) {
		case *ast.Identifier, *ast.ThisExpression:
			return slicedReference{name: getReferenceName(node)}, true
		}
	}
	return reference, false
}
