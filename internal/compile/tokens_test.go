package compile

import (
	"slices"
	"testing"
)

func TestTokenize(t *testing.T) {
	for _, test := range []struct {
		name, text string
		expected   []string
	}{
		{"comments", "a /* b */ c // d\ne", []string{"a", "c", "e"}},
		{"hashbang", "#!/usr/bin/env node\na", []string{"a"}},
		{"Unicode white space", "é\u00a0b\u2028c", []string{"é", "b", "c"}},
		{"punctuators", "...a=>b++===c", []string{"...", "a", "=>", "b", "++", "===", "c"}},
		{"numbers and private names", "1.5e3 #a.b", []string{"1.5e3", "#a", ".", "b"}},
		{"strings", `'a\'b' "//"`, []string{`'a\'b'`, `"//"`}},
		{"unterminated string", "'a\nb", []string{"'a", "b"}},
		{"nested template", "`a${`b`}c`", []string{"`a${", "`b`", "}c`"}},
		{"division", "a / b / c", []string{"a", "/", "b", "/", "c"}},
		{"division after a call", "f() / b / c", []string{"f", "(", ")", "/", "b", "/", "c"}},
		{"division after a keyword property", "a.return / b / c", []string{"a", ".", "return", "/", "b", "/", "c"}},
		{"division after an object literal", "a = {} / b / c", []string{"a", "=", "{", "}", "/", "b", "/", "c"}},
		{"regular expression with a class", "a = /[/]'/g", []string{"a", "=", "/[/]'/", "g"}},
		{"regular expression after a keyword", "return /a/", []string{"return", "/a/"}},
		{"regular expression after a condition", "if (a) /b/", []string{"if", "(", "a", ")", "/b/"}},
		{"regular expression after a block", "{} /b/", []string{"{", "}", "/b/"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			var actual []string
			for _, token := range Tokenize(test.text) {
				actual = append(actual, test.text[token.Start:token.End])
			}
			if !slices.Equal(actual, test.expected) {
				t.Errorf("tokens are %q, expected %q", actual, test.expected)
			}
		})
	}
}

func TestScanArguments(t *testing.T) {
	// The code around the call has quotes that a scan of the whole text would misread.
	const prefix, suffix = "<p>`'</p>; f(", "; <p>'`</p>"
	for _, test := range []struct {
		name, list string
		expected   []string
	}{
		{"none", " /* a, b */ )", nil},
		{"trailing comma", "a,\n  b + 1, // c)\n)", []string{"a", "b + 1"}},
		{"nested brackets", "{ a: [1, 2] }, g(3, 4))", []string{"{ a: [1, 2] }", "g(3, 4)"}},
		{"strings", `'),', "\")")`, []string{`'),'`, `"\")"`}},
		{"templates", "`),\\``, `${(a, '`')},`)", []string{"`),\\``", "`${(a, '`')},`"}},
		{"regular expression", "/[),]/g, a / b, c / d)", []string{"/[),]/g", "a / b", "c / d"}},
		{"JSX closing tag", "{ a: <b>x</b> }, `/`)", []string{"{ a: <b>x</b> }", "`/`"}},
		{"apostrophe in JSX text", "{ a: <b>it's</b> }, `\n`)", []string{"{ a: <b>it's</b> }", "`\n`"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			text := prefix + test.list + suffix
			arguments, end, ok := ScanArguments(text, len(prefix))
			var actual []string
			for _, argument := range arguments {
				actual = append(actual, text[argument.Start:argument.End])
			}
			if !ok || text[end:] != suffix || !slices.Equal(actual, test.expected) {
				t.Errorf("result is %q, %d, %t; expected %q", actual, end, ok, test.expected)
			}
		})
	}
}

func TestScanArgumentsRejectsUnclosedList(t *testing.T) {
	for _, text := range []string{"", "a", "(a)", "`)", "/* )", "a]"} {
		if arguments, _, ok := ScanArguments(text, 0); ok {
			t.Errorf("ScanArguments(%q) returned %v, expected no result", text, arguments)
		}
	}
}

// FuzzTokenize checks that tokens are non-empty, in order and within the text.
func FuzzTokenize(f *testing.F) {
	for _, seed := range []string{"a = /[/]/ + `${{}}`", "'\\", "`\\", "/*", "\\u{", ")}]", "\xff"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		previousEnd := 0
		for _, token := range Tokenize(text) {
			if token.Start < previousEnd || token.End <= token.Start || token.End > len(text) {
				t.Fatalf("invalid token %v after offset %d in %q", token, previousEnd, text)
			}
			previousEnd = token.End
		}
	})
}
