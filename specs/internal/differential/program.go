// Package differential generates JavaScript and TypeScript programs from seeds, and runs them in cloche and in
// Node, whose outputs must be equal. The command in ./compare runs any range of seeds against a live Node.
//
// A program logs values, evaluation order, function names and error classes through the globals of js/harness.mjs.
// It terminates because each loop and function calls spend, which throws once that site has run a dozen times.
package differential

import (
	"math/rand/v2"
	"path"
	"strings"
)

// Program is a generated source file.
type Program struct {
	// Name is the file name. Its extension selects the language and the module format.
	Name string
	// markedSource is the source with the delimiters that [Reduce] needs.
	markedSource string
}

// The delimiters of the parts of a program that [Reduce] may remove or replace.
const (
	statementStart  = "\x01"
	expressionStart = "\x02"
	partEnd         = "\x03"
)

var delimiterRemover = strings.NewReplacer(statementStart, "", expressionStart, "", partEnd, "")

// Source returns the text of the file.
func (p Program) Source() string { return delimiterRemover.Replace(p.markedSource) }

// Generate returns the program of a seed. Consecutive seeds cycle through the four file extensions.
func Generate(seed uint64) Program {
	name := "program" + [...]string{".mjs", ".cjs", ".mts", ".cts"}[seed%4]
	g := &generator{random: rand.New(rand.NewPCG(seed, 0)), scope: newScope(nil, true), flags: sloppy | javaScript | topLevel}
	if strings.HasSuffix(name, "ts") {
		g.flags = g.flags&^javaScript | typeScript
	}
	var source strings.Builder
	source.WriteString("start();\n")
	if strings.HasPrefix(path.Ext(name), ".m") {
		g.flags = g.flags&^sloppy | inModule | canAwait
		source.WriteString(g.generateImports())
	}
	const statementCount = 6
	for range statementCount {
		g.budget = 36
		source.WriteString(g.generateStatement())
	}
	return Program{Name: name, markedSource: source.String()}
}

// generateImports binds the exports of js/library.mjs to names that inner scopes may shadow.
func (g *generator) generateImports() string {
	value := g.declareVariable(valueType, constant)
	function := g.declareVariable(functionType, constant)
	// TypeScript drops an import that only eval refers to, so both are logged.
	return "import { counter as " + value + ", increment as " + function + " } from './library.mjs';\nlog(" + value + ", " + function + ");\n"
}
