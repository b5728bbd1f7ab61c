package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = DescribeTable("syntax that goja lacks or implements incorrectly", matchesNode, func(ctx SpecContext, body, expected string) {
	files := tree{
		"main.mjs": `import run from "./body.cjs"; export default String(await run())`,
		"body.cjs": "module.exports = async function () { const log = [];\n" + body + "\nreturn log.join() }",
	}
	Expect(files.evaluateMain(ctx)).To(Equal(expected))
},
	Entry("an async generator runs its finally after break",
		`async function* g() { try { yield 1; yield 2 } finally { await 0; log.push("closed") } } for await (const x of g()) { log.push(x); break }`, "1,closed"),
	Entry("an async generator queues calls, and awaits what it yields and returns",
		`const g = (async function* () { log.push(yield Promise.resolve(1)); return Promise.resolve(2) })();
		for (const r of await Promise.all([g.next(), g.next("in"), g.next()])) log.push(r.value + ":" + r.done)`, "in,1:false,2:true,undefined:true"),
	Entry("an async generator delegates next, throw and return",
		`async function* inner() { try { yield 1 } catch (e) { yield e } finally { log.push("inner") } }
		const g = (async function* () { yield* [0]; try { yield* inner() } finally { log.push("outer") } })();
		for (const call of [() => g.next(), () => g.next(), () => g.throw("t"), () => g.return("r")]) log.push((await call()).value)`, "0,1,t,inner,outer,r"),
	Entry("an async generator method has this, arguments, super and labelled loops",
		`class A { m(x) { return this.n + x } } class B extends A { n = 1; async *m(x, y = 5) {
			outer: for await (const a of [1, 2]) for await (const b of [1, 2]) { yield super.m(x) + y + arguments.length + a; continue outer } } }
		for await (const x of new B().m(10)) log.push(x); log.push(B.prototype.m.length)`, "18,19,1"),
	Entry("an async generator has its prototypes and name",
		`const named = async function* () {}; log.push(named.name, named.constructor.name, Object.prototype.toString.call(named()),
			Symbol.asyncIterator in Object.getPrototypeOf(Object.getPrototypeOf(named.prototype)))`, "named,AsyncGeneratorFunction,[object AsyncGenerator],true"),
	Entry("an async generator has its prototypes wherever it is defined",
		`class C { async *a() {} static async *b() {} async *#c() {} static async *#d() {} e = async function* () {}; get c() { return this.#c } static get d() { return this.#d } }
		const o = { async *[Symbol.asyncIterator]() {}, ["k"]: async function* () {}, *async() {} }, { p = async function* () {} } = {};
		switch (1) { case 1: log.push(s.constructor.name); async function* s() {} }
		for (const f of [new C().a, C.b, new C().c, C.d, new C().e, o[Symbol.asyncIterator], o.k, p, o.async]) log.push(f.name + ":" + f()[Symbol.toStringTag][0] + f.constructor.name[0])`,
		"AsyncGeneratorFunction,a:AA,b:AA,#c:AA,#d:AA,e:AA,[Symbol.asyncIterator]:AA,k:AA,p:AA,async:GG"),
	Entry("an async generator assigns through super, is not a constructor, and is scoped to its block",
		`const o = { async *m(x = super.toString.name) { super.y = x; yield super.missing?.() } }; await o.m().next(); log.push(o.y);
		{ async function* g() {} log.push(g() instanceof g); try { new g() } catch (e) { log.push(e.name) } } log.push(typeof g)`, "toString,true,TypeError,undefined"),
	Entry("invalid syntax that a rewrite would hide is an early error",
		`for (const code of ["if (1) async function* g() {}", "{ async function* g() {} function g() {} }", "() => /\\-/u", "() => /[!!]/v", "() => /./uv", "() => /\\P{RGI_Emoji}/v", "using x = null"])
			try { new (require("vm").Script)(code); log.push(code) } catch (e) { log.push(e.name[0]) }`, "S,S,S,S,S,S,S"),
	Entry("a function that is the default value of a parameter has its name",
		`((a = () => {}, b = class {}, c = function named() {}) => log.push(a.name, b.name, c.name))()`, "a,b,named"),
	Entry("an async function or a generator may be redeclared",
		`(function (a) { log.push(a.name, b.length, c.length); async function a() {} var b; function* b(x) {} async function c() {} function c(x, y) {} })(1)`, "a,1,2"),
	Entry("a direct eval may redeclare a function of its caller", `function f() {} function* g() {} eval("var f = 1; function g(x) {}"); log.push(f, g.length)`, "1,1"),
	Entry("a setter with a computed key is not enumerable",
		`class A { set ["a"](x) {} static set ["b"](x) {} static c = 1 } log.push(Object.keys(A.prototype).length, Object.keys(A))`, "0,c"),
	Entry("a class whose name is only assigned to reads the variables around it",
		`((a, b) => new (class C { m() { try { C = 1 } catch (e) { log.push(e.name, b) } } })().m())(1, 2)`, "TypeError,2"),
	Entry("a getter that a pattern with a rest element reads has the source as its receiver",
		`const cart = { items: [1, 2], get count() { return this.items.length } };
		const { count, ...a } = cart; var { count: n, ...b } = cart; let c; ({ count: n, ...c } = cart);
		for (const { count, ...d } of [cart]) log.push(Object.keys(d)); for await (let { count, ...e } of [cart]) log.push(Object.keys(e));
		const { size, ...none } = new Set([1]); log.push(count, Object.keys(a), Object.keys(b), Object.keys(c), size)`,
		"items,items,2,items,items,items,1"),
	Entry("a getter that a parameter with a rest element reads has the argument as its receiver",
		`const cart = { items: [1, 2], get count() { return this.items.length } };
		function f(x, { count, ...rest } = cart, y) { log.push(x + count + Object.keys(rest) + y + arguments.length) } f(1, undefined, 2, 3);
		const arrow = ({ count, ...rest }) => log.push(Object.keys(rest)); arrow(cart); log.push(f.length, arrow.length);
		({ set p({ count, ...rest }) { log.push(Object.keys(rest)) } }).p = cart;
		async function* g({ count, ...rest }) { yield Object.keys(rest) } log.push((await g(cart).next()).value)`,
		"3items24,items,1,1,items,items"),
	Entry("a rest element copies through the traps of a proxy in order",
		`const trace = (name) => (target, key, receiver) => { log.push(name[0] + name.length + (key ?? "") + (receiver === proxy)); return Reflect[name](target, key) };
		const proxy = new Proxy({ a: 1, b: 2, c: 3 }, { get: trace("get"), ownKeys: trace("ownKeys"), getOwnPropertyDescriptor: trace("getOwnPropertyDescriptor") });
		const { b, ...rest } = proxy`,
		"g3btrue,o7false,g24afalse,g3atrue,g24cfalse,g3ctrue"),
	Entry("a rest element copies every own enumerable key that is not named",
		`const source = Object.defineProperty({ 1: 0, 2: 0, "\ud800": 0, ["__proto__"]: null, [Symbol.iterator]: 0 }, "hidden", { value: 0 });
		const { 1: one, ...rest } = source, { 0: first, ...characters } = "ab";
		log.push(Reflect.ownKeys(rest).map((key) => escape(String(key))), Object.getPrototypeOf(rest) === Object.prototype, JSON.stringify(characters));
		try { const { ...all } = null } catch (e) { log.push(e.name) }
		try { for (const { source, ...others } of [source]); } catch (e) { log.push(e.name) }
		log.push(eval("var x, y; ({ x, ...y } = source)") === source)`,
		`2,%uD800,__proto__,Symbol%28Symbol.iterator%29,true,{"1":"b"},TypeError,ReferenceError,true`),
	Entry("a logical assignment to a function expression's name throws in strict code",
		`(function f() { "use strict"; f ||= 1; f ??= 1; try { f &&= 1 } catch (e) { log.push(e.name, typeof f) } })()`, "TypeError,function"),
	Entry("a sloppy assignment to a function expression's name is ignored beside a direct eval, and names its value",
		`(function f(a) { log.push((f = 1, eval("a")), typeof f) })(2); (function g() { log.push((g = () => {}).name) })()`, "2,function,g"),
	Entry("a block's function is hoisted past a catch parameter, but not past a catch pattern",
		`try { throw 1 } catch (f) { { function f() {} } log.push(f) } try { throw {} } catch ({ g }) { { function g() {} } } log.push(typeof f, typeof g)`, "1,function,undefined"),
	Entry("a function in a sloppy switch is hoisted", `log.push(typeof f); switch (1) { case 1: function f() {} } log.push(typeof f)`, "undefined,function"),
	Entry("an async generator in a switch with a direct eval",
		`switch (1) { case 1: async function* g() { yield eval("2") } log.push((await g().next()).value) }`, "2"),
	Entry("a skipped optional call with spread", `let u; log.push(JSON.stringify([1, u?.f(...[2]), 3]))`, "[1,null,3]"),
	Entry("a skipped optional call with an awaited spread", `let u; log.push(JSON.stringify([1, u?.f(...await [2]), 3]))`, "[1,null,3]"),
	Entry("a template site has one frozen object",
		"const site = () => ((s) => s)`a${1}\\n`; log.push(new WeakSet([site()]).has(site()), Object.isFrozen(site().raw), site().raw[1])", `true,true,\n`),
	Entry("a sloppy block's function is hoisted, unless it conflicts with a let",
		`log.push(typeof f); { function f() {} } log.push(typeof f); let g = 1; { function g() {} } log.push(g)`, "undefined,function,1"),
	// Node has no decorators.
	Entry("using and decorators", differsFromNode,
		`{ using r = { [Symbol.dispose]() { log.push("disposed") } }; log.push("body") }
		const d = (_, { name }) => { log.push(name) }; class C { @d m() {} }`, "body,disposed,m"),
	Entry("a stack overflow is a RangeError, after an await and through yield* too",
		`await 0; for (const run of [function f() { f() }, () => (function* g() { yield* g() })().next()]) try { run() } catch (e) { log.push(e.name) }`, "RangeError,RangeError"),
	Entry("errors about reads, calls and uninitialized variables have V8's messages",
		`let u; const o = { p: {} }; for (const run of [() => u.x, () => o.p.f(), () => u(), () => new u(), () => { z; let z }]) try { run() } catch (e) { log.push(e.message) }`,
		"Cannot read properties of undefined (reading 'x'),o.p.f is not a function,u is not a function,u is not a constructor,Cannot access 'z' before initialization"),
	Entry("errors about writes, classes and proxies have V8's messages",
		`let u; class K {} const { proxy, revoke } = Proxy.revocable({}, {}), o = {}; revoke();
		for (const run of [() => { u.x = 1 }, () => K(), () => { proxy[0] = 1 }, () => proxy.a, () => { for (const x of o); }]) try { run() } catch (e) { log.push(e.message) }`,
		"Cannot set properties of undefined (setting 'x'),Class constructor K cannot be invoked without 'new',Cannot perform 'set' on a proxy that has been revoked,"+
			"Cannot perform 'get' on a proxy that has been revoked,o is not iterable"),
	Entry("Error.captureStackTrace omits the frames from a function on, and prepareStackTrace gets call sites",
		`function inner(o) { Error.captureStackTrace(o, inner) } function outer(o) { inner(o); return o }
		log.push(outer({}).stack.split("\n")[1].trim().split(" ")[1]);
		Error.prepareStackTrace = (_, sites) => sites; log.push(outer({}).stack[0].getLineNumber(), new Error().stack[0].getFileName())`, "outer,2,/body.cjs"),
	Entry("import() works in eval and Function, and a function keeps its text",
		`const load = () => import("path"); log.push(String(load), (await eval("import('path')")).posix.sep, (await new Function("m", "return import(m)")("path")).posix.sep,
			({ import(x) { return x } }).import(1))`, `() => import("path"),/,/,1`),
)

