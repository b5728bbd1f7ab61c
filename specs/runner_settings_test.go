package specs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// createJestProject adds a jest.config.js with properties to files.
func createJestProject(properties string, files tree) tree {
	files["jest.config.js"] = "module.exports = { " + properties + " }"
	return files
}

// createVitestProject adds a vitest.config.mjs to files, with testProperties in its test object.
func createVitestProject(testProperties string, files tree) tree {
	files["vitest.config.mjs"] = "export default { test: { globals: true, " + testProperties + " } }"
	return files
}

func createPassingFiles() tree { return tree{"a.test.js": passingTest} }

// createStyledProject adds test.css, a style sheet and a test that imports it to a tree.
func createStyledProject(name, text string, files tree) tree {
	files[name] = text
	files["a.test.js"] = fmt.Sprintf(`import "./%s";`, name) + passingTest
	return createVitestProject(`css: true`, files)
}

// runWithVariables runs cloche test in a directory, with more environment variables, and returns its exit code and output.
func runWithVariables(dir string, variables []string, arguments ...string) (exitCode int, output string) {
	GinkgoHelper()
	process := newCommand(context.Background(), dir, append([]string{"test"}, arguments...)...)
	process.Env = append(process.Env, variables...)
	text, _ := process.CombinedOutput()
	return process.ProcessState.ExitCode(), string(text)
}

var _ = Describe("a rejected setting", func() {
	DescribeTable("is an error that names it, until cloche.ignore lists it", func(files tree, name, ignored string) {
		files["package.json"] = "{}"
		result := runCloche(files.writeTempDir(), "test")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stdout + result.Stderr).To(And(ContainSubstring(name+" is not supported"), ContainSubstring(`"ignore"`)))
		files["package.json"] = fmt.Sprintf(`{"cloche": {"ignore": [%q]}}`, ignored)
		files.runSuite().expectAllPassed(1)
	},
		Entry("for Jest", createJestProject(`testSequencer: "./order.js"`, createPassingFiles()), "testSequencer", "testSequencer"),
		Entry("by its own key", createJestProject(`haste: { defaultPlatform: "ios" }`, createPassingFiles()), "haste.defaultPlatform", "defaultPlatform"),
		Entry("by its object's key", createVitestProject(`browser: { enabled: true }`, createPassingFiles()), "test.browser.enabled", "browser"),
		Entry("when it is false", createVitestProject(`deps: { interopDefault: false }`, createPassingFiles()), "test.deps.interopDefault", "deps.interopDefault"),
		Entry("for one element", createVitestProject(`execArgv: ["--no-warnings", "--expose-gc"]`, createPassingFiles()), "test.execArgv", "execArgv"),
		Entry("in a project", createVitestProject(`projects: [{ test: { globals: true, runner: "./r.js" } }]`, createPassingFiles()), "test.runner", "runner"),
		Entry("for a reporter", createJestProject(`reporters: ["default", "./strict.js"]`, createPassingFiles()), "the reporter ./strict.js", "./strict.js"),
		Entry("for Vite", tree{"vitest.config.mjs": `export default { esbuild: { drop: ["console"] }, test: { globals: true } }`, "a.test.js": passingTest},
			"esbuild.drop", "esbuild.drop"),
		Entry("for a style sheet that imports another", createStyledProject("a.css", `@import "./b.css";`, tree{}), "test.css", "css"),
		Entry("for one with a URL", createStyledProject("a.css", `a { background: url(a.png) }`, tree{}), "test.css", "css"),
		Entry("for one that PostCSS rewrites", createStyledProject("a.css", "", tree{"postcss.config.js": ""}), "test.css", "css"),
		Entry("for a CSS module", createStyledProject("a.module.css", "", tree{}), "test.css", "css"),
		Entry("for Sass", createStyledProject("a.scss", "", tree{}), "test.css", "css"),
	)

	DescribeTable("is not an error", func(files tree, arguments ...string) {
		report := files.runSuite(arguments...)
		report.expectAllPassed(1)
		Expect(report.Stderr).NotTo(ContainSubstring("Warning"))
	},
		Entry("with Jest's own defaults", createJestProject(`testSequencer: "@jest/test-sequencer", testRunner: "jest-circus/runner", runner: "jest-runner",
			detectLeaks: false, haste: { enableSymlinks: false, computeSha1: true }, resolver: undefined`, createPassingFiles())),
		Entry("when it is turned off", createVitestProject(`typecheck: { enabled: false, tsconfig: "x" }, browser: { name: "chrome" }, tags: []`, createPassingFiles())),
		Entry("when a flag turns it off", createVitestProject(`typecheck: { enabled: true }`, createPassingFiles()), "--no-typecheck"),
		Entry("where the version does not read it", createVitestProject(`poolOptions: { forks: { execArgv: ["--expose-gc"] } }`, createPassingFiles())),
		Entry("for the provider of a run without coverage", createVitestProject(`coverage: { provider: "c8" }`, createPassingFiles())),
		Entry("for Vitest's locations of tests", createVitestProject(`includeTaskLocation: true`, createPassingFiles())),
		Entry("for Jest's locations of tests", createJestProject("", createPassingFiles()), "--testLocationInResults"),
		Entry("for --forceExit under Vitest", createVitestProject("", createPassingFiles()), "--forceExit"),
		Entry("for --pool under Jest", createJestProject("", createPassingFiles()), "--pool=forks"),
		Entry("for a fraction of workers", createJestProject(`maxWorkers: 3 / 2`, createPassingFiles())),
		Entry("in a Vitest project that is not selected", createVitestProject(`projects: [{ test: { name: "e2e", browser: { enabled: true } } },
			{ test: { name: "unit", globals: true } }]`, createPassingFiles()), "--project", "unit"),
		Entry("in a Jest project that is not selected", createJestProject(`maxWorkers: 0, projects: [{ displayName: "lint", runner: "eslint" },
			{ displayName: "unit" }]`, createPassingFiles()), "--selectProjects", "unit"),
		Entry("where only the root's value applies", createJestProject(`projects: [{ testSequencer: "./order.js" }]`, createPassingFiles())),
	)
})

