package ecma

import "github.com/dop251/goja"

// Deferred is a promise with the functions that settle it.
type Deferred struct {
	Promise         *goja.Object
	resolve, reject func(any) error
}

// NewDeferred returns a pending promise.
func (r *Realm) NewDeferred() *Deferred {
	promise, resolve, reject := r.NewPromise()
	return &Deferred{Promise: r.ToValue(promise).(*goja.Object), resolve: resolve, reject: reject}
}

// Resolve resolves the promise with value, which may be nil for undefined. It does nothing after an earlier Resolve or Reject.
func (d *Deferred) Resolve(value goja.Value) { Must(d.resolve(OrUndefined(value))) }

// Reject rejects the promise with reason. It does nothing after an earlier Resolve or Reject.
func (d *Deferred) Reject(reason goja.Value) { Must(d.reject(reason)) }
