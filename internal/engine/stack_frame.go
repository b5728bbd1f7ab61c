package engine

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/engine/private"
)

// hiddenPrefix starts the names of the scripts that stack traces omit.
const hiddenPrefix = "cloche:"

// anonymousName is goja's name for a function that has none.
const anonymousName = "<anonymous>"

// maxFrameCount is the maximum length of a list of [Frame].
const maxFrameCount = 50

// Frame is one call in a stack trace.
type Frame struct {
	// Function is empty for anonymous functions and top-level code.
	Function string
	// Position is in the file that ran, even if that names a source map.
	Position

	// sourceMap is nil unless the file names one.
	sourceMap *sourceMapLink
}

// Original returns the frame with its position mapped through its file's source map, if there is one.
func (f Frame) Original() Frame {
	if f.sourceMap != nil {
		f.Position = f.sourceMap.findOriginalPosition(f.Position)
		f.sourceMap = nil
	}
	return f
}

// String formats the original frame as V8 does, without the leading "at".
func (f Frame) String() string {
	f = f.Original()
	if f.Function == "" {
		return f.Position.String()
	}
	return f.Function + " (" + f.Position.String() + ")"
}

func isVisibleFrame(frame *goja.StackFrame) bool {
	return !private.IsNativeFrame(frame) && !strings.HasPrefix(frame.SrcName(), hiddenPrefix)
}
