package differential

import (
	"maps"
	"strings"
)

var stringEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// quoteCode expands a template as JavaScript in a function scope of its own, and returns it as a string literal.
func (g *generator) quoteCode(template string) string {
	defer g.enterFunction(typeScript, javaScript)()
	return `"` + stringEscaper.Replace(g.expandTemplate(template)) + `"`
}

// quoteGlobalCode is quoteCode for sloppy code that sees no local variable, and in which the flags in added hold.
func (g *generator) quoteGlobalCode(template string, added flags) string {
	defer g.enterBlock()()
	g.scope = newScope(nil, true)
	g.flags = sloppy | added
	return g.quoteCode(template)
}

func init() {
	maps.Copy(grammar, map[string]production{
		"dynamicCode": chooseRule(
			rule{4, "eval(@localExpression)", 0},
			rule{4, "eval(@localStatements)", 0},
			rule{1, "(0, eval)(@globalStatements)", 0},
			rule{1, "globalThis.eval(@globalStatements)", 0},
			rule{1, "new Function('item', @functionBody)(@arguments)", 0},
			rule{1, "Function('user = log(1)', '...user2', @functionBody)(@arguments)", 0},
		),
		"localExpression":  func(g *generator) string { return g.quoteCode("@value") },
		"localStatements":  func(g *generator) string { return g.quoteCode("@statements") },
		"globalStatements": func(g *generator) string { return g.quoteGlobalCode("@statements", 0) },
		"functionBody": func(g *generator) string {
			return g.quoteGlobalCode("@block\nreturn @value;", hasArguments|hasNewTarget|hasThis)
		},
	})
}
