package node

import (
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/builtins"
	"github.com/cloche/cloche/internal/builtins/errs"
	"github.com/cloche/cloche/internal/ecma"
)

// computeDiff(actual, expected, ignoreTrailingCommas) implements util.diff. It returns [operation, item] pairs, where operation is 1
// for an item only in actual, -1 for one only in expected, and 0 for one in both.
func computeDiff(h *builtins.Host, call goja.FunctionCall) goja.Value {
	if call.Argument(0).StrictEquals(call.Argument(1)) {
		return h.NewArray()
	}
	readItems := func(index int, name string) (texts []string) {
		if !ecma.IsArray(call.Argument(index)) {
			return strings.Split(errs.ValidateString(h.VM, call.Argument(index), name), "")
		}
		for _, item := range ecma.ListElements(call.Argument(index)) {
			texts = append(texts, errs.ValidateString(h.VM, item, name))
		}
		return texts
	}
	actual := readItems(0, "actual")
	expected := readItems(1, "expected")
	normalize := func(texts []string) []string {
		if !call.Argument(2).ToBoolean() {
			return texts
		}
		trimmed := make([]string, len(texts))
		for i, text := range texts {
			trimmed[i] = strings.TrimSuffix(text, ",")
		}
		return trimmed
	}
	var pairs []goja.Value
	add := func(sign int, texts ...string) {
		for _, text := range texts {
			pairs = append(pairs, h.NewArray(sign, text))
		}
	}
	i, j := 0, 0
	for _, edit := range append(lcs.DiffLines(normalize(actual), normalize(expected)), lcs.Diff{Start: len(actual), End: len(actual), ReplEnd: -1}) {
		for ; i < edit.Start; i, j = i+1, j+1 {
			add(0, max(actual[i], expected[j]))
		}
		add(1, actual[edit.Start:edit.End]...)
		add(-1, expected[j:max(j, edit.ReplEnd)]...)
		i = edit.End
		j = edit.ReplEnd
	}
	return ecma.NewArray(h.Runtime, pairs)
}
