package engine

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// goja's + creates a rope in constant time, but a template literal or a comparison copies a rope's characters, so a loop
// that extends a string with either is quadratic. A template literal is faster than + for short strings, so one is rewritten
// only if it substitutes an accumulator: the target that it is assigned to, or a reducer's first parameter.

// preserveRopes rewrites the operations directly in node that would copy an accumulator.
func preserveRopes(node ast.Expression) {
	switch node := node.(type) {
	case *ast.AssignExpression:
		if node.Operator == token.ASSIGN {
			splitStoredTemplates(node.Left, &node.Right)
		}
	case *ast.BinaryExpression:
		if node.Operator == token.STRICT_EQUAL || node.Operator == token.STRICT_NOT_EQUAL {
			shortenComparedOperand(&node.Left, node.Right)
			shortenComparedOperand(&node.Right, node.Left)
		}
	}
}

// preserveReturnedRopes rewrites the results that would copy an accumulator, if scope is that of a function.
func preserveReturnedRopes(scope syntax.Scope) {
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		splitReturnedTemplates(node.ParameterList, node.Body)
	case *ast.FunctionLiteral:
		splitReturnedTemplates(node.ParameterList, node.Body)
	}
}

// shortenComparedOperand rewrites operand as `operand && 1` if other is the empty string, which no truthy value equals.
func shortenComparedOperand(operand *ast.Expression, other ast.Expression) {
	if isEmptyString(other) {
		*operand = syntax.Binary(*operand, token.LOGICAL_AND, syntax.At(other.Idx0()).Number(1))
	}
}

func isEmptyString(node ast.Expression) bool {
	literal, ok := node.(*ast.StringLiteral)
	return ok && literal.Value == ""
}

// getReferenceName returns the last name in a reference, such as text in `this.text[index]`, or "" if it has none.
func getReferenceName(node ast.Expression) unistring.String {
	switch node := node.(type) {
	case *ast.BinaryExpression:
		if syntax.IsLogical(node.Operator) {
			return getReferenceName(node.Left)
		}
	case *ast.BracketExpression:
		return getReferenceName(node.Left)
	case *ast.DotExpression:
		return node.Identifier.Name
	case *ast.Identifier:
		return node.Name
	case *ast.PrivateDotExpression:
		return node.Identifier.Name
	}
	return ""
}

// splitStoredTemplates splits the templates that contribute to value at a substitution with the name of target.
func splitStoredTemplates(target ast.Expression, value *ast.Expression) {
	visitResultTemplates(value, func(template *ast.TemplateLiteral) ast.Expression {
		name := getReferenceName(target)
		index := slices.IndexFunc(template.Expressions, func(part ast.Expression) bool { return getReferenceName(part) == name })
		if name == "" || index < 0 {
			return template
		}
		// Reading the accumulator may run a getter, so a helper tests its type.
		accumulator := template.Expressions[index]
		at := syntax.At(accumulator.Idx0())
		return splitTemplate(template, index, syntax.Binary(at.StringLiteral(""), token.PLUS, buildHelperCall(at, "toPrimitive", accumulator)))
	})
}

// toPrimitive is the helper that converts an object to a string as a template literal does, and returns any other value.
func toPrimitive(call goja.FunctionCall) goja.Value {
	if object, ok := call.Argument(0).(*goja.Object); ok {
		return object.ToString()
	}
	return call.Argument(0)
}

// splitReturnedTemplates splits the templates that a function of several parameters returns, at its first parameter.
func splitReturnedTemplates(parameters *ast.ParameterList, body ast.Node) {
	if len(parameters.List) < 2 {
		return
	}
	parameter, ok := parameters.List[0].Target.(*ast.Identifier)
	if !ok {
		return
	}
	visitReturnedTemplates(body, func(template *ast.TemplateLiteral) ast.Expression {
		index := slices.IndexFunc(template.Expressions, func(part ast.Expression) bool { return syntax.IsName(part, parameter.Name) })
		if index < 0 {
			return template
		}
		accumulator := template.Expressions[index]
		isString := syntax.At(accumulator.Idx0()).HasType(accumulator, "string")
		converted := &ast.TemplateLiteral{
			OpenQuote: template.OpenQuote, CloseQuote: template.CloseQuote,
			Elements: []*ast.TemplateElement{{}, {}}, Expressions: []ast.Expression{accumulator},
		}
		return splitTemplate(template, index, syntax.Conditional(isString, accumulator, converted))
	})
}

// templateRewrite returns the replacement of a template literal that has no tag.
type templateRewrite func(*ast.TemplateLiteral) ast.Expression

// visitReturnedTemplates rewrites the templates that body returns outside any loop, try or with statement.
func visitReturnedTemplates(body ast.Node, rewrite templateRewrite) {
	switch node := body.(type) {
	case *ast.BlockStatement:
		for _, statement := range node.List {
			visitReturnedTemplates(statement, rewrite)
		}
	case *ast.ExpressionBody:
		visitResultTemplates(&node.Expression, rewrite)
	case *ast.IfStatement:
		visitReturnedTemplates(node.Consequent, rewrite)
		visitReturnedTemplates(node.Alternate, rewrite)
	case *ast.ReturnStatement:
		visitResultTemplates(&node.Argument, rewrite)
	}
}

// visitResultTemplates rewrites the templates that can be the value of result, or an operand of it.
func visitResultTemplates(result *ast.Expression, rewrite templateRewrite) {
	switch node := (*result).(type) {
	case *ast.BinaryExpression:
		visitResultTemplates(&node.Left, rewrite)
		visitResultTemplates(&node.Right, rewrite)
	case *ast.ConditionalExpression:
		visitResultTemplates(&node.Consequent, rewrite)
		visitResultTemplates(&node.Alternate, rewrite)
	case *ast.SequenceExpression:
		visitResultTemplates(&node.Sequence[len(node.Sequence)-1], rewrite)
	case *ast.TemplateLiteral:
		if node.Tag == nil {
			*result = rewrite(node)
		}
	}
}

// splitTemplate returns `head + text + tail`, where text is the string value of the substitution at index.
func splitTemplate(template *ast.TemplateLiteral, index int, text ast.Expression) ast.Expression {
	head, tail := *template, *template
	head.Elements = template.Elements[:index+1]
	head.Expressions = template.Expressions[:index]
	tail.Elements = template.Elements[index+1:]
	tail.Expressions = template.Expressions[index+1:]
	if !isEmptyTemplate(&head) {
		text = syntax.Binary(&head, token.PLUS, text)
	}
	if !isEmptyTemplate(&tail) {
		text = syntax.Binary(text, token.PLUS, &tail)
	}
	return text
}

func isEmptyTemplate(template *ast.TemplateLiteral) bool {
	return len(template.Expressions) == 0 && template.Elements[0].Parsed == ""
}
