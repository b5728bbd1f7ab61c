package specs

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The expected counts and file lists in this file are those of the real runners.

// createCoverageProject writes a project with coverage on. settings are members of Jest's configuration, or of Vitest's test.coverage.
func createCoverageProject(runner, settings string, files tree) string {
	GinkgoHelper()
	name, version, _ := strings.Cut(runner, "@")
	all := tree{"package.json": fmt.Sprintf(`{"devDependencies": {%q: %q}}`, name, version), "setup.js": ""}
	if name == "jest" {
		all["jest.config.cjs"] = `module.exports = { setupFiles: ['./setup.js'], collectCoverage: true, coverageReporters: ['json-summary'], ` + settings + ` };`
	} else {
		all["vitest.config.mjs"] = `import { coverageConfigDefaults } from 'vitest/config';
			export default { test: { globals: true, setupFiles: ['./setup.js'], coverage: { enabled: true, reporter: ['json-summary'], ` + settings + ` } } };`
	}
	maps.Copy(all, files)
	return all.writeTempDir()
}

// readCoverageSummary returns "covered/total" of statements, branches, functions and lines, by path from dir and under "total".
func readCoverageSummary(dir string) map[string]string {
	GinkgoHelper()
	var report map[string]map[string]struct{ Covered, Total int }
	Expect(json.Unmarshal([]byte(readFile(dir, "coverage/coverage-summary.json")), &report)).To(Succeed())
	summary := map[string]string{}
	for path, metrics := range report {
		var ratios []string
		for _, metric := range []string{"statements", "branches", "functions", "lines"} {
			ratios = append(ratios, fmt.Sprintf("%d/%d", metrics[metric].Covered, metrics[metric].Total))
		}
		summary[strings.TrimPrefix(path, dir+string(filepath.Separator))] = strings.Join(ratios, " ")
	}
	return summary
}

func listCoveredFiles(dir string) string {
	GinkgoHelper()
	summary := readCoverageSummary(dir)
	delete(summary, "total")
	return strings.Join(slices.Sorted(maps.Keys(summary)), " ")
}

