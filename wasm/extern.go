package wasm

import (
	"slices"

	"github.com/dop251/goja"
	"github.com/tetratelabs/wazero/api"

	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

// extern is the internal state of a WebAssembly.Memory, Global or Table: the export called name of the instance owner.
// For one that JavaScript code constructs, owner is an instance of a module with only that export.
type extern struct {
	owner  api.Module
	name   string
	kind   api.ExternType
	object *goja.Object

	// buffer is a memory's ArrayBuffer. It is nil until JavaScript code reads it, and again after the memory grows.
	buffer *goja.ArrayBuffer
	// tableOperations caches the result of [store.getTableOperations].
	tableOperations *goja.Object
}

var externSlot ecma.Slot[extern]

func (e *extern) attachTo(object goja.Value) {
	e.object = object.(*goja.Object)
	externSlot.Set(e.object, e)
}

// defineExtern creates an extern from definition, its encoded entry in the section sectionID.
func (s *store) defineExtern(kind api.ExternType, sectionID byte, definition []byte) *extern {
	owner, err := s.instantiateBytes(encodeExternModule(kind, encodeSection(sectionID, definition)))
	if err != nil {
		panic(s.host.NewError("RangeError", "", "WebAssembly: cannot create the %s: %s", kindNames[kind], err))
	}
	return &extern{owner: owner, name: importName, kind: kind}
}

// getReceiver returns the extern of the first argument of call, and throws unless that has the given kind.
func (s *store) getReceiver(call goja.FunctionCall, kind api.ExternType) *extern {
	e := externSlot.Get(call.Argument(0))
	if e == nil || e.kind != kind {
		panic(s.host.NewTypeError("The receiver is not a WebAssembly %s", kindNames[kind]))
	}
	return e
}

// initMemory implements native.initMemory(memory, initial, maximum).
func (s *store) initMemory(call goja.FunctionCall) goja.Value {
	s.defineExtern(api.ExternTypeMemory, memorySection, encodeLimits(call.Argument(1).ToInteger(), call.Argument(2).ToInteger())).attachTo(call.Argument(0))
	return nil
}

// getMemoryBytes returns the contents of a memory, without copying them.
func (e *extern) getMemoryBytes() []byte {
	memory := e.owner.ExportedMemory(e.name)
	view, _ := memory.Read(0, memory.Size())
	return view
}

func (s *store) getBuffer(call goja.FunctionCall) goja.Value {
	e := s.getReceiver(call, api.ExternTypeMemory)
	e.detachIfGrown()
	if e.buffer == nil {
		e.buffer = new(s.host.NewArrayBuffer(e.getMemoryBytes()))
	}
	return s.host.ToValue(*e.buffer)
}

// detachIfGrown detaches the buffer of a memory that has grown, as the standard requires. It has no effect on a nil receiver.
func (e *extern) detachIfGrown() {
	if e != nil && e.buffer != nil && len(e.buffer.Bytes()) != len(e.getMemoryBytes()) {
		e.detachBuffer()
	}
}

func (e *extern) detachBuffer() {
	if e.buffer != nil {
		e.buffer.Detach()
		e.buffer = nil
	}
}

func (s *store) growMemory(call goja.FunctionCall) goja.Value {
	e := s.getReceiver(call, api.ExternTypeMemory)
	before, ok := e.owner.ExportedMemory(e.name).Grow(uint32(call.Argument(1).ToInteger()))
	if !ok {
		panic(s.host.NewError("RangeError", "", "WebAssembly.Memory.grow(): Maximum memory size exceeded"))
	}
	e.detachBuffer()
	return s.host.ToValue(before)
}

// initGlobal implements native.initGlobal(global, valueType, mutable, value).
func (s *store) initGlobal(call goja.FunctionCall) goja.Value {
	s.createGlobal(api.ValueType(call.Argument(1).ToInteger()), call.Argument(2).ToBoolean(), call.Argument(3)).attachTo(call.Argument(0))
	return nil
}

func (s *store) createGlobal(kind api.ValueType, mutable bool, value goja.Value) *extern {
	bits := s.toWasmValue(kind, value)
	definition := []byte{kind, 0}
	if mutable {
		definition[1] = 1
	}
	constant, ok := encodeConstant(kind, bits)
	if !ok && !mutable {
		panic(errs.Unsupported(s.host.VM, "An immutable global that holds a reference"))
	}
	e := s.defineExtern(api.ExternTypeGlobal, globalSection, slices.Concat(definition, constant))
	if mutable {
		e.owner.ExportedGlobal(e.name).(api.MutableGlobal).Set(bits)
	}
	return e
}

func (s *store) getGlobal(call goja.FunctionCall) goja.Value {
	e := s.getReceiver(call, api.ExternTypeGlobal)
	global := e.owner.ExportedGlobal(e.name)
	return s.toJSValue(global.Type(), global.Get())
}

func (s *store) setGlobal(call goja.FunctionCall) goja.Value {
	e := s.getReceiver(call, api.ExternTypeGlobal)
	global, mutable := e.owner.ExportedGlobal(e.name).(api.MutableGlobal)
	if !mutable {
		panic(s.host.NewTypeError("Can't set the value of an immutable global."))
	}
	global.Set(s.toWasmValue(global.Type(), call.Argument(1)))
	return nil
}

// initTable implements native.initTable(table, elementType, initial, maximum).
func (s *store) initTable(call goja.FunctionCall) goja.Value {
	definition := append([]byte{byte(call.Argument(1).ToInteger())}, encodeLimits(call.Argument(2).ToInteger(), call.Argument(3).ToInteger())...)
	s.defineExtern(api.ExternTypeTable, tableSection, definition).attachTo(call.Argument(0))
	return nil
}

// getTableOperations implements native.getTableOperations(table). The result has the methods
// size, grow, get and set, and the property empty, which is the default value of an element.
func (s *store) getTableOperations(call goja.FunctionCall) goja.Value {
	e := s.getReceiver(call, api.ExternTypeTable)
	if e.tableOperations == nil {
		// wazero does not expose the element type, so try both: only the correct one links.
		empty := goja.Undefined()
		access, err := s.instantiateBytes(encodeTableAccessModule(e.name, api.ValueTypeExternref), e.owner)
		if err != nil {
			empty = goja.Null()
			access, err = s.instantiateBytes(encodeTableAccessModule(e.name, funcref), e.owner)
		}
		if err != nil {
			s.throwError("RuntimeError", "%s", err)
		}
		in := &instance{store: s, Module: access}
		e.tableOperations = s.host.NewRecord("empty", empty)
		for name := range access.ExportedFunctionDefinitions() {
			ecma.Define(e.tableOperations, name, in.exportFunction(name))
		}
	}
	return e.tableOperations
}
