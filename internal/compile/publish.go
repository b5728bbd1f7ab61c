package compile

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// publishExports adds the statements that pass the module's exports to the linker. It returns those that run before the
// first yield separately, as hoisted.
//
// Most exports are never reassigned. Publishing them as values avoids a closure for each export and a call for each read.
func (b *moduleBuilder) publishExports(body []ast.Statement) (hoisted, result []ast.Statement) {
	result = make([]ast.Statement, 0, len(body)+len(b.Locals))
	for _, statement := range body {
		switch declaration := statement.(type) {
		case *ast.ClassDeclaration:
			result = b.publishValue(append(result, statement), declaration.Class.Name)
		case *ast.FunctionDeclaration:
			result = append(result, statement)
			hoisted = b.publishValue(hoisted, declaration.Function.Name)
		case *ast.LexicalDeclaration:
			// Publish each binding separately, because the next initializer may read it through an import cycle.
			for i, binding := range declaration.List {
				single := &ast.LexicalDeclaration{Idx: declaration.Idx, Token: declaration.Token, List: declaration.List[i : i+1]}
				result = b.publishValue(append(result, single), binding.Target)
			}
		case *ast.VariableStatement:
			for i, binding := range declaration.List {
				single := &ast.VariableStatement{Var: declaration.Var, List: declaration.List[i : i+1]}
				result = b.publishValue(append(result, single), binding.Target)
			}
		default:
			result = append(result, statement)
		}
	}
	at := syntax.At(b.source.Index(0))
	for i, local := range b.Locals {
		if local.Live {
			hoisted = append(hoisted, newPublishStatement(at, i, at.Arrow(at.Identifier(local.Name))))
		}
	}
	return hoisted, result
}

// publishValue appends to list the statement that publishes target, if target is an export that is never reassigned.
func (b *moduleBuilder) publishValue(list []ast.Statement, target ast.BindingTarget) []ast.Statement {
	name, ok := target.(*ast.Identifier)
	if !ok || !b.isConstantExport(name.Name) {
		return list
	}
	index := b.variables[name.Name].localIndex
	b.Locals[index].Live = false
	return append(list, newPublishStatement(syntax.At(name.Idx), index, name))
}

func (b *moduleBuilder) isConstantExport(name unistring.String) bool {
	declared := b.variables[name]
	return declared.localIndex >= 0 && declared.declarationCount == 1 && !b.assigned[name] && !b.usesEval
}

func newPublishStatement(at syntax.At, index int, value ast.Expression) ast.Statement {
	return syntax.NewExpressionStatement(syntax.Assign(newSlotAccess(at, newSlot(SlotLocal, index)), value))
}
