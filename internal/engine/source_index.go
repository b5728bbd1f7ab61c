package engine

import (
	"maps"
	"weak"

	"github.com/dop251/goja"
)

// SourceIndex finds the sources that a VM has run, by name. It does not keep a source alive.
type SourceIndex struct {
	byName map[string]weak.Pointer[Source]
	// sweepThreshold is the size of byName at which the entries of collected sources are next removed.
	sweepThreshold int
	maps           sourceMapLoader
}

// Find returns the source that last ran under name, or nil.
func (x *SourceIndex) Find(name string) *Source {
	return x.byName[name].Value()
}

// Set makes positions under name refer to source. A nil source removes name.
func (x *SourceIndex) Set(name string, source *Source) {
	if source == nil {
		delete(x.byName, name)
		return
	}
	x.setWeak(name, weak.Make(source))
}

func (x *SourceIndex) setWeak(name string, source weak.Pointer[Source]) {
	const minSweepThreshold = 1024
	if x.byName == nil {
		x.byName = map[string]weak.Pointer[Source]{}
	}
	if len(x.byName) >= max(minSweepThreshold, x.sweepThreshold) {
		maps.DeleteFunc(x.byName, func(_ string, known weak.Pointer[Source]) bool { return known.Value() == nil })
		x.sweepThreshold = 2 * len(x.byName)
	}
	x.byName[name] = source
}

// FollowSourceMaps lets stack traces read the file that a sourceMappingURL names from files. By default only inline maps are read.
func (x *SourceIndex) FollowSourceMaps(files SourceMapFiles) {
	x.maps.files = files
}

// Text returns the text that positions in file refer to, or "" if the VM has neither run file nor reached it through a source map.
func (x *SourceIndex) Text(file string) string {
	if text := x.maps.findOriginalText(file); text != "" {
		return text
	}
	if source := x.Find(file); source != nil {
		return source.userText()
	}
	return ""
}

// CodeFrame returns the lines around position, or "" if [SourceIndex.Text] does not have its file.
func (x *SourceIndex) CodeFrame(position Position) string {
	if text := x.maps.findOriginalText(position.File); text != "" {
		return formatCodeFrame(text, position.Line, position.Column, 0)
	}
	if source := x.Find(position.File); source != nil {
		return source.CodeFrame(position)
	}
	return ""
}

// ResolveFrames computes the positions of the visible frames of stack, which [goja.Runtime.CaptureCallStack] has returned.
func (x *SourceIndex) ResolveFrames(stack []goja.StackFrame) []Frame {
	var frames []Frame
	for i := 0; i < len(stack) && len(frames) < maxFrameCount; i++ {
		if isVisibleFrame(&stack[i]) {
			frames = append(frames, x.resolveFrame(&stack[i]))
		}
	}
	return frames
}

func (x *SourceIndex) resolveFrame(raw *goja.StackFrame) Frame {
	parsed := raw.Position()
	frame := Frame{Function: raw.FuncName(), Position: Position{File: parsed.Filename, Line: parsed.Line, Column: parsed.Column}}
	if frame.Function == anonymousName {
		frame.Function = ""
	}
	if source := x.Find(parsed.Filename); source != nil {
		frame.Position = source.PositionAt(source.convertParsedPosition(parsed.Line, parsed.Column))
		frame.sourceMap = x.maps.getLink(source)
	}
	return frame
}

// locateFrame returns the source of frame and the frame's byte offset in its Text, or nil if the source is not known.
func (x *SourceIndex) locateFrame(frame *goja.StackFrame) (source *Source, offset int) {
	parsed := frame.Position()
	source = x.Find(parsed.Filename)
	// All code that is compiled at run time has the same name, so the source may be that of other code.
	if source == nil || parsed.Line == 0 || parsed.Filename == evalName {
		return nil, 0
	}
	return source, max(0, min(source.convertParsedPosition(parsed.Line, parsed.Column), len(source.Text)))
}
