package engine

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// These rewrites avoid bugs of goja's compiler that upstream has not fixed. Package workaround has the others.

// nameDefaultFunctions gives the anonymous functions and classes that are default values of parameters their names:
//
//	(done = () => {})    (done = { ["done"]: () => {} }["done"])
func nameDefaultFunctions(parameters *ast.ParameterList) {
	for _, parameter := range parameters.List {
		name, ok := parameter.Target.(*ast.Identifier)
		if !ok || !syntax.IsAnonymousFunction(parameter.Initializer) {
			continue
		}
		at := syntax.At(name.Idx)
		parameter.Initializer = at.NameFunction(at.StringLiteral(name.Name), parameter.Initializer)
	}
}

// assignRedeclaredFunctions turns the async and generator declarations of a function's body into assignments to
// variables, if a parameter, a var or another function has the same name. goja rejects them as redeclarations.
func assignRedeclaredFunctions(body, function syntax.Scope) {
	block := body.Node.(*ast.BlockStatement)
	if !slices.ContainsFunc(block.List, declaresResumableFunction) {
		return
	}
	declarationCounts := map[unistring.String]int{}
	count := func(name *ast.Identifier) { declarationCounts[name.Name]++ }
	body.VisitDeclarations(count)
	syntax.Scope{Node: function.Node}.VisitDeclarations(count)

	var assignments []ast.Statement
	declaredLater := map[unistring.String]bool{}
	for index, statement := range slices.Backward(block.List) {
		declaration, ok := statement.(*ast.FunctionDeclaration)
		if !ok {
			continue
		}
		name := declaration.Function.Name
		if declaresResumableFunction(statement) && declarationCounts[name.Name] > 1 {
			declaration.Function.Name = nil
			var effect ast.Expression = declaration.Function
			if !declaredLater[name.Name] {
				effect = syntax.Assign(name, effect)
			}
			assignments = append(assignments, syntax.At(name.Idx).Discard(effect))
			block.List[index] = declareVariable(body, name)
		}
		declaredLater[name.Name] = true
	}
	block.List = syntax.PrependStatements(block.List, assignments...)
}

// reassignGlobalFunctions lets the functions of a sloppy indirect eval see its let, const and class declarations.
// goja creates the functions before the scope of those declarations, so each function is declared empty and then assigned:
//
//	let a; function f() { a }    f = function () { a }; let a; function f() {}
func reassignGlobalFunctions(text *ast.BlockStatement) {
	isLexicalDeclaration := func(statement ast.Statement) bool {
		_, isFunction := syntax.StripLabels(statement).(*ast.FunctionDeclaration)
		return !isFunction && syntax.IsDeclaration(statement)
	}
	if !slices.ContainsFunc(text.List, isLexicalDeclaration) {
		return
	}
	var assignments []ast.Statement
	for _, statement := range text.List {
		declaration, ok := syntax.StripLabels(statement).(*ast.FunctionDeclaration)
		if !ok {
			continue
		}
		function := declaration.Function
		at := syntax.At(function.Function)
		declaration.Function = &ast.FunctionLiteral{Function: function.Function, Name: function.Name, ParameterList: at.Parameters(), Body: at.Block()}
		function.Name = nil
		assignments = append(assignments, at.Discard(syntax.Assign(declaration.Function.Name, function)))
	}
	text.List = syntax.PrependStatements(text.List, assignments...)
}

func declaresResumableFunction(statement ast.Statement) bool {
	declaration, ok := statement.(*ast.FunctionDeclaration)
	return ok && (declaration.Function.Async || declaration.Function.Generator)
}

// hideComputedSetters makes a class that has a setter with a computed key call the helper hideAccessors, since goja defines it as enumerable.
func hideComputedSetters(class *ast.ClassLiteral) {
	hasComputedSetter := slices.ContainsFunc(class.Body, func(element ast.ClassElement) bool {
		method, ok := element.(*ast.MethodDefinition)
		return ok && method.Computed && method.Kind == ast.PropertyKindSet
	})
	if hasComputedSetter {
		at := syntax.At(class.Class)
		prependStaticBlock(class, buildHelperCall(at, "hideAccessors", at.This(), at.Dot(at.This(), "prototype")))
	}
}

