package specs

import (
	"maps"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the compiler options of a test file", func() {
	const (
		// The test's title reports whether a field without an initializer exists, and whether a field with one calls a setter.
		probe = `let how = "defined"; class Base { set value(_: number) { how = "assigned" } }
			class Derived extends Base { bare?: string; value = 1 }
			test(("bare" in new Derived() ? "kept, " : "dropped, ") + how, () => {})`
		defined, assigned = "kept, defined", "dropped, assigned"
		defining          = `"compilerOptions": {"target": "es2022"}`
		assigning         = `"compilerOptions": {"target": "es2020"}`
	)
	runProbe := func(runner, files tree) suiteReport {
		project := tree{"src/a.test.ts": probe}
		maps.Copy(project, runner)
		maps.Copy(project, files)
		return project.runSuite()
	}
	createVitestFiles := func(viteDependency string) tree {
		return tree{
			"vitest.config.mjs":                "export default { test: { globals: true } }",
			"node_modules/vitest/package.json": `{"version": "4.1.0"}`,
			"node_modules/vite/package.json":   `{"version": "1.0.0", "dependencies": {"` + viteDependency + `": "*"}}`,
		}
	}
	esbuild, oxc := createVitestFiles("esbuild"), createVitestFiles("rolldown")
	tsJest := tree{"package.json": `{"jest": {"preset": "ts-jest"}}`}

	DescribeTable("follow Vite's compiler", func(files tree, underEsbuild, underOxc string) {
		Expect(runProbe(esbuild, files).collectTestNames()).To(ConsistOf(underEsbuild))
		Expect(runProbe(oxc, files).collectTestNames()).To(ConsistOf(underOxc))
	},
		Entry("no tsconfig.json", tree{}, assigned, defined),
		Entry("no target", tree{"tsconfig.json": `{}`}, assigned, assigned),
		Entry("a key in another case", tree{"tsconfig.json": `{"CompilerOptions": {"target": "es2022"}}`}, assigned, assigned),
		Entry("an excluded file", tree{"tsconfig.json": `{` + assigning + `, "exclude": ["**/*.test.ts"]}`}, assigned, defined),
		Entry("a file that only an outer configuration includes",
			tree{"tsconfig.json": `{` + assigning + `}`, "src/tsconfig.json": `{` + defining + `, "files": []}`}, defined, assigned),
		Entry("a reference that includes the file too",
			tree{"tsconfig.json": `{"references": [{"path": "./b.json"}], ` + defining + `}`, "b.json": `{"include": ["src"]}`}, defined, assigned),
		Entry("a reference that excludes the file", tree{
			"tsconfig.json": `{"files": [], "references": [{"path": "./app.json"}, {"path": "./spec.json"}]}`,
			"app.json":      `{"exclude": ["src/*.test.ts"]}`,
			"spec.json":     `{"references": [{"path": "."}], ` + defining + `}`,
		}, defined, defined),
	)

	DescribeTable("are inherited through extends", func(extends string, files tree) {
		files["tsconfig.json"] = `{"extends": ` + extends + `}`
		files["node_modules/p/base.json"] = `{` + defining + `}`
		Expect(runProbe(tsJest, files).collectTestNames()).To(ConsistOf(defined))
	},
		Entry("exports", `"p/strict"`, tree{"node_modules/p/package.json": `{"exports": {"./strict": {"require": "./base.json"}}}`}),
		Entry("the tsconfig field", `"p"`, tree{"node_modules/p/package.json": `{"tsconfig": "./base.json"}`}),
		Entry("the last of an array", `["./first", "p/base"]`, tree{"first.json": `{` + assigning + `}`}),
	)

	It("fail the file for a missing base where the tool does", func() {
		files := tree{"tsconfig.json": `{"extends": "absent", ` + defining + `}`}
		for _, runner := range []tree{tsJest, esbuild} {
			report := runProbe(runner, files)
			Expect(report.ExitCode).NotTo(BeZero())
			Expect(report.Stderr).To(ContainSubstring(`tsconfig.json extends "absent", which cannot be found`))
		}
		Expect(runProbe(oxc, files).collectTestNames()).To(ConsistOf(defined))
	})

	DescribeTable("follow the options of Babel and SWC", func(manifest, expected string) {
		Expect(runProbe(tree{"package.json": manifest}, nil).collectTestNames()).To(ConsistOf(expected))
	},
		Entry("SWC with an old target", `{"jest": {"transform": {"ts$": ["@swc/jest", {"jsc": {"target": "es2020"}}]}}}`, defined),
		Entry("loose SWC", `{"jest": {"transform": {"ts$": ["@swc/jest", {"jsc": {"target": "es2020", "loose": true}}]}}}`, assigned),
		Entry("allowDeclareFields", `{"babel": {"presets": [["@babel/preset-typescript", {"allowDeclareFields": true}]]}}`, defined),
		Entry("the class properties plugin", `{"babel": {"plugins": ["@babel/plugin-transform-class-properties"]}}`, defined),
		Entry("loose preset-env", `{"babel": {"presets": [["@babel/preset-env", {"loose": true}]]}}`, assigned),
		Entry("loose preset-env for Node", `{"babel": {"presets": [["@babel/preset-env", {"loose": true, "targets": {"node": "current"}}]]}}`, "dropped, defined"),
	)
})
