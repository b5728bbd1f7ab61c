package specs

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"
)

var _ = Describe("cloche dev", func() {
	startDev := func(dir string, arguments ...string) *gexec.Session {
		GinkgoHelper()
		session, err := gexec.Start(newCommand(context.Background(), dir, append([]string{"dev"}, arguments...)...), GinkgoWriter, GinkgoWriter)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(func() { session.Kill().Wait(waitTimeout) })
		return session
	}
	waitForOutput := func(buffer *gbytes.Buffer, pattern string) {
		GinkgoHelper()
		Eventually(buffer, waitTimeout).Should(gbytes.Say(pattern))
	}

	It("detects each way in which editors and git save files", func() {
		dir := tree{"main.mjs": `import value from './src/é b.mjs'; console.log('value', value);`, "src/é b.mjs": `export default 'first';`}.writeTempDir()
		leaf := filepath.Join(dir, "src/é b.mjs")
		session := startDev(dir, "main.mjs")
		waitForOutput(session.Out, "value first")

		By("renaming over the file")
		tree{"src/temporary": `export default 'renamed';`}.writeTo(dir)
		Expect(os.Rename(filepath.Join(dir, "src/temporary"), leaf)).To(Succeed())
		waitForOutput(session.Out, "value renamed")

		By("saving 20 times in succession")
		for i := range 20 {
			tree{"src/é b.mjs": fmt.Sprintf("\uFEFFexport default 'burst %d';\r\n", i)}.writeTo(dir)
		}
		waitForOutput(session.Out, "value burst 19")

		By("deleting and recreating the file")
		Expect(os.Remove(leaf)).To(Succeed())
		waitForOutput(session.Err, "Cannot find module")
		tree{"src/é b.mjs": `export default 'recreated';`}.writeTo(dir)
		waitForOutput(session.Out, "value recreated")

		By("importing a file before it or its directory exists")
		tree{"src/é b.mjs": `export { default } from '../new/deep/file.mjs';`}.writeTo(dir)
		waitForOutput(session.Err, `(?s)last good version is still running.*Cannot find module.*1 \| `)
		tree{"new/deep/file.mjs": `export default 'new';`}.writeTo(dir)
		waitForOutput(session.Out, "value new")
		tree{"new/deep/file.mjs": `export default 'watched';`}.writeTo(dir)
		waitForOutput(session.Out, "value watched")

		By("replacing whole directories")
		Expect(os.RemoveAll(filepath.Join(dir, "src"))).To(Succeed())
		Expect(os.RemoveAll(filepath.Join(dir, "new"))).To(Succeed())
		tree{"src/é b.mjs": `export default 'branch';`}.writeTo(dir)
		waitForOutput(session.Out, "value branch")
		tree{"src/é b.mjs": `export default 'last';`}.writeTo(dir)
		waitForOutput(session.Out, "value last")
	})

	It("serves an exported fetch on loopback", func() {
		dir := tree{"app.ts": `export default { port: 0, fetch: (): Response => new Response('one') };`}.writeTempDir()
		session := startDev(dir, "app.ts")
		client := newHTTPClient(true)
		waitForOutput(session.Err, `serving http://127\.0\.0\.1:\d+\n`)
		url := regexp.MustCompile(`http://\S+`).FindString(string(session.Err.Contents()))
		Expect(fetchText(client, url)).To(Equal("one"))
		tree{"app.ts": `export default { port: 0, fetch: () => new Response('two') };`}.writeTo(dir)
		waitForOutput(session.Err, "reloaded app.ts")
		Expect(fetchText(client, url)).To(Equal("two"))
	})

	It("restarts when an --env-file changes", func() {
		dir := tree{"config/.env": "PORT=0\nNAME=one", "app.mjs": `import name from 'kept'; console.log('name', name); export default { fetch: () => new Response(name) };`,
			"node_modules/kept/index.js": `module.exports = process.env.NAME;`}.writeTempDir()
		session := startDev(dir, "--env-file", "config/.env", "--env-file-if-exists", ".env.local", "app.mjs")
		client := newHTTPClient(true)
		waitForOutput(session.Err, `serving http://127\.0\.0\.1:\d{5}\n`)
		url := regexp.MustCompile(`http://\S+`).FindString(string(session.Err.Contents()))
		tree{"config/.env": "PORT=0\nNAME=two"}.writeTo(dir)
		waitForOutput(session.Out, "name two")
		Expect(fetchText(client, url)).To(Equal("two"))

		By("creating an optional file")
		tree{".env.local": "NAME=three"}.writeTo(dir)
		waitForOutput(session.Out, "name three")

		By("deleting a file, which stops neither the program nor its updates")
		Expect(os.Remove(filepath.Join(dir, "config/.env"))).To(Succeed())
		waitForOutput(session.Err, "the program keeps its environment: --env-file: open config/.env")
		tree{"app.mjs": `console.log('still', process.env.NAME);`}.writeTo(dir)
		waitForOutput(session.Out, "still three")
		Expect(string(session.Err.Contents())).NotTo(ContainSubstring("has ended"))
	})

	It("reloads a program whose top-level await never completes", func() {
		loop := `const name = '%s'; for (;;) await new Promise((resolve) => setTimeout(resolve, 10)), console.log(name, process.getActiveResourcesInfo().includes('Timeout'));`
		dir := tree{"main.mjs": fmt.Sprintf(loop, "one")}.writeTempDir()
		session := startDev(dir, "main.mjs")
		waitForOutput(session.Out, "one false")
		for _, next := range []string{"two", "three"} {
			tree{"main.mjs": fmt.Sprintf(loop, next)}.writeTo(dir)
			waitForOutput(session.Out, next+" false")
		}
	})

	It("runs examples/dev-server", func() {
		dir := tree{}.writeTempDir()
		Expect(os.CopyFS(dir, os.DirFS("../examples/dev-server"))).To(Succeed())
		GinkgoT().Setenv("PORT", "0")
		session := startDev(dir, "server.js")
		client := newHTTPClient(true)
		waitForOutput(session.Out, `http://\S+\n`)
		url := strings.TrimSpace(string(session.Out.Contents()))
		Expect(fetchText(client, url)).To(HavePrefix("Good morning. It has been 21 °C"))
		tree{"greeting.js": `export const greeting = 'Good night.';`}.writeTo(dir)
		waitForOutput(session.Err, `reloaded greeting.js \(3 modules`)
		Expect(fetchText(client, url)).To(HavePrefix("Good night."))
	})

	It("loads and reloads a project that was written for tsx, with --bundler", func() {
		dir := tree{
			"package.json": `{"type": "module"}`, "tsconfig.json": `{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}`,
			"main.ts":            `import { word, Word } from '@/words'; import { type } from './package.json'; console.log(word as Word, type, typeof __dirname);`,
			"src/words/index.ts": `export { word, Word } from './word.js';`,
			"src/words/word.ts":  `export type Word = string; export const word = 'one';`,
		}.writeTempDir()
		session := startDev(dir, "--bundler", "main.ts")
		waitForOutput(session.Out, "one module string")
		tree{"src/words/word.ts": `export type Word = string; export const word = 'two';`}.writeTo(dir)
		waitForOutput(session.Out, "two module string")
	})

	It("runs examples/instrumented-service", func() {
		GinkgoT().Setenv("PORT", "0")
		session := startDev("../examples/instrumented-service", "--import", "./src/register.js", "src/main.js")
		waitForOutput(session.Out, `http://\S+\n`)
		Expect(fetchText(newHTTPClient(true), strings.Fields(string(session.Out.Contents()))[1])).NotTo(BeEmpty())
		waitForOutput(session.Out, `GET /orders/1 .* ms\n  describeOrder .* ms\n    Table.find`)
	})

	It("lets the program handle Ctrl-C", func() {
		session := startDev(tree{"main.mjs": `process.on('SIGINT', () => setTimeout(() => process.exit(7))); console.log('ready');`}.writeTempDir(), "main.mjs")
		waitForOutput(session.Out, "ready")
		Eventually(session.Interrupt(), waitTimeout).Should(gexec.Exit(7))
	})

	It("fails for a missing entry file", func() {
		Expect(runCloche(tree{}.writeTempDir(), "dev", "absent.js")).To(And(HaveField("ExitCode", 1), HaveField("Stderr", ContainSubstring("absent.js"))))
	})
})
