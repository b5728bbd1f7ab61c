package inspect

import (
	"cmp"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

var initialOptions = Options{CustomInspect: true, Depth: 2, MaxArrayLength: 100, MaxStringLength: 10000, BreakLength: 80, Compact: 3}

// settings holds a VM's util.inspect function and its defaultOptions object. Each is nil until first use.
type settings struct {
	function, defaults *goja.Object
}

var settingsSlot = engine.NewRealmSlot[*settings]()

func getSettings(vm *engine.VM) *settings {
	return settingsSlot.GetOrCreate(vm, func() *settings { return &settings{} })
}

// DefaultOptions returns util.inspect.defaultOptions.
func DefaultOptions(vm *engine.VM) Options {
	if defaults := getSettings(vm).defaults; defaults != nil {
		options := initialOptions.With(defaults)
		options.userOptions = nil
		return options
	}
	return initialOptions
}

// With returns o overridden by the properties of a JavaScript options object. It returns o if value is not an object.
func (o Options) With(value goja.Value) Options {
	object, ok := value.(*goja.Object)
	if !ok {
		return o
	}
	for _, name := range object.Keys() {
		o.setOption(name, object.Get(name))
	}
	o.userOptions = object
	return o
}

func (o *Options) setOption(name string, value goja.Value) {
	switch name {
	case "showHidden":
		o.ShowHidden = value.ToBoolean()
	case "colors":
		o.Colors = value.ToBoolean()
	case "customInspect":
		o.CustomInspect = value.ToBoolean()
	case "showProxy":
		o.ShowProxy = value.ToBoolean()
	case "numericSeparator":
		o.NumericSeparator = value.ToBoolean()
	case "depth":
		o.Depth = readLimit(value)
	case "maxArrayLength":
		o.MaxArrayLength = readLimit(value)
	case "maxStringLength":
		o.MaxStringLength = readLimit(value)
	case "breakLength":
		o.BreakLength = readLimit(value)
	case "compact":
		o.Compact = 0
		o.CompactAll = value.Export() == true
		if goja.IsNumber(value) {
			o.Compact = readLimit(value)
		}
	case "sorted":
		o.Sorted = value.ToBoolean()
		o.comparator = toCallable(value)
	case "stylize":
		o.stylize = toCallable(value)
	case "getters":
		o.Getters = ""
		if goja.IsString(value) {
			o.Getters = value.String()
		} else if value.ToBoolean() {
			o.Getters = "all"
		}
	}
}

func toCallable(value goja.Value) goja.Value {
	if ecma.IsCallable(value) {
		return value
	}
	return nil
}

// readLimit converts a numeric option to an int, with Unlimited for null and undefined.
func readLimit(value goja.Value) int {
	if ecma.IsNullish(value) {
		return Unlimited
	}
	return int(max(-1, min(value.ToInteger(), Unlimited)))
}

// limitToValue returns limit minus used, or the unlimited value if limit is Unlimited.
func limitToValue(vm *engine.VM, limit, used int, unlimited goja.Value) goja.Value {
	if limit == Unlimited {
		return unlimited
	}
	return vm.ToValue(limit - used)
}

// toObject returns the options argument of a custom inspect function.
func (o Options) toObject(vm *engine.VM) *goja.Object {
	object := vm.NewObject()
	if o.userOptions != nil {
		vm.Invoke(vm.Intrinsic("Object"), "assign", object, o.userOptions)
	}
	p := printer{Options: o, vm: vm}
	vm.DefineMethod(object, "stylize", 2, func(call goja.FunctionCall) goja.Value {
		return vm.ToValue(p.applyStyle(call.Argument(0).String(), call.Argument(1).String()))
	})
	return o.copyTo(vm, object)
}

func (o Options) copyTo(vm *engine.VM, object *goja.Object) *goja.Object {
	set := func(name string, value any) { ecma.Define(object, name, vm.ToValue(value)) }
	set("showHidden", o.ShowHidden)
	set("depth", limitToValue(vm, o.Depth, 0, goja.Null()))
	set("colors", o.Colors)
	set("customInspect", o.CustomInspect)
	set("showProxy", o.ShowProxy)
	set("maxArrayLength", limitToValue(vm, o.MaxArrayLength, 0, goja.PositiveInf()))
	set("maxStringLength", limitToValue(vm, o.MaxStringLength, 0, goja.PositiveInf()))
	set("breakLength", limitToValue(vm, o.BreakLength, 0, goja.PositiveInf()))
	set("compact", o.Compact)
	if o.Compact == 0 {
		set("compact", o.CompactAll)
	}
	set("sorted", cmp.Or(o.comparator, vm.ToValue(o.Sorted)))
	set("getters", o.Getters == "all")
	if o.Getters == "get" || o.Getters == "set" {
		set("getters", o.Getters)
	}
	set("numericSeparator", o.NumericSeparator)
	return object
}

// GetFunction returns the VM's util.inspect, creating it on first use.
func GetFunction(vm *engine.VM) *goja.Object {
	s := getSettings(vm)
	if s.function != nil {
		return s.function
	}
	s.function = vm.NewFunction("inspect", 2, func(call goja.FunctionCall) goja.Value {
		options := DefaultOptions(vm)
		for i, name := range []string{"depth", "colors"} {
			if value := call.Argument(2 + i); !goja.IsUndefined(value) {
				options.setOption(name, value)
			}
		}
		if second := call.Argument(1); ecma.TypeOf(second) == "boolean" {
			options.ShowHidden = second.ToBoolean()
		}
		return vm.ToValue(options.With(call.Argument(1)).Inspect(vm, call.Argument(0)))
	})
	ecma.Define(s.function, "custom", CustomSymbol(vm))
	defaults := vm.ToValue(func(call goja.FunctionCall) goja.Value {
		if s.defaults == nil {
			s.defaults = initialOptions.copyTo(vm, vm.NewObject())
		}
		return vm.Invoke(vm.Intrinsic("Object"), "assign", s.defaults, call.Argument(0))
	})
	ecma.Must(s.function.DefineAccessorProperty("defaultOptions", defaults, defaults, goja.FLAG_FALSE, goja.FLAG_FALSE))
	vm.DefineLazy(s.function, "colors", true, func() goja.Value { return newColors(vm) })
	vm.DefineLazy(s.function, "styles", true, func() goja.Value { return newStyles(vm) })
	return s.function
}
