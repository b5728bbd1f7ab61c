package inspect

import (
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// joinEntries joins an object's entries on one line if they fit, and on several lines otherwise.
func (p *printer) joinEntries(s *shape, entries []string, level int, object *goja.Object) string {
	if p.CompactAll {
		return p.joinEntriesCompact(s, entries)
	}
	head := s.open
	if s.base != "" {
		head = s.base + " " + head
	}
	if p.Compact >= 1 {
		const minColumnEntries, margin = 7, 10
		entryCount := len(entries)
		if s.isList && entryCount >= minColumnEntries {
			entries = p.groupInColumns(entries, object)
		}
		usedWidth := entryCount + p.indentation + ecma.CountCodeUnits(s.open) + ecma.CountCodeUnits(s.base) + margin
		if p.currentLevel-level < p.Compact && entryCount == len(entries) && p.fitsOnLine(entries, usedWidth, s.base) {
			if line := strings.Join(entries, ", "); !strings.Contains(line, "\n") {
				return head + " " + line + " " + s.close
			}
		}
	}
	inner := p.formatNewline() + "  "
	return head + inner + strings.Join(entries, ","+inner) + p.formatNewline() + s.close
}

// joinEntriesCompact is joinEntries for compact: true.
func (p *printer) joinEntriesCompact(s *shape, entries []string) string {
	head := s.open
	if s.base != "" {
		head += " " + s.base
	}
	if p.fitsOnLine(entries, 0, s.base) {
		return head + " " + strings.Join(entries, ", ") + " " + s.close
	}
	inner := p.formatNewline() + "  "
	if len(head) == 1 {
		head += " "
	} else {
		head += inner
	}
	return head + strings.Join(entries, ","+inner) + " " + s.close
}

func (p *printer) fitsOnLine(entries []string, usedWidth int, base string) bool {
	usedWidth += len(entries)
	for _, entry := range entries {
		if p.Colors {
			entry = StripEscapeSequences(entry)
		}
		usedWidth += ecma.CountCodeUnits(entry)
		if usedWidth > p.BreakLength || p.BreakLength == Unlimited && strings.Contains(entry, "\n") {
			return false
		}
	}
	return !strings.Contains(base, "\n")
}

// groupInColumns arranges the short entries of a long list in rows, so that the output is approximately square.
func (p *printer) groupInColumns(entries []string, list *goja.Object) []string {
	cells := entries
	if len(entries) > p.MaxArrayLength {
		cells = entries[:len(entries)-1]
	}
	const gap = len(", ")
	widths := make([]int, len(cells))
	total := 0
	for i, cell := range cells {
		widths[i] = DisplayWidth(cell)
		total += widths[i] + gap
	}
	maxWidth := slices.Max(widths) + gap
	// Group only if three entries fit on a line, and no entry is much wider than the average.
	if maxWidth*3+p.indentation >= p.BreakLength || total <= 5*maxWidth && maxWidth-gap > 6 {
		return entries
	}
	const characterAspectRatio, maxColumns = 2.5, 15
	biasedWidth := max(float64(maxWidth)-3-math.Sqrt(float64(maxWidth)-float64(total)/float64(len(entries))), 1)
	squareColumnCount := int(math.Round(math.Sqrt(characterAspectRatio*biasedWidth*float64(len(cells))) / biasedWidth))
	columnCount := min(squareColumnCount, (p.BreakLength-p.indentation)/maxWidth, min(p.Compact, maxColumns)*4, maxColumns)
	if columnCount <= 1 {
		return entries
	}
	columnWidths := make([]int, columnCount)
	for i, size := range widths {
		columnWidths[i%columnCount] = max(columnWidths[i%columnCount], size)
	}
	alignRight := isNumeric(list, len(entries))
	var rows []string
	var row strings.Builder
	for i, cell := range cells {
		padding := strings.Repeat(" ", columnWidths[i%columnCount]-widths[i])
		if alignRight {
			cell = padding + cell
			padding = ""
		}
		row.WriteString(cell)
		if i%columnCount < columnCount-1 && i < len(cells)-1 {
			row.WriteString(", " + padding)
			continue
		}
		rows = append(rows, row.String())
		row.Reset()
	}
	return append(rows, entries[len(cells):]...)
}

// isNumeric reports whether the first size elements of list are numbers or bigints.
func isNumeric(list *goja.Object, size int) bool {
	for i := range int64(size) {
		if element := list.GetIdx(i); !goja.IsNumber(element) && !goja.IsBigInt(element) {
			return false
		}
	}
	return true
}
