package explain

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"

	"github.com/cloche/cloche/internal/ecma"
)

// Colorizer wraps text in terminal color codes.
type Colorizer func(text string) string

// NoColor is the Colorizer that returns text unchanged.
func NoColor(text string) string { return text }

// DiffSide is the label, line prefix and color of one side of a diff.
type DiffSide struct {
	Annotation, Indicator string
	Colorize              Colorizer
}

// DiffOptions control the format of a diff.
type DiffOptions struct {
	// A is the expected side, B is the received side, and Common applies to the lines that both have.
	A, B, Common DiffSide
	// ColorizePatch colors the "@@" hunk headers.
	ColorizePatch Colorizer
	// ContextLines is the number of common lines shown around a change. Expand shows all of them.
	ContextLines int
	Expand       bool
	// IncludeCounts adds the number of changed lines to each annotation. OmitAnnotations omits the annotation lines.
	IncludeCounts, OmitAnnotations bool
	// Placeholder is shown in place of an empty first or last line.
	Placeholder string
}

// DiffText is one input of [DiffLines].
type DiffText struct {
	Displayed string
	// Compared is Displayed without indentation. It is compared instead of Displayed if both have the same number of lines.
	Compared string
}

type diffRow struct {
	side *DiffSide
	text string
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(text, "\n")
}

// DiffLines returns the line diff of a and b, in the format of Jest and Vitest.
func DiffLines(a, b DiffText, options DiffOptions) string {
	aLines := splitLines(a.Displayed)
	bLines := splitLines(b.Displayed)
	aKeys := splitLines(a.Compared)
	bKeys := splitLines(b.Compared)
	if len(aKeys) != len(aLines) || len(bKeys) != len(bLines) {
		aKeys = aLines
		bKeys = bLines
	}
	var rows []diffRow
	addRows := func(side *DiffSide, lines []string) {
		for _, line := range lines {
			rows = append(rows, diffRow{side, line})
		}
	}
	done := 0
	removed := 0
	added := 0
	for _, change := range findChanges(aKeys, bKeys) {
		addRows(&options.Common, bLines[done:change.ReplStart])
		addRows(&options.A, aLines[change.Start:change.End])
		addRows(&options.B, bLines[change.ReplStart:change.ReplEnd])
		done = change.ReplEnd
		removed = removed + change.End - change.Start
		added = added + change.ReplEnd - change.ReplStart
	}
	addRows(&options.Common, bLines[done:])
	return options.formatHeader(removed, added) + strings.Join(options.formatHunks(rows), "\n")
}

// findChanges returns the ranges in which a and b differ. It matches the common prefix and suffix first, and merges
// adjacent changes so that removed lines precede added lines.
func findChanges(a, b []string) (merged []lcs.Diff) {
	start, end := countCommonAffixes(a, b)
	for _, change := range lcs.DiffLines(a[start:len(a)-end], b[start:len(b)-end]) {
		change = lcs.Diff{Start: start + change.Start, End: start + change.End, ReplStart: start + change.ReplStart, ReplEnd: start + change.ReplEnd}
		if last := len(merged) - 1; last >= 0 && merged[last].End == change.Start {
			merged[last].End = change.End
			merged[last].ReplEnd = change.ReplEnd
		} else {
			merged = append(merged, change)
		}
	}
	return merged
}

// countCommonAffixes returns the length of the common prefix of a and b, and that of the common suffix of the remainder.
func countCommonAffixes[T comparable](a, b []T) (start, end int) {
	limit := min(len(a), len(b))
	for start < limit && a[start] == b[start] {
		start++
	}
	for start+end < limit && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

func (o *DiffOptions) formatHeader(removed, added int) string {
	if o.OmitAnnotations {
		return ""
	}
	formatAnnotation := func(side DiffSide, count int) string {
		if !o.IncludeCounts {
			return side.Colorize(side.Indicator + " " + side.Annotation)
		}
		width := max(len(o.A.Annotation), len(o.B.Annotation))
		digits := len(strconv.Itoa(max(removed, added)))
		return side.Colorize(fmt.Sprintf("%s %-*s  %s %*d", side.Indicator, width, side.Annotation, side.Indicator, digits, count))
	}
	return formatAnnotation(o.A, removed) + "\n" + formatAnnotation(o.B, added) + "\n\n"
}

// formatHunks formats the changed rows with their context. It adds hunk headers if any row is omitted.
func (o *DiffOptions) formatHunks(rows []diffRow) (lines []string) {
	isVisible := make([]bool, len(rows))
	for i, row := range rows {
		isVisible[i] = isVisible[i] || o.Expand
		for j := max(0, i-o.ContextLines); row.side != &o.Common && j <= min(i+o.ContextLines, len(rows)-1); j++ {
			isVisible[j] = true
		}
	}
	if !slices.Contains(isVisible, false) {
		return o.formatRows(rows, true, true)
	}
	aLine, bLine := 1, 1
	for start, end := 0, 0; start < len(rows); start = end {
		aStart := aLine
		bStart := bLine
		for ; end < len(rows) && isVisible[end] == isVisible[start]; end++ {
			if rows[end].side != &o.B {
				aLine++
			}
			if rows[end].side != &o.A {
				bLine++
			}
		}
		if isVisible[start] {
			lines = append(lines, o.ColorizePatch(fmt.Sprintf("@@ -%d,%d +%d,%d @@", aStart, aLine-aStart, bStart, bLine-bStart)))
			lines = append(lines, o.formatRows(rows[start:end], false, !slices.Contains(isVisible[end:], true))...)
		}
	}
	return lines
}

// formatRows formats consecutive rows. first and last report whether they start and end the diff.
func (o *DiffOptions) formatRows(rows []diffRow, first, last bool) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		switch edge := first && i == 0 || last && i == len(rows)-1; {
		case row.text != "":
			lines[i] = row.side.Colorize(row.side.Indicator + " " + row.text)
		case row.side.Indicator != " ":
			lines[i] = row.side.Colorize(row.side.Indicator)
		case edge && o.Placeholder != "":
			lines[i] = row.side.Colorize("  " + o.Placeholder)
		}
	}
	return lines
}

// HighlightChange applies colorize to the part of a and b between their common prefix and suffix. It returns them
// unchanged if they have neither.
func HighlightChange(a, b string, colorize Colorizer) (string, string) {
	x := splitCodePoints(a)
	y := splitCodePoints(b)
	start, end := countCommonAffixes(x, y)
	if start+end == 0 {
		return a, b
	}
	colorizeMiddle := func(text []string) string {
		suffixStart := len(text) - end
		return strings.Join(text[:start], "") + colorize(strings.Join(text[start:suffixStart], "")) + strings.Join(text[suffixStart:], "")
	}
	return colorizeMiddle(x), colorizeMiddle(y)
}

// splitCodePoints splits a WTF-8 text into the encodings of its code points.
func splitCodePoints(text string) (codePoints []string) {
	for text != "" {
		_, size := ecma.DecodeWTF8Rune(text)
		codePoints = append(codePoints, text[:size])
		text = text[size:]
	}
	return codePoints
}
