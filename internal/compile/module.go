package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"
	"github.com/dop251/goja/token"
	"github.com/dop251/goja/unistring"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// modulePrefix opens the function that wraps a module. It is parsed as async, to allow top-level await, and compiled as a generator.
const modulePrefix = "(async function (" + slotsName + `) { "use strict"; `

// defaultName is the variable of an anonymous default export. It is a reserved word, so no source can refer to it, and an
// anonymous function takes it as its name, as the standard requires.
const defaultName = "default"

// moduleBuilder converts the parsed body of an ES module to its generator function.
type moduleBuilder struct {
	*rewriter
	ModuleSyntax
	options Options
	scanned *scanResult
	// variables are the module's top-level declarations.
	variables map[unistring.String]*variable
	// importPoints maps each import point statement to the indexes of its requests.
	importPoints map[ast.Statement][]int
	// ownExports are the constants that [Options.ReadOwnExports] applies to.
	ownExports []unistring.String
}

func (c *compilation) compileModule() (*CompiledModule, error) {
	if offset := findHTMLComment(c.text); offset >= 0 {
		return nil, c.newSource("").NewSyntaxError(offset, "HTML comments are not allowed in modules")
	}
	source, tree, function, err := c.parseBody(modulePrefix)
	if err != nil {
		return nil, err
	}
	b := &moduleBuilder{
		rewriter: c.newRewriter(source), options: c.options, scanned: c.scanned,
		ModuleSyntax: ModuleSyntax{Requests: c.scanned.requests, Imports: c.scanned.imports, StarExports: c.scanned.starExports},
		variables:    map[unistring.String]*variable{}, importPoints: map[ast.Statement][]int{},
	}
	b.isModule = true
	b.references = map[unistring.String]*reference{}
	b.assigned = map[unistring.String]bool{}
	directive := function.Body.List[0]
	body := function.Body.List[1:]

	body = b.unmaskStatements(body)
	b.declareVariables(body, function.DeclarationList)
	b.resolveExports()
	body = c.instrumentBody(source, b.orderImports(body))
	syntax.VisitStatements(b.rewriter, body)
	if b.err != nil {
		return nil, b.err
	}
	b.UsesEval = b.usesEval
	b.UsesCommonJSExports = b.isHostVariableUsed("exports") || b.isHostVariableUsed("module") && strings.Contains(c.text, "module.exports")
	engine.LowerAwaitToYield(body, func(at syntax.At, operand ast.Expression) ast.Expression {
		b.HasTopLevelAwait = true
		return syntax.Assign(newSlotAccess(at, newSlot(SlotAwait, source.Offset(file.Idx(at)))), operand)
	})
	hoisted, body := b.publishExports(body)

	at := syntax.At(source.Index(0))
	// An instrumenter must process a source only once, so an instrumented module cannot be recompiled as a generator later.
	needsGenerator := c.forceGenerator || c.options.Instrumenter != nil && slices.ContainsFunc(b.Locals, func(local Local) bool { return local.Function })
	b.IsPlainFunction = !b.HasTopLevelAwait && len(b.ImportPoints) <= 1 && !needsGenerator
	if !b.IsPlainFunction {
		hoisted = append(hoisted, syntax.NewExpressionStatement(at.Yield(nil)))
	}
	function.Async = false
	function.Generator = !b.IsPlainFunction
	function.Body.List = slices.Concat([]ast.Statement{directive}, hoisted, body)
	if b.UsesEval {
		// The argument of eval is not rewritten, so it resolves imports by name through a with scope.
		tree.Body[0] = syntax.NewExpressionStatement(wrapInScope(at, syntax.ImportScopeName, function))
	}
	program, err := engine.Compile(source, tree)
	if err != nil {
		return nil, err
	}
	compiled := newCompiledModule(program, Module, b.ModuleSyntax)
	generatorCompilation := compilation{options: c.options, text: c.text, original: c.original, mapping: c.mapping, forceGenerator: true}
	generatorCompilation.options.Goal = Module
	compiled.compileAsGenerator = sync.OnceValues(generatorCompilation.compileForGoal)
	return compiled, nil
}

