package compile

// Token is a range of byte offsets in a source. Only comments and white space occur between two tokens.
// A punctuator is one character, except for `...`, `=>`, `++`, `--` and runs of `=`.
type Token struct {
	Start, End int
	// Depth is the number of brackets that enclose the token. A bracket does not enclose itself.
	Depth int
}

// Tokenize splits text into tokens. It accepts any input, and is exact for JavaScript and for TypeScript without JSX.
func Tokenize(text string) []Token {
	lexemes := tokenize(text).list
	list := make([]Token, len(lexemes))
	for i, token := range lexemes {
		list[i] = Token{Start: token.start, End: token.end, Depth: int(token.depth)}
	}
	return list
}

// Span is the range of byte offsets from Start up to, but not including, End.
type Span struct{ Start, End int }

// ScanArguments scans the argument list of a call, where offset is the position in text after the opening parenthesis.
// It returns the span of each argument, without surrounding comments and white space, and the offset after the
// closing parenthesis. ok is false if the list is not closed.
//
// It reads nothing outside the list, so the rest of text may be JSX or have syntax errors.
func ScanArguments(text string, offset int) (arguments []Span, end int, ok bool) {
	l := &lexer{tokenStream: tokenStream{source: text}, offset: offset, brackets: []bracketKind{operandBracket}, expectsOperand: true}
	startsArgument := true
	for {
		l.appendToken()
		if l.isAtEnd {
			return nil, 0, false
		}
		l.undoJSXMisread()
		token := l.list[len(l.list)-1]
		switch {
		case token.depth == 0 && text[token.start] == ')':
			return arguments, token.end, true
		case token.depth == 0:
			return nil, 0, false
		case token.depth == 1 && text[token.start] == ',':
			startsArgument = true
		case startsArgument:
			arguments = append(arguments, Span{token.start, token.end})
			startsArgument = false
		default:
			arguments[len(arguments)-1].End = token.end
		}
	}
}

// undoJSXMisread shortens the last token to its first byte if it is JSX that was read as a literal, and could therefore
// hide a bracket: a quote in text, read as an unterminated string, or the slash of a closing tag, read as a regular expression.
func (l *lexer) undoJSXMisread() {
	last := len(l.list) - 1
	text := l.textAt(last)
	isUnterminated := l.list[last].kind == stringToken && text[len(text)-1] != text[0]
	isClosingTag := text[0] == '/' && l.matches(last-1, "<")
	if isUnterminated || isClosingTag {
		l.offset = l.list[last].start + 1
		l.list[last].end = l.offset
	}
}
