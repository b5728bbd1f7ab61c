package engine

import (
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// siteKind is a kind of operation whose TypeError quotes the source.
type siteKind uint8

const (
	// goja records the exact position of these.
	callSiteKind siteKind = iota
	memberSiteKind
	// goja reports these at the position of an earlier instruction.
	logicalAssignmentSiteKind
	objectPatternSiteKind
	arrayPatternSiteKind
	iterationSiteKind
	spreadArgumentSiteKind
)

type siteQuery struct {
	kind  siteKind
	index file.Idx
}

// operandKind is the syntax of an operand, on which V8's message depends.
// The zero value is that of a parameter, or of a site that was not found.
type operandKind uint8

const (
	// nestedOperand is that of a pattern inside another.
	nestedOperand operandKind = iota + 1
	identifierOperand
	callOperand
	otherOperand
)

// errorSite describes an operation in the source.
type errorSite struct {
	// operand is the callee, or the value that is destructured or iterated, as V8 prints it.
	operand     string
	operandKind operandKind
	// key is the name of the property that is accessed, or of the first in an object pattern. It is empty if it is computed.
	key string
	// hasDefault means that the first property of an object pattern has a default value.
	hasDefault bool
	// nestedKey is the key of the pattern that is the target of that first property, which has no position of its own.
	nestedKey     string
	argumentCount int
}

// findSite returns the operation of the given kind that goja reports at a byte offset of Text, or the zero value.
func (s *Source) findSite(kind siteKind, offset int) errorSite {
	s.syntax.mutex.Lock()
	defer s.syntax.mutex.Unlock()
	query := siteQuery{kind, s.Index(offset)}
	site, ok := s.syntax.sites[query]
	if !ok {
		finder := &siteFinder{siteQuery: query}
		s.syntax.visitTree(finder)
		site = finder.getResult()
		if s.syntax.sites == nil {
			s.syntax.sites = map[siteQuery]errorSite{}
		}
		s.syntax.sites[query] = site
	}
	return site
}

// siteFinder finds the innermost operation whose operand contains the index, or else the first one after the index.
type siteFinder struct {
	siteQuery
	containing, following *errorSite
	followingStart        file.Idx
}

func (f *siteFinder) getResult() errorSite {
	switch {
	case f.containing != nil:
		return *f.containing
	case f.following != nil:
		return *f.following
	}
	return errorSite{}
}

func (f *siteFinder) containsIndex(node ast.Node) bool {
	return node != nil && node.Idx0() <= f.index && f.index < node.Idx1()
}

// considerOperation considers an operation that starts at node, and runs right after operand has been evaluated. operand may be nil.
func (f *siteFinder) considerOperation(kind siteKind, node, operand ast.Node, describe func() errorSite) {
	switch {
	case kind != f.kind:
	case f.containsIndex(operand):
		f.containing = new(describe())
	case node.Idx0() >= f.index && (f.following == nil || node.Idx0() < f.followingStart):
		f.following = new(describe())
		f.followingStart = node.Idx0()
	}
}

// considerExactOperation considers an operation that goja reports at one of indexes.
func (f *siteFinder) considerExactOperation(kind siteKind, describe func() errorSite, indexes ...file.Idx) {
	for _, index := range indexes {
		if kind == f.kind && index == f.index {
			f.containing = new(describe())
		}
	}
}

func (f *siteFinder) considerCall(callee ast.Expression, argumentCount int, indexes ...file.Idx) {
	f.considerExactOperation(callSiteKind, func() errorSite {
		if optional, ok := callee.(*ast.Optional); ok {
			callee = optional.Expression
		}
		return errorSite{operand: printOperand(callee), operandKind: otherOperand, argumentCount: argumentCount}
	}, indexes...)
}

func (f *siteFinder) considerSpreads(kind siteKind, elements []ast.Expression) {
	for _, element := range elements {
		if spread, ok := element.(*ast.SpreadElement); ok {
			f.considerOperation(kind, spread.Expression, spread.Expression, func() errorSite { return describeOperand(spread.Expression) })
		}
	}
}

// considerPattern considers pattern and those inside it. It is applied right after operand has been evaluated.
func (f *siteFinder) considerPattern(pattern ast.Expression, operand ast.Node, describe func() errorSite) {
	var targets []ast.Expression
	kind := arrayPatternSiteKind
	switch pattern := pattern.(type) {
	case *ast.ArrayPattern:
		targets = pattern.Elements
		f.considerOperation(kind, pattern, operand, describe)
	case *ast.ObjectPattern:
		kind = objectPatternSiteKind
		for _, property := range pattern.Properties {
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				targets = append(targets, keyed.Value)
			}
		}
		f.considerOperation(kind, pattern, operand, func() errorSite { return describeObjectPattern(pattern, describe()) })
	}
	// The outer pattern is the one that describes an error at its operand.
	if kind == f.kind {
		operand = nil
	}
	for _, target := range targets {
		f.considerPattern(stripDefault(target), operand, func() errorSite { return errorSite{operandKind: nestedOperand} })
		operand = nil
	}
}