var _ = Describe("the coverage provider", func() {
	sampleSources := tree{
		"src/shapes.ts": `import { double } from './numbers';
export { half } from './numbers';

export enum Kind { Round, Flat }

export class Shape {
  sides = 0;
  constructor(private name?: string) {}
  describe(suffix = '!') {
    if (this.sides > 2) {
      return 'polygon';
    }
    return (this.name?.trim() ?? 'none') + suffix;
  }
  grow() {
    return double(this.sides);
  }
}
`,
		"src/numbers.js": `export function double(n) {
  return n * 2;
}

export const half = (n) => n / 2;

export async function sum(list, fail) {
  let total = 0;
  for (const n of list) {
    switch (n) {
      case 0:
        continue;
      default:
        total += n > 9 ? 9 : n;
    }
  }
  try {
    await fail?.();
    total++;
  } catch {
    total = -1;
  } finally {
    total = total || 1;
  }
  return total;
}
`,
		"src/ignored.js": `export const text = '/* istanbul ignore file */';
/* istanbul ignore next */
export function a() {}
/* v8 ignore next */
export function b() {}
/* c8 ignore next 2 */
export function c() {}
export function d() {}
/* v8 ignore start */
export function e() {}
/* v8 ignore stop */
/* istanbul ignore start */
export function f() {}
/* istanbul ignore stop */
export function g() {}
`,
		"src/untested.js": "// A comment.\n\nexport const one = (a) => a || 1;\n",
		"a.test.js": `import { Shape } from './src/shapes'; import { sum } from './src/numbers'; import './src/ignored';
			test('a', async () => { new Shape().describe('?'); await sum([1]); });`,
		"b.test.js":         `import { sum } from './src/numbers'; test('b', () => sum([0], () => { throw new Error(); }));`,
		"tsconfig.json":     `{"compilerOptions": {"target": "es2022", "allowJs": true, "isolatedModules": true}}`,
		"babel.config.json": `{"presets": [["@babel/preset-env", {"targets": {"node": "current"}}], "@babel/preset-typescript"]}`,
	}
	const tsJest = `collectCoverageFrom: ['src/**'], transform: { '\\.[jt]s$': 'ts-jest' }`

	DescribeTable("determines the counts", func(runner, settings string, expected map[string]string) {
		dir := createCoverageProject(runner, settings, sampleSources)
		runTestCommand(dir, 0)
		summary := readCoverageSummary(dir)
		for name, ratios := range expected {
			Expect(summary).To(HaveKeyWithValue(name, ratios))
		}
	},
		Entry("Jest's babel", "jest@30.5.2", `collectCoverageFrom: ['src/**']`,
			map[string]string{"src/ignored.js": "1/1 0/0 0/6 1/1", "src/shapes.ts": "3/5 3/5 2/3 3/5", "total": "16/22 7/13 3/13 16/20"}),
		Entry("Jest's v8", "jest@30.5.2", `collectCoverageFrom: ['src/**'], coverageProvider: 'v8'`,
			map[string]string{"src/ignored.js": "15/15 0/0 4/7 15/15", "src/numbers.js": "24/26 5/7 1/3 24/26", "total": "53/62 9/14 8/15 53/62"}),
		Entry("Jest's babel, with ts-jest", "jest@30.5.2", tsJest,
			map[string]string{"src/ignored.js": "8/8 0/0 0/6 8/8", "src/numbers.js": "15/17 4/6 1/3 14/15", "src/untested.js": "0/3 0/2 0/1 0/1"}),
		Entry("v8 of Vitest 2", "vitest@2.1.9", `include: ['src/**']`,
			map[string]string{"src/ignored.js": "7/7 0/0 4/7 7/7", "src/numbers.js": "22/24 5/7 1/3 22/24", "total": "40/48 9/14 8/15 40/48"}),
		Entry("istanbul of Vitest 3", "vitest@3.2.7", `include: ['src/**'], provider: 'istanbul'`,
			map[string]string{"src/shapes.ts": "8/10 5/7 3/4 5/7", "total": "21/27 9/15 4/14 18/22"}),
		Entry("istanbul of Vitest 4", "vitest@4.1.12", `include: ['src/**'], provider: 'istanbul'`,
			map[string]string{"src/ignored.js": "1/1 0/0 0/5 1/1", "total": "20/26 7/13 4/13 18/22"}),
		Entry("v8 of Vitest 5", "vitest@5.1.2", `include: ['src/**']`,
			map[string]string{"src/ignored.js": "1/1 0/0 0/1 1/1", "src/shapes.ts": "7/9 4/5 3/4 5/7", "total": "20/26 8/13 4/9 18/22"}),
	)

	DescribeTable("determines the reported files", func(runner, settings, expected string) {
		files := tree{"a.test.js": `test('a', async () => { await import('./src/loaded.js'); await import('./lib/src/n.js'); await import('./test/helper.js'); });`}
		for name := range strings.FieldsSeq("src/a.js src/loaded.js src/generated/g.js src/__mocks__/m.js lib/src/n.js test/helper.js dist/d.js tool.config.js") {
			files[name] = "globalThis.one = 1;\n"
		}
		dir := createCoverageProject(runner, settings, files)
		runTestCommand(dir, 0)
		Expect(listCoveredFiles(dir)).To(Equal(expected))
	},
		Entry(nil, "jest@30.5.2", ``, "lib/src/n.js src/loaded.js test/helper.js"),
		Entry(nil, "jest@30.5.2", `collectCoverageFrom: ['**/*.js', '!**/generated/**']`, "dist/d.js lib/src/n.js src/a.js src/loaded.js test/helper.js tool.config.js"),
		Entry(nil, "jest@30.5.2", `collectCoverageFrom: ['**/*.js'], forceCoverageMatch: ['**/*.test.js'], coveragePathIgnorePatterns: ['/src/']`,
			"a.test.js dist/d.js test/helper.js tool.config.js"),
		Entry(nil, "vitest@1.6.1", `exclude: ['src/generated']`, "lib/src/n.js src/__mocks__/m.js src/a.js src/loaded.js test/helper.js tool.config.js"),
		Entry(nil, "vitest@2.1.9", `exclude: ['src/generated']`,
			"a.test.js dist/d.js lib/src/n.js src/__mocks__/m.js src/a.js src/loaded.js test/helper.js tool.config.js vitest.config.mjs"),
		Entry(nil, "vitest@3.2.7", ``, "lib/src/n.js src/__mocks__/m.js src/a.js src/generated/g.js src/loaded.js tool.config.js"),
		Entry(nil, "vitest@3.2.7", `exclude: [...coverageConfigDefaults.exclude, 'src']`, "lib/src/n.js tool.config.js"),
		Entry(nil, "vitest@4.1.12", `include: ['src/**'], exclude: ['src/generated']`, "lib/src/n.js src/__mocks__/m.js src/a.js src/loaded.js"),
		Entry(nil, "vitest@5.1.2", `include: ['src/**'], exclude: ['src/generated']`, "src/__mocks__/m.js src/a.js src/loaded.js"),
		Entry(nil, "vitest@5.1.2", `include: ['src', '!src/a.js']`, "lib/src/n.js src/__mocks__/m.js src/generated/g.js src/loaded.js test/helper.js"),
	)

	twoFiles := tree{
		"src/full.js": "exports.used = () => 1;\n",
		"src/half.js": "exports.used = () => 1;\nexports.unused = () => 2;\n",
		"a.test.js":   `import * as full from './src/full.js'; import * as half from './src/half.js'; test('a', () => { full.used(); half.used(); });`,
	}

	DescribeTable("groups files for thresholds", func(runner, settings, message string) {
		expectTestCommandResult(createCoverageProject(runner, settings, twoFiles), message)
	},
		Entry(nil, "jest@30.5.2", `coverageThreshold: { global: { functions: 90 }, './src/': { functions: 10 } }`, `(66.66%) does not meet the "global" threshold`),
		Entry(nil, "jest@29.7.0", `coverageThreshold: { global: { functions: 90 }, './src/': { functions: 10 } }`, ""),
		Entry(nil, "jest@30.5.2", `coverageThreshold: { './src/*.js': { functions: 60 } }`, "half.js (50%) does not meet"),
		Entry(nil, "jest@30.5.2", `coverageThreshold: { './lib/': { functions: 60 } }`, `Coverage data for "./lib/" was not found`),
		Entry(nil, "jest@30.5.2", `coverageDirectory: '.', coverageThreshold: { global: { functions: 90 } }`, "(66.66%) does not meet"),
		Entry(nil, "vitest@1.6.1", `provider: 'istanbul', thresholds: { functions: 60, 'src/full.js': {} }`, "(50%) does not meet"),
		Entry(nil, "vitest@2.1.9", `provider: 'istanbul', thresholds: { functions: 60, 'src/full.js': {} }`, ""),
		Entry(nil, "vitest@4.1.12", `thresholds: { perFile: true, 'src/**': { functions: 60 } }`, "half.js (50%) does not meet"),
		Entry(nil, "vitest@5.1.2", `thresholds: { perFile: true, 'src/**': { functions: 60 } }`, ""),
		Entry(nil, "vitest@5.1.2", `thresholds: { functions: 60, perFile: { functions: 55 } }`, `half.js (50%) does not meet the "global" threshold (55%)`),
	)

	It("counts only the files that --findRelatedTests names, under Jest", func() {
		dir := createCoverageProject("jest@30.5.2", "", twoFiles)
		runTestCommand(dir, 0, "--findRelatedTests", "src/half.js")
		Expect(listCoveredFiles(dir)).To(Equal("src/half.js"))
	})

	DescribeTable("counts only changed files", func(runner, settings string, arguments ...string) {
		dir := createCoverageProject(runner, settings, twoFiles)
		for _, command := range []string{"init", "add -- . :!src/half.js", "-c user.name=spec -c user.email=spec@example.com commit -m first"} {
			Expect(exec.Command("git", append([]string{"-C", dir}, strings.Fields(command)...)...).Run()).To(Succeed())
		}
		runTestCommand(dir, 0, arguments...)
		Expect(listCoveredFiles(dir)).To(Equal("src/half.js"))
	}, Entry(nil, "jest@30.5.2", "", "--onlyChanged"), Entry(nil, "vitest@5.1.2", "changed: true"))

	It("reports on a failed run only if reportOnFailure is set, under Vitest", func() {
		dir := createCoverageProject("vitest@5.1.2", "", tree{"a.test.js": `test('a', () => expect(1).toBe(2));`})
		Expect(runTestCommand(dir, 1)).To(ContainSubstring("expected 1 to be 2"))
		Expect(filepath.Join(dir, "coverage")).NotTo(BeAnExistingFile())
		Expect(runTestCommand(dir, 1, "--coverage.reportOnFailure")).To(ContainSubstring("expected 1 to be 2"))
		Expect(filepath.Join(dir, "coverage/coverage-summary.json")).To(BeAnExistingFile())
	})

	DescribeTable("rejects a threshold whose result could differ from the real runner's, unless cloche.ignore lists coverageProvider", func(runner, settings string, files tree, reason string, arguments ...string) {
		all := maps.Clone(sampleSources)
		maps.Copy(all, files)
		Expect(runTestCommand(createCoverageProject(runner, settings, all), 1, arguments...)).To(SatisfyAll(
			ContainSubstring(`The "global" coverage threshold is not supported`), ContainSubstring(reason)))

		name, version, _ := strings.Cut(runner, "@")
		all["package.json"] = fmt.Sprintf(`{"devDependencies": {%q: %q}, "cloche": {"ignore": ["coverageProvider"]}}`, name, version)
		runTestCommand(createCoverageProject(runner, settings, all), 0, arguments...)
	},
		Entry("for a getter of an export", "jest@30.5.2", tsJest+`, coverageThreshold: { global: { functions: 30 } }`, tree{}, "getters for exports"),
		Entry("for a transformer", "jest@30.5.2", `transform: { 'numbers': './same.cjs', '\\.[jt]s$': 'babel-jest' }, coverageThreshold: { global: { lines: 1 } }`,
			tree{"same.cjs": `module.exports = { process: (code) => ({ code }) };`}, "numbers.js is rewritten by the transformer"),
		Entry("for a component", "vitest@5.1.2", `include: ['src/**'], thresholds: { lines: 1 }`,
			tree{"src/App.vue": "<template></template>\n<script>let a = 1;</script>"}, "App.vue is compiled by a Vite plugin"),
		Entry("for a shard", "vitest@5.1.2", `thresholds: { lines: 1 }`, tree{}, "--shard assigns other test files", "--shard=1/2"),
	)

	It("is rejected if it is custom, but only when coverage is on", func() {
		dir := createCoverageProject("vitest@5.1.2", `provider: 'custom', customProviderModule: './own.js'`, twoFiles)
		Expect(runTestCommand(dir, 1)).To(ContainSubstring("the coverage provider custom is not supported"))
		runTestCommand(dir, 0, "--no-coverage")
	})

	DescribeTable("preserves the behaviour of optional chains, await, yield and jumps", func(runner, settings string) {
		dir := createCoverageProject(runner, settings, tree{
			"tsconfig.json": `{"compilerOptions": {"target": "es2019"}}`,
			"code.ts": `
				class Base { name() { return 'base'; } }
				class Own extends Base { #hidden = () => 1; bare; name() { return super.name?.() + this?.#hidden.name; } }
				const object: any = { value: 1, read(...rest) { return this.value + rest.length; }, none: null };
				function* pair() { const got = yield 1; yield got ?? 0; }
				export async function run() {
					const order = [], steps = pair();
					outer: for (const a of [1, 2]) { do { try { continue outer; } catch { order.push('catch'); } finally { order.push(a); } } while (true); }
					steps.next();
					return [
						object?.read(), object.read?.(), object.read?.(1), object.read?.(...[1, 2]), object.none?.a.b?.c, object.none?.(order.push('argument')),
						object.none?.a?.(), (object?.read)?.length, delete object.none?.a, object?.['value'], new Own().name(), steps.next(5).value, await order,
					];
				}`,
			"a.test.ts": `import { run } from './code';
				test('a', async () => expect(await run()).toEqual([1, 1, 2, 3, undefined, undefined, undefined, 0, true, 1, 'base#hidden', 5, [1, 2]]));`,
		})
		runTestCommand(dir, 0)
		Expect(listCoveredFiles(dir)).To(Equal("code.ts"))
	}, Entry("with V8's blocks", "vitest@5.1.2", ""), Entry("with lowered syntax", "jest@30.5.2", `preset: 'ts-jest'`))
})
