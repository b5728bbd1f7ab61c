package differential

import (
	"maps"
	"strings"
)

// generateClass returns a class whose constructor and instances both have a method named method.
func (g *generator) generateClass(name string) string {
	defer g.enterBlock()()
	g.flags &^= sloppy
	heritage := ""
	if g.hasChance(55) {
		heritage = g.expandTemplate(" extends (@class)")
	}
	instanceFlags, staticFlags := hasThis|hasSuper|hasNewTarget, hasThis|hasSuper|hasNewTarget
	var members []string
	if g.hasChance(50) {
		g.flags |= hasPrivateNames
		members = append(members, "#field"+g.generateField(instanceFlags), "static #shared"+g.generateField(staticFlags))
		instanceFlags |= hasInstance
		staticFlags |= hasStatic
		members = append(members,
			"#method"+g.generateCallable(plainForm, instanceFlags),
			"get #accessor() { return log(this.#field); }",
			"set #accessor(value) { this.#field = log(value); }")
	}
	var optional []string
	if heritage == "" || g.hasChance(60) {
		optional = append(optional, "method"+g.generateCallable(plainForm, instanceFlags))
	}
	if heritage == "" {
		optional = append(optional, "static method = log;")
	}
	if g.hasChance(45) {
		optional = append(optional, g.generateConstructor(heritage != "", instanceFlags))
	}
	for range g.random.IntN(4) {
		if g.hasChance(35) {
			optional = append(optional, "static "+g.generateMember(staticFlags))
		} else {
			optional = append(optional, g.generateMember(instanceFlags))
		}
	}
	for _, member := range optional {
		members = append(members, statementStart+member+partEnd)
	}
	return "class " + name + heritage + " {\n" + strings.Join(members, "\n") + "\n}"
}

func (g *generator) generateMember(added flags) string {
	switch choice := g.random.IntN(10); {
	case choice < 5:
		return g.expandTemplate("@memberKey") + g.generateField(added)
	case choice < 7:
		return g.generateAccessor(g.expandTemplate("@memberKey"), g.hasChance(60), added)
	case choice < 8:
		return g.expandTemplate("@memberKey") + g.generateCallable(plainForm, added)
	}
	key := g.expandTemplate("c;\nstatic ")
	defer g.enterFunction(receiverFlags, added&^(hasInstance|hasStatic)|inInitializer)()
	return key + g.expandTemplate("{\n@statements}")
}

// generateField returns what follows the key of a field.
func (g *generator) generateField(added flags) string {
	defer g.enterFunction(receiverFlags, added|inInitializer)()
	if g.hasChance(12) {
		return g.expandTemplate("@annotation;")
	}
	return g.expandTemplate("@annotation = ") + g.generateInitializer("@value") + ";"
}

func (g *generator) generateConstructor(isDerived bool, added flags) string {
	defer g.enterFunction(receiverFlags, hasArguments|hasNewTarget)()
	if g.hasFlags(typeScript | inInitializer) {
		// Node's TypeScript parser wrongly rejects arguments in such a constructor.
		g.flags &^= hasArguments
	}
	parameters, _ := g.generateParameters()
	body := g.expandTemplate("@spend;\n")
	if isDerived {
		body += g.expandTemplate("@superCall;\n")
	}
	g.flags |= added
	return "constructor" + parameters + " {\n" + body + g.expandTemplate("@statements}")
}

func (g *generator) generateClassDeclaration() string {
	name := g.reserveVariable(mutable)
	declaration := g.generateClass(name) + "\n"
	g.initializeVariable(name, classType)
	return declaration + g.generateUse(name, classType)
}

func (g *generator) generateClassExpression() string {
	defer g.enterBlock()()
	name := ""
	if g.hasChance(35) {
		name = g.reserveVariable(constant)
	}
	return "(" + g.generateClass(name) + ")"
}

func init() {
	maps.Copy(grammar, map[string]production{
		"class":            preferVariable(classType, 70, chooseRule(rule{1, "Base", 0}, rule{2, "@classExpression", recursive})),
		"classExpression":  (*generator).generateClassExpression,
		"classDeclaration": (*generator).generateClassDeclaration,
		"memberKey":        chooseWord("a b a b 'c' 1 [@key]"),
		"superCall": chooseRule(
			rule{8, "super(@arguments)", 0},
			rule{2, "super(...arguments)", hasArguments},
			rule{1, "(() => super(@literal))()", 0},
			rule{1, "log(@value); log(super())", 0},
			rule{1, "try { this.a; } catch (error) { report(error); } super()", 0},
		),
	})
}
