package engine

import (
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine/syntax"
)

// For each link of `a + b + c` or `a?.b?.c`, goja's compiler descends to the leftmost operand, to find its position and
// whether it is constant. That is quadratic, and exponential for `true && true && true`, which it evaluates at each level.
// Both descents stop at `(0, operand)`, which adds no instruction.
const (
	// maxChainCost bounds the total cost of the links that one descent passes.
	maxChainCost    = 32
	logicalLinkCost = 8
)

// splitOperatorChain bounds the descent from node. It must have been applied to the left operand of node.
func splitOperatorChain(node *ast.BinaryExpression) {
	cost := 0
	for link, ok := node.Left.(*ast.BinaryExpression); ok; link, ok = link.Left.(*ast.BinaryExpression) {
		cost++
		if syntax.IsLogical(link.Operator) {
			cost += logicalLinkCost
		}
	}
	if cost >= maxChainCost {
		node.Left = syntax.At(node.Idx0()).Value(node.Left)
	}
}

// splitOptionalChain bounds the descents in chain, by rewriting `a?.b?.c` as `(0, a?.b)?.c`.
func splitOptionalChain(chain *ast.OptionalChain) {
	var splitPoints []*ast.Optional
	cost := 0
	isCallee := false
	for link := chain.Expression; syntax.ChainOperand(link) != nil; link = *syntax.ChainOperand(link) {
		cost++
		// A split before `?.(` would drop the receiver of the call.
		if optional, ok := link.(*ast.Optional); ok && cost >= maxChainCost && !isCallee {
			splitPoints = append(splitPoints, optional)
			cost = 0
		}
		_, isCallee = link.(*ast.CallExpression)
	}
	if len(splitPoints) == 0 {
		return
	}
	at := syntax.At(chain.Idx0())
	for _, optional := range splitPoints {
		optional.Expression = at.Value(&ast.OptionalChain{Expression: optional.Expression})
	}
}
