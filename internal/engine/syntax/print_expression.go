package syntax

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"
)

// precedence orders expressions from those that bind most loosely.
type precedence int

const (
	sequenceLevel precedence = iota
	assignmentLevel
	conditionalLevel
	coalesceLevel
	logicalOrLevel
	logicalAndLevel
	bitwiseOrLevel
	bitwiseXorLevel
	bitwiseAndLevel
	equalityLevel
	relationalLevel
	shiftLevel
	additiveLevel
	multiplicativeLevel
	exponentLevel
	prefixLevel
	postfixLevel
	// chainLevel is that of a complete optional chain, which a member access must not extend.
	chainLevel
	memberLevel
)

func getOperatorLevel(operator token.Token) precedence {
	switch operator {
	case token.COALESCE:
		return coalesceLevel
	case token.LOGICAL_OR:
		return logicalOrLevel
	case token.LOGICAL_AND:
		return logicalAndLevel
	case token.OR:
		return bitwiseOrLevel
	case token.EXCLUSIVE_OR:
		return bitwiseXorLevel
	case token.AND:
		return bitwiseAndLevel
	case token.EQUAL, token.NOT_EQUAL, token.STRICT_EQUAL, token.STRICT_NOT_EQUAL:
		return equalityLevel
	case token.SHIFT_LEFT, token.SHIFT_RIGHT, token.UNSIGNED_SHIFT_RIGHT:
		return shiftLevel
	case token.PLUS, token.MINUS:
		return additiveLevel
	case token.MULTIPLY, token.SLASH, token.REMAINDER:
		return multiplicativeLevel
	case token.EXPONENT:
		return exponentLevel
	}
	return relationalLevel
}

func getLevel(node ast.Expression) precedence {
	switch node := node.(type) {
	case *ast.ArrowFunctionLiteral, *ast.AssignExpression, *ast.YieldExpression:
		return assignmentLevel
	case *ast.AwaitExpression, *ast.NumberLiteral:
		return prefixLevel
	case *ast.BinaryExpression:
		return getOperatorLevel(node.Operator)
	case *ast.ConditionalExpression:
		return conditionalLevel
	case *ast.OptionalChain:
		return chainLevel
	case *ast.SequenceExpression:
		return sequenceLevel
	case *ast.UnaryExpression:
		if node.Postfix {
			return postfixLevel
		}
		return prefixLevel
	}
	return memberLevel
}

// isAmbiguous reports whether node would be parsed as something else at the current position.
func (p *printer) isAmbiguous(node ast.Expression) bool {
	startsStatement := p.output.Len() == p.statementStart
	switch node := node.(type) {
	case *ast.AssignExpression:
		_, isPattern := node.Left.(*ast.ObjectPattern)
		return isPattern && startsStatement
	case *ast.BinaryExpression:
		return node.Operator == token.IN && p.inLoopHead
	case *ast.ClassLiteral, *ast.FunctionLiteral, *ast.ObjectLiteral:
		return startsStatement
	case *ast.Identifier:
		return startsStatement && (node.Name == "let" || node.Name == "async")
	}
	return false
}

// printExpression prints node, which may be nil, in parentheses if it binds more loosely than minimum.
func (p *printer) printExpression(node ast.Expression, minimum precedence) {
	if node == nil {
		return
	}
	if sequence, ok := node.(*ast.SequenceExpression); ok && len(sequence.Sequence) == 1 {
		p.printExpression(sequence.Sequence[0], minimum)
		return
	}
	if getLevel(node) < minimum || p.isAmbiguous(node) {
		p.printGroup(node)
	} else {
		p.printBareExpression(node)
	}
}

// printGroup prints node so that it binds as tightly as a call.
//
// Anywhere inside a parameter list goja rejects an await or yield in parentheses (upstream: 067f4c1), so there `(a, b)`
// is printed as `(x => x)([a, b][1])`. The call keeps the array from becoming a receiver. A reference keeps its parentheses.
func (p *printer) printGroup(node ast.Expression) {
	_, isChain := node.(*ast.OptionalChain)
	_, isName := node.(*ast.Identifier)
	if isChain || isName || p.parameterDepth == 0 {
		p.write("(")
		p.printBareExpression(node)
		p.write(")")
		return
	}
	p.write("(x=>x)(")
	p.printAsElement(node)
	p.write(")")
}

