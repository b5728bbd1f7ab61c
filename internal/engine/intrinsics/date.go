package intrinsics

import (
	"math"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/intl"
	"github.com/cloche/cloche/internal/engine/private"
)

var datePrototype = newPatch(map[string]propertyOverride{
	"constructor":        overrideWithIntrinsic("Date"),
	"toLocaleDateString": overrideWithWrapper(dateToLocaleString(intl.DateOnly)),
	"toLocaleString":     overrideWithWrapper(dateToLocaleString(intl.DateAndTime)),
	"toLocaleTimeString": overrideWithWrapper(dateToLocaleString(intl.TimeOnly)),
	"toString":           overrideWithWrapper(expandZoneName),
	"toTimeString":       overrideWithWrapper(expandZoneName),

	"setDate": overrideLocalSetter("Date"), "setFullYear": overrideLocalSetter("FullYear"), "setHours": overrideLocalSetter("Hours"),
	"setMilliseconds": overrideLocalSetter("Milliseconds"), "setMinutes": overrideLocalSetter("Minutes"),
	"setMonth": overrideLocalSetter("Month"), "setSeconds": overrideLocalSetter("Seconds"),
})

// getTime returns the time of a Date, and false if it is invalid.
func (r *realm) getTime(date goja.Value) (time.Time, bool) {
	if ecma.KindOf(date) != ecma.KindDate {
		r.throwError("TypeError", "this is not a Date object.")
	}
	dateTime, ok := date.Export().(time.Time)
	return dateTime, ok
}

func dateToLocaleString(fields intl.DateFields) wrapper {
	return func(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
		dateTime, ok := r.getTime(call.This)
		if !ok {
			return r.ToValue("Invalid Date")
		}
		return r.ToValue(intl.FormatDate(r.VM, dateTime, fields, call.Argument(0), call.Argument(1)))
	}
}

// expandZoneName replaces goja's abbreviation of the time zone with its full name.
func expandZoneName(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	dateTime, _ := r.getTime(call.This)
	result := original(call)
	if before, _, ok := strings.Cut(result.String(), " ("); ok {
		return r.ToValue(before + " (" + intl.LocalZoneName(dateTime) + ")")
	}
	return result
}

// The standard interprets a local time that a zone transition skips or repeats with the offset from
// before the transition. Go, and so goja, may use either offset, so local times are computed in UTC and converted here.

func getZoneOffset(milliseconds float64) float64 {
	_, seconds := time.UnixMilli(int64(milliseconds)).Zone()
	return float64(seconds) * 1000
}

func convertLocalToUTC(localTime float64) float64 {
	if math.IsNaN(localTime) {
		return localTime
	}
	const day = 24 * 60 * 60 * 1000
	before := getZoneOffset(localTime - day)
	after := getZoneOffset(localTime + day)
	if getZoneOffset(localTime-before) != before && getZoneOffset(localTime-after) == after {
		return localTime - after
	}
	return localTime - before
}

// newDateClass returns a replacement for goja's Date, whose constructor cannot be overridden in place.
func (r *realm) newDateClass(original *goja.Object) *goja.Object {
	class := r.ToValue(func(goja.ConstructorCall) *goja.Object { return nil }).(*goja.Object)
	for _, name := range []string{"length", "name"} {
		ecma.Must(class.DefineDataProperty(name, original.Get(name), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	}
	ecma.Must(class.DefineDataProperty("prototype", original.Get("prototype"), goja.FLAG_FALSE, goja.FLAG_FALSE, goja.FLAG_FALSE))
	for _, name := range []string{"now", "parse", "UTC"} {
		ecma.DefineHidden(class, name, original.Get(name))
	}
	r.wrapFunction(original.Get("parse"), func(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
		return r.ToValue(parseDate(r.ToString(call.Argument(0))))
	})
	constructOriginal, _ := goja.AssertConstructor(original)
	call, construct := private.NativeFunction(class)
	*call = original.Export().(ecma.Native)
	*construct = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
		if len(arguments) > 1 {
			arguments = []goja.Value{r.ToValue(convertLocalToUTC(r.Call(original.Get("UTC"), nil, arguments...).ToFloat()))}
		} else if len(arguments) == 1 && goja.IsString(arguments[0]) {
			arguments = []goja.Value{r.ToValue(parseDate(arguments[0].String()))}
		}
		date, err := constructOriginal(newTarget, arguments...)
		ecma.Must(err)
		return date
	}
	return class
}

func overrideLocalSetter(field string) propertyOverride {
	return func(r *realm, function goja.Value) goja.Value {
		prototype := r.getPrototype("Date")
		setUTC := prototype.Get("setUTC" + field)
		setTime := prototype.Get("setTime")
		r.wrapFunction(function, func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
			dateTime, ok := r.getTime(call.This)
			if !ok {
				return original(call)
			}
			instant := float64(dateTime.UnixMilli())
			localTime := r.Construct(r.Intrinsic("Date"), r.ToValue(instant+getZoneOffset(instant)))
			return r.Call(setTime, call.This, r.ToValue(convertLocalToUTC(r.Call(setUTC, localTime, call.Arguments...).ToFloat())))
		})
		return function
	}
}
