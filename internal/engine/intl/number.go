package intl

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

type numberTables struct {
	// Styles has the keys "decimal" and "percent", and for currencies "standard" and "accounting".
	Styles                       map[string]numberStyle
	MinimumGrouping              int
	NaN, Exponent, ExponentMinus string
	// Compact has a form for each magnitude.
	Compact map[string][]compactForm
	Symbols map[string]map[string]string
	// Measures are the patterns of currencies' names, and of units by name and width.
	Measures map[string]pluralPatterns
}

type numberStyle struct {
	Group, Decimal               string
	SecondaryGroup               int
	Unsigned, Negative, Positive parts
}

type compactForm struct {
	Shift      int
	Patterns   pluralPatterns
	ExactlyOne parts
}

type numberFormat struct {
	digitOptions
	locale   tag
	tables   *numberTables
	patterns numberStyle
	// symbol is the currency symbol, and measure the pattern for the currency name or the unit.
	symbol  string
	measure pluralPatterns

	style, currency, currencyDisplay, currencySign, unit, unitDisplay string
	notation, compactDisplay, grouping, signDisplay                   string
}

// FormatNumber is toLocaleString for a number or BigInt.
func FormatNumber(vm *engine.VM, number, locales, options goja.Value) string {
	return newNumberFormat(vm, locales, options).formatToParts(number).String()
}

func newNumberFormatMethods(vm *engine.VM, locales, options goja.Value) methodTable {
	f := newNumberFormat(vm, locales, options)
	return newFormatterMethods(vm, func(call goja.FunctionCall) parts { return f.formatToParts(call.Argument(0)) }, func() *goja.Object {
		var grouping any = f.grouping
		if f.grouping == "" {
			grouping = false
		}
		return newRecord(vm, slices.Concat([]any{
			"locale", f.locale.formatWithKeywords("nu"), "numberingSystem", "latn", "style", f.style, "currency", f.currency,
			"currencyDisplay", f.currencyDisplay, "currencySign", f.currencySign, "unit", f.unit, "unitDisplay", f.unitDisplay,
		}, f.listLimitOptions(), []any{
			"useGrouping", grouping, "notation", f.notation, "compactDisplay", f.compactDisplay, "signDisplay", f.signDisplay,
		}, f.listRoundingOptions())...)
	})
}

func newNumberFormat(vm *engine.VM, locales, object goja.Value) *numberFormat {
	locale, table := resolveTable(vm, locales)
	o := newOptionReader(vm, "NumberFormat", object)
	o.requireValue("numberingSystem", locale, "nu", "latn")
	f := &numberFormat{
		locale: locale, tables: loadTable[numberTables](table + ".numbers"), grouping: "auto",
		style:       o.readString("style", "decimal", "percent", "currency", "unit"),
		notation:    o.readString("notation", "standard", "scientific", "engineering", "compact"),
		signDisplay: o.readString("signDisplay", "auto", "never", "always", "exceptZero", "negative"),
	}
	f.patterns = f.tables.Styles["decimal"]
	minFraction, maxFraction := 0, 3
	switch f.style {
	case "percent":
		maxFraction = 0
		if f.notation == "compact" {
			f.measure = f.tables.Measures["percent compact"]
		} else {
			f.patterns = f.tables.Styles["percent"]
		}
	case "currency":
		f.readCurrency(o)
		if f.notation == "standard" {
			digitCount, ok := loadIndex().CurrencyDigits[f.currency]
			if !ok {
				digitCount = 2
			}
			minFraction, maxFraction = digitCount, digitCount
		}
	case "unit":
		f.readUnit(o)
	}
	f.digitOptions = readDigitOptions(o, minFraction, maxFraction, f.notation == "compact")
	if f.notation == "compact" {
		f.compactDisplay = o.readString("compactDisplay", "short", "long")
		f.grouping = "min2"
	}
	switch value, isSet := o.lookupOption("useGrouping"); {
	case !isSet:
	case !value.ToBoolean():
		f.grouping = ""
	case value.Export() == true:
		f.grouping = "always"
	default:
		f.grouping = o.readString("useGrouping", "auto", "min2", "always")
	}
	return f
}

var currencyCode = lazyregexp.New(`^[A-Z]{3}$`)