var _ = Describe("the command line of cloche test", func() {
	DescribeTable("rejects by name", func(files tree, line, message string) {
		result := runCloche(files.writeTempDir(), append([]string{"test", "--passWithNoTests"}, strings.Fields(line)...)...)
		Expect(result).To(And(HaveField("ExitCode", 2), HaveField("Stderr", ContainSubstring(message))))
	},
		Entry(nil, createJestProject("", tree{}), "--onlyFailures", "--onlyFailures is not supported"),
		Entry(nil, createJestProject("", tree{}), "--retry 2", "--retry is a flag of Vitest, and the project uses Jest"),
		Entry(nil, createVitestProject("", tree{}), "--testMatch x", "--testMatch is a flag of Jest, and the project uses Vitest"),
		Entry(nil, createVitestProject("", tree{}), "--typecheck", "--typecheck is not supported: cloche does not check types"),
		Entry(nil, createVitestProject("", tree{}), "bench", "the subcommand bench is not supported"),
		Entry(nil, createVitestProject("", tree{}), "list", "the subcommand list is not supported without --filesOnly"),
		Entry(nil, createVitestProject("", tree{}), "a.test.js:3", "the filter a.test.js:3 is not supported"),
		Entry(nil, createVitestProject("", tree{}), "-w src", `--maxWorkers must be a positive number or a percentage, not "src"`),
	)

	createSources := func() tree {
		return tree{"add.js": "", "lone.js": "", "add.test.js": `import "./add.js"; test("add", () => {})`, "related.test.js": `test("related", () => {})`}
	}

	DescribeTable("selects tests", func(files tree, line string, expected ...string) {
		report := files.runSuite(strings.Fields(line)...)
		Expect(report.ExitCode).To(BeZero(), report.Stderr)
		Expect(report.collectTestNames()).To(ConsistOf(expected))
	},
		Entry("by Vitest's related", createVitestProject("", createSources()), "--silent related --run add.js", "add"),
		Entry("by related, where no test depends on the file", createVitestProject("", createSources()), "related lone.js"),
		Entry("by related, through forceRerunTriggers", createVitestProject(`forceRerunTriggers: ["**/lone.js"]`, createSources()), "related lone.js", "add", "related"),
		Entry("after Vitest's run", createVitestProject("", createSources()), "run related", "related"),
		Entry("once, after watch --run", createVitestProject("", createSources()), "watch --run", "add", "related"),
		Entry("by a filter of Jest that looks like a subcommand", createJestProject("", createSources()), "related", "related"),
		Entry("by a configuration in JSON", createSources(), `--config {"testMatch":["**/add.test.js"]}`, "add"),
		Entry("by a project's name with a wildcard", createVitestProject(`projects: ["add", "related"].map((name) =>
			({ extends: true, test: { name: "Unit-" + name, include: [name + ".test.js"] } }))`, createSources()), "--project unit-* --project !*-add", "related"),
	)

	It("lists files for Vitest's list --filesOnly", func() {
		result := runCloche(createVitestProject("", createSources()).writeTempDir(), "test", "list", "--filesOnly", "add")
		Expect(result.Stdout).To(MatchRegexp(`^\S*add.test.js\n$`))
	})

	DescribeTable("overrides a setting with a zero value", func(files tree, line, message string) {
		files.runSuite().expectAllPassed(1)
		Expect(files.runSuite(strings.Fields(line)...).Stderr).To(ContainSubstring(message))
	},
		Entry(nil, createVitestProject("retry: 2", tree{"a.test.js": `let count = 0; test("t", () => expect(++count).toBe(2))`}), "--retry 0", "expected 1 to be 2"),
		Entry(nil, createVitestProject("", createPassingFiles()), "--no-globals", "test is not defined"),
		Entry(nil, createJestProject("clearMocks: true", tree{"a.test.js": `const mock = jest.fn(); mock(); test("t", () => expect(mock).not.toHaveBeenCalled())`}),
			"--clearMocks false", "Expected number of calls: 0"),
		Entry(nil, createJestProject("silent: true", tree{"a.test.js": `test("t", () => console.log("printed"))`}), "--no-silent", "printed"),
	)

	It("keeps the order of the keys in a flag's JSON", func() {
		files := tree{"z.js": "module.exports = 'z'", "a.js": "", "a.test.js": `test("t", () => expect(require("x")).toBe("z"))`}
		files.runSuite(`--moduleNameMapper={"x$": "<rootDir>/z.js", "^x": "<rootDir>/a.js"}`).expectAllPassed(1)
	})

	It("lists the applied flags in its help, and completes them", func() {
		Expect(runCloche(".", "test", "--help").Stdout).To(And(ContainSubstring("-t, --testNamePattern TEXT"), Not(ContainSubstring("--onlyFailures"))))
		Expect(runCloche(".", "__complete", "test", "--testT").Stdout).To(ContainSubstring("--testTimeout\n"))
	})
})

