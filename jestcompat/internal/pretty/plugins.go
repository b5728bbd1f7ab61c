package pretty

import (
	"slices"
	"strings"

	"github.com/dop251/goja"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
	"github.com/cloche/cloche/jestcompat/internal/jsvalue"
)

var domList = lazyregexp.New(`^(HTML\w*Collection|NodeList)$`)

// printWithPlugin prints object with the first built-in plugin that applies, and reports whether one did.
func (p *printer) printWithPlugin(object *goja.Object, ctx printContext) bool {
	ctx.isToJSONResult = false
	typeSymbol := ecma.Get(object, "$$typeof")
	class := ecma.ConstructorName(object)
	switch {
	case p.IsRegisteredSymbol(typeSymbol, "react.test.json"):
		p.printTestRendering(object, ctx)
	case p.IsRegisteredSymbol(typeSymbol, "react.element"), p.IsRegisteredSymbol(typeSymbol, "react.transitional.element") && p.Has(dialect.TransitionalReactElements):
		p.printReactElement(object, ctx)
	case p.isNode(object, class):
		p.printNode(object, ctx)
	case class == "DOMStringMap", class == "NamedNodeMap", class != "Object" && class != "Array" && domList().MatchString(class):
		p.printDOMCollection(object, class, ctx)
	case ecma.IsBool(ecma.Get(object, "@@__IMMUTABLE_ITERABLE__@@"), true), ecma.IsBool(ecma.Get(object, "@@__IMMUTABLE_RECORD__@@"), true):
		p.printImmutable(object, ctx)
	case p.PrintMockCalls && ecma.Get(object, "_isMockFunction").ToBoolean():
		p.printMock(object, ctx)
	case p.IsRegisteredSymbol(typeSymbol, "jest.asymmetricMatcher"):
		p.printAsymmetric(object, ctx)
	case p.PrintErrorProperties && p.InheritsFrom(object, "Error"):
		p.printError(object, ctx)
	default:
		return false
	}
	return true
}

// printNamed prints name and the output of body between brackets, which is a pair such as "{}" or empty. Beyond the depth
// limit it prints only "[name]".
func (p *printer) printNamed(name, brackets string, ctx printContext, body func(printContext)) {
	if !p.enterLevel(&ctx) {
		p.write("[", name, "]")
		return
	}
	p.write(name, " ", brackets[:len(brackets)/2])
	body(ctx)
	p.write(brackets[len(brackets)/2:])
}

func (p *printer) printAsymmetric(matcher *goja.Object, ctx printContext) {
	sample := ecma.Get(matcher, "sample")
	switch name := p.Invoke(matcher, "toString").String(); name {
	case "ArrayContaining", "ArrayNotContaining":
		p.printNamed(name, "[]", ctx, func(ctx printContext) { p.printList(sample.ToObject(p.Runtime), ctx) })
	case "ObjectContaining", "ObjectNotContaining":
		object := sample.ToObject(p.Runtime)
		p.printNamed(name, "{}", ctx, func(ctx printContext) { p.printProperties(object, p.listSortedKeys(object), ctx) })
	case "ArrayOf", "NotArrayOf":
		p.printNamed(name, "", ctx, func(ctx printContext) { p.printValue(sample, ctx) })
	case "StringMatching", "StringNotMatching", "StringContaining", "StringNotContaining":
		p.write(name, " ")
		p.printValue(sample, ctx)
	default:
		if !ecma.HasMethod(matcher, "toAsymmetricMatcher") {
			p.ThrowError("TypeError", "Asymmetric matcher "+getClassName(matcher)+" does not implement toAsymmetricMatcher()")
		}
		text := ecma.ToWTF8Text(p.Invoke(matcher, "toAsymmetricMatcher"))
		if p.Has(dialect.IndentsAsymmetricMatchers) {
			text = strings.ReplaceAll(text, "\n", "\n"+ctx.indentation)
		}
		p.write(text)
	}
}

func (p *printer) printMock(function *goja.Object, ctx printContext) {
	p.write("[MockFunction")
	if name := p.Invoke(function, "getMockName").String(); name != "jest.fn()" && name != "vi.fn()" {
		p.write(" ", name)
	}
	p.write("]")
	mock := function.Get("mock")
	if ecma.GetLength(ecma.Get(mock, "calls")) == 0 {
		return
	}
	p.write(" {")
	printItems(p, slices.Values([]string{"calls", "results"}), 0, unlimited, ctx, func(name string, ctx printContext) {
		p.write(`"`, name, `": `)
		p.printValue(ecma.Get(mock, name), ctx)
	})
	p.write("}")
}

func (p *printer) printError(err *goja.Object, ctx printContext) {
	if !p.enterObject(err, &ctx) {
		return
	}
	shown := p.NewRecord("message", ecma.Get(err, "message"))
	if cause := ecma.Get(err, "cause"); !goja.IsUndefined(cause) {
		ecma.Define(shown, "cause", cause)
	}
	if p.IsInstanceOfGlobal(err, "AggregateError") {
		ecma.Define(shown, "errors", ecma.Get(err, "errors"))
	}
	name := ecma.ToText(ecma.Get(err, "name"))
	if name == "Error" {
		name = getClassName(err)
	}
	p.printNamed(name, "{}", ctx, func(ctx printContext) { p.printProperties(shown, p.ListKeys(p.CopyProperties(shown, err)), ctx) })
}

func (p *printer) printImmutable(collection *goja.Object, ctx printContext) {
	hasMarker := func(mark string) bool { return jsvalue.IsImmutable(collection, mark) }
	hasAnyField := func(fields ...string) bool {
		return slices.ContainsFunc(fields, func(field string) bool { return ecma.Get(collection, field).ToBoolean() })
	}
	printEntries := func(ctx printContext) {
		p.printEntries(p.IterateRemaining(p.Invoke(collection, "entries")), 0, ": ", ctx)
	}
	printValues := func(ctx printContext) { p.printValues(p.IterateRemaining(p.Invoke(collection, "values")), 0, ctx) }
	printEllipsis := func(printContext) { p.write("…") }
	ordered := "Immutable."
	if hasMarker("ORDERED") {
		ordered += "Ordered"
	}
	switch {
	case hasMarker("MAP"):
		p.printNamed(ordered+"Map", "{}", ctx, printEntries)
	case hasMarker("LIST"):
		p.printNamed("Immutable.List", "[]", ctx, printValues)
	case hasMarker("SET"):
		p.printNamed(ordered+"Set", "[]", ctx, printValues)
	case hasMarker("STACK"):
		p.printNamed("Immutable.Stack", "[]", ctx, printValues)
	case hasMarker("SEQ") && hasMarker("KEYED"):
		if !hasAnyField("_iter", "_object") {
			printEntries = printEllipsis
		}
		p.printNamed("Immutable.Seq", "{}", ctx, printEntries)
	case hasMarker("SEQ"):
		if !hasAnyField("_iter", "_array", "_collection", "_iterable") {
			printValues = printEllipsis
		}
		p.printNamed("Immutable.Seq", "[]", ctx, printValues)
	default:
		var fields []goja.Value
		for _, key := range ecma.ListElements(ecma.Get(collection, "_keys")) {
			fields = append(fields, p.NewArray(key, p.Invoke(collection, "get", key)))
		}
		p.printNamed("Immutable."+findTruthyText("Record", ecma.Get(collection, "_name")), "{}", ctx, func(ctx printContext) {
			p.printEntries(slices.Values(fields), 0, ": ", ctx)
		})
	}
}
