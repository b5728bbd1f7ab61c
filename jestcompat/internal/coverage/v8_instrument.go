package coverage

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// blockRewriter is the [syntax.Visitor] that inserts a hit wherever V8's block coverage has a counter.
type blockRewriter struct {
	probeBuilder
	// function is the one that is being visited.
	function *v8Function
	// unnamedFunctions are the anonymous functions directly inside function for which V8 may still infer a name.
	unnamedFunctions []*v8Function
	// callee is the callee of the last visited call. V8 infers no name for it.
	callee ast.Node
	// continuations holds the reserved end offsets. Of the nodes that end at one offset, only the outermost gets a continuation.
	continuations map[int]bool
}

// addBlock adds the counter of the range from start to end, and returns its hit.
func (b *blockRewriter) addBlock(start, end int) ast.Expression {
	slot, hit := b.newHit(start)
	b.function.blocks = append(b.function.blocks, v8Block{start: start, end: end, slot: slot})
	return hit
}

// reserveContinuation reserves the continuation at offset, and returns false if it was already reserved. See [openEnd].
func (b *blockRewriter) reserveContinuation(offset int) bool {
	isTaken := b.continuations[offset]
	b.continuations[offset] = true
	return !isTaken
}

func (b *blockRewriter) Statement(node ast.Statement) ast.Statement {
	end, hasContinuation := b.findContinuation(node)
	if hasContinuation {
		hasContinuation = b.reserveContinuation(end)
	}
	b.rewriteStatement(node)
	if !hasContinuation {
		return node
	}
	return syntax.At(node.Idx0()).Block(node, syntax.NewExpressionStatement(b.addBlock(end, openEnd)))
}

// findContinuation returns the offset at which the continuation of node starts, and whether V8 counts one for that type of statement.
func (b *blockRewriter) findContinuation(node ast.Statement) (offset int, ok bool) {
	switch node := node.(type) {
	case *ast.BlockStatement, *ast.BranchStatement, *ast.IfStatement, *ast.ReturnStatement, *ast.SwitchStatement, *ast.ThrowStatement, *ast.TryStatement:
		return b.findEnd(node), true
	case *ast.LabelledStatement:
		return b.findContinuation(node.Statement)
	}
	if body := findLoopBody(node); body != nil {
		return b.findEnd(*body), true
	}
	return 0, false
}

// rewriteList rewrites the statements of a block, function or case clause, the last of which has no continuation.
func (b *blockRewriter) rewriteList(list []ast.Statement) {
	for _, statement := range slices.Backward(list) {
		switch statement.(type) {
		case *ast.EmptyStatement, *ast.FunctionDeclaration:
			continue
		}
		if end, ok := b.findContinuation(statement); ok && !declaresLexicalLoopVariable(statement) {
			b.reserveContinuation(end)
		}
		break
	}
	syntax.VisitStatements(b, list)
}

// declaresLexicalLoopVariable reports whether node is a loop that V8 wraps in a block, so that it never counts as the last statement of a list.
func declaresLexicalLoopVariable(node ast.Statement) bool {
	var head ast.Node
	switch node := node.(type) {
	case *ast.ForStatement:
		head = node.Initializer
	case *ast.ForInStatement:
		head = node.Into
	case *ast.ForOfStatement:
		head = node.Into
	case *ast.LabelledStatement:
		return declaresLexicalLoopVariable(node.Statement)
	}
	switch head.(type) {
	case *ast.ForDeclaration, *ast.ForLoopInitializerLexicalDecl:
		return true
	}
	return false
}

