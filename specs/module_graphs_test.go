package specs

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// modelModule is a module of a random graph, with its state in a model of the standard's algorithms.
type modelModule struct {
	id int
	// requests are in source order; stars and importsX are subsets of them.
	requests, stars, importsX []*modelModule
	exportsX                  bool
	// The module logs each of its awaits+1 steps, and throws in step throwsAt, if it has one.
	awaits, throwsAt int

	status                               string
	index, ancestor, asyncOrder, pending int
	root                                 *modelModule
	parents                              []*modelModule
	err                                  string
}

// modelGraph is a graph whose entries are all evaluated at once.
type modelGraph struct {
	modules, entries []*modelModule

	log          []string
	jobs         []func()
	stack        []*modelModule
	index, order int
}

func generateModelGraph(seed uint64) *modelGraph {
	random := rand.New(rand.NewPCG(seed, 0))
	g := &modelGraph{}
	oneIn := func(n int) bool { return random.IntN(n) == 0 }
	for id := range 1 + random.IntN(8) {
		g.modules = append(g.modules, &modelModule{id: id, exportsX: !oneIn(3), awaits: max(0, random.IntN(7)-3), throwsAt: -1})
	}
	for _, m := range g.modules {
		if oneIn(8) {
			m.throwsAt = random.IntN(m.awaits + 1)
		}
		for _, id := range random.Perm(len(g.modules))[:random.IntN(min(3, len(g.modules))+1)] {
			m.requests = append(m.requests, g.modules[id])
			if oneIn(2) {
				m.stars = append(m.stars, g.modules[id])
			} else if oneIn(4) {
				m.importsX = append(m.importsX, g.modules[id])
			}
		}
	}
	for range 1 + random.IntN(3) {
		g.entries = append(g.entries, g.modules[random.IntN(len(g.modules))])
	}
	return g
}

func (m *modelModule) formatSource() string {
	var text strings.Builder
	for _, dependency := range m.requests {
		switch {
		case slices.Contains(m.stars, dependency):
			fmt.Fprintf(&text, "export * from '%d'; ", dependency.id)
		case slices.Contains(m.importsX, dependency):
			fmt.Fprintf(&text, "import { x as x%[1]d } from '%[1]d'; ", dependency.id)
		default:
			fmt.Fprintf(&text, "import '%d'; ", dependency.id)
		}
	}
	if m.exportsX {
		text.WriteString("export let x; ")
	}
	for step := range m.awaits + 1 {
		if step > 0 {
			text.WriteString("await 0; ")
		}
		fmt.Fprintf(&text, "log('%d.%d'); ", m.id, step)
		if step == m.throwsAt {
			fmt.Fprintf(&text, "throw 'error%d'; ", m.id)
		}
	}
	return text.String()
}

// findProviders returns the modules that provide this module's export x. The export resolves if there is exactly one.
func (m *modelModule) findProviders(seen map[*modelModule]bool) (found []*modelModule) {
	if seen[m] {
		return nil
	}
	seen[m] = true
	if m.exportsX {
		return []*modelModule{m}
	}
	for _, star := range m.stars {
		found = append(found, star.findProviders(seen)...)
	}
	return found
}

func (m *modelModule) canLink(seen map[*modelModule]bool) bool {
	if seen[m] {
		return true
	}
	seen[m] = true
	return !slices.ContainsFunc(m.importsX, func(from *modelModule) bool { return len(from.findProviders(map[*modelModule]bool{})) != 1 }) &&
		!slices.ContainsFunc(m.requests, func(dependency *modelModule) bool { return !dependency.canLink(seen) })
}

// simulateEvaluation returns the steps in execution order, followed by the result of each entry.
func (g *modelGraph) simulateEvaluation() string {
	if slices.ContainsFunc(g.entries, func(entry *modelModule) bool { return !entry.canLink(map[*modelModule]bool{}) }) {
		return "SyntaxError"
	}
	var awaited []*modelModule
	for _, entry := range g.entries {
		if entry.root != nil && entry.err == "" {
			entry = entry.root
		}
		if err := g.evaluateModule(entry); err != "" {
			for _, m := range g.stack {
				m.status = "evaluated"
				m.err = err
			}
		}
		g.stack = nil
		awaited = append(awaited, entry)
	}
	for ; len(g.jobs) > 0; g.jobs = g.jobs[1:] {
		g.jobs[0]()
	}
	for _, m := range awaited {
		g.log = append(g.log, "="+m.err)
	}
	return strings.Join(g.log, " ")
}

