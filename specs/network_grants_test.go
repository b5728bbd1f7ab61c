package specs

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"

	"github.com/cloche/cloche/sandbox"
)

// startCountingServer starts a loopback server that is closed after the spec, and counts its connections.
func startCountingServer(handler http.HandlerFunc) (port string, connections *atomic.Int32) {
	connections = &atomic.Int32{}
	server := httptest.NewUnstartedServer(handler)
	server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
		if state == http.StateNew {
			connections.Add(1)
		}
	}
	server.Start()
	DeferCleanup(server.Close)
	return strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port), connections
}

var _ = Describe("a realm's grants", func() {
	// getErrorText awaits expression in a realm with grants, and returns the code and message of its error.
	getErrorText := func(grants sandbox.Grants, port, expression string) string {
		GinkgoHelper()
		source := builtinPrelude + loopbackPrelude + `
			import cp from 'node:child_process'; import dns from 'node:dns/promises'; import https from 'node:https'; import tls from 'node:tls';
			const port = ` + port + `, rethrowCause = (error) => { throw error.cause; };
			log(await captureError(() => ` + expression + `));`
		return runInRealmAndGetOutput(sandbox.Options{FS: tree{"main.mjs": source}.toFS(), Grants: grants}, "main.mjs")
	}

	DescribeTable("deny network access without a host grant, and with one for another host",
		func(expression string) {
			port, connections := startCountingServer(http.NotFound)
			for _, hosts := range [][]string{nil, {"other.test"}} {
				Expect(getErrorText(sandbox.Grants{Hosts: hosts}, port, expression)).To(MatchRegexp(`^EACCES: .*no network access to \S+ was granted`))
			}
			Expect(connections.Load()).To(BeZero())
		},
		Entry("net.connect", `once(net.connect(port, host), 'connect')`),
		Entry("a granted name with a custom lookup function", `once(net.connect({ port, host: 'other.test', lookup: (n, o, done) => done(null, host, 4) }), 'connect')`),
		Entry("tls.connect", `once(tls.connect(port, host), 'secureConnect')`),
		Entry("http.get", `once(http.get({ port, host }), 'response')`),
		Entry("https.get", `once(https.get({ port, host }), 'response')`),
		Entry("fetch", `fetch('http://' + host + ':' + port).catch(rethrowCause)`),
		Entry("listen", `serve(http.createServer())`),
		Entry("dns.lookup", `dns.lookup('localhost')`),
	)

	It("are checked at each redirect", func() {
		other, connections := startCountingServer(http.NotFound)
		port, _ := startCountingServer(func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://127.0.0.1:"+other, http.StatusFound)
		})
		grants := sandbox.Grants{Hosts: []string{"127.0.0.1:" + port}}
		Expect(getErrorText(grants, port, `fetch('http://' + host + ':' + port).catch(rethrowCause)`)).To(And(HavePrefix("EACCES"), HaveSuffix(other)))
		Expect(connections.Load()).To(BeZero())
	})

	It("deny a Unix socket without the disk grant", func() {
		path := filepath.Join(GinkgoT().TempDir(), "s")
		listen := `once(net.createServer().listen(` + strconv.Quote(path) + `).unref(), 'listening')`
		Expect(getErrorText(sandbox.Grants{Hosts: []string{"*"}}, "0", listen)).To(ContainSubstring("requires a grant of the entire file system"))
		Expect(path).NotTo(BeAnExistingFile())
	})

	DescribeTable("deny subprocesses without the subprocess grant",
		func(expression string) {
			Expect(getErrorText(sandbox.Grants{Hosts: []string{"127.0.0.1"}}, "0", expression)).To(MatchRegexp(`^EACCES: .*subprocesses were not granted`))
		},
		Entry("spawn", `once(cp.spawn('echo'), 'exit')`),
		Entry("fork", `once(cp.fork('main.mjs'), 'exit')`),
		Entry("exec", `new Promise((_, reject) => cp.exec('echo', reject))`),
		Entry("execFile", `new Promise((_, reject) => cp.execFile('echo', reject))`),
		Entry("spawnSync", `{ throw cp.spawnSync('echo').error; }`),
		Entry("execSync", `cp.execSync('echo')`),
		Entry("execFileSync", `cp.execFileSync('echo')`),
	)
})

var _ = Describe("closing a realm", func() {
	It("closes its servers, sockets, requests and codecs, and leaks no goroutine", func(ctx SpecContext) {
		before := gleak.Goroutines()
		realm := tree{"main.mjs": loopbackPrelude + createCertificatePrelude() + `
			import https from 'node:https'; import zlib from 'node:zlib';
			const port = await serve(http.createServer((req, res) => req.url === '/done' ? res.end() : res.write('never ends')));
			const origin = 'http://' + host + ':' + port;
			await fetch(origin, { method: 'POST', duplex: 'half', body: new ReadableStream({ start: (out) => out.enqueue(Buffer.from('a')) }) });
			await (await fetch(origin + '/done')).text();
			await once(http.get(origin), 'response');
			await once(https.get({ host, port: await serve(https.createServer(identity, (req, res) => res.write('a'))), rejectUnauthorized: false }), 'response');
			await new Promise((resolve) => zlib.createGunzip().write(zlib.gzipSync('a').subarray(0, 12), resolve));
			net.connect(port, host).write(Buffer.alloc(1e6));
			export default port;
		`}.newRealm(sandbox.Options{Grants: sandbox.Grants{Hosts: []string{"127.0.0.1"}}})
		port, err := importDefault(ctx, realm, "./main.mjs")
		Expect(err).NotTo(HaveOccurred())
		realm.Close()

		listener, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port))
		Expect(err).NotTo(HaveOccurred(), "the port should be free at once")
		listener.Close()
		Eventually(gleak.Goroutines).WithTimeout(time.Minute).ShouldNot(gleak.HaveLeaked(before))
	})

	It("kills its subprocesses and their descendants", func(ctx SpecContext) {
		if runtime.GOOS != "linux" {
			Skip("only Linux lists a process's descendants")
		}
		before := gleak.Goroutines()
		realm := tree{"main.mjs": `
			import { spawn } from 'node:child_process'; import { once } from 'node:events';
			export default String(await once(spawn('sleep 600 & echo $$ $!; wait', { shell: true }).stdout, 'data'));
		`}.newRealm(sandbox.Options{Grants: sandbox.Grants{Subprocesses: true}})
		pids, err := importDefault(ctx, realm, "./main.mjs")
		Expect(err).NotTo(HaveOccurred())
		realm.Close()

		Expect(strings.Fields(pids.(string))).To(HaveLen(2))
		for pid := range strings.FieldsSeq(pids.(string)) {
			// A process that has ended has no command line, even before it is reaped.
			Eventually(func() []byte {
				line, _ := os.ReadFile("/proc/" + pid + "/cmdline")
				return line
			}).WithTimeout(time.Minute).Should(BeEmpty())
		}
		Eventually(gleak.Goroutines).WithTimeout(time.Minute).ShouldNot(gleak.HaveLeaked(before))
	})

	It("is not blocked by a synchronous subprocess after an abort", func() {
		if runtime.GOOS == "windows" {
			Skip("there is no sleep command")
		}
		realm := tree{"main.cjs": `require('child_process').execFileSync('sleep', ['600'])`}.newRealm(sandbox.Options{Grants: sandbox.Grants{Subprocesses: true}})
		ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
		defer cancel()
		Expect(realm.Import(ctx, "./main.cjs")).Error().To(MatchError(context.DeadlineExceeded))
	})
})
