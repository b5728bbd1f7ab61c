package specs

import (
	"fmt"
	"os"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/cloche/cloche/specs/internal/differential"
)

// recordDigests writes one line for each seed: the seed, the digest of its program, and the digest of Node's log.
func recordDigests(seedCount uint64) {
	GinkgoHelper()
	node, err := differential.StartNode()
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(node.Close)
	hasRunNode = true
	var lines strings.Builder
	for seed := range seedCount {
		program := differential.Generate(seed)
		log, err := node.Run(program)
		Expect(err).NotTo(HaveOccurred())
		fmt.Fprintln(&lines, seed, differential.Digest(program.Source()), differential.Digest(log))
	}
	writeRecording("differential-digests.txt", lines.String())
}

var _ = Describe("generated programs", func() {
	It("have the same log as in Node", matchesNode, func(ctx SpecContext) {
		if isReferenceMode() {
			recordDigests(300)
			return
		}
		recorded, err := os.ReadFile("testdata/differential-digests.txt")
		Expect(err).NotTo(HaveOccurred())
		Expect(recorded).NotTo(BeEmpty())
		for line := range strings.Lines(string(recorded)) {
			var seed uint64
			var sourceDigest, logDigest string
			Expect(fmt.Sscan(line, &seed, &sourceDigest, &logDigest)).To(Equal(3))
			program := differential.Generate(seed)
			Expect(differential.Digest(program.Source())).To(Equal(sourceDigest), "the generator has changed: run `go generate ./specs` with Node 26 on PATH")
			Expect(differential.Run(ctx, program)).To(WithTransform(differential.Digest, Equal(logDigest)),
				"to see the difference, run `go run ./specs/internal/differential/compare -first %d -count 1` with Node 26 on PATH", seed)
		}
	})
})
