package specs

import (
	"bufio"
	"context"
	"os"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gleak"
	"pgregory.net/rapid"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules/loader"
)

var _ = Describe("a realm's built-ins", func() {
	It("do not share patches, the environment or the working directory with other realms", func() {
		options := sandbox.Options{Env: map[string]string{"NAME": "given"}, FS: tree{"sub/file": "", "main.mjs": `
			import fs from 'node:fs';
			import { EventEmitter } from 'node:events';
			import { getDefaultHighWaterMark, setDefaultHighWaterMark } from 'node:stream';
			import { inspect } from 'node:util';
			console.log(process.env.NAME, process.cwd(), process.exitCode, typeof fs.readFileSync, typeof Buffer.prototype.fill, typeof setTimeout,
				EventEmitter.defaultMaxListeners, getDefaultHighWaterMark(true), inspect.defaultOptions.depth, process.listenerCount('x'));
			process.env.NAME = 'changed';
			process.on('x', () => {}).chdir('sub');
			setDefaultHighWaterMark(true, 1);
			process.exitCode = fs.readFileSync = Buffer.prototype.fill = globalThis.setTimeout = EventEmitter.defaultMaxListeners = inspect.defaultOptions.depth = 0;
		`}.toFS()}
		options.Loader.Cache = &loader.Cache{}
		for range 2 {
			Expect(runInRealmAndGetOutput(options, "main.mjs")).To(Equal("given / undefined function function function 10 16 2 0"))
		}
	})

	Describe("in a closed realm", func() {
		var options sandbox.Options
		BeforeEach(func() {
			dir := tree{"main.cjs": `
				require('fs').openSync(__filename);
				require('fs').readFile(__filename, () => {});
				setInterval(() => {}, 1000, Buffer.alloc(10_000));
				process.on('exit', console.log);
			`}.writeTempDir()
			options = sandbox.Options{Dir: dir, Grants: sandbox.Grants{Disk: true}}
			options.Loader.Cache = &loader.Cache{}
		})
		createAndCloseRealms := func(count int) {
			for range count {
				realm, err := sandbox.New(options)
				Expect(err).NotTo(HaveOccurred())
				Expect(realm.Import(context.Background(), "./main.cjs")).Error().NotTo(HaveOccurred())
				realm.Close()
			}
		}
		findLowestFreeDescriptor := func() int {
			file, err := os.Open(options.Dir)
			Expect(err).NotTo(HaveOccurred())
			defer file.Close()
			return int(file.Fd())
		}

		It("leak no file descriptor", func() {
			// With the garbage collector off, no finalizer can close a file that Close left open.
			defer debug.SetGCPercent(debug.SetGCPercent(-1))
			createAndCloseRealms(1)
			before := findLowestFreeDescriptor()
			createAndCloseRealms(50)
			Expect(findLowestFreeDescriptor()).To(BeNumerically("<=", before))
		})

		DescribeTable("leak no goroutine, and less than 1 MiB in total", func(realmCount int) {
			createAndCloseRealms(50)
			goroutines := gleak.Goroutines()
			before := measureLiveHeap()
			createAndCloseRealms(realmCount)
			Expect(measureLiveHeap()).To(BeNumerically("<", before+1<<20))
			Eventually(gleak.Goroutines).ShouldNot(gleak.HaveLeaked(goroutines))
		}, Entry("over 200 realms", 200), Entry("over 10,000 realms", longLeakSpec, 10_000))
	})

	It("can all be imported, and report an unsupported API when it is used", func() {
		Expect(runInRealmAndGetOutput(sandbox.Options{FS: tree{"main.mjs": builtinPrelude + `
			import { builtinModules } from 'node:module';
			import { Worker, isMainThread } from 'node:worker_threads';
			for (const name of builtinModules) Object.values(await import(name));
			log(isMainThread, await captureError(() => new Worker('a.js')));
		`}.toFS()}, "main.mjs")).To(Equal("true ERR_NOT_SUPPORTED: node:worker_threads.Worker is not supported by cloche"))
	})

	It("hide the host's user and network, and end only the realm on a signal to itself", func() {
		Expect(runInRealmAndGetOutput(sandbox.Options{FS: tree{"main.mjs": `
			import os from 'node:os';
			console.log({ ...process.env }, os.homedir(), os.hostname(), os.networkInterfaces());
		`}.toFS()}, "main.mjs")).To(Equal("{} / localhost {}"))
		Expect(runCloche(tree{"main.mjs": "process.kill(process.pid)"}.writeTempDir(), "run", "main.mjs").ExitCode).To(Equal(143))
	})

	It("report an exception in a microtask like any other uncaught error", func() {
		result := runCloche(tree{"main.mjs": `
			process.on('exit', (code) => console.log(code));
			queueMicrotask(() => { throw new Error('late'); });
		`}.writeTempDir(), "run", "main.mjs")
		Expect(result.Stderr).To(HavePrefix("Error: late\n"))
		Expect(result.Stdout).To(Equal("1\n"))
	})

	It("read the realm's stdin", func() {
		options := sandbox.Options{Stdin: strings.NewReader("a\r\nb"), FS: tree{"main.mjs": `
			import { createInterface } from 'node:readline';
			for await (const line of createInterface({ input: process.stdin })) process.stdout.write('[' + line + ']');
		`}.toFS()}
		Expect(runInRealmAndGetOutput(options, "main.mjs")).To(Equal("[a][b]"))
	})

	It("decode any text identically wherever it is split", func() {
		options := sandbox.Options{FS: tree{"main.mjs": `
			import { StringDecoder } from 'node:string_decoder';
			for (const text of process.argv) for (const encoding of ['utf8', 'utf16le', 'latin1', 'hex', 'base64', 'base64url']) {
				const bytes = Buffer.from(text, encoding === 'utf16le' ? encoding : 'utf8');
				for (let cut = 0; cut <= bytes.length; cut++) {
					const decoder = new StringDecoder(encoding);
					const decoded = decoder.write(bytes.subarray(0, cut)) + decoder.end(bytes.subarray(cut));
					if (!Buffer.from(decoded, encoding).equals(bytes)) console.log(text, encoding, cut);
				}
			}
			console.log(process.argv.length);
		`}.toFS(), Argv: rapid.SliceOfN(rapid.StringN(0, 8, -1), 50, 50).Example(1)}
		Expect(runInRealmAndGetOutput(options, "main.mjs")).To(Equal("50"))
	})

	It("deliver the signals of cloche run to the program's listener", func(ctx SpecContext) {
		cmd := newCommand(ctx, tree{"main.mjs": `
			const timer = setTimeout(() => {}, 1e6);
			process.on('SIGTERM', () => { process.exitCode = 7; clearTimeout(timer); });
			console.log('listening');
		`}.writeTempDir(), "run", "main.mjs")
		stdout, err := cmd.StdoutPipe()
		Expect(err).NotTo(HaveOccurred())
		Expect(cmd.Start()).To(Succeed())
		Expect(bufio.NewReader(stdout).ReadString('\n')).To(Equal("listening\n"))
		Expect(cmd.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Expect(cmd.Wait()).To(MatchError("exit status 7"))
	})
})

// FuzzBuiltinParsers checks that no text makes the built-ins' parsers panic or throw, and that path.normalize is idempotent.
func FuzzBuiltinParsers(f *testing.F) {
	for _, seed := range []string{"", `\\host\share\..\a`, "C:a/../b.c", "A='1' # x\nB=\"\\n\"", "%s %j%%", "aG-_k=", "**/{a,[b"} {
		f.Add(seed)
	}
	files := tree{"main.cjs": `
		const [text] = process.argv, util = require('util'), path = require('path');
		util.parseEnv(text), util.format(text, text, {}), Buffer.from(text, 'base64'), Buffer.from(text, 'hex'), path.matchesGlob(text, text);
		for (const flavor of [path.posix, path.win32]) flavor.parse(text), flavor.relative(text, flavor.join(text, text)), flavor.basename(text, text.slice(1));
		require('assert').equal(path.posix.normalize(path.posix.normalize(text)), path.posix.normalize(text));
	`}.toFS()
	f.Fuzz(func(t *testing.T, text string) {
		realm, err := sandbox.New(sandbox.Options{FS: files, Argv: []string{text}})
		if err == nil {
			defer realm.Close()
			_, err = realm.Import(t.Context(), "./main.cjs")
		}
		if err != nil {
			t.Fatal(err)
		}
	})
}

// BenchmarkBuiltinFirstUse measures a new realm that uses one built-in, to compare with one that uses none.
func BenchmarkBuiltinFirstUse(b *testing.B) {
	for _, use := range [][2]string{
		{"nothing", "0"},
		{"process.env", "process.env.NODE_ENV"},
		{"console.log", "console.log('a', { b: 1 })"},
		{"setTimeout", "setTimeout(() => {})"},
		{"Buffer", "Buffer.from('a')"},
		{"events", "require('events')"},
		{"path", "require('path').join('a')"},
		{"fs", "require('fs').existsSync('a')"},
		{"util", "require('util').format('a')"},
		{"assert", "require('assert').equal(1, 1)"},
		{"process.stdout", "process.stdout.write('a')"},
	} {
		options := sandbox.Options{FS: tree{"main.cjs": use[1]}.toFS(), Loader: loader.Options{Cache: &loader.Cache{}}}
		b.Run(use[0], func(b *testing.B) {
			for b.Loop() {
				realm, err := sandbox.New(options)
				if err == nil {
					_, err = realm.Import(b.Context(), "./main.cjs")
				}
				if err != nil {
					b.Fatal(err)
				}
				realm.Close()
			}
		})
	}
}
