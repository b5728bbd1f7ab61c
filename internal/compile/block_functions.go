package compile

import (
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/cloche/cloche/internal/lazyregexp"
)

// evalMarker stops esbuild from lowering the function declarations of a block.
//
// Outside a module, esbuild turns a block's `function f() {}` into `let f2 = function() {}; var f = f2`. It does so even
// in a class, which is strict, and when f is a parameter. In a switch statement, also in a module, it puts the let in the
// function's own clause, where the other clauses find it uninitialized. esbuild does not change a block that contains a
// direct eval, so this marker is inserted in its input and removed from its output. The engine then hoists the function.
const evalMarker = "eval(ǃ);"

var (
	loweredFunction = lazyregexp.New(`(?m)^ *let \S+ = (function)\(`)
	hoistingCopy    = lazyregexp.New(`(?m)^ *var \S+ = \S+\d[,;]`)
	clauseFunction  = lazyregexp.New(`:\n *let \S+ = function\(`)
	namedFunction   = lazyregexp.New(`^function\s+[^\s(<]`)
)

// markBlockFunctions returns the edits of text that insert evalMarker before each function declaration that is lowered in
// code, which is esbuild's output for text.
func markBlockFunctions(text, code string, esbuildOptions api.TransformOptions) (edits []textEdit) {
	if !strings.Contains(code, " = function(") || !hoistingCopy().MatchString(code) && !clauseFunction().MatchString(code) {
		return nil
	}
	positions := newPositionMap(text, esbuildOptions)
	for _, match := range loweredFunction().FindAllStringSubmatchIndex(code, -1) {
		line, column := positions.findOriginal(match[2])
		offset := findOffset(positions.input, line, column)
		before := strings.TrimRight(text[:offset], " \t")
		isBranchOfIf := strings.HasSuffix(before, ")") || strings.HasSuffix(before, "else")
		if namedFunction().MatchString(text[offset:]) && !isBranchOfIf {
			edits = append(edits, textEdit{offset, offset, evalMarker})
		}
	}
	return sortEdits(edits)
}

// removeMarkers returns the edits that remove each evalMarker from code.
func removeMarkers(code string) (edits []textEdit) {
	for offset := 0; ; offset += len(evalMarker) {
		index := strings.Index(code[offset:], evalMarker)
		if index < 0 {
			return edits
		}
		offset += index
		edits = append(edits, textEdit{start: offset, end: offset + len(evalMarker)})
	}
}
