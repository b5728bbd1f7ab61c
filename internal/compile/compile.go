package compile

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/file"

	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/engine/syntax"
)

// MaxSourceSize is the size in bytes of the largest source that [Compile] accepts.
const MaxSourceSize = 256 << 20

// NewSizeError returns the error for the source called name, whose size in bytes exceeds limit.
func NewSizeError(name string, size, limit int64) error {
	return fmt.Errorf("%s has %d bytes, and the limit for a source is %d", name, size, limit)
}

// DecodeSource removes a byte order mark from content and replaces invalid UTF-8 with U+FFFD.
func DecodeSource(content string) string {
	return strings.ToValidUTF8(strings.TrimPrefix(content, "\uFEFF"), "\uFFFD")
}

// Compile compiles text. It returns an [*engine.SyntaxError] if text is invalid, and is safe for concurrent use.
//
// JavaScript goes to goja's parser directly, and through esbuild only if that fails on syntax that esbuild can lower.
func Compile(text string, options Options) (*CompiledModule, error) {
	if len(text) > MaxSourceSize {
		return nil, NewSizeError(options.Name, int64(len(text)), MaxSourceSize)
	}
	text = DecodeSource(text)
	transform := &options.Transform
	compiled, err := transformAndCompile(text, options, transform.TypeScript || transform.JSX)
	if syntaxErr, ok := errors.AsType[*engine.SyntaxError](err); ok && (syntaxErr.Lowerable || transform.JSXIfNeeded && strings.Contains(text, "<")) {
		transform.JSX = transform.JSX || transform.JSXIfNeeded
		return transformAndCompile(text, options, true)
	}
	return compiled, err
}

func transformAndCompile(text string, options Options, needsTransform bool) (*CompiledModule, error) {
	c := &compilation{options: options, text: text}
	if needsTransform {
		var err error
		c.text, c.mapping, err = transformSource(text, options)
		if err != nil {
			return nil, err
		}
		c.original = text
	}
	compiled, err := c.compileForGoal()
	if syntaxErr, ok := errors.AsType[*engine.SyntaxError](err); ok && !needsTransform && needsLowering(text, options.Goal) {
		syntaxErr.Lowerable = true
	}
	return compiled, err
}

// compilation is the state of compiling one JavaScript source. If esbuild produced text, original is esbuild's input and
// mapping converts positions in text to positions in original.
type compilation struct {
	options  Options
	text     string
	original string
	mapping  func(line, column int) (int, int)
	scanned  *scanResult
	// forceGenerator compiles a module as a generator even if a plain function would suffice.
	forceGenerator bool
}

func (c *compilation) compileForGoal() (*CompiledModule, error) {
	var scanErr *scanError
	c.scanned, scanErr = scanModuleSyntax(c.text)
	if scanErr != nil {
		return nil, c.newSource("").NewSyntaxError(scanErr.offset, scanErr.message)
	}
	goal := c.options.Goal
	switch {
	case goal == Module, goal == Detect && c.scanned.firstModuleSyntax >= 0:
		return c.compileModule()
	case c.scanned.firstModuleSyntax >= 0:
		return nil, c.newModuleSyntaxError()
	case goal == Script:
		return c.compileScript()
	case goal == Function:
		return c.compileFunction()
	}
	compiled, err := c.compileCommonJS()
	if err != nil && goal == Detect {
		// Top-level await, or a declaration of a name such as require, also identifies a module.
		if compiled, moduleErr := c.compileModule(); moduleErr == nil {
			return compiled, nil
		}
	}
	return compiled, err
}

// newModuleSyntaxError returns V8's error for module syntax in code that is not a module.
func (c *compilation) newModuleSyntaxError() error {
	offset := c.scanned.firstModuleSyntax
	message := "Cannot use import statement outside a module"
	if strings.HasPrefix(c.text[offset:], "export") {
		message = "Unexpected token 'export'"
	} else if c.scanned.importExpressions[offset] {
		message = "Cannot use 'import.meta' outside a module"
	}
	return c.newSource("").NewSyntaxError(offset, message)
}

func (c *compilation) newSource(prefix string) *engine.Source {
	return &engine.Source{
		Name: c.options.Name, Referrer: c.getReferrer(), Text: c.text, PrefixLength: len(prefix), Original: c.original, Map: c.mapping,
		LineOffset: c.options.LineOffset, ColumnOffset: c.options.ColumnOffset,
	}
}

// parseWrapped parses the masked text between prefix and suffix.
func (c *compilation) parseWrapped(prefix, suffix string) (*engine.Source, *ast.Program, error) {
	source := c.newSource(prefix)
	tree, err := engine.Parse(source, prefix+c.scanned.masked+suffix)
	if err == nil && c.scanned.masked != c.text {
		// Masks preserve offsets but not line breaks, so goja must count lines in the unmasked text.
		tree.File = file.NewFile(source.Name, prefix+c.text, 1)
	}
	if err == nil && c.options.Transform.DropBareFields && containsWord(c.text, "class") {
		syntax.VisitStatements(fieldDropper{}, tree.Body)
	}
	return source, tree, err
}

