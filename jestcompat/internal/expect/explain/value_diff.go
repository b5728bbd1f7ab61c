package explain

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

const (
	noDifference  = "Compared values have no visual difference."
	sameStructure = "Compared values serialize to the same structure.\nPrinting internal object structure without calling `toJSON` instead."
)

// NewDiffOptions returns the default diff options, with expected and received as the annotations.
func (f *Formatter) NewDiffOptions(expected, received string) DiffOptions {
	return DiffOptions{
		A:             DiffSide{Annotation: expected, Indicator: "-", Colorize: f.Green},
		B:             DiffSide{Annotation: received, Indicator: "+", Colorize: f.Red},
		Common:        DiffSide{Indicator: " ", Colorize: f.Dim},
		ColorizePatch: func(text string) string { return f.applyStyle("33", "39", text) },
		ContextLines:  5, Expand: f.Expand,
	}
}

// DiffValues returns the diff of a and b, and true. If they cannot be compared line by line, it returns an explanatory
// message or "", and false.
func (f *Formatter) DiffValues(a, b goja.Value, options DiffOptions) (text string, lines bool) {
	if a.SameAs(b) {
		if f.IsVitest() {
			return "", false
		}
		return f.Dim(noDifference), false
	}
	kind := jsvalue.GetTypeName(a)
	if equality.IsAsymmetric(a) {
		if !ecma.HasMethod(a, "getExpectedType") {
			return "", false
		}
		kind = f.Invoke(a, "getExpectedType").String()
		if kind == "string" && goja.IsString(b) {
			return "", false
		}
	}
	format, fallback := f.getDiffFormats()
	switch {
	case kind != jsvalue.GetTypeName(b) && f.IsJest():
		return "  Comparing two different types of values. Expected " + f.Green(kind) + " but received " + f.Red(jsvalue.GetTypeName(b)) + ".", false
	case kind != jsvalue.GetTypeName(b):
		formatSide := func(side DiffSide, value goja.Value) string {
			return side.Colorize(side.Indicator+" "+side.Annotation+":") + "\n" + pretty.Format(f.Realm, value, fallback)
		}
		return formatSide(options.A, a) + "\n\n" + formatSide(options.B, b), false
	case kind == "string":
		return DiffLines(DiffText{Displayed: ecma.ToWTF8Text(a)}, DiffText{Displayed: ecma.ToWTF8Text(b)}, options), true
	case kind == "map", kind == "set":
		a, b = f.sortCollection(a), f.sortCollection(b)
	}
	thrown := f.Catch(func() { text = f.diffFormatted(a, b, format, options) })
	if text != "" {
		return text, true
	}
	text = f.diffFormatted(a, b, fallback, options)
	switch {
	case text == "":
		return f.Dim(noDifference), false
	case thrown == nil:
		text = f.Dim(sameStructure) + "\n\n" + text
	}
	return text, true
}

// getDiffFormats returns the options for printing compared values, and the fallback for when printing throws or shows no difference.
func (f *Formatter) getDiffFormats() (format, fallback pretty.Options) {
	format = pretty.DefaultOptions()
	format.SoftSizeLimit = 1 << 22
	if f.IsVitest() {
		format.MaxDepth = 20
		format.PrintBasicPrototype = false
		format.PrintErrorProperties = true
	}
	fallback = format
	fallback.CallToJSON = false
	fallback.MaxDepth = 10
	return format, fallback
}

func (f *Formatter) sortCollection(collection goja.Value) (result goja.Value) {
	result = collection
	// Sorting throws for some elements, such as symbols. The collection then keeps its order.
	f.Catch(func() {
		result = f.Construct(f.Intrinsic(ecma.ClassTag(collection)), f.Invoke(ecma.NewArray(f.Runtime, f.CollectIterable(collection)), "sort"))
	})
	return result
}

func (f *Formatter) diffFormatted(a, b goja.Value, format pretty.Options, options DiffOptions) string {
	flat := format
	flat.Indent = ""
	left := DiffText{Displayed: pretty.Format(f.Realm, a, format), Compared: pretty.Format(f.Realm, a, flat)}
	right := DiffText{Displayed: pretty.Format(f.Realm, b, format), Compared: pretty.Format(f.Realm, b, flat)}
	if left.Compared == right.Compared {
		return ""
	}
	return DiffLines(left, right, options)
}

