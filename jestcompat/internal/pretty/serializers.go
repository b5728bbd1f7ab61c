package pretty

import (
	"math"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
)

// printWithSerializer prints value with the first serializer whose test method accepts it, and reports whether one did.
func (p *printer) printWithSerializer(value goja.Value, ctx printContext) bool {
	for _, plugin := range p.Serializers {
		if !p.Invoke(plugin, "test", value).ToBoolean() {
			continue
		}
		var printed goja.Value
		if ecma.IsNullish(ecma.Get(plugin, "serialize")) {
			printed = p.callPrint(plugin, value, ctx)
		} else {
			printed = p.callSerialize(plugin, value, ctx)
		}
		if !goja.IsString(printed) {
			p.ThrowError("TypeError", `pretty-format: Plugin must return type "string" but instead returned "`+ecma.TypeOf(printed)+`".`)
		}
		p.write(ecma.ToWTF8Text(printed))
		return true
	}
	return false
}

// printToString formats a nested value for a serializer. It uses a separate buffer, because the serializer may catch an
// exception that leaves partial output.
func (p *printer) printToString(value goja.Value, options Options, ctx printContext) goja.Value {
	part := printer{Realm: p.Realm, Options: options}
	part.printValue(value, ctx)
	return p.NewString(string(part.out))
}

// callSerialize calls a plugin that has the newer interface, serialize.
func (p *printer) callSerialize(plugin, value goja.Value, ctx printContext) goja.Value {
	if p.config == nil {
		p.config = p.newConfig()
		p.callback = p.NewFunction("printer", 6, func(call goja.FunctionCall) goja.Value {
			return p.printToString(call.Argument(0), p.WithOverrides(call.Argument(1)), printContext{
				indentation:    p.OrDefault(call.Argument(2), "").String(),
				depth:          int(call.Argument(3).ToInteger()),
				refs:           ecma.ListElements(call.Argument(4)),
				isToJSONResult: call.Argument(5).ToBoolean(),
			})
		})
	}
	return p.Invoke(plugin, "serialize", value, p.config, p.ToValue(ctx.indentation), p.ToValue(ctx.depth), ecma.NewArray(p.Runtime, ctx.refs), p.callback)
}

// callPrint calls a plugin that has the older interface, print.
func (p *printer) callPrint(plugin, value goja.Value, ctx printContext) goja.Value {
	serialize := p.NewFunction("serialize", 1, func(call goja.FunctionCall) goja.Value {
		return p.printToString(call.Argument(0), p.Options, ctx)
	})
	indent := p.NewFunction("indent", 1, func(call goja.FunctionCall) goja.Value {
		indentation := p.addIndentation(ctx).indentation
		return p.NewString(indentation + strings.ReplaceAll(ecma.ToWTF8Text(call.Argument(0)), "\n", "\n"+indentation))
	})
	spacing := p.NewRecord("edgeSpacing", p.SpacingOuter, "min", p.Min, "spacing", p.SpacingInner)
	return p.Invoke(plugin, "print", value, serialize, indent, spacing, p.newColors())
}

func (p *printer) newConfig() goja.Value {
	toLimit := func(value int) float64 {
		if value == unlimited {
			return math.Inf(1)
		}
		return float64(value)
	}
	config := p.NewRecord("colors", p.newColors(), "indent", p.Indent, "maxDepth", toLimit(p.MaxDepth), "maxWidth", toLimit(p.MaxWidth),
		"plugins", ecma.NewArray(p.Runtime, p.Serializers), "spacingInner", p.SpacingInner, "spacingOuter", p.SpacingOuter)
	for name, field := range p.getBooleanFields() {
		ecma.Define(config, name, p.ToValue(*field))
	}
	if p.CompareKeys != nil {
		ecma.Define(config, "compareKeys", p.CompareKeys)
	}
	return config
}

func (p *printer) newColors() goja.Value {
	colors := p.NewObject()
	for role := range theme {
		start, end := p.getColorCodes(role)
		ecma.Define(colors, role, p.NewRecord("open", start, "close", end))
	}
	return colors
}
