package compile

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	wordToken
	stringToken
	punctuatorToken
	// otherToken is a number, a private name, a regular expression or a part of a template literal.
	otherToken
)

// lexeme is a token: a range of byte offsets in the source, with its classification.
type lexeme struct {
	start, end int
	// depth is the number of brackets that enclose the token. A bracket does not enclose itself, and an unmatched closing
	// bracket has depth -1.
	depth        int32
	kind         tokenKind
	afterNewline bool
}

// tokenStream is a source with its tokens, which are only as precise as finding statements requires. A punctuator is one
// character, except for `...`, `=>`, `++`, `--` and runs of `=`.
type tokenStream struct {
	source string
	list   []lexeme
}

// tokenAt returns the token at index i, or an endToken if i is out of range.
func (t *tokenStream) tokenAt(i int) lexeme {
	if i < 0 || i >= len(t.list) {
		return lexeme{start: len(t.source), end: len(t.source), afterNewline: true}
	}
	return t.list[i]
}

func (t *tokenStream) textAt(i int) string {
	token := t.tokenAt(i)
	return t.source[token.start:token.end]
}

// matches reports whether the tokens starting at index i have the given texts.
func (t *tokenStream) matches(i int, texts ...string) bool {
	for n, text := range texts {
		if t.textAt(i+n) != text {
			return false
		}
	}
	return true
}

// isKeyword reports whether the token at index i is word, and is not a property name after a dot.
func (t *tokenStream) isKeyword(i int, word string) bool {
	return t.textAt(i) == word && t.textAt(i-1) != "."
}

// findClosingBracket returns the index of the bracket that closes the one at index i, or the token count if none does.
func (t *tokenStream) findClosingBracket(i int) int {
	depth := t.tokenAt(i).depth
	for i++; i < len(t.list) && t.list[i].depth > depth; i++ {
		continue
	}
	return i
}

// bracketKind is the construct that a bracket opens. It determines whether a slash after the closing bracket is a division
// or starts a regular expression.
type bracketKind uint8

const (
	operandBracket bracketKind = iota
	conditionBracket
	blockBracket
	templateBracket
)

// lexer splits a source into tokens. It accepts any input, and leaves syntax errors to the parser.
type lexer struct {
	tokenStream
	offset   int
	brackets []bracketKind
	// expectsOperand is set where an expression may start, so that a slash opens a regular expression.
	expectsOperand bool
	isAtEnd        bool
}

func tokenize(text string) tokenStream {
	const bytesPerToken = 4
	l := &lexer{tokenStream: tokenStream{source: text, list: make([]lexeme, 0, len(text)/bytesPerToken)}, expectsOperand: true}
	if strings.HasPrefix(text, "#!") {
		l.offset = findLineEnd(text, 0)
	}
	for !l.isAtEnd {
		l.appendToken()
	}
	return l.tokenStream
}

// appendToken appends the next token to l.list, or sets l.isAtEnd if there is none.
func (l *lexer) appendToken() {
	newline := l.skipSpace()
	if l.offset >= len(l.source) {
		l.isAtEnd = true
		return
	}
	token := lexeme{start: l.offset, depth: int32(len(l.brackets)), afterNewline: newline}
	l.readToken(&token)
	l.offset = min(l.offset, len(l.source))
	token.end = l.offset
	l.list = append(l.list, token)
}

const lineTerminators = "\n\r\u2028\u2029"

// findLineEnd returns the offset of the first line terminator at or after offset, or len(text).
func findLineEnd(text string, offset int) int {
	for i, r := range text[offset:] {
		if r == '\n' || r == '\r' || r == '\u2028' || r == '\u2029' {
			return offset + i
		}
	}
	return len(text)
}

