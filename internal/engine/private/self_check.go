package private

import (
	"fmt"
	"slices"

	"github.com/dop251/goja"
)

// sampleSource evaluates to the objects from which the types of goja's structs are read, and on which the self-checks run.
// Each object in classes has a struct type that no object of another class has.
const sampleSource = `({
	classes: {
		ArrayBuffer: new ArrayBuffer(0), DataView: new DataView(new ArrayBuffer(0)), TypedArray: new Uint8Array(0),
		Map: new Map(), MapIterator: new Map([[1, 2]]).keys(), WeakMap: new WeakMap(),
		Set: new Set(), SetIterator: new Set([3]).entries(), WeakSet: new WeakSet(),
		Boxed: Object(true), String: Object(""), Generator: (function* () {})(), Promise: new Promise(() => {}), Proxy: new Proxy({}, {}),
	},
	others: {
		array: [1, 2, 3], object: {}, native: WeakSet, templated: Math,
		createClosure: (variable) => () => variable,
		callInLoop(callback) { for (const item of [1]) callback(item, "last") },
		construct(Class) { new Class() },
		drain: (iterator) => [...iterator],
		addReaction: (promise) => promise.then(() => {}),
		useNative: () => WeakSet() + new WeakSet().length,
		describeMath: () => [Math.abs, Math.added, Math.sin, Object.getOwnPropertyNames(Math).pop(), Object.keys(Math).length].join(),
	},
	strings: ["ascii", "\u00e9\ud800", "a".repeat(600) + "\u00e9".repeat(600)],
})`

// selfCheck verifies that the fields of a feature still have the meaning that the accessors assume. It panics if they do not.
type selfCheck struct {
	feature *feature
	name    string
	run     func(samples)
}

var selfChecks = []selfCheck{
	{required, "class names", checkClassNames},
	{required, "slots", checkSlots},
	{required, "promises", checkPromises},
	{required, "stacks", checkStacks},
	{required, "calls", checkCalls},
	{required, "scopes", checkScopes},
	{required, "native functions", checkNativeFunctions},
	{required, "templates", checkTemplates},
	{ownValues, "own values", checkOwnValues},
	{arrayStorage, "arrays", checkArrays},
	{iteratorPreview, "iterators", checkIterators},
	{stringStorage, "strings", checkStrings},
	{stringViews, "shared substrings", checkStringViews},
}

// samples is the value of sampleSource in a runtime that is used for nothing else.
type samples struct {
	runtime                  *goja.Runtime
	classes, others, strings *goja.Object
}

func createSamples() samples {
	runtime := goja.New()
	value, err := runtime.RunString(sampleSource)
	expectNoError(err)
	root := value.(*goja.Object)
	return samples{runtime, getObject(root, "classes"), getObject(root, "others"), getObject(root, "strings")}
}

func getObject(holder *goja.Object, name string) *goja.Object { return holder.Get(name).(*goja.Object) }

// callMethod calls the function that holder has under name.
func callMethod(holder *goja.Object, name string, arguments ...goja.Value) goja.Value {
	function, _ := goja.AssertFunction(holder.Get(name))
	result, err := function(holder, arguments...)
	expectNoError(err)
	return result
}

// runInCallback runs fn as a Go function that JavaScript calls from inside a for-of loop.
func (s samples) runInCallback(fn func()) {
	callMethod(s.others, "callInLoop", s.runtime.ToValue(func(goja.FunctionCall) goja.Value {
		fn()
		return goja.Undefined()
	}))
}

func expectNoError(err error) {
	if err != nil {
		panic(err)
	}
}

func expectEqual[T comparable](subject string, actual, expected T) {
	if actual != expected {
		panic(fmt.Sprintf("%s is %v, expected %v", subject, actual, expected))
	}
}

func checkClassNames(s samples) {
	for _, name := range s.classes.Keys() {
		expectEqual("the class name", ClassName(getObject(s.classes, name)), name)
	}
	expectEqual("the class name", ClassName(s.runtime.NewObject()), "Object")
}

func checkSlots(s samples) {
	var slot Slot[int]
	for _, object := range []*goja.Object{s.runtime.NewObject(), getObject(s.classes, "Proxy"), getObject(s.others, "construct")} {
		data := new(int)
		slot.Set(object, data)
		// Adding a property may change the object's representation.
		expectNoError(object.Set("0", true))
		expectEqual("the slot's data", slot.Get(object), data)
		expectEqual("the number of symbol keys", len(object.Symbols()), 0)
	}
}

func checkPromises(s samples) {
	promise, resolve, _ := s.runtime.NewPromise()
	queue := JobQueue(s.runtime)
	jobCount := 0
	s.runInCallback(func() {
		expectEqual("the handled flag of a new promise", *PromiseHandled(promise), false)
		callMethod(s.others, "addReaction", s.runtime.ToValue(promise))
		expectEqual("the handled flag after then()", *PromiseHandled(promise), true)
		expectNoError(resolve(nil))
		expectEqual("the length of the job queue", len(*queue), 1)
		(*queue)[0] = func() { jobCount++ }
	})
	expectEqual("the number of jobs that ran", jobCount, 1)
}

func checkStacks(s samples) {
	vm := getVM(s.runtime)
	expectEqual("the call depth of an idle runtime", CallDepth(s.runtime), 0)
	s.runInCallback(func() {
		expectEqual("the call depth in a callback", CallDepth(s.runtime), 2)
		expectEqual("the number of open iterators", len(*vmIteratorStack.in(vm)), 1)
		NewScopes(s.runtime).ReleasePoppedFrames()
		expectEqual("the top operand", (*vmStack.in(vm))[*vmStackPointer.in(vm)-1].String(), "last")
	})
}

