package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// This file accounts for the code that compilers generate. The tree is esbuild's output, but the provider counts that of [Rules.Compiler].

// isCompilerStatement reports whether cloche's compiler generated the top-level statement node: a yield, or an esbuild helper.
func isCompilerStatement(source *engine.Source, node ast.Statement) bool {
	switch node := node.(type) {
	case *ast.ExpressionStatement:
		_, yields := node.Expression.(*ast.YieldExpression)
		return yields
	case *ast.VariableStatement:
		name := findName(node.List[0].Target).String()
		return source.Map != nil && strings.HasPrefix(name, "__") && !strings.Contains(source.Original, name)
	}
	return false
}

var sourceMapComment = lazyregexp.New(`(?m)^//[#@] sourceMappingURL=\S+\s*\z`)

// findApproximation returns the reason why the output of the project's compiler cannot be derived for the file of l, or "".
func findApproximation(l *locator, rules *Rules) string {
	isGenerated := func(name string) bool {
		return l.source.Map != nil && strings.Contains(l.text, name) && !strings.Contains(l.source.Original, name)
	}
	switch {
	case rules.Compiler != Esbuild && (isGenerated("__decorate") || isGenerated("__using")):
		return "has decorators or using declarations, for which the compiler generates code"
	case rules.Compiler == SWC && rules.Method == Istanbul && (isGenerated("/jsx-runtime") || isGenerated("createElement")):
		return "has JSX, for which SWC's source map loses statements"
	case sourceMapComment().MatchString(l.original.text):
		return "has a source map, by which the provider counts its sources"
	case rules.lowersEdition(2015):
		return "is compiled to ES5"
	}
	for index, current := range l.tokens {
		text := l.text[current.Start:]
		year := 0
		switch {
		case strings.HasPrefix(text, "#"):
			year = 2022
		case strings.HasPrefix(text, "??=") || strings.HasPrefix(text, "||=") || strings.HasPrefix(text, "&&="):
			year = 2021
		case strings.HasPrefix(text, "for await") || strings.HasPrefix(text, "async function*") || strings.HasPrefix(text, "async *"):
			year = 2018
		case rules.Method == V8Ranges && (strings.HasPrefix(text, "?.") || strings.HasPrefix(text, "??")):
			year = 2020
		case rules.Method == V8Ranges && l.tokenText(index) == "async":
			year = 2017
		}
		if rules.lowersEdition(year) {
			return "has syntax that the compiler lowers for its target, on line " + strconv.Itoa(l.mapStart(current.Start).line())
		}
	}
	return ""
}

var typeScriptDeclaration = lazyregexp.New(`^(?:export\s+)?(?:(const)\s+)?(?:(enum)|namespace|module)\s`)

// declarationWrapper is the immediately invoked function that an enum or a namespace compiles to.
type declarationWrapper struct {
	body            *ast.BlockStatement
	isEnum, isConst bool
}

// findDeclarationWrapper returns nil unless call is the compiled form of an enum or a namespace.
func (l *locator) findDeclarationWrapper(call ast.Expression) *declarationWrapper {
	arrow, ok := findChainOperand(call).(*ast.ArrowFunctionLiteral)
	if !ok || l.source.Map == nil {
		return nil
	}
	body, isBlock := arrow.Body.(*ast.BlockStatement)
	match := typeScriptDeclaration().FindStringSubmatch(l.readOriginal(l.findStart(arrow)))
	if !isBlock || match == nil {
		return nil
	}
	return &declarationWrapper{body: body, isConst: match[1] != "", isEnum: match[2] != ""}
}

// rewriteGenerated counts a statement that esbuild generated as the project's compiler would emit it. It returns false for any other statement.
func (r *istanbulRewriter) rewriteGenerated(node ast.Statement) bool {
	if r.source.Map == nil || r.rules.Compiler == Esbuild {
		return false
	}
	var value ast.Expression
	switch node := node.(type) {
	case *ast.ExpressionStatement:
		value = node.Expression
	case *ast.VariableStatement:
		value = node.List[0].Initializer
	}
	wrapper := r.findDeclarationWrapper(value)
	switch {
	case wrapper != nil && wrapper.isEnum:
		r.rewriteEnum(node, wrapper)
	case strings.HasPrefix(r.text[r.findStart(node):], "super(...arguments)"):
		// The constructor that is generated for fields maps to the class, but its statement has no mapping.
		return !strings.Contains(r.source.Original, "super(...arguments)")
	case r.rules.Compiler != Babel:
		return false
	case wrapper != nil:
		syntax.VisitStatements(r, wrapper.body.List)
	default:
		return r.rewriteGeneratedAssignment(value)
	}
	return true
}

// rewriteEnum adds the counters for the code that the project's compiler emits for an enum, if that code is source mapped.
func (r *istanbulRewriter) rewriteEnum(node ast.Statement, enum *declarationWrapper) {
	span := r.mapNode(node)
	compiler := r.rules.Compiler
	isExported := strings.HasPrefix(strings.TrimSpace(r.lines[span.startLine()-1]), "export")
	if compiler == Babel || compiler == Oxc && !isExported || compiler == SWC && isExported || enum.isConst && r.rules.InlinesConstEnums {
		return
	}
	count, hit := r.newProbe(r.findStart(enum.body))
	r.addCounter(Counter{Kind: Statement, Span: span}, count)
	r.addCounter(Counter{Kind: Function, Name: r.nextAnonymousName(), Span: span, Parts: []Span{span}}, count)
	if compiler != Oxc {
		r.addCounter(Counter{Kind: "binary-expr", Span: span, Parts: []Span{span, span}}, count, count)
	}
	for _, member := range enum.body.List {
		if _, isReturn := member.(*ast.ReturnStatement); !isReturn && compiler != SWC {
			r.addCounter(Counter{Kind: Statement, Span: r.mapNode(member)}, count)
		}
	}
	enum.body.List = prependHitToList(hit, enum.body.List)
}

