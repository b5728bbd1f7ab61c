// Package errs creates Node's errors and validates arguments. Embedded JavaScript uses it as require('internal/errors'), which errors.d.ts
// declares.
//
// The constructors return an error object, which the caller throws with panic. The Validate functions throw directly. A constructor
// for one of Node's codes is named after it, such as [InvalidArgType] for ERR_INVALID_ARG_TYPE.
package errs

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

var codedToString = engine.NewEmbeddedScript("cloche:node/errors/toString", "(function toString() { return `${this.name} [${this.code}]: ${this.message}`; })")

// NewCoded creates an error of an intrinsic class with a code property. As in Node, an ERR_ code also appears in the stack and in the
// result of toString.
func NewCoded(vm *engine.VM, class, code, format string, arguments ...any) *goja.Object {
	object := vm.NewError(class, code, format, arguments...)
	if strings.HasPrefix(code, "ERR_") {
		// The first line of the stack is computed from name on the first read, and then cached.
		ecma.DefineHidden(object, "name", vm.ToValue(class+" ["+code+"]"))
		vm.Stacks.ReadStack(object)
		ecma.Must(object.Delete("name"))
		ecma.DefineHidden(object, "toString", codedToString.Load(vm))
	}
	return object
}

// formatArgumentName returns the start of Node's message for the parameter called name.
func formatArgumentName(name string) string {
	switch {
	case strings.HasSuffix(name, " argument"):
		return "The " + name
	case strings.Contains(name, "."):
		return `The "` + name + `" property`
	default:
		return `The "` + name + `" argument`
	}
}

// InvalidArgType creates ERR_INVALID_ARG_TYPE. expected completes "must be", as in "of type string or an instance of Buffer".
func InvalidArgType(vm *engine.VM, name, expected string, actual goja.Value) *goja.Object {
	return NewCoded(vm, "TypeError", "ERR_INVALID_ARG_TYPE", "%s must be %s. Received %s", formatArgumentName(name), expected, describeReceived(vm, actual))
}

// InvalidArgValue creates ERR_INVALID_ARG_VALUE. An empty reason means "is invalid".
func InvalidArgValue(vm *engine.VM, name string, actual goja.Value, reason string) *goja.Object {
	kind := "argument"
	if strings.Contains(name, ".") {
		kind = "property"
	}
	return NewCoded(vm, "TypeError", "ERR_INVALID_ARG_VALUE", "The %s '%s' %s. Received %s",
		kind, name, cmp.Or(reason, "is invalid"), truncateString(inspect.FormatValue(vm, actual), 128, 128))
}

// OutOfRange creates ERR_OUT_OF_RANGE. bounds completes "It must be".
func OutOfRange(vm *engine.VM, name, bounds string, actual goja.Value) *goja.Object {
	options := inspect.DefaultOptions(vm)
	options.NumericSeparator = goja.IsBigInt(actual) && len(actual.String()) > 9 || goja.IsNumber(actual) && math.Abs(actual.ToFloat()) > 1<<32
	return NewCoded(vm, "RangeError", "ERR_OUT_OF_RANGE", `The value of "%s" is out of range. It must be %s. Received %s`,
		name, bounds, options.Inspect(vm, actual))
}

// Unsupported creates ERR_NOT_SUPPORTED, for a Node feature that cloche does not implement, such as "fs.statfs".
func Unsupported(vm *engine.VM, feature string) *goja.Object {
	return NewCoded(vm, "Error", "ERR_NOT_SUPPORTED", "%s is not supported by cloche", feature)
}

// NewUnsupportedFunction returns a function that throws [Unsupported] when it is called or constructed.
func NewUnsupportedFunction(vm *engine.VM, feature string) *goja.Object {
	function := vm.ToValue(func(goja.ConstructorCall) *goja.Object { panic(Unsupported(vm, feature)) }).(*goja.Object)
	vm.SetFunctionName(function, feature[strings.LastIndexByte(feature, '.')+1:])
	return function
}

var abortErrorClass = engine.NewEmbeddedScript("cloche:node/errors", "(class AbortError extends Error {})")

// NewAbortError creates Node's AbortError. cause is the signal's reason, and may be nil.
func NewAbortError(vm *engine.VM, cause goja.Value) *goja.Object {
	object := vm.Construct(abortErrorClass.Load(vm), vm.ToValue("The operation was aborted"))
	ecma.Define(object, "code", vm.ToValue("ABORT_ERR"))
	ecma.Define(object, "name", vm.ToValue("AbortError"))
	if cause != nil && !goja.IsUndefined(cause) {
		ecma.DefineHidden(object, "cause", cause)
	}
	return object
}

// NewDOMException creates a DOMException with a name such as "DataCloneError".
func NewDOMException(h *builtins.Host, name, message string) *goja.Object {
	return h.Construct(ecma.Get(h.Require("internal/domexception"), "DOMException"), h.ToValue(message), h.ToValue(name))
}

// MissingArgument creates ERR_MISSING_ARGS.
func MissingArgument(vm *engine.VM, name string) *goja.Object {
	return NewCoded(vm, "TypeError", "ERR_MISSING_ARGS", `The "%s" argument must be specified`, name)
}

// describeReceived describes a value of the wrong type, as in "type number (1)".
func describeReceived(vm *engine.VM, value goja.Value) string {
	kind := ecma.TypeOf(value)
	switch {
	case ecma.IsNullish(value):
		return inspect.FormatValue(vm, value)
	case kind == "function":
		return "function " + ecma.Get(value, "name").String()
	case kind == "object":
		if name := ecma.Get(ecma.Get(value, "constructor"), "name"); name.ToBoolean() {
			return "an instance of " + name.String()
		}
		options := inspect.DefaultOptions(vm)
		options.Depth = -1
		return options.Inspect(vm, value)
	case kind == "string":
		value = vm.ToValue(truncateString(value.String(), 28, 25))
	}
	return "type " + kind + " (" + inspect.FormatValue(vm, value) + ")"
}

// truncateString returns text if it has at most maxLength characters, and otherwise its first keptLength characters and an ellipsis.
func truncateString(text string, maxLength, keptLength int) string {
	if utf8.RuneCountInString(text) <= maxLength {
		return text
	}
	return fmt.Sprintf("%.*s...", keptLength, text)
}