// prependStaticBlock makes calls the first code that runs once the methods of class are defined.
func prependStaticBlock(class *ast.ClassLiteral, calls ...ast.Expression) {
	block := &ast.ClassStaticBlock{Static: class.Class, Block: syntax.At(class.Class).Block(prependCalls(nil, calls)...)}
	class.Body = slices.Insert(class.Body, 0, ast.ClassElement(block))
}

// hideAccessors makes the own properties of each argument non-enumerable. Only accessors can be enumerable at that time.
func (h *HelperTable) hideAccessors(call goja.FunctionCall) goja.Value {
	descriptor := h.vm.CreateObject(nil)
	ecma.Define(descriptor, "enumerable", h.vm.ToValue(false))
	for _, object := range call.Arguments {
		for _, key := range h.vm.ListOwnKeys(object.(*goja.Object)) {
			h.vm.CallReflect("defineProperty", object, key, descriptor)
		}
	}
	return goja.Undefined()
}

// declareFunctionsAsVariables adds a var declaration for each function that the body around a sloppy direct eval declares.
// goja treats those as lexical declarations, and so rejects an eval that redeclares one.
func (r *rewriter) declareFunctionsAsVariables() {
	depth := len(r.scopes) - 1
	for r.scopes[depth].Variables == nil {
		depth--
	}
	scope := r.scopes[depth]
	body := scope.Node.(*ast.BlockStatement)
	if r.strict || depth == 0 || r.evalCallers[body] {
		return
	}
	r.evalCallers[body] = true
	for _, statement := range body.List {
		if declaration, ok := statement.(*ast.FunctionDeclaration); ok {
			body.List = append(body.List, declareVariable(scope, declaration.Function.Name))
		}
	}
}

// declareVariable adds name to the variables of a function's body, and returns the statement `var name`.
func declareVariable(body syntax.Scope, name *ast.Identifier) ast.Statement {
	bindings := []*ast.Binding{{Target: name}}
	*body.Variables = append(*body.Variables, &ast.VariableDeclaration{Var: name.Idx, List: bindings})
	return &ast.VariableStatement{Var: name.Idx, List: bindings}
}

// recordAssignedClasses records the enclosing classes whose names target assigns to, which are then given a read of that name.
// If nothing reads that name, goja drops its scope but still counts it, and the class's code reads the wrong variables.
func (r *rewriter) recordAssignedClasses(target ast.Expression) {
	syntax.VisitTargets(target, func(name *ast.Identifier) {
		for _, scope := range r.scopes {
			if class, ok := scope.Node.(*ast.ClassLiteral); ok && scope.Name != nil && scope.Name.Name == name.Name {
				r.assignedClasses[class] = true
			}
		}
	})
}

// expandCalleeAssignment turns `f &&= value` into `f && (f = value)`, and likewise for || and ??, if f is the name
// of an enclosing function expression. In strict code goja ignores the first form, which must throw.
func (r *rewriter) expandCalleeAssignment(node *ast.AssignExpression) ast.Expression {
	if !r.strict || !syntax.IsLogical(node.Operator) {
		return node
	}
	isNamedByTarget := func(scope syntax.Scope) bool { return scope.Name != nil && syntax.IsName(node.Left, scope.Name.Name) }
	if !slices.ContainsFunc(r.scopes, isNamedByTarget) {
		return node
	}
	return syntax.Binary(node.Left, node.Operator, syntax.Assign(node.Left, node.Right))
}

func (r *rewriter) recordLoopTarget(into ast.ForInto) {
	if target, ok := into.(*ast.ForIntoExpression); ok {
		r.recordAssignedClasses(target.Expression)
	}
}

// retainLoopHeadScope adds a read of the variables of a for-in or for-of loop to its source, if that mentions one of them.
// If the source only deletes or assigns to them, goja drops their scope but still counts it, and panics or reads the wrong variables:
//
//	for (let key of SOURCE)    for (let key of (() => [key], SOURCE))
func retainLoopHeadScope(into ast.ForInto, source *ast.Expression) {
	declaration, ok := into.(*ast.ForDeclaration)
	if !ok || !readsDeclaredName(*source, declaration.Target) {
		return
	}
	var reads []ast.Expression
	syntax.VisitTargets(declaration.Target, func(name *ast.Identifier) { reads = append(reads, name) })
	at := syntax.At(declaration.Idx)
	*source = syntax.Sequence(at.Arrow(at.Array(reads...)), *source)
}
