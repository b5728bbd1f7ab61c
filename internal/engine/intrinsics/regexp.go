package intrinsics

import (
	"strings"
	"time"

	"github.com/dlclark/regexp2/v2"
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// goja compiles patterns with regexp2's defaults, which are global variables.
func init() {
	// A match cannot be interrupted, so one that would never end must time out.
	regexp2.DefaultMatchTimeout = 5 * time.Second
	// This limit is enough for a group repeated over several megabytes.
	regexp2.DefaultOptimizationOptions.MaxBacktrackingStackSize = 1 << 25
}

// overrideRegExpPrototype wraps the methods that a literal can reach without reading the global RegExp.
func (r *realm) overrideRegExpPrototype() {
	prototype := r.getPrototype("RegExp")
	r.regExpPrototype = prototype
	r.regExpExec = prototype.Get("exec")
	r.wrapFunction(r.regExpExec, execRegExp)
	r.wrapFunction(prototype.Get("compile"), recompileRegExp)
	r.wrapFunction(prototype.Get("test"), testRegExp)
	r.wrapFunction(prototype.GetSymbol(goja.SymMatch), matchRegExp)
	r.wrapFunction(prototype.GetSymbol(goja.SymReplace), replaceRegExp)
	r.wrapFunction(prototype.GetSymbol(goja.SymSearch), searchRegExp)
	r.wrapFunction(prototype.Get("toString"), regExpToString)
	r.wrapFunction(r.getGetter(prototype, "source"), getRegExpSource)
}

func (r *realm) overrideRegExp(class goja.Value) goja.Value {
	wrapConstructor(class, r.constructRegExp)
	r.wrapFunction(class, func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		if _, ok := call.Argument(0).(*goja.Object); ok && goja.IsUndefined(call.Argument(1)) {
			return copyRegExpState(call.Argument(0), original(call).(*goja.Object))
		}
		return r.Construct(class, call.Arguments...)
	})
	prototype := r.getPrototype("RegExp")
	flag := func(read func(extendedFlags) bool) ecma.Native {
		return func(call goja.FunctionCall) goja.Value {
			if call.This == prototype {
				return goja.Undefined()
			}
			return r.ToValue(read(getExtendedFlags(call.This)))
		}
	}
	r.defineGetter(prototype, "hasIndices", flag(func(e extendedFlags) bool { return e.hasIndices }))
	r.defineGetter(prototype, "unicodeSets", flag(func(e extendedFlags) bool { return e.unicodeSets }))
	r.wrapFunction(r.getGetter(prototype, "flags"), getRegExpFlags)
	r.wrapFunction(r.getGetter(prototype, "unicode"), func(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
		if getExtendedFlags(call.This).unicodeSets {
			return r.ToValue(false)
		}
		return original(call)
	})
	r.defineLegacyStatics(class.(*goja.Object))
	return class
}

var flagProperties = [...]string{"hasIndices", "global", "ignoreCase", "multiline", "dotAll", "unicode", "unicodeSets", "sticky"}

const flagLetters = "dgimsuvy"

func getRegExpFlags(r *realm, _ ecma.Native, call goja.FunctionCall) goja.Value {
	if _, ok := call.This.(*goja.Object); !ok {
		r.throwError("TypeError", "RegExp.prototype.flags getter called on non-object %s", r.Describe(call.This))
	}
	var letters []byte
	for i, name := range flagProperties {
		if ecma.Get(call.This, name).ToBoolean() {
			letters = append(letters, flagLetters[i])
		}
	}
	return r.ToValue(string(letters))
}

func (r *realm) constructRegExp(original constructor, arguments []goja.Value, newTarget *goja.Object) *goja.Object {
	call := goja.FunctionCall{Arguments: arguments}
	pattern, isRegExp := asRegExp(call.Argument(0))
	if _, isObject := call.Argument(0).(*goja.Object); isObject && goja.IsUndefined(call.Argument(1)) {
		return copyRegExpState(call.Argument(0), original(arguments, newTarget))
	}
	text := r.ToStringValue(r.ToValue(""))
	letters := ""
	patternArgument := call.Argument(0)
	if declaresMatch(patternArgument) && !isRegExp {
		patternArgument = ecma.Get(patternArgument, "source")
	}
	if isRegExp {
		text = pattern.source()
	} else if !goja.IsUndefined(patternArgument) {
		text = r.ToStringValue(patternArgument)
	}
	if !goja.IsUndefined(call.Argument(1)) {
		letters = r.ToStringValue(call.Argument(1)).String()
	}
	if engine.CheckRegExpFlags(letters) != nil {
		r.throwError("SyntaxError", "Invalid flags supplied to RegExp constructor '%s'", letters)
	}
	instance := r.compileRegExp(original, text, letters)
	if isIntrinsic(r, newTarget) {
		return instance
	}
	if prototype, ok := newTarget.Get("prototype").(*goja.Object); ok {
		ecma.Must(instance.SetPrototype(prototype))
	}
	return instance
}

// declaresMatch reports whether value has a truthy Symbol.match, which makes any object count as a RegExp.
func declaresMatch(value goja.Value) bool {
	object, ok := value.(*goja.Object)
	if !ok {
		return false
	}
	matcher := object.GetSymbol(goja.SymMatch)
	return matcher != nil && matcher.ToBoolean()
}

