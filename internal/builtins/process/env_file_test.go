package process_test

import (
	"maps"
	"strings"
	"testing"

	"github.com/cloche/cloche/internal/builtins/process"
)

// The expected values are the results of util.parseEnv in Node 26.
func TestParseEnv(t *testing.T) {
	for _, test := range []struct {
		text     string
		expected map[string]string
	}{
		{"A=1\nB = two words \n", map[string]string{"A": "1", "B": "two words"}},
		{"export A=1", map[string]string{"A": "1"}},
		{"# A=1\nB=2 # comment", map[string]string{"B": "2"}},
		{"A=\"x\\ny#z\"\nB='x\\ny'\nC=`x`", map[string]string{"A": "x\ny#z", "B": `x\ny`, "C": "x"}},
		{"A=\"line 1\nline 2\"", map[string]string{"A": "line 1\nline 2"}},
		{"A=\nB=1\nB=2", map[string]string{"A": "", "B": "2"}},
		{"A=1\r\nB=2\r\n", map[string]string{"A": "1", "B": "2"}},
	} {
		if actual := process.ParseEnv(test.text); !maps.Equal(actual, test.expected) {
			t.Errorf("ParseEnv(%q) = %q, expected %q", test.text, actual, test.expected)
		}
	}
}

func TestParseEnvFileIgnoresByteOrderMark(t *testing.T) {
	actual, err := process.ParseEnvFile(".env", "\ufeffA=1")
	if expected := map[string]string{"A": "1"}; err != nil || !maps.Equal(actual, expected) {
		t.Errorf("actual %q, %v, expected %q", actual, err, expected)
	}
}

func TestParseEnvFileRejectsUTF16(t *testing.T) {
	_, err := process.ParseEnvFile(".env", "A\x00=\x001\x00")
	if expected := ".env contains NUL bytes"; err == nil || !strings.HasPrefix(err.Error(), expected) {
		t.Errorf("error %v, expected the prefix %q", err, expected)
	}
}
