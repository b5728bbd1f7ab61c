package specs

import (
	. "github.com/onsi/ginkgo/v2"
)

var _ = Describe("code that a runner would transpile", func() {
	const tsJest = `{"jest": {"preset": "ts-jest"}}`

	It("has Babel's class fields", func() {
		tree{"a.test.ts": `
			class A { set x(value: number) { throw new Error("assigned") } y = 1 }
			class B extends A { x = 2; y: number; z?: string; #hidden: number; constructor(public given: number) { super(); this.#hidden = 1 } }
			test("t", () => expect({ ...new B(3) }).toStrictEqual({ x: 2, y: 1, given: 3 }))`,
		}.runSuite().expectAllPassed(1)
	})

	It("imports under Jest the object that require returns, and accepts comments in jest.config.json", func() {
		tree{"jest.config.json": "{\n// none\n}", "m.js": `export const a = 1`, "a.test.js": `import * as m from "./m";
			test("t", () => expect([m === require("./m"), m.hasOwnProperty("a"), Object.keys(m)]).toEqual([true, true, ["a"]]))`,
		}.runSuite().expectAllPassed(1)
	})

	DescribeTable("is strict where the transformer adds \"use strict\"", func(manifest, strict string) {
		tree{"package.json": manifest, "a.test.js": `test("t", () => expect((function () { return !this })()).toBe(` + strict + `))`}.runSuite().expectAllPassed(1)
	},
		Entry("SWC", `{"jest": {"transform": {"js$": "@swc/jest"}}}`, "true"),
		Entry("Babel's preset", `{"babel": {"presets": ["@babel/preset-env"]}}`, "true"),
		Entry("Babel with sourceType unambiguous", `{"babel": {"presets": ["@babel/preset-env"], "sourceType": "unambiguous"}}`, "false"),
		Entry("Babel with no configuration", `{}`, "false"),
	)

	It("may declare a function in a block", func() {
		tree{"a.test.ts": `test("t", () => { if (true) { function one() { return 1 } expect(one()).toBe(1) } })`}.runSuite().expectAllPassed(1)
	})

	It("hoists no call on a parameter or variable named jest", func() {
		createJestFile(`const order = [], own = { mock: () => order.push("mock") };
			test("parameter", () => { ((jest) => { order.push(1); jest.mock() })(own); expect(order.splice(0)).toEqual([1, "mock"]) });
			test("variable", () => { const jest = own; order.push(2); jest.mock(); expect(order).toEqual([2, "mock"]) });
			test("the real one", () => { const os = require("os"); jest.mock("os", () => "mock"); expect(os).toBe("mock") });
		`).runSuite().expectAllPassed(3)
	})

	DescribeTable("keeps the names of decorated classes", func(tsconfig string) {
		tree{"package.json": tsJest, "tsconfig.json": tsconfig, "a.test.ts": `const noop = (..._: any[]) => {};
			class Member { @noop m() { return Member } static one = new Member() }
			@noop class Whole { m() { return Whole } }
			test("t", () => expect([Member.name, Member.one.m(), Whole.name, new Whole().m()]).toEqual(["Member", Member, "Whole", Whole]))`,
		}.runSuite().expectAllPassed(1)
	},
		Entry("standard", `{}`),
		Entry("experimental", `{"compilerOptions": {"experimentalDecorators": true}}`),
	)

	It("emits decorator metadata", func() {
		tree{
			"package.json":  tsJest,
			"tsconfig.json": `{"compilerOptions": {"experimentalDecorators": true, "emitDecoratorMetadata": true, "strict": true}}`,
			"parts.ts":      `export class Db {} export interface Shape {} export enum Size { S, M } export enum Tone { A = "a" }`,
			"a.test.ts": `import { Db, Shape, Size, Tone } from "./parts"
				import * as parts from "./parts"
				const seen: any = {}, early: any[] = []
				;(Reflect as any).metadata = (name: string, value: unknown) => (_: unknown, key = "class") => { (seen[key] ??= {})[name.slice(7)] = value }
				const d = (..._: any[]): any => (_: unknown, key = "class") => { early.push(key in seen) }
				@d() export class Service<T extends { a: 1 }> {
					@d() @d() text!: string
					@d() list: Array<Map<string, number>> = []
					@d() static readonly names?: string[];
					@d() inferred = 1
					@d() either:
						| "a"
						| "b"
					@d() nullable: number | null
					@d() callback: (a: string) => void
					@d() literal: { a: string }
					@d() size: Size; @d() tone: Tone; @d() generic: T
					constructor(private db: Db, @d() shape: Shape, { a }: Record<string, number>, other: parts.Db = new Db()) {}
					@d() async find<K>(id: number, ...rest: boolean[]) {}
					plain(@d() when: Date, untyped): { a: 1 }[] { return [] }
					@d() get open(): boolean { return true }
				}
				test("t", () => {
					expect(early).not.toContain(false)
					expect(seen).toStrictEqual({
						text: { type: String }, list: { type: Array }, names: { type: Array }, inferred: { type: Object }, either: { type: String },
						nullable: { type: Object }, callback: { type: Function }, literal: { type: Object },
						size: { type: Number }, tone: { type: String }, generic: { type: Object },
						class: { paramtypes: [Db, Object, Object, Db] },
						find: { type: Function, paramtypes: [Number, Boolean], returntype: Promise },
						plain: { type: Function, paramtypes: [Date, Object], returntype: Array },
						open: { type: Boolean, paramtypes: [] },
					})
				})`,
		}.runSuite().expectAllPassed(1)
	})

	It("can export with both module syntax and module.exports", func() {
		tree{
			"package.json": tsJest,
			"both.ts":      `export const a = 1; module.exports = { ...module.exports, b: 2 }`,
			"added.ts":     `export let n = 1; export const bump = () => n++; exports.extra = 3`,
			"a.test.ts": `import * as both from "./both"; import { n, bump } from "./added";
				test("replaced", () => expect([both.b, require("./both")]).toEqual([2, { a: 1, b: 2 }]));
				test("added to", () => { bump(); expect([n, require("./added").extra]).toEqual([2, 3]) })`,
		}.runSuite().expectAllPassed(2)
	})

	It("has the test file for require.main", func() {
		const body = `test(__filename, () => { expect(require.main).toBe(module); expect(lib).toEqual([false, __filename, true]) })`
		tree{
			"lib.js":    `module.exports = [require.main === module, require.main.filename, !!module.parent]`,
			"a.test.js": `const lib = require("./lib");` + body,
			"b.test.ts": `import lib from "./lib";` + body,
			"server.ts": `export const started = require.main === module || !module.parent`,
			"c.test.ts": `import { started } from "./server"; test("a library", () => expect(started).toBe(false))`,
		}.runSuite().expectAllPassed(3)
	})

	Describe("under a Babel configuration", func() {
		const fakeBabelJest = `exports.createTransformer = () => ({ process: (code) => ({ code: code.replace("false", "true") }) })`
		createProject := func(name, config, source string) tree {
			return tree{
				name: config, "a.test.js": source,
				"node_modules/babel-jest/package.json": `{"version": "29.0.0"}`, "node_modules/babel-jest/index.js": fakeBabelJest,
			}
		}

		It("follows its JSX options without running Babel", func() {
			createProject(".babelrc", `{"presets": ["@babel/env"], /* h */ "plugins": [["@babel/plugin-transform-react-jsx", {"pragma": "h"}]]}`,
				`const h = (tag) => tag; test("t", () => expect([<b />, String(false).length]).toEqual(["b", 5]))`).runSuite().expectAllPassed(1)
		})

		It("defaults to the automatic JSX runtime from Babel 8", func() {
			files := createProject(".babelrc", `{"presets": ["@babel/preset-react"]}`, `test("t", () => expect(<b />).toBe("b"))`)
			files["node_modules/@babel/preset-react/package.json"] = `{"version": "8.0.0"}`
			files["node_modules/react/jsx-runtime.js"] = `exports.jsx = (tag) => tag`
			files.runSuite("--no-isolate").expectAllPassed(1)
		})

		DescribeTable("runs babel-jest for what cloche's compiler does not support", func(name, config string) {
			createProject(name, config, `test("t", () => expect(false).toBe(true))`).runSuite().expectAllPassed(1)
		},
			Entry("Flow", ".babelrc", `{"env": {"test": {"presets": ["@babel/preset-flow"]}}}`),
			Entry("a plugin", "babel.config.js", `module.exports = (api) => (api.cache(true), { plugins: api.env("test") ? ["module-resolver"] : [] })`),
		)
	})
})
