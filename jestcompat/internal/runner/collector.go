package runner

import (
	"slices"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins/inspect"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// collector builds the tree of suites, tests and hooks from the calls of describe, test and the hook functions.
// Its other files are table.go, for each and for, and fixture_set.go, for test.extend.
type collector struct {
	realmContext
	steps   *stepRunner
	errors  *errorRouter
	exports exportSource

	root *node
	// currentSuite receives new declarations. It is nil once collection has ended.
	currentSuite *node
}

// exportSource provides the exports of the dialect's module, some of which Vitest passes to a suite or exposes as properties of test.
type exportSource interface {
	getExport(name string) goja.Value
}

// modifiers are those that have been read from test or describe, as in test.concurrent.only.
type modifiers struct {
	isSuite                            bool
	only, skip, todo, failing, shuffle bool
	concurrent, sequential             bool
	// isTable is set for the function that each or for returns.
	isTable bool
	// fixtures is nil unless the function comes from test.extend.
	fixtures *fixtureSet
}

// declaration holds the arguments of one call of test or describe.
type declaration struct {
	title string
	callback
	// options is Vitest's options object, or undefined.
	options goja.Value
}

func (c *collector) getRoot() *node { return c.root }

// isCollecting reports whether declarations are still accepted.
func (c *collector) isCollecting() bool { return c.currentSuite != nil }

// endCollection makes every later declaration an error.
func (c *collector) endCollection() { c.currentSuite = nil }

// requireSuite returns the suite that receives the declaration of subject.
// If collection has ended it reports an error, which may throw, and returns nil.
func (c *collector) requireSuite(subject string) *node {
	if c.currentSuite == nil {
		c.errors.reportLateDeclaration(subject)
		return nil
	}
	return c.currentSuite
}

// newDeclareFunction returns the test or describe function that declares nodes with m.
func (c *collector) newDeclareFunction(m modifiers) *goja.Object {
	name, properties := "test", c.rules.testProperties
	if m.isSuite {
		name, properties = "describe", c.rules.describeProperties
	}
	function := c.host.NewFunction(name, 2, func(call goja.FunctionCall) goja.Value {
		c.addNode(m, c.parseDeclaration(m, call))
		return goja.Undefined()
	})
	for _, property := range properties {
		c.host.DefineLazy(function, property, true, func() goja.Value { return c.createProperty(m, function, property) })
	}
	return function
}

// createProperty returns the property name of function, which newDeclareFunction has returned for m.
func (c *collector) createProperty(m modifiers, function *goja.Object, name string) goja.Value {
	newMethod := func(native ecma.Native) goja.Value { return c.host.NewFunction(name, 1, native) }
	switch name {
	case "only":
		m.only = true
	case "skip":
		m.skip = true
	case "todo":
		m.todo = true
	case "failing", "fails":
		m.failing = true
	case "shuffle":
		m.shuffle = true
	case "concurrent", "sequential":
		m.concurrent = name == "concurrent"
		m.sequential = name == "sequential"
	case "each", "for":
		return newMethod(func(call goja.FunctionCall) goja.Value { return c.newTableFunction(m, call, name == "for") })
	case "skipIf", "runIf":
		return newMethod(func(call goja.FunctionCall) goja.Value {
			if call.Argument(0).ToBoolean() == (name == "skipIf") {
				return function.Get("skip")
			}
			return function
		})
	case "extend":
		return newMethod(func(call goja.FunctionCall) goja.Value {
			return c.newDeclareFunction(modifiers{fixtures: c.extendFixtures(m.fixtures.resolveOverrides(c.currentSuite), call)})
		})
	case "override", "scoped":
		return newMethod(func(call goja.FunctionCall) goja.Value {
			c.overrideFixtures(m.fixtures, call)
			return function
		})
	case "describe", "suite":
		return c.exports.getExport("describe")
	default:
		return c.newHookFunction(hookKind(name), m.fixtures)
	}
	return c.newDeclareFunction(m)
}

// parseDeclaration reads the arguments of test or describe, and throws if the dialect rejects them.
func (c *collector) parseDeclaration(m modifiers, call goja.FunctionCall) declaration {
	d := declaration{title: c.parseTitle(call.Argument(0)), options: goja.Undefined()}
	d.callback = callback{fn: call.Argument(1), callSite: c.captureCallSite(), fixtures: m.fixtures}
	timeout := call.Argument(2)
	switch {
	case c.dialect.IsJest():
		c.checkJestDeclaration(m, call)
	case !ecma.IsCallable(d.fn):
		d.options = call.Argument(1)
		d.fn = call.Argument(2)
		timeout = goja.Undefined()
	case ecma.KindOf(call.Argument(2)) == ecma.KindObject:
		if !c.dialect.Has(dialect.OptionsAsThirdArgument) {
			panic(c.host.NewTypeError(`Signature "test(name, fn, { ... })" was removed in Vitest 4. Provide the options as the second argument.`))
		}
		d.options = call.Argument(2)
	}
	d.timeout = parseTimeout(c.dialect, timeout)
	d.parameterCount = countParameters(d.fn)
	return d
}

func (c *collector) checkJestDeclaration(m modifiers, call goja.FunctionCall) {
	switch fn := call.Argument(1); {
	case m.todo && (len(call.Arguments) != 1 || !goja.IsString(call.Argument(0))):
		c.throwError("Todo must be called with only a description.")
	case m.todo || ecma.IsCallable(fn):
	case m.isTable && m.skip && !m.isSuite:
		// Jest wraps the function of a table, and never calls that of a skipped one.
	case goja.IsUndefined(fn):
		c.throwError("Missing second argument. It must be a callback function. Perhaps you want to use `test.todo` for a test placeholder.")
	default:
		c.throwError("Invalid second argument, %s. It must be a callback function.", c.host.Describe(fn))
	}
}

// parseTitle converts the first argument of test or describe to a title, and throws if the dialect rejects it.
func (c *collector) parseTitle(value goja.Value) string {
	switch {
	case goja.IsString(value):
		return value.String()
	case ecma.IsCallable(value):
		if name := ecma.Get(value, "name").String(); name != "" {
			return name
		}
		if c.dialect.IsVitest() {
			return "<anonymous>"
		}
	case c.dialect.IsVitest() || goja.IsNumber(value) || goja.IsUndefined(value):
		return c.host.Describe(value)
	}
	c.throwError("Invalid first argument, %s. It must be a named class, named function, number, or string.", inspect.FormatValue(c.host.VM, value))
	return ""
}

// addNode adds a test or suite to the current suite. In Jest it also runs a suite's body.
func (c *collector) addNode(m modifiers, d declaration) {
	parent := c.requireSuite(`"` + d.title + `"`)
	if parent == nil {
		return
	}
	n := &node{callback: d.callback, title: d.title, parent: parent, isSuite: m.isSuite, options: parent.options}
	if d.timeout != 0 {
		n.options.timeout = d.timeout
	}
	c.applyVitestOptions(d.options, &m, &n.options)
	n.options.failing = n.options.failing || m.failing
	n.options.shuffle = n.options.shuffle || m.shuffle
	if m.isTable && c.dialect.Has(dialect.ConcurrentTablesAreSequential) {
		m.concurrent = false
	}
	n.options.concurrent = m.concurrent || n.options.concurrent && !m.sequential
	switch {
	case m.only:
		n.mode = modeOnly
	case m.skip:
		n.mode = modeSkip
	case m.todo || !ecma.IsCallable(d.fn):
		n.mode = modeTodo
	default:
		n.mode = modeRun
	}
	parent.children = append(parent.children, n)
	if !m.isSuite {
		n.timeout = applyDefaultTimeout(c.dialect, n.options.timeout, c.settings.TestTimeout)
		return
	}
	n.titles = append(slices.Clip(parent.titles), n.title)
	if !c.rules.defersSuiteBodies {
		c.collectSuite(n)
	}
}

// applyVitestOptions copies the properties of Vitest's options object, which may be undefined, to m and options.
func (c *collector) applyVitestOptions(object goja.Value, m *modifiers, options *nodeOptions) {
	if ecma.KindOf(object) == ecma.KindPrimitive {
		return
	}
	readOption := func(name string, apply func(goja.Value)) {
		if value := ecma.Get(object, name); !ecma.IsNullish(value) {
			apply(value)
		}
	}
	for name, flag := range map[string]*bool{"only": &m.only, "skip": &m.skip, "todo": &m.todo, "sequential": &m.sequential} {
		readOption(name, func(value goja.Value) { *flag = *flag || value.ToBoolean() })
	}
	readOption("fails", func(value goja.Value) { options.failing = value.ToBoolean() })
	readOption("concurrent", func(value goja.Value) { options.concurrent = value.ToBoolean() })
	readOption("shuffle", func(value goja.Value) { options.shuffle = value.ToBoolean() })
	readOption("timeout", func(value goja.Value) { options.timeout = parseTimeout(c.dialect, value) })
	readOption("repeats", func(value goja.Value) { options.repeats = int(value.ToInteger()) })
	readOption("meta", func(value goja.Value) { options.meta = c.mergeObjects(options.meta, value) })
	readOption("tags", func(value goja.Value) {
		if tags := c.toList(value); len(tags) > 0 && c.settings.RejectsTags {
			c.throwError("%s", describeUndefinedTag(tags[0].String()))
		}
	})
	readOption("retry", func(value goja.Value) { options.retry = parseVitestRetry(value) })
}

// collectSuite runs the body of suite synchronously, as Jest does.
func (c *collector) collectSuite(suite *node) {
	c.currentSuite = suite
	defer func() { c.currentSuite = suite.parent }()
	returned := c.host.Call(suite.fn, nil, suite.rowArguments...)
	switch {
	case c.dialect.Has(dialect.IgnoresReturnValues):
	case ecma.IsThenable(returned):
		c.throwError(`Returning a Promise from "describe" is not supported. Tests must be defined synchronously.`)
	case !goja.IsUndefined(returned):
		c.throwError(`A "describe" callback must not return a value.`)
	}
}

// collectDeferredSuites runs and awaits the bodies of the suites under parent, depth first, as Vitest does.
// It stops at the first that fails, and reports whether none did.
func (c *collector) collectDeferredSuites(ec *executionContext, parent *node) bool {
	for _, suite := range parent.children {
		if !suite.isSuite || !ecma.IsCallable(suite.fn) {
			continue
		}
		c.currentSuite = suite
		ok := c.steps.awaitStep(ec.newStep(loadStep, c.settings.LoadTimeout, suite.callSite), func() goja.Value {
			if suite.rowArguments == nil && suite.parameterCount > 0 {
				return c.host.Call(suite.fn, nil, c.exports.getExport("test"))
			}
			return c.host.Call(suite.fn, nil, suite.rowArguments...)
		})
		if ok {
			ok = c.collectDeferredSuites(ec, suite)
		}
		if !ok {
			return false
		}
	}
	return true
}

// newHookFunction returns the function that declares hooks of kind. fixtures may be nil.
func (c *collector) newHookFunction(kind hookKind, fixtures *fixtureSet) goja.Value {
	return c.host.NewFunction(string(kind), 2, func(call goja.FunctionCall) goja.Value {
		hook := c.parseHook(string(kind), call)
		hook.fixtures = fixtures
		// Vitest lets a module that a test imports declare hooks, which never run.
		suite := c.currentSuite
		if c.dialect.IsJest() {
			suite = c.requireSuite("a " + string(kind) + " hook")
		}
		if suite != nil {
			suite.addHook(kind, hook)
		}
		return goja.Undefined()
	})
}
