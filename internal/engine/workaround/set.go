package workaround

import (
	"math"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// fixSet also keeps the methods that take a set-like object from reading an infinite size as 0.
//
// Upstream: 5be532f.
func fixSet(realm *ecma.Realm, class *goja.Object) {
	fixCollectionConstructor(realm, class)
	prototype := class.Get("prototype").(*goja.Object)
	// union and symmetricDifference do not use the size.
	for _, name := range []string{"difference", "intersection", "isDisjointFrom", "isSubsetOf", "isSupersetOf"} {
		wrapFunction(realm, prototype.Get(name), func(_ *ecma.Realm, original ecma.Native, call goja.FunctionCall) goja.Value {
			if other, ok := call.Argument(0).(*goja.Object); ok && !hasClass(other, "Set") {
				call.Arguments = []goja.Value{realm.NewDynamicObject(&finiteSetLike{realm: realm, object: other})}
			}
			return original(call)
		})
	}
}

// finiteSetLike forwards to a set-like object, but has a size that fits an integer.
type finiteSetLike struct {
	ecma.ReadOnlyObject
	realm  *ecma.Realm
	object *goja.Object
}

func (s *finiteSetLike) Get(name string) goja.Value {
	value := ecma.OrUndefined(s.object.Get(name))
	switch {
	case name == "size":
		return s.realm.ToValue(max(-1, min(value.ToNumber().ToFloat(), math.MaxInt32)))
	case ecma.IsCallable(value):
		return s.realm.ToValue(func(call goja.FunctionCall) goja.Value { return s.realm.Call(value, s.object, call.Arguments...) })
	}
	return value
}
