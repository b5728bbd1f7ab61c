// Package workaround holds the workarounds for bugs of the pinned goja that upstream has since fixed.
//
// Each names the commit of github.com/dop251/goja that makes it unnecessary, and is harmless on a
// version that has that commit. To upgrade goja, delete the workarounds whose commits it includes.
//
// Bugs of the compiler are avoided by [Rewrite]. Bugs of built-in functions are avoided by the tables
// of [Fix] functions, which package intrinsics applies. The engine imports this package, so it cannot import the engine.
package workaround

import (
	"slices"
	"strconv"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// Options describe the context of the code that [Rewrite] is given.
type Options struct {
	// Eval is set for the text of an eval, whose top-level lexical declarations are local.
	Eval bool
	// Strict and InWith are set if the caller of a direct eval is strict, or is inside a with statement.
	Strict, InWith bool
	// Helper builds a reference to the function that [NewHelper] returns for name.
	Helper func(at syntax.At, name string) ast.Expression
}

// EarlyError is a syntax error that the pinned goja does not report.
type EarlyError struct {
	Index   file.Idx
	Message string
}

// Rewrite replaces, in place, the nodes that the pinned goja miscompiles. It returns the first early error, or nil.
func Rewrite(tree *ast.Program, options Options) *EarlyError {
	r := &rewriter{Options: options, updates: newUpdateAnalysis()}
	top := &ast.BlockStatement{List: tree.Body}
	r.Scope(syntax.Scope{Node: top, Variables: &tree.DeclarationList}, func() { syntax.VisitStatements(r, top.List) })
	tree.Body = top.List
	return r.err
}

type rewriter struct {
	Options
	err *EarlyError

	scopes []openScope
	labels []loopLabel
	// functionDepth counts the enclosing functions.
	functionDepth int
	// evalCount and superCount count the direct evals and the uses of super that have been visited.
	evalCount, superCount int
	temporaryCount        int
	updates               updateAnalysis
}

// openScope is a scope that encloses the node being visited.
type openScope struct {
	syntax.Scope
	// temporaries are the variables that the block must declare for rewritten code.
	temporaries []*ast.Identifier
	// start and lastBindingEnd are the values of [updateAnalysis.logicalTime] when the scope opened, and after its last binding.
	start, lastBindingEnd int
}

func (r *rewriter) Scope(scope syntax.Scope, descend func()) {
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		convertBodyToBlock(node)
		avoidForwardReferences(node.ParameterList)
	case *ast.ClassLiteral:
		r.rejectPrivateConstructor(node)
		r.nameComputedFields(node)
	case *ast.FunctionLiteral:
		avoidForwardReferences(node.ParameterList)
	}

	functionDepth, superCount := r.functionDepth, r.superCount
	if scope.IsFunction() {
		r.functionDepth++
	}
	r.updates.logicalTime++
	r.scopes = append(r.scopes, openScope{Scope: scope, start: r.updates.logicalTime})
	descend()
	r.rewriteVariableUpdates()
	temporaries := r.scopes[len(r.scopes)-1].temporaries
	r.scopes = r.scopes[:len(r.scopes)-1]
	r.functionDepth = functionDepth

	switch node := scope.Node.(type) {
	case *ast.BlockStatement:
		node.List = r.isolateBranches(node.List)
		if len(temporaries) > 0 {
			node.List = syntax.PrependStatements(node.List, syntax.At(temporaries[0].Idx).Let(temporaries...))
		}
	case *ast.FieldDefinition:
		if r.superCount > superCount {
			deferInitializer(node)
		}
	}
}

func (r *rewriter) Statement(node ast.Statement) ast.Statement {
	labelCount := len(r.labels)
	evalCount := r.evalCount
	inWith := r.InWith
	switch node := node.(type) {
	case *ast.BranchStatement:
		r.retargetContinue(node)
	case *ast.ExpressionStatement:
		// Outside functions the value may be the completion value.
		convertUpdatedProperties(&node.Expression, r.functionDepth > 0)
	case *ast.ForInStatement:
		r.visitLoopTarget(node.Into)
		r.snapshotKeys(node)
	case *ast.ForOfStatement:
		r.visitLoopTarget(node.Into)
	case *ast.ForStatement:
		hideConstantLoopTest(&node.Test)
		convertUpdatedProperties(&node.Update, true)
		if initializer, ok := node.Initializer.(*ast.ForLoopInitializerExpression); ok {
			convertUpdatedProperties(&initializer.Expression, true)
		}
	case *ast.IfStatement:
		hideConstantTest(&node.Test)
	case *ast.LabelledStatement:
		r.labels = append(r.labels, newLoopLabel(node))
	case *ast.WhileStatement:
		hideConstantLoopTest(&node.Test)
	case *ast.WithStatement:
		r.InWith = r.InWith || !syntax.IsImportScope(node)
	}

	syntax.VisitChildren(r, node)
	r.labels = r.labels[:labelCount]
	r.InWith = inWith

	if node, ok := node.(*ast.SwitchStatement); ok {
		r.rejectUnterminatedSwitch(node)
		for _, clause := range node.Body {
			clause.Consequent = r.isolateBranches(clause.Consequent)
		}
		if r.evalCount > evalCount {
			return moveSwitchDeclarations(node)
		}
	}
	return node
}

