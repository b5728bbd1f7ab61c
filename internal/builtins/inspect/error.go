package inspect

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

const framePrefix = "\n    at"

// formatError formats the stack of an error. It updates s.keys, removing the properties that the stack includes and adding cause and
// errors.
func (p *printer) formatError(object *goja.Object, c classInfo, s *shape) string {
	getProperty := func(name string) goja.Value {
		value := goja.Undefined()
		p.vm.Catch(func() { value = ecma.Get(object, name) })
		return value
	}
	stack := p.getStack(object)
	if !p.ShowHidden {
		s.keys = slices.DeleteFunc(s.keys, func(key goja.Value) bool {
			name := p.vm.Describe(key)
			return name == "stack" ||
				(name == "name" || name == "message") && (!goja.IsString(getProperty(name)) || strings.Contains(stack, getProperty(name).String()))
		})
	}
	for _, name := range []string{"cause", "errors"} {
		key := p.vm.ToValue(name)
		if p.vm.HasOwn(object, key) && !slices.ContainsFunc(s.keys, key.SameAs) && (name == "cause" || ecma.IsArray(getProperty(name))) {
			s.keys = append(s.keys, key)
		}
	}
	name := "Error"
	if value := getProperty("name"); !ecma.IsNullish(value) {
		name = p.vm.Describe(value)
	}
	stack = insertClassName(stack, name, c)

	// Search after the message, which may itself contain framePrefix.
	start := 0
	if message := getProperty("message"); goja.IsString(message) && strings.Contains(stack, message.String()) {
		start = strings.Index(stack, message.String()) + len(message.String())
	}
	end := strings.Index(stack[start:], framePrefix)
	if end < 0 {
		return p.indentLines("[" + stack + "]")
	}
	frames := strings.Split(stack[start+end+1:], "\n")
	if cause := getProperty("cause"); p.vm.IsError(cause) {
		frames = p.collapseSharedFrames(frames, strings.Split(p.getStack(cause.(*goja.Object)), "\n"))
	}
	return p.indentLines(stack[:start+end+1] + strings.Join(frames, "\n"))
}

// getStack returns the stack of an error, or its string form if the stack is empty.
func (p *printer) getStack(object *goja.Object) string {
	stack := p.vm.Stacks.ReadStack(object)
	if stack == "" && p.vm.Catch(func() { stack = p.vm.CallPrototypeMethod("Error", "toString", object).String() }) != nil {
		return "[object Error]"
	}
	return stack
}

// insertClassName replaces name at the start of stack with the constructor's name, for a subclass that does not set the name property.
func insertClassName(stack, name string, c classInfo) string {
	rest, ok := strings.CutPrefix(stack, name)
	if !ok || !strings.HasSuffix(name, "Error") || rest != "" && rest[0] != ':' && rest[0] != '\n' {
		return stack
	}
	prefix := strings.TrimSpace(c.formatPrefix(name, ""))
	if !strings.Contains(prefix, name) {
		prefix += " [" + name + "]"
	}
	return prefix + rest
}

// collapseSharedFrames abbreviates the first run of at least minRunLength frames that also appears in causeFrames.
func (p *printer) collapseSharedFrames(frames, causeFrames []string) []string {
	const minRunLength = 4
	for i, frame := range frames {
		causeIndex := slices.Index(causeFrames, frame)
		runLength := 0
		for causeIndex >= 0 && i+runLength < len(frames) && causeIndex+runLength < len(causeFrames) && frames[i+runLength] == causeFrames[causeIndex+runLength] {
			runLength++
		}
		if runLength >= minRunLength {
			note := fmt.Sprintf("    ... %d lines matching cause stack trace ...", runLength-2)
			return slices.Replace(frames, i+1, i+runLength-1, p.applyStyle(note, "undefined"))
		}
	}
	return frames
}
