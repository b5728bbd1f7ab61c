package engine

import (
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
	"github.com/cloche/cloche/internal/engine/workaround"
)

// rewriter is the [syntax.Visitor] that rewrites the syntax that goja lacks or miscompiles.
type rewriter struct {
	source  *Source
	context evalContext
	err     error

	scopes         []syntax.Scope
	strict         bool
	withStatements []withContext
	// newTargetUsers holds the functions that must declare newTargetName.
	newTargetUsers map[*ast.FunctionLiteral]bool
	// evalCallers holds the function bodies in which a sloppy direct eval has been seen.
	evalCallers map[*ast.BlockStatement]bool
	// assignedClasses holds the classes whose own names are assigned to inside them.
	assignedClasses map[*ast.ClassLiteral]bool
	// evalPrologue holds the statements that must start the text of a direct eval.
	evalPrologue []ast.Statement
	// inferredNames holds the inferred names that anonymous functions would lose by being wrapped.
	inferredNames map[ast.Expression]unistring.String
	// propertyValues holds the async generators that are set up with their object literal, which gives them their names.
	propertyValues map[ast.Expression]bool
	slicedReads    slicedReads
	functionKinds  functionKinds
}

// rewriteProgram applies the engine's rewrites and then the workarounds to tree, in place.
// It returns the kinds of function in the result. Its error is a [*SyntaxError].
func rewriteProgram(source *Source, tree *ast.Program, context evalContext) (functionKinds, error) {
	r := &rewriter{
		source: source, context: context, strict: context.strict,
		inferredNames: map[ast.Expression]unistring.String{}, propertyValues: map[ast.Expression]bool{},
		newTargetUsers: map[*ast.FunctionLiteral]bool{}, evalCallers: map[*ast.BlockStatement]bool{},
		assignedClasses: map[*ast.ClassLiteral]bool{},
	}
	top := &ast.BlockStatement{List: tree.Body}
	r.Scope(syntax.Scope{Node: top, Variables: &tree.DeclarationList}, func() { syntax.VisitStatements(r, top.List) })
	tree.Body = syntax.PrependStatements(top.List, r.evalPrologue...)
	r.slicedReads.rewriteReads()
	if r.err != nil {
		return 0, r.err
	}
	options := workaround.Options{Eval: context.isEval, Strict: context.strict, InWith: context.inWith, Helper: BuildHelperReference}
	if syntaxError := workaround.Rewrite(tree, options); syntaxError != nil {
		return 0, source.NewSyntaxError(source.Offset(syntaxError.Index), syntaxError.Message)
	}
	return r.functionKinds, nil
}

func (r *rewriter) Scope(scope syntax.Scope, descend func()) {
	strict := r.strict
	r.strict = strict || scope.StartsStrictMode()
	var setupCalls []ast.Expression
	switch node := scope.Node.(type) {
	case *ast.BlockStatement:
		setupCalls = buildDeclarationSetups(node.List)
	case *ast.ClassLiteral:
		nameConstructor(node)
		insertClassSetups(node)
		hideComputedSetters(node)
	case *ast.FieldDefinition:
		r.inferName(node)
	case *ast.SwitchStatement:
		insertSwitchSetups(node)
	case *ast.FunctionLiteral:
		if isAsyncGenerator(node) {
			lowerAsyncGenerator(node)
		}
		r.recordFunctionKind(node.Async, node.Generator)
	case *ast.ArrowFunctionLiteral:
		r.recordFunctionKind(node.Async, false)
	}
	r.scopes = append(r.scopes, scope)
	descend()
	r.scopes = r.scopes[:len(r.scopes)-1]
	preserveReturnedRopes(scope)

	switch node := scope.Node.(type) {
	case *ast.BlockStatement:
		if !r.strict && scope.Variables == nil {
			node.List = r.hoistBlockFunctions(node.List)
		}
		node.List = prependCalls(node.List, setupCalls)
		if scope.Variables != nil && len(r.scopes) > 0 {
			assignRedeclaredFunctions(scope, r.scopes[len(r.scopes)-1])
		} else if scope.Variables != nil && r.context.isEval {
			assignRedeclaredFunctions(scope, syntax.Scope{})
			if !r.context.isDirect && !r.strict {
				reassignGlobalFunctions(node)
			}
		}
	case *ast.ClassLiteral:
		if r.assignedClasses[node] {
			prependStaticBlock(node, syntax.At(node.Class).Arrow(node.Name))
		}
	case *ast.SwitchStatement:
		if !r.strict {
			for _, clause := range node.Body {
				clause.Consequent = r.hoistBlockFunctions(clause.Consequent)
			}
		}
	case *ast.ForInStatement:
		retainLoopHeadScope(node.Into, &node.Source)
		r.recordLoopTarget(node.Into)
	case *ast.ForOfStatement:
		retainLoopHeadScope(node.Into, &node.Source)
		r.recordLoopTarget(node.Into)
		splitRestLoopTarget(node)
	case *ast.ArrowFunctionLiteral:
		nameDefaultFunctions(node.ParameterList)
		r.splitRestParameter(node.ParameterList)
	case *ast.FunctionLiteral:
		nameDefaultFunctions(node.ParameterList)
		r.splitRestParameter(node.ParameterList)
		r.declareNewTarget(node)
	}
	r.strict = strict
}

