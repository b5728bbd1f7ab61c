package differential

import (
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
)

// flags describe the syntactic context of the code that is being generated.
type flags uint32

const (
	sloppy flags = 1 << iota
	javaScript
	typeScript
	inModule
	// topLevel is the file's own statement list.
	topLevel
	canAwait
	canYield
	canReturn
	canBreak
	canContinue
	hasArguments
	hasNewTarget
	hasThis
	hasSuper
	// hasInstance and hasStatic mean that this is expected to have the private members of a class.
	hasInstance
	hasStatic
	hasPrivateNames
	// inInitializer is anywhere inside a field initializer or a static block.
	inInitializer
	// recursive marks a rule that is not chosen once the budget or the nesting depth is used up.
	recursive
)

// rule is one alternative of a nonterminal. In its template, @name expands a nonterminal of the grammar.
type rule struct {
	weight   int
	template string
	requires flags
}

// production generates the text of one nonterminal.
type production func(g *generator) string

// generator holds the state of one program's generation.
type generator struct {
	random *rand.Rand
	scope  *scope
	flags  flags
	labels []label
	// budget is the number of recursive rules that the current top-level statement may still use.
	budget int
	depth  int
	// siteCount numbers the calls of spend, the loop counters and the labels.
	siteCount int
}

// grammar maps each nonterminal to its production. Each file of the grammar adds its own.
var grammar = map[string]production{}

var nonterminalPattern = regexp.MustCompile(`@[a-zA-Z]+`)

// expandTemplate replaces the nonterminals of a template, from left to right.
func (g *generator) expandTemplate(template string) string {
	return nonterminalPattern.ReplaceAllStringFunc(template, func(name string) string { return grammar[name[1:]](g) })
}

// chooseRule returns the production that expands one of the rules that the context allows, by weight.
func chooseRule(rules ...rule) production {
	return func(g *generator) string {
		const maxDepth = 9
		available := g.flags
		if g.budget > 0 && g.depth < maxDepth {
			available |= recursive
		}
		var chosen rule
		totalWeight := 0
		for _, candidate := range rules {
			if candidate.requires&^available != 0 {
				continue
			}
			totalWeight += candidate.weight
			if g.random.IntN(totalWeight) < candidate.weight {
				chosen = candidate
			}
		}
		if chosen.requires&recursive != 0 {
			g.budget--
			g.depth++
			defer func() { g.depth-- }()
		}
		return g.expandTemplate(chosen.template)
	}
}

// chooseWord returns the production that expands one of the space-separated templates.
func chooseWord(words string) production {
	list := strings.Fields(words)
	return func(g *generator) string { return g.expandTemplate(list[g.random.IntN(len(list))]) }
}

// delimitExpression lets [Reduce] replace the expressions of a production.
func delimitExpression(generate production) production {
	return func(g *generator) string { return expressionStart + generate(g) + partEnd }
}

// hasChance reports true with a probability of percent in 100.
func (g *generator) hasChance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) hasFlags(required flags) bool { return g.flags&required == required }

// repeatTemplate concatenates between minCount and maxCount expansions of a template.
func (g *generator) repeatTemplate(minCount, maxCount int, template, separator string) string {
	parts := make([]string, minCount+g.random.IntN(maxCount-minCount+1))
	for index := range parts {
		parts[index] = g.expandTemplate(template)
	}
	return strings.Join(parts, separator)
}

// allocateSite returns a number that is unique in the program.
func (g *generator) allocateSite() string {
	g.siteCount++
	return strconv.Itoa(g.siteCount)
}

// enterBlock opens a block scope, and returns the function that restores the context.
func (g *generator) enterBlock() (leave func()) {
	outerScope, outerFlags, outerLabels := g.scope, g.flags, g.labels
	g.scope = newScope(outerScope, false)
	g.flags &^= topLevel
	return func() {
		g.scope = outerScope
		g.flags = outerFlags
		g.labels = outerLabels
	}
}

// enterFunction opens a scope for var declarations, in which the flags in added hold and no jump leads out.
func (g *generator) enterFunction(removed, added flags) (leave func()) {
	leave = g.enterBlock()
	g.scope.isFunction = true
	g.flags = g.flags&^(removed|canAwait|canYield|canReturn|canBreak|canContinue) | added
	g.labels = nil
	return leave
}
