package specs

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a test's clock", func() {
	// With this computeFactor, interpreted JavaScript takes almost no time on the clock, however busy the machine is.
	expectBodyPassesScaled := func(body string) {
		GinkgoHelper()
		expectTestsPass(tree{
			"package.json": `{"cloche": {"dialect": "jest", "computeFactor": 1e6}}`,
			"a.test.js":    `const compute = () => { for (let i = 0; i < 1e6; i++); }; test('it', async () => {` + body + `});`,
		})
	}

	It("does not let a timer expire during interpreted JavaScript", func() {
		expectBodyPassesScaled(`
			const order = [], [date, uptime] = [Date.now(), performance.now()];
			const late = new Promise((resolve) => setTimeout(() => resolve(order.push('late')), 5));
			compute();
			expect(Math.max(Date.now() - date, performance.now() - uptime)).toBeLessThan(2);
			setTimeout(() => order.push('early'), 1);
			await late;
			expect(order).toEqual(['early', 'late']);`)
	})

	It("counts waiting in full", func() {
		expectBodyPassesScaled(`
			const start = Date.now();
			await new Promise((resolve) => setTimeout(resolve, 20));
			Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
			expect(Date.now() - start).toBeGreaterThanOrEqual(40);
			while (Date.now() - start < 60);`)
	})

	It("is not behind the modification time of a file", func() {
		expectBodyPassesScaled(`
			const fs = require('fs');
			compute();
			fs.writeFileSync('written', '');
			expect(Math.floor(fs.statSync('written').mtimeMs)).toBeLessThanOrEqual(Date.now());`)
	})

	DescribeTable("counts native work in full", func(work string) {
		expectBodyPassesScaled(`
			const crypto = require('crypto'), zlib = require('zlib'), data = Buffer.alloc(1 << 24, 'abc');
			const start = performance.now();
			` + work + `;
			expect(performance.now() - start).toBeGreaterThan(0.5);`)
	},
		Entry("in a key derivation", `crypto.pbkdf2Sync('password', 'salt', 1e5, 32, 'sha256')`),
		Entry("in a hash", `crypto.createHash('sha512').update(data).digest()`),
		Entry("in a cipher", `crypto.createCipheriv('aes-128-cbc', data.subarray(0, 16), data.subarray(0, 16)).update(data)`),
		Entry("in compression", `zlib.gzipSync(data)`),
		Entry("in an encoding", `data.toString('hex')`),
		Entry("in a file call", `require('fs').writeFileSync('large', data)`),
		Entry("in a subprocess", `require('child_process').execFileSync(process.execPath, ['--version'])`),
	)

	It("counts automocking in full, so that the time stamps around it differ", func() {
		tree{
			"package.json": `{"cloche": {"dialect": "vitest", "computeFactor": 1e6}}`,
			"a.test.js": `import { expect, test, vi } from 'vitest';
				const service = Object.fromEntries(Array.from({ length: 5000 }, (_, index) => ['method' + index, () => {}]));
				test('it', () => {
					const before = Date.now();
					vi.mockObject(service);
					expect(Date.now()).toBeGreaterThan(before);
				});`,
		}.runSuite().expectAllPassed(1)
	})

	DescribeTable("is consistent with a time stamp from another process", func(readTimeStamp string) {
		expectBodyPassesScaled(`
			const fs = require('fs'), { execFile, execFileSync, spawn } = require('child_process'), { once } = require('events');
			fs.writeFileSync('print.js', 'console.log(Date.now())');
			fs.writeFileSync('write.js', 'fs = require("fs"); fs.writeFileSync("partial", "" + Date.now()); fs.renameSync("partial", "stamp")');
			fs.writeFileSync('serve.js', 'const server = require("http").createServer((_, response) => response.end("" + Date.now()));' +
				'server.listen(0, "127.0.0.1", () => console.log(server.address().port))');
			let before = Date.now();
			compute();
			const timeStamp = Number(await (async () => {` + readTimeStamp + `})());
			expect(timeStamp).toBeGreaterThanOrEqual(before);
			expect(timeStamp).toBeLessThanOrEqual(Date.now());`)
	},
		Entry("in the output of a blocking call", `return execFileSync(process.execPath, ['print.js'])`),
		Entry("in a pipe", `return new Promise((resolve) => execFile(process.execPath, ['print.js'], (_, output) => resolve(output)))`),
		Entry("in a file", `spawn(process.execPath, ['write.js']); while (!fs.existsSync('stamp')) compute(); return fs.readFileSync('stamp')`),
		Entry("in a response", `
			const [port] = await once(spawn(process.execPath, ['serve.js']).stdout, 'data');
			before = Date.now();
			compute();
			return (await fetch('http://127.0.0.1:' + Number(port))).text()`),
	)

	It("is one clock for Date, performance, hrtime, uptime and timers", func() {
		expectBodyPassesScaled(`
			const read = () => [Date.now(), performance.timeOrigin + performance.now(), Number(process.hrtime.bigint()) / 1e6, process.uptime() * 1e3];
			const start = read(), order = [];
			setTimeout(() => order.push('overdue'), 5);
			compute();
			require('child_process').execFileSync(process.execPath, ['--version']);
			const end = read(), elapsed = end.map((time, index) => time - start[index]);
			expect(Math.max(...elapsed) - Math.min(...elapsed)).toBeLessThan(2);
			expect(Math.abs(end[0] - end[1])).toBeLessThan(2);
			await new Promise((resolve) => setTimeout(resolve, 1));
			expect(order).toEqual(['overdue']);`)
	})

	It("does not jump for a connection within the realm", func() {
		expectBodyPassesScaled(`
			const server = require('http').createServer((_, response) => response.end());
			await require('events').once(server.listen(0, '127.0.0.1'), 'listening');
			for (let i = 0; i < 10; i++) compute();
			await fetch('http://127.0.0.1:' + server.address().port);
			const beforeJump = Date.now();
			require('crypto').randomUUIDv7(); // Synchronizes the clock to the wall clock.
			expect(Date.now() - beforeJump).toBeGreaterThan(20);`)
	})

	It("does not jump for a file that has not changed", func() {
		expectBodyPassesScaled(`
			await new Promise((resolve) => setTimeout(resolve, 50));
			require('fs').readFileSync(__filename);
			for (let i = 0; i < 10; i++) compute();
			require('fs').readFileSync(__filename);
			const beforeJump = Date.now();
			require('crypto').randomUUIDv7(); // Synchronizes the clock to the wall clock.
			expect(Date.now() - beforeJump).toBeGreaterThan(20);`)
	})

	It("does not expire a pending timer between tests", func() {
		tree{
			"package.json": `{"cloche": {"dialect": "jest", "computeFactor": 1e6}}`,
			"a.test.js": `
				let fired = false;
				beforeAll(() => { setTimeout(() => { fired = true }, 10); for (let i = 0; i < 3e6; i++); });
				test('it', async () => { await new Promise((resolve) => setTimeout(resolve, 1)); expect(fired).toBe(false); });`,
		}.runSuite().expectAllPassed(1)
	})

	It("is the wall clock at a computeFactor of 1 without skipWaits", func() {
		tree{
			"package.json": `{"cloche": {"dialect": "jest", "computeFactor": 1, "skipWaits": false}}`,
			"a.test.js": `test('it', () => {
				const start = Date.now();
				for (let i = 0; i < 3e6; i++);
				const interpreted = Date.now() - start;
				require('crypto').randomUUIDv7(); // Synchronizes the clock to the wall clock.
				expect(Date.now() - start).toBeLessThan(5 * interpreted);
			}, 60_000);`,
		}.runSuite().expectAllPassed(1)
	})

	DescribeTable("times out a test that blocks as its runner does", func(runner, version, lateStatus, message string) {
		files := tree{
			"package.json":     `{"devDependencies": {"` + runner + `": "` + version + `"}}`,
			"vitest.config.js": `export default { test: { globals: true } }`,
			"a.test.js": `
				const block = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);
				test('blocks', () => { block(); }, 10);
				test('polls', () => { for (const end = Date.now() + 400; Date.now() < end;); }, 10);
				test('yields', async () => { block(); await new Promise((resolve) => setTimeout(resolve)); }, 10);`,
		}
		if runner == "jest" {
			delete(files, "vitest.config.js")
		}
		report := files.runSuite()
		Expect(report.collectStatuses()).To(Equal(statusMap{"blocks": lateStatus, "polls": lateStatus, "yields": "failed"}))
		failures := failureMap{"yields": message}
		if lateStatus == "failed" {
			failures = failureMap{"blocks": message, "polls": message, "yields": message}
		}
		report.expectFailures(failures)
	},
		Entry("Jest", "jest", "30.0.0", "passed", "Exceeded timeout of 10 ms"),
		Entry("Vitest 2", "vitest", "2.1.0", "passed", "Test timed out in 10ms"),
		Entry("Vitest 5", "vitest", "5.1.0", "failed", "Test timed out in 10ms"),
	)

	It("is shared with the realms that the test creates", func() {
		expectBodyPassesScaled(`
			const date = require('vm').runInNewContext('() => Date.now()');
			compute();
			expect(Math.abs(date() - Date.now())).toBeLessThan(2);`)
	})

	Describe("while only timers are pending", func() {
		const sleep = `const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms)), day = 864e5;`

		It("advances to the next timer without sleeping", func() {
			createJestFile(sleep + `test('it', async () => {
				const [date, uptime, hours] = [Date.now(), performance.now(), []];
				setInterval(() => hours.push(Math.round((Date.now() - date) / 36e5)), 10 * 36e5);
				await sleep(day);
				expect(hours).toEqual([10, 20]);
				expect(Math.round((performance.now() - uptime) / day)).toBe(1);
			}, 2 * day);`).runSuite().expectAllPassed(1)
		})

		It("sleeps if skipWaits is off", func() {
			start := time.Now()
			tree{"package.json": `{"cloche": {"skipWaits": false}}`, "a.test.js": sleep + `test('it', () => sleep(700))`}.runSuite().expectAllPassed(1)
			Expect(time.Since(start)).To(BeNumerically(">", 650*time.Millisecond))
		})

		It("sleeps until the timeout of a test that can never settle if skipWaits is off", func() {
			tree{"package.json": `{"cloche": {"skipWaits": false}}`, "a.test.js": `const start = Date.now();
				test.failing('never settles', () => new Promise(() => {}), 300);
				test('after', () => expect(Date.now() - start).toBeGreaterThanOrEqual(299));`}.runSuite().expectAllPassed(2)
		})

		It("counts the skipped time against each test's timeout", func() {
			report := createJestFile(sleep + `
				test('within', () => sleep(day), 2 * day);
				test('beyond', async () => { await sleep(day); await sleep(2 * day); }, 2 * day);
				test('after', () => sleep(1));`).runSuite()
			Expect(report.collectStatuses()).To(Equal(statusMap{"within": "passed", "beyond": "failed", "after": "passed"}))
			Expect(report.getFailureMessage("beyond")).To(ContainSubstring("Exceeded timeout"))
		})

		DescribeTable("waits for the wall clock before host I/O",
			func(readHostTime string) {
				createJestFile(sleep + `
					const fs = require('fs'), { execFile, execFileSync } = require('child_process'), args = ['now.js'];
					fs.writeFileSync('now.js', 'console.log(Date.now())');
					test('it', async () => {
						const before = await (` + readHostTime + `);
						await sleep(400);
						expect(await (` + readHostTime + `) - before).toBeGreaterThan(350);
					}, 60_000);`).runSuite().expectAllPassed(1)
			},
			Entry("on a file", `fs.writeFileSync('stamp', 'x'), fs.statSync('stamp').mtimeMs`),
			Entry("on a file, through a promise", `fs.promises.writeFile('stamp', 'x').then(() => fs.statSync('stamp').mtimeMs)`),
			Entry("with a synchronous subprocess", `+execFileSync(process.execPath, args)`),
			Entry("with an asynchronous subprocess", `new Promise((done) => execFile(process.execPath, args, (_, out) => done(+out)))`),
		)

		It("does not count the wait for the wall clock a second time", func() {
			createJestFile(sleep + `
				test('sleeps', () => sleep(1500));
				test('reads', async () => { require('fs').existsSync('a'); await sleep(1); }, 500);`).runSuite().expectAllPassed(2)
		})
	})

	It("sleeps while a handle other than a timer is open", func() {
		expectBodyPassesScaled(`
			require('fs').writeFileSync('child.js', 'setTimeout(() => {}, 50)');
			const child = require('child_process').execFile(process.execPath, ['child.js']);
			const gaveUp = new Promise((resolve) => setTimeout(resolve, 4000, 'gave up').unref());
			expect(await Promise.race([require('events').once(child, 'exit'), gaveUp])).toEqual([0, null]);`)
	})
})
