package spy

import (
	"strconv"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// historyLists are the array properties of fn.mock. Vitest also has settledResults.
var historyLists = []string{"calls", "contexts", "instances", "invocationCallOrder", "results"}

// ensureHistory returns fn.mock, and creates it on first use.
func (m *mock) ensureHistory() *goja.Object {
	if !m.isRecording {
		m.isRecording = true
		m.recording = append(m.recording, m)
	}
	if m.history == nil {
		m.history = m.vm.NewObject()
		m.initHistoryLists()
		if m.dialect.IsVitest() {
			ecma.Must(m.history.DefineAccessorProperty("lastCall", m.shared.lastCall, nil, goja.FLAG_TRUE, goja.FLAG_TRUE))
		}
	}
	return m.history
}

func (m *mock) initHistoryLists() {
	for _, name := range historyLists {
		ecma.Define(m.history, name, m.vm.NewArray())
	}
	if m.dialect.IsVitest() {
		ecma.Define(m.history, "settledResults", m.vm.NewArray())
	}
}

// readHistory is the getter of fn.mock.
func (m *mock) readHistory() goja.Value {
	history := m.ensureHistory()
	if m.dialect.IsJest() {
		if last := getLastCall(history); !goja.IsUndefined(last) {
			ecma.Define(history, "lastCall", last)
		}
	}
	return history
}

func getLastCall(history goja.Value) goja.Value {
	calls := ecma.Get(history, "calls")
	return ecma.GetElement(calls, ecma.GetLength(calls)-1)
}

// clearHistory implements mockClear. Jest replaces the fn.mock object, and Vitest empties it in place.
func (m *mock) clearHistory() {
	if m.dialect.IsJest() {
		m.history = nil
	} else if m.history != nil {
		m.initHistoryLists()
	}
}

// callRecord refers to the history entries of one call, which are completed when the call returns or throws.
type callRecord struct {
	mock *mock
	// settled is nil in Jest.
	result, settled *goja.Object
	// receivers are the elements of mock.contexts and mock.instances that hold the call's `this` value.
	receivers []historySlot
}

type historySlot struct {
	list  goja.Value
	index int64
}

// recordCall records the start of a call in the history of m and of its parents.
func (m *mock) recordCall(this, arguments goja.Value) callRecord {
	m.callCount++
	record := callRecord{mock: m, result: m.vm.NewObject()}
	m.setOutcome(record.result, "incomplete", goja.Undefined())
	if m.dialect.IsVitest() {
		record.settled = m.vm.NewObject()
		m.setOutcome(record.settled, "incomplete", goja.Undefined())
	}
	for owner := m; owner != nil; owner = owner.parent {
		history := owner.ensureHistory()
		push := func(name string, value goja.Value) historySlot {
			list := ecma.Get(history, name)
			return historySlot{list, m.vm.Call(m.shared.push, list, value).ToInteger() - 1}
		}
		push("calls", arguments)
		record.receivers = append(record.receivers, push("contexts", this), push("instances", this))
		push("invocationCallOrder", m.vm.ToValue(m.callCount))
		push("results", record.result)
		if record.settled != nil {
			push("settledResults", record.settled)
		}
	}
	return record
}

func (m *mock) setOutcome(outcome *goja.Object, kind string, value goja.Value) {
	ecma.Define(outcome, "type", m.vm.ToValue(kind))
	ecma.Define(outcome, "value", value)
}

func (c callRecord) recordInstance(instance goja.Value) {
	for _, receiver := range c.receivers {
		ecma.Must(receiver.list.ToObject(c.mock.vm.Runtime).Set(strconv.FormatInt(receiver.index, 10), instance))
	}
}

func (c callRecord) recordThrow(thrown goja.Value) {
	c.mock.setOutcome(c.result, "throw", thrown)
	if c.mock.dialect.Has(dialect.SynchronousCallsSettle) {
		c.mock.setOutcome(c.settled, "rejected", thrown)
	}
}

func (c callRecord) recordReturn(value goja.Value) {
	m := c.mock
	m.setOutcome(c.result, "return", value)
	switch {
	case c.settled == nil:
	case ecma.KindOf(value) == ecma.KindPromise:
		newSettleHandler := func(kind, inVersion1 string) goja.Value {
			return m.vm.ToValue(func(call goja.FunctionCall) goja.Value {
				m.setOutcome(c.settled, kind, call.Argument(0))
				if m.dialect.Has(dialect.MockResultsHoldSettledValues) {
					m.setOutcome(c.result, inVersion1, call.Argument(0))
				}
				return goja.Undefined()
			})
		}
		m.vm.Call(m.shared.then, value, newSettleHandler("fulfilled", "return"), newSettleHandler("rejected", "throw"))
	case m.dialect.Has(dialect.SynchronousCallsSettle):
		m.setOutcome(c.settled, "fulfilled", value)
	}
}
