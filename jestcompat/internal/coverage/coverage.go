// Package coverage counts the statements, branches and functions that tests execute, and writes the reports.
// It follows the rules of the project's provider, and reports positions in the original source.
//
// An [Instrumenter] inserts hits into code as it is compiled. A hit is a call that increments a slot, an integer that
// belongs to one compiled file. A [Recorder] holds the slots for one test file and converts them to a [File] of [Counter] values.
// A [Map] sums the files of a run, and is the input of [Report.Write] and [Map.CheckThreshold].
//
// [Rules] select one of three methods. instrument.go implements Istanbul's, and the v8_*.go files implement V8's block coverage.
// generated.go and module_syntax.go account for the code that the project's own compiler would generate.
package coverage

import (
	"cmp"
	"maps"
	"math"
	"slices"
)

// Span is a source range: start line, start column, end line and end column. As in Istanbul, lines are 1-based and columns 0-based.
type Span [4]int

func (s Span) startLine() int   { return s[0] }
func (s Span) startColumn() int { return s[1] }
func (s Span) endLine() int     { return s[2] }
func (s Span) endColumn() int   { return s[3] }

// Kind is the type of code that a [Counter] counts. The branch kinds use Istanbul's names, such as "if" and "cond-expr".
type Kind string

// The kinds that are not branches.
const (
	Statement Kind = "statement"
	Function  Kind = "function"
)

// Counter is the execution count of a statement, a function or a group of branches.
type Counter struct {
	Kind Kind
	Span Span
	// Name is set only for a function.
	Name string `json:",omitempty"`
	// Parts holds the span of each branch of a group, or the span of a function's name or head.
	Parts []Span `json:",omitempty"`
	// Hits has one count for each branch of a group, and otherwise a single count.
	Hits []int
	// IsUnobserved marks counts that are assumed, and may be zero under the provider.
	// An example is a getter that only the project's own compiler generates.
	IsUnobserved bool `json:",omitempty"`
}

func (c *Counter) isBranchGroup() bool { return c.Kind != Statement && c.Kind != Function }

// File is the coverage of a source file. It is plain data.
type File struct {
	Path     string
	Counters []Counter
	// Scripts replaces Counters under [V8Ranges], until [Map.ResolveScripts] is called.
	Scripts []*Script `json:",omitempty"`
	// Approximation, if set, is the reason why the figures may differ from the provider's. It completes a sentence whose subject is Path.
	Approximation string `json:",omitempty"`
}

// Map is the coverage of a run, by path.
type Map map[string]*File

// Add sums files into m, and takes ownership of their slices. Counters are matched
// by kind and span, so the same file may have been compiled in several ways.
func (m Map) Add(files ...File) {
	for _, file := range files {
		if existing := m[file.Path]; existing != nil {
			existing.addCounters(file.Counters)
			existing.addScripts(file.Scripts)
			existing.Approximation = cmp.Or(existing.Approximation, file.Approximation)
		} else {
			m[file.Path] = &file
		}
	}
}

// addCounters sums counters into those of f, and appends the ones that have no match. Counters with equal keys are paired in order.
func (f *File) addCounters(counters []Counter) {
	type key struct {
		kind  Kind
		span  Span
		count int
	}
	existing := make(map[key][]int, len(f.Counters))
	for i, counter := range f.Counters {
		k := key{counter.Kind, counter.Span, len(counter.Hits)}
		existing[k] = append(existing[k], i)
	}
	for _, counter := range counters {
		k := key{counter.Kind, counter.Span, len(counter.Hits)}
		if len(existing[k]) == 0 {
			f.Counters = append(f.Counters, counter)
			continue
		}
		for i, hits := range counter.Hits {
			f.Counters[existing[k][0]].Hits[i] += hits
		}
		existing[k] = existing[k][1:]
	}
}

// addScripts appends the functions of each script to the existing script of the same size, or else appends the script.
func (f *File) addScripts(scripts []*Script) {
	for _, script := range scripts {
		if index := slices.IndexFunc(f.Scripts, func(existing *Script) bool { return existing.Size == script.Size }); index >= 0 {
			f.Scripts[index].Functions = append(f.Scripts[index].Functions, script.Functions...)
		} else {
			f.Scripts = append(f.Scripts, script)
		}
	}
}

// ResolveScripts converts each file's scripts to counters. Call it after the last [Map.Add], and before reports and threshold checks.
func (m Map) ResolveScripts() {
	for _, file := range m {
		for _, script := range file.Scripts {
			file.addCounters(script.computeCounters())
		}
		file.Scripts = nil
	}
}

// listSortedFiles returns the files sorted by path.
func (m Map) listSortedFiles() []*File {
	return slices.SortedFunc(maps.Values(m), func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
}

// countLineHits maps each line on which statements start to the highest count among them.
func (f *File) countLineHits() map[int]int {
	lines := map[int]int{}
	for _, counter := range f.Counters {
		if counter.Kind == Statement {
			lines[counter.Span.startLine()] = max(lines[counter.Span.startLine()], counter.Hits[0])
		}
	}
	return lines
}

// Metrics are the names of the coverage metrics, in report order.
var Metrics = [...]string{"statements", "branches", "functions", "lines"}

// The indexes of [Metrics].
const (
	statementMetric = iota
	branchMetric
	functionMetric
	lineMetric
)

// Ratio is the number of covered items of one metric, and their total.
type Ratio struct {
	Covered, Total int
	// unobserved is the number of covered items that may be uncovered under the provider.
	unobserved int
}

// Percent returns the covered percentage, rounded down to two decimal places. It is 100 if Total is zero.
func (r Ratio) Percent() float64 {
	if r.Total == 0 {
		return 100
	}
	return math.Floor(float64(r.Covered)*10000/float64(r.Total)) / 100
}

func (r *Ratio) addItem(hits int, isObserved bool) {
	r.Total++
	if hits > 0 {
		r.Covered++
	}
	if hits > 0 && !isObserved {
		r.unobserved++
	}
}

// summary has a ratio for each of [Metrics].
type summary [len(Metrics)]Ratio

// summarizeFiles sums each metric over files.
func summarizeFiles(files ...*File) (s summary) {
	for _, file := range files {
		isLineObserved := map[int]bool{}
		for _, counter := range file.Counters {
			metric := branchMetric
			switch counter.Kind {
			case Statement:
				metric = statementMetric
				isLineObserved[counter.Span.startLine()] = isLineObserved[counter.Span.startLine()] || counter.Hits[0] > 0 && !counter.IsUnobserved
			case Function:
				metric = functionMetric
			}
			for _, hits := range counter.Hits {
				s[metric].addItem(hits, !counter.IsUnobserved)
			}
		}
		for line, hits := range file.countLineHits() {
			s[lineMetric].addItem(hits, isLineObserved[line])
		}
	}
	return s
}
