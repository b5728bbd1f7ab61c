package engine

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

const (
	contextLineCount = 2
	// maxLineWidth is the number of columns that are printed of a long line, such as one of minified code.
	maxLineWidth = 160
)

// formatCodeFrame prints line of text and the lines around it, with a caret under column.
// lineOffset is added to the printed line numbers. It returns "" if text has no such line.
func formatCodeFrame(text string, line, column, lineOffset int) string {
	starts := append(findLineStarts(text), len(text))
	if line < 1 || line >= len(starts) {
		return ""
	}
	first := max(1, line-contextLineCount)
	last := min(len(starts)-1, line+contextLineCount)
	if last > line && starts[last-1] == len(text) {
		last--
	}
	numberWidth := len(strconv.Itoa(last + lineOffset))
	skippedColumns := 0
	if column > maxLineWidth {
		skippedColumns = column - maxLineWidth/2
	}
	var frame []string
	for number := first; number <= last; number++ {
		units := utf16.Encode([]rune(strings.TrimRight(text[starts[number-1]:starts[number]], "\r\n\u2028\u2029")))
		units = units[min(skippedColumns, len(units)):min(skippedColumns+maxLineWidth, len(units))]
		marker := " "
		if number == line {
			marker = ">"
		}
		row := fmt.Sprintf("%s %*d | %s", marker, numberWidth, number+lineOffset, string(utf16.Decode(units)))
		frame = append(frame, strings.TrimRight(row, " "))
		if number == line {
			before := string(utf16.Decode(units[:max(0, min(column-1-skippedColumns, len(units)))]))
			frame = append(frame, fmt.Sprintf("  %*s | %s^", numberWidth, "", strings.Map(toWhitespace, before)))
		}
	}
	return strings.Join(frame, "\n")
}

// toWhitespace returns a space, or a tab for a tab, so that the caret is aligned.
func toWhitespace(r rune) rune {
	if r == '\t' {
		return r
	}
	return ' '
}
