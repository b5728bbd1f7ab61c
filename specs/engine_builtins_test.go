package specs

import (
	"encoding/json"
	"strconv"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"
)

// evaluateBody runs the body of an async function, and returns its result as JSON or its exception as a string.
func evaluateBody(body string) string {
	GinkgoHelper()
	return runSourceAndGetOutput(`console.log(await (async () => {` + body + `})().then(JSON.stringify, String));`)[0]
}

func expectResult(body, expected string) {
	GinkgoHelper()
	Expect(evaluateBody(body)).To(Equal(expected))
}

var _ = Describe("the standard's built-in objects", matchesNode, func() {
	DescribeTable("a proxy of a function", expectResult,
		Entry("converts to a string when it is revoked",
			`const { proxy, revoke } = Proxy.revocable(() => {}, {}); revoke(); return Function.prototype.toString.call(proxy)`, `"function () { [native code] }"`),
		Entry("works as the right operand of instanceof", `class A {} const P = new Proxy(A, {}); return [new A() instanceof P, {} instanceof P, 1 instanceof P]`, `[true,false,false]`),
		Entry("passes its traps argument arrays that are not reused", `
			const kept = [], handler = { apply(_, self, args) { kept.push(args, this === handler) }, construct: (_, args) => (kept.push(args), {}) };
			new Proxy(function () {}, handler)(1, 2); new (Proxy.revocable(function () {}, handler).proxy)(3); Math.max(7, 8, 9); return kept`, `[[1,2],true,[3]]`),
	)

	DescribeTable("an array method on a receiver past the length limit", expectResult,
		Entry("succeeds if it ends early", `const list = { 0: "a", length: 2 ** 40 }; return [[].indexOf.call(list, "a"), [].some.call(list, (_, __, self) => self === list)]`, `[0,true]`),
		Entry("succeeds on a short range", `const list = { length: 2 ** 40 }; return [[].fill.call(list, 7, -1) === list, [].slice.call(list, -1)]`, `[true,[7]]`),
	)

	DescribeTable("constructors", expectResult,
		Entry("Date has the standard's properties, and can be extended", `
			class Day extends Date {}
			return [Reflect.ownKeys(Date), Date.length, Date.name, typeof Date(), new Date(0).constructor === Date, new Day(0) instanceof Day]`,
			`[["length","name","prototype","now","parse","UTC"],7,"Date","string",true,true]`),
		Entry("RegExp preserves the escaping of a slash in its source", `
			return [/[/]/, /[\u002f]/, new RegExp("/"), new RegExp(/[/]/), new RegExp(/[/]/, "g")].map(String)`,
			`["/[/]/","/[\\u002f]/","/\\//","/[/]/","/[/]/g"]`),
		Entry("RegExp takes the source of an object with Symbol.match", `return String(new RegExp({ source: "a+", [Symbol.match]: true }, "g"))`, `"/a+/g"`),
		Entry("WeakSet throws an item's error, not that of closing the iterator",
			`try { new WeakSet({ [Symbol.iterator]: () => ({ next: () => ({ value: 1 }), return() { throw "closing" } }) }) } catch (e) { return e.name }`, `"TypeError"`),
		Entry("ArrayBuffer accepts maxByteLength", `const buffer = new ArrayBuffer(1, { maxByteLength: 4 }); return [buffer.resizable, buffer.maxByteLength]`, `[true,4]`),
		// Node resizes the buffer.
		Entry("ArrayBuffer rejects resizing by name", differsFromNode, `new ArrayBuffer(1, { maxByteLength: 4 }).resize(2)`, `TypeError: ArrayBuffer.prototype.resize is not supported`),
		Entry("those implemented in JavaScript print as native code", `return String(WeakRef)`, `"function WeakRef() { [native code] }"`),
	)

	DescribeTable("JSON.parse", expectResult,
		Entry("revives a proxy of an array by index",
			`const keys = []; JSON.parse('[0,0]', function (key) { if (!keys.length) this[1] = new Proxy(Object.assign([,], { x: 1 }), {}); keys.push(key) }); return keys`, `["0","0","1",""]`),
		Entry("keeps lone surrogates", `return JSON.parse('{"\\ud800":"\\udc00"}')`, `{"\ud800":"\udc00"}`),
		Entry("makes __proto__ an own key", `return Object.keys(JSON.parse('{"__proto__":1}'))`, `["__proto__"]`),
		Entry("passes the source text to a reviver", `return JSON.parse('{"a":[1.0],"b":2}', (k, v, c) => k === 'b' ? undefined : c.source ?? v)`, `{"a":["1.0"]}`),
		Entry("quotes short input", `JSON.parse('[1,]')`, `SyntaxError: Unexpected token ']', "[1,]" is not valid JSON`),
		Entry("quotes part of long input", `JSON.parse('<html><body>hello there</body>')`, `SyntaxError: Unexpected token '<', "<html><bod"... is not valid JSON`),
		Entry("reports the position of a syntax error", `JSON.parse('{\n a:1}')`, `SyntaxError: Expected property name or '}' in JSON at position 3 (line 2 column 2)`),
		Entry("reports an unexpected end of input", `JSON.parse('')`, `SyntaxError: Unexpected end of JSON input`),
	)

	It("parses any output of encoding/json", func() {
		value := rapid.Custom(func(t *rapid.T) any {
			return map[string]any{
				"k" + rapid.String().Draw(t, "key"): rapid.SliceOf(rapid.Float64()).Draw(t, "numbers"),
				"text":                              rapid.String().Draw(t, "text"),
			}
		})
		var values []any
		for seed := range 200 {
			values = append(values, value.Example(seed))
		}
		text, err := json.Marshal(values)
		Expect(err).NotTo(HaveOccurred())
		literal, err := json.Marshal(string(text))
		Expect(err).NotTo(HaveOccurred())
		Expect(evaluateBody(`return JSON.parse(` + string(literal) + `)`)).To(MatchJSON(text))
	})

	DescribeTable("regular expressions", expectResult,
		Entry("return indices with the d flag", `const m = /(?<x>b)(c)?/du.exec('😀b'); return [m.indices, m.indices.groups]`, `[[[2,3],[2,3],null],{"x":[2,3]}]`),
		Entry("preserve the d and v flags in copies", `const r = new RegExp(/[a--b]/dv); return [r.flags, r.source, r.unicode, r.unicodeSets]`, `["dv","[a--b]",false,true]`),
		Entry("subtract and intersect sets with the v flag", `return ['aBé'.match(/[\p{L}--[a-z]]/gv), 'abc'.match(/[[a-c]&&[b-d]]/gv)]`, `[["B","é"],["b","c"]]`),
		Entry("match string literals with the v flag", `return ['abcd'.match(/[\q{abc|d}a]/gv), /^\p{RGI_Emoji}$/v.test('👨‍👩‍👧')]`, `[["abc","d"],true]`),
		Entry("advance by code points with the v flag", `return [...'😀a'.matchAll(/(?:)/gv)].map((m) => m.index)`, `[0,2,3]`),
		Entry("set the legacy static properties", `/(\d)(x)?/.test('a1b'); /z/.test('a'); return [RegExp.$1, RegExp.$2, RegExp.leftContext, RegExp["$'"]]`, `["1","","a","b"]`),
		Entry("escape their source", `return [new RegExp('/\n').source, /[/]/.source]`, `["\\/\\n","[/]"]`),
		Entry("with the same pattern share no state", `const [a, b] = [0, 1].map(() => new RegExp('x', 'g')); a.test('x'); a.compile('y'); b.test('axx'); return [a.source, b.lastIndex, new RegExp('x', 'g').lastIndex]`, `["y",2,0]`),
		Entry("with the same pattern have independent flags", `return ['d', '', 'v', 'u', 'd'].map((flags) => new RegExp('x', flags).flags)`, `["d","","v","u","d"]`),
		Entry("distinguish lone surrogates", `return ['\ud800', '\ud801'].map((unit) => new RegExp(unit).test('\ud801'))`, `[false,true]`),
		Entry("can be subclassed", `class R extends RegExp {}; const r = new R('b', 'd'); return [r instanceof R, r.exec('ab').indices]`, `[true,[[1,2]]]`),
		Entry("backtrack over long text", `return /"(?:[^"\\]|\\.)*"/.test('"' + 'a'.repeat(200000) + '"')`, `true`),
		Entry("report an invalid pattern", `new RegExp('(')`, `SyntaxError: Invalid regular expression: /(/: Unterminated group`),
	)

	DescribeTable("weak collections", expectResult,
		Entry("store their entries independently", `const key = {}, [a, b] = [new WeakMap([[key, 1]]), new WeakMap()], set = new WeakSet([key]); return [a.get(key), b.has(key), b.set(key, undefined).has(key), a.delete(key), a.delete(key), b.has(key), set.has(key), set.has({})]`, `[1,false,true,true,false,true,true,false]`),
		Entry("accept any object or symbol as a key", `return [Object.freeze({}), new Proxy({}, {}), process.env, Symbol(), () => {}].map((key, i) => new WeakMap([[key, i]]).get(key))`, `[0,1,2,3,4]`),
		Entry("support getOrInsert and getOrInsertComputed", `const map = new WeakMap(), key = {}; return [map.getOrInsertComputed(key, (k) => k === key), map.getOrInsert(key, 2), map.getOrInsert({}, 3)]`, `[true,true,3]`),
		Entry("fill a subclass through its own method", `class Doubling extends WeakMap { set(k, v) { return super.set(k, 2 * v) } }; const key = {}; return new Doubling([[key, 2]]).get(key)`, `4`),
		Entry("reject an item that is not an entry object", `new WeakMap([1])`, `TypeError: Iterator value 1 is not an entry object`),
	)

	DescribeTable("arithmetic", expectResult,
		Entry("has exact logarithms of powers", `return [Math.log10(1e15), Math.log2(2 ** 29)]`, `[15,29]`),
		Entry("rounds powers correctly", `let ten = 10; return [ten ** 308, ten ** -5, Math.pow(1.1, 10)]`, `[1e+308,0.00001,2.5937424601000023]`),
		Entry("keeps the special cases of **", `return [1 ** Infinity, (-8) ** (1 / 3), '2' ** 3, String(2n ** 64n), (-2) ** -3]`, `[null,null,8,"18446744073709551616",-0.125]`),
		Entry("matches V8's trigonometric functions in the last digits", `let sum = 0n; const f = new Float64Array(1), bits = new BigUint64Array(f.buffer); for (let i = 1; i < 999; i++) for (const name of ["sin", "cos", "tan", "atan"]) { f[0] = Math[name](i / 71 - 7); sum += bits[0] % 1000n } return Number(sum)`, `1978849`),
		Entry("matches V8's trigonometric functions at notable arguments", `return [Math.tan(1), Math.sin(Math.PI), Math.cos(Math.PI / 2), Math.acos(0.5)]`, `[1.5574077246549023,1.2246467991473532e-16,6.123233995736766e-17,1.0471975511965979]`),
	)

	It("moves array elements as the generic algorithms do", func() {
		for seed := range 3 {
			Expect(evaluateBody(`
				let state = ` + strconv.Itoa(seed+1) + `;
				const random = (n) => (state = state * 48271 % 2147483647) % n;
				const index = () => (random(10) < 3 ? [undefined, NaN, -Infinity, Infinity, 1.5, '2'][random(6)] : random(20) - 10);
				const entries = (value) => (Array.isArray(value) ? [Object.entries(value), value.length] : value);
				const fast = [], generic = new Proxy([], {});
				for (let i = 0; i < 2000; i++) {
					const [name, ...args] = [
						['shift'], ['pop'], ['push', i, i], ['unshift', i], ['splice', index(), random(3), i], ['fill', i],
						['slice', index(), index()], ['concat', i, [[i], i], random(2) ? [, 1] : { length: 1, 0: i, [Symbol.isConcatSpreadable]: !random(2) }],
					][random(8)];
					if (random(50) === 0) fast.length = ++generic.length;
					const [a, b] = [fast, generic].map((list) => JSON.stringify([entries(list[name](...args)), entries(list)]));
					if (a !== b) return [name, a, b];
					if (fast.length > 30) fast.length = generic.length = 0;
				}
				return 'same';`)).To(Equal(`"same"`))
		}
	})

	DescribeTable("an array's methods", expectResult,
		Entry("return instances of a subclass", `class List extends Array {} const list = List.of(1, 2); return [list.slice(), list.concat(3), list.splice(0, 1)].map((result) => result instanceof List)`, `[true,true,true]`),
		Entry("read Symbol.species", `class List extends Array {} Object.defineProperty(Array, Symbol.species, { value: List }); return [[1].slice(), [1].concat(2)].map((result) => result instanceof List)`, `[true,true]`),
		Entry("read Symbol.isConcatSpreadable once for each item", `let readCount = 0; return [[1].concat({ get [Symbol.isConcatSpreadable]() { readCount++; } }, Object.assign([2], { [Symbol.isConcatSpreadable]: undefined })), readCount]`, `[[1,{},2],1]`),
		Entry("return independent copies", `const list = [1, 2], copies = [list.slice(), list.concat()]; list[0] = 3; copies[0].push(4); return [list, ...copies]`, `[[3,2],[1,2,4],[1,2]]`),
		Entry("fill an array that has only holes", `const list = new Array(3).fill(0); list.push(1); return [list, list.indexOf(1), new Array(3).fill(0, 1)]`, `[[0,0,0,1],3,[null,0,0]]`),
	)

	DescribeTable("sort calls its comparator as V8 does", expectResult,
		Entry("in a short list", `const calls = []; [3, 1, 2].sort((a, b) => (calls.push([a, b]), a - b)); return calls`, `[[1,3],[2,3],[2,1]]`),
		Entry("once per element in a sorted list", `let calls = 0; Array.from({ length: 200 }, (_, i) => i).sort((a, b) => (calls++, a - b)); return calls`, `199`),
		Entry("when it returns booleans", `return [3, undefined, 1, 2].toSorted((a, b) => a > b)`, `[3,1,2,null]`),
	)

	It("sorts long runs stably", func() {
		expectResult(`
			let state = 1;
			const random = (n) => (state = state * 48271 % 2147483647) % n;
			for (let round = 0; round < 20; round++) {
				const keys = [];
				while (keys.length < 1000) for (let left = random(200), key = random(500), step = random(3) - 1; left--; key += step) keys.push(key);
				const sorted = [...keys.entries()].sort((a, b) => a[1] - b[1]);
				if (!sorted.every(([at, key], i) => !i || (key - sorted[i - 1][1] || at - sorted[i - 1][0]) > 0)) return round;
			}
			return 'sorted';`, `"sorted"`)
	})

	It("interprets local times at a change of UTC offset as V8 does", func() {
		GinkgoT().Setenv("TZ", "America/New_York")
		expectResult(`return [new Date(2021, 2, 14, 2, 30), new Date(2021, 10, 7, 1, 30), new Date(new Date(2021, 2, 14).setHours(2)), String(new Date(0))]`,
			`["2021-03-14T07:30:00.000Z","2021-11-07T05:30:00.000Z","2021-03-14T07:00:00.000Z","Wed Dec 31 1969 19:00:00 GMT-0500 (Eastern Standard Time)"]`)
	})

	DescribeTable("polyfills", expectResult,
		Entry("omit GoError and are not enumerable", `return [typeof GoError, Object.keys(globalThis).includes('WeakRef')]`, `["undefined",false]`),
		Entry("WeakRef", `const target = {}; return [new WeakRef(target).deref() === target, String(new WeakRef(target))]`, `[true,"[object WeakRef]"]`),
		Entry("FinalizationRegistry", `const r = new FinalizationRegistry(() => {}), token = {}; r.register(token, 1, token); return [r.unregister(token), r.unregister(token)]`, `[true,false]`),
		Entry("Array.fromAsync", `return Array.fromAsync({ length: 2, 0: Promise.resolve(1), 1: 2 }, async (x) => 2 * x)`, `[2,4]`),
		Entry("DisposableStack", `
			const stack = new DisposableStack();
			stack.defer(() => { throw 1; });
			stack.adopt(2, (value) => { throw value; });
			try { stack.move().dispose(); } catch (e) { return [e.name, e.error, e.suppressed, stack.disposed]; }`, `["SuppressedError",1,2,true]`),
		Entry("AsyncDisposableStack", `
			const stack = new AsyncDisposableStack(), log = [];
			stack.use({ [Symbol.dispose]() { log.push('first'); } });
			stack.use({ async [Symbol.asyncDispose]() { await null; log.push('second'); } });
			await stack.disposeAsync();
			return log;`, `["second","first"]`),
		Entry("SharedArrayBuffer and Atomics", `
			const buffer = new SharedArrayBuffer(8), cells = new Int32Array(buffer);
			return [Atomics.add(cells, 0, 2), cells[0], Atomics.wait(cells, 1, 0, 1), buffer.byteLength, buffer instanceof ArrayBuffer]`, `[0,2,"timed-out",8,false]`),
	)

	// Node has other limits, and hangs on some of these.
	DescribeTable("guards throw a RangeError where the process would crash or hang", differsFromNode,
		func(body, expected string) { Expect(evaluateBody(body)).To(HavePrefix(expected)) },
		Entry("flat on a cycle", `const a = []; a.push(a); a.flat(Infinity)`, "RangeError: Maximum call stack"),
		Entry("an error that is its own message", `const e = new Error(); e.message = e; return '' + e`, "RangeError: Maximum call stack"),
		Entry("an error that is its own name", `const e = new Error(); e.name = e; return e.stack`, "RangeError: Maximum call stack"),
		Entry("deep join", `let a = []; for (let i = 0; i < 2e4; i++) a = [a]; a.join()`, "RangeError: Maximum call stack"),
		Entry("deep JSON", `JSON.parse('['.repeat(1e6))`, "RangeError: Maximum call stack"),
		Entry("repeat", `'x'.repeat(2 ** 33)`, "RangeError: Invalid string length"),
		Entry("padEnd", `'x'.padEnd(2 ** 33)`, "RangeError: Invalid string length"),
		Entry("ArrayBuffer", `new ArrayBuffer(2 ** 33)`, "RangeError: Array buffer allocation failed"),
		Entry("typed arrays", `new Float64Array(2 ** 30)`, "RangeError: Array buffer allocation failed"),
		Entry("sort", `new Array(2 ** 32 - 1).sort()`, "RangeError: Invalid array length"),
		Entry("indexOf", `new Array(2 ** 32 - 1).indexOf(1)`, "RangeError: Invalid array length"),
		Entry("spread", `[...new Array(2 ** 32 - 1)]`, "RangeError: Invalid array length"),
		Entry("Array.from", `Array.from({ length: 2 ** 32 - 1 })`, "RangeError: Invalid array length"),
		Entry("apply", `Math.max.apply(null, { length: 2 ** 31 })`, "RangeError: Maximum call stack"),
		Entry("BigInt powers", `3n ** (10n ** 9n)`, "RangeError: Maximum BigInt size exceeded"),
		Entry("endless backtracking", `/^(?=a)(a+)+$/.test('a'.repeat(60) + 'b')`, "RangeError: "),
	)
})