func (b *blockRewriter) rewriteStatement(node ast.Statement) {
	switch node := node.(type) {
	case *ast.BlockStatement:
		b.rewriteList(node.List)
	case *ast.IfStatement:
		b.rewriteIf(node)
	case *ast.LabelledStatement:
		// No hit may be inserted between a label and its loop.
		b.rewriteStatement(node.Statement)
	case *ast.SwitchStatement:
		node.Discriminant = b.Expression(node.Discriminant)
		for _, clause := range node.Body {
			hit := b.addBlock(b.findStart(clause), b.findClauseEnd(clause))
			if clause.Test != nil {
				clause.Test = b.Expression(clause.Test)
			}
			b.rewriteList(clause.Consequent)
			clause.Consequent = prependHitToList(hit, clause.Consequent)
		}
	case *ast.TryStatement:
		b.rewriteTry(node)
	default:
		body := findLoopBody(node)
		if body == nil {
			syntax.VisitChildren(b, node)
			return
		}
		hit := b.addBlock(b.findStart(*body), b.findEnd(*body))
		syntax.VisitChildren(b, node)
		*body = prependHitStatement(hit, *body)
	}
}

func (b *blockRewriter) rewriteIf(node *ast.IfStatement) {
	consequentEnd := b.findEnd(node.Consequent)
	// The else block starts at consequentEnd, and replaces the continuation.
	b.reserveContinuation(consequentEnd)
	node.Test = b.Expression(node.Test)
	hit := b.addBlock(b.findStart(node.Consequent), consequentEnd)
	node.Consequent = prependHitStatement(hit, b.Statement(node.Consequent))
	if node.Alternate != nil {
		hit := b.addBlock(consequentEnd, b.findEnd(node.Alternate))
		node.Alternate = prependHitStatement(hit, b.Statement(node.Alternate))
	}
}

func (b *blockRewriter) rewriteTry(node *ast.TryStatement) {
	lastEnd := b.findEnd(node.Body)
	b.rewriteList(node.Body.List)
	if clause := node.Catch; clause != nil {
		lastEnd = b.findEnd(clause.Body)
		hit := b.addBlock(b.findStart(clause), lastEnd)
		b.rewriteList(clause.Body.List)
		clause.Body.List = prependHitToList(hit, clause.Body.List)
	}
	if node.Finally == nil {
		return
	}
	if node.Catch != nil {
		// V8 parses this as a try-catch inside a try-finally, and the inner statement has a continuation.
		inner := &ast.TryStatement{Try: node.Try, Body: node.Body, Catch: node.Catch}
		node.Body = syntax.At(node.Try).Block(inner, syntax.NewExpressionStatement(b.addBlock(lastEnd, openEnd)))
		node.Catch = nil
	}
	hit := b.addBlock(b.tokenStart(b.findToken(lastEnd)), b.findEnd(node.Finally))
	b.rewriteList(node.Finally.List)
	node.Finally.List = prependHitToList(hit, node.Finally.List)
}

// rewriteOperand rewrites an operand that is not always evaluated. Its block starts at the operator before it.
func (b *blockRewriter) rewriteOperand(operator int, operand ast.Expression) ast.Expression {
	hit := b.addBlock(operator, b.findRangeEnd(operator, operand))
	return prependHit(hit, b.Expression(operand), "")
}

func (b *blockRewriter) Expression(node ast.Expression) ast.Expression {
	if link := findOptionalLink(node); link != nil {
		first := b.allocateSlots(valueSlotCount)
		start := b.findOperator(link)
		b.function.blocks = append(b.function.blocks, v8Block{start: start, end: b.findRangeEnd(start, node), slot: first + notNullishSlot})
		defer b.countOptionalLink(first, node)
	}
	if isLogical(node) {
		binary := node.(*ast.BinaryExpression)
		operator := b.findOperator(binary.Left)
		binary.Left = b.Expression(binary.Left)
		binary.Right = b.rewriteOperand(operator, binary.Right)
		return node
	}
	switch node := node.(type) {
	case *ast.AwaitExpression, *ast.YieldExpression:
		return b.rewriteSuspension(node)
	case *ast.CallExpression:
		b.callee = node.Callee
		syntax.VisitChildren(b, node)
	case *ast.ConditionalExpression:
		question := b.findOperator(node.Test)
		colon := b.findOperator(node.Consequent)
		node.Test = b.Expression(node.Test)
		node.Consequent = b.rewriteOperand(question, node.Consequent)
		node.Alternate = b.rewriteOperand(colon, node.Alternate)
	case *ast.PropertyKeyed:
		if function, ok := node.Value.(*ast.FunctionLiteral); ok && node.Kind != ast.PropertyKindValue {
			b.rewriteFunction(function, findName(node.Key).String(), function.ParameterList, function.Body)
		} else {
			syntax.VisitChildren(b, node)
		}
	default:
		syntax.VisitChildren(b, node)
	}
	b.inferNames(node)
	return node
}

