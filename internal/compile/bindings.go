package compile

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// lexicalScope is a set of bindings. Scopes are numbered in preorder, so the scopes nested in this one have the numbers
// from firstNumber to lastNumber.
type lexicalScope struct {
	parent *lexicalScope
	// body is the body of the function or catch clause whose parameters this scope declares, or nil.
	body ast.Node
	// paired links the scopes of a parameter list and of its body, which may not declare the same name separately.
	paired                  *lexicalScope
	bindings                map[string]*binding
	firstNumber, lastNumber int
}

// binding is a variable, or a private name with its `#`.
type binding struct {
	name string
	// scope is nil for a global variable, which the source does not declare.
	scope       *lexicalScope
	occurrences []*occurrence
	// scopeNumbers holds the sorted scope numbers of the occurrences.
	scopeNumbers []int
	// isUnrenamable is set if at least one occurrence cannot be renamed.
	isUnrenamable bool
	// namesClassExpression is set if the binding is the inner name of a class expression.
	namesClassExpression bool
	// anonymousInitializer is the function or class that takes its name from the binding, or nil.
	anonymousInitializer ast.Expression
}

// occurrenceKind is the syntax around an identifier, where that affects how it is renamed.
type occurrenceKind uint8

const (
	plainOccurrence occurrenceKind = iota
	// shorthandProperty is `{ name }`.
	shorthandProperty
	// propertyValue is `{ key: name }`.
	propertyValue
	// shorthandExport is `export { name }`.
	shorthandExport
)

// occurrence is an identifier that declares a binding or refers to it.
type occurrence struct {
	offset  int
	kind    occurrenceKind
	scope   *lexicalScope
	binding *binding
}

// scopeAnalysis resolves each identifier of a source to its binding. It implements syntax.Visitor.
type scopeAnalysis struct {
	source *engine.Source
	// bindings holds the declared bindings, outer scopes first.
	bindings    []*binding
	globals     map[string]*binding
	occurrences map[int]*occurrence
	current     *lexicalScope
	scopeCount  int
	// topLevelExpressionNames holds the names of the function and class expressions in the top-level scope.
	topLevelExpressionNames map[string]bool
}

// analyzeScopes analyzes a module or script. It returns nil if code has a syntax error.
func analyzeScopes(code string) *scopeAnalysis {
	module, scanErr := scanModuleSyntax(code)
	if scanErr != nil {
		return nil
	}
	// Top-level await parses only in an async function, and await as an identifier only in a non-async one.
	for _, prefix := range []string{"(async function () { ", "(function () { "} {
		source := &engine.Source{Text: code, PrefixLength: len(prefix)}
		tree, err := engine.Parse(source, prefix+module.masked+"\n})")
		if err != nil {
			continue
		}
		a := &scopeAnalysis{source: source, globals: map[string]*binding{}, occurrences: map[int]*occurrence{}, topLevelExpressionNames: map[string]bool{}}
		a.visitTopLevel(tree.Body[0].(*ast.ExpressionStatement).Expression.(*ast.FunctionLiteral), module)
		return a
	}
	return nil
}

func (a *scopeAnalysis) visitTopLevel(function *ast.FunctionLiteral, module *scanResult) {
	a.Scope(syntax.Scope{Node: function.Body, Variables: &function.DeclarationList}, func() {
		for _, entry := range module.imports {
			a.declareBinding(entry.Local).isUnrenamable = true
		}
		for _, entry := range module.exports {
			if entry.local == "" {
				continue
			}
			if exported := a.addOccurrence(entry.local, entry.offset); entry.name == entry.local {
				exported.kind = shorthandExport
			}
		}
		syntax.VisitStatements(a, function.Body.List)
	})
	for _, declared := range a.bindings {
		slices.Sort(declared.scopeNumbers)
	}
	for _, global := range a.globals {
		slices.Sort(global.scopeNumbers)
	}
}

func (a *scopeAnalysis) enterScope() {
	a.scopeCount++
	a.current = &lexicalScope{parent: a.current, firstNumber: a.scopeCount}
}

func (a *scopeAnalysis) leaveScope() {
	a.current.lastNumber = a.scopeCount
	a.current = a.current.parent
}

