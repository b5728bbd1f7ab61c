package specs

import (
	"encoding/base64"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
	"github.com/cloche/cloche/vmmodules/loader"
)

// recordingFS records the names of the files that are opened.
type recordingFS struct {
	files  fs.FS
	opened *[]string
}

func (n recordingFS) Open(name string) (fs.File, error) {
	*n.opened = append(*n.opened, name)
	return n.files.Open(name)
}

var _ = Describe("a file that references a source map", func() {
	const original = `interface Unused { a: string }

export function fail(why: string): never {
  throw new Error("é" + why);
}`
	compileOriginal := func(content api.SourcesContent) (code, sourceMap string) {
		built := api.Transform(original, api.TransformOptions{
			Loader: api.LoaderTS, Sourcefile: "../src/é b.ts", Sourcemap: api.SourceMapExternal, SourcesContent: content, MinifyWhitespace: true,
		})
		return string(built.Code), string(built.Map)
	}
	code, sourceMap := compileOriginal(api.SourcesContentInclude)
	_, bareMap := compileOriginal(api.SourcesContentExclude)
	linked := code + "//# sourceMappingURL=lib.mjs.map\n"
	callAndGetError := func(ctx SpecContext, realm *sandbox.Realm) *vmmodules.Error {
		GinkgoHelper()
		module, err := realm.Import(ctx, "./dist/lib.mjs")
		Expect(err).NotTo(HaveOccurred())
		_, err = module.Call(ctx, "fail", "no")
		failure, _ := errors.AsType[*vmmodules.Error](err)
		return failure
	}

	DescribeTable("fails at the original position", func(ctx SpecContext, files tree) {
		failure := callAndGetError(ctx, files.newRealm(sandbox.Options{}))
		Expect(failure.Stack).To(Equal([]string{"fail (/src/é b.ts:4:9)"}))
		Expect(failure.CodeFrame).To(ContainSubstring(`> 4 |   throw new Error("é" + why);`))
	},
		Entry("in the same directory", tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": sourceMap}),
		Entry("inline", tree{"dist/lib.mjs": code + "//# sourceMappingURL=data:application/json;charset=utf-8;base64," + base64.StdEncoding.EncodeToString([]byte(sourceMap))}),
		Entry("without sourcesContent", tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": bareMap, "src/é b.ts": original}),
		Entry("in another directory, with a byte order mark and CRLF", tree{"dist/lib.mjs": code + "//# sourceMappingURL=../my%20maps/a.map \r\n//# debugId=1\r\n", "my maps/a.map": "\ufeff" + sourceMap}),
	)

	DescribeTable("fails at its own position if the map is", func(ctx SpecContext, files tree) {
		Expect(callAndGetError(ctx, files.newRealm(sandbox.Options{})).Position).To(And(HaveField("File", "/dist/lib.mjs"), HaveField("Line", 1)))
	},
		Entry("missing", tree{"dist/lib.mjs": linked}),
		Entry("not JSON", tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": "{"}),
		Entry("without its source", tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": `{"version":3,"sources":[],"mappings":"AAAA"}`}),
		Entry("without the map of a section", tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": `{"version":3,"sections":[{}]}`}),
		Entry("only referenced in a string", tree{"dist/lib.mjs": code + "'//# sourceMappingURL=lib.mjs.map'", "dist/lib.mjs.map": sourceMap}),
	)

	It("reads the map only when a position is needed", func(ctx SpecContext) {
		var opened []string
		realm, err := sandbox.New(sandbox.Options{FS: recordingFS{tree{
			"dist/lib.mjs": linked, "dist/lib.mjs.map": sourceMap, "main.mjs": `import { fail } from './dist/lib.mjs'; try { fail() } catch ({ message }) {}`,
		}.toFS(), &opened}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(realm.Close)
		Expect(realm.Import(ctx, "./main.mjs")).Error().NotTo(HaveOccurred())
		Expect(opened).NotTo(ContainElement("dist/lib.mjs.map"))
		Expect(callAndGetError(ctx, realm).Position.Line).To(Equal(4))
		Expect(opened).To(ContainElement("dist/lib.mjs.map"))
	})

	It("respects each realm's grant, though the realms share a cache", func(ctx SpecContext) {
		dir := tree{"dist/lib.mjs": code + "//# sourceMappingURL=../maps/a.map", "maps/a.map": sourceMap}.writeTempDir()
		cache := &loader.Cache{}
		getErrorFile := func(granted string) string {
			realm, err := sandbox.New(sandbox.Options{Dir: dir, Grants: sandbox.Grants{Read: []string{granted}}, Loader: loader.Options{Cache: cache}})
			Expect(err).NotTo(HaveOccurred())
			defer realm.Close()
			return filepath.Base(callAndGetError(ctx, realm).Position.File)
		}
		Expect(getErrorFile(dir)).To(Equal("é b.ts"))
		Expect(getErrorFile(filepath.Join(dir, "dist"))).To(Equal("lib.mjs"))
	})

	It("reports the original under cloche run, and the generated file to prepareStackTrace", func() {
		dir := tree{"dist/lib.mjs": linked, "dist/lib.mjs.map": sourceMap, "main.mjs": `import { fail } from './dist/lib.mjs';
			Error.prepareStackTrace = (error, [site]) => site.getFileName();
			try { fail() } catch (error) { console.log(error.stack) }
			Error.prepareStackTrace = undefined;
			fail('no');`}.writeTempDir()
		result := runCloche(dir, "run", "main.mjs")
		Expect(strings.TrimSpace(result.Stdout)).To(Equal(filepath.Join(dir, "dist/lib.mjs")))
		Expect(result.Stderr).To(And(ContainSubstring("at fail ("+filepath.Join(dir, "src/é b.ts")+":4:9)"), ContainSubstring("3 | export function fail(why: string): never {")))
	})
})
