package compile

import (
	"strings"
	"testing"
)

// FuzzAddMetadata checks that no input causes a panic or changes the number of lines.
func FuzzAddMetadata(f *testing.F) {
	for _, seed := range []string{
		"@A() class B<T> { constructor(@I(x) private a: C<D[]> | null, ...b: E[]) {} }",
		"class A { @B.c get d(): (string & {}) {}\n@E async f<T>(this: A, g?: () => void) {} @H i = 1 }", "@", "@(a) (@b c: <",
	} {
		f.Add(seed, true)
	}
	f.Fuzz(func(t *testing.T, text string, strictNulls bool) {
		added := strings.TrimSuffix(addMetadata(text, strictNulls, nil), metadataHelpers)
		if strings.Count(added, "\n") != strings.Count(text, "\n") {
			t.Errorf("lines have moved in %q", added)
		}
	})
}
