package specs

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/cloche/cloche/clearcache"
	"github.com/cloche/cloche/hotreload"
	"github.com/cloche/cloche/mocking/instrument"
	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("instrumentation and reloading", func() {
	const failingStatement = `; throw new Error("broken")`
	launchApp := func(ctx context.Context, dir string, stdout io.Writer) *hotreload.App {
		app, err := hotreload.Start(hotreload.Options{Entry: "main.mjs", Manual: true, Realm: sandbox.Options{
			Grants: sandbox.GrantAll(), Dir: dir, Stdout: stdout, Extensions: []sandbox.Extension{instrument.Extension},
		}})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(app.Close)
		Expect(app.Reload(ctx)).To(HaveField("Running", true))
		return app
	}
	// startProbedApp runs a program whose global function probe calls two exports. The result edits a file, reloads, and returns the output of probe.
	startProbedApp := func(ctx context.Context, files tree) (editAndProbe func(name, text string) string) {
		files["main.mjs"] = `import "./tracing.mjs"; import * as api from "./api.mjs"; globalThis.probe = () => { api.own(); api.shared() }; setInterval(() => {}, 1e6)`
		files["shared.mjs"] = `export const shared = () => {}`
		dir := files.writeTempDir()
		stdout := gbytes.NewBuffer()
		app := launchApp(ctx, dir, stdout)
		return func(name, text string) string {
			GinkgoHelper()
			Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
			_, err := app.Reload(ctx)
			if strings.HasSuffix(text, failingStatement) {
				Expect(err).To(MatchError(ContainSubstring("Error: broken")))
			} else {
				Expect(err).NotTo(HaveOccurred())
			}
			before := len(stdout.Contents())
			Expect(app.Do(ctx, func(realm *sandbox.Realm) { _, _ = realm.Runtime().RunString("probe()") })).To(Succeed())
			return string(stdout.Contents()[before:])
		}
	}
	api := `export { shared } from "./shared.mjs"; export const own = () => `
	formatTracingModule := func(tag string) string {
		return `import { hook } from "cloche:instrument"
			const end = (call) => console.log("` + tag + `", call.path, call.result)
			hook({ file: "api.mjs" }, (m) => { m.wrap("own", { end }); m.wrap("shared", { end }) })`
	}

	It("patches each new version once, and keeps the old one's patch after a bad edit", func(ctx SpecContext) {
		editAndProbe := startProbedApp(ctx, tree{"tracing.mjs": formatTracingModule("a"), "api.mjs": api + "1"})
		Expect(editAndProbe("api.mjs", api+"2")).To(Equal("a own 2\na shared undefined\n"))
		Expect(editAndProbe("api.mjs", api+"3")).To(Equal("a own 3\na shared undefined\n"))
		Expect(editAndProbe("api.mjs", api+"4"+failingStatement)).To(Equal("a own 3\na shared undefined\n"))
		Expect(editAndProbe("api.mjs", `export const own = () => 5`+"\nexport { shared } from './shared.mjs'")).To(Equal("a own 5\na shared undefined\n"))
		Expect(editAndProbe("main.mjs", `import "./tracing.mjs"; import "./api.mjs"`+failingStatement)).To(Equal("a own 5\na shared undefined\n"))
	})

	It("removes a hook with the version that registered it", func(ctx SpecContext) {
		editAndProbe := startProbedApp(ctx, tree{"tracing.mjs": formatTracingModule("a"), "api.mjs": api + "1"})
		Expect(editAndProbe("tracing.mjs", formatTracingModule("b"))).To(Equal("b own 1\nb shared undefined\n"))
		Expect(editAndProbe("tracing.mjs", formatTracingModule("c")+failingStatement)).To(Equal("b own 1\nb shared undefined\n"))
	})

	It("traces a request once, on a connection that an earlier version accepted", func(ctx SpecContext) {
		server := `import http from "http"
			const server = http.createServer((_, response) => response.end(String(globalThis.seen))).listen(0, "127.0.0.1", () => console.log(server.address().port));`
		dir := tree{"main.mjs": `import "./tracing.mjs"; import "./server.mjs"`, "server.mjs": server, "tracing.mjs": `import { hook } from "cloche:instrument"
			globalThis.seen = 0
			hook({ builtin: "http" }, (m) => m.wrap("Server.prototype.emit", { start: (call) => { globalThis.seen += call.arguments[0] === "request" } }))`,
		}.writeTempDir()
		stdout := gbytes.NewBuffer()
		app := launchApp(ctx, dir, stdout)
		Eventually(ctx, stdout).Should(gbytes.Say(`\d+\n`))
		url := "http://127.0.0.1:" + strings.TrimSpace(string(stdout.Contents()))
		client := &http.Client{Transport: &http.Transport{}}
		defer client.CloseIdleConnections()
		fetchBody := func() ([]byte, error) {
			response, err := client.Get(url)
			Expect(err).NotTo(HaveOccurred())
			defer response.Body.Close()
			return io.ReadAll(response.Body)
		}
		Expect(fetchBody()).To(BeEquivalentTo("1"))
		Expect(os.WriteFile(filepath.Join(dir, "server.mjs"), []byte(server+"// edited"), 0o600)).To(Succeed())
		Expect(app.Reload(ctx)).To(HaveField("Evaluated", Not(BeEmpty())))
		Expect(fetchBody()).To(BeEquivalentTo("2"))
	})

	DescribeTable("does not keep a cleared module alive", func(ctx SpecContext, name string) {
		realm := instrumentedPackages.newRealm(sandbox.Options{})
		Expect(instrument.For(realm).Hook(ctx, instrument.Match{Package: name}, func(module *instrument.Module) error {
			return module.Wrap("add", instrument.Callbacks{})
		})).NotTo(BeNil())
		Expect(realm.Import(ctx, name)).Error().NotTo(HaveOccurred())
		report, err := clearcache.Clear(realm, name)
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Released(ctx)).To(Succeed())
	}, Entry(nil, "esm"), Entry(nil, "cjs"))
})