// declareBinding adds a binding to the current scope, unless it redeclares a variable or a parameter.
func (a *scopeAnalysis) declareBinding(name string) *binding {
	if declared := a.current.findDeclaration(name); declared != nil {
		return declared
	}
	if a.current.bindings == nil {
		a.current.bindings = map[string]*binding{}
	}
	declared := &binding{name: name, scope: a.current}
	a.current.bindings[name] = declared
	a.bindings = append(a.bindings, declared)
	return declared
}

// findDeclaration returns the binding that a declaration of name in s would collide with, or nil.
func (s *lexicalScope) findDeclaration(name string) *binding {
	if declared := s.bindings[name]; declared != nil || s.paired == nil {
		return declared
	}
	return s.paired.bindings[name]
}

// resolveName returns the binding that name refers to in scope.
func (a *scopeAnalysis) resolveName(name string, scope *lexicalScope) *binding {
	for ; scope != nil; scope = scope.parent {
		if declared := scope.bindings[name]; declared != nil {
			return declared
		}
	}
	if a.globals[name] == nil {
		a.globals[name] = &binding{name: name}
	}
	return a.globals[name]
}

// addOccurrence records the identifier at offset in the current scope. The identifier of a var declaration is added twice:
// in the scope that it is hoisted to, and in the scope that contains the declaration.
func (a *scopeAnalysis) addOccurrence(name string, offset int) *occurrence {
	target := a.resolveName(name, a.current)
	target.scopeNumbers = append(target.scopeNumbers, a.current.firstNumber)
	added := a.occurrences[offset]
	switch {
	case added == nil:
		added = &occurrence{offset: offset, binding: target}
		a.occurrences[offset] = added
		target.occurrences = append(target.occurrences, added)
	case added.binding != target:
		// In `catch (e) { var e = 1 }` one identifier declares one binding and assigns to another.
		added.binding.isUnrenamable = true
		target.isUnrenamable = true
	}
	added.scope = a.current
	if !strings.HasPrefix(a.source.Text[offset:], name) {
		// The identifier has an escape sequence, or is a mask.
		target.isUnrenamable = true
	}
	return added
}

func (a *scopeAnalysis) addIdentifier(identifier *ast.Identifier) *occurrence {
	return a.addOccurrence(identifier.Name.String(), a.source.Offset(identifier.Idx))
}

func (a *scopeAnalysis) addPrivateName(identifier *ast.PrivateIdentifier) {
	a.addOccurrence("#"+identifier.Name.String(), a.source.Offset(identifier.Idx))
}

// addPattern records the identifiers that a pattern binds or assigns to.
func (a *scopeAnalysis) addPattern(pattern ast.Expression) {
	switch pattern := pattern.(type) {
	case *ast.ArrayPattern:
		for _, element := range pattern.Elements {
			a.addPattern(element)
		}
		a.addPattern(pattern.Rest)
	case *ast.AssignExpression:
		a.addPattern(pattern.Left)
	case *ast.Identifier:
		a.addIdentifier(pattern)
	case *ast.ObjectPattern:
		for _, property := range pattern.Properties {
			a.addPattern(property)
		}
		a.addPattern(pattern.Rest)
	case *ast.PropertyKeyed:
		a.addPattern(pattern.Value)
		if value := a.occurrences[a.source.Offset(pattern.Value.Idx0())]; value != nil && !pattern.Computed {
			value.kind = propertyValue
		}
	case *ast.PropertyShort:
		a.addIdentifier(&pattern.Name).kind = shorthandProperty
	}
}

func (a *scopeAnalysis) Expression(node ast.Expression) ast.Expression {
	switch node := node.(type) {
	case *ast.Binding:
		a.addPattern(node.Target)
		if name, ok := node.Target.(*ast.Identifier); ok && isAnonymousDefinition(node.Initializer) {
			a.addIdentifier(name).binding.anonymousInitializer = node.Initializer
		}
	case *ast.Identifier, *ast.ObjectPattern, *ast.PropertyShort:
		a.addPattern(node)
	case *ast.PrivateDotExpression:
		a.addPrivateName(&node.Identifier)
	case *ast.PrivateIdentifier:
		a.addPrivateName(node)
	case *ast.PropertyKeyed:
		if _, ok := node.Value.(*ast.Identifier); ok {
			a.addPattern(node)
		}
	}
	syntax.VisitChildren(a, node)
	return node
}

