package modules

import (
	"os"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// timeZoneGuardEnv wraps process.env for Vitest's tests. Under Vitest, setting TZ changes the time zone. In cloche the zone
// is shared by the whole process, so such a change throws instead of letting the test run in the wrong zone.
type timeZoneGuardEnv struct {
	ecma.ForwardingObject
	vm *engine.VM
}

// guardTimeZone replaces process.env with a [timeZoneGuardEnv].
func (r *Registry) guardTimeZone(process *goja.Object) {
	env := ecma.Get(process, "env").(*goja.Object)
	ecma.Must(process.Set("env", r.host.NewDynamicObject(&timeZoneGuardEnv{func() *goja.Object { return env }, r.host.VM})))
}

func (e *timeZoneGuardEnv) Set(name string, value goja.Value) bool {
	// Tests assign undefined to restore a variable that was unset.
	if name == "TZ" && !ecma.IsNullish(value) && !isLocalZone(value.String()) {
		panic(e.vm.NewError("Error", "ERR_NOT_SUPPORTED",
			"A test or setup file cannot change the time zone by setting TZ to %q. Set it in test.env of the configuration, in globalSetup or in the shell.",
			value.String()))
	}
	return e.ForwardingObject.Set(name, value)
}

func (e *timeZoneGuardEnv) Delete(name string) bool {
	if name == "TZ" && os.Getenv("TZ") != "" && !hasLocalOffsets(loadSystemZone()) {
		panic(e.vm.NewError("Error", "ERR_NOT_SUPPORTED", "A test or setup file cannot change the time zone by deleting TZ, which is %q.", os.Getenv("TZ")))
	}
	return e.ForwardingObject.Delete(name)
}

func (e *timeZoneGuardEnv) Has(name string) bool { return goja.IsString(e.Get(name)) }

// loadSystemZone returns the zone of a process without TZ. As in Node, that is UTC if the system names none.
func loadSystemZone() *time.Location {
	data, _ := os.ReadFile("/etc/localtime")
	if zone, err := time.LoadLocationFromTZData("system", data); err == nil {
		return zone
	}
	return time.UTC
}

func isLocalZone(name string) bool {
	zone, err := time.LoadLocation(name)
	return err == nil && hasLocalOffsets(zone)
}

// hasLocalOffsets reports whether zone has the same UTC offset as the local zone in every month from 1970 to 2039.
// That identifies aliases such as UTC and Etc/UTC.
func hasLocalOffsets(zone *time.Location) bool {
	for at := time.Unix(0, 0); at.Year() < 2040; at = at.AddDate(0, 1, 0) {
		_, offset := at.In(zone).Zone()
		if _, local := at.Zone(); offset != local {
			return false
		}
	}
	return true
}
