package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

const matcherHelpers = `
const createCalledMock = (...values) => { const mock = fn((value) => value); values.forEach((value) => mock(value)); return mock; };
const createThrower = (value) => () => { throw value; };
expect.extend({
	toBeEven(received) {
		const { matcherHint, printReceived } = this.utils;
		return { pass: received % 2 === 0, message: () => matcherHint('toBeEven', undefined, '', { isNot: this.isNot }) + ' ' + printReceived(received) };
	},
	async toResolveTo(received, expected) {
		return { pass: this.equals(await received, expected, [this.utils.iterableEquality]), message: () => 'another value' };
	},
	toReturnNothing() {},
});`

var _ = Describe("matchers", func() {
	DescribeTable("behave the same in all dialects", func(d dialect) {
		d.expectStatuses(matcherHelpers, `
			+ expect(NaN).toBe(NaN)
			- expect({}).toBe({}) // Object.is equality
			- expect(1).not.toBe(1) // Expected: not 1 | expected 1 not to be 1
			+ expect(0.1 + 0.2).toBeCloseTo(0.3)
			- expect(0.3).toBeCloseTo(0.31, 2) // Expected difference: < 0.005 | to be close to 0.31
			+ expect(2n).toBeGreaterThan(1)
			- expect(1).toBeLessThan(1) // Expected: < 1 | expected 1 to be less than 1
			- expect('2').toBeGreaterThan(1) // must be a number or bigint | must be number or bigint
			+ expect(new Set([1])).toContain(1)
			- expect([{}]).toContain({}) // Received array: [{}] | to include {}
			+ expect([{ a: 1 }]).toContainEqual({ a: 1 })
			- expect(null).not.toContain(1) // must not be null nor undefined | (null and number) is invalid
			+ expect('abc').toHaveLength(3)
			- expect(1n).toHaveLength(0) // must have a length property | to have property 'length'
			+ expect({ a: [{ b: undefined }] }).toHaveProperty('a[0].b')
			+ expect({ 'a.b': 1 }).toHaveProperty(['a.b'], 1)
			- expect({ a: {} }).toHaveProperty('a.b', undefined) // Received path: "a" | to have property "a.b" with value undefined
			- expect({ a: 1 }).not.toHaveProperty(2) // path must be a string or array | path
			+ expect('a.c').toMatch('.')
			- expect('abc').toMatch('.') // Expected substring: "." | expected 'abc' to match '.'

			+ expect(createThrower(new TypeError('bad input'))).toThrow(TypeError)
			+ expect(createThrower(new Error('bad input'))).toThrow(/^bad/)
			+ expect(createThrower('bad input')).toThrow('input')
			+ expect(createThrower(undefined)).toThrow()
			+ expect(createThrower(new Error('a'))).toThrow(expect.objectContaining({ message: 'a' }))
			- expect(createThrower(new Error('bad input'))).toThrow(new Error('bad')) // Expected message: "bad" | expected a thrown error to be Error: bad
			- expect(createThrower(new Error('a'))).toThrow(TypeError) // Expected constructor: TypeError | to be instance of TypeError
			- expect(() => {}).toThrow() // did not throw | to throw an error
			- expect(1).not.toThrow() // must be a function | expected 1 to be a function
			+ expect(() => undefined.x).toThrow("Cannot read properties of undefined (reading 'x')")

			+ expect(createCalledMock(1, { a: 2 })).toHaveBeenCalledWith({ a: 2 })
			- expect(createCalledMock(undefined)).toHaveBeenCalledWith() // called with 0 arguments | to be called with arguments: []
			- expect(createCalledMock(1, 2)).toHaveBeenLastCalledWith(1) // Expected: 1 | call to have been called with [ 1 ]
			+ expect(createCalledMock(1, 2)).toHaveBeenNthCalledWith(1, 1)
			- expect(createCalledMock(1)).toHaveBeenCalledTimes(2) // Expected number of calls: 2 | to be called 2 times, but got 1 times
			+ expect(createCalledMock(1, 2)).toHaveNthReturnedWith(2, 2)
			- expect(() => {}).not.toHaveBeenCalled() // must be a mock or spy function | is not a spy

			+ await expect(Promise.resolve(1)).resolves.not.toBe(2)
			- await expect(Promise.resolve(1)).resolves.toBe(2) // Expected: 2 | expected 1 to be 2
			- await expect(Promise.reject(1)).resolves.not.toBe(2) // rejected instead of resolved | instead of resolving
			+ await expect(async () => { throw new RangeError('far'); }).rejects.toThrow(RangeError)
			- await expect(Promise.resolve(1)).rejects.toBe(1) // resolved instead of rejected | instead of rejecting
			- await expect(1).resolves.toBe(1) // must be a promise | You must provide a Promise

			+ expect(2).toBeEven(); expect(1).not.toBeEven()
			- expect(1).toBeEven() // expect(received).toBeEven() 1
			+ expect([2, 1]).toEqual([expect.toBeEven(), expect.not.toBeEven()])
			+ await expect(Promise.resolve(2)).resolves.toBeEven()
			- await expect(Promise.resolve(new Set([1]))).toResolveTo(new Set([2])) // another value
			- expect(1).not.toReturnNothing() // Unexpected return from a matcher function | 'pass'
			- expect(1).toBeOdd() // toBeOdd is not a function | Invalid Chai property: toBeOdd
			- expect(1).not.toBeOdd() // toBeOdd is not a function | Invalid Chai property: toBeOdd

			+ expect.assertions(2); expect(1).toBe(1); await expect(Promise.resolve(1)).resolves.toBe(1)
			- expect.assertions(2); expect(1).toBe(1) // Expected two assertions to be called | number of assertions to be 2, but got 1
			- expect.hasAssertions() // Expected at least one assertion | expected any number of assertion, but got none
			+ expect.setState({ mine: 1 }); expect(expect.getState()).toMatchObject({ mine: 1, testPath: expect.stringMatching(/a.test.js$/) })`)
	}, Entry("Jest 29", jest29), Entry("Jest 30", matchesNode, jest30), Entry("Vitest 5", matchesNode, vitest5))

	It("binds Jest's matchers to their received value, and has the deprecated aliases only in Jest 29", func() {
		const list = `
			+ const [one, two] = [expect(1).toBe, expect(2).toBe]; expect(3).toBe(3); one(1); two(2)
			+ expect(1).toBe((expect(2).toBe(2), 1))
			- expect(1, 'message').toBe(1) // Expect takes at most one argument`
		jest29.expectStatuses(matcherHelpers, list+"\n+ expect(createCalledMock(1)).toBeCalledWith(1)")
		jest30.expectStatuses(matcherHelpers, list+"\n- expect(createCalledMock(1)).toBeCalledWith(1) // toBeCalledWith is not a function")
	})

	It("fails with Jest's messages", matchesNode, func() {
		jest30.expectFailureMessages(matcherHelpers, map[string]string{
			`expect(1).toBe(2)`: "expect(received).toBe(expected) // Object.is equality\n\nExpected: 2\nReceived: 1",
			`expect({ id: 7, tags: ['a'] }).toEqual({ id: expect.any(Number), tags: ['b'] })`: "- Expected  - 1\n+ Received  + 1\n\n" +
				"  Object {\n    \"id\": Any<Number>,\n    \"tags\": Array [\n-     \"b\",\n+     \"a\",\n    ],\n  }",
			`expect([...Array(20).keys()]).toEqual([...Array(19).keys()])`: "@@ -16,6 +16,7 @@\n    14,",
			`expect({ a: 1, b: 2 }).toMatchObject({ a: 2 })`:               "  Object {\n-   \"a\": 2,\n+   \"a\": 1,\n  }",
			`expect(createCalledMock(1, 2)).toHaveBeenCalledWith(3)`:       "Expected: 3\nReceived\n       1: 1\n       2: 2\n\nNumber of calls: 2",
			`expect(createThrower(new Error('a'))).toThrow('b')`:           "Expected substring: \"b\"\nReceived message:   \"a\"",
			`expect(1).toHaveLength(1)`:                                    "Matcher error: received value must have a length property",
			`expect(2).not.toBeEven()`:                                     "expect(received).not.toBeEven() 2",
			`await expect(Promise.reject(1)).resolves.toBe(1)`:             "Received promise rejected instead of resolved\nRejected to value: 1",
			`expect.assertions(1)`:                                         "Expected one assertion to be called but received zero assertion calls.",
		})
	})

	It("fails with Vitest's messages", matchesNode, func() {
		vitest5.expectFailureMessages(matcherHelpers, map[string]string{
			`expect(0, 'count').toBe(1)`:                          "AssertionError: count: expected +0 to be 1 // Object.is equality",
			`expect([...Array(30).keys()]).toEqual({ a: 1 })`:     "expected [ Array(30) ] to deeply equal { a: 1 }",
			`expect({ a: 1, b: 2 }).toMatchObject({ a: 2 })`:      "to match object { a: 2 }\n(1 matching property omitted from actual)",
			`expect(createCalledMock(1)).toHaveBeenCalledWith(2)`: "1st vi.fn() call:\n\n  [\n-   2,\n+   1,\n  ]",
			`expect(1).toEqaul(1)`:                                `Invalid Chai property: toEqaul. Did you mean "toEqual"?`,
			`expect(Promise.resolve(1)).resolves.toBe(1)`:         "Promise returned by `expect(actual).resolves.toBe(expected)` was not awaited.",
		})
	})

	It("prints a diff below Vitest's message, and reports the line of an async failure", func() {
		result := runCloche(vitest5.createProject(tree{"a.test.js": `test('a', async () => {
			await null;
			await expect(Promise.resolve({ a: 1, b: 2 })).resolves.toEqual({ a: expect.any(Number), b: 3 });
		});`}), "test")
		Expect(result.Stdout + result.Stderr).To(SatisfyAll(MatchRegexp(`  "a": 1,\n *-   "b": 3,\n *\+   "b": 2,`), ContainSubstring("a.test.js:3:")))
	})

	It("has Vitest's soft assertions and polling", matchesNode, func() {
		vitest5.expectStatuses("let reached = false;", `
			- expect.soft(1).toBe(2); await expect.soft(Promise.resolve(1)).resolves.toBe(2); reached = true // expected 1 to be 2
			+ expect(reached).toBe(true)
			+ let n = 0; await expect.poll(async () => ++n, { interval: 1, timeout: 60000 }).toBe(3)
			- await expect.poll(() => 1, { interval: 1, timeout: 20 }).toBe(2) // expected 1 to be 2
			- expect.poll(() => 1).toBe(1) // was not awaited
			- expect.unreachable() // expected not to be reached
			+ expectTypeOf({ a: 1 }).toHaveProperty('a').not.toBeString(); assertType(1)
			- expectTypeOf(1).toBeNumbre() // toBeNumbre is not a function`)
	})

	It("waits for an assertion that is not awaited in Vitest 4", func() {
		vitest4.expectStatuses("const resolveLater = (value) => new Promise((resolve) => setTimeout(resolve, 1, value));", `
			+ expect(resolveLater(1)).resolves.toBe(1)
			- expect(resolveLater(1)).resolves.toBe(2) // expected 1 to be 2`)
		output := runTestCommand(vitest4.createProject(tree{"a.test.js": `
			let settle;
			afterEach(() => { if (!settle) expect(new Promise((resolve) => { settle = resolve; })).resolves.toBe(2); });
			test('starts it', () => {});
			test('ends it', () => { settle(1); return new Promise((resolve) => setImmediate(resolve)); });`}), 1)
		Expect(output).To(ContainSubstring("expected 1 to be 2"))
	})

	It("omits distant lines of a diff without --expand", func() {
		dir := jest30.createProject(tree{"a.test.js": `test('a', () => expect([...Array(20).keys()]).toEqual([...Array(19).keys()]));`})
		Expect(runTestCommand(dir, 1)).To(ContainSubstring("@@"))
		Expect(runTestCommand(dir, 1, "--expand")).NotTo(ContainSubstring("@@"))
	})
})
