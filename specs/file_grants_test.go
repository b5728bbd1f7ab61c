package specs

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing/fstest"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/cloche/cloche/sandbox"
)

// fileOperationsSource tries every operation that reads or writes the file in process.argv or its directory, and prints
// the result of each as JSON: "ok", or the error code.
const fileOperationsSource = `
	import fs from 'node:fs';
	import promises from 'node:fs/promises';
	import { createRequire } from 'node:module';
	import { dirname, resolve } from 'node:path';
	import { finished } from 'node:stream/promises';
	import { pathToFileURL } from 'node:url';
	import { promisify } from 'node:util';
	const [kind, file, scratch] = process.argv;
	const directory = dirname(file);
	const operations = {
		read: {
			readFileSync: () => fs.readFileSync(file),
			readFile: () => promisify(fs.readFile)(pathToFileURL(file)),
			promise: () => promises.readFile(Buffer.from(file)),
			open: () => promises.open(file),
			stream: () => fs.createReadStream(file).toArray(),
			blob: () => fs.openAsBlob(file),
			stat: () => fs.statSync(file),
			access: () => fs.accessSync(file),
			realpath: () => fs.realpathSync(file),
			readdir: () => fs.readdirSync(directory),
			opendir: () => promises.opendir(directory),
			glob: () => { if (fs.globSync(directory + '/*.cjs').length === 0) throw 'no match'; },
			watch: () => fs.watch(file).close(),
			copyFile: () => fs.copyFileSync(file, scratch + '/copy'),
			cp: () => fs.cpSync(file, scratch + '/tree', { dereference: true }),
			symlink: () => { fs.symlinkSync(resolve(file), scratch + '/link'); fs.readFileSync(scratch + '/link'); },
			loadEnvFile: () => process.loadEnvFile(file),
			require: () => createRequire(import.meta.url)(resolve(file)),
			import: () => import(pathToFileURL(file)),
		},
		write: {
			writeFile: () => fs.writeFileSync(file, 'x'),
			appendFile: () => promises.appendFile(file, 'x'),
			stream: () => finished(fs.createWriteStream(file).end('x')),
			openToWrite: () => fs.openSync(file, 'r+'),
			openToTruncate: () => fs.openSync(file, fs.constants.O_TRUNC),
			descriptor: () => fs.fchmodSync(fs.openSync(file), 0o777),
			truncate: () => fs.truncateSync(file),
			chmod: () => fs.chmodSync(file, 0o777),
			chown: () => fs.chownSync(file, -1, -1),
			utimes: () => fs.utimesSync(file, 0, 0),
			mkdir: () => fs.mkdirSync(directory + '/a/b', { recursive: true }),
			mkdtemp: () => fs.mkdtempSync(directory + '/t'),
			copyFile: () => fs.copyFileSync(import.meta.filename, file),
			hardLink: () => fs.linkSync(file, scratch + '/hard'),
			danglingLink: () => { fs.symlinkSync(resolve(directory, 'new'), scratch + '/dangling'); fs.writeFileSync(scratch + '/dangling', 'x'); },
			rename: () => fs.renameSync(file, scratch + '/moved'),
			rm: () => fs.rmSync(directory + '/data.cjs'),
		},
	}[kind];
	const results = await Array.fromAsync(Object.entries(operations), ([name, operation]) => Promise.try(operation).then(() => [name, 'ok'], (error) => [name, error.code ?? error]));
console.log(JSON.stringify(Object.fromEntries(results)));
`

