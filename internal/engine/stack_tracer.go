package engine

import (
	"strconv"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// StackTracer records the call stack of each error when it is created, and formats it as V8 does when it is read.
type StackTracer struct {
	vm *VM
	// frameBuffer is reused by each capture, and is empty between them.
	frameBuffer []goja.StackFrame
	// isPreparing is set while Error.prepareStackTrace runs.
	isPreparing bool
}

const defaultStackTraceLimit = 10

// install adds V8's Error.captureStackTrace and Error.stackTraceLimit, and overrides the error constructors.
func (t *StackTracer) install() {
	class := t.vm.Intrinsic("Error")
	ecma.DefineHidden(class, "captureStackTrace", t.vm.NewFunction("captureStackTrace", 2, t.captureStackTrace))
	ecma.Define(class, "stackTraceLimit", t.vm.ToValue(defaultStackTraceLimit))
	t.installErrorHooks()
}

// CurrentFrames returns the current call stack, innermost first.
func (t *StackTracer) CurrentFrames() []Frame {
	return t.vm.Sources.ResolveFrames(t.vm.CaptureCallStack(0, nil))
}

// ReadStack returns the stack property of value in V8's format, or "" if it has none.
// Go code must use it instead of reading the property, which may still be in goja's format.
func (t *StackTracer) ReadStack(value goja.Value) (stack string) {
	t.vm.Catch(func() {
		if text := ecma.Get(t.Normalize(value), "stack"); goja.IsString(text) {
			stack = text.String()
		}
	})
	return stack
}

var frameLinePattern = lazyregexp.New(`(?m)^\s+at (?:async )?(?:(.+?) \()?(.+?):(\d+):(\d+)\)?$`)

// ParseFrames returns the frames in the stack property of value, which JavaScript code may have changed.
func (t *StackTracer) ParseFrames(value goja.Value) []Frame {
	var frames []Frame
	for _, match := range frameLinePattern().FindAllStringSubmatch(t.ReadStack(value), -1) {
		line, _ := strconv.Atoi(match[3])
		column, _ := strconv.Atoi(match[4])
		frames = append(frames, Frame{Function: match[1], Position: Position{File: match[2], Line: line, Column: column}})
	}
	return frames
}

func (t *StackTracer) captureStackTrace(call goja.FunctionCall) goja.Value {
	target, ok := call.Argument(0).(*goja.Object)
	if !ok {
		panic(t.vm.NewTypeError("Invalid argument %s", t.vm.Describe(call.Argument(0))))
	}
	t.defineStack(target, t.captureFrames(func(stack []goja.StackFrame) int { return t.countFramesThrough(stack, call.Argument(1)) }))
	return goja.Undefined()
}

// countFramesThrough returns the number of frames up to and including the innermost call of function,
// or of all frames if there is none. It returns 0 for a value that cannot have a frame.
func (t *StackTracer) countFramesThrough(stack []goja.StackFrame, function goja.Value) int {
	if ecma.KindOf(function) != ecma.KindFunction || strings.HasPrefix(t.vm.safeReader.lookupName(function), "bound ") {
		return 0
	}
	object := function.(*goja.Object)
	// A class has no frame if its constructor is the default one.
	if count := t.countConstructorFrames(stack, object); count > 0 || strings.HasPrefix(t.vm.FunctionSource(object), "class") {
		return count
	}
	return len(stack)
}

// SetFrames defines the stack property of target from stack, which [goja.Runtime.CaptureCallStack] has returned.
func (t *StackTracer) SetFrames(target *goja.Object, stack []goja.StackFrame) {
	t.defineStack(target, newCapturedFrames(stack, t.getStackTraceLimit()))
}

// defineStack defines the stack property of target. Positions are computed only if it is read.
func (t *StackTracer) defineStack(target *goja.Object, frames []capturedFrame) {
	if prepare := t.getPrepareStackTrace(); prepare != nil {
		ecma.DefineHidden(target, "stack", t.formatStack(target, frames, prepare))
		return
	}
	t.vm.DefineLazy(target, "stack", false, func() goja.Value { return t.formatStack(target, frames, nil) })
}

func (t *StackTracer) getStackTraceLimit() int {
	const maxLimit = 1 << 20
	if limit := ecma.Get(t.vm.Intrinsic("Error"), "stackTraceLimit"); goja.IsNumber(limit) {
		return int(max(0, min(limit.ToInteger(), maxLimit)))
	}
	return 0
}

// getPrepareStackTrace returns Error.prepareStackTrace, or nil if that is not a function.
func (t *StackTracer) getPrepareStackTrace() goja.Value {
	if prepare := t.vm.Intrinsic("Error").Get("prepareStackTrace"); ecma.IsCallable(prepare) {
		return prepare
	}
	return nil
}

// gojaStackPattern matches the end of a stack property as goja writes it.
var gojaStackPattern = lazyregexp.New(`\n\tat [^\n]*(native\)?|\(\d+\)\)?)\n$`)

// Normalize converts the stack property of an Error from goja's format to V8's, unless JavaScript
// code has replaced it. It returns value, and does nothing else for a value that is not an Error.
func (t *StackTracer) Normalize(value goja.Value) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok || ecma.KindOf(object) != ecma.KindError {
		return value
	}
	stack := t.vm.GetOwnValue(object, "stack")
	if !goja.IsString(stack) {
		return value
	}
	text := stack.String()
	if !strings.HasSuffix(text, "\n") || !gojaStackPattern().MatchString(text[max(0, strings.LastIndex(text, "\n\tat ")):]) {
		return value
	}
	frames := creationFramesSlot.Get(object)
	if frames == nil {
		// Throwing an Error yields the frames that goja recorded when it created it.
		frames = new(newCapturedFrames(t.vm.Try(func() { panic(object) }).Stack(), t.getStackTraceLimit()))
	}
	// A frozen error keeps goja's text.
	_ = object.Set("stack", t.formatStack(object, *frames, t.getPrepareStackTrace()))
	return value
}

func (t *StackTracer) formatStack(target *goja.Object, frames []capturedFrame, prepare goja.Value) goja.Value {
	sites := t.resolveCallSites(frames)
	if prepare != nil && !t.isPreparing {
		t.isPreparing = true
		defer func() { t.isPreparing = false }()
		return t.vm.Call(prepare, t.vm.Intrinsic("Error"), target, t.newCallSiteArray(sites))
	}
	var text strings.Builder
	text.WriteString(formatErrorHeader(func(name string) goja.Value { return ecma.Get(target, name) }))
	for _, site := range sites {
		text.WriteString("\n    at " + site.String())
	}
	return t.vm.ToValue(text.String())
}

// formatErrorHeader is the original Error.prototype.toString, for an error whose properties getProperty reads.
func formatErrorHeader(getProperty func(name string) goja.Value) string {
	var parts []string
	for _, part := range [][2]string{{"name", "Error"}, {"message", ""}} {
		text := part[1]
		if value := getProperty(part[0]); !goja.IsUndefined(value) {
			text = value.String()
		}
		if text != "" {
			parts = append(parts, text)
		}
	}
	return strings.Join(parts, ": ")
}
