package config

import (
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// configValue is a JavaScript value in a configuration, with its dotted name for error messages.
//
// Its methods must be called inside the VM. For a value of the wrong type, a read method records an error and returns a usable
// result, so one run reports all errors. The settings table has already supplied the defaults; a fallback parameter is for a
// default that depends on the runner's version or on another setting.
type configValue struct {
	*configSource
	name  string
	value goja.Value
}

// configSource is the file that a [configValue] came from, and its evaluator.
type configSource struct {
	*evaluator
	file string
}

func (v configValue) isSet() bool { return !ecma.IsNullish(v.value) }

func (v configValue) isKind(kind ecma.Kind) bool { return ecma.KindOf(v.value) == kind }

func (v configValue) isString() bool { return v.isSet() && goja.IsString(v.value) }

func (v configValue) isTruthy() bool { return v.isSet() && v.value.ToBoolean() }

// get returns the value at the path of keys, which is unset if any key is missing.
func (v configValue) get(keys ...string) configValue {
	for _, key := range keys {
		v.value = ecma.Get(v.value, key)
		if v.name != "" {
			key = v.name + "." + key
		}
		v.name = key
	}
	return v
}

// orElse returns v if it is set, and otherwise other.
func (v configValue) orElse(other configValue) configValue {
	if v.isSet() {
		return v
	}
	return other
}

func (v configValue) readString(fallback string) string {
	if v.isString() {
		return v.value.String()
	}
	if v.isSet() {
		v.addInvalidError("must be a string")
	}
	return fallback
}

func (v configValue) readBool(fallback bool) bool {
	if !v.isSet() {
		return fallback
	}
	return v.value.ToBoolean()
}

// readNumber returns a non-negative number, capped at math.MaxInt32, or zero if v is unset.
func (v configValue) readNumber() float64 {
	if !v.isSet() {
		return 0
	}
	number := v.value.ToFloat()
	if math.IsNaN(number) || number < 0 {
		v.addInvalidError("must be a non-negative number")
		return 0
	}
	return min(number, math.MaxInt32)
}

func (v configValue) readCount() int { return int(v.readNumber()) }

func (v configValue) readMilliseconds() time.Duration {
	return time.Duration(v.readCount()) * time.Millisecond
}

// readSeed returns nil if v is unset.
func (v configValue) readSeed() *int64 {
	if !v.isSet() {
		return nil
	}
	return new(v.value.ToInteger())
}

// readElements returns the elements of an array. It treats any other value that is set as an array of one element.
func (v configValue) readElements() []configValue {
	if !v.isSet() {
		return nil
	}
	if !v.isKind(ecma.KindArray) {
		return []configValue{v}
	}
	var items []configValue
	for index, value := range v.host.CollectIterable(v.value) {
		items = append(items, configValue{v.configSource, fmt.Sprintf("%s[%d]", v.name, index), value})
	}
	return items
}

func (v configValue) readKeys() []string {
	if object, ok := v.value.(*goja.Object); ok {
		return object.Keys()
	}
	if v.isSet() {
		v.addInvalidError("must be an object")
	}
	return nil
}

// readStrings returns fallback if v is unset, and otherwise a slice that is not nil.
func (v configValue) readStrings(fallback ...string) []string {
	if !v.isSet() {
		return fallback
	}
	texts := []string{}
	for _, item := range v.readElements() {
		texts = append(texts, item.readString(""))
	}
	return texts
}

// compileRegexp records an error against v, and returns nil, if source is invalid.
func (v configValue) compileRegexp(source, flags string) *Regexp {
	pattern, err := CompileRegexp(source, flags)
	if err != nil {
		v.addInvalidError("is invalid: %v", err)
	}
	return pattern
}

// readRegexp reads a RegExp, or a string that it compiles with flags. It returns nil if v is unset.
func (v configValue) readRegexp(flags string) *Regexp {
	switch {
	case v.isKind(ecma.KindRegExp):
		return v.compileRegexp(v.get("source").readString(""), v.get("flags").readString(""))
	case v.isSet():
		return v.compileRegexp(v.readString(""), flags)
	}
	return nil
}

// readJSONObject returns an object as decoded JSON, or nil if v is unset.
func (v configValue) readJSONObject() map[string]any {
	var data map[string]any
	if v.isSet() && json.Unmarshal([]byte(v.formatJSON()), &data) != nil {
		v.addInvalidError("must be an object")
	}
	return data
}

func (v configValue) formatJSON() string {
	return v.host.Invoke(v.host.Intrinsic("JSON"), "stringify", v.value).String()
}

func mapSlice[From, To any](items []From, fn func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, fn(item))
	}
	return converted
}
