package specs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gleak"

	"github.com/cloche/cloche/vmmodules"
)

var _ = Describe("hotreload", func() {
	const timerCountExpression = `process.getActiveResourcesInfo().filter((kind) => kind === 'Timeout').length`

	Describe("an update", func() {
		It("evaluates the changed module and its importers, and no other", func() {
			app := startHotApp(tree{
				"main.mjs": `import { a } from './a.mjs'; import './other.mjs'; console.log('main', a, import.meta.main);`,
				"a.mjs":    `import './below.mjs'; export const a = 1;`, "other.mjs": `console.log('other');`, "below.mjs": `console.log('below');`,
			})
			Expect(app.applyEdit(tree{"a.mjs": `import './below.mjs'; export const a = 2;`})).To(Equal([]string{"main 2 true"}))
			Expect(app.applyEdit(tree{"other.mjs": `console.log('other');`})).To(BeEmpty())
		})

		It("reloads CommonJS, JSON, text and TypeScript", func() {
			app := launchHotApp("main.cjs", tree{
				"main.cjs": `console.log(require('./data.json').n, require('./typed.mts').text, require.main === module);`, "data.json": `{"n":1}`,
				"typed.mts": `import page from './page.txt' with { type: 'text' }; export const text: string = page;`, "page.txt": `old`,
			})
			Expect(app.applyEdit(nil)).To(Equal([]string{"1 old true"}))
			Expect(app.applyEdit(tree{"data.json": `{"n":2}`})).To(Equal([]string{"2 old true"}))
			Expect(app.applyEdit(tree{"page.txt": `new`})).To(Equal([]string{"2 new true"}))
		})

		It("stops at a module that accepts itself, whose importers, re-exports and namespaces see the new bindings", func() {
			formatLeaf := func(n int) string {
				return fmt.Sprintf(`export let n = %d; export const bump = () => n++; import.meta.hot.accept((next) => console.log('accepted', n, next.n));`, n)
			}
			app := startHotApp(tree{
				"main.mjs": `import { n, renamed, bump } from './barrel.mjs'; import * as all from './barrel.mjs'; const late = await import('./leaf.mjs'), kept = all;
					globalThis.read = () => (bump(), [n, renamed, kept.n, all.inner.n, late.n, all.added].join()); console.log('main');`,
				"barrel.mjs": `export * from './leaf.mjs'; export { n as renamed } from './leaf.mjs'; export * as inner from './leaf.mjs';`, "leaf.mjs": formatLeaf(10),
			})
			Expect(app.applyEdit(tree{"leaf.mjs": formatLeaf(20)})).To(Equal([]string{"accepted 10 20"}))
			Expect(app.evaluateExpression("read()")).To(Equal("21,21,21,21,21,"))
			Expect(app.applyEdit(tree{"leaf.mjs": formatLeaf(30) + `export const added = 'added';`})).To(Equal([]string{"accepted 21 30"}))
			Expect(app.evaluateExpression("read()")).To(Equal("31,31,31,31,31,added"))
		})

		It("stops at an importer that accepts its dependencies", func() {
			app := startHotApp(tree{
				"main.mjs": `import a from './a.mjs'; import b from './b.cjs'; console.log('main');
					import.meta.hot.accept('./a.mjs', (next) => console.log('one', next.default, a));
					import.meta.hot.accept(['./a.mjs', './b.cjs'], ([x, y]) => console.log('many', x?.default, y?.default, b));`,
				"a.mjs": `export { default } from './deep.mjs';`, "deep.mjs": `export default 1;`, "b.cjs": `module.exports = 'b';`,
			})
			Expect(app.applyEdit(tree{"deep.mjs": `export default 2;`})).To(Equal([]string{"one 2 2", "many 2 undefined b"}))
			Expect(app.applyEdit(tree{"b.cjs": `module.exports = 'c';`})).To(Equal([]string{"many undefined c c"}))
		})

		It("awaits dispose just before the new code, and preserves hot.data", func() {
			source := `const { hot } = import.meta; console.log('run', hot.data.n ??= 0); hot.dispose(async (data) => { await new Promise(setImmediate); console.log('dispose', data.n++); });`
			app := startHotApp(tree{"main.mjs": source})
			Expect(app.applyEdit(tree{"main.mjs": source + ";"})).To(Equal([]string{"dispose 0", "run 1"}))
		})

		It("prunes modules that are no longer imported", func() {
			app := startHotApp(tree{
				"main.mjs": `import './a.mjs';`, "a.mjs": `import './b.mjs';`,
				"b.mjs": `import './a.mjs'; setInterval(() => {}, 1e6); import.meta.hot.dispose(() => console.log('dispose')); import.meta.hot.prune(() => console.log('prune'));`,
			})
			Expect(app.applyEdit(tree{"main.mjs": `// nothing`})).To(Equal([]string{"dispose", "prune"}))
			Expect(app.evaluateExpression(timerCountExpression)).To(Equal("0"))
		})

		It("propagates an update that a module invalidates", func() {
			leaf := `export default %d; console.log('leaf'); import.meta.hot.accept((next) => next.default > 1 && import.meta.hot.invalidate());`
			app := startHotApp(tree{"main.mjs": `import n from './leaf.mjs'; console.log('main', n);`, "leaf.mjs": fmt.Sprintf(leaf, 0)})
			Expect(app.applyEdit(tree{"leaf.mjs": fmt.Sprintf(leaf, 1)})).To(Equal([]string{"leaf"}))
			Expect(app.applyEdit(tree{"leaf.mjs": fmt.Sprintf(leaf, 2)})).To(Equal([]string{"leaf", "main 2"}))
		})

		It("replaces a cycle as a unit, ignoring accept calls inside it", func() {
			app := startHotApp(tree{
				"main.mjs": `import './a.mjs'; import.meta.hot.accept('./a.mjs'); console.log('main');`,
				"a.mjs":    `import './b.mjs'; import.meta.hot.accept('./b.mjs'); console.log('a');`, "b.mjs": `import './a.mjs'; console.log('b');`,
			})
			Expect(app.applyEdit(tree{"b.mjs": `import './a.mjs'; console.log('b2');`})).To(Equal([]string{"b2", "a"}))
		})

		It("applies a changed package.json, and a new file that shadows another", func() {
			app := launchHotApp("main.cjs", tree{
				"package.json": `{"imports":{"#x":"./one.cjs"}}`, "one.cjs": `module.exports = 1;`, "two.cjs": `module.exports = 2;`,
				"main.cjs": `console.log(require('#x'), require('./lib'));`, "lib/index.js": `module.exports = 'directory';`,
			})
			Expect(app.applyEdit(nil)).To(Equal([]string{"1 directory"}))
			Expect(app.applyEdit(tree{"package.json": `{"imports":{"#x":"./two.cjs"}}`})).To(Equal([]string{"2 directory"}))
			Expect(app.applyEdit(tree{"lib.js": `module.exports = 'file';`})).To(Equal([]string{"2 file"}))
		})

		It("computes the value of the last valid sources, for any graph, boundaries and edits", func() {
			random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
			const modules = 8
			type source struct {
				own     int
				imports []int
			}
			var sources [modules]source
			// Imports may form cycles, so a module calls only modules with a higher index.
			generateModule := func(i int) (string, string) {
				sources[i] = source{own: random.IntN(1000)}
				text := ""
				sum := fmt.Sprint(sources[i].own)
				for j := 1; j < modules; j++ {
					if j > i && random.IntN(2) == 0 {
						text += fmt.Sprintf("import { f as f%d } from './m%d.mjs';", j, j)
						sum += fmt.Sprintf(" + f%d()", j)
						sources[i].imports = append(sources[i].imports, j)
						text += []string{"", "", fmt.Sprintf("import.meta.hot.accept('./m%d.mjs');", j)}[random.IntN(3)]
					} else if j < i && random.IntN(10) == 0 {
						text += fmt.Sprintf("import './m%d.mjs';", j)
					}
				}
				text += []string{"", "", "import.meta.hot.accept();", "import.meta.hot.dispose(() => {});", "await 0;"}[random.IntN(5)]
				return fmt.Sprintf("m%d.mjs", i), text + "export const f = () => " + sum + ";"
			}
			var computeValue func(i int) int
			computeValue = func(i int) int {
				sum := sources[i].own
				for _, j := range sources[i].imports {
					sum += computeValue(j)
				}
				return sum
			}
			project := tree{"main.mjs": `import { f } from './m0.mjs'; globalThis.read = () => f();`}
			for i := range modules {
				name, text := generateModule(i)
				project[name] = text
			}
			app := startHotApp(project)
			for range 100 {
				before := computeValue(0)
				edits := tree{}
				for range 1 + random.IntN(3) {
					name, text := generateModule(random.IntN(modules))
					edits[name] = text
				}
				if random.IntN(4) == 0 {
					name, text := generateModule(0)
					failure := []struct{ suffix, message string }{{"(", "SyntaxError"}, {"throw new Error('broken');", "Error: broken"}}[random.IntN(2)]
					edits[name] = text + failure.suffix
					app.applyFailingEdit(edits, failure.message)
					Expect(app.evaluateExpression("read()")).To(Equal(fmt.Sprint(before)))
					edits[name] = text
				}
				app.applyEdit(edits)
				Expect(app.evaluateExpression("read()")).To(Equal(fmt.Sprint(computeValue(0))))
			}
		})

		It("retains no memory or goroutine of old versions", func() {
			formatLeaf := func(n int) string {
				return fmt.Sprintf("export const payload = new Uint8Array(1 << 20), tag = String.raw`%d`; Number(setInterval(() => payload, 1e6)); process.on('ping', () => payload);", n)
			}
			app := startHotApp(tree{
				"main.mjs": `import * as all from './middle.mjs'; import.meta.hot.accept('./middle.mjs'); globalThis.all = all;`, "leaf.mjs": formatLeaf(0),
				"middle.mjs": `export * from './leaf.mjs'; import { createServer } from 'node:http'; import { tag } from './leaf.mjs';
					createServer((_, response) => response.end(tag)).listen(0, '127.0.0.1'); import.meta.hot.dispose(() => tag);`,
			})
			reloadVersions := func(from, to int) {
				for n := from; n < to; n++ {
					app.applyFailingEdit(tree{"leaf.mjs": formatLeaf(n) + "throw new Error('broken');"}, "Error: broken")
					app.applyEdit(tree{"leaf.mjs": formatLeaf(n)})
				}
				Expect(app.evaluateExpression("all.tag")).To(Equal(fmt.Sprint(to - 1)))
			}
			reloadVersions(1, 5)
			goroutines := gleak.Goroutines()
			before := measureLiveHeap()
			reloadVersions(5, 45)
			Eventually(func() int64 { return measureLiveHeap() - before }, waitTimeout).Should(BeNumerically("<", 1<<20))
			Eventually(gleak.Goroutines, waitTimeout).ShouldNot(gleak.HaveLeaked(goroutines))
		})
	})

	Describe("an invalid edit", func() {
		DescribeTable("leaves the last valid version running", func(accept, source string, phase vmmodules.Phase) {
			app := startHotApp(tree{
				"main.mjs": `import { n } from './leaf.mjs'; globalThis.read = () => n;`,
				"leaf.mjs": `export const n = 1; setInterval(() => {}, 1e6);` + accept,
			})
			update, err := app.tryReload(tree{"leaf.mjs": source})
			failure, _ := errors.AsType[*vmmodules.Error](err)
			Expect(failure).To(HaveField("Phase", phase))
			Expect(update.Details).To(MatchRegexp(`1 \| `))
			Expect(app.evaluateExpression("read() + ' ' + " + timerCountExpression)).To(Equal("1 1"))
			app.applyEdit(tree{"leaf.mjs": `export const n = 3;`})
			Expect(app.evaluateExpression("read() + ' ' + " + timerCountExpression)).To(Equal("3 0"))
		},
			Entry("a syntax error", "", `export const n = ;`, vmmodules.PhaseParse),
			Entry("a missing import", "", `export { n } from './absent.mjs';`, vmmodules.PhaseLoad),
			Entry("a missing export", "", `export const m = 2;`, vmmodules.PhaseLink),
			Entry("an export that is missing beyond a boundary", "import.meta.hot.accept();", `export const m = 2;`, vmmodules.PhaseLink),
			Entry("an exception", "", `export const n = 2; setInterval(() => {}, 1e6); throw new Error('broken');`, vmmodules.PhaseEvaluate),
			Entry("an exception after an await", "import.meta.hot.accept();", `export const n = 2; await new Promise(setImmediate); throw new Error('broken');`, vmmodules.PhaseEvaluate),
		)

		It("runs dispose only after it links, and the last valid source again if it throws", func() {
			app := startHotApp(tree{"main.mjs": `console.log('good'); import.meta.hot.dispose(() => console.log('dispose'));`})
			app.applyFailingEdit(tree{"main.mjs": `import './absent.mjs';`}, "Cannot find module")
			Expect(app.readNewLines()).To(BeEmpty())
			app.applyFailingEdit(tree{"main.mjs": `console.log('bad'); throw new Error('broken');`}, "Error: broken")
			Expect(app.readNewLines()).To(Equal([]string{"dispose", "bad", "good"}))
			Expect(app.applyEdit(tree{"main.mjs": `console.log('better');`})).To(Equal([]string{"dispose", "better"}))
		})

		It("is fixed by creating the missing file, or by reverting it", func() {
			app := startHotApp(tree{"main.mjs": `console.log('good');`})
			app.applyFailingEdit(tree{"main.mjs": `(`}, "SyntaxError")
			Expect(app.applyEdit(tree{"main.mjs": `console.log('good');`})).To(BeEmpty())
			app.applyFailingEdit(tree{"main.mjs": `import './new/file.mjs';`}, "Cannot find module")
			Expect(app.applyEdit(tree{"new/file.mjs": `console.log('new');`})).To(Equal([]string{"new"}))
		})

		It("can be fixed when it is the first version", func() {
			app := launchHotApp("main.mjs", tree{"main.mjs": `import './a.mjs';`, "a.mjs": `throw new Error('broken');`})
			app.applyFailingEdit(nil, "Error: broken")
			Expect(app.applyEdit(tree{"a.mjs": `console.log('fixed');`})).To(Equal([]string{"fixed"}))
		})

		It("is superseded by the next edit while it awaits", func() {
			app := startHotApp(tree{"main.mjs": `// good`})
			tree{"main.mjs": `console.log('waiting'); setInterval(() => {}, 1e6); await new Promise(() => {});`}.writeTo(app.dir)
			go func() { _, _ = app.Reload(context.Background()) }()
			Eventually(app.stdout, waitTimeout).Should(gbytes.Say("waiting"))
			Expect(app.applyEdit(tree{"main.mjs": `console.log('next');`})).To(Equal([]string{"waiting", "next"}))
			Expect(app.evaluateExpression(timerCountExpression)).To(Equal("0"))
		})

		It("restarts the program after process.exit", func() {
			app := startHotApp(tree{"main.mjs": `// good`})
			update, _ := app.tryReload(tree{"main.mjs": `process.exit(3);`})
			Expect(update.Ended).To(BeTrue())
			Expect(app.applyEdit(tree{"main.mjs": `console.log('again');`})).To(Equal([]string{"again"}))
		})
	})

	Describe("a version's resources", func() {
		It("are closed with it, while those of an unchanged module stay open", func() {
			main := `import { bus, target, pool } from './lib.mjs'; pool(); setInterval(() => {}, 1e6); const logVersion = () => console.log(%d);
				bus.on('ping', logVersion).once('ping', logVersion.bind()); target.addEventListener('ping', logVersion); process.on('ping', logVersion);`
			app := startHotApp(tree{"main.mjs": fmt.Sprintf(main, 1), "lib.mjs": `import { EventEmitter } from 'node:events';
				export const bus = new EventEmitter().on('ping', () => console.log('lib')), target = new EventTarget();
				let timer; export const pool = () => timer ??= setInterval(() => {}, 1e6);
				globalThis.ping = () => { bus.emit('ping'); target.dispatchEvent(new Event('ping')); process.emit('ping'); };`})
			app.applyEdit(tree{"main.mjs": fmt.Sprintf(main, 2)})
			Expect(app.evaluateExpression("ping(), " + timerCountExpression)).To(Equal("2"))
			Expect(app.readNewLines()).To(Equal([]string{"lib", "2", "2", "2", "2"}))
		})

		It("include the timers that its code sets after it is replaced", func() {
			app := startHotApp(tree{"main.mjs": `new Promise((resolve) => { globalThis.resume = resolve; }).then(() => setInterval(() => {}, 1e6));`})
			app.applyEdit(tree{"main.mjs": `// nothing`})
			app.evaluateExpression("resume()")
			Expect(app.evaluateExpression(timerCountExpression)).To(Equal("0"))
		})

		It("leave the next version's fs.watchFile working", func() {
			main := `import { watchFile } from 'node:fs'; watchFile('data.txt', { interval: 1 }, () => console.log('notified by %d'));`
			app := startHotApp(tree{"main.mjs": fmt.Sprintf(main, 1), "data.txt": ""})
			app.applyEdit(tree{"main.mjs": fmt.Sprintf(main, 2)})
			tree{"data.txt": "changed"}.writeTo(app.dir)
			Eventually(app.stdout, waitTimeout).Should(gbytes.Say("notified by 2"))
			Expect(app.readNewLines()).NotTo(ContainElement("notified by 1"))
		})

		It("include its sockets", func() {
			listener, err := net.Listen("tcp", "127.0.0.1:0")
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(listener.Close)
			app := startHotApp(tree{"main.mjs": fmt.Sprintf(`import { connect } from 'node:net'; connect(%d, '127.0.0.1').on('close', () => console.log('reconnect'));`, listener.Addr().(*net.TCPAddr).Port)})
			connection, err := listener.Accept()
			Expect(err).NotTo(HaveOccurred())
			DeferCleanup(connection.Close)
			Eventually(func() string { return app.evaluateExpression("process.getActiveResourcesInfo()") }, waitTimeout).Should(ContainSubstring("TCPSocketWrap"))
			app.applyEdit(tree{"main.mjs": `// nothing`})
			Expect(connection.SetDeadline(time.Now().Add(waitTimeout))).To(Succeed())
			Expect(io.ReadAll(connection)).To(BeEmpty())
			Expect(app.applyEdit(nil)).To(BeEmpty())
		})
	})

	Describe("a node:http server", func() {
		const listen = `(globalThis.server = createServer(handler)).listen(0, '127.0.0.1');`
		formatHandler := func(n int) string { return fmt.Sprintf(`export default (_, response) => response.end('%d');`, n) }

		DescribeTable("keeps its port, and serves the new version on every connection", func(main, accept string) {
			app := startHotApp(tree{
				"main.mjs":    `import { createServer } from 'node:http'; import handler from './handler.mjs'; import { serve } from 'framework';` + main,
				"handler.mjs": formatHandler(0) + accept,
				"node_modules/framework/index.js": `exports.serve = async (route, wait) => { if (wait) await wait;
					(globalThis.server = require('http').createServer((...both) => route(...both))).listen(0, '127.0.0.1'); };`,
			})
			Eventually(func() string { return app.evaluateExpression("globalThis.server?.listening") }, waitTimeout).Should(Equal("true"))
			url := app.getServerURL()
			keepAliveClient := newHTTPClient(true)
			closingClient := newHTTPClient(false)
			var stop atomic.Bool
			var clients sync.WaitGroup
			defer clients.Wait()
			defer stop.Store(true)
			clients.Go(func() {
				defer GinkgoRecover()
				for !stop.Load() {
					Expect(fetchText(closingClient, url)).To(MatchRegexp(`^\d$`))
				}
			})
			for n := 1; n < 5; n++ {
				app.applyFailingEdit(tree{"handler.mjs": formatHandler(9) + "throw new Error('broken');"}, "Error: broken")
				Expect(fetchText(keepAliveClient, url)).To(Equal(fmt.Sprint(n - 1)))
				app.applyEdit(tree{"handler.mjs": formatHandler(n) + accept})
				Expect(fetchText(keepAliveClient, url)).To(Equal(fmt.Sprint(n)))
				Expect(fetchText(closingClient, url)).To(Equal(fmt.Sprint(n)))
			}
			Expect(app.stderr.Contents()).To(BeEmpty())
		},
			Entry("in code that does not use import.meta.hot", listen, ""),
			Entry("when dispose closes it", listen+`const own = server; import.meta.hot.dispose(() => new Promise((done) => own.close(done)));`, ""),
			Entry("when it listens after the update", `setTimeout(() => {`+listen+`}, 10);`, ""),
			Entry("when a package listens for it", `serve(handler);`, ""),
			Entry("when its handler accepts itself", listen, "import.meta.hot.accept();"),
		)

		It("closes when a new version listens on another port", func() {
			app := startHotApp(tree{"main.mjs": `import { createServer } from 'node:http'; const handler = () => {};` + listen})
			url := app.getServerURL()
			probeListener, err := net.Listen("tcp", "127.0.0.1:0")
			Expect(err).NotTo(HaveOccurred())
			Expect(probeListener.Close()).To(Succeed())
			app.applyEdit(tree{"main.mjs": fmt.Sprintf(`import { createServer } from 'node:http'; createServer().listen(%d, '127.0.0.1');`, probeListener.Addr().(*net.TCPAddr).Port)})
			Expect(fetchText(newHTTPClient(false), url)).Error().To(MatchError(syscall.ECONNREFUSED))
		})

		It("finishes a request in flight on the versions that it started on", func() {
			createFiles := func(n int) tree {
				return tree{
					"bound.mjs": fmt.Sprintf(`export const bound = %d; import.meta.hot.accept();`, n), "late.mjs": fmt.Sprintf(`export default %d;`, n), "late.cjs": fmt.Sprintf(`module.exports = %d;`, n),
				}
			}
			project := createFiles(1)
			project["unchanged.mjs"] = `import { bound } from './bound.mjs'; export const read = () => bound;`
			project["main.mjs"] = `import { createServer } from 'node:http'; import { createRequire } from 'node:module'; import { read } from './unchanged.mjs';
				const require = createRequire(import.meta.url);
				async function handler(request, response) {
					if (request.url === '/slow') await new Promise((resolve) => { const timer = setInterval(() => globalThis.go && (clearInterval(timer), resolve()), 1); console.log('held'); });
					await new Promise((resolve) => setTimeout(resolve));
					response.end([read(), (await import('./late.mjs')).default, require('./late.cjs')].join());
				}` + listen
			app := startHotApp(project)
			url := app.getServerURL()
			client := newHTTPClient(false)
			slow := make(chan string, 1)
			Expect(fetchText(client, url)).To(Equal("1,1,1"))
			go func() {
				text, err := fetchText(client, url+"/slow")
				slow <- fmt.Sprint(text, " ", err)
			}()
			Eventually(app.stdout, waitTimeout).Should(gbytes.Say("held"))
			app.applyEdit(createFiles(2))
			app.applyEdit(createFiles(3))
			app.applyFailingEdit(tree{"late.mjs": `throw new Error('broken');`}, "Error: broken")
			Expect(fetchText(client, url)).To(Equal("3,3,3"))
			app.evaluateExpression("globalThis.go = true")
			Eventually(slow, waitTimeout).Should(Receive(Equal("1,1,1 <nil>")))
		})

		It("responds with 500 for a handler that throws, and keeps serving", func() {
			app := startHotApp(tree{"main.mjs": `import { createServer } from 'node:http'; const handler = () => { throw new Error('bug'); };` + listen})
			for range 2 {
				Expect(newHTTPClient(true).Get(app.getServerURL())).To(HaveHTTPStatus(http.StatusInternalServerError))
			}
			Expect(app.stderr).To(gbytes.Say("Error: bug"))
		})
	})

	Describe("as an http.Handler", func() {
		startServer := func(source string) (*hotApp, *httptest.Server) {
			app := launchHotApp("main.mjs", tree{"main.mjs": source})
			server := httptest.NewServer(app)
			DeferCleanup(server.Close)
			return app, server
		}

		It("passes on the method, URL, headers and body in both directions", func() {
			_, server := startServer(`export default { name: 'app', async fetch(request) {
				const headers = [['set-cookie', 'a=1'], ['set-cookie', 'b=2'], ['x-seen', [this.name, request.method, new URL(request.url).search, request.headers.get('content-type')].join()]];
				return new Response(request.body, { status: 201, headers });
			} };`)
			body := strings.Repeat("body", 50_000)
			response, err := server.Client().Post(server.URL+"/?q=1", "text/x", strings.NewReader(body))
			Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			Expect(response).To(And(HaveHTTPStatus(http.StatusCreated), HaveHTTPHeaderWithValue("x-seen", "app,POST,?q=1,text/x"), HaveHTTPBody(body)))
			Expect(response.Header).To(And(HaveKeyWithValue("Set-Cookie", []string{"a=1", "b=2"}), Not(HaveKey("Content-Type"))))
		})

		It("serves each update, and reports failures with HTTP status codes", func() {
			app, server := startServer(`(`)
			Expect(server.Client().Get(server.URL)).To(HaveHTTPStatus(http.StatusServiceUnavailable))
			app.applyEdit(tree{"main.mjs": `export default { fetch: () => 'text' };`})
			Expect(server.Client().Get(server.URL)).To(HaveHTTPStatus(http.StatusInternalServerError))
			Expect(app.stderr).To(gbytes.Say("must return a Response"))
			app.applyEdit(tree{"main.mjs": `export default { fetch: () => new Response('fixed') };`})
			Expect(fetchText(server.Client(), server.URL)).To(Equal("fixed"))
		})

		It("streams across an update, and clears the stream's timer when the client disconnects", func() {
			app, server := startServer(`export default { fetch: () => new Response(new ReadableStream({ start(c) { setInterval(() => c.desiredSize > 0 && c.enqueue(globalThis.next ?? 'a'), 1); }, cancel() { console.log('cancelled'); } })) };`)
			response, err := server.Client().Get(server.URL)
			Expect(err).NotTo(HaveOccurred())
			app.applyEdit(tree{"main.mjs": `globalThis.next = 'b';`})
			Eventually(gbytes.BufferReader(response.Body), waitTimeout).Should(gbytes.Say("b"))
			Expect(response.Body.Close()).To(Succeed())
			Eventually(app.stdout, waitTimeout).Should(gbytes.Say("cancelled"))
			Eventually(func() string { return app.evaluateExpression(timerCountExpression) }, waitTimeout).Should(Equal("0"))
		})
	})
})
