package engine

import (
	"math/big"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/exact"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// maxBigIntBits bounds the result of **, which no abort can interrupt.
const maxBigIntBits = 1 << 26

var gojaPowerProgram = goja.MustCompile(hiddenPrefix+"power", "(base, exponent) => base ** exponent", true)

// rewriteExponentiation turns ** into a call of a helper, since goja's result is often wrong in the last digit.
func rewriteExponentiation(node *ast.BinaryExpression) ast.Expression {
	if node.Operator != token.EXPONENT {
		return node
	}
	return buildHelperCall(syntax.At(node.Idx0()), "power", node.Left, node.Right)
}

func (h *HelperTable) computePower(call goja.FunctionCall) goja.Value {
	base := call.Argument(0)
	exponent := call.Argument(1)
	if goja.IsNumber(base) && goja.IsNumber(exponent) {
		return h.vm.ToValue(exact.Pow(base.ToFloat(), exponent.ToFloat()))
	}
	if goja.IsBigInt(base) && goja.IsBigInt(exponent) {
		times, _ := exponent.Export().(*big.Int).Float64()
		if bits := base.Export().(*big.Int).BitLen(); float64(bits-1)*times > maxBigIntBits {
			panic(h.vm.NewError("RangeError", "", "Maximum BigInt size exceeded"))
		}
	}
	if h.gojaPower == nil {
		function, err := h.vm.RunProgram(gojaPowerProgram)
		ecma.Must(err)
		h.gojaPower = function
	}
	return h.vm.Call(h.gojaPower, nil, base, exponent)
}
