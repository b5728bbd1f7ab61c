// Package syntax supports the passes that rewrite goja's syntax trees: [Visitor] walks a tree, [Scope]
// lists what a scope declares, [At] builds nodes, and [Print] converts a tree back to text.
package syntax

import "github.com/dop251/goja/ast"

// Visitor rewrites a tree in place. Expression and Statement return the node's
// replacement, and call [VisitChildren] to descend into it.
type Visitor interface {
	// Expression also receives bindings and properties, which it must replace with nodes of the same kind.
	// It does not receive identifiers that declare a name, name a property or label a statement.
	Expression(node ast.Expression) ast.Expression
	Statement(node ast.Statement) ast.Statement
	// Scope is called where a scope opens; descend visits what is in it.
	Scope(scope Scope, descend func())
}

// VisitChildren visits what is directly inside an expression or statement.
func VisitChildren(visitor Visitor, node ast.Node) {
	w := walker{visitor}
	if expression, ok := node.(ast.Expression); ok {
		w.walkExpressionChildren(expression)
	} else {
		w.walkStatementChildren(node)
	}
}

// VisitStatements visits a list of statements, without opening a scope.
func VisitStatements(visitor Visitor, list []ast.Statement) {
	walker{visitor}.walkStatements(list)
}

type walker struct{ Visitor }

func (w walker) walkExpression(node *ast.Expression) {
	if *node != nil {
		*node = w.Expression(*node)
	}
}

func (w walker) walkExpressions(list []ast.Expression) {
	for i := range list {
		w.walkExpression(&list[i])
	}
}

func (w walker) walkStatement(node *ast.Statement) {
	if *node != nil {
		*node = w.Statement(*node)
	}
}

func (w walker) walkStatements(list []ast.Statement) {
	for i := range list {
		w.walkStatement(&list[i])
	}
}

func (w walker) walkExpressionChildren(node ast.Expression) {
	switch node := node.(type) {
	case *ast.ArrayLiteral:
		w.walkExpressions(node.Value)
	case *ast.ArrayPattern:
		w.walkExpressions(node.Elements)
		w.walkExpression(&node.Rest)
	case *ast.ArrowFunctionLiteral:
		w.walkArrow(node)
	case *ast.AssignExpression:
		w.walkExpression(&node.Left)
		w.walkExpression(&node.Right)
	case *ast.AwaitExpression:
		w.walkExpression(&node.Argument)
	case *ast.BinaryExpression:
		w.walkExpression(&node.Left)
		w.walkExpression(&node.Right)
	case *ast.Binding:
		w.walkDeclaration(node.Target)
		w.walkExpression(&node.Initializer)
	case *ast.BracketExpression:
		w.walkExpression(&node.Left)
		w.walkExpression(&node.Member)
	case *ast.CallExpression:
		w.walkExpression(&node.Callee)
		w.walkExpressions(node.ArgumentList)
	case *ast.ClassLiteral:
		w.walkClass(node)
	case *ast.ConditionalExpression:
		w.walkExpression(&node.Test)
		w.walkExpression(&node.Consequent)
		w.walkExpression(&node.Alternate)
	case *ast.DotExpression:
		w.walkExpression(&node.Left)
	case *ast.FunctionLiteral:
		w.walkFunction(Scope{Node: node, Name: node.Name}, node)
	case *ast.NewExpression:
		w.walkExpression(&node.Callee)
		w.walkExpressions(node.ArgumentList)
	case *ast.ObjectLiteral:
		w.walkProperties(node.Value)
	case *ast.ObjectPattern:
		w.walkProperties(node.Properties)
		w.walkExpression(&node.Rest)
	case *ast.Optional:
		w.walkExpression(&node.Expression)
	case *ast.OptionalChain:
		w.walkExpression(&node.Expression)
	case *ast.PrivateDotExpression:
		w.walkExpression(&node.Left)
	case *ast.PropertyKeyed:
		w.walkExpression(&node.Key)
		if node.Kind == ast.PropertyKindValue {
			w.walkExpression(&node.Value)
		} else {
			w.walkFunction(Scope{Node: node.Value}, node.Value.(*ast.FunctionLiteral))
		}
	case *ast.PropertyShort:
		w.walkExpression(&node.Initializer)
	case *ast.SequenceExpression:
		w.walkExpressions(node.Sequence)
	case *ast.SpreadElement:
		w.walkExpression(&node.Expression)
	case *ast.TemplateLiteral:
		w.walkExpression(&node.Tag)
		w.walkExpressions(node.Expressions)
	case *ast.UnaryExpression:
		w.walkExpression(&node.Operand)
	case *ast.YieldExpression:
		w.walkExpression(&node.Argument)
	}
}

func (w walker) walkProperties(list []ast.Property) {
	for i, property := range list {
		list[i] = w.Expression(property).(ast.Property)
	}
}

func (w walker) walkBindings(list []*ast.Binding) {
	for _, binding := range list {
		w.Expression(binding)
	}
}

// walkDeclaration visits the defaults and computed keys of a pattern that declares names.
func (w walker) walkDeclaration(target ast.Expression) {
	switch target := target.(type) {
	case *ast.ArrayPattern:
		for _, element := range target.Elements {
			w.walkDeclaration(element)
		}
		w.walkDeclaration(target.Rest)
	case *ast.AssignExpression:
		w.walkDeclaration(target.Left)
		w.walkExpression(&target.Right)
	case *ast.ObjectPattern:
		for _, property := range target.Properties {
			w.walkDeclaration(property)
		}
	case *ast.PropertyKeyed:
		w.walkExpression(&target.Key)
		w.walkDeclaration(target.Value)
	case *ast.PropertyShort:
		w.walkExpression(&target.Initializer)
	}
}