var _ = DescribeTable("TypeScript that esbuild would reject or change", func(source, expected string) {
	Expect(tree{"main.cts": source}.runAndGetOutput("main.cts")).To(Equal([]string{expected}))
},
	Entry("a class expression whose name esbuild gives to a variable",
		`const Item = 0; ((Item: number) => console.log(new (class Item2 { m() { return Item } })().m()))(1)`, "1"),
	Entry("a loop with two labels", `let n: number = 0; a: b: for (const x of [1, 2]) { n++; for (;;) continue a } console.log(n)`, "2"),
	Entry("a function in a block of a method", `class A { m() { { function f() {} } return typeof f } } console.log(new A().m())`, "undefined"),
	Entry("a function in a block that has a parameter's name", `(function (f: number) { { function f() {} } console.log(f) })(1)`, "1"),
	Entry("a function in a sloppy block", `const before = typeof f; { function f() {} } console.log(before, f.name)`, "undefined f"),
	Entry("a name that a direct eval elsewhere can see",
		`function f(user) { eval("") } (function (user22) { function user(user2) {} console.log(user.name) })()`, "user"),
)

var _ = It("initializes a function in a switch of a TypeScript module for every clause", func() {
	files := tree{"main.mts": `export {}; switch (1 as number) { case 1: console.log(f(), f.name); break; default: function f() { return 2 } }`}
	Expect(files.runAndGetOutput("main.mts")).To(Equal([]string{"2 f"}))
})

var _ = It("calls an import without a receiver in a direct eval", func() {
	files := tree{"main.mjs": `import { f } from "./f.mjs"; console.log(eval("[f(), f?.()].join()"))`, "f.mjs": `export function f() { return typeof this }`}
	Expect(files.runAndGetOutput("main.mjs")).To(Equal([]string{"undefined,undefined"}))
})
