package differential

import (
	"maps"
	"strings"
)

type label struct {
	name   string
	isLoop bool
}

func (g *generator) generateStatement() string {
	template := "@statement"
	if g.hasFlags(topLevel) {
		template = "@topLevelStatement"
	}
	return statementStart + g.expandTemplate(template) + "\n" + partEnd
}

// generateBlock expands a template between braces, in a scope of its own.
func (g *generator) generateBlock(template string) string {
	defer g.enterBlock()()
	return "{\n" + g.expandTemplate(template) + "}"
}

func (g *generator) generateVariableDeclaration() string {
	kind := declarationKind(g.expandTemplate("@declarationKeyword"))
	if !g.hasFlags(topLevel) && g.hasChance(25) {
		pattern, source, initialize := g.generateBindingPattern(kind)
		defer initialize()
		return string(kind) + " " + pattern + " = " + g.expandTemplate(source) + ";"
	}
	name := g.reserveVariable(kind)
	if kind != constant && g.hasChance(8) {
		g.initializeVariable(name, valueType)
		return string(kind) + " " + name + ";"
	}
	declared := staticType(g.expandTemplate("@staticType"))
	initializer := "@" + string(declared)
	if g.hasFlags(topLevel) && (declared == valueType || declared == arrayType || declared == objectType) {
		// An exception here would end the program.
		initializer = "attempt(@" + string(declared) + "Thunk, state." + string(declared) + ")"
	}
	declaration := string(kind) + " " + name + g.expandTemplate("@annotation = "+initializer) + ";\n"
	g.initializeVariable(name, declared)
	return declaration + g.generateUse(name, declared)
}

// wrapInThunk returns the production of an arrow function that returns the expansion of a template.
func wrapInThunk(template string) production {
	return func(g *generator) string {
		defer g.enterFunction(0, 0)()
		return g.expandTemplate("() => " + template)
	}
}

func (g *generator) generateLoop() string {
	defer g.enterBlock()()
	labels := ""
	for g.hasChance(35) {
		name := "loop" + g.allocateSite()
		g.labels = append(g.labels, label{name, true})
		labels += name + ": "
	}
	counter := "index" + g.allocateSite()
	head, tail := "", ""
	switch choice := g.random.IntN(10); {
	case choice < 3:
		name := g.declareVariable(valueType, mutable)
		head = strings.NewReplacer("%", name, "#", counter).Replace("for (let # = 0, % = 0; # < 3; #++, %++) ")
	case choice < 4:
		head = "for (var " + counter + " = 0; " + counter + g.expandTemplate("++ < 2; @value) ")
	case choice < 5:
		head = g.expandTemplate("while (@loopCondition) ")
	case choice < 6:
		head = "do "
		tail = g.expandTemplate(" while (@loopCondition);")
	case choice < 7:
		head = g.generateIterationHead("for", "in", "@enumerable")
	case choice < 9 && g.hasFlags(canAwait):
		head = g.generateIterationHead("for await", "of", "@asyncIterable")
	default:
		head = g.generateIterationHead("for", "of", "@iterable")
	}
	g.flags |= canBreak | canContinue
	return labels + head + g.generateBlock("@spend;\n@statements@capture") + tail
}

// generateIterationHead returns the head of a for-in or for-of loop over the expansion of source.
func (g *generator) generateIterationHead(keyword, operator, source string) string {
	if g.hasChance(15) {
		return g.expandTemplate(keyword + " (@patternTarget " + operator + " " + source + ") ")
	}
	kind := declarationKind(g.expandTemplate("@declarationKeyword"))
	if source == "@iterable" && g.hasChance(25) {
		pattern, element, initialize := g.generateBindingPattern(kind)
		defer initialize()
		return keyword + " (" + string(kind) + " " + pattern + g.expandTemplate(" of ["+element+", "+element+"]) ")
	}
	name := g.reserveVariable(kind)
	defer g.initializeVariable(name, valueType)
	return keyword + " (" + string(kind) + " " + name + " " + operator + " " + g.expandTemplate(source) + ") "
}

func (g *generator) generateLabelledBlock() string {
	defer g.enterBlock()()
	name := "block" + g.allocateSite()
	g.labels = append(g.labels, label{name: name})
	return name + g.expandTemplate(": @block")
}

func (g *generator) generateJump() string {
	var jumps []string
	for _, target := range g.labels {
		jumps = append(jumps, "break "+target.name+";")
		if target.isLoop {
			jumps = append(jumps, "continue "+target.name+";")
		}
	}
	if len(jumps) > 0 && g.hasChance(70) {
		return jumps[g.random.IntN(len(jumps))]
	}
	return g.expandTemplate("@unlabelledJump")
}

