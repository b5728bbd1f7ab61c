package differential

import (
	"maps"
	"strings"
)

// receiverFlags are those that an arrow function inherits, and any other function does not.
const receiverFlags = hasArguments | hasNewTarget | hasThis | hasSuper | hasInstance | hasStatic

// functionForm is one of the four kinds of function.
type functionForm struct {
	staticType staticType
	// keyword precedes the name of a function, and modifier that of a method.
	keyword, modifier string
	flags             flags
}

var (
	plainForm          = functionForm{functionType, "function", "", 0}
	generatorForm      = functionForm{generatorType, "function*", "*", canYield}
	asyncForm          = functionForm{asyncType, "async function", "async ", canAwait}
	asyncGeneratorForm = functionForm{asyncGeneratorType, "async function*", "async *", canAwait | canYield}
	functionForms      = []functionForm{plainForm, plainForm, plainForm, generatorForm, asyncForm, asyncGeneratorForm}
)

// generateParameters declares parameters in the current scope. isSimple reports that they are all plain names.
func (g *generator) generateParameters() (list string, isSimple bool) {
	var parameters []string
	isSimple = g.hasChance(55)
	for range g.random.IntN(3) {
		switch {
		case isSimple || g.hasChance(30):
			parameters = append(parameters, g.declareVariable(valueType, mutable)+g.expandTemplate("@annotation"))
		case g.hasChance(60):
			name := g.reserveVariable(mutable)
			parameters = append(parameters, name+g.expandTemplate("@annotation = ")+g.generateInitializer("@value"))
			g.initializeVariable(name, valueType)
		default:
			pattern, source, initialize := g.generateBindingPattern(mutable)
			parameters = append(parameters, pattern+" = "+g.generateInitializer(source))
			initialize()
		}
	}
	if !isSimple && g.hasChance(25) {
		parameters = append(parameters, "..."+g.declareVariable(arrayType, mutable))
	}
	// The body may redeclare a parameter with var.
	for name, parameter := range g.scope.variables {
		g.scope.variables[name] = variable{hoisted, parameter.staticType}
	}
	return "(" + strings.Join(parameters, ", ") + ")", isSimple
}

// generateBody returns a function's block, which starts with prologue.
func (g *generator) generateBody(form functionForm, prologue string) string {
	g.flags |= form.flags | canReturn
	body := " {\n" + prologue + g.expandTemplate("@spend;\n@statements")
	if g.hasFlags(canYield) {
		body += g.expandTemplate("@yieldStatement@statements")
	}
	return body + statementStart + g.expandTemplate("return @value;\n") + partEnd + "}"
}

// generateCallable returns the parameters and body of a function or method, in which the flags in added hold.
func (g *generator) generateCallable(form functionForm, added flags) string {
	defer g.enterFunction(receiverFlags, hasArguments|hasNewTarget|hasThis|added)()
	parameters, isSimple := g.generateParameters()
	directive := ""
	if isSimple && g.hasChance(10) {
		directive = "'use strict';\n"
		g.flags &^= sloppy
	}
	return parameters + g.generateBody(form, directive)
}

func (form functionForm) generateExpression(g *generator) string {
	defer g.enterBlock()()
	name := ""
	if g.hasChance(35) {
		name = g.declareVariable(form.staticType, mutable)
	}
	return "(" + form.keyword + " " + name + g.generateCallable(form, 0) + ")"
}

func (form functionForm) generateArrow(g *generator) string {
	defer g.enterFunction(0, 0)()
	parameters, _ := g.generateParameters()
	if g.hasChance(50) {
		return "(" + form.modifier + parameters + " =>" + g.generateBody(form, "") + ")"
	}
	g.flags |= form.flags
	return "(" + form.modifier + parameters + g.expandTemplate(" => (@spend, @value))")
}

