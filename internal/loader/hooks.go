package loader

import (
	"cmp"
	"slices"

	"github.com/cloche/cloche/internal/records"
	"github.com/cloche/cloche/vmmodules"
)

// Hooks change how specifiers resolve and how URLs load. Either function may be nil.
// They are synchronous, and serve both import and require. A hook that does not call next ends the chain.
type Hooks struct {
	Resolve func(specifier string, context ResolveContext, next ResolveFunc) (Resolved, error)
	// Load runs once for each URL, until its entry is removed.
	Load func(url string, context LoadContext, next LoadFunc) (Loaded, error)
}

// ResolveFunc is the rest of the chain of resolve hooks.
type ResolveFunc func(specifier string, context ResolveContext) (Resolved, error)

// LoadFunc is the rest of the chain of load hooks.
type LoadFunc func(url string, context LoadContext) (Loaded, error)

// ResolveContext describes the importer of a specifier and the kind of request.
// Its slice and map are shared, and must not be modified.
type ResolveContext struct {
	// ParentURL is empty for a request from Go.
	ParentURL  string
	Conditions []string
	Attributes map[string]string
	// Require selects the algorithm of require.
	Require bool
	// ResolveOnly is true if nothing will be loaded, as for require.resolve.
	ResolveOnly bool

	// parent avoids parsing ParentURL, unless a hook has changed that.
	parent *Entry
	// request is set for an import.
	request *records.Request
	// extensions is set if JavaScript code has added to require.extensions.
	extensions []string
}

// Resolved is the result of resolution.
type Resolved struct {
	URL string
	// Format is a hint for the load hooks. It may be empty.
	Format Format
}

// LoadContext describes a request for a URL. Its slice and map are shared, and must not be modified.
type LoadContext struct {
	// Format is the hint from resolution.
	Format     Format
	Conditions []string
	Attributes map[string]string
	// Require is true for require, which treats a file with an unknown extension as JavaScript.
	Require bool

	// isStatic is true for an import declaration.
	isStatic bool
}

// Loaded is the content of a URL.
type Loaded struct {
	Format Format
	Source string
	// Object is the module, for [FormatHost]. The loader sets its IsDefault and IsNamespace.
	Object *records.Object
	// Namespace is true if Object holds the exports of an ES module, and false if it is a module.exports.
	Namespace bool
}

// maxHookDepth limits the nesting of requests that hooks make from inside hooks.
const maxHookDepth = 100

// HookChain passes each request through the registered hooks, newest first, and then to the loader's
// own resolution and loading. It also enforces the loader's limits, and times each request.
type HookChain struct {
	resolver *resolver
	reader   *sourceReader
	registry *Registry
	events   *Events

	// hooks is ordered from the end of the chain to its head.
	hooks []*Hooks
	// resolveHead and loadHead are the compositions of hooks.
	resolveHead ResolveFunc
	loadHead    LoadFunc
	// depth counts the calls of the chain that are in progress.
	depth int
}

func (c *HookChain) registerInitialHooks(initial []Hooks) {
	for _, hooks := range initial {
		c.hooks = append(c.hooks, &hooks)
	}
	c.composeHooks()
}

// Register puts hooks at the head of the chain, until deregister is called.
func (c *HookChain) Register(hooks Hooks) (deregister func()) {
	c.hooks = append(c.hooks, &hooks)
	c.composeHooks()
	return func() {
		c.hooks = withoutItem(c.hooks, &hooks)
		c.composeHooks()
	}
}

// RegisterInnermost puts hooks at the end of the chain, where they run after all other hooks.
func (c *HookChain) RegisterInnermost(hooks Hooks) {
	c.hooks = slices.Insert(c.hooks, 0, &hooks)
	c.composeHooks()
}

func (c *HookChain) composeHooks() {
	c.resolveHead = c.resolver.resolveSpecifier
	c.loadHead = c.reader.loadURL
	for _, hooks := range c.hooks {
		if next := c.resolveHead; hooks.Resolve != nil {
			c.resolveHead = func(specifier string, context ResolveContext) (Resolved, error) {
				return hooks.Resolve(specifier, context, next)
			}
		}
		if next := c.loadHead; hooks.Load != nil {
			c.loadHead = func(url string, context LoadContext) (Loaded, error) { return hooks.Load(url, context, next) }
		}
	}
}

// resolveSpecifier runs the chain of resolve hooks.
func (c *HookChain) resolveSpecifier(specifier string, context ResolveContext) (Resolved, error) {
	if !c.events.hasListeners() {
		return c.resolveWithinLimits(specifier, context)
	}
	timer := c.events.startTimer()
	resolved, err := c.resolveWithinLimits(specifier, context)
	timer.emitEvent(Event{
		Step: StepResolve, URL: resolved.URL, Format: resolved.Format, Err: err,
		Specifier: specifier, ParentURL: context.ParentURL, Route: context.route(), Line: c.events.findRequestLine(context),
	})
	return resolved, err
}

// loadURL runs the chain of load hooks.
func (c *HookChain) loadURL(url string, context LoadContext) (Loaded, error) {
	if !c.events.hasListeners() {
		return c.loadWithinLimits(url, context)
	}
	timer := c.events.startTimer()
	loaded, err := c.loadWithinLimits(url, context)
	timer.emitEvent(Event{Step: StepLoad, URL: url, Format: loaded.Format, Size: len(loaded.Source), Err: err})
	return loaded, err
}

func (c *HookChain) resolveWithinLimits(specifier string, context ResolveContext) (Resolved, error) {
	c.depth++
	defer func() { c.depth-- }()
	if err := c.checkDepth(specifier); err != nil {
		return Resolved{}, err
	}
	return c.resolveHead(specifier, context)
}

func (c *HookChain) loadWithinLimits(url string, context LoadContext) (Loaded, error) {
	c.depth++
	defer func() { c.depth-- }()
	if err := cmp.Or(c.checkDepth(url), c.registry.checkSize(url)); err != nil {
		return Loaded{}, err
	}
	return c.loadHead(url, context)
}

func (c *HookChain) checkDepth(specifier string) error {
	if c.depth > maxHookDepth {
		return vmmodules.Errorf("RangeError", "", "Cannot load %s: requests from inside hooks are nested more than %d deep", specifier, maxHookDepth)
	}
	return nil
}

// withoutItem returns a copy of list without item. The original is unchanged, since a caller may be iterating over it.
func withoutItem[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(other T) bool { return other == item })
}
