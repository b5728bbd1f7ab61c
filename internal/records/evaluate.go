package records

import (
	"cmp"
	"slices"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
)

// evaluationState is a module's state in the evaluate phase. Fields that are in the standard
// have its names: https://tc39.es/ecma262/#sec-cyclic-module-records
type evaluationState struct {
	// traversal is set while the module is Evaluating. Traversals can nest, such as through require.
	traversal                  *graphEvaluation
	dfsIndex, dfsAncestorIndex int
	cycleRoot                  *Module
	// asyncOrder is positive from when the module is known to be asynchronous until its evaluation ends.
	asyncOrder               int
	pendingAsyncDependencies int
	asyncParents             []*Module

	// waiters replace the standard's promise of a cycle root.
	waiters []func(*Failure)
	// awaited holds the modules that the module's own code is importing, so that a deadlock can be detected.
	awaited []*Module
	// abortScope, if set, can abort the module's code without affecting other code.
	abortScope *engine.AbortScope
	abandoned  bool
	// executing is true during execute, for which finishExecution sets finished and result.
	executing, finished bool
	result              *Failure
}

// graphEvaluation is one depth-first traversal that evaluates a graph.
type graphEvaluation struct {
	stack []*Module
	index int
}

func (m *Module) isEvaluating() bool {
	return m.status == Evaluating || m.status == EvaluatingAsync
}

// evaluate evaluates the module's graph. It calls done before it returns, unless the graph is asynchronous.
//
// https://tc39.es/ecma262/#sec-moduleevaluation
func (m *Module) evaluate(done func(*Failure)) {
	if m.status == Linked {
		new(graphEvaluation).evaluateRoot(m)
	}
	root := m
	if m.err == nil && m.cycleRoot != nil {
		root = m.cycleRoot
	}
	if root.status == EvaluatingAsync {
		root.waiters = append(root.waiters, done)
	} else {
		done(root.err)
	}
}

func (e *graphEvaluation) evaluateRoot(root *Module) {
	var failure *Failure
	defer func() {
		for _, module := range e.stack {
			if failure == nil {
				failure = root.host.newInterruptFailure()
			}
			// The modules of a cycle fail together, each with its own import chain if it has one.
			module.settleEvaluation(cmp.Or(module.result, failure))
		}
	}()
	failure = e.visitModule(root)
}

// https://tc39.es/ecma262/#sec-innermoduleevaluation
func (e *graphEvaluation) visitModule(m *Module) *Failure {
	if m.status != Linked {
		return m.err
	}
	m.status = Evaluating
	m.traversal = e
	m.dfsIndex = e.index
	m.dfsAncestorIndex = e.index
	m.abortScope = m.host.vm.Executor.CurrentAbortScope()
	e.index++
	e.stack = append(e.stack, m)
	for _, step := range m.listEvaluationOrder() {
		if failure := e.visitDependency(m, step.module); failure != nil {
			m.result = m.newRequest(step.index).addToImportChain(failure)
			return m.result
		}
	}
	order := m.host.nextSequence()
	async := m.pendingAsyncDependencies > 0
	if !async {
		async = m.execute()
		if !async && m.result != nil {
			return m.result
		}
	}
	if async {
		m.asyncOrder = order
	}
	if m.dfsAncestorIndex == m.dfsIndex {
		e.closeCycle(m)
	}
	return nil
}

func (e *graphEvaluation) visitDependency(m, dependency *Module) *Failure {
	if failure := e.visitModule(dependency); failure != nil {
		return failure
	}
	switch {
	case dependency.traversal == e:
		m.dfsAncestorIndex = min(m.dfsAncestorIndex, dependency.dfsAncestorIndex)
	case dependency.status == Evaluating, dependency.toleratesCycles() && dependency.waitsFor(m):
		// The dependency belongs to an enclosing traversal, or is itself importing m.
		return nil
	default:
		dependency = dependency.cycleRoot
		if dependency.err != nil {
			return dependency.err
		}
	}
	if dependency.asyncOrder > 0 {
		m.pendingAsyncDependencies++
		dependency.asyncParents = append(dependency.asyncParents, m)
	}
	return nil
}

// closeCycle pops the strongly connected component of root off the stack.
func (e *graphEvaluation) closeCycle(root *Module) {
	for member := (*Module)(nil); member != root; {
		member = e.stack[len(e.stack)-1]
		e.stack = e.stack[:len(e.stack)-1]
		member.status = EvaluatingAsync
		member.traversal = nil
		member.cycleRoot = root
		if member.asyncOrder == 0 {
			member.settleEvaluation(nil)
		}
	}
}

