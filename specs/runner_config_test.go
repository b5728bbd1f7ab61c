package specs

import (
	"fmt"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// listTestFiles returns the files that --listTests prints for a tree, as relative paths.
func listTestFiles(files tree, arguments ...string) []string {
	GinkgoHelper()
	dir := files.writeTempDir()
	result := runCloche(dir, append([]string{"test", "--listTests"}, arguments...)...)
	Expect(result.ExitCode).To(BeZero(), result.Stderr)
	return strings.Split(strings.TrimSpace(filepath.ToSlash(strings.ReplaceAll(result.Stdout, dir+string(filepath.Separator), ""))), "\n")
}

const passingTest = `test('t', () => {})`

var _ = Describe("a test project's configuration", func() {
	addCandidateFiles := func(settings tree) tree {
		for _, path := range []string{
			"a.test.js", "b.spec.tsx", "test.mjs", "contest.js", "__tests__/c.ts", "__tests__/d.txt", "lib/é (e).test.cjs",
			"node_modules/x/f.test.js",
		} {
			settings[path] = ""
		}
		return settings
	}

	DescribeTable("finds the tests", func(settings tree, expected ...string) {
		Expect(listTestFiles(addCandidateFiles(settings))).To(ConsistOf(expected))
	},
		Entry("by Jest's defaults", tree{"package.json": "{}"}, "a.test.js", "b.spec.tsx", "test.mjs", "__tests__/c.ts", "lib/é (e).test.cjs"),
		Entry("by those of Jest 29", tree{"package.json": `{"devDependencies": {"jest": "^29.7.0"}}`}, "a.test.js", "b.spec.tsx", "__tests__/c.ts"),
		Entry("by Vitest's defaults", tree{"package.json": `{"scripts": {"test": "vitest run"}}`}, "a.test.js", "b.spec.tsx", "lib/é (e).test.cjs"),
		Entry("by negated globs", tree{"package.json": "\ufeff" + `{"jest": {"testMatch": ["<rootDir>/**/*.{js,cjs}", "!**/con*"]}}`}, "a.test.js", "lib/é (e).test.cjs"),
		Entry("by extended globs", tree{"jest.config.json": `{"testMatch": ["<rootDir>/!(a.test|b*).@(js|mjs)"]}`}, "contest.js", "test.mjs"),
		Entry("by testRegex", tree{"jest.config.cjs": `module.exports = async () => ({ testRegex: '(?<!con)test\\.m?js$' })`}, "a.test.js", "test.mjs"),
		Entry("under roots", tree{"jest.config.ts": `import type { Config } from 'jest'; export default { roots: ['<rootDir>/lib'] } satisfies Config`}, "lib/é (e).test.cjs"),
		Entry("with Vitest's helpers", tree{
			"vite.config.ts": `import { defineConfig } from 'vite'; export default defineConfig(() => ({ test: { exclude: ['lib/'] } }))`,
			"vitest.config.ts": `import { configDefaults, mergeConfig } from 'vitest/config'; import base from './vite.config';
				export default mergeConfig(base(), { root: __dirname, test: { exclude: [...configDefaults.exclude, '*.tsx'] } })`,
		}, "a.test.js"),
	)

	It("accepts paths and patterns as filters", func() {
		Expect(listTestFiles(addCandidateFiles(tree{"package.json": "{}"}), "lib", `^B\.`)).To(ConsistOf("b.spec.tsx", "lib/é (e).test.cjs"))
	})

	It("uses a directory with its own package.json as the root, even with glob characters in its name", func() {
		runSuiteIn(tree{
			"package.json":            `{"jest": {"testMatch": ["**/none"]}}`,
			"in (1) [x]/package.json": `{"jest": {"testMatch": ["<rootDir>/*.js"]}}`,
			"in (1) [x]/a.js":         `test('t', () => expect(process.cwd()).toBe(__dirname))`,
		}.writeTempDir(), "in (1) [x]").expectAllPassed(1)
	})

	It("prefers the tests' imports to an unused jest key when it detects the runner", func() {
		tree{
			"package.json": `{"type": "module", "jest": {}}`,
			"a.test.js":    "import {\n  test,\n} from 'vitest';\ntest('t', ({ task }) => { task.name.length })",
		}.runSuite().expectAllPassed(1)
	})

	It("reports the root, patterns and filters when it finds no tests", func() {
		dir := tree{"package.json": "{}"}.writeTempDir()
		result := runCloche(dir, "test", "missing")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stderr).To(And(ContainSubstring("no test files found"), ContainSubstring(dir), ContainSubstring("__tests__"), ContainSubstring("missing")))
		Expect(runCloche(dir, "test", "--passWithNoTests").ExitCode).To(BeZero())
	})

	DescribeTable("reports an error", func(settings tree, parts ...string) {
		settings["a.test.js"] = passingTest
		result := runCloche(settings.writeTempDir(), "test")
		Expect(result.ExitCode).To(Equal(1))
		for _, part := range parts {
			Expect(result.Stderr).To(ContainSubstring(part))
		}
	},
		Entry("in invalid JSON", tree{"package.json": "{"}, "package.json"),
		Entry("in a file that throws", tree{"jest.config.js": "\nthrow new Error('bad')"}, "Error: bad", "jest.config.js:2"),
		Entry("in a value of the wrong type", tree{"package.json": `{"jest": {"testMatch": [3]}}`}, "jest.testMatch[0] must be a string"),
		Entry("in a pattern", tree{"package.json": `{"jest": {"moduleNameMapper": {"(": "x"}}}`}, "moduleNameMapper", "not a valid regular expression"),
		Entry("in a missing preset", tree{"package.json": `{"jest": {"preset": "absent"}}`}, "preset absent"),
		Entry("in the cloche key", tree{"package.json": `{"cloche": {"isolat": "test"}}`}, "cloche.isolat is not a setting"),
		Entry("in an unsupported setting", tree{"package.json": `{"jest": {"resolver": "./mine.js"}}`}, "jest.resolver is not supported"),
		Entry("in an unsupported plugin", tree{"vitest.config.js": `export default { plugins: [[{ name: 'vue', transform() {} }]] }`}, "plugin vue is not supported"),
	)

	It("supports known plugins, and skips those that cloche.ignore lists", func() {
		tree{
			"package.json": `{"cloche": {"ignore": ["waived"]}}`,
			"vitest.config.mts": `import react from '@vitejs/plugin-react'; import paths from 'vite-tsconfig-paths';
				export default { plugins: [react(), paths(), false, { name: 'waived', load() {} }, { name: 'b', apply: 'build', load() {} },
					{ name: 'c', config: () => ({ test: { globals: true, env: { A: 1 }, provide: { b: [2] } } }) }] }`,
			"a.test.ts": `import { inject } from 'vitest'; test('t', () => expect([process.env.A, inject('b')]).toEqual(['1', [2]]))`,
		}.runSuite().expectAllPassed(1)
	})

	It("runs setup files in order, after a preset's", func() {
		tree{
			"jest.config.js":                   `module.exports = { preset: 'mine', globals: { log: [] }, setupFiles: ['./early'], setupFilesAfterEnv: ['<rootDir>/late.js'], clearMocks: true }`,
			"node_modules/mine/jest-preset.js": `module.exports = { setupFiles: [require.resolve('./first.js')] }`,
			"node_modules/mine/first.js":       `log.push('preset')`,
			"early.js":                         `log.push('early ' + typeof beforeEach); globalThis.mock = jest.fn(); mock()`,
			"late.js":                          `beforeEach(() => { log.push('late') })`,
			"a.test.js":                        `test('t', () => { expect(log).toEqual(['preset', 'early undefined', 'late']); expect(mock.mock.calls).toEqual([]) })`,
		}.runSuite().expectAllPassed(1)
	})

	It("runs the event loop of a global setup until its teardown", func() {
		report := tree{
			"vitest.config.mjs": `export default { test: { globalSetup: './global.ts' } }`,
			"global.ts": `import fs from 'node:fs';
				export default ({ provide }) => {
					process.env.FROM_SETUP = 'yes'; provide('port', 80);
					const timer = setInterval(() => fs.existsSync('ping') && fs.writeFileSync('pong', ''), 2);
					return () => { clearInterval(timer); console.log('torn down') };
				}`,
			"a.test.mjs": `import fs from 'node:fs'; import { test, expect, inject } from 'vitest';
				test('t', async () => {
					expect([process.env.FROM_SETUP, inject('port')]).toEqual(['yes', 80]);
					fs.writeFileSync('ping', '');
					while (!fs.existsSync('pong')) await new Promise((resolve) => setTimeout(resolve, 2));
				}, 60000)`,
		}.runSuite()
		report.expectAllPassed(1)
		Expect(report.Stderr).To(ContainSubstring("torn down"))
	})

	It("passes to tests the environment variables and the time zone that a configuration sets", func() {
		const check = `test('t', () => expect([process.env.VITE_A, process.env.SECRET, new Date(0).getHours()]).toEqual(['a', undefined, 9]))`
		tree{"jest.config.js": `process.env.TZ = 'Asia/Tokyo'; process.env.VITE_A = 'a'; module.exports = {}`, "a.test.js": check}.runSuite().expectAllPassed(1)
		tree{
			"vitest.config.js": `export default { test: { globals: true, env: { TZ: 'Asia/Tokyo' } } }`,
			".env":             "VITE_A=first\nSECRET=s", ".env.test": "VITE_A='a'", "a.test.js": check,
		}.runSuite().expectAllPassed(1)
	})

	It("searches outside the root only for Vitest's globs that start with ..", func() {
		Expect(listTestFiles(tree{
			"app/vitest.config.js": `export default { test: { include: ['**/*.test.js', '../shared/*.check.js'] } }`,
			"app/a.test.js":        "", "shared/b.check.js": "", "shared/c.test.js": "",
		}, "app")).To(ConsistOf("app/a.test.js", "shared/b.check.js"))
	})

	It("runs no test after a failed global setup", func() {
		report := tree{
			"package.json": `{"jest": {"globalSetup": "./global.js"}}`,
			"global.js":    `module.exports = async () => { throw new Error('no database') }`,
			"a.test.js":    passingTest,
		}.runSuite()
		Expect(report.TestResults).To(BeEmpty())
		Expect(report.Stderr).To(ContainSubstring("no database"))
		Expect(report.ExitCode).To(Equal(1))
	})

	It("runs each of several projects with its own settings", func() {
		const check = `test('%s', () => expect(%s).toBe('%[1]s'))`
		jest := tree{
			"jest.config.js":            `module.exports = { projects: ['<rootDir>/packages/*', { displayName: 'b', rootDir: 'b', globals: { who: 'b' } }] }`,
			"packages/a/jest.config.js": `module.exports = { globals: { who: 'a' } }`,
			"packages/a/a.test.js":      fmt.Sprintf(check, "a", "who"),
			"b/b.test.js":               fmt.Sprintf(check, "b", "who"),
		}
		jest.runSuite().expectAllPassed(2)
		Expect(jest.runSuite("--selectProjects", "b").collectTestNames()).To(Equal([]string{"b"}))
		tree{
			"vitest.config.mjs": `export default { test: { globals: true,
				projects: ['packages/*', { extends: true, test: { name: 'b', include: ['b/*'], env: { WHO: 'b' } } }] } }`,
			"packages/a/vitest.config.mjs": `export default { test: { globals: true, env: { WHO: 'a' } } }`,
			"packages/a/a.test.js":         fmt.Sprintf(check, "a", "process.env.WHO"),
			"b/b.test.js":                  fmt.Sprintf(check, "b", "process.env.WHO"),
		}.runSuite().expectAllPassed(2)
	})

	It("reports an environment that cannot be found", func() {
		report := createJestFile("/**\r\n * @jest-environment ./mine\r\n */\r\n" + passingTest).runSuite()
		Expect(report.TestResults[0].Message).To(ContainSubstring("./mine"))
		Expect(report.ExitCode).To(Equal(1))
	})
})

var _ = DescribeTable("configDefaults of vitest/config has the defaults of the project's version", func(version, properties string, expected ...string) {
	report := tree{
		"package.json": `{"devDependencies": {"vitest": "` + version + `"}}`,
		"vitest.config.mjs": `import { configDefaults } from "vitest/config"; export default { test: { globals: true,
			exclude: [...configDefaults.exclude, "e2e"], forceRerunTriggers: [...configDefaults.forceRerunTriggers], ` + properties + ` } }`,
		"a.test.js": `test("source", () => {})`, "dist/a.test.js": `test("built", () => {})`, "e2e/a.test.js": `test("e2e", () => {})`,
	}.runSuite()
	Expect(report.ExitCode).To(BeZero(), report.Stderr)
	Expect(report.collectTestNames()).To(ConsistOf(expected))
},
	Entry(nil, "2.1.9", `fakeTimers: { toFake: [...configDefaults.fakeTimers.toFake, "performance"] }`, "source"),
	Entry(nil, "3.2.4", `coverage: { extension: [...configDefaults.coverage.extension] }`, "source"),
	Entry(nil, "4.0.0", `reporters: [...configDefaults.reporters]`, "source", "built"),
)
