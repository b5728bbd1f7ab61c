package explain

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
	"github.com/cloche/cloche/jestcompat/internal/pretty"
)

// Utils returns this.utils of custom matchers, and creates it on first use.
func (f *Formatter) Utils() goja.Value {
	if f.utils != nil {
		return f.utils
	}
	f.utils = f.NewRecord("SUGGEST_TO_CONTAIN_EQUAL", f.Dim(SuggestContainEqual),
		"iterableEquality", f.GetTester(equality.Iterables), "subsetEquality", f.GetTester(equality.Subset))
	for name, run := range utilities {
		f.DefineMethod(f.utils, name, 1, func(call goja.FunctionCall) goja.Value {
			if result := run(f, call.Arguments); result != nil {
				return f.ToValue(result)
			}
			return goja.Undefined()
		})
	}
	return f.utils
}

// utilityFunction implements a function of this.utils. A nil result is undefined.
type utilityFunction func(f *Formatter, a jsvalue.Arguments) any

func newStyleUtility(style func(*Formatter, string) string) utilityFunction {
	return func(f *Formatter, a jsvalue.Arguments) any { return style(f, ecma.ToText(a.At(0))) }
}

var utilities = map[string]utilityFunction{
	"BOLD_WEIGHT":    newStyleUtility((*Formatter).Bold),
	"DIM_COLOR":      newStyleUtility((*Formatter).Dim),
	"EXPECTED_COLOR": newStyleUtility((*Formatter).Green),
	"INVERTED_COLOR": newStyleUtility((*Formatter).Inverse),
	"RECEIVED_COLOR": newStyleUtility((*Formatter).Red),

	"printExpected": func(f *Formatter, a jsvalue.Arguments) any { return f.FormatExpected(a.At(0)) },
	"printReceived": func(f *Formatter, a jsvalue.Arguments) any { return f.FormatReceived(a.At(0)) },
	"printWithType": func(f *Formatter, a jsvalue.Arguments) any {
		return FormatWithType(a.At(0).String(), a.At(1), f.Call(a.At(2), nil, a.At(1)).String())
	},
	"stringify": func(f *Formatter, a jsvalue.Arguments) any {
		options := pretty.MessageOptions(f.Realm).WithOverrides(f.NewRecord("maxDepth", a.At(1)))
		if f.IsJest() {
			return pretty.Stringify(f.Realm, a.At(0), options.WithOverrides(f.NewRecord("maxWidth", a.At(2))))
		}
		return pretty.Stringify(f.Realm, a.At(0), options.WithOverrides(a.At(2)))
	},
	"highlightTrailingWhitespace": func(f *Formatter, a jsvalue.Arguments) any {
		return trailingSpace().ReplaceAllStringFunc(a.At(0).String(), f.Inverse)
	},
	"pluralize": func(_ *Formatter, a jsvalue.Arguments) any {
		return Pluralize(a.At(0).String(), int(a.At(1).ToInteger()))
	},
	"getLabelPrinter": func(f *Formatter, a jsvalue.Arguments) any {
		pad := NewLabelPadder(ecma.ToTexts(a)...)
		return f.NewFunction("printLabel", 1, func(call goja.FunctionCall) goja.Value { return f.ToValue(pad(call.Argument(0).String())) })
	},

	"matcherHint": func(f *Formatter, a jsvalue.Arguments) any {
		return f.FormatHint(f.parseHint(a.At(0).String(), a.At(1), a.At(2), a.At(3)))
	},
	"matcherErrorMessage": func(f *Formatter, a jsvalue.Arguments) any {
		return f.FormatMatcherError(a.At(0).String(), a.At(1).String(), f.OrDefault(a.At(2), "").String())
	},
	"ensureNoExpected": func(f *Formatter, a jsvalue.Arguments) any {
		f.RequireNoArgument(f.parseEnsureHint(a.From(1)), a.At(0))
		return nil
	},
	"ensureActualIsNumber": func(f *Formatter, a jsvalue.Arguments) any {
		f.RequireReceived(ecma.IsNumeric(a.At(0)), f.parseEnsureHint(a.From(1)), MustBeNumeric, a.At(0))
		return nil
	},
	"ensureExpectedIsNumber": func(f *Formatter, a jsvalue.Arguments) any {
		f.RequireExpected(ecma.IsNumeric(a.At(0)), f.parseEnsureHint(a.From(1)), MustBeNumeric, a.At(0))
		return nil
	},
	"ensureNumbers": func(f *Formatter, a jsvalue.Arguments) any {
		f.RequireReceived(ecma.IsNumeric(a.At(0)), f.parseEnsureHint(a.From(2)), MustBeNumeric, a.At(0))
		f.RequireExpected(ecma.IsNumeric(a.At(1)), f.parseEnsureHint(a.From(2)), MustBeNumeric, a.At(1))
		return nil
	},
	"ensureExpectedIsNonNegativeInteger": func(f *Formatter, a jsvalue.Arguments) any {
		f.RequireExpected(ecma.IsCount(a.At(0)), f.parseEnsureHint(a.From(1)), MustBeCount, a.At(0))
		return nil
	},

	"diff": func(f *Formatter, a jsvalue.Arguments) any {
		text, _ := f.DiffValues(a.At(0), a.At(1), f.parseDiffOptions(a.At(2)))
		kind := ecma.TypeOf(a.At(0))
		if f.IsJest() && (text == "" || kind == ecma.TypeOf(a.At(1)) && (kind == "boolean" || ecma.IsNumeric(a.At(0)))) {
			return goja.Null()
		}
		return text
	},
	"printDiffOrStringify": func(f *Formatter, a jsvalue.Arguments) any {
		if f.IsVitest() {
			return f.FormatDifference(a.At(1), a.At(0), f.parseDiffOptions(a.At(2)))
		}
		return f.FormatDifference(a.At(0), a.At(1), f.parseDiffOptions(f.NewRecord("aAnnotation", a.At(2), "bAnnotation", a.At(3), "expand", a.At(4))))
	},
	"replaceMatchedToAsymmetricMatcher": func(f *Formatter, a jsvalue.Arguments) any {
		expected, received := f.ReplaceAsymmetricMatches(a.At(0), a.At(1))
		return f.NewRecord("replacedExpected", expected, "replacedReceived", received)
	},
}