func (f *numberFormat) readCurrency(o optionReader) {
	if _, isSet := o.lookupOption("currency"); !isSet {
		panic(o.vm.NewTypeError("Currency code is required with currency style."))
	}
	f.currency = strings.ToUpper(o.readString("currency"))
	if !currencyCode().MatchString(f.currency) {
		panic(newRangeError(o.vm, "Invalid currency code : %s", o.readString("currency")))
	}
	f.currencyDisplay = o.readString("currencyDisplay", "symbol", "narrowSymbol", "code", "name")
	f.currencySign = o.readString("currencySign", "standard", "accounting")
	if f.currencyDisplay != "name" {
		f.patterns = f.tables.Styles[f.currencySign]
		f.symbol = cmp.Or(f.tables.Symbols[f.currencyDisplay][f.currency], f.currency)
		return
	}
	f.patterns.Group = f.tables.Styles["standard"].Group
	f.measure = f.tables.Measures[f.currency]
	if f.measure == nil {
		throwUnsupported(o.vm, "The name of the currency "+f.currency)
	}
}

func (f *numberFormat) readUnit(o optionReader) {
	f.unit = o.readString("unit")
	if f.unit == "" {
		panic(o.vm.NewTypeError("Unit is required with unit style."))
	}
	for simple := range strings.SplitSeq(f.unit, "-per-") {
		if !slices.Contains(loadIndex().Units, simple) {
			panic(newRangeError(o.vm, "Invalid unit argument for Intl.NumberFormat() '%s'", f.unit))
		}
	}
	f.unitDisplay = o.readString("unitDisplay", "short", "long", "narrow")
	width := f.unitDisplay
	if f.unit == "percent" && width == "short" && f.notation == "compact" {
		width = "compact"
	}
	f.measure = f.tables.Measures[f.unit+" "+width]
	if f.measure == nil {
		throwUnsupported(o.vm, `The unit "`+f.unit+`"`)
	}
}

var decimalSyntax = lazyregexp.New(`^\s*([+-]?)(\d+)(?:\.(\d*))?(?:[eE]([+-]?\d{1,3}))?\s*$`)

// toDecimal converts a BigInt or a decimal string exactly, and any other value to the shortest
// decimal that rounds to its number. float has the sign of value, or is its number if that is not finite.
func toDecimal(value goja.Value) (n decimal, float float64) {
	var match []string
	if goja.IsBigInt(value) || goja.IsString(value) {
		match = decimalSyntax().FindStringSubmatch(value.String())
	}
	switch {
	case match == nil:
		float = value.ToFloat()
		match = decimalSyntax().FindStringSubmatch(strconv.FormatFloat(float, 'e', -1, 64))
		if match == nil {
			return decimal{}, float
		}
	case match[1] == "-":
		float = -1
	default:
		float = 1
	}
	coefficient, _ := new(big.Int).SetString(match[2]+match[3], 10)
	exponent, _ := strconv.Atoi(match[4])
	return decimal{coefficient, exponent - len(match[3])}, float
}

func (f *numberFormat) formatToParts(value goja.Value) parts {
	n, float := toDecimal(value)
	negative := math.Signbit(float) && !math.IsNaN(float)
	zero := math.IsNaN(float)
	category := "other"
	var body parts
	switch {
	case math.IsNaN(float):
		body = parts{{Type: "nan", Value: f.tables.NaN}}
	case math.IsInf(float, 0):
		body = parts{{Type: "infinity", Value: "∞"}}
	default:
		if f.style == "percent" {
			n = n.shiftPoint(2)
		}
		rounded, shift := f.scaleAndRound(n, negative)
		body = f.formatNumeral(rounded, shift)
		zero = rounded.value.isZero()
		if f.measure != nil {
			whole := rounded
			if shift > 0 {
				whole = digitOptions{minInteger: 1, increment: 1}.toNumeral(rounded.value.shiftPoint(shift), false)
			}
			category = selectPluralCategory(f.locale, whole, false)
		}
	}
	signed := f.insertCurrencySymbol(f.selectSignPattern(negative, zero).replacePlaceholder("number", body...))
	if f.measure != nil {
		return f.measure.selectPattern(category).replacePlaceholder("number", signed...)
	}
	return signed
}

