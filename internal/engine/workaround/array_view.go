package workaround

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// newArrayView returns a proxy that forwards to array, which may itself be a proxy of an array. goja takes no fast
// path for it, and reads nothing at an index that array does not have, as it does for an ordinary object.
func newArrayView(realm *ecma.Realm, array *goja.Object) goja.Value {
	// presentKey saves a second call of a has trap, if goja has just queried that key.
	presentKey := ""
	has := func(_ *goja.Object, key string) bool {
		presentKey = ""
		if realm.HasProperty(array, realm.ToValue(key)) {
			presentKey = key
		}
		return presentKey != ""
	}
	// The target is not array, whose traps goja would call to check the invariants.
	return realm.ToValue(realm.NewProxy(realm.NewArray(), &goja.ProxyTrapConfig{
		Has: has,
		Get: func(_ *goja.Object, key string, _ goja.Value) goja.Value {
			isIndex := key != "" && key[0] >= '0' && key[0] <= '9'
			if isIndex && key != presentKey && !has(nil, key) {
				return nil
			}
			presentKey = ""
			return array.Get(key)
		},
		GetSym: func(_ *goja.Object, key *goja.Symbol, _ goja.Value) goja.Value { return array.GetSymbol(key) },
		Set: func(_ *goja.Object, key string, value, _ goja.Value) bool {
			ecma.Must(array.Set(key, value))
			return true
		},
		DeleteProperty: func(_ *goja.Object, key string) bool {
			ecma.Must(array.Delete(key))
			return true
		},
	}))
}

// callOnView calls an array method on a view of its receiver.
func callOnView(realm *ecma.Realm, method ecma.Native, call goja.FunctionCall) goja.Value {
	array := call.This.(*goja.Object)
	call.This = newArrayView(realm, array)
	if result := method(call); result != call.This {
		return result
	}
	return array
}

// callOnViewIf calls method on a view of its receiver if isNeeded, and otherwise on the receiver itself.
func callOnViewIf(isNeeded bool, realm *ecma.Realm, method ecma.Native, call goja.FunctionCall) goja.Value {
	if isNeeded {
		return callOnView(realm, method, call)
	}
	return method(call)
}
