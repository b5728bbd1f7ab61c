package specs

import (
	"github.com/dop251/goja"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/mocking"
	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

var _ = Describe("mocking from Go", func() {
	var realm *sandbox.Realm
	var mocks *mocking.Mocks
	BeforeEach(func() {
		realm = tree{
			"db.mjs":                         `export let calls = 0; export const query = () => { calls++; return "real" }`,
			"users.mjs":                      `import { query, calls } from "./sub/../db.mjs"; export const list = () => query() + calls; export default query()`,
			"legacy.cjs":                     `const db = require("./db.mjs"); module.exports = db.query()`,
			"host.mjs":                       `import { hostname } from "os"; export default hostname()`,
			"fake.mjs":                       `import { query as real } from "./db.mjs"; export const calls = 0, query = () => "fake " + real()`,
			"dual.mjs":                       `import a from "dual"; import { createRequire } from "module"; export default a.kind + createRequire(import.meta.url)("dual").kind`,
			"node_modules/dual/package.json": `{"exports": {"import": "./a.mjs", "require": "./b.cjs"}}`,
			"node_modules/dual/a.mjs":        `throw 1`,
			"node_modules/dual/b.cjs":        `throw 1`,
		}.newRealm(sandbox.Options{})
		mocks = mocking.For(realm)
	})
	fake := mocking.Exports{"query": func() string { return "fake" }, "calls": 0}

	It("applies to import and require, for any specifier of the module", func(ctx SpecContext) {
		Expect(mocks.Mock("./db.mjs", fake)).To(Succeed())
		Expect(importDefault(ctx, realm, "./users.mjs")).To(Equal("fake"))
		Expect(importDefault(ctx, realm, "./legacy.cjs")).To(Equal("fake"))
	})

	It("replaces a built-in, and both formats of a dual package", func(ctx SpecContext) {
		Expect(mocks.Mock("node:os", mocking.Exports{"hostname": func() string { return "mocked" }})).To(Succeed())
		Expect(mocks.Mock("dual", mocking.Exports{"kind": "m"})).To(Succeed())
		Expect(importDefault(ctx, realm, "./host.mjs")).To(Equal("mocked"))
		Expect(importDefault(ctx, realm, "./dual.mjs")).To(Equal("mm"))
	})

	It("replaces a module with a file, which can import the real module", func(ctx SpecContext) {
		Expect(mocks.Mock("./db.mjs", mocking.File("/fake.mjs"))).To(Succeed())
		Expect(importDefault(ctx, realm, "./users.mjs")).To(Equal("fake real"))
	})

	It("restores the real module for later importers after Unmock", func(ctx SpecContext) {
		Expect(mocks.Mock("./db.mjs", fake)).To(Succeed())
		Expect(mocks.Unmock("./db.mjs")).To(Succeed())
		Expect(importDefault(ctx, realm, "./users.mjs")).To(Equal("real"))
	})

	It("fails an importer of a name that the mock lacks", func(ctx SpecContext) {
		Expect(mocks.Mock("./db.mjs", mocking.Exports{"calls": 0})).To(Succeed())
		Expect(realm.Import(ctx, "./users.mjs")).Error().To(MatchError(ContainSubstring("does not provide an export named 'query'")))
	})

	It("rejects a module that does not exist, unless it is set as virtual", func(ctx SpecContext) {
		Expect(loader.IsNotFound(mocks.Mock("absent", fake))).To(BeTrue())
		target, _ := mocks.Find("absent", "")
		mocks.Set(target, mocking.Exports{"default": "virtual"})
		Expect(importDefault(ctx, realm, "absent")).To(Equal("virtual"))
	})

	It("reports the module whose factory can never settle", func(ctx SpecContext) {
		Expect(mocks.Mock("./db.mjs", mocking.Factory{Await: true, Make: func(mocking.Target) goja.Value {
			promise, _, _ := realm.Runtime().NewPromise()
			return realm.Runtime().ToValue(promise)
		}})).To(Succeed())
		Expect(realm.Import(ctx, "./users.mjs")).Error().To(MatchError(MatchRegexp(`mock.*db\.mjs can never settle`)))
	})

	It("patches loaded importers, keeps other exports live, and undoes the patch", func(ctx SpecContext) {
		users, err := realm.Import(ctx, "./users.mjs")
		Expect(err).NotTo(HaveOccurred())
		undo, err := mocks.Patch("./db.mjs", mocking.Exports{"query": fake["query"]})
		Expect(err).NotTo(HaveOccurred())
		Expect(users.Call(ctx, "list")).To(WithTransform(goja.Value.String, Equal("fake1")))
		undo()
		Expect(users.Call(ctx, "list")).To(WithTransform(goja.Value.String, Equal("real2")))
		Expect(mocks.Patch("./db.mjs", mocking.Exports{"absent": 1})).Error().To(MatchError(ContainSubstring("no export named 'absent'")))
	})
})
