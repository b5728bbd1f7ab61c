package chai

import (
	"cmp"
	"reflect"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// This file implements the plugin API, together with js/plugins.js.

var exportNames = ExpandAliases(map[string]bool{"Assertion AssertionError Should assert config expect should use util": true})

// Module returns the chai module. Each export is created when it is first read.
func (l *Library) Module() goja.Value {
	return ecma.NewLazyObject(l.Runtime, exportNames, func(name string, _ bool) goja.Value {
		switch name {
		case "assert":
			return l.AssertInterface()
		case "config":
			return l.configObject()
		}
		return ecma.Get(l.loadPluginAPI(), name)
	})
}

// loadPluginAPI returns the exports of js/plugins.js. The first call also copies all members to Assertion.prototype.
func (l *Library) loadPluginAPI() goja.Value {
	if l.pluginExports == nil {
		l.pluginExports = scripts.Load(l.VM, "js/plugins.js", engine.Imports{Native: l.newNatives()})
	}
	exports := l.pluginExports
	if l.prototype == nil {
		l.prototype = ecma.Get(ecma.Get(exports, "Assertion"), "prototype").(*goja.Object)
		for _, name := range l.listMemberNames() {
			if member, _ := l.findMember(name); name != "_obj" {
				l.publishMember(name, member)
			}
		}
	}
	return exports
}

// publishMember defines member on Assertion.prototype.
func (l *Library) publishMember(name string, member Member) {
	orUndefined := func(value goja.Value) goja.Value { return cmp.Or(value, goja.Undefined()) }
	get := l.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value { return orUndefined(member.Get(l.unwrapAssertion(call.This))) })
	run := l.NewFunction(name, 0, func(call goja.FunctionCall) goja.Value {
		return orUndefined(member.Call(l.unwrapAssertion(call.This), call.Arguments))
	})
	switch class := ecma.Get(l.loadPluginAPI(), "Assertion"); {
	case member.Call == nil:
		l.Invoke(class, "addProperty", l.ToValue(name), get)
	case member.Get == nil:
		l.Invoke(class, "addMethod", l.ToValue(name), run)
	default:
		l.Invoke(class, "addChainableMethod", l.ToValue(name), run, get)
	}
}

// readPublished reads the member called name from Assertion.prototype. Calls of it still go through the interceptor.
func (a *Assertion) readPublished(name string) goja.Value {
	value := a.CallReflect("get", a.prototype, a.ToValue(name), a.Object())
	if a.Interceptor == nil || !ecma.IsCallable(value) || name == "assert" {
		return value
	}
	return a.newChainableMethod(name, Member{Call: func(a *Assertion, args arguments) goja.Value {
		direct := a.Clone()
		direct.Interceptor = nil
		return a.Call(value, direct.Object(), args...)
	}})
}

// unwrapAssertion returns the assertion that value is or inherits from. It throws a TypeError if there is none.
func (l *Library) unwrapAssertion(value goja.Value) *Assertion {
	for object, _ := value.(*goja.Object); object != nil; object = object.Prototype() {
		if object.ExportType() == assertionObjectType {
			return (*Assertion)(object.Export().(*assertionObject))
		}
	}
	panic(l.NewTypeError("Expected a Chai assertion"))
}

var assertionObjectType = reflect.TypeFor[*assertionObject]()

var flagNames = map[string]Flag{
	"negate": Negate, "deep": deep, "nested": nested, "own": own, "ordered": ordered,
	"any": anyKey, "all": allKeys, "contains": contains, "doLength": doLength, "itself": itself,
}

// getFlag implements reading with chai.util.flag.
func (a *Assertion) getFlag(name string) goja.Value {
	switch {
	case name == "object":
		return a.Subject
	case name == "message" && a.Message != "":
		return a.ToValue(a.Message)
	case a.HasFlag(flagNames[name]):
		return a.ToValue(true)
	}
	return cmp.Or(a.customFlags[name], goja.Undefined())
}

// setFlag implements writing with chai.util.flag.
func (a *Assertion) setFlag(name string, value goja.Value) {
	switch flag := flagNames[name]; {
	case name == "object":
		a.Subject = value
	case name == "message":
		a.Message = ""
		a.setMessage(value)
	case flag != 0 && value.ToBoolean():
		a.Flags |= flag
	case flag != 0:
		a.Flags &^= flag
	case a.customFlags == nil:
		a.customFlags = map[string]goja.Value{name: value}
	default:
		a.customFlags[name] = value
	}
}

// resolveMessage converts message, a string or a function that returns one, to a Go string. A falsy message is "".
func (l *Library) resolveMessage(message goja.Value) string {
	if ecma.IsCallable(message) {
		message = l.Call(message, nil)
	}
	return l.NewAssertion(message, message).Message
}

// parseAssertArguments converts the arguments of this.assert, of which the first is the result of the check.
func (a *Assertion) parseAssertArguments(args arguments) (failureMessage FailureMessage) {
	if a.IsSatisfied(args.At(0).ToBoolean()) {
		return failureMessage
	}
	failureMessage.Positive = a.resolveMessage(args.At(1))
	failureMessage.Negated = a.resolveMessage(args.At(2))
	failureMessage.NoDiff = ecma.IsBool(args.At(5), false)
	if len(args) > 3 {
		failureMessage.Expected = args[3]
	}
	if len(args) > 4 {
		failureMessage.Actual = args[4]
	}
	return failureMessage
}

// newNatives returns the Go functions that js/plugins.js imports.
func (l *Library) newNatives() goja.Value {
	natives := l.NewRecord("assert", l.AssertInterface(), "config", l.configObject(), "fail", l.NewFailFunction("expect.fail()"))
	for name, run := range map[string]func(args arguments) any{
		"create":     func(args arguments) any { return l.NewAssertion(args.At(0), args.At(1)).Object() },
		"next":       func(args arguments) any { return l.unwrapAssertion(args.At(0)).Clone().Object() },
		"eql":        func(args arguments) any { return l.EqualAsChai(args.At(0), args.At(1)) },
		"inspect":    func(args arguments) any { return l.Inspect(args.At(0)) },
		"objDisplay": func(args arguments) any { return l.InspectOrSummarize(args.At(0)) },
		"type":       func(args arguments) any { return getTypeName(args.At(0)) },
		"flag": func(args arguments) any {
			a := l.unwrapAssertion(args.At(0))
			name := args.At(1).String()
			if len(args) > 2 {
				a.setFlag(name, args[2])
			}
			return a.getFlag(name)
		},
		"transferFlags": func(args arguments) any {
			from := l.unwrapAssertion(args.At(0))
			to := l.unwrapAssertion(args.At(1))
			to.Flags |= from.Flags
			to.Context = from.Context
			for name, value := range from.customFlags {
				to.setFlag(name, value)
			}
			if l.OrDefault(args.At(2), true).ToBoolean() {
				to.Subject = from.Subject
				to.Message = from.Message
			}
			return goja.Undefined()
		},
		"getMessage": func(args arguments) any {
			a := l.unwrapAssertion(args.At(0))
			parts := arguments(ecma.ListElements(args.At(1)))
			return a.RenderMessage(a.parseAssertArguments(append(arguments{l.ToValue(a.HasFlag(Negate))}, parts.From(1)...)))
		},
		"getPathInfo": func(args arguments) any {
			value, exists := l.ResolvePath(args.At(0), args.At(1).String())
			return l.NewRecord("value", value, "exists", exists)
		},
	} {
		l.DefineMethod(natives, name, 2, func(call goja.FunctionCall) goja.Value { return l.ToValue(run(call.Arguments)) })
	}
	return natives
}
