package engine

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// LowerAwaitToYield rewrites the statements of an async function for a generator
// whose driver awaits what it yields. Each awaited operand goes through wrap.
func LowerAwaitToYield(list []ast.Statement, wrap func(at syntax.At, operand ast.Expression) ast.Expression) {
	syntax.VisitStatements(&awaitLowering{wrap: wrap}, list)
}

// awaitLowering turns await into yield, within one function.
type awaitLowering struct {
	// isAsyncGenerator is set for an async generator, whose yields must be distinguished from its awaits.
	isAsyncGenerator bool
	wrap             func(at syntax.At, operand ast.Expression) ast.Expression
}

func (l *awaitLowering) buildAwait(at syntax.At, operand ast.Expression) ast.Expression {
	if l.wrap != nil {
		operand = l.wrap(at, operand)
	}
	return at.Yield(operand)
}

func (l *awaitLowering) Scope(scope syntax.Scope, descend func()) {
	if !scope.IsFunction() {
		descend()
	}
}

func (l *awaitLowering) Expression(node ast.Expression) ast.Expression {
	syntax.VisitChildren(l, node)
	switch node := node.(type) {
	case *ast.AwaitExpression:
		return l.buildAwait(syntax.At(node.Await), node.Argument)
	case *ast.YieldExpression:
		if l.isAsyncGenerator {
			at := syntax.At(node.Yield)
			helper := "asyncYield"
			if node.Delegate {
				helper = "asyncDelegate"
			}
			if node.Argument == nil {
				node.Argument = at.Undefined()
			}
			return at.Yield(buildHelperCall(at, helper, node.Argument))
		}
	}
	return node
}

func (l *awaitLowering) Statement(node ast.Statement) ast.Statement {
	// Labels must stay on the loop, inside the statements that are added around it.
	loop := &node
	for {
		labelled, ok := (*loop).(*ast.LabelledStatement)
		if !ok {
			break
		}
		loop = &labelled.Statement
	}
	if forOf, ok := (*loop).(*ast.ForOfStatement); ok && forOf.Await {
		syntax.VisitChildren(l, forOf)
		*loop = l.buildForAwaitLoop(forOf)
		return l.buildIteratorCleanup(forOf, node)
	}
	syntax.VisitChildren(l, node)
	if statement, ok := node.(*ast.ReturnStatement); ok && l.isAsyncGenerator && statement.Argument != nil {
		statement.Argument = syntax.At(statement.Return).Yield(statement.Argument)
	}
	return node
}

const iterationName = "%iteration"

// buildForAwaitLoop builds the loop of a for await, on an Iteration of js/async-iteration.js:
//
//	while (%iteration.step(yield %iteration.next())) { TARGET = %iteration.value; BODY }
func (l *awaitLowering) buildForAwaitLoop(loop *ast.ForOfStatement) ast.Statement {
	at := syntax.At(loop.For)
	iteration := at.Identifier(iterationName)
	value := at.Dot(iteration, "value")
	var bind ast.Statement
	switch into := loop.Into.(type) {
	case *ast.ForDeclaration:
		kind := token.LET
		if into.IsConst {
			kind = token.CONST
		}
		bind = at.Declare(kind, into.Target, value)
	case *ast.ForIntoExpression:
		bind = syntax.NewExpressionStatement(syntax.Assign(into.Expression, value))
	case *ast.ForIntoVar:
		bind = syntax.NewExpressionStatement(syntax.Assign(into.Binding.Target, value))
	}
	next := l.buildAwait(at, at.Call(at.Dot(iteration, "next")))
	return &ast.WhileStatement{While: loop.For, Test: at.Call(at.Dot(iteration, "step"), next), Body: at.Block(bind, loop.Body)}
}

// buildIteratorCleanup wraps that loop in the statements that open and close its iterator:
//
//	const %iteration = asyncIteration(SOURCE);
//	try { LOOP }
//	catch (%error) { try { if (%iteration.mustClose()) yield %iteration.close() } catch {} throw %error }
//	finally { if (%iteration.mustClose()) %iteration.checkResult(yield %iteration.close()) }
func (l *awaitLowering) buildIteratorCleanup(loop *ast.ForOfStatement, labelled ast.Statement) ast.Statement {
	at := syntax.At(loop.For)
	index := loop.For
	call := func(method string, arguments ...ast.Expression) ast.Expression {
		return at.Call(at.Dot(at.Identifier(iterationName), method), arguments...)
	}
	closeQuietly := &ast.TryStatement{
		Try:   index,
		Body:  at.Block(at.If(call("mustClose"), syntax.NewExpressionStatement(l.buildAwait(at, call("close"))))),
		Catch: &ast.CatchStatement{Catch: index, Body: at.Block()},
	}
	rethrow := &ast.ThrowStatement{Throw: index, Argument: at.Identifier("%error")}
	return at.Block(
		at.Declare(token.CONST, at.Identifier(iterationName), buildHelperCall(at, "asyncIteration", loop.Source)),
		&ast.TryStatement{
			Try:     index,
			Body:    at.Block(labelled),
			Catch:   &ast.CatchStatement{Catch: index, Parameter: at.Identifier("%error"), Body: at.Block(closeQuietly, rethrow)},
			Finally: at.Block(at.If(call("mustClose"), syntax.NewExpressionStatement(call("checkResult", l.buildAwait(at, call("close")))))),
		},
	)
}
