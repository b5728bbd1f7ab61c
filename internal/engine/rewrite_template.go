package engine

import (
	"sync/atomic"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine/syntax"
)

var templateSiteCount atomic.Int64

// rewriteTaggedTemplate turns template into a call that passes the tag the frozen strings array of its site, of which each realm has one.
// goja creates a new array for each evaluation, and shares its memory between realms.
func rewriteTaggedTemplate(template *ast.TemplateLiteral) ast.Expression {
	at := syntax.At(template.OpenQuote)
	var cooked, raw []ast.Expression
	for _, element := range template.Elements {
		value := at.Undefined()
		if element.Valid {
			value = at.StringLiteral(element.Parsed)
		}
		cooked = append(cooked, value)
		raw = append(raw, at.StringLiteral(unistring.NewFromString(element.Literal)))
	}
	site := int(templateSiteCount.Add(1))
	object := &ast.BinaryExpression{
		Operator: token.COALESCE,
		Left:     buildHelperCall(at, "template", at.Number(site)),
		Right:    buildHelperCall(at, "template", at.Number(site), at.Array(cooked...), at.Array(raw...)),
	}
	return at.Call(template.Tag, append([]ast.Expression{object}, template.Expressions...)...)
}

// templateObjects holds the strings array of each tagged template, by site.
type templateObjects map[int64]goja.Value

// getTemplateObject is the helper that returns the strings array of a site, or undefined. It creates the array if it is
// also passed the cooked and raw strings. The arrays of a module instance are stored in its scope, and are freed with it.
func (h *HelperTable) getTemplateObject(call goja.FunctionCall) goja.Value {
	templates := &h.templates
	if scope := h.vm.Scopes.findCallSiteScope(); scope != nil {
		templates = &scope.templates
	}
	site := call.Argument(0).ToInteger()
	if cooked, ok := call.Argument(1).(*goja.Object); ok {
		freeze := func(array goja.Value) goja.Value { return h.vm.Invoke(h.vm.Intrinsic("Object"), "freeze", array) }
		ecma.DefineHidden(cooked, "raw", freeze(call.Argument(2)))
		if *templates == nil {
			*templates = templateObjects{}
		}
		(*templates)[site] = freeze(cooked)
	}
	return ecma.OrUndefined((*templates)[site])
}
