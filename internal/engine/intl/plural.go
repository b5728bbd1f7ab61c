package intl

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dop251/goja"
	"golang.org/x/text/feature/plural"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

var categoryNames = map[plural.Form]string{
	plural.Zero: "zero", plural.One: "one", plural.Two: "two", plural.Few: "few", plural.Many: "many", plural.Other: "other",
}

func selectPluralCategory(locale tag, n numeral, ordinal bool) string {
	rules := plural.Cardinal
	significant := strings.TrimRight(n.fraction, "0")
	if ordinal {
		rules = plural.Ordinal
	}
	form := rules.MatchPlural(locale.toLanguageTag(), toPluralOperand(n.integer), len(n.fraction), len(significant), toPluralOperand(n.fraction), toPluralOperand(significant))
	if ordinal {
		return categoryNames[form]
	}
	// CLDR has changed these rules since the release that x/text follows.
	switch locale.language {
	case "ca", "es", "fr", "it", "pt":
		if n.fraction == "" && !n.value.isZero() && strings.HasSuffix(n.integer, "000000") {
			form = plural.Many
		}
	case "he":
		if form == plural.Many {
			form = plural.Other
		} else if n.fraction != "" && toPluralOperand(n.integer) == 0 {
			form = plural.One
		}
	}
	return categoryNames[form]
}

// toPluralOperand converts digits to an int, shortened in a way that changes the result of no plural rule.
func toPluralOperand(digits string) int {
	const keptDigitCount = 7
	digits = strings.TrimLeft(digits, "0")
	if len(digits) > keptDigitCount {
		digits = "1" + digits[len(digits)-keptDigitCount:]
	}
	number, _ := strconv.Atoi(digits)
	return number
}

func newPluralRulesMethods(vm *engine.VM, locales, object goja.Value) methodTable {
	locale := resolveLocale(vm, locales)
	o := newOptionReader(vm, "PluralRules", object)
	kind := o.readString("type", "cardinal", "ordinal")
	d := readDigitOptions(o, 0, 3, false)
	o.requireValue("notation", locale, "", "standard")
	selectCategory := func(value goja.Value) string {
		n, float := toDecimal(value.ToNumber())
		if math.IsNaN(float) || math.IsInf(float, 0) {
			return "other"
		}
		return selectPluralCategory(locale, d.toNumeral(n, float < 0), kind == "ordinal")
	}
	return methodTable{
		"select": func(call goja.FunctionCall) goja.Value { return vm.ToValue(selectCategory(call.Argument(0))) },
		"resolvedOptions": func(goja.FunctionCall) goja.Value {
			used := map[string]bool{"other": true}
			for _, sample := range []float64{0, 1, 2, 3, 4, 5, 6, 7, 8, 11, 20, 21, 80, 100, 1e6, 0.1, 1.5} {
				used[selectCategory(vm.ToValue(sample))] = true
			}
			categories := slices.DeleteFunc([]string{"zero", "one", "two", "few", "many", "other"}, func(name string) bool { return !used[name] })
			return newRecord(vm, slices.Concat([]any{"locale", locale.formatWithKeywords(), "type", kind, "notation", "standard"},
				d.listLimitOptions(), []any{"pluralCategories", ecma.NewArray(vm.Runtime, categories)}, d.listRoundingOptions())...)
		},
	}
}
