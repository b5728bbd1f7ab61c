package inspect

import (
	"fmt"
	"math"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

func (p *printer) formatPrimitive(value goja.Value) string {
	switch kind := ecma.TypeOf(value); kind {
	case "string":
		return p.formatString(value.(goja.String))
	case "number":
		if number := value.ToFloat(); number == 0 && math.Signbit(number) {
			return p.applyStyle("-0", kind)
		}
		return p.applyStyle(p.addNumericSeparators(value.String()), kind)
	case "bigint":
		return p.applyStyle(p.addNumericSeparators(value.String())+"n", kind)
	case "symbol":
		return p.applyStyle(ecma.ToText(value), kind)
	case "object":
		return p.applyStyle("null", "null")
	default:
		return p.applyStyle(value.String(), kind)
	}
}

// addNumericSeparators inserts an underscore after every three digits, counting from the decimal point in both directions.
func (p *printer) addNumericSeparators(number string) string {
	if !p.NumericSeparator || strings.ContainsAny(number, "eIN") {
		return number
	}
	point := strings.IndexByte(number+".", '.')
	var text strings.Builder
	for i, digit := range number {
		if i > 0 && number[i-1] != '-' && (i < point && (point-i)%3 == 0 || i > point+1 && (i-point-1)%3 == 0) {
			text.WriteByte('_')
		}
		text.WriteRune(digit)
	}
	return text.String()
}

func (p *printer) formatString(text goja.String) string {
	trailer := ""
	if extra := text.Length() - p.MaxStringLength; extra > 0 {
		text = text.Substring(0, max(0, p.MaxStringLength))
		trailer = formatRemaining(extra, "character")
	}
	const minLineWidth = 16
	size := text.Length()
	if p.CompactAll || size <= minLineWidth || size <= p.BreakLength-p.indentation-4 {
		return p.applyStyle(quoteString(text), "string") + trailer
	}
	var lines []string
	for start, i := 0, 0; i < size; i++ {
		if text.CharAt(i) == '\n' || i == size-1 {
			lines = append(lines, p.applyStyle(quoteString(text.Substring(start, i+1)), "string"))
			start = i + 1
		}
	}
	return strings.Join(lines, " +"+p.formatNewline()+"  ") + trailer
}

// quoteString quotes text with the first of ', " and ` that needs no escaping, or with ' if all do.
func quoteString(text goja.String) string {
	unquoted := text.String()
	quote := "'"
	switch {
	case !strings.Contains(unquoted, "'"):
	case !strings.Contains(unquoted, `"`):
		quote = `"`
	case !strings.Contains(unquoted, "`") && !strings.Contains(unquoted, "${"):
		quote = "`"
	}
	return quote + escapeString(text, rune(quote[0])) + quote
}

// escapeString escapes quote, backslashes, control characters and lone surrogates.
func escapeString(text goja.String, quote rune) string {
	var out strings.Builder
	for i, size := 0, text.Length(); i < size; i++ {
		r := rune(text.CharAt(i))
		if utf16.IsSurrogate(r) && i+1 < size {
			if pair := utf16.DecodeRune(r, rune(text.CharAt(i+1))); pair != unicode.ReplacementChar {
				r = pair
				i++
			}
		}
		switch {
		case r == quote, r == '\\':
			out.WriteString(`\` + string(r))
		case r >= '\b' && r <= '\r' && r != '\v':
			out.WriteString(`\` + string("btn_fr"[r-'\b']))
		case unicode.IsControl(r):
			fmt.Fprintf(&out, `\x%02X`, r)
		case utf16.IsSurrogate(r):
			fmt.Fprintf(&out, `\u%x`, r)
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

func formatCount(n int, noun string) string {
	if n > 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

func formatRemaining(n int, noun string) string { return "... " + formatCount(n, "more "+noun) }

// FormatHex formats at most limit bytes of data in hexadecimal, followed by the number of omitted bytes.
func FormatHex(data []byte, limit int) string {
	shown := max(0, min(limit, len(data)))
	text := fmt.Sprintf("% x", data[:shown])
	if shown < len(data) {
		text += " " + formatRemaining(len(data)-shown, "byte")
	}
	return text
}
