package snapshot

import (
	"maps"
	"testing"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// FuzzParseSnapshotFile checks that the entries of a valid snapshot file survive formatting and parsing again.
func FuzzParseSnapshotFile(f *testing.F) {
	f.Add("\ufeff// Jest Snapshot v1\r\n\r\nexports[`a 1`] = `\r\n\\` \\${ \\\\ \\r\r\n`;\r\n")
	f.Add("exports['b 10'] = \"\\u{1F600}\"; exports[`b 9`] = ``")
	f.Add("exports[`a 1`] = `${x}`;")
	f.Fuzz(func(t *testing.T, text string) {
		entries, err := parseSnapshotFile("a.snap", text)
		if err != nil {
			return
		}
		written := (&store{entries: entries, text: text}).formatFile(dialect.Dialect{Runner: dialect.Jest})
		if again, err := parseSnapshotFile("a.snap", written); err != nil || !maps.Equal(again, entries) {
			t.Errorf("%q was written as %q, and read as %q (%v)", entries, written, again, err)
		}
	})
}

// FuzzParseCall checks that a call's arguments are in order, and within the source.
func FuzzParseCall(f *testing.F) {
	f.Add("m({ a: /[)]/, b: `${'`'}` }, /* ) */ 'x')")
	f.Add("m(`\\")
	f.Fuzz(func(t *testing.T, text string) {
		source := newSourceFile(text)
		source.splitAtSnapshots()
		offset, ok := source.findArguments(engine.Position{Line: 1, Column: 1}, "m")
		if !ok {
			return
		}
		call, _ := source.parseCall(offset)
		previousEnd := call.start
		for _, argument := range call.arguments {
			if argument.Start < previousEnd || argument.End <= argument.Start || argument.End > len(text) {
				t.Fatalf("%v in %q", call.arguments, text)
			}
			previousEnd = argument.End
		}
	})
}