func isAnonymousDefinition(node ast.Expression) bool {
	switch node := node.(type) {
	case *ast.ClassLiteral:
		return node.Name == nil
	case *ast.FunctionLiteral:
		return node.Name == nil
	}
	return false
}

func (a *scopeAnalysis) Statement(node ast.Statement) ast.Statement {
	if declaration, ok := node.(*ast.ClassDeclaration); ok {
		// The class's inner name binding is renamed together with the declared binding, so they are treated as one.
		declaration.Class.Name = nil
	}
	syntax.VisitChildren(a, node)
	return node
}

func (a *scopeAnalysis) Scope(scope syntax.Scope, descend func()) {
	if scope.Name != nil {
		if a.current.parent == nil {
			a.topLevelExpressionNames[scope.Name.Name.String()] = true
		}
		a.enterScope()
		defer a.leaveScope()
		_, isClass := scope.Node.(*ast.ClassLiteral)
		a.declareBinding(scope.Name.Name.String()).namesClassExpression = isClass
		a.addIdentifier(scope.Name)
		scope.Name = nil
	}
	a.enterScope()
	defer a.leaveScope()
	if parent := a.current.parent; parent != nil && scope.Node == parent.body {
		a.current.paired = parent
		parent.paired = a.current
	}
	scope.VisitDeclarations(func(name *ast.Identifier) {
		a.declareBinding(name.Name.String())
		a.addIdentifier(name)
	})
	// The patterns below are not in an ast.Binding, so Expression does not see them.
	switch node := scope.Node.(type) {
	case *ast.ArrowFunctionLiteral:
		a.current.body = node.Body
		a.addPattern(node.ParameterList.Rest)
	case *ast.CatchStatement:
		a.current.body = node.Body
		a.addPattern(node.Parameter)
	case *ast.ClassLiteral:
		a.declarePrivateNames(node)
	case *ast.ForInStatement:
		a.addLoopPattern(node.Into)
	case *ast.ForOfStatement:
		a.addLoopPattern(node.Into)
	case *ast.FunctionLiteral:
		a.current.body = node.Body
		a.addPattern(node.ParameterList.Rest)
	}
	descend()
}

func (a *scopeAnalysis) addLoopPattern(into ast.ForInto) {
	if declaration, ok := into.(*ast.ForDeclaration); ok {
		a.addPattern(declaration.Target)
	}
}

func (a *scopeAnalysis) declarePrivateNames(class *ast.ClassLiteral) {
	for _, element := range class.Body {
		var key ast.Expression
		switch element := element.(type) {
		case *ast.FieldDefinition:
			key = element.Key
		case *ast.MethodDefinition:
			key = element.Key
		}
		if private, ok := key.(*ast.PrivateIdentifier); ok {
			a.declareBinding("#" + private.Name.String())
		}
	}
}

// canRename reports whether every identifier would resolve to the same binding if target were renamed to name.
func (a *scopeAnalysis) canRename(target *binding, name string) bool {
	if target.isUnrenamable || target.scope.findDeclaration(name) != nil {
		return false
	}
	shadowed := a.resolveName(name, target.scope)
	isCaptured := func(use *occurrence) bool { return a.resolveName(name, use.scope) != shadowed }
	return !shadowed.occursIn(target.scope) && !slices.ContainsFunc(target.occurrences, isCaptured)
}

// isInUse reports whether name is declared in scope or an enclosing scope, or is a referenced global variable.
func (a *scopeAnalysis) isInUse(name string, scope *lexicalScope) bool {
	found := a.resolveName(name, scope)
	return found.scope != nil || len(found.occurrences) > 0
}

// occursIn reports whether b has an occurrence in scope or in a scope nested in it.
func (b *binding) occursIn(scope *lexicalScope) bool {
	index, _ := slices.BinarySearch(b.scopeNumbers, scope.firstNumber)
	return index < len(b.scopeNumbers) && b.scopeNumbers[index] <= scope.lastNumber
}

func (b *binding) rename(name string) {
	delete(b.scope.bindings, b.name)
	b.name = name
	b.scope.bindings[name] = b
}
