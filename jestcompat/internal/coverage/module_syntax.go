package coverage

import (
	"slices"
	"strings"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file counts the code that the project's compiler generates for import and export statements, which are not in the syntax tree.

// moduleClause is an import statement, or an export statement that declares nothing.
type moduleClause struct {
	isImport, hasStar bool
	// first and last are the indexes of its first and last tokens. names holds the token indexes of the names that it binds or exports.
	first, last int
	names       []int
	// specifier is empty for an export of local names.
	specifier string
}

func (l *locator) findModuleClauses() (clauses []moduleClause) {
	for index, current := range l.tokens {
		keyword := l.tokenText(index)
		next := l.tokenText(index + 1)
		isImport := keyword == "import" && next != "(" && next != "."
		if current.Depth == 0 && l.tokenText(index-1) != "." && (isImport || keyword == "export" && (next == "{" || next == "*")) {
			clauses = append(clauses, l.parseModuleClause(index))
		}
	}
	return clauses
}

// parseModuleClause parses the clause whose keyword has the token index first.
func (l *locator) parseModuleClause(first int) moduleClause {
	clause := moduleClause{isImport: l.tokenText(first) == "import", first: first}
	for clause.last = first + 1; clause.last < len(l.tokens)-1; clause.last++ {
		text := l.tokenText(clause.last)
		next := l.tokenText(clause.last + 1)
		switch {
		case l.tokens[clause.last].Depth == 0 && strings.ContainsAny(text[:1], `"'`):
			clause.specifier = text
			return clause
		case text == "}" && next != "from":
			return clause
		case text == "*":
			clause.hasStar = next == "from"
		case text != "{" && text != "}" && text != "," && (next == "," || next == "}" || next == "from"):
			clause.names = append(clause.names, clause.last)
		}
	}
	return clause
}

// findExportKeyword returns the token index of the keyword export before the token index declaration, and whether there is one.
func (t *tokenList) findExportKeyword(declaration int) (keyword int, ok bool) {
	keyword = declaration - 1
	if t.tokenText(keyword) == "default" {
		keyword--
	}
	return keyword, t.tokenText(keyword) == "export"
}

func (l *locator) mapToken(index int) Span {
	return l.mapRange(l.tokens[index].Start, l.tokens[index].End)
}

// addModuleCounter adds a counter for generated code, with the execution count of the module. See [Counter.IsUnobserved].
func (p probeBuilder) addModuleCounter(kind Kind, span Span, isObserved bool) {
	counter := Counter{Kind: kind, Span: span, IsUnobserved: !isObserved}
	if kind != Statement {
		counter.Parts = []Span{span}
	}
	if kind == Function {
		counter.Name = "get"
	}
	p.file.counters = append(p.file.counters, pendingCounter{counter, []countExpression{{slot: moduleSlot}}})
}

// countModuleSyntax adds the counters for the imports and exports of body. Call it before body is instrumented.
func (r *istanbulRewriter) countModuleSyntax(body []ast.Statement) {
	clauses := r.findModuleClauses()
	clauseCount := len(clauses)
	clauses = slices.DeleteFunc(clauses, func(clause moduleClause) bool {
		return strings.Contains(clause.specifier, "/jsx-") && !strings.Contains(r.original.text, strings.Trim(clause.specifier, `"'`))
	})
	switch {
	case r.rules.Compiler == Oxc || r.rules.Compiler == Esbuild:
		r.countViteImports(clauses, len(clauses) < clauseCount)
	case r.rules.CommonJS && r.rules.Compiler == TypeScript:
		r.countTypeScriptClauses(clauses)
		r.countExportedDeclarations(body)
	case r.rules.CommonJS && r.rules.Compiler == SWC:
		r.countSWCClauses(clauses)
		r.countExportedDeclarations(body)
	}
}

func (r *istanbulRewriter) countViteImports(clauses []moduleClause, hasJSXRuntime bool) {
	lastImport := 0
	for _, clause := range clauses {
		if !clause.isImport {
			continue
		}
		lastImport = clause.last
		for _, name := range clause.names {
			if r.rules.Method == V8Nodes && r.rules.Dialect.Has(dialect.CoverageSkipsImportedMembers) && r.tokenText(name-2) != "*" {
				r.importedNames = append(r.importedNames, r.tokenText(name))
			}
		}
	}
	if hasJSXRuntime && lastImport > 0 && r.rules.Compiler == Oxc {
		// For JSX, Oxc declares the file's name in a statement that maps to the last import.
		r.addModuleCounter(Statement, r.mapToken(lastImport), true)
	}
}

// countTypeScriptClauses counts the require calls, export assignments and re-export getters that TypeScript emits.
func (r *istanbulRewriter) countTypeScriptClauses(clauses []moduleClause) {
	isImported := map[string]bool{}
	for _, clause := range clauses {
		if clause.specifier != "" {
			r.addModuleCounter(Statement, r.mapToken(clause.first), true)
		}
		for _, name := range clause.names {
			isNamespace := r.tokenText(name-2) == "*"
			if clause.isImport {
				isImported[r.tokenText(name)] = !isNamespace && r.tokens[name].Depth > 0
				continue
			}
			r.addModuleCounter(Statement, r.mapToken(name), true)
			if clause.specifier != "" && !isNamespace || isImported[r.tokenText(name)] {
				r.addModuleCounter(Function, r.mapToken(name), false)
			}
		}
	}
}

// countSWCClauses counts the require call that SWC emits for each distinct specifier, and its getter for each export.
func (r *istanbulRewriter) countSWCClauses(clauses []moduleClause) {
	isRequired := map[string]bool{"": true}
	for _, clause := range clauses {
		if !isRequired[clause.specifier] {
			r.addModuleCounter(Statement, r.mapToken(clause.last), true)
		}
		isRequired[clause.specifier] = true
		for _, name := range clause.names {
			if !clause.isImport {
				r.addModuleCounter(Statement, r.mapToken(name), false)
			}
		}
	}
}

// countExportedDeclarations counts TypeScript's assignments to exports, or the bodies of SWC's getters.
func (r *istanbulRewriter) countExportedDeclarations(body []ast.Statement) {
	for _, statement := range body {
		start := r.findToken(r.findStart(statement))
		if _, isExported := r.findExportKeyword(start); !isExported || isCompilerStatement(r.source, statement) {
			continue
		}
		var bindings []*ast.Binding
		switch statement := statement.(type) {
		case *ast.LexicalDeclaration:
			bindings = statement.List
		case *ast.VariableStatement:
			bindings = statement.List
		default:
			r.addModuleCounter(Statement, r.mapToken(start), r.rules.Compiler == TypeScript)
		}
		for _, binding := range bindings {
			r.countExportedBinding(binding)
		}
	}
}

func (r *istanbulRewriter) countExportedBinding(binding *ast.Binding) {
	span := r.mapToken(r.findToken(r.findStart(binding)))
	isDefault := findName(binding.Target) == "default"
	if r.rules.Compiler == SWC {
		r.addModuleCounter(Statement, span, false)
	}
	switch binding.Initializer.(type) {
	case nil:
	case *ast.ArrowFunctionLiteral, *ast.ClassLiteral, *ast.FunctionLiteral:
		if r.rules.Compiler == TypeScript || isDefault {
			r.addModuleCounter(Statement, span, true)
		}
	default:
		if isDefault {
			r.addModuleCounter(Statement, span, true)
		} else if r.rules.Compiler == TypeScript {
			r.assignedExports[binding] = true
		}
	}
}

// countReexportRanges counts, under [V8Ranges], the functions and blocks that are generated for exports of other modules.
func (p probeBuilder) countReexportRanges(rules *Rules) {
	// Babel copies the exports of `export *` in a callback with three conditions, and defines a getter there.
	starKinds := []Kind{Function, v8Branch, v8Branch, v8Branch, v8Branch, v8Branch}
	for _, clause := range p.findModuleClauses() {
		switch {
		case !rules.CommonJS || clause.isImport || clause.specifier == "":
		case rules.Compiler == Babel && clause.hasStar:
			for _, kind := range starKinds {
				p.addModuleCounter(kind, p.mapToken(clause.first), false)
			}
		case rules.Compiler == TypeScript:
			for _, name := range clause.names {
				p.addModuleCounter(Function, p.mapToken(name), false)
				p.addModuleCounter(v8Branch, p.mapToken(name), false)
			}
		}
	}
}

// findLinesWithCode returns the original lines that Vite's source map refers to. Vite replaces an import
// with code that maps to its first line, and an export of local names with code that has no mapping.
func (l *locator) findLinesWithCode(mapsReexports bool) map[int]bool {
	isReplaced := make([]bool, len(l.tokens))
	for _, clause := range l.findModuleClauses() {
		for index := clause.first; index < l.findToken(l.skipSemicolon(l.tokens[clause.last].End)); index++ {
			isReplaced[index] = index > clause.first || !clause.isImport && (clause.specifier == "" || !mapsReexports)
		}
	}
	hasCode := map[int]bool{}
	for index, start := range l.starts {
		isDirective := index <= 1 && strings.HasPrefix(l.tokenText(0), `"use `)
		if !isReplaced[index] && !isDirective {
			hasCode[l.mapPoint(start).line()] = true
		}
	}
	// Every comment that the compiler keeps is mapped.
	for index := range len(l.tokens) + 1 {
		gapStart := 0
		if index > 0 {
			gapStart = l.tokens[index-1].End
		}
		for _, match := range commentPattern().FindAllStringIndex(l.text[gapStart:l.tokenStart(index)], -1) {
			first := l.mapStart(gapStart + match[0]).line()
			last := l.mapStart(gapStart + match[1] - 1).line()
			for line := first; line <= last; line++ {
				hasCode[line] = true
			}
		}
	}
	return hasCode
}
