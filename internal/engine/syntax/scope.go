package syntax

import "github.com/dop251/goja/ast"

// Scope is a region of the tree that may declare names. A function opens two:
// one for its parameters, and one for its body if that is a block.
type Scope struct {
	Node ast.Node
	// Name is the name that a class or a function expression has for itself, or nil.
	Name *ast.Identifier
	// Variables is the list of var declarations if the scope is a function's body, and otherwise nil.
	Variables *[]*ast.VariableDeclaration
}

// IsFunction reports whether the scope's code runs in a call of its own.
// Field initializers and static blocks do.
func (s Scope) IsFunction() bool {
	switch s.Node.(type) {
	case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral, *ast.FieldDefinition, *ast.ClassStaticBlock:
		return true
	}
	return false
}

// BindsThis reports whether the scope has its own this, super and new.target.
func (s Scope) BindsThis() bool {
	_, arrow := s.Node.(*ast.ArrowFunctionLiteral)
	return !arrow && s.IsFunction()
}

// VisitDeclarations visits the identifiers that the scope declares.
func (s Scope) VisitDeclarations(visit func(*ast.Identifier)) {
	if s.Name != nil {
		visit(s.Name)
	}
	if s.Variables != nil {
		for _, declaration := range *s.Variables {
			VisitBoundNames(declaration.List, visit)
		}
	}
	switch node := s.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		visitParameterNames(node.ParameterList, visit)
	case *ast.BlockStatement:
		VisitLexicalNames(node.List, visit)
	case *ast.CatchStatement:
		VisitTargets(node.Parameter, visit)
	case *ast.ForInStatement:
		visitLoopNames(node.Into, visit)
	case *ast.ForOfStatement:
		visitLoopNames(node.Into, visit)
	case *ast.ForStatement:
		if initializer, ok := node.Initializer.(*ast.ForLoopInitializerLexicalDecl); ok {
			VisitBoundNames(initializer.LexicalDeclaration.List, visit)
		}
	case *ast.FunctionLiteral:
		visitParameterNames(node.ParameterList, visit)
	case *ast.SwitchStatement:
		for _, clause := range node.Body {
			VisitLexicalNames(clause.Consequent, visit)
		}
	}
}

func visitParameterNames(parameters *ast.ParameterList, visit func(*ast.Identifier)) {
	VisitBoundNames(parameters.List, visit)
	VisitTargets(parameters.Rest, visit)
}

func visitLoopNames(into ast.ForInto, visit func(*ast.Identifier)) {
	if declaration, ok := into.(*ast.ForDeclaration); ok {
		VisitTargets(declaration.Target, visit)
	}
}

// VisitLexicalNames visits what let, const, class and function declare directly in a list of statements.
func VisitLexicalNames(list []ast.Statement, visit func(*ast.Identifier)) {
	for _, statement := range list {
		switch statement := statement.(type) {
		case *ast.ClassDeclaration:
			visit(statement.Class.Name)
		case *ast.FunctionDeclaration:
			visit(statement.Function.Name)
		case *ast.LexicalDeclaration:
			VisitBoundNames(statement.List, visit)
		}
	}
}

// VisitBoundNames visits the identifiers that bindings declare.
func VisitBoundNames(bindings []*ast.Binding, visit func(*ast.Identifier)) {
	for _, binding := range bindings {
		VisitTargets(binding.Target, visit)
	}
}

// VisitTargets visits the identifiers that a pattern declares or assigns to.
func VisitTargets(pattern ast.Expression, visit func(*ast.Identifier)) {
	switch pattern := pattern.(type) {
	case *ast.ArrayPattern:
		for _, element := range pattern.Elements {
			VisitTargets(element, visit)
		}
		VisitTargets(pattern.Rest, visit)
	case *ast.AssignExpression:
		VisitTargets(pattern.Left, visit)
	case *ast.Identifier:
		visit(pattern)
	case *ast.ObjectPattern:
		for _, property := range pattern.Properties {
			VisitTargets(property, visit)
		}
		VisitTargets(pattern.Rest, visit)
	case *ast.PropertyKeyed:
		VisitTargets(pattern.Value, visit)
	case *ast.PropertyShort:
		visit(&pattern.Name)
	}
}

// ReadPrologue returns how many statements at the start of a list are directives, and whether one is "use strict".
func ReadPrologue(list []ast.Statement) (length int, strict bool) {
	for _, statement := range list {
		expression, ok := statement.(*ast.ExpressionStatement)
		if !ok {
			break
		}
		literal, ok := expression.Expression.(*ast.StringLiteral)
		if !ok {
			break
		}
		strict = strict || literal.Literal == `"use strict"` || literal.Literal == `'use strict'`
		length++
	}
	return length, strict
}

// StartsStrictMode reports whether the scope is a class, or a body that has a "use strict" directive.
func (s Scope) StartsStrictMode() bool {
	switch node := s.Node.(type) {
	case *ast.BlockStatement:
		_, strict := ReadPrologue(node.List)
		return strict && s.Variables != nil
	case *ast.ClassLiteral:
		return true
	}
	return false
}

// ImportScopeName is the object of the with statement through which a direct eval in a module sees the module's imports.
const ImportScopeName = "%imports"

// IsImportScope reports whether node is that statement, which is not in the source and must not provide a receiver.
func IsImportScope(node *ast.WithStatement) bool {
	object, ok := node.Object.(*ast.Identifier)
	return ok && object.Name == ImportScopeName
}
