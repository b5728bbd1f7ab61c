package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

// esbuild renames each declaration that shadows another. The reference is tsc's output, run in Node.
var _ = DescribeTable("names in TypeScript", matchesNode, func(ctx SpecContext, file, source, expected string) {
	files := tree{
		"main.mjs": `globalThis.log = []; await import("./` + file + `"); export default log.join()`,
		"dep.mjs":  `export const Symbol = "imported", user = "imported user"`,
		file:       source,
	}
	Expect(files.evaluateMain(ctx)).To(Equal(expected))
},
	Entry("a shadowing variable is distinct from a numbered one", "a.mts",
		`const user = 1; { const user = 3; { const user2 = 4; log.push(user, user2) } } log.push(user)`, "3,4,1"),
	Entry("a numbered name stays, beside a renamed one", "a.mts",
		`function f() {} { function f2() {} log.push(f2.name) } { const f = () => {}; log.push(f.name) }
		{ class C {} { class C {} { class C2 {} { class C2 {} log.push(C.name, C2.name) } } } }`, "f2,f,C,C2"),
	Entry("a name that ends in a digit", "a.mts", `let a, a1; { const a1 = () => {}; log.push(a1.name) }`, "a1"),
	Entry("parameters of each kind", "a.mts",
		`let a, b, c, d, e; function f(a: number, { b, c = 1 }: any, [d]: any, ...e: any) {} log.push(String(f).split(")")[0])`,
		"function f(a, { b, c = 1 }, [d], ...e"),
	Entry("shorthand properties", "a.mts",
		`let a; { let a = 1; log.push(JSON.stringify([{ a }, { a2: a }])); ({ a2: a } = { a2: 2 }); log.push(a) }
		{ const { a2: a } = { a2: 3 }; log.push(a) } for (const { a2: a } of [{ a2: 4 }]) log.push(a);
		try { throw { a2: 5 } } catch ({ a2: a }) { log.push(a) }`, `[{"a":1},{"a2":1}],2,3,4,5`),
	Entry("properties, methods and labels with esbuild's name", "a.mts",
		`let a; { const a = { a2() { return 1 } }; a2: for (;;) { log.push(a.a2(), Object.keys(a)); break a2 } }`, "1,a2"),
	Entry("__proto__", "a.mts",
		`let __proto__; { const __proto__ = { x: 1 }; log.push(({ __proto__: __proto__ } as any).x, Object.keys({ __proto__ })) }`, "1,__proto__"),
	Entry("a default value that reads an outer variable, which the body shadows", "a.mts",
		`const x = 1; function f(a = x) { const x = () => {}; return [a, x.name] } log.push(f())`, "1,x"),
	Entry("a var that redeclares a parameter or a catch parameter", "a.mts",
		`let a, e; (function (a) { var a; log.push(a); try { throw 2 } catch (e) { var e = 3; log.push(e) } log.push(typeof e) })(1)`, "1,3,undefined"),
	Entry("direct eval", "a.mts", `const a = 1; { const a = 2, a2 = 3; log.push(eval("[a, a2]")) } { const a = () => {}; log.push(a.name) }`, "2,3,a"),
	Entry("function and class expressions", "a.mts",
		`const f = function f(f?: any) { return f }, C = class C { static self = C }; log.push(f.name, f(1), C.self.name)`, "f,1,C"),
	Entry("private names", "a.mts",
		`class A { #m() {} static B = class { #m() {} n = [this.#m.name, #m in this] } } log.push(new A.B().n)`, "#m,true"),
	Entry("a function in a block of sloppy code", "a.cts", `log.push(typeof f); { function f() { return f } } log.push(f.name, f() === f)`, "undefined,f,true"),
	Entry("a decorated class that refers to itself", "a.mts",
		`const d = () => {}; let A; { class A { @d m() { return A } } const _A = 1; log.push(A.name, new A().m() === A, _A) }`, "A,true,1"),
	Entry("a class whose name starts with an underscore", "a.mts", `const A = class _A {}; log.push(A.name)`, "_A"),
	Entry("enums and namespaces", "a.mts",
		`enum E { E = 1, F = "ab".length + E } class K {} namespace N { export class K {} const N = 5; export const n = N }
		log.push(E.F, N.K.name, N.n)`, "3,K,5"),
	Entry("imports and exports with the names of globals that esbuild's helpers use", "a.mts",
		`import * as self from "./a.mts"; import { Symbol } from "./dep.mjs"; { using r = null } class WeakSet {} const Object = 1;
		export { WeakSet, Object as Object2 }; export const user = 2, user2 = 3;
		log.push(Symbol, self.WeakSet.name, self.Object2, self.user2)`, "imported,WeakSet,1,3"),
	Entry("a name that shadows an import", "a.mts", `import { user } from "./dep.mjs"; log.push(user); { const user = () => {}; log.push(user.name) }`,
		"imported user,user"),
	Entry("JSX", "a.tsx",
		`/** @jsxRuntime classic */ /** @jsx h */ const h = (type: any, props: any) => type.name + JSON.stringify(props); let Item, id;
		{ const Item = () => {}, id = 1; log.push(<Item id={id} id2={id} />) }`, `Item{"id":1,"id2":1}`),
	// Without a source map, Node reports the position in tsc's output.
	Entry("error messages and columns", differsFromNode, "a.mts",
		`let é; { const é = 1, o = { é }; try { log.push(é, o.é, é()) } catch (e) { log.push(e.message, /:\d+:\d+/.exec(e.stack)) } }`,
		"é is not a function,:1:57"),
)

var _ = It("emitDecoratorMetadata leaves an @ in JSX text unchanged", func(ctx SpecContext) {
	realm := tree{
		"tsconfig.json": `{"compilerOptions": {"experimentalDecorators": true, "emitDecoratorMetadata": true, "jsx": "react", "jsxFactory": "h"}}`,
		"main.tsx": `const log: any[] = [], h = (_: any, __: any, text: string) => text, decorate = () => {};
			(Reflect as any).metadata = (_: string, type: any) => () => { log.push(type.name) };
			class Contact { @decorate id: number }
			export default [<a>write to me@example.com today</a>, log].join()`,
	}.newRealm(sandbox.Options{})
	Expect(importDefault(ctx, realm, "./main.tsx")).To(Equal("write to me@example.com today,Number"))
})
