package coverage

import (
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// The engine helpers that instrumented code calls. Their first arguments are the index of a file and the index of one of its slots.
const (
	// hitHelper increments the slot.
	hitHelper = "hit"
	// hitValueHelper also takes a value, which it returns. It increments up to three consecutive slots, depending on that value.
	hitValueHelper = "hitValue"
)

// The slots of hitValueHelper, as offsets from the first: every value, values other than null, and values other than null and undefined.
const (
	anyValueSlot = iota
	notNullSlot
	notNullishSlot
	valueSlotCount
)

// probeBuilder builds the expressions that increment the slots of one file.
type probeBuilder struct {
	*locator
	file *instrumentedFile
}

// allocateSlots reserves count consecutive slots, and returns the index of the first.
func (p probeBuilder) allocateSlots(count int) (first int) {
	first = p.file.slotCount
	p.file.slotCount += count
	return first
}

// newHit returns a new slot, and the expression that increments it. offset is the position of that expression in stack traces.
func (p probeBuilder) newHit(offset int) (slot int, hit ast.Expression) {
	at := syntax.At(p.source.Index(offset))
	slot = p.allocateSlots(1)
	return slot, at.Call(engine.BuildHelperReference(at, hitHelper), at.Number(p.file.index), at.Number(slot))
}

// countValue wraps value in a call of hitValueHelper for the slots that start at first.
func (p probeBuilder) countValue(first int, value ast.Expression) ast.Expression {
	at := syntax.At(value.Idx0())
	return at.Call(engine.BuildHelperReference(at, hitValueHelper), at.Number(p.file.index), at.Number(first), value)
}

// findOptionalLink returns the `?.` that is directly before the last member access or call of node, or nil.
func findOptionalLink(node ast.Expression) *ast.Optional {
	link, _ := findChainOperand(node).(*ast.Optional)
	return link
}

// findChainOperand returns the object of a member access or the callee of a call, and otherwise nil.
func findChainOperand(node ast.Expression) ast.Expression {
	if field := syntax.ChainOperand(node); field != nil {
		return *field
	}
	return nil
}

// hasOptionalLink reports whether node, which is part of an optional chain, can short-circuit.
func hasOptionalLink(node ast.Expression) bool {
	for ; node != nil; node = findChainOperand(node) {
		if findOptionalLink(node) != nil {
			return true
		}
	}
	return false
}

// countOptionalLink passes the value that the optional link of node tests to hitValueHelper, for the slots that start at first.
// An optional call must keep its receiver, so it increments them only when it does not short-circuit.
func (p probeBuilder) countOptionalLink(first int, node ast.Expression) {
	link := findOptionalLink(node)
	if call, ok := node.(*ast.CallExpression); ok {
		if len(call.ArgumentList) == 0 {
			empty := syntax.At(call.RightParenthesis).Array()
			call.ArgumentList = []ast.Expression{&ast.SpreadElement{Expression: empty}}
		}
		argument := &call.ArgumentList[0]
		if spread, ok := (*argument).(*ast.SpreadElement); ok {
			argument = &spread.Expression
		}
		*argument = prependHit(p.countValue(first, syntax.At(call.LeftParenthesis).Number(0)), *argument, "")
		return
	}
	if hasOptionalLink(link.Expression) {
		link.Expression = &ast.OptionalChain{Expression: link.Expression}
	}
	link.Expression = p.countValue(first, link.Expression)
}

// prependHitToChain inserts hit where the evaluation of a chain of member accesses and calls starts.
func prependHitToChain(hit, node ast.Expression) {
	first := syntax.ChainOperand(node)
	for syntax.ChainOperand(*first) != nil {
		first = syntax.ChainOperand(*first)
	}
	if _, isSuper := (*first).(*ast.SuperExpression); !isSuper {
		*first = prependHit(hit, *first, "")
	}
}

// prependHit returns `(hit, node)`, or node if hit is nil. If node is an anonymous function
// or class, it is wrapped so that it keeps its inferred name, which the comma would discard.
func prependHit(hit, node ast.Expression, name unistring.String) ast.Expression {
	if hit == nil {
		return node
	}
	switch at := syntax.At(node.Idx0()); node.(type) {
	case *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.FunctionLiteral:
		property := &ast.PropertyKeyed{Key: at.StringLiteral(name), Kind: ast.PropertyKindValue, Value: node, Computed: name == "__proto__"}
		node = at.Index(&ast.ObjectLiteral{LeftBrace: file.Idx(at), RightBrace: file.Idx(at), Value: []ast.Property{property}}, at.StringLiteral(name))
	}
	return &ast.SequenceExpression{Sequence: []ast.Expression{hit, node}}
}

// prependHitStatement returns `{ hit; statement }`, or statement if hit is nil.
func prependHitStatement(hit ast.Expression, statement ast.Statement) ast.Statement {
	if hit == nil {
		return statement
	}
	return syntax.At(hit.Idx0()).Block(syntax.NewExpressionStatement(hit), statement)
}

// prependHitToList inserts hit, unless it is nil, after the directives of list.
func prependHitToList(hit ast.Expression, list []ast.Statement) []ast.Statement {
	if hit == nil {
		return list
	}
	return syntax.PrependStatements(list, syntax.NewExpressionStatement(hit))
}

// findName returns the name in a binding's target or a property's key, or "".
func findName(node ast.Expression) unistring.String {
	switch node := node.(type) {
	case *ast.Identifier:
		return node.Name
	case *ast.PrivateIdentifier:
		return "#" + node.Name
	case *ast.StringLiteral:
		return node.Value
	}
	return ""
}

func isLogical(node ast.Expression) bool {
	binary, ok := node.(*ast.BinaryExpression)
	return ok && (binary.Operator == token.LOGICAL_AND || binary.Operator == token.LOGICAL_OR || binary.Operator == token.COALESCE)
}