func (r *rewriter) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.Identifier, *ast.NumberLiteral, *ast.StringLiteral:
		return node
	case *ast.AssignExpression:
		r.updates.recordAssignment(node.Left, node.Operator, node.Right)
		r.redirectCalleeAssignment(node)
	case *ast.AwaitExpression, *ast.YieldExpression:
		r.rejectSuspendingField(node)
	case *ast.Binding:
		r.visitBinding(node)
		return node
	case *ast.CallExpression:
		if isFaultyCallee(node.Callee) {
			return r.Expression(r.lowerChain(node))
		}
		if syntax.IsDirectEval(node) {
			r.evalCount++
			r.updates.lastEval = r.updates.logicalTime
		}
		r.resolveCalleeFirst(node)
	case *ast.OptionalChain:
		if isFaultyChain(node) {
			return r.Expression(r.lowerChain(node))
		}
	case *ast.PropertyKeyed:
		computeProtoMethodKey(node)
	case *ast.SequenceExpression:
		for i := range len(node.Sequence) - 1 {
			convertUpdatedProperties(&node.Sequence[i], true)
		}
	case *ast.SuperExpression:
		r.superCount++
	case *ast.UnaryExpression:
		return r.visitUnary(node)
	}
	syntax.VisitChildren(r, node)
	return node
}

func (r *rewriter) visitBinding(node *ast.Binding) {
	if node.Initializer != nil {
		r.updates.recordAssignment(node.Target, token.ASSIGN, node.Initializer)
	}
	syntax.VisitChildren(r, node)
	r.updates.logicalTime++
	r.scopes[len(r.scopes)-1].lastBindingEnd = r.updates.logicalTime
}

func (r *rewriter) visitUnary(node *ast.UnaryExpression) ast.Expression {
	switch {
	case isFaultyDelete(node):
		return r.Expression(r.lowerChain(node))
	case isVoid(node):
		convertUpdatedProperties(&node.Operand, true)
	case isUpdate(node):
		r.redirectCalleeName(&node.Operand)
		if variable, ok := node.Operand.(*ast.Identifier); ok {
			return r.deferVariableUpdate(node, variable)
		}
	}
	syntax.VisitChildren(r, node)
	return node
}

func (r *rewriter) visitLoopTarget(into ast.ForInto) {
	switch into := into.(type) {
	case *ast.ForIntoExpression:
		r.updates.recordTargets(into.Expression)
		r.redirectCalleeName(&into.Expression)
	case *ast.ForIntoVar:
		r.updates.recordTargets(into.Binding.Target)
		r.rejectLoopVariableConflict(into.Binding.Target)
	}
}

// findBlock returns the innermost block that can declare temporaries for the node being visited.
// It returns nil in a parameter list, in a field initializer and at the top level of a script.
func (r *rewriter) findBlock() *openScope {
	for depth, scope := range slices.Backward(r.scopes) {
		if scope.IsFunction() {
			break
		}
		if _, ok := scope.Node.(*ast.BlockStatement); ok && (depth > 0 || r.Eval) {
			return &r.scopes[depth]
		}
	}
	return nil
}

// newTemporary declares a variable in the block that findBlock returns, which must not be nil.
func (r *rewriter) newTemporary(at syntax.At) *ast.Identifier {
	r.temporaryCount++
	temporary := at.Identifier("%temporary" + strconv.Itoa(r.temporaryCount))
	block := r.findBlock()
	block.temporaries = append(block.temporaries, temporary)
	return temporary
}

// convertBodyToBlock gives arrow a body that opens a scope and can declare temporaries. goja compiles both forms alike.
func convertBodyToBlock(arrow *ast.ArrowFunctionLiteral) {
	if body, ok := arrow.Body.(*ast.ExpressionBody); ok {
		at := syntax.At(arrow.Start)
		arrow.Body = at.Block(at.Return(body.Expression))
	}
}