func (r *rewriter) recordFunctionKind(isAsync, isGenerator bool) {
	if isAsync {
		r.functionKinds |= asyncFunctions
	}
	if isGenerator {
		r.functionKinds |= generatorFunctions
	}
}

func (r *rewriter) Statement(node ast.Statement) ast.Statement {
	if with, ok := node.(*ast.WithStatement); ok && !syntax.IsImportScope(with) {
		r.rewriteWith(with)
	} else {
		syntax.VisitChildren(r, node)
	}
	switch node := node.(type) {
	case *ast.ExpressionStatement:
		splitRestAssignment(node)
	case *ast.LexicalDeclaration:
		splitRestBindings(node.List)
	case *ast.VariableStatement:
		splitRestBindings(node.List)
	}
	return node
}

func (r *rewriter) Expression(node ast.Expression) ast.Expression {
	r.inferName(node)
	asyncGenerator := isAsyncGenerator(node)
	literal, isObject := node.(*ast.ObjectLiteral)
	needsMethodsSetup := isObject && hasAsyncGeneratorProperty(literal)
	syntax.VisitChildren(r, node)
	preserveRopes(node)
	r.slicedReads.recordExpression(node, r.scopes)

	switch node := node.(type) {
	case *ast.AssignExpression:
		r.recordAssignedClasses(node.Left)
		return r.expandCalleeAssignment(node)
	case *ast.BinaryExpression:
		splitOperatorChain(node)
		return rewriteExponentiation(node)
	case *ast.Binding:
		rewriteDestructuredStack(node)
	case *ast.CallExpression:
		moveCallToName(node)
		if syntax.IsDirectEval(node) {
			r.declareFunctionsAsVariables()
			r.rewriteEvalCall(node)
		} else {
			r.dropImportReceiver(&node.Callee)
		}
	case *ast.DotExpression:
		rewriteStackRead(node)
	case *ast.FunctionLiteral:
		if asyncGenerator && !r.propertyValues[node] {
			return buildFunctionSetup(syntax.At(node.Function), node, r.inferredNames[node])
		}
	case *ast.ObjectLiteral:
		if needsMethodsSetup {
			return buildMethodsSetup(syntax.At(node.LeftBrace), node)
		}
	case *ast.MetaProperty:
		return r.rewriteNewTarget(node)
	case *ast.OptionalChain:
		splitOptionalChain(node)
	case *ast.RegExpLiteral:
		return r.rewriteRegExpLiteral(node)
	case *ast.TemplateLiteral:
		if node.Tag != nil {
			r.dropImportReceiver(&node.Tag)
			return rewriteTaggedTemplate(node)
		}
	case *ast.YieldExpression:
		if node.Delegate {
			// goja runs a nested yield* on the Go stack, to which the call depth limit does not apply.
			node.Argument = buildHelperCall(syntax.At(node.Yield), "delegate", node.Argument)
		}
	}
	return node
}

func (r *rewriter) inferName(node ast.Node) {
	var target, value ast.Expression
	switch node := node.(type) {
	case *ast.AssignExpression:
		target, value = node.Left, node.Right
	case *ast.Binding:
		target, value = node.Target, node.Initializer
		r.inferPatternNames(node.Target)
	case *ast.FieldDefinition:
		if !node.Computed {
			target, value = node.Key, node.Initializer
		}
	case *ast.PropertyKeyed:
		if isAsyncGenerator(node.Value) && !isPrototypeSetter(node) {
			r.propertyValues[node.Value] = true
		}
	case *ast.PropertyShort:
		target, value = &node.Name, node.Initializer
	}
	if !isAsyncGenerator(value) {
		return
	}
	switch target := target.(type) {
	case *ast.Identifier:
		r.inferredNames[value] = target.Name
	case *ast.PrivateIdentifier:
		r.inferredNames[value] = unistring.NewFromString("#" + target.Name.String())
	case *ast.StringLiteral:
		r.inferredNames[value] = target.Value
	}
}