func (f *numberFormat) selectSignPattern(negative, zero bool) parts {
	switch {
	case f.signDisplay == "never", zero && (f.signDisplay == "exceptZero" || f.signDisplay == "negative"):
		return f.patterns.Unsigned
	case negative:
		return f.patterns.Negative
	case f.signDisplay == "always", f.signDisplay == "exceptZero":
		return f.patterns.Positive
	}
	return f.patterns.Unsigned
}

// scaleAndRound divides n by ten to the power of shift, as the notation requires, and rounds it.
func (f *numberFormat) scaleAndRound(n decimal, negative bool) (rounded numeral, shift int) {
	shift = f.getShift(n.magnitude())
	rounded = f.toNumeral(n.shiftPoint(-shift), negative)
	// Rounding up may reach the next magnitude: 999,999 becomes 1M.
	if next := f.getShift(rounded.value.magnitude() + shift); next != shift && !rounded.value.isZero() {
		return f.toNumeral(n.shiftPoint(-next), negative), next
	}
	return rounded, shift
}

func (f *numberFormat) getShift(magnitude int) int {
	switch f.notation {
	case "scientific":
		return magnitude
	case "engineering":
		return magnitude - (magnitude%3+3)%3
	case "compact":
		return f.getCompactForm(magnitude).Shift
	}
	return 0
}

func (f *numberFormat) getCompactForm(magnitude int) compactForm {
	forms := f.tables.Compact[f.compactDisplay]
	if f.symbol != "" {
		forms = f.tables.Compact["short"]
	}
	return forms[min(max(magnitude, 0), len(forms)-1)]
}

func (f *numberFormat) formatNumeral(rounded numeral, shift int) parts {
	body := f.groupDigits(rounded.integer)
	if rounded.fraction != "" {
		body = append(body, part{Type: "decimal", Value: f.patterns.Decimal}, part{Type: "fraction", Value: rounded.fraction})
	}
	switch f.notation {
	case "standard":
		return body
	case "compact":
		form := f.getCompactForm(rounded.value.magnitude() + shift)
		if rounded.integer == "1" && rounded.fraction == "" && form.ExactlyOne != nil {
			return form.ExactlyOne.replacePlaceholder("number", body...)
		}
		return form.Patterns.selectPattern(selectPluralCategory(f.locale, rounded, false)).replacePlaceholder("number", body...)
	}
	body = append(body, part{Type: "exponentSeparator", Value: f.tables.Exponent})
	if shift < 0 {
		body = append(body, part{Type: "exponentMinusSign", Value: f.tables.ExponentMinus})
	}
	return append(body, part{Type: "exponentInteger", Value: strconv.Itoa(max(shift, -shift))})
}

func (f *numberFormat) groupDigits(integer string) (grouped parts) {
	const primary = 3
	minimumGrouping := map[string]int{"": math.MaxInt32, "always": 1, "auto": f.tables.MinimumGrouping, "min2": 2}[f.grouping]
	if len(integer)-primary >= minimumGrouping {
		for size := primary; len(integer) > size; size = f.patterns.SecondaryGroup {
			grouped = append(grouped, part{Type: "integer", Value: integer[len(integer)-size:]}, part{Type: "group", Value: f.patterns.Group})
			integer = integer[:len(integer)-size]
		}
	}
	grouped = append(grouped, part{Type: "integer", Value: integer})
	slices.Reverse(grouped)
	return grouped
}

// insertCurrencySymbol replaces the currency placeholder, and adds a space where a letter of the symbol would be adjacent to a digit.
func (f *numberFormat) insertCurrencySymbol(pattern parts) parts {
	index := slices.IndexFunc(pattern, func(p part) bool { return p.Type == "currency" })
	if index < 0 {
		return pattern
	}
	symbol := parts{{Type: "currency", Value: f.symbol}}
	space := part{Type: "literal", Value: "\u00a0"}
	first, _ := utf8.DecodeRuneInString(f.symbol)
	last, _ := utf8.DecodeLastRuneInString(f.symbol)
	if index+1 < len(pattern) && pattern[index+1].Type == "integer" && !unicode.IsSymbol(last) {
		symbol = append(symbol, space)
	}
	if index > 0 && (pattern[index-1].Type == "integer" || pattern[index-1].Type == "fraction") && !unicode.IsSymbol(first) {
		symbol = slices.Insert(symbol, 0, space)
	}
	return pattern.replacePlaceholder("currency", symbol...)
}
