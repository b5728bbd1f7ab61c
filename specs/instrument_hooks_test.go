package specs

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing/fstest"

	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
)

// instrumentedPackages are a package of each format, with the same exports.
var instrumentedPackages = tree{
	"node_modules/esm/package.json": `{"version": "2.1.0", "type": "module", "exports": {".": "./index.js", "./extra": "./lib/extra.js"}}`,
	"node_modules/esm/index.js": `export let count = 0
		export function add(a, b) { count++; return a + b }
		export class Client { query(text) { return "rows of " + text } }`,
	"node_modules/esm/lib/extra.js": `export const extra = () => "extra"`,
	"node_modules/cjs/package.json": `{"version": "1.4.0"}`,
	"node_modules/cjs/index.js": `exports.count = 0
		exports.add = function add(a, b) { exports.count++; return a + b }
		exports.Client = class Client { query(text) { return "rows of " + text } }`,
	"node_modules/cjs/lib/extra.js": `exports.extra = () => "extra"`,
}

func withInstrumentedPackages(files tree) tree {
	all := maps.Clone(instrumentedPackages)
	maps.Copy(all, files)
	return all
}

// runInstrumented runs an ES module that has hook, require and the packages, and returns the lines that it printed.
func runInstrumented(source string, files ...tree) []string {
	GinkgoHelper()
	all := withInstrumentedPackages(tree{"main.mjs": `import { hook } from "cloche:instrument"; import { createRequire } from "module"
		const require = createRequire(import.meta.url);` + source})
	for _, more := range files {
		maps.Copy(all, more)
	}
	var stdout strings.Builder
	realm := all.newRealm(sandbox.Options{Stdout: &stdout, Extensions: []sandbox.Extension{instrument.Extension}})
	instrument.For(realm).OnError = func(err error) { fmt.Fprintln(&stdout, "reported:", err) }
	_, err := realm.Import(context.Background(), "./main.mjs")
	Expect(err).NotTo(HaveOccurred())
	Expect(realm.Wait(context.Background())).To(Succeed())
	return strings.Split(strings.TrimSuffix(stdout.String(), "\n"), "\n")
}

