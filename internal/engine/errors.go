package engine

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// Thrown is a JavaScript exception that reached Go. Any goroutine may read it, except for Value.
type Thrown struct {
	Value goja.Value
	// Message is the first part of a stack trace, such as "TypeError: x is not a function".
	Message string
	// Code is the value's code property, if that is a string.
	Code string
	// Frames is the call stack at which an Error was created.
	Frames []Frame

	vm *VM
	// causes has the Go error that is attached to the value, the value's cause, and the errors of an AggregateError.
	causes []error
}

// Error returns the message, followed by those of the causes.
func (t *Thrown) Error() string { return t.Message + t.CauseSuffix() }

// CauseSuffix returns the messages of the causes that Message does not already contain, each after ": ".
func (t *Thrown) CauseSuffix() string {
	var text string
	for _, cause := range t.causes {
		if own := cause.Error(); !strings.Contains(t.Message+text, strings.TrimPrefix(own, "Error: ")) {
			text += ": " + own
		}
	}
	return text
}

// Unwrap returns the causes, so that [errors.Is] finds a Go error that JavaScript code has wrapped.
func (t *Thrown) Unwrap() []error { return t.causes }

// BelongsTo reports whether Value belongs to vm.
func (t *Thrown) BelongsTo(vm *VM) bool { return t.vm == vm }

// NewThrown describes the thrown value. It ignores the exceptions of the value's getters.
func (vm *VM) NewThrown(value goja.Value) *Thrown {
	thrown := describeThrown(vm, value, &[]goja.Value{})
	thrown.Frames = vm.Stacks.ParseFrames(value)
	return thrown
}

// maxCauseCount bounds the values that are described for one exception.
const maxCauseCount = 32

// describeThrown describes value, and those of its causes that are not in seen.
func describeThrown(vm *VM, value goja.Value, seen *[]goja.Value) *Thrown {
	*seen = append(*seen, value)
	thrown := &Thrown{Value: value, Message: vm.Describe(value), vm: vm}
	addCause := func(cause goja.Value) {
		if !ecma.IsNullish(cause) && len(*seen) < maxCauseCount && !slices.ContainsFunc(*seen, cause.SameAs) {
			thrown.causes = append(thrown.causes, describeThrown(vm, cause, seen))
		}
	}
	vm.Catch(func() {
		if code := ecma.Get(value, "code"); goja.IsString(code) {
			thrown.Code = code.String()
		}
	})
	vm.Catch(func() {
		if err := findGoError(vm, value); err != nil {
			thrown.causes = append(thrown.causes, err)
		}
		if ecma.KindOf(value) != ecma.KindError {
			return
		}
		addCause(ecma.Get(value, "cause"))
		if list, ok := ecma.Get(value, "errors").(*goja.Object); ok && vm.InstanceOf(value, vm.Intrinsic("AggregateError")) {
			for i := range min(ecma.Get(list, "length").ToInteger(), maxCauseCount) {
				addCause(list.GetIdx(i))
			}
		}
	})
	return thrown
}

var goErrorSlot ecma.Slot[error]

// WrapGoError returns an Error with the text of err, to which err is attached as by [AttachGoError].
func (vm *VM) WrapGoError(err error) *goja.Object {
	return AttachGoError(vm.NewError("Error", "", "%s", err), err)
}

// AttachGoError stores err in object, where JavaScript cannot see it, and returns object. A [Thrown] of object unwraps to err.
func AttachGoError(object *goja.Object, err error) *goja.Object {
	goErrorSlot.Set(object, &err)
	return object
}

// findGoError returns the Go error that is attached to value, or nil.
func findGoError(vm *VM, value goja.Value) error {
	if err := goErrorSlot.Get(value); err != nil {
		return *err
	}
	if ecma.KindOf(value) != ecma.KindError {
		return nil
	}
	// The functions that goja wraps itself throw a GoError, which holds the error as its value.
	if property := vm.GetOwnValue(value.(*goja.Object), "value"); property.ExportType() != nil && property.ExportType().Implements(reflect.TypeFor[error]()) {
		return property.Export().(error)
	}
	return nil
}

// Aborted is the error of JavaScript code that was stopped from outside.
type Aborted struct {
	Cause error
	// Frames is the call stack at the time of the abort. It is empty if the code was waiting.
	Frames []Frame
}

func (a *Aborted) Error() string { return "script aborted: " + a.Cause.Error() }

// Unwrap returns the cause, so that an abort matches its context's error.
func (a *Aborted) Unwrap() error { return a.Cause }

// Panic is a Go panic inside the VM. Unless [Executor.CallUserCode] has recovered it, the VM is corrupted and must be discarded.
type Panic struct {
	Value   any
	GoStack string
}

func (p *Panic) Error() string { return fmt.Sprintf("Go panic: %v", p.Value) }

// Unwrap returns the panic's value if it is an error.
func (p *Panic) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}