// rewriteSuspension counts the continuation of an await or yield expression.
func (b *blockRewriter) rewriteSuspension(node ast.Expression) ast.Expression {
	end := b.skipSemicolon(b.findEnd(node))
	hasContinuation := b.reserveContinuation(end)
	syntax.VisitChildren(b, node)
	if !hasContinuation {
		return node
	}
	first := b.allocateSlots(valueSlotCount)
	b.function.blocks = append(b.function.blocks, v8Block{start: end, end: openEnd, slot: first + anyValueSlot})
	return b.countValue(first, node)
}

// inferNames reproduces the function name inference that V8's parser performs after node. An assignment
// or a property names all of b.unnamedFunctions, and a call removes the last of them.
func (b *blockRewriter) inferNames(node ast.Expression) {
	var target, value ast.Expression
	switch node := node.(type) {
	case *ast.CallExpression:
		value = node
	case *ast.Binding:
		target, value = node.Target, node.Initializer
	case *ast.AssignExpression:
		if node.Operator == token.ASSIGN {
			target, value = node.Left, node.Right
		}
	case *ast.PropertyKeyed:
		b.nameUnnamedFunctions(node.Key)
	case *ast.PropertyShort:
		b.nameUnnamedFunctions(&node.Name)
	}
	switch value.(type) {
	case nil:
	case *ast.CallExpression, *ast.NewExpression:
		b.unnamedFunctions = b.unnamedFunctions[:max(0, len(b.unnamedFunctions)-1)]
	default:
		b.nameUnnamedFunctions(target)
	}
}

func (b *blockRewriter) nameUnnamedFunctions(target ast.Expression) {
	if member, ok := target.(*ast.DotExpression); ok {
		target = &member.Identifier
	}
	for _, function := range b.unnamedFunctions {
		function.name = formatFunctionName(findName(target).String())
	}
	b.unnamedFunctions = nil
}

// formatFunctionName returns a placeholder for a name that is computed.
func formatFunctionName(name string) string {
	if name == "" {
		return "<computed>"
	}
	return name
}

func (b *blockRewriter) Scope(scope syntax.Scope, descend func()) {
	isCallee := scope.Node == b.callee
	var function *v8Function
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		function = b.rewriteFunction(node, "", node.ParameterList, node.Body)
	case *ast.FunctionLiteral:
		function = b.rewriteFunction(node, "", node.ParameterList, node.Body)
		if node.Name != nil {
			function.name = node.Name.Name.String()
		}
	case *ast.ClassLiteral:
		b.rewriteClass(node)
	default:
		descend()
	}
	if function != nil && function.name == "" && !isCallee {
		b.unnamedFunctions = append(b.unnamedFunctions, function)
	}
}

// addFunction returns a new function, and the hit for its start.
func (b *blockRewriter) addFunction(name string, start, end int) (*v8Function, ast.Expression) {
	slot, hit := b.newHit(start)
	function := &v8Function{name: name, v8Block: v8Block{start: start, end: end, slot: slot}}
	b.file.functions = append(b.file.functions, function)
	return function, hit
}

