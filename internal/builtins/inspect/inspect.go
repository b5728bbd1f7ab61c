// Package inspect formats values as Node's util.inspect and util.format do.
//
// [Options.Inspect] classifies each object (class.go), selects its [shape], formats its entries (property.go, primitive.go) and joins
// them into lines (layout.go). Call its functions inside the VM. An exception from a custom inspect function propagates to the caller.
package inspect

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/membrane"
)

// Unlimited represents null and Infinity in the numeric options.
const Unlimited = math.MaxInt32

// Options are the options of util.inspect. The zero value is not useful: start from [DefaultOptions].
type Options struct {
	ShowHidden, Colors, CustomInspect, ShowProxy, NumericSeparator bool
	Depth, MaxArrayLength, MaxStringLength, BreakLength            int
	// Compact is the number of innermost levels that may be joined on one line. With 0, every entry has its own line.
	Compact int
	// CompactAll corresponds to compact: true.
	CompactAll bool
	// Sorted sorts the entries, with comparator if it is set.
	Sorted bool
	// Getters is "", "get", "set" or "all".
	Getters string

	comparator, stylize goja.Value
	// userOptions is passed to custom inspect functions, which may define additional options.
	userOptions *goja.Object
}

// FormatValue formats value with the default options.
func FormatValue(vm *engine.VM, value goja.Value) string {
	return DefaultOptions(vm).Inspect(vm, value)
}

// Inspect formats value. A nil value is formatted as undefined.
func (o Options) Inspect(vm *engine.VM, value goja.Value) string {
	p := printer{Options: o, vm: vm}
	return p.formatValue(cmp.Or(value, goja.Undefined()), 0)
}

// printer is the state of one inspection.
type printer struct {
	Options
	vm *engine.VM
	// ancestors holds the objects being formatted, outermost first. circular holds those that contain a reference to themselves.
	ancestors, circular []*goja.Object
	indentation         int
	// currentLevel is the nesting level of the object whose formatting started most recently.
	currentLevel int
	// outputSizes counts the bytes of output for each indentation, to stop before a graph with shared nodes exhausts memory.
	outputSizes map[int]int
	// inTypedArray suppresses the contents of an ArrayBuffer that its typed array has already printed.
	inTypedArray bool
}

const (
	maxOutputSize = 1 << 27
	maxDepth      = 1000
)

func (p *printer) formatValue(value goja.Value, level int) string {
	object, ok := value.(*goja.Object)
	if !ok {
		return p.formatPrimitive(value)
	}
	target := membrane.UnwrapForInspection(object)
	proxyCount := 0
	if ecma.IsNamespace(object) {
		target = object
	}
	for target != nil && ecma.KindOf(target) == ecma.KindProxy && !ecma.IsNamespace(target) {
		proxy := target.Export().(goja.Proxy)
		if p.ShowProxy && proxy.Target() != nil {
			return p.formatProxy(proxy, level)
		}
		target = proxy.Target()
		if target != nil {
			proxyCount++
		}
	}
	text := p.applyStyle("<Revoked Proxy>", "special")
	if target != nil {
		if custom, ok := p.callCustomInspect(object, target, level); ok {
			return custom
		}
		if slices.Contains(p.ancestors, target) {
			if !slices.Contains(p.circular, target) {
				p.circular = append(p.circular, target)
			}
			return p.applyStyle(fmt.Sprintf("[Circular *%d]", slices.Index(p.circular, target)+1), "special")
		}
		text = p.formatObject(target, level)
	}
	for range proxyCount {
		text = p.applyStyle("Proxy(", "special") + text + p.applyStyle(")", "special")
	}
	return text
}

// formatNested formats a value inside a container, with increased indentation.
func (p *printer) formatNested(value goja.Value, level int) string {
	p.indentation += 2
	defer func() { p.indentation -= 2 }()
	return p.formatValue(value, level)
}

