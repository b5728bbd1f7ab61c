package process

import (
	"cmp"
	"fmt"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

// EmitWarning emits a process warning. name defaults to "Warning", and code may be empty.
func EmitWarning(h *builtins.Host, name, code, message string) {
	scheduleWarning(h, newWarning(h, name, code, message))
}

func newWarning(h *builtins.Host, name, code, message string) *goja.Object {
	warning := h.NewError("Error", code, "%s", message)
	ecma.Define(warning, "name", h.ToValue(cmp.Or(name, "Warning")))
	return warning
}

// emitWarning implements process.emitWarning.
func emitWarning(h *builtins.Host, call goja.FunctionCall) goja.Value {
	warning := call.Argument(0)
	name := call.Argument(1)
	code := call.Argument(2)
	detail := goja.Undefined()
	if options, ok := name.(*goja.Object); ok {
		name = ecma.Get(options, "type")
		code = ecma.Get(options, "code")
		detail = ecma.Get(options, "detail")
	}
	readOptionalString := func(value goja.Value, parameter string) string {
		if goja.IsUndefined(value) || ecma.IsCallable(value) {
			return ""
		}
		return errs.ValidateString(h.VM, value, parameter)
	}
	if goja.IsString(warning) {
		created := newWarning(h, readOptionalString(name, "type"), readOptionalString(code, "code"), warning.String())
		warning = created
		if goja.IsString(detail) {
			ecma.Define(created, "detail", detail)
		}
	} else if !h.IsError(warning) {
		panic(errs.InvalidArgType(h.VM, "warning", "of type string or an instance of Error", warning))
	}
	scheduleWarning(h, warning)
	return nil
}

// scheduleWarning prints warning and emits the 'warning' event on the next tick, subject to noDeprecation, throwDeprecation and
// NODE_NO_WARNINGS.
func scheduleWarning(h *builtins.Host, warning goja.Value) {
	s := getState(h)
	isDeprecation := s.object != nil && ecma.Get(warning, "name").String() == "DeprecationWarning"
	if isDeprecation && ecma.Get(s.object, "noDeprecation").ToBoolean() {
		return
	}
	h.Loop.NextTick(func() {
		if isDeprecation && ecma.Get(s.object, "throwDeprecation").ToBoolean() {
			panic(warning)
		}
		text := fmt.Sprintf("(node:%d) ", PID(h))
		if code := ecma.Get(warning, "code"); code.ToBoolean() {
			text += "[" + code.String() + "] "
		}
		text += warning.String() + "\n"
		if detail := ecma.Get(warning, "detail"); goja.IsString(detail) {
			text += detail.String() + "\n"
		}
		if noWarnings, _ := LookupEnv(h, "NODE_NO_WARNINGS"); noWarnings != "1" {
			WriteConsole(h, Stderr, text)
		}
		s.emit(h, "warning", h.Stacks.Normalize(warning))
	})
}
