package intl

import (
	"golang.org/x/text/collate"

	"github.com/cloche/cloche/internal/engine"
)

// realmState is what the package stores for one VM.
type realmState struct {
	// collators and zones are caches: sorting calls localeCompare repeatedly, and loading a zone reads a file.
	collators map[collation]*collate.Collator
	zones     map[string]zone
	// timeSource is nil unless [SetTimeSource] has set it.
	timeSource func() float64
}

var stateSlot = engine.NewRealmSlot[*realmState]()

func getState(vm *engine.VM) *realmState {
	return stateSlot.GetOrCreate(vm, func() *realmState {
		return &realmState{collators: map[collation]*collate.Collator{}, zones: map[string]zone{}}
	})
}

// SetTimeSource sets the function that returns the current time, in milliseconds since the epoch,
// to a DateTimeFormat that is passed no date. A nil source restores the VM's clock.
func SetTimeSource(vm *engine.VM, source func() float64) {
	getState(vm).timeSource = source
}
