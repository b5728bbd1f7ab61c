package pretty

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// maxOutput is the output size limit in bytes. A value with shared references can otherwise expand to gigabytes.
const maxOutput = 1 << 27

// printer formats one value. All nesting levels append to out, so nesting causes no copying.
type printer struct {
	*jsvalue.Realm
	Options
	out []byte
	// config and callback are the arguments of a serializer's serialize method. They are created on first use.
	config, callback goja.Value
}

// printContext is the position of a value within the value being printed.
type printContext struct {
	indentation string
	depth       int
	// refs is the stack of enclosing objects, for cycle detection.
	refs []goja.Value
	// isToJSONResult is set if the value was returned by a toJSON method, which is then not called again.
	isToJSONResult bool
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		p.out = append(p.out, text...)
	}
}

// captureOutput calls fn, and returns what it wrote instead of keeping it in the output.
func (p *printer) captureOutput(fn func()) string {
	start := len(p.out)
	fn()
	text := string(p.out[start:])
	p.out = p.out[:start]
	return text
}

// enterLevel increments ctx.depth, and reports whether the contents of that level should be printed.
func (p *printer) enterLevel(ctx *printContext) bool {
	ctx.depth++
	ctx.isToJSONResult = false
	p.CheckDepth(ctx.depth)
	return ctx.depth <= p.MaxDepth && (p.SoftSizeLimit == 0 || len(p.out) < p.SoftSizeLimit)
}

func (p *printer) addIndentation(ctx printContext) printContext {
	ctx.indentation += p.Indent
	return ctx
}

func (p *printer) printValue(value goja.Value, ctx printContext) {
	if p.printWithSerializer(value, ctx) {
		return
	}
	object, ok := value.(*goja.Object)
	switch {
	case !ok:
		p.printPrimitive(value)
	case p.UseBuiltinPlugins && p.printWithPlugin(object, ctx):
	case ecma.IsCallable(object):
		p.printFunction(object)
	default:
		if tag := ecma.ClassTag(object); !p.printLeaf(object, tag) {
			p.printComposite(object, tag, ctx)
		}
	}
}

