package intrinsics

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/private"
)

// longStringMethods are the overrides of String.prototype that avoid copying a long string.
var longStringMethods = map[string]propertyOverride{
	"at":          overrideWithWrapper(readInPlace),
	"charAt":      overrideWithWrapper(readInPlace),
	"charCodeAt":  overrideWithWrapper(readInPlace),
	"codePointAt": overrideWithWrapper(readInPlace),
	"endsWith":    overrideWithWrapper(readInPlace),
	"includes":    overrideWithWrapper(readInPlace),
	"indexOf":     overrideWithWrapper(readInPlace),
	"lastIndexOf": overrideWithWrapper(readInPlace),
	"startsWith":  overrideWithWrapper(readInPlace),

	"slice":     overrideSlicing(sliceRange),
	"substr":    overrideSlicing(substrRange),
	"substring": overrideSlicing(substringRange),
	"trim":      overrideSlicing(trimRange),
	"trimEnd":   overrideSlicing(trimEndRange),
	"trimLeft":  overrideSlicing(trimStartRange),
	"trimRight": overrideSlicing(trimEndRange),
	"trimStart": overrideSlicing(trimStartRange),

	"concat": overrideWithWrapper(concatStrings),
}

// readInPlace wraps a method that only reads its receiver, and returns no more than a character of it.
func readInPlace(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if call.This != nil && !private.IsFlat(call.This) {
		if text, ok := call.This.(goja.String); ok {
			call.This = r.getStringView(text)
		}
	}
	return original(call)
}

// getPrefix implements [engine.PrefixHelper].
func (r *realm) getPrefix(call goja.FunctionCall) goja.Value {
	if text, ok := call.Argument(0).(goja.String); ok && !private.IsFlat(text) && text.Length() >= minSharedLength {
		return r.substring(text, 0, engine.PrefixLength)
	}
	return call.Argument(0)
}

// rangeFunc returns the range of text that a method selects. ok is false if converting an argument could run JavaScript.
type rangeFunc func(text goja.String, first, second goja.Value) (start, end int, ok bool)

// overrideSlicing wraps a method that returns the range of its receiver that findRange returns.
func overrideSlicing(findRange rangeFunc) propertyOverride {
	return overrideWithWrapper(func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		if text, ok := call.This.(goja.String); ok && text.Length() >= minSharedLength {
			if start, end, ok := findRange(r.getStringView(text), call.Argument(0), call.Argument(1)); ok {
				return r.substring(text, start, end)
			}
		}
		return original(call)
	})
}

func sliceRange(text goja.String, from, to goja.Value) (start, end int, ok bool) {
	return resolveRelativeRange(from, to, text.Length())
}

func substrRange(text goja.String, from, count goja.Value) (start, end int, ok bool) {
	start, startOK := resolveRelativeIndex(from, text.Length(), 0)
	length, lengthOK := clampIndex(count, text.Length()-start, text.Length()-start)
	return start, start + length, startOK && lengthOK
}

func substringRange(text goja.String, from, to goja.Value) (start, end int, ok bool) {
	start, startOK := clampIndex(from, text.Length(), 0)
	end, endOK := clampIndex(to, text.Length(), text.Length())
	return min(start, end), max(start, end), startOK && endOK
}

// clampIndex is [resolveRelativeIndex] for an index that is 0 if it is negative.
func clampIndex(value goja.Value, length, defaultIndex int) (index int, ok bool) {
	if goja.IsNumber(value) && value.ToInteger() < 0 {
		return 0, true
	}
	return resolveRelativeIndex(value, length, defaultIndex)
}

func trimRange(text goja.String, _, _ goja.Value) (start, end int, ok bool) {
	start, _, _ = trimStartRange(text, nil, nil)
	_, end, _ = trimEndRange(text, nil, nil)
	return start, max(start, end), true
}

func trimStartRange(text goja.String, _, _ goja.Value) (start, end int, ok bool) {
	end = text.Length()
	for start < end && isWhitespace(text.CharAt(start)) {
		start++
	}
	return start, end, true
}

func trimEndRange(text goja.String, _, _ goja.Value) (start, end int, ok bool) {
	end = text.Length()
	for end > 0 && isWhitespace(text.CharAt(end-1)) {
		end--
	}
	return 0, end, true
}

func isWhitespace(unit uint16) bool { return strings.ContainsRune(goja.WhitespaceChars, rune(unit)) }

// concatStrings creates a rope, as + does, if an operand is long.
func concatStrings(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if !isLongString(call.This) && !slices.ContainsFunc(call.Arguments, isLongString) {
		return original(call)
	}
	result := r.getReceiverString(call)
	for _, argument := range call.Arguments {
		part := r.ToStringValue(argument)
		r.checkStringLength(float64(result.Length() + part.Length()))
		result = result.Concat(part)
	}
	return result
}

func isLongString(value goja.Value) bool {
	text, ok := value.(goja.String)
	return ok && text.Length() >= minSharedLength
}
