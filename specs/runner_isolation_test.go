package specs

import (
	"fmt"
	"runtime"
	"time"
	"weak"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/jestcompat"
	"github.com/cloche/cloche/sandbox"
)

var _ = Describe("the runner's isolation", func() {
	leakFailure := failureMap{"needs it clean": "expected [ 1, 1, 'x', 2, 2 ] to deeply equal"}
	createLeakingProject := func() tree {
		return tree{
			"counter.mjs": `export let count = 0; export const next = () => ++count;`,
			"a.test.mjs": `
				import { beforeAll, expect, test } from 'vitest';
				import { next } from './counter.mjs';
				let setups = 0;
				beforeAll(() => { setups++; console.log('a realm') });
				test('harmless', () => {});
				test('leaks', () => { globalThis.leaked = 1; process.env.LEAKED = 'x'; Array.prototype.leaked = 2; next() });
				test('unrelated', () => {});
				test.skip('skipped', () => {});
				test('needs it clean', () => expect([setups, globalThis.leaked, process.env.LEAKED, [].leaked, next()]).toEqual([1, undefined, undefined, undefined, 1]));
			`,
		}
	}

	It("shares a realm within a file by default", func() {
		createLeakingProject().runSuite().expectFailures(leakFailure)
	})

	It("creates one realm for each test that runs, when the project or a flag sets isolate", func() {
		configured := createLeakingProject()
		configured["package.json"] = `{"cloche": {"isolate": "test"}}`
		for _, report := range []suiteReport{createLeakingProject().runSuite("--isolate=test"), configured.runSuite()} {
			Expect(report.ExitCode).To(BeZero(), report.Stderr)
			Expect(report.Stderr).To(MatchRegexp(`(?s)^(.*?a realm){4}`))
			Expect(report.Stderr).NotTo(MatchRegexp(`(?s)^(.*?a realm){5}`))
		}
		configured.runSuite("--isolate=file").expectFailures(leakFailure)
	})

	It("fails a file that declares other tests in another realm", func() {
		report := createJestFile(`
			const fs = require('fs');
			test('a', () => fs.writeFileSync('flag', '')); test('b', () => {});
			if (fs.existsSync('flag')) test('c', () => {});
		`).runSuite("--isolate=test")
		Expect(report.TestResults[0].Message).To(ContainSubstring("declared 2 tests in one realm and 3 in the next"))
	})

	It("reports the test that makes another one fail, and the state that it leaks", func() {
		report := createLeakingProject().runSuite("--check-isolation")
		Expect(report.getFailureMessage("needs it clean")).To(And(
			ContainSubstring(`passes alone but fails after "leaks"`),
			ContainSubstring("leaked was added: 1"),
			ContainSubstring("process.env.LEAKED was added: 'x'"),
			ContainSubstring("Array.prototype.leaked was added: 2"),
			ContainSubstring("counter.mjs.count went from 0 to 1"),
		))
	})

	It("reports the test that another one depends on", func() {
		report := createJestFile(`
			let user;
			test('first', () => {}); test('creates', () => { user = {} }); test('uses', () => expect(user).toEqual({}));
		`).runSuite("--check-isolation")
		Expect(report.getFailureMessage("uses")).To(ContainSubstring(`fails alone but passes after "creates"`))
		Expect(report.ExitCode).To(Equal(1))
	})

	It("passes the check where tests are independent", func() {
		createJestFile(`test('a', () => {}); test('b', () => {})`).runSuite("--check-isolation").expectAllPassed(2)
	})
})

var _ = Describe("a realm per test", func() {
	It("fails a file whose tests have another order in the next realm", func() {
		report := createJestFile(`const fs = require("fs"), rows = [["good", 1], ["bad", 2]];
			if (fs.existsSync("seen")) rows.reverse();
			fs.writeFileSync("seen", "");
			test.each(rows)("%s", (_, n) => { expect(n).toBe(1) });`).runSuite("--isolate=test")
		Expect(report.ExitCode).To(Equal(1))
		Expect(report.TestResults[0].Message).To(ContainSubstring("same order"))
	})
})

var _ = Describe("a run", func() {
	It("retains no realm of a finished file", func(ctx SpecContext) {
		files := tree{"package.json": "{}", "lib.js": "export const one = 1"}
		for i := range 10 {
			files[fmt.Sprintf("%d.test.js", i)] = `import { one } from "./lib.js"; test("t", () => expect(one).toBe(1))`
		}
		var realms []weak.Pointer[sandbox.Realm]
		countLiveRealms := func() (count int) {
			runtime.GC()
			for _, realm := range realms {
				if realm.Value() != nil {
					count++
				}
			}
			return count
		}
		report, err := jestcompat.Run(ctx, jestcompat.Options{Dir: files.writeTempDir(), MaxWorkers: "1", Extend: func(realm *sandbox.Realm) error {
			defer GinkgoRecover()
			Eventually(countLiveRealms).WithTimeout(time.Minute).Should(BeZero())
			realms = append(realms, weak.Make(realm))
			return nil
		}})
		Expect(err).NotTo(HaveOccurred())
		Expect(report.Count(jestcompat.Passed)).To(Equal(10))
	})
})
