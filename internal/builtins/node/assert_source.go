package node

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
)

// getCallExpression returns the first line of the source text of the innermost user call, or undefined if the source is unavailable.
func getCallExpression(h *builtins.Host, _ goja.FunctionCall) goja.Value {
	frames := h.Stacks.CurrentFrames()
	if len(frames) == 0 || h.Sources.Find(frames[0].File) == nil {
		return nil
	}
	source := h.Sources.Find(frames[0].File)
	lines := strings.Split(cmp.Or(source.Original, source.Text), "\n")
	number := frames[0].Line - source.LineOffset
	if number < 1 || number > len(lines) {
		return nil
	}
	units := utf16.Encode([]rune(lines[number-1]))
	column := max(0, min(frames[0].Column-1, len(units)))
	before := string(utf16.Decode(units[:column]))
	after := string(utf16.Decode(units[column:]))
	callee := before[len(strings.TrimRightFunc(before, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._$", r) })):]
	return h.ToValue(strings.TrimSpace(callee + after[:findCallEnd(after)]))
}

// findCallEnd returns the index after the parenthesis that closes the first opening one, or len(text) if there is none.
func findCallEnd(text string) int {
	depth := 0
	quote := byte(0)
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '\\':
			i++
		case quote != 0:
			if char == quote {
				quote = 0
			}
		case char == '"', char == '\'', char == '`':
			quote = char
		case char == '(':
			depth++
		case char == ')':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
	return len(text)
}
