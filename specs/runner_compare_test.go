//go:build unix

package specs

import (
	"context"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// fakeRunnerPrelude starts both fake runners. They record how they were started in $RECORD_PATH,
// run the project's scenario.cjs, and pass its results to the reporter in the runner's own format.
const fakeRunnerPrelude = `
	const fs = process.getBuiltinModule('fs');
	const args = process.argv.slice(2);
	fs.writeFileSync(process.env.RECORD_PATH, JSON.stringify({ args, cwd: process.cwd(), nodeFlag: process.env.NODE_FLAG, nodePath: process.env.NODE_PATH }));
	const reporterPath = args.find((arg) => /^--reporters?=/.test(arg)).split('=')[1];
	const scenario = process.getBuiltinModule('module').createRequire(process.cwd() + '/')('./scenario.cjs');
	process.exitCode = scenario.exitCode;`

const fakeJest = fakeRunnerPrelude + `
	const reporter = new (require(reporterPath))();
	for (const { name = 'a.test.js', project, error, tests = [] } of scenario.files) {
		reporter.onTestResult({ path: process.cwd() + '/' + name, context: { config: { displayName: project && { name: project } } } }, {
			testExecError: error && { message: error },
			testResults: tests.map(([titles, status, ...failureMessages]) =>
				({ ancestorTitles: titles.split('/').slice(0, -1), title: titles.split('/').pop(), status, failureMessages })),
		});
	}
	reporter.onRunComplete();`

const fakeVitest = fakeRunnerPrelude + `
	const reporter = new (await import(reporterPath)).default();
	const vitest = { config: { snapshotOptions: { updateSnapshot: 'all' } }, projects: [] };
	reporter.onInit(vitest);
	if (vitest.config.snapshotOptions.updateSnapshot !== 'none') throw new Error('Vitest would write snapshots');
	const tasks = scenario.files.map((file) => ({ filepath: process.cwd() + '/a.test.mjs', ...file }));
	reporter.onTestRunEnd(tasks.map((task) => ({ task })), scenario.errors ?? []);`

var _ = Describe("cloche test --compare", func() {
	var toolsDir string

	// The fake node is a shell script that records a leading flag in NODE_FLAG, and then executes cloche run.
	BeforeEach(func() {
		toolsDir = GinkgoT().TempDir()
		script := "#!/bin/sh\ncase $1 in --*) export NODE_FLAG=$1; shift;; esac\nexec '" + binaryPath + "' run \"$@\"\n"
		Expect(os.WriteFile(filepath.Join(toolsDir, "node"), []byte(script), 0o755)).To(Succeed())
		GinkgoT().Setenv("PATH", toolsDir)
		GinkgoT().Setenv("RECORD_PATH", filepath.Join(toolsDir, "record.json"))
	})

	type invocation struct {
		Args                    []string
		Cwd, NodeFlag, NodePath string
	}
	readInvocation := func() (record invocation) {
		GinkgoHelper()
		text, err := os.ReadFile(filepath.Join(toolsDir, "record.json"))
		Expect(err).NotTo(HaveOccurred())
		Expect(json.Unmarshal(text, &record)).To(Succeed())
		return record
	}
	createFakeJestProject := func(source, scenario string) tree {
		return tree{
			"package.json": "{}", "a.test.js": source, "scenario.cjs": "module.exports = " + scenario,
			"node_modules/jest/package.json": `{"version": "30.1.0"}`, "node_modules/jest/bin/jest.js": fakeJest,
		}
	}
	createFakeVitestProject := func(source, scenario string) tree {
		files := createVitestFile(source)
		maps.Copy(files, tree{
			"package.json": "{}", "scenario.cjs": "module.exports = " + scenario,
			"node_modules/vitest/package.json": `{"version": "5.1.0"}`, "node_modules/vitest/vitest.mjs": fakeVitest,
		})
		return files
	}
	const passingTest = `test('t', () => {});`
	const passingScenario = `{ files: [{ tests: [['t', 'passed']] }] }`
	const passingTask = `{ type: 'test', name: 't', result: { state: 'pass' } }`

	runComparison := func(dir string, arguments ...string) commandResult {
		GinkgoHelper()
		return runCloche(dir, append([]string{"test", "--compare"}, arguments...)...)
	}
	expectAgreement := func(result commandResult) {
		GinkgoHelper()
		Expect(result.Stdout).To(HaveSuffix("No differences\n"), result.Stderr)
		Expect(result.ExitCode).To(BeZero())
	}
	expectDifferences := func(result commandResult, texts ...string) {
		GinkgoHelper()
		for _, text := range texts {
			Expect(result.Stdout).To(ContainSubstring(text), result.Stderr)
		}
		Expect(result.ExitCode).To(Equal(1))
	}
	expectError := func(result commandResult, texts ...string) {
		GinkgoHelper()
		for _, text := range texts {
			Expect(result.Stderr).To(ContainSubstring(text))
		}
		Expect(result.Stdout).NotTo(ContainSubstring("No differences"))
		Expect(result.ExitCode).NotTo(BeZero())
	}

	It("succeeds where both sides agree, also on failures, and prints both times", func() {
		result := runComparison(createFakeJestProject(
			`describe('d', () => { test('p', () => {}); test('f', () => { throw 1 }); test.skip('s', () => {}); test.todo('t') })`,
			`{ exitCode: 1, files: [{ tests: [['d/p', 'passed'], ['d/f', 'failed', 'other text'], ['d/s', 'pending'], ['d/t', 'todo']] }] }`).writeTempDir())
		expectAgreement(result)
		const totals = `failed in [\d.]+ m?s: 1 file, 1 failed test, 1 passed test, 1 skipped test, 1 todo test\n`
		Expect(result.Stdout).To(MatchRegexp(`Jest 30\.1\.0: +` + totals + `cloche: +` + totals))
	})

	DescribeTable("lists a difference from Jest", func(source, scenario string, texts ...string) {
		expectDifferences(runComparison(createFakeJestProject(source, scenario).writeTempDir()), texts...)
	},
		Entry("in two swapped statuses, with both messages",
			`test('a', () => { throw new Error('from cloche') }); test('b', () => {})`,
			`{ exitCode: 1, files: [{ tests: [['a', 'passed'], ['b', 'failed', 'from Jest']] }] }`,
			"● a.test.js > a\n  Jest 30.1.0: passed\n  cloche: failed\n    Error: from cloche",
			"● a.test.js > b\n  Jest 30.1.0: failed\n    from Jest\n  cloche: passed\n", "2 differences"),
		Entry("in tests with the same title",
			`test('t', () => {}); test('t', () => { throw 1 })`, `{ exitCode: 1, files: [{ tests: [['t', 'failed'], ['t', 'passed']] }] }`, "2 differences"),
		Entry("in a test that only Jest has", passingTest, `{ files: [{ tests: [['u', 'passed'], ['t', 'passed']] }] }`,
			"● a.test.js > u\n  Jest 30.1.0: passed\n  cloche: has no such test\n", "1 difference\n"),
		Entry("in a test that only cloche has", passingTest+passingTest, passingScenario, "Jest 30.1.0: has no such test\n  cloche: passed\n"),
		Entry("in a title", passingTest, `{ files: [{ tests: [['u', 'passed']] }] }`, `cloche: passed, with the title "t"`, "1 difference\n"),
		Entry("in a file that only Jest fails to load", passingTest+passingTest, `{ exitCode: 1, files: [{ error: 'SyntaxError: x' }] }`,
			"● a.test.js\n  Jest 30.1.0: failed to load the file\n    SyntaxError: x\n  cloche: reported 2 tests", "1 difference\n"),
		Entry("in a file that only cloche fails to load", `throw new Error('early')`, passingScenario, "cloche: failed to load the file\n    Error: early"),
		Entry("in a file that only Jest finds", passingTest, `{ files: [{ tests: [['t', 'passed']] }, { name: 'b.js', tests: [['t', 'passed']] }] }`,
			"● b.js\n", "cloche: did not run the file"),
		Entry("in a report without files", passingTest, `{ files: [] }`, "Jest 30.1.0: did not run the file"),
		Entry("in an error outside the tests of a file that fails anyway", `test('t', () => { throw 1 })`,
			`{ exitCode: 1, files: [{ error: 'in afterAll', tests: [['t', 'failed']] }] }`, "failed outside the file's tests\n    in afterAll"),
		Entry("in the exit code only", passingTest, `{ exitCode: 3, files: [{ tests: [['t', 'passed']] }] }; console.error('teardown failed')`,
			"● The whole run\n", "exit status 3\n    teardown failed\n  cloche: passed"),
		Entry("in a threshold of a run that fails anyway", `test('t', () => { throw 1 })`,
			`{ exitCode: 1, files: [{ tests: [['t', 'failed']] }] }; console.error('Jest: "global" coverage threshold for lines (90%) not met: 5%')`,
			"● The whole run\n", "(90%) not met"),
	)

	It("runs Jest although cloche finds no test file", func() {
		files := createFakeJestProject("", passingScenario)
		delete(files, "a.test.js")
		expectDifferences(runComparison(files.writeTempDir()), "cloche: did not run the file", "no test files found")
	})

	It("compares a file in each of its projects", func() {
		files := createFakeJestProject(`test('t', () => expect(OK).toBe(true))`,
			`{ exitCode: 1, files: [{ project: 'x', tests: [['t', 'failed']] }, { project: 'y', tests: [['t', 'passed']] }] }`)
		files["package.json"] = `{"jest": {"projects": [{"displayName": "x", "globals": {"OK": true}}, {"displayName": "y", "globals": {"OK": false}}]}}`
		expectDifferences(runComparison(files.writeTempDir()), "● [x] a.test.js > t", "● [y] a.test.js > t", "2 differences")
	})

	It("reads Vitest's tasks, and attributes an unhandled error to its file", func() {
		expectAgreement(runComparison(createFakeVitestProject(
			`describe('d', () => { test('t', () => { Promise.reject(new Error('x')) }); test.skip('s', () => {}); test.todo('u') })`,
			`{ errors: [{ message: 'x', VITEST_TEST_PATH: 'a.test.mjs' }], files: [{ tasks: [{ type: 'suite', name: 'd', tasks: [
				`+passingTask+`, { name: 's', mode: 'skip' }, { name: 'u', mode: 'todo' }] }] }] }`).writeTempDir()))
	})

	It("lists an unhandled error that only Vitest has", func() {
		files := createFakeVitestProject(passingTest, `{ exitCode: 1, errors: [{ name: 'TypeError', message: 'late' }], files: [{ tasks: [`+passingTask+`] }] }`)
		expectDifferences(runComparison(files.writeTempDir()), "● The whole run\n  Vitest 5.1.0: failed outside the test files\n    TypeError: late\n")
	})

	It("leaves every file of the project unchanged, and fails a missing snapshot", func() {
		files := createFakeJestProject(`
			test('file', () => expect(require('./lib.js')).toMatchSnapshot());
			test('inline', () => expect(1).toMatchInlineSnapshot());`,
			`{ exitCode: 1, files: [{ tests: [['file', 'failed'], ['inline', 'failed']] }] };
			require('fs').writeFileSync('__snapshots__/a.test.js.snap', 'exports["obsolete 1"] = "1";')`)
		maps.Copy(files, tree{
			"package.json":                 `{"jest": {"bail": 1, "collectCoverage": true, "reporters": ["default", "jest-junit"]}}`,
			"lib.js":                       "module.exports = 1",
			"__snapshots__/a.test.js.snap": "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\r\n\r\nexports[`obsolete 1`] = `1`;\r\n",
		})
		dir := files.writeTempDir()
		expectAgreement(runComparison(dir))
		after := tree{}
		Expect(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(filepath.Join(dir, path))
			after[path] = string(text)
			return err
		})).To(Succeed())
		Expect(after).To(Equal(files))
		Expect(readInvocation().Args).To(ContainElements("--ci", "--bail=0", "--coverageReporters=none"))
	})

	It("keeps a snapshot that is edited while the runner runs", func() {
		const edited = `exports["t 1"] = "2";`
		files := createFakeJestProject(passingTest, `{ files: [{ tests: [['t', 'passed']] }] }; require('fs').writeFileSync('__snapshots__/b.js.snap', '`+edited+`')`)
		files["b.js"] = ""
		files["__snapshots__/b.js.snap"] = `exports["t 1"] = "1";`
		dir := files.writeTempDir()
		expectAgreement(runComparison(dir))
		Expect(readFile(dir, "__snapshots__/b.js.snap")).To(Equal(edited))
	})

	It("passes filters and flags to both sides, except those of cloche and of reports", func() {
		files := createFakeJestProject(passingTest+`test('u', () => {})`, `{ files: [{ tests: [['t', 'passed'], ['u', 'pending']] }] }`)
		files["b.test.js"] = passingTest
		expectAgreement(runComparison(files.writeTempDir(), "a.test", "-t", "t", "--isolate=test", "--coverageDirectory", "out", "--verbose", "--runInBand"))
		arguments := strings.Join(readInvocation().Args, " ")
		Expect(arguments).To(HavePrefix("a.test -t t --runInBand --reporters="))
		Expect(strings.Count(arguments, "--coverageDirectory")).To(Equal(1))
	})

	DescribeTable("enables ES modules in Jest as the scripts do", func(scripts, expected string) {
		files := createFakeJestProject(passingTest, passingScenario)
		files["package.json"] = `{"scripts": {` + scripts + `}}`
		expectAgreement(runComparison(files.writeTempDir()))
		Expect(readInvocation().NodeFlag).To(Equal(expected))
	},
		Entry("by NODE_OPTIONS", `"test": "NODE_OPTIONS=--experimental-vm-modules jest"`, "--experimental-vm-modules"),
		Entry("in a script that the test script runs", `"test": "npm run unit", "unit": "node --experimental-vm-modules bin/jest.js"`, "--experimental-vm-modules"),
		Entry("but not for another script", `"test": "jest", "esm": "NODE_OPTIONS=--experimental-vm-modules jest"`, ""),
	)

	It("runs a package of a pnpm workspace from the workspace's root", func() {
		const store = "node_modules/.pnpm/jest@30.1.0/node_modules"
		dir := tree{
			"package.json": "{}", store + "/jest/package.json": `{"version": "30.1.0"}`, store + "/jest/bin/jest.js": fakeJest,
			"app/package.json": "{}", "app/a.test.js": passingTest, "app/scenario.cjs": "module.exports = " + passingScenario,
		}.writeTempDir()
		Expect(os.Symlink(filepath.Join(dir, store, "jest"), filepath.Join(dir, "node_modules/jest"))).To(Succeed())
		expectAgreement(runComparison(dir, "app"))
		record := readInvocation()
		Expect(record.Cwd).To(Equal(filepath.Join(dir, "app")))
		Expect(record.Args).NotTo(ContainElement("app"))
		Expect(filepath.SplitList(record.NodePath)).To(ContainElement(filepath.Join(dir, "node_modules/.pnpm/node_modules")))
	})

	It("reports both Node and the runner when they are missing", func() {
		GinkgoT().Setenv("PATH", GinkgoT().TempDir())
		expectError(runComparison(createVitestFile(passingTest).writeTempDir()), `there is no "node" in PATH`, `the package "vitest" is not installed`)
	})

	It("shows the output of a runner that reports nothing", func() {
		files := createFakeJestProject(passingTest, `console.error('bad preset'); process.exit(0)`)
		expectError(runComparison(files.writeTempDir()), "Jest 30.1.0 reported no results (exit status 0)", "bad preset")
	})

	It("fails where cloche rejects the configuration", func() {
		files := createFakeJestProject(passingTest, passingScenario)
		files["package.json"] = `{"jest": {"runner": "other-runner"}}`
		expectError(runComparison(files.writeTempDir()), "runner", "is not supported")
	})

	DescribeTable("rejects", func(flag, message string) {
		expectError(runComparison(createFakeJestProject(passingTest, passingScenario).writeTempDir(), flag), message)
	},
		Entry("updating snapshots", "-u", "cannot be combined with --updateSnapshot"),
		Entry("watch mode", "--watch", "cannot be combined with --listTests or watch mode"),
		Entry("a shard", "--shard=1/2", "cannot be combined with --shard"),
	)

	It("interrupts the runner on Ctrl-C", func(ctx context.Context) {
		dir := createFakeJestProject(passingTest, `{ files: [] };
			process.on('SIGINT', () => { require('fs').writeFileSync('interrupted', ''); process.exit(130) });
			setInterval(() => require('fs').writeFileSync('running', ''), 10)`).writeTempDir()
		cmd := newCommand(ctx, dir, "test", "--compare")
		Expect(cmd.Start()).To(Succeed())
		marker := filepath.Join(dir, "running")
		Eventually(marker, "1m").Should(BeAnExistingFile())
		Expect(cmd.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(cmd.Wait()).To(BeAssignableToTypeOf(&exec.ExitError{}))
		Expect(cmd.ProcessState.ExitCode()).To(Equal(130))
		Expect(filepath.Join(dir, "interrupted")).To(BeAnExistingFile())
	})
})
