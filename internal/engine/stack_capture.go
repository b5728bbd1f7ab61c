package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/private"
)

// capturedFrame is a frame with the names that V8 derives from its function and receiver.
// It refers to neither, so an error keeps no object of its frames alive.
type capturedFrame struct {
	goja.StackFrame
	// functionName is empty for an anonymous function, and typeName if the receiver is nullish, global or unknown.
	functionName, typeName, methodName string
	isConstructor, isAsync             bool
	// isArrow means that goja has discarded the receiver.
	isArrow bool
}

// creationFramesSlot holds the frames of an error.
var creationFramesSlot ecma.Slot[[]capturedFrame]

// installErrorHooks overrides the error constructors in place. goja calls them for its own errors
// too, while the failed instruction's operands and the frames' receivers are still on its stack.
func (t *StackTracer) installErrorHooks() {
	for _, name := range [...]string{"Error", "TypeError", "RangeError", "ReferenceError", "SyntaxError", "URIError"} {
		class := t.vm.Intrinsic(name)
		call, construct := private.NativeFunction(class)
		original := *construct
		*construct = func(arguments []goja.Value, newTarget *goja.Object) *goja.Object {
			// The new operator passes nil for newTarget, and Go code passes the class.
			if newTarget != class {
				return t.recordFrames(original(arguments, newTarget), newTarget)
			}
			if len(arguments) == 1 && goja.IsString(arguments[0]) {
				arguments = []goja.Value{translateMessage(t.vm, arguments[0])}
			}
			return t.recordFrames(original(arguments, nil), nil)
		}
		*call = func(call goja.FunctionCall) goja.Value { return t.recordFrames(original(call.Arguments, nil), nil) }
	}
}

// recordFrames stores the current frames in created, and returns it. As in V8, they start below the constructor of newTarget.
func (t *StackTracer) recordFrames(created, newTarget *goja.Object) *goja.Object {
	frames := t.captureFrames(func(stack []goja.StackFrame) int { return t.countConstructorFrames(stack, newTarget) })
	creationFramesSlot.Set(created, &frames)
	return created
}

// countConstructorFrames returns the number of frames up to and including that of newTarget. goja has no frame
// for a default constructor, so if there is none it counts the innermost frames of newTarget's base classes.
func (t *StackTracer) countConstructorFrames(stack []goja.StackFrame, newTarget *goja.Object) int {
	if newTarget == nil || hasHandlerInChain(newTarget) {
		return 0
	}
	count := 0
	isInnermost := true
	for index, call := range private.Calls(t.vm.Runtime, stack) {
		switch {
		case call.Callee == newTarget:
			return index + 1
		case !isInnermost || private.IsNativeFrame(&stack[index]):
		case inheritsFrom(newTarget, call.Callee):
			count = index + 1
		default:
			isInnermost = false
		}
	}
	return count
}

func inheritsFrom(object, base *goja.Object) bool {
	for prototype := object.Prototype(); prototype != nil; prototype = prototype.Prototype() {
		if prototype == base {
			return true
		}
	}
	return false
}

// captureFrames returns at most Error.stackTraceLimit visible frames, after those that countSkipped counts.
func (t *StackTracer) captureFrames(countSkipped func(stack []goja.StackFrame) int) []capturedFrame {
	limit := t.getStackTraceLimit()
	if limit == 0 {
		return nil
	}
	// The margin is for frames that are skipped or hidden.
	const depthMargin, depthPerFrame = 64, 4
	stack := t.vm.CaptureCallStack(depthMargin+depthPerFrame*limit, t.frameBuffer)
	t.frameBuffer = stack[:0]
	defer clear(stack)

	skipped := countSkipped(stack)
	frames := make([]capturedFrame, 0, min(limit, len(stack)-skipped))
	next := 0
	for index, call := range private.Calls(t.vm.Runtime, stack) {
		next = index + 1
		if index < skipped {
			continue
		}
		if frame, ok := t.describeCall(&stack[index], call); ok {
			frames = append(frames, frame)
		}
		if len(frames) == limit {
			return frames
		}
	}
	for _, frame := range newCapturedFrames(stack[max(next, skipped):], limit-len(frames)) {
		frame.isAsync = true
		frames = append(frames, frame)
	}
	return frames
}

// newCapturedFrames converts at most limit visible frames whose calls are not in progress.
func newCapturedFrames(stack []goja.StackFrame, limit int) []capturedFrame {
	var frames []capturedFrame
	for index := 0; index < len(stack) && len(frames) < limit; index++ {
		if isVisibleFrame(&stack[index]) {
			frames = append(frames, newCapturedFrame(&stack[index]))
		}
	}
	return frames
}

// newCapturedFrame converts raw, with the name that the compiler gave its function.
func newCapturedFrame(raw *goja.StackFrame) capturedFrame {
	frame := capturedFrame{StackFrame: *raw}
	frame.functionName, frame.isConstructor = strings.CutPrefix(frame.FuncName(), constructorPrefix)
	if frame.functionName == anonymousName {
		frame.functionName = ""
	}
	return frame
}