// isHostVariableUsed reports whether the module refers to name, one of [CommonJSNames], without declaring it.
func (b *moduleBuilder) isHostVariableUsed(name unistring.String) bool {
	found := b.references[name]
	return found != nil && found.used && found.slot.Kind() == SlotHost
}

// wrapInScope builds `function (name) { with (name) return inner }`.
func wrapInScope(at syntax.At, name string, inner *ast.FunctionLiteral) *ast.FunctionLiteral {
	with := &ast.WithStatement{With: inner.Function, Object: at.Identifier(name), Body: &ast.ReturnStatement{Return: inner.Function, Argument: inner}}
	return &ast.FunctionLiteral{Function: inner.Function, ParameterList: at.Parameters(name), Body: at.Block(with)}
}

// unmaskStatements finds each import and export statement in body by its mask, and replaces it with the exported
// declaration, an import point or nothing.
func (b *moduleBuilder) unmaskStatements(body []ast.Statement) []ast.Statement {
	pending := b.scanned.statements
	result := make([]ast.Statement, 0, len(body))
	for i := 0; i < len(body); i++ {
		if len(pending) == 0 || !b.isMaskOf(body[i], pending[0]) {
			result = append(result, body[i])
			continue
		}
		switch statement := pending[0]; {
		case statement.kind != clauseStatement && i+1 < len(body):
			i++
			result = append(result, b.unmaskExport(statement, body[i]))
		case statement.kind != clauseStatement:
			b.reportError(b.source.Index(statement.offset), "Unexpected end of input")
		case statement.request >= 0 && b.options.ImportOrder == InPlace:
			result = append(result, b.newImportPoint(statement.offset, statement.request))
		}
		pending = pending[1:]
	}
	if len(pending) > 0 {
		b.reportError(b.source.Index(pending[0].offset), "An import or export may only appear at the top level of a module")
	}
	return result
}

func (b *moduleBuilder) isMaskOf(node ast.Statement, statement moduleStatement) bool {
	expression, ok := node.(*ast.ExpressionStatement)
	if !ok {
		return false
	}
	zero, ok := expression.Expression.(*ast.NumberLiteral)
	return ok && zero.Idx == b.source.Index(statement.offset)
}

// unmaskExport records the names that statement exports, and returns the declaration that replaces node.
func (b *moduleBuilder) unmaskExport(statement moduleStatement, node ast.Statement) ast.Statement {
	switch statement.kind {
	case exportDefaultAnonymous:
		node = b.unmaskAnonymousDefault(statement, node)
	case exportDefaultExpression:
		if expression, ok := node.(*ast.ExpressionStatement); ok {
			if assignment, ok := expression.Expression.(*ast.AssignExpression); ok {
				at := syntax.At(b.source.Index(statement.definition))
				node = at.Declare(token.CONST, at.Identifier(defaultName), assignment.Right)
			}
		}
	}
	addExport := func(local *ast.Identifier) {
		entry := exportEntry{name: defaultName, local: local.Name.String(), offset: b.source.Offset(local.Idx)}
		if statement.kind == exportDeclaration {
			entry.name = entry.local
		}
		b.scanned.exports = append(b.scanned.exports, entry)
	}
	switch declaration := node.(type) {
	case *ast.VariableStatement:
		syntax.VisitBoundNames(declaration.List, addExport)
	case *ast.LexicalDeclaration:
		syntax.VisitBoundNames(declaration.List, func(local *ast.Identifier) {
			addExport(local)
			if b.options.ReadOwnExports && declaration.Token == token.CONST {
				b.ownExports = append(b.ownExports, local.Name)
			}
		})
	case *ast.ClassDeclaration:
		addExport(declaration.Class.Name)
	case *ast.FunctionDeclaration:
		addExport(declaration.Function.Name)
	default:
		b.reportError(b.source.Index(statement.offset), "Unexpected token after 'export'")
	}
	return node
}