// listEvaluationOrder returns the modules to evaluate before this one, each with the index of the request that
// leads to it. For a deferred import, those are only the asynchronous modules of its graph.
func (m *Module) listEvaluationOrder() []edge {
	list := make([]edge, 0, len(m.dependencies()))
	for i, dependency := range m.dependencies() {
		switch m.requests[i].Phase {
		case compile.Evaluation:
			list = append(list, edge{dependency, i})
		case compile.Defer:
			for _, async := range dependency.gatherAsyncDependencies() {
				list = append(list, edge{async, i})
			}
		}
	}
	return list
}

// execute runs the module's own code, and reports whether it is asynchronous. If it is not,
// result is set. If it is, finishExecution continues the evaluation later.
func (m *Module) execute() (async bool) {
	for _, observer := range m.host.observers {
		if observer.BeforeEvaluate != nil {
			observer.BeforeEvaluate(m)
		}
	}
	m.executing = true
	m.record.execute()
	m.executing = false
	if m.finished && m.HasTopLevelAwait() {
		m.enqueueCompletion(m.result)
	}
	return !m.finished || m.HasTopLevelAwait()
}

// finishExecution is called by a record when the module's own code ends. failure is nil on success.
func (m *Module) finishExecution(failure *Failure) {
	for _, observer := range m.host.observers {
		if observer.AfterEvaluate != nil {
			observer.AfterEvaluate(m, m.host.ToError(failure))
		}
	}
	m.finished = true
	m.result = failure
	if !m.executing {
		m.enqueueCompletion(failure)
	}
}

func (m *Module) enqueueCompletion(failure *Failure) {
	m.host.vm.Jobs.Enqueue(func() {
		if failure != nil {
			m.asyncRejected(failure)
		} else {
			m.asyncFulfilled()
		}
	})
}

// settleEvaluation ends the module's evaluation with failure, which is nil on success. It runs no JavaScript code.
func (m *Module) settleEvaluation(failure *Failure) {
	m.status = Evaluated
	m.err = failure
	m.traversal = nil
	m.asyncOrder = 0
	m.awaited = nil
	m.abortScope = nil
	if failure != nil {
		m.status = Errored
		delete(m.host.awaiting, m)
	}
	for _, waiter := range m.waiters {
		m.host.vm.Jobs.Enqueue(func() { waiter(failure) })
	}
	m.waiters = nil
}

// https://tc39.es/ecma262/#sec-async-module-execution-fulfilled
func (m *Module) asyncFulfilled() {
	if m.status == Errored {
		return
	}
	m.settleEvaluation(nil)
	ready := m.gatherAvailableAncestors(nil)
	slices.SortFunc(ready, func(a, b *Module) int { return cmp.Compare(a.asyncOrder, b.asyncOrder) })
	for _, module := range ready {
		module.resumeUnlessFailed(func() {
			async := module.execute()
			switch {
			case async:
			case module.result != nil:
				module.asyncRejected(module.result)
			default:
				module.settleEvaluation(nil)
			}
		})
	}
	for _, module := range append(ready, m) {
		if module.status == Evaluated {
			module.asyncParents = nil
		}
	}
}

// https://tc39.es/ecma262/#sec-gather-available-ancestors
func (m *Module) gatherAvailableAncestors(ready []*Module) []*Module {
	for _, parent := range m.asyncParents {
		if parent.err != nil || parent.cycleRoot.err != nil {
			continue
		}
		parent.pendingAsyncDependencies--
		if parent.pendingAsyncDependencies == 0 {
			ready = append(ready, parent)
			if !parent.HasTopLevelAwait() {
				ready = parent.gatherAvailableAncestors(ready)
			}
		}
	}
	return ready
}

// https://tc39.es/ecma262/#sec-async-module-execution-rejected
func (m *Module) asyncRejected(failure *Failure) {
	if m.status == Errored {
		return
	}
	m.settleEvaluation(failure)
	for _, parent := range m.asyncParents {
		if index := slices.Index(parent.requested, m); index >= 0 {
			parent.asyncRejected(parent.newRequest(index).addToImportChain(failure))
		} else {
			parent.asyncRejected(failure)
		}
	}
	m.asyncParents = nil
}
