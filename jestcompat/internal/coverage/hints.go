package coverage

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cloche/cloche/internal/lazyregexp"
	"github.com/cloche/cloche/jestcompat/internal/dialect"
)

// This file parses the comments that exclude code from coverage, such as /* istanbul ignore next */. Each provider has its own syntax.

var (
	commentPattern = lazyregexp.New(`//.*|(?s:/\*.*?\*/)`)

	istanbulHint      = lazyregexp.New(`^/[/*]\s*istanbul\s+ignore\s+(if|else|next|file)\b`)
	istanbulRangeHint = lazyregexp.New(`istanbul\s+ignore\s+(start|stop)()`)

	v8NodeHint      = lazyregexp.New(`^/(?:/|\*\*?)\s*(?:istanbul|[cv]8|node:coverage)\s+ignore\s+(if|else|next|file)\b`)
	v8NodeRangeHint = lazyregexp.New(`(?:istanbul|[cv]8|node:coverage)\s+ignore\s+(start|stop|next\s+(\d+))\b`)

	v8LineHint = lazyregexp.New(`(^\W*)?/\* (?:(?:[cv]8|node:coverage) ignore (next)(?: (\d+))?|[cv]8 ignore (start|stop)|node:coverage (disable|enable))`)

	typeScriptModifiers = []string{"public", "private", "protected", "override", "readonly", "abstract"}
	// tokensBeforeNode may appear between a comment and the position that its node maps to.
	tokensBeforeNode = append([]string{"(", "export", "default", "static", "async", "get", "set", "*"}, typeScriptModifiers...)
)

// nodeHints holds the ignore comments that apply to the following node.
type nodeHints struct {
	ignoresFile bool
	// byStart maps each original position at which a commented node may start to "next", "if" or "else". The entries of one comment share a pointer.
	byStart map[point]*string
}

// readNodeHints collects the ignore comments that the provider of rules would see.
func readNodeHints(l *locator, rules *Rules) nodeHints {
	hints := nodeHints{byStart: map[point]*string{}}
	if rules.Method == V8Ranges || !strings.Contains(l.original.text, "ignore") {
		return hints
	}
	pattern := istanbulHint()
	if rules.Method == V8Nodes {
		pattern = v8NodeHint()
	}
	// cloche compiles with esbuild, which drops most comments. A provider that reads esbuild's output misses the same ones.
	list := l.tokenList
	mapPoint := l.mapPoint
	if l.source.Map != nil && rules.Compiler != Esbuild {
		list = l.original
		mapPoint = func(original point) point { return original }
	}
	gapStart := 0
	for index := 0; index <= len(list.tokens); index++ {
		gap := list.text[gapStart:list.tokenStart(index)]
		gapStart = list.tokenStart(index) + len(list.tokenText(index))
		for _, text := range commentPattern().FindAllString(gap, -1) {
			match := pattern.FindStringSubmatch(text)
			if match == nil {
				continue
			}
			hints.ignoresFile = hints.ignoresFile || match[1] == "file"
			if rules.Compiler == SWC && rules.CommonJS && list.tokenText(index) == "export" {
				// SWC drops the comment together with the keyword.
				continue
			}
			for next := index; next < len(list.tokens) && (next == index || slices.Contains(tokensBeforeNode, list.tokenText(next-1))); next++ {
				hints.byStart[mapPoint(list.starts[next])] = &match[1]
			}
		}
	}
	return hints
}

// takeHint returns the hint for the node that starts at span, or "". A hint applies only to the outermost such node, so it is returned once.
func (h nodeHints) takeHint(span Span) string {
	hint := h.byStart[point{span.startLine(), span.startColumn()}]
	if hint == nil {
		return ""
	}
	word := *hint
	*hint = ""
	return word
}

// findIgnoredLines returns, for each of the original lines, whether a comment ignores it.
func findIgnoredLines(lines []string, rules *Rules) []bool {
	ignored := make([]bool, len(lines))
	isInRange := false
	remaining := 0
	for index, line := range lines {
		word, count := parseLineHint(line, rules)
		ignored[index] = isInRange || remaining > 0 || word != ""
		remaining = max(0, remaining-1)
		switch word {
		case "start", "disable":
			isInRange = true
		case "stop", "enable":
			isInRange = false
		case "next":
			remaining = count
		}
	}
	return ignored
}

// parseLineHint returns the keyword of a line-based ignore comment in line, or "". For "next", count is the number of following lines to ignore.
func parseLineHint(line string, rules *Rules) (word string, count int) {
	if !strings.Contains(line, "ignore") && !strings.Contains(line, "node:coverage") {
		return "", 0
	}
	if rules.Method == V8Ranges {
		return parseV8LineHint(line, rules.Dialect)
	}
	var match []string
	if rules.Method == V8Nodes {
		match = v8NodeRangeHint().FindStringSubmatch(line)
	} else if rules.Dialect.Has(dialect.IstanbulIgnoresLineRanges) {
		match = istanbulRangeHint().FindStringSubmatch(line)
	}
	if match == nil {
		return "", 0
	}
	count, _ = strconv.Atoi(match[2])
	return strings.Fields(match[1])[0], count
}

// parseV8LineHint is [parseLineHint] for [V8Ranges]. An "ignore next" that follows code applies only to its own line.
func parseV8LineHint(line string, runner dialect.Dialect) (word string, count int) {
	match := v8LineHint().FindStringSubmatchIndex(line)
	if match == nil || runner.Has(dialect.OnlyC8IgnoreComments) && !strings.Contains(line, "/* c8 ignore ") {
		return "", 0
	}
	expand := func(template string) string { return string(v8LineHint().ExpandString(nil, template, line, match)) }
	count, err := strconv.Atoi(expand("$3"))
	if followsCode := match[2] < 0; followsCode {
		count = 0
	} else if err != nil {
		count = 1
	}
	return expand("$2$4$5"), count
}
