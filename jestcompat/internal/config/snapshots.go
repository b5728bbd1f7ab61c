package config

import (
	"os"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/snapshot"
)

var updateModes = map[string]snapshot.Update{"all": snapshot.UpdateAll, "new": snapshot.UpdateNew, "none": snapshot.UpdateNone}

func chooseUpdateMode(isRequested, inCI bool) snapshot.Update {
	switch {
	case isRequested:
		return snapshot.UpdateAll
	case inCI:
		return snapshot.UpdateNone
	}
	return snapshot.UpdateNew
}

// readUpdate returns the snapshot update mode from the setting update, or else from the environment variable UPDATE_SNAPSHOT.
func (r vitestReader) readUpdate() snapshot.Update {
	requested := os.Getenv("UPDATE_SNAPSHOT")
	if update := r.test.get("update"); update.isTruthy() {
		requested = update.value.String()
	}
	// Versions without named modes treat "new" and "none" as true. Imitating that would overwrite snapshots that the user asked to keep.
	if mode, isNamed := updateModes[requested]; isNamed {
		return mode
	}
	return chooseUpdateMode(requested != "", r.test.get("ci").readBool(isCI(r.dialect)))
}

// readSnapshotFormat returns snapshotFormat as decoded JSON. It rejects a compareKeys function, which cannot be serialized.
func (v configValue) readSnapshotFormat() map[string]any {
	if compareKeys := v.get("compareKeys"); compareKeys.isKind(ecma.KindFunction) {
		v.rejectUnsupported(v.file, "snapshotFormat.compareKeys", "a function as "+compareKeys.name, "it cannot be passed to the tests")
	}
	return v.readJSONObject()
}
