package expect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/expect/equality"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// customMatcher is a matcher that was registered with expect.extend.
type customMatcher struct {
	function goja.Value
	// kind is the same matcher in its asymmetric form.
	kind *asymmetricKind
}

// addCustomMatchers implements expect.extend. It also defines the asymmetric form of each matcher on expect and expect.not.
func (e *Expect) addCustomMatchers(expect, matchers *goja.Object) {
	if e.customMatchers == nil {
		e.customMatchers = map[string]*customMatcher{}
	}
	for _, name := range matchers.Keys() {
		function := ecma.Get(matchers, name)
		if e.IsJest() && !ecma.IsCallable(function) {
			e.ThrowError("TypeError", "expect.extend: `"+name+"` is not a valid matcher. Must be a function, is \""+jsvalue.GetTypeName(function)+`"`)
		}
		matcher := &customMatcher{function: function, kind: e.newCustomKind(name, function)}
		e.customMatchers[name] = matcher
		ecma.Define(expect, name, matcher.kind.newFactory(e.Comparer, name, false))
		ecma.Define(expect.Get("not").ToObject(e.Runtime), name, matcher.kind.newFactory(e.Comparer, name, true))
		if e.IsVitest() {
			e.chai.DefineMember(name, e.newCustomMember(function))
		}
	}
}

func (e *Expect) newCustomKind(name string, function goja.Value) *asymmetricKind {
	return newCustomAsymmetricKind(name, func(m asymmetricMatcher, other goja.Value) bool {
		context := e.newMatcherContext(e.getCurrentTest(), m.isInverse(), "", m.mode)
		return e.GetByName(e.Call(function, context, prependValue(other, ecma.ListElements(m.sample()))...), "pass").ToBoolean()
	})
}

func prependValue(first goja.Value, rest []goja.Value) []goja.Value {
	return append([]goja.Value{first}, rest...)
}

// newMatcherContext returns the `this` value of a custom matcher.
func (e *Expect) newMatcherContext(t *Test, not bool, promise string, mode equality.Mode) *goja.Object {
	context := e.NewRecord("customTesters", e.NewTesterList(mode), "equals", e.EqualsFunction(), "isNot", not, "promise", promise, "utils", e.Utils())
	state := matcherState{expect: e, getTest: func() *Test { return t }}
	for _, name := range state.Keys() {
		ecma.Define(context, name, state.Get(name))
	}
	return context
}

// callCustomMatcher calls function and passes its result to onResult. If the result is a thenable, it calls onResult on
// fulfillment and returns a promise; otherwise it returns nil.
func (e *Expect) callCustomMatcher(function, context, received goja.Value, args jsvalue.Arguments, onResult func(result goja.Value)) goja.Value {
	result := e.Call(function, context, prependValue(received, args)...)
	if !ecma.IsThenable(result) {
		onResult(result)
		return nil
	}
	return e.chainPromise(result, e.CaptureCallStack(0, nil), func(result goja.Value, fulfilled bool) goja.Value {
		if !fulfilled {
			panic(result)
		}
		onResult(result)
		return nil
	})
}

// chainPromise returns a promise of the result of onSettled, which is called when value settles. An error created in a
// promise job has no stack frames, so if onSettled throws such an error, it receives stack.
func (e *Expect) chainPromise(value goja.Value, stack []goja.StackFrame, onSettled func(result goja.Value, fulfilled bool) goja.Value) goja.Value {
	deferred := e.NewDeferred()
	e.Await(value, func(result goja.Value, fulfilled bool) {
		if thrown := e.Catch(func() { deferred.Resolve(onSettled(result, fulfilled)) }); thrown != nil {
			deferred.Reject(e.attachStack(thrown, stack))
		}
	})
	return deferred.Promise
}

// attachStack sets the stack of thrown if it is an error without frames, and returns thrown.
func (e *Expect) attachStack(thrown goja.Value, stack []goja.StackFrame) goja.Value {
	if e.IsError(thrown) && len(e.Stacks.ParseFrames(thrown)) == 0 {
		// Setting the stack of a frozen error throws, which is ignored.
		e.Catch(func() { e.Stacks.SetFrames(thrown.(*goja.Object), stack) })
	}
	return thrown
}

// captureInlineCallSite returns the position of the current call if matcher is an inline snapshot matcher. For any other
// matcher it returns the zero value, to avoid the cost of capturing the stack.
func (e *Expect) captureInlineCallSite(matcher string) (site engine.Position) {
	if strings.Contains(matcher, "Inline") {
		if frames := e.Stacks.CurrentFrames(); len(frames) > 0 {
			site = frames[0].Position
		}
	}
	return site
}
