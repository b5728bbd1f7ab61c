package pretty

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// element is the content of a DOM or React element.
type element struct {
	props            goja.Value
	shadow, children []goja.Value
}

// theme holds the terminal codes that start and end each part of highlighted markup.
var theme = map[string][2]string{
	"comment": {"90", "39"}, "content": {"0", "0"}, "prop": {"33", "39"}, "tag": {"36", "39"}, "value": {"32", "39"},
}

func (p *printer) getColorCodes(role string) (start, end string) {
	if !p.Highlight {
		return "", ""
	}
	return "\x1b[" + theme[role][0] + "m", "\x1b[" + theme[role][1] + "m"
}

func (p *printer) colorize(role, text string) string {
	start, end := p.getColorCodes(role)
	return start + text + end
}

var markupEscaper = strings.NewReplacer("<", "&lt;", ">", "&gt;")

// printElement prints an element in markup syntax. It calls content only if the element is within the depth limit.
func (p *printer) printElement(name string, ctx printContext, content func() element) {
	start, end := p.getColorCodes("tag")
	p.write(start, "<", name)
	if !p.enterLevel(&ctx) {
		p.write(end, " …", start, " />", end)
		return
	}
	e := content()
	inner := p.addIndentation(ctx)
	props := p.captureOutput(func() { p.printProps(e.props, inner) })
	if props != "" {
		p.write(end, props, p.SpacingOuter, ctx.indentation, start)
	}
	if len(e.shadow)+len(e.children) == 0 {
		if props == "" || p.Min {
			p.write(" ")
		}
		p.write("/>", end)
		return
	}
	p.write(">", end)
	if len(e.shadow) > 0 {
		p.write(p.SpacingOuter, inner.indentation, "#shadow-root")
		p.printChildren(e.shadow, p.addIndentation(inner))
	}
	p.printChildren(e.children, inner)
	p.write(p.SpacingOuter, ctx.indentation, start, "</", name, ">", end)
}

func (p *printer) printProps(props goja.Value, ctx printContext) {
	object, ok := props.(*goja.Object)
	if !ok {
		return
	}
	inner := p.addIndentation(ctx)
	for _, name := range slices.SortedFunc(slices.Values(object.Keys()), ecma.CompareCodeUnits) {
		value := ecma.Get(object, name)
		if goja.IsUndefined(value) {
			continue
		}
		text := p.captureOutput(func() { p.printValue(value, inner) })
		if !goja.IsString(value) {
			if strings.Contains(text, "\n") {
				text = p.SpacingOuter + inner.indentation + text + p.SpacingOuter + ctx.indentation
			}
			text = "{" + text + "}"
		}
		p.write(p.SpacingInner, ctx.indentation, p.colorize("prop", name), "=", p.colorize("value", text))
	}
}

func (p *printer) printChildren(children []goja.Value, ctx printContext) {
	for _, child := range children {
		p.write(p.SpacingOuter, ctx.indentation)
		if goja.IsString(child) {
			p.write(p.colorize("content", markupEscaper.Replace(ecma.ToWTF8Text(child))))
		} else {
			p.printValue(child, ctx)
		}
	}
}

func (p *printer) printTestRendering(object *goja.Object, ctx printContext) {
	p.printElement(ecma.ToText(ecma.Get(object, "type")), ctx, func() element {
		return element{props: ecma.Get(object, "props"), children: ecma.ListElements(ecma.Get(object, "children"))}
	})
}

func (p *printer) printReactElement(object *goja.Object, ctx printContext) {
	p.printElement(p.getComponentName(object), ctx, func() element {
		props := p.CopyProperties(p.NewObject(), ecma.Get(object, "props").ToObject(p.Runtime))
		children := p.flattenChildren(nil, ecma.Get(props, "children"), 0)
		ecma.Must(props.Delete("children"))
		return element{props: props, children: children}
	})
}

func (p *printer) flattenChildren(flat []goja.Value, children goja.Value, depth int) []goja.Value {
	p.CheckDepth(depth)
	switch {
	case ecma.IsArray(children):
		for _, child := range ecma.ListElements(children) {
			flat = p.flattenChildren(flat, child, depth+1)
		}
	case children.ToBoolean() || ecma.IsNumeric(children):
		flat = append(flat, children)
	}
	return flat
}

