package specs

import . "github.com/onsi/ginkgo/v2"

// vmPrelude declares captureErrorCode, which returns the code or name of an action's exception, or "ok".
const vmPrelude = `
import assert from 'node:assert';
import util from 'node:util';
import vm from 'node:vm';
const captureErrorCode = async (action) => { try { await action(); return 'ok'; } catch (error) { return error.code ?? error.name; } };
`

var _ = DescribeTable("node:vm", matchesNode, expectOutput(vmPrelude),
	Entry("runs scripts in this context, with lineOffset and columnOffset", `
globalThis.initial = 1;
log(vm.runInThisContext('var derived = initial + 1; let kept = 5; derived'), globalThis.derived, vm.runInThisContext('kept'));
log(vm.runInThisContext('new Error().stack', { filename: 'app.js', lineOffset: 10, columnOffset: 4 }).split('\n')[1]);
log(await captureErrorCode(() => new vm.Script('a b')), await captureErrorCode(() => new vm.Script('', { lineOffset: 'x' })));
`, `
2 2 5
    at app.js:11:5
SyntaxError ERR_INVALID_ARG_TYPE`),
	Entry("compiles functions", `
const add = vm.compileFunction('return a + b + extra', ['a', 'b'], { contextExtensions: [{ extra: 1 }, { extra: 10 }] });
log(add(1, 2), add.name, add.length, JSON.stringify(String(add)));
log(vm.compileFunction('return given', [], { parsingContext: vm.createContext({ given: 'inside' }) })());
log(await captureErrorCode(() => vm.compileFunction('}); (function () {')));
`, `
13  2 "function (a, b) {\nreturn a + b + extra\n}"
inside
SyntaxError`),
	Entry("accepts cached data", `
const cachedData = new vm.Script('1 + 1').createCachedData();
log(Buffer.isBuffer(cachedData), new vm.Script('1 + 1', { cachedData }).cachedDataRejected, new vm.Script('10 + 10', { cachedData }).cachedDataRejected);
const saved = new vm.SourceTextModule('export {}').createCachedData();
log(await captureErrorCode(() => new vm.SourceTextModule('export {}', { cachedData: saved })), await captureErrorCode(() => new vm.SourceTextModule('export let other', { cachedData: saved })));
`, `
true false true
ok ERR_VM_MODULE_CACHED_DATA_REJECTED`),
	Entry("uses an object as the global scope of a context", `
const sandbox = { given: 1, get live() { return this.given * 2; } };
log(vm.isContext(sandbox), vm.createContext(sandbox) === sandbox, vm.isContext(sandbox));
sandbox.self = sandbox;
log(vm.runInContext('var a = 1; function f() {} b = 2; let c = 3; given++; [live, self === globalThis, this === globalThis].join()', sandbox));
log(Object.keys(sandbox).sort().join(), vm.runInContext('delete b; Object.keys(globalThis).sort().join()', sandbox), 'b' in sandbox);
log(await captureErrorCode(() => vm.runInContext('"use strict"; missing = 1', sandbox)), await captureErrorCode(() => vm.runInContext('let c', sandbox)));
vm.runInContext('Object.defineProperty(globalThis, "fixed", { value: 7 }); fixed = 8', sandbox);
log(sandbox.fixed, vm.runInContext('fixed', sandbox), vm.runInNewContext('Array', { Array: 'hidden' }));
`, `
false true true
4,true,true
a,b,f,given,live,self a,f,given,live,self false
ReferenceError SyntaxError
7 7 hidden`),
	Entry("returns a plain global object for DONT_CONTEXTIFY", `
const global = vm.createContext(vm.constants.DONT_CONTEXTIFY);
global.given = 2;
log(vm.runInContext('var result = given * 2; globalThis', global) === global, global.result, global.Array === Array);
`, `
true 4 false`),
	Entry("preserves the identity of values that are passed between contexts", `
const outerObject = {};
const context = vm.createContext({ outerObject, echo: (value) => value });
log(vm.runInContext('outerObject', context) === outerObject, vm.runInContext('const own = []; echo(own) === own', context));
log(vm.runInContext('own', context) === vm.runInContext('own', context), vm.runInNewContext('outerObject', { outerObject: vm.runInContext('own', context) }) === vm.runInContext('own', context));
log(vm.runInContext('Symbol.for("shared")', context) === Symbol.for('shared'), vm.runInContext('Symbol.dispose', context) === Symbol.dispose);
log(vm.runInContext('Symbol.keyFor', context)(Symbol.for('key')) === 'key', vm.runInContext('try { Symbol.keyFor(1) } catch (e) { e instanceof TypeError }', context));
`, `
true true
true true
true true
true true`),
	Entry("lets built-ins recognise the values of a context", `
const values = vm.runInNewContext('[new Date(5), /a/gi, new TypeError("bad"), new Number(3), new Uint8Array([1, 2]), new Map([[1, { a: 1 }]]), new Set([1]), Promise.resolve(1), [1], function named() {}]');
log(Array.from(values, (value) => Object.prototype.toString.call(value).slice(8, -1)).join());
const [date, pattern, error, , bytes, map, set, promise] = values;
log(Date.prototype.getTime.call(date), 'bAb'.replace(pattern, '-'), Error.isError(error), error instanceof Error, Buffer.from(bytes).toString('hex'), await promise);
log(util.types.isMap(map), util.types.isPromise(promise), util.types.isProxy(set), Function.prototype.toString.call(values[9]));
log(values.filter((value) => value !== error));
log(structuredClone(map), JSON.stringify(vm.runInNewContext('({ a: [1, new Date(0)] })')));
`, `
Date,RegExp,Error,Number,Uint8Array,Map,Set,Promise,Array,Function
5 b-b true false 0102 1
true true false function named() {}
[
  1970-01-01T00:00:00.005Z,
  /a/gi,
  [Number: 3],
  Uint8Array(2) [ 1, 2 ],
  Map(1) { 1 => { a: 1 } },
  Set(1) { 1 },
  Promise { 1 },
  [ 1 ],
  [Function: named]
]
Map(1) { 1 => { a: 1 } } {"a":[1,"1970-01-01T00:00:00.000Z"]}`),
	Entry("compares the collections of a context by their contents", `
const createMap = (entries) => vm.runInNewContext(`+"`"+`new Map(${entries})`+"`"+`);
log(await captureErrorCode(() => assert.deepEqual(createMap('[[1, 2]]'), new Map([[1, 2]]))), await captureErrorCode(() => assert.deepEqual(createMap('[[1, 2]]'), createMap('[[1, 3]]'))));
`, `
ok ERR_ASSERTION`),
	Entry("shares mutations between contexts", `
const date = new Date(0), bytes = Buffer.from([1]), error = new Error('first'), list = [];
vm.runInNewContext('date.setTime(9); bytes[0] = 7; error.code = "SET"; list.push(1, 2); list.length = 1', { date, bytes, error, list });
log(date.getTime(), bytes[0], error.code, list);
`, `
9 7 SET [ 1 ]`),
	Entry("passes frozen objects, accessors and classes between contexts", `
const frozen = vm.runInNewContext('Object.freeze({ a: 1, get b() { return 2; }, list: Object.freeze([1]) })');
log(Object.isFrozen(frozen), Object.isFrozen(frozen.list), Reflect.set(frozen, 'a', 2), Object.entries(frozen).join(';'));
const bare = Object.freeze(vm.runInNewContext('Object.create(null)'));
log(Object.getPrototypeOf(bare), Object.isExtensible(bare));
class Base { #name = 'base'; name() { return this.#name; } }
const result = vm.runInNewContext('new (class extends Base { #more = 1; name() { return super.name() + this.#more; } })', { Base });
log(result.name(), result instanceof Base, await captureErrorCode(() => new (vm.runInNewContext('() => {}'))()));
`, `
true true false a,1;b,2;list,1
null false
base1 true TypeError`),
	Entry("runs the jobs of all contexts in one order", `
const order = [];
Promise.resolve().then(() => order.push(1)).then(() => order.push(4));
vm.runInNewContext('Promise.resolve().then(() => order.push(2)).then(() => order.push(5))', { order });
Promise.resolve().then(() => order.push(3));
await new Promise((resolve) => setImmediate(resolve));
log(order.join());
`, `
1,2,3,4,5`),
	Entry("reports a context's unhandled rejections to the process", `
const reported = new Promise((resolve) => process.once('unhandledRejection', resolve));
vm.runInNewContext('Promise.reject(new Error("lost")); Promise.reject(1).catch(() => {})');
log((await reported).message);
`, `
lost`),
	Entry("stops a script at its timeout, wherever it is running", `
const context = vm.createContext({ spin() { for (;;); }, nest: (code) => vm.runInNewContext(code) });
for (const code of ['for (;;);', 'try { spin() } catch {}', 'nest("for (;;);")']) log(await captureErrorCode(() => vm.runInContext(code, context, { timeout: 20 })));
log(await captureErrorCode(() => vm.runInThisContext('for (;;);', { timeout: 20 })), vm.runInContext('1 + 1', context));
log(await captureErrorCode(() => vm.runInNewContext('Promise.resolve().then(() => { for (;;); })', {}, { timeout: 20, microtaskMode: 'afterEvaluate' })));
`, `
ERR_SCRIPT_EXECUTION_TIMEOUT
ERR_SCRIPT_EXECUTION_TIMEOUT
ERR_SCRIPT_EXECUTION_TIMEOUT
ERR_SCRIPT_EXECUTION_TIMEOUT 2
ERR_SCRIPT_EXECUTION_TIMEOUT`),
	Entry("throws a RangeError for recursion between contexts", `
const context = vm.createContext({ back: () => context.forth() });
log(await captureErrorCode(() => vm.runInContext('function forth() { back(); } forth()', context)));
`, `
RangeError`),
	Entry("forbids code generation from strings", `
const context = vm.createContext({}, { codeGeneration: { strings: false } });
for (const code of ['eval("1")', 'Function("")', '(async () => {}).constructor("")']) log(await captureErrorCode(() => vm.runInContext(code, context)));
`, `
EvalError
EvalError
EvalError`),
	Entry("supports import() in scripts, functions and eval", `
const answer = new vm.SyntheticModule(['default'], () => answer.setExport('default', 42));
await answer.link(() => {});
await answer.evaluate();
const importModuleDynamically = (specifier, referrer, attributes, phase) => {
  log(specifier, referrer.constructor.name, { ...attributes }, phase);
  return answer;
};
log((await vm.runInThisContext('import("a", { with: { type: "x" } })', { importModuleDynamically })).default);
log((await vm.runInNewContext('eval("import(`+"`"+`b`+"`"+`)")', {}, { importModuleDynamically })).default);
log((await vm.compileFunction('return import("c")', [], { importModuleDynamically })()).default);
log(await captureErrorCode(() => vm.runInThisContext('import("d")')));
log(await vm.runInNewContext('import("node:util")', {}, { importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER }) === await import('node:util'));
`, `
a Script { type: 'x' } evaluation
42
b Script {} evaluation
42
c Function {} evaluation
42
ERR_VM_DYNAMIC_IMPORT_CALLBACK_MISSING
true`),
	Entry("exposes a real namespace object for a module of a context", `
const module = new vm.SourceTextModule('export let b = 1, a = () => b++;', { context: vm.createContext() });
await module.link(() => {});
log(module.identifier, await captureErrorCode(() => module.namespace.b), Object.isExtensible(module.namespace));
await module.evaluate();
module.namespace.a();
log(Object.keys(module.namespace), module.namespace.b, util.types.isModuleNamespaceObject(module.namespace), module.namespace);
`, `
vm:module(0) ReferenceError false
[ 'a', 'b' ] 2 true [Module: null prototype] { a: [Function: a], b: 2 }`),
	Entry("links through a linker that links and evaluates each module itself", `
const sources = { a: 'import b from "b"; export default b + 1', b: 'export default await 1' };
async function linker(name) {
  const module = new vm.SourceTextModule(sources[name]);
  await module.link(linker);
  await module.evaluate();
  return module;
}
log((await linker('a')).namespace.default);
`, `
2`),
)