// rewriteGeneratedAssignment counts, as Babel would, the assignment that a parameter
// property or a namespace's export compiles to. It returns false for other code.
func (r *istanbulRewriter) rewriteGeneratedAssignment(node ast.Expression) bool {
	assignment, ok := node.(*ast.AssignExpression)
	if !ok {
		return false
	}
	member, ok := assignment.Left.(*ast.DotExpression)
	if !ok || findChainOperand(member.Left) != nil {
		return false
	}
	start := r.findStart(member)
	object := r.tokenText(r.findToken(start))
	original := r.readOriginal(start)
	// Generated code maps to a declaration. Code that the user wrote maps to its object, or to a parenthesis around that.
	isWritten := strings.HasPrefix(original, object) && !strings.HasPrefix(original, member.Identifier.Name.String()+" ")
	if isWritten || strings.HasPrefix(original, "(") {
		return false
	}
	if findName(assignment.Right) != member.Identifier.Name {
		assignment.Right = r.rewriteAsStatement(assignment.Right, "", start)
	}
	return true
}

// isLoweredCoalescing reports whether node is a ?? that the compiler replaces with a conditional expression.
func (r *istanbulRewriter) isLoweredCoalescing(node ast.Expression) bool {
	binary, ok := node.(*ast.BinaryExpression)
	return ok && binary.Operator == token.COALESCE && r.rules.lowersEdition(2020)
}

// rewriteLowered counts a ?? or ?. that the compiler lowers to comparisons with null and undefined. It returns false for other code.
func (r *istanbulRewriter) rewriteLowered(node ast.Expression) bool {
	isCoalescing := r.isLoweredCoalescing(node)
	if !isCoalescing && (findOptionalLink(node) == nil || !r.rules.lowersEdition(2020)) {
		return false
	}
	span := r.mapNode(node)
	first := r.allocateSlots(valueSlotCount)
	evaluated := countExpression{slot: first + anyValueSlot}
	defined := countExpression{slot: first + notNullishSlot}
	comparedTwice := countExpression{slot: first + notNullSlot}
	if isCoalescing {
		binary := node.(*ast.BinaryExpression)
		binary.Left = r.countValue(first, r.Expression(binary.Left))
		binary.Right = r.Expression(binary.Right)
	} else {
		syntax.VisitChildren(r, node)
		r.countOptionalLink(first, node)
	}
	if _, isCall := node.(*ast.CallExpression); isCall {
		// The callee's value cannot be observed. If the call is skipped, the callee is assumed to be undefined, not null.
		var hit ast.Expression
		evaluated, hit = r.newProbe(r.findStart(node))
		comparedTwice = evaluated
		prependHitToChain(hit, node)
	}
	parts := []Span{span, span}
	branchCounts := []countExpression{{slot: evaluated.slot, subtractedSlot: defined.slot}, defined}
	if isCoalescing {
		slices.Reverse(branchCounts)
	}
	r.addCounter(Counter{Kind: "cond-expr", Span: span, Parts: parts}, branchCounts...)
	r.addCounter(Counter{Kind: "binary-expr", Span: span, Parts: parts}, evaluated, comparedTwice)
	return true
}

// countLoweredFunction counts the code that the compiler generates in the function node for
// syntax that its target lacks. count is the number of calls of the function.
func (r *istanbulRewriter) countLoweredFunction(node ast.Node, parameters *ast.ParameterList, count countExpression) {
	if !r.rules.lowersEdition(2018) {
		return
	}
	hasDefault := false
	for _, parameter := range parameters.List {
		hasDefault = hasDefault || parameter.Initializer != nil
		hasRest := r.countLoweredRest(parameter.Target, count)
		if hasRest {
			r.addCounter(Counter{Kind: Statement, Span: r.mapNode(parameter.Target)}, count)
		}
	}
	// A lowered async function returns a call that takes a generator. Neither is source mapped, unless the function is an arrow or has default parameters.
	isAsync := false
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral:
		isAsync = node.Async
	case *ast.FunctionLiteral:
		isAsync = node.Async && hasDefault
	case *ast.MethodDefinition:
		isAsync = node.Body.Async && hasDefault
	}
	if isAsync && r.rules.lowersEdition(2017) {
		span := r.mapNode(node)
		if hasDefault {
			span = r.mapNode(parameters.List[0])
		}
		r.addCounter(Counter{Kind: Statement, Span: span}, count)
		r.addCounter(Counter{Kind: Function, Name: r.nextAnonymousName(), Span: span, Parts: []Span{span}}, count)
	}
}

// countLoweredRest counts the declaration that an object pattern's rest element is lowered to, and reports whether target has one.
func (r *istanbulRewriter) countLoweredRest(target ast.Expression, count countExpression) bool {
	pattern, ok := target.(*ast.ObjectPattern)
	if !ok || pattern.Rest == nil || !r.rules.lowersEdition(2018) {
		return false
	}
	r.addCounter(Counter{Kind: Statement, Span: r.mapNode(pattern.Rest)}, count)
	return true
}

// readsImportedMember reports whether value is a member of an imported name. Vitest's v8 provider treats such an initializer as generated code.
func (r *istanbulRewriter) readsImportedMember(value ast.Expression) bool {
	_, isCall := value.(*ast.CallExpression)
	object, ok := findChainOperand(value).(*ast.Identifier)
	return ok && !isCall && slices.Contains(r.importedNames, object.Name.String())
}
