// Package intl implements ECMA-402: the Intl object and the locale-aware methods of numbers, dates and strings.
//
// Formats come from tables of the patterns that CLDR produces for the major locales, which the scripts in generate/ write to data/.
// A locale or option that the tables do not cover throws a RangeError that names it. There is no fallback to another locale's format.
//
// js/intl.js defines the classes. Each instance calls a [methodTable] that a constructor in services returns.
package intl

import (
	"embed"
	"maps"
	"math"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

//go:embed js
var libraryFiles embed.FS

var library = engine.NewIntrinsicLibrary("cloche:intl", libraryFiles)

// methodTable has the methods of one instance of an Intl class, such as a NumberFormat.
type methodTable map[string]ecma.Native

var services = map[string]func(vm *engine.VM, locales, options goja.Value) methodTable{
	"Collator":           newCollatorMethods,
	"DateTimeFormat":     newDateTimeFormatMethods,
	"ListFormat":         newListFormatMethods,
	"NumberFormat":       newNumberFormatMethods,
	"PluralRules":        newPluralRulesMethods,
	"RelativeTimeFormat": newRelativeTimeFormatMethods,
	"Segmenter":          newSegmenterMethods,
}

// NewNamespace returns the Intl object of vm.
func NewNamespace(vm *engine.VM) goja.Value {
	native := vm.NewObject()
	// create returns a function that calls a method of the new instance by name.
	vm.DefineMethod(native, "create", 3, func(call goja.FunctionCall) goja.Value {
		instance := services[call.Argument(0).String()](vm, call.Argument(1), call.Argument(2))
		return vm.ToValue(func(call goja.FunctionCall) goja.Value {
			method := instance[call.Argument(0).String()]
			if method == nil {
				throwUnsupported(vm, "The method "+call.Argument(0).String())
			}
			return method(goja.FunctionCall{Arguments: call.Arguments[1:]})
		})
	})
	vm.DefineMethod(native, "canonicalLocales", 1, func(call goja.FunctionCall) goja.Value {
		return ecma.NewArray(vm.Runtime, formatUniqueTags(parseLocales(vm, call.Argument(0))))
	})
	vm.DefineMethod(native, "supportedLocales", 2, func(call goja.FunctionCall) goja.Value {
		return ecma.NewArray(vm.Runtime, formatUniqueTags(slices.DeleteFunc(parseLocales(vm, call.Argument(0)), func(t tag) bool {
			return !t.isKnown() || call.Argument(1).ToBoolean() && t.findTableName() == ""
		})))
	})
	vm.DefineMethod(native, "supportedValues", 1, func(call goja.FunctionCall) goja.Value {
		return ecma.NewArray(vm.Runtime, listSupportedValues(vm, call.Argument(0).String()))
	})
	vm.DefineMethod(native, "describeLocale", 3, func(call goja.FunctionCall) goja.Value { return describeLocale(vm, call) })
	return library.Load(vm, "js/intl.js", engine.Imports{Native: native})
}

func listSupportedValues(vm *engine.VM, key string) []string {
	switch key {
	case "calendar":
		return []string{"gregory"}
	case "collation":
		return nil
	case "currency":
		return slices.Sorted(maps.Keys(loadIndex().CurrencyDigits))
	case "numberingSystem":
		return []string{"latn"}
	case "timeZone":
		return loadIndex().Zones
	case "unit":
		return loadIndex().Units
	}
	panic(newRangeError(vm, "Invalid key : %s", key))
}

func newRangeError(vm *engine.VM, format string, arguments ...any) goja.Value {
	return vm.NewError("RangeError", "", format, arguments...)
}

func throwUnsupported(vm *engine.VM, feature string) {
	panic(newRangeError(vm, "%s is not supported by cloche's Intl", feature))
}

// newRecord is [ecma.Realm.NewRecord], except that it omits the properties whose value is nil or "".
func newRecord(vm *engine.VM, fields ...any) *goja.Object {
	record := vm.NewObject()
	for field := range slices.Chunk(fields, 2) {
		if field[1] != nil && field[1] != "" {
			ecma.Define(record, field[0].(string), vm.ToValue(field[1]))
		}
	}
	return record
}

// optionReader reads and validates the options object that is passed to the constructor of service.
type optionReader struct {
	vm      *engine.VM
	service string
	object  goja.Value
}

func newOptionReader(vm *engine.VM, service string, object goja.Value) optionReader {
	if goja.IsNull(object) {
		panic(vm.NewTypeError("Intl.%s called on null or undefined", service))
	}
	return optionReader{vm, service, object}
}

func (o optionReader) lookupOption(name string) (value goja.Value, isSet bool) {
	value = ecma.Get(o.object, name)
	return value, !goja.IsUndefined(value)
}

// readString returns the option name. Unless choices is empty, the value must be one of them, and defaults to the first.
func (o optionReader) readString(name string, choices ...string) string {
	value, isSet := o.lookupOption(name)
	switch {
	case !isSet && len(choices) == 0:
		return ""
	case !isSet:
		return choices[0]
	case len(choices) > 0 && (value.String() == "" || !slices.Contains(choices, value.String())):
		panic(newRangeError(o.vm, "Value %s out of range for Intl.%s options property %s", value, o.service, name))
	}
	return value.String()
}

// readInteger returns the option name, which must be between minimum and maximum, or -1 if it is not set.
func (o optionReader) readInteger(name string, minimum, maximum int) int {
	value, isSet := o.lookupOption(name)
	if !isSet {
		return -1
	}
	number := value.ToFloat()
	if math.IsNaN(number) || number < float64(minimum) || number > float64(maximum) {
		panic(newRangeError(o.vm, "%s value is out of range.", name))
	}
	return int(number)
}

func defaultIfNegative(value, fallback int) int {
	if value < 0 {
		return fallback
	}
	return value
}

// requireValue throws if the option name, or the corresponding keyword of locale, has a value other than supported.
func (o optionReader) requireValue(name string, locale tag, keyword, supported string) {
	for _, value := range []string{o.readString(name), locale.keywords[keyword]} {
		if value != "" && value != supported {
			throwUnsupported(o.vm, "The "+name+` "`+value+`"`)
		}
	}
}

// newFormatterMethods returns the methods format, formatToParts and resolvedOptions.
func newFormatterMethods(vm *engine.VM, format func(call goja.FunctionCall) parts, resolveOptions func() *goja.Object) methodTable {
	return methodTable{
		"format":          func(call goja.FunctionCall) goja.Value { return vm.ToValue(format(call).String()) },
		"formatToParts":   func(call goja.FunctionCall) goja.Value { return format(call).toArray(vm) },
		"resolvedOptions": func(goja.FunctionCall) goja.Value { return resolveOptions() },
	}
}
