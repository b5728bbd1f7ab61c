package specs

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("a test's environment variables", func() {
	It("have the references in Vite's .env files expanded", func() {
		files := createVitestFile(`test("t", () => expect([..."ABCDEF"].map((name) => import.meta.env["VITE_" + name]))
			.toEqual(["http://db/db", "db|set||", "pa$word", "http://db/db!", "$5 and $", "x"]))`)
		files[".env"] = "HOST=other\nVITE_A=http://${HOST}/$HOST\nVITE_B=${NONE:-${HOST}}|${HOST:+set}|${NONE:+set}|${NONE}\n" +
			"VITE_C=pa\\$word\nVITE_D=$VITE_A!\nVITE_E=$5 and $\nVITE_F=${VITE_F}x"
		GinkgoT().Setenv("HOST", "db")
		files.runSuite().expectAllPassed(1)
	})

	Describe("TZ", func() {
		const tests = `test("global setup", () => expect(new Date(0).getHours()).toBe(9));
			test("the same zone", () => { process.env.TZ = "Japan"; expect({ ...process.env }.TZ).toBe("Japan"); });
			test("another", () => { process.env.TZ = "UTC"; expect(new Date(0).getHours()).toBe(9); });`
		runWithConfig := func(name, config string) suiteReport {
			return tree{name: config, "a.test.js": tests, "zone.mjs": `export default () => { process.env.TZ = "Asia/Tokyo"; }`}.runSuite()
		}

		It("cannot be changed by a test where Vitest would change the zone", func() {
			report := runWithConfig("vitest.config.mjs", `export default { test: { globals: true, globalSetup: "./zone.mjs" } }`)
			Expect(report.collectStatuses()).To(Equal(statusMap{"global setup": "passed", "the same zone": "passed", "another": "failed"}))
			Expect(report.getFailureMessage("another")).To(ContainSubstring(`cannot change the time zone by setting TZ to "UTC"`))
		})

		DescribeTable("in test.env does not set the zone under a thread pool", func(setup, hours string) {
			tree{
				"vitest.config.mjs": `process.env.TZ = "Asia/Tokyo";
					export default { test: { globals: true, pool: "threads", globalSetup: "./setup.mjs", env: { TZ: "America/Lima" } } }`,
				"setup.mjs": `export default () => {` + setup + `}`,
				"a.test.js": `test("t", () => expect([process.env.TZ, new Date(0).getHours()]).toEqual(["America/Lima", ` + hours + `]));`,
			}.runSuite().expectAllPassed(1)
		},
			Entry("so that of the main process applies", "", "9"),
			Entry("but the global setup does", `process.env.TZ = "America/Lima";`, "19"),
		)

		It("is an ordinary variable in a test where the runner treats it so", func() {
			runWithConfig("jest.config.json", `{"globalSetup": "./zone.mjs"}`).expectAllPassed(3)
			runWithConfig("vitest.config.mjs", `export default { test: { globals: true, globalSetup: "./zone.mjs", pool: "threads" } }`).expectAllPassed(3)
		})
	})
})
