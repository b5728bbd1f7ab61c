package specs

import (
	"fmt"
	"maps"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// fakeDOMPackages are minimal packages that create a window as jsdom and happy-dom do.
var fakeDOMPackages = tree{
	"node_modules/jsdom/index.js": `"use strict";
		const vm = require("vm"), brand = require("brand");
		exports.VirtualConsole = class { sendTo() {} on() {} };
		exports.JSDOM = class {
			constructor(html, { url, beforeParse }) {
				const window = Object.create(new (class Window { addEventListener(type, listener) { window._listeners.push(listener); } })());
				vm.createContext(window);
				Object.assign(window, {
					_listeners: [], _globalProxy: vm.runInContext("this", window), Event: class Event { static brand = brand; },
					AbortController, AbortSignal, EventTarget: class EventTarget {},
					document: { html, host: new URL(url).host }, URL: "the window's",
					setTimeout: (callback, delay) => (setTimeout(callback, delay), 1),
					fail(error) { for (const listener of this._listeners) listener({ error, preventDefault() {} }); },
					run: (code) => vm.runInContext(code, window),
				});
				Object.defineProperty(window, "window", { get: () => window._globalProxy, configurable: true });
				beforeParse?.(window._globalProxy);
				this.window = window._globalProxy;
			}
		};`,
	"node_modules/brand/package.json":     `{"exports": {"browser": "./browser.js", "default": "./node.js"}}`,
	"node_modules/brand/browser.js":       `module.exports = "browser";`,
	"node_modules/brand/node.js":          `module.exports = "node";`,
	"node_modules/happy-dom/package.json": `{"type": "module", "main": "index.js"}`,
	"node_modules/happy-dom/index.js": `export class GlobalWindow {
		#url;
		document = {};
		constructor({ url }) { this.#url = url; }
		get location() { return this.#url; }
		alert() { return this.#url; }
	}`,
}

func withDOMPackages(project tree, files ...tree) tree {
	for _, more := range append(files, fakeDOMPackages) {
		maps.Copy(project, more)
	}
	return project
}

var _ = Describe("test environments", func() {
	It("makes Jest's global object the window", func() {
		expectTestsPass(withDOMPackages(createDialectProject("jest", "30", `/**
			* @jest-environment jsdom
			* @jest-environment-options {"url": "https://example.test/", "html": "<p>"}
			*/
			test('globals', () => {
				expect(window === globalThis).toBe(true);
				expect((() => { 'use strict'; globalThis.window = {}; return window })()).toBe(globalThis);
				expect(document).toEqual({ html: '<p>', host: 'example.test' });
				expect([typeof setImmediate, typeof fetch, typeof process, URL]).toEqual(['undefined', 'undefined', 'object', "the window's"]);
				run('var fromScript = 1');
				expect(fromScript).toBe(1);
			});
			test('timers', async () => {
				await new Promise((resolve) => expect(setTimeout(resolve)).toBe(1));
				jest.useFakeTimers();
				expect(typeof setTimeout(() => {})).toBe('number');
			});`)))
	})

	It("does not apply the tests' mocks and export conditions to the DOM package", func() {
		expectTestsPass(withDOMPackages(createDialectProject("jest", "30", `
			test('brands', () => expect([Event.brand, require('brand'), jest.requireActual('brand')]).toEqual(['node', 'mapped', 'mapped']));`),
			tree{"jest.config.js": `module.exports = { testEnvironment: 'jsdom', moduleNameMapper: { brand: '<rootDir>/mapped.js' } };`, "mapped.js": `module.exports = 'mapped';`}))
	})

	It("exposes a window's members together with Node's globals under Vitest", func() {
		expectTestsPass(withDOMPackages(createDialectProject("vitest", "5", `// @vitest-environment jsdom
			test('globals', () => {
				expect([window === globalThis, document.defaultView === window, document.host]).toEqual([true, true, 'localhost:3000']);
				expect([Event.brand, typeof setImmediate, typeof URL, typeof setTimeout(() => {})]).toEqual(['node', 'function', 'function', 'object']);
				expect(run('document.html')).toBe('<!DOCTYPE html>');
			});`)))
	})

	It("defines the standard globals on a window that is its context's own global object", func() {
		project := withDOMPackages(createDialectProject("vitest", "5", `// @vitest-environment jsdom
			test('globals', () => expect(seen).toEqual([true, true, false]));`))
		project["node_modules/jsdom/index.js"] = `const vm = require("vm");
			exports.JSDOM = class {
				window = vm.createContext(vm.constants.DONT_CONTEXTIFY);
				constructor() {
					const { window } = this, seen = [window.Array === Array, window.globalThis === window, "process" in window];
					Object.assign(window, { seen, EventTarget: class {}, addEventListener() {} });
				}
			};`
		expectTestsPass(project)
	})

	DescribeTable("gives each realm its own copy of the entity table", func(manifest, table string, runs int) {
		project := withDOMPackages(createDialectProject("jest", "29", `/** @jest-environment jsdom */
			test.each([1, 2, 3])('table %i', () => {
				const table = Event.brand.htmlDecodeTree;
				expect([table instanceof Uint16Array, ...table]).toEqual([true, 1, 300]);
				table[0] = 2;
				if (process.env.UNPACKED) console.log('unpacked');
			});`))
		project["node_modules/brand/node.js"] = `module.exports = require("entities");`
		project["node_modules/entities/package.json"] = manifest
		project["node_modules/entities/index.js"] = `export * from "./generated/decode-data-html.js";`
		project["node_modules/entities/generated/decode-data-html.js"] = `process.env.UNPACKED = 1; ` + table
		report := project.runSuite("--isolate=test")
		report.expectAllPassed(3)
		Expect(strings.Count(report.Stderr, "  unpacked")).To(Equal(runs), report.Stderr)
	},
		Entry("which only one realm decodes", `{"type": "module"}`, `export const htmlDecodeTree = Uint16Array.of(1, 300);`, 1),
		Entry("also from CommonJS", `{}`, `exports.htmlDecodeTree = Uint16Array.of(1, 300);`, 1),
		Entry("by evaluating a file that has other exports", `{}`, `exports.htmlDecodeTree = Uint16Array.of(1, 300); exports.decode = () => {};`, 3),
	)

	It("loads the DOM's large tables lazily", func() {
		project := withDOMPackages(createDialectProject("jest", "29", `/** @jest-environment jsdom */
			test('tables', () => {
				const { psl, rows } = Event.brand;
				expect(process.env.LOADED).toBe(undefined);
				expect([psl.get('a'), process.env.LOADED]).toEqual(['a!', 'psl']);
				expect([rows.length, rows[1], rows[1] === rows[1], rows[2]]).toEqual([2, [[3, 4], 'é'], true, undefined]);
			});`))
		project["node_modules/brand/node.js"] = `module.exports = { psl: require("psl"), rows: require("tr46/lib/mappingTable.json") };`
		project["node_modules/psl/index.js"] = `process.env.LOADED = "psl"; exports.get = (name) => name + "!";`
		project["node_modules/tr46/lib/mappingTable.json"] = `[[1, 2], [[3, 4], "é"]]`
		expectTestsPass(project)
	})

	It("sets up happy-dom with its options", func() {
		expectTestsPass(withDOMPackages(createDialectProject("vitest", "5", `test('globals', () => expect([location, alert()]).toEqual(['given', 'given']));`),
			tree{"vitest.config.js": `export default { test: { environment: 'happy-dom', environmentOptions: { happyDOM: { url: 'given' } } } };`}))
	})

	DescribeTable("fails on an error in an event listener, unless the test listens for errors", func(runner, version string) {
		const docblock = "/** @jest-environment jsdom */\n"
		result := runCloche(withDOMPackages(createDialectProject(runner, version, docblock+`test('it', () => { window.fail(new Error('from a listener')); });`)).writeTempDir(), "test")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stdout + result.Stderr).To(ContainSubstring("from a listener"))
		expectTestsPass(withDOMPackages(createDialectProject(runner, version, docblock+`test('it', () => { addEventListener('error', () => {}); window.fail(new Error()); });`)))
	}, Entry("in Jest", "jest", "30"), Entry("in Vitest", "vitest", "5"))

	It("runs a Jest environment that extends jest-environment-jsdom, with Node's globals in its scope", func() {
		result := runCloche(withDOMPackages(createDialectProject("jest", "30", `test('it', () => expect([typeof TextEncoder, ready, document.host]).toEqual(['function', true, 'localhost']));`), tree{
			"jest.config.js": `module.exports = { testEnvironment: './environment.js' };`,
			"environment.js": `module.exports = class extends require('jest-environment-jsdom').default {
				async setup() { await super.setup(); Object.assign(this.global, { TextEncoder, ready: true }); }
				async teardown() { console.log('torn down'); }
			};`,
		}).writeTempDir(), "test")
		Expect(result.ExitCode).To(BeZero(), result.Stdout+result.Stderr)
		Expect(result.Stdout + result.Stderr).To(ContainSubstring("torn down"))
	})

	It("runs a custom Vitest environment", func() {
		expectTestsPass(withDOMPackages(createDialectProject("vitest", "5", `test('it', () => expect([ready, document.host]).toEqual([true, 'localhost:3000']));`), tree{
			"vitest.config.js": `export default { test: { environment: './environment.mjs' } };`,
			"environment.mjs": `import { builtinEnvironments } from 'vitest/environments';
				export default { name: 'own', setup(global, options) { global.ready = true; return builtinEnvironments.jsdom.setup(global, options); } };`,
		}))
	})

	DescribeTable("sets import.meta.env.SSR as Vitest does", func(environment string, expected bool) {
		source := fmt.Sprintf(`test('it', () => expect(import.meta.env.SSR).toBe(%v));`, expected)
		expectTestsPass(withDOMPackages(createDialectProject("vitest", "5", source), tree{
			"vitest.config.js": fmt.Sprintf(`export default { test: { environment: %q } };`, environment),
			"client.mjs":       `export default { viteEnvironment: 'client', setup() {} };`,
			"server.mjs":       `export default { transformMode: 'ssr', setup() {} };`,
		}))
	}, Entry(nil, "node", true), Entry(nil, "jsdom", false), Entry(nil, "./client.mjs", false), Entry(nil, "./server.mjs", true))

	It("reports the name of a missing package", func() {
		result := runCloche(createDialectProject("vitest", "5", "// @vitest-environment jsdom\ntest('it', () => {});").writeTempDir(), "test")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stdout + result.Stderr).To(ContainSubstring(`needs "jsdom"`))
	})
})
