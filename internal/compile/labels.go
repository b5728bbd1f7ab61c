package compile

import (
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cloche/cloche/internal/engine"
)

// retargetContinues returns the edits that change each continue statement that esbuild rejected to the innermost label of
// its loop. esbuild treats only that label as the loop's, so it rejects `a: b: for (;;) continue a`.
func retargetContinues(text string, messages []api.Message) (edits []textEdit) {
	source := &engine.Source{Text: text}
	t := tokenize(text)
	for _, message := range messages {
		if !strings.HasPrefix(message.Text, "Cannot continue to label") {
			continue
		}
		start := source.LineStart(message.Location.Line) + message.Location.Column
		index := slices.IndexFunc(t.list, func(token lexeme) bool { return token.start == start })
		label := t.textAt(index)
		for index >= 0 && !t.matches(index, label, ":") {
			index--
		}
		for t.tokenAt(index+2).kind == wordToken && t.matches(index+3, ":") {
			index += 2
		}
		if index >= 0 && t.textAt(index) != label {
			edits = append(edits, textEdit{start, start + len(label), t.textAt(index)})
		}
	}
	return edits
}
