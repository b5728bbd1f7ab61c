package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// fixture is one entry of Vitest's test.extend.
type fixture struct {
	name string
	// callback.fn is the fixture's value if that is not a function.
	callback
	// dependencies are the properties that its function destructures from the test context.
	dependencies []string
	// returnsValue is set if its function returns the value, instead of passing it to use.
	returnsValue bool
	// auto sets it up even if no function requests it.
	auto bool
	// isFileScoped is set if one value serves the whole file.
	isFileScoped bool
	// base is the fixture of the same name that it replaces, or nil.
	base *fixture
}

// fixtureSet holds the fixtures of one extended test function. It is immutable once built.
type fixtureSet struct {
	// names are in order of declaration.
	names  []string
	byName map[string]*fixture
}

// resolveOverrides returns the replacement of set in suite or its nearest ancestor that has one, or else set. Both may be nil.
func (set *fixtureSet) resolveOverrides(suite *node) *fixtureSet {
	for ; suite != nil; suite = suite.parent {
		if replacement := suite.fixtureOverrides[set]; replacement != nil {
			return replacement
		}
	}
	return set
}

// overrideFixtures implements test.override: it extends set for the tests of the current suite.
func (c *collector) overrideFixtures(set *fixtureSet, call goja.FunctionCall) {
	suite := c.requireSuite("fixtures")
	replacement := c.extendFixtures(set.resolveOverrides(suite), call)
	if suite.fixtureOverrides == nil {
		suite.fixtureOverrides = map[*fixtureSet]*fixtureSet{}
	}
	suite.fixtureOverrides[set] = replacement
}

// extendFixtures returns a copy of base, which may be nil, with the fixtures of a call of test.extend.
// Its arguments are an object of fixtures, or the name, optional options and value of one.
func (c *collector) extendFixtures(base *fixtureSet, call goja.FunctionCall) *fixtureSet {
	set := &fixtureSet{byName: map[string]*fixture{}}
	if base != nil {
		set.names = slices.Clone(base.names)
		set.byName = maps.Clone(base.byName)
	}
	first := call.Argument(0)
	if goja.IsString(first) {
		value := call.Argument(1)
		options := goja.Undefined()
		if len(call.Arguments) > 2 {
			value = call.Argument(2)
			options = call.Argument(1)
		}
		added := c.addFixture(set, first.String(), value, options)
		added.returnsValue = true
		return set
	}
	for _, name := range first.ToObject(c.host.Runtime).Keys() {
		value, options := splitFixtureTuple(ecma.Get(first, name))
		c.addFixture(set, name, value, options)
	}
	return set
}

// splitFixtureTuple returns the parts of a definition of the form [value, options]. Any other definition is a value without options.
func splitFixtureTuple(definition goja.Value) (value, options goja.Value) {
	second := ecma.Get(definition, "1")
	hasOption := func(name string) bool { return !goja.IsUndefined(ecma.Get(second, name)) }
	if ecma.IsArray(definition) && slices.ContainsFunc([]string{"auto", "injected", "scope"}, hasOption) {
		return ecma.Get(definition, "0"), second
	}
	return definition, goja.Undefined()
}

// addFixture adds or replaces a fixture of set. A replacement without options inherits those of its base.
func (c *collector) addFixture(set *fixtureSet, name string, value, options goja.Value) *fixture {
	f := &fixture{name: name, base: set.byName[name]}
	if _, isProvided := c.settings.Provided[name]; isProvided && ecma.Get(options, "injected").ToBoolean() {
		value = c.getProvidedValue(name)
	}
	timeout := applyDefaultTimeout(c.dialect, 0, max(c.settings.HookTimeout, c.settings.TestTimeout))
	f.callback = callback{fn: value, callSite: c.captureCallSite(), timeout: timeout}
	if ecma.IsCallable(value) {
		f.dependencies = c.listRequestedFixtures(value, 0)
	}
	switch {
	case f.base == nil:
		set.names = append(set.names, name)
	case goja.IsUndefined(options):
		f.auto = f.base.auto
		f.isFileScoped = f.base.isFileScoped
	}
	f.auto = f.auto || ecma.Get(options, "auto").ToBoolean()
	switch scope := ecma.Get(options, "scope"); {
	case scope.String() == "file", scope.String() == "worker":
		f.isFileScoped = true
	case scope.String() != "test" && !ecma.IsNullish(scope):
		c.throwError("The %q fixture has unknown scope %q.", name, scope.String())
	}
	set.byName[name] = f
	return f
}

// listRequestedFixtures returns the properties that fn destructures from the test context, which is its parameter at index.
// It throws if that parameter has another form.
func (c *realmContext) listRequestedFixtures(fn goja.Value, index int) []string {
	names, err := parseDestructuredNames(fn.String(), index)
	if err != nil {
		c.throwError("%v", err)
	}
	return names
}

var (
	commentPattern = lazyregexp.New(`(?s)/\*.*?\*/|//[^\n]*`)
	// parametersPattern matches the only parameter of an arrow function without parentheses, or else the opening parenthesis.
	parametersPattern   = lazyregexp.New(`^(?:async\s+)?([\w$]+)\s*=>|\(`)
	propertyNamePattern = lazyregexp.New(`^["']?([^\s"':=]+)`)
)

// parseDestructuredNames returns the property names in the object pattern that is the parameter at index of a function's source.
func parseDestructuredNames(source string, index int) (names []string, err error) {
	source = commentPattern().ReplaceAllString(source, "")
	match := parametersPattern().FindStringSubmatchIndex(source)
	if match == nil {
		return nil, nil
	}
	parameters := splitList(source[match[1]:])
	if match[2] >= 0 {
		parameters = []string{source[match[2]:match[3]]}
	}
	if index >= len(parameters) {
		return nil, nil
	}
	properties, isObjectPattern := strings.CutPrefix(parameters[index], "{")
	if !isObjectPattern {
		return nil, fmt.Errorf("A function that uses fixtures must destructure its context, as in ({ task }) => {}. Instead, received %q.", parameters[index])
	}
	for _, property := range splitList(properties) {
		if strings.HasPrefix(property, "...") {
			return nil, fmt.Errorf("Rest parameters are not supported in fixtures, received %q.", property)
		}
		if name := propertyNamePattern().FindStringSubmatch(property); name != nil {
			names = append(names, name[1])
		}
	}
	return names, nil
}

// splitList splits source at its top-level commas, up to the bracket that closes the list. It drops empty items.
func splitList(source string) (items []string) {
	depth, start := 0, 0
	for i, char := range source {
		switch char {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth--
		}
		if depth < 0 || depth == 0 && char == ',' {
			if item := strings.TrimSpace(source[start:i]); item != "" {
				items = append(items, item)
			}
			start = i + 1
		}
		if depth < 0 {
			break
		}
	}
	return items
}
