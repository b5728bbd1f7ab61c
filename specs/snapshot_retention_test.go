package specs

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// formatSnapshots returns a Jest snapshot file of alternating keys and values.
func formatSnapshots(pairs ...string) string {
	text := jestSnapshotHeader
	for index := 0; index < len(pairs); index += 2 {
		text += "\nexports[`" + pairs[index] + "`] = `" + pairs[index+1] + "`;\n"
	}
	return text
}

var _ = Describe("updating snapshots", func() {
	DescribeTable("keeps the stored snapshots", func(d dialect, source, failureMessage string, arguments ...string) {
		stored := formatSnapshots("a 1", "1", "a 2", "2")
		dir := d.createProject(tree{snapshotPath: stored, "a.test.js": source})
		expectTestCommandResult(dir, failureMessage, append(arguments, "-u")...)
		Expect(readFile(dir, snapshotPath)).To(Equal(stored))
	},
		Entry("of test.failing", jest30, `test.failing('a', () => { throw new Error('early'); });`, ""),
		Entry("of test.failing, with a realm per test", jest30, `test.failing('a', () => { throw 1; }); test('b', () => {});`, "", "--isolate=test"),
		Entry("of test.fails", vitest5, `test.fails('a', () => { throw new Error('early'); });`, ""),
		Entry("of a file whose tests are all skipped", vitest5, `test.skip('b', () => {});`, ""),
		Entry("of a test that skips itself", vitest5, `test('a', ({ skip }) => skip()); test('b', () => {});`, ""),
		Entry("of a test that times out", jest30, `test('a', () => new Promise(() => {}), 10);`, "Exceeded timeout of 10 ms"),
		Entry("of a test that closes its realm", jest30, `test('a', async () => { await 0; process.exit(0); }); test('b', () => {});`, "process.exit called with code 0"),
		Entry("under a hook that fails", vitest5, `beforeAll(() => { throw new Error('broken'); }); test('a', () => {});`, "Error: broken"),
		Entry("after --bail", vitest5, `test('b', () => { throw new Error('broken'); }); test('a', () => {});`, "Error: broken", "--bail=1"),
		Entry("that a test asserts while the next one runs", jest30Point5, `
			test('a', () => { expect(1).toMatchSnapshot(); setTimeout(() => expect(2).toMatchSnapshot()); });
			test('b', (done) => { setTimeout(done, 10); });`, ""),
		Entry("of two tests with the same name, when the first is retried after the second", jest30, `
			jest.retryTimes(1);
			let attempts = 0;
			test('a', () => { expect(1).toMatchSnapshot(); expect(++attempts).toBe(2); });
			test('a', () => expect(2).toMatchSnapshot());`, ""),
	)

	It("keeps an entry that was added to the file during the run", func() {
		dir := jest30.createProject(tree{snapshotPath: formatSnapshots("a 1", "0"), "a.test.js": replaceBackticks(`
			test('a', () => {
				expect(1).toMatchSnapshot();
				require('fs').appendFileSync('` + snapshotPath + `', '\nexports[´b 1´] = ´2´;\n');
			});`)})
		runTestCommand(dir, 0, "-u")
		Expect(readFile(dir, snapshotPath)).To(Equal(formatSnapshots("a 1", "1", "b 1", "2")))
	})

	It("writes through a symbolic link whose target is missing", func() {
		dir := jest30.createProject(tree{"__snapshots__/keep": "", "a.test.js": `test('a', () => expect(1).toMatchSnapshot());`})
		Expect(os.Symlink("../target.txt", filepath.Join(dir, snapshotPath))).To(Succeed())
		runTestCommand(dir, 0)
		Expect(readFile(dir, "target.txt")).To(Equal(formatSnapshots("a 1", "1")))
	})

	It("rejects a snapshot matcher inside test.fails", func() {
		dir := vitest5.createProject(tree{"a.test.js": `test.fails('a', () => expect(1).toMatchInlineSnapshot('2'));`})
		Expect(runTestCommand(dir, 1)).To(ContainSubstring("'toMatchInlineSnapshot' cannot be used with 'test.fails'"))
	})

	Describe("in a source file that changes during the run", func() {
		// createProject returns a project whose test replaces its own source with edited.txt.
		createProject := func(body, editedBody string) (dir, edited string) {
			const prefix = "#!/usr/bin/env node\nimport fs from 'node:fs';\ntest('a', () => {\nfs.copyFileSync('edited.txt', 'a.test.js');\n"
			edited = replaceBackticks(prefix + editedBody + "});")
			return vitest5.createProject(tree{"a.test.js": prefix + body + "});", "edited.txt": edited}), edited
		}
		const body = "expect([1]).toMatchInlineSnapshot();\nexpect(2).toMatchInlineSnapshot();\n"

		It("adds to the snapshots that another project has written", func() {
			dir, _ := createProject(body, "expect([1]).toMatchInlineSnapshot(´\n  [\n    1,\n  ]\n´);\nexpect(2).toMatchInlineSnapshot();\n")
			runTestCommand(dir, 0)
			Expect(readFile(dir, "a.test.js")).To(HaveSuffix(replaceBackticks("(´\n  [\n    1,\n  ]\n´);\nexpect(2).toMatchInlineSnapshot(´2´);\n});")))
		})

		DescribeTable("writes nothing", func(editedBody string) {
			dir, edited := createProject(body, editedBody)
			Expect(runTestCommand(dir, 1, "-u")).To(ContainSubstring("has changed since it ran"))
			Expect(readFile(dir, "a.test.js")).To(Equal(edited))
		},
			Entry("if other calls now have those positions", "expect([3]).toMatchInlineSnapshot();\nexpect(4).toMatchInlineSnapshot();\n"),
			Entry("if a call now has a different snapshot", "expect([1]).toMatchInlineSnapshot();\nexpect(2).toMatchInlineSnapshot(´5´);\n"),
		)
	})
})

