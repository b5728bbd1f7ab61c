package graph

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

// newTestGraph returns a graph whose root is 0.js, and in which the module i.js imports those in imports[i].
// Each module has 1000 bytes and takes one millisecond.
func newTestGraph(imports [][]int) *Graph {
	graph := &Graph{Roots: []int{0}}
	for index, importedIndexes := range imports {
		module := &Module{Name: fmt.Sprintf("src/%d.js", index), Size: 1000, Self: Duration(time.Millisecond), Parent: -1}
		for line, imported := range importedIndexes {
			module.Imports = append(module.Imports, Import{Module: imported, Specifier: fmt.Sprintf("./%d.js", imported), Route: "import", Line: line + 1})
		}
		graph.Modules = append(graph.Modules, module)
	}
	graph.buildTree()
	graph.Cycles = graph.findCycles()
	return graph
}

func TestFindCycles(t *testing.T) {
	for name, test := range map[string]struct{ imports, expected [][]int }{
		"diamond":                {[][]int{{1, 2}, {3}, {3}, {}}, [][]int{}},
		"self-import":            {[][]int{{1}, {1}}, [][]int{{1}}},
		"cycle below the root":   {[][]int{{1}, {2}, {1, 3}, {}}, [][]int{{1, 2}}},
		"overlapping cycles":     {[][]int{{1}, {0, 2}, {1}}, [][]int{{0, 1, 2}}},
		"edge to finished cycle": {[][]int{{1, 3}, {2}, {1}, {2, 4}, {3}}, [][]int{{1, 2}, {3, 4}}},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(newTestGraph(test.imports).Cycles).To(Equal(test.expected))
		})
	}
}

func TestWriteTree(t *testing.T) {
	graph := newTestGraph([][]int{{1, 2}, {}, {3}, {1, 2}})
	const header = "     total       self\n   4.00 ms    1.00 ms  src/0.js\n   2.00 ms    1.00 ms  ├─ src/2.js\n"
	const footer = "   1.00 ms    1.00 ms  └─ src/1.js\n\n4 modules, 4.0 kB, 4.00 ms\nCycle: src/2.js, src/3.js\n"
	for name, test := range map[string]struct {
		options  TreeOptions
		expected string
	}{
		"all levels": {TreeOptions{}, header + "   1.00 ms    1.00 ms  │  └─ src/3.js\n" + footer},
		"one level":  {TreeOptions{Depth: 1}, header + footer},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			var output strings.Builder
			g.Expect(graph.WriteTree(&output, test.options)).To(Succeed())
			g.Expect(output.String()).To(Equal(test.expected))
		})
	}
}

func TestExplain(t *testing.T) {
	graph := newTestGraph([][]int{{1, 2}, {2, 4}, {3, 4}, {}, {}})
	for _, query := range []string{"src/2.js", "./src/2.js", "2.js", "2"} {
		t.Run(query, func(t *testing.T) {
			g := NewWithT(t)
			explanation, err := graph.Explain(query)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(explanation.Matched.Modules).To(Equal(1))
			g.Expect(explanation.Exclusive.Modules).To(Equal(2), "3.js is exclusive, and 4.js is shared")
			g.Expect(explanation.Chains).To(Equal([][]Link{
				{{"src/0.js", "./2.js", "import", 2}, {Name: "src/2.js"}},
				{{"src/0.js", "./1.js", "import", 1}, {"src/1.js", "./2.js", "import", 1}, {Name: "src/2.js"}},
			}))
		})
	}
	NewWithT(t).Expect(graph.Explain("rc/2.js")).Error().To(MatchError(`nothing that was loaded matches "rc/2.js"`))
}
