package compile

import (
	"slices"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// fieldDropper is the AST visitor that implements [Transform.DropBareFields].
type fieldDropper struct{}

func (d fieldDropper) Expression(node ast.Expression) ast.Expression {
	syntax.VisitChildren(d, node)
	return node
}

func (d fieldDropper) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(d, node)
	return node
}

func (fieldDropper) Scope(scope syntax.Scope, descend func()) {
	if class, ok := scope.Node.(*ast.ClassLiteral); ok {
		class.Body = slices.DeleteFunc(class.Body, isBareField)
	}
	descend()
}

func isBareField(element ast.ClassElement) bool {
	field, ok := element.(*ast.FieldDefinition)
	if !ok {
		return false
	}
	_, private := field.Key.(*ast.PrivateIdentifier)
	return field.Initializer == nil && !private
}
