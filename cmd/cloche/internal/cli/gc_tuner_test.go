package cli

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestComputeGCPercent(t *testing.T) {
	const mebibyte = 1 << 20
	for name, test := range map[string]struct {
		liveSize, previousLiveSize uint64
		expected                   int
	}{
		"minimum headroom for a small heap":    {16 * mebibyte, 16 * mebibyte, 400},
		"multiple of the size above the base":  {32 * mebibyte, 32 * mebibyte, 400},
		"maximum headroom":                     {192 * mebibyte, 192 * mebibyte, 200},
		"default percentage for a large heap":  {1024 * mebibyte, 1024 * mebibyte, 100},
		"no multiple for a temporary buffer":   {640 * mebibyte, 16 * mebibyte, 10},
		"at least one percent for a huge jump": {10_000 * mebibyte, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(computeGCPercent(test.liveSize, test.previousLiveSize)).To(Equal(test.expected))
		})
	}
}