// https://tc39.es/ecma262/#sec-innermoduleevaluation
func (g *modelGraph) evaluateModule(m *modelModule) (err string) {
	if m.status != "" {
		return m.err
	}
	m.status = "evaluating"
	m.index = g.index
	m.ancestor = g.index
	g.index++
	g.stack = append(g.stack, m)
	for _, dependency := range m.requests {
		if err := g.evaluateModule(dependency); err != "" {
			return err
		}
		if dependency.status == "evaluating" {
			m.ancestor = min(m.ancestor, dependency.ancestor)
		} else {
			dependency = dependency.root
			if dependency.err != "" {
				return dependency.err
			}
		}
		if dependency.asyncOrder > 0 {
			m.pending++
			dependency.parents = append(dependency.parents, m)
		}
	}
	if m.pending > 0 || m.awaits > 0 {
		g.order++
		m.asyncOrder = g.order
	}
	if m.pending == 0 {
		if err := g.executeStep(m, 0); err != "" {
			return err
		}
	}
	if m.ancestor == m.index {
		start := slices.Index(g.stack, m)
		for _, member := range g.stack[start:] {
			member.status = "started"
			member.root = m
		}
		g.stack = g.stack[:start]
	}
	return ""
}

// executeStep runs a module up to its next await. It returns an error only for a module without awaits.
func (g *modelGraph) executeStep(m *modelModule, step int) string {
	var err string
	g.log = append(g.log, fmt.Sprintf("%d.%d", m.id, step))
	if step == m.throwsAt {
		err = fmt.Sprint("error", m.id)
	}
	switch {
	case m.awaits == 0:
		return err
	case err != "":
		g.jobs = append(g.jobs, func() { m.rejectModule(err) })
	case step < m.awaits:
		g.jobs = append(g.jobs, func() { g.executeStep(m, step+1) })
	default:
		g.jobs = append(g.jobs, func() { g.fulfillModule(m) })
	}
	return ""
}

// https://tc39.es/ecma262/#sec-async-module-execution-fulfilled
func (g *modelGraph) fulfillModule(m *modelModule) {
	if m.err != "" {
		return
	}
	m.asyncOrder = 0
	ready := m.gatherAvailableAncestors(nil)
	slices.SortFunc(ready, func(a, b *modelModule) int { return a.asyncOrder - b.asyncOrder })
	for _, parent := range ready {
		if parent.err != "" {
			continue
		}
		if err := g.executeStep(parent, 0); err != "" {
			parent.rejectModule(err)
		} else if parent.awaits == 0 {
			parent.asyncOrder = 0
		}
	}
}

func (m *modelModule) gatherAvailableAncestors(ready []*modelModule) []*modelModule {
	for _, parent := range m.parents {
		if parent.err != "" || parent.root.err != "" || slices.Contains(ready, parent) {
			continue
		}
		parent.pending--
		if parent.pending == 0 {
			ready = append(ready, parent)
			if parent.awaits == 0 {
				ready = parent.gatherAvailableAncestors(ready)
			}
		}
	}
	return ready
}

func (m *modelModule) rejectModule(err string) {
	if m.err == "" {
		m.err = err
		m.asyncOrder = 0
		for _, parent := range m.parents {
			parent.rejectModule(err)
		}
	}
}

// graphDriver evaluates each graph in graphs.json with node:vm, and prints its steps and results.
const graphDriver = `
import { SourceTextModule } from 'node:vm';
import graphs from './graphs.json' with { type: 'json' };

process.on('unhandledRejection', () => {});
for (const { sources, entries } of graphs) {
  const steps = [];
  globalThis.log = (step) => steps.push(step);
  const modules = sources.map((source) => new SourceTextModule(source));
  for (const module of modules) module.linkRequests(module.moduleRequests.map(({ specifier }) => modules[specifier]));
  try {
    for (const entry of entries) if (modules[entry].status === 'unlinked') modules[entry].instantiate();
  } catch (error) {
    console.log(error.name);
    continue;
  }
  const results = entries.map(() => 'pending');
  entries.forEach((entry, at) => modules[entry].evaluate().then(() => '', String).then((error) => results[at] = '=' + error));
  await new Promise((resolve) => setImmediate(resolve));
  console.log([...steps, ...results].join(' '));
}
`

// expectModelResults runs graphDriver on the graphs of the first count seeds, and compares each line with the model's.
func expectModelResults(count uint64) {
	GinkgoHelper()
	graphs := make([]map[string]any, count)
	expected := make([]string, count)
	for seed := range count {
		g := generateModelGraph(seed)
		var sources []string
		var entries []int
		for _, m := range g.modules {
			sources = append(sources, m.formatSource())
		}
		for _, m := range g.entries {
			entries = append(entries, m.id)
		}
		graphs[seed], expected[seed] = map[string]any{"sources": sources, "entries": entries}, g.simulateEvaluation()
	}
	data, err := json.Marshal(graphs)
	Expect(err).NotTo(HaveOccurred())
	results := tree{"main.mjs": graphDriver, "graphs.json": string(data)}.runAndGetOutput("main.mjs")
	Expect(results).To(HaveLen(len(expected)))
	var differences []string
	for seed, result := range results {
		if result != expected[seed] {
			differences = append(differences, fmt.Sprintf("seed %d printed %s\n  expected %s\n  of %q from %v", seed, result, expected[seed], graphs[seed]["sources"], graphs[seed]["entries"]))
		}
	}
	Expect(differences[:min(len(differences), 3)]).To(BeEmpty(), "%d of %d graphs differ", len(differences), count)
}

var _ = Describe("random module graphs", func() {
	It("evaluate in the standard's order, with its errors", matchesNode, func() { expectModelResults(3000) })
})
