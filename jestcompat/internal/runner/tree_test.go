package runner

import (
	"slices"
	"strings"
	"testing"
)

// newTestNode returns a test, or a suite if it has children.
func newTestNode(title string, children ...*node) *node {
	n := &node{title: title, mode: modeRun, isSuite: len(children) > 0, children: children}
	for _, child := range children {
		child.parent = n
	}
	return n
}

// joinTitles returns the titles of the nodes of a tree for which predicate returns true, in pre-order.
func joinTitles(root *node, predicate func(*node) bool) (titles string) {
	root.walkTree(func(n *node) {
		if predicate(n) {
			titles += n.title
		}
	})
	return titles
}

func TestScheduleTests(t *testing.T) {
	for _, test := range []struct {
		pending   string
		onlyFirst bool
		expected  string
	}{
		{"", false, ""},
		{"abcd", false, "RaSbcd"},
		{"ad", false, "Rad"},
		{"abcd", true, "Ra"},
		{"cd", true, "RSc"},
	} {
		root := newTestNode("R",
			newTestNode("a"), newTestNode("S", newTestNode("b"), newTestNode("c")), newTestNode("d"))
		root.scheduleTests(func(n *node) bool { return strings.Contains(test.pending, n.title) }, test.onlyFirst)
		if actual := joinTitles(root, func(n *node) bool { return n.scheduled }); actual != test.expected {
			t.Errorf("%+v: got %q", test, actual)
		}
	}
}

func TestShuffleDependsOnlyOnSeed(t *testing.T) {
	const declared = "abcdefghijkl"
	shuffle := func(seed int64) string {
		root := &node{isSuite: true, options: nodeOptions{shuffle: true}}
		for _, title := range declared {
			root.children = append(root.children, &node{title: string(title)})
		}
		root.shuffleSuites(seed)
		return joinTitles(root, (*node).isTest)
	}
	for seed := range int64(20) {
		order, repeated := shuffle(seed), shuffle(seed)
		if order != repeated || order == shuffle(seed+1) || string(slices.Sorted(slices.Values([]byte(order)))) != declared {
			t.Errorf("seed %d: got %q and %q, expected one permutation that the next seed changes", seed, order, repeated)
		}
	}
}

func TestGroupConcurrentNodes(t *testing.T) {
	// An uppercase letter is a concurrent test, a lowercase one a sequential test, and "-" a test that is not scheduled.
	for _, test := range []struct {
		siblings  string
		isBatched bool
		expected  string
	}{
		{"ab", false, "a b"},
		{"ABcDE", false, "AB c DE"},
		{"ABcDE", true, "ABDE c"},
		{"aB-C", false, "a BC -"},
	} {
		var siblings []*node
		for _, title := range test.siblings {
			siblings = append(siblings, &node{title: string(title), scheduled: title != '-', options: nodeOptions{concurrent: title < 'a'}})
		}
		var groups []string
		for _, group := range groupConcurrentNodes(siblings, test.isBatched) {
			groups = append(groups, joinTitles(&node{isSuite: true, children: group}, (*node).isTest))
		}
		if actual := strings.Join(groups, " "); actual != test.expected {
			t.Errorf("%+v: got %q", test, actual)
		}
	}
}