var _ = Describe("an applied setting", func() {
	It("applies the root's timeout to Jest's projects, and not their own", func() {
		files := tree{"a.test.js": `test("t", () => new Promise((resolve) => setTimeout(resolve, 100)))`}
		createJestProject(`projects: [{ testTimeout: 10 }]`, files).runSuite().expectAllPassed(1)
		Expect(createJestProject(`testTimeout: 10, projects: [{}]`, files).runSuite().getFailureMessage("t")).To(ContainSubstring("timeout of 10 ms"))
	})

	DescribeTable("limits the values in Vitest's titles", func(version, properties, expected string) {
		files := createVitestProject(properties, tree{
			"package.json": `{"devDependencies": {"vitest": "` + version + `"}}`,
			"a.test.js":    `test.each([{ list: ["a text of some length", "and another text", "and a third"] }])("$list", () => {})`,
		})
		Expect(files.runSuite().collectTestNames()).To(ConsistOf(expected))
	},
		Entry(nil, "4", "", "[ 'a text of some length', …(2) ]"),
		Entry(nil, "4", "chaiConfig: { truncateThreshold: 0 }", "[ 'a text of some length', 'and another text', 'and a third' ]"),
		Entry(nil, "5", "taskTitleValueFormatTruncate: 0", "[ 'a text of some length', 'and another text', 'and a third' ]"),
	)

	It("fails Jest for an obsolete snapshot under -t, but not for that of a test that is filtered out", func() {
		files := createJestFile(`test("a", () => {}); test("b", () => expect(1).toMatchSnapshot())`)
		files["__snapshots__/a.test.js.snap"] = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`b 1`] = `1`;\n"
		Expect(files.runSuite("-t", "a").ExitCode).To(BeZero())
		files["__snapshots__/a.test.js.snap"] += "\nexports[`gone 1`] = `1`;\n"
		Expect(files.runSuite("-t", "a")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("gone 1"))))
	})

	It("rejects a coverage threshold where a plugin replaces Vite's compiler", func() {
		report := tree{
			"vitest.config.mjs": `import swc from "unplugin-swc";
				export default { plugins: [swc.vite()], test: { globals: true, coverage: { enabled: true, thresholds: { lines: 1 } } } }`,
			"a.ts": "export const one: number = 1", "a.test.js": `import "./a";` + passingTest,
		}.runSuite()
		Expect(report).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("is compiled by a Vite plugin"))))
	})

	It("sets the exit code of a failed run", func() {
		report := createJestProject("testFailureExitCode: 7", tree{"a.test.js": `test("t", () => { throw new Error("broken") })`}).runSuite()
		report.expectFailures(failureMap{"t": "Error: broken"})
		Expect(report.ExitCode).To(Equal(7))
	})

	It("filters logs through onConsoleLog, and fails where that throws", func() {
		const hook = `onConsoleLog(text, stream) { if (stream === "stderr") throw new Error("no warnings: " + text); return !text.includes("noise") }`
		report := createVitestProject(hook, tree{"a.test.js": `test("a", () => console.log("noise")); test("b", () => console.log("signal"))`}).runSuite()
		report.expectAllPassed(2)
		Expect(report.Stderr).To(And(ContainSubstring("signal"), Not(ContainSubstring("noise"))))
		report = createVitestProject(hook, tree{"a.test.js": `test("a", () => console.warn("careful"))`}).runSuite()
		Expect(report).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("no warnings: careful"))))
	})

	It("changes how Vitest imports packages and assets", func() {
		tree{
			"package.json": `{"type": "module", "devDependencies": {"vitest": "^3.2.0"}}`,
			"vitest.config.js": `export default { base: "/app/", assetsInclude: ["**/*.gltf"], resolve: { dedupe: ["single"] }, test: { globals: true,
				css: { modules: { classNameStrategy: "non-scoped" } }, deps: { moduleDirectories: ["vendor"] }, server: { deps: { external: [/outer/] } } } }`,
			"node_modules/single/index.js": "exports.from = 'root'", "lib/node_modules/single/index.js": "exports.from = 'lib'",
			"lib/index.js": "export { from } from 'single'", "model.gltf": "", "a.module.css": "",
			"outer.js": "export default import.meta.env", "vendor/index.js": "export default import.meta.env",
			"a.test.js": `import { from } from "./lib"; import model from "./model.gltf"; import classes from "./a.module.css";
				import outer from "./outer.js"; import vendor from "./vendor/index.js";
				test("t", () => expect([from, model, import.meta.env.BASE_URL, classes.red, outer, vendor])
					.toEqual(["root", "/app/model.gltf", "/app/", "red", undefined, undefined]))`,
		}.runSuite().expectAllPassed(1)
	})

	It("adds a plain style sheet to the document once, under test.css", func() {
		createVitestProject(`css: true, environment: "./dom.mjs"`, tree{
			"dom.mjs": `export default { viteEnvironment: "client", setup(global) {
				global.styles = [];
				global.document = { querySelectorAll: () => styles, head: { appendChild: (style) => styles.push(style) },
					createElement: () => ({ setAttribute(name, value) { this[name] = value }, getAttribute(name) { return this[name] } }) };
			} }`,
			"a.css": "\ufeff@media print { a { width: 100% } }",
			"a.test.js": `import "./a.css"; import text from "./a.css?inline";
				test("t", async () => {
					vi.resetModules();
					await import("./a.css");
					expect(text).toBe("@media print { a { width: 100% } }");
					expect(styles).toMatchObject([{ type: "text/css", textContent: text }]);
				})`,
		}).runSuite().expectAllPassed(1)
	})

	It("imports the assets in publicDir by their URL", func() {
		createVitestProject("", tree{
			"public/logo.png": "image", "public/script.js": "",
			"a.test.js": `import logo from "/logo.png"; import text from "/logo.png?raw"; import script from "/script.js?url";
				test("t", async () => {
					expect([logo, text, script]).toEqual(["/logo.png", "image", "/script.js"]);
					await expect(import("/script.js")).rejects.toThrow("Cannot find module");
				})`,
		}).runSuite().expectAllPassed(1)
	})

	DescribeTable("is an error where the real runner rejects it", func(files tree, message string) {
		Expect(runCloche(files.writeTempDir(), "test")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring(message))))
	},
		Entry(nil, createJestProject(`testMatch: ["**"], testRegex: "a"`, createPassingFiles()), "testMatch cannot be used together with testRegex"),
		Entry(nil, createJestProject("", tree{"package.json": `{"jest": {}}`}), "each contain a Jest configuration"),
		Entry(nil, createVitestProject(`workspace: []`, createPassingFiles()), "test.workspace was removed in Vitest 4"),
		Entry(nil, createVitestProject(`sequence: { hooks: "random" }`, createPassingFiles()), "test.sequence.hooks must be one of"),
	)
})

