package specs

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing/fstest"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/clearcache/matchers"
	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("clearcache", func() {
	var realm *sandbox.Realm
	var files fstest.MapFS
	ctx := context.Background()

	importModule := func(specifier string) {
		GinkgoHelper()
		Expect(realm.Import(ctx, specifier)).Error().NotTo(HaveOccurred())
	}
	createRealm := func(project tree, entries ...string) {
		GinkgoHelper()
		var err error
		files = project.toFS()
		realm, err = sandbox.New(sandbox.Options{FS: files, Extensions: []sandbox.Extension{clearcache.Extension}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(realm.Close)
		for _, entry := range entries {
			importModule(entry)
		}
	}
	getDefaultExport := func(specifier string) any {
		GinkgoHelper()
		module, err := realm.Import(ctx, specifier)
		Expect(err).NotTo(HaveOccurred())
		value, err := module.Get("default")
		Expect(err).NotTo(HaveOccurred())
		return value.Export()
	}
	getClearedNames := func(report *clearcache.Report, err error) (names []string) {
		GinkgoHelper()
		Expect(err).NotTo(HaveOccurred())
		for _, url := range report.Cleared {
			names = append(names, strings.TrimPrefix(url, "file:///"))
		}
		return names
	}

	Describe("selecting modules", func() {
		BeforeEach(func() {
			createRealm(tree{
				"main.mjs": `import './a.mjs'; import './other.mjs';`, "other.mjs": `import './shared.mjs';`,
				"a.mjs":       `import './lib/own.mjs'; import './shared.mjs'; import 'node:path';`,
				"lib/own.mjs": `import './ring.mjs';`, "lib/ring.mjs": `import './own.mjs';`, "shared.mjs": ``,
			}, "./main.mjs")
		})

		It("clears only the specified module", func() {
			Expect(getClearedNames(clearcache.Clear(realm, "./a.mjs"))).To(ConsistOf("a.mjs"))
			Expect(getClearedNames(clearcache.Clear(realm, "./a.mjs"))).To(BeEmpty())
		})

		It("clears importers", func() {
			Expect(getClearedNames(clearcache.Clear(realm, "./lib/ring.mjs", clearcache.WithImporters))).To(ConsistOf("lib/ring.mjs", "lib/own.mjs", "a.mjs", "main.mjs"))
		})

		It("clears the dependencies that nothing else uses, cycles included", func() {
			Expect(getClearedNames(clearcache.Clear(realm, "./a.mjs", clearcache.WithDependencies))).To(ConsistOf("a.mjs", "lib/own.mjs", "lib/ring.mjs"))
		})

		It("clears the modules that match a pattern", func() {
			Expect(getClearedNames(clearcache.ClearMatching(realm, "./lib/**/*.mjs"))).To(ConsistOf("lib/own.mjs", "lib/ring.mjs"))
			Expect(clearcache.ClearMatching(realm, "[")).Error().To(MatchError(ContainSubstring("pattern")))
		})

		It("clears every query of a file, and a file that has been deleted", func() {
			importModule("./shared.mjs?v=2")
			delete(files, "shared.mjs")
			Expect(getClearedNames(clearcache.Clear(realm, "./shared.mjs"))).To(ConsistOf("shared.mjs", "shared.mjs?v=2"))
		})

		It("returns an error for an unresolvable specifier, and does not clear built-ins", func() {
			Expect(clearcache.Clear(realm, "./absent.mjs")).Error().To(MatchError(ContainSubstring("Cannot find module")))
			Expect(getClearedNames(clearcache.Clear(realm, "node:path"))).To(BeEmpty())
		})
	})

	It("discards the cached resolution of a cleared module", func() {
		createRealm(tree{"node_modules/p/package.json": `{"main":"a.js"}`, "node_modules/p/a.js": `module.exports = 'a'`, "node_modules/p/b.js": `module.exports = 'b'`})
		Expect(getDefaultExport("p")).To(Equal("a"))
		files["node_modules/p/package.json"].Data = []byte(`{"main":"b.js"}`)
		Expect(getClearedNames(clearcache.Clear(realm, "p"))).To(HaveLen(1))
		Expect(getDefaultExport("p")).To(Equal("b"))
	})

	DescribeTable("lets a failed graph load after the failing module is cleared", func(failingSource, message string) {
		createRealm(tree{"main.mjs": `export { default } from './leaf.mjs';`, "leaf.mjs": failingSource})
		Expect(realm.Import(ctx, "./main.mjs")).Error().To(MatchError(ContainSubstring(message)))
		files["leaf.mjs"].Data = []byte(`export default 'fixed';`)
		Expect(clearcache.Clear(realm, "./leaf.mjs")).Error().NotTo(HaveOccurred())
		Expect(getDefaultExport("./main.mjs")).To(Equal("fixed"))
	},
		Entry("an exception", `export default 1; throw new Error('broken');`, "Error: broken"),
		Entry("a missing export", `export const other = 1;`, "does not provide an export named 'default'"),
		Entry("a syntax error", `export default ;`, "SyntaxError: Unexpected token"),
	)

	DescribeTable("releases", func(name, source string) {
		createRealm(tree{name: source, "kept.cjs": `exports.call = (f) => f();`, "boom.mjs": `throw new Error('boom');`}, "./"+name)
		Expect(clearcache.Clear(realm, "./"+name)).To(matchers.BeReleased())
	},
		Entry("a module that used try, for-of, callbacks and generators", "m.mjs",
			`let n = 0; function* g() { yield n++; } try { for (const x of g()) [x].map(() => { try { throw n; } catch {} }); } finally { n++; }`),
		Entry("one that recursed through nested try blocks", "m.mjs",
			`let depth = 500; function recurse() { try { try { try { if (depth--) recurse(); } finally {} } finally {} } finally {} } recurse();`),
		Entry("one with a top-level await and a finished timer", "m.mjs", `let n = await new Promise((done) => setTimeout(() => done(1))); export default () => n;`),
		Entry("one with tagged templates", "m.mjs", "export default String.raw`a${1}`;"),
		Entry("one that caught a failed import", "m.mjs", `await import('./boom.mjs').catch(() => {});`),
		Entry("a CommonJS module whose child stays loaded", "m.cjs", `exports.n = require('./kept.cjs').call(() => exports);`),
		Entry("one that re-exports another module", "m.cjs", `module.exports = require('./kept.cjs');`),
	)

	DescribeTable("reports the holder", func(source string, kind clearcache.HolderKind, detail string) {
		createRealm(tree{"m.mjs": source}, "./m.mjs")
		report, err := clearcache.Clear(realm, "./m.mjs")
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Holders()).To(ConsistOf(clearcache.Holder{URL: "file:///m.mjs", Kind: kind, Detail: detail}))
		Expect(InterceptGomegaFailure(func() { Expect(report).To(matchers.BeReleased()) })).To(MatchError(ContainSubstring("m.mjs is held by a " + string(kind))))
	},
		Entry("a timer", `setInterval(() => {}, 1e6);`, clearcache.Timer, "Timeout"),
		Entry("a listener", `process.once('ping', () => {});`, clearcache.Listener, "'ping' on process"),
		Entry("an event target's listener", `(globalThis.bus = new EventTarget()).addEventListener('ping', () => {});`, clearcache.Listener, "'ping' on EventTarget"),
		Entry("a function in a global variable", `globalThis.kept = () => 1;`, clearcache.Reference, ""),
		Entry("a namespace in a global variable", `import * as self from './m.mjs'; globalThis.kept = self;`, clearcache.Reference, ""),
	)

	DescribeTable("reports an importer as the holder, and releases the module with it", func(main, source, leaf string) {
		createRealm(tree{main: source, leaf: `globalThis.ran = true;`}, "./"+main)
		report, err := clearcache.Clear(realm, "./"+leaf)
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Released(ctx)).To(MatchError(ContainSubstring("held by its importer file:///" + main)))
		Expect(clearcache.Clear(realm, "./"+main)).To(matchers.BeReleased())
		Expect(report.Released(ctx)).To(Succeed())
	},
		Entry("by import", "main.mjs", `import './leaf.mjs';`, "leaf.mjs"),
		Entry("by require", "main.cjs", `exports.leaf = require('./leaf.cjs');`, "leaf.cjs"),
	)

	It("reports a socket as the holder", func() {
		var err error
		realm, err = sandbox.New(sandbox.Options{
			FS: tree{"m.mjs": `import { createServer } from 'node:net'; createServer(() => {}).listen(0, '127.0.0.1');`}.toFS(), Grants: sandbox.Grants{Hosts: []string{"127.0.0.1"}},
		})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(realm.Close)
		importModule("./m.mjs")
		report, err := clearcache.Clear(realm, "./m.mjs")
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Holders()).To(ConsistOf(HaveField("Kind", clearcache.Socket)))
	})

	It("waits for a pending timer to fire", func() {
		createRealm(tree{"m.mjs": `setTimeout(() => {}, 30);`}, "./m.mjs")
		report, err := clearcache.Clear(realm, "./m.mjs")
		Expect(err).NotTo(HaveOccurred())
		timeoutContext, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		Expect(report.Released(timeoutContext)).To(Succeed())
	})

	It("frees the code of modules that are never loaded again", func() {
		createRealm(tree{})
		importAndClear := func(from, to int) {
			for i := from; i < to; i++ {
				url := fmt.Sprintf("data:text/javascript,String.raw`%d%s`", i, strings.Repeat("x", 10_000))
				importModule(url)
				Expect(getClearedNames(clearcache.Clear(realm, url))).To(HaveLen(1))
			}
			runtime.GC()
			Expect(clearcache.ClearMatching(realm, "*")).Error().NotTo(HaveOccurred())
		}
		importAndClear(0, 10)
		before := measureLiveHeap()
		importAndClear(10, 110)
		Expect(measureLiveHeap() - before).To(BeNumerically("<", 100*1000))
	})

	It("reloads a graph of 100 modules 10,000 times, and retains under 100 bytes per reload and no goroutine", longLeakSpec, func() {
		const modules, reloads = 100, 10_000
		project := tree{}
		for i := range modules {
			source := fmt.Sprintf("const own = [%d]; export default () => own[0];", i)
			if 2*i+2 < modules {
				source = fmt.Sprintf("import a from './m%d.mjs'; import b from './m%d.mjs'; export default () => a() + b();", 2*i+1, 2*i+2)
			} else if 2*i+1 < modules {
				source = fmt.Sprintf("export { default } from './m%d.mjs';", 2*i+1)
			}
			project[fmt.Sprintf("m%d.mjs", i)] = source
		}
		createRealm(project)
		reloadGraph := func(count int) {
			for version := range count {
				files["m99.mjs"].Data = fmt.Appendf(nil, "export default () => %d;", version)
				importModule("./m0.mjs")
				report, err := clearcache.Clear(realm, "./m0.mjs", clearcache.WithDependencies)
				Expect(err).NotTo(HaveOccurred())
				Expect(report.Cleared).To(HaveLen(modules))
			}
		}
		reloadGraph(10)
		goroutines := gleak.Goroutines()
		before := measureLiveHeap()
		reloadGraph(reloads)
		retainedBytes := float64(measureLiveHeap()-before) / reloads
		AddReportEntry("bytes kept a reload", retainedBytes)
		Expect(retainedBytes).To(BeNumerically("<", 100))
		Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(goroutines))
	})

	Describe("from JavaScript", func() {
		It("follows Node's proposal for module.clearCache", func() {
			Expect(tree{
				"leaf.mjs": `export default globalThis.runs = (globalThis.runs ?? 0) + 1;`, "leaf.cjs": `module.exports = ++globalThis.runs;`,
				"main.mjs": `import { clearCache, createRequire } from 'node:module';
					const require = createRequire(import.meta.url), parentURL = import.meta.url;
					console.log((await import('./leaf.mjs')).default, require('./leaf.cjs'));
					console.log(clearCache('./leaf.mjs', { parentURL, resolver: 'import' }), clearCache('./leaf.cjs', { parentURL: new URL(parentURL), resolver: 'require' }));
					console.log((await import('./leaf.mjs')).default, require('./leaf.cjs'));
					clearCache('./absent.mjs', { parentURL, resolver: 'import' });
					for (const options of [undefined, { parentURL }, { resolver: 'import' }]) try { clearCache('./leaf.mjs', options); } catch (error) { console.log(error.code); }`,
			}.runAndGetOutput("main.mjs")).To(Equal([]string{"1 2", "undefined undefined", "3 4", "ERR_INVALID_ARG_TYPE", "ERR_INVALID_ARG_VALUE", "ERR_INVALID_ARG_TYPE"}))
		})

		It("resolves an import that is in progress to the old instance", func() {
			Expect(tree{
				"slow.mjs": `export const run = globalThis.runs = (globalThis.runs ?? 0) + 1; globalThis.started(); await globalThis.blocker;`,
				"main.mjs": `import { clear } from 'cloche:clearcache';
					const blocker = Promise.withResolvers(), started = Promise.withResolvers();
					Object.assign(globalThis, { blocker: blocker.promise, started: started.resolve });
					const first = import('./slow.mjs');
					await started.promise;
					clear('./slow.mjs');
					const second = import('./slow.mjs');
					blocker.resolve();
					console.log((await first).run, (await second).run, await second === await import('./slow.mjs'));`,
			}.runAndGetOutput("main.mjs")).To(Equal([]string{"1 2 true"}))
		})

		It("reports release and holders", func() {
			Expect(tree{
				"a.mjs": `import './b.mjs';`, "b.mjs": ``, "interval.mjs": `setInterval(() => {}, 1e6).unref();`,
				"main.mjs": `import { clear, clearMatching } from 'cloche:clearcache';
					await import('./a.mjs').then(() => {});
					await import('./interval.mjs').then(() => {});
					const report = clear('./a.mjs', { dependencies: true });
					console.log(report.cleared.length, await report.released());
					await clearMatching(/interval/).released().catch((error) => console.log(error.code, error.holders[0].kind));`,
			}.runAndGetOutput("main.mjs")).To(Equal([]string{"2 undefined", "ERR_MODULE_STILL_HELD timer"}))
		})
	})
})
