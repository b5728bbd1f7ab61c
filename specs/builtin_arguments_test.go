package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// callWithUnusualValues exports a function that calls and constructs every function reachable from a global,
// with pseudo-random receivers and arguments, and returns the number of calls.
const callWithUnusualValues = `
const revoked = (target) => { const { proxy, revoke } = Proxy.revocable(target, {}); revoke(); return proxy };
const detached = (create) => { const buffer = new ArrayBuffer(8), view = create(buffer); buffer.transfer(); return view };
let receiver;
const mutate = () => { try { receiver.length = 0; receiver.lastIndex = 99; receiver.buffer?.transfer(); receiver.clear?.() } catch {} return 1 };
const factories = [
  ...[undefined, null, true, 0, -0, 1, 2, -1, 1.5, 40, NaN, Infinity, -Infinity, 2 ** 53, -(2 ** 63), 1n, -1n, Symbol.iterator,
    "", "a", "é😀", "\ud800", "g", "en", "length", "0", "[1]", "$<a>$1"].map((value) => () => value),
  () => ({}), () => Object.create(null), () => [], () => [3, 1, 2], () => [, 1, , ], () => [[1, 2], [{}, 3]], () => new Array(3), () => Object.freeze([2, 1]),
  () => Object.defineProperty([1, 2, 3], 0, { get: mutate }), () => Object.setPrototypeOf([1, , 2], null), () => Object.assign([], { 5000: 1 }),
  () => ({ length: 2, 0: "a" }), () => ({ length: -1 }), () => (function () { return arguments })(1, 2),
  () => ({ valueOf: mutate, toString: mutate }), () => ({ toString: null, valueOf: null }), () => ({ [Symbol.toPrimitive]: () => Symbol() }), () => mutate,
  () => function () {}, () => class {}, () => async function* () {}, () => Math.max.bind(), () => (function* () { yield 1 })(),
  () => new Proxy({}, {}), () => new Proxy([1, , 2], {}), () => new Proxy(function () {}, {}), () => revoked({}), () => revoked(() => {}),
  () => new Proxy({}, { get: () => 1, has: () => true }), () => ({ [Symbol.iterator]: () => ({}) }), () => ({ [Symbol.match]: true }),
  () => /(?<a>a)|/dg, () => /./vy, () => Object.assign(/a/d, { exec: () => ({}), lastIndex: 9 }), () => Object.create(/a/), () => RegExp.prototype, () => Array.prototype,
  () => new Date(NaN), () => new Date(0), () => new Error("a"), () => new Map([[1, 2]]), () => new Set([1]), () => new WeakMap(), () => new WeakSet(), () => Promise.resolve(),
  () => Object(1), () => Object("ab"), () => Object(1n), () => Object(Symbol()), () => new ArrayBuffer(8), () => new Int32Array(2), () => new BigInt64Array(2),
  () => new DataView(new ArrayBuffer(8)), () => detached((buffer) => buffer), () => detached((buffer) => new Uint8Array(buffer)), () => [1].values(),
];

function collectFunctions(object, owner, found) {
  if (Object(object) !== object || found.has(object) || object === Object.prototype || object === Function) return found;
  found.set(object, owner);
  for (const key of Reflect.ownKeys(object)) {
    const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
    for (const member of [value, get, set]) collectFunctions(member, object, found);
  }
  return collectFunctions(Object.getPrototypeOf(object), undefined, found);
}

export function run(name, callsPerFunction) {
  process.on("unhandledRejection", () => {});
  let state = 1, callCount = 0;
  const random = (limit) => (state = (state * 48271) % 2147483647) % limit;
  const pick = (list = factories) => list[random(list.length)]();
  for (const [target, owner] of collectFunctions(eval(name), undefined, new Map())) {
    if (typeof target !== "function") continue;
    const instances = factories.filter((create) => { try { return Object.prototype.isPrototypeOf.call(owner, Object(create())) } catch {} });
    for (let index = 0; index < callsPerFunction; index++, callCount++) {
      receiver = index % 3 === 0 ? pick() : instances.length > 0 ? pick(instances) : owner;
      const values = Array.from({ length: random(4) }, () => pick());
      // Functions that change their arguments must leave the prototypes intact, which this file uses too.
      if (name === "Object" || name === "Reflect" || name === "Array") {
        if ([receiver, ...values].some((value) => value === Array.prototype || value === RegExp.prototype)) continue;
      }
      try {
        const result = index % 8 === 7 ? Reflect.construct(target, values, index % 16 === 7 ? target : pick()) : Reflect.apply(target, receiver, values);
        String(result);
      } catch {}
    }
  }
  return callCount;
}`

var _ = DescribeTable("a built-in function that is called with unusual receivers and arguments causes no Go panic", func(ctx SpecContext, name string) {
	realm := tree{"main.mjs": callWithUnusualValues}.newRealm(sandbox.Options{})
	module, err := realm.Import(ctx, "./main.mjs")
	Expect(err).NotTo(HaveOccurred())
	Expect(sandbox.Call[int](ctx, module, "run", name, 40)).To(BeNumerically(">", 0))
}, func() (entries []TableEntry) {
	for _, name := range []string{
		"Array", "ArrayBuffer", "AsyncDisposableStack", "Atomics", "BigInt", "DataView", "Date", "DisposableStack", "Error", "FinalizationRegistry",
		"Intl", "Iterator", "JSON", "Map", "Math", "Number", "Object", "Promise", "Proxy", "Reflect", "RegExp", "Set", "SharedArrayBuffer",
		"String", "SuppressedError", "Symbol", "Uint8Array", "WeakMap", "WeakRef", "WeakSet", "(async function* () {})",
	} {
		entries = append(entries, Entry(name, name))
	}
	return entries
}())
