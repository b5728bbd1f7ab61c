package engine

import (
	"cmp"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// callSite is a frame of an error's stack trace. The position of a built-in function is the zero value.
type callSite struct {
	Frame
	typeName, methodName   string
	isConstructor, isAsync bool
}

// resolveCallSites computes the positions of frames, and the names that come from their source text.
func (t *StackTracer) resolveCallSites(frames []capturedFrame) []callSite {
	sites := make([]callSite, 0, len(frames))
	for index := range frames {
		frame := &frames[index]
		site := callSite{typeName: frame.typeName, methodName: frame.methodName, isConstructor: frame.isConstructor, isAsync: frame.isAsync}
		if !private.IsNativeFrame(&frame.StackFrame) {
			site.Frame = t.vm.Sources.resolveFrame(&frame.StackFrame)
		}
		site.Function = frame.functionName
		var caller goja.StackFrame
		if index+1 < len(frames) {
			caller = frames[index+1].StackFrame
		}
		t.inferNames(&site, frame, &caller)
		sites = append(sites, site)
		// goja has no frame for a built-in constructor.
		if source, offset := t.vm.Sources.locateFrame(&caller); source != nil && !frame.isAsync && strings.HasPrefix(source.Text[offset:], "new Promise(") {
			sites = append(sites, callSite{Frame: Frame{Function: "Promise"}, isConstructor: true})
		}
	}
	return sites
}

// inferNames names an anonymous function as V8's parser does. Where goja does not keep the receiver
// of a method, it assumes an instance of the class, or the object, that defines the method.
func (t *StackTracer) inferNames(site *callSite, frame *capturedFrame, caller *goja.StackFrame) {
	lacksReceiver := frame.isAsync || frame.isArrow && t.isMethodCall(caller, frame.functionName)
	if site.Function != "" && !lacksReceiver {
		return
	}
	source, offset := t.vm.Sources.locateFrame(&frame.StackFrame)
	if source == nil {
		return
	}
	function := source.findFunction(offset)
	site.Function = cmp.Or(site.Function, function.inferredName)
	if lacksReceiver && function.ownerName != "" {
		site.typeName = function.ownerName
		site.methodName = frame.functionName
	}
}

// isMethodCall reports whether caller is at a call of the form `object.name()`.
func (t *StackTracer) isMethodCall(caller *goja.StackFrame, name string) bool {
	source, offset := t.vm.Sources.locateFrame(caller)
	return source != nil && name != "" && strings.HasPrefix(source.Text[max(0, offset-1):], "."+name)
}

var identifierPattern = lazyregexp.New(`^[\p{L}_$][\p{L}\p{N}_$]*$`)

// String formats the site as V8 does, without the leading "at".
func (s callSite) String() string {
	text := anonymousName
	if s.File != "" {
		text = s.Original().Position.String()
	}
	if name := s.formatName(); name != "" {
		text = name + " (" + text + ")"
	}
	if s.isAsync {
		return "async " + text
	}
	return text
}

func (s callSite) formatName() string {
	switch {
	case s.isConstructor:
		return constructorPrefix + cmp.Or(s.Function, anonymousName)
	case s.typeName == "":
		return s.Function
	case s.Function == "":
		return s.typeName + "." + cmp.Or(s.methodName, anonymousName)
	}
	name := s.Function
	if name != s.typeName && identifierPattern().MatchString(name) {
		name = s.typeName + "." + name
	}
	prefix, hasSuffix := strings.CutSuffix(s.Function, s.methodName)
	endsWithMethodName := hasSuffix && (prefix == "" || strings.HasSuffix(prefix, ".") || strings.HasSuffix(prefix, " "))
	if s.methodName != "" && !endsWithMethodName {
		name += " [as " + s.methodName + "]"
	}
	return name
}

// newCallSiteArray returns the second argument of Error.prepareStackTrace.
func (t *StackTracer) newCallSiteArray(sites []callSite) goja.Value {
	class := engineLibrary.Load(t.vm, "js/call-site.js", Imports{})
	objects := make([]goja.Value, len(sites))
	for index, site := range sites {
		fields := t.vm.NewObject()
		ecma.Define(fields, "functionName", t.vm.ToValue(site.Function))
		ecma.Define(fields, "typeName", t.vm.ToValue(site.typeName))
		ecma.Define(fields, "methodName", t.vm.ToValue(site.methodName))
		ecma.Define(fields, "file", t.vm.ToValue(site.File))
		ecma.Define(fields, "line", t.vm.ToValue(site.Line))
		ecma.Define(fields, "column", t.vm.ToValue(site.Column))
		ecma.Define(fields, "isConstructor", t.vm.ToValue(site.isConstructor))
		ecma.Define(fields, "isAsync", t.vm.ToValue(site.isAsync))
		ecma.Define(fields, "text", t.vm.ToValue(site.String()))
		objects[index] = t.vm.Construct(class, fields)
	}
	return ecma.NewArray(t.vm.Runtime, objects)
}