// printAsElement prints `[a, b][1]` for the sequence `a, b`, and `[node][0]` for any other node.
func (p *printer) printAsElement(node ast.Expression) {
	elements := []ast.Expression{node}
	if sequence, ok := node.(*ast.SequenceExpression); ok {
		elements = sequence.Sequence
	}
	inLoopHead := p.inLoopHead
	p.inLoopHead = false
	p.printArray(elements, nil)
	p.inLoopHead = inLoopHead
	fmt.Fprintf(&p.output, "[%d]", len(elements)-1)
}

func (p *printer) printBareExpression(node ast.Expression) {
	switch node := node.(type) {
	case *ast.ArrayLiteral:
		p.printArray(node.Value, nil)
	case *ast.ArrayPattern:
		p.printArray(node.Elements, node.Rest)
	case *ast.ArrowFunctionLiteral:
		p.printArrow(node)
	case *ast.AssignExpression:
		p.printAssignment(node)
	case *ast.AwaitExpression:
		p.write("await ")
		p.printExpression(node.Argument, prefixLevel)
	case *ast.BinaryExpression:
		p.printBinary(node)
	case *ast.Binding:
		p.printExpression(node.Target, assignmentLevel)
		p.printInitializer(node.Initializer)
	case *ast.BooleanLiteral:
		p.write(fmt.Sprint(node.Value))
	case *ast.BracketExpression:
		p.printExpression(node.Left, memberLevel)
		p.write("[")
		p.printExpression(node.Member, sequenceLevel)
		p.write("]")
	case *ast.CallExpression:
		p.printExpression(node.Callee, memberLevel)
		p.printArguments(node.ArgumentList)
	case *ast.ClassLiteral:
		p.printClass(node)
	case *ast.ConditionalExpression:
		p.printExpression(node.Test, coalesceLevel)
		p.write(" ? ")
		p.printExpression(node.Consequent, assignmentLevel)
		p.write(" : ")
		p.printExpression(node.Alternate, assignmentLevel)
	case *ast.DotExpression:
		p.printMember(node.Left, "", &node.Identifier)
	case *ast.FunctionLiteral:
		p.printFunction(node)
	case *ast.Identifier:
		p.write(formatIdentifier(node))
	case *ast.MetaProperty:
		p.write("new.target")
	case *ast.NewExpression:
		p.printNew(node)
	case *ast.NullLiteral:
		p.write("null")
	case *ast.NumberLiteral:
		p.write(cmp.Or(node.Literal, fmt.Sprint(node.Value)))
	case *ast.ObjectLiteral:
		p.printObject(node.Value, nil)
	case *ast.ObjectPattern:
		p.printObject(node.Properties, node.Rest)
	case *ast.Optional:
		p.printExpression(node.Expression, memberLevel)
		p.write("?.")
	case *ast.OptionalChain:
		p.printExpression(node.Expression, memberLevel)
	case *ast.PrivateDotExpression:
		p.printMember(node.Left, "#", &node.Identifier.Identifier)
	case *ast.PrivateIdentifier:
		p.write("#", formatIdentifier(&node.Identifier))
	case *ast.PropertyKeyed:
		p.printProperty(node)
	case *ast.PropertyShort:
		p.write(formatIdentifier(&node.Name))
		p.printInitializer(node.Initializer)
	case *ast.RegExpLiteral:
		p.write("/", node.Pattern, "/", node.Flags)
	case *ast.SequenceExpression:
		p.printExpression(node.Sequence[0], assignmentLevel)
		p.write(",")
		printList(p, node.Sequence[1:], nil)
	case *ast.SpreadElement:
		p.write("...")
		p.printExpression(node.Expression, assignmentLevel)
	case *ast.StringLiteral:
		p.printString(node)
	case *ast.SuperExpression:
		p.write("super")
	case *ast.TemplateLiteral:
		p.printTemplate(node)
	case *ast.ThisExpression:
		p.write("this")
	case *ast.UnaryExpression:
		p.printUnary(node)
	case *ast.YieldExpression:
		p.write("yield ")
		p.writeIf(node.Delegate, "*")
		p.printExpression(node.Argument, assignmentLevel)
	default:
		panic(fmt.Sprintf("syntax: cannot print an expression of type %T", node))
	}
}

// printList prints items separated by commas, and then `...rest` unless rest is nil. An item is nil for an elision.
func printList[T ast.Expression](p *printer, items []T, rest ast.Expression) {
	for i, item := range items {
		isElision := ast.Expression(item) == nil
		if !isElision {
			p.advanceLine(item.Idx0())
			p.printExpression(item, assignmentLevel)
		}
		p.writeIf(i < len(items)-1 || rest != nil || isElision, ",")
	}
	p.writeIf(rest != nil, "...")
	p.printExpression(rest, assignmentLevel)
}

