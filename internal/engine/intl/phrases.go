package intl

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

type phraseTables struct {
	// Lists has, by type and style, the patterns for a list of two items and for a list of four.
	Lists         map[string][2][]string
	RelativeTimes map[string]struct {
		Future, Past pluralPatterns
		Words        map[string]string
	}
}

func newRelativeTimeFormatMethods(vm *engine.VM, locales, object goja.Value) methodTable {
	locale, table := resolveTable(vm, locales)
	o := newOptionReader(vm, "RelativeTimeFormat", object)
	o.requireValue("numberingSystem", locale, "nu", "latn")
	style := o.readString("style", "long", "short", "narrow")
	numeric := o.readString("numeric", "always", "auto")
	numbers := newNumberFormat(vm, vm.ToValue(locale.baseName()), goja.Undefined())
	return newFormatterMethods(vm, func(call goja.FunctionCall) parts {
		count := call.Argument(0).ToFloat()
		unit := strings.TrimSuffix(call.Argument(1).String(), "s")
		phrases, ok := loadTable[phraseTables](table + ".phrases").RelativeTimes[unit+" "+style]
		if math.IsNaN(count) || math.IsInf(count, 0) {
			panic(newRangeError(vm, "Invalid value argument for Intl.RelativeTimeFormat.prototype.format(): %s", call.Argument(0)))
		}
		if !ok {
			panic(newRangeError(vm, "Invalid unit argument for Intl.RelativeTimeFormat.prototype.format() '%s'", call.Argument(1)))
		}
		if words, ok := phrases.Words[strconv.Itoa(int(count))]; ok && numeric == "auto" && count == math.Trunc(count) {
			return parts{{Type: "literal", Value: words}}
		}
		n, _ := toDecimal(vm.ToValue(count))
		rounded := numbers.toNumeral(n, false)
		patterns := phrases.Future
		if math.Signbit(count) {
			patterns = phrases.Past
		}
		body := numbers.formatNumeral(rounded, 0)
		for i := range body {
			body[i].unit = unit
		}
		return patterns.selectPattern(selectPluralCategory(locale, rounded, false)).replacePlaceholder("number", body...)
	}, func() *goja.Object {
		return newRecord(vm, "locale", locale.formatWithKeywords("nu"), "style", style, "numeric", numeric, "numberingSystem", "latn")
	})
}

// conjunctionChanges lists the conjunctions whose form depends on the item that follows them.
var conjunctionChanges = []struct {
	language, from, to string
	before             func() *regexp.Regexp
}{
	{"es", " y ", " e ", lazyregexp.New(`(?i)^(i|hi($|[^ae]))`)},
	{"es", " o ", " u ", lazyregexp.New(`(?i)^(o|ho|8|11($| ))`)},
	{"he", " ו", " ו-", lazyregexp.New(`^\P{Hebrew}`)},
}

func newListFormatMethods(vm *engine.VM, locales, object goja.Value) methodTable {
	locale, table := resolveTable(vm, locales)
	o := newOptionReader(vm, "ListFormat", object)
	kind := o.readString("type", "conjunction", "disjunction", "unit")
	style := o.readString("style", "long", "short", "narrow")
	texts := loadTable[phraseTables](table + ".phrases").Lists[kind+" "+style]
	return newFormatterMethods(vm, func(call goja.FunctionCall) (list parts) {
		if goja.IsUndefined(call.Argument(0)) {
			return nil
		}
		items := vm.CollectIterable(call.Argument(0))
		for i, item := range items {
			if !goja.IsString(item) {
				panic(vm.NewTypeError("Iterable yielded %s which is not a string", vm.Describe(item)))
			}
			separator := texts[1][min(i, 2)]
			if len(items) == 2 {
				separator = texts[0][i]
			} else if i > 0 && i == len(items)-1 {
				separator = texts[1][3]
			}
			for _, change := range conjunctionChanges {
				if change.language == locale.language && separator == change.from && change.before().MatchString(item.String()) {
					separator = change.to
				}
			}
			if separator != "" {
				list = append(list, part{Type: "literal", Value: separator})
			}
			list = append(list, part{Type: "element", Value: item.String()})
		}
		return list
	}, func() *goja.Object {
		return newRecord(vm, "locale", locale.formatWithKeywords(), "type", kind, "style", style)
	})
}
