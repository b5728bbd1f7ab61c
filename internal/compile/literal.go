package compile

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"
	"github.com/dop251/goja/unistring"
)

// readValue returns the value of the word or string token at index i, with its escape sequences decoded.
func (t tokenStream) readValue(i int) (value string, ok bool) {
	text := t.textAt(i)
	kind := t.tokenAt(i).kind
	switch {
	case kind != wordToken && kind != stringToken:
		return "", false
	case strings.Contains(text, `\`):
		key := parseKey(text)
		return key.String(), key != ""
	case kind == wordToken:
		return text, true
	case len(text) < 2 || text[len(text)-1] != text[0]:
		return "", false
	}
	return text[1 : len(text)-1], true
}

// parseKey decodes the escape sequences of a word or string literal by parsing it as a property key. It returns "" if text is invalid.
func parseKey(text string) unistring.String {
	tree, err := parser.ParseFile(nil, "", "({"+text+":0})", 0, parser.WithDisableSourceMaps)
	if err != nil {
		return ""
	}
	object := tree.Body[0].(*ast.ExpressionStatement).Expression.(*ast.ObjectLiteral)
	return object.Value[0].(*ast.PropertyKeyed).Key.(*ast.StringLiteral).Value
}

func hasLoneSurrogate(literal string) bool {
	units := parseKey(literal).AsUtf16()
	return !slices.Equal(utf16.Encode(utf16.Decode(units)), units)
}
