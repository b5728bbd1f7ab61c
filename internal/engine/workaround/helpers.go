package workaround

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// The names of the functions that rewritten code calls.
const (
	callMethodHelper    = "callMethod"
	snapshotKeysHelper  = "snapshotKeys"
	toPropertyKeyHelper = "toPropertyKey"
)

// NewHelper returns the function that [Options.Helper] refers to by name, or nil if there is none.
func NewHelper(realm *ecma.Realm, name string) ecma.Native {
	switch name {
	case callMethodHelper:
		return func(call goja.FunctionCall) goja.Value {
			return realm.Call(call.Arguments[0], call.Arguments[1], call.Arguments[2:]...)
		}
	case snapshotKeysHelper:
		return func(call goja.FunctionCall) goja.Value { return snapshotKeys(realm, call.Argument(0)) }
	case toPropertyKeyHelper:
		// goja's ToString returns a symbol unchanged.
		return func(call goja.FunctionCall) goja.Value { return call.Argument(0).ToString() }
	}
	return nil
}
