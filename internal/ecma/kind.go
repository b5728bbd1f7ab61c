package ecma

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// Kind identifies the internal slots of a value. Unlike a prototype or Symbol.toStringTag, JavaScript code cannot forge it.
type Kind uint8

// The kinds of value.
const (
	KindPrimitive Kind = iota
	KindObject
	KindArguments
	KindArray
	KindArrayBuffer
	KindBoxed
	KindDataView
	KindDate
	KindError
	KindFunction
	KindGenerator
	KindMap
	KindMapIterator
	KindPromise
	KindProxy
	KindRegExp
	KindSet
	KindSetIterator
	KindTypedArray
	KindWeakMap
	KindWeakSet
)

// KindOf classifies value without running JavaScript code. A proxy is a KindProxy whatever its target.
func KindOf(value goja.Value) Kind {
	object, ok := value.(*goja.Object)
	if !ok {
		return KindPrimitive
	}
	switch private.ClassName(object) {
	case "Arguments":
		return KindArguments
	case "Array":
		return KindArray
	case "ArrayBuffer":
		return KindArrayBuffer
	case "Boxed", "String":
		return KindBoxed
	case "DataView":
		return KindDataView
	case "Date":
		return KindDate
	case "Error":
		return KindError
	case "Function":
		return KindFunction
	case "Generator":
		return KindGenerator
	case "Map":
		return KindMap
	case "MapIterator":
		return KindMapIterator
	case "Promise":
		return KindPromise
	case "Proxy":
		return KindProxy
	case "RegExp":
		return KindRegExp
	case "Set":
		return KindSet
	case "SetIterator":
		return KindSetIterator
	case "TypedArray":
		return KindTypedArray
	case "WeakMap":
		return KindWeakMap
	case "WeakSet":
		return KindWeakSet
	}
	return KindObject
}

// TypeOf is the typeof operator.
func TypeOf(value goja.Value) string {
	switch value.(type) {
	case *goja.Object:
		if IsCallable(value) {
			return "function"
		}
		return "object"
	case goja.String:
		return "string"
	case *goja.Symbol:
		return "symbol"
	}
	switch {
	case goja.IsNumber(value):
		return "number"
	case value == nil, goja.IsUndefined(value):
		return "undefined"
	case goja.IsNull(value):
		return "object"
	case goja.IsBigInt(value):
		return "bigint"
	}
	return "boolean"
}

// ToStringTag returns object[Symbol.toStringTag], or "" if that is not a string.
func ToStringTag(object *goja.Object) string {
	if tag := object.GetSymbol(goja.SymToStringTag); goja.IsString(tag) {
		return tag.String()
	}
	return ""
}

// primitiveTags has the [ClassTag] for each [TypeOf] of a primitive.
var primitiveTags = map[string]string{
	"string": "String", "number": "Number", "boolean": "Boolean", "bigint": "BigInt",
	"symbol": "Symbol", "undefined": "Undefined", "object": "Null",
}

// ClassTag returns the name that Object.prototype.toString prints for value, such as "Array".
func ClassTag(value goja.Value) string {
	object, ok := value.(*goja.Object)
	if !ok {
		return primitiveTags[TypeOf(value)]
	}
	if tag := ToStringTag(object); tag != "" {
		return tag
	}
	if IsArray(object) {
		return "Array"
	}
	return object.ClassName()
}
