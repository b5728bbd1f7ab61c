package web

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/membrane"
)

// maxCloneDepth limits the nesting of a value, because cloning recurses on the Go stack.
const maxCloneDepth = 10_000

func loadClone(h *builtins.Host) goja.Value {
	exports := h.NewObject()
	h.DefineMethod(exports, "structuredClone", 1, func(call goja.FunctionCall) goja.Value {
		if len(call.Arguments) == 0 {
			panic(errs.MissingArgument(h.VM, "value"))
		}
		value := call.Argument(0)
		transfer := ecma.Get(call.Argument(1), "transfer")
		c := &cloner{Host: h, copies: map[*goja.Object]goja.Value{}}
		var transferred []goja.ArrayBuffer
		if !goja.IsUndefined(transfer) {
			transferred = c.transferObjects(h.CollectIterable(transfer))
		}
		result := c.clone(value)
		for _, buffer := range transferred {
			buffer.Detach()
		}
		return result
	})
	return exports
}

// cloner implements https://html.spec.whatwg.org/#structuredserializeinternal and its inverse in one pass.
type cloner struct {
	*builtins.Host
	copies map[*goja.Object]goja.Value
	depth  int
}

// transferObjects records the replacement of each object in list, and returns the buffers to detach after cloning succeeds.
func (c *cloner) transferObjects(list []goja.Value) (transferred []goja.ArrayBuffer) {
	for _, item := range list {
		object, _ := item.(*goja.Object)
		switch {
		case c.copies[object] != nil:
			panic(c.newDataCloneError("Transfer list contains duplicate ArrayBuffer"))
		case ecma.KindOf(item) == ecma.KindArrayBuffer:
			buffer := c.getAttachedBuffer(object)
			transferred = append(transferred, buffer)
			c.copies[object] = c.ToValue(c.NewArrayBuffer(buffer.Bytes()))
		default:
			c.copies[object] = c.callPlatformMethod(object, "kTransfer")
			if c.copies[object] == nil {
				panic(c.newDataCloneError("Found invalid object in transferList."))
			}
		}
	}
	return transferred
}

func (c *cloner) clone(value goja.Value) goja.Value {
	object, ok := value.(*goja.Object)
	if !ok {
		if _, ok := value.(*goja.Symbol); ok {
			panic(c.newUncloneableError(value))
		}
		return value
	}
	if existing, ok := c.copies[object]; ok {
		return existing
	}
	c.depth++
	if c.depth > maxCloneDepth {
		panic(c.NewStackOverflowError())
	}
	contents := membrane.UnwrapForInspection(object)
	result, fill := c.newEmptyCopy(contents)
	c.copies[object] = result
	if fill != nil {
		fill(contents, result)
	}
	c.depth--
	return result
}

// newEmptyCopy creates the copy of object without its contents, which may refer back to it. fill, if not nil, copies the contents.
func (c *cloner) newEmptyCopy(object *goja.Object) (result *goja.Object, fill func(from, to *goja.Object)) {
	kind := ecma.KindOf(object)
	if kind == ecma.KindObject || kind == ecma.KindError {
		if result := c.callPlatformMethod(object, "kClone"); result != nil {
			return result.(*goja.Object), nil
		}
	}
	switch kind {
	case ecma.KindObject:
		return c.NewObject(), c.copyProperties
	case ecma.KindArray:
		return c.NewArray(), c.copyElements
	case ecma.KindDate:
		return c.Construct(c.Intrinsic("Date"), object), nil
	case ecma.KindRegExp:
		return c.Construct(c.Intrinsic("RegExp"), object), nil
	case ecma.KindBoxed:
		_, primitive := c.Unbox(object)
		return c.clone(primitive).ToObject(c.Runtime), nil
	case ecma.KindMap:
		return c.Construct(c.Intrinsic("Map")), c.copyEntries
	case ecma.KindSet:
		return c.Construct(c.Intrinsic("Set")), c.copyEntries
	case ecma.KindArrayBuffer:
		return c.ToValue(c.NewArrayBuffer(slices.Clone(c.getAttachedBuffer(object).Bytes()))).(*goja.Object), nil
	case ecma.KindTypedArray:
		return c.cloneView(object, c.TypedArrayName(object), "length"), nil
	case ecma.KindDataView:
		return c.cloneView(object, "DataView", "byteLength"), nil
	case ecma.KindError:
		return c.Construct(c.getErrorClass(object)), c.copyError
	default:
		panic(c.newUncloneableError(object))
	}
}

// callPlatformMethod calls the method of object whose symbol internal/webidl exports as key. It returns nil if there is no such
// method.
func (c *cloner) callPlatformMethod(object *goja.Object, key string) goja.Value {
	webidl := c.GetLoaded("internal/webidl")
	if webidl == nil || object == nil {
		return nil
	}
	if method := object.GetSymbol(ecma.Get(webidl, key).(*goja.Symbol)); method != nil {
		return c.Call(method, object)
	}
	return nil
}

func (c *cloner) copyProperties(from, to *goja.Object) {
	for _, key := range from.Keys() {
		if value := from.Get(key); value != nil {
			ecma.Define(to, key, c.clone(value))
		}
	}
}

func (c *cloner) copyElements(from, to *goja.Object) {
	length := from.Get("length")
	c.copyProperties(from, to)
	ecma.Must(to.Set("length", length))
}

func (c *cloner) copyEntries(from, to *goja.Object) {
	keys, values := c.ListEntries(from)
	c.AddEntries(to, keys, values, c.clone)
}

func (c *cloner) cloneView(object *goja.Object, class, size string) *goja.Object {
	return c.Construct(c.Get(class), c.clone(object.Get("buffer")), object.Get("byteOffset"), object.Get(size))
}

func (c *cloner) getErrorClass(object *goja.Object) goja.Value {
	switch name := ecma.Get(object, "name").String(); name {
	case "EvalError", "RangeError", "ReferenceError", "SyntaxError", "TypeError", "URIError":
		return c.Get(name)
	default:
		return c.Intrinsic("Error")
	}
}

func (c *cloner) copyError(from, to *goja.Object) {
	ecma.DefineHidden(to, "stack", c.ToValue(c.Stacks.ReadStack(from)))
	own := from.GetOwnPropertyNames()
	if slices.Contains(own, "message") {
		ecma.DefineHidden(to, "message", from.Get("message").ToString())
	}
	if slices.Contains(own, "cause") {
		ecma.DefineHidden(to, "cause", c.clone(from.Get("cause")))
	}
}

func (c *cloner) getAttachedBuffer(object *goja.Object) goja.ArrayBuffer {
	buffer := object.Export().(goja.ArrayBuffer)
	if buffer.Detached() {
		panic(c.newDataCloneError("An ArrayBuffer is detached and could not be cloned."))
	}
	return buffer
}

func (c *cloner) newUncloneableError(value goja.Value) goja.Value {
	description := "#<Object>"
	if kind := ecma.KindOf(value); kind == ecma.KindPrimitive || kind == ecma.KindFunction {
		description = c.Describe(value)
	} else if name := ecma.Get(ecma.Get(value, "constructor"), "name"); kind != ecma.KindProxy && name.ToBoolean() {
		description = "#<" + name.String() + ">"
	}
	return c.newDataCloneError(description + " could not be cloned.")
}

func (c *cloner) newDataCloneError(message string) goja.Value {
	return errs.NewDOMException(c.Host, "DataCloneError", message)
}
