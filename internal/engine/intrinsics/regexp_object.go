package intrinsics

import (
	"strings"
	"sync"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// extendedFlags are the flags that goja does not support.
type extendedFlags struct{ hasIndices, unicodeSets bool }

// regExpState is what goja does not store or expose of a RegExp. Copies of a RegExp share one.
type regExpState struct {
	// source is the pattern as it was given, before any lowering or escaping.
	source goja.String
	extendedFlags
	// matcher is nil until it is needed.
	matcher *matcher
}

// regExpStates is filled by the constructor. A literal has no state until one is needed.
var regExpStates ecma.Slot[regExpState]

func getExtendedFlags(value goja.Value) extendedFlags {
	if state := regExpStates.Get(value); state != nil {
		return state.extendedFlags
	}
	return extendedFlags{}
}

// copyRegExpState gives target the state of source, if it has one, and returns target.
func copyRegExpState(source goja.Value, target *goja.Object) *goja.Object {
	if state := regExpStates.Get(source); state != nil {
		regExpStates.Set(target, state)
	}
	return target
}

// regExpGetters are goja's getters of RegExp.prototype.
type regExpGetters struct{ source, global, ignoreCase, multiline, dotAll, unicode, sticky ecma.Native }

// getRegExpGetters returns getters that no JavaScript code can replace.
// They accept a RegExp of any runtime, and use no state of the runtime that created them.
var getRegExpGetters = sync.OnceValue(func() *regExpGetters {
	runtime := goja.New()
	lookUp, err := runtime.RunString("name => Object.getOwnPropertyDescriptor(RegExp.prototype, name).get")
	ecma.Must(err)
	get := func(name string) ecma.Native {
		return lookUp.Export().(ecma.Native)(goja.FunctionCall{This: goja.Undefined(), Arguments: []goja.Value{runtime.ToValue(name)}}).Export().(ecma.Native)
	}
	return &regExpGetters{get("source"), get("global"), get("ignoreCase"), get("multiline"), get("dotAll"), get("unicode"), get("sticky")}
})

// regExp is a RegExp object. Its methods read internal slots, and run no JavaScript code.
type regExp struct{ object *goja.Object }

func asRegExp(value goja.Value) (regExp, bool) {
	object, ok := value.(*goja.Object)
	return regExp{object}, ok && object.ClassName() == "RegExp"
}

func (r regExp) hasFlag(getter ecma.Native) bool {
	return getter(goja.FunctionCall{This: r.object}).ToBoolean()
}

func (r regExp) global() bool  { return r.hasFlag(getRegExpGetters().global) }
func (r regExp) sticky() bool  { return r.hasFlag(getRegExpGetters().sticky) }
func (r regExp) unicode() bool { return r.hasFlag(getRegExpGetters().unicode) }

func (r regExp) source() goja.String { return r.getState().source }

func (r regExp) getState() *regExpState {
	state := regExpStates.Get(r.object)
	if state == nil {
		state = &regExpState{source: getRegExpGetters().source(goja.FunctionCall{This: r.object}).(goja.String)}
		if escaped := state.source.String(); strings.Contains(escaped, engine.EscapedSlash) {
			var source goja.StringBuilder
			source.WriteUTF8String(strings.ReplaceAll(escaped, engine.EscapedSlash, "/"))
			state.source = source.String()
		}
		regExpStates.Set(r.object, state)
	}
	return state
}

// getMatcher returns a matcher for the same pattern and flags, or nil if the pattern does not compile.
func (r regExp) getMatcher() *matcher {
	state := r.getState()
	if state.matcher == nil {
		getters := getRegExpGetters()
		state.matcher = getMatcher(matcherKey{
			source:     engine.EscapeLoneSurrogates(state.source),
			ignoreCase: r.hasFlag(getters.ignoreCase), multiline: r.hasFlag(getters.multiline), dotAll: r.hasFlag(getters.dotAll),
			unicode: r.unicode(), unicodeSets: state.unicodeSets, sticky: r.sticky(),
		})
	}
	return state.matcher
}