func (p *printer) getComponentName(element *goja.Object) string {
	component := ecma.Get(element, "type")
	nameOf := func(function goja.Value, fallback string) string {
		return findTruthyText(fallback, ecma.Get(function, "displayName"), ecma.Get(function, "name"))
	}
	wrapName := func(wrapper, name string) string {
		if name == "" {
			return wrapper
		}
		return wrapper + "(" + name + ")"
	}
	typeSymbol := ecma.Get(component, "$$typeof")
	displayName := ecma.Get(component, "displayName")
	// Since React 19, a context is its own provider.
	modern := !p.IsRegisteredSymbol(ecma.Get(element, "$$typeof"), "react.element")
	switch {
	case goja.IsString(component):
		return component.String()
	case ecma.IsCallable(component):
		return nameOf(component, "Unknown")
	case p.IsRegisteredSymbol(component, "react.fragment"):
		return "React.Fragment"
	case p.IsRegisteredSymbol(component, "react.suspense"):
		return "React.Suspense"
	case p.IsRegisteredSymbol(typeSymbol, "react.provider"), p.IsRegisteredSymbol(typeSymbol, "react.context") && modern:
		return "Context.Provider"
	case p.IsRegisteredSymbol(typeSymbol, "react.consumer"), p.IsRegisteredSymbol(typeSymbol, "react.context"):
		return "Context.Consumer"
	case p.IsRegisteredSymbol(typeSymbol, "react.forward_ref"):
		return findTruthyText(wrapName("ForwardRef", nameOf(ecma.Get(component, "render"), "")), displayName)
	case p.IsRegisteredSymbol(typeSymbol, "react.memo"):
		return wrapName("Memo", findTruthyText(nameOf(ecma.Get(component, "type"), ""), displayName))
	}
	return "UNDEFINED"
}

// Values of the DOM's nodeType property.
const (
	elementNode  = 1
	textNode     = 3
	commentNode  = 8
	fragmentNode = 11
)

var elementClass = lazyregexp.New(`^((HTML|SVG)\w*)?Element$`)

func getNodeType(node *goja.Object) int64 {
	if value := node.Get("nodeType"); goja.IsNumber(value) {
		return value.ToInteger()
	}
	return 0
}

func (p *printer) isNode(object *goja.Object, class string) bool {
	switch getNodeType(object) {
	case elementNode:
		custom := strings.Contains(ecma.Get(object, "tagName").String(), "-")
		return custom || elementClass().MatchString(class) ||
			ecma.HasMethod(object, "hasAttribute") && p.Invoke(object, "hasAttribute", p.ToValue("is")).ToBoolean()
	case textNode:
		return class == "Text"
	case commentNode:
		return class == "Comment"
	case fragmentNode:
		return class == "DocumentFragment"
	}
	return false
}

func (p *printer) printNode(node *goja.Object, ctx printContext) {
	switch getNodeType(node) {
	case textNode:
		p.write(p.colorize("content", markupEscaper.Replace(ecma.ToWTF8Text(ecma.Get(node, "data")))))
	case commentNode:
		p.write(p.colorize("comment", "<!--"+markupEscaper.Replace(ecma.ToWTF8Text(ecma.Get(node, "data")))+"-->"))
	case fragmentNode:
		p.printElement("DocumentFragment", ctx, func() element { return element{children: listChildNodes(node)} })
	default:
		p.printElement(strings.ToLower(ecma.Get(node, "tagName").String()), ctx, func() element {
			e := element{props: p.collectAttributes(ecma.Get(node, "attributes")), children: listChildNodes(node)}
			if p.PrintShadowRoot && p.Has(dialect.PrintsShadowRoots) {
				e.shadow = ecma.ListElements(ecma.Get(ecma.Get(node, "shadowRoot"), "children"))
			}
			return e
		})
	}
}

func listChildNodes(node *goja.Object) []goja.Value {
	if children := ecma.Get(node, "childNodes"); children.ToBoolean() {
		return ecma.ListElements(children)
	}
	return ecma.ListElements(ecma.Get(node, "children"))
}

func (p *printer) collectAttributes(list goja.Value) *goja.Object {
	props := p.NewObject()
	for _, attribute := range p.ArrayFrom(list) {
		ecma.Define(props, ecma.Get(attribute, "name").String(), ecma.Get(attribute, "value"))
	}
	return props
}

func (p *printer) printDOMCollection(collection *goja.Object, class string, ctx printContext) {
	if !p.enterLevel(&ctx) {
		p.write("[", class, "]")
		return
	}
	if !p.Min {
		p.write(class, " ")
	}
	if domList().MatchString(class) {
		nodes := p.ArrayFrom(collection)
		p.write("[")
		p.printValues(slices.Values(nodes), len(nodes), ctx)
		p.write("]")
		return
	}
	if class == "NamedNodeMap" {
		collection = p.collectAttributes(collection)
	}
	p.write("{")
	p.printProperties(collection, p.listSortedKeys(collection), ctx)
	p.write("}")
}
