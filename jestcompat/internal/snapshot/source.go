package snapshot

import (
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// sourceFile is the original text of a file with inline snapshots. It may be TypeScript or JSX, which goja cannot
// parse, so a call is located by its position and only its arguments are scanned.
type sourceFile struct {
	text  string
	lines []compile.Span
}

// openingParenthesis matches what follows the name of a called method, including any type arguments.
const openingParenthesis = `\s*(<[^()]*>\s*)?\(`

var (
	inlineMatcher = lazyregexp.New(`InlineSnapshot` + openingParenthesis)
	lineEnd       = lazyregexp.New(`\r\n|[\r\n\x{2028}\x{2029}]`)
)

func newSourceFile(text string) sourceFile {
	s := sourceFile{text: text}
	start := len(text) - len(strings.TrimPrefix(text, byteOrderMark))
	for _, match := range append(lineEnd().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		s.lines = append(s.lines, compile.Span{Start: start, End: match[0]})
		start = match[1]
	}
	return s
}

// matcherCall is a call of an inline snapshot matcher in a sourceFile.
type matcherCall struct {
	// start is the offset after the opening parenthesis.
	start     int
	arguments []compile.Span
	// indentation is the leading white space of the line that has the opening parenthesis.
	indentation string
}

// findArguments returns the offset after the opening parenthesis of the call of method that a
// stack trace reports at position, which may be anywhere from the method's name to the parenthesis.
func (s sourceFile) findArguments(position engine.Position, method string) (offset int, ok bool) {
	if position.Line < 1 || position.Line > len(s.lines) {
		return 0, false
	}
	bounds := s.lines[position.Line-1]
	text := s.text[bounds.Start:bounds.End]
	for _, match := range regexp.MustCompile(regexp.QuoteMeta(method)+openingParenthesis).FindAllStringIndex(text, -1) {
		if ecma.CountCodeUnits(text[:match[1]]) >= position.Column-1 {
			return bounds.Start + match[1], true
		}
	}
	return 0, false
}

// parseCall returns the call whose arguments begin at offset.
func (s sourceFile) parseCall(offset int) (matcherCall, bool) {
	line := s.lines[sort.Search(len(s.lines), func(index int) bool { return s.lines[index].End >= offset })]
	arguments, _, ok := compile.ScanArguments(s.text, offset)
	return matcherCall{start: offset, arguments: arguments, indentation: getIndentation(s.text[line.Start:line.End])}, ok
}

// splitAtSnapshots returns the text around the arguments of the inline snapshot matchers, and the offsets at which those begin.
func (s sourceFile) splitAtSnapshots() (fragments []string, offsets []int) {
	start := s.lines[0].Start
	for _, match := range inlineMatcher().FindAllStringIndex(s.text, -1) {
		if match[0] < start {
			continue
		}
		if _, end, ok := compile.ScanArguments(s.text, match[1]); ok {
			fragments = append(fragments, s.text[start:match[1]])
			offsets = append(offsets, match[1])
			start = end
		}
	}
	return append(fragments, s.text[start:]), offsets
}

// callLocator finds a call in the current text of a file by its position in the text that was loaded.
// The two may differ in their inline snapshots, which another project or test file may have written meanwhile.
type callLocator struct {
	loaded, current sourceFile
	// currentOffsets maps the offsets of arguments in loaded to those in current. It is empty if the texts differ elsewhere.
	currentOffsets map[int]int
}

func newCallLocator(loadedText string, current sourceFile) *callLocator {
	locator := &callLocator{loaded: newSourceFile(loadedText), current: current, currentOffsets: map[int]int{}}
	loadedFragments, loadedOffsets := locator.loaded.splitAtSnapshots()
	currentFragments, currentOffsets := current.splitAtSnapshots()
	if slices.Equal(loadedFragments, currentFragments) {
		for index, offset := range loadedOffsets {
			locator.currentOffsets[offset] = currentOffsets[index]
		}
	}
	return locator
}

func (l *callLocator) findCall(position engine.Position, method string) (matcherCall, bool) {
	loadedOffset, isCall := l.loaded.findArguments(position, method)
	offset, isUnchanged := l.currentOffsets[loadedOffset]
	if !isCall || !isUnchanged {
		return matcherCall{}, false
	}
	return l.current.parseCall(offset)
}

// parseLiteral returns the value of argument if it is a string literal or a template literal without substitutions.
func (s sourceFile) parseLiteral(argument compile.Span) (string, bool) {
	text := normalizeLineEnds(s.text[argument.Start:argument.End])
	tree, err := engine.Parse(&engine.Source{Text: text}, text)
	if err != nil || len(tree.Body) != 1 {
		return "", false
	}
	statement, ok := tree.Body[0].(*ast.ExpressionStatement)
	if !ok {
		return "", false
	}
	return getLiteralValue(statement.Expression)
}
