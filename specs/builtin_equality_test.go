package specs

import (
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("instances of built-in classes", func() {
	DescribeTable("compare and print as in the real runner", matchesNode, func(d dialect) {
		directory := filepath.Join("testdata", "builtin-classes")
		files := tree{"__snapshots__/matrix.test.js.snap": readFile(directory, d.runner+".snap")}
		for _, name := range []string{"classes.cjs", "matrix.test.js", d.runner + ".json"} {
			files[name] = readFile(directory, name)
		}
		projectDir := d.createProject(files)
		if isReferenceMode() {
			result := d.runRealRunner(projectDir, []string{"RECORD=1"}, "-u")
			Expect(result.ExitCode).To(BeZero(), result.Stdout+result.Stderr)
			writeRecording("builtin-classes/"+d.runner+".json", readFile(projectDir, d.runner+".json"))
			writeRecording("builtin-classes/"+d.runner+".snap", readFile(projectDir, "__snapshots__/matrix.test.js.snap"))
			return
		}
		result := runCloche(projectDir, "test", "--ci")
		Expect(result.ExitCode).To(BeZero(), result.Stdout+result.Stderr)
		Expect(result.Stdout + result.Stderr).To(ContainSubstring("118 passed"))
	}, Entry("Jest 30", jest30), Entry("Vitest 5", vitest5))
})
