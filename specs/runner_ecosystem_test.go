package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("behaviour that libraries depend on", func() {
	It("exposes Jest's matchers and state under their global symbol", func() {
		createJestFile(`const shared = globalThis[Symbol.for("$$jest-matchers-object")];
			const builtIn = Object.assign(() => ({ pass: true }), { [Symbol.for("$$jest-internal-matcher")]: true });
			Object.assign(shared.matchers, { toBeOdd: (n) => ({ pass: n % 2 === 1 }), toBe: builtIn });
			shared.customEqualityTesters.push((a, b) => (a === "x" && b === "y") || undefined);
			test("t", () => {
				expect(1).toBeOdd(); expect(1).not.toBe(2); expect("x").toEqual("y");
				expect(shared.state.assertionCalls).toBe(3);
			})`).runSuite().expectAllPassed(1)
	})

	It("compares an object whose asymmetricMatch returns undefined as an ordinary object", func() {
		const source = `const mock = new Proxy({ id: 1 }, { get: (own, key) => key in own || typeof key === "symbol" ? own[key] : () => {} });
			test("t", () => { expect(mock).toMatchObject({ id: 1 }); expect(mock).not.toMatchObject({ id: 2 }) })`
		createJestFile(source).runSuite().expectAllPassed(1)
		createVitestFile(source).runSuite().expectAllPassed(1)
	})

	It("resolves a package that exists only as a mock", func() {
		tree{"__mocks__/absent.js": "", "a.test.js": `test("t", () => expect(require.resolve("absent")).toMatch(/__mocks__.absent.js$/))`}.runSuite().expectAllPassed(1)
	})

	It("runs the tests inside Vitest's source files", func() {
		report := tree{
			"vitest.config.js": `export default { test: { includeSource: ["src/*.js"] } }`,
			"src/plain.js":     `throw new Error("no test")`,
			"src/own.js":       `export const one = 1; if (import.meta.vitest) import.meta.vitest.test("own", () => {})`,
			"a.test.js":        `import { test } from "vitest"; import "./src/own.js"; test("importer", () => {})`,
		}.runSuite()
		report.expectAllPassed(2)
		Expect(report.collectTestNames()).To(Equal([]string{"importer", "own"}))
	})

	It("selects Vitest's environment by glob", func() {
		tree{
			"package.json":     `{"devDependencies": {"vitest": "^2.0.0"}}`,
			"vitest.config.js": `export default { test: { globals: true, environmentMatchGlobs: [["own/**", "./own.js"]] } }`,
			"own.js":           `export default { name: "own", transformMode: "ssr", setup(global) { global.own = true; return { teardown() {} } } }`,
			"own/a.test.js":    `test("inside", () => expect(globalThis.own).toBe(true))`,
			"b.test.js":        `test("outside", () => expect(globalThis.own).toBeUndefined())`,
		}.runSuite().expectAllPassed(2)
	})

	It("has the snapshots, timers and settings of Jest 27", func() {
		tree{
			"package.json":                `{"devDependencies": {"jest": "^27.0.0"}, "jest": {"preset": "ts-jest", "globals": {"ts-jest": {"tsconfig": {"jsx": "react", "jsxFactory": "h"}}}}}`,
			"node_modules/p/package.json": `{"exports": "./new.js"}`, "node_modules/p/index.js": `module.exports = "main"`,
			"a.test.tsx": `const h = (tag: string) => tag;
				test("snapshot", () => expect([{}, '"']).toMatchInlineSnapshot('\nArray [\n  Object {},\n  "\\"",\n]\n'));
				test("exports", () => expect(require("p")).toBe("main"));
				test("tsconfig", () => expect(<b />).toBe("b"));
				test("timers", () => {
					jest.useFakeTimers("legacy"); expect(jest.isMockFunction(setTimeout)).toBe(true);
					jest.useFakeTimers("modern"); expect(jest.isMockFunction(setTimeout)).toBe(false);
				})`,
		}.runSuite().expectAllPassed(4)
	})

	It("throws V8's message for a write to a frozen array", func() {
		createJestFile(`"use strict"; const list = Object.freeze([2, 1]);
			test("index", () => expect(() => { list[1] = 0 }).toThrow("Cannot assign to read only property '1' of object '[object Array]'"));
			test("sort", () => expect(() => list.sort()).toThrow("Cannot assign to read only property '0' of object '[object Array]'"));
			test("pop", () => expect(() => list.pop()).toThrow("Cannot delete property '1' of [object Array]"));
			test("an empty message", () => expect(() => { throw new TypeError("") }).toThrow(/^$/));
		`).runSuite().expectAllPassed(4)
	})

	It("sends an explicit Content-Length for a stream", func() {
		createJestFile(`test("t", async () => {
				const server = require("http").createServer((request, response) => request.resume().on("end", () => response.end(request.headers["content-length"])));
				await new Promise((ready) => server.listen(0, "127.0.0.1", ready));
				const body = require("stream").Readable.from(["ab", "c"]);
				const response = await fetch("http://127.0.0.1:" + server.address().port, { method: "POST", duplex: "half", headers: { "content-length": 3 }, body });
				expect(await response.text()).toBe("3");
			})`).runSuite().expectAllPassed(1)
	})

	It("exposes the transport of a TLS socket over a stream", func() {
		createJestFile(`const socket = new (require("tls").TLSSocket)(new (require("stream").PassThrough)());
			test("t", () => expect(socket._handle._parentWrap.constructor).toBeInstanceOf(Function))`).runSuite().expectAllPassed(1)
	})

	It("serializes values as V8 does", func() {
		createJestFile(`const { serialize, deserialize } = require("v8");
			test("bytes", () => expect(serialize({ a: [1, "é€", -1n], 2: /x/gi }).toString("hex")).toBe("ff0f6f4904522201780322016141034902006304e900ac205a1101000000000000002400037b02"));
			test("round trip", () => {
				const value = { list: [1.5, , -0, null], map: new Map([[{}, new Set([2n ** 70n])]]), date: new Date(5), bytes: Buffer.from("ab"), floats: Float32Array.of(1) };
				value.self = value;
				expect(deserialize(serialize(value))).toStrictEqual(value);
				expect(deserialize(serialize(new RangeError("r", { cause: 1 })))).toMatchObject({ name: "RangeError", message: "r", cause: 1 });
			});
			test("errors", () => {
				expect(() => serialize({ f() {} })).toThrow("could not be cloned");
				expect(() => deserialize(serialize("abc").subarray(0, 5))).toThrow("Unable to deserialize");
			})`).runSuite().expectAllPassed(3)
	})
})