func (p *printer) formatProxy(proxy goja.Proxy, level int) string {
	if level > p.Depth {
		return p.applyStyle("Proxy [Array]", "special")
	}
	entries := []string{p.formatNested(proxy.Target(), level+1), p.formatNested(proxy.Handler(), level+1)}
	return p.joinEntries(&shape{open: "Proxy [", close: "]", isList: true}, entries, level+1, nil)
}

// CustomSymbol returns the symbol util.inspect.custom.
func CustomSymbol(vm *engine.VM) *goja.Symbol {
	return vm.SymbolFor("nodejs.util.inspect.custom")
}

// callCustomInspect calls the util.inspect.custom method of object. target is object with its proxies unwrapped. ok is false if the
// default formatting applies.
func (p *printer) callCustomInspect(object, target *goja.Object, level int) (text string, ok bool) {
	if !p.CustomInspect {
		return "", false
	}
	inspector := target.GetSymbol(CustomSymbol(p.vm))
	if !ecma.IsCallable(inspector) || inspector == GetFunction(p.vm) || ecma.Get(p.getOwnConstructor(target), "prototype") == target {
		return "", false
	}
	result := p.vm.Call(inspector, object, limitToValue(p.vm, p.Depth, level, goja.Null()), p.toObject(p.vm), GetFunction(p.vm))
	switch {
	case result == object:
		return "", false
	case goja.IsString(result):
		return p.indentLines(result.String()), true
	default:
		return p.formatValue(result, level), true
	}
}

func (p *printer) formatNewline() string { return "\n" + strings.Repeat(" ", p.indentation) }

func (p *printer) indentLines(text string) string {
	return strings.ReplaceAll(text, "\n", p.formatNewline())
}

func (p *printer) formatObject(object *goja.Object, level int) string {
	class := p.getClassInfo(object, level)
	s := p.getShape(object, class, level)
	switch {
	case s.fullText != "":
		return s.fullText
	case level > p.Depth && class.hasNullPrototype:
		return p.applyStyle(strings.TrimSpace(class.formatPrefix(class.getFallbackName(), "")), "special")
	case level > p.Depth:
		return p.applyStyle("["+strings.TrimSpace(class.formatPrefix("", ""))+"]", "special")
	case len(p.ancestors) >= maxDepth:
		return p.applyStyle("["+class.name+": Inspection interrupted prematurely. Maximum call stack size exceeded.]", "special")
	}
	level++
	p.ancestors = append(p.ancestors, object)
	p.currentLevel = level
	var entries []string
	if s.formatItems != nil {
		entries = s.formatItems(level)
	}
	for _, name := range s.slots {
		entries = append(entries, p.formatSlot(object, name, level))
	}
	sortStart := len(entries)
	for _, key := range s.keys {
		entries = append(entries, p.formatProperty(object, object, key, level, s.isList))
	}
	entries = append(entries, class.inherited...)
	p.ancestors = p.ancestors[:len(p.ancestors)-1]

	if index := slices.Index(p.circular, object); index >= 0 {
		reference := p.applyStyle(fmt.Sprintf("<ref *%d>", index+1), "special")
		if p.CompactAll {
			s.open = reference + " " + s.open
		} else {
			s.base = strings.TrimSuffix(reference+" "+s.base, " ")
		}
	}
	if !s.isList {
		sortStart = 0
	}
	p.sortEntries(entries[sortStart:])
	return p.recordOutputSize(p.joinEntries(&s, entries, level, object))
}

func (p *printer) sortEntries(entries []string) {
	if p.comparator != nil {
		slices.SortStableFunc(entries, func(a, b string) int {
			return cmp.Compare(p.vm.Call(p.comparator, nil, p.vm.ToValue(a), p.vm.ToValue(b)).ToFloat(), 0)
		})
	} else if p.Sorted {
		slices.Sort(entries)
	}
}

// recordOutputSize adds text to outputSizes and returns it. Above maxOutputSize, no further objects are expanded.
func (p *printer) recordOutputSize(text string) string {
	if p.outputSizes == nil {
		p.outputSizes = map[int]int{}
	}
	p.outputSizes[p.indentation] += len(text)
	if p.outputSizes[p.indentation] > maxOutputSize {
		p.Depth = -1
	}
	return text
}
