// Package private is the only package that accesses goja's unexported state. This file lists every field that it accesses.
//
// [Check] resolves the fields and verifies their behaviour. The other functions may be called only after it has returned nil.
//
// To add a field, declare it below, write a typed accessor, and add a case to self_check.go that exercises the accessor.
package private

import (
	"unsafe"

	"github.com/dop251/goja"
	"github.com/dop251/goja/unistring"
)

// SupportedVersions names the versions of goja on which the specs pass.
const SupportedVersions = "v0.0.0-20261203221755-2444fb574d84 to commit ac48303"

// The arguments of each declaration are: the feature that depends on the field, the struct, the field's name (alternatives
// are separated by "|"), its type, and its purpose. A struct must be the type of an earlier field, or be found by [resolveFields].
var (
	objectSelf = declare[objectImpl](required, "Object", "self", "goja.objectImpl",
		"the struct that implements an object, whose type identifies the object's internal slots")
	objectPrivateElements = declare[slotTable](required, "baseObject", "privateElements", "map[*goja.privateEnvType]*goja.privateElements",
		"storing Go data on an object, where JavaScript cannot see it")
	promiseHandled = declare[bool](required, "Promise", "handled", "bool",
		"observing a promise without handling its rejection")
	runtimeJobQueue = declare[[]func()](required, "Runtime", "jobQueue", "[]func()",
		"running promise jobs in Node's order, and keeping them across an interrupt")

	runtimeVM = declare[unsafe.Pointer](required, "Runtime", "vm", "*goja.vm",
		"reaching the interpreter's stacks")
	vmCallStack = declare[opaqueSlice](required, "vm", "callStack", "[]goja.context",
		"the call depth and the call frames; clearing popped frames")
	vmStack = declare[[]goja.Value](required, "vm", "stack", "goja.valueStack",
		"clearing popped operands")
	vmStackPointer = declare[int](required, "vm", "sp", "int",
		"the top of the operand stack")
	vmStackBase = declare[int](required, "vm", "sb", "int",
		"the callee and receiver of the running function, for stack traces and error messages")
	frameStackBase = declare[int](required, "context", "sb", "int",
		"the callee and receiver of a call frame, for stack traces")
	vmIteratorStack = declare[opaqueSlice](required, "vm", "iterStack", "[]goja.iterStackItem",
		"clearing the iterators that a suspended generator leaves behind")

	frameStash = declare[unsafe.Pointer](required, "context", "stash", "*goja.stash",
		"the scope of a call frame, which identifies the calling module instance")
	functionStash = declare[unsafe.Pointer](required, "baseJsFuncObject", "stash", "*goja.stash",
		"the scope of a function, which identifies the module instance that created it")
	stashOuter = declare[unsafe.Pointer](required, "stash", "outer", "*goja.stash",
		"inserting and finding a module instance's marker in a scope chain")

	nativeCall = declare[func(goja.FunctionCall) goja.Value](required, "nativeFuncObject", "f|callFn", "func(goja.FunctionCall) goja.Value",
		"overriding a built-in function without changing its identity")
	nativeConstruct = declare[Constructor](required, "nativeFuncObject", "construct|constructFn", "func([]goja.Value, *goja.Object) *goja.Object",
		"overriding a built-in constructor without changing its identity")

	objectTemplate = declare[unsafe.Pointer](required, "templatedObject", "tmpl", "*goja.objectTemplate",
		"replacing the template of the global object or of a built-in prototype")
	templateFactories = declare[map[unistring.String]Factory](required, "objectTemplate", "props", "map[unistring.String]goja.templatePropFactory",
		"creating globals and overrides on first use; reaching the intrinsics")
	templateNames = declare[[]unistring.String](required, "objectTemplate", "propNames", "[]unistring.String",
		"listing added properties among an object's keys")
	propertyValue = declare[goja.Value](required, "valueProperty", "value", "goja.Value",
		"reading and replacing the value of a property that a template creates")

	objectValues = declare[map[unistring.String]goja.Value](ownValues, "baseObject", "values", "map[unistring.String]goja.Value",
		"reading the name of each frame's function for an error, without a search for a getter")

	arrayValues = declare[[]goja.Value](arrayStorage, "arrayObject", "values", "[]goja.Value",
		"shift in constant time; unshift, splice, slice and concat as block copies")
	arrayDescriptorCount = declare[int](arrayStorage, "arrayObject", "propValueCount", "int",
		"excluding arrays that have accessor or read-only elements")

	mapIteratorCursor = declare[unsafe.Pointer](iteratorPreview, "mapIterObject", "iter", "*goja.orderedMapIter",
		"printing a Map iterator without advancing it")
	setIteratorCursor = declare[unsafe.Pointer](iteratorPreview, "setIterObject", "iter", "*goja.orderedMapIter",
		"printing a Set iterator without advancing it")
)

// If a field or the self-check of a feature fails, that feature is disabled. [Check] fails only for the feature named required.
var (
	required = &feature{name: "required"}
	// Without ownValues, creating an error is slower.
	ownValues = &feature{name: "own values"}
	// Without arrayStorage, goja's own array methods run.
	arrayStorage = &feature{name: "array storage"}
	// Without iteratorPreview, util.inspect does not list an iterator's items.
	iteratorPreview = &feature{name: "iterator preview"}
	// Without stringStorage, which needs no field, strings are copied by code unit.
	stringStorage = &feature{name: "string storage"}
	// Without stringViews, which needs no field, every substring of a text that is not ASCII is a copy.
	stringViews = &feature{name: "string views"}

	features = []*feature{required, ownValues, arrayStorage, iteratorPreview, stringStorage, stringViews}
)
