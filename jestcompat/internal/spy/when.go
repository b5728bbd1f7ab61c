package spy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

// branch is a mock that handles the calls with matching arguments, for Jest's whenCalledWith.
type branch struct {
	arguments goja.Value
	mock      *mock
}

func (m *mock) whenCalledWith(call goja.FunctionCall) goja.Value {
	added := branch{ecma.NewArray(m.vm.Runtime, call.Arguments), m.newMock(mockOptions{})}
	m.branches = append(m.branches, added)
	return added.mock.function
}

// chooseBranch returns the action of the oldest matching branch with a queued action, or else of the newest matching
// branch with a default action, or nil.
func (m *mock) chooseBranch(arguments goja.Value) *action {
	var chosen *action
	for _, branch := range m.branches {
		if branch.mock.peekAction() == nil || !m.Equals(branch.arguments, arguments) {
			continue
		}
		chosen = newFunctionAction(branch.mock.function)
		if len(branch.mock.onceQueue) > 0 {
			break
		}
	}
	return chosen
}

// whenState is the state behind one vi.when.
type whenState struct {
	*Registry
	cases []*whenCase
	// release undoes vi.when.
	release ecma.Native
}

// whenCase holds the responses of one calledWith, oldest first.
type whenCase struct {
	arguments goja.Value
	responses []*whenResponse
}

// whenResponse is one response, such as thenReturn, which can be used remaining more times.
type whenResponse struct {
	method    string
	respond   ecma.Native
	remaining float64
	used      bool
}

func (w *whenResponse) isExhausted() bool {
	return w.used && (w.remaining <= 0 || math.IsInf(w.remaining, 1))
}

const diagnosticsMethod = "_getDiagnostics"

func isWhenChain(value goja.Value) bool {
	return ecma.HasMethod(value, diagnosticsMethod)
}

func (r *Registry) when(call goja.FunctionCall) goja.Value {
	m := r.findMock(call.Argument(0))
	if m == nil {
		r.throwError("TypeError", "vi.when: the argument must be a mock function created with `vi.fn()` or `vi.spyOn()`")
	}
	previous := m.getImplementation()
	onUnmatched := ecma.Get(call.Argument(1), "onUnmatched")
	state := &whenState{Registry: r, release: func(goja.FunctionCall) goja.Value {
		m.setImplementation(previous)
		return goja.Undefined()
	}}
	m.setImplementation(&action{shorthand: "vi.when", native: func(call goja.FunctionCall) goja.Value {
		arguments := ecma.NewArray(r.vm.Runtime, call.Arguments)
		if response := state.takeResponse(arguments); response != nil {
			return response.respond(call)
		}
		switch {
		case ecma.IsCallable(onUnmatched):
			return r.vm.Call(onUnmatched, nil, call.Arguments...)
		case onUnmatched.String() == "throw":
			r.throwError("Error", "vi.when: no behavior defined when called with [%s]", state.formatArguments(arguments))
		case previous != nil:
			return previous.call(r.vm, call.This, call.Arguments)
		}
		return goja.Undefined()
	}})
	return state.newChain()
}

func (w *whenState) findCase(arguments goja.Value) *whenCase {
	for _, candidate := range w.cases {
		if w.Equals(candidate.arguments, arguments) {
			return candidate
		}
	}
	return nil
}

// takeResponse consumes the newest remaining response for arguments. It returns nil if there is none.
func (w *whenState) takeResponse(arguments goja.Value) *whenResponse {
	if matched := w.findCase(arguments); matched != nil {
		for _, response := range slices.Backward(matched.responses) {
			if response.remaining > 0 {
				response.remaining--
				response.used = true
				return response
			}
		}
	}
	return nil
}

func (w *whenState) newChain() *goja.Object {
	chain := w.vm.NewObject()
	w.vm.DefineMethod(chain, "calledWith", 0, w.calledWith)
	w.vm.DefineMethod(chain, diagnosticsMethod, 0, w.getDiagnostics)
	if dispose := w.disposeSymbol(); dispose != nil {
		jsvalue.NewProperty(w.vm, chain, dispose).Set(w.vm.ToValue(w.release))
	}
	return chain
}

func (w *whenState) calledWith(call goja.FunctionCall) goja.Value {
	arguments := ecma.NewArray(w.vm.Runtime, call.Arguments)
	matched := w.findCase(arguments)
	if matched == nil {
		matched = &whenCase{arguments: arguments}
		w.cases = append(w.cases, matched)
	}
	chain := w.newChain()
	addResponseMethod := func(method string, create func(goja.Value) ecma.Native) {
		addResponse := func(value goja.Value, times float64) goja.Value {
			if times <= 0 {
				w.throwError("RangeError", "vi.when: `times` option must be greater than 0")
			}
			matched.responses = append(matched.responses, &whenResponse{method: method, respond: create(value), remaining: times})
			return chain
		}
		w.vm.DefineMethod(chain, method, 2, func(call goja.FunctionCall) goja.Value {
			if times := ecma.Get(call.Argument(1), "times"); !ecma.IsNullish(times) {
				return addResponse(call.Argument(0), times.ToFloat())
			}
			return addResponse(call.Argument(0), math.Inf(1))
		})
		w.vm.DefineMethod(chain, method+"Once", 1, func(call goja.FunctionCall) goja.Value { return addResponse(call.Argument(0), 1) })
	}
	addResponseMethod("thenReturn", newConstantFunction)
	addResponseMethod("thenThrow", newThrower)
	addResponseMethod("thenResolve", w.newResolver)
	addResponseMethod("thenReject", w.newRejecter)
	return chain
}

// getDiagnostics reports the unused responses, for the matcher toHaveBeenExhausted.
func (w *whenState) getDiagnostics(goja.FunctionCall) goja.Value {
	var pending []string
	for _, whenCase := range w.cases {
		var remaining []string
		for _, response := range whenCase.responses {
			if !response.isExhausted() {
				remaining = append(remaining, response.method)
			}
		}
		if len(remaining) > 0 || len(whenCase.responses) == 0 {
			pending = append(pending, fmt.Sprintf("calledWith(%s) has unused behaviors: %s", w.formatArguments(whenCase.arguments), strings.Join(remaining, ", ")))
		}
	}
	return w.vm.NewRecord("isExhausted", len(w.cases) > 0 && len(pending) == 0, "pendingBehaviors", strings.Join(pending, "\n"))
}

func (w *whenState) formatArguments(arguments goja.Value) string {
	var shown []string
	for _, argument := range w.vm.CollectIterable(arguments) {
		shown = append(shown, w.Format(argument))
	}
	return strings.Join(shown, ", ")
}
