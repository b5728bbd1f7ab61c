package private

import (
	"iter"
	"runtime"
	"strings"
	"sync"

	"github.com/dop251/goja"
)

// Call is a call in progress. Callee is nil for top-level code, and Receiver is nil for an
// arrow function and for a derived constructor. Arguments is set only for the running Go function.
type Call struct {
	Callee    *goja.Object
	Receiver  goja.Value
	Arguments []goja.Value
}

// IsNativeFrame reports whether frame is that of a Go function.
func IsNativeFrame(frame *goja.StackFrame) bool { return frame.SrcName() == "<native>" }

// Calls yields the index and the call of each frame in stack, which CaptureCallStack has just returned.
// It ends before the frames of suspended async functions.
func Calls(runtime *goja.Runtime, stack []goja.StackFrame) iter.Seq2[int, Call] {
	return func(yield func(int, Call) bool) {
		vm := getVM(runtime)
		operands := (*vmStack.in(vm))[:*vmStackPointer.in(vm)]
		index := 0
		if base := *vmStackBase.in(vm); base > 0 || len(runtime.CaptureCallStack(1, nil)) > 0 {
			call := readCall(operands, base, IsNativeFrame(&stack[0]))
			if call.Callee != nil && IsNativeFrame(&stack[0]) {
				call.Arguments = operands[base:]
			}
			if !yield(0, call) {
				return
			}
			index++
		}
		for depth := CallDepth(runtime) - 1; depth >= 0 && index < len(stack); depth-- {
			frame := getFrame(runtime, depth)
			base := *frameStackBase.in(frame)
			// A frame without a base is a marker, unless it is that of the outermost script.
			if base <= 0 && (depth != 1 || *frameStash.in(frame) == nil) {
				continue
			}
			if !yield(index, readCall(operands, base, IsNativeFrame(&stack[index]))) {
				return
			}
			index++
		}
	}
}

// readCall reads the operands around a frame's base. The callee is below it, and the
// receiver is at the base for a JavaScript function and below the callee for a Go function.
func readCall(operands []goja.Value, base int, isNative bool) Call {
	receiverIndex := base
	if isNative {
		receiverIndex = base - 2
	}
	if base < 1 || base > len(operands) || receiverIndex < 0 || receiverIndex >= len(operands) {
		return Call{}
	}
	callee, ok := operands[base-1].(*goja.Object)
	if !ok {
		return Call{}
	}
	return Call{Callee: callee, Receiver: operands[receiverIndex]}
}

// Operand returns the value at depth below the top of the operand stack, or nil. Depth -1 is the value that was popped last.
func Operand(runtime *goja.Runtime, depth int) goja.Value {
	vm := getVM(runtime)
	operands := *vmStack.in(vm)
	if index := *vmStackPointer.in(vm) - 1 - depth; index >= 0 && index < len(operands) {
		return operands[index]
	}
	return nil
}

// Instruction is the bytecode instruction that the calling goroutine is executing.
type Instruction struct {
	// Name is the name of its type in goja without a leading underscore, such as "setPropStrict". It is empty if there is none.
	Name string
	// Functions has the unqualified names of the Go functions that it has called and that have not returned.
	Functions []string
}

// goCallers are the innermost program counters of a goroutine.
type goCallers [20]uintptr

// instructions caches the Instruction of each goCallers.
var instructions sync.Map

// FindInstruction reads the running instruction from the Go call stack.
func FindInstruction() Instruction {
	var callers goCallers
	count := runtime.Callers(2, callers[:])
	instruction, ok := instructions.Load(callers)
	if !ok {
		instruction = resolveInstruction(callers, count)
		instructions.Store(callers, instruction)
	}
	return instruction.(Instruction)
}

func resolveInstruction(callers goCallers, count int) Instruction {
	var instruction Instruction
	frames := runtime.CallersFrames(callers[:count])
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if receiver, ok := strings.CutSuffix(frame.Function, ".exec"); ok && strings.HasPrefix(receiver, "github.com/dop251/goja.") {
			instruction.Name = strings.Trim(receiver[strings.LastIndexByte(receiver, '.')+1:], "(*_)")
			break
		}
		instruction.Functions = append(instruction.Functions, frame.Function[strings.LastIndexByte(frame.Function, '.')+1:])
	}
	return instruction
}