var _ = Describe("instrumentation hooks", func() {
	DescribeTable("match", func(ctx SpecContext, match instrument.Match, expected ...string) {
		realm := withInstrumentedPackages(tree{
			"main.mjs": `import "esm"; import "esm/extra"; import "cjs"; import "cjs/lib/extra.js"; import "@scope/old"
				import "beta"; import "bare"; import "./own.mjs"; import "./packages/ws/dist/main.js"; import "node:path"`,
			"own.mjs":                                               ``,
			"node_modules/@scope/old/index.js":                      `require("cjs")`,
			"node_modules/@scope/old/package.json":                  `{"version": "0.1.0"}`,
			"node_modules/@scope/old/node_modules/cjs/index.js":     ``,
			"node_modules/@scope/old/node_modules/cjs/package.json": `{"version": "0.9.0"}`,
			"node_modules/beta/index.js":                            ``,
			"node_modules/beta/package.json":                        `{"version": "3.1.0-beta.1"}`,
			"node_modules/bare/index.js":                            ``,
			"packages/ws/package.json":                              `{"name": "ws", "version": "1.0.0", "main": "dist/main.js"}`,
			"packages/ws/dist/package.json":                         `{"type": "commonjs"}`,
			"packages/ws/dist/main.js":                              ``,
		}).newRealm(sandbox.Options{})
		var seen []string
		_, err := instrument.For(realm).Hook(ctx, match, func(module *instrument.Module) error {
			seen = append(seen, strings.Join(strings.Fields(fmt.Sprintln(module.Name, module.Version, module.File, module.Format)), " "))
			return nil
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(realm.Import(ctx, "./main.mjs")).NotTo(BeNil())
		Expect(seen).To(ConsistOf(expected))
	},
		Entry("a package's entry", instrument.Match{Package: "esm"}, "esm 2.1.0 index.js module"),
		Entry("a subpath", instrument.Match{Package: "esm/extra"}, "esm 2.1.0 lib/extra.js module"),
		Entry("every copy", instrument.Match{Package: "cjs"}, "cjs 1.4.0 index.js commonjs", "cjs 0.9.0 index.js commonjs"),
		Entry("the copies in a range", instrument.Match{Package: "cjs", Versions: "^1.2 || >=5 <6"}, "cjs 1.4.0 index.js commonjs"),
		Entry("a scoped package", instrument.Match{Package: "@scope/old"}, "@scope/old 0.1.0 index.js commonjs"),
		Entry("a file", instrument.Match{Package: "cjs", File: "./lib/extra.js"}, "cjs 1.4.0 lib/extra.js commonjs"),
		Entry("a glob", instrument.Match{Package: "esm", File: "**/*.js"}, "esm 2.1.0 index.js module", "esm 2.1.0 lib/extra.js module"),
		Entry("no prerelease by default", instrument.Match{Package: "beta", Versions: "^3"}),
		Entry("a prerelease", instrument.Match{Package: "beta", Versions: "^3", Prerelease: true}, "beta 3.1.0-beta.1 index.js commonjs"),
		Entry("no unknown version in a range", instrument.Match{Package: "bare", Versions: ">=0"}),
		Entry("an unknown version in *", instrument.Match{Package: "bare", Versions: "*"}, "bare index.js commonjs"),
		Entry("a workspace", instrument.Match{Package: "ws"}, "ws 1.0.0 dist/main.js commonjs"),
		Entry("a file of the application", instrument.Match{File: "own.mjs"}, "module"),
		Entry("a built-in", instrument.Match{Builtin: "node:path"}, "path builtin"),
	)

	DescribeTable("reject an invalid match", func(ctx SpecContext, match instrument.Match, message string) {
		_, err := instrument.For(tree{}.newRealm(sandbox.Options{})).Hook(ctx, match, func(*instrument.Module) error { return nil })
		Expect(err).To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, instrument.Match{}, "needs a package, a file or a built-in"),
		Entry(nil, instrument.Match{Package: "a", Versions: "newest"}, `"newest" is not a valid range`),
		Entry(nil, instrument.Match{Package: "./a.js"}, "is not the name of a package"),
		Entry(nil, instrument.Match{Package: "a", File: "[x"}, "not a valid file pattern"),
		Entry(nil, instrument.Match{Builtin: "htp"}, `no built-in module "htp"`),
		Entry(nil, instrument.Match{Builtin: "http", Versions: "1"}, "takes no package"),
		Entry(nil, instrument.Match{File: "absent.js"}, "Cannot find module"),
	)

	It("reject a misspelled key from JavaScript", func() {
		Expect(runInstrumented(`try { hook({ package: "esm", version: "^9" }, () => {}) } catch (error) { console.log(error.message) }`)).
			To(ConsistOf(ContainSubstring(`unknown key "version"`)))
	})

	for _, name := range []string{"esm", "cjs"} {
		Context("on "+name, func() {
			runSource := func(source string, files ...tree) []string {
				GinkgoHelper()
				return runInstrumented(strings.ReplaceAll(source, "NAME", name), files...)
			}

			It("patch before any importer runs, by import or by require", func() {
				Expect(runSource(`hook({ package: "NAME" }, (m) => m.replace("add", (add) => (a, b) => "patched " + add(a, b)))
					require("./early.cjs"); await import("./early.mjs")`, tree{
					"early.cjs": `console.log(require("` + name + `").add(1, 1))`,
					"early.mjs": `import { add } from "` + name + `"; console.log(add(1, 2))`,
				})).To(Equal([]string{"patched 2", "patched 3"}))
			})

			It("patch a loaded module immediately, and restore it for its importers", func() {
				Expect(runSource(`import { add, Client } from "NAME"; import * as all from "NAME"
					const original = add, query = Client.prototype.query
					const printState = () => console.log(add(1, 2), all.add(1, 2), require("NAME").add(1, 2), new Client().query("x"))
					const added = hook({ package: "NAME" }, (m) => {
						m.exports.add = () => "no"
						m.replace("Client.prototype.query", () => () => "none")
						return () => console.log("undone")
					})
					printState(); added.remove(); added.remove(); printState()
					console.log(add === original, Client.prototype.query === query)`)).
					To(Equal([]string{"no no no none", "undone", "3 3 3 rows of x", "true true"}))
			})

			It("restore a module that was first imported while patched", func() {
				Expect(runSource(`const added = hook({ package: "NAME" }, (m) => { m.exports.add = () => "no" })
					const all = await import("NAME")
					console.log(all.add(1, 2)); added.remove(); console.log(all.add(1, 2))`)).To(Equal([]string{"no", "3"}))
			})

			It("undo a patch that throws, report it, and apply the next", func() {
				Expect(runSource(`hook({ package: "NAME" }, (m) => { m.exports.add = () => "half"; m.wrap("absent", {}) })
					hook({ package: "NAME" }, (m) => m.replace("add", (add) => (a, b) => -add(a, b)))
					console.log((await import("NAME")).add(1, 2))`)).
					To(HaveExactElements(MatchRegexp(`^reported: the patch of .*index.js failed and was undone: .*no export named "absent"`), "-3"))
			})

			It("can be stacked, and removed in any order", func() {
				kinds := map[string]string{
					"wrap":    `(tag) => hook({ package: "NAME" }, (m) => m.wrap("add", { start: () => seen.push(tag) })).remove`,
					"replace": `(tag) => hook({ package: "NAME" }, (m) => m.replace("add", tagged(tag))).remove`,
					"import":  `(tag) => unhook(new ImportHook(["NAME"], (exports) => { exports.add = tagged(tag)(exports.add) }))`,
					"require": `(tag) => unhook(new RequireHook(["NAME"], (exports) => { exports.add = tagged(tag)(exports.add); return exports }))`,
				}
				rapid.Check(GinkgoT(), func(t *rapid.T) {
					script := ""
					active := []int{}
					expected := []string{}
					for step := range rapid.IntRange(1, 10).Draw(t, "steps") {
						if len(active) > 0 && rapid.Bool().Draw(t, "removes") {
							at := rapid.IntRange(0, len(active)-1).Draw(t, "at")
							script += fmt.Sprintf("remove%d();", active[at])
							active = slices.Delete(active, at, at+1)
						} else {
							kind := rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(t, "kind")
							script += fmt.Sprintf("const remove%d = (%s)(%[1]d);", step, kinds[kind])
							active = slices.Insert(active, 0, step)
						}
						script += "printState();\n"
						expected = append(expected, fmt.Sprint("3 ", active))
					}
					for _, step := range active {
						script += fmt.Sprintf("remove%d();", step)
					}
					output := runSource(`import { add } from "NAME"; import ImportHook from "import-in-the-middle"; import RequireHook from "require-in-the-middle"
						const original = add, seen = [], unhook = (added) => () => added.unhook()
						const tagged = (tag) => (below) => (a, b) => { seen.push(tag); return below(a, b) }
						const printState = () => console.log(add(1, 2) + " [" + seen.splice(0).join(" ") + "]");` + script + `console.log(add === original)`)
					expected = append(expected, "true")
					if !slices.Equal(output, expected) {
						t.Fatalf("%s\nprinted %q, not %q", script, output, expected)
					}
				})
			})
		})
	}

	It("keep the other exports live, and follow an export that is reassigned", func() {
		Expect(runInstrumented(`import { step, steps, swap } from "./live.mjs"
			hook({ file: "live.mjs" }, (m) => m.wrap("step", { end: (call) => console.log("saw", call.result) }))
			step(); swap(); step(); console.log(steps)`, tree{
			"live.mjs": `export let steps = 0, step = () => ++steps; export const swap = () => { step = () => steps += 10 }`,
		})).To(Equal([]string{"saw 1", "saw 11", "11"}))
	})

	It("wait for a top-level await, and patch an export that a cycle has not initialized yet", func() {
		Expect(runInstrumented(`hook({ file: "slow.mjs" }, (m) => m.wrap("f", { start: () => console.log("f") }))
			hook({ file: "b.mjs" }, (m) => m.wrap("g", { start: () => console.log("g") }))
			await import("./a.mjs").then((a) => a.g())`, tree{
			"slow.mjs": `await new Promise((resolve) => setTimeout(resolve)); export const f = () => {}`,
			"a.mjs":    `import { f } from "./slow.mjs"; import "./b.mjs"; f(); export const g = () => {}`,
			"b.mjs":    `export { g } from "./a.mjs"`,
		})).To(Equal([]string{"f", "g"}))
	})

	It("wrap a module.exports that is a function, and a bundler's non-configurable getters", func() {
		Expect(runInstrumented(`import whole from "./whole.cjs"; import { f } from "./bundle.cjs"
			const start = (call) => console.log(call.path)
			const hooks = [hook({ file: "whole.cjs" }, (m) => m.wrap("default", { start })), hook({ file: "bundle.cjs" }, (m) => m.wrap("f", { start }))]
			const use = () => console.log(whole(), require("./whole.cjs")(), f(), require("./bundle.cjs").f(), require("./bundle.cjs").calls)
			use(); hooks.forEach((each) => each.remove()); use()`, tree{
			"whole.cjs": `module.exports = () => "w"`,
			"bundle.cjs": `const f = () => { exports.calls++; return "f" }; exports.calls = 0
				Object.defineProperty(exports, "f", { enumerable: true, get: function () { return f } })`,
		})).To(Equal([]string{"default", "default", "f", "f", "w w f f 2", "w w f f 4"}))
	})

	It("apply to importers of a re-export", func() {
		Expect(runInstrumented(`import { f as barrel } from "./barrel.cjs"; import { f as inner } from "./inner.cjs"; import { stat } from "fs/promises"
			const originals = [barrel, inner, stat], printState = () => console.log([barrel, inner, stat].map((f, i) => f === originals[i]).join())
			require("./outer.cjs")
			const hooks = [hook({ file: "outer.cjs" }, (m) => m.wrap("f", {})), hook({ builtin: "fs" }, (m) => m.wrap("promises.stat", {}))]
			printState(); hooks.forEach((each) => each.remove()); printState()`, tree{
			"inner.cjs": `exports.f = () => {}`,
			"outer.cjs": `module.exports = require("./inner.cjs")`,
			"barrel.cjs": `const outer = require("./outer.cjs")
				Object.defineProperty(exports, "f", { enumerable: true, get: function () { return outer.f } })`,
		})).To(Equal([]string{"false,false,false", "true,true,true"}))
	})

	It("restore an inherited method, and preserve a later patch by other code", func() {
		Expect(runInstrumented(`import { Readable } from "stream"; import path from "path"
			hook({ builtin: "stream" }, (m) => { m.wrap("Readable.prototype.emit", {}); console.log(Object.keys(Readable.prototype).includes("emit")) }).remove()
			console.log(Object.hasOwn(Readable.prototype, "emit"))
			const added = hook({ builtin: "path" }, (m) => m.wrap("basename", { start: () => console.log("seen") }))
			const { basename } = path; path.basename = (file) => "theirs " + basename(file)
			added.remove(); console.log(path.basename("a/b"))`)).To(Equal([]string{"false", "false", "theirs b"}))
	})

	It("patch a reloaded module, without patching twice a function that its versions share", func(ctx SpecContext) {
		realm := tree{"index.mjs": `export { f } from "./f.mjs"`, "f.mjs": `export const f = () => {}`}.newRealm(sandbox.Options{})
		calls := 0
		hook, err := instrument.For(realm).Hook(ctx, instrument.Match{File: "index.mjs"}, func(module *instrument.Module) error {
			return module.Wrap("f", instrument.Callbacks{Start: func(*instrument.Call) { calls++ }})
		})
		Expect(err).NotTo(HaveOccurred())
		var index *sandbox.Module
		for version := range 3 {
			index, err = realm.Import(ctx, "./index.mjs")
			Expect(err).NotTo(HaveOccurred())
			Expect(clearcache.Clear(realm, "./index.mjs")).Error().NotTo(HaveOccurred())
			Expect(index.Call(ctx, "f")).NotTo(BeNil())
			Expect(calls).To(Equal(version + 1))
		}
		Expect(hook.Remove(ctx)).To(Succeed())
		Expect(index.Call(ctx, "f")).NotTo(BeNil())
		Expect(calls).To(Equal(3))
	})

	It("see the new version of a package that was upgraded and cleared", func(ctx SpecContext) {
		files := fstest.MapFS{"node_modules/p/index.js": {}}
		realm, err := sandbox.New(sandbox.Options{FS: files})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(realm.Close)
		var versions []string
		Expect(instrument.For(realm).Hook(ctx, instrument.Match{Package: "p"}, func(module *instrument.Module) error {
			versions = append(versions, module.Version)
			return nil
		})).Error().NotTo(HaveOccurred())
		for _, version := range []string{"1.0.0", "2.0.0"} {
			files["node_modules/p/package.json"] = &fstest.MapFile{Data: []byte(`{"version": "` + version + `"}`)}
			Expect(realm.Import(ctx, "p")).Error().NotTo(HaveOccurred())
			Expect(clearcache.Clear(realm, "p")).Error().NotTo(HaveOccurred())
		}
		Expect(versions).To(Equal([]string{"1.0.0", "2.0.0"}))
	})

	It("report a Go patch that fails and a Go callback that panics, and continue", func(ctx SpecContext) {
		realm := instrumentedPackages.newRealm(sandbox.Options{})
		var reported []error
		instrumenter := instrument.For(realm)
		patchError := errors.New("failed")
		instrumenter.OnError = func(err error) { reported = append(reported, err) }
		Expect(instrumenter.Hook(ctx, instrument.Match{Package: "esm"}, func(*instrument.Module) error { return patchError })).NotTo(BeNil())
		Expect(instrumenter.Hook(ctx, instrument.Match{Package: "esm"}, func(module *instrument.Module) error {
			return module.Wrap("add", instrument.Callbacks{Start: func(*instrument.Call) { panic("oops") }})
		})).NotTo(BeNil())
		module, err := realm.Import(ctx, "esm")
		Expect(err).NotTo(HaveOccurred())
		Expect(module.Call(ctx, "add", 1, 2)).To(WithTransform(goja.Value.String, Equal("3")))
		Expect(reported).To(HaveExactElements(MatchError(patchError), MatchError(ContainSubstring("oops"))))
	})

	It("warn once about a callback that throws repeatedly", func() {
		result := runCloche(withInstrumentedPackages(tree{"main.mjs": `import { hook } from "cloche:instrument"; import { add } from "esm"
			hook({ package: "esm" }, (m) => m.wrap("add", { end() { throw new Error("broken") } }))
			console.log(add(1, 2), add(3, 4))`}).writeTempDir(), "run", "main.mjs")
		Expect(result.ExitCode).To(BeZero())
		Expect(result.Stdout).To(Equal("3 7\n"))
		Expect(result.Stderr).To(MatchRegexp(`^\(node:\d+\) InstrumentationWarning: The end callback for "add" of .* failed: Error: broken\n    at .*main.mjs:2:\d+\)?\n$`))
	})

	DescribeTable("work inside a test", func(project func(string) tree) {
		files := project(`import { hook } from "cloche:instrument"; import { Hook } from "import-in-the-middle"
			import { add } from "esm"; import { add as sum } from "cjs"; import whole from "whole"
			test("hooks", () => {
				const seen = [], start = (call) => seen.push(call.moduleName)
				const hooks = ["esm", "cjs"].map((name) => hook({ package: name }, (m) => m.wrap("add", { start })))
				hooks.push(hook({ package: "whole" }, (m) => m.wrap("default", { start })))
				add(); sum(); whole(); hooks.forEach((each) => each.remove()); add(); sum(); whole()
				expect(seen).toEqual(["esm", "cjs", "whole"])
			})
			test("import-in-the-middle", () => {
				const added = new Hook(["esm", "cjs"], (exports) => { exports.add = () => "no" })
				expect([add(1, 2), sum(1, 2)]).toEqual(["no", "no"]); added.unhook()
				expect([add(1, 2), sum(1, 2)]).toEqual([3, 3])
			})`)
		files["node_modules/whole/index.js"] = `module.exports = () => {}`
		withInstrumentedPackages(files).runSuite().expectAllPassed(2)
	}, Entry("in Jest", createJestFile), Entry("in Vitest", createVitestFile))

	It("patch a built-in once, however often Jest resets its modules", func() {
		createJestFile(`test("once", () => {
			let calls = 0
			new (require("require-in-the-middle").Hook)(["path"], (path) => {
				const { basename } = path
				path.basename = (file) => { calls++; return basename(file) }
				return path
			})
			require("path"); jest.resetModules(); require("path").basename("a")
			expect(calls).toBe(1)
		})`).runSuite().expectAllPassed(1)
	})

	It("run the instrumented service's tests", func() {
		runSuiteIn("../examples/instrumented-service").expectAllPassed(3)
	})
})
