package syntax

import (
	"slices"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// At is a source index. Its methods build nodes that stack traces report at that index.
type At file.Idx

// Identifier builds an identifier, whose name need not be valid in source text.
func (at At) Identifier(name string) *ast.Identifier {
	return &ast.Identifier{Name: unistring.NewFromString(name), Idx: file.Idx(at)}
}

// Number builds an integer literal.
func (at At) Number(value int) ast.Expression {
	return &ast.NumberLiteral{Idx: file.Idx(at), Value: int64(value)}
}

// StringLiteral builds a string literal.
func (at At) StringLiteral(value unistring.String) ast.Expression {
	return &ast.StringLiteral{Idx: file.Idx(at), Value: value}
}

// Boolean builds `true` or `false`.
func (at At) Boolean(value bool) ast.Expression {
	return &ast.BooleanLiteral{Idx: file.Idx(at), Value: value}
}

// Undefined builds `void 0`.
func (at At) Undefined() ast.Expression {
	return &ast.UnaryExpression{Operator: token.VOID, Idx: file.Idx(at), Operand: at.Number(0)}
}

// This builds `this`.
func (at At) This() ast.Expression {
	return &ast.ThisExpression{Idx: file.Idx(at)}
}

// Array builds `[elements]`.
func (at At) Array(elements ...ast.Expression) ast.Expression {
	return &ast.ArrayLiteral{LeftBracket: file.Idx(at), RightBracket: file.Idx(at), Value: elements}
}

// Property builds `key: value`, for an object literal or an object pattern.
func (at At) Property(key unistring.String, value ast.Expression) ast.Property {
	return &ast.PropertyKeyed{Key: at.StringLiteral(key), Kind: ast.PropertyKindValue, Value: value}
}

// NameFunction builds `{ [key]: function }[key]`, which gives an anonymous function or class the name key.
func (at At) NameFunction(key, function ast.Expression) ast.Expression {
	property := &ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: function, Computed: true}
	return at.Index(&ast.ObjectLiteral{LeftBrace: file.Idx(at), RightBrace: file.Idx(at), Value: []ast.Property{property}}, key)
}

// Dot builds `object.name`.
func (at At) Dot(object ast.Expression, name string) ast.Expression {
	return &ast.DotExpression{Left: object, Identifier: *at.Identifier(name)}
}

// Index builds `object[key]`.
func (at At) Index(object, key ast.Expression) ast.Expression {
	return &ast.BracketExpression{Left: object, Member: key, LeftBracket: file.Idx(at), RightBracket: file.Idx(at)}
}

// Call builds `callee(arguments)`.
func (at At) Call(callee ast.Expression, arguments ...ast.Expression) *ast.CallExpression {
	return &ast.CallExpression{Callee: callee, ArgumentList: arguments, LeftParenthesis: file.Idx(at), RightParenthesis: file.Idx(at)}
}

// Value builds `(0, reference)`, which cannot be assigned to and is called without a receiver.
func (at At) Value(reference ast.Expression) ast.Expression {
	return &ast.SequenceExpression{Sequence: []ast.Expression{at.Number(0), reference}}
}

// Yield builds `yield argument`; the argument may be nil.
func (at At) Yield(argument ast.Expression) ast.Expression {
	return &ast.YieldExpression{Yield: file.Idx(at), Argument: argument}
}

// Parameters builds a list of plain parameters.
func (at At) Parameters(names ...string) *ast.ParameterList {
	list := &ast.ParameterList{Opening: file.Idx(at), Closing: file.Idx(at)}
	for _, name := range names {
		list.List = append(list.List, &ast.Binding{Target: at.Identifier(name)})
	}
	return list
}

// Arrow builds `(parameters) => result`.
func (at At) Arrow(result ast.Expression, parameters ...string) ast.Expression {
	return &ast.ArrowFunctionLiteral{
		Start: file.Idx(at), End: file.Idx(at),
		ParameterList: at.Parameters(parameters...), Body: &ast.ExpressionBody{Expression: result},
	}
}

