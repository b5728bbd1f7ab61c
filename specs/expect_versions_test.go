package specs

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("assertions that the real runner fails", func() {
	const prelude = `
		const key = Symbol('key');
		const createCalledMock = (implementation) => { const mock = fn(implementation); mock(1); return mock; };`

	DescribeTable("fail with the same message", func(d dialect, messages map[string]string) { d.expectFailureMessages(prelude, messages) },
		Entry("in Jest 27", dialect{"jest", "27.5.1"}, map[string]string{
			`expect([1, undefined]).toEqual([1])`:                                                "deep equality",
			`expect({}).toEqual({ a: expect.not.stringContaining('a') })`:                        "deep equality",
			`expect({ a: new Set([{ b: 1, c: 1 }]) }).toMatchObject({ a: new Set([{ b: 1 }]) })`: "toMatchObject",
		}),
		Entry("in Jest 29", jest29, map[string]string{`fn().whenCalledWith(1)`: "whenCalledWith"}),
		Entry("in Jest 30", matchesNode, jest30, map[string]string{
			`expect(Object.defineProperty(new Headers(), key, { value: 1 })).toEqual(Object.defineProperty(new Headers(), key, { value: 2 }))`: "deep equality",
		}),
		// Jest replaces the message of a node:assert error with its own.
		Entry("in Jest 30, from node:assert", differsFromNode, jest30, map[string]string{
			`require('node:assert').deepStrictEqual(new Error('a', { cause: undefined }), new Error('a'))`: "deep-equal",
		}),
		Entry("in Vitest 1", dialect{"vitest", "1.6.1"}, map[string]string{
			`await expect(Promise.reject(undefined)).rejects.toThrow('a')`: "to throw an error",
		}),
		Entry("in Vitest 3", dialect{"vitest", "3.2.0"}, map[string]string{
			`expect(createCalledMock(() => 1)).toHaveResolved()`:                                "to be successfully resolved",
			`expect(createCalledMock(() => new Set([1]))).not.toHaveReturnedWith(new Set([2]))`: "to not return with",
			`expect(null).toBeNullable()`:                                                       "Invalid Chai property: toBeNullable",
			`expect(createCalledMock()).to.have.been.calledOnce`:                                "Invalid Chai property: calledOnce",
			`const holder = { Class: class {} }; vi.spyOn(holder, 'Class'); new holder.Class()`: "Class constructor",
			`fn(1)`: "cannot spy on a non-function value",
		}),
		Entry("in Vitest 5", matchesNode, vitest5, map[string]string{
			`expect({ [key]: undefined }).toEqual({})`:                             "to deeply equal",
			`expect(createCalledMock()).toHaveBeenNthCalledWith(1.5, 1)`:           "to have been called with",
			`expect(() => { throw new Error('a'); }).to.not.throw(new Error('b'))`: "to not throw",
			`const { chai } = await import('vitest'); chai.config.deepEqual = () => false; try { expect([]).to.eql([]); } finally { chai.config.deepEqual = null; }`: "to deeply equal",
		}),
		// Vitest crashes with "Cannot read properties of null".
		Entry("in Vitest 5, for an empty path", differsFromNode, vitest5, map[string]string{`expect({}).not.toHaveProperty('')`: "must not be empty"}),
	)
})
