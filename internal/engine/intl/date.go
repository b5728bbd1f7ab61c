package intl

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
)

// dateTables has a pattern index, or -1, for each combination of option values. The combinations are in the order of
// the options' choices; see getTableIndex.
type dateTables struct {
	Dates, DatesWithTime, Times, Styles []int
	FractionSeparator                   string
	Patterns                            []parts
	Names                               [][]string
}

type dateOption struct {
	name    string
	choices []string
}

var (
	textWidths  = []string{"", "narrow", "short", "long"}
	digitWidths = []string{"", "numeric", "2-digit"}
	styleWidths = []string{"", "full", "long", "medium", "short"}

	dateOptions = []dateOption{
		{"weekday", textWidths}, {"era", textWidths}, {"year", digitWidths}, {"month", slices.Concat(digitWidths, textWidths[1:])}, {"day", digitWidths},
	}
	timeOptions  = []dateOption{{"dayPeriod", textWidths}, {"hour", digitWidths}, {"minute", digitWidths}, {"second", digitWidths}}
	styleOptions = []dateOption{{"dateStyle", styleWidths}, {"timeStyle", styleWidths}}
	// These two are derived from the options timeZoneName, hourCycle and hour12.
	zoneOption  = dateOption{"zone", []string{"", "short", "long"}}
	cycleOption = dateOption{"cycle", []string{"", "h11", "h12", "h23", "h24", "true", "false"}}
)

// DateFields selects the fields that a method formats if its options name none.
type DateFields int

// The default fields of toLocaleDateString, toLocaleTimeString and toLocaleString.
const (
	DateOnly DateFields = iota + 1
	TimeOnly
	DateAndTime
)

type dateTimeFormat struct {
	locale         tag
	tableName      string
	tables         *dateTables
	zone           zone
	optionValues   map[string]string
	fractionDigits int
	pattern        parts
}

// FormatDate implements Date's toLocaleString, toLocaleDateString and toLocaleTimeString.
func FormatDate(vm *engine.VM, instant time.Time, fields DateFields, locales, options goja.Value) string {
	return newDateTimeFormat(vm, locales, options, fields, fields).formatToParts(instant).String()
}

func newDateTimeFormatMethods(vm *engine.VM, locales, options goja.Value) methodTable {
	f := newDateTimeFormat(vm, locales, options, DateAndTime, DateOnly)
	return newFormatterMethods(vm, func(call goja.FunctionCall) parts {
		const maxTimeValue = 8.64e15
		milliseconds := float64(vm.Clock.Read().UnixMilli())
		if date := call.Argument(0); !goja.IsUndefined(date) {
			milliseconds = date.ToFloat()
		} else if now := getState(vm).timeSource; now != nil {
			milliseconds = now()
		}
		if math.IsNaN(milliseconds) || math.Abs(milliseconds) > maxTimeValue {
			panic(newRangeError(vm, "Invalid time value"))
		}
		return f.formatToParts(time.UnixMilli(int64(milliseconds)))
	}, func() *goja.Object { return f.resolveOptions(vm) })
}

