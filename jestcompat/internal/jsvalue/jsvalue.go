// Package jsvalue holds the operations on JavaScript values that matchers, formatters, mocks and fake timers share.
//
// It adds to package ecma only what a test framework needs: a [Realm] that knows its dialect, a comparable [Key] for
// comparing and sorting the keys of objects, a [Property] reference for replacing and restoring a property, and a
// [MethodPool] for assertion objects. Like ecma, it throws JavaScript exceptions by panicking.
package jsvalue

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Realm is a VM together with the dialect of its tests.
type Realm struct {
	*engine.VM
	dialect.Dialect
}

// maxDepth limits recursion into a value, which a getter could make infinite.
const maxDepth = 5000

// CheckDepth throws a stack overflow error if depth exceeds the nesting limit.
func (r *Realm) CheckDepth(depth int) {
	if depth > maxDepth {
		panic(r.NewStackOverflowError())
	}
}

// ThrowError throws an instance of the intrinsic error class.
func (r *Realm) ThrowError(class, message string) {
	panic(r.NewErrorWithMessage(class, message))
}

// NewErrorWithMessage returns an instance of the intrinsic error class. Unlike with NewError, message is in WTF-8.
func (r *Realm) NewErrorWithMessage(class, message string) *goja.Object {
	return r.Construct(r.Intrinsic(class), r.NewString(message))
}

// GetTypeName is like typeof, but also distinguishes null, arrays, dates, maps, sets and regular expressions, as Jest's messages do.
func GetTypeName(value goja.Value) string {
	if goja.IsNull(value) {
		return "null"
	}
	switch tag := ecma.ClassTag(value); tag {
	case "Array", "Date", "Map", "Set":
		return string(tag[0]+'a'-'A') + tag[1:]
	case "RegExp":
		return "regexp"
	}
	return ecma.TypeOf(value)
}

// IsImmutable reports whether value has the Immutable.js marker property for marker, such as "LIST".
func IsImmutable(value goja.Value, marker string) bool {
	return ecma.Get(value, "@@__IMMUTABLE_"+marker+"__@@").ToBoolean()
}

// IsRunnerError reports whether the dialect compares and prints object as an error. Jest does not do so for Node's
// DOMException, which under Jest inherits from the Error of another realm. jsdom's DOMException is not a native error, and
// is not affected.
func (r *Realm) IsRunnerError(object *goja.Object) bool {
	return r.IsError(object) && (r.IsVitest() || ecma.KindOf(object) != ecma.KindError || ecma.ClassTag(object) != "DOMException")
}

// IsInstanceOf is the instanceof operator.
func (r *Realm) IsInstanceOf(value, class goja.Value) bool {
	object, ok := class.(*goja.Object)
	if !ok {
		r.ThrowError("TypeError", "Right-hand side of 'instanceof' is not an object")
	}
	return r.InstanceOf(value, object)
}

// IsInstanceOfGlobal reports whether the realm has a global class called name, and value is an instance of it.
func (r *Realm) IsInstanceOfGlobal(value goja.Value, name string) bool {
	if ecma.IsPrimitive(value) {
		return false
	}
	class := r.GlobalObject().Get(name)
	return ecma.IsCallable(class) && r.IsInstanceOf(value, class)
}

var relationalOperators = engine.NewEmbeddedScript("cloche:relations", `({
	"<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b,
})`)

// CompareWithOperator evaluates `a operator b`, where operator is <, <=, > or >=.
func (r *Realm) CompareWithOperator(a goja.Value, operator string, b goja.Value) bool {
	if !goja.IsNumber(a) || !goja.IsNumber(b) {
		return r.Invoke(relationalOperators.Load(r.VM), operator, a, b).ToBoolean()
	}
	x := a.ToFloat()
	y := b.ToFloat()
	if operator[0] == '>' {
		x, y = y, x
	}
	return x < y || len(operator) == 2 && x == y
}

// IncludesSubstring is String.prototype.includes, which compares code units.
func (r *Realm) IncludesSubstring(text, part goja.Value) bool {
	return r.Invoke(text, "includes", part).ToBoolean()
}

// IsRegisteredSymbol reports whether value is Symbol.for(name).
func (r *Realm) IsRegisteredSymbol(value goja.Value, name string) bool {
	symbol, ok := value.(*goja.Symbol)
	return ok && symbol == r.SymbolFor(name)
}

// OrDefault returns value, or fallback if value is undefined.
func (r *Realm) OrDefault(value goja.Value, fallback any) goja.Value {
	if goja.IsUndefined(value) {
		return r.ToValue(fallback)
	}
	return value
}

// Arguments are the arguments of a JavaScript call.
type Arguments []goja.Value

// At returns the argument at index, or undefined if index is out of range.
func (a Arguments) At(index int) goja.Value {
	if index < 0 || index >= len(a) {
		return goja.Undefined()
	}
	return a[index]
}

// From returns the arguments starting at index, which may exceed their number.
func (a Arguments) From(index int) Arguments { return a[min(index, len(a)):] }
