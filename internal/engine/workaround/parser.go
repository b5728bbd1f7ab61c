package workaround

import (
	"errors"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// FilterParseError returns the error of parsing tree, or nil if the only error is a false report of an await or yield
// expression in a parameter list. goja reports that for a parenthesized one in a function that is itself a default value.
//
// Upstream: 067f4c1.
func FilterParseError(tree *ast.Program, err error) error {
	list, ok := errors.AsType[parser.ErrorList](err)
	isOtherError := func(err *parser.Error) bool { return !strings.Contains(err.Message, " in formal parameter") }
	if !ok || tree == nil || slices.ContainsFunc(list, isOtherError) {
		return err
	}
	finder := &suspendingParameterFinder{}
	syntax.VisitStatements(finder, tree.Body)
	if finder.found {
		return err
	}
	return nil
}

// suspendingParameterFinder finds an await or yield expression directly in a parameter list. It also undoes the effect of the error on the tree.
type suspendingParameterFinder struct{ inParameters, found bool }

func (f *suspendingParameterFinder) Scope(scope syntax.Scope, descend func()) {
	outer := f.inParameters
	if scope.IsFunction() || scope.Variables != nil {
		f.inParameters = scope.Variables == nil
	}
	if arrow, ok := scope.Node.(*ast.ArrowFunctionLiteral); ok {
		convertBodyToBlock(arrow)
	}
	descend()
	f.inParameters = outer
}

func (f *suspendingParameterFinder) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(f, node)
	return node
}

func (f *suspendingParameterFinder) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.SequenceExpression:
		// After an error the parser wraps each parenthesized expression in a sequence expression.
		if len(node.Sequence) == 1 {
			return f.Expression(node.Sequence[0])
		}
	case *ast.AwaitExpression, *ast.YieldExpression:
		f.found = f.found || f.inParameters
	}
	syntax.VisitChildren(f, node)
	return node
}
