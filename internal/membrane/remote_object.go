package membrane

import (
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine"
)

// remoteObject performs operations on an object of owner for client. It transfers their arguments and results.
type remoteObject struct {
	owner, client *engine.VM
	object        *goja.Object
}

// callReflect calls the function name of Reflect with the object, followed by values, which belong to the client.
func (r remoteObject) callReflect(name string, values ...goja.Value) goja.Value {
	defer syncMirrors(values)
	return CallInVM(r.client, r.owner, func() goja.Value {
		return r.owner.CallReflect(name, append([]goja.Value{r.object}, transferValues(values, r.client, r.owner)...)...)
	})
}

func (r remoteObject) listOwnKeys() (keys []goja.Value) {
	CallInVM(r.client, r.owner, func() goja.Value {
		keys = r.owner.ListOwnKeys(r.object)
		return nil
	})
	return keys
}

func (r remoteObject) getOwnDescriptor(key goja.Value) (descriptor goja.PropertyDescriptor) {
	CallInVM(r.client, r.owner, func() goja.Value {
		descriptor = r.owner.GetOwnDescriptor(r.object, key)
		return nil
	})
	return transferDescriptor(descriptor, r.owner, r.client)
}

func (r remoteObject) defineProperty(key goja.Value, descriptor goja.PropertyDescriptor) bool {
	return CallInVM(r.client, r.owner, func() goja.Value {
		return r.owner.ToValue(r.owner.DefineProperty(r.object, key, transferDescriptor(descriptor, r.client, r.owner)))
	}).ToBoolean()
}

func transferValues(values []goja.Value, from, to *engine.VM) []goja.Value {
	transferred := make([]goja.Value, len(values))
	for i, value := range values {
		transferred[i] = TransferValue(value, from, to)
	}
	return transferred
}

func transferDescriptor(d goja.PropertyDescriptor, from, to *engine.VM) goja.PropertyDescriptor {
	return goja.PropertyDescriptor{
		Value: TransferValue(d.Value, from, to), Getter: TransferValue(d.Getter, from, to), Setter: TransferValue(d.Setter, from, to),
		Writable: d.Writable, Enumerable: d.Enumerable, Configurable: d.Configurable,
	}
}

// toMapKey converts a property key to a comparable Go value.
func toMapKey(key goja.Value) any {
	if symbol, ok := key.(*goja.Symbol); ok {
		return symbol
	}
	return key.String()
}

func toObjectOrNull(object *goja.Object) goja.Value {
	if object == nil {
		return goja.Null()
	}
	return object
}
