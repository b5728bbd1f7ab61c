package inspect

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// classInfo holds the names that are printed before an object's contents.
type classInfo struct {
	// name is the constructor's name, or "" if hasNullPrototype is true.
	name             string
	hasNullPrototype bool
	tag              string
	// intrinsicName is goja's class name, which is used if the object has no constructor.
	intrinsicName string
	// inherited holds the formatted properties of the prototypes if ShowHidden is set.
	inherited []string
}

func (p *printer) getClassInfo(object *goja.Object, level int) classInfo {
	c := classInfo{hasNullPrototype: object.Prototype() == nil, intrinsicName: object.ClassName()}
	if !c.hasNullPrototype {
		c.name = p.getConstructorName(object, level)
	}
	p.vm.Catch(func() { c.tag = ecma.ToStringTag(object) })
	if c.tag != "" {
		// Omit a tag that is also printed as a property.
		own := p.vm.GetOwnDescriptorObject(object, goja.SymToStringTag)
		if own.ToBoolean() && p.ShowHidden || ecma.Get(own, "enumerable").ToBoolean() {
			c.tag = ""
		}
	}
	if p.ShowHidden && level <= p.Depth {
		c.inherited = p.formatInherited(object, level)
	}
	return c
}

func (p *printer) getOwnConstructor(object *goja.Object) goja.Value {
	return ecma.Get(p.vm.GetOwnDescriptorObject(object, p.vm.ToValue("constructor")), "value")
}

// getConstructorName returns the name of the nearest constructor of which object is an instance. If there is none, it describes the
// prototype.
func (p *printer) getConstructorName(object *goja.Object, level int) string {
	for holder := object; holder != nil; holder = holder.Prototype() {
		constructor := p.getOwnConstructor(holder)
		if !ecma.IsCallable(constructor) {
			continue
		}
		name := p.vm.Describe(ecma.Get(constructor, "name"))
		isInstance := false
		p.vm.Catch(func() { isInstance = p.vm.InstanceOf(object, constructor.(*goja.Object)) })
		if name != "" && isInstance {
			return name
		}
	}
	prototype := object.Prototype()
	inner := "Complex prototype"
	switch {
	case level > p.Depth:
	case prototype.Prototype() == nil:
		shallow := p.Options
		shallow.CustomInspect = false
		shallow.Depth = -1
		inner = shallow.Inspect(p.vm, prototype)
	default:
		inner = p.getConstructorName(prototype, level+1)
	}
	return object.ClassName() + " <" + inner + ">"
}

// formatPrefix returns the text before an object's opening brace, including the trailing space. fallback is the name for an object
// with a null prototype.
func (c classInfo) formatPrefix(fallback, size string) string {
	switch {
	case c.hasNullPrototype && c.tag != "" && c.tag != fallback:
		return "[" + fallback + size + ": null prototype] [" + c.tag + "] "
	case c.hasNullPrototype:
		return "[" + fallback + size + ": null prototype] "
	case c.tag == "":
		return c.name + size + " "
	case c.tag == c.name, strings.HasSuffix(c.tag, "."+c.name):
		return c.tag + size + " "
	default:
		return c.name + size + " [" + c.tag + "] "
	}
}

func (c classInfo) getFallbackName() string {
	if c.intrinsicName == c.tag {
		return "Object"
	}
	return c.intrinsicName
}

// formatTagSuffix returns " [tag]" if the tag differs from the constructor's name.
func (c classInfo) formatTagSuffix() string {
	if c.tag == "" || c.tag == c.name {
		return ""
	}
	return " [" + c.tag + "]"
}

// isBuiltinConstructor reports whether constructor is a native function or Buffer.
func isBuiltinConstructor(vm *engine.VM, constructor goja.Value) bool {
	return ecma.IsCallable(constructor) && (strings.HasSuffix(vm.FunctionSource(constructor), "[native code] }") || ecma.FunctionName(constructor) == "Buffer")
}

// formatInherited formats the properties, other than methods, of up to three user-defined prototypes of object.
func (p *printer) formatInherited(object *goja.Object, level int) (entries []string) {
	p.ancestors = append(p.ancestors, object)
	defer func() { p.ancestors = p.ancestors[:len(p.ancestors)-1] }()
	seenKeys := []goja.Value{p.vm.ToValue("constructor")}
	holder := object
	for range 3 {
		holder = holder.Prototype()
		if holder == nil || isBuiltinConstructor(p.vm, p.getOwnConstructor(holder)) {
			break
		}
		for _, key := range p.vm.ListOwnKeys(holder) {
			isShadowed := slices.ContainsFunc(seenKeys, key.SameAs) || p.vm.GetOwnDescriptorObject(object, key).ToBoolean()
			seenKeys = append(seenKeys, key)
			if isShadowed || ecma.IsCallable(ecma.Get(p.vm.GetOwnDescriptorObject(holder, key), "value")) {
				continue
			}
			entry := p.formatProperty(holder, object, key, level, false)
			if p.Colors {
				entry = "\x1b[2m" + entry + "\x1b[22m"
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

func (p *printer) formatFunction(function *goja.Object, c classInfo) string {
	name := ecma.Get(function, "name")
	if isClassSource(p.vm.FunctionSource(function)) {
		text := "class (anonymous)"
		if name.ToBoolean() && p.vm.HasOwn(function, p.vm.ToValue("name")) {
			text = "class " + name.String()
		}
		if !c.hasNullPrototype && c.name != "Function" {
			text += " [" + c.name + "]"
		}
		text += c.formatTagSuffix()
		if c.hasNullPrototype {
			text += " extends [null prototype]"
		} else if parent := ecma.Get(function.Prototype(), "name"); parent.ToBoolean() {
			text += " extends " + parent.String()
		}
		return "[" + text + "]"
	}
	kind := ecma.FunctionClass(function)
	text := "[" + kind
	if c.hasNullPrototype {
		text += " (null prototype)"
	}
	switch {
	case !goja.IsString(name):
		text += ": " + p.formatValue(name, 0) + "]"
	case name.String() == "":
		text += " (anonymous)]"
	default:
		text += ": " + name.String() + "]"
	}
	if !c.hasNullPrototype && c.name != kind {
		text += " " + c.name
	}
	return text + c.formatTagSuffix()
}

// isClassSource reports whether source is a class, as opposed to a method whose name starts with "class".
func isClassSource(source string) bool {
	rest, ok := strings.CutPrefix(source, "class")
	return ok && rest != "" && strings.ContainsAny(rest[:1], " \t\r\n{/") && !strings.HasPrefix(strings.TrimSpace(rest), "(")
}

func (p *printer) formatBoxed(kind string, primitive goja.Value, c classInfo) string {
	text := "[" + kind
	if c.hasNullPrototype {
		text += " (null prototype)"
	} else if c.name != kind {
		text += " (" + c.name + ")"
	}
	uncolored := *p
	uncolored.Colors = false
	uncolored.stylize = nil
	return text + ": " + uncolored.formatPrimitive(primitive) + "]" + c.formatTagSuffix()
}