// generateBoundMethod returns a method of an object literal or a class, bound to its receiver.
func (form functionForm) generateBoundMethod(g *generator) string {
	if g.hasChance(50) {
		return "bindMethod({ __proto__: record(1), " + form.modifier + "run" + g.generateCallable(form, hasSuper) + " })"
	}
	defer g.enterBlock()()
	g.flags &^= sloppy
	return "bindMethod(new (class extends Base { " + form.modifier + "run" + g.generateCallable(form, hasSuper) + " }))"
}

func (g *generator) generateFunctionDeclaration() string {
	form := functionForms[g.random.IntN(len(functionForms))]
	name := g.reserveVariable(mutable)
	// Few functions call themselves, because unconditional recursion ends in an error of spend.
	if g.hasChance(10) {
		g.initializeVariable(name, form.staticType)
	}
	declaration := form.keyword + " " + name + g.generateCallable(form, 0) + "\n"
	g.initializeVariable(name, form.staticType)
	return declaration + g.generateUse(name, form.staticType)
}

// generateUse returns a statement that exercises a newly declared variable.
func (g *generator) generateUse(name string, declared staticType) string {
	use := map[staticType]string{
		functionType:       "log(%.name, %(@arguments));",
		classType:          "log(%, new %(@arguments).method(@arguments));",
		generatorType:      "drive(%(@arguments), @steps);",
		asyncType:          "%(@arguments).then(log, report);",
		asyncGeneratorType: "drive(%(@arguments), @steps);",
	}[declared]
	if use == "" {
		use = "log(%);"
	}
	return statementStart + "try { " + g.expandTemplate(strings.ReplaceAll(use, "%", name)) + " } catch (error) { report(error); }\n" + partEnd
}

// generateAccessor returns a getter or a setter, in which the flags in added hold.
func (g *generator) generateAccessor(key string, isGetter bool, added flags) string {
	defer g.enterFunction(receiverFlags, hasThis|added)()
	if isGetter {
		return "get " + key + "()" + g.generateBody(plainForm, "")
	}
	return "set " + key + "(" + g.declareVariable(valueType, hoisted) + g.expandTemplate(") {\n@spend;\n@statements}")
}

// chooseFunction returns the production of the functions of a form other than plainForm.
func chooseFunction(form functionForm, minimal string) production {
	return preferVariable(form.staticType, 55, func(g *generator) string {
		g.budget--
		switch {
		case g.budget < 0:
			return minimal
		case g.hasChance(25):
			return form.generateBoundMethod(g)
		case form == asyncForm && g.hasChance(50):
			return form.generateArrow(g)
		}
		return form.generateExpression(g)
	})
}

func init() {
	maps.Copy(grammar, map[string]production{
		"function": preferVariable(functionType, 50, chooseRule(
			rule{1, "log", 0},
			rule{8, "@arrowFunction", recursive},
			rule{6, "@constructor", recursive},
			rule{1, "@function.bind(@object, @arguments)", recursive},
		)),
		"generatorFunction":      chooseFunction(generatorForm, "(function* () { yield 1; })"),
		"asyncFunction":          chooseFunction(asyncForm, "(async () => 1)"),
		"asyncGeneratorFunction": chooseFunction(asyncGeneratorForm, "(async function* () { yield 1; })"),
		"arrowFunction":          plainForm.generateArrow,
		"constructor":            plainForm.generateExpression,
		"functionDeclaration":    (*generator).generateFunctionDeclaration,
		"objectMethod": chooseRule(
			rule{1, "method: @function", 0},
			rule{2, "method@objectMethodBody", recursive},
		),
		"objectMethodBody": func(g *generator) string { return g.generateCallable(plainForm, hasSuper) },
		"objectAccessor": func(g *generator) string {
			return g.generateAccessor(g.expandTemplate("@memberKey"), g.hasChance(60), hasSuper)
		},
		"spend":          func(g *generator) string { return "spend(" + g.allocateSite() + ")" },
		"yieldStatement": func(g *generator) string { return statementStart + g.expandTemplate("log(yield @value);\n") + partEnd },
	})
}
