package specs

import . "github.com/onsi/ginkgo/v2"

var _ = DescribeTable("util.inspect and format", matchesNode, expectOutput(`import { format, inspect } from 'node:util';`),
	Entry("quotes and escapes strings", `
		log(["it's", 'a\nb\ud800"', "'\"", '\x7f'], -0, 1n, Symbol('s'), { 'a-b': 1, [Symbol('k')]: 2, ['__proto__']: 3 });`,
		"[ \"it's\", 'a\\nb\\ud800\"', `'\"`, '\\x7F' ] -0 1n Symbol(s) { 'a-b': 1, ['__proto__']: 3, Symbol(k): 2 }"),
	Entry("names functions and classes", `
		class A { x = 1; } class B extends A { static y = 2; }
		log(A, B, new B(), () => {}, async function f() {}, function* g() {}, async function* h() {}, B.prototype);`,
		`[class A] [class B extends A] { y: 2 } B { x: 1 } [Function (anonymous)] [AsyncFunction: f] [GeneratorFunction: g] [AsyncGeneratorFunction: h] A {}`),
	Entry("shows missing prototypes and tags", `
		log(Object.create(null), Object.create(Object.create(null)), Object.setPrototypeOf([1], null), Object.setPrototypeOf(new Set([1]), null), Math);
		log(new (class A { get [Symbol.toStringTag]() { return 'T'; } })(), new (class L extends Array {})(2));`,
		`
[Object: null prototype] {} Object <[Object: null prototype] {}> {} [Array(1): null prototype] [ 1 ] [Set(1): null prototype] { 1 } Object [Math] {}
A [T] {} L(2) [ <2 empty items> ]`),
	Entry("marks holes, cycles and the depth limit", `
		const cycle = { list: [] }; cycle.list.push(cycle);
		log([, 1, , , 2], cycle, { a: { b: { c: { d: 1 }, e: [1], f: [], g: new Map([[1, 1]]) } } });`,
		`[ <1 empty item>, 1, <2 empty items>, 2 ] <ref *1> { list: [ [Circular *1] ] } { a: { b: { c: [Object], e: [Array], f: [], g: [Map] } } }`),
	Entry("prints collections and iterators without consuming them", `
		const entries = new Map([[1, { a: 1 }], [2, 3]]).entries(); entries.next();
		log(entries, entries.next().value, new Set([1]).values(), new WeakSet(), Promise.resolve(4), new Promise(() => {}));`,
		`[Map Entries] {  } [ 2, 3 ] [Set Iterator] { 1 } WeakSet { <items unknown> } Promise { 4 } Promise { <pending> }`),
	Entry("prints dates, regular expressions, boxed primitives and buffers", `
		log(new Date(0), new Date(NaN), /a/g, Object(1), Object('ab'), Object(1n));
		log(new Float32Array([0.5]), new DataView(new ArrayBuffer(2)), Buffer.alloc(52));`,
		`
1970-01-01T00:00:00.000Z Invalid Date /a/g [Number: 1] [String: 'ab'] [BigInt: 1n]
Float32Array(1) [ 0.5 ] DataView {
  [byteLength]: 2,
  [byteOffset]: 0,
  [buffer]: ArrayBuffer { [Uint8Contents]: <00 00>, [byteLength]: 2 }
} <Buffer 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 00 ... 2 more bytes>`),
	Entry("prints long arrays in columns", `
		log(Array.from({ length: 104 }, (_, i) => i * 7), Array.from({ length: 20 }, (_, i) => '語'.repeat(i % 3)));`,
		`
[
    0,   7,  14,  21,  28,  35,  42,  49,  56,  63,  70,  77,
   84,  91,  98, 105, 112, 119, 126, 133, 140, 147, 154, 161,
  168, 175, 182, 189, 196, 203, 210, 217, 224, 231, 238, 245,
  252, 259, 266, 273, 280, 287, 294, 301, 308, 315, 322, 329,
  336, 343, 350, 357, 364, 371, 378, 385, 392, 399, 406, 413,
  420, 427, 434, 441, 448, 455, 462, 469, 476, 483, 490, 497,
  504, 511, 518, 525, 532, 539, 546, 553, 560, 567, 574, 581,
  588, 595, 602, 609, 616, 623, 630, 637, 644, 651, 658, 665,
  672, 679, 686, 693,
  ... 4 more items
] [
  '',     '語',   '語語', '',
  '語',   '語語', '',     '語',
  '語語', '',     '語',   '語語',
  '',     '語',   '語語', '',
  '語',   '語語', '',     '語'
]`),
	Entry("prints a proxy's target, and calls getters only with the getters option", `
		const value = { get a() { return 1; }, set b(_) {} };
		log(new Proxy({ a: 1 }, { get() { throw new Error('trap'); } }), value, inspect(value, { getters: true }), inspect(new Proxy({}, {}), { showProxy: true }));`,
		`Proxy({ a: 1 }) { a: [Getter], b: [Setter] } { a: [Getter: 1], b: [Setter] } Proxy [ {}, {} ]`),
	Entry("prints errors with their class, properties and cause", `
		Error.stackTraceLimit = 0;
		class Subclass extends Error {}
		log(Object.assign(new Subclass('no', { cause: 1 }), { code: 'E' }), [new AggregateError([new RangeError('a')], 'all')]);`,
		`[Subclass [Error]: no] { code: 'E', [cause]: 1 } [ [AggregateError: all] { [errors]: [ [RangeError: a] ] } ]`),
	Entry("prints a module namespace", `
		log(await import('data:text/javascript,export const a = 1; export default () => {}'));`,
		`[Module: null prototype] { a: 1, default: [Function: default] }`),
	Entry("calls custom inspectors with the remaining depth and the options", `
		log({ a: { [inspect.custom]: (depth, options, show) => 'depth ' + depth + '\n' + show(options.colors) }, b: { [inspect.custom]: () => ({ c: 1 }) } });`,
		`
{
  a: depth 1
  false,
  b: { c: 1 }
}`),
	Entry("follows its options", `
		const value = { b: [1234.5678, 2], a: 'text' };
		for (const options of [{ compact: false }, { compact: true, breakLength: 9 }, { sorted: true, numericSeparator: true },
		  { maxArrayLength: 1, maxStringLength: 2 }, { showHidden: true }, { depth: 0 }]) log(inspect(value, options));
		log(JSON.stringify(inspect([1, 'a', null], { colors: true })));
		inspect.defaultOptions.depth = 0; log(value);`,
		`
{
  b: [
    1234.5678,
    2
  ],
  a: 'text'
}
{ b:
   [ 1234.5678,
     2 ],
  a: 'text' }
{ a: 'text', b: [ 1_234.567_8, 2 ] }
{ b: [ 1234.5678, ... 1 more item ], a: 'te'... 2 more characters }
{ b: [ 1234.5678, 2, [length]: 2 ], a: 'text' }
{ b: [Array], a: 'text' }
"[ \u001b[33m1\u001b[39m, \u001b[32m'a'\u001b[39m, \u001b[1mnull\u001b[22m ]"
{ b: [Array], a: 'text' }`),
	Entry("substitutes format specifiers", `
		const cycle = {}; cycle.a = cycle;
		log(format('%s %s %s %d %i %f %j %j %O %c%% %x', { a: { b: 1 } }, { toString: () => 'own' }, -0, '4', 4.5, '1.5x', [1], cycle, 'o', 'css', 'more'), format('%s %s', 1));`,
		`{ a: [Object] } own -0 4 4 1.5 [1] [Circular] 'o' % %x more 1 %s`),
)
