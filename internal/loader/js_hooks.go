package loader

import (
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// registerHooks is module.registerHooks, which adds JavaScript hooks to the same chain as Go hooks.
func (n *nodeModule) registerHooks(call goja.FunctionCall) goja.Value {
	vm := n.vm
	handle := vm.NewObject()
	readHook := func(name string) *jsHook {
		function := ecma.Get(call.Argument(0), name)
		ecma.Define(handle, name, function)
		if goja.IsUndefined(function) {
			return nil
		}
		if !ecma.IsCallable(function) {
			panic(vm.NewError("TypeError", "ERR_INVALID_ARG_TYPE", `The "hooks.%s" property must be of type function`, name))
		}
		return &jsHook{vm: vm, host: n.host, reader: n.hooks.reader, name: name, function: function}
	}
	resolveHook := readHook("resolve")
	loadHook := readHook("load")
	var hooks Hooks
	if resolveHook != nil {
		hooks.Resolve = resolveHook.resolveSpecifier
	}
	if loadHook != nil {
		hooks.Load = loadHook.loadURL
	}
	deregister := n.hooks.Register(hooks)
	deregisterFunction := vm.NewFunction("deregister", 0, func(goja.FunctionCall) goja.Value {
		deregister()
		return nil
	})
	ecma.DefineHidden(handle, "deregister", deregisterFunction)
	ecma.Must(handle.SetSymbol(vm.Intrinsic("Symbol").Get("dispose").(*goja.Symbol), deregisterFunction))
	return vm.Invoke(vm.Intrinsic("Object"), "freeze", handle)
}

// jsHook adapts a resolve or load hook that is written in JavaScript.
type jsHook struct {
	vm     *engine.VM
	host   *records.Host
	reader *sourceReader
	// name is "resolve" or "load".
	name     string
	function goja.Value
}

// callHook calls the hook with a specifier or URL, context, and a function that merges its second argument into context and calls next.
func (h *jsHook) callHook(specifier string, context *goja.Object, next func(specifier string) (*goja.Object, error)) (result goja.Value, err error) {
	vm := h.vm
	calledNext := false
	nextFunction := vm.NewFunction("next", 2, func(call goja.FunctionCall) goja.Value {
		calledNext = true
		vm.Invoke(vm.Intrinsic("Object"), "assign", context, call.Argument(1))
		result, err := next(call.Argument(0).String())
		if err != nil {
			panic(h.host.ToException(err))
		}
		return result
	})
	err = vm.Executor.CallUserCode(func() { result = vm.Call(h.function, nil, vm.ToValue(specifier), context, nextFunction) })
	if err != nil {
		return nil, err
	}
	if !calledNext && !ecma.Get(result, "shortCircuit").ToBoolean() {
		return nil, h.newResultError("true", "shortCircuit", result)
	}
	return result, nil
}

// newResultError returns Node's error for a result whose property is not what expected describes.
func (h *jsHook) newResultError(expected, property string, result goja.Value) error {
	return vmmodules.Errorf("TypeError", "ERR_INVALID_RETURN_PROPERTY_VALUE",
		`Expected %s to be returned for the "%s" from the "%s" hook but got %s.`, expected, property, h.name, h.vm.Describe(ecma.Get(result, property)))
}

func (h *jsHook) resolveSpecifier(specifier string, context ResolveContext, next ResolveFunc) (Resolved, error) {
	contextObject := h.newContextObject(context.Conditions, context.Attributes, context.Require)
	h.defineOptionalString(contextObject, "parentURL", context.ParentURL)
	result, err := h.callHook(specifier, contextObject, func(specifier string) (*goja.Object, error) {
		context.ParentURL = toOptionalString(contextObject.Get("parentURL"))
		context.Conditions, context.Attributes = h.readContextObject(contextObject)
		resolved, err := next(specifier, context)
		result := h.vm.NewObject()
		h.defineOptionalString(result, "url", resolved.URL)
		h.defineOptionalString(result, "format", toFormatHint(resolved.Format))
		return result, err
	})
	if err != nil {
		return Resolved{}, err
	}
	if url := ecma.Get(result, "url"); goja.IsString(url) && hasScheme(url.String()) {
		return Resolved{URL: url.String(), Format: Format(toOptionalString(ecma.Get(result, "format")))}, nil
	}
	return Resolved{}, h.newResultError("a URL string", "url", result)
}

// toFormatHint returns format as a hook sees it. Node has no name for [formatUnknown].
func toFormatHint(format Format) string {
	if format == formatUnknown {
		return ""
	}
	return string(format)
}

func (h *jsHook) loadURL(url string, context LoadContext, next LoadFunc) (Loaded, error) {
	contextObject := h.newContextObject(context.Conditions, context.Attributes, context.Require)
	h.defineOptionalString(contextObject, "format", toFormatHint(context.Format))
	var nextLoaded Loaded
	result, err := h.callHook(url, contextObject, func(url string) (result *goja.Object, err error) {
		context.Format = Format(toOptionalString(contextObject.Get("format")))
		context.Conditions, context.Attributes = h.readContextObject(contextObject)
		nextLoaded, err = next(url, context)
		result = h.vm.NewObject()
		h.defineOptionalString(result, "format", string(nextLoaded.Format))
		ecma.Define(result, "source", h.toSourceValue(nextLoaded))
		return result, err
	})
	if err != nil {
		return Loaded{}, err
	}
	format := Format(toOptionalString(ecma.Get(result, "format")))
	source := ecma.Get(result, "source")
	if data, ok := ecma.GetBytes(source); ok {
		return Loaded{Format: format, Source: string(data)}, nil
	}
	switch {
	case format == FormatBuiltin, format == FormatHost && nextLoaded.Format == FormatHost:
		nextLoaded.Format = format
		return nextLoaded, nil
	case goja.IsString(source):
		return Loaded{Format: format, Source: source.String()}, nil
	case ecma.IsNullish(source) && format == FormatCommonJS:
		context.Format = format
		return h.reader.loadURL(url, context)
	}
	return Loaded{}, h.newResultError("a string, an ArrayBuffer, or a TypedArray", "source", result)
}

func (h *jsHook) toSourceValue(loaded Loaded) goja.Value {
	switch loaded.Format {
	case FormatBuiltin, FormatHost:
		return goja.Null()
	case FormatBytes, FormatWasm:
		return h.vm.NewUint8Array([]byte(loaded.Source))
	}
	return h.vm.ToValue(loaded.Source)
}

// defineOptionalString defines the property name as text, or as undefined if text is empty.
func (h *jsHook) defineOptionalString(object *goja.Object, name, text string) {
	value := goja.Undefined()
	if text != "" {
		value = h.vm.ToValue(text)
	}
	ecma.Define(object, name, value)
}

func (h *jsHook) newContextObject(conditions []string, attributes map[string]string, require bool) *goja.Object {
	context := h.vm.NewObject()
	ecma.Define(context, "conditions", ecma.NewArray(h.vm.Runtime, conditions))
	if !require {
		object := h.vm.CreateObject(nil)
		for _, key := range slices.Sorted(maps.Keys(attributes)) {
			ecma.Define(object, key, h.vm.ToValue(attributes[key]))
		}
		ecma.Define(context, "importAttributes", object)
	}
	return context
}

func (h *jsHook) readContextObject(context *goja.Object) (conditions []string, attributes map[string]string) {
	for _, condition := range h.vm.CollectIterable(ecma.Get(context, "conditions")) {
		conditions = append(conditions, condition.String())
	}
	if object, ok := context.Get("importAttributes").(*goja.Object); ok {
		attributes = map[string]string{}
		for _, key := range object.Keys() {
			attributes[key] = ecma.Get(object, key).String()
		}
	}
	return conditions, attributes
}
