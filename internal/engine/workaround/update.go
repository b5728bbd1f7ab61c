package workaround

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// If the operand of ++ or -- is not stored as an integer, the result is stored as a float even when it is integral,
// and then differs from the equal integer for Map, Set, includes and Object.is. goja converts an operand such as
// a string only if the result is used, and never converts -0.
//
// A variable is updated by addition, unless every value assigned to it is an integer, as in most loops.
// A property must be read only once, so it is only converted, and -0 remains.
//
// Upstream: 15c1eca.

func isUpdate(node *ast.UnaryExpression) bool {
	return node.Operator == token.INCREMENT || node.Operator == token.DECREMENT
}

func isVoid(node *ast.UnaryExpression) bool { return node.Operator == token.VOID }

// forceConversion makes goja use the result of update, which is never nullish.
func forceConversion(update *ast.UnaryExpression) ast.Expression {
	return syntax.Binary(update, token.COALESCE, syntax.At(update.Idx).Number(0))
}

// convertUpdatedProperties forces the conversion in each update of a property whose result goja may drop with
// the value of node. If isUnused is set, updates also take the prefix form, which is faster.
func convertUpdatedProperties(node *ast.Expression, isUnused bool) {
	switch expression := (*node).(type) {
	case *ast.BinaryExpression:
		// goja drops the value of the right operand only after a constant.
		if syntax.IsLogical(expression.Operator) && mayBeConstant(expression.Left) {
			convertUpdatedProperties(&expression.Right, isUnused)
		}
	case *ast.ConditionalExpression:
		convertUpdatedProperties(&expression.Consequent, isUnused)
		convertUpdatedProperties(&expression.Alternate, isUnused)
	case *ast.SequenceExpression:
		convertUpdatedProperties(&expression.Sequence[len(expression.Sequence)-1], isUnused)
	case *ast.UnaryExpression:
		if !isUpdate(expression) {
			return
		}
		if isUnused {
			expression.Idx = expression.Idx0()
			expression.Postfix = false
		}
		if _, isVariable := expression.Operand.(*ast.Identifier); !isVariable {
			*node = forceConversion(expression)
		}
	}
}

// valueType is what is known of a value at compile time. Each type is a subset of the one before it.
type valueType int

const (
	anyType valueType = iota
	numberType
	// integerType excludes -0. It is also assumed for a difference with an integer: a fraction stays a float anyway.
	integerType
)

func inferType(node ast.Expression) valueType {
	switch node := node.(type) {
	case *ast.BinaryExpression:
		return inferResultType(inferType(node.Left), node.Operator, inferType(node.Right))
	case *ast.NumberLiteral:
		switch node.Value.(type) {
		case int64:
			return integerType
		case float64:
			return numberType
		}
	case *ast.UnaryExpression:
		literal, isLiteral := node.Operand.(*ast.NumberLiteral)
		if node.Operator == token.MINUS && isLiteral && literal.Value != int64(0) {
			return inferType(literal)
		}
	}
	return anyType
}

func inferResultType(left valueType, operator token.Token, right valueType) valueType {
	if max(left, right) == anyType {
		// Both operands may be BigInts.
		return anyType
	}
	switch operator {
	case token.PLUS:
		return min(left, right)
	case token.MINUS:
		return max(left, right)
	case token.MULTIPLY, token.SLASH, token.REMAINDER:
		return numberType
	case token.AND, token.OR, token.EXCLUSIVE_OR, token.SHIFT_LEFT, token.SHIFT_RIGHT, token.UNSIGNED_SHIFT_RIGHT:
		return integerType
	}
	return anyType
}

// updateAnalysis finds the type of each updated variable when its scope closes. It compares names only,
// so an assignment to a variable that shadows another counts for both.
type updateAnalysis struct {
	// logicalTime advances when a scope opens and after each binding.
	// An event is inside an open scope if its logicalTime is at least the scope's start.
	logicalTime int
	lastEval    int
	// lastAssignments holds, for each name, the logicalTime of the last assignment of an anyType and of a numberType value.
	lastAssignments map[unistring.String][integerType]int
	// pending holds, in source order, the updates of each name whose declaration has not been found.
	pending map[unistring.String][]pendingUpdate
}

type pendingUpdate struct {
	logicalTime int
	// placeholder has the update as its only element. It compiles to nothing of its own.
	placeholder *ast.SequenceExpression
}

func newUpdateAnalysis() updateAnalysis {
	return updateAnalysis{lastAssignments: map[unistring.String][integerType]int{}, pending: map[unistring.String][]pendingUpdate{}}
}

func (a *updateAnalysis) recordType(name unistring.String, assigned valueType) {
	if assigned != integerType {
		times := a.lastAssignments[name]
		times[assigned] = a.logicalTime
		a.lastAssignments[name] = times
	}
}

func (a *updateAnalysis) recordTargets(pattern ast.Expression) {
	syntax.VisitTargets(pattern, func(target *ast.Identifier) { a.recordType(target.Name, anyType) })
}

func (a *updateAnalysis) recordAssignment(target ast.Expression, operator token.Token, value ast.Expression) {
	variable, ok := target.(*ast.Identifier)
	switch {
	case !ok:
		a.recordTargets(target)
	case operator == token.ASSIGN:
		a.recordType(variable.Name, inferType(value))
	default:
		// If the old value is not an integer, another assignment records that.
		a.recordType(variable.Name, inferResultType(integerType, operator, inferType(value)))
	}
}

