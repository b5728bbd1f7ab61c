package specs

import (
	"context"
	"errors"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/vmmodules"
)

// logResultSource declares logResult, which logs the result of an action or the name of its exception.
const logResultSource = `function logResult(action) { try { log(action()); } catch (error) { log(error.name); } }`

var _ = Describe("ES modules", func() {
	DescribeTable("follow the standard", func(ctx context.Context, sources tree, expected string) {
		g := sources.newBareGraph()
		_, err := g.runtime.RunString(logResultSource)
		Expect(err).NotTo(HaveOccurred())
		Expect(g.importModule(ctx, "main")).To(Succeed())
		Expect(strings.Join(g.log, " ")).To(Equal(expected))
	},
		Entry("in live bindings that importers cannot assign", tree{
			"main": `import { n, add } from "dep"; add(); log(n); logResult(() => n = 5); logResult(() => [n] = [5]); log(JSON.stringify({ n }))`,
			"dep":  `export let n = 1; export const add = () => n++`,
		}, `2 TypeError TypeError {"n":2}`),
		Entry("in the hoisting and temporal dead zones of a cycle", tree{
			"main": `import "dep"; export function f() { return "hoisted" } export var v = 1; export let l = 1; export default class {}`,
			"dep":  `import C, { f, v, l } from "main"; logResult(f); logResult(() => v); logResult(() => typeof l); logResult(() => C)`,
		}, "hoisted undefined ReferenceError ReferenceError"),
		Entry("in keeping a function that a cycle has read early", tree{
			"main": `import { early } from "dep"; const late = "late"; export function f() { return late } export function g() {} g = 1; log([early[0] === f, early[0](), typeof early[1], early[2]()].join(" "))`,
			"dep":  `import { f, g } from "main"; export const early = [f, g, () => g]`,
		}, "true late function 1"),
		Entry("in export *, which omits default and ambiguous names", tree{
			"main":   `import * as all from "barrel"; log(Object.keys(all))`,
			"barrel": `export * from "a"; export * from "b"; export * from "barrel"`,
			"a":      `export const clash = 1, same = 1; export default 1`,
			"b":      `export const clash = 2; export { same } from "a"`,
		}, "same"),
		Entry("in string names", tree{
			"main": `import { "a b" as spaced, "*" as all } from "dep"; log(spaced); log(all["a b"])`,
			"dep":  `const x = 1; export { x as "a b" }; export * as "*" from "dep"`,
		}, "1 1"),
		Entry("in the names of default exports", tree{
			"main": `import a from "a"; import b from "b"; import c from "c"; log([a.name, b.name, c.name])`,
			"a":    `export default function () {}`, "b": `export default class { static name = "own" }`, "c": `export default () => {}`,
		}, "default,own,default"),
		Entry("in namespace objects", tree{
			"main": `import * as ns from "dep";
				log(Reflect.ownKeys(ns).map(String)); log(Object.getPrototypeOf(ns)); log([Object.isSealed(ns), Object.isFrozen(ns)]);
				logResult(() => ns.a = 1); logResult(() => delete ns.a); log(Reflect.defineProperty(ns, "a", { value: 1 })); log(ns === await import("dep"))`,
			"dep": `export const b = 2, a = 1, Z = 0`,
		}, "Z,a,b,Symbol(Symbol.toStringTag) null true,false TypeError TypeError true true"),
		Entry("in the scope of a module", tree{
			"main": `import { self } from "dep"; var own; log(this); log(self()); log("own" in globalThis); logResult(() => arguments); log(eval("typeof self"))`,
			"dep":  `export function self() { return this }`,
		}, "undefined undefined false ReferenceError function"),
		Entry("in the order of top-level awaits", tree{
			"main": `import "a"; import "b"; import "c"; log("main")`,
			"a":    `import "slow"; log("a")`, "b": `log("b"); await 0; log("b2")`, "c": `import "slow"; log("c")`,
			"slow": `log("slow"); for await (const x of [1, 2]); log("slow2")`,
		}, "slow b b2 slow2 a c main"),
		Entry("in letting a suspended module finish though its cycle has failed", tree{
			"main":  `await import("cycle").catch(log); await 0; await 0`,
			"cycle": `import "slow"; import "bad"`, "slow": `import "cycle"; await 0; log("slow")`, "bad": `throw "bad"`,
		}, "slow bad"),
		Entry("in import defer, which evaluates only asynchronous dependencies eagerly", tree{
			"main": `import defer * as lazy from "lazy"; log("main"); log(lazy[Symbol.toStringTag]); log(lazy.n); log(lazy === await import.defer("lazy"))`,
			"lazy": `import "sync"; import "async"; log("lazy"); export const n = 1`, "sync": `log("sync")`, "async": `await 0; log("async")`,
		}, "async main Deferred Module sync lazy 1 true"),
		Entry("in import() from eval and Function, and its invalid arguments", tree{
			"main": `log((await eval("import('dep')")).n); log((await Function("return import('dep')")()).n);
				for (const bad of [import(Symbol()), import("dep", 1), import("dep", { with: { a: 1 } })]) await bad.catch((error) => log(error.name))`,
			"dep": `export const n = 1`,
		}, "1 1 TypeError TypeError TypeError"),
		Entry("in the AsyncGeneratorFunction constructor", tree{
			"main": `const { constructor } = async function* () {}; for await (const x of constructor("a", "yield await a")(7)) log(x); logResult(() => constructor("import.meta"))`,
		}, "7 SyntaxError"),
		Entry("in text that only looks like an HTML comment", tree{"main": "let n = 2; log(n-->1); log('<!--' + `\n-->`.length)"}, "true <!--4"),
	)

	DescribeTable("have early errors", func(source, message string) {
		_, err := vmmodules.Compile(source, vmmodules.Options{})
		Expect(expectModuleError(err)).To(And(HaveField("Phase", vmmodules.PhaseParse), HaveField("Message", HavePrefix("SyntaxError")), HaveField("Position.Line", BeNumerically(">", 0))))
		Expect(err).To(MatchError(ContainSubstring(message)))
	}, EntryDescription("%[1]s"),
		Entry(nil, `export { missing }`, "Export 'missing' is not defined"),
		Entry(nil, `export const a = 1; export { a }`, "Duplicate export of 'a'"),
		Entry(nil, `export default 1; export default 2`, "'default' has already been declared"),
		Entry(nil, `import a from "a"; let a`, "'a' has already been declared"),
		Entry(nil, `import { eval } from "a"`, "reserved word 'eval'"),
		Entry(nil, `import "a" with { type: "a", type: "b" }`, "duplicate key 'type'"),
		Entry(nil, `export { "a" }`, "Unexpected token"),
		Entry(nil, `let a; export { a as "\ud800" }`, "unpaired surrogate"),
		Entry(nil, `function f() {} function f() {}`, "'f' has already been declared"),
		Entry(nil, `{ export const a = 1 }`, "Unexpected reserved word"),
		Entry(nil, `if (1) import "a"`, "only appear at the top level"),
		Entry(nil, `return`, "Illegal return statement"),
		Entry(nil, `new.target`, "new.target expression is not allowed"),
		Entry(nil, `yield 1`, "Unexpected number"),
		Entry(nil, `function f() { let await }`, "Unexpected reserved word"),
		Entry(nil, `with ({}) {}`, "may not include a with statement"),
		Entry(nil, `import.meta = 1`, "Not a valid left-value expression"),
		Entry(nil, `new import("a")`, "Unexpected token 'import'"),
		Entry(nil, `import()`, "import() takes a specifier"),
		Entry(nil, `}); (function () {`, "Unexpected token '}'"),
		Entry(nil, `<!-- comment`, "HTML comments are not allowed"),
		Entry(nil, "0\n--> comment", "HTML comments are not allowed"),
	)

	It("resolve import() in a script from its own file", func() {
		Expect(tree{"lib/main.cjs": `import("./dep.mjs").then((dep) => console.log(dep.n))`, "lib/dep.mjs": `export const n = 1`}.runAndGetOutput("lib/main.cjs")).To(Equal([]string{"1"}))
	})

	It("reject an unknown attribute with a SyntaxError in a declaration, and a TypeError in import()", func() {
		Expect(tree{
			"main.mjs":   `for (const load of [() => import("./static.mjs"), () => import("./dep.mjs", { with: { a: "" } })]) await load().catch((error) => console.log(error.name))`,
			"static.mjs": `import "./dep.mjs" with { a: "" }`, "dep.mjs": ``,
		}.runAndGetOutput("main.mjs")).To(Equal([]string{"SyntaxError", "TypeError"}))
	})
})

// FuzzCompileModule checks that any text compiles or is a syntax error with a position.
func FuzzCompileModule(f *testing.F) {
	for _, seed := range []string{
		`import a, { b as c, "d" as e } from "x" with { type: "json" }; export { c as default }; export * as f from "y"`,
		"export default async function* () { yield await import(`a${import.meta.url}`) }",
		`import defer * as a from "a"; import source b from "b"; for await (const [x = a] of b) /}/.test(x)`,
		`export default class extends (await 0) { static { eval("a") } import() {} }`,
		"#!/bin/sh\nexport let { a, ...b } = {}, c = a?.(...b); export var \\u0064",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		_, err := vmmodules.Compile(source, vmmodules.Options{})
		if failure, ok := errors.AsType[*vmmodules.Error](err); err != nil && (!ok || failure.Phase != vmmodules.PhaseParse || failure.Position.Line == 0) {
			t.Fatalf("%q: %v", source, err)
		}
	})
}
