package compile

import (
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cloche/cloche/internal/engine"
)

// Transform describes how a source is converted to JavaScript. The zero value means that it is JavaScript already.
type Transform struct {
	TypeScript, JSX bool
	// TSConfig is a tsconfig.json as compact JSON, with "extends" resolved. It also holds the JSX settings.
	TSConfig string
	// JSXIfNeeded allows JSX, but runs esbuild only if the source does not parse as JavaScript.
	JSXIfNeeded bool
	// DropBareFields removes public class fields that have no initializer, which Babel treats as type declarations.
	DropBareFields bool
	// Strict compiles CommonJS in strict mode, like a transformer that treats every file as a module.
	Strict bool
}

func (t Transform) toEsbuildOptions(name string) api.TransformOptions {
	options := api.TransformOptions{
		Sourcefile:  name,
		Charset:     api.CharsetUTF8,
		TsconfigRaw: t.TSConfig,
		Supported:   map[string]bool{"decorators": false, "using": false},
	}
	switch {
	case t.TypeScript && t.JSX:
		options.Loader = api.LoaderTSX
	case t.TypeScript:
		options.Loader = api.LoaderTS
	case t.JSX:
		options.Loader = api.LoaderJSX
	}
	return options
}

// hasFlag reports whether TSConfig sets the boolean option flag to value.
func (t Transform) hasFlag(flag string, value bool) bool {
	return strings.Contains(t.TSConfig, `"`+flag+`":`+strconv.FormatBool(value))
}

// transformSource runs esbuild on text. It returns the JavaScript, and a function that maps a position in it to text.
func transformSource(text string, options Options) (code string, mapping func(line, column int) (int, int), err error) {
	esbuildOptions := options.Transform.toEsbuildOptions(options.Name)
	if t := options.Transform; t.TypeScript && t.hasFlag("emitDecoratorMetadata", true) && t.hasFlag("experimentalDecorators", true) {
		strictNulls := t.hasFlag("strictNullChecks", true) || t.hasFlag("strict", true) && !t.hasFlag("strictNullChecks", false)
		text = addMetadata(text, strictNulls, findJSXSigns(text, esbuildOptions))
	}
	result := api.Transform(text, esbuildOptions)
	if len(result.Errors) > 0 {
		if edits := retargetContinues(text, result.Errors); len(edits) > 0 {
			text = applyEdits(text, edits)
			result = api.Transform(text, esbuildOptions)
		}
	}
	markers := markBlockFunctions(text, string(result.Code), esbuildOptions)
	if len(markers) > 0 {
		text = applyEdits(text, markers)
		result = api.Transform(text, esbuildOptions)
	}
	if len(result.Errors) > 0 {
		return "", nil, newTransformError(text, options, result.Errors[0])
	}
	// Most files never appear in a stack trace, so the source map is created on demand.
	positions := sync.OnceValue(func() *positionMap { return newPositionMap(text, esbuildOptions) })
	edits := restoreNames(string(result.Code), text, positions)
	if len(markers) > 0 {
		edits = sortEdits(append(edits, removeMarkers(string(result.Code))...))
	}
	edited := &engine.Source{Text: applyEdits(string(result.Code), edits)}
	mapping = func(line, column int) (int, int) {
		return positions().findOriginal(undoEdits(findOffset(edited, line, column), edits))
	}
	return edited.Text, mapping, nil
}

func newTransformError(text string, options Options, message api.Message) error {
	source := &engine.Source{Name: options.Name, Text: text, LineOffset: options.LineOffset, ColumnOffset: options.ColumnOffset}
	offset := 0
	if location := message.Location; location != nil && location.File == options.Name {
		offset = source.LineStart(location.Line) + location.Column
	}
	return source.NewSyntaxError(offset, message.Text)
}
