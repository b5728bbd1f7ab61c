package instrument

import (
	"testing"

	. "github.com/onsi/gomega"
)

func TestParseVersionRange(t *testing.T) {
	for _, test := range []struct {
		match    Match
		version  string
		expected bool
	}{
		{Match{}, "", true},
		{Match{Versions: "*"}, "", true},
		{Match{Versions: ">=0"}, "", false},
		{Match{Versions: "^8"}, "8.11.3", true},
		{Match{Versions: "^8"}, "9.0.0", false},
		{Match{Versions: "^0.2.1"}, "0.3.0", false},
		{Match{Versions: ">=2 <4 || 6.x"}, "6.1.0", true},
		{Match{Versions: ">=2 <4 || 6.x"}, "4.0.0", false},
		{Match{Versions: "^8"}, "8.1.0-beta.1", false},
		{Match{Versions: "^8", Prerelease: true}, "8.1.0-beta.1", true},
	} {
		g := NewWithT(t)
		contains, err := parseVersionRange(test.match)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(contains(test.version)).To(Equal(test.expected), "%+v, version %q", test.match, test.version)
	}
	NewWithT(t).Expect(parseVersionRange(Match{Versions: "latest"})).Error().To(MatchError(ContainSubstring(`"latest" is not a valid range`)))
}
