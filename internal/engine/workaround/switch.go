package workaround

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// moveSwitchDeclarations leaves no declaration directly in a switch that contains a direct eval,
// for which goja computes a stack size of -1 and tries to allocate 64 GiB.
//
// Each clause becomes a block that also has the clauses that it falls through to. A variable that
// such a block does not declare is found around the switch, in its temporal dead zone:
//
//	{ const d = DISCRIMINANT; { switch (d) { case A: { FUNCTIONS; CLAUSES; break } ... } FUNCTIONS; let VARIABLES } }
//
// Upstream: a4d55be.
func moveSwitchDeclarations(node *ast.SwitchStatement) ast.Statement {
	at := syntax.At(node.Switch)
	var functions []ast.Statement
	var variables []*ast.Identifier
	// A declaration whose pattern binds no name opens a scope too.
	hasDeclaration := false
	for _, clause := range node.Body {
		for _, statement := range clause.Consequent {
			_, isLexical := statement.(*ast.LexicalDeclaration)
			hasDeclaration = hasDeclaration || isLexical
			if isFunctionDeclaration(statement) {
				functions = append(functions, statement)
			} else {
				syntax.VisitLexicalNames([]ast.Statement{statement}, func(name *ast.Identifier) { variables = append(variables, name) })
			}
		}
	}
	if len(functions) == 0 && len(variables) == 0 && !hasDeclaration {
		return node
	}

	remaining := []ast.Statement{&ast.BranchStatement{Idx: node.Switch, Token: token.BREAK}}
	for _, clause := range slices.Backward(node.Body) {
		if len(clause.Consequent) == 0 {
			continue
		}
		if endsAbruptly(clause.Consequent) {
			remaining = nil
		}
		remaining = slices.Concat(slices.DeleteFunc(clause.Consequent, isFunctionDeclaration), remaining)
		clause.Consequent = []ast.Statement{at.Block(slices.Concat(functions, remaining)...)}
	}

	discriminant := at.Identifier("%discriminant")
	declaration := at.Declare(token.CONST, discriminant, node.Discriminant)
	node.Discriminant = discriminant
	scope := at.Block(append([]ast.Statement{node}, functions...)...)
	if len(variables) > 0 {
		scope.List = append(scope.List, at.Let(variables...))
	}
	return at.Block(declaration, scope)
}

func isFunctionDeclaration(node ast.Statement) bool {
	_, ok := syntax.StripLabels(node).(*ast.FunctionDeclaration)
	return ok
}

// endsAbruptly reports whether the last statement of list is a jump, or a block that ends with one.
func endsAbruptly(list []ast.Statement) bool {
	if len(list) == 0 {
		return false
	}
	switch last := list[len(list)-1].(type) {
	case *ast.BlockStatement:
		return endsAbruptly(last.List)
	case *ast.BranchStatement, *ast.ReturnStatement, *ast.ThrowStatement:
		return true
	}
	return false
}