// Block builds `{ statements }`.
func (at At) Block(statements ...ast.Statement) *ast.BlockStatement {
	return &ast.BlockStatement{LeftBrace: file.Idx(at), RightBrace: file.Idx(at), List: statements}
}

// Declare builds `kind target = value`, where kind is token.CONST or token.LET.
func (at At) Declare(kind token.Token, target ast.BindingTarget, value ast.Expression) ast.Statement {
	return &ast.LexicalDeclaration{Idx: file.Idx(at), Token: kind, List: []*ast.Binding{{Target: target, Initializer: value}}}
}

// If builds `if (test) then`.
func (at At) If(test ast.Expression, then ast.Statement) ast.Statement {
	return &ast.IfStatement{If: file.Idx(at), Test: test, Consequent: then}
}

// Assign builds `target = value`.
func Assign(target, value ast.Expression) ast.Expression {
	return &ast.AssignExpression{Operator: token.ASSIGN, Left: target, Right: value}
}

// NewExpressionStatement builds `expression;`.
func NewExpressionStatement(expression ast.Expression) ast.Statement {
	return &ast.ExpressionStatement{Expression: expression}
}

// PrependStatements inserts statements at the start of a list, after its directives.
func PrependStatements(list []ast.Statement, statements ...ast.Statement) []ast.Statement {
	length, _ := ReadPrologue(list)
	return slices.Insert(list, length, statements...)
}

// Binary builds `left operator right`.
func Binary(left ast.Expression, operator token.Token, right ast.Expression) ast.Expression {
	return &ast.BinaryExpression{Operator: operator, Left: left, Right: right}
}

// Conditional builds `test ? consequent : alternate`.
func Conditional(test, consequent, alternate ast.Expression) ast.Expression {
	return &ast.ConditionalExpression{Test: test, Consequent: consequent, Alternate: alternate}
}

// Sequence builds `(expressions)`, separated by commas.
func Sequence(expressions ...ast.Expression) *ast.SequenceExpression {
	return &ast.SequenceExpression{Sequence: expressions}
}

// TypeOf builds `typeof operand`.
func (at At) TypeOf(operand ast.Expression) ast.Expression {
	return &ast.UnaryExpression{Operator: token.TYPEOF, Idx: file.Idx(at), Operand: operand}
}

// HasType builds `typeof operand === "typeName"`.
func (at At) HasType(operand ast.Expression, typeName unistring.String) ast.Expression {
	return Binary(at.TypeOf(operand), token.STRICT_EQUAL, at.StringLiteral(typeName))
}

// Return builds `return argument`.
func (at At) Return(argument ast.Expression) ast.Statement {
	return &ast.ReturnStatement{Return: file.Idx(at), Argument: argument}
}

// Discard builds `var {} = [expression]`, which evaluates expression and leaves the completion value of a script unchanged.
func (at At) Discard(expression ast.Expression) ast.Statement {
	pattern := &ast.ObjectPattern{LeftBrace: file.Idx(at), RightBrace: file.Idx(at)}
	return &ast.VariableStatement{Var: file.Idx(at), List: []*ast.Binding{{Target: pattern, Initializer: at.Array(expression)}}}
}

// Let builds `let names`.
func (at At) Let(names ...*ast.Identifier) ast.Statement {
	declaration := &ast.LexicalDeclaration{Idx: file.Idx(at), Token: token.LET}
	for _, name := range names {
		declaration.List = append(declaration.List, &ast.Binding{Target: name})
	}
	return declaration
}

// ExpandShorthand turns the property `name = value` into `name: name = value`.
func ExpandShorthand(short *ast.PropertyShort) *ast.PropertyKeyed {
	var value ast.Expression = &short.Name
	if short.Initializer != nil {
		value = Assign(value, short.Initializer)
	}
	key := At(short.Name.Idx).StringLiteral(short.Name.Name)
	return &ast.PropertyKeyed{Key: key, Kind: ast.PropertyKindValue, Value: value, Computed: short.Name.Name == "__proto__"}
}