var _ = Describe("obsolete snapshots in Jest", func() {
	const orphanPath = "__snapshots__/gone.test.js.snap"

	It("fail the run, but no file, until -u removes them", func() {
		dir := jest30.createProject(tree{
			"a.test.js": `test('a', () => {});`, snapshotPath: formatSnapshots("b 1", "1"),
			orphanPath: formatSnapshots("c 1", "1"), "__snapshots__/other-tool.snap": "data",
		})
		Expect(runTestCommand(dir, 1)).To(And(
			ContainSubstring("a.test.js: b 1"), ContainSubstring("gone.test.js.snap"), MatchRegexp(`Files: +1 passed`)))
		Expect(runTestCommand(dir, 0, "-u")).To(ContainSubstring("Removed the obsolete snapshot file"))
		Expect(filepath.Join(dir, orphanPath)).NotTo(BeAnExistingFile())
		Expect(readFile(dir, "__snapshots__/other-tool.snap")).To(Equal("data"))
		runTestCommand(dir, 0)
	})

	It("do not include a symbolic link, which Jest does not crawl", func() {
		dir := jest30.createProject(tree{"a.test.js": `test('a', () => {});`, "__snapshots__/shared.txt": formatSnapshots("c 1", "1")})
		Expect(os.Symlink("shared.txt", filepath.Join(dir, orphanPath))).To(Succeed())
		runTestCommand(dir, 0, "-u")
		Expect(filepath.Join(dir, orphanPath)).To(BeAnExistingFile())
	})

	DescribeTable("do not include a file", func(manifest string) {
		dir := tree{"package.json": manifest, "a.test.js": `test('a', () => {});`, orphanPath: formatSnapshots("c 1", "1")}.writeTempDir()
		runTestCommand(dir, 0, "-u")
		Expect(filepath.Join(dir, orphanPath)).To(BeAnExistingFile())
	},
		Entry("whose test path is ignored", `{"jest": {"testPathIgnorePatterns": ["gone"]}}`),
		Entry("that a snapshotResolver may have named", `{"jest": {"snapshotResolver": "./r.js"}, "cloche": {"ignore": ["snapshotResolver"]}}`),
	)
})

var _ = DescribeTable("snapshots outside tests have Jest's keys", func(isolation string) {
	stored := formatSnapshots(" 1", "0", " 2", "1", "d a 1", "2", "d b 1", "3", "d b 2", "4", "d b 3", "5", "e c 1", "6", "e skipped 1", "7")
	dir := jest30.createProject(tree{"a.test.js": `
		const snapshot = (value) => () => { expect(value).toMatchSnapshot(); };
		snapshot(0)();
		afterAll(snapshot(7));
		describe('d', () => { beforeAll(snapshot(1)); afterAll(snapshot(4)); test('a', snapshot(2)); test('b', snapshot(3)); });
		describe('e', () => { beforeAll(snapshot(5)); test('c', snapshot(6)); test.skip('skipped', () => {}); });`})
	for _, flag := range []string{"-u", "--ci", "-u"} {
		runTestCommand(dir, 0, isolation, flag)
		Expect(readFile(dir, snapshotPath)).To(Equal(stored))
	}
},
	Entry("with a realm per file", "--isolate=file"),
	Entry("with a realm per test", "--isolate=test"),
)

var _ = Describe("the header of a Jest snapshot file", func() {
	const (
		shortLinkHeader = "// Jest Snapshot v1, https://goo.gl/fbAQLP\n"
		entries         = "\nexports[`a 1`] = `1`;\n"
	)
	writeProject := func(version, header string) string {
		return dialect{"jest", version}.createProject(tree{snapshotPath: header + entries, "a.test.js": `test('a', () => expect(1).toMatchSnapshot());`})
	}

	DescribeTable("fails in CI until another run replaces it", func(version, outdated, current string) {
		dir := writeProject(version, outdated)
		Expect(runTestCommand(dir, 1, "--ci")).To(ContainSubstring("Outdated snapshot header"))
		Expect(readFile(dir, snapshotPath)).To(Equal(outdated + entries))
		runTestCommand(dir, 0, "--ci=false")
		Expect(readFile(dir, snapshotPath)).To(Equal(current + entries))
		runTestCommand(dir, 0, "--ci")
	},
		Entry("with the short link, from Jest 30.1", "30.1.0", shortLinkHeader, jestSnapshotHeader),
		Entry("if it is missing", "29.7.0", "", shortLinkHeader),
	)

	DescribeTable("is accepted", func(version, header string) { runTestCommand(writeProject(version, header), 0, "--ci") },
		Entry("with the short link in Jest 30.0", "30.0.5", shortLinkHeader),
		Entry("with the short link if the version is unknown", "latest", shortLinkHeader),
		Entry("with the long link in Jest 29", "29.7.0", jestSnapshotHeader),
		Entry("with a byte order mark and CRLF", "30.1.0", "\ufeff// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\r\n"),
	)
})