// describeCall converts raw, which is the frame of call. It returns false if stack traces omit the frame.
func (t *StackTracer) describeCall(raw *goja.StackFrame, call private.Call) (capturedFrame, bool) {
	frame := newCapturedFrame(raw)
	if private.IsNativeFrame(raw) {
		isShown := t.describeBuiltinCall(&frame, call)
		return frame, isShown
	}
	if !isVisibleFrame(raw) {
		return frame, false
	}
	// The callee of a frame such as <static_initializer> is the class.
	isInitializer := strings.HasPrefix(frame.functionName, "<")
	if call.Callee != nil && !isInitializer {
		frame.functionName = cmp.Or(t.vm.safeReader.lookupName(call.Callee), frame.functionName)
	}
	frame.isArrow = call.Callee != nil && call.Receiver == nil && !frame.isConstructor
	if frame.isConstructor || ecma.IsNullish(call.Receiver) || call.Receiver == t.vm.GlobalObject() {
		return frame, true
	}
	receiver := call.Receiver.ToObject(t.vm.Runtime)
	typeName, constructor := t.vm.safeReader.lookupTypeName(receiver)
	if !isInitializer && constructor == call.Callee {
		frame.isConstructor = true
		return frame, true
	}
	frame.typeName = typeName
	if !isInitializer {
		frame.methodName = t.findMethodName(receiver, call.Callee, &frame)
	}
	return frame, true
}

// builtinsWithFrames are the standard classes and namespaces whose methods appear in stack traces.
var builtinsWithFrames = strings.Fields("Array BigInt Date JSON Map Number Object Promise Reflect RegExp Set String WeakMap WeakSet")

// describeBuiltinCall fills frame for a call of a Go function, and reports whether that is a method of one of builtinsWithFrames.
func (t *StackTracer) describeBuiltinCall(frame *capturedFrame, call private.Call) bool {
	if call.Callee == nil || ecma.IsNullish(call.Receiver) || frame.functionName == "apply" || frame.functionName == "construct" {
		return false
	}
	frame.typeName, _ = t.vm.safeReader.lookupTypeName(call.Receiver.ToObject(t.vm.Runtime))
	frame.methodName = frame.functionName
	if !slices.Contains(builtinsWithFrames, frame.typeName) {
		return false
	}
	class := t.vm.Intrinsic(frame.typeName)
	prototype, _ := t.vm.safeReader.lookupData(class, "prototype").(*goja.Object)
	if call.Receiver == class {
		return t.vm.safeReader.lookupData(class, frame.methodName) == call.Callee
	}
	return t.vm.safeReader.lookupData(prototype, frame.methodName) == call.Callee
}

// methodSearch is the result of a search for a function among the properties of a receiver with typeName.
type methodSearch struct{ typeName, methodName string }

// lastMethodSearchSlot holds a function's latest search, which takes time linear in the number of properties.
var lastMethodSearchSlot ecma.Slot[methodSearch]

// findMethodName returns the key under which receiver has callee, or "".
func (t *StackTracer) findMethodName(receiver, callee *goja.Object, frame *capturedFrame) string {
	if kind, key, ok := strings.Cut(frame.functionName, " "); ok && (kind == "get" || kind == "set") {
		return key
	}
	last := lastMethodSearchSlot.Get(callee)
	isSameType := last != nil && last.typeName == frame.typeName
	// The instances of a class have the same methods, and plain objects do not.
	if isSameType && frame.typeName != "Object" {
		return last.methodName
	}
	search := &methodSearch{typeName: frame.typeName}
	switch {
	case isSameType && last.methodName != "" && t.vm.safeReader.lookupData(receiver, last.methodName) == callee:
		return last.methodName
	case t.vm.safeReader.lookupData(receiver, frame.functionName) == callee:
		search.methodName = frame.functionName
	case isSameType && last.methodName == "":
		return ""
	default:
		search.methodName = t.findOnlyKey(receiver, callee)
	}
	lastMethodSearchSlot.Set(callee, search)
	return search.methodName
}

// findOnlyKey returns the enumerable key under which receiver has callee, or "" if there is none or more than one.
func (t *StackTracer) findOnlyKey(receiver, callee *goja.Object) string {
	if hasHandlerInChain(receiver) {
		return ""
	}
	found := ""
	for holder := receiver; holder != nil; holder = holder.Prototype() {
		// These have a key for each element.
		if kind := ecma.KindOf(holder); kind == ecma.KindArray || kind == ecma.KindTypedArray || kind == ecma.KindBoxed {
			continue
		}
		for _, key := range holder.Keys() {
			if key == found || t.vm.safeReader.lookupData(holder, key) != callee {
				continue
			}
			if found != "" {
				return ""
			}
			found = key
		}
	}
	return found
}