// newDateTimeFormat is https://tc39.es/ecma402/#sec-createdatetimeformat.
func newDateTimeFormat(vm *engine.VM, locales, object goja.Value, required, defaults DateFields) *dateTimeFormat {
	locale, table := resolveTable(vm, locales)
	o := newOptionReader(vm, "DateTimeFormat", object)
	o.requireValue("calendar", locale, "ca", "gregory")
	o.requireValue("numberingSystem", locale, "nu", "latn")
	f := &dateTimeFormat{
		locale: locale, tableName: table, tables: loadTable[dateTables](table + ".dates"), zone: localZone(),
		optionValues: map[string]string{}, fractionDigits: defaultIfNegative(o.readInteger("fractionalSecondDigits", 1, 3), 0),
	}
	if name, isSet := o.lookupOption("timeZone"); isSet {
		f.zone = findZone(vm, name.String())
	}
	for _, option := range slices.Concat(dateOptions, timeOptions, styleOptions) {
		f.optionValues[option.name] = o.readString(option.name, option.choices...)
	}
	f.optionValues["cycle"] = cmp.Or(o.readString("hourCycle", cycleOption.choices[:5]...), locale.keywords["hc"])
	if hour12, isSet := o.lookupOption("hour12"); isSet {
		f.optionValues["cycle"] = strconv.FormatBool(hour12.ToBoolean())
	}
	zoneName := o.readString("timeZoneName", "", "short", "long", "shortOffset", "longOffset", "shortGeneric", "longGeneric")
	if strings.HasSuffix(zoneName, "Generic") {
		throwUnsupported(vm, `The timeZoneName "`+zoneName+`"`)
	}
	f.optionValues["timeZoneName"] = zoneName
	f.optionValues["zone"] = strings.TrimSuffix(zoneName, "Offset")

	if f.getTableIndex(styleOptions...) != 0 {
		f.selectStylePattern(vm, required)
	} else {
		f.selectFieldsPattern(vm, required, defaults)
	}
	return f
}

// getTableIndex returns the index of the values of options in a table of all their combinations. It is 0 if none is set.
func (f *dateTimeFormat) getTableIndex(options ...dateOption) (index int) {
	for _, option := range options {
		index = index*len(option.choices) + max(slices.Index(option.choices, f.optionValues[option.name]), 0)
	}
	return index
}

func (f *dateTimeFormat) lookupPattern(vm *engine.VM, table []int, options ...dateOption) parts {
	index := table[f.getTableIndex(options...)]
	if index < 0 {
		throwUnsupported(vm, `This combination of date and time fields in the locale "`+f.locale.baseName()+`"`)
	}
	return f.tables.Patterns[index]
}

func (f *dateTimeFormat) selectStylePattern(vm *engine.VM, required DateFields) {
	for _, option := range slices.Concat(dateOptions, timeOptions, []dateOption{{name: "timeZoneName"}}) {
		if f.optionValues[option.name] != "" {
			panic(vm.NewTypeError("Invalid option : %s cannot be used with dateStyle or timeStyle", option.name))
		}
	}
	if required == DateOnly && f.optionValues["timeStyle"] != "" {
		panic(vm.NewTypeError("Invalid option : timeStyle"))
	}
	if required == TimeOnly && f.optionValues["dateStyle"] != "" {
		panic(vm.NewTypeError("Invalid option : dateStyle"))
	}
	f.pattern = f.lookupPattern(vm, f.tables.Styles, styleOptions[0], styleOptions[1], cycleOption)
}

func (f *dateTimeFormat) selectFieldsPattern(vm *engine.VM, required, defaults DateFields) {
	hasDate := f.optionValues["weekday"]+f.optionValues["year"]+f.optionValues["month"]+f.optionValues["day"] != ""
	hasTime := f.getTableIndex(timeOptions...) != 0 || f.fractionDigits > 0
	if (required == TimeOnly || !hasDate) && (required == DateOnly || !hasTime) {
		if defaults != TimeOnly {
			f.optionValues["year"], f.optionValues["month"], f.optionValues["day"] = "numeric", "numeric", "numeric"
		}
		if defaults != DateOnly {
			f.optionValues["hour"], f.optionValues["minute"], f.optionValues["second"] = "numeric", "numeric", "numeric"
		}
	}
	var timePattern parts
	if f.getTableIndex(timeOptions...) != 0 {
		timePattern = f.lookupPattern(vm, f.tables.Times, slices.Concat(timeOptions, []dateOption{zoneOption, cycleOption})...)
	} else if f.optionValues["zone"] != "" {
		timePattern = parts{{Type: "timeZoneName"}}
	}
	if f.fractionDigits > 0 {
		index := slices.IndexFunc(timePattern, func(p part) bool { return p.Type == "second" })
		if index < 0 {
			throwUnsupported(vm, "fractionalSecondDigits without second")
		}
		timePattern = timePattern.replacePlaceholder("second", timePattern[index], part{Type: "literal", Value: f.tables.FractionSeparator}, part{Type: "fractionalSecond"})
	}
	switch {
	case f.getTableIndex(dateOptions...) == 0:
		f.pattern = timePattern
	case timePattern == nil:
		f.pattern = f.lookupPattern(vm, f.tables.Dates, dateOptions...)
	default:
		f.pattern = f.lookupPattern(vm, f.tables.DatesWithTime, dateOptions...).replacePlaceholder("time", timePattern...)
	}
}

