package jsvalue

import (
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Key is a property key, a string or a symbol. Unlike a goja.Value, it can be compared with == and used as a map key.
type Key struct {
	// Name is in WTF-8.
	Name   string
	symbol *goja.Symbol
}

// ToKey converts a value to a property key.
func ToKey(value goja.Value) Key {
	if symbol, ok := value.(*goja.Symbol); ok {
		return Key{symbol: symbol}
	}
	return Key{Name: ecma.ToWTF8Text(value)}
}

// IsSymbol reports whether the key is a symbol.
func (k Key) IsSymbol() bool { return k.symbol != nil }

// KeyToValue converts key to a JavaScript string or symbol.
func (r *Realm) KeyToValue(key Key) goja.Value {
	if key.symbol != nil {
		return key.symbol
	}
	return r.NewString(key.Name)
}

// ListStringKeys lists an object's own enumerable string keys.
func (r *Realm) ListStringKeys(object *goja.Object) []Key {
	names := r.ListEnumerableNames(object)
	keys := make([]Key, len(names))
	for i, name := range names {
		keys[i].Name = name
	}
	return keys
}

// ListKeys lists an object's own enumerable keys: the strings, then the symbols.
func (r *Realm) ListKeys(object *goja.Object) []Key {
	keys := r.ListStringKeys(object)
	for _, symbol := range object.Symbols() {
		keys = append(keys, Key{symbol: symbol})
	}
	return keys
}

// ListKeysWithAllSymbols is [Realm.ListKeys] with the symbols that are not enumerable too.
func (r *Realm) ListKeysWithAllSymbols(object *goja.Object) []Key {
	keys := r.ListStringKeys(object)
	for _, symbol := range ecma.ListElements(r.Invoke(r.Intrinsic("Object"), "getOwnPropertySymbols", object)) {
		keys = append(keys, ToKey(symbol))
	}
	return keys
}

// GetByKey is value[key]. Unlike [ecma.Get], it reads the properties of primitives, and throws for null and undefined.
func (r *Realm) GetByKey(value goja.Value, key Key) goja.Value {
	if ecma.IsNullish(value) {
		r.ThrowError("TypeError", "Cannot read properties of "+value.String()+" (reading '"+ecma.ToText(r.KeyToValue(key))+"')")
	}
	object := value.ToObject(r.Runtime)
	if key.symbol != nil {
		return r.GetProperty(object, key.symbol)
	}
	return r.GetByWTF8Name(object, key.Name)
}

// GetByName is [Realm.GetByKey] for a string key.
func (r *Realm) GetByName(value goja.Value, name string) goja.Value {
	return r.GetByKey(value, Key{Name: name})
}

// DefineByKey is [ecma.Define] for a Key.
func (r *Realm) DefineByKey(object *goja.Object, key Key, value goja.Value) {
	switch {
	case key.symbol != nil:
		ecma.Must(object.DefineDataPropertySymbol(key.symbol, value, goja.FLAG_TRUE, goja.FLAG_TRUE, goja.FLAG_TRUE))
	case utf8.ValidString(key.Name):
		ecma.Define(object, key.Name, value)
	default:
		r.CallReflect("defineProperty", object, r.KeyToValue(key), r.NewRecord("value", value, "writable", true, "enumerable", true, "configurable", true))
	}
}

// CopyProperties defines the own enumerable properties of source on target, and returns target.
func (r *Realm) CopyProperties(target, source *goja.Object) *goja.Object {
	for _, key := range r.ListKeys(source) {
		r.DefineByKey(target, key, r.GetByKey(source, key))
	}
	return target
}

// HasOwnKey is Object.hasOwn.
func (r *Realm) HasOwnKey(value goja.Value, key Key) bool {
	return r.HasOwn(value, r.KeyToValue(key))
}

// HasKey is the in operator, extended to primitives.
func (r *Realm) HasKey(value goja.Value, key Key) bool {
	return !ecma.IsNullish(value) && r.HasProperty(value.ToObject(r.Runtime), r.KeyToValue(key))
}
