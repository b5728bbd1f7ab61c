package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// istanbulRewriter is the [syntax.Visitor] that counts a file's statements, branches and functions, as Istanbul defines them.
// Under [V8Nodes] it does not modify the tree: every hit that it builds is nil, and the counts come from V8's blocks.
type istanbulRewriter struct {
	probeBuilder
	rules         *Rules
	hints         nodeHints
	ignoredLines  []bool
	functionCount int
	// importedNames is used by [istanbulRewriter.readsImportedMember].
	importedNames []string
	// assignedExports are the declarations that TypeScript replaces with an assignment to exports.
	assignedExports map[*ast.Binding]bool
}

// newProbe returns the execution count of the code at offset, and the hit to insert there.
func (r *istanbulRewriter) newProbe(offset int) (countExpression, ast.Expression) {
	if r.rules.Method == V8Nodes {
		slot := r.allocateSlots(1)
		r.file.lookups = append(r.file.lookups, countLookup{offset: offset, slot: slot})
		return countExpression{slot: slot}, nil
	}
	slot, hit := r.newHit(offset)
	return countExpression{slot: slot}, hit
}

func (r *istanbulRewriter) isOnIgnoredLine(span Span) bool { return r.ignoredLines[span.startLine()-1] }

// addCounter adds counter, unless its line is ignored. counts has one element for each branch of a group, and otherwise one.
func (r *istanbulRewriter) addCounter(counter Counter, counts ...countExpression) {
	if len(counts) > 0 && !r.isOnIgnoredLine(counter.Span) {
		r.file.counters = append(r.file.counters, pendingCounter{counter, counts})
	}
}

// countStatement adds a statement counter with the execution count of the code at offset, and returns the hit to insert there.
func (r *istanbulRewriter) countStatement(span Span, offset int) ast.Expression {
	count, hit := r.newProbe(offset)
	r.addCounter(Counter{Kind: Statement, Span: span}, count)
	return hit
}

// branchGroup collects the branches of one counter.
type branchGroup struct {
	Counter
	counts []countExpression
}

func (r *istanbulRewriter) newBranchGroup(kind Kind, node ast.Node) *branchGroup {
	return &branchGroup{Counter: Counter{Kind: kind, Span: r.mapNode(node)}}
}

func (g *branchGroup) addBranch(span Span, count countExpression) {
	g.Parts = append(g.Parts, span)
	g.counts = append(g.counts, count)
}

// countBranch adds to group a branch with the execution count of the code at offset, and returns the hit to insert there.
func (r *istanbulRewriter) countBranch(group *branchGroup, span Span, offset int) ast.Expression {
	count, hit := r.newProbe(offset)
	if !r.isOnIgnoredLine(span) {
		group.addBranch(span, count)
	}
	return hit
}

func (r *istanbulRewriter) addBranchGroup(group *branchGroup) {
	r.addCounter(group.Counter, group.counts...)
}

func (r *istanbulRewriter) Statement(node ast.Statement) ast.Statement {
	for _, hit := range r.rewriteStatement(node) {
		node = prependHitStatement(hit, node)
	}
	return node
}

// rewriteStatement instruments the children of node, and returns the hits to insert before it.
func (r *istanbulRewriter) rewriteStatement(node ast.Statement) (hits []ast.Expression) {
	span := r.mapNode(node)
	hint := r.hints.takeHint(span)
	if hint == "next" || r.isInSourceTest(node) {
		return nil
	}
	isGenerated := r.rewriteGenerated(node)
	if isGenerated {
		return nil
	}
	switch node := node.(type) {
	case *ast.BlockStatement, *ast.ClassDeclaration, *ast.EmptyStatement, *ast.FunctionDeclaration, *ast.LexicalDeclaration, *ast.VariableStatement:
		syntax.VisitChildren(r, node)
		return nil
	case *ast.ExpressionStatement:
		if directive, ok := node.Expression.(*ast.StringLiteral); ok && (r.rules.Method == Istanbul || directive.Value == "use strict") {
			return nil
		}
	}
	hits = append(hits, r.countStatement(span, r.findStart(node)))
	switch node := node.(type) {
	case *ast.IfStatement:
		r.rewriteIf(node, span, hint)
	case *ast.LabelledStatement:
		// No hit may be inserted between a label and its loop.
		hits = append(hits, r.rewriteStatement(node.Statement)...)
	case *ast.SwitchStatement:
		r.rewriteSwitch(node)
	default:
		syntax.VisitChildren(r, node)
	}
	return hits
}

