package runner

import (
	"slices"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/result"
)

// testSelector applies only, skip, todo and the name pattern to a collected tree, and validates it.
type testSelector struct {
	realmContext
	root            *node
	passWithNoTests bool
}

// assignPresetStatuses sets presetStatus on each test that must not run. tests lists all the tests of the tree.
func (s *testSelector) assignPresetStatuses(tests []*node) {
	if s.dialect.IsJest() {
		selectAsJest(s.root, tests)
	} else {
		selectAsVitest(s.root, !s.root.hasDescendant((*node).isOnly))
	}
	pattern := s.settings.NamePattern
	if pattern == nil {
		return
	}
	separator := " "
	if s.dialect.Has(dialect.NamePatternMatchesFullName) {
		separator = s.rules.titleSeparator
	}
	for _, test := range tests {
		if !pattern.Match(test.getFullName(separator)) {
			test.presetStatus = result.Skipped
		}
	}
}

// selectAsJest propagates each suite's mode to the children that have none, and then selects tests by their own mode.
func selectAsJest(root *node, tests []*node) {
	root.walkTree(func(suite *node) {
		hasOnlyTest := slices.ContainsFunc(suite.children, func(child *node) bool { return child.isTest() && child.isOnly() })
		for _, child := range suite.children {
			switch {
			case child.isTest() && suite.mode == modeSkip:
				child.mode = modeSkip
			case child.mode == modeRun && (child.isSuite || !hasOnlyTest):
				child.mode = suite.mode
			}
		}
	})
	isFocused := slices.ContainsFunc(tests, (*node).isOnly)
	for _, test := range tests {
		switch {
		case test.mode == modeTodo:
			test.presetStatus = result.Todo
		case test.mode == modeSkip || isFocused && !test.isOnly():
			test.presetStatus = result.Skipped
		}
	}
}

// selectAsVitest selects the tests under the innermost only modifiers.
// isIncluded reports that suite or an ancestor has that modifier, or that no node of the file does.
func selectAsVitest(suite *node, isIncluded bool) {
	hasOnly := suite.hasDescendant((*node).isOnly)
	for _, child := range suite.children {
		isChildIncluded := isIncluded && !hasOnly || child.isOnly()
		if (suite.mode == modeSkip || suite.mode == modeTodo) && child.mode != modeSkip && child.mode != modeTodo {
			child.mode = suite.mode
		}
		switch {
		case child.isSuite:
			selectAsVitest(child, isChildIncluded)
		case child.mode == modeTodo:
			child.presetStatus = result.Todo
		case child.mode == modeSkip || !isChildIncluded:
			child.presetStatus = result.Skipped
		}
	}
}

// validateTree returns a failure for each forbidden only modifier, and for each empty suite that the dialect rejects.
func (s *testSelector) validateTree() (failures []result.Failure) {
	s.root.walkTree(func(n *node) {
		for _, message := range s.validateNode(n) {
			failures = append(failures, result.Failure{Message: message})
		}
	})
	return failures
}

func (s *testSelector) validateNode(n *node) (messages []string) {
	isEmptySuite := n.isSuite && !n.hasDescendant((*node).isTest)
	switch {
	case n.isOnly() && !s.settings.AllowOnly:
		return []string{`Unexpected .only modifier on "` + n.getFullName(s.rules.titleSeparator) + `". Remove it, or pass --allowOnly.`}
	case !isEmptySuite || s.dialect.IsVitest() && s.passWithNoTests:
	case n.isRoot():
		if len(n.children) == 0 || s.dialect.IsJest() {
			return []string{s.rules.emptyFileMessage}
		}
	case s.dialect.IsVitest():
		if n.isOnly() || n.mode == modeRun && !s.root.hasDescendant((*node).isOnly) {
			return []string{"No test found in suite " + n.title}
		}
	default:
		for _, kind := range []hookKind{beforeAll, beforeEach, afterEach, afterAll} {
			if len(n.hooks[kind]) > 0 {
				messages = append(messages, "Invalid: "+string(kind)+"() may not be used in a describe block containing no tests.")
			}
		}
	}
	return messages
}
