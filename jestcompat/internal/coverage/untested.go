package coverage

import (
	"os"

	"github.com/cloche/cloche/internal/compile"
	"github.com/cloche/cloche/internal/engine"
	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

var declarationFile = lazyregexp.New(`\.d\.[cm]?ts$`)

// AddUntested adds the file at path, which no test has loaded, with zero counts. transform is how it would be compiled.
func (m Map) AddUntested(path string, transform compile.Transform, rules Rules) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	text := compile.DecodeSource(string(content))
	if rules.Method == V8Ranges && rules.Dialect.IsJest() {
		// Jest does not compile the file.
		m.Add(buildEmptyReport(path, listLines(newLocator(&engine.Source{Text: text}, NoCompiler), &rules), &rules))
		return nil
	}
	if declarationFile().MatchString(path) {
		text = ""
	}
	// Jest lets the transformer keep the module syntax of an untested file, and @swc/jest keeps it.
	rules.CommonJS = rules.CommonJS && rules.Compiler != SWC
	instrumenter := &Instrumenter{}
	_, err = compile.Compile(text, compile.Options{Name: path, Goal: compile.Detect, Transform: transform, Instrumenter: instrumenter.WithRules(rules)})
	if err != nil && rules.Approximation != "" {
		// The project's own tools may be able to compile it.
		m.Add(File{Path: path, Approximation: rules.Approximation})
	}
	if err != nil || len(instrumenter.files) == 0 {
		return err
	}
	last := instrumenter.files[len(instrumenter.files)-1]
	switch {
	case last.isOmitted():
	case rules.Method != V8Ranges:
		m.Add(last.buildFile(make([]int, last.slotCount)))
	case !rules.Dialect.Has(dialect.CoverageOmitsUntestedTypes) || len(last.locator.findLinesWithCode(true)) > 0:
		m.Add(buildEmptyReport(path, last.lines, &rules))
	}
	return nil
}
