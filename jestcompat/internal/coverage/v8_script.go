package coverage

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// Script is V8's coverage data for a file, under [V8Ranges]. Its ranges are converted to counters after all test files are summed.
type Script struct {
	// Size is the length of the compiled text. Two scripts of one file are summed only if their sizes are equal.
	Size int
	// Lines describes the lines of the original text.
	Lines []Line
	// OmitsIgnoredLines excludes ignored lines from the totals. Otherwise they count as covered.
	OmitsIgnoredLines bool
	// OmitsModuleRange is set if the module starts with generated code, so its own range has no mapping and is not a branch.
	OmitsModuleRange bool
	// HasInexactEnds is set if the source map of the project's compiler may extend a range to the end of its last line.
	HasInexactEnds bool
	// Functions may have several entries for one function.
	Functions []FunctionRanges
}

// Line is a line of an original text.
type Line struct {
	Length    int
	IsIgnored bool `json:",omitempty"`
}

// FunctionRanges holds the range of a function, followed by the ranges of its blocks in pre-order.
type FunctionRanges struct {
	Name   string `json:",omitempty"`
	Ranges []Range
}

// Range is a part of a script, with its execution count.
type Range struct {
	Start, End Boundary
	Count      int
}

// Boundary is an offset in the compiled text, with the original line and column that it maps to.
type Boundary struct {
	Offset   int
	Original [2]int
}

// listLines lists the original lines, without the blank ones at the end.
func listLines(l *locator, rules *Rules) []Line {
	texts := splitLines(strings.TrimRight(strings.Join(l.lines, "\n"), " \t\r\n"))
	var hasCode map[int]bool
	if rules.IgnoreEmptyLines {
		hasCode = l.findLinesWithCode(rules.Dialect.Has(dialect.SourceMappedReexports))
	}
	var lines []Line
	for index, isIgnored := range findIgnoredLines(texts, rules) {
		isEmpty := texts[index] == "" || !hasCode[index+1]
		lines = append(lines, Line{Length: ecma.CountCodeUnits(texts[index]), IsIgnored: isIgnored || isEmpty && rules.IgnoreEmptyLines})
	}
	return lines
}

func (f *instrumentedFile) buildScript(functions []reportedFunction) *Script {
	script := &Script{Size: len(f.locator.text), Lines: f.lines, OmitsIgnoredLines: f.rules.Dialect.Has(dialect.IgnoredLinesAreOmitted)}
	script.OmitsModuleRange = f.rules.Compiler != NoCompiler
	script.HasInexactEnds = f.rules.Compiler != NoCompiler && f.rules.Compiler != Esbuild
	for _, function := range functions {
		mapped := FunctionRanges{Name: function.name}
		for _, r := range function.ranges {
			mapped.Ranges = append(mapped.Ranges, f.locator.mapCountedRange(r))
		}
		script.Functions = append(script.Functions, mapped)
	}
	return script
}

// mapCountedRange maps a range as the provider would with the source map of the project's compiler.
func (l *locator) mapCountedRange(r countedRange) Range {
	end := min(r.end, len(l.text))
	if l.compiler != NoCompiler && end < len(l.text) && l.pointAt(end).column() == 0 {
		// The provider looks up an end position at column 1 or later, so the range includes the closing brace of a top-level function.
		end++
	}
	start := l.mapStart(r.start)
	if keyword, ok := l.original.findExportKeyword(l.findOriginalToken(start)); ok && l.compiler == TypeScript {
		// TypeScript maps an exported function to its keyword export.
		start = l.original.starts[keyword]
	}
	return Range{Start: Boundary{r.start, start}, End: Boundary{r.end, l.mapEnd(end)}, Count: r.count}
}

// v8Branch is the kind of every branch under [V8Ranges].
const v8Branch Kind = "branch"

// emptyReportName is the name of the only function that the providers report for a file that no test loads.
const emptyReportName = "(empty-report)"

