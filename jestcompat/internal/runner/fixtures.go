package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// fixtureRunner sets up and tears down the fixtures that Vitest's tests and hooks request.
type fixtureRunner struct {
	realmContext
	steps *stepRunner
	tasks *taskFactory

	// fileFixtures are those of the root suite's execution context, which holds every file-scoped fixture.
	fileFixtures *activeFixtures
}

// activeFixtures are the fixtures that have been set up for an execution context.
type activeFixtures struct {
	values map[*fixture]goja.Value
	// pending holds those whose setup is in progress.
	pending map[*fixture]bool
	// teardowns are the suspended functions, in order of setup.
	teardowns []*suspendedCall
}

func (a *activeFixtures) countTeardowns() int { return len(a.teardowns) }

// setFileContext makes ec hold the file-scoped fixtures. It must precede the first setUpFixtures.
func (r *fixtureRunner) setFileContext(ec *executionContext) { r.fileFixtures = &ec.fixtures }

// setUpFixtures adds to the test context of ec the automatic fixtures, and those that c requests in its
// parameter at contextIndex. It reports whether that succeeded.
func (r *fixtureRunner) setUpFixtures(ec *executionContext, c *callback, contextIndex int) bool {
	set := c.fixtures
	if ec.node.isTest() {
		set = ec.node.fixtures
	}
	set = set.resolveOverrides(ec.node)
	if set == nil {
		return true
	}
	var requested []string
	if !c.omitsContext {
		ok := r.steps.runInternalStep(ec, func() { requested = r.listRequestedFixtures(c.fn, contextIndex) })
		if !ok {
			return false
		}
	}
	for _, name := range set.names {
		f := set.byName[name]
		isAutomatic := f.auto && (f.isFileScoped || ec.node.isTest())
		if !isAutomatic && !slices.Contains(requested, name) {
			continue
		}
		ok := r.setUpFixture(ec, set, f, nil)
		if !ok {
			return false
		}
	}
	return true
}

// setUpFixture adds f to the test context of ec, after its dependencies in set. dependents are the fixtures that are waiting for f.
func (r *fixtureRunner) setUpFixture(ec *executionContext, set *fixtureSet, f *fixture, dependents []*fixture) bool {
	if slices.Contains(dependents, f) {
		return r.steps.runInternalStep(ec, func() { r.throwError("Circular fixture dependency detected at %q.", f.name) })
	}
	if ec.node.isSuite && !f.isFileScoped {
		return r.steps.runInternalStep(ec, func() {
			r.throwError("The fixture %q belongs to a test, and cannot be used in a hook of a suite.", f.name)
		})
	}
	active := &ec.fixtures
	if f.isFileScoped {
		active = r.fileFixtures
	}
	if active.values == nil {
		active.values = map[*fixture]goja.Value{}
		active.pending = map[*fixture]bool{}
	}
	if active.pending[f] {
		// A concurrent test is setting it up.
		r.steps.waitUntil(func() bool { return !active.pending[f] })
	}
	if active.values[f] != nil && !f.isFileScoped {
		return true
	}
	if active.values[f] == nil {
		active.pending[f] = true
		defer delete(active.pending, f)
		ok := r.setUpDependencies(ec, set, f, dependents)
		if !ok {
			return false
		}
		active.values[f] = r.createValue(ec, f, active)
		if active.values[f] == nil {
			return false
		}
	}
	return r.steps.runInternalStep(ec, func() { ecma.Define(r.tasks.getTestContext(ec), f.name, active.values[f]) })
}

// setUpDependencies sets up the fixtures that f requests. Its own name refers to the fixture that it replaces.
func (r *fixtureRunner) setUpDependencies(ec *executionContext, set *fixtureSet, f *fixture, dependents []*fixture) bool {
	for _, name := range f.dependencies {
		dependency := set.byName[name]
		if name == f.name {
			dependency = f.base
		}
		if dependency == nil {
			continue
		}
		ok := r.setUpFixture(ec, set, dependency, append(dependents, f))
		if !ok {
			return false
		}
	}
	return true
}

// createValue returns the value of f and adds its teardown to active. It returns nil if the fixture's function fails.
func (r *fixtureRunner) createValue(ec *executionContext, f *fixture, active *activeFixtures) goja.Value {
	if !ecma.IsCallable(f.fn) {
		return f.fn
	}
	c := f.callback
	if f.returnsValue {
		ok := r.steps.runInternalStep(ec, func() { c.fn = r.host.Call(returningFixtureAdapter.Load(r.host.VM), nil, f.fn) })
		if !ok {
			return nil
		}
	}
	suspended := r.steps.callUntilYield(ec, &c, `Fixture "`+f.name+`" returned without calling "use".`, func(use goja.Value) []goja.Value {
		return []goja.Value{r.tasks.getTestContext(ec), use}
	})
	if suspended == nil {
		return nil
	}
	active.teardowns = append(active.teardowns, suspended)
	return suspended.value
}

// returningFixtureAdapter converts a fixture function that returns its value to one that passes it to use.
var returningFixtureAdapter = engine.NewEmbeddedScript("cloche:fixture", `(build) => async (context, use) => {
	let cleanUp;
	await use(await build(context, { onCleanup(fn) { cleanUp = fn; } }));
	await cleanUp?.();
}`)

// tearDownFixtures tears down the fixtures of ec in reverse order of setup, except for the first keepCount.
func (r *fixtureRunner) tearDownFixtures(ec *executionContext, keepCount int) {
	for _, suspended := range slices.Backward(ec.fixtures.teardowns[keepCount:]) {
		r.steps.resumeCall(ec, suspended)
	}
	ec.fixtures.teardowns = ec.fixtures.teardowns[:keepCount]
}
