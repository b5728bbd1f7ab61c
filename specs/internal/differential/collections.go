package differential

import "maps"

// An object is expected to have the properties a, b, next and method.
func init() {
	maps.Copy(grammar, map[string]production{
		"object": preferVariable(objectType, 55, chooseRule(
			rule{2, "record(@literal)", 0},
			rule{8, "({ @objectMethod, @properties })", recursive},
			rule{5, "new (@class)(@arguments)", recursive},
			rule{1, "traced(@object)", recursive},
			rule{1, "Object.create(@object)", recursive},
			rule{1, "({ __proto__: @object, @properties })", recursive},
			rule{1, "Object.@integrityLevel({ method: log, @properties })", recursive},
		)),
		"integrityLevel": chooseWord("freeze seal preventExtensions"),
		"properties":     func(g *generator) string { return g.repeatTemplate(1, 3, "@objectProperty", ", ") },
		"objectProperty": chooseRule(
			rule{8, "@property: @value", 0},
			rule{2, "[@key]: @value", 0},
			rule{1, "[@key]: @function", recursive},
			rule{1, "[@key]: @asyncGeneratorFunction", recursive},
			rule{2, "next: @object", recursive},
			rule{1, "...@object", recursive},
			rule{1, "...@value", recursive},
			rule{1, "@shorthand", 0},
			rule{3, "@objectAccessor", recursive},
		),
		"shorthand": func(g *generator) string {
			if name := g.findVariable(valueType, true); name != "" {
				return name
			}
			return "symbol"
		},

		"array": preferVariable(arrayType, 50, chooseRule(
			rule{2, "[@literal, @literal, @literal]", 0},
			rule{1, "[@literal, , @literal, , ]", 0},
			rule{8, "[@elements]", recursive},
			rule{1, "new Array(@length)", 0},
			rule{1, "traced(@array)", recursive},
			rule{1, "Array.from(@iterable, @function)", recursive},
			rule{1, "[@literal, @literal, , @literal].sort()", 0},
			rule{8, "@array.@arrayTransform", recursive},
		)),
		"elements": func(g *generator) string { return g.repeatTemplate(0, 4, "@element", ", ") },
		"element":  chooseRule(rule{6, "@argument", 0}, rule{1, "", 0}, rule{1, "@array", recursive}),
		"arrayTransform": chooseRule(
			rule{3, "map(@function)", 0},
			rule{2, "filter(@function)", 0},
			rule{1, "flatMap(@function)", 0},
			rule{1, "flat(@length)", 0},
			rule{2, "slice(@index, @index)", 0},
			rule{2, "concat(@array, @value)", 0},
			rule{1, "splice(@index)", 0},
			rule{2, "splice(@index, @index, @arguments)", 0},
			rule{1, "toSpliced(@index, @index, @arguments)", 0},
			rule{2, "copyWithin(@index, @index)", 0},
			rule{1, "copyWithin(@index, @index, @index)", 0},
			rule{1, "fill(@literal)", 0},
			rule{1, "fill(@literal, @index, @index)", 0},
			rule{1, "reverse()", 0},
			rule{1, "toReversed()", 0},
			rule{1, "with(@index, @value)", 0},
			rule{1, "sort(compare)", 0},
			rule{1, "toSorted(compare)", 0},
		),
		"index": chooseWord("@integer @integer @integer @integer @literal coercible(@integer)"),
		"arrayQuery": chooseRule(
			rule{4, "@array.@arrayVisitor(@function)", 0},
			rule{1, "@array.@arrayReducer(@function, @arguments)", 0},
			rule{2, "@array.@arraySearch(@literal)", 0},
			rule{1, "@array.@arraySearch(@literal, @index)", 0},
			rule{2, "@array.@arrayInsertion(@arguments)", 0},
			rule{2, "@array.@arrayRemoval()", 0},
			rule{1, "@array.at(@index)", 0},
			rule{1, "@array.join(@literal)", 0},
			rule{1, "(@integer in @array)", 0},
		),
		"arrayVisitor":   chooseWord("forEach some every find findIndex findLast findLastIndex"),
		"arrayReducer":   chooseWord("reduce reduceRight"),
		"arraySearch":    chooseWord("indexOf lastIndexOf includes"),
		"arrayInsertion": chooseWord("push unshift"),
		"arrayRemoval":   chooseWord("pop shift"),

		"iterable": chooseRule(
			rule{5, "@array", 0},
			rule{3, "iterable(@literal, @literal)", 0},
			rule{1, "'aé😀'", 0},
			rule{4, "@generatorFunction(@arguments)", recursive},
			rule{1, "new Set(@array)", recursive},
			rule{1, "@array.entries()", recursive},
		),
		"asyncIterable": chooseRule(
			rule{1, "@iterable", 0},
			rule{1, "[@awaitable, @awaitable]", recursive},
			rule{2, "asyncIterable(@literal, @literal)", 0},
			rule{4, "@asyncGeneratorFunction(@arguments)", recursive},
		),
		"awaitable": chooseRule(
			rule{4, "@value", 0},
			rule{2, "thenable(@literal)", 0},
			rule{2, "Promise.resolve(@value)", 0},
			rule{1, "Promise.reject(@literal).catch(@function)", recursive},
			rule{4, "@asyncFunction(@arguments)", recursive},
			rule{1, "Promise.all([@awaitable, @awaitable])", recursive},
			rule{1, "Promise.race([@awaitable, @awaitable])", recursive},
		),
		"steps": func(g *generator) string { return g.repeatTemplate(1, 5, "'@step'", ", ") },
		"step":  chooseWord("next next next next return throw"),
	})
}