var (
	doubleQuoteEscaper = strings.NewReplacer(`"`, `\"`, `\`, `\\`)
	singleQuoteEscaper = strings.NewReplacer(`'`, `\'`, `\`, `\\`)
	regexpSyntax       = lazyregexp.New(`[$()*+.?[\\\]^{|}]`)
	identifier         = lazyregexp.New(`^[a-zA-Z_]\w*$`)
)

func (p *printer) printPrimitive(value goja.Value) {
	switch {
	case goja.IsString(value):
		p.printString(ecma.ToWTF8Text(value))
	case goja.IsBigInt(value):
		p.write(value.String(), "n")
	case goja.IsNumber(value) && value.ToFloat() == 0 && math.Signbit(value.ToFloat()):
		p.write("-0")
	case ecma.TypeOf(value) == "symbol":
		p.write(ecma.ToWTF8Text(p.CallPrototypeMethod("Symbol", "toString", value.ToObject(p.Runtime))))
	default:
		p.write(value.String())
	}
}

func (p *printer) printString(text string) {
	quote := `"`
	escaper := doubleQuoteEscaper
	if p.SingleQuote {
		quote = `'`
		escaper = singleQuoteEscaper
	}
	if p.EscapeString {
		text = escaper.Replace(text)
	}
	p.write(quote, text, quote)
}

func (p *printer) printFunction(function *goja.Object) {
	if !p.PrintFunctionName {
		p.write("[Function]")
		return
	}
	p.write("[Function ", findTruthyText("anonymous", ecma.Get(function, "name")), "]")
}

// findTruthyText returns the first truthy element of values as a string, or fallback if there is none.
func findTruthyText(fallback string, values ...goja.Value) string {
	if i := slices.IndexFunc(values, goja.Value.ToBoolean); i >= 0 {
		return ecma.ToText(values[i])
	}
	return fallback
}

// printLeaf prints object if it is of a type whose properties are not shown, and reports whether it is.
func (p *printer) printLeaf(object *goja.Object, tag string) bool {
	switch {
	case tag == "WeakMap", tag == "WeakSet", tag == "Promise" && p.Has(dialect.PrintsPromisesWithoutProperties):
		p.write(tag, " {}")
	case tag == "Symbol":
		p.write(ecma.ToWTF8Text(p.Invoke(object, "toString")))
	case tag == "Date" && math.IsNaN(object.ToFloat()):
		p.write("Date { NaN }")
	case tag == "Date":
		p.write(p.CallPrototypeMethod("Date", "toISOString", object).String())
	case tag == "RegExp" && p.EscapeRegex:
		p.write(regexpSyntax().ReplaceAllString(ecma.ToWTF8Text(p.CallPrototypeMethod("RegExp", "toString", object)), `\$0`))
	case tag == "RegExp":
		p.write(ecma.ToWTF8Text(p.CallPrototypeMethod("RegExp", "toString", object)))
	case p.IsRunnerError(object):
		p.write("[", ecma.ToWTF8Text(p.CallPrototypeMethod("Error", "toString", object)), "]")
	default:
		return false
	}
	return true
}

var listTags = []string{
	"Array", "Arguments", "ArrayBuffer", "DataView", "Float32Array", "Float64Array", "Int8Array", "Int16Array",
	"Int32Array", "Uint8Array", "Uint8ClampedArray", "Uint16Array", "Uint32Array",
}

// enterObject pushes object on ctx.refs. If it is already there, it prints "[Circular]" and returns false.
func (p *printer) enterObject(object *goja.Object, ctx *printContext) bool {
	if slices.Contains(ctx.refs, goja.Value(object)) {
		p.write("[Circular]")
		return false
	}
	ctx.refs = append(ctx.refs, object)
	return true
}

func (p *printer) printComposite(object *goja.Object, tag string, ctx printContext) {
	if !p.enterObject(object, &ctx) {
		return
	}
	converted := ctx.isToJSONResult
	open := p.enterLevel(&ctx)
	if open && p.CallToJSON && !converted && ecma.HasMethod(object, "toJSON") {
		ctx.isToJSONResult = true
		p.printValue(p.Invoke(object, "toJSON"), ctx)
		return
	}
	name := tag
	if tag != "Arguments" && tag != "Map" && tag != "Set" {
		name = getClassName(object)
	}
	switch {
	case !open || p.isWindow(object):
		p.write("[", name, "]")
	case tag == "Map":
		p.write("Map {")
		p.printEntries(p.IterateRemaining(p.Invoke(object, "entries")), getCollectionSize(object), " => ", ctx)
		p.write("}")
	case tag == "Set":
		p.write("Set {")
		p.printValues(p.IterateRemaining(p.Invoke(object, "values")), getCollectionSize(object), ctx)
		p.write("}")
	case slices.Contains(listTags, tag):
		p.write(p.formatClassPrefix(name, "Array"), "[")
		p.printList(object, ctx)
		p.write("]")
	default:
		p.write(p.formatClassPrefix(name, "Object"), "{")
		p.printProperties(object, p.listSortedKeys(object), ctx)
		p.write("}")
	}
}

func getCollectionSize(collection *goja.Object) int {
	return int(ecma.Get(collection, "size").ToInteger())
}

func getClassName(object *goja.Object) string {
	if class := ecma.Get(object, "constructor"); ecma.IsCallable(class) {
		return findTruthyText("Object", ecma.Get(class, "name"))
	}
	return "Object"
}

func (p *printer) isWindow(object *goja.Object) bool {
	return p.GlobalObject().Get("window") == object
}

// formatClassPrefix returns the class name and space that precede a bracket, or "" if the options omit them. basic is
// "Array" or "Object".
func (p *printer) formatClassPrefix(name, basic string) string {
	if name == basic && !p.PrintBasicPrototype || p.Min && (name == "Arguments" || !p.Has(dialect.MinifiedClassNames)) {
		return ""
	}
	return name + " "
}

// printItems prints the comma-separated contents of a collection, up to width items. count is the total number of items,
// or 0 if it is unknown.
func printItems[T any](p *printer, items iter.Seq[T], count, width int, ctx printContext, printItem func(T, printContext)) {
	inner := p.addIndentation(ctx)
	index := 0
	end := ","
	if p.Min {
		end = ""
	}
	for item := range items {
		if index == 0 {
			p.write(p.SpacingOuter, inner.indentation)
		} else {
			p.write(",", p.SpacingInner, inner.indentation)
		}
		index++
		if index > width {
			end = "…"
			if count > 0 && p.Has(dialect.PrintsOmittedCount) {
				end += "(" + strconv.Itoa(count-width) + ")"
			}
			break
		}
		if len(p.out) > maxOutput {
			p.ThrowError("RangeError", "The value is too large to print: the output exceeds the limit of 128 MiB")
		}
		printItem(item, inner)
	}
	if index > 0 {
		p.write(end, p.SpacingOuter, ctx.indentation)
	}
}

func (p *printer) printValues(values iter.Seq[goja.Value], count int, ctx printContext) {
	printItems(p, values, count, p.MaxWidth, ctx, p.printValue)
}

func (p *printer) printEntries(entries iter.Seq[goja.Value], count int, separator string, ctx printContext) {
	printItems(p, entries, count, p.MaxWidth, ctx, func(entry goja.Value, ctx printContext) {
		p.printValue(ecma.GetElement(entry, 0), ctx)
		p.write(separator)
		p.printValue(ecma.GetElement(entry, 1), ctx)
	})
}

func (p *printer) printList(list *goja.Object, ctx printContext) {
	count := ecma.GetLength(list)
	getElement := func(i int) goja.Value { return list.GetIdx(int64(i)) }
	if kind := ecma.KindOf(list); (kind == ecma.KindArrayBuffer || kind == ecma.KindDataView) && p.Has(dialect.PrintsBufferBytes) {
		bytes, _ := ecma.GetBytes(list)
		count = len(bytes)
		getElement = func(i int) goja.Value { return p.ToValue(int8(bytes[i])) }
	}
	indices := func(yield func(int) bool) {
		for i := 0; i < count && yield(i); {
			i++
		}
	}
	printItems(p, indices, count, p.MaxWidth, ctx, func(i int, ctx printContext) {
		value := getElement(i)
		if value != nil && (!goja.IsUndefined(value) || p.HasKey(list, jsvalue.Key{Name: strconv.Itoa(i)})) {
			p.printValue(value, ctx)
		}
	})
}

func (p *printer) listSortedKeys(object *goja.Object) []jsvalue.Key {
	keys := p.ListKeys(object)
	names := keys
	if i := slices.IndexFunc(keys, jsvalue.Key.IsSymbol); i >= 0 {
		names = keys[:i]
	}
	switch {
	case ecma.IsCallable(p.CompareKeys):
		slices.SortStableFunc(names, func(a, b jsvalue.Key) int {
			return cmp.Compare(p.Call(p.CompareKeys, nil, p.KeyToValue(a), p.KeyToValue(b)).ToFloat(), 0)
		})
	case !goja.IsNull(p.CompareKeys):
		slices.SortFunc(names, func(a, b jsvalue.Key) int { return ecma.CompareCodeUnits(a.Name, b.Name) })
	}
	return keys
}

func (p *printer) printProperties(object *goja.Object, keys []jsvalue.Key, ctx printContext) {
	width := unlimited
	if p.Has(dialect.MaxWidthLimitsProperties) {
		width = p.MaxWidth
	}
	printItems(p, slices.Values(keys), len(keys), width, ctx, func(key jsvalue.Key, ctx printContext) {
		if !p.QuoteKeys && key.Name != "__proto__" && identifier().MatchString(key.Name) {
			p.write(key.Name)
		} else {
			p.printValue(p.KeyToValue(key), ctx)
		}
		p.write(": ")
		p.printValue(p.GetByKey(object, key), ctx)
	})
}
