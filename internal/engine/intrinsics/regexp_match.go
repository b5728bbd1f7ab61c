package intrinsics

import (
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// lastMatch holds the inputs of the latest match, which is repeated only if JavaScript code reads a legacy property such as RegExp.$1.
type lastMatch struct {
	pattern    regExp
	subject    goja.String
	startIndex int
	// isGlobal marks a search for every match, of which the last counts.
	isGlobal bool
}

// beginMatch returns the inputs of the match that a call is about to try. The subject is nil if the match cannot be repeated.
func beginMatch(call goja.FunctionCall, all bool) (m lastMatch) {
	pattern, ok := asRegExp(call.This)
	if !ok {
		return m
	}
	m.pattern = pattern
	m.isGlobal = all && pattern.global()
	m.subject, _ = call.Argument(0).(goja.String)
	if !m.isGlobal && (pattern.global() || pattern.sticky()) {
		if index := ecma.Get(call.This, "lastIndex"); goja.IsNumber(index) {
			m.startIndex = int(max(index.ToInteger(), 0))
		}
	}
	return m
}

func (r *realm) recordMatch(m lastMatch, matched bool) {
	if matched && m.subject != nil {
		r.lastMatch = m
	}
}

// coerceSubject converts a call's subject, so that the match and its record see the same text.
func (r *realm) coerceSubject(call goja.FunctionCall) goja.FunctionCall {
	if _, ok := call.Argument(0).(goja.String); !ok {
		call.Arguments = []goja.Value{r.ToStringValue(call.Argument(0)), call.Argument(1)}
	}
	return call
}

func execRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call = r.coerceSubject(call)
	m := beginMatch(call, false)
	if getExtendedFlags(call.This).unicodeSets && splitsPair(r.getStringView(m.subject), m.startIndex) {
		// matchAll steps over an empty match by code units unless the flags have a u.
		m.startIndex++
		ecma.Must(call.This.(*goja.Object).Set("lastIndex", m.startIndex))
	}
	if long, ok := r.asLongSearch(call); ok {
		return r.finishMatch(m, call.This, long.exec(m.startIndex))
	}
	return r.finishMatch(m, call.This, original(call))
}

func splitsPair(text goja.String, index int) bool {
	return 0 < index && index < text.Length() && isPair(rune(text.CharAt(index-1)), rune(text.CharAt(index)))
}

func testRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call = r.coerceSubject(call)
	m := beginMatch(call, false)
	var result goja.Value
	if long, ok := r.asLongSearch(call); ok && long.usesBuiltinExec() {
		result = r.ToValue(long.findAndAdvance(m.startIndex) != nil)
	} else {
		result = original(call)
	}
	r.recordMatch(m, result.ToBoolean())
	return result
}

func matchRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	call = r.coerceSubject(call)
	m := beginMatch(call, true)
	if !m.isGlobal {
		if long, ok := r.asLongSearch(call); ok && long.usesBuiltinExec() {
			return r.finishMatch(m, call.This, long.exec(m.startIndex))
		}
	}
	return r.finishMatch(m, call.This, original(call))
}

func searchRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	long, ok := r.asLongSearch(call)
	if !ok || !long.usesBuiltinExec() {
		return original(call)
	}
	if spans := long.findSpans(0); spans != nil {
		return r.ToValue(spans[0].start)
	}
	return r.ToValue(-1)
}

func replaceRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	m := beginMatch(call, true)
	if replacement, ok := call.Argument(1).(goja.String); ok && replacement.Length() == 0 && !m.isGlobal {
		if long, ok := r.asLongSearch(call); ok && long.usesBuiltinExec() {
			result, matched := long.removeMatch(m.startIndex)
			r.recordMatch(m, matched)
			return result
		}
	}
	result := original(call)
	r.recordMatch(m, m.subject != nil && !result.SameAs(m.subject))
	return result
}

func (r *realm) finishMatch(m lastMatch, pattern, result goja.Value) goja.Value {
	found, matched := result.(*goja.Object)
	r.recordMatch(m, matched)
	if matched && !m.isGlobal && getExtendedFlags(pattern).hasIndices {
		indices, groups := r.newGroupArray(r.repeatMatch(m), func(group span) goja.Value { return r.NewArray(group.start, group.end) })
		ecma.Define(indices, "groups", groups)
		ecma.Define(found, "indices", indices)
	}
	return result
}

// repeatMatch returns the positions of the groups of m, which goja does not expose.
func (r *realm) repeatMatch(m lastMatch) []span {
	matcher := m.pattern.getMatcher()
	if matcher == nil {
		return nil
	}
	text := r.decodeSubject(m.subject, matcher.unicode)
	// The match has succeeded once, so only a timeout could fail it, which leaves no spans.
	spans, _ := matcher.findSpans(text, min(m.startIndex, m.subject.Length()), m.isGlobal)
	return spans
}

// newGroupArray converts each group that participated. groups is an object of the named ones, or undefined if there is none.
func (r *realm) newGroupArray(spans []span, convert func(span) goja.Value) (array *goja.Object, groups goja.Value) {
	values := make([]any, len(spans))
	var named *goja.Object
	for i, s := range spans {
		value := goja.Undefined()
		if s.start >= 0 {
			value = convert(s)
		}
		values[i] = value
		if i == 0 || s.name == "" {
			continue
		}
		if named == nil {
			named = r.CreateObject(nil)
		}
		if s.start >= 0 || named.Get(s.name) == nil {
			ecma.Define(named, s.name, value)
		}
	}
	if named == nil {
		return r.NewArray(values...), goja.Undefined()
	}
	return r.NewArray(values...), named
}

// legacyStatic is a property of RegExp that selects a part of the last match's subject.
type legacyStatic struct {
	names      []string
	selectSpan func(spans []span, length int) span
}

var legacyStatics = func() []legacyStatic {
	statics := []legacyStatic{
		{[]string{"input", "$_"}, func(_ []span, length int) span { return span{end: length} }},
		{[]string{"lastMatch", "$&"}, func(spans []span, _ int) span { return spans[0] }},
		{[]string{"lastParen", "$+"}, func(spans []span, _ int) span { return getGroupSpan(spans, max(len(spans)-1, 1)) }},
		{[]string{"leftContext", "$`"}, func(spans []span, _ int) span { return span{end: spans[0].start} }},
		{[]string{"rightContext", "$'"}, func(spans []span, length int) span { return span{start: spans[0].end, end: length} }},
	}
	for number := 1; number <= 9; number++ {
		statics = append(statics, legacyStatic{[]string{"$" + strconv.Itoa(number)}, func(spans []span, _ int) span { return getGroupSpan(spans, number) }})
	}
	return statics
}()

func getGroupSpan(spans []span, number int) span {
	if number < len(spans) && spans[number].start >= 0 {
		return spans[number]
	}
	return span{}
}

func (r *realm) defineLegacyStatics(class *goja.Object) {
	for _, static := range legacyStatics {
		get := r.NewFunction("", 0, func(goja.FunctionCall) goja.Value {
			if m := r.lastMatch; m.subject != nil {
				if spans := r.repeatMatch(m); spans != nil {
					part := static.selectSpan(spans, m.subject.Length())
					return r.substring(m.subject, part.start, part.end)
				}
			}
			return r.ToValue("")
		})
		for _, name := range static.names {
			ecma.Must(class.DefineAccessorProperty(name, get, get, goja.FLAG_TRUE, goja.FLAG_FALSE))
		}
	}
}
