package engine_test

import (
	"cmp"
	"testing"

	"github.com/cloche/cloche/internal/engine"
)

func getMessage(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}

func TestRegExpValidation(t *testing.T) {
	for _, c := range []struct{ pattern, flags, expectedError string }{
		{`a`, "dgimsuy", ""},
		{`a`, "gg", "Invalid regular expression flags"},
		{`a`, "uv", "Invalid regular expression flags"},
		{`a`, "x", "Invalid regular expression flags"},
		{`(?i-m:a)`, "", ""},
		{`[(?#]\(?#`, "", ""},
		{`(?#comment)`, "", "Invalid group"},
		{`(?>a)`, "", "Invalid group"},
		{`(?-:a)`, "", "Invalid flag group"},
		{`(?i-m-s:a)`, "", "Multiple dashes in flag group"},
		{`(?i-i:a)`, "", "Repeated flag in flag group"},
		{`\q{`, "", ""},
		{`[\-]a{1,2}\p{L}`, "u", ""},
		{`\q`, "u", "Invalid escape"},
		{`a{`, "u", "Incomplete quantifier"},
		{`a]`, "u", "Lone quantifier brackets"},
	} {
		err := cmp.Or(engine.CheckRegExpFlags(c.flags), engine.CheckRegExpPattern(c.pattern, c.flags))
		expectEqual(t, "the error of /"+c.pattern+"/"+c.flags, getMessage(err), c.expectedError)
	}
}

func TestLowerUnicodeSets(t *testing.T) {
	for _, c := range []struct{ pattern, expected, expectedError string }{
		{pattern: `x[a-c[d]]+`, expected: `x[a-cd]+`},
		{pattern: `[\w&&\d]`, expected: `(?:[]|(?=[\d])[\w])`},
		{pattern: `[\w--\d]`, expected: `(?:[]|(?![\d])[\w])`},
		{pattern: `[\q{ab|c|def}]`, expected: `(?:def|ab|[c])`},
		{pattern: `[a`, expectedError: "Unterminated character class"},
		{pattern: `[(]`, expectedError: "Invalid character in character class"},
		{pattern: `[a!!b]`, expectedError: "Invalid set operation in character class"},
		{pattern: `[^\q{ab}]`, expectedError: "Negated character class may contain strings"},
		{pattern: `\P{RGI_Emoji}`, expectedError: "Invalid property name"},
	} {
		actual, err := engine.LowerUnicodeSets(c.pattern)
		expectEqual(t, "the error of "+c.pattern, getMessage(err), c.expectedError)
		if err == nil {
			expectEqual(t, "the result for "+c.pattern, actual, c.expected)
		}
	}
}
