package coverage

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cloche/cloche/internal/vfs"
)

// maxUncoveredWidth is the maximum width of the column of uncovered lines.
const maxUncoveredWidth = 40

// writeTable writes the "text" report: a row for the total, and one for each directory and file.
func writeTable(out io.Writer, files []*File) {
	rows := [][]string{{"File", "% Stmts", "% Branch", "% Funcs", "% Lines", "Uncovered Line #s"}}
	addRow := func(name, uncoveredLines string, files ...*File) {
		row := []string{newlineEscaper.Replace(name)}
		for _, ratio := range summarizeFiles(files...) {
			row = append(row, fmt.Sprint(ratio.Percent()))
		}
		rows = append(rows, append(row, uncoveredLines))
	}
	addRow("All files", "", files...)
	base := findCommonDirectory(files)
	filesByDir := map[string][]*File{}
	for _, file := range files {
		filesByDir[filepath.Dir(file.Path)] = append(filesByDir[filepath.Dir(file.Path)], file)
	}
	if len(filesByDir) > 1 && filesByDir[base] != nil {
		base = filepath.Dir(base)
	}
	for _, dir := range slices.Sorted(maps.Keys(filesByDir)) {
		indentation := " "
		if len(filesByDir) > 1 {
			addRow(" "+vfs.RelSlash(base, dir), "", filesByDir[dir]...)
			indentation = "  "
		}
		for _, file := range filesByDir[dir] {
			addRow(indentation+filepath.Base(file.Path), file.formatUncoveredLines(), file)
		}
	}
	nameWidth := 0
	uncoveredWidth := 0
	for _, row := range rows {
		nameWidth = max(nameWidth, utf8.RuneCountInString(row[0]))
		uncoveredWidth = max(uncoveredWidth, len(row[5]))
	}
	separator := strings.Repeat("-", nameWidth+1) + "|---------|----------|---------|---------|" + strings.Repeat("-", uncoveredWidth+2)
	for i, row := range rows {
		if i < 2 {
			fmt.Fprintln(out, separator)
		}
		fmt.Fprintln(out, strings.TrimRight(fmt.Sprintf("%-*s | %7s | %8s | %7s | %7s | %s", nameWidth, row[0], row[1], row[2], row[3], row[4], row[5]), " "))
	}
	fmt.Fprintln(out, separator)
}

// formatUncoveredLines formats the ranges of lines that never ran or, if all lines ran, of those with a branch that was never taken.
func (f *File) formatUncoveredLines() string {
	hits := f.countLineHits()
	if total := summarizeFiles(f)[lineMetric]; total.Covered == total.Total {
		hits = f.countBranchLineHits()
	}
	var ranges []string
	start := 0
	for _, line := range slices.Sorted(maps.Keys(hits)) {
		switch {
		case hits[line] > 0:
			start = 0
		case start == 0:
			start = line
			ranges = append(ranges, strconv.Itoa(line))
		default:
			ranges[len(ranges)-1] = fmt.Sprintf("%d-%d", start, line)
		}
	}
	text := strings.Join(ranges, ",")
	if len(text) > maxUncoveredWidth {
		return "..." + text[len(text)-maxUncoveredWidth+3:]
	}
	return text
}

// countBranchLineHits maps each line on which branch groups start to the lowest count among their branches.
func (f *File) countBranchLineHits() map[int]int {
	lines := map[int]int{}
	for _, counter := range f.Counters {
		if minHits, seen := lines[counter.Span.startLine()]; counter.isBranchGroup() && (!seen || slices.Min(counter.Hits) < minHits) {
			lines[counter.Span.startLine()] = slices.Min(counter.Hits)
		}
	}
	return lines
}

// writeSummary writes the "text-summary" report.
func writeSummary(out io.Writer, total summary) {
	fmt.Fprintln(out, "\n"+strings.Repeat("=", 31)+" Coverage summary "+strings.Repeat("=", 31))
	for metric, ratio := range total {
		name := Metrics[metric]
		fmt.Fprintf(out, "%-12s : %v%% ( %d/%d )\n", strings.ToUpper(name[:1])+name[1:], ratio.Percent(), ratio.Covered, ratio.Total)
	}
	fmt.Fprintln(out, strings.Repeat("=", 80))
}
