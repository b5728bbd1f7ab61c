package ecma

import "github.com/dop251/goja"

// ToString is the standard's ToString, in UTF-8. Unlike value.String(), it throws for a symbol.
func (r *Realm) ToString(value goja.Value) string {
	return r.toNonSymbolPrimitive(value).String()
}

// ToStringValue is the standard's ToString. Unlike [Realm.ToString], it keeps lone surrogates.
func (r *Realm) ToStringValue(value goja.Value) goja.String {
	if text, ok := value.(goja.String); ok {
		return text
	}
	primitive := r.toNonSymbolPrimitive(value)
	if text, ok := primitive.(goja.String); ok {
		return text
	}
	return r.ToValue(primitive.String()).(goja.String)
}

func (r *Realm) toNonSymbolPrimitive(value goja.Value) goja.Value {
	primitive := value.ToString()
	if _, isSymbol := primitive.(*goja.Symbol); isSymbol {
		panic(r.NewTypeError("Cannot convert a Symbol value to a string"))
	}
	return primitive
}

// ToText is String(value), which unlike the other conversions accepts a symbol.
func ToText(value goja.Value) string {
	if symbol, ok := value.(*goja.Symbol); ok {
		return "Symbol(" + symbol.String() + ")"
	}
	return value.String()
}

// ToWTF8Text is [ToText] in WTF-8, which keeps lone surrogates.
func ToWTF8Text(value goja.Value) string {
	if _, ok := value.(*goja.Symbol); ok {
		return ToText(value)
	}
	return StringToWTF8(value.ToString())
}

// ToTexts applies [ToText] to each of values. The result is never nil.
func ToTexts(values []goja.Value) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = ToText(value)
	}
	return texts
}

// Describe is [ToText] for messages: it returns "[object Object]" if the conversion throws.
func (r *Realm) Describe(value goja.Value) string {
	text := "[object Object]"
	r.Catch(func() { text = ToText(value) })
	return text
}