func (p *printer) printArray(elements []ast.Expression, rest ast.Expression) {
	p.write("[")
	printList(p, elements, rest)
	p.write("]")
}

func (p *printer) printObject(properties []ast.Property, rest ast.Expression) {
	p.write("{")
	printList(p, properties, rest)
	p.write("}")
}

func (p *printer) printArguments(arguments []ast.Expression) {
	p.write("(")
	printList(p, arguments, nil)
	p.write(")")
}

func (p *printer) printProperty(node *ast.PropertyKeyed) {
	if node.Kind != ast.PropertyKindValue {
		p.printMethod(node.Kind, node.Key, node.Computed, node.Value.(*ast.FunctionLiteral))
		return
	}
	p.printKey(node.Key, node.Computed)
	p.write(":")
	p.printExpression(node.Value, assignmentLevel)
}

func (p *printer) printAssignment(node *ast.AssignExpression) {
	p.writeIf(node.ParenthesizedLeft, "(")
	p.printExpression(node.Left, chainLevel)
	p.writeIf(node.ParenthesizedLeft, ")")
	p.write(" ")
	p.writeIf(node.Operator != token.ASSIGN, node.Operator.String())
	p.write("= ")
	p.printExpression(node.Right, assignmentLevel)
}

func (p *printer) printBinary(node *ast.BinaryExpression) {
	left := getOperatorLevel(node.Operator)
	right := left + 1
	switch node.Operator {
	case token.COALESCE:
		// ?? cannot be mixed with || or &&.
		right = bitwiseOrLevel
		if getLevel(node.Left) != coalesceLevel {
			left = bitwiseOrLevel
		}
	case token.EXPONENT:
		left = postfixLevel
		right = exponentLevel
	}
	p.printExpression(node.Left, left)
	p.write(" ", node.Operator.String(), " ")
	p.printExpression(node.Right, right)
}

func (p *printer) printUnary(node *ast.UnaryExpression) {
	if node.Postfix {
		p.printExpression(node.Operand, chainLevel)
		p.write(node.Operator.String())
		return
	}
	p.write(node.Operator.String(), " ")
	p.printExpression(node.Operand, prefixLevel)
}

func (p *printer) printMember(object ast.Expression, prefix string, name *ast.Identifier) {
	p.printExpression(object, memberLevel)
	if _, isOptional := object.(*ast.Optional); !isOptional {
		p.advanceLine(name.Idx)
		p.write(".")
	}
	p.write(prefix, formatIdentifier(name))
}

func (p *printer) printNew(node *ast.NewExpression) {
	// A call in the callee would be parsed as the argument list of new.
	p.write("new ")
	if _, isName := node.Callee.(*ast.Identifier); isName {
		p.printBareExpression(node.Callee)
	} else if p.parameterDepth > 0 {
		p.printAsElement(node.Callee)
	} else {
		p.printGroup(node.Callee)
	}
	p.printArguments(node.ArgumentList)
}

func (p *printer) printTemplate(node *ast.TemplateLiteral) {
	p.printExpression(node.Tag, memberLevel)
	p.write("`")
	for i, element := range node.Elements {
		p.writeVerbatim(element.Literal)
		if i < len(node.Expressions) {
			p.write("${")
			p.printExpression(node.Expressions[i], sequenceLevel)
			p.write("}")
		}
	}
	p.write("`")
}

// printString keeps the spelling of a parsed literal, on which directives and the errors of strict mode depend.
func (p *printer) printString(node *ast.StringLiteral) {
	if strings.HasPrefix(node.Literal, `"`) || strings.HasPrefix(node.Literal, `'`) {
		p.writeVerbatim(node.Literal)
		return
	}
	p.write(`"`)
	for _, unit := range getCodeUnits(node.Value) {
		if unit < ' ' || unit > '~' || unit == '"' || unit == '\\' {
			fmt.Fprintf(&p.output, `\u%04x`, unit)
		} else {
			p.output.WriteByte(byte(unit))
		}
	}
	p.write(`"`)
}

func getCodeUnits(text unistring.String) []uint16 {
	if units := text.AsUtf16(); units != nil {
		// A byte order mark comes first.
		return units[1:]
	}
	return utf16.Encode([]rune(string(text)))
}

var identifierEscaper = strings.NewReplacer("%", "ǃ", " ", "_")

func formatIdentifier(name *ast.Identifier) string {
	return identifierEscaper.Replace(name.Name.String())
}
