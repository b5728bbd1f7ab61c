package engine

// AsyncContext holds the value that propagates from running code to its awaits and callbacks, as AsyncLocalStorage requires.
type AsyncContext struct {
	vm *VM
	// state is shared with the VM's host and guests.
	state *asyncContextState
}

type asyncContextState struct {
	current    any
	isTracking bool
}

func newAsyncContext(vm *VM) AsyncContext {
	if vm.host != nil {
		return AsyncContext{vm: vm, state: vm.host.AsyncContext.state}
	}
	return AsyncContext{vm: vm, state: &asyncContextState{}}
}

// Current returns the value of the running code.
func (c *AsyncContext) Current() any {
	return c.state.current
}

// Set replaces the current value. Propagation costs nothing until the first value that is not nil is set.
func (c *AsyncContext) Set(value any) {
	if !c.isTracking() {
		if value == nil {
			return
		}
		c.startTracking()
	}
	c.vm.Jobs.takeRuntimeJobs()
	c.state.current = value
}

// Bind returns a function that calls fn with the value that is current now.
func (c *AsyncContext) Bind(fn func()) func() {
	captured := c.Current()
	return func() { c.Run(captured, fn) }
}

// Run calls fn with value as the current one, and then restores the previous value.
func (c *AsyncContext) Run(value any, fn func()) {
	defer c.Set(c.Current())
	c.Set(value)
	fn()
}

func (c *AsyncContext) isTracking() bool { return c.state.isTracking }

func (c *AsyncContext) startTracking() {
	c.state.isTracking = true
	c.vm.SetAsyncContextTracker(reactionTracker{c.vm})
}

// reactionTracker is the [goja.AsyncContextTracker] that carries the async context and the abort scope to promise reactions.
type reactionTracker struct{ vm *VM }

// scopedContext is what a reaction stores if it was created in an abort scope.
type scopedContext struct {
	value      any
	abortScope *AbortScope
}

func (t reactionTracker) Grab() any {
	value := t.vm.AsyncContext.Current()
	if scope := t.vm.Executor.CurrentAbortScope(); scope != nil {
		return scopedContext{value, scope}
	}
	return value
}

func (t reactionTracker) Resumed(value any) {
	if scoped, ok := value.(scopedContext); ok {
		value = scoped.value
		scoped.abortScope.joinStartingJob()
	}
	t.vm.AsyncContext.Set(value)
}

func (t reactionTracker) Exited() { t.vm.AsyncContext.Set(nil) }
