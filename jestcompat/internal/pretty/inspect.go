package pretty

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// DefaultTruncateThreshold is the default of chai.config.truncateThreshold.
const DefaultTruncateThreshold = 40

// Inspect formats value on one line as Chai does, truncated to approximately width characters. A width of 0 is unlimited.
func Inspect(realm *jsvalue.Realm, value goja.Value, width int) string {
	if width == 0 {
		width = unlimited
	}
	return (&inspector{Realm: realm}).inspectValue(value, width)
}

// InspectOrSummarize is like [Inspect], but summarizes an array, object or function that still exceeds width.
func InspectOrSummarize(realm *jsvalue.Realm, value goja.Value, width int) string {
	text := Inspect(realm, value, width)
	if width == 0 || ecma.CountCodeUnits(text) < width {
		return text
	}
	switch ecma.ClassTag(value) {
	case "Function":
		return "[Function: " + ecma.Get(value, "name").String() + "]"
	case "Array":
		return "[ Array(" + strconv.Itoa(ecma.GetLength(value)) + ") ]"
	case "Object":
		names := value.(*goja.Object).Keys()
		if len(names) > 2 {
			names = append(names[:2], "...")
		}
		return "{ Object (" + strings.Join(names, ", ") + ") }"
	}
	return text
}

// inspector is the state of one call of [Inspect]. seen is the stack of enclosing objects.
type inspector struct {
	*jsvalue.Realm
	seen []*goja.Object
}

// truncateText shortens text to width UTF-16 code units, including the ellipsis.
func truncateText(text string, width int) string {
	if ecma.CountCodeUnits(text) <= max(width, 1) {
		return text
	}
	for i, r := range text {
		width -= utf16.RuneLen(r)
		if width < 1 {
			text = text[:i]
			break
		}
	}
	return text + "…"
}

var (
	unprintable = lazyregexp.New(`['\x00-\x1f\x7f-\x9f\xad\x{600}-\x{604}\x{70f}\x{17b4}\x{17b5}\x{200c}-\x{200f}\x{2028}-\x{202f}\x{2060}-\x{206f}\x{feff}\x{fff0}-\x{ffff}]`)
	escapes     = map[string]string{"\b": `\b`, "\t": `\t`, "\n": `\n`, "\f": `\f`, "\r": `\r`, "'": `\'`}
)

func escapeText(text string) string {
	escapeCodePoint := func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }
	text = ecma.ReplaceLoneSurrogates(text, escapeCodePoint)
	return unprintable().ReplaceAllStringFunc(text, func(character string) string {
		if short, ok := escapes[character]; ok {
			return short
		}
		return escapeCodePoint([]rune(character)[0])
	})
}

func (in *inspector) inspectValue(value goja.Value, width int) string {
	if ecma.KindOf(value) == ecma.KindBoxed {
		value = in.Invoke(value, "valueOf")
	}
	switch ecma.TypeOf(value) {
	case "string":
		return "'" + truncateText(escapeText(ecma.ToWTF8Text(value)), width-2) + "'"
	case "number":
		switch number := value.ToFloat(); {
		case number == 0 && math.Signbit(number):
			return "-0"
		case number == 0:
			return "+0"
		case math.IsNaN(number) || math.IsInf(number, 0):
			return value.String()
		}
		return truncateText(value.String(), width)
	case "bigint":
		return truncateText(value.String(), width-1) + "n"
	case "function":
		if name := ecma.Get(value, "name"); name.ToBoolean() {
			return "[" + ecma.ClassTag(value) + " " + truncateText(ecma.ToText(name), width-11) + "]"
		}
		return "[" + ecma.ClassTag(value) + "]"
	}
	object, ok := value.(*goja.Object)
	if !ok {
		return ecma.ToText(value)
	}
	if slices.Contains(in.seen, object) {
		return "[Circular]"
	}
	in.CheckDepth(len(in.seen))
	in.seen = append(in.seen, object)
	defer func() { in.seen = in.seen[:len(in.seen)-1] }()
	return in.inspectObject(object, width)
}

