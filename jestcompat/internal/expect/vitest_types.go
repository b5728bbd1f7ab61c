package expect

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/chai"
)

// newExpectTypeOf returns expectTypeOf, whose assertions are checked statically and do nothing at run time.
func (e *Expect) newExpectTypeOf() goja.Value {
	var chain goja.Value
	function := e.NewFunction("expectTypeOf", 1, func(goja.FunctionCall) goja.Value { return chain })
	chain = ecma.NewLazyObject(e.Runtime, typeMembers, func(name string, role typeRole) goja.Value {
		switch role {
		case narrowing:
			return chain
		case narrowingCall:
			return function
		}
		return e.NewFunction(name, 0, func(goja.FunctionCall) goja.Value { return e.ToValue(true) })
	})
	return function
}

// typeRole is what a member of an expectTypeOf chain evaluates to: the chain, a function that returns the chain, or a
// function that returns true.
type typeRole int

const (
	narrowing typeRole = iota
	narrowingCall
	typeCheck
)

var typeMembers = chai.ExpandAliases(map[string]typeRole{
	"asserts branded constructorParameters guards instance items not parameters resolves returns thisParameter": narrowing,
	"configure exclude extract map omit parameter pick toBeCallableWith toHaveProperty":                         narrowingCall,
	"toBeAny toBeArray toBeBigInt toBeBoolean toBeFunction toBeNever toBeNull toBeNullable toBeNumber":          typeCheck,
	"toBeObject toBeString toBeSymbol toBeUndefined toBeUnknown toBeVoid":                                       typeCheck,
	"inspect toBeConstructibleWith toEqualTypeOf toExtend toMatchObjectType toMatchTypeOf":                      typeCheck,
})