// mergeFunctions sums the entries of each function, and returns the results in pre-order.
func (s *Script) mergeFunctions() (merged []FunctionRanges) {
	byRange := map[[2]int][]FunctionRanges{}
	for _, function := range s.Functions {
		key := [2]int{function.Ranges[0].Start.Offset, function.Ranges[0].End.Offset}
		byRange[key] = append(byRange[key], function)
	}
	for _, key := range slices.SortedFunc(maps.Keys(byRange), func(a, b [2]int) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(b[1], a[1])) }) {
		var trees []*rangeTree
		for _, function := range byRange[key] {
			trees = append(trees, buildRangeTree(function.Ranges))
		}
		tree := mergeRangeTrees(trees)
		tree.normalize()
		merged = append(merged, FunctionRanges{Name: byRange[key][0].Name, Ranges: tree.appendRanges(nil, 0)})
	}
	return merged
}

// computeCounters returns a counter for each named function, each range and each line.
// A line has the count of the innermost range that contains the whole line.
func (s *Script) computeCounters() (counters []Counter) {
	lineHits := slices.Repeat([]int{1}, len(s.Lines))
	mayBeUncovered := make([]bool, len(s.Lines))
	for _, function := range s.mergeFunctions() {
		for index, r := range function.Ranges {
			span := Span{r.Start.Original[0], r.Start.Original[1], r.End.Original[0], r.End.Original[1]}
			firstLine := span.startLine()
			lastLine := min(span.endLine(), len(s.Lines))
			if firstLine <= lastLine && span.startColumn() > 0 && span.startColumn() >= s.Lines[firstLine-1].Length {
				firstLine++
			}
			if firstLine > lastLine || s.OmitsModuleRange && r.End.Offset > s.Size {
				continue
			}
			for line := firstLine; line <= lastLine; line++ {
				if (line > span.startLine() || span.startColumn() == 0) && (line < span.endLine() || span.endColumn() >= s.Lines[line-1].Length) {
					lineHits[line-1] = r.Count
				}
			}
			if s.HasInexactEnds && r.Count == 0 && span.startLine() < lastLine && !s.Lines[lastLine-1].IsIgnored {
				mayBeUncovered[lastLine-1] = true
			}
			hits := r.Count
			if s.Lines[firstLine-1].IsIgnored {
				hits = 1
			}
			if index == 0 && function.Name != "" {
				counters = append(counters, Counter{Kind: Function, Name: function.Name, Span: span, Parts: []Span{span}, Hits: []int{hits}})
			}
			// V8 has no blocks for a function that never ran.
			if function.Ranges[0].Count > 0 || function.Name == emptyReportName {
				counters = append(counters, Counter{Kind: v8Branch, Span: span, Parts: []Span{span}, Hits: []int{hits}})
			}
		}
	}
	for index, line := range s.Lines {
		if line.IsIgnored {
			lineHits[index] = 1
		}
		if !line.IsIgnored || !s.OmitsIgnoredLines {
			counters = append(counters, Counter{Kind: Statement, Span: Span{index + 1, 0, index + 1, line.Length}, Hits: []int{lineHits[index]}, IsUnobserved: mayBeUncovered[index]})
		}
	}
	return counters
}

// buildEmptyReport returns the coverage, under [V8Ranges], of a file that no test loads.
func buildEmptyReport(path string, lines []Line, rules *Rules) File {
	functionRange := Range{Start: Boundary{Original: point{1, 0}}, End: Boundary{Original: point{len(lines), lines[len(lines)-1].Length}}}
	script := &Script{
		Lines: lines, OmitsIgnoredLines: rules.Dialect.Has(dialect.IgnoredLinesAreOmitted),
		Functions: []FunctionRanges{{Name: emptyReportName, Ranges: []Range{functionRange}}},
	}
	return File{Path: path, Scripts: []*Script{script}}
}