// unmaskAnonymousDefault restores the name and source text of an anonymous default function or class.
func (b *moduleBuilder) unmaskAnonymousDefault(statement moduleStatement, node ast.Statement) ast.Statement {
	index := b.source.Index(statement.definition)
	at := syntax.At(index)
	text := b.source.Text[statement.definition:b.source.Offset(node.Idx1())]
	switch declaration := node.(type) {
	case *ast.ClassDeclaration:
		declaration.Class.Class = index
		declaration.Class.Name = nil
		declaration.Class.Source = text
		return at.Declare(token.CONST, at.Identifier(defaultName), declaration.Class)
	case *ast.FunctionDeclaration:
		declaration.Function.Function = index
		declaration.Function.Name = at.Identifier(defaultName)
		declaration.Function.Source = text
	}
	return node
}

// variable is a top-level declaration.
type variable struct {
	kind token.Token
	// declarationCount can exceed 1 only for var.
	declarationCount int
	// importIndex and localIndex are indexes into Imports and Locals, or -1.
	importIndex, localIndex int
}

// importKind is the variable.kind of an imported binding.
const importKind = token.KEYWORD

// declareVariables collects the top-level names and reports redeclarations. Unlike a function body, a module may not
// declare a function twice.
func (b *moduleBuilder) declareVariables(body []ast.Statement, vars []*ast.VariableDeclaration) {
	declareAs := func(kind token.Token) func(*ast.Identifier) {
		return func(name *ast.Identifier) {
			b.checkName(name)
			known := b.variables[name.Name]
			if known == nil {
				known = &variable{kind: kind, importIndex: -1, localIndex: -1}
				b.variables[name.Name] = known
			} else if kind != token.VAR || known.kind != token.VAR {
				b.reportError(name.Idx, fmt.Sprintf("Identifier '%s' has already been declared", name.Name))
			}
			known.declarationCount++
		}
	}
	for i, entry := range b.Imports {
		if entry.Local != "" {
			name := syntax.At(b.source.Index(entry.Offset)).Identifier(entry.Local)
			declareAs(importKind)(name)
			b.variables[name.Name].importIndex = i
			b.references[name.Name] = &reference{slot: newSlot(SlotImport, i)}
		}
	}
	for i, statement := range body {
		kind := token.LET
		if _, ok := statement.(*ast.FunctionDeclaration); ok {
			kind = token.FUNCTION
		}
		syntax.VisitLexicalNames(body[i:i+1], declareAs(kind))
	}
	for _, declaration := range vars {
		syntax.VisitBoundNames(declaration.List, declareAs(token.VAR))
	}
	for i, name := range CommonJSNames {
		if name := unistring.String(name); b.options.CommonJSNames && b.variables[name] == nil {
			b.references[name] = &reference{slot: newSlot(SlotHost, i)}
		}
	}
}

// resolveExports maps each exported name to a local variable or an import, and reports duplicate and undefined exports.
func (b *moduleBuilder) resolveExports() {
	entries := b.scanned.exports
	slices.SortStableFunc(entries, func(x, y exportEntry) int { return cmp.Compare(x.offset, y.offset) })
	b.ExportIndex = make(map[string]int, len(entries))
	for _, entry := range entries {
		if _, ok := b.ExportIndex[entry.name]; ok {
			b.reportError(b.source.Index(entry.offset), fmt.Sprintf("Duplicate export of '%s'", entry.name))
		}
		export := Export{Name: entry.name, Local: -1, Import: entry.importIndex}
		if entry.local != "" {
			exported := b.variables[unistring.NewFromString(entry.local)]
			if exported == nil {
				b.reportError(b.source.Index(entry.offset), fmt.Sprintf("Export '%s' is not defined in module", entry.local))
				continue
			}
			if exported.kind != importKind && exported.localIndex < 0 {
				exported.localIndex = len(b.Locals)
				b.Locals = append(b.Locals, Local{Name: entry.local, Live: true, Var: exported.kind == token.VAR, Function: exported.kind == token.FUNCTION})
			}
			export.Local = exported.localIndex
			export.Import = exported.importIndex
		}
		b.ExportIndex[entry.name] = len(b.Exports)
		b.Exports = append(b.Exports, export)
	}
	for _, name := range b.ownExports {
		b.references[name] = &reference{slot: newSlot(SlotLocal, b.variables[name].localIndex)}
	}
}