// FormatDifference returns a diff of expected and received if they can be compared line by line, and otherwise both values
// on labeled lines.
func (f *Formatter) FormatDifference(expected, received goja.Value, options DiffOptions) string {
	label := NewLabelPadder(options.A.Annotation, options.B.Annotation)
	formatPair := func(a, b string) string {
		return label(options.A.Annotation) + a + "\n" + label(options.B.Annotation) + b
	}
	options.IncludeCounts = f.IsJest()
	if goja.IsString(expected) && goja.IsString(received) && expected.ToBoolean() && received.ToBoolean() && !expected.SameAs(received) {
		a := ecma.ToWTF8Text(expected)
		b := ecma.ToWTF8Text(received)
		if !strings.Contains(a+b, "\n") {
			a, b = HighlightChange(a, b, f.Inverse)
			return formatPair(f.FormatExpected(f.ToValue(a)), f.FormatReceived(f.ToValue(b)))
		}
		if f.IsJest() {
			options.Placeholder = "↵"
		}
		return DiffLines(DiffText{Displayed: a}, DiffText{Displayed: b}, options)
	}
	if f.IsVitest() || f.AreLineDiffable(expected, received) {
		a, b := f.ReplaceAsymmetricMatches(expected, received)
		if text, lines := f.DiffValues(a, b, options); lines || f.IsVitest() {
			return text
		}
	}
	if f.Stringify(expected) == f.Stringify(received) {
		return formatPair(f.FormatExpected(expected), "serializes to the same string")
	}
	return formatPair(f.FormatExpected(expected), f.FormatReceived(received))
}

// AreLineDiffable reports whether expected and received are objects of the same type that print on several lines.
func (f *Formatter) AreLineDiffable(expected, received goja.Value) bool {
	switch kind := jsvalue.GetTypeName(expected); kind {
	case "array", "map", "object", "set":
		return kind == jsvalue.GetTypeName(received) && !equality.IsAsymmetric(received) && (!f.IsError(expected) || !f.IsError(received))
	}
	return false
}

// ReplaceAsymmetricMatches makes expected and received identical wherever an asymmetric matcher in expected accepts the
// corresponding part of received, so that a diff omits that part. It modifies copies, never its arguments.
func (f *Formatter) ReplaceAsymmetricMatches(expected, received goja.Value) (goja.Value, goja.Value) {
	return f.replaceMatches(expected, received, map[[2]goja.Value]bool{}, 0)
}

func (f *Formatter) replaceMatches(expected, received goja.Value, seen map[[2]goja.Value]bool, depth int) (goja.Value, goja.Value) {
	const maxDepth = 100
	tag := ecma.ClassTag(expected)
	pair := [2]goja.Value{expected, received}
	if tag != "Object" && tag != "Array" || tag != ecma.ClassTag(received) || equality.IsAsymmetric(expected) || seen[pair] || depth > maxDepth {
		return expected, received
	}
	seen[pair] = true
	results := pair
	for _, key := range f.ListKeys(expected.(*goja.Object)) {
		parts := [2]goja.Value{f.GetByKey(expected, key), f.GetByKey(received, key)}
		var replaced [2]goja.Value
		switch {
		case !equality.IsAsymmetric(parts[0]) || !f.Equal(parts[1], parts[0], 0):
			replaced[0], replaced[1] = f.replaceMatches(parts[0], parts[1], seen, depth+1)
		case f.IsJest():
			replaced = [2]goja.Value{parts[0], parts[0]}
		default:
			replaced = [2]goja.Value{parts[1], parts[1]}
		}
		for side, part := range replaced {
			if part.SameAs(parts[side]) {
				continue
			}
			if results[side] == pair[side] {
				results[side] = f.cloneObject(pair[side].(*goja.Object))
			}
			f.DefineByKey(results[side].(*goja.Object), key, part)
		}
	}
	return results[0], results[1]
}

func (f *Formatter) cloneObject(object *goja.Object) *goja.Object {
	if ecma.IsArray(object) {
		return ecma.NewArray(f.Runtime, ecma.ListElements(object))
	}
	return f.CopyProperties(f.CreateObject(object.Prototype()), object)
}
