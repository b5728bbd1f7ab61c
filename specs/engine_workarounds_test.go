package specs

import (
	"encoding/json"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// expectInEveryContext runs body as a sloppy async function that is compiled in each way that a program can compile code.
// expected is the contents of the array log, joined with commas.
func expectInEveryContext(ctx SpecContext, body, expected string) {
	function := "(async function () { const log = [];\n" + body + "\nreturn log.join() })"
	quoted, err := json.Marshal(function)
	Expect(err).NotTo(HaveOccurred())
	for context, expression := range map[string]string{
		"a file":        function,
		"direct eval":   "eval(" + string(quoted) + ")",
		"indirect eval": "(0, eval)(" + string(quoted) + ")",
		"Function":      "Function('return ' + " + string(quoted) + ")()",
	} {
		files := tree{
			"main.mjs": `import run from "./body.cjs"; export default await run()`,
			"body.cjs": "module.exports = " + expression,
		}
		Expect(files.evaluateMain(ctx)).To(Equal(expected), "in %s", context)
	}
}

var _ = It("parses await and yield in parentheses, in a function that is a default value", matchesNode, func(ctx SpecContext) {
	files := tree{"main.mjs": `
		const load = ({ get = async () => (await [1])[0] } = {}) => get();
		function first(generate = function* () { (yield 2) }) { return generate().next().value }
		const object = { isThis() { return this === object } };
		export default [await load(), first(), (object.isThis)()].join()`}
	Expect(files.evaluateMain(ctx)).To(Equal("1,2,true"))
})

var _ = It("lowers using and decorators in a file that declares Object and Symbol", func(ctx SpecContext) {
	realm := tree{"main.mts": `
		const Object = 1, log: string[] = [];
		class Symbol {}
		class A { @((_: unknown, { name }: any) => { log.push(name) }) m() {} }
		{ using resource = { [globalThis.Symbol.dispose]() { log.push(typeof Symbol + Object) } } }
		export default log.join()`}.newRealm(sandbox.Options{})
	Expect(importDefault(ctx, realm, "./main.mts")).To(Equal("m,function1"))
})

var _ = DescribeTable("rewritten code", matchesNode, func(ctx SpecContext, change string) {
	files := tree{"main.mjs": `
		const { Function, Proxy } = globalThis;
		` + change + `;
		export default await Function("Proxy", ` + "`" + `return (async () => {
			const log = [];
			for await (const x of (async function* () { yield* [1] })()) log.push(x);
			log.push(...(function* () { yield* [2] })(), /a/d.exec("a").indices[0], null?.(...[]), 2 ** 2);
			with (new Proxy({ log, e: { message: "m" } }, { has: () => true })) log.push(e.message);
			return log.join() })()` + "`)(Proxy)"}
	Expect(files.evaluateMain(ctx)).To(Equal("1,2,0,1,,4,m"))
},
	Entry("works with replaced globals",
		`for (const name of ["eval", "Function", "Object", "Promise", "Reflect", "RegExp", "String", "Symbol", "TypeError"]) globalThis[name] = null`),
	Entry("works with frozen built-ins",
		`for (const c of [Array, Function, Number, Object, Promise, RegExp, Symbol]) Object.freeze(Object.freeze(c).prototype)`),
)

var _ = DescribeTable("optional chains", matchesNode, expectInEveryContext,
	Entry("a chain with two calls",
		"const u = null; log.push(JSON.stringify([1, u?.f()(), u?.()(), u?.f()?.(), u?.f()().g, 2]))",
		"[1,null,null,null,null,2]"),
	Entry("a chain with spread arguments",
		"const u = null, o = {}; log.push(JSON.stringify([1, u?.f(...[2]), o.f?.(...[2]), u?.(...[]).x, u?.f(...[]).g(), 3]))",
		"[1,null,null,null,null,3]"),
	Entry("a chain that does not short-circuit keeps its receivers",
		`const o = { n: 1, f(...a) { return () => this.n + a.length }, g() { return this } }; log.push(o?.f()(), o.f?.(...[1, 2])(), o?.g()["f"]?.(...[1])())`,
		"1,3,2"),
	Entry("a chain evaluates each link once, in order",
		`const o = { get f() { log.push("get"); return () => () => "end" } }; log.push((log.push("object"), o).f?.(...[log.push("argument")])())`,
		"object,get,argument,end"),
	Entry("a chain around await and yield",
		"const u = null; log.push(JSON.stringify([1, u?.f(...await [2]), (function* () { return [1, u?.f()(yield), 2] })().next().value]))",
		"[1,null,[1,null,2]]"),
	Entry("a chain on super and on a private method",
		`class A { m(x) { return this.n + x } } class B extends A { n = 1; #p(x) { return this.n * x }
		run() { return [super.m?.(...[2]), super.none?.(...[]), this.#p?.(...[5])] } } log.push(new B().run())`,
		"3,,5"),
	Entry("a chain in a default value and in a field",
		"const u = null; log.push(JSON.stringify([((a = [1, u?.f()()]) => a)(), new class { x = [2, u?.(...[])] }().x]))",
		"[[1,null],[2,null]]"),
	Entry("a parenthesized chain that is called",
		`const u = null, o = { f() { return this === o } }; log.push((o?.f)(), (o?.f)?.(), JSON.stringify([1, (u?.f)?.(), 2]));
		try { [1, (u?.f)(log.push("argument"))] } catch (e) { log.push(e.name) }`,
		"true,true,[1,null,2],argument,TypeError"),
	Entry("a chain that is deleted",
		`const u = null, o = { x: 1 }, get = () => () => o; log.push(delete u?.f()().x, delete get?.()().x, "x" in o)`,
		"true,true,false"),
	Entry("a chain whose method is not callable",
		"try { ({ f: 1 }).f?.(...[]) } catch (e) { log.push(e.name) }",
		"TypeError"),
)

var _ = DescribeTable("members of classes and objects", matchesNode, expectInEveryContext,
	Entry("super in field initializers",
		`class A { get x() { return this.n } m() { return "m" } static s() { return "s" } } class B extends A { n = 1; a = super.x; b = super["m"]();
		c = (super.y = 2, this.y); d = () => super.m(); static e = super.s(); static { log.push(super.s()) } } const b = new B();
		log.push(b.a, b.b, b.c, b.d(), b.d.name, B.e)`,
		"s,1,m,2,m,d,s"),
	Entry("the names of computed fields",
		`const key = { toString() { log.push("key"); return "a" } }, s = Symbol("s"); class A { [key] = () => {}; [s] = function () {};
		static [key] = class {} } log.push(new A().a.name, new A()[s].name, A.a.name)`,
		"key,key,a,[s],a"),
	Entry("methods and accessors named __proto__",
		`const o = { __proto__() {}, get ["x"]() { return 1 }, __proto__: null }, p = { get __proto__() { return 1 }, set __proto__(v) {} };
		log.push(o.__proto__.name, Object.getPrototypeOf(o), p.__proto__)`,
		"__proto__,,1"),
)

var _ = DescribeTable("++ and --", matchesNode, expectInEveryContext,
	Entry("++ and -- on variables that are not integers",
		`const is = (x) => new Set([1, -1, 2]).has(x); let a = "1", b = -0, c = null, d = true, e = "0", f = 0 * -1; a++; b++; --c; d++;
		for (let i = 0; i < 1; i++, e--); log.push(is(a), is(b), is(c), is(d), is(e), Object.is(f--, -0), is(f))`,
		"true,true,true,true,true,true,true"),
	Entry("++ on parameters and on variables that other code assigns",
		`const is = (x) => Object.is(2, x); let n = 0; const set = () => { n = "1" }; set(); n++; let m = 0; eval("m = '1'"); m++;
		log.push(is(n), is(m), (function (p) { var p; p++; return is(p) })("1")); for (var k in [0, 0]) k++; log.push(is(k))`,
		"true,true,true,true"),
	Entry("++ on the counter of a loop",
		`const keys = new Set([1, 2, 3]), run = (start) => { const seen = []; for (let i = start; i < 3; i++) { seen.push(() => keys.has(i));
		if (i) continue } return seen.map((f) => f()) }; log.push(run("0"), run(-0), run(1n), run(1)); for (let i = 0; i < 3;
		i++) { log.push(keys.has(i)); i = String(i) }`,
		"false,true,true,false,true,true,false,false,true,true,false,true,true"),
	Entry("++ on properties",
		`const o = { a: "1", b: ["1"], c: "1" }; o.a++; o.b[0]++, 0; true ? o.c++ : 0; log.push([o.a, o.b[0], o.c].map((x) => Object.is(2, x)))`,
		"true,true,true"),
	Entry("++ on BigInts, fractions and objects",
		"let a = 1n, b = 0.5, c = { valueOf: () => 1n }, u; const o = { n: 1n }; a++; c++; o.n--; u++; log.push(a, b++, b, c, o.n, u)",
		"2,0.5,1.5,2,0,NaN"),
)

var _ = DescribeTable("control flow", matchesNode, expectInEveryContext,
	Entry("continue with any label of a loop",
		"a: b: c: for (let i = 0; i < 2; i++) { for (;;) { log.push(i); if (i) continue a; continue b } }",
		"0,1"),
	Entry("dead branches with jumps and declarations",
		`for (let i = 0; i < 2; i++) { let x = i; for (const y of [1]) { if (false) { let z = () => x; continue } if (!1) break;
		while (0) { class C {} } log.push(x + y) } if ("a" === "a") log.push("then"); else { const w = arguments; break } }`,
		"1,then,2,then"),
	Entry("statements after a break, where the completion value counts",
		`log.push(eval("for (let i = 0; i < 2; i++) { let j = i; { 1; continue; let k = 2; break } }"), eval("switch (1) { case 1: 2; break; break; let x }"))`,
		"1,2"),
	Entry("a switch with a lexical declaration and eval",
		`switch (1) { case 1: const a = 1; log.push(eval("a")); try { a = 2 } catch (e) { log.push(e.name) } break; default: log.push("default") }`,
		"1,TypeError"),
	Entry("a switch with eval and a pattern that binds no name",
		`switch (1) { case 1: let [, ,] = []; log.push(eval("1")) }`,
		"1"),
	Entry("a switch whose clauses share declarations with eval",
		`const a = 1; switch (a) { case 1: let a = 2, [b] = [3]; class C {} case 2: log.push(eval("a + b"), C.name, f()); break;
		case 3: function f() { return "f" } }`,
		"5,C,f"),
	Entry("a switch with eval keeps the temporal dead zone",
		`for (const value of [1, 2, 3]) try { switch (value) { case 1: const x = eval("0"); case 2: log.push(x); break; default: x = 1 }
		} catch (e) { log.push(e.name) }`,
		"0,ReferenceError,ReferenceError"),
	Entry("for-in over keys inherited from a proxy",
		`const o = Object.create(new Proxy({ a: 1, b: 2, c: 3 }, {}), { b: { value: 1 }, own: { value: 1, enumerable: true } });
		for (const key in o) log.push(key)`,
		"own,a,c"),
	Entry("for-in over an array whose holes change",
		`const a = [0, , 2], sparse = []; for (const key in a) { a[1] = 1; log.push(key) } sparse[1e5] = sparse[2e5] = sparse[3e5] = 1;
		for (const key in sparse) { delete sparse[key]; log.push(key) }`,
		"0,2,100000,200000,300000"),
	Entry("finds outer variables from a loop head that deletes or assigns to the loop variable",
		`const outer = "outer"; const run = (f) => { try { return [f()] } catch (e) { return [e instanceof Error] } };
		for (let key of run(() => [outer, delete key])) log.push(key); for (let [a, b] in run(function () { log.push(outer, delete b) })) log.push(a);
		for (const key of run(() => { log.push(outer); key = 1 })) log.push(key); for (let key of run(() => key)) log.push(key)`,
		"outer,false,outer,false,0,outer,true,true"),
)

var _ = DescribeTable("functions", matchesNode, expectInEveryContext,
	Entry("a default value that captures its own or a later parameter",
		`function f(a, b = () => c, c = 1, ...d) { return [b(), d.length, arguments.length, arguments[2]] } const g = (a = () => a) => a;
		log.push(f(0, undefined, 2, 3), f(), f.length, g(1), typeof g()())`,
		"2,1,4,2,1,0,0,,1,1,function"),
	Entry("a default value with eval",
		`function f(a = eval("1"), b = 2) { return [a, b, arguments[1]] } log.push(f(3, 4), f())`,
		"3,4,4,1,2,"),
	Entry("a default value that reads a later parameter",
		"try { ((a = b, b) => {})() } catch (e) { log.push(e.name) }",
		"ReferenceError"),
	Entry("an assignment to the name of a function expression",
		`log.push((function f() { f = 1; f++; [f] = [1]; ({ f } = {}); for (f of [1]); { let x = 2; return [(f = 3, x), typeof f] }
		})(), (function g() { var g; g = 1; return g })()); try { (function h() { "use strict"; h = 1 })() } catch (e) { log.push(e.name) }`,
		"2,function,1,TypeError"),
	Entry("throw for an undeclared callee before a nested argument is evaluated",
		`try { undeclared(...log.push("spread")) } catch (e) { log.push(e.name) } try { undeclared([{ a: 1 + log.push("nested") }]) } catch (e) { log.push(e.name) }`,
		"ReferenceError,ReferenceError"),
	Entry("may be default values that have await or yield in parentheses",
		`function f(get = async () => new (await Array)((await 1, 2)).length + (await [3])[0], next = function* () { for (let i = ("a" in {}); ;) (yield i) }) { return [get, next] }
		log.push(await f()[0](), f()[1]().next().value)`,
		"5,false"),
	Entry("get no receiver from parentheses in a default value",
		`const o = { m() { "use strict"; return typeof this } }; function f(a = (0, o.m)(), b = (o.x || o.m)(), c = (o.m)()) { log.push(a, b, c) } f()`,
		"undefined,undefined,object"),
	Entry("leave a later parameter uninitialized in a pattern with a rest element",
		`function f({ a = typeof b, ...others }, b) { return a } try { log.push(f({ a: 1 }, 2), f({}, 2)) } catch (e) { log.push(e.name) }`,
		"ReferenceError"),
)

var _ = DescribeTable("new.target", matchesNode, expectInEveryContext,
	Entry("in a function that a constructor calls",
		`function probe() { return new.target?.name } const o = { m() { return new.target }, *g() { yield new.target } }; class A { field = probe();
		constructor() { log.push(this.field, probe(), o.m(), o.g().next().value, new.target.name) } } new A();
		function B() { log.push(probe(), probe.call(this), new.target.name) } new B()`,
		",,,,A,,,B"),
	Entry("in a function that is constructed",
		`function F() { this.name = new.target.name }
		class A extends F {} class B { constructor() { log.push(new F().name, Reflect.construct(F, [], B).name, new (F.bind())().name, new (new Proxy(F, {}))().name) }
		} new B(); log.push(new A().name)`,
		"F,B,F,F,A"),
	Entry("in a function that calls itself",
		"function F(again) { log.push(new.target === F); if (again) F() } new F(true)",
		"true,false"),
	Entry("after an await",
		"function F() { log.push(new.target?.name) } class A { constructor() { F() } } await (async () => { await 0; new F(); new A() })()",
		"F,"),
	Entry("in arrow functions, default values, eval and with",
		`function F(a = new.target) { log.push(a?.name, (() => new.target?.name)(), eval("eval('new.target')")?.name);
		with (new Proxy({}, { has: (_, name) => name !== "log" })) log.push(new.target?.name) } new F(); new class { constructor() { F() } }()`,
		"F,F,F,F,,,,"),
	Entry("is correct in eval code and in generators inside a parameter list",
		`function F(a = eval("new.target"), b = eval("eval('() => new.target')")) { log.push(a?.name, b()?.name) } function* g(a = () => new.target) { log.push(a()?.name) }
		new F(); new class A { constructor() { F(); g().next() } }()`,
		"F,F,,,"),
)

var _ = DescribeTable("syntax that goja lacks", matchesNode, expectInEveryContext,
	Entry("an async generator",
		"log.push((await (async function* () { yield 1 })().next()).value)",
		"1"),
	Entry("a template site",
		"const site = () => ((s) => s)`a`; log.push(new WeakSet([site()]).has(site()))",
		"true"),
	Entry("a regular expression with the flag d",
		`log.push(/a/d.exec("a").indices[0])`,
		"0,1"),
	Entry("a function in a block",
		"{ function f() { return 1 } } log.push(f())",
		"1"),
	Entry("the text of functions and classes",
		"const f = (a) => a ** /* é */ 2, o = { m() { a?.(...b) } }; class A { x = 1; static async *g() {} } log.push(f, o.m, A, A.g)",
		"(a) => a ** /* é */ 2,m() { a?.(...b) },class A { x = 1; static async *g() {} },async *g() {}"),
	Entry("shadowed names",
		`log.push(await (async (RegExp, undefined, Object, Symbol, Promise, TypeError) => [/a/d.test("a"), null?.(...[]), (await (async function* () { yield* [1] })().next()).value])(1, 1, 1, 1, 1, 1))`,
		"true,,1"),
	Entry("with over a proxy that has every name",
		`const scope = { e: { message: "m" }, log }; with (new Proxy(scope, { has: () => true })) { log.push(e.message, 2 ** 3, e.f?.(...[]));
		for (var key in e) log.push(key); function f() {} } log.push(typeof f, scope.key)`,
		"m,8,,message,function,message"),
	Entry("closes a synchronous iterator without a throw method in one tick",
		`const iterable = { [Symbol.iterator]: () => ({ next: () => ({}), return() { log.push("closed"); return {} } }) };
		const generator = (async function* () { yield* iterable })(); await generator.next();
		generator.throw(0).catch((e) => log.push(e.message)); for (let tick = 0; tick < 4; tick++) log.push(await tick)`,
		"closed,0,The iterator does not provide a 'throw' method.,1,2,3"),
)

var _ = DescribeTable("eval and Function", matchesNode, expectInEveryContext,
	Entry("a direct eval has the caller's scope and this",
		`log.push(new class extends class { m() { return "super" } } { #p = "private"; m(a) { let b = 2; return eval("b **= 2; [a ** 2, b, this.#p, super.m(), arguments.length]") }
		}().m(3))`,
		"9,4,private,super,1"),
	Entry("a direct eval declares variables, unless it is strict",
		`eval("var a = 2 ** 2; let b = 1; { function f() {} }"); eval("'use strict'; var c = 2 ** 2; { function g() {} }"); (() => { "use strict";
		eval("{ function h() {} } 2 ** 2; log.push(typeof h)") })(); log.push(a, typeof b, typeof f, typeof c, typeof g, delete a)`,
		"undefined,4,undefined,function,undefined,undefined,true"),
	Entry("a block function in eval does not override the caller's let",
		`let f = 1; eval("{ function f() {} }"); log.push(f)`,
		"1"),
	Entry("an eval has a completion value",
		`log.push(eval("2 ** 2; var x; { function f() {} }"), eval("let i = '1'; i++"), eval("try { throw 1 } catch (e) { 2 }"), eval(...["2 ** 3"]), eval(5))`,
		"4,1,2,8,5"),
	Entry("import() in dynamically compiled code",
		`const AsyncFunction = (async () => {}).constructor, load = eval("() => import ('path')");
		log.push(load, (await load()).posix.sep, (await (0, eval)("import('path')")).posix.sep, (await new AsyncFunction("return import('path')")()).posix.sep, JSON.stringify(String(Function("import('path')"))))`,
		`() => import ('path'),/,/,/,"function anonymous(\n) {\nimport('path')\n}"`),
	Entry("a replaced eval gets the original text",
		`log.push(((eval) => eval("2 ** import('x')"))(String), ((Function) => Function("import('x')"))(String))`,
		"2 ** import('x'),import('x')"),
	Entry("an eval keeps lone surrogates, line numbers and early errors",
		`log.push(eval("2 ** 2; '\ud800'").charCodeAt(0), /:3:/.test(eval("2 ** 2;\n\nnew Error().stack").split("\n")[1])); try { eval("'use strict'; 2 ** 010") }
		catch (e) { log.push(e.name) }`,
		"55296,true,SyntaxError"),
	Entry("an undeclared callee throws before its arguments run",
		`try { missing(log.push("argument")) } catch (e) { log.push(e.message) }`,
		"missing is not defined"),
	Entry("invalid code",
		`for (const text of ["class A { #constructor() {} }", "async () => { class A { x = await 1 } }", "switch (1) {", "let a; for (var a of []);", "async (a = await 1) => {}", "with ({}) function f() {}"]) try { eval(text);
		log.push(text) } catch (e) { log.push(e.name) }`,
		"SyntaxError,SyntaxError,SyntaxError,SyntaxError,SyntaxError,SyntaxError"),
	Entry("the constructors of functions",
		`for (const sample of [function () {}, async function () {}, function* () {}, async function* () {}]) { const f = sample.constructor("a", "b", "return a?.(...b)");
		log.push(JSON.stringify(String(f)), f instanceof sample.constructor) }
		class F extends Function {} log.push(new F("return 1") instanceof F, Function()())`,
		`"function anonymous(a,b\n) {\nreturn a?.(...b)\n}",true,"async function anonymous(a,b\n) {\nreturn a?.(...b)\n}",true,"function* anonymous(a,b\n) {\nreturn a?.(...b)\n}",true,"async function* anonymous(a,b\n) {\nreturn a?.(...b)\n}",true,true,`),
	Entry("parameters and bodies that are not valid alone",
		`for (const texts of [["/*", "*/){"], ["}); (function () {"], [Symbol()]]) try { Function(...texts) } catch (e) { log.push(e.name) }`,
		"SyntaxError,SyntaxError,TypeError"),
	Entry("let the functions of an indirect eval see its lexical declarations",
		`log.push((0, eval)("let a = 1; const b = 2; class C {} const early = f(); function f() { return 0 } function f() { return a + b + C.name } early"), f(), f.name, f);
		log.push((await (0, eval)("const c = 3; async function* g() { yield c } g().next()")).value, typeof a, delete globalThis.f)`,
		"3C,3C,f,function f() { return a + b + C.name },3,undefined,true"),
)

var _ = DescribeTable("array methods", matchesNode, expectInEveryContext,
	Entry("holes in the result of map",
		`const source = [1, , 3]; log.push(Object.keys(source.map((value, index, array) => array === source).splice(1)).length, source.map(String)[2])`,
		"1,3"),
	Entry("holes in an array that has been shortened",
		`const createSparse = () => { const a = [1, 2, 3]; a.pop(); delete a[0]; return a }, has = (a) => 0 in a;
		log.push(createSparse().includes(undefined), has(createSparse().with(1, 0)), 1 in createSparse().toReversed(), has(createSparse().toSpliced(1, 1)), 1 in createSparse().toSorted(), has(Array.from(createSparse())), [...new Set(createSparse())], String.fromCharCode.apply(null, createSparse()).length, Reflect.construct(Array, createSparse()).length)`,
		"true,true,true,true,true,true,,2,2,2"),
	Entry("holes after map and after an assignment to length",
		"const a = [1, 2]; a.length = 0; a[2] = 3; log.push(new Set(new Array(2).map(String)).size, a.includes(undefined), Reflect.apply(Math.max, null, a))",
		"1,true,NaN"),
	Entry("holes that reach a built-in callback",
		`log.push(Array.from({ length: 1 }, String), Array.from({ length: 1 }, Number), [,].findIndex(Array), [[,]].filter(Function.prototype.call.bind([].pop)).length, [1].filter(clearTimeout).length, 0 in [1].map(clearTimeout))`,
		"undefined,NaN,0,0,0,true"),
	Entry("holes behind a proxy",
		`const p = new Proxy([1, , 3], {}); p.forEach((x, i, a) => log.push(i, a === p));
		log.push(1 in p.map(String), p.filter(() => true).length, p.every(Boolean), p.some((x) => !x), p.reduce((a, b) => a + b), p.reduceRight((a, b, i, all) => a + b + all.length), 1 in p.slice(), 2 in [0].concat(p), 1 in p.concat())`,
		"0,true,2,true,false,2,true,false,4,7,false,false,false"),
	Entry("the has trap of a proxy, once for each index",
		"new Proxy([1, , 3], { has: (a, key) => (log.push(key), key in a) }).forEach(() => {})",
		"0,1,2"),
	Entry("an argument that empties the array",
		`for (const run of [(a, i) => a.fill(0, i), (a, i) => a.copyWithin(0, i), (a, i) => a.indexOf(3, i), (a, i) => a.lastIndexOf(3, i), (a, i) => a.includes(undefined, i), (a, i) => a.slice(i), (a, i) => a.splice(i, 1), (a, i) => a.toSpliced(i, 1)]) { const a = [1, 2, 3];
		log.push(JSON.stringify(run(a, { valueOf() { a.length = 0; return 1 } }))) }`,
		"[null,0,0],[],-1,-1,true,[null,null],[null],[null,null]"),
	Entry("a species or a toString that empties the array",
		`for (const method of ["slice", "splice"]) { const a = [1, 2, 3]; a.constructor = { [Symbol.species]: function () { a.length = 0; return [] }
		}; log.push(0 in a[method](1, 2)) } const b = [3, { toString() { b.length = 0; return "2" } }, 1]; log.push(b.sort().length)`,
		"false,false,3"),
	Entry("an array that is both receiver and argument list",
		`const a = [0, 1, "x", "y"]; a.splice.apply(a, a); log.push(a)`,
		"x,y,1,x,y"),
	Entry("a comparator that returns -0",
		`const compareEqual = () => -0;
		log.push(new Uint8Array([1, 2, 3]).sort(compareEqual), new Uint8Array([1, 2, 3]).toSorted(compareEqual), Object.values([].sort.call({ 0: 1, 1: 2, length: 2 }, compareEqual)), [1, , 2].sort(compareEqual))`,
		"1,2,3,1,2,3,1,2,2,1,2,"),
	Entry("copyWithin on part of a buffer",
		"const all = new Uint8Array([1, 2, 3, 4, 5, 6]); all.subarray(0, 4).copyWithin(2, 0); log.push(all, all.copyWithin(-2, 0, -5))",
		"1,2,1,2,1,6,1,2,1,2,1,6"),
	Entry("keep the holes that map returns",
		`const shortened = [1, 2, 3];
		for (const mapped of [new Array(3).map(String), shortened.map(() => shortened.pop())]) log.push(2 in mapped, 0 in mapped.splice(2, 1, 0), mapped.includes(undefined))`,
		"false,false,true,false,false,false"),
	Entry("sort a proxy with the traps and comparisons of V8",
		`const trap = (name) => (...args) => (log.push(name + " " + String(args[1])), Reflect[name](...args));
		const trace = (array) => new Proxy(array, { has: trap("has"), set: trap("set"), deleteProperty: trap("deleteProperty") });
		trace([3, , 1, 2]).sort((a, b) => (log.push(a + "-" + b), a - b)); trace([1]).sort(); log.push(...trace([10, undefined, 9]).sort())`,
		"has 0,has 1,has 2,has 3,1-3,2-3,2-1,set 0,set 1,set 2,deleteProperty 3,has 0,has 1,has 2,set 0,set 1,set 2,10,9,"),
	Entry("sort a frozen array only if it has fewer than two elements",
		`for (const array of [[1], [1, 2]]) for (const compare of [undefined, () => 0]) try { log.push(Object.freeze(array).sort(compare).length) } catch (e) { log.push(e.name) }`,
		"1,1,TypeError,TypeError"),
)

var _ = DescribeTable("other built-ins", matchesNode, expectInEveryContext,
	Entry("BigInt",
		`log.push(BigInt.asIntN(2 ** 40, -5n), BigInt.asUintN(2 ** 40, 5n), BigInt.asIntN(3, 4n), BigInt.asUintN(3, -1n), "length" in BigInt.prototype)`,
		"-5,5,-4,7,false"),
	Entry("a set-like object of infinite size",
		`const all = { size: Infinity, has(x) { return this === all }, keys() {} };
		log.push(new Set([1]).isSubsetOf(all), new Set([1]).intersection(all).size)`,
		"true,1"),
	Entry("the order of the properties of a match",
		`log.push(Object.keys(/a/d.exec("a")), Object.keys("a".match(/a/)), Reflect.ownKeys([..."a".matchAll(/a/g)][0]));
		for (const key in /a/.exec("a")) log.push(key)`,
		"0,index,input,groups,indices,0,index,input,groups,0,length,index,input,groups,0,index,input,groups"),
	Entry("a pattern that is nested too deeply",
		`try { new RegExp("(".repeat(1e6) + ")".repeat(1e6)) } catch (e) { log.push(e.name) }`,
		"SyntaxError"),
	Entry("a cycle of prototypes through process.env",
		"const { env } = process; log.push(Reflect.setPrototypeOf(env, Object.create(env)))",
		"false"),
)