var _ = DescribeTable("a missing snapshot", func(runner, version, variables string, isWritten bool, arguments ...string) {
	dir := tree{
		"package.json": fmt.Sprintf(`{"devDependencies": {%q: %q}}`, runner, version),
		"a.test.js":    fmt.Sprintf(`import { test, expect } from %q; test("t", () => expect(1).toMatchSnapshot())`, map[string]string{"jest": "@jest/globals", "vitest": "vitest"}[runner]),
	}.writeTempDir()
	exitCode, output := runWithVariables(dir, strings.Fields(variables), arguments...)
	_, err := os.Stat(filepath.Join(dir, "__snapshots__"))
	Expect([]bool{exitCode == 0, err == nil}).To(HaveEach(isWritten), output)
	if !isWritten {
		Expect(output).To(ContainSubstring(map[string]string{"jest": "New snapshot was not written", "vitest": "Snapshot `t 1` mismatched"}[runner]))
	}
},
	Entry("fails under Jest on a service that does not set CI", "jest", "30", "TF_BUILD=True", false),
	Entry("is written under Jest where CI=false overrides the service", "jest", "30", "TF_BUILD=True CI=false", true),
	Entry("fails under Jest with CI=0", "jest", "30", "CI=0", false),
	Entry("is written with --ci=false", "jest", "30", "CI=true", true, "--ci=false"),
	Entry("is written under Vitest, which does not read BUILD_NUMBER", "vitest", "5", "BUILD_NUMBER=1", true),
	Entry("fails under Vitest on a service that does not set CI", "vitest", "5", "JENKINS_URL=x", false),
	Entry("is written under Vitest 3 with CI=false", "vitest", "3", "CI=false", true),
	Entry("fails under Vitest 5 with CI=false", "vitest", "5", "CI=false", false),
	Entry("fails with --update none", "vitest", "5", "", false, "--update", "none"),
	Entry("is written under CI with UPDATE_SNAPSHOT=new", "vitest", "5", "CI=true UPDATE_SNAPSHOT=new", true),
)

