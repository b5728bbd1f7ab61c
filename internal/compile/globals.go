package compile

import (
	"strings"
	"unicode"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// qualifyHelperGlobals rewrites esbuild's helper declarations in statements to read Object, Symbol and other
// classes from the global object, because esbuild assumes that the file does not shadow those names.
func (c *compilation) qualifyHelperGlobals(statements []ast.Statement) {
	if c.original == "" {
		return
	}
	for _, statement := range statements {
		declaration, ok := statement.(*ast.VariableStatement)
		if !ok {
			continue
		}
		name, ok := declaration.List[0].Target.(*ast.Identifier)
		if ok && strings.HasPrefix(string(name.Name), "__") && !containsWord(c.original, string(name.Name)) {
			syntax.VisitChildren(globalQualifier{}, declaration)
		}
	}
}

// globalQualifier rewrites each reference to a global class as a property of the global object. It relies on the helpers'
// own variables having names that start in lower case or have one letter.
type globalQualifier struct{}

func (q globalQualifier) Expression(node ast.Expression) ast.Expression {
	if name, ok := node.(*ast.Identifier); ok && len(name.Name) > 1 && unicode.IsUpper(rune(name.Name[0])) {
		at := syntax.At(name.Idx)
		return at.Dot(engine.BuildHelperReference(at, engine.GlobalObjectHelper), string(name.Name))
	}
	syntax.VisitChildren(q, node)
	return node
}

func (q globalQualifier) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(q, node)
	return node
}

func (globalQualifier) Scope(_ syntax.Scope, descend func()) { descend() }
