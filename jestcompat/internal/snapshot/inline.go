package snapshot

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/vfs"
)

// stripIndentation removes the source code indentation from an inline snapshot. It returns text unchanged unless every
// non-empty line has the indentation of the first.
func stripIndentation(text string) string {
	lines := strings.Split(text, "\n")
	last := len(lines) - 1
	first := slices.IndexFunc(lines, func(line string) bool { return !isBlank(line) })
	if first < 1 || !isBlank(lines[last]) || getIndentation(lines[first]) == "" {
		return text
	}
	indentation := getIndentation(lines[first])
	for i, line := range lines[1:last] {
		rest, indented := strings.CutPrefix(line, indentation)
		if !indented && line != "" {
			return text
		}
		lines[i+1] = rest
	}
	lines[last] = ""
	return strings.Join(lines, "\n")
}

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

func getIndentation(line string) string {
	return line[:len(line)-len(strings.TrimLeftFunc(line, unicode.IsSpace))]
}

// addIndentation formats a multiline snapshot for a call on a line with the given indentation.
func addIndentation(text, indentation string) string {
	if !strings.Contains(text, "\n") {
		return text
	}
	inner := indentation + "  "
	if strings.Contains(indentation, "\t") {
		inner = indentation + "\t"
	}
	var result strings.Builder
	for line := range strings.SplitSeq(text, "\n") {
		result.WriteString("\n")
		if line != "" {
			result.WriteString(inner + line)
		}
	}
	return result.String() + "\n" + indentation
}

// hasPrettier reports whether Prettier is installed for dir. Without it, Jest does not indent inline snapshots.
func hasPrettier(dir string) bool {
	for ancestor := range vfs.Ancestors(dir) {
		if _, err := os.Stat(filepath.Join(ancestor, "node_modules", "prettier")); err == nil {
			return true
		}
	}
	return false
}

// sourceEdit replaces a span of source code.
type sourceEdit struct {
	compile.Span
	text string
}

// writeInline writes the snapshots of records into the source file at path. If it cannot locate one of the calls, it
// returns an error and does not modify the file.
func (f *File) writeInline(path string, records []assertionRecord) error {
	saveMutex.Lock()
	defer saveMutex.Unlock()
	data, err := os.ReadFile(path)
	if err != nil {
		return fmt.Errorf("Cannot write an inline snapshot: %w", err)
	}
	source := newSourceFile(string(data))
	indented := f.options.Dialect.IsVitest() || hasPrettier(filepath.Dir(path))
	var edits []sourceEdit
	var locator *callLocator
	for _, record := range records {
		if locator == nil || locator.loaded.text != record.site.SourceText {
			locator = newCallLocator(record.site.SourceText, source)
		}
		call, ok := locator.findCall(record.site.Position, record.Inline.Matcher)
		var change sourceEdit
		if ok {
			change, ok = f.createEdit(source, call, record, indented)
		}
		if !ok {
			return fmt.Errorf("Cannot write an inline snapshot: %s is not a call of %s with a literal snapshot or none, or has changed since it ran",
				record.site.Position, record.Inline.Matcher)
		}
		edits = append(edits, change)
	}
	slices.SortFunc(edits, func(a, b sourceEdit) int { return cmp.Compare(a.Start, b.Start) })
	var text strings.Builder
	copied := 0
	for _, change := range slices.Compact(edits) {
		if change.Start < copied {
			return fmt.Errorf("Cannot write an inline snapshot: the arguments of two matcher calls overlap in %s", path)
		}
		text.WriteString(source.text[copied:change.Start] + matchLineEndings(source.text, change.text))
		copied = change.End
	}
	return writeFile(path, text.String()+source.text[copied:])
}

// createEdit returns the edit that sets the snapshot argument of call to the text of record. It returns false if the
// current argument is neither that text nor the snapshot that the test ran with.
func (f *File) createEdit(source sourceFile, call matcherCall, record assertionRecord, indented bool) (sourceEdit, bool) {
	stored := record.Inline.Stored
	text := padMultiline(record.Text)
	if f.options.Dialect.IsVitest() {
		text = addIndentation(strings.TrimSpace(record.Text), call.indentation)
	} else {
		// Jest indents if Prettier is installed. A snapshot that is indented already stays so.
		wasIndented := stored != nil && stripIndentation(*stored) != *stored
		indentedText := addIndentation(record.Text, call.indentation)
		if (indented || wasIndented) && stripIndentation(indentedText) == text {
			text = indentedText
		}
	}
	// The snapshot is the first argument, or the second after properties.
	for _, argument := range call.arguments[:min(2, len(call.arguments))] {
		if value, ok := source.parseLiteral(argument); ok {
			return sourceEdit{argument, formatTemplateLiteral(text)}, value == text || value == *cmp.Or(stored, new(string))
		}
	}
	if len(call.arguments) == 0 {
		return sourceEdit{compile.Span{Start: call.start, End: call.start}, formatTemplateLiteral(text)}, stored == nil
	}
	end := call.arguments[0].End
	return sourceEdit{compile.Span{Start: end, End: end}, ", " + formatTemplateLiteral(text)}, stored == nil && len(call.arguments) == 1
}
