package specs

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("the order of test files", func() {
	const timingsPath = "node_modules/.cache/cloche/timings.json"
	createProject := func(slowMilliseconds int) tree {
		return tree{
			"package.json":  "{}",
			"slow.test.js":  fmt.Sprintf(`test("slow", () => { Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, %d); })`, slowMilliseconds),
			"large.test.js": `test("large", () => { /* Without timings, the runner starts the largest file first. This comment makes this one larger. */ })`,
		}
	}
	writeInstalledProject := func(slowMilliseconds int) string {
		files := createProject(slowMilliseconds)
		files["node_modules/left-pad/index.js"] = ""
		return files.writeTempDir()
	}
	expectFirstFile := func(name, dir string, flags ...string) {
		GinkgoHelper()
		result := runCloche(dir, append([]string{"test", "--runInBand"}, flags...)...)
		Expect(result.ExitCode).To(BeZero(), result.Stderr)
		Expect(result.Stdout).To(HavePrefix("PASS " + name))
	}

	It("is by size in the first run, and then by duration", func() {
		dir := writeInstalledProject(600)
		expectFirstFile("large", dir)
		expectFirstFile("slow", dir)
		expectFirstFile("large", dir, "--no-cache")
	})

	It("recovers from a corrupt timings file", func() {
		dir := writeInstalledProject(600)
		expectFirstFile("large", dir)
		Expect(os.WriteFile(filepath.Join(dir, timingsPath), []byte(`{"slow.test.js": `), 0o666)).To(Succeed())
		expectFirstFile("large", dir)
		expectFirstFile("slow", dir)
	})

	It("is not recorded under --no-cache, or without node_modules", func() {
		dir := writeInstalledProject(0)
		uninstalledDir := createProject(0).writeTempDir()
		expectFirstFile("large", dir, "--no-cache")
		expectFirstFile("large", uninstalledDir)
		Expect(filepath.Join(dir, timingsPath)).NotTo(BeAnExistingFile())
		Expect(filepath.Join(uninstalledDir, "node_modules")).NotTo(BeADirectory())
	})
})
