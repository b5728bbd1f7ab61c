package private

import (
	"reflect"
	"unsafe"

	"github.com/dop251/goja"
)

// The number of try frames is not accessible, so it is estimated from the number of call frames.
const (
	tryFramesPerCall = 4
	extraTryFrames   = 64
)

// ReleasePoppedFrames erases the entries that goja has popped from its stacks, which would keep the scopes and values of finished code alive.
func (s *Scopes) ReleasePoppedFrames() {
	vm := getVM(s.runtime)
	// The capacity is at least the greatest depth since the previous call, which truncated it.
	tryFrameCount := tryFramesPerCall*cap(*vmCallStack.in(vm)) + extraTryFrames
	if CallDepth(s.runtime) == 0 {
		pushTryFrames(s.runtime, tryFrameCount)
	} else {
		s.runInGlobalScope(func() { pushTryFrames(s.runtime, tryFrameCount) })
	}
	operands := *vmStack.in(vm)
	clear(operands[min(*vmStackPointer.in(vm), cap(operands)):cap(operands)])
	for _, stack := range []*field[opaqueSlice]{vmCallStack, vmIteratorStack} {
		entries := reflect.NewAt(stack.fieldType, unsafe.Pointer(stack.in(vm))).Elem()
		entries.Slice(entries.Len(), entries.Cap()).Clear()
		entries.SetCap(entries.Len())
	}
}

// pushTryFrames overwrites count popped try frames with frames that refer only to the running scope.
func pushTryFrames(runtime *goja.Runtime, count int) {
	if count > 0 {
		// Nothing inside throws.
		_ = runtime.Try(func() { pushTryFrames(runtime, count-1) })
	}
}
