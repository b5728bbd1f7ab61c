package specs

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	"pgregory.net/rapid"
)

const equalityClasses = `
class Point { x = 1 }
class OtherPoint { x = 1 }
class Collection { constructor(...items) { this.items = items } *[Symbol.iterator]() { yield* this.items } }
const key = Symbol('key');
const createCycle = (x) => { const node = { x }; node.next = node; return node; };
const createErrorWithCause = (cause) => new Error('a', { cause });`

var _ = Describe("equality in expect", func() {
	DescribeTable("is the same in all dialects", func(d dialect) {
		d.expectStatuses(equalityClasses, `
			+ expect({ a: 1, b: [NaN], c: undefined }).toEqual({ b: [NaN], a: 1 })
			- expect({ a: 1, c: undefined }).toStrictEqual({ a: 1 }) // deep equality | to strictly equal
			- expect({ a: 1 }).toEqual({ a: 1, b: null }) // deep equality | to deeply equal
			- expect({ a: 1, b: 2 }).toEqual({ a: 1 }) // deep equality | to deeply equal
			- expect(0).toEqual(-0) // deep equality | to deeply equal
			- expect(1n).toEqual(1) // deep equality | to deeply equal
			- expect(new Number(1)).toEqual(1) // deep equality | to deeply equal
			+ expect([, 1]).toEqual([undefined, 1])
			- expect([, 1]).toStrictEqual([undefined, 1]) // deep equality | to strictly equal
			- expect([1]).toEqual({ 0: 1, length: 1 }) // deep equality | to deeply equal
			- expect(Object.assign([1], { extra: 1 })).toEqual([1]) // deep equality | to deeply equal
			+ expect(new Point()).toEqual(new OtherPoint())
			- expect(new Point()).toStrictEqual(new OtherPoint()) // deep equality | to strictly equal
			- expect(new Map([[1, new Point()]])).toStrictEqual(new Map([[1, new OtherPoint()]])) // deep equality | to strictly equal
			- expect({ [key]: 1 }).toEqual({ [key]: 2 }) // deep equality | to deeply equal
			- expect({ '\ud800': 1 }).toEqual({ '\ud800': 2 }) // deep equality | to deeply equal
			- expect({ '\ud800': 1 }).toEqual({ '\ud801': 1 }) // deep equality | to deeply equal
			- expect(Object.create({ x: 1 })).toEqual({ x: 1 }) // deep equality | to deeply equal
			+ expect(new Proxy([1], {})).toEqual([1])
			+ expect(new Date(5)).toEqual(new Date(5))
			- expect(new Date(5)).toEqual(new Date(6)) // deep equality | to deeply equal
			- expect(/a/g).toEqual(/a/i) // deep equality | to deeply equal
			- expect(new Error('a')).toEqual(new Error('b')) // deep equality | to deeply equal
			+ expect(new Set([{ a: 1 }, 2])).toEqual(new Set([2, { a: 1 }]))
			- expect(new Set([{ a: 1 }])).toEqual(new Set([{ a: 2 }])) // deep equality | to deeply equal
			+ expect(new Map([[{ k: 1 }, 1], ['b', 2]])).toEqual(new Map([['b', 2], [{ k: 1 }, 1]]))
			- expect(new Map([['a', 1]])).toEqual(new Map([['a', 2]])) // deep equality | to deeply equal
			- expect(new Collection(1, 2)).toEqual(new Collection(1)) // deep equality | to deeply equal
			- expect(new Uint8Array([1, 2])).toEqual(new Uint8Array([1, 3])) // deep equality | to deeply equal
			- expect(new Uint8Array([1])).toEqual(new Int8Array([1])) // deep equality | to deeply equal
			+ expect(createCycle(1)).toEqual(createCycle(1))
			- expect(createCycle(1)).toEqual(createCycle(2)) // deep equality | to deeply equal

			+ expect({ a: { b: 1, c: 2 }, d: [{ e: 1, f: 2 }] }).toMatchObject({ a: { b: 1 }, d: [{ e: 1 }] })
			- expect({ d: [1, 2] }).toMatchObject({ d: [1] }) // toMatchObject(expected) | to match object
			- expect({}).toMatchObject({ a: undefined }) // toMatchObject(expected) | to match object
			+ expect(Object.create({ x: 1 })).toMatchObject({ x: 1 })
			- expect({ at: new Date(1) }).toMatchObject({ at: new Date(2) }) // toMatchObject(expected) | to match object

			+ expect({ n: 1, f() {}, p: new Point() }).toEqual({ n: expect.any(Number), f: expect.any(Function), p: expect.any(Point) })
			- expect(null).toEqual(expect.anything()) // deep equality | to deeply equal
			+ expect([1, 2, 3]).toEqual(expect.arrayContaining([3, 1]))
			- expect([1]).toEqual(expect.not.arrayContaining([1])) // deep equality | to deeply equal
			- expect({ a: { b: 1, c: 2 } }).toEqual(expect.objectContaining({ a: { b: 1 } })) // deep equality | to deeply equal
			+ expect(['abc', 0.1 + 0.2]).toEqual([expect.stringMatching(/^a/), expect.closeTo(0.3)])
			- expect('abc').toEqual(expect.stringContaining('d')) // deep equality | to deeply equal
			+ expect(4).toEqual({ asymmetricMatch: (n) => n % 2 === 0 })`)
	}, Entry("Jest 29", jest29), Entry("Jest 30", matchesNode, jest30), Entry("Vitest 4", vitest4), Entry("Vitest 5", matchesNode, vitest5))

	// The real Jest 30 fails this too, but with a TypeError from formatting the diff.
	DescribeTable("compares the bytes of ArrayBuffers in toStrictEqual", func(d dialect) {
		d.expectStatuses("", `- expect(new Uint8Array([1]).buffer).toStrictEqual(new Uint8Array([2]).buffer) // deep equality | to strictly equal`)
	}, Entry("Jest 29", jest29), Entry("Jest 30", jest30), Entry("Vitest 4", vitest4), Entry("Vitest 5", matchesNode, vitest5))

	It("follows Jest where the runners differ", func() {
		jest30.expectStatuses(equalityClasses, `
			+ expect(new TypeError('a')).toEqual(new Error('a'))
			+ expect(createErrorWithCause(1)).toEqual(createErrorWithCause(2))
			- expect(new Date(NaN)).toEqual(new Date(NaN)) // deep equality
			+ expect({}).toEqual({ a: expect.not.stringContaining('a') })
			- expect([1]).toEqual(expect.objectContaining({ 0: 1 })) // deep equality
			+ expect([1, 2]).toEqual(expect.arrayOf(expect.any(Number)))`)
		jest29.expectStatuses("", `
			+ expect([1]).toEqual(expect.objectContaining({ 0: 1 }))
			- expect([]).toEqual(expect.arrayOf(1)) // expect.arrayOf is not a function`)
	})

	It("follows Vitest where the runners differ", func() {
		vitest5.expectStatuses(equalityClasses, `
			- expect(new TypeError('a')).toEqual(new Error('a')) // to deeply equal
			+ expect(createErrorWithCause(1)).toEqual(new Error('a'))
			- expect(new Error('a')).toEqual(createErrorWithCause(1)) // to deeply equal
			- expect(Object.assign(new Error('a'), { code: 1 })).toEqual(new Error('a')) // to deeply equal
			+ expect(Object.assign(new Error('a'), { code: 1 })).toMatchObject(new Error('a'))
			+ const f = fn(); f(createErrorWithCause(1)); expect(f).toHaveBeenCalledWith(new Error('a'))
			+ expect(new Date(NaN)).toEqual(new Date(NaN))
			- expect({}).toEqual({ a: expect.not.stringContaining('a') }) // to deeply equal
			- expect([undefined]).toEqual([]) // to deeply equal
			- expect([new Set([1])]).toEqual(expect.arrayContaining([new Set([2])])) // to deeply equal
			+ expect({ a: 2 }).toEqual({ a: expect.toBeOneOf([1, 2]) })`)
		vitest2.expectStatuses("", `+ expect(new TypeError('a')).toEqual(new Error('a'))`)
	})

	DescribeTable("calls custom testers at every depth", func(d dialect) {
		d.expectStatuses(`
			class Money { constructor(cents, note) { Object.assign(this, { cents, note }) } }
			expect.addEqualityTesters([function (a, b, testers) {
				return a instanceof Money && b instanceof Money ? this.equals(a.cents, b.cents, testers) : undefined;
			}]);`, `
			+ expect([new Set([new Money(1, 'a')])]).toStrictEqual([new Set([new Money(1, 'b')])])
			+ expect({ m: new Money(1, 'a') }).toEqual(expect.objectContaining({ m: new Money(1, 'b') }))
			- expect(new Money(new Set([1]))).toEqual(new Money(new Set([2]))) // deep equality | to deeply equal`)
	}, Entry("Jest", matchesNode, jest30), Entry("Vitest", matchesNode, vitest5))

	It("throws for infinitely nested values", func() {
		jest30.expectFailureMessages(`const createInfinite = () => ({ get next() { return createInfinite(); } });`, map[string]string{
			`expect(createInfinite()).toEqual(createInfinite())`: "Maximum call stack size exceeded",
			`expect(createInfinite()).toMatchSnapshot()`:         "Maximum call stack size exceeded",
		})
	})

	It("finds a generated value equal to its copy, and to no value with another leaf", func() {
		var value *rapid.Generator[string]
		value = rapid.Custom(func(t *rapid.T) string {
			shape := rapid.SampledFrom([]string{"[0, %s]", "{ a: null, b: %s }", "new Map([[1, %s]])", "new Set([%s])", "new Collection(%s)"}).Draw(t, "shape")
			return fmt.Sprintf(shape, rapid.OneOf(rapid.Just("LEAF"), value).Draw(t, "inner"))
		})
		var list strings.Builder
		for seed := range 40 {
			source := value.Example(seed)
			replaceLeaf := func(leaf string) string { return strings.Replace(source, "LEAF", leaf, 1) }
			fmt.Fprintf(&list, "+ expect(%s).toStrictEqual(%[1]s)\n- expect(%[1]s).toEqual(%s) // deep equality | to deeply equal\n", replaceLeaf("1"), replaceLeaf("2"))
		}
		jest30.expectStatuses(equalityClasses, list.String())
		vitest5.expectStatuses(equalityClasses, list.String())
	})
})