var _ = Describe("detecting the runner", func() {
	const vitestTest = `import { test, vi } from "vitest"; test("t", () => { vi.fn() })`

	DescribeTable("inspects the packages of a workspace", func(files tree) { files.runSuite().expectAllPassed(1) },
		Entry("by their imports", tree{"pnpm-workspace.yaml": "", "packages/a/package.json": "{}", "packages/a/a.test.js": vitestTest}),
		Entry("by their dependencies", tree{
			"package.json": `{"workspaces": ["packages/*"]}`, "packages/a/package.json": `{"devDependencies": {"vitest": "5"}}`, "packages/a/a.test.js": vitestTest,
		}),
	)

	It("finds the configuration above the root before Vitest 5", func() {
		dir := createVitestProject("", tree{"a/package.json": `{"devDependencies": {"vitest": "^4.0.0"}}`, "a/a.test.js": passingTest}).writeTempDir()
		runSuiteIn(filepath.Join(dir, "a")).expectAllPassed(1)
	})

	DescribeTable("rejects by name", func(manifest, message string) {
		result := runCloche(tree{"package.json": manifest, "a.test.js": passingTest}.writeTempDir(), "test")
		Expect(result).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring(message))))
	},
		Entry(nil, `{"scripts": {"test": "CI=true react-scripts test --env=jsdom"}, "jest": {}}`, "running tests through react-scripts is not supported"),
		Entry(nil, `{"scripts": {"test:unit": "vue-cli-service test:unit"}}`, "running tests through vue-cli-service is not supported"),
		Entry(nil, `{"devDependencies": {"jest": "^24.9.0"}}`, "jest ^24.9.0 is not supported: cloche follows jest 26 to 30"),
		Entry(nil, `{"devDependencies": {"vitest": ">=6"}}`, "vitest >=6 is not supported"),
	)

	It("runs a wrapper's project that also has a script for the runner itself", func() {
		tree{"package.json": `{"scripts": {"test": "jest", "test:browser": "ng test"}}`, "a.test.js": passingTest}.runSuite().expectAllPassed(1)
	})
})
