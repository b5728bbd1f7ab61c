package intl

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dop251/goja"
	"github.com/rivo/uniseg"
	"golang.org/x/text/cases"
	"golang.org/x/text/collate"
	"golang.org/x/text/language"
	"golang.org/x/text/unicode/norm"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// collation is the resolved options of a Collator.
type collation struct {
	locale, usage, sensitivity, caseFirst string
	numeric, ignorePunctuation            bool
}

func readCollation(vm *engine.VM, locales, object goja.Value) collation {
	locale := resolveLocale(vm, locales)
	o := newOptionReader(vm, "Collator", object)
	o.requireValue("collation", locale, "co", "default")
	numeric, isSet := o.lookupOption("numeric")
	ignorePunctuation, _ := o.lookupOption("ignorePunctuation")
	return collation{
		locale: locale.formatWithKeywords("kf", "kn"), usage: o.readString("usage", "sort", "search"),
		sensitivity: o.readString("sensitivity", "variant", "base", "accent", "case"),
		caseFirst:   cmp.Or(o.readString("caseFirst", "", "upper", "lower", "false"), locale.keywords["kf"], map[string]string{"da": "upper"}[locale.language], "false"),
		numeric:     numeric.ToBoolean() || !isSet && locale.keywords["kn"] == "true", ignorePunctuation: ignorePunctuation.ToBoolean(),
	}
}

var sensitivities = map[string][]collate.Option{
	"base": {collate.Loose}, "accent": {collate.IgnoreCase},
}

func (c collation) getCollator(vm *engine.VM) *collate.Collator {
	collators := getState(vm).collators
	collator := collators[c]
	if collator == nil {
		name, _, _ := strings.Cut(c.locale, "-u-")
		collator = collate.New(language.Make(name), sensitivities[c.sensitivity]...)
		collators[c] = collator
	}
	return collator
}

func (c collation) compareStrings(vm *engine.VM, a, b string) int {
	collator := c.getCollator(vm)
	if c.numeric {
		width := max(findMaxDigitCount(a), findMaxDigitCount(b))
		a = padNumbers(a, width)
		b = padNumbers(b, width)
	}
	if c.sensitivity == "case" {
		base := c
		base.sensitivity = "base"
		if order := base.compareStrings(vm, a, b); order != 0 {
			return order
		}
		a = norm.NFD.String(a)
		b = norm.NFD.String(b)
	}
	if c.ignorePunctuation || c.caseFirst == "upper" || c.sensitivity == "case" {
		a = strings.Map(c.normalizeRune, a)
		b = strings.Map(c.normalizeRune, b)
	}
	return collator.CompareString(a, b)
}

// normalizeRune removes r if the collation ignores it, and swaps its case if upper case sorts first.
func (c collation) normalizeRune(r rune) rune {
	switch {
	case c.ignorePunctuation && (unicode.IsPunct(r) || unicode.IsSpace(r)), c.sensitivity == "case" && unicode.Is(unicode.Mn, r):
		return -1
	case c.caseFirst != "upper":
		return r
	case unicode.IsUpper(r):
		return unicode.ToLower(r)
	}
	return unicode.ToUpper(r)
}

var digitRun = lazyregexp.New(`\d+`)

func findMaxDigitCount(text string) (width int) {
	for _, span := range digitRun().FindAllStringIndex(text, -1) {
		width = max(width, span[1]-span[0])
	}
	return width
}

// padNumbers pads each run of digits to width, so that numbers sort by value. x/text's numeric option sorts zero wrongly.
func padNumbers(text string, width int) string {
	return digitRun().ReplaceAllStringFunc(text, func(digits string) string { return strings.Repeat("0", width-len(digits)) + digits })
}

var defaultCollation = collation{locale: "en-US", usage: "sort", sensitivity: "variant", caseFirst: "false"}

// CompareStrings is localeCompare.
func CompareStrings(vm *engine.VM, a, b string, locales, options goja.Value) int {
	if goja.IsUndefined(locales) && goja.IsUndefined(options) {
		return defaultCollation.compareStrings(vm, a, b)
	}
	return readCollation(vm, locales, options).compareStrings(vm, a, b)
}

func newCollatorMethods(vm *engine.VM, locales, options goja.Value) methodTable {
	c := readCollation(vm, locales, options)
	return methodTable{
		"compare": func(call goja.FunctionCall) goja.Value {
			return vm.ToValue(c.compareStrings(vm, call.Argument(0).String(), call.Argument(1).String()))
		},
		"resolvedOptions": func(goja.FunctionCall) goja.Value {
			return newRecord(vm, "locale", c.locale, "usage", c.usage, "sensitivity", c.sensitivity, "ignorePunctuation", c.ignorePunctuation,
				"collation", "default", "numeric", c.numeric, "caseFirst", c.caseFirst)
		},
	}
}

// ChangeCase is toLocaleUpperCase or toLocaleLowerCase.
func ChangeCase(vm *engine.VM, text string, locales goja.Value, upper bool) string {
	locale := resolveLocale(vm, locales).toLanguageTag()
	if upper {
		return cases.Upper(locale).String(text)
	}
	return cases.Lower(locale).String(text)
}

// unspacedScripts lists the writing systems without spaces, in which finding word boundaries needs a dictionary.
var unspacedScripts = []*unicode.RangeTable{unicode.Han, unicode.Hiragana, unicode.Khmer, unicode.Lao, unicode.Myanmar, unicode.Thai}

func newSegmenterMethods(vm *engine.VM, locales, object goja.Value) methodTable {
	locale := resolveLocale(vm, locales)
	granularity := newOptionReader(vm, "Segmenter", object).readString("granularity", "grapheme", "word", "sentence")
	takeSegment := func(text string, state int) (segment, rest string, next int) {
		segment, rest, _, next = uniseg.FirstGraphemeClusterInString(text, state)
		return segment, rest, next
	}
	switch granularity {
	case "word":
		takeSegment = uniseg.FirstWordInString
	case "sentence":
		takeSegment = uniseg.FirstSentenceInString
	}
	return methodTable{
		// lengths returns the length of each segment in code units.
		"lengths": func(call goja.FunctionCall) goja.Value {
			text := call.Argument(0).String()
			if granularity == "word" && strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unspacedScripts...) }) {
				throwUnsupported(vm, "Finding the words of a script without spaces")
			}
			var lengths []int
			for segment, state := "", -1; text != ""; {
				segment, text, state = takeSegment(text, state)
				lengths = append(lengths, len(utf16.Encode([]rune(segment))))
			}
			return ecma.NewArray(vm.Runtime, lengths)
		},
		"resolvedOptions": func(goja.FunctionCall) goja.Value {
			return newRecord(vm, "locale", locale.formatWithKeywords(), "granularity", granularity)
		},
	}
}