func stripDefault(target ast.Expression) ast.Expression {
	if assignment, ok := target.(*ast.AssignExpression); ok {
		return assignment.Left
	}
	return target
}

func describeObjectPattern(pattern *ast.ObjectPattern, site errorSite) errorSite {
	if len(pattern.Properties) == 0 {
		return site
	}
	switch first := pattern.Properties[0].(type) {
	case *ast.PropertyKeyed:
		site.key = getLiteralKey(first.Key)
		_, site.hasDefault = first.Value.(*ast.AssignExpression)
		if nested, ok := stripDefault(first.Value).(*ast.ObjectPattern); ok {
			site.nestedKey = describeObjectPattern(nested, errorSite{}).key
		}
	case *ast.PropertyShort:
		site.key = first.Name.Name.String()
		site.hasDefault = first.Initializer != nil
	}
	return site
}

func getLiteralKey(key ast.Expression) string {
	if literal, ok := key.(*ast.StringLiteral); ok {
		return literal.Value.String()
	}
	return ""
}

// getMemberKey returns the name of the property that a member expression accesses, or "" if it is computed.
func getMemberKey(member ast.Expression) string {
	switch member := member.(type) {
	case *ast.BracketExpression:
		return getLiteralKey(member.Member)
	case *ast.DotExpression:
		return member.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return "#" + member.Identifier.Name.String()
	}
	return ""
}

func describeOperand(operand ast.Expression) errorSite {
	switch operand := operand.(type) {
	case nil:
		return errorSite{}
	case *ast.CallExpression:
		return errorSite{operand: printOperand(operand), operandKind: callOperand}
	case *ast.Identifier:
		return errorSite{operand: printOperand(operand), operandKind: identifierOperand}
	}
	return errorSite{operand: printOperand(operand), operandKind: otherOperand}
}

func (f *siteFinder) Expression(node ast.Expression) ast.Expression {
	describeMember := func() errorSite { return errorSite{key: getMemberKey(node)} }
	switch node := node.(type) {
	case *ast.ArrayLiteral:
		f.considerSpreads(iterationSiteKind, node.Value)
	case *ast.AssignExpression:
		f.considerPattern(node.Left, node.Right, func() errorSite { return errorSite{operand: printOperand(node.Right), operandKind: otherOperand} })
		if node.Operator == token.COALESCE || node.Operator == token.LOGICAL_AND || node.Operator == token.LOGICAL_OR {
			f.considerOperation(logicalAssignmentSiteKind, node, node.Left, func() errorSite { return errorSite{key: getMemberKey(node.Left), operandKind: otherOperand} })
		}
	case *ast.Binding:
		f.considerPattern(node.Target, node.Initializer, func() errorSite { return describeOperand(node.Initializer) })
	case *ast.BracketExpression:
		f.considerExactOperation(memberSiteKind, describeMember, node.LeftBracket)
	case *ast.CallExpression:
		f.considerCall(node.Callee, len(node.ArgumentList), node.LeftParenthesis, findCalleeName(node.Callee))
		f.considerSpreads(spreadArgumentSiteKind, node.ArgumentList)
	case *ast.DotExpression:
		f.considerExactOperation(memberSiteKind, describeMember, node.Identifier.Idx)
	case *ast.NewExpression:
		f.considerCall(node.Callee, len(node.ArgumentList), node.New)
		f.considerSpreads(spreadArgumentSiteKind, node.ArgumentList)
	case *ast.PrivateDotExpression:
		f.considerExactOperation(memberSiteKind, describeMember, node.Identifier.Idx)
	case *ast.TemplateLiteral:
		if node.Tag != nil {
			f.considerCall(node.Tag, len(node.Expressions)+1, node.OpenQuote)
		}
	}
	syntax.VisitChildren(f, node)
	return node
}

