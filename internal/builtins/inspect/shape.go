package inspect

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// shape describes the output for one object, whose parts are printed in the order base, open, items, slots, keys, close.
type shape struct {
	// fullText, if not empty, is the complete output, regardless of the depth limit.
	fullText          string
	base, open, close string
	// formatItems formats the contents that are not properties, such as elements or map entries. It may be nil.
	formatItems func(level int) []string
	// slots names the inherited getters that are printed as hidden properties.
	slots []string
	keys  []goja.Value
	// isList is true for arrays and typed arrays, whose entries may be grouped in columns.
	isList bool
}

func (p *printer) getShape(object *goja.Object, c classInfo, level int) shape {
	kind := ecma.KindOf(object)
	s := shape{open: "{", close: "}", keys: p.listKeys(object, kind)}
	// setBase is for an object such as a Date, which is printed without braces unless it has properties.
	setBase := func(base, role string) {
		s.base = base
		if len(s.keys)+len(c.inherited) == 0 {
			s.fullText = base
			if role != "" {
				s.fullText = p.applyStyle(base, role)
			}
		}
	}
	// setContainer is for an object that is printed as empty braces if it has no entries.
	setContainer := func(prefix string, size int) {
		s.open = prefix + s.open
		if size+len(s.keys)+len(c.inherited) == 0 {
			s.fullText = s.open + s.close
		}
	}
	addPrefix := func(builtinName, text string) string {
		if prefix := c.formatPrefix(builtinName, ""); prefix != builtinName+" " {
			return prefix + text
		}
		return text
	}
	switch {
	case kind == ecma.KindArray, kind == ecma.KindTypedArray:
		size := p.getLength(object, kind)
		s.open = "["
		s.close = "]"
		s.isList = true
		s.formatItems = func(level int) []string { return p.formatElements(object, size, level) }
		prefix := c.formatPrefix(cmp.Or(p.vm.TypedArrayName(object), "Array"), fmt.Sprintf("(%d)", size))
		if c.name == "Array" && c.tag == "" {
			prefix = ""
		}
		if kind == ecma.KindTypedArray && p.ShowHidden {
			s.slots = []string{"BYTES_PER_ELEMENT", "length", "byteLength", "byteOffset", "buffer"}
		}
		setContainer(prefix, size+len(s.slots))
	case kind == ecma.KindMap, kind == ecma.KindSet:
		keys, values := p.vm.ListEntries(object)
		s.formatItems = func(level int) []string {
			return p.formatLimited(len(keys), func(i int) string {
				if kind == ecma.KindSet {
					return p.formatNested(keys[i], level)
				}
				return p.formatNested(keys[i], level) + " => " + p.formatNested(values[i], level)
			})
		}
		builtinName := "Map"
		if kind == ecma.KindSet {
			builtinName = "Set"
		}
		setContainer(c.formatPrefix(builtinName, fmt.Sprintf("(%d)", len(keys))), len(keys))
	case kind == ecma.KindMapIterator, kind == ecma.KindSetIterator:
		s.open, s.formatItems = p.formatIterator(object, kind)
	case ecma.IsCallable(object):
		setBase(p.formatFunction(object, c), "special")
	case kind == ecma.KindArguments:
		setContainer("[Arguments] ", 0)
	case c.name == "Object" && c.tag == "":
		setContainer("", 0)
	case kind == ecma.KindRegExp:
		pattern := object
		if c.hasNullPrototype {
			pattern = p.vm.Construct(p.vm.Intrinsic("RegExp"), object)
		}
		setBase(p.applyStyle(addPrefix("RegExp", p.vm.CallPrototypeMethod("RegExp", "toString", pattern).String()), "regexp"), "")
		if level > p.Depth {
			s.fullText = s.base
		}
	case kind == ecma.KindDate:
		text := "Invalid Date"
		if !goja.IsNaN(p.vm.CallPrototypeMethod("Date", "getTime", object)) {
			text = p.vm.CallPrototypeMethod("Date", "toISOString", object).String()
		}
		setBase(addPrefix("Date", text), "date")
	case p.vm.IsError(object):
		setBase(p.formatError(object, c, &s), "")
	case kind == ecma.KindArrayBuffer:
		s.open = c.formatPrefix("ArrayBuffer", "") + "{"
		s.slots = []string{"byteLength"}
		if p.inTypedArray && len(s.keys) == 0 {
			s.fullText = s.open + " " + p.formatSlot(object, "byteLength", level) + " }"
		} else {
			s.formatItems = func(int) []string { return []string{p.formatBytes(object.Export().(goja.ArrayBuffer))} }
		}
	case kind == ecma.KindDataView:
		s.open = c.formatPrefix("DataView", "") + "{"
		s.slots = []string{"byteLength", "byteOffset", "buffer"}
	case kind == ecma.KindPromise:
		s.open = c.formatPrefix("Promise", "") + "{"
		s.formatItems = func(level int) []string { return []string{p.formatPromise(object.Export().(*goja.Promise), level)} }
	case kind == ecma.KindWeakMap, kind == ecma.KindWeakSet:
		s.open = c.formatPrefix(c.intrinsicName, "") + "{"
		s.formatItems = func(int) []string { return []string{p.applyStyle("<items unknown>", "special")} }
	case ecma.IsNamespace(object):
		s.open = c.formatPrefix("Module", "") + "{"
	case kind == ecma.KindBoxed:
		name, primitive := p.vm.Unbox(object)
		if text, ok := primitive.(goja.String); ok {
			s.keys = s.keys[min(text.Length(), len(s.keys)):]
		}
		setBase(p.formatBoxed(name, primitive, c), strings.ToLower(name))
	default:
		setContainer(c.formatPrefix(c.getFallbackName(), ""), 0)
	}
	return s
}

