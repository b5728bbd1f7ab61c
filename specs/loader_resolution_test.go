package specs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

// resolveInNode resolves specifier from the root of project, for import and for require. Each result is a relative URL or an error code.
func resolveInNode(project tree, specifier string) []string {
	GinkgoHelper()
	files := maps.Clone(project)
	files["main.mjs"] = fmt.Sprintf(`import { createRequire, registerHooks } from "node:module";
		const specifier = %q, rootURL = import.meta.resolve("./");
		// Throwing the URL keeps Node from loading the module.
		registerHooks({ resolve(specifier, context, next) { throw next(specifier, context).url } });
		for (const load of [() => import(specifier), () => createRequire(import.meta.url)(specifier)]) {
			await Promise.try(load).catch((result) => console.log(result.code ?? result.replace(rootURL, "")));
		}`, specifier)
	return files.runAndGetOutput("main.mjs")
}

var _ = Describe("resolution", func() {
	project := tree{
		"package.json": `{"name": "app", "exports": {"./self": "./note.js"},
			"imports": {"#db": {"node": "./note.js", "default": "./absent.js"}, "#fs": "fs", "#lib/*": "./directory/*.js"}}`,
		"note.js":                          "",
		"typed.ts":                         "",
		"with space é.js":                  "",
		"directory/index.js":               "",
		"node_modules/old/package.json":    "\uFEFF" + `{"main": "lib"}`,
		"node_modules/old/lib/index.js":    "",
		"node_modules/old/extra.js":        "",
		"node_modules/broken/package.json": `{"main": `,
		"node_modules/@a/new/package.json": `{"exports": {
			".": {"browser": "./web.js", "import": "./esm.js", "require": "./cjs.js"},
			"./order": {"default": "./cjs.js", "import": "./esm.js"},
			"./list": ["no-dot", {"worker": "./web.js"}, "./esm.js"],
			"./maps/*": "./maps/*.js", "./maps/secret/*": null,
			"./out": "../old/extra.js", "./web": {"browser": "./web.js"}}}`,
		"node_modules/@a/new/web.js":           "",
		"node_modules/@a/new/esm.js":           "",
		"node_modules/@a/new/cjs.js":           "",
		"node_modules/@a/new/maps/sea.js":      "",
		"node_modules/@a/new/maps/secret/x.js": "",
	}
	// resolveSpecifier returns the path, relative to the root, that specifier resolves to, or else the error's code.
	resolveSpecifier := func(realm *sandbox.Realm, specifier string, require bool) string {
		url, err := realm.Loader().Resolve(specifier, "/main.js", require)
		if err != nil {
			return expectModuleError(err).Code
		}
		return strings.TrimPrefix(url, "file:///")
	}

	DescribeTable("follows Node", matchesNode, func(specifier, imported, required string) {
		if isReferenceMode() {
			Expect(resolveInNode(project, specifier)).To(Equal([]string{imported, required}))
			return
		}
		realm := project.newRealm(sandbox.Options{})
		Expect(resolveSpecifier(realm, specifier, false)).To(Equal(imported))
		Expect(resolveSpecifier(realm, specifier, true)).To(Equal(required))
	},
		Entry(nil, "./note.js", "note.js", "note.js"),
		Entry(nil, "./note", "ERR_MODULE_NOT_FOUND", "note.js"),
		Entry(nil, "./note.js?v=1#top", "note.js?v=1#top", "MODULE_NOT_FOUND"),
		Entry(nil, "./with%20space%20%C3%A9.js", "with%20space%20%C3%A9.js", "MODULE_NOT_FOUND"),
		Entry(nil, "./with space é.js", "with%20space%20%C3%A9.js", "with%20space%20%C3%A9.js"),
		Entry(nil, "./directory%2Findex.js", "ERR_INVALID_MODULE_SPECIFIER", "MODULE_NOT_FOUND"),
		Entry(nil, "./directory", "ERR_UNSUPPORTED_DIR_IMPORT", "directory/index.js"),
		Entry(nil, "./typed.js", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"),
		Entry(nil, "fs", "node:fs", "node:fs"),
		Entry(nil, "old", "node_modules/old/lib/index.js", "node_modules/old/lib/index.js"),
		Entry(nil, "old/extra", "ERR_MODULE_NOT_FOUND", "node_modules/old/extra.js"),
		Entry(nil, "broken", "ERR_INVALID_PACKAGE_CONFIG", "ERR_INVALID_PACKAGE_CONFIG"),
		Entry(nil, "absent", "ERR_MODULE_NOT_FOUND", "MODULE_NOT_FOUND"),
		Entry(nil, "@a/new", "node_modules/@a/new/esm.js", "node_modules/@a/new/cjs.js"),
		Entry(nil, "@a/new/order", "node_modules/@a/new/cjs.js", "node_modules/@a/new/cjs.js"),
		Entry(nil, "@a/new/list", "node_modules/@a/new/esm.js", "node_modules/@a/new/esm.js"),
		Entry(nil, "@a/new/maps/sea", "node_modules/@a/new/maps/sea.js", "node_modules/@a/new/maps/sea.js"),
		Entry(nil, "@a/new/maps/../esm", "ERR_INVALID_MODULE_SPECIFIER", "ERR_INVALID_MODULE_SPECIFIER"),
		Entry(nil, "@a/new/maps/secret/x", "ERR_PACKAGE_PATH_NOT_EXPORTED", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
		Entry(nil, "@a/new/out", "ERR_INVALID_PACKAGE_TARGET", "ERR_INVALID_PACKAGE_TARGET"),
		Entry(nil, "@a/new/web", "ERR_PACKAGE_PATH_NOT_EXPORTED", "ERR_PACKAGE_PATH_NOT_EXPORTED"),
		Entry(nil, "app/self", "note.js", "note.js"),
		Entry(nil, "#db", "note.js", "note.js"),
		// Node's require throws ERR_INVALID_URL_SCHEME.
		Entry(nil, differsFromNode, "#fs", "node:fs", "node:fs"),
		Entry(nil, "#lib/index", "directory/index.js", "directory/index.js"),
		Entry(nil, "#absent", "ERR_PACKAGE_IMPORT_NOT_DEFINED", "ERR_PACKAGE_IMPORT_NOT_DEFINED"),
	)

	DescribeTable("suggests a fix", func(specifier, suggestion string) {
		_, err := project.newRealm(sandbox.Options{}).Loader().Resolve(specifier, "/main.js", false)
		Expect(err).To(MatchError(ContainSubstring(suggestion)))
	},
		Entry(nil, "./note", `Did you mean to import "./note.js"?`),
		Entry(nil, "./directory", `Did you mean to import "./directory/index.js"?`),
		Entry(nil, "./typed.js", `Did you mean to import "./typed.ts"?`),
		Entry(nil, "old/extra", `Did you mean to import "old/extra.js"?`),
		Entry(nil, "@a/new/absent", "It defines ., ./order"),
		Entry(nil, "@a/new/web", "It has the conditions browser, and the active ones are node"),
	)

	It("probes extensions as a bundler does, and uses custom conditions, when configured", func() {
		realm := project.newRealm(sandbox.Options{Loader: loader.Options{Resolution: loader.Resolution{Probe: true, Conditions: []string{"browser"}}}})
		for specifier, path := range map[string]string{
			"./note": "note.js", "./directory": "directory/index.js", "./typed": "typed.ts", "./typed.js": "typed.ts", "@a/new": "node_modules/@a/new/web.js",
		} {
			Expect(resolveSpecifier(realm, specifier, false)).To(Equal(path))
		}
	})

	It("follows tsconfig paths through extends, comments and a byte order mark", func() {
		realm := tree{
			"tsconfig.json":    "\uFEFF{\r\n// shared\r\n\"extends\": \"./config/base\",\r\n} // end",
			"config/base.json": `{"compilerOptions": {"paths": {"@/*": ["../absent/*", "../src/*"], "@/exact": ["../src/a.ts"]}}}`,
			"src/a.ts":         "", "src/b.ts": "",
		}.newRealm(sandbox.Options{Loader: loader.Options{Resolution: loader.Resolution{Probe: true, TSConfigPaths: true}}})
		Expect(resolveSpecifier(realm, "@/b", false)).To(Equal("src/b.ts"))
		Expect(resolveSpecifier(realm, "@/exact", false)).To(Equal("src/a.ts"))
	})

	It("applies the paths of each file's own tsconfig within one directory", func() {
		tree{
			"tsconfig.json":     `{"files": [], "references": [{"path": "app.json"}, {"path": "spec.json"}]}`,
			"app.json":          `{"files": ["src/app.ts"], "compilerOptions": {"paths": {"@x": ["./src/one.ts"]}}}`,
			"spec.json":         `{"files": ["src/a.test.ts"], "compilerOptions": {"paths": {"@x": ["./src/two.ts"]}}}`,
			"vitest.config.mjs": `export default { resolve: { tsconfigPaths: true }, test: { globals: true } }`,
			"src/one.ts":        `export default 1`,
			"src/two.ts":        `export default 2`,
			"src/app.ts":        `export { default } from "@x"`,
			"src/a.test.ts":     `import own from "@x"; import apps from "./app"; test("t", () => expect([own, apps]).toEqual([2, 1]))`,
		}.runSuite().expectAllPassed(1)
	})

	It("reports why a tsconfig's paths were not tried", func() {
		report := tree{
			"tsconfig.json":     `{"compilerOptions": `,
			"vitest.config.mjs": `export default { resolve: { tsconfigPaths: true } }`,
			"a.test.js":         `import "@/a"`,
		}.runSuite()
		Expect(report.Stderr).To(MatchRegexp(`No tsconfig paths were tried: cannot read .*tsconfig.json`))
	})

	It("keeps a percent sign that starts no escape in a data: URL", func() {
		Expect(runSourceAndGetOutput(`console.log((await import('data:text/javascript,export default 5%3')).default)`)).To(Equal([]string{"2"}))
	})

	It("does not resolve the bare name of a prefix-only built-in", func() {
		Expect(runSourceAndGetOutput(`console.log(['test', 'node:test'].map((id) => !!process.getBuiltinModule(id)).join())`)).To(Equal([]string{"false,true"}))
	})

	It("follows a browser's import map", func(ctx SpecContext) {
		hooks, err := loader.ImportMap([]byte(`{
			"imports": {"kit": "./v2/kit.js", "kit/": "./v2/", "blocked": null},
			"scopes": {"/legacy/": {"kit": "./v1/kit.js"}}}`), "file:///")
		Expect(err).NotTo(HaveOccurred())
		realm := tree{
			"main.mjs":      `import a from "kit"; import b from "kit/part.js"; import c from "./legacy/old.js"; export default [a, b, c].join();`,
			"legacy/old.js": `export { default } from "kit";`,
			"v1/kit.js":     `export default 1`, "v2/kit.js": `export default 2`, "v2/part.js": `export default "part"`,
		}.newRealm(sandbox.Options{Loader: loader.Options{Hooks: []loader.Hooks{hooks}}})
		Expect(importDefault(ctx, realm, "./main.mjs")).To(Equal("2,part,1"))
		Expect(realm.Import(ctx, "blocked")).Error().To(MatchError(ContainSubstring("blocks")))
	})

	It("loads a symlinked package once, under its real path", func() {
		dir := tree{
			"store/brush/index.js":              `exports.paint = require("paint"); exports.file = __filename;`,
			"store/node_modules/paint/index.js": `module.exports = "red"`,
			"node_modules/.keep":                "",
			"main.mjs":                          `import a from "brush"; import b from "alias"; console.log(a === b, a.paint, a.file.includes("store"))`,
		}.writeTempDir()
		for _, name := range []string{"brush", "alias"} {
			Expect(os.Symlink("../store/brush", filepath.Join(dir, "node_modules", name))).To(Succeed())
		}
		Expect(runCloche(dir, "run", "main.mjs").Stdout).To(Equal("true red true\n"))
	})
})

// FuzzResolution checks that no package.json or specifier causes a panic, or resolves through exports to a path outside the package.
func FuzzResolution(f *testing.F) {
	f.Add(`{"./*": "./lib/*.js"}`, "/a")
	f.Add(`{".": [null, {"import": "./%2e%2e/secret.js"}], "./x*": "./*"}`, "/x../secret.js")
	f.Add(`{"./": 1, "default": {}}`, "")
	f.Fuzz(func(t *testing.T, exports, subpath string) {
		files := tree{"node_modules/p/package.json": fmt.Sprintf(`{"exports": [%s]}`, exports), "node_modules/p/lib/a.js": "", "node_modules/secret.js": ""}
		if strings.HasPrefix(exports, "{") {
			files["node_modules/p/package.json"] = fmt.Sprintf(`{"exports": %s}`, exports)
		}
		realm, err := sandbox.New(sandbox.Options{FS: files.toFS()})
		if err != nil {
			t.Fatal(err)
		}
		defer realm.Close()
		url, err := realm.Loader().Resolve("p/"+strings.TrimPrefix(subpath, "/"), "/main.js", false)
		if _, coded := err.(*vmmodules.Error); err != nil && !coded { //nolint:errorlint // The error itself must carry the code.
			t.Fatalf("an error without a code: %v", err)
		}
		if err == nil && !strings.HasPrefix(url, "file:///node_modules/p/") {
			t.Fatalf("resolved outside the package: %s", url)
		}
	})
}
