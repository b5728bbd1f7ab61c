package specs

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("calls that Node runs on its thread pool", func() {
	DescribeTable("behave as on Node", matchesNode, expectOutput(`import fs from 'node:fs';
import promises from 'node:fs/promises';
import crypto from 'node:crypto';
import zlib from 'node:zlib';
const flushMicrotasks = async () => { for (let i = 0; i < 50; i++) await new Promise(process.nextTick); };
fs.mkdirSync('tree/a', { recursive: true });
fs.writeFileSync('tree/a/file', 'text');`),
		Entry("when a removal is not awaited", `
			const removal = promises.rm('tree', { recursive: true });
			await flushMicrotasks();
			log(fs.existsSync('tree'), await removal, fs.existsSync('tree'));`,
			`true undefined false`),
		Entry("when a copy is not awaited", `
			const copy = promises.cp('tree', 'copy', { recursive: true });
			await flushMicrotasks();
			log(fs.existsSync('copy/a/file'), await copy, fs.readFileSync('copy/a/file', 'utf8'));`,
			`false undefined text`),
		Entry("when a write is not awaited", `
			const write = promises.writeFile('large', Buffer.alloc(1 << 22));
			await flushMicrotasks();
			log(fs.statSync('large', { throwIfNoEntry: false })?.size > 0, await write, fs.statSync('large').size);`,
			`false undefined 4194304`),
		Entry("when a recursive mkdir is not awaited", `
			promises.mkdir('a/b/c/d/e/f', { recursive: true });
			log(await captureError(() => promises.writeFile('a/b/c/d/e/f/out', '')));`,
			`ENOENT: ENOENT: no such file or directory, open 'a/b/c/d/e/f/out'`),
		Entry("when JavaScript changes a buffer after the call", `
			const data = Buffer.alloc(1 << 22, 'before'), write = promises.writeFile('out', data);
			data.write('after!');
			await write;
			log(fs.readFileSync('out', 'utf8').slice(0, 6));`,
			`after!`),
		Entry("when JavaScript polls for the effect without yielding", `
			fs.unlink('tree/a/file', () => log('callback'));
			while (fs.existsSync('tree/a/file'));
			log('removed');`,
			"removed\ncallback"),
		Entry("when a file handle is closed with a write in progress", `
			const handle = await promises.open('out', 'w'), write = handle.writeFile('text');
			await handle.close();
			log(await write, fs.readFileSync('out', 'utf8'));`,
			`undefined text`),
		Entry("when microtasks are flushed", `
			const completed = [], record = (name) => () => completed.push(name);
			crypto.randomBytes(1, record('randomBytes'));
			crypto.randomFill(Buffer.alloc(1), record('randomFill'));
			crypto.generateKey('hmac', { length: 64 }, record('generateKey'));
			crypto.subtle.digest('SHA-256', Buffer.alloc(1)).then(record('digest'));
			zlib.gzip('text', record('gzip'));
			zlib.createGzip().on('end', record('createGzip')).end('text').resume();
			fs.opendirSync('tree').read(record('read'));
			await flushMicrotasks();
			log(completed.length);
			process.on('exit', () => log(completed.length));`,
			"0\n7"),
	)

	It("have no effect until JavaScript yields, and call back after pending immediates", func() {
		tree{
			"package.json": `{"cloche": {"dialect": "jest", "computeFactor": 1e6}}`,
			"a.test.js": `const fs = require('fs');
				test('it', async () => {
					const order = [], write = fs.promises.writeFile('file', 'text');
					setImmediate(() => order.push('immediate'));
					await null;
					expect(fs.existsSync('file')).toBe(false);
					await write;
					expect(order).toEqual(['immediate']);
				});`,
		}.runSuite().expectAllPassed(1)
	})

	It("do not block the loop on a named pipe", func() {
		root := tree{"main.mjs": `import fs from 'node:fs/promises';
			const contents = fs.readFile('pipe', 'utf8');
			await new Promise((resolve) => setTimeout(resolve, 10));
			await fs.writeFile('pipe', 'text');
			console.log(await contents);`}.writeTempDir()
		if exec.Command("mkfifo", filepath.Join(root, "pipe")).Run() != nil {
			Skip("mkfifo is not available")
		}
		Expect(runInRealmAndGetOutput(sandbox.Options{Dir: root, Grants: sandbox.Grants{Write: []string{root}}}, "./main.mjs")).To(Equal("text"))
	})

	It("finish their work when the realm closes, within its grant, and call no callback", func() {
		root := tree{"granted/file": "old", "other": "old", "granted/main.mjs": `import fs from 'node:fs';
			for (const name of ['file', '../other']) fs.writeFile(name, 'new', () => fs.writeFileSync('called', ''));`}.writeTempDir()
		granted := filepath.Join(root, "granted")
		realm, err := sandbox.New(sandbox.Options{Dir: granted, Grants: sandbox.Grants{Write: []string{granted}}})
		Expect(err).NotTo(HaveOccurred())
		Expect(realm.Import(context.Background(), "./main.mjs")).Error().NotTo(HaveOccurred())
		realm.Close()
		Expect(os.ReadFile(filepath.Join(granted, "file"))).To(BeEquivalentTo("new"))
		Expect(os.ReadFile(filepath.Join(root, "other"))).To(BeEquivalentTo("old"))
		Expect(filepath.Join(granted, "called")).NotTo(BeAnExistingFile())
	})

	It("complete under fake timers", func() {
		createJestFile(`const fs = require('fs');
			test('fake timers', async () => {
				jest.useFakeTimers();
				await fs.promises.writeFile('file', 'text');
				expect(await fs.promises.readFile('file', 'utf8')).toBe('text');
			});`).runSuite().expectAllPassed(1)
	})
})