func (w walker) walkParameters(list *ast.ParameterList) {
	w.walkBindings(list.List)
	w.walkDeclaration(list.Rest)
}

func (w walker) walkFunction(scope Scope, node *ast.FunctionLiteral) {
	w.Scope(scope, func() {
		w.walkParameters(node.ParameterList)
		w.walkBody(node.Body, &node.DeclarationList)
	})
}

func (w walker) walkArrow(node *ast.ArrowFunctionLiteral) {
	w.Scope(Scope{Node: node}, func() {
		w.walkParameters(node.ParameterList)
		switch body := node.Body.(type) {
		case *ast.BlockStatement:
			w.walkBody(body, &node.DeclarationList)
		case *ast.ExpressionBody:
			w.walkExpression(&body.Expression)
		}
	})
}

func (w walker) walkBody(block *ast.BlockStatement, variables *[]*ast.VariableDeclaration) {
	w.Scope(Scope{Node: block, Variables: variables}, func() {
		// A visitor may append to the block meanwhile.
		for i := range len(block.List) {
			statement := w.Statement(block.List[i])
			block.List[i] = statement
		}
	})
}

func (w walker) walkBlock(block *ast.BlockStatement) {
	if block != nil {
		w.walkBody(block, nil)
	}
}

func (w walker) walkClass(node *ast.ClassLiteral) {
	w.Scope(Scope{Node: node, Name: node.Name}, func() {
		w.walkExpression(&node.SuperClass)
		for _, element := range node.Body {
			switch element := element.(type) {
			case *ast.ClassStaticBlock:
				w.Scope(Scope{Node: element}, func() { w.walkBody(element.Block, &element.DeclarationList) })
			case *ast.FieldDefinition:
				w.walkExpression(&element.Key)
				w.Scope(Scope{Node: element}, func() { w.walkExpression(&element.Initializer) })
			case *ast.MethodDefinition:
				w.walkExpression(&element.Key)
				w.walkFunction(Scope{Node: element.Body}, element.Body)
			}
		}
	})
}

func (w walker) walkStatementChildren(node ast.Node) {
	switch node := node.(type) {
	case *ast.BlockStatement:
		w.walkBlock(node)
	case *ast.ClassDeclaration:
		w.walkClass(node.Class)
	case *ast.DoWhileStatement:
		w.walkStatement(&node.Body)
		w.walkExpression(&node.Test)
	case *ast.ExpressionStatement:
		w.walkExpression(&node.Expression)
	case *ast.ForInStatement:
		w.walkForInOrOf(node, node.Into, &node.Source, &node.Body)
	case *ast.ForOfStatement:
		w.walkForInOrOf(node, node.Into, &node.Source, &node.Body)
	case *ast.ForStatement:
		w.walkFor(node)
	case *ast.FunctionDeclaration:
		w.walkFunction(Scope{Node: node.Function}, node.Function)
	case *ast.IfStatement:
		w.walkExpression(&node.Test)
		w.walkStatement(&node.Consequent)
		w.walkStatement(&node.Alternate)
	case *ast.LabelledStatement:
		w.walkStatement(&node.Statement)
	case *ast.LexicalDeclaration:
		w.walkBindings(node.List)
	case *ast.ReturnStatement:
		w.walkExpression(&node.Argument)
	case *ast.SwitchStatement:
		w.walkExpression(&node.Discriminant)
		w.Scope(Scope{Node: node}, func() {
			for _, clause := range node.Body {
				w.walkExpression(&clause.Test)
				w.walkStatements(clause.Consequent)
			}
		})
	case *ast.ThrowStatement:
		w.walkExpression(&node.Argument)
	case *ast.TryStatement:
		w.walkBlock(node.Body)
		if clause := node.Catch; clause != nil {
			w.Scope(Scope{Node: clause}, func() {
				w.walkDeclaration(clause.Parameter)
				w.walkBlock(clause.Body)
			})
		}
		w.walkBlock(node.Finally)
	case *ast.VariableStatement:
		w.walkBindings(node.List)
	case *ast.WhileStatement:
		w.walkExpression(&node.Test)
		w.walkStatement(&node.Body)
	case *ast.WithStatement:
		w.walkExpression(&node.Object)
		w.walkStatement(&node.Body)
	}
}

func (w walker) walkFor(node *ast.ForStatement) {
	w.Scope(Scope{Node: node}, func() {
		switch initializer := node.Initializer.(type) {
		case *ast.ForLoopInitializerExpression:
			w.walkExpression(&initializer.Expression)
		case *ast.ForLoopInitializerLexicalDecl:
			w.walkBindings(initializer.LexicalDeclaration.List)
		case *ast.ForLoopInitializerVarDeclList:
			w.walkBindings(initializer.List)
		}
		w.walkExpression(&node.Test)
		w.walkExpression(&node.Update)
		w.walkStatement(&node.Body)
	})
}

func (w walker) walkForInOrOf(node ast.Node, into ast.ForInto, source *ast.Expression, body *ast.Statement) {
	w.Scope(Scope{Node: node}, func() {
		switch into := into.(type) {
		case *ast.ForDeclaration:
			w.walkDeclaration(into.Target)
		case *ast.ForIntoExpression:
			w.walkExpression(&into.Expression)
		case *ast.ForIntoVar:
			w.Expression(into.Binding)
		}
		w.walkExpression(source)
		w.walkStatement(body)
	})
}