func (f *dateTimeFormat) formatToParts(instant time.Time) parts {
	instant = instant.In(f.zone.location)
	formatted := slices.Clone(f.pattern)
	for i, field := range formatted {
		if field.Type != "literal" {
			formatted[i].Value = f.formatField(field, instant)
		}
	}
	return formatted
}

func (f *dateTimeFormat) formatField(field part, instant time.Time) string {
	name := func(index int) string { return f.tables.Names[field.Names][index] }
	padded := func(number int) string { return fmt.Sprintf("%0*d", field.Width, number) }
	switch field.Type {
	case "era":
		return name(min(max(instant.Year(), 0), 1))
	case "year":
		year := max(instant.Year(), 1-instant.Year())
		if field.Width == 2 {
			return padded(year % 100)
		}
		return strconv.Itoa(year)
	case "month":
		return name(int(instant.Month()) - 1)
	case "day":
		return padded(instant.Day())
	case "weekday":
		return name(int(instant.Weekday()))
	case "dayPeriod":
		const noon = 24
		if instant.Hour() == 12 && instant.Minute() == 0 && (instant.Second() == 0 || f.optionValues["second"] == "") {
			return name(noon)
		}
		return name(instant.Hour())
	case "hour":
		return name(instant.Hour())
	case "minute":
		return padded(instant.Minute())
	case "second":
		return padded(instant.Second())
	case "fractionalSecond":
		return fmt.Sprintf("%09d", instant.Nanosecond())[:f.fractionDigits]
	default:
		return f.zone.formatName(instant, f.tableName, cmp.Or(f.optionValues["timeZoneName"], map[string]string{"full": "long"}[f.optionValues["timeStyle"]], "short"))
	}
}

func (f *dateTimeFormat) resolveOptions(vm *engine.VM) *goja.Object {
	// Every field of this date has one digit, so a leading zero shows that the pattern pads the field.
	sample := map[string]string{}
	for _, field := range f.formatToParts(time.Date(2003, 2, 4, 5, 6, 7, 0, f.zone.location)) {
		sample[field.Type] = field.Value
	}
	fields := []any{"locale", f.locale.formatWithKeywords("ca", "hc", "nu"), "calendar", "gregory", "numberingSystem", "latn", "timeZone", f.zone.name}
	if index := slices.IndexFunc(f.pattern, func(p part) bool { return p.Type == "hour" }); index >= 0 {
		hours := f.tables.Names[f.pattern[index].Names]
		hour12 := hours[13] != "13"
		cycle := cmp.Or(map[string]string{"12": "h12", "24": "h24"}[hours[0]], map[bool]string{true: "h11", false: "h23"}[hour12])
		fields = append(fields, "hourCycle", cycle, "hour12", hour12)
	}
	for _, option := range slices.Concat(dateOptions, timeOptions) {
		width := f.optionValues[option.name]
		if slices.Contains(digitWidths[1:], width) {
			width = map[bool]string{true: "2-digit", false: "numeric"}[strings.HasPrefix(sample[option.name], "0")]
		}
		fields = append(fields, option.name, width)
	}
	if f.fractionDigits > 0 {
		fields = append(fields, "fractionalSecondDigits", f.fractionDigits)
	}
	return newRecord(vm, append(fields, "timeZoneName", f.optionValues["timeZoneName"], "dateStyle", f.optionValues["dateStyle"], "timeStyle", f.optionValues["timeStyle"])...)
}
