package crypto

import (
	"testing"

	"github.com/dop251/goja"
)

func TestNormalizeHashName(t *testing.T) {
	for _, test := range []struct {
		name, expected string
	}{
		{"SHA256", "sha256"},
		{"SHA-1", "sha1"},
		{"RSA-SHA512/256", "sha512-256"},
		{"sha384WithRSAEncryption", "sha384"},
		{"ecdsa-with-SHA1", "sha1"},
		{"SHA3-256", "sha3-256"},
	} {
		if actual := normalizeHashName(goja.New().ToValue(test.name)); actual != test.expected {
			t.Errorf("normalizeHashName(%q) = %q, expected %q", test.name, actual, test.expected)
		}
	}
}
