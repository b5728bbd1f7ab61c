package workaround

import (
	"math/big"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

func fixBigInt(realm *ecma.Realm, class *goja.Object) {
	wrapFunction(realm, class.Get("asIntN"), skipNeedlessTruncation(true))
	wrapFunction(realm, class.Get("asUintN"), skipNeedlessTruncation(false))
}

// skipNeedlessTruncation wraps asIntN or asUintN, which allocate the given number of bits even for a value that needs fewer.
//
// Upstream: 82fa4bf.
func skipNeedlessTruncation(isSigned bool) wrapper {
	const maxSafeInteger = 1<<53 - 1
	return func(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		bits := call.Argument(0)
		value := call.Argument(1)
		if goja.IsNumber(bits) && goja.IsBigInt(value) && bits.ToInteger() <= maxSafeInteger {
			integer := value.Export().(*big.Int)
			if int64(integer.BitLen()) < bits.ToInteger() && (isSigned || integer.Sign() >= 0) {
				return value
			}
		}
		return original(call)
	}
}
