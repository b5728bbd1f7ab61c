package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// Hoisting selects the calls that run before a file's imports, such as jest.mock. Its address is part of a cache key, so
// it must not be modified after its first use.
type Hoisting struct {
	// Objects are the receivers of Methods, as global variables or as exports of Module.
	Objects []string
	Module  string
	Methods []string
	// Nested moves a call in a block or function to the top of the file instead of the top of its block.
	Nested bool
	// Constants also hoists constants with literal initializers, so that mock factories can read them. As in Babel, a
	// constant whose name starts with "mock" is not moved.
	Constants bool
	// ModulesOnly disables hoisting in CommonJS.
	ModulesOnly bool
	// Globs loads the modules of eager import.meta.glob calls before the file's imports.
	Globs bool
}

// appliesTo reports whether text may contain a call to hoist. It is a fast check, and h may be nil.
func (h *Hoisting) appliesTo(text string) bool {
	return h != nil && slices.ContainsFunc(h.Methods, func(method string) bool { return containsWord(text, method) })
}

// hoister is the AST visitor that applies a [Hoisting] to one file.
type hoister struct {
	*Hoisting
	// objects are the file's local names for Objects, and requests are the indexes of the requests that import them.
	objects  []string
	requests []int
	nested   []ast.Statement
}

// newHoister returns a hoister for a file with the given module syntax. module is nil for CommonJS.
func newHoister(hoisting *Hoisting, module *scanResult) *hoister {
	h := &hoister{Hoisting: hoisting, objects: slices.Clone(hoisting.Objects)}
	if module == nil {
		return h
	}
	for _, entry := range module.imports {
		if module.requests[entry.Request].Specifier == h.Module && slices.Contains(h.Objects, entry.Name) {
			h.objects = append(h.objects, entry.Local)
		}
		if module.requests[entry.Request].Specifier == h.Module || slices.Contains(h.Objects, entry.Local) {
			h.requests = append(h.requests, entry.Request)
		}
	}
	return h
}

// hoistCalls splits list into the statements that run before the imports, and the rest.
func (h *hoister) hoistCalls(list []ast.Statement) (prelude, rest []ast.Statement) {
	var dependencies []ast.Statement
	for _, statement := range list {
		syntax.VisitChildren(h, statement)
		if h.isHoisted(statement) {
			prelude = append(prelude, statement)
		} else {
			rest = append(rest, statement)
		}
		prelude = append(prelude, h.nested...)
		h.nested = nil
	}
	if len(prelude) == 0 {
		return nil, list
	}
	rest = slices.DeleteFunc(rest, func(statement ast.Statement) bool {
		if h.isHoistableDependency(statement) {
			dependencies = append(dependencies, statement)
			return true
		}
		return false
	})
	return append(dependencies, prelude...), rest
}

func (h *hoister) Expression(node ast.Expression) ast.Expression {
	if call, ok := node.(*ast.CallExpression); ok && h.isMockCall(call) && len(call.ArgumentList) > 0 {
		call.ArgumentList[0] = unwrapImportCall(call.ArgumentList[0])
	}
	syntax.VisitChildren(h, node)
	return node
}

// unwrapImportCall converts the argument of `mock(import("path"))` to "path". That form exists only for type checkers.
func unwrapImportCall(argument ast.Expression) ast.Expression {
	inner := argument
	if await, ok := inner.(*ast.AwaitExpression); ok {
		inner = await.Argument
	}
	if call, ok := inner.(*ast.CallExpression); ok && syntax.IsName(call.Callee, importMask) && len(call.ArgumentList) > 0 {
		return call.ArgumentList[0]
	}
	return argument
}

func (h *hoister) Statement(node ast.Statement) ast.Statement {
	syntax.VisitChildren(h, node)
	if h.Nested && h.isHoisted(node) {
		h.nested = append(h.nested, node)
		return &ast.EmptyStatement{Semicolon: node.Idx0()}
	}
	return node
}

func (h *hoister) Scope(scope syntax.Scope, descend func()) {
	// A parameter or variable shadows the object of the same name, unless its block requires Module.
	defer func(outer []string) { h.objects = outer }(h.objects)
	block, _ := scope.Node.(*ast.BlockStatement)
	scope.VisitDeclarations(func(name *ast.Identifier) {
		if h.isObject(name) && (block == nil || !slices.ContainsFunc(block.List, h.requiresModule)) {
			h.objects = slices.DeleteFunc(slices.Clone(h.objects), func(object string) bool { return object == string(name.Name) })
		}
	})
	descend()
	if block != nil && slices.ContainsFunc(block.List, h.isHoisted) {
		shouldMove := func(statement ast.Statement) bool { return h.isHoisted(statement) || h.requiresModule(statement) }
		moved := slices.DeleteFunc(slices.Clone(block.List), func(statement ast.Statement) bool { return !shouldMove(statement) })
		block.List = syntax.PrependStatements(slices.DeleteFunc(block.List, shouldMove), moved...)
	}
}

