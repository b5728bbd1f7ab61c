package compile

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// AwaitedGlob is the method of import.meta.glob that a hoisted call invokes. Its last argument is the module's own
// import(), so that import cycles are detected. It returns a promise of the call's result.
const AwaitedGlob = "awaited"

// globHoister replaces each eager import.meta.glob call with a constant. Files are still matched at run time, so that the
// compiled module depends only on its source text.
type globHoister struct {
	*moduleBuilder
	declarations []ast.Statement
}

// hoistGlobs replaces the eager import.meta.glob calls in body with constants, and returns their declarations.
func (b *moduleBuilder) hoistGlobs(body []ast.Statement) []ast.Statement {
	if hoisting := b.options.Hoisting; hoisting == nil || !hoisting.Globs || !strings.Contains(b.source.Text, "import.meta.glob") {
		return nil
	}
	g := &globHoister{moduleBuilder: b}
	syntax.VisitStatements(g, body)
	return g.declarations
}

func (g *globHoister) Expression(node ast.Expression) ast.Expression {
	call, ok := node.(*ast.CallExpression)
	if !ok || !g.isEagerGlob(call) {
		syntax.VisitChildren(g, node)
		return node
	}
	at := syntax.At(call.Idx0())
	name := "%glob" + strconv.Itoa(len(g.declarations))
	g.variables[at.Identifier(name).Name] = &variable{kind: token.LET, declarationCount: 1, importIndex: -1, localIndex: -1}
	const specifier = "%specifier"
	ownImport := at.Call(engine.BuildHelperReference(at, ImportHelper), at.Identifier(slotsName), at.Number(int(Evaluation)), at.Identifier(specifier))
	call.ArgumentList = append(call.ArgumentList, at.Arrow(ownImport, specifier))
	call.Callee = at.Dot(call.Callee, AwaitedGlob)
	g.declarations = append(g.declarations, at.Declare(token.CONST, at.Identifier(name), &ast.AwaitExpression{Await: call.Idx0(), Argument: call}))
	return at.Identifier(name)
}

func (g *globHoister) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(g, node)
	return node
}

func (g *globHoister) Scope(_ syntax.Scope, descend func()) { descend() }

func (g *globHoister) isEagerGlob(call *ast.CallExpression) bool {
	method, ok := call.Callee.(*ast.DotExpression)
	if !ok || method.Identifier.Name != "glob" || !g.isImportProperty(method.Left, "meta") || len(call.ArgumentList) != 2 {
		return false
	}
	options, ok := call.ArgumentList[1].(*ast.ObjectLiteral)
	return ok && isLiteral(call.ArgumentList[0]) && isLiteral(options) && slices.ContainsFunc(options.Value, func(property ast.Property) bool {
		keyed := property.(*ast.PropertyKeyed)
		key, _ := keyed.Key.(*ast.StringLiteral)
		value, _ := keyed.Value.(*ast.BooleanLiteral)
		return key != nil && key.Value == "eager" && value != nil && value.Value
	})
}
