package workaround

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/cloche/cloche/internal/engine/syntax"
)

func (r *rewriter) reportEarlyError(index file.Idx, message string) {
	if r.err == nil {
		r.err = &EarlyError{Index: index, Message: message}
	}
}

// rejectPrivateConstructor rejects a method named #constructor.
//
// Upstream: 8b8212f.
func (r *rewriter) rejectPrivateConstructor(class *ast.ClassLiteral) {
	for _, element := range class.Body {
		if method, ok := element.(*ast.MethodDefinition); ok {
			if key, ok := method.Key.(*ast.PrivateIdentifier); ok && key.Name == "constructor" {
				r.reportEarlyError(key.Idx, "Class constructor may not be a private method")
			}
		}
	}
}

// rejectSuspendingField rejects an await or yield expression directly in a field initializer, which has no coroutine to suspend.
//
// Upstream: 9faae62.
func (r *rewriter) rejectSuspendingField(node ast.Expression) {
	for _, scope := range slices.Backward(r.scopes) {
		if _, ok := scope.Node.(*ast.FieldDefinition); ok {
			r.reportEarlyError(node.Idx0(), "Unexpected reserved word")
		}
		if scope.IsFunction() {
			return
		}
	}
}

// rejectUnterminatedSwitch rejects a switch that has no closing brace.
//
// Upstream: 982ef58.
func (r *rewriter) rejectUnterminatedSwitch(node *ast.SwitchStatement) {
	if node.RightBrace == 0 {
		r.reportEarlyError(node.Switch, "Unexpected end of input")
	}
}

// rejectLoopVariableConflict rejects `for (var name of ...)` in the scope of a let, const or class of that name.
//
// Upstream: 6ff0e31.
func (r *rewriter) rejectLoopVariableConflict(target ast.BindingTarget) {
	variable, ok := target.(*ast.Identifier)
	if !ok {
		return
	}
	for _, scope := range slices.Backward(r.scopes) {
		if block, ok := scope.Node.(*ast.BlockStatement); ok {
			for i, statement := range block.List {
				if isFunctionDeclaration(statement) {
					continue
				}
				syntax.VisitLexicalNames(block.List[i:i+1], func(name *ast.Identifier) {
					if name.Name == variable.Name {
						r.reportEarlyError(variable.Idx, fmt.Sprintf("Identifier '%s' has already been declared", name.Name))
					}
				})
			}
		}
		if scope.Variables != nil {
			return
		}
	}
}
