package specs

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/jestcompat"
)

// expectedResult is the status of a test and, if it fails, a substring of its message.
type expectedResult struct {
	status  jestcompat.Status
	message string
}

// generateSuite returns the source of nested, independent tests, and adds the result of each to expected.
func generateSuite(random *rand.Rand, depth int, skipped bool, expected map[string]expectedResult) string {
	bodies := []struct {
		source string
		result expectedResult
	}{
		{`() => {}`, expectedResult{jestcompat.Passed, ""}},
		{`async () => { await new Promise((resolve) => setTimeout(resolve)) }`, expectedResult{jestcompat.Passed, ""}},
		{`() => { throw new Error("broken") }`, expectedResult{jestcompat.Failed, "broken"}},
		{`async () => { await 0; expect(1).toBe(2) }`, expectedResult{jestcompat.Failed, "Object.is equality"}},
		{`() => new Promise(() => {})`, expectedResult{jestcompat.Failed, "5000"}},
		{`async () => { await 0; process.exit(1) }`, expectedResult{jestcompat.Failed, "process.exit"}},
	}
	var source strings.Builder
	for range 1 + random.IntN(3) {
		modifier := []string{"", "", "", ".skip", ".concurrent"}[random.IntN(5)]
		skips := skipped || modifier == ".skip"
		if depth > 0 && modifier != ".concurrent" && random.IntN(2) == 0 {
			fmt.Fprintf(&source, "describe%s('d', () => { beforeEach(async () => {}); %s });\n", modifier, generateSuite(random, depth-1, skips, expected))
			continue
		}
		title := fmt.Sprint("t", len(expected))
		body := bodies[random.IntN(len(bodies))]
		expected[title] = body.result
		if skips {
			expected[title] = expectedResult{status: jestcompat.Skipped}
		}
		fmt.Fprintf(&source, "test%s('%s', %s);\n", modifier, title, body.source)
	}
	return source.String()
}

var _ = Describe("the runner, given random independent tests", func() {
	It("reports the expected status of each once, in any dialect, isolation mode and order", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for range 40 {
			expected := map[string]expectedResult{}
			source := generateSuite(random, 3, false, expected)
			project := []func(string) tree{createJestFile, createVitestFile}[random.IntN(2)](source)
			project["package.json"] = "{}"
			report, err := jestcompat.Run(ctx, jestcompat.Options{
				Dir: project.writeTempDir(), Randomize: random.IntN(2) == 0, Seed: new(random.Int64()),
				Isolate: []jestcompat.Isolation{jestcompat.IsolateFile, jestcompat.IsolateTest}[random.IntN(2)],
			})
			Expect(err).NotTo(HaveOccurred())
			Expect(report.Files[0].Failures).To(BeEmpty(), source)
			for _, test := range report.Files[0].Tests {
				Expect(expected).To(HaveKey(test.Title), source)
				result := expected[test.Title]
				delete(expected, test.Title)
				Expect(test.Status).To(Equal(result.status), "%s in %s", test.Title, source)
				if result.status == jestcompat.Failed {
					Expect(test.Failures[0].Message).To(ContainSubstring(result.message), "%s in %s", test.Title, source)
				}
			}
			Expect(expected).To(BeEmpty(), source)
		}
	})
})
