package inspect

import (
	"strings"
	"unicode"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/workaround"
)

// listKeys returns the keys of the properties to print, excluding array indexes.
func (p *printer) listKeys(object *goja.Object, kind ecma.Kind) (keys []goja.Value) {
	indexed := kind == ecma.KindArray || kind == ecma.KindTypedArray
	workaround.OrderMatchProperties(&p.vm.Realm, object)
	var names []string
	switch {
	case kind == ecma.KindTypedArray && p.getLength(object, kind) > MaxScannedLength:
	case p.ShowHidden, kind == ecma.KindProxy:
		names = object.GetOwnPropertyNames()
	default:
		names = object.Keys()
	}
	for _, name := range names {
		if !indexed || !ecma.IsArrayIndex(name) {
			keys = append(keys, p.vm.ToValue(name))
		}
	}
	if p.ShowHidden {
		return append(keys, ecma.ListElements(p.vm.Invoke(p.vm.Intrinsic("Object"), "getOwnPropertySymbols", object))...)
	}
	if kind != ecma.KindProxy {
		for _, symbol := range object.Symbols() {
			keys = append(keys, symbol)
		}
	}
	return keys
}

// formatSlot formats an inherited getter, such as byteLength, as a hidden property.
func (p *printer) formatSlot(object *goja.Object, name string, level int) string {
	defer func(outer bool) { p.inTypedArray = outer }(p.inTypedArray)
	p.inTypedArray = ecma.KindOf(object) == ecma.KindTypedArray
	return p.applyStyle("["+name+"]", "string") + ": " + p.formatNested(ecma.Get(object, name), level)
}

// formatProperty formats an own property of holder. A getter is called with receiver as this.
func (p *printer) formatProperty(holder, receiver *goja.Object, key goja.Value, level int, inList bool) string {
	var descriptor goja.Value
	// Only a module namespace throws here, for a binding in its temporal dead zone.
	if p.vm.Catch(func() { descriptor = p.vm.GetOwnDescriptorObject(holder, key) }) != nil {
		return p.formatKey(key) + ": " + p.applyStyle("<uninitialized>", "special")
	}
	indentStep := 2
	gap := " "
	if p.CompactAll && !inList {
		indentStep = 3
	}
	text := p.formatPropertyValue(receiver, descriptor, level, indentStep)
	if indentStep == 3 && DisplayWidth(text) > p.BreakLength {
		gap = p.formatNewline() + "   "
	}
	name := p.formatKey(key)
	if descriptor.ToBoolean() && !ecma.Get(descriptor, "enumerable").ToBoolean() {
		name = "[" + name + "]"
	}
	return name + ":" + gap + text
}

func (p *printer) formatKey(key goja.Value) string {
	if _, ok := key.(*goja.Symbol); ok {
		return p.applyStyle(escapeString(p.vm.ToValue(ecma.ToText(key)).(goja.String), '\''), "symbol")
	}
	name := key.String()
	switch {
	case name == "__proto__":
		return "['__proto__']"
	case name == "", name[0] <= '9', strings.ContainsFunc(name, isNonWordCharacter):
		return p.applyStyle(quoteString(key.(goja.String)), "string")
	default:
		return p.applyStyle(name, "name")
	}
}

func isNonWordCharacter(r rune) bool {
	return r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
}

func (p *printer) formatPropertyValue(receiver *goja.Object, descriptor goja.Value, level, indentStep int) string {
	p.indentation += indentStep
	defer func() { p.indentation -= indentStep }()
	getter := ecma.Get(descriptor, "get")
	settable := ecma.Get(descriptor, "set").ToBoolean()
	label := "[Getter"
	gettersMode := "get"
	switch {
	case getter.ToBoolean() && settable:
		label = "[Getter/Setter"
		gettersMode = "set"
	case settable:
		return p.applyStyle("[Setter]", "special")
	case !getter.ToBoolean():
		return p.formatValue(ecma.Get(descriptor, "value"), level)
	}
	if p.Getters != "all" && p.Getters != gettersMode {
		return p.applyStyle(label+"]", "special")
	}
	var value goja.Value
	var text string
	if thrown := p.vm.Catch(func() { value = p.vm.Call(getter, receiver) }); thrown != nil {
		text = "<Inspection threw (" + p.formatValue(thrown, level) + ")>"
	} else {
		text = p.formatValue(value, level)
		if !ecma.IsPrimitive(value) {
			return p.applyStyle(label+"]", "special") + " " + text
		}
	}
	return p.applyStyle(label+":", "special") + " " + text + p.applyStyle("]", "special")
}

// MaxScannedLength is the length of the longest typed array that is searched for named properties, which goja lists only after every index.
const MaxScannedLength = 1 << 12
