package differential

import (
	"maps"
	"strings"
)

// generatePattern returns an array or object pattern with targets from generateTarget, and the nonterminal of a value that fits it.
func (g *generator) generatePattern(generateTarget func(staticType) string) (pattern, source string) {
	isArray := g.hasChance(50)
	var elements []string
	for range 1 + g.random.IntN(3) {
		switch {
		case !isArray:
			elements = append(elements, g.expandTemplate("@patternKey: ")+g.generateElement(generateTarget))
		case g.hasChance(15):
			elements = append(elements, "")
		default:
			elements = append(elements, g.generateElement(generateTarget))
		}
	}
	hasRest := g.hasChance(25)
	if isArray {
		if hasRest {
			elements = append(elements, "..."+generateTarget(arrayType))
		}
		return "[" + strings.Join(elements, ", ") + "]", "@iterable"
	}
	if hasRest {
		elements = append(elements, "..."+generateTarget(valueType))
	}
	return "{ " + strings.Join(elements, ", ") + " }", "@object"
}

// generateElement returns a target or a nested pattern, with an optional default value.
func (g *generator) generateElement(generateTarget func(staticType) string) string {
	if g.budget > 0 && g.hasChance(12) {
		g.budget--
		pattern, source := g.generatePattern(generateTarget)
		return pattern + " = " + g.generateInitializer(source)
	}
	target := generateTarget(valueType)
	if g.hasChance(45) {
		return target + " = " + g.generateInitializer("@value")
	}
	return target
}

// generateInitializer expands the template of a default value or a field initializer. These run before any
// function body, so they call spend themselves, except for anonymous functions, which take the target's name.
func (g *generator) generateInitializer(template string) string {
	if template == "@value" && g.hasChance(30) {
		return g.expandTemplate("@namedByTarget")
	}
	return g.expandTemplate("(@spend, " + template + ")")
}

// generateBindingPattern declares the variables of a pattern. They are available once initialize has been called.
func (g *generator) generateBindingPattern(kind declarationKind) (pattern, source string, initialize func()) {
	types := map[string]staticType{}
	pattern, source = g.generatePattern(func(declared staticType) string {
		name := g.reserveVariable(kind)
		types[name] = declared
		return name
	})
	return pattern, source, func() {
		for name, declared := range types {
			g.initializeVariable(name, declared)
		}
	}
}

func (g *generator) generateAssignmentPattern() string {
	pattern, source := g.generatePattern(func(staticType) string { return g.expandTemplate("@patternTarget") })
	// The result is logged, not stored, as it may be an iterator.
	return "describe(" + pattern + " = " + g.expandTemplate(source) + ")"
}

func init() {
	maps.Copy(grammar, map[string]production{
		"assignmentPattern": (*generator).generateAssignmentPattern,
		"patternKey":        chooseWord("a b a b c 0 [@key]"),
		"namedByTarget": chooseRule(
			rule{3, "@literal", 0},
			rule{2, "@arrowFunction", recursive},
			rule{1, "@constructor", recursive},
			rule{1, "class {}", 0},
		),
	})
}