// isInSourceTest reports whether node is `if (import.meta.vitest)`, which Vitest does not count.
func (r *istanbulRewriter) isInSourceTest(node ast.Statement) bool {
	_, isIf := node.(*ast.IfStatement)
	return isIf && r.rules.Dialect.IsVitest() && strings.HasPrefix(r.text[r.findStart(node):], "if (import.meta.vitest)")
}

// rewriteIf counts both branches of node, including a missing else. hint is "if" or "else" to ignore that branch.
func (r *istanbulRewriter) rewriteIf(node *ast.IfStatement, span Span, hint string) {
	group := &branchGroup{Counter: Counter{Kind: "if", Span: span}}
	start := r.findStart(node)
	consequentStart := r.findStart(node.Consequent)
	node.Test = r.Expression(node.Test)
	if hint != "if" {
		hit := r.countBranch(group, span, consequentStart)
		node.Consequent = prependHitStatement(hit, r.Statement(node.Consequent))
	}
	switch {
	case hint == "else":
	case node.Alternate != nil:
		hit := r.countBranch(group, r.mapNode(node.Alternate), r.findStart(node.Alternate))
		node.Alternate = prependHitStatement(hit, r.Statement(node.Alternate))
	case r.rules.isSourceMapped() && (hint == "if" || !r.rules.Dialect.Has(dialect.SourceMappedImplicitElse)):
		// A missing else has no position, so the source map drops it.
	case r.rules.Method == V8Nodes:
		total, _ := r.newProbe(start)
		taken, _ := r.newProbe(consequentStart)
		group.addBranch(span, countExpression{slot: total.slot, subtractedSlot: taken.slot})
	default:
		count, hit := r.newProbe(start)
		group.addBranch(span, count)
		node.Alternate = syntax.NewExpressionStatement(hit)
	}
	r.addBranchGroup(group)
}

func (r *istanbulRewriter) rewriteSwitch(node *ast.SwitchStatement) {
	group := r.newBranchGroup("switch", node)
	node.Discriminant = r.Expression(node.Discriminant)
	for _, clause := range node.Body {
		start := r.findStart(clause)
		span := r.mapRange(start, r.findClauseEnd(clause))
		if r.hints.takeHint(span) == "next" {
			continue
		}
		hit := r.countBranch(group, span, start)
		if clause.Test != nil {
			clause.Test = r.Expression(clause.Test)
		}
		syntax.VisitStatements(r, clause.Consequent)
		clause.Consequent = prependHitToList(hit, clause.Consequent)
	}
	r.addBranchGroup(group)
}

// rewriteBranch rewrites an expression that is a branch of group.
func (r *istanbulRewriter) rewriteBranch(group *branchGroup, node ast.Expression, name unistring.String) ast.Expression {
	span := r.mapNode(node)
	if r.hints.takeHint(span) == "next" {
		return r.rewriteIgnored(node)
	}
	hit := r.countBranch(group, span, r.findStart(node))
	return prependHit(hit, r.Expression(node), name)
}

// rewriteAsStatement rewrites an expression that counts as a statement. Under [V8Nodes], it has the count of the code at offset.
func (r *istanbulRewriter) rewriteAsStatement(node ast.Expression, name unistring.String, offset int) ast.Expression {
	hit := r.countStatement(r.mapNode(node), offset)
	return prependHit(hit, r.Expression(node), name)
}

// rewriteOperands counts each operand of a chain of &&, || and ?? as a branch of group.
func (r *istanbulRewriter) rewriteOperands(group *branchGroup, node *ast.BinaryExpression) {
	for _, operand := range []*ast.Expression{&node.Left, &node.Right} {
		if !isLogical(*operand) || r.isLoweredCoalescing(*operand) {
			*operand = r.rewriteBranch(group, *operand, "")
		} else if r.hints.takeHint(r.mapNode(*operand)) != "next" {
			r.rewriteOperands(group, (*operand).(*ast.BinaryExpression))
		}
	}
}

