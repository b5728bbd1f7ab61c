package inspect

import (
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// Format implements util.format.
func Format(vm *engine.VM, arguments []goja.Value) string {
	return DefaultOptions(vm).Format(vm, arguments)
}

// Format implements util.formatWithOptions.
func (o Options) Format(vm *engine.VM, arguments []goja.Value) string {
	var parts []string
	if len(arguments) > 1 && goja.IsString(arguments[0]) {
		parts = make([]string, 1, len(arguments))
		parts[0], arguments = o.substituteVerbs(vm, arguments[0].String(), arguments[1:])
	}
	for _, argument := range arguments {
		if goja.IsString(argument) {
			parts = append(parts, argument.String())
		} else {
			parts = append(parts, o.Inspect(vm, argument))
		}
	}
	return strings.Join(parts, " ")
}

// substituteVerbs replaces the verbs in template, such as %s, and returns the arguments that remain.
func (o Options) substituteVerbs(vm *engine.VM, template string, arguments []goja.Value) (text string, unused []goja.Value) {
	var out strings.Builder
	for {
		before, after, _ := strings.Cut(template, "%")
		if after == "" {
			return out.String() + template, arguments
		}
		out.WriteString(before)
		switch verb := after[0]; {
		case verb == '%':
			out.WriteByte('%')
		case len(arguments) > 0 && strings.IndexByte("sdifjoOc", verb) >= 0:
			out.WriteString(o.formatVerb(vm, verb, arguments[0]))
			arguments = arguments[1:]
		default:
			out.WriteString("%" + after[:1])
		}
		template = after[1:]
	}
}

func (o Options) formatVerb(vm *engine.VM, verb byte, value goja.Value) string {
	kind := ecma.TypeOf(value)
	switch verb {
	case 'c':
		return ""
	case 'j':
		return formatJSON(vm, value)
	case 'O':
		return o.Inspect(vm, value)
	case 'o':
		o.ShowHidden = true
		o.ShowProxy = true
		o.Depth = 4
		return o.Inspect(vm, value)
	}
	o.Colors = false
	switch {
	case verb == 's':
		if kind == "string" || kind == "function" || kind == "object" && hasUserToString(vm, value) {
			return value.String()
		}
		o.Depth = 0
		o.Compact = 3
		o.CompactAll = false
	case kind == "symbol":
		value = goja.NaN()
	case verb == 'f':
		value = vm.Invoke(vm.GlobalObject(), "parseFloat", value)
	case kind == "bigint":
	case verb == 'i':
		value = vm.Invoke(vm.GlobalObject(), "parseInt", value)
	default:
		value = value.ToNumber()
	}
	return o.Inspect(vm, value)
}

// hasUserToString reports whether value has a user-defined toString or Symbol.toPrimitive method.
func hasUserToString(vm *engine.VM, value goja.Value) bool {
	object, _ := value.(*goja.Object)
	for holder := object; holder != nil; holder = holder.Prototype() {
		for _, key := range []goja.Value{vm.ToValue("toString"), goja.SymToPrimitive} {
			if ecma.IsCallable(ecma.Get(vm.GetOwnDescriptorObject(holder, key), "value")) {
				return holder == object || !vm.HasOwn(holder, vm.ToValue("constructor")) || !isBuiltinConstructor(vm, holder.Get("constructor"))
			}
		}
	}
	return false
}

// formatJSON implements the %j verb.
func formatJSON(vm *engine.VM, value goja.Value) (text string) {
	thrown := vm.Catch(func() { text = vm.Invoke(vm.Intrinsic("JSON"), "stringify", value).String() })
	if thrown == nil {
		return text
	}
	if !strings.Contains(vm.Describe(thrown), "circular structure") {
		panic(thrown)
	}
	return "[Circular]"
}