var _ = Describe("file grants", func() {
	var (
		root    string
		options sandbox.Options
	)
	resolvePath := func(name string) string { return filepath.Join(root, name) }

	BeforeEach(func() {
		root = tree{
			"app/operations.mjs": fileOperationsSource, "app/data.cjs": "A=1", "scratch/keep": "",
			"secret/data.cjs": "A=1", "app-secret/data.cjs": "A=1",
		}.writeTempDir()
		Expect(os.Symlink("../secret", resolvePath("app/link"))).To(Succeed())
		Expect(os.Symlink(resolvePath("secret"), resolvePath("scratch/out"))).To(Succeed())
		options = sandbox.Options{Dir: resolvePath("app"), Grants: sandbox.Grants{Read: []string{resolvePath("app")}, Write: []string{resolvePath("scratch")}}}
	})

	// expectResults runs every operation of a kind on file. Each must have the result usual, unless exceptions has another for it.
	expectResults := func(kind, file, usual string, exceptions map[string]string) {
		GinkgoHelper()
		options.Argv = []string{kind, file, resolvePath("scratch")}
		var results map[string]string
		Expect(json.Unmarshal([]byte(runInRealmAndGetOutput(options, "operations.mjs")), &results)).To(Succeed())
		Expect(results).To(ContainElement(usual))
		maps.DeleteFunc(results, func(_, result string) bool { return result == usual })
		Expect(results).To(Equal(exceptions))
	}
	noExceptions := map[string]string{}
	runSource := func(source string) string {
		Expect(os.WriteFile(resolvePath("app/main.mjs"), []byte(builtinPrelude+"import fs from 'node:fs';"+source), 0o644)).To(Succeed())
		return runInRealmAndGetOutput(options, "main.mjs")
	}

	It("allow every read operation and no write operation under a read grant", func() {
		expectResults("read", "data.cjs", "ok", noExceptions)
		expectResults("write", "data.cjs", "EACCES", noExceptions)
	})

	It("allow every write operation under a write grant", func() {
		options.Grants.Write = append(options.Grants.Write, resolvePath("secret"))
		// The rename operation moves its file before rm runs, so the two use different files.
		Expect(os.WriteFile(resolvePath("secret/other.cjs"), nil, 0o644)).To(Succeed())
		expectResults("write", resolvePath("secret/other.cjs"), "ok", noExceptions)
	})

	DescribeTable("deny every operation on a file outside the grants", func(file string) {
		expectResults("read", file, "EACCES", map[string]string{"glob": "no match", "require": "MODULE_NOT_FOUND", "import": "ERR_ACCESS_DENIED"})
		expectResults("write", file, "EACCES", noExceptions)
		Expect(os.ReadDir(resolvePath("secret"))).To(HaveLen(1))
		Expect(os.ReadFile(resolvePath("secret/data.cjs"))).To(BeEquivalentTo("A=1"))
	},
		Entry("through ..", "../secret/data.cjs"),
		Entry("through a link in a readable directory", "link/data.cjs"),
		Entry("through a link in a writable directory", "../scratch/out/data.cjs"),
		Entry("in a directory whose name starts with the granted one's", "../app-secret/data.cjs"),
	)

	It("report the missing grant, whether or not the file exists", func() {
		Expect(runSource(`
			for (const name of ['../secret/data.cjs', '../secret/none']) log(await captureError(() => fs.readFileSync(name)));
			log(await captureError(() => fs.writeFileSync('data.cjs', '')), fs.statSync('..').isDirectory(), await captureError(() => fs.readdirSync('..')));
		`)).To(Equal("EACCES: EACCES: no read access was granted to this path, open '../secret/data.cjs'\n" +
			"EACCES: EACCES: no read access was granted to this path, open '../secret/none'\n" +
			"EACCES: EACCES: no write access was granted to this path, open 'data.cjs' true " +
			"EACCES: EACCES: no read access was granted to this path, scandir '..'"))
	})

	It("deny access to the file descriptors of the host process", func() {
		file, err := os.Open(resolvePath("secret/data.cjs"))
		Expect(err).NotTo(HaveOccurred())
		defer file.Close()
		Expect(runSource(fmt.Sprintf("log(await captureError(() => fs.readFileSync(%d)))", file.Fd()))).To(HavePrefix("EBADF"))
	})

	It("deny reading outside the grants through any generated path", func() {
		segment := rapid.SampledFrom([]string{"..", ".", "", "app", "link", "out", "scratch", "secret", "app-secret"})
		Expect(os.WriteFile(resolvePath("app/data.cjs"), []byte("granted"), 0o644)).To(Succeed())
		for seed := range 20 {
			var paths []string
			for _, segments := range rapid.SliceOfN(rapid.SliceOfN(segment, 0, 6), 50, 50).Example(seed) {
				paths = append(paths, "./"+strings.Join(segments, "/")+"/data.cjs")
			}
			options.Argv = paths
			output := runSource(`for (const name of process.argv) try { log(fs.readFileSync(name, 'utf8')) } catch (error) { log(error.code) }`)
			Expect(strings.Split(output, "\n")).To(HaveEach(BeElementOf("granted", "EACCES", "ENOENT")))
		}
	})

	It("are rejected for a path that does not exist", func() {
		_, err := sandbox.New(sandbox.Options{Grants: sandbox.Grants{Read: []string{resolvePath("typo")}}})
		Expect(err).To(MatchError(fs.ErrNotExist))
	})

	It("include no file by default", func(ctx SpecContext) {
		realm, err := sandbox.New(sandbox.Options{Argv: []string{resolvePath("app/data.cjs")}})
		Expect(err).NotTo(HaveOccurred())
		defer realm.Close()
		_, err = realm.Import(ctx, `data:text/javascript,process.getBuiltinModule('fs').readFileSync(process.argv[0])`)
		Expect(err).To(MatchError(ContainSubstring("no file access was granted")))
	})

	Describe("of an fs.FS", func() {
		It("are read-only", func() {
			options = sandbox.Options{FS: os.DirFS(resolvePath("app"))}
			expectResults("write", "data.cjs", "EROFS", noExceptions)
		})

		It("deny a link that leads outside its root", func() {
			options = sandbox.Options{FS: os.DirFS(resolvePath("app"))}
			expectResults("read", "link/data.cjs", "ENOENT", map[string]string{
				"glob": "no match", "require": "MODULE_NOT_FOUND", "import": "ERR_MODULE_NOT_FOUND", "symlink": "EROFS",
			})
		})

		It("follow links within it", func() {
			files := tree{"store/a.txt": "text", "main.mjs": builtinPrelude + `
				import fs from 'node:fs';
				log(fs.readFileSync('/link/a.txt', 'utf8'), fs.realpathSync('link'), fs.readdirSync('link'), fs.statSync('link/a.txt').size, await captureError(() => fs.readFileSync('store')));
			`}.toFS()
			files["link"] = &fstest.MapFile{Mode: fs.ModeSymlink, Data: []byte("store")}
			Expect(runInRealmAndGetOutput(sandbox.Options{FS: files}, "main.mjs")).
				To(Equal("text /store [ 'a.txt' ] 4 EISDIR: EISDIR: illegal operation on a directory, read"))
		})
	})
})
