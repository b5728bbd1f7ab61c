package records

// This file implements the evaluation of `import defer`: https://tc39.es/proposal-defer-import-eval/

// isCycleEvaluated reports whether the module and the rest of its cycle have completed or failed.
func (m *Module) isCycleEvaluated() bool {
	if m.cycleRoot != nil {
		m = m.cycleRoot
	}
	return m.status >= Evaluated
}

// gatherAsyncDependencies returns the nearest modules of the graph that have a top-level await and have not been evaluated.
func (m *Module) gatherAsyncDependencies() (async []*Module) {
	m.searchGraph(func(module *Module) (found, descend bool) {
		if module.status == Evaluating || module.isCycleEvaluated() {
			return false, false
		}
		if module.HasTopLevelAwait() {
			async = append(async, module)
		}
		return false, !module.HasTopLevelAwait()
	})
	return async
}

// evaluateDeferred evaluates the graph when its deferred namespace is first used.
// It throws if that fails or cannot complete synchronously.
func (m *Module) evaluateDeferred() {
	blocked := m.searchGraph(func(module *Module) (found, descend bool) {
		if module.isCycleEvaluated() {
			return false, false
		}
		return module.isEvaluating() || module.HasTopLevelAwait(), true
	})
	if blocked {
		panic(m.host.vm.NewTypeError("The deferred module %s cannot be evaluated synchronously now", m.Identifier()))
	}
	var failure *Failure
	m.evaluate(func(err *Failure) { failure = err })
	if failure != nil {
		panic(m.host.exceptionOf(failure))
	}
}
