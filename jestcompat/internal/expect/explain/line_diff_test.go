package explain

import (
	"slices"
	"strings"
	"testing"
)

// The expected values are the output of diffLinesUnified of jest-diff 30, with one line of context.
func TestDiffLines(t *testing.T) {
	for _, test := range []struct {
		name, a, b string
		configure  func(*DiffOptions)
		expected   string
	}{
		{"changed line", "a\nb\nc", "a\nx\nc", nil, "- Expected\n+ Received\n\n  a\n- b\n+ x\n  c"},
		{"added line", "a", "a\nb", nil, "- Expected\n+ Received\n\n  a\n+ b"},
		{"removed line", "a\nb", "b", nil, "- Expected\n+ Received\n\n- a\n  b"},
		{"empty expected text", "", "a", nil, "- Expected\n+ Received\n\n+ a"},
		{"removals precede additions", "a\nb", "c\nd", nil, "- Expected\n+ Received\n\n- a\n- b\n+ c\n+ d"},
		{"changed empty line", "a\n\nb", "a\nb", nil, "- Expected\n+ Received\n\n  a\n-\n  b"},
		{"two hunks", "a\n1\n2\n3\n4\nb", "x\n1\n2\n3\n4\ny", nil, "- Expected\n+ Received\n\n@@ -1,2 +1,2 @@\n- a\n+ x\n  1\n@@ -5,2 +5,2 @@\n  4\n- b\n+ y"},
		{"expanded", "a\n1\n2\n3", "x\n1\n2\n3", func(o *DiffOptions) { o.Expand = true }, "- Expected\n+ Received\n\n- a\n+ x\n  1\n  2\n  3"},
		{"change counts", "a", "b\nc", func(o *DiffOptions) { o.IncludeCounts = true }, "- Expected  - 1\n+ Received  + 2\n\n- a\n+ b\n+ c"},
		{"no annotations", "a", "b", func(o *DiffOptions) { o.OmitAnnotations = true }, "- a\n+ b"},
		{"empty last line", "a\n", "b\n", func(o *DiffOptions) { o.Placeholder = "↵" }, "- Expected\n+ Received\n\n- a\n+ b\n  ↵"},
	} {
		t.Run(test.name, func(t *testing.T) {
			options := new(Formatter).NewDiffOptions("Expected", "Received")
			options.ContextLines = 1
			if test.configure != nil {
				test.configure(&options)
			}
			if actual := DiffLines(DiffText{Displayed: test.a}, DiffText{Displayed: test.b}, options); actual != test.expected {
				t.Errorf("diff is %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestHighlightChange(t *testing.T) {
	bracket := func(text string) string { return "[" + text + "]" }
	for _, test := range []struct{ a, b, expectedA, expectedB string }{
		{"a-c", "a+c", "a[-]c", "a[+]c"},
		{"aa", "aaa", "aa[]", "aa[a]"},
		{"xé", "xè", "x[é]", "x[è]"},
		{"ab", "cd", "ab", "cd"},
	} {
		if a, b := HighlightChange(test.a, test.b, bracket); a != test.expectedA || b != test.expectedB {
			t.Errorf("HighlightChange(%q, %q) = %q, %q; expected %q, %q", test.a, test.b, a, b, test.expectedA, test.expectedB)
		}
	}
}

// FuzzFindChanges checks that applying the changes to the first text produces the second.
func FuzzFindChanges(f *testing.F) {
	f.Add("a b c d", "b x d d")
	f.Add("", "a")
	f.Add("a a a", "a")
	f.Fuzz(func(t *testing.T, first, second string) {
		a, b := strings.Fields(first), strings.Fields(second)
		patched := slices.Clone(a)
		for _, change := range slices.Backward(findChanges(a, b)) {
			patched = slices.Replace(patched, change.Start, change.End, b[change.ReplStart:change.ReplEnd]...)
		}
		if !slices.Equal(patched, b) {
			t.Errorf("patching %q produced %q, expected %q", a, patched, b)
		}
	})
}
