package specs

import (
	"encoding/json"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("coverage", func() {
	const grade = `interface Options {
  strict?: boolean;
}

export function grade(score: number, { strict = false }: Options = {}): string {
  if (score < 0) throw new RangeError('<negative>');
  const bar = strict ? 90 : 80;
  switch (score >= bar && score <= 100) {
    case true:
      return 'pass';
    default:
      return 'fail';
  }
}

export const unused = () => 0;

/* istanbul ignore next */
export function debug() { return 1; }
`
	addSources := func(extra tree) tree {
		extra["src/grade.ts"] = grade
		extra["src/untested.js"] = "module.exports = (a) => a;\n"
		extra["a.test.js"] = `import { grade } from './src/grade'; test('a', () => expect(grade(85)).toBe('pass'));`
		extra["b.test.js"] = `import { grade } from './src/grade'; test('b', () => expect(grade(99, {})).toBe('pass')); test('c', () => {});`
		return extra
	}

	DescribeTable("is counted over all test files, at the original source lines", func(d dialect, arguments ...string) {
		dir := d.createProject(addSources(tree{}))
		output := runTestCommand(dir, 0, append(arguments, "--coverage", "--coverageReporters=text", "--coverageReporters=lcovonly")...)
		Expect(output).To(MatchRegexp(`grade.ts \| +62.5 \| +70 \| +50 \| +83.33 \| 12\n`))
		Expect(readFile(dir, "coverage/lcov.info")).To(HavePrefix("TN:\nSF:src/grade.ts\nFN:5,grade\nFN:16,(anonymous_1)\nFNF:2\nFNH:1\n" +
			"FNDA:2,grade\nFNDA:0,(anonymous_1)\nDA:6,2\nDA:7,2\nDA:8,2\nDA:10,2\nDA:12,0\n"))
	}, Entry("in Jest", jest30), Entry("in Vitest, with a realm for each test", vitest5, "--isolate=test", "--coverage.provider=istanbul"))

	It("is written as Istanbul's JSON and as HTML, including files that no test loads", func() {
		dir := jest30.createProject(addSources(tree{"jest.config.js": `module.exports = { collectCoverage: true, collectCoverageFrom: ['**/*.{js,ts}', '!setup.js', '!jest.config.js'] };`}))
		runTestCommand(dir, 0)
		var report map[string]struct {
			S         map[string]int
			B         map[string][]int
			BranchMap map[string]struct{ Type string }
		}
		Expect(json.Unmarshal([]byte(readFile(dir, "coverage/coverage-final.json")), &report)).To(Succeed())
		Expect(report).To(HaveLen(2))
		Expect(report[filepath.Join(dir, "src/untested.js")].S).To(Equal(map[string]int{"0": 0, "1": 0}))
		gradeCoverage := report[filepath.Join(dir, "src/grade.ts")]
		branches := map[string][]int{}
		for id, branch := range gradeCoverage.BranchMap {
			branches[branch.Type] = gradeCoverage.B[id]
		}
		Expect(branches).To(SatisfyAll(
			HaveKeyWithValue("if", []int{0, 2}), HaveKeyWithValue("cond-expr", []int{0, 2}),
			HaveKeyWithValue("switch", []int{2, 0}), HaveKeyWithValue("binary-expr", []int{2, 2})))
		Expect(readFile(dir, "coverage/lcov-report/index.html")).To(ContainSubstring(`href="./grade.ts.html"`))
		Expect(readFile(dir, "coverage/lcov-report/grade.ts.html")).To(SatisfyAll(ContainSubstring("&lt;negative&gt;"), ContainSubstring(`id="L12" class="missed"`)))
	})

	DescribeTable("fails a run below a threshold", func(d dialect, name, configuration, message string) {
		dir := d.createProject(addSources(tree{name: configuration}))
		runTestCommand(dir, 0)
		Expect(runTestCommand(dir, 1, "--coverage")).To(ContainSubstring(message))
	},
		Entry("a percentage", jest30, "jest.config.js", `module.exports = { coverageThreshold: { global: { lines: 80, functions: 60 } } };`,
			`Coverage for functions (50%) does not meet the "global" threshold (60%)`),
		Entry("a count, for a directory", jest30, "jest.config.js", `module.exports = { coverageThreshold: { './src/': { statements: -2 } } };`,
			`Uncovered statements (3) exceed the "./src/" threshold (2)`),
		Entry("for a glob", vitest5, "vitest.config.mjs",
			`export default { test: { globals: true, coverage: { include: ['src'], thresholds: { 'src/*.js': { 100: true } } } } };`,
			`Coverage for lines (0%) does not meet the "src/*.js" threshold (100%)`),
	)

	It("does not change the behaviour of the code", func() {
		dir := jest30.createProject(tree{
			"db.js": `module.exports = 'real';`,
			"code.js": `
				'use strict';
				const db = require('./db');
				jest.mock('./db', () => 'mocked');
				const arrow = () => {}, Class = class { field = () => {}; static #hidden = () => {}; static hidden = this.#hidden; };
				const { fallback = function () {} } = {};
				let rounds = 0;
				outer: for (let i = 0; i < 2; i++) for (;;) if (++rounds) continue outer;
				switch (rounds) { case 1: default: }
				const strict = (function () { return this; })() === undefined;
				module.exports = [db, rounds, strict, ...[arrow, Class, new Class().field, Class.hidden, fallback].map((f) => f.name)];`,
			"a.test.js": `test('a', () => expect(require('./code')).toEqual(['mocked', 2, true, 'arrow', 'Class', 'field', '#hidden', 'fallback']));`,
		})
		Expect(runTestCommand(dir, 0, "--coverage")).To(ContainSubstring("code.js"))
	})
})
