package ecma

import (
	"fmt"

	"github.com/dop251/goja"
)

// Must rethrows err, which a call of goja's API has returned, unless it is nil.
func Must(err error) {
	if err != nil {
		panic(err)
	}
}

// Catch calls fn and returns the value that it throws, or nil. It does not recover an abort or a Go panic.
func (r *Realm) Catch(fn func()) goja.Value {
	if exception := r.Try(fn); exception != nil {
		return exception.Value()
	}
	return nil
}

// NewError returns an error of an intrinsic class such as "TypeError", with a message formatted as by [fmt.Sprintf].
// Unless code is empty, it becomes the error's code property, as in Node.
func (r *Realm) NewError(class, code, format string, arguments ...any) *goja.Object {
	object := r.Construct(r.Intrinsic(class), r.ToValue(fmt.Sprintf(format, arguments...)))
	if code != "" {
		Define(object, "code", r.ToValue(code))
	}
	return object
}

// NewStackOverflowError returns V8's error for a stack overflow. Go code also throws it for a value that is nested too deeply.
func (r *Realm) NewStackOverflowError() *goja.Object {
	return r.NewError("RangeError", "", "Maximum call stack size exceeded")
}
