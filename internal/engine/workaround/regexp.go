package workaround

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// OrderMatchProperties moves index before input, if value is a match array that has them in goja's order.
// It is called where the keys of an object are listed, since it would slow every match by a fifth.
//
// Upstream: 74ab65d.
func OrderMatchProperties(realm *ecma.Realm, value goja.Value) {
	if !hasClass(value, "Array") || !goja.IsString(realm.GetOwnValue(value.(*goja.Object), "input")) {
		return
	}
	match := value.(*goja.Object)
	keys := match.Keys()
	start := slices.Index(keys, "input")
	if start < 0 || !slices.Equal(keys[start+1:min(start+3, len(keys))], []string{"index", "groups"}) || !realm.CallReflect("isExtensible", match).ToBoolean() {
		return
	}
	for _, key := range slices.Delete(keys[start:], 1, 2) {
		name := realm.ToValue(key)
		descriptor := realm.GetOwnDescriptorObject(match, name)
		realm.DeleteProperty(match, name)
		realm.CallReflect("defineProperty", match, name, descriptor)
	}
}

// orderMatchArgument wraps a function that lists the properties of its first argument.
func orderMatchArgument(realm *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	OrderMatchProperties(realm, call.Argument(0))
	return original(call)
}