func (r *istanbulRewriter) Expression(node ast.Expression) ast.Expression {
	if len(r.hints.byStart) > 0 && r.hints.takeHint(r.mapNode(node)) == "next" {
		return r.rewriteIgnored(node)
	}
	return r.rewriteExpression(node)
}

// rewriteIgnored handles an expression that follows "ignore next". Istanbul applies that comment only to the node types that it counts.
func (r *istanbulRewriter) rewriteIgnored(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral, *ast.Binding, *ast.ConditionalExpression, *ast.FunctionLiteral:
		return node
	case *ast.PropertyKeyed:
		if node.Kind != ast.PropertyKindValue {
			return node
		}
	}
	if r.rules.Method == V8Nodes || isLogical(node) {
		return node
	}
	return r.rewriteExpression(node)
}

func (r *istanbulRewriter) rewriteExpression(node ast.Expression) ast.Expression {
	isLowered := r.rewriteLowered(node)
	if isLowered {
		return node
	}
	if isLogical(node) {
		group := r.newBranchGroup("binary-expr", node)
		r.rewriteOperands(group, node.(*ast.BinaryExpression))
		r.addBranchGroup(group)
		return node
	}
	switch node := node.(type) {
	case *ast.AssignExpression:
		r.rewritePattern(node.Left)
		node.Right = r.Expression(node.Right)
	case *ast.Binding:
		r.rewriteBinding(node)
	case *ast.ConditionalExpression:
		group := r.newBranchGroup("cond-expr", node)
		node.Test = r.Expression(node.Test)
		node.Consequent = r.rewriteBranch(group, node.Consequent, "")
		node.Alternate = r.rewriteBranch(group, node.Alternate, "")
		r.addBranchGroup(group)
	default:
		syntax.VisitChildren(r, node)
	}
	return node
}

// rewriteBinding counts the initializer of a variable declaration as a statement.
func (r *istanbulRewriter) rewriteBinding(node *ast.Binding) {
	start := r.findStart(node)
	r.rewritePattern(node.Target)
	switch name := findName(node.Target); {
	case node.Initializer == nil:
	case name == "default" || r.readsImportedMember(node.Initializer):
		// cloche's compiler declares a default export under the name "default", which Istanbul does not count as a statement.
		node.Initializer = r.Expression(node.Initializer)
	default:
		span := r.mapNode(node.Initializer)
		if r.assignedExports[node] {
			span = r.mapNode(node)
		}
		count, hit := r.newProbe(start)
		r.addCounter(Counter{Kind: Statement, Span: span}, count)
		r.countLoweredRest(node.Target, count)
		node.Initializer = prependHit(hit, r.Expression(node.Initializer), name)
	}
}

// rewritePattern rewrites the target of a binding or an assignment, in which each default value is a branch.
func (r *istanbulRewriter) rewritePattern(node ast.Expression) {
	switch node := node.(type) {
	case nil, *ast.Identifier:
	case *ast.ArrayPattern:
		for _, element := range node.Elements {
			r.rewritePattern(element)
		}
		r.rewritePattern(node.Rest)
	case *ast.ObjectPattern:
		for _, property := range node.Properties {
			r.rewritePattern(property)
		}
	case *ast.PropertyKeyed:
		node.Key = r.Expression(node.Key)
		r.rewritePattern(node.Value)
	case *ast.AssignExpression:
		r.rewriteDefault(node, node.Left, &node.Right)
	case *ast.Binding:
		r.rewriteDefault(node, node.Target, &node.Initializer)
	case *ast.PropertyShort:
		r.rewriteDefault(node, &node.Name, &node.Initializer)
	default:
		syntax.VisitChildren(r, node)
	}
}

// rewriteDefault counts *value, the default value of target, as a branch. *value may be nil.
func (r *istanbulRewriter) rewriteDefault(node, target ast.Expression, value *ast.Expression) {
	if *value == nil {
		r.rewritePattern(target)
		return
	}
	group := r.newBranchGroup("default-arg", node)
	if r.hints.takeHint(group.Span) == "next" {
		return
	}
	r.rewritePattern(target)
	hit := r.countBranch(group, r.mapNode(*value), r.findStart(*value))
	*value = prependHit(hit, r.Expression(*value), findName(target))
	r.addBranchGroup(group)
}

