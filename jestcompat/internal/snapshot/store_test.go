package snapshot

import (
	"maps"
	"strings"
	"testing"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

func TestParseSnapshotFile(t *testing.T) {
	for _, test := range []struct {
		name, text string
		expected   map[string]string
	}{
		{"only a header", "// Jest Snapshot v1\n", nil},
		{"template literals", "exports[`a 1`] = `\nx\n`;", map[string]string{"a 1": "\nx\n"}},
		{"string literals", `exports['a 1'] = "x"`, map[string]string{"a 1": "x"}},
		{"escapes", "exports[`a 1`] = `\\` \\${ \\\\ \\r`;", map[string]string{"a 1": "` ${ \\ \r"}},
		{"byte order mark and CRLF", "\ufeffexports[`a 1`] = `x\r\ny`;\r\n", map[string]string{"a 1": "x\ny"}},
		{"lone surrogate", "exports[`a 1`] = `\\ud800`;", map[string]string{"a 1": "\xed\xa0\x80"}},
		{"repeated key", "exports[`a 1`] = `x`; exports[`a 1`] = `y`;", map[string]string{"a 1": "y"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			entries, err := parseSnapshotFile("a.snap", test.text)
			if err != nil || !maps.Equal(entries, test.expected) {
				t.Errorf("entries are %q, %v; expected %q", entries, err, test.expected)
			}
		})
	}
}

func TestParseSnapshotFileErrors(t *testing.T) {
	const notAnEntry = "Expected exports[`name`] = `text`"
	for _, test := range []struct{ name, text, expected string }{
		{"call", "run()", notAnEntry},
		{"substitution", "exports[`a 1`] = `${x}`;", notAnEntry},
		{"tagged template", "exports[`a 1`] = tag`x`;", notAnEntry},
		{"merge conflict", "<<<<<<< HEAD\n", "Unexpected token"},
		{"truncated file", "exports[`a 1`] = `x", "Unexpected end of input"},
	} {
		t.Run(test.name, func(t *testing.T) {
			_, err := parseSnapshotFile("a.snap", test.text)
			if err == nil || !strings.Contains(err.Error(), test.expected) {
				t.Errorf("error is %v, expected it to contain %q", err, test.expected)
			}
		})
	}
}

func TestFormatFile(t *testing.T) {
	entries := map[string]string{"a 10": "1", "a 9": "2", "B 1": "`${x}\\", "a-b 1": "\nx\n", "a.b 1": "3", "a 09": "4"}
	// Jest 30 writes this file for entries.
	const jestOutput = "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\n" +
		"exports[`B 1`] = `\\`\\${x}\\\\`;\n\n" +
		"exports[`a 09`] = `4`;\n\n" +
		"exports[`a 9`] = `2`;\n\n" +
		"exports[`a 10`] = `1`;\n\n" +
		"exports[`a.b 1`] = `3`;\n\n" +
		"exports[`a-b 1`] = `\nx\n`;\n"
	for _, test := range []struct{ name, previousText, expected string }{
		{"new file", "", jestOutput},
		{"keeps CRLF", "// header\r\n", strings.ReplaceAll(jestOutput, "\n", "\r\n")},
		{"keeps a byte order mark", byteOrderMark + "// header\n", byteOrderMark + jestOutput},
	} {
		t.Run(test.name, func(t *testing.T) {
			file := &store{entries: entries, text: test.previousText}
			if actual := file.formatFile(dialect.Dialect{Runner: dialect.Jest, Major: 30, Minor: 2}); actual != test.expected {
				t.Errorf("file is %q, expected %q", actual, test.expected)
			}
		})
	}
}
