package specs

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

var _ = Describe("the loader's hooks", func() {
	It("in Go apply to import, require and both resolve functions", func(ctx SpecContext) {
		hooks := loader.Hooks{
			Resolve: func(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
				return next(strings.Replace(specifier, "~", ".", 1), context)
			},
			Load: func(url string, context loader.LoadContext, next loader.LoadFunc) (loader.Loaded, error) {
				if !strings.HasSuffix(url, ".word") {
					return next(url, context)
				}
				context.Format = loader.FormatText
				text, err := next(url, context)
				return loader.Loaded{Format: loader.FormatCommonJS, Source: "module.exports = '" + text.Source + "'"}, err
			},
		}
		realm := tree{
			"main.mjs": `import a from "~/a.word"; import { createRequire } from "module"; const require = createRequire(import.meta.url);
				export default [a, require("~/b.word"), require.resolve("~/a.word"), import.meta.resolve("~/b.word")].join()`,
			"a.word": "ant", "b.word": "bee",
		}.newRealm(sandbox.Options{Loader: loader.Options{Hooks: []loader.Hooks{hooks}}})
		Expect(importDefault(ctx, realm, "./main.mjs")).To(Equal("ant,bee,/a.word,file:///b.word"))
	})

	It("fail the load with their own error or panic, and leave the realm usable", func(ctx SpecContext) {
		hookError := errors.New("failed")
		realm := tree{"ok.mjs": "export default 1"}.newRealm(sandbox.Options{})
		realm.Loader().Register(loader.Hooks{Resolve: func(specifier string, context loader.ResolveContext, next loader.ResolveFunc) (loader.Resolved, error) {
			switch specifier {
			case "error":
				return loader.Resolved{}, hookError
			case "panic":
				panic("boom")
			}
			return next(specifier, context)
		}})
		Expect(realm.Import(ctx, "error")).Error().To(MatchError(hookError))
		_, err := realm.Import(ctx, "panic")
		Expect(expectModuleError(err).Fault).To(Equal(vmmodules.FaultLoader))
		Expect(err).To(MatchError(ContainSubstring("boom")))
		Expect(importDefault(ctx, realm, "./ok.mjs")).To(BeEquivalentTo(1))
	})

	It("in JavaScript are chained, newest first, until deregistered", func() {
		Expect(tree{
			"main.mjs": `import { registerHooks } from "node:module";
				const registerPrefixHook = (name) => registerHooks({ load(url, context, next) {
					const loaded = next(url, context);
					return { ...loaded, source: loaded.source.replace("$", name + ">$") };
				} });
				registerPrefixHook("older"); const newer = registerPrefixHook("newer");
				console.log((await import("./a.mjs")).default);
				newer.deregister();
				console.log((await import("./a.mjs?again")).default);
				registerHooks({ resolve: () => ({ url: "node:fs" }) });
				console.log(await import("x").catch((error) => error.code));`,
			"a.mjs": `export default "$"`,
		}.runAndGetOutput("main.mjs")).To(Equal([]string{"older>newer>$", "older>$", "ERR_INVALID_RETURN_PROPERTY_VALUE"}))
	})

	It("are installed by --import and --require, together with --conditions", func() {
		result := runCloche(tree{
			"first.cjs":                   `console.log("required")`,
			"second.mjs":                  `console.log("imported")`,
			"main.mjs":                    `import kind from "p"; console.log(kind, process.argv.slice(2).join())`,
			"node_modules/p/package.json": `{"exports": {"custom": "./custom.mjs"}}`,
			"node_modules/p/custom.mjs":   `export default "custom"`,
		}.writeTempDir(), "run", "--import", "./second.mjs", "-r", "./first.cjs", "--conditions=custom", "main.mjs", "--own", "flag")
		Expect(result.Stdout).To(Equal("required\nimported\ncustom --own,flag\n"))
	})
})

