package expect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// matcherState is the result of expect.getState: a [goja.DynamicObject] that is a live view of the running test.
type matcherState struct {
	ecma.ReadOnlyObject
	expect  *Expect
	getTest func() *Test
}

var stateNames = []string{
	"assertionCalls", "currentTestName", "expand", "expectedAssertionsNumber", "isExpectingAssertions",
	"numPassingAsserts", "snapshotState", "suppressedErrors", "testPath",
}

func (s matcherState) Get(name string) goja.Value {
	e := s.expect
	t := s.getTest()
	if value, ok := e.extraState[name]; ok {
		return value
	}
	switch name {
	case "assertionCalls":
		return e.ToValue(t.assertionCount)
	case "currentTestName":
		if t.info.Name == "" {
			return goja.Undefined()
		}
		return e.ToValue(t.info.Name)
	case "expand":
		return e.ToValue(e.Expand)
	case "expectedAssertionsNumber":
		return cmp.Or(t.expectedCount, goja.Null())
	case "isExpectingAssertions":
		return e.ToValue(t.expectsAny)
	case "numPassingAsserts":
		return e.ToValue(t.passedCount)
	case "snapshotState":
		return e.getSnapshotState()
	case "suppressedErrors":
		return ecma.NewArray(e.Runtime, t.failures)
	case "testPath":
		return e.ToValue(e.options.TestPath)
	}
	return nil
}

func (s matcherState) Set(name string, value goja.Value) bool {
	e := s.expect
	t := s.getTest()
	switch name {
	case "assertionCalls":
		t.assertionCount = int(value.ToInteger())
	case "currentTestName":
		t.info.Name = e.OrDefault(value, "").String()
	case "expectedAssertionsNumber":
		t.expectedCount = value
		if ecma.IsNullish(value) {
			t.expectedCount = nil
		}
	case "isExpectingAssertions":
		t.expectsAny = value.ToBoolean()
	case "numPassingAsserts":
		t.passedCount = int(value.ToInteger())
	case "suppressedErrors":
		t.failures = ecma.ListElements(value)
	default:
		if e.extraState == nil {
			e.extraState = map[string]goja.Value{}
		}
		e.extraState[name] = value
	}
	return true
}

func (s matcherState) Has(name string) bool { return slices.Contains(s.Keys(), name) }

func (s matcherState) Keys() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clip(stateNames), maps.Keys(s.expect.extraState)))))
}