func (p *printer) getLength(object *goja.Object, kind ecma.Kind) int {
	if kind == ecma.KindTypedArray {
		return int(p.vm.CallReflect("get", p.vm.Intrinsic("Uint8Array").Get("prototype"), p.vm.ToValue("length"), object).ToInteger())
	}
	return int(object.Get("length").ToInteger())
}

// formatLimited formats up to MaxArrayLength of size entries, followed by the number of omitted entries.
func (p *printer) formatLimited(size int, entry func(i int) string) (entries []string) {
	for i := range min(size, p.MaxArrayLength) {
		entries = append(entries, entry(i))
	}
	if len(entries) < size {
		entries = append(entries, formatRemaining(size-len(entries), "item"))
	}
	return entries
}

// formatElements formats the elements of array, with one entry for each run of holes.
func (p *printer) formatElements(array *goja.Object, size, level int) (entries []string) {
	var ownIndexes []int
	index := 0
	for index < size && len(entries) < p.MaxArrayLength {
		if descriptor := p.vm.GetOwnDescriptorObject(array, p.vm.ToValue(index)); descriptor.ToBoolean() {
			entries = append(entries, p.formatPropertyValue(array, descriptor, level, 2))
			index++
			continue
		}
		if ownIndexes == nil {
			for _, name := range array.GetOwnPropertyNames() {
				if i, err := strconv.Atoi(name); err == nil && ecma.IsArrayIndex(name) {
					ownIndexes = append(ownIndexes, i)
				}
			}
			ownIndexes = append(ownIndexes, size)
		}
		next, _ := slices.BinarySearch(ownIndexes, index+1)
		entries = append(entries, p.applyStyle("<"+formatCount(ownIndexes[next]-index, "empty item")+">", "undefined"))
		index = ownIndexes[next]
	}
	if index < size {
		entries = append(entries, formatRemaining(size-index, "item"))
	}
	return entries
}

func (p *printer) formatIterator(object *goja.Object, kind ecma.Kind) (open string, items func(int) []string) {
	values, pairs, known := p.vm.PeekIterator(object)
	open = "[Map"
	if kind == ecma.KindSetIterator {
		open = "[Set"
	}
	if pairs {
		open += " Entries] {"
	} else {
		open += " Iterator] {"
	}
	return open, func(level int) []string {
		if !known {
			return []string{p.applyStyle("<items unknown>", "special")}
		}
		return p.formatLimited(len(values), func(i int) string {
			if !pairs {
				return p.formatNested(values[i], level)
			}
			p.indentation += 2
			defer func() { p.indentation -= 2 }()
			pair := ecma.ListElements(values[i])
			return p.joinEntries(&shape{open: "[", close: "]"}, []string{p.formatValue(pair[0], level), p.formatValue(pair[1], level)}, level, nil)
		})
	}
}

func (p *printer) formatBytes(buffer goja.ArrayBuffer) string {
	if buffer.Detached() {
		return p.applyStyle("(detached)", "special")
	}
	return p.applyStyle("[Uint8Contents]", "special") + ": <" + FormatHex(buffer.Bytes(), p.MaxArrayLength) + ">"
}

func (p *printer) formatPromise(promise *goja.Promise, level int) string {
	switch promise.State() {
	case goja.PromiseStatePending:
		return p.applyStyle("<pending>", "special")
	case goja.PromiseStateRejected:
		return p.applyStyle("<rejected>", "special") + " " + p.formatNested(promise.Result(), level)
	default:
		return p.formatNested(promise.Result(), level)
	}
}