// recompileRegExp is RegExp.prototype.compile, which replaces the pattern of an object.
func recompileRegExp(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	target, ok := asRegExp(call.This)
	if !ok {
		return original(call)
	}
	state := &regExpState{source: r.ToStringValue(r.ToValue(""))}
	if other, ok := asRegExp(call.Argument(0)); ok {
		state = other.getState()
	} else if !goja.IsUndefined(call.Argument(0)) {
		call = r.coerceSubject(call)
		state.source = call.Argument(0).(goja.String)
	}
	result := original(call)
	regExpStates.Set(target.object, state)
	return result
}

func isIntrinsic(r *realm, newTarget *goja.Object) bool {
	return newTarget == nil || newTarget == r.Intrinsic("RegExp")
}

// compileRegExp compiles a pattern with the flags that goja supports, and records the others in its [regExpState].
func (r *realm) compileRegExp(original constructor, text goja.String, letters string) (compiled *goja.Object) {
	if program := getPatternProgram(text.String(), letters); program != nil {
		created, err := r.RunProgram(program)
		ecma.Must(err)
		compiled = created.(*goja.Object)
	} else {
		compiled = r.compileUncached(original, text, letters)
	}
	flags := extendedFlags{hasIndices: strings.Contains(letters, "d"), unicodeSets: strings.Contains(letters, "v")}
	regExpStates.Set(compiled, &regExpState{source: text, extendedFlags: flags})
	return compiled
}

func (r *realm) compileUncached(original constructor, text goja.String, letters string) (compiled *goja.Object) {
	throwInvalid := func(reason string) {
		r.throwError("SyntaxError", "Invalid regular expression: /%s/%s: %s", text, letters, reason)
	}
	source, gojaFlags, err := lowerPattern(text.String(), letters)
	if err != nil {
		throwInvalid(err.Error())
	}
	lowered := goja.Value(text)
	if source != text.String() {
		lowered = r.ToValue(source)
	}
	if thrown := r.Catch(func() { compiled = original([]goja.Value{lowered, r.ToValue(gojaFlags)}, nil) }); thrown != nil {
		throwInvalid(translatePatternError(ecma.Get(thrown, "message").String()))
	}
	return compiled
}

// lowerPattern rewrites a pattern and its flags to syntax that goja supports.
func lowerPattern(source, flags string) (lowered, gojaFlags string, err error) {
	if err := engine.CheckRegExpPattern(source, flags); err != nil {
		return "", "", err
	}
	if strings.Contains(flags, "v") {
		source, err = engine.LowerUnicodeSets(source)
	} else if engine.HasSurrogates(source, flags) {
		source = engine.MarkSurrogates(source)
	}
	return source, flagsForGoja.Replace(flags), err
}

// flagsForGoja rewrites the flags that goja lacks.
var flagsForGoja = strings.NewReplacer("d", "", "v", "u")

// patternErrorMessages pairs a part of regexp2's message with V8's message.
var patternErrorMessages = [][2]string{
	{"missing closing )", "Unterminated group"},
	{"unexpected )", "Unmatched ')'"},
	{"unterminated [] set", "Unterminated character class"},
	{"missing argument to repetition operator", "Nothing to repeat"},
	{"invalid nested repetition operator", "Nothing to repeat"},
	{"range in reverse order", "Range out of order in character class"},
	{"invalid repeat count", "numbers out of order in {} quantifier"},
	{`illegal \ at end of pattern`, `\ at end of pattern`},
	{"unrecognized escape sequence", "Invalid escape"},
	{"unrecognized grouping construct", "Invalid group"},
	{"unknown unicode category", "Invalid property name"},
}

func translatePatternError(message string) string {
	_, problem, _ := strings.Cut(message, "error parsing regexp: ")
	problem, _, _ = strings.Cut(problem, " in `")
	for _, messages := range patternErrorMessages {
		if strings.Contains(problem, messages[0]) {
			return messages[1]
		}
	}
	return problem
}

var lineTerminatorEscapes = map[uint16]string{'\n': "n", '\r': "r", 0x2028: "u2028", 0x2029: "u2029"}

// getRegExpSource escapes a slash as V8 does, where goja writes \u002f even inside a class.
func getRegExpSource(_ *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	pattern, ok := asRegExp(call.This)
	if !ok || pattern.source().Length() == 0 {
		return original(call)
	}
	text := pattern.source()
	var builder goja.StringBuilder
	inClass, escaped := false, false
	for i := range text.Length() {
		c := text.CharAt(i)
		escape, isTerminator := lineTerminatorEscapes[c]
		if !escaped && (isTerminator || c == '/' && !inClass) {
			builder.WriteRune('\\')
		}
		if isTerminator {
			builder.WriteUTF8String(escape)
		} else {
			builder.WriteRune(rune(c))
		}
		if !escaped && (c == '[' || c == ']') {
			inClass = c == '['
		}
		escaped = !escaped && c == '\\'
	}
	return builder.String()
}

func regExpToString(r *realm, original ecma.Native, call goja.FunctionCall) goja.Value {
	if _, ok := call.This.(*goja.Object); !ok {
		return original(call)
	}
	r.enterNested()
	defer r.leaveNested()
	var builder goja.StringBuilder
	for _, name := range []string{"source", "flags"} {
		builder.WriteRune('/')
		builder.WriteString(r.ToStringValue(ecma.Get(call.This, name)))
	}
	return builder.String()
}
