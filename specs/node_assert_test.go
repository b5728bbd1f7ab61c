package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("assert", matchesNode, expectOutput(`import assert from 'node:assert';
const createThrower = (value) => () => { throw value; };
const logResults = (check, pairs) => log(pairs.map(([a, b]) => { try { check(a, b); return 'yes'; } catch (error) { return error.code === 'ERR_ASSERTION' ? 'no' : error; } }).join(' '));`),
	Entry("distinguishes strictly deep-equal values from similar ones", `
		const cycle = () => { const a = {}; a.a = a; return a; };
		logResults(assert.deepStrictEqual, [[NaN, NaN], [cycle(), cycle()], [new Set([{ a: 1 }, { b: 2 }]), new Set([{ b: 2 }, { a: 1 }])], [new URL('a:b'), new URL('a:b')]]);
		logResults(assert.deepStrictEqual, [[0, -0], [[,], [undefined]], [{ a: undefined }, {}], [{ a: undefined }, { b: undefined }], [Object.create(null), {}], [new Error('a'), new Error('b')],
		  [new Map([[1, [1]]]), new Map([[1, [2]]])], [new Set([[1], [1]]), new Set([[1], [2]])], [Buffer.of(1), Uint8Array.of(1)], [new Date(0), new Date(1)], [/a/g, /a/],
		  [Object(1), Object(2)], [{ [Symbol.iterator]: 1 }, {}], [new URL('a:b'), new URL('a:c')], [new WeakMap(), new WeakMap()], [() => {}, () => {}],
		  [new DOMException('a'), new DOMException('b')], [new Error('a', { cause: 1 }), new Error('a')], [Object.assign([], { a: 1 }), []]]);`,
		`
yes yes yes yes
no no no no no no no no no no no no no no no no no no no`),
	Entry("has loose and partial forms", `
		logResults(assert.deepEqual, [[{ a: 1 }, { a: '1' }], [new Set([1]), new Set(['1'])], [Object.create(null), {}], [[], {}], [{ a: 1 }, { a: 2 }], [{}, '[object Object]']]);
		logResults(assert.partialDeepStrictEqual, [[{ a: [1, 2, 3], b: 1 }, { a: [1, 3] }], [new Set([1, 2]), new Set([2])], [[1, 2], [2, 1]], [{}, { a: undefined }], [{ a: 1 }, { a: '1' }]]);`,
		`
yes yes yes no no no
yes yes no no no`),
	Entry("quotes the expression that was falsy", `
		log(await captureError(() => {
		  assert.ok(['a)'].length > 1);
		}));`,
		`
ERR_ASSERTION: The expression evaluated to a falsy value:

  assert.ok(['a)'].length > 1)`),
	Entry("prints a diff", `
		log(await captureError(() => assert.strictEqual(1, 2)), await captureError(() => assert.strictEqual('hello world a', 'hello world b')));
		log(await captureError(() => assert.deepStrictEqual({ a: 1, b: [1, 2, 3] }, { a: 1, b: [1, 3], c: 2 })));
		log(await captureError(() => assert.strict.deepEqual([...Array(12).keys()], [...Array(11).keys(), 0])));`,
		`
ERR_ASSERTION: Expected values to be strictly equal:

1 !== 2
 ERR_ASSERTION: Expected values to be strictly equal:
+ actual - expected

+ 'hello world a'
- 'hello world b'
               ^

ERR_ASSERTION: Expected values to be strictly deep-equal:
+ actual - expected

  {
    a: 1,
    b: [
      1,
+     2,
      3
    ],
-   c: 2
  }

ERR_ASSERTION: Expected values to be strictly deep-equal:
+ actual - expected
... Skipped lines

  [
    0,
    1,
    2,
    3,
...
    10,
+   11
-   0
  ]`),
	Entry("validates the thrown error", `
		for (const expected of [TypeError, /y/, { message: /x/, code: 1 }, () => 1, { name: 'Error' }]) log(await captureError(() => assert.throws(createThrower(new Error('x')), expected)));
		log(await captureError(() => assert.throws(() => {})), await captureError(() => assert.rejects(async () => {})), await captureError(() => assert.doesNotThrow(createThrower(new Error('x')))));`,
		`
ERR_ASSERTION: The error is expected to be an instance of "TypeError". Received "Error"

Error message:

x
ERR_ASSERTION: The input did not match the regular expression /y/. Input:

'Error: x'

ERR_ASSERTION: Expected values to be strictly deep-equal:
+ actual - expected

  Comparison {
-   code: 1,
    message: 'x'
  }

ERR_ASSERTION: The validation function is expected to return "true". Received 1

Caught error:

Error: x
undefined
ERR_ASSERTION: Missing expected exception. ERR_ASSERTION: Missing expected rejection. ERR_ASSERTION: Got unwanted exception.
Actual message: "x"`),
	Entry("finds part of the bytes of a buffer or a view", `
		const createBuffer = (...bytes) => Uint8Array.from(bytes).buffer;
		logResults(assert.partialDeepStrictEqual, [[createBuffer(1, 2, 3), createBuffer(1, 3)], [new DataView(createBuffer(1, 2)), new DataView(createBuffer(2))], [createBuffer(1, 2), createBuffer(2, 1)]]);`,
		`yes yes no`),
)
