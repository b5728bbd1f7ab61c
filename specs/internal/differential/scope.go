package differential

import (
	"maps"
	"slices"
	"strings"
)

// staticType is what a variable is expected to hold, and the nonterminal that generates such a value.
// Using variables by type keeps programs from throwing early.
type staticType string

const (
	valueType          staticType = "value"
	arrayType          staticType = "array"
	objectType         staticType = "object"
	functionType       staticType = "function"
	classType          staticType = "class"
	generatorType      staticType = "generatorFunction"
	asyncType          staticType = "asyncFunction"
	asyncGeneratorType staticType = "asyncGeneratorFunction"
)

// declarationKind is the keyword of a variable declaration, whose scoping other declarations share.
type declarationKind string

const (
	hoisted  declarationKind = "var"
	mutable  declarationKind = "let"
	constant declarationKind = "const"
)

type variable struct {
	kind declarationKind
	// staticType is empty while the variable is not initialized, and in a block that a var is hoisted out of.
	staticType staticType
}

type scope struct {
	parent     *scope
	isFunction bool
	variables  map[string]variable
	// outerReferences holds the names that code in this scope has resolved to an outer scope.
	outerReferences map[string]bool
}

func newScope(parent *scope, isFunction bool) *scope {
	return &scope{parent: parent, isFunction: isFunction, variables: map[string]variable{}, outerReferences: map[string]bool{}}
}

// variableNames is short, so that shadowing is common. It has the names that esbuild would give to shadowing variables.
var variableNames = strings.Fields("item item2 item3 user user2 user22 Node Node2 _a _a2 key value1")

// reserveVariable adds a variable that no code refers to until it is given a type, and returns its name.
func (g *generator) reserveVariable(kind declarationKind) string {
	name := grammar["name"](g)
	// Shadowing a name after its use gives a temporal dead zone error, so that is rare.
	allowsUsedName := g.hasChance(4)
	for attempt := 0; !g.scope.canDeclare(name, kind, allowsUsedName); attempt++ {
		name = grammar["name"](g)
		if attempt > len(variableNames) {
			name += g.allocateSite()
		}
	}
	for current := g.scope; ; current = current.parent {
		current.variables[name] = variable{kind: kind}
		if kind != hoisted || current.isFunction {
			return name
		}
	}
}

// declareVariable adds an initialized variable, and returns its name.
func (g *generator) declareVariable(declared staticType, kind declarationKind) string {
	name := g.reserveVariable(kind)
	g.initializeVariable(name, declared)
	return name
}

// initializeVariable makes a reserved variable available to the code that follows.
func (g *generator) initializeVariable(name string, declared staticType) {
	kind := g.scope.variables[name].kind
	for current := g.scope; ; current = current.parent {
		current.variables[name] = variable{kind, declared}
		if kind != hoisted || current.isFunction {
			return
		}
	}
}

func (s *scope) canDeclare(name string, kind declarationKind, allowsUsedName bool) bool {
	existing, exists := s.variables[name]
	if exists && (kind != hoisted || existing.kind != hoisted || !allowsUsedName) || s.outerReferences[name] && !allowsUsedName {
		return false
	}
	return kind != hoisted || s.isFunction || s.parent.canDeclare(name, kind, allowsUsedName)
}

// findVariable returns the name of a random visible variable of a type, or "".
func (g *generator) findVariable(expected staticType, allowsConstant bool) string {
	visible := map[string]variable{}
	for current := g.scope; current != nil; current = current.parent {
		for name, declared := range current.variables {
			if _, isShadowed := visible[name]; !isShadowed {
				visible[name] = declared
			}
		}
	}
	maps.DeleteFunc(visible, func(_ string, v variable) bool {
		return v.staticType != expected || v.kind == constant && !allowsConstant
	})
	if len(visible) == 0 {
		return ""
	}
	name := slices.Sorted(maps.Keys(visible))[g.random.IntN(len(visible))]
	for current := g.scope; current.variables[name].kind == ""; current = current.parent {
		current.outerReferences[name] = true
	}
	return name
}

// preferVariable returns the production that gives a variable of a type in percent of 100 cases, and else expands fallback.
func preferVariable(expected staticType, percent int, fallback production) production {
	return delimitExpression(func(g *generator) string {
		if g.hasChance(percent) {
			if name := g.findVariable(expected, true); name != "" {
				return name
			}
		}
		return fallback(g)
	})
}

// chooseAssignmentTarget returns the production of a variable to assign to, or else of a property of the global named state.
func chooseAssignmentTarget(expected staticType) production {
	return func(g *generator) string {
		// A few assignments are to constants, and must throw. TypeScript compilers reject those.
		if name := g.findVariable(expected, g.hasFlags(javaScript) && g.hasChance(2)); name != "" {
			return name
		}
		return "state." + string(expected)
	}
}

func init() {
	maps.Copy(grammar, map[string]production{
		"name":             chooseWord(strings.Join(variableNames, " ")),
		"valueVariable":    chooseAssignmentTarget(valueType),
		"arrayVariable":    chooseAssignmentTarget(arrayType),
		"objectVariable":   chooseAssignmentTarget(objectType),
		"functionVariable": chooseAssignmentTarget(functionType),
	})
}
