package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTableSubtree("strings with lone surrogates", func(d dialect) {
	const snapshotPath = "__snapshots__/a.test.js.snap"

	It("compare by UTF-16 code units", func() {
		d.expectStatuses(`const { deepStrictEqual } = require('node:assert');`, `
			- expect('\ud800').toBe('\ufffd') // Object.is equality
			- expect(['\ud800']).toEqual(['\ud801']) // deep equality | to deeply equal
			- expect('\ud800').toContain('\ud801') // Expected substring: | to contain
			- expect('\ud800').toMatch(/\ufffd/) // Expected pattern: | to match
			+ expect(() => { throw '\ud800' }).toThrow('\ud800')
			- expect(() => { throw '\ud800' }).toThrow('\ufffd') // Expected substring: | to throw error including
			- expect(() => { throw new Error('a', { cause: new Error('\ud800') }) }).toThrow(new Error('a', { cause: new Error('\ud801') })) // Expected message and cause: | expected a thrown error to be
			+ expect({ a: { '\ud800': 1 } }).toHaveProperty('a.\ud800')
			- expect({ a: { '\ufffd': 1 } }).toHaveProperty('a.\ud800') // Received path: "a" | to have property
			+ deepStrictEqual({ '\ud800': 1 }, { '\ud800': 1 })
			- deepStrictEqual({ '\ud800': 1 }, { '\ud801': 1 }) // AssertionError
			- deepStrictEqual({ '\ud800': 1 }, { '\ud800': 2 }) // AssertionError
			+ expect('\ud800').toMatchInlineSnapshot('"\ud800"')
			- expect('\ud800').toMatchInlineSnapshot('"\ufffd"') // Snapshot name: | mismatched
			- expect('\ufffd').toMatchInlineSnapshot('"\ud800"') // Snapshot name: | mismatched
			- expect(new Error('\ud800')).toMatchInlineSnapshot('[Error: \ufffd]') // Snapshot name: | mismatched`)
	})

	It("differ in a diff", func() {
		d.expectFailureMessages("", map[string]string{`expect({ a: '\ud800' }).toEqual({ a: '\ud801' })`: "+   \"a\": \"\ufffd\","})
	})

	It("are stored as escapes, with keys sorted by code units", func() {
		directory := d.createProject(tree{"a.test.js": `test('a', () => expect({ '\uffff': 4, '\udc00': 3, '\u{1f600}': 2, '\ud800': 1 }).toMatchSnapshot());`})
		Expect(runCloche(directory, "test", "-u").ExitCode).To(BeZero())
		Expect(readFile(directory, snapshotPath)).To(ContainSubstring("\"\\ud800\": 1,\n  \"\U0001f600\": 2,\n  \"\\udc00\": 3,\n  \"\uffff\": 4,"))
		Expect(runCloche(directory, "test", "--ci").ExitCode).To(BeZero())
	})

	It("do not match a stored U+FFFD", func() {
		directory := d.createProject(tree{
			"a.test.js":  `test('a', () => expect('\ud800').toMatchSnapshot());`,
			snapshotPath: "// Jest Snapshot v1, https://goo.gl/fbAQLP\n\nexports[`a 1`] = `\"\ufffd\"`;\n",
		})
		result := runCloche(directory, "test", "--ci")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stdout + result.Stderr).To(ContainSubstring("`a 1`"))
	})
}, Entry("in Jest 30", jest30), Entry("in Vitest 5", vitest5))
