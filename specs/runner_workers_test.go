package specs

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the workers of a run", func() {
	// In the prelude, waitForPeer(name, value) appends value to the file name, waits until a second
	// test file has done so too, and returns both values.
	const prelude = `
		const fs = process.getBuiltinModule('fs'), cp = process.getBuiltinModule('child_process');
		const self = expect.getState().testPath.split(/[\\/]/).pop();
		const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
		const log = (text) => fs.appendFileSync('log.txt', text + '\n');
		async function waitForPeer(name, value) {
			fs.appendFileSync(name, value + '\n');
			for (;;) {
				const values = fs.readFileSync(name, 'utf8').split('\n').slice(0, -1);
				if (values.length >= 2) return values;
				await sleep(5);
			}
		}`
	const logInterval = `log(self[0]); await sleep(50); log(self[0])`

	// runFiles creates a test file with body for each of names, expects all to pass, and returns the lines that they logged.
	runFiles := func(project tree, names, body string, arguments ...string) []string {
		GinkgoHelper()
		files := maps.Clone(project)
		for name := range strings.FieldsSeq(names) {
			files[name+".test.js"] = prelude + `test(self, async () => {` + body + `}, 60000)`
		}
		files["log.txt"] = ""
		dir := files.writeTempDir()
		runSuiteIn(dir, arguments...).expectAllPassed(len(strings.Fields(names)))
		log, err := os.ReadFile(filepath.Join(dir, "log.txt"))
		Expect(err).NotTo(HaveOccurred())
		return strings.Fields(string(log))
	}
	jest := tree{"package.json": "{}"}
	createVitestConfig := func(version, settings string) tree {
		return tree{
			"package.json":      `{"devDependencies": {"vitest": "` + version + `"}}`,
			"vitest.config.mjs": `export default { test: { globals: true, ` + settings + ` } }`,
		}
	}
	// createVitestProjects returns a configuration with one project for the files a*, and one for the files b*.
	createVitestProjects := func(version, root, first, second string) tree {
		return createVitestConfig(version, fmt.Sprintf(`%s, projects: [
			{ test: { name: 'a', globals: true, include: ['a*.test.js'], %s } },
			{ test: { name: 'b', globals: true, include: ['b*.test.js'], %s } }]`, root, first, second))
	}

	DescribeTable("have distinct pids, which are valid in process.kill and in a child process", func(project tree) {
		runFiles(project, "a b", `
			const pids = (await waitForPeer('pids', process.pid)).map(Number);
			const other = pids.find((pid) => pid !== process.pid);
			expect(process.kill(other, 0)).toBe(true);
			if (other > process.pid) expect(() => process.kill(other, 'SIGKILL')).toThrow('kill EPERM');

			const script = 'JSON.stringify([process.ppid, process.kill(process.ppid, 0), Object.keys(process.env)])';
			expect(JSON.parse(cp.execFileSync(process.execPath, ['-p', script], { env: {} }))).toEqual([process.pid, true, []]);
			await waitForPeer('done', '');`, "--maxWorkers=2")
	},
		Entry("in Jest", jest),
		Entry("in Vitest", createVitestConfig("5.1.0", "")),
	)

	It("deliver a signal for their own pid to no other file", func() {
		runFiles(createVitestConfig("5.1.0", ""), "a b", `
			let count = 0;
			process.on('SIGTERM', () => count++);
			await waitForPeer('pids', process.pid);
			process.kill(process.pid);
			await waitForPeer('sent', '');
			await sleep(20);
			expect(count).toBe(1);`, "--maxWorkers=2")
	})

	It("report the pid of a file that has ended as not running", func() {
		runFiles(createVitestConfig("5.1.0", ""), "a b c", `
			const earlier = fs.readFileSync('log.txt', 'utf8').split('\n').slice(0, -1).map(Number);
			expect(earlier).not.toContain(process.pid);
			if (earlier.length === 2) expect(() => process.kill(earlier[1], 0)).toThrow('kill ESRCH');
			log(process.pid);`, "--maxWorkers=1")
	})

	DescribeTable("keep one pid where the runner keeps one process", func(project tree, arguments ...string) {
		pids := runFiles(project, "a b", `log(process.pid)`, arguments...)
		Expect(pids).To(Equal([]string{pids[0], pids[0]}))
	},
		Entry("with --runInBand", jest, "--runInBand"),
		Entry("with singleFork", createVitestConfig("3.2.0", `poolOptions: { forks: { singleFork: true } }`)),
		Entry("with threads", createVitestConfig("5.1.0", `pool: 'threads'`)),
	)

	DescribeTable("are threads in Vitest's thread pools", func(version, settings string) {
		Expect(runFiles(createVitestConfig(version, settings), "a b", `
			const { threadId, isMainThread, parentPort } = process.getBuiltinModule('worker_threads');
			log(threadId);
			expect([isMainThread, typeof parentPort.postMessage, process.send]).toEqual([false, 'function', undefined]);
			expect(() => process.chdir('.')).toThrow('process.chdir() is not supported in workers');`)).To(ConsistOf("1", "2"))
	},
		Entry("by default in Vitest 1", "1.6.0", ""),
		Entry("on request", "5.1.0", `pool: 'vmThreads'`),
	)

	It("do not share changes to process", func() {
		runFiles(createVitestConfig("5.1.0", ""), "a b", `
			fs.mkdirSync(self + '.d');
			process.title = process.env.OWNER = self;
			const root = process.cwd();
			process.chdir(self + '.d');
			await waitForPeer('../changed', '');
			expect([process.title, process.env.OWNER, process.cwd().slice(root.length + 1)]).toEqual([self, self, self + '.d']);
			expect(process.send('ready')).toBe(true);`, "--maxWorkers=2")
	})

	DescribeTable("number Vitest's files and slots separately", func(version string, expected ...string) {
		ids := runFiles(createVitestConfig(version, "maxWorkers: 1"), "a b c", `log(process.env.VITEST_POOL_ID + ':' + process.env.VITEST_WORKER_ID)`)
		Expect(ids).To(ConsistOf(expected))
	},
		Entry("in Vitest 3", "3.2.0", "1:1", "1:2", "1:3"),
		Entry("in Vitest 4", "4.1.0", "1:0", "1:1", "1:2"),
		Entry("in Vitest 5", "5.1.0", "1:1", "1:2", "1:3"),
	)

	It("stay within the maxWorkers that global setup receives", func() {
		project := tree{
			"package.json": `{"jest": {"globalSetup": "./setup.js"}}`,
			"setup.js":     `module.exports = ({ maxWorkers }) => { process.env.LIMIT = maxWorkers }`,
		}
		GinkgoT().Setenv("GOMAXPROCS", "2")
		runFiles(project, "a b c d e", `
			await new Promise((resolve) => cp.execFile(process.execPath, ['-e', 'setTimeout(() => {}, 200)'], resolve));
			expect(process.env.LIMIT).toBe('2');
			expect(['1', '2']).toContain(process.env.JEST_WORKER_ID);`)
	})

	DescribeTable("run one project after another", func(project tree, expected string) {
		Expect(strings.Join(runFiles(project, "a1 a2 b1 b2", logInterval), "")).To(Equal(expected))
	},
		Entry("by groupOrder", createVitestProjects("5.1.0", "maxWorkers: 4", `sequence: { groupOrder: 2 }`, `sequence: { groupOrder: 1 }`), "bbbbaaaa"),
		Entry("by groupOrder in Vitest 3.2", createVitestProjects("3.2.0", "maxWorkers: 4", `sequence: { groupOrder: 1 }`, ""), "bbbbaaaa"),
		Entry("with fileParallelism: false last", createVitestProjects("4.1.0", "maxWorkers: 4", `fileParallelism: false`, `sequence: { groupOrder: 1 }`), "bbbbaaaa"),
		Entry("with singleFork last in its group", createVitestProjects("3.2.0", "maxWorkers: 4", `poolOptions: { forks: { singleFork: true } }`, ""), "bbbbaaaa"),
	)

	DescribeTable("order the groups under --maxWorkers=1", func(version string, expected ...string) {
		project := createVitestProjects(version, "maxWorkers: 4", "", `sequence: { groupOrder: 1 }`)
		Expect(runFiles(project, "a b", `log(self[0])`, "--maxWorkers=1")).To(Equal(expected))
	},
		Entry("by groupOrder in Vitest 4", "4.1.0", "a", "b"),
		Entry("with the default group last in Vitest 5", "5.1.0", "b", "a"),
	)

	It("keep groupOrder across time zones", func() {
		project := createVitestConfig("5.1.0", `maxWorkers: 4, projects: ['a', 'b', 'c'].map((name, groupOrder) => ({ test: {
			name, globals: true, include: [name + '.test.js'], sequence: { groupOrder }, env: { TZ: name === 'b' ? 'Asia/Tokyo' : 'UTC' },
		} }))`)
		Expect(runFiles(project, "a b c", `log(self[0])`)).To(Equal([]string{"a", "b", "c"}))
	})

	DescribeTable("run one file at a time", func(project tree) {
		runFiles(project, "a1 a2 a3", `fs.mkdirSync('lock'); await sleep(50); fs.rmdirSync('lock')`)
	},
		Entry("with a project's fileParallelism", createVitestProjects("5.1.0", "maxWorkers: 4", "fileParallelism: false", "")),
		Entry("with a project's maxWorkers", createVitestProjects("4.1.0", "maxWorkers: 4", "maxWorkers: 1", "")),
		Entry("with the root's fileParallelism", createVitestProjects("3.2.0", "fileParallelism: false", "maxWorkers: 4", "")),
		Entry("with maxForks", createVitestConfig("2.1.0", `maxWorkers: 4, poolOptions: { forks: { maxForks: 1 } }`)),
		Entry("with maxThreads", createVitestConfig("1.6.0", `maxWorkers: 4, poolOptions: { threads: { maxThreads: 1 } }`)),
	)

	DescribeTable("run two files at once", func(project tree) {
		runFiles(project, "a1 a2", `await waitForPeer('started', '')`)
	},
		Entry("despite the options of another pool", createVitestConfig("3.2.0", `maxWorkers: 2, poolOptions: { threads: { singleThread: true } }`)),
		Entry("where a project's maxWorkers exceeds the root's", createVitestProjects("4.1.0", "maxWorkers: 1", "maxWorkers: 2", "")),
	)

	It("read their limit from VITEST_MAX_WORKERS", func() {
		GinkgoT().Setenv("VITEST_MAX_WORKERS", "2")
		runFiles(createVitestConfig("5.1.0", "maxWorkers: 1"), "a b", `await waitForPeer('started', '')`)
	})
})
