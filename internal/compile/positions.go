package compile

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/cloche/cloche/internal/engine"
)

// positionMap maps positions in esbuild's output to positions in its input.
type positionMap struct {
	input, output *engine.Source
	// consumer is nil if the source map has no mappings.
	consumer *sourcemap.Consumer
}

// newPositionMap transforms text again, with a source map.
func newPositionMap(text string, esbuildOptions api.TransformOptions) *positionMap {
	esbuildOptions.Sourcemap = api.SourceMapExternal
	esbuildOptions.SourcesContent = api.SourcesContentExclude
	result := api.Transform(text, esbuildOptions)
	consumer, _ := sourcemap.Parse("", result.Map)
	return &positionMap{input: &engine.Source{Text: text}, output: &engine.Source{Text: string(result.Code)}, consumer: consumer}
}

// findOriginal returns the line and column in the input for a byte offset of the output.
func (m *positionMap) findOriginal(offset int) (line, column int) {
	position := m.output.PositionAt(offset)
	if m.consumer != nil {
		if _, _, line, column, ok := m.consumer.Source(position.Line, position.Column-1); ok {
			return line, column + 1
		}
	}
	return position.Line, position.Column
}

// findOffset returns the byte offset in source.Text of line and column, which are counted as in [engine.Position].
func findOffset(source *engine.Source, line, column int) int {
	start := source.LineStart(line)
	for offset, r := range source.Text[start:] {
		if column <= 1 {
			return start + offset
		}
		column -= utf16.RuneLen(r)
	}
	return len(source.Text)
}

// textEdit replaces the bytes from start to end.
type textEdit struct {
	start, end  int
	replacement string
}

func sortEdits(edits []textEdit) []textEdit {
	slices.SortFunc(edits, func(x, y textEdit) int { return cmp.Compare(x.start, y.start) })
	return edits
}

// applyEdits applies edits, which must be sorted and must not overlap.
func applyEdits(text string, edits []textEdit) string {
	if len(edits) == 0 {
		return text
	}
	var result strings.Builder
	result.Grow(len(text))
	copied := 0
	for _, edit := range edits {
		result.WriteString(text[copied:edit.start])
		result.WriteString(edit.replacement)
		copied = edit.end
	}
	result.WriteString(text[copied:])
	return result.String()
}

// undoEdits converts an offset in the result of [applyEdits] to the offset in its argument.
func undoEdits(offset int, edits []textEdit) int {
	for _, edit := range edits {
		if offset < edit.start+len(edit.replacement) {
			return min(offset, edit.start)
		}
		offset += edit.end - edit.start - len(edit.replacement)
	}
	return offset
}
