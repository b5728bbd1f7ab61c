package engine

import "sync/atomic"

// RealmSlot holds one value for each VM. It is for the per-realm state of a higher layer, whose type the engine cannot
// import. State that belongs to an object which the caller can already reach is a field of that object instead.
type RealmSlot[T any] struct{ index int }

var realmSlotCount atomic.Int32

// NewRealmSlot declares a slot. It must be called only to initialize a package-level variable, since every VM allocates room for every slot.
func NewRealmSlot[T any]() RealmSlot[T] {
	return RealmSlot[T]{index: int(realmSlotCount.Add(1)) - 1}
}

// Lookup returns the value of the slot in vm, and reports whether one has been set.
func (s RealmSlot[T]) Lookup(vm *VM) (value T, ok bool) {
	if s.index < len(vm.slots) {
		value, ok = vm.slots[s.index].(T)
	}
	return value, ok
}

// Get returns the value of the slot in vm, or the zero value if none has been set.
func (s RealmSlot[T]) Get(vm *VM) T {
	value, _ := s.Lookup(vm)
	return value
}

// Set sets the value of the slot in vm.
func (s RealmSlot[T]) Set(vm *VM, value T) {
	if s.index >= len(vm.slots) {
		slots := make([]any, realmSlotCount.Load())
		copy(slots, vm.slots)
		vm.slots = slots
	}
	vm.slots[s.index] = value
}

// GetOrCreate returns the value of the slot in vm. If none has been set, it first sets the result of create.
func (s RealmSlot[T]) GetOrCreate(vm *VM, create func() T) T {
	value, ok := s.Lookup(vm)
	if !ok {
		value = create()
		s.Set(vm, value)
	}
	return value
}