// inferPatternNames is inferName for the default values of a declaration's pattern, whose elements the walk skips.
func (r *rewriter) inferPatternNames(pattern ast.Expression) {
	switch pattern := pattern.(type) {
	case *ast.ArrayPattern:
		for _, element := range pattern.Elements {
			r.inferPatternNames(element)
		}
	case *ast.AssignExpression:
		r.inferName(pattern)
		r.inferPatternNames(pattern.Left)
	case *ast.ObjectPattern:
		for _, property := range pattern.Properties {
			r.inferPatternNames(property)
		}
	case *ast.PropertyKeyed:
		r.inferPatternNames(pattern.Value)
	case *ast.PropertyShort:
		r.inferName(pattern)
	}
}

// constructorPrefix starts the name of a constructor's frame, as in V8.
const constructorPrefix = "new "

// nameConstructor names a class's constructor for stack traces, where goja leaves it anonymous.
func nameConstructor(class *ast.ClassLiteral) {
	name := anonymousName
	if class.Name != nil {
		name = class.Name.Name.String()
	}
	if constructor := findConstructor(class); constructor != nil {
		constructor.Name = syntax.At(constructor.Function).Identifier(constructorPrefix + name)
	}
}

// findConstructor returns the constructor that class declares, or nil.
func findConstructor(class *ast.ClassLiteral) *ast.FunctionLiteral {
	for _, element := range class.Body {
		if method, ok := element.(*ast.MethodDefinition); ok && !method.Static && !method.Computed {
			if key, ok := method.Key.(*ast.StringLiteral); ok && key.Value == "constructor" {
				return method.Body
			}
		}
	}
	return nil
}

// moveCallToName changes the position of call from its parenthesis to the callee's name, where V8 reports it.
func moveCallToName(call *ast.CallExpression) {
	switch callee := call.Callee.(type) {
	case *ast.DotExpression:
		call.LeftParenthesis = callee.Identifier.Idx
	case *ast.Identifier:
		call.LeftParenthesis = callee.Idx
	}
}

// rewriteStackRead passes the object of `object.stack` through the helper that formats an error's stack. Formatting every error eagerly would be too slow.
func rewriteStackRead(node *ast.DotExpression) {
	if node.Identifier.Name != "stack" {
		return
	}
	object := &node.Left
	optional, isOptional := node.Left.(*ast.Optional)
	if isOptional {
		object = &optional.Expression
	}
	at := syntax.At(node.Identifier.Idx)
	_, isSuper := (*object).(*ast.SuperExpression)
	switch {
	case !isSuper && !continuesChain(*object):
		*object = buildHelperCall(at, "stack", *object)
	case isOptional:
		*object = buildHelperCall(at, "stack", &ast.OptionalChain{Expression: *object})
	}
}

func rewriteDestructuredStack(binding *ast.Binding) {
	pattern, ok := binding.Target.(*ast.ObjectPattern)
	if !ok || binding.Initializer == nil {
		return
	}
	for _, property := range pattern.Properties {
		var key unistring.String
		switch property := property.(type) {
		case *ast.PropertyKeyed:
			if literal, ok := property.Key.(*ast.StringLiteral); ok {
				key = literal.Value
			}
		case *ast.PropertyShort:
			key = property.Name.Name
		}
		if key == "stack" {
			binding.Initializer = buildHelperCall(syntax.At(pattern.LeftBrace), "stack", binding.Initializer)
		}
	}
}

// continuesChain reports whether a `?.` to the left of the node can skip it.
func continuesChain(node ast.Expression) bool {
	for ; syntax.ChainOperand(node) != nil; node = *syntax.ChainOperand(node) {
		if _, ok := node.(*ast.Optional); ok {
			return true
		}
	}
	return false
}

// EscapedSlash is what goja's RegExp source getter writes for a slash. A literal that contains
// it is passed to the constructor, which records the source, so in any other literal it stands for a slash.
const EscapedSlash = `\u002f`

// rewriteRegExpLiteral turns literal into a call of the RegExp constructor if goja's compiler rejects its flags, or if regexp2 mishandles its pattern.
func (r *rewriter) rewriteRegExpLiteral(literal *ast.RegExpLiteral) ast.Expression {
	if err := checkRegExpLiteral(literal.Pattern, literal.Flags); err != nil && r.err == nil {
		r.err = r.source.NewSyntaxError(r.source.Offset(literal.Idx), err.Error())
	}
	if !strings.ContainsAny(literal.Flags, "dv") && !HasSurrogates(literal.Pattern, literal.Flags) && !strings.Contains(literal.Pattern, EscapedSlash) {
		return literal
	}
	at := syntax.At(literal.Idx)
	return &ast.NewExpression{New: literal.Idx, Callee: BuildHelperReference(at, "RegExp"), ArgumentList: []ast.Expression{
		at.StringLiteral(unistring.NewFromString(literal.Pattern)), at.StringLiteral(unistring.NewFromString(literal.Flags)),
	}}
}