// inferVariableType returns the type of all the values that are assigned to name since start.
func (a *updateAnalysis) inferVariableType(name unistring.String, start int) valueType {
	switch times := a.lastAssignments[name]; {
	case a.lastEval >= start || times[anyType] >= start:
		return anyType
	case times[numberType] >= start:
		return numberType
	}
	return integerType
}

// resolveUpdates rewrites the pending updates of name since start, for a variable of type known.
func (a *updateAnalysis) resolveUpdates(name unistring.String, start int, known valueType) {
	updates := a.pending[name]
	for len(updates) > 0 && updates[len(updates)-1].logicalTime >= start {
		update := &updates[len(updates)-1].placeholder.Sequence[0]
		*update = rewriteVariableUpdate((*update).(*ast.UnaryExpression), known)
		updates = updates[:len(updates)-1]
	}
	if len(updates) == 0 {
		delete(a.pending, name)
	} else {
		a.pending[name] = updates
	}
}

// deferVariableUpdate returns a placeholder for update, which rewriteVariableUpdates fills.
func (r *rewriter) deferVariableUpdate(update *ast.UnaryExpression, variable *ast.Identifier) ast.Expression {
	if r.InWith {
		// The name may be a property.
		return forceConversion(update)
	}
	placeholder := syntax.Sequence(update)
	r.updates.pending[variable.Name] = append(r.updates.pending[variable.Name], pendingUpdate{r.updates.logicalTime, placeholder})
	return placeholder
}

// rewriteVariableUpdates rewrites the updates of the variables that the innermost scope declares.
func (r *rewriter) rewriteVariableUpdates() {
	analysis := &r.updates
	depth := len(r.scopes) - 1
	scope := r.scopes[depth]
	if len(analysis.pending) == 0 {
		return
	}
	resolveAsAny := func(name *ast.Identifier) { analysis.resolveUpdates(name.Name, scope.start, anyType) }
	if depth == 0 {
		// Other scripts can assign to top-level variables, and a name that is not declared may be a property.
		scope.VisitDeclarations(resolveAsAny)
		for _, updates := range analysis.pending {
			for _, update := range updates {
				update.placeholder.Sequence[0] = forceConversion(update.placeholder.Sequence[0].(*ast.UnaryExpression))
			}
		}
		return
	}
	if loop, ok := scope.Node.(*ast.ForStatement); ok {
		analysis.convertCounterOnce(loop, scope)
	}
	switch scope.Node.(type) {
	case *ast.BlockStatement, *ast.ForStatement, *ast.SwitchStatement:
		if scope.Variables != nil {
			// A var may redeclare a parameter.
			r.scopes[depth-1].VisitDeclarations(func(name *ast.Identifier) { analysis.recordType(name.Name, anyType) })
		}
		scope.VisitDeclarations(func(name *ast.Identifier) {
			if analysis.pending[name.Name] != nil {
				analysis.resolveUpdates(name.Name, scope.start, analysis.inferVariableType(name.Name, scope.start))
			}
		})
	default:
		scope.VisitDeclarations(resolveAsAny)
	}
}

// convertCounterOnce converts the counter of a loop in the first iteration only, if only its initial value may not be an integer:
//
//	for (let i = start, isFirst = true; TEST; isFirst ? (isFirst = false, CONVERTING_UPDATE) : ++i)
func (a *updateAnalysis) convertCounterOnce(loop *ast.ForStatement, scope openScope) {
	initializer, isLexical := loop.Initializer.(*ast.ForLoopInitializerLexicalDecl)
	placeholder, isSequence := loop.Update.(*ast.SequenceExpression)
	if !isLexical || !isSequence || initializer.LexicalDeclaration.Token != token.LET || len(placeholder.Sequence) > 1 {
		return
	}
	update, ok := placeholder.Sequence[0].(*ast.UnaryExpression)
	if !ok || !isUpdate(update) {
		return
	}
	declaration := &initializer.LexicalDeclaration
	syntax.VisitBoundNames(declaration.List, func(counter *ast.Identifier) {
		if syntax.IsName(update.Operand, counter.Name) && a.inferVariableType(counter.Name, scope.start) != integerType &&
			a.inferVariableType(counter.Name, scope.lastBindingEnd) == integerType {
			at := syntax.At(update.Idx)
			isFirst := at.Identifier("%isFirst")
			declaration.List = append(declaration.List, &ast.Binding{Target: isFirst, Initializer: at.Boolean(true)})
			loop.Update = syntax.Conditional(isFirst, syntax.Sequence(syntax.Assign(isFirst, at.Boolean(false)), placeholder), update)
		}
	})
}

// rewriteVariableUpdate returns the equivalent of update for a variable of type known:
//
//	++x    typeof x !== "number" ? ++x ?? 0 : x = x + 1
//	x++    typeof x !== "number" ? x++ ?? 0 : x - (x = x + 1, 0)
func rewriteVariableUpdate(update *ast.UnaryExpression, known valueType) ast.Expression {
	if known == integerType {
		return update
	}
	at := syntax.At(update.Idx)
	variable := update.Operand
	operator := token.PLUS
	if update.Operator == token.DECREMENT {
		operator = token.MINUS
	}
	addition := syntax.Assign(variable, syntax.Binary(variable, operator, at.Number(1)))
	if update.Postfix {
		addition = syntax.Binary(variable, token.MINUS, syntax.Sequence(addition, at.Number(0)))
	}
	if known == numberType {
		return addition
	}
	return syntax.Conditional(syntax.Binary(at.TypeOf(variable), token.STRICT_NOT_EQUAL, at.StringLiteral("number")), forceConversion(update), addition)
}
