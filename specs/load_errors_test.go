package specs

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/sandbox"
	"github.com/cloche/cloche/vmmodules"
)

var _ = Describe("a module that cannot load", func() {
	failureEntries := []TableEntry{
		Entry("a missing module", "\nimport './absent.js';", vmmodules.PhaseLoad, "bad.js:2:8", "Cannot find module"),
		Entry("a syntax error", "export const a = 1;\nconst é = ;", vmmodules.PhaseParse, "bad.js:2:11", "Unexpected token"),
		Entry("a missing export", "import {\n  frn,\n} from './plants.js';\nfrn();", vmmodules.PhaseLink, "bad.js:2:3", "does not provide an export named 'frn'. Did you mean 'fern'?"),
		Entry("an exception", "export {};\n  throw new RangeError('too cold');", vmmodules.PhaseEvaluate, "bad.js:2:9", "RangeError: too cold"),
		Entry("an exception after an await", "await 0;\nthrow new Error('late');", vmmodules.PhaseEvaluate, "bad.js:2:7", "Error: late"),
	}
	createProject := func(failingSource string) tree {
		return tree{
			"package.json": `{"type": "module"}`, "bad.js": failingSource, "plants.js": "export const fern = () => {};",
			"middle.js": "// middle\nimport './bad.js';", "main.js": "import './middle.js';",
		}
	}

	DescribeTable("returns a Go error with its phase, position and import chain", func(ctx SpecContext, failingSource string, phase vmmodules.Phase, position, message string) {
		_, err := createProject(failingSource).newRealm(sandbox.Options{}).Import(ctx, "./main.js")
		failure := expectModuleError(err)
		Expect(failure.Phase).To(Equal(phase))
		Expect(failure.Position.String()).To(Equal("/" + position))
		Expect(failure.Message).To(ContainSubstring(message))
		Expect(failure.CodeFrame).To(ContainSubstring("> 2 |"))
		Expect(fmt.Sprint(failure.ImportChain())).To(Equal("[/middle.js:2:8 /main.js:1:8]"))
	}, failureEntries)

	DescribeTable("is reported by cloche run", func(failingSource string, phase vmmodules.Phase, position, message string) {
		result := runCloche(createProject(failingSource).writeTempDir(), "run", "main.js")
		Expect(result.ExitCode).To(Equal(1))
		Expect(result.Stderr).To(And(ContainSubstring(message), ContainSubstring(string(phase)+" phase"), ContainSubstring(position),
			MatchRegexp(`imported from .*middle.js:2:8\n.*imported from .*main.js:1:8`)))
	}, failureEntries)

	for _, header := range []string{"import { test } from 'vitest';", "import { test } from '@jest/globals';"} {
		DescribeTable("fails only the test files that import it, after "+header, func(failingSource string, phase vmmodules.Phase, position, message string) {
			files := createProject(failingSource)
			files["bad.test.js"] = header + "\nimport './middle.js';\ntest('never', () => {});"
			files["good.test.js"] = header + "\ntest('fine', () => {});"
			result := runCloche(files.writeTempDir(), "test")
			Expect(result.ExitCode).To(Equal(1))
			Expect(result.Stdout + result.Stderr).To(And(ContainSubstring(message), ContainSubstring(string(phase)+" phase"), ContainSubstring(position),
				MatchRegexp(`imported from .*middle.js:2:8\n.*imported from .*bad.test.js:2:8`), ContainSubstring("1 failed, 1 passed")))
		}, failureEntries)
	}

	It("keeps its import chain through require, and reports the position in invalid JSON", func(ctx SpecContext) {
		_, err := tree{"main.cjs": "require('./a.cjs')", "a.cjs": "\n  require('./b.json')", "b.json": "{\n  \"a\": 1,\n}"}.newRealm(sandbox.Options{}).Import(ctx, "./main.cjs")
		failure := expectModuleError(err)
		Expect(failure.Phase).To(Equal(vmmodules.PhaseParse))
		Expect(failure.Position.String()).To(Equal("/b.json:3:1"))
		Expect(fmt.Sprint(failure.ImportChain())).To(Equal("[/a.cjs:2:3 /main.cjs:1:1]"))
	})

	It("is reported at the line of an await that can never settle", func() {
		result := runCloche(tree{"main.mjs": "import './stuck.mjs'", "stuck.mjs": "\nawait new Promise(() => {})"}.writeTempDir(), "run", "main.mjs")
		Expect(result.ExitCode).To(Equal(13))
		Expect(result.Stderr).To(And(ContainSubstring("can never settle"), ContainSubstring("stuck.mjs:2:1")))
	})

	It("is found at the end of a chain 10,000 deep", func(ctx SpecContext) {
		const depth = 10_000
		files := tree{fmt.Sprintf("%d.mjs", depth): "throw new Error('bottom')"}
		for i := range depth {
			files[fmt.Sprintf("%d.mjs", i)] = fmt.Sprintf("import './%d.mjs'", i+1)
		}
		realm, err := sandbox.New(sandbox.Options{Grants: sandbox.Grants{Disk: true}, Dir: files.writeTempDir()})
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(realm.Close)
		_, err = realm.Import(ctx, "./0.mjs")
		Expect(expectModuleError(err).ImportChain()).To(HaveLen(depth))
		Expect(strings.Count(realm.Describe(expectModuleError(err)), "\n")).To(BeNumerically("<", 30))
	})
})

var _ = Describe("a stack trace", func() {
	DescribeTable("is at the original line and column", func(ctx SpecContext, name, source, frame string) {
		realm := tree{name: source, "main.mjs": fmt.Sprintf("export default await import('./%s').catch(({ stack }) => stack)", name)}.newRealm(sandbox.Options{})
		Expect(importDefault(ctx, realm, "./main.mjs")).To(HavePrefix("Error: x\n    at " + frame))
	},
		Entry("on the first line of a module", "a.mjs", `export const a = 1; throw new Error("x")`, "/a.mjs:1:27"),
		Entry("on the first line of CommonJS", "a.cjs", `throw new Error("x")`, "Object.<anonymous> (/a.cjs:1:7)"),
		Entry("after wide characters", "a.mjs", `"é😀"; throw new Error("x")`, "/a.mjs:1:14"),
		Entry("after a byte order mark, a hashbang and CRLF", "a.mjs", "\uFEFF#!/bin/x\r\nexport {\r\n};\r\nthrow new Error('x')", "/a.mjs:4:7"),
		Entry("in TypeScript", "a b.ts", "interface A {\n  b: 1\n}\nenum E { x }\nfunction fail(a?: A): never {   throw new Error('x') }\nfail()", "fail (/a b.ts:5:39)"),
		Entry("in a constructor", "a.mjs", "class Box { constructor() { throw new Error('x') } }\nif (Box.name === 'Box') new Box()", "new Box (/a.mjs:1:35)"),
		Entry("without the error's own constructors", "a.mjs", "class Own extends Error { constructor() { super('x') } }\nthrow new Own()", "/a.mjs:2:7"),
	)
})
