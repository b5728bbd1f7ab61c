package membrane

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// UnwrapForInspection is for code that reads internal slots, such as a printer or a comparison. For a proxy wrapper,
// it returns an object of the original's kind with a copy of the original's current contents. It returns any other object unchanged.
func UnwrapForInspection(object *goja.Object) *goja.Object {
	w := wrapperSlot.Get(object)
	if w == nil {
		return object
	}
	w.syncMirror()
	if w.target == nil {
		return object
	}
	for _, key := range w.copyShape() {
		// An export in its temporal dead zone throws, and is omitted.
		w.client.Catch(func() { w.client.DefineProperty(w.target, key, w.asRemoteObject().getOwnDescriptor(key)) })
	}
	switch kind := ecma.KindOf(w.original); kind {
	case ecma.KindMap, ecma.KindSet:
		w.copyEntries(collectionClasses[kind])
	case ecma.KindPromise:
		w.copyResult(w.original.Export().(*goja.Promise))
	}
	return w.target
}

func (w *wrapper) copyEntries(class string) {
	var keys, values []goja.Value
	w.callInOwner(func() goja.Value {
		keys, values = w.owner.ListEntries(w.original)
		return nil
	})
	w.client.CallPrototypeMethod(class, "clear", w.target)
	w.client.AddEntries(w.target, keys, values, w.transferToClient)
}

func (w *wrapper) copyResult(promise *goja.Promise) {
	switch promise.State() {
	case goja.PromiseStateFulfilled:
		w.promise.Resolve(w.transferToClient(promise.Result()))
	case goja.PromiseStateRejected:
		w.promise.Reject(w.transferToClient(promise.Result()))
	}
}