func (in *inspector) inspectObject(object *goja.Object, width int) string {
	inspectElements := func(list goja.Value, width int) string {
		return joinWithinWidth(ecma.GetLength(list), width, func(i, width int) string { return in.inspectValue(ecma.GetElement(list, i), width) })
	}
	switch tag := ecma.ClassTag(object); {
	case tag == "Array":
		return wrapInBrackets("[", inspectElements(object, width-4), "]")
	case tag == "Arguments", ecma.KindOf(object) == ecma.KindTypedArray:
		if ecma.ConstructorName(object) == "Buffer" {
			tag = "Buffer"
		}
		return wrapInBrackets(tag+"[", inspectElements(object, width-len(tag)-4), "]")
	case tag == "Set":
		return wrapInBrackets("Set{", inspectElements(ecma.NewArray(in.Runtime, in.CollectIterable(object)), width-7), "}")
	case tag == "Map":
		entries := in.CollectIterable(object)
		return wrapInBrackets("Map{", joinWithinWidth(len(entries), width-7, func(i, width int) string {
			key := in.inspectValue(ecma.GetElement(entries[i], 0), width-4)
			return key + " => " + in.inspectValue(ecma.GetElement(entries[i], 1), width-4-ecma.CountCodeUnits(key))
		}), "}")
	case tag == "Date":
		return findTruthyText("Invalid Date", in.Invoke(object, "toJSON"))
	case tag == "RegExp":
		flags := ecma.Get(object, "flags").String()
		return "/" + truncateText(ecma.Get(object, "source").String(), width-2-len(flags)) + "/" + flags
	case tag == "Promise", tag == "WeakMap", tag == "WeakSet":
		return tag + "{…}"
	case tag == "Error":
		return in.inspectError(object, width)
	case in.IsRegisteredSymbol(ecma.Get(object, "$$typeof"), "jest.asymmetricMatcher"):
		options := MessageOptions(in.Realm).Minified()
		options.MaxDepth = 2
		if text := Stringify(in.Realm, object, options); ecma.CountCodeUnits(text) <= width {
			return text
		}
		return object.String() + "{…}"
	case getNodeType(object) == elementNode && ecma.HasMethod(object, "getAttributeNames"):
		options := DefaultOptions().Minified()
		options.MaxDepth = 1
		return Format(in.Realm, object, options)
	default:
		if tag == "Object" {
			tag = strings.TrimPrefix(getClassName(object), "Object")
		}
		return wrapInBrackets(tag+"{", in.inspectProperties(object, nil, width-len(tag)-4), "}")
	}
}

var errorFields = []string{"stack", "line", "column", "name", "message", "fileName", "lineNumber", "columnNumber", "number", "description", "cause"}

func (in *inspector) inspectError(err *goja.Object, width int) string {
	text := ecma.ToText(ecma.Get(err, "name"))
	if message := ecma.Get(err, "message"); message.ToBoolean() {
		text += ": " + truncateText(ecma.ToText(message), width-ecma.CountCodeUnits(text))
	}
	if properties := in.inspectProperties(err, errorFields, width-ecma.CountCodeUnits(text)-5); properties != "" {
		text += " { " + properties + " }"
	}
	return text
}

func (in *inspector) inspectProperties(object *goja.Object, hidden []string, width int) string {
	keys := slices.DeleteFunc(in.ListOwnKeys(object), func(key goja.Value) bool {
		return slices.Contains(hidden, ecma.ToText(key))
	})
	return joinWithinWidth(len(keys), width, func(i, width int) string {
		key := jsvalue.ToKey(keys[i])
		name := ecma.ToText(keys[i])
		if key.IsSymbol() {
			name = "[" + name + "]"
		} else if !identifier().MatchString(name) {
			name = "'" + escapeText(name) + "'"
		}
		return name + ": " + in.inspectValue(in.GetByKey(object, key), width-2-ecma.CountCodeUnits(name))
	})
}

func wrapInBrackets(start, content, end string) string {
	if content == "" {
		return start + end
	}
	return start + " " + content + " " + end
}

// joinWithinWidth joins as many of count items as fit in width, followed by the number of omitted items. item formats the
// item at an index within the remaining width.
func joinWithinWidth(count, width int, item func(index, width int) string) string {
	formatOmitted := func(from int) string { return "…(" + strconv.Itoa(count-from) + ")" }
	if count > 0 && width < 0 {
		return formatOmitted(0)
	}
	formatWithSeparator := func(i, width int) string {
		if i == count-1 {
			return item(i, width)
		}
		return item(i, width) + ", "
	}
	var text strings.Builder
	used := 0
	next := ""
	for i := range count {
		remaining := count - i
		available := width - used - 2*min(remaining-1, 1)
		current := next
		if i == 0 {
			current = formatWithSeparator(0, available)
		}
		end := used + ecma.CountCodeUnits(current)
		markerWidth := ecma.CountCodeUnits(formatOmitted(i))
		if remaining == 1 && end > width && used+markerWidth <= width || remaining > 2 && end+markerWidth > width {
			return text.String() + formatOmitted(i)
		}
		if remaining > 1 {
			next = formatWithSeparator(i+1, available)
		}
		if remaining == 2 && end+markerWidth > width && end+ecma.CountCodeUnits(next) > width {
			return text.String() + formatOmitted(i)
		}
		text.WriteString(current)
		used = end
		if remaining > 2 && end+ecma.CountCodeUnits(next) >= width {
			return text.String() + formatOmitted(i+1)
		}
	}
	return text.String()
}