// skipSpace skips white space and comments, and reports whether they contain a line terminator.
func (l *lexer) skipSpace() (newline bool) {
	for l.offset < len(l.source) {
		rest := l.source[l.offset:]
		switch c := rest[0]; {
		case c == ' ', c == '\t', c == '\v', c == '\f':
			l.offset++
		case c == '\n', c == '\r':
			l.offset++
			newline = true
		case strings.HasPrefix(rest, "//"):
			l.offset = findLineEnd(l.source, l.offset)
		case strings.HasPrefix(rest, "/*"):
			comment, _, _ := strings.Cut(rest[len("/*"):], "*/")
			l.offset += len("/*") + len(comment) + len("*/")
			newline = newline || strings.ContainsAny(comment, lineTerminators)
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(rest)
			if !isUnicodeSpace(r) {
				return newline
			}
			l.offset += size
			newline = newline || strings.ContainsRune(lineTerminators, r)
		default:
			return newline
		}
	}
	return newline
}

func isUnicodeSpace(r rune) bool {
	return r == '\uFEFF' || unicode.In(r, unicode.Zs, unicode.Zl, unicode.Zp)
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || isDigit(c) || c == '_' || c == '$' || c == '\\' || c >= utf8.RuneSelf
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// readToken advances past the token at the current offset, and sets token.kind.
func (l *lexer) readToken(token *lexeme) {
	token.kind = otherToken
	switch c := l.source[l.offset]; {
	case isDigit(c), c == '#':
		for l.offset++; l.offset < len(l.source) && (isWordByte(l.source[l.offset]) || c != '#' && l.source[l.offset] == '.'); {
			l.offset++
		}
		l.expectsOperand = false
	case isWordByte(c):
		token.kind = wordToken
		l.readWord()
	case c == '"', c == '\'':
		token.kind = stringToken
		l.readString(c)
	case c == '`':
		l.readTemplatePart()
	case c == '}' && l.innermostBracket() == templateBracket:
		l.closeBracket(token)
		l.readTemplatePart()
	case c == '/' && l.expectsOperand:
		l.readRegExpOrSlash(token)
	default:
		token.kind = punctuatorToken
		l.readPunctuator(token)
	}
}

func (l *lexer) readWord() {
	start := l.offset
	for l.offset < len(l.source) && isWordByte(l.source[l.offset]) {
		size := 1
		if c := l.source[l.offset]; c >= utf8.RuneSelf {
			var r rune
			r, size = utf8.DecodeRuneInString(l.source[l.offset:])
			if isUnicodeSpace(r) {
				break
			}
		} else if c == '\\' && strings.HasPrefix(l.source[l.offset:], `\u{`) {
			size = max(strings.IndexAny(l.source[l.offset:], "}\n")+1, 1)
		}
		l.offset += size
	}
	switch l.source[start:l.offset] {
	case "await", "case", "default", "delete", "do", "else", "extends", "in", "instanceof", "new", "return", "throw", "typeof", "void", "yield":
		l.expectsOperand = l.previousText(1) != "."
	case "of":
		l.expectsOperand = !l.expectsOperand && l.innermostBracket() == conditionBracket && l.previousText(1) != "."
	default:
		l.expectsOperand = false
	}
}

func (l *lexer) previousText(distance int) string { return l.textAt(len(l.list) - distance) }

// readString advances past a string literal. An unterminated literal ends at the end of its line.
func (l *lexer) readString(quote byte) {
	l.expectsOperand = false
	for l.offset++; l.offset < len(l.source); l.offset++ {
		switch l.source[l.offset] {
		case '\\':
			l.offset++
			if strings.HasPrefix(l.source[l.offset:], "\r\n") {
				l.offset++
			}
		case quote:
			l.offset++
			return
		case '\n', '\r':
			return
		}
	}
}

// readTemplatePart advances from a backtick or the closing brace of a substitution to the next backtick or `${`.
func (l *lexer) readTemplatePart() {
	for l.offset++; l.offset < len(l.source); l.offset++ {
		switch c := l.source[l.offset]; {
		case c == '\\':
			l.offset++
		case c == '`':
			l.offset++
			l.expectsOperand = false
			return
		case c == '$' && strings.HasPrefix(l.source[l.offset:], "${"):
			l.offset += len("${")
			l.expectsOperand = true
			l.brackets = append(l.brackets, templateBracket)
			return
		}
	}
}

// readRegExpOrSlash advances past a regular expression literal, excluding its flags. If the literal is not closed on
// the same line, it reads the slash as a punctuator.
func (l *lexer) readRegExpOrSlash(token *lexeme) {
	if end, ok := l.findRegExpEnd(); ok {
		l.offset = end
		l.expectsOperand = false
		return
	}
	token.kind = punctuatorToken
	l.readPunctuator(token)
}

// findRegExpEnd returns the offset after the slash that closes the regular expression at the current offset.
func (l *lexer) findRegExpEnd() (end int, ok bool) {
	inClass := false
	for i := l.offset + 1; i < len(l.source); i++ {
		switch l.source[i] {
		case '\\':
			i++
		case '[':
			inClass = true
		case ']':
			inClass = false
		case '\n', '\r':
			return 0, false
		case '/':
			if !inClass {
				return i + 1, true
			}
		}
	}
	return 0, false
}

func (l *lexer) readPunctuator(token *lexeme) {
	rest := l.source[l.offset:]
	length := 1
	operand := true
	switch c := rest[0]; {
	case c == '(', c == '[', c == '{':
		l.brackets = append(l.brackets, l.classifyBracket(c))
	case c == ')', c == ']', c == '}':
		operand = l.closeBracket(token) != operandBracket
	case strings.HasPrefix(rest, "..."):
		length = len("...")
	case strings.HasPrefix(rest, "=>"):
		length = len("=>")
	case strings.HasPrefix(rest, "++"), strings.HasPrefix(rest, "--"):
		length = len("++")
		operand = l.expectsOperand
	case c == '=':
		length = len(rest) - len(strings.TrimLeft(rest, "="))
	}
	l.offset += length
	l.expectsOperand = operand
}

// classifyBracket infers the kind of the opening bracket c from the preceding tokens.
func (l *lexer) classifyBracket(c byte) bracketKind {
	previous := l.previousText(1)
	switch c {
	case '(':
		conditional := previous == "if" || previous == "while" || previous == "for" || previous == "with"
		if conditional && l.previousText(2) != "." || previous == "await" && l.previousText(2) == "for" {
			return conditionBracket
		}
	case '{':
		if !l.expectsOperand || slices.Contains([]string{"", ";", "{", "}", ")", "=>", "else", "do"}, previous) {
			return blockBracket
		}
	}
	return operandBracket
}

func (l *lexer) innermostBracket() bracketKind {
	if len(l.brackets) == 0 {
		return blockBracket
	}
	return l.brackets[len(l.brackets)-1]
}

func (l *lexer) closeBracket(token *lexeme) bracketKind {
	closed := l.innermostBracket()
	token.depth--
	l.brackets = l.brackets[:max(token.depth, 0)]
	return closed
}

// findUnmatchedBracket returns the offset of the first closing bracket in text that has no opening bracket.
func findUnmatchedBracket(text string) int {
	t := tokenize(text)
	return t.tokenAt(slices.IndexFunc(t.list, func(token lexeme) bool { return token.depth < 0 })).start
}

// findHTMLComment returns the offset of the first `<!--`, or `-->` at the start of a line, or -1.
func findHTMLComment(text string) int {
	if !strings.Contains(text, "<!--") && !strings.Contains(text, "-->") {
		return -1
	}
	for i, token := range tokenize(text).list {
		rest := text[token.start:]
		if strings.HasPrefix(rest, "<!--") || strings.HasPrefix(rest, "-->") && (i == 0 || token.afterNewline) {
			return token.start
		}
	}
	return -1
}

// needsLowering reports whether text appears to contain a decorator, an accessor field or a using declaration. It returns
// false for a using declaration at the top level of a script: that is a syntax error, which lowering would hide.
func needsLowering(text string, goal Goal) bool {
	t := tokenize(text)
	for i := range t.list {
		declares := (t.isKeyword(i, "using") || t.isKeyword(i, "accessor")) && t.tokenAt(i+1).kind == wordToken && !t.tokenAt(i+1).afterNewline
		if declares && goal == Script && t.tokenAt(i).depth == 0 {
			return false
		}
		if declares || t.matches(i, "@") {
			return true
		}
	}
	return false
}
