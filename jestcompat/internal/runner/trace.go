package runner

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/loader"
	"github.com/cloche/cloche/jestcompat/internal/result"
	"github.com/cloche/cloche/jestcompat/internal/spy"
)

const (
	// maxTraceDepth limits the number of properties in a traced path, and maxTracedValues the number of paths.
	maxTraceDepth   = 5
	maxTracedValues = 200_000
	maxStateChanges = 10

	// mockPrefix starts the summary of a mock function.
	mockPrefix = "a mock"
)

// stateTracer finds the state that a test leaves changed, for [IsolationCheckOptions.TraceState].
type stateTracer struct {
	file     *fileInputs
	realm    *testRealm
	steps    *stepRunner
	recorder *recorder

	// baseline is the state before the traced test.
	baseline stateSnapshot
}

// stateSnapshot holds the values that tests can reach and change, by their property path.
type stateSnapshot map[string]tracedValue

type tracedValue struct {
	// parentPath is the path of the object that has the property, or "" for a root.
	parentPath string
	// value is nil for an accessor property, which is not read.
	value   goja.Value
	summary string
}

// traceBeforeAttempt captures the state before each of the last two tests of a traced run, and emits the differences.
func (t *stateTracer) traceBeforeAttempt(attempt *executionContext) {
	check := t.file.isolationCheck
	if check == nil || !check.TraceState {
		return
	}
	remainingCount := len(check.TestIndexes) - slices.Index(check.TestIndexes, attempt.node.index)
	switch remainingCount {
	case 2:
		t.steps.runInternalStep(attempt, func() { t.baseline = t.captureState() })
	case 1:
		var current stateSnapshot
		ok := t.steps.runInternalStep(attempt, func() { current = t.captureState() })
		if ok {
			t.recorder.emitEvent(result.Event{Kind: result.StateLeaked, StateChanges: describeStateChanges(t.baseline, current)})
		}
	}
}

// captureState traverses the globals and the exports of the project's modules, breadth first.
func (t *stateTracer) captureState() stateSnapshot {
	host := t.realm.host
	state := stateSnapshot{}
	visited := map[*goja.Object]bool{}
	var nextLevel []string
	addValue := func(parentPath, path string, value goja.Value) {
		state[path] = tracedValue{parentPath, value, summarizeValue(host.VM, value)}
		if object, ok := value.(*goja.Object); ok && !visited[object] && len(state) < maxTracedValues {
			visited[object] = true
			nextLevel = append(nextLevel, path)
		}
	}
	addProperties := func(path string) {
		object := state[path].value.(*goja.Object)
		for _, key := range object.GetOwnPropertyNames() {
			descriptor := host.CallReflect("getOwnPropertyDescriptor", object, host.ToValue(key))
			if ecma.IsCallable(ecma.Get(descriptor, "get")) {
				state[path+"."+key] = tracedValue{parentPath: path}
			} else {
				addValue(path, path+"."+key, ecma.Get(descriptor, "value"))
			}
		}
	}
	addValue("", "globalThis", host.GlobalObject())
	addValue("", "process.env", ecma.Get(host.Require("process"), "env"))
	addValue("", "fake timers", host.ToValue(t.realm.timers.IsFake()))
	t.visitModules(func(path string, exports goja.Value) { addValue("", path, exports) })
	for range maxTraceDepth {
		level := nextLevel
		nextLevel = nil
		for _, path := range level {
			// A proxy may throw, and so does a binding in its temporal dead zone.
			host.Catch(func() { addProperties(path) })
		}
	}
	return state
}

// visitModules calls visit with the relative path and the exports of each loaded module outside node_modules.
func (t *stateTracer) visitModules(visit func(path string, exports goja.Value)) {
	moduleLoader := t.realm.loader
	for _, entry := range moduleLoader.Registry().ListLoaded() {
		path, err := filepath.Rel(t.file.project.config.Root, entry.Path)
		path = filepath.ToSlash(path)
		if err != nil || strings.Contains(path, "node_modules/") {
			continue
		}
		// Reading the exports of a module that has failed throws.
		t.realm.host.Catch(func() {
			if module := entry.Module(); module != nil {
				visit(path, module.Namespace())
			} else if entry.Format == loader.FormatCommonJS {
				visit(path, moduleLoader.Require(entry.Path, ""))
			}
		})
	}
}

// summarizeValue describes the state of value that its properties do not show.
func summarizeValue(vm *engine.VM, value goja.Value) (summary string) {
	vm.Catch(func() {
		switch kind := ecma.KindOf(value); {
		case kind == ecma.KindFunction && spy.IsMock(value):
			summary = fmt.Sprintf("%s with %s calls", mockPrefix, ecma.Get(ecma.Get(ecma.Get(value, "mock"), "calls"), "length"))
		case kind == ecma.KindPrimitive || kind == ecma.KindMap || kind == ecma.KindSet || kind == ecma.KindDate:
			options := inspect.DefaultOptions(vm)
			options.Depth = 0
			options.MaxArrayLength = 5
			options.MaxStringLength = 60
			options.BreakLength = inspect.Unlimited
			summary = options.Inspect(vm, value)
		case kind == ecma.KindFunction:
			summary = "a function"
		default:
			summary = "an object"
		}
	})
	return summary
}

// describeStateChanges lists, in order of path, up to maxStateChanges differences inside the objects that before and after share.
func describeStateChanges(before, after stateSnapshot) (changes []string) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		old, existed := before[path]
		current, exists := after[path]
		parentPath := max(old.parentPath, current.parentPath)
		if parentPath != "" && before[parentPath].value != after[parentPath].value || len(changes) == maxStateChanges {
			continue
		}
		switch name := strings.TrimPrefix(path, "globalThis."); {
		case parentPath == "" && existed != exists:
			// Loading a module is not a change.
		case !existed && current.value != nil:
			changes = append(changes, fmt.Sprintf("%s was added: %s", name, current.summary))
		case existed && !exists:
			changes = append(changes, name+" was deleted")
		case old.value == nil || current.value == nil:
			// A built-in that is created on first use changes from an accessor to a data property.
			if strings.HasPrefix(current.summary, mockPrefix) {
				changes = append(changes, fmt.Sprintf("%s became %s", name, current.summary))
			}
		case old.summary != current.summary:
			changes = append(changes, fmt.Sprintf("%s went from %s to %s", name, old.summary, current.summary))
		case !old.value.SameAs(current.value):
			changes = append(changes, name+" was replaced")
		}
	}
	return changes
}