// findCalleeName returns the index of the name at which a call of callee is reported, or 0.
func findCalleeName(callee ast.Expression) file.Idx {
	switch callee := callee.(type) {
	case *ast.DotExpression:
		return callee.Identifier.Idx
	case *ast.Identifier:
		return callee.Idx
	case *ast.Optional:
		return findCalleeName(callee.Expression)
	}
	return 0
}

func (f *siteFinder) Statement(node ast.Statement) ast.Statement {
	if loop, ok := node.(*ast.ForOfStatement); ok {
		f.considerOperation(iterationSiteKind, loop.Source, loop.Source, func() errorSite { return describeOperand(loop.Source) })
		if declaration, ok := loop.Into.(*ast.ForDeclaration); ok {
			f.considerPattern(declaration.Target, loop.Source, func() errorSite { return errorSite{operand: ".for", operandKind: identifierOperand} })
		}
	}
	syntax.VisitChildren(f, node)
	return node
}

func (f *siteFinder) Scope(scope syntax.Scope, descend func()) {
	// A position inside a function never belongs to an outer operation whose operand contains that function.
	if scope.IsFunction() && f.containsIndex(scope.Node) {
		f.containing = nil
	}
	descend()
}

const intermediateValue = "(intermediate value)"

// printOperand prints an expression as V8 does in a TypeError.
func printOperand(node ast.Expression) string {
	switch node := node.(type) {
	case *ast.ArrayLiteral:
		return "[" + printOperands(node.Value, ",") + "]"
	case *ast.BinaryExpression:
		return "(" + printOperand(node.Left) + " " + node.Operator.String() + " " + printOperand(node.Right) + ")"
	case *ast.BooleanLiteral:
		return node.Literal
	case *ast.BracketExpression:
		if _, ok := node.Member.(*ast.StringLiteral); ok {
			return printMember(node.Left, getMemberKey(node))
		}
		return printOperand(node.Left) + "[" + printOperand(node.Member) + "]"
	case *ast.CallExpression:
		return strings.TrimSuffix(printOperand(node.Callee), "?.") + "(...)"
	case *ast.ConditionalExpression:
		return strings.Repeat(intermediateValue, 3)
	case *ast.DotExpression:
		return printMember(node.Left, getMemberKey(node))
	case *ast.Identifier:
		return node.Name.String()
	case *ast.NullLiteral:
		return "null"
	case *ast.NumberLiteral:
		return node.Literal
	case *ast.ObjectLiteral:
		return "{" + strings.Repeat(intermediateValue, len(node.Value)) + "}"
	case *ast.Optional:
		return printOperand(node.Expression) + "?."
	case *ast.OptionalChain:
		return printOperand(node.Expression)
	case *ast.PrivateDotExpression:
		return printOperand(node.Left) + "[" + getMemberKey(node) + "]"
	case *ast.SequenceExpression:
		return "(" + printOperands(node.Sequence, " , ") + ")"
	case *ast.StringLiteral:
		return strconv.Quote(node.Value.String())
	case *ast.ThisExpression:
		return "this"
	}
	return intermediateValue
}

func printMember(object ast.Expression, key string) string {
	return strings.TrimSuffix(printOperand(object), ".") + "." + key
}

func printOperands(nodes []ast.Expression, separator string) string {
	texts := make([]string, len(nodes))
	for index, node := range nodes {
		texts[index] = printOperand(node)
	}
	return strings.Join(texts, separator)
}