// enterFunction makes function the current function, until leave is called.
func (b *blockRewriter) enterFunction(function *v8Function) (leave func()) {
	outer := b.function
	anonymous := b.unnamedFunctions
	b.function = function
	b.unnamedFunctions = nil
	return func() {
		b.function = outer
		b.unnamedFunctions = anonymous
	}
}

func (b *blockRewriter) rewriteFunction(node ast.Node, name string, parameters *ast.ParameterList, body ast.Node) *v8Function {
	start := b.findStart(node)
	function, hit := b.addFunction(name, start, b.findRangeEnd(start, body))
	outerAnonymous := b.unnamedFunctions
	leave := b.enterFunction(function)
	for _, parameter := range parameters.List {
		b.Expression(parameter)
	}
	switch body := body.(type) {
	case *ast.ExpressionBody:
		// V8 parses an expression body together with the enclosing code, so its calls and assignments affect the enclosing unnamedFunctions.
		b.unnamedFunctions = slices.Clone(outerAnonymous)
		body.Expression = prependHit(hit, b.Expression(body.Expression), "")
		outerAnonymous = slices.DeleteFunc(outerAnonymous, func(outer *v8Function) bool { return !slices.Contains(b.unnamedFunctions, outer) })
	case *ast.BlockStatement:
		b.rewriteList(body.List)
		body.List = prependHitToList(hit, body.List)
	}
	leave()
	b.unnamedFunctions = outerAnonymous
	return function
}

func (b *blockRewriter) rewriteClass(node *ast.ClassLiteral) {
	if node.SuperClass != nil {
		node.SuperClass = b.Expression(node.SuperClass)
	}
	var instanceMembers, staticMembers []ast.ClassElement
	for _, element := range node.Body {
		switch element := element.(type) {
		case *ast.MethodDefinition:
			b.rewriteFunction(element, formatFunctionName(findName(element.Key).String()), element.Body.ParameterList, element.Body.Body)
		case *ast.ClassStaticBlock:
			staticMembers = append(staticMembers, element)
		case *ast.FieldDefinition:
			if element.Static {
				staticMembers = append(staticMembers, element)
			} else if !b.isAbsentParameterField(element) {
				instanceMembers = append(instanceMembers, element)
			}
		}
	}
	b.rewriteInitializer("<instance_members_initializer>", instanceMembers)
	b.rewriteInitializer("<static_initializer>", staticMembers)
}

// isAbsentParameterField reports whether cloche's esbuild declares field for a parameter property while Vite's version does not.
func (b *blockRewriter) isAbsentParameterField(field *ast.FieldDefinition) bool {
	if b.compiler != Esbuild || b.file.rules.Dialect.Has(dialect.ParameterPropertiesAreFields) {
		return false
	}
	before := b.findOriginalToken(b.mapStart(b.findStart(field))) - 1
	for slices.Contains(typeScriptModifiers, b.original.tokenText(before)) {
		before--
	}
	return b.original.tokenText(before) == "(" || b.original.tokenText(before) == ","
}

// rewriteInitializer adds the synthetic function in which V8 runs a class's fields and static blocks.
func (b *blockRewriter) rewriteInitializer(name string, members []ast.ClassElement) {
	if len(members) == 0 {
		return
	}
	function, hit := b.addFunction(name, b.findStart(members[0]), b.findEnd(members[len(members)-1]))
	leave := b.enterFunction(function)
	defer leave()
	for _, member := range members {
		switch member := member.(type) {
		case *ast.ClassStaticBlock:
			b.rewriteList(member.Block.List)
			member.Block.List = prependHitToList(hit, member.Block.List)
		case *ast.FieldDefinition:
			value := syntax.At(member.Idx).Undefined()
			if member.Initializer != nil {
				value = b.Expression(member.Initializer)
			}
			b.nameUnnamedFunctions(member.Key)
			member.Initializer = prependHit(hit, value, findName(member.Key))
		}
		// Only the first member counts the call.
		hit = nil
	}
}
