package private

import (
	"unsafe"

	"github.com/dop251/goja"
)

// JobQueue returns the queue of promise jobs of runtime.
func JobQueue(runtime *goja.Runtime) *[]func() {
	return runtimeJobQueue.in(unsafe.Pointer(runtime))
}

func getVM(runtime *goja.Runtime) unsafe.Pointer {
	return *runtimeVM.in(unsafe.Pointer(runtime))
}

// CallDepth returns the number of suspended call frames.
func CallDepth(runtime *goja.Runtime) int {
	return len(*vmCallStack.in(getVM(runtime)))
}

// getFrame returns a suspended call frame. Index 0 is the outermost, and index must be less than [CallDepth].
func getFrame(runtime *goja.Runtime, index int) unsafe.Pointer {
	first := unsafe.Pointer(unsafe.SliceData(*vmCallStack.in(getVM(runtime))))
	return unsafe.Add(first, uintptr(index)*frameStash.structType.Size())
}
