package coverage

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/dop251/goja/ast"

	"github.com/cloche/cloche/internal/ecma"
	"github.com/cloche/cloche/internal/engine"
)

// locator finds the offsets of nodes in the compiled text, and maps offsets to the original text.
// goja's nodes include neither their parentheses nor their semicolons.
type locator struct {
	*tokenList
	source   *engine.Source
	compiler Compiler
	// original has the tokens of the original text.
	original *tokenList
	// lines holds the lines of the original text, without their terminators.
	lines []string
	// mapped holds the sorted original positions that the source map refers to. It is empty if there is no source map.
	mapped []point
}

func newLocator(source *engine.Source, compiler Compiler) *locator {
	l := &locator{tokenList: newTokenList(source.Text), source: source, compiler: compiler, lines: splitLines(cmp.Or(source.Original, source.Text))}
	l.original = l.tokenList
	if source.Map != nil {
		l.original = newTokenList(source.Original)
		for _, start := range l.starts {
			l.mapped = append(l.mapped, l.mapPoint(start))
		}
		slices.SortFunc(l.mapped, point.compare)
	}
	return l
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}

// mapPoint converts a position in the compiled text to the original text.
func (l *locator) mapPoint(compiled point) point {
	if l.source.Map == nil {
		return compiled
	}
	line, column := l.source.Map(compiled.line(), compiled.column()+1)
	return point{min(line, len(l.lines)), column - 1}
}

// mapStart returns the original point of a range's start offset.
func (l *locator) mapStart(offset int) point { return l.mapPoint(l.pointAt(offset)) }

// mapEnd returns the original position of a range's end offset. If the compiler maps only the
// starts of tokens, the range extends to the next mapped position, or to the end of the line.
func (l *locator) mapEnd(offset int) point {
	if l.source.Map == nil {
		return l.pointAt(offset)
	}
	last := l.mapStart(offset - 1)
	text := l.tokenText(l.findToken(offset) - 1)
	mapsTokenEnd := l.compiler == TypeScript || l.compiler == Babel && text != "}"
	if mapsTokenEnd && text == l.original.tokenText(l.findOriginalToken(last)) {
		return last.advanceBy(text)
	}
	next, _ := slices.BinarySearchFunc(l.mapped, point{last.line(), last.column() + 1}, point.compare)
	if next < len(l.mapped) && l.mapped[next].line() == last.line() {
		return l.mapped[next]
	}
	return point{last.line(), ecma.CountCodeUnits(l.lines[last.line()-1])}
}

func (l *locator) mapRange(startOffset, endOffset int) Span {
	start := l.mapStart(startOffset)
	end := l.mapEnd(endOffset)
	return Span{start.line(), start.column(), end.line(), end.column()}
}

// findOriginalToken returns the index of the first token of the original text that starts at or after start.
func (l *locator) findOriginalToken(start point) int {
	index, _ := slices.BinarySearchFunc(l.original.starts, start, point.compare)
	return index
}

// mapNode returns the original span of node, as the source map of the project's compiler would report it.
func (l *locator) mapNode(node ast.Node) Span {
	start := l.findStart(node)
	end := l.findEnd(node)
	first := l.findToken(start)
	switch statement, isIf := node.(*ast.IfStatement); {
	case l.compiler == Esbuild || l.compiler == Oxc && !isIf:
		// A node starts at the parenthesis of its first operand, which these compilers do not map.
		for last := l.findToken(end) - 1; l.tokenText(first-1) == "(" && l.findClosingBracket(first-1) <= last; first-- {
			start = l.tokens[first-1].Start
		}
	case isIf && l.source.Map != nil && l.tokenText(first-1) == "else":
		// esbuild does not map the keyword `if` in `else if`, and the other compilers do.
		span := l.mapRange(l.findStart(statement.Test), end)
		keyword := l.findOriginalToken(point{span.startLine(), span.startColumn()}) - 1
		for l.original.tokenText(keyword) == "(" {
			keyword--
		}
		if l.original.tokenText(keyword) == "if" {
			copy(span[:], l.original.starts[keyword][:])
		}
		return span
	}
	return l.mapRange(start, end)
}

// readOriginal returns the original text from the point that offset maps to, to the end of that line.
func (l *locator) readOriginal(offset int) string {
	start := l.mapStart(offset)
	line := l.lines[start.line()-1]
	column := 0
	for index, character := range line {
		if column >= start.column() {
			return line[index:]
		}
		column += utf16.RuneLen(character)
	}
	return ""
}

// findStart returns the start offset of node. For an expression statement, it includes opening parentheses.
func (l *locator) findStart(node ast.Node) int {
	offset := max(0, l.source.Offset(node.Idx0()))
	if _, ok := node.(*ast.ExpressionStatement); ok {
		for index := l.findToken(offset) - 1; l.tokenText(index) == "("; index-- {
			offset = l.tokens[index].Start
		}
	}
	return offset
}

// findEnd returns the end offset of node. For a statement, it includes the semicolon.
func (l *locator) findEnd(node ast.Node) int {
	end := l.findRangeEnd(l.findStart(node), node)
	if _, ok := node.(ast.Statement); ok && hasSemicolon(node) {
		return l.skipSemicolon(end)
	}
	return end
}

// findRangeEnd returns the offset after last, and after the parentheses that were opened since the offset start.
func (l *locator) findRangeEnd(start int, last ast.Node) int {
	end := min(l.source.Offset(last.Idx1()), len(l.text))
	first := l.findToken(start)
	for index := l.findToken(end); l.tokenText(index) == ")" && first < index && l.tokens[index].Depth >= l.tokens[first].Depth; index++ {
		end = l.tokens[index].End
	}
	return end
}

func (l *locator) skipSemicolon(offset int) int {
	if index := l.findToken(offset); l.tokenText(index) == ";" {
		return l.tokens[index].End
	}
	return offset
}

// findOperator returns the offset of the operator or colon that follows an operand.
func (l *locator) findOperator(operand ast.Node) int {
	index := l.findToken(l.source.Offset(operand.Idx1()))
	for l.tokenText(index) == ")" {
		index++
	}
	return l.tokenStart(index)
}

// findClauseEnd returns the end offset of the last statement of clause, or of its colon if it is empty.
func (l *locator) findClauseEnd(clause *ast.CaseStatement) int {
	switch {
	case len(clause.Consequent) > 0:
		return l.findEnd(clause.Consequent[len(clause.Consequent)-1])
	case clause.Test != nil:
		return l.findOperator(clause.Test) + len(":")
	}
	return l.tokenStart(l.findToken(l.findStart(clause))+1) + len(":")
}

// hasSemicolon reports whether a semicolon after a statement is part of it.
func hasSemicolon(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.BlockStatement, *ast.ClassDeclaration, *ast.EmptyStatement, *ast.FunctionDeclaration, *ast.SwitchStatement, *ast.TryStatement:
		return false
	case *ast.IfStatement:
		return hasSemicolon(cmp.Or(node.Alternate, node.Consequent))
	case *ast.DoWhileStatement:
		return true
	}
	body := findLoopBody(node)
	return body == nil || hasSemicolon(*body)
}

// findLoopBody returns a pointer to the body of node, or nil if node is not a loop.
func findLoopBody(node ast.Node) *ast.Statement {
	switch node := node.(type) {
	case *ast.DoWhileStatement:
		return &node.Body
	case *ast.ForInStatement:
		return &node.Body
	case *ast.ForOfStatement:
		return &node.Body
	case *ast.ForStatement:
		return &node.Body
	case *ast.WhileStatement:
		return &node.Body
	}
	return nil
}
