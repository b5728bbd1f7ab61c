package specs

import (
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// replaceBackticks replaces each ´ with a backtick, which a raw Go string cannot contain.
func replaceBackticks(text string) string { return strings.ReplaceAll(text, "´", "`") }

const (
	snapshotPath       = "__snapshots__/a.test.js.snap"
	jestSnapshotHeader = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n"
)

var _ = Describe("snapshot files", func() {
	source := replaceBackticks(`
		class Parcel { size = [2, , -0]; tags = new Map([[{ k: 1n }, new Set(['"q"'])]]); }
		const element = (type, props) => ({ $$typeof: Symbol.for('react.element'), type, props });
		expect.addSnapshotSerializer({ test: (v) => v?.cents, print: (v, print) => '$' + print(v.cents / 100) });
		expect.addSnapshotSerializer({ test: (v) => v?.boxed, serialize: (v, ...rest) => 'Box ' + rest.pop()(v.boxed, ...rest) });
		describe('s', () => {
			test('case 10', () => {
				const parcel = new Parcel();
				expect(Object.assign(parcel, { self: parcel, f() {}, re: /a.b/, price: { boxed: [{ cents: 250 }] } })).toMatchSnapshot();
				expect(element('a', { href: '/', style: { top: 0 }, children: ['1 < 2', element(Parcel, {})] })).toMatchSnapshot();
			});
			test('case 9', () => {
				expect({ id: Math.random() }).toMatchSnapshot({ id: expect.any(Number) }, 'hint');
				expect('´ ${ \\ \r\nend').toMatchSnapshot();
				expect(() => { throw new TypeError('torn'); }).toThrowErrorMatchingSnapshot();
			});
		});`)
	const parcel = `´
Parcel {
  "f": [Function],
  "price": Box [
    $2.5,
  ],
  "re": /a\\.b/,
  "self": [Circular],
  "size": [
    2,
    ,
    -0,
  ],
  "tags": Map {
    {
      "k": 1n,
    } => Set {
      ""q"",
    },
  },
}
´;
`
	const markup = `´
<a
  href="/"
  style={
    {
      "top": 0,
    }
  }
>
  1 &lt; 2
  <Parcel />
</a>
´;
`
	const text, properties = "´\n\"\\´ \\${ \\\\ \nend\"\n´;\n", "´\n{\n  \"id\": Any<Number>,\n}\n´;\n"

	DescribeTable("are written byte for byte, and read back", func(d dialect, expected string) {
		dir := d.createProject(tree{"a.test.js": source})
		Expect(runTestCommand(dir, 1, "--ci")).To(MatchRegexp("New snapshot was not written|Snapshot `.*` mismatched"))
		Expect(filepath.Join(dir, snapshotPath)).NotTo(BeAnExistingFile())
		runTestCommand(dir, 0)
		Expect(readFile(dir, snapshotPath)).To(Equal(replaceBackticks(expected)))
		runTestCommand(dir, 0, "--ci", "--isolate=test")
	},
		Entry("Jest", jest30, jestSnapshotHeader+"\nexports[´s case 9 1´] = "+text+"\nexports[´s case 9 2´] = ´\"torn\"´;\n"+
			"\nexports[´s case 9: hint 1´] = "+properties+"\nexports[´s case 10 1´] = "+parcel+"\nexports[´s case 10 2´] = "+markup),
		Entry("Vitest", vitest5, "// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html\n"+
			"\nexports[´s > case 9 > hint 1´] = "+properties+"\nexports[´s > case 9 1´] = "+text+"\nexports[´s > case 9 2´] = ´[TypeError: torn]´;\n"+
			"\nexports[´s > case 10 1´] = "+parcel+"\nexports[´s > case 10 2´] = "+markup),
	)

	DescribeTable("lose obsolete entries with -u", func(other, failureMessage string, removed bool, arguments ...string) {
		dir := jest30.createProject(tree{
			snapshotPath: formatSnapshots("changed 1", "0", "gone 1", "0", "skipped: hint 1", "0"),
			"a.test.js":  `test('changed', () => expect(1).toMatchSnapshot()); test.skip('skipped', () => {});` + other,
		})
		expectTestCommandResult(dir, failureMessage, append(arguments, "-u")...)
		expected := formatSnapshots("changed 1", "1", "gone 1", "0", "skipped: hint 1", "0")
		if removed {
			expected = formatSnapshots("changed 1", "1", "skipped: hint 1", "0")
		}
		Expect(readFile(dir, snapshotPath)).To(Equal(expected))
	},
		Entry("in a full run", "", "", true),
		Entry("but not in a filtered one", "", "", false, "-t", "changed"),
		Entry("nor in one that fails", `test('fails', () => { throw new Error('early'); });`, "Error: early", false),
	)

	It("fail a Vitest file under --ci if they hold an obsolete entry", func() {
		dir := vitest5.createProject(tree{snapshotPath: formatSnapshots("gone 1", "0"), "a.test.js": `test('a', () => {});`})
		runTestCommand(dir, 0)
		Expect(runTestCommand(dir, 1, "--ci")).To(ContainSubstring("· gone 1"))
	})

	It("are preserved when the test file does not load, or when they cannot be parsed", func() {
		dir := jest30.createProject(tree{snapshotPath: formatSnapshots("a 1", "0"), "a.test.js": `throw new Error('early');`})
		Expect(runTestCommand(dir, 1, "-u")).To(ContainSubstring("Error: early"))
		Expect(readFile(dir, snapshotPath)).To(Equal(formatSnapshots("a 1", "0")))

		conflicted := formatSnapshots("a 1", "0") + "<<<<<<< HEAD\n"
		dir = jest30.createProject(tree{snapshotPath: conflicted, "a.test.js": `test('a', () => expect(1).toMatchSnapshot());`})
		Expect(runTestCommand(dir, 1, "-u")).To(ContainSubstring("a.test.js.snap:4:1"))
		Expect(readFile(dir, snapshotPath)).To(Equal(conflicted))
	})

	It("keep a byte order mark and CRLF", func() {
		encodeText := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
		dir := jest30.createProject(tree{
			snapshotPath: encodeText(formatSnapshots("a 1", "\n[\n  1,\n]\n")),
			"a.test.js":  `test('a', () => { expect([1]).toMatchSnapshot(); expect(2).toMatchSnapshot(); });`,
		})
		runTestCommand(dir, 0)
		Expect(readFile(dir, snapshotPath)).To(Equal(encodeText(formatSnapshots("a 1", "\n[\n  1,\n]\n", "a 2", "2"))))
	})

	It("report every mismatch of a Jest test, and count a retry once", func() {
		dir := jest30.createProject(tree{
			snapshotPath: formatSnapshots("a 1", "0", "a 2", "0", "b 1", "2"),
			"a.test.js": `
				let attempt = 0;
				jest.retryTimes(1);
				test('a', () => { expect(1).toMatchSnapshot(); expect(2).toMatchSnapshot(); });
				test('b', () => expect(++attempt).toMatchSnapshot());`,
		})
		Expect(runTestCommand(dir, 1, "--ci")).To(SatisfyAll(ContainSubstring("`a 1`"), ContainSubstring("`a 2`"), Not(ContainSubstring("`b "))))
	})

	It("support toMatchFileSnapshot in Vitest", func() {
		dir := vitest5.createProject(tree{"kept.txt": "a\r\n", "a.test.js": `test('a', async () => {
			await expect('a\n').toMatchFileSnapshot('./kept.txt');
			await expect([1]).toMatchFileSnapshot('./new directory/é.txt');
		});`})
		runTestCommand(dir, 0)
		Expect([]string{readFile(dir, "kept.txt"), readFile(dir, "new directory/é.txt")}).To(Equal([]string{"a\r\n", "[\n  1,\n]"}))
	})
})

var _ = Describe("inline snapshots", func() {
	before := replaceBackticks(`test('a', async () => {
  const é: string = '😀'; expect(é).toMatchInlineSnapshot(); expect('´').toMatchInlineSnapshot('old');
  expect({ id: 'x)' }).toMatchInlineSnapshot({ id: expect.stringMatching(/[)]/) } /* , */);
  await expect(Promise.resolve([1]))
    .resolves.toMatchInlineSnapshot(´
      old
    ´);
});
`)
	after := replaceBackticks(`test('a', async () => {
  const é: string = '😀'; expect(é).toMatchInlineSnapshot(´"😀"´); expect('´').toMatchInlineSnapshot(´"\´"´);
  expect({ id: 'x)' }).toMatchInlineSnapshot({ id: expect.stringMatching(/[)]/) }, ´
    {
      "id": StringMatching /\\[\\)\\]/,
    }
  ´ /* , */);
  await expect(Promise.resolve([1]))
    .resolves.toMatchInlineSnapshot(´
      [
        1,
      ]
    ´);
});
`)

	DescribeTable("are written in place, with the file's line endings and permissions", func(d dialect, start, lineEnd string) {
		encodeText := func(text string) string { return start + strings.ReplaceAll(text, "\n", lineEnd) }
		dir := d.createProject(tree{"a.test.ts": encodeText(before), "node_modules/prettier/package.json": "{}"})
		path := filepath.Join(dir, "a.test.ts")
		Expect(os.Chmod(path, 0o600)).To(Succeed())
		Expect(runTestCommand(dir, 1, "--ci")).To(MatchRegexp("New snapshot was not written|Snapshot `.*` mismatched"))
		Expect(readFile(dir, "a.test.ts")).To(Equal(encodeText(before)))
		runTestCommand(dir, 0, "-u")
		Expect(readFile(dir, "a.test.ts")).To(Equal(encodeText(after)))
		Expect(os.Stat(path)).To(HaveField("Mode()", os.FileMode(0o600)))
		runTestCommand(dir, 0, "--ci")
	}, Entry("Jest", jest30, "", "\n"), Entry("Vitest, with a byte order mark and CRLF", vitest5, "\ufeff", "\r\n"))

	DescribeTable("leave the source unchanged", func(source, message string) {
		dir := vitest5.createProject(tree{"a.test.js": source})
		Expect(runTestCommand(dir, 1, "-u")).To(ContainSubstring(message))
		Expect(readFile(dir, "a.test.js")).To(Equal(source))
	},
		Entry("where one call has two values", `test.each([1, 2])('%i', (n) => expect(n).toMatchInlineSnapshot('1'));`, "at the same location"),
		Entry("where the snapshot is not a literal", `const old = '0'; test('a', () => expect(1).toMatchInlineSnapshot(old));`, "Cannot write an inline snapshot"),
	)
})