// Scope instruments functions, classes, catch clauses and for-of declarations, whose children are not counted as ordinary expressions.
func (r *istanbulRewriter) Scope(scope syntax.Scope, descend func()) {
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		if body, ok := node.Body.(*ast.ExpressionBody); ok {
			hit := r.countFunction(node, nil, node.ParameterList, body.Expression)
			body.Expression = prependHit(hit, r.rewriteAsStatement(body.Expression, "", r.findStart(node)), "")
		} else {
			r.rewriteFunction(node, nil, node.ParameterList, node.Body.(*ast.BlockStatement))
		}
	case *ast.FunctionLiteral:
		if scope.Name == nil || !slices.Contains(r.rules.IgnoreClassMethods, scope.Name.Name.String()) {
			r.rewriteFunction(node, node.Name, node.ParameterList, node.Body)
		}
	case *ast.ClassLiteral:
		r.rewriteClass(node)
	case *ast.CatchStatement:
		r.rewritePattern(node.Parameter)
		syntax.VisitChildren(r, node.Body)
	case *ast.ForOfStatement:
		declaration, ok := node.Into.(*ast.ForDeclaration)
		if !ok {
			descend()
			return
		}
		r.rewritePattern(declaration.Target)
		node.Source = r.Expression(node.Source)
		node.Body = r.Statement(node.Body)
	default:
		descend()
	}
}

func (r *istanbulRewriter) rewriteClass(node *ast.ClassLiteral) {
	if node.SuperClass != nil {
		node.SuperClass = r.Expression(node.SuperClass)
	}
	for _, element := range node.Body {
		if r.hints.takeHint(r.mapNode(element)) == "next" {
			continue
		}
		switch element := element.(type) {
		case *ast.ClassStaticBlock:
			syntax.VisitChildren(r, element.Block)
		case *ast.FieldDefinition:
			element.Key = r.Expression(element.Key)
			if element.Initializer != nil {
				element.Initializer = r.rewriteAsStatement(element.Initializer, findName(element.Key), r.findStart(element.Initializer))
			}
		case *ast.MethodDefinition:
			r.rewriteMethod(element)
		}
	}
}

func (r *istanbulRewriter) rewriteMethod(method *ast.MethodDefinition) {
	function := method.Body
	if slices.Contains(r.rules.IgnoreClassMethods, findName(method.Key).String()) {
		return
	}
	if _, isPrivate := method.Key.(*ast.PrivateIdentifier); isPrivate && r.rules.Method == Istanbul {
		// Istanbul does not count a private method as a function.
		r.rewriteParameters(function.ParameterList)
		syntax.VisitStatements(r, function.Body.List)
		return
	}
	r.rewriteFunction(method, nil, function.ParameterList, function.Body)
	method.Key = r.Expression(method.Key)
}

// countFunction counts a function and its parameters' defaults, and returns the hit for the start of its body.
func (r *istanbulRewriter) countFunction(node ast.Node, name *ast.Identifier, parameters *ast.ParameterList, body ast.Node) ast.Expression {
	start := r.findStart(node)
	counter := Counter{Kind: Function, Name: r.nextAnonymousName(), Span: r.mapNode(body), Parts: []Span{r.mapRange(start, start+1)}}
	if name != nil && name.Name != "default" {
		counter.Name = name.Name.String()
		counter.Parts[0] = r.mapNode(name)
	}
	count, hit := r.newProbe(start)
	if !r.isOnIgnoredLine(counter.Parts[0]) {
		r.addCounter(counter, count)
	}
	r.countLoweredFunction(node, parameters, count)
	r.rewriteParameters(parameters)
	return hit
}

// nextAnonymousName returns Istanbul's name for the next function. Named functions consume a number too.
func (r *istanbulRewriter) nextAnonymousName() string {
	r.functionCount++
	return "(anonymous_" + strconv.Itoa(r.functionCount-1) + ")"
}

func (r *istanbulRewriter) rewriteParameters(parameters *ast.ParameterList) {
	for _, parameter := range parameters.List {
		r.rewritePattern(parameter)
	}
	r.rewritePattern(parameters.Rest)
}

func (r *istanbulRewriter) rewriteFunction(node ast.Node, name *ast.Identifier, parameters *ast.ParameterList, body *ast.BlockStatement) {
	hit := r.countFunction(node, name, parameters, body)
	syntax.VisitStatements(r, body.List)
	body.List = prependHitToList(hit, body.List)
}
