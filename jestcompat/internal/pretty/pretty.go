// Package pretty formats JavaScript values for snapshots, failure messages and test titles.
//
// [Format] implements the pretty-format package, including its built-in plugins (plugins.go, markup.go) and user
// serializers (serializers.go). Stored snapshots depend on its exact output. [Inspect] implements Chai's single-line
// format. Results are in WTF-8, so that lone surrogates are preserved.
package pretty

import (
	"math"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// unlimited is the value of MaxDepth or MaxWidth that disables the limit.
const unlimited = math.MaxInt32

// Options are the options of pretty-format. The zero value is not useful: start from [DefaultOptions].
type Options struct {
	CallToJSON bool
	// CompareKeys is a comparison function, or null to keep keys in insertion order. By default keys are sorted.
	CompareKeys                goja.Value
	EscapeRegex, EscapeString  bool
	Highlight                  bool
	Indent                     string
	MaxDepth, MaxWidth         int
	Min                        bool
	PrintBasicPrototype        bool
	PrintFunctionName          bool
	PrintShadowRoot            bool
	QuoteKeys, SingleQuote     bool
	SpacingInner, SpacingOuter string

	// Serializers are JavaScript plugins, in order of precedence.
	Serializers []goja.Value
	// UseBuiltinPlugins enables the formats of DOM and React elements, Immutable.js collections and asymmetric matchers.
	UseBuiltinPlugins bool
	// PrintMockCalls prints mock functions with their calls. PrintErrorProperties prints errors with their properties.
	PrintMockCalls, PrintErrorProperties bool
	// SoftSizeLimit, if not 0, is the output size in bytes after which objects are abbreviated as if beyond MaxDepth.
	SoftSizeLimit int
}

// DefaultOptions returns pretty-format's defaults, with the built-in plugins.
func DefaultOptions() Options {
	return Options{
		CallToJSON: true, EscapeString: true, Indent: "  ", MaxDepth: unlimited, MaxWidth: unlimited,
		PrintBasicPrototype: true, PrintFunctionName: true, PrintShadowRoot: true, QuoteKeys: true,
		SpacingInner: "\n", SpacingOuter: "\n", UseBuiltinPlugins: true,
	}
}

// Minified returns the options with min set, which prints on one line.
func (o Options) Minified() Options {
	o.Min = true
	o.PrintBasicPrototype = false
	o.Indent = ""
	o.SpacingInner = " "
	o.SpacingOuter = ""
	return o
}

func (o *Options) getBooleanFields() map[string]*bool {
	return map[string]*bool{
		"callToJSON": &o.CallToJSON, "escapeRegex": &o.EscapeRegex, "escapeString": &o.EscapeString,
		"highlight": &o.Highlight, "min": &o.Min, "printBasicPrototype": &o.PrintBasicPrototype,
		"printFunctionName": &o.PrintFunctionName, "printShadowRoot": &o.PrintShadowRoot,
		"quoteKeys": &o.QuoteKeys, "singleQuote": &o.SingleQuote,
	}
}

// WithOverrides returns a copy of o with the properties of overrides applied. overrides is an options object of
// pretty-format, or the config that a plugin passes to its printer callback.
func (o Options) WithOverrides(overrides goja.Value) Options {
	applyOverride := func(name string, set func(goja.Value)) {
		if value := ecma.Get(overrides, name); !goja.IsUndefined(value) {
			set(value)
		}
	}
	if ecma.Get(overrides, "min").ToBoolean() {
		o = o.Minified()
	}
	for name, field := range o.getBooleanFields() {
		applyOverride(name, func(value goja.Value) { *field = value.ToBoolean() })
	}
	applyOverride("compareKeys", func(value goja.Value) { o.CompareKeys = value })
	applyOverride("maxDepth", func(value goja.Value) { o.MaxDepth = int(min(value.ToInteger(), unlimited)) })
	applyOverride("maxWidth", func(value goja.Value) { o.MaxWidth = int(min(value.ToInteger(), unlimited)) })
	applyOverride("plugins", func(value goja.Value) { o.Serializers = ecma.ListElements(value) })
	applyOverride("spacingInner", func(value goja.Value) { o.SpacingInner = value.String() })
	applyOverride("spacingOuter", func(value goja.Value) { o.SpacingOuter = value.String() })
	applyOverride("indent", func(value goja.Value) {
		const maxIndent = 100
		o.Indent = value.String()
		if goja.IsNumber(value) {
			o.Indent = strings.Repeat(" ", int(max(0, min(value.ToInteger(), maxIndent))))
		}
	})
	return o
}

// Format returns value as pretty-format prints it. It throws what a getter, toJSON method or plugin throws.
func Format(realm *jsvalue.Realm, value goja.Value, options Options) string {
	p := printer{Realm: realm, Options: options}
	p.printValue(value, printContext{})
	return string(p.out)
}

// SnapshotOptions returns the options with which snapshots are printed.
func SnapshotOptions() Options {
	options := DefaultOptions()
	options.EscapeRegex = true
	options.PrintMockCalls = true
	options.EscapeString = false
	options.PrintBasicPrototype = false
	options.PrintFunctionName = false
	return options
}

// MessageOptions returns the options with which failure messages print values.
func MessageOptions(realm *jsvalue.Realm) Options {
	options := DefaultOptions()
	options.MaxDepth = 10
	if realm.IsVitest() {
		options.EscapeString = false
		return options
	}
	options.MaxWidth = 10
	return options.Minified()
}

// Stringify formats value for a failure message. It reduces MaxDepth, and then MaxWidth, until the result is short enough.
func Stringify(realm *jsvalue.Realm, value goja.Value, options Options) string {
	const maxLength = 10_000
	return formatWithinLength(realm, value, options, maxLength)
}

func formatWithinLength(realm *jsvalue.Realm, value goja.Value, options Options, maxLength int) (text string) {
	// The limit is in bytes, and a UTF-16 code unit takes at most 3 bytes.
	options.SoftSizeLimit = 3 * maxLength
	for {
		if realm.Catch(func() { text = Format(realm, value, options) }) != nil {
			options.CallToJSON = false
			text = Format(realm, value, options)
		}
		switch {
		case ecma.CountCodeUnits(text) < maxLength:
			return text
		case options.MaxDepth > 1:
			options.MaxDepth /= 2
		case options.MaxWidth > 1 && realm.IsJest():
			options.MaxWidth /= 2
		default:
			return text
		}
	}
}

// FormatTitle formats value for the title of a parameterized test: %p and $variable in Jest, and $variable in Vitest.
func FormatTitle(vm *engine.VM, d dialect.Dialect, value goja.Value) string {
	return FormatTitleWithin(vm, d, value, DefaultTruncateThreshold)
}

// FormatTitleWithin is [FormatTitle] with the width to which Vitest truncates value. A width of 0 is unlimited.
func FormatTitleWithin(vm *engine.VM, d dialect.Dialect, value goja.Value, width int) string {
	realm := &jsvalue.Realm{VM: vm, Dialect: d}
	switch {
	case d.IsJest():
		options := DefaultOptions().Minified()
		options.MaxDepth = 1
		options.UseBuiltinPlugins = false
		return Format(realm, value, options)
	case d.Has(dialect.TitlesUseChaiInspect):
		return InspectOrSummarize(realm, value, width)
	}
	return formatCompact(realm, value, width)
}

// FormatTitleObject formats value for %o in a Vitest title. width applies only since Vitest 5.
func FormatTitleObject(vm *engine.VM, d dialect.Dialect, value goja.Value, width int) string {
	if d.Has(dialect.TitlesUseChaiInspect) {
		return Inspect(&jsvalue.Realm{VM: vm, Dialect: d}, value, 0)
	}
	return FormatTitleWithin(vm, d, value, width)
}

// formatCompact formats value on one line as Vitest 5 does, in approximately width characters. A width of 0 is unlimited.
func formatCompact(realm *jsvalue.Realm, value goja.Value, width int) string {
	options := MessageOptions(realm).Minified()
	options.SingleQuote = true
	options.QuoteKeys = false
	options.SpacingOuter = " "
	options.CompareKeys = goja.Null()
	if width == 0 {
		return Stringify(realm, value, options)
	}
	text := formatWithinLength(realm, value, options, width)
	if ecma.CountCodeUnits(text) <= width {
		return text
	}
	switch ecma.ClassTag(value) {
	case "String":
		return truncateText(text, width) + "'"
	case "Array", "Object", "Set", "Map":
		options.MaxDepth = 1
		options.MaxWidth = 0
		text = Stringify(realm, value, options)
		for options.MaxWidth++; options.MaxWidth < width; options.MaxWidth++ {
			wider := Stringify(realm, value, options)
			if ecma.CountCodeUnits(wider) > width {
				break
			}
			text = wider
		}
		return text
	}
	options.MaxDepth = 0
	return Stringify(realm, value, options)
}