func (g *generator) generateSwitch() string {
	text := g.expandTemplate("switch (@caseValue) {\n")
	defer g.enterBlock()()
	g.flags |= canBreak
	clauseCount := 1 + g.random.IntN(3)
	defaultIndex := g.random.IntN(clauseCount + 1)
	for index := range clauseCount {
		head := "case @caseValue:\n"
		if index == defaultIndex {
			head = "default:\n"
		}
		text += g.expandTemplate(head + "@statements")
		if g.hasChance(40) {
			text += "break;\n"
		}
	}
	return text + "}"
}

func (g *generator) generateCatch() string {
	defer g.enterBlock()()
	if g.hasChance(20) {
		return g.expandTemplate("catch {\nlog('caught');\n@statements}")
	}
	// The error is replaced by its description, as engines word their messages differently.
	name := g.declareVariable(valueType, mutable)
	return "catch (" + name + ") {\n" + name + " = log(describe(" + name + g.expandTemplate("));\n@statements}")
}

// generateWith returns a with statement whose object has a property that may shadow a variable.
func (g *generator) generateWith() string {
	name := g.findVariable(valueType, true)
	function := g.findVariable(functionType, true)
	object := "a: 1"
	if name != "" {
		object += ", " + name + ": @literal"
	}
	if function != "" {
		object += ", " + function + ": Base.prototype.method"
	}
	return g.expandTemplate("with (state.scope = { " + object + " }) @block\nlog(state.scope);")
}

func init() {
	maps.Copy(grammar, map[string]production{
		"statements":         func(g *generator) string { return g.repeatTemplate(1, 3, "@delimitedStatement", "") },
		"delimitedStatement": (*generator).generateStatement,
		"block":              func(g *generator) string { return g.generateBlock("@statements") },
		"topLevelStatement": chooseRule(
			rule{3, "@declaration", 0},
			rule{1, "export @declaration", inModule},
			rule{6, "try @block catch (error) { report(error); }", 0},
		),
		"statement": chooseRule(
			rule{10, "log(@value);", 0},
			rule{3, "log(@value, @value);", recursive},
			rule{4, "@value;", recursive},
			rule{5, "(@assignment);", recursive},
			rule{14, "@declaration", recursive},
			rule{4, "if (@value) @block", recursive},
			rule{2, "if (@value) @block else @block", recursive},
			rule{2, "if (@constantCondition) @block else @block", recursive},
			rule{1, "while (false) @block", recursive},
			rule{7, "@loop", recursive},
			rule{1, "@block", recursive},
			rule{1, "@labelledBlock", recursive},
			rule{3, "@switch", recursive},
			rule{3, "try @block @catch", recursive},
			rule{2, "try @block finally @block", recursive},
			rule{2, "try @block @catch finally @block", recursive},
			rule{3, "if (@value) @jump", recursive},
			rule{1, "@jump", recursive},
			rule{4, "if (@value) @jump", canBreak},
			rule{2, "@with", recursive | sloppy | javaScript},
			rule{1, "Promise.resolve(@awaitable).then(@function).then(log, report);", recursive},
			rule{1, "drive(@asyncGeneratorFunction(@arguments), @steps);", recursive},
			rule{1, "@typeDeclaration", typeScript},
		),
		"declaration": chooseRule(
			rule{6, "@variableDeclaration", 0},
			rule{3, "@functionDeclaration", 0},
			rule{1, "@classDeclaration", 0},
		),
		"variableDeclaration": (*generator).generateVariableDeclaration,
		"declarationKeyword":  chooseWord("let let const var"),
		"staticType":          chooseWord("value value value value value array array object object function function class generatorFunction asyncFunction asyncGeneratorFunction"),
		"valueThunk":          wrapInThunk("@value"),
		"arrayThunk":          wrapInThunk("@array"),
		"objectThunk":         wrapInThunk("@object"),
		"typeDeclaration":     chooseRule(rule{1, "{ type @name = number; log(@value); }", 0}, rule{1, "{ interface @name { a: @type } log(@value); }", 0}),
		"loop":                (*generator).generateLoop,
		"loopCondition":       func(g *generator) string { return "repeats(" + g.allocateSite() + ")" },
		"enumerable":          chooseWord("@object @array @literal"),
		// A closure that outlives its iteration shows whether each iteration has bindings of its own.
		"capture":       chooseRule(rule{2, "", 0}, rule{1, "defer(@valueThunk);\n", 0}),
		"labelledBlock": (*generator).generateLabelledBlock,
		"jump":          (*generator).generateJump,
		"unlabelledJump": chooseRule(
			rule{1, "throw @literal;", 0},
			rule{6, "break;", canBreak},
			rule{6, "continue;", canContinue},
			rule{6, "return @value;", canReturn},
			rule{1, "return;", canReturn},
		),
		"switch":    (*generator).generateSwitch,
		"caseValue": chooseWord("1 1 2 log(1) log(2) @value"),
		"catch":     (*generator).generateCatch,
		"with":      (*generator).generateWith,
	})
}
