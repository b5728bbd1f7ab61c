package engine

import (
	"encoding/base64"
	"regexp"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
	"github.com/cloche/cloche/internal/lazyregexp"
)

// The text of a function that is compiled at run time may differ from what the program wrote. Comments in it record how.
const (
	markerPrefix = "/*%"
	// A printed function ends with its original text, in base64, between these.
	sourceCommentStart, sourceCommentEnd = markerPrefix + "source:", "*/"
	// Text between these has been inserted.
	insertionStart, insertionEnd = markerPrefix + "(*/", markerPrefix + ")*/"
)

var insertionPattern = lazyregexp.New(regexp.QuoteMeta(insertionStart) + ".*?" + regexp.QuoteMeta(insertionEnd))

// MarkInserted surrounds one line of code with comments that exclude it from the text of the function that it is inserted in.
func MarkInserted(code string) string { return insertionStart + code + insertionEnd }

func encodeSourceComment(source string) string {
	return sourceCommentStart + base64.StdEncoding.EncodeToString([]byte(source)) + sourceCommentEnd
}

// restoreFunctionText returns what the program wrote for the function that was compiled from text.
func restoreFunctionText(text string) string {
	printed, isPrinted := strings.CutSuffix(text, sourceCommentEnd+"}")
	if start := strings.LastIndex(printed, sourceCommentStart); isPrinted && start >= 0 {
		if source, err := base64.StdEncoding.DecodeString(printed[start+len(sourceCommentStart):]); err == nil {
			text = string(source)
		}
	}
	return insertionPattern().ReplaceAllString(text, "")
}

var functionTextPatch = NewPatch(map[string]Override{"toString": func(vm *VM, toString goja.Value) goja.Value {
	call, _ := private.NativeFunction(toString)
	original := *call
	*call = func(call goja.FunctionCall) goja.Value {
		text := original(call)
		if compiled := text.String(); strings.Contains(compiled, markerPrefix) {
			return vm.ToValue(restoreFunctionText(compiled))
		}
		return text
	}
	return toString
}})
