package runner

import (
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/jestcompat/internal/config"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// mode is the modifier that selects or deselects a test or suite. Its values are those of Vitest's task.mode.
type mode string

const (
	modeRun  mode = "run"
	modeOnly mode = "only"
	modeSkip mode = "skip"
	modeTodo mode = "todo"
)

// hookKind is the name of the function that declares a hook.
type hookKind string

const (
	beforeAll  hookKind = "beforeAll"
	afterAll   hookKind = "afterAll"
	aroundAll  hookKind = "aroundAll"
	beforeEach hookKind = "beforeEach"
	afterEach  hookKind = "afterEach"
	aroundEach hookKind = "aroundEach"

	onTestFailed hookKind = "onTestFailed"
)

// positionSeparator joins the titles in the name of a [result.RunPosition], in every dialect.
const positionSeparator = " > "

// nodeOptions are the options that a node inherits from its suite.
type nodeOptions struct {
	timeout             time.Duration
	retry               retryPolicy
	repeats             int
	concurrent, shuffle bool
	// failing marks a test that is expected to fail.
	failing bool
	// meta is the initial value of Vitest's task.meta, or nil.
	meta goja.Value
}

// node is a test or a suite. The root suite represents the file.
type node struct {
	callback
	options nodeOptions
	title   string
	parent  *node
	mode    mode
	// index numbers the file's tests, and separately its suites, in order of declaration.
	index int
	// scheduled is set if this session runs the test, or a test under the suite.
	scheduled bool
	// task is Vitest's object for the node. It is created on first use.
	task *goja.Object

	// These fields are only for suites.
	isSuite  bool
	children []*node
	hooks    map[hookKind][]*callback
	// titles are those of the suite and its ancestors, outermost first.
	titles []string
	// fixtureOverrides maps a set of fixtures to its replacement for the tests of the suite.
	fixtureOverrides map[*fixtureSet]*fixtureSet

	// setupErrors are those of the beforeAll hooks around a test.
	setupErrors []testError
	// presetStatus is Skipped or Todo for a test that is not to run, and otherwise empty.
	presetStatus result.Status
}

// newRootSuite returns an empty file, whose tests inherit their options from settings.
func newRootSuite(settings *config.Run) *node {
	retry := retryPolicy{count: settings.Retry, delay: settings.RetryDelay, pattern: settings.RetryCondition}
	return &node{isSuite: true, mode: modeRun, options: nodeOptions{retry: retry, concurrent: settings.Concurrent, shuffle: settings.Randomize}}
}

func (n *node) isRoot() bool { return n.parent == nil }

func (n *node) isTest() bool { return !n.isSuite }

func (n *node) isOnly() bool { return n.mode == modeOnly }

// getFullName joins the titles of the node and its suites with separator.
func (n *node) getFullName(separator string) string {
	if n.isSuite {
		return strings.Join(n.titles, separator)
	}
	return strings.Join(append(slices.Clip(n.parent.titles), n.title), separator)
}

func (n *node) getTestPosition() result.RunPosition {
	return result.RunPosition{Phase: result.Testing, Index: n.index, Name: n.getFullName(positionSeparator)}
}

// getHookPosition returns the position of the suite's hooks of kind, which run in phase.
func (n *node) getHookPosition(phase result.Phase, kind hookKind) result.RunPosition {
	name := strings.Join(append(slices.Clip(n.titles), string(kind)), positionSeparator)
	return result.RunPosition{Phase: phase, Index: n.index, Name: name}
}

func (n *node) addHook(kind hookKind, hook *callback) {
	if n.hooks == nil {
		n.hooks = map[hookKind][]*callback{}
	}
	n.hooks[kind] = append(n.hooks[kind], hook)
}

// listEachHooks returns the hooks of kind around a test: one list for each suite that has any, outermost first.
func (n *node) listEachHooks(kind hookKind) (hooks [][]*callback) {
	for suite := n.parent; suite != nil; suite = suite.parent {
		if len(suite.hooks[kind]) > 0 {
			hooks = append(hooks, suite.hooks[kind])
		}
	}
	slices.Reverse(hooks)
	return hooks
}

// walkTree calls visit with the node and each descendant, in pre-order.
func (n *node) walkTree(visit func(*node)) {
	visit(n)
	for _, child := range n.children {
		child.walkTree(visit)
	}
}

// hasDescendant reports whether predicate returns true for a node below this one.
func (n *node) hasDescendant(predicate func(*node) bool) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool { return predicate(child) || child.hasDescendant(predicate) })
}

// isWithin reports whether n, which may be nil, is suite or a descendant of it.
func (n *node) isWithin(suite *node) bool {
	return n != nil && (n == suite || n.parent.isWithin(suite))
}

// assignIndexes sets the index of every node of the tree, and returns its tests in that order.
func (n *node) assignIndexes() (tests []*node) {
	suiteCount := 0
	n.walkTree(func(visited *node) {
		if visited.isSuite {
			visited.index = suiteCount
			suiteCount++
		} else {
			visited.index = len(tests)
			tests = append(tests, visited)
		}
	})
	return tests
}

// shuffleSuites reorders the children of each suite that has the shuffle option. The order depends only on seed.
func (n *node) shuffleSuites(seed int64) {
	n.walkTree(func(suite *node) {
		if !suite.options.shuffle {
			return
		}
		children := suite.children
		random := rand.New(rand.NewPCG(uint64(seed), uint64(suite.index)))
		random.Shuffle(len(children), func(i, j int) { children[i], children[j] = children[j], children[i] })
	})
}

// scheduleTests marks as scheduled the nodes for which isPendingTest returns true, or with onlyFirst the first of them, and their ancestors.
func (n *node) scheduleTests(isPendingTest func(*node) bool, onlyFirst bool) {
	n.walkTree(func(test *node) {
		if !isPendingTest(test) || onlyFirst && n.scheduled {
			return
		}
		for marked := test; marked != nil && !marked.scheduled; marked = marked.parent {
			marked.scheduled = true
		}
	})
}
