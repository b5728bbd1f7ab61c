package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// stackFrameFixtures declares trace, which prints the frames of its caller with F for each position, and functions that call it.
const stackFrameFixtures = `const trace = (count = 1) => console.log(new Error().stack.split("\n").slice(2, 2 + count).join().replace(/[^ (]*main.cjs:\d+:\d+/g, "F").replace(/ *at /g, ""));
	function Route() {} Route.prototype.dispatch_request = function dispatch() { trace() }; Route.prototype.anonymous = function () { trace() };
	class Base { method() { trace() } static create() { trace() } get size() { trace() } arrow = () => trace(); async load(f) { await f() } }
	class Derived extends Base {} function plain() { trace() }`

var _ = DescribeTable("a stack frame has V8's name", matchesNode, func(statements, expected string) {
	Expect(tree{"main.cjs": stackFrameFixtures + "\n" + statements}.runAndGetOutput("./main.cjs")).To(Equal([]string{expected}))
},
	EntryDescription("%[1]s"),
	Entry(nil, "trace()", "Object.<anonymous> (F)"),
	Entry(nil, "plain()", "plain (F)"),
	Entry(nil, "new Route().dispatch_request()", "Route.dispatch [as dispatch_request] (F)"),
	Entry(nil, "new Route().anonymous()", "Route.anonymous (F)"),
	Entry(nil, "new Derived().method()", "Derived.method (F)"),
	Entry(nil, "Derived.create()", "Derived.create (F)"),
	Entry(nil, "new Base().size", "get size (F)"),
	Entry(nil, "new Base().arrow()", "Base.arrow (F)"),
	Entry(nil, "new plain()", "new plain (F)"),
	Entry(nil, "const A = class { constructor() { trace() } }; new A()", "new A (F)"),
	Entry(nil, "plain.call([])", "Array.plain (F)"),
	Entry(nil, `plain.call({ [Symbol.toStringTag]: "Tag" })`, "Tag.plain (F)"),
	Entry(nil, "plain.call(new Proxy({}, { get() { throw 1 }, getPrototypeOf() { throw 1 } }))", "Proxy.plain (F)"),
	Entry(nil, "plain.call({ get plain() { throw 1 } })", "Object.plain (F)"),
	Entry(nil, "exports.f = function () { trace() }; exports.f()", "exports.f (F)"),
	Entry(nil, `const app = {}; for (const m of ["get"]) app[m] = function () { trace() }; app.get()`, "app.<computed> [as get] (F)"),
	Entry(nil, `Object.defineProperty(plain, "name", { value: "renamed" })()`, "renamed (F)"),
	Entry(nil, "[1].map(function callback() { trace(2) })", "callback (F),Array.map (<anonymous>)"),
	Entry(nil, "new Promise(() => trace(2))", "F,new Promise (<anonymous>)"),
	Entry(nil, "(async function outer() { await new Base().load(async function inner() { await 0; trace(3) }) })()", "inner (F),async Base.load (F),async outer (F)"),
	Entry(nil, `class A extends Error { constructor() { super() } } class B extends A {} ({ m() { console.log(new B().stack.split("\n")[1].split(" (")[0].trim()) } }).m()`,
		"at Object.m"),
	Entry(nil, `const o = {}, a = { f() { Error.captureStackTrace(o, b.f) } }, b = { f() { a.f() } }; ({ g() { b.f() } }).g(); console.log(o.stack.split("\n")[1].split(" (")[0].trim())`,
		"at Object.g"),
	Entry(nil, `Error.stackTraceLimit = 0; const error = new Error("m"); Error.stackTraceLimit = 10; console.log(error.stack)`, "Error: m"),
	Entry(nil, "Error.prepareStackTrace = (_, [s]) => [s.getTypeName(), s.getFunctionName(), s.getMethodName(), s.isToplevel(), s.isConstructor()].join(); Route.prototype.alias = function f() { console.log(new Error().stack) }; new Route().alias()",
		"Route,f,alias,false,false"),
	Entry(nil, "Error.prepareStackTrace = (_, [s]) => [s.getTypeName(), s.getFunctionName(), s.isToplevel(), s.isConstructor()].join(); new (class A { constructor() { console.log(new Error().stack) } })()",
		",A,false,true"),
)

var _ = It("an error does not keep the receivers of its frames alive", func(ctx SpecContext) {
	const receiverSize = 64 << 20
	realm := tree{
		"create.mjs": `class Job { data = new ArrayBuffer(64 << 20); fail() { return new Error() } } export const error = new Job().fail()`,
		"read.mjs":   `import { error } from "./create.mjs"; export default error.stack`,
		// This overwrites the operands that goja has popped.
		"recurse.mjs": `(function recurse(depth) { return depth && recurse(depth - 1) })(100)`,
	}.newRealm(sandbox.Options{})
	before := measureLiveHeap()
	Expect(realm.Import(ctx, "./create.mjs")).Error().NotTo(HaveOccurred())
	Expect(realm.Import(ctx, "./recurse.mjs")).Error().NotTo(HaveOccurred())
	Expect(measureLiveHeap() - before).To(BeNumerically("<", receiverSize/2))
	Expect(importDefault(ctx, realm, "./read.mjs")).To(ContainSubstring("at Job.fail ("))
})