var _ = Describe("the loader's formats", func() {
	It("loads JSON, text, bytes and data: URLs", func(ctx SpecContext) {
		realm := tree{
			"main.mjs": `import json from "./a.json" with { type: "json" }; import text from "./a.json" with { type: "text" };
				import bytes from "./a.json" with { type: "bytes" }; import data from "data:text/javascript,export default 'a%20b'";
				const code = (specifier, options) => import(specifier, options).catch((error) => error.code);
				export default [json.n, text, bytes.length, data, await code("./a.json"), await code("./main.mjs", { with: { type: "json" } })].join("|")`,
			"a.json": "\uFEFF" + `{"n":1}`,
		}.newRealm(sandbox.Options{})
		Expect(importDefault(ctx, realm, "./main.mjs")).To(Equal(`1|{"n":1}|10|a b|ERR_IMPORT_ATTRIBUTE_MISSING|ERR_IMPORT_ATTRIBUTE_TYPE_INCOMPATIBLE`))
	})

	It("compiles TypeScript and JSX with the options of tsconfig.json, and keeps the names of shadowing classes", func(ctx SpecContext) {
		realm := tree{
			"tsconfig.json": `{"compilerOptions": {"jsx": "react", "jsxFactory": "h", "experimentalDecorators": true}} // comment`,
			"main.tsx": `import { Shape } from "./types.ts";
				const h = (tag: string, _: unknown, text: string) => tag + ":" + text;
				const seal = (target: any) => { target.sealed = true };
				enum Size { Big = 2 }
				@seal class Box implements Shape {}
				const inner = () => { class Box {} return Box.name };
				export default [<b>bold</b>, Size.Big, (Box as any).sealed, inner()].join()`,
			"types.ts": `throw new Error("only types are imported"); export interface Shape {}`,
		}.newRealm(sandbox.Options{})
		Expect(importDefault(ctx, realm, "./main.tsx")).To(Equal("b:bold,2,true,Box"))
	})
})

var _ = Describe("the loader's limits", func() {
	files := tree{"a.mjs": `import "./b.mjs"`, "b.mjs": `import "./c.mjs"`, "c.mjs": "// " + strings.Repeat("long ", 20)}

	DescribeTable("are reported with their values", func(ctx SpecContext, options loader.Options, message string) {
		Expect(files.newRealm(sandbox.Options{Loader: options}).Import(ctx, "./a.mjs")).Error().To(MatchError(ContainSubstring(message)))
	},
		Entry(nil, loader.Options{MaxModules: 2}, "Cannot load file:///c.mjs: the limit is 2 modules"),
		Entry(nil, loader.Options{MaxSourceSize: 100}, "/c.mjs has 103 bytes, and the limit for a source is 100"),
	)

	It("stop a hook that calls the loader recursively without end", func(ctx SpecContext) {
		realm := files.newRealm(sandbox.Options{})
		realm.Loader().Register(loader.Hooks{Resolve: func(specifier string, _ loader.ResolveContext, _ loader.ResolveFunc) (loader.Resolved, error) {
			url, err := realm.Loader().Resolve(specifier, "", false)
			return loader.Resolved{URL: url}, err
		}})
		Expect(realm.Import(ctx, "./a.mjs")).Error().To(MatchError(ContainSubstring("from inside hooks are nested more than 100 deep")))
	})
})

var _ = Describe("a shared cache", func() {
	It("gives each realm its own module instances, on many goroutines concurrently", func(ctx SpecContext) {
		files := tree{
			"main.ts":   "import { next } from './count.mjs'; const tag = (s: unknown) => Object.freeze(s); export default next() + next() + tag`a`.length",
			"count.mjs": `let count = 0; export const next = () => ++count`,
		}.toFS()
		var cache loader.Cache
		var group sync.WaitGroup
		for range 64 {
			group.Go(func() {
				defer GinkgoRecover()
				realm, err := sandbox.New(sandbox.Options{FS: files, Loader: loader.Options{Cache: &cache, CompileAhead: true}})
				Expect(err).NotTo(HaveOccurred())
				defer realm.Close()
				Expect(importDefault(ctx, realm, "./main.ts")).To(BeEquivalentTo(4))
			})
		}
		group.Wait()
	})

	It("detects a file change, even with the same size and an immediate write", func(ctx SpecContext) {
		dir := tree{}.writeTempDir()
		var cache loader.Cache
		for _, value := range []string{"a", "b"} {
			Expect(os.WriteFile(filepath.Join(dir, "main.mjs"), []byte("export default '"+value+"'"), 0o644)).To(Succeed())
			realm, err := sandbox.New(sandbox.Options{FS: os.DirFS(dir), Loader: loader.Options{Cache: &cache}})
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(realm.Close)
			Expect(importDefault(ctx, realm, "./main.mjs")).To(Equal(value))
		}
	})
})