func (h *hoister) isHoisted(statement ast.Statement) bool {
	var bindings []*ast.Binding
	switch statement := statement.(type) {
	case *ast.ExpressionStatement:
		return h.isHoistedCall(statement.Expression)
	case *ast.LexicalDeclaration:
		bindings = statement.List
	case *ast.VariableStatement:
		bindings = statement.List
	}
	return h.Nested && len(bindings) > 0 && h.isHoistedCall(bindings[0].Initializer)
}

// isHoistedCall reports whether node is a call of one of Methods or a chain of such calls, optionally awaited.
func (h *hoister) isHoistedCall(node ast.Expression) bool {
	if await, ok := node.(*ast.AwaitExpression); ok {
		node = await.Argument
	}
	call, ok := node.(*ast.CallExpression)
	if !ok {
		return false
	}
	method, ok := call.Callee.(*ast.DotExpression)
	return ok && slices.Contains(h.Methods, string(method.Identifier.Name)) && (h.isObject(method.Left) || h.isHoistedCall(method.Left))
}

// isMockCall reports whether call invokes a method whose first argument is a module specifier.
func (h *hoister) isMockCall(call *ast.CallExpression) bool {
	method, ok := call.Callee.(*ast.DotExpression)
	return ok && h.isObject(method.Left) && strings.HasSuffix(strings.ToLower(string(method.Identifier.Name)), "mock")
}

func (h *hoister) isObject(node ast.Expression) bool {
	name, ok := node.(*ast.Identifier)
	return ok && slices.Contains(h.objects, string(name.Name))
}

// isHoistableDependency reports whether hoisted calls may depend on statement, and it can safely move above them.
func (h *hoister) isHoistableDependency(statement ast.Statement) bool {
	binding := getSoleBinding(statement)
	name, named := binding.Target.(*ast.Identifier)
	return h.requiresModule(statement) ||
		h.Constants && named && !strings.HasPrefix(strings.ToLower(name.Name.String()), "mock") && isLiteral(binding.Initializer)
}

// requiresModule reports whether statement is a declaration that is initialized by a require of Module.
func (h *hoister) requiresModule(statement ast.Statement) bool {
	call, ok := getSoleBinding(statement).Initializer.(*ast.CallExpression)
	if !ok || !syntax.IsName(call.Callee, "require") || len(call.ArgumentList) != 1 {
		return false
	}
	specifier, ok := call.ArgumentList[0].(*ast.StringLiteral)
	return ok && string(specifier.Value) == h.Module
}

// getSoleBinding returns the binding of a let or const statement that has exactly one, and otherwise the zero value.
func getSoleBinding(statement ast.Statement) ast.Binding {
	if declaration, ok := statement.(*ast.LexicalDeclaration); ok && len(declaration.List) == 1 {
		return *declaration.List[0]
	}
	return ast.Binding{}
}

// isLiteral reports whether evaluating node neither has nor observes side effects.
func isLiteral(node ast.Expression) bool {
	areLiterals := func(nodes ...ast.Expression) bool {
		return !slices.ContainsFunc(nodes, func(node ast.Expression) bool { return !isLiteral(node) })
	}
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral, *ast.BooleanLiteral, *ast.FunctionLiteral, *ast.NullLiteral,
		*ast.NumberLiteral, *ast.RegExpLiteral, *ast.StringLiteral:
		return true
	case *ast.ArrayLiteral:
		return areLiterals(node.Value...)
	case *ast.BinaryExpression:
		return areLiterals(node.Left, node.Right)
	case *ast.ObjectLiteral:
		return !slices.ContainsFunc(node.Value, func(property ast.Property) bool { return !isLiteral(property) })
	case *ast.PropertyKeyed:
		return areLiterals(node.Key, node.Value)
	case *ast.TemplateLiteral:
		return node.Tag == nil && areLiterals(node.Expressions...)
	case *ast.UnaryExpression:
		return node.Operator != token.DELETE && isLiteral(node.Operand)
	}
	return false
}
