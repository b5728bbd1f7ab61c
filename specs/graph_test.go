package specs

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
	"pgregory.net/rapid"
)

var _ = Describe("cloche graph", func() {
	program := tree{
		"main.mjs":                       "import './a.mjs'\nimport 'big'\nconsole.log('from the program'); setInterval(() => {}, 1000)",
		"a.mjs":                          "import './b.mjs'",
		"b.mjs":                          "import './a.mjs'\nimport 'big/part.js'",
		"node_modules/big/package.json":  `{"version": "1.2.3"}`,
		"node_modules/big/index.js":      "require('./part.js'); require('tiny'); try { require('optional') } catch {}",
		"node_modules/big/part.js":       "",
		"node_modules/tiny/index.js":     "require('os')",
		"node_modules/tiny/package.json": `{"version": "0.0.1"}`,
	}
	removeMeasurements := func(text string) []string {
		return strings.Split(strings.TrimSpace(regexp.MustCompile(`(?m)^.* ms  |, [\d.]+ kB, [\d.]+ ms`).ReplaceAllString(text, "")), "\n")
	}
	type graphJSON struct {
		Modules []struct {
			Name        string
			Self, Total float64
			Steps       map[string]float64
		}
		Cycles [][]int
		Total  float64
	}
	runGraphCommand := func(files tree, arguments ...string) (graph graphJSON) {
		GinkgoHelper()
		result := runCloche(files.writeTempDir(), append([]string{"graph", "main.mjs", "--json"}, arguments...)...)
		Expect(json.Unmarshal([]byte(result.Stdout), &graph)).To(Succeed(), result.Stderr)
		return graph
	}

	It("prints a tree with packages collapsed, and the cycles, after the entry has run", func() {
		result := runCloche(program.writeTempDir(), "graph", "main.mjs")
		Expect(result.ExitCode).To(BeZero())
		Expect(result.Stderr).To(Equal("from the program\n"))
		Expect(removeMeasurements(result.Stdout)).To(ConsistOf(
			ContainSubstring("total"), "main.mjs", HaveSuffix("─ a.mjs"), HaveSuffix("  └─ b.mjs"), HaveSuffix(`─ big@1.2.3 (2 files)  [cannot find "optional"]`),
			HaveSuffix("  └─ tiny@0.0.1 (1 file)"), HaveSuffix("     └─ node:os"), "", "7 modules", "Cycle: a.mjs, b.mjs"))
	})

	It("expands packages and limits the depth", func() {
		Expect(runCloche(program.writeTempDir(), "graph", "--all", "--depth=1", "main.mjs").Stdout).To(And(ContainSubstring("node_modules/big/index.js"), Not(ContainSubstring("tiny"))))
	})

	It("reports why a package is loaded, and the modules that only it imports", func() {
		dir := program.writeTempDir()
		Expect(removeMeasurements(runCloche(dir, "graph", "main.mjs", "--why", "big").Stdout)).To(Equal([]string{
			"big: 2 modules", "With what only it brings in: 4 modules", "",
			`  main.mjs:2  import "big"`, "  node_modules/big/index.js", "",
			`  main.mjs:1  import "./a.mjs"`, `  a.mjs:1  import "./b.mjs"`, `  b.mjs:2  import "big/part.js"`, "  node_modules/big/part.js",
		}))
		for query, last := range map[string]string{"os": "node:os", "./b.mjs": "b.mjs", "part": "node_modules/big/part.js"} {
			Expect(runCloche(dir, "graph", "main.mjs", "--json", "--why", query).Stdout).To(ContainSubstring(`{"name":%q}]`, last))
		}
		result := runCloche(dir, "graph", "main.mjs", "--why", "absent")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stderr).To(ContainSubstring(`nothing that was loaded matches "absent"`))
	})

	It("writes JSON in which the entry's time is the total", func() {
		graph := runGraphCommand(program)
		Expect(graph.Modules[0].Name).To(Equal("main.mjs"))
		Expect(graph.Modules[0].Steps).To(HaveLen(5))
		Expect(graph.Modules[0].Total).To(Equal(graph.Total))
	})

	It("finds exactly the cycles of any graph", func() {
		// One run of the command covers many small graphs, because process start dominates the time.
		const graphs, size = 40, 5
		files := tree{}
		expected := []string{}
		for g := range graphs {
			edges := rapid.SliceOfN(rapid.IntRange(0, size*size-1), 0, 10).Example(g)
			var reaches [size][size]bool
			name := func(i int) string { return fmt.Sprintf("g%d_%d.mjs", g, i) }
			for i := range size {
				files["main.mjs"], files[name(i)] = files["main.mjs"]+"import './"+name(i)+"';", ""
			}
			for _, edge := range edges {
				reaches[edge/size][edge%size] = true
				files[name(edge/size)] += "import './" + name(edge%size) + "';"
			}
			for step := range size * size * size {
				via := step / size / size
				from := step / size % size
				to := step % size
				reaches[from][to] = reaches[from][to] || reaches[from][via] && reaches[via][to]
			}
			for i := range size {
				var members []string
				for j := range size {
					if reaches[i][j] && reaches[j][i] {
						members = append(members, name(j))
					}
				}
				if len(members) > 0 && members[0] == name(i) {
					expected = append(expected, fmt.Sprint(members))
				}
			}
		}
		graph := runGraphCommand(files)
		var found []string
		for _, cycle := range graph.Cycles {
			var members []string
			for _, index := range cycle {
				members = append(members, graph.Modules[index].Name)
			}
			slices.Sort(members)
			found = append(found, fmt.Sprint(members))
		}
		Expect(expected).NotTo(BeEmpty())
		Expect(found).To(ConsistOf(expected))
	})

	It("includes later imports only with --wait, and forwards arguments", func() {
		files := tree{"main.mjs": `setTimeout(() => import(process.argv[2]))`, "late.mjs": ``}
		Expect(runGraphCommand(files).Modules).To(HaveLen(1))
		Expect(runGraphCommand(files, "--wait", "--", "./late.mjs").Modules).To(HaveLen(2))
	})

	It("prints the graph so far when it is interrupted", func(ctx SpecContext) {
		session, err := gexec.Start(newCommand(ctx, program.writeTempDir(), "graph", "--wait", "main.mjs"), nil, nil)
		Expect(err).NotTo(HaveOccurred())
		Eventually(ctx, session.Err).Should(gbytes.Say("from the program"))
		Eventually(ctx, session.Interrupt()).Should(gexec.Exit(0))
		Expect(session.Out).To(gbytes.Say("7 modules"))
	})

	It("prints the modules that a failing program loaded, and fails", func() {
		result := runCloche(tree{"main.mjs": `import "./bad.cjs"`, "bad.cjs": `throw new Error("broken")`}.writeTempDir(), "graph", "main.mjs")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stdout).To(ContainSubstring("bad.cjs  [failed]"))
		Expect(result.Stderr).To(ContainSubstring("Error: broken"))
	})

	It("escapes names, in the terminal and in a self-contained HTML page", func() {
		dir := tree{"main.mjs": `import 'data:text/javascript,"</script><img src=x>"'; import "./%1B[2J.mjs"`, "\x1b[2J.mjs": ``}.writeTempDir()
		Expect(runCloche(dir, "graph", "main.mjs", "--html", "graph.html").Stdout).To(And(ContainSubstring(`"\x1b[2J.mjs"`), Not(ContainSubstring("\x1b"))))
		page, err := os.ReadFile(filepath.Join(dir, "graph.html"))
		Expect(err).NotTo(HaveOccurred())
		Expect(string(page)).To(ContainSubstring(`\u003c/script\u003e\u003cimg`))
		Expect(string(page)).NotTo(MatchRegexp(`<img|<link|<script[^>]* src`))
	})

	It("does not overwrite a source file with an HTML page", func() {
		dir := program.writeTempDir()
		result := runCloche(dir, "graph", "--html", "a.mjs", "main.mjs")
		Expect(result.ExitCode).To(Equal(2))
		Expect(result.Stderr).To(ContainSubstring("ends in .html"))
		Expect(os.ReadFile(filepath.Join(dir, "a.mjs"))).To(BeEquivalentTo(program["a.mjs"]))
	})
})
