package specs

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the search for test files", func() {
	createJestConfig := func(config string) tree { return tree{"jest.config.json": config} }
	createVitestConfig := func(test string) tree {
		return tree{"vitest.config.mjs": "export default { test: { globals: true, " + test + " } }"}
	}
	// writeProject adds test files, and returns a root whose path has the special characters of globs.
	writeProject := func(config tree, tests ...string) string {
		const rootName = "my (app) [1]"
		files := tree{rootName + "/package.json": "{}"}
		for name, text := range config {
			files[rootName+"/"+name] = text
		}
		for _, name := range tests {
			files[filepath.ToSlash(filepath.Join(rootName, name))] = `test("t", () => {})`
		}
		return filepath.Join(files.writeTempDir(), rootName)
	}
	listTests := func(root string, filters ...string) []string {
		GinkgoHelper()
		result := runCloche(root, append([]string{"test", "--listTests"}, filters...)...)
		Expect(result.ExitCode).To(BeZero(), result.Stderr)
		output := strings.NewReplacer(root+"/", "", filepath.Dir(root), "..").Replace(result.Stdout)
		return strings.Fields(output)
	}
	createLink := func(root, path, target string) {
		GinkgoHelper()
		Expect(os.Symlink(target, filepath.Join(root, path))).To(Succeed())
	}

	DescribeTable("follows the runner's globs", func(config tree, expected ...string) {
		root := writeProject(config, "a.test.js", "[id]/a.test.js", "(g)/a.test.js", ".h/a.test.js", "src/b.test.js", "node_modules/p/a.test.js", "../out/a.test.js")
		Expect(listTests(root)).To(ConsistOf(expected))
	},
		Entry("brackets", createJestConfig(`{"testMatch": ["**/[id]/*.js"]}`), "[id]/a.test.js"),
		Entry("escaped parentheses", createJestConfig(`{"testMatch": ["<rootDir>/\\(g\\)/*.js"]}`), "(g)/a.test.js"),
		Entry("Jest's later glob", createJestConfig(`{"testMatch": ["!**/src/**", "**/b.test.js"]}`), "src/b.test.js"),
		Entry("Jest's negated <rootDir>", createJestConfig(`{"testMatch": ["**/b.test.js", "!<rootDir>/src/**"]}`), "src/b.test.js"),
		Entry("Vitest's earlier negation", createVitestConfig(`include: ["!src/**", "*/*.test.js"]`), "[id]/a.test.js", "(g)/a.test.js", ".h/a.test.js"),
		Entry("Vitest's negated exclude", createVitestConfig(`include: ["src/**"], exclude: ["!a.test.js"]`), "src/b.test.js"),
		Entry("an exclude without node_modules", createVitestConfig(`include: ["node_modules/p/*.js"], exclude: []`), "node_modules/p/a.test.js"),
		Entry("an absolute glob", createVitestConfig(`include: [import.meta.dirname + "/src/*.js"]`), "src/b.test.js"),
		Entry("a glob above the root", createVitestConfig(`include: ["../out/*.js", "./src/../*.test.js"]`), "../out/a.test.js", "a.test.js"),
	)

	DescribeTable("treats symbolic links as the runner does", func(config tree, expected ...string) {
		root := writeProject(config, "test/a.test.js", "../shared/b.test.js")
		createLink(root, "test/directory", "../../shared")
		createLink(root, "test/file.test.js", "../../shared/b.test.js")
		createLink(root, "test/dangling.test.js", "absent")
		createLink(root, "../shared/cycle", ".")
		Expect(listTests(root)).To(ConsistOf(expected))
	},
		Entry("Jest", createJestConfig(`{}`), "test/a.test.js"),
		Entry("Jest with enableSymlinks", createJestConfig(`{"haste": {"enableSymlinks": true}}`), "test/a.test.js", "test/file.test.js"),
		Entry("Vitest", createVitestConfig(""), "test/a.test.js", "test/file.test.js", "test/directory/b.test.js"),
	)

	It("resolves the imports of a linked test file from its real path", func() {
		files := createVitestConfig(`include: ["linked/*.test.js"]`)
		files["deep/one.js"] = "export default 1"
		files["deep/real/a.test.js"] = `import one from "../one.js"; test("t", () => expect(one).toBe(1))`
		root := writeProject(files)
		createLink(root, "linked", "deep/real")
		runSuiteIn(root).expectAllPassed(1)
	})

	DescribeTable("applies filename filters as the runner does", func(config tree, filter string, expected ...string) {
		root := writeProject(config, "cart/a.test.js", "src/Cart.test.js", "src/cart/b.test.js", "[id]/c.test.js")
		Expect(listTests(root, filter)).To(ConsistOf(expected))
	},
		Entry("Jest, a directory's name", createJestConfig(`{}`), "cart", "cart/a.test.js", "src/Cart.test.js", "src/cart/b.test.js"),
		Entry("Jest, an anchored pattern", createJestConfig(`{}`), "./car", "cart/a.test.js"),
		Entry("Jest, a path with brackets", createJestConfig(`{}`), "[id]/c.test.js", "[id]/c.test.js"),
		Entry("Vitest, a directory's name", createVitestConfig(""), "cart/", "cart/a.test.js", "src/cart/b.test.js"),
		Entry("Vitest, the start of a path", createVitestConfig(""), "./src/car", "src/Cart.test.js", "src/cart/b.test.js"),
	)
})

var _ = It("import.meta.glob accepts groups and directories with brackets", func() {
	files := createVitestFile(`test("t", () => expect(Object.keys(import.meta.glob(["./pages/*.(js|ts)", "./pages/[id]/!(skip).js"])))
		.toEqual(["./pages/[id]/c.js", "./pages/a.js", "./pages/b.ts"]))`)
	for _, name := range []string{"a.js", "b.ts", ".hidden.js", "[id]/c.js", "[id]/skip.js"} {
		files["pages/"+name] = ""
	}
	files.runSuite().expectAllPassed(1)
})
