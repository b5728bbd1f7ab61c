package compile

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// nameRestorer undoes esbuild's renaming, which is visible in the names of functions and classes, in toString() and in
// error messages. esbuild appends a number to each declaration that shadows another, and prefixes an underscore to the
// inner name of a class that has members to lower.
type nameRestorer struct {
	// code is esbuild's output.
	code string
	// inputWords is the set of all words in esbuild's input, in strings and comments too.
	inputWords func() map[string]bool
	positions  func() *positionMap
}

// restoreNames returns the sorted edits that give the bindings in code the names that they have in input.
// A binding keeps esbuild's name if the original would change what any identifier refers to.
func restoreNames(code, input string, positions func() *positionMap) []textEdit {
	r := &nameRestorer{code: code, positions: positions, inputWords: sync.OnceValue(func() map[string]bool { return collectWords(input) })}
	if !r.mayHaveRenamed() {
		return nil
	}
	analysis := analyzeScopes(code)
	if analysis == nil {
		return nil
	}
	for _, declared := range analysis.bindings {
		r.releaseCapturedOccurrences(analysis, declared)
	}
	// An original name is shorter than esbuild's, so in this order user2 becomes user before user22 becomes user2.
	slices.SortStableFunc(analysis.bindings, func(x, y *binding) int { return cmp.Compare(len(x.name), len(y.name)) })
	var edits []textEdit
	for _, target := range analysis.bindings {
		generated := target.name
		candidates := r.listCandidates(generated, target.namesClassExpression)
		if len(candidates) == 0 {
			continue
		}
		canRename := func(name string) bool { return analysis.canRename(target, name) }
		if !slices.ContainsFunc(candidates, canRename) && target.anonymousInitializer == nil {
			continue
		}
		// A name that occurs in the input is assumed to be the user's, unless one of its candidates would shadow a binding.
		// esbuild reserves, in the whole file, the names of top-level function expressions and those visible to a direct eval.
		wouldShadow := func(name string) bool {
			return analysis.isInUse(name, target.scope) || analysis.topLevelExpressionNames[name] || analysis.isInUse("eval", target.scope)
		}
		if r.inputWords()[generated] && !target.namesClassExpression && !slices.ContainsFunc(candidates, wouldShadow) {
			continue
		}
		original := r.findOriginalName(target, candidates)
		switch {
		case original == generated:
		case canRename(original):
			target.rename(original)
			for _, use := range target.occurrences {
				edits = append(edits, r.renameOccurrence(use, generated, original))
			}
		case target.anonymousInitializer != nil:
			// A function in a block of sloppy code becomes `let f2 = function () {}; var f = f2`, which needs both variables.
			start := analysis.source.Offset(target.anonymousInitializer.Idx0())
			end := analysis.source.Offset(target.anonymousInitializer.Idx1())
			edits = append(edits, textEdit{start, start, "{ " + original + ": "}, textEdit{end, end, " }." + original})
		}
	}
	return sortEdits(edits)
}

// releaseCapturedOccurrences reassigns to the outer binding the identifiers that the inner name of a class expression has
// captured. esbuild does not reserve that name if the class never uses it, so it may rename an outer Node to Node2 even if
// the class is called Node2.
func (r *nameRestorer) releaseCapturedOccurrences(analysis *scopeAnalysis, class *binding) {
	// A name that is not in the input is one that esbuild generated for the class and its references.
	if !class.namesClassExpression || len(class.occurrences) < 2 || !r.inputWords()[class.name] {
		return
	}
	outer := analysis.resolveName(class.name, class.scope.parent)
	captured := class.occurrences[1:]
	if outer.scope == nil || r.findOriginalWord(captured[0]) == class.name {
		return
	}
	for _, use := range captured {
		use.binding = outer
		outer.occurrences = append(outer.occurrences, use)
		outer.scopeNumbers = append(outer.scopeNumbers, use.scope.firstNumber)
	}
	slices.Sort(outer.scopeNumbers)
	class.occurrences = class.occurrences[:1]
}

// findOriginalWord returns the word in the input that the source map associates with use.
func (r *nameRestorer) findOriginalWord(use *occurrence) string {
	positions := r.positions()
	line, column := positions.findOriginal(use.offset)
	rest := positions.input.Text[findOffset(positions.input, line, column):]
	if end := strings.IndexFunc(rest, isWordSeparator); end >= 0 {
		return rest[:end]
	}
	return rest
}

// mayHaveRenamed is a fast check that lets most files skip the scope analysis.
func (r *nameRestorer) mayHaveRenamed() bool {
	t := tokenize(r.code)
	for i, token := range t.list {
		name := t.textAt(i)
		isName := token.kind == wordToken && !t.matches(i-1, ".") || name[0] == '#'
		if isName && len(r.listCandidates(name, t.matches(i-1, "class"))) > 0 {
			return true
		}
	}
	return false
}

// listCandidates returns the words of the input that esbuild may have renamed to name.
func (r *nameRestorer) listCandidates(name string, namesClass bool) []string {
	var candidates []string
	for end := len(name) - 1; end > 0 && isDigit(name[end]); end-- {
		// The numbers start at 2.
		if name[end] != '0' && name[end:] != "1" && r.inputWords()[name[:end]] {
			candidates = append(candidates, name[:end])
		}
	}
	if bare, ok := strings.CutPrefix(name, "_"); ok && namesClass {
		candidates = append(candidates, r.listCandidates(bare, false)...)
		if r.inputWords()[bare] {
			candidates = append(candidates, bare)
		}
	}
	return candidates
}

// findOriginalName returns the name that target has in the input. It reads the source map, which takes
// a second transformation, only if the words of the input leave more than one possibility.
func (r *nameRestorer) findOriginalName(target *binding, candidates []string) string {
	// Exported declarations are at the top level, and their names must not be inferred.
	if len(candidates) == 1 && !r.inputWords()[target.name] && target.scope.parent != nil {
		return candidates[0]
	}
	if word := r.findOriginalWord(target.occurrences[0]); slices.Contains(candidates, word) {
		return word
	}
	return target.name
}

func (r *nameRestorer) renameOccurrence(use *occurrence, generated, original string) textEdit {
	edit := textEdit{start: use.offset, end: use.offset + len(generated), replacement: original}
	switch use.kind {
	case plainOccurrence:
	case shorthandProperty:
		edit.replacement = generated + ": " + original
	case shorthandExport:
		edit.replacement = original + " as " + generated
	case propertyValue:
		// In an object literal, `__proto__: value` sets the prototype and the shorthand does not.
		if key := original + ": "; strings.HasSuffix(r.code[:use.offset], " "+key) && original != "__proto__" {
			edit.start -= len(key)
		}
	}
	return edit
}

func collectWords(text string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(text, isWordSeparator) {
		words[word] = true
	}
	return words
}

// isWordSeparator reports whether r cannot be part of an identifier or a private name.
func isWordSeparator(r rune) bool {
	if r >= utf8.RuneSelf {
		return isUnicodeSpace(r)
	}
	return r != '#' && !isWordByte(byte(r))
}