// toColorizer wraps a JavaScript function as a Colorizer. It returns fallback if function is not callable.
func (f *Formatter) toColorizer(function goja.Value, fallback Colorizer) Colorizer {
	if !ecma.IsCallable(function) {
		return fallback
	}
	return func(text string) string { return f.Call(function, nil, f.ToValue(text)).String() }
}

// parseHint converts the arguments of utils.matcherHint.
func (f *Formatter) parseHint(matcher string, received, expected, options goja.Value) Hint {
	readString := func(name string) string { return ecma.ToText(f.OrDefault(ecma.Get(options, name), "")) }
	hint := Hint{
		Matcher: matcher, Received: ecma.ToText(f.OrDefault(received, "received")), Expected: ecma.ToText(f.OrDefault(expected, "expected")),
		IsNegated: ecma.Get(options, "isNot").ToBoolean(), Promise: readString("promise"), Comment: readString("comment"),
		ReceivedColor:       f.toColorizer(ecma.Get(options, "receivedColor"), nil),
		ExpectedColor:       f.toColorizer(ecma.Get(options, "expectedColor"), nil),
		SecondArgumentColor: f.toColorizer(ecma.Get(options, "secondArgumentColor"), nil),
	}
	if ecma.Get(options, "secondArgument").ToBoolean() {
		hint.SecondArgument = readString("secondArgument")
	}
	if ecma.Get(options, "isDirectExpectCall").ToBoolean() {
		hint.Received = ""
	}
	return hint
}

// parseEnsureHint converts the last two arguments of the utils.ensure functions: a matcher name and hint options.
func (f *Formatter) parseEnsureHint(a jsvalue.Arguments) Hint {
	name := a.At(0).String()
	if !a.At(1).ToBoolean() {
		name = "[.not]" + name
	}
	return f.parseHint(name, goja.Undefined(), goja.Undefined(), a.At(1))
}

// parseDiffOptions converts the options object of utils.diff.
func (f *Formatter) parseDiffOptions(object goja.Value) DiffOptions {
	options := f.NewDiffOptions("Expected", "Received")
	readOption := func(name string, fallback any) goja.Value { return f.OrDefault(ecma.Get(object, name), fallback) }
	for prefix, side := range map[string]*DiffSide{"a": &options.A, "b": &options.B, "common": &options.Common} {
		side.Annotation = readOption(prefix+"Annotation", side.Annotation).String()
		side.Indicator = readOption(prefix+"Indicator", side.Indicator).String()
		side.Colorize = f.toColorizer(ecma.Get(object, prefix+"Color"), side.Colorize)
	}
	const maxContextLines = 1000
	options.ColorizePatch = f.toColorizer(ecma.Get(object, "patchColor"), options.ColorizePatch)
	options.ContextLines = int(max(0, min(readOption("contextLines", options.ContextLines).ToInteger(), maxContextLines)))
	options.Expand = readOption("expand", f.IsJest() || f.Expand).ToBoolean()
	options.IncludeCounts = readOption("includeChangeCounts", false).ToBoolean()
	options.OmitAnnotations = readOption("omitAnnotationLines", false).ToBoolean()
	options.Placeholder = readOption("emptyFirstOrLastLinePlaceholder", "").String()
	return options
}
