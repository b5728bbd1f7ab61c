package engine

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// hoistBlockFunctions makes the functions of a sloppy block visible in the whole enclosing function.
//
// https://tc39.es/ecma262/#sec-block-level-function-declarations-web-legacy-compatibility-semantics
func (r *rewriter) hoistBlockFunctions(list []ast.Statement) []ast.Statement {
	for i := 0; i < len(list); i++ {
		declaration, ok := list[i].(*ast.FunctionDeclaration)
		if !ok || declaration.Function.Async || declaration.Function.Generator {
			continue
		}
		name := declaration.Function.Name
		if depth := r.findVariableScope(name); depth >= 0 {
			list = slices.Insert(list, i+1, r.copyToVariable(name, depth))
		}
	}
	return list
}

// findVariableScope returns the depth of the scope that `var name` would be declared in, or -1 if that would conflict with another declaration.
func (r *rewriter) findVariableScope(name *ast.Identifier) int {
	conflict := false
	check := func(declared *ast.Identifier) { conflict = conflict || declared.Name == name.Name }
	depth := len(r.scopes) - 1
	for ; r.scopes[depth].Variables == nil; depth-- {
		if !isSimpleCatch(r.scopes[depth].Node) {
			r.scopes[depth].VisitDeclarations(check)
		}
	}
	for _, statement := range r.scopes[depth].Node.(*ast.BlockStatement).List {
		if _, ok := statement.(*ast.FunctionDeclaration); !ok {
			syntax.VisitLexicalNames([]ast.Statement{statement}, check)
		}
	}
	if depth > 0 {
		syntax.Scope{Node: r.scopes[depth-1].Node}.VisitDeclarations(check)
	}
	if conflict {
		return -1
	}
	return depth
}

// isSimpleCatch reports whether node is a catch clause whose parameter is a name, which a var may redeclare.
func isSimpleCatch(node ast.Node) bool {
	clause, ok := node.(*ast.CatchStatement)
	if !ok {
		return false
	}
	_, isName := clause.Parameter.(*ast.Identifier)
	return isName
}

// copyToVariable declares the variable, and returns the statement that assigns the block's function to it.
// The block's binding hides the variable, so a function outside the block assigns it.
func (r *rewriter) copyToVariable(name *ast.Identifier, depth int) ast.Statement {
	at := syntax.At(name.Idx)
	scope := r.scopes[depth]
	setterName := "%set " + name.Name.String()
	setter := at.Identifier(setterName)
	assignment := syntax.Assign(name, at.Identifier("%value"))
	if depth == 0 && r.context.isDirect {
		r.declareEvalVariable(name, setter, at.Arrow(assignment, "%value"))
	} else {
		*scope.Variables = append(*scope.Variables, &ast.VariableDeclaration{Var: name.Idx, List: []*ast.Binding{{Target: name}}})
		if depth == 0 {
			return at.Discard(syntax.Assign(at.Index(at.This(), at.StringLiteral(name.Name)), name))
		}
		body := scope.Node.(*ast.BlockStatement)
		body.List = append(body.List, &ast.FunctionDeclaration{Function: &ast.FunctionLiteral{
			Function: name.Idx, Name: setter, ParameterList: at.Parameters("%value"), Body: at.Block(syntax.NewExpressionStatement(assignment)),
		}})
	}
	r.exposeInWith(setterName, depth)
	return at.Discard(syntax.Binary(setter, token.LOGICAL_AND, at.Call(setter, name)))
}

// declareEvalVariable declares the variable name in the caller of a direct eval, and the setter beside it.
// If the caller has a lexical declaration of name, the variable is not declared and the setter stays undefined:
//
//	let SETTER; try { eval("var NAME"); SETTER = FUNCTION } catch {}
func (r *rewriter) declareEvalVariable(name, setter *ast.Identifier, function ast.Expression) {
	isDeclared := false
	syntax.VisitLexicalNames(r.evalPrologue, func(declared *ast.Identifier) { isDeclared = isDeclared || declared.Name == setter.Name })
	if isDeclared {
		return
	}
	at := syntax.At(name.Idx)
	declaration := at.Call(at.Identifier("eval"), at.StringLiteral(unistring.NewFromString("var "+name.Name.String())))
	r.evalPrologue = append(r.evalPrologue, at.Let(setter), &ast.TryStatement{
		Body:  at.Block(at.Discard(declaration), at.Discard(syntax.Assign(setter, function))),
		Catch: &ast.CatchStatement{Body: at.Block()},
	})
}
