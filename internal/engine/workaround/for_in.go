package workaround

import (
	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// A for-in loop skips the keys that its object inherits from a proxy. Over an array with holes it visits
// the elements that are added during the loop, and skips others when elements are deleted.
//
// Upstream: 25a6b42 and d7dc9c6.

// snapshotKeys passes the object of loop through the helper of that name.
func (r *rewriter) snapshotKeys(loop *ast.ForInStatement) {
	at := syntax.At(loop.For)
	loop.Source = at.Call(r.Helper(at, snapshotKeysHelper), loop.Source)
}

// snapshotKeys returns value if goja enumerates it correctly.
// Otherwise it returns an object that has the enumerable keys of value, each for as long as value does.
func snapshotKeys(realm *ecma.Realm, value goja.Value) goja.Value {
	OrderMatchProperties(realm, value)
	object, ok := value.(*goja.Object)
	if !ok || ecma.IsProxy(object) || !inheritsFromProxy(object) && !mayHaveHoles(object) {
		return value
	}
	var keys []any
	isShadowed := map[string]bool{}
	for owner := object; owner != nil; owner = owner.Prototype() {
		for _, key := range owner.Keys() {
			if !isShadowed[key] {
				keys = append(keys, key)
			}
		}
		for _, key := range owner.GetOwnPropertyNames() {
			isShadowed[key] = true
		}
	}
	return realm.ToValue(realm.NewProxy(realm.CreateObject(nil), &goja.ProxyTrapConfig{
		OwnKeys: func(*goja.Object) *goja.Object { return realm.NewArray(keys...) },
		GetOwnPropertyDescriptor: func(_ *goja.Object, key string) goja.PropertyDescriptor {
			if !realm.HasProperty(object, realm.ToValue(key)) {
				return goja.PropertyDescriptor{}
			}
			return goja.PropertyDescriptor{Value: goja.Undefined(), Enumerable: goja.FLAG_TRUE, Configurable: goja.FLAG_TRUE}
		},
	}))
}

func inheritsFromProxy(object *goja.Object) bool {
	for prototype := object.Prototype(); prototype != nil; prototype = prototype.Prototype() {
		if ecma.IsProxy(prototype) {
			return true
		}
	}
	return false
}

// mayHaveHoles also reports true for a sparse array, and for one with an element that is not a plain data property.
func mayHaveHoles(object *goja.Object) bool {
	return hasClass(object, "Array") && (private.ArrayStorage(object) == nil || hasHoles(object))
}
