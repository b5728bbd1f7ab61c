package node

import (
	"testing"

	"github.com/cloche/cloche/internal/builtins/buffer"
)

func TestCountIncompleteBytes(t *testing.T) {
	for _, test := range []struct {
		encoding buffer.Encoding
		data     string
		expected int
	}{
		{buffer.UTF8, "", 0},
		{buffer.UTF8, "a€", 0},
		{buffer.UTF8, "a\xe2\x82", 2},
		{buffer.UTF8, "\xf0\x9f\x98", 3},
		{buffer.UTF8, "a\xff", 0},
		{buffer.UTF16, "a\x00b", 1},
		{buffer.UTF16, "\x3d\xd8", 2},
		{buffer.UTF16, "\x3d\xd8\x00", 3},
		{buffer.UTF16, "\x3d\xd8\x00\xde", 0},
		{buffer.Base64, "abcd", 1},
		{buffer.Latin1, "\xe2", 0},
	} {
		if actual := countIncompleteBytes(test.encoding, []byte(test.data)); actual != test.expected {
			t.Errorf("countIncompleteBytes(%s, %q) = %d, expected %d", test.encoding, test.data, actual, test.expected)
		}
	}
}