// parseBody parses the text as the body of the function that prefix opens.
func (c *compilation) parseBody(prefix string) (*engine.Source, *ast.Program, *ast.FunctionLiteral, error) {
	source, tree, err := c.parseWrapped(prefix, "\n})")
	if err != nil {
		return nil, nil, nil, err
	}
	// Text such as `}); (function () {` parses, but closes the wrapper function early.
	first := tree.Body[0].(*ast.ExpressionStatement).Expression
	function, ok := first.(*ast.FunctionLiteral)
	if !ok || len(tree.Body) > 1 {
		return nil, nil, nil, source.NewSyntaxError(findUnmatchedBracket(c.text), "Unexpected token '}'")
	}
	c.qualifyHelperGlobals(function.Body.List)
	return source, tree, function, nil
}

func (c *compilation) compileScript() (*CompiledModule, error) {
	source, tree, err := c.parseWrapped("", "")
	if err != nil {
		return nil, err
	}
	return c.finishScript(source, tree, Script)
}

func (c *compilation) compileFunction() (*CompiledModule, error) {
	head := "function (" + c.options.Parameters + ") {"
	source, tree, function, err := c.parseBody("(" + head)
	if err != nil {
		return nil, err
	}
	function.Source = head + "\n" + c.text + "\n}"
	for range c.options.Scopes {
		function = wrapInScope(syntax.At(function.Function), "%scope", function)
	}
	tree.Body[0] = syntax.NewExpressionStatement(function)
	return c.finishScript(source, tree, Function)
}

var commonJSPrefix = "(function (" + strings.Join(CommonJSNames[:], ", ") + ") { "

func (c *compilation) compileCommonJS() (*CompiledModule, error) {
	prefix := commonJSPrefix
	if c.options.Transform.Strict {
		prefix += `"use strict"; `
	}
	source, tree, function, err := c.parseBody(prefix)
	if err != nil {
		return nil, err
	}
	if c.options.Hoisting.appliesTo(c.text) && !c.options.Hoisting.ModulesOnly {
		prelude, rest := newHoister(c.options.Hoisting, nil).hoistCalls(function.Body.List)
		function.Body.List = syntax.PrependStatements(rest, prelude...)
	}
	function.Body.List = c.instrumentBody(source, function.Body.List)
	return c.finishScript(source, tree, CommonJS)
}

func (c *compilation) instrumentBody(source *engine.Source, body []ast.Statement) []ast.Statement {
	if c.options.Instrumenter == nil {
		return body
	}
	return c.options.Instrumenter.Instrument(source, body)
}

// finishScript rewrites the import() calls of code that is not an ES module, and compiles tree.
func (c *compilation) finishScript(source *engine.Source, tree *ast.Program, goal Goal) (*CompiledModule, error) {
	if MayImport(c.text) {
		r := c.newRewriter(source)
		syntax.VisitStatements(r, tree.Body)
		if r.err != nil {
			return nil, r.err
		}
	}
	program, err := engine.Compile(source, tree)
	if err != nil {
		return nil, err
	}
	return newCompiledModule(program, goal, ModuleSyntax{}), nil
}

// MayImport reports whether text may call import(), directly or in code that it evaluates. It has no false negatives.
func MayImport(text string) bool {
	return containsWord(text, "import") || containsWord(text, "eval") || containsWord(text, "Function")
}

func (c *compilation) getReferrer() string {
	return cmp.Or(c.options.Referrer, c.options.Name)
}

// PrepareEval rewrites the import() calls in text, which is an argument of eval or Function and is parsed by goja itself.
// referrer is the source text of an expression.
func PrepareEval(referrer, text string) string {
	scanned, scanErr := scanModuleSyntax(text)
	if scanErr != nil || scanned.firstModuleSyntax >= 0 || len(scanned.importExpressions) == 0 {
		return text
	}
	var prepared strings.Builder
	tokens := tokenize(text)
	copied := 0
	for i, token := range tokens.list {
		if !scanned.importExpressions[token.start] || !tokens.matches(i+1, "(") || tokens.matches(tokens.findClosingBracket(i+1)+1, "{") {
			continue
		}
		argumentsStart := tokens.list[i+1].end
		prepared.WriteString(text[copied:token.start])
		prepared.WriteString(engine.MarkInserted(engine.HelpersName + "."))
		// The keyword becomes the name of ImportHelper.
		prepared.WriteString(text[token.start:argumentsStart])
		prepared.WriteString(engine.MarkInserted(referrer + "," + strconv.Itoa(int(Evaluation)) + ","))
		copied = argumentsStart
	}
	return prepared.String() + text[copied:]
}