func checkCalls(s samples) {
	s.runInCallback(func() {
		var calls []Call
		for _, call := range Calls(s.runtime, s.runtime.CaptureCallStack(0, nil)) {
			calls = append(calls, call)
		}
		expectEqual("the number of calls", len(calls), 2)
		expectEqual("the number of arguments", len(calls[0].Arguments), 2)
		expectEqual("the callee", calls[1].Callee, getObject(s.others, "callInLoop"))
		expectEqual("the receiver", calls[1].Receiver, goja.Value(s.others))
		expectEqual("the top operand", Operand(s.runtime, 0).String(), "last")
		expectEqual("the instruction", FindInstruction().Name, "call")
	})
}

func checkScopes(s samples) {
	scopes := NewScopes(s.runtime)
	for _, name := range []string{"createClosure", "callInLoop", "construct"} {
		scopes.SetOwner(s.others.Get(name), name)
	}
	expectEqual("the owner of a closure", scopes.FunctionOwner(callMethod(s.others, "createClosure")), "createClosure")
	expectEqual("the owner of a global function", scopes.FunctionOwner(s.others.Get("addReaction")), nil)
	var owners []any
	class := s.runtime.ToValue(func(goja.ConstructorCall) *goja.Object {
		owners = slices.Compact(slices.Collect(scopes.FrameOwners()))
		return nil
	})
	s.runInCallback(func() {
		expectEqual("the owner of the call site", scopes.CallSiteOwner(), "callInLoop")
		callMethod(s.others, "construct", class)
	})
	expectEqual("the list of frame owners", fmt.Sprint(owners), "[construct callInLoop]")
}

func checkNativeFunctions(s samples) {
	call, construct := NativeFunction(s.others.Get("native"))
	*call = func(goja.FunctionCall) goja.Value { return s.runtime.ToValue(1) }
	*construct = func([]goja.Value, *goja.Object) *goja.Object { return s.runtime.NewArray(0, 0) }
	expectEqual("the result of the overrides", callMethod(s.others, "useNative").ToInteger(), 3)
}

func checkTemplates(s samples) {
	math := Intrinsic(s.runtime, "Math")
	expectEqual("the intrinsic Math", math, getObject(s.others, "templated"))
	getter := s.runtime.ToValue(func(goja.FunctionCall) goja.Value { return s.runtime.ToValue("accessor") }).(*goja.Object)
	// Enumerating the keys creates every property, so the template is reduced to those that are checked.
	changes := map[string]func(Factory) Factory{}
	for name := range *templateFactories.in(*objectTemplate.of(math)) {
		changes[string(name)] = func(Factory) Factory { return nil }
	}
	changes["abs"] = func(Factory) Factory {
		return func(runtime *goja.Runtime) goja.Value { return NewDataProperty(runtime.ToValue("data")) }
	}
	changes["added"] = func(Factory) Factory {
		return func(runtime *goja.Runtime) goja.Value { return NewAccessorProperty(runtime, getter, getter) }
	}
	DeriveTemplate(math, changes).Apply(math)
	expectEqual("the description of the patched object", callMethod(s.others, "describeMath").String(), "data,accessor,,added,0")
}

func checkOwnValues(s samples) {
	function := getObject(s.others, "drain")
	expectNoError(function.DefineDataProperty("name", s.runtime.ToValue("renamed"), goja.FLAG_FALSE, goja.FLAG_TRUE, goja.FLAG_FALSE))
	if name := FindOwnValue(function, "name"); name != nil {
		expectEqual("the function's name", name.String(), "renamed")
	}
	expectNoError(function.DefineAccessorProperty("name", function, nil, goja.FLAG_TRUE, goja.FLAG_FALSE))
	expectEqual("the value of an accessor", FindOwnValue(function, "name"), nil)
	expectNoError(function.Delete("name"))
	expectEqual("the value of a deleted property", FindOwnValue(function, "name"), nil)
}

func checkArrays(s samples) {
	array := getObject(s.others, "array")
	storage := ArrayStorage(array)
	expectNoError(array.Delete("0"))
	*storage = (*storage)[1:]
	expectNoError(array.Set("length", 2))
	expectNoError(array.Set("2", 4))
	expectEqual("the array after its first element is removed", fmt.Sprint(array.Export(), *storage), "[2 3 4] [2 3 4]")
	expectNoError(array.DefineDataProperty("1", nil, goja.FLAG_FALSE, goja.FLAG_NOT_SET, goja.FLAG_NOT_SET))
	expectEqual("the storage of an array with a read-only element", ArrayStorage(array), nil)
}

func checkIterators(s samples) {
	for name, expected := range map[string]string{"MapIterator": "[1] false", "SetIterator": "[3,3] true"} {
		iterator := getObject(s.classes, name)
		drain := func() (values []goja.Value) {
			expectNoError(s.runtime.ExportTo(callMethod(s.others, "drain", iterator), &values))
			return values
		}
		values, entries, _ := PeekIterator(iterator, drain)
		expectEqual("the preview", fmt.Sprint(values, entries), expected)
		expectEqual("the number of remaining values", len(drain()), 1)
	}
}

func checkStrings(s samples) {
	texts := []goja.Value{s.runtime.ToValue("a Go string that is long enough to be converted lazily: \u00e9")}
	for _, index := range s.strings.Keys() {
		texts = append(texts, s.strings.Get(index))
	}
	for _, value := range texts {
		text := value.(goja.String)
		contents := ReadString(text)
		units := contents.Units
		for _, character := range []byte(contents.ASCII) {
			units = append(units, uint16(character))
		}
		expectEqual("the string's length", len(units), text.Length())
		expectEqual("the last code unit", units[len(units)-1], text.CharAt(len(units)-1))
	}
}
