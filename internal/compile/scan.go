package compile

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// scanResult is the module syntax of a source.
type scanResult struct {
	// masked is the source with its module syntax replaced by non-module code of the same length. Each import or export
	// statement starts with `0;`, which identifies it in the AST.
	masked string
	// statements are in source order.
	statements []moduleStatement
	// importExpressions holds the offsets of the keyword of import() and import.meta, which is masked as an identifier.
	importExpressions map[int]bool
	// firstModuleSyntax is the offset of the first construct that is valid only in a module, or -1.
	firstModuleSyntax int

	requests    []Request
	imports     []Import
	exports     []exportEntry
	starExports []int
}

type statementKind uint8

const (
	// clauseStatement is masked entirely.
	clauseStatement statementKind = iota
	// The other kinds are followed in the AST by the declaration or expression that they export.
	exportDeclaration
	exportDefaultDeclaration
	exportDefaultAnonymous
	exportDefaultExpression
)

type moduleStatement struct {
	kind   statementKind
	offset int
	// request is an index into requests, or -1 if the statement has no specifier.
	request int
	// definition is the offset of the function or class of an exportDefaultAnonymous.
	definition int
}

// exportEntry exports the variable local as name. If local is empty, it re-exports the import at importIndex.
type exportEntry struct {
	name, local string
	importIndex int
	offset      int
}

// scanError is a syntax error in an import or export statement.
type scanError struct {
	offset  int
	message string
}

const (
	importMask  = "$mport"
	defaultMask = "$d"
)

// scanner is a recursive descent parser of import and export statements. It reports an error by panicking with a
// *scanError, which scanModuleSyntax recovers.
type scanner struct {
	scanResult
	tokenStream
	// next is the index of the current token.
	next         int
	mask         []byte
	requestIndex map[string]int
}

// scanModuleSyntax finds and masks the import and export syntax in text.
func scanModuleSyntax(text string) (result *scanResult, scanErr *scanError) {
	s := &scanner{scanResult: scanResult{masked: text, firstModuleSyntax: -1}}
	if !containsWord(text, "import") && !containsWord(text, "export") && !strings.HasPrefix(text, "#!") {
		return &s.scanResult, nil
	}
	defer func() {
		if value := recover(); value != nil {
			scanErr = value.(*scanError)
		}
	}()
	s.tokenStream = tokenize(text)
	s.mask = []byte(text)
	s.importExpressions = map[int]bool{}
	s.requestIndex = map[string]int{}
	if strings.HasPrefix(text, "#!") {
		copy(s.mask, "//")
	}
	for s.next < len(s.list) {
		switch token := s.peek(); {
		case token.kind != wordToken || token.end-token.start != len("import"):
			// Fast path for most tokens. "export" has the same length as "import".
			s.next++
		case s.isKeyword(s.next, "import") && (s.matches(s.next+1, "(") || s.matches(s.next+1, ".")):
			s.scanImportExpression()
		case token.depth != 0:
			s.next++
		case s.isKeyword(s.next, "import"):
			s.scanImportStatement()
		case s.isKeyword(s.next, "export"):
			s.scanExportStatement()
		default:
			s.next++
		}
	}
	s.masked = string(s.mask)
	// A pointer into s would keep the tokens, which are ten times the size of the text, alive during compilation.
	return new(s.scanResult), nil
}

// containsWord reports whether word occurs in text with no ASCII identifier character on either side.
func containsWord(text, word string) bool {
	for offset := 0; ; {
		found := strings.Index(text[offset:], word)
		if found < 0 {
			return false
		}
		start := offset + found
		offset = start + len(word)
		if !isASCIIWordAt(text, start-1) && !isASCIIWordAt(text, offset) {
			return true
		}
	}
}

func isASCIIWordAt(text string, offset int) bool {
	return offset >= 0 && offset < len(text) && text[offset] <= unicode.MaxASCII && isWordByte(text[offset])
}

func (s *scanner) peek() lexeme { return s.tokenAt(s.next) }

func (s *scanner) accept(text string) bool {
	if !s.matches(s.next, text) {
		return false
	}
	s.next++
	return true
}

func (s *scanner) expect(text string) {
	if !s.accept(text) {
		s.failUnexpectedToken()
	}
}

func (s *scanner) failUnexpectedToken() {
	if s.peek().kind == endToken {
		s.failAt(s.peek().start, "Unexpected end of input")
	}
	s.failAt(s.peek().start, "Unexpected token '%s'", s.textAt(s.next))
}

func (s *scanner) failAt(offset int, format string, arguments ...any) {
	panic(&scanError{offset, fmt.Sprintf(format, arguments...)})
}

func (s *scanner) recordModuleSyntax(offset int) {
	if s.firstModuleSyntax < 0 {
		s.firstModuleSyntax = offset
	}
}

// maskFrom overwrites the source from offset start to the end of the last consumed token with replacement, padded with spaces.
func (s *scanner) maskFrom(start int, replacement string) {
	region := s.mask[start:s.tokenAt(s.next-1).end]
	for i := copy(region, replacement); i < len(region); i++ {
		region[i] = ' '
	}
}

func (s *scanner) scanImportExpression() {
	offset := s.peek().start
	s.next++
	s.maskFrom(offset, importMask)
	s.importExpressions[offset] = true
	if s.matches(s.next, ".", "meta") {
		s.recordModuleSyntax(offset)
	}
}

func (s *scanner) beginStatement() moduleStatement {
	offset := s.peek().start
	s.recordModuleSyntax(offset)
	s.next++
	return moduleStatement{offset: offset, request: -1}
}

// endClause consumes the semicolon of a statement that is masked entirely.
func (s *scanner) endClause(statement moduleStatement) {
	if !s.accept(";") && !s.peek().afterNewline {
		s.failUnexpectedToken()
	}
	s.endStatement(statement, "")
}

func (s *scanner) endStatement(statement moduleStatement, replacement string) {
	s.maskFrom(statement.offset, "0;"+replacement)
	s.statements = append(s.statements, statement)
}

func (s *scanner) scanImportStatement() {
	statement := s.beginStatement()
	phase := Evaluation
	var imports []Import
	if s.peek().kind != stringToken {
		phase, imports = s.scanImportClause()
		s.expect("from")
	}
	statement.request = s.scanRequest(phase)
	for _, entry := range imports {
		entry.Request = statement.request
		s.imports = append(s.imports, entry)
	}
	s.endClause(statement)
}

func (s *scanner) scanImportClause() (phase Phase, imports []Import) {
	switch {
	case s.matches(s.next, "source") && s.tokenAt(s.next+1).kind == wordToken && s.matches(s.next+2, "from"):
		s.next++
		return Source, []Import{{IsNamespace: true, Offset: s.peek().start, Local: s.scanBindingName()}}
	case s.matches(s.next, "defer", "*"):
		s.next++
		phase = Defer
	case s.peek().kind == wordToken:
		imports = append(imports, Import{Name: "default", Offset: s.peek().start, Local: s.scanBindingName()})
		if !s.accept(",") {
			return phase, imports
		}
	}
	if s.accept("*") {
		s.expect("as")
		return phase, append(imports, Import{IsNamespace: true, Offset: s.peek().start, Local: s.scanBindingName()})
	}
	s.scanBracedList(func() {
		entry := Import{Offset: s.peek().start}
		if s.matches(s.next+1, "as") {
			entry.Name = s.scanExportName()
			s.next++
			entry.Local = s.scanBindingName()
		} else {
			entry.Local = s.scanBindingName()
			entry.Name = entry.Local
		}
		imports = append(imports, entry)
	})
	return phase, imports
}

// scanBracedList consumes `{ item, item }`, and calls scanItem for each item.
func (s *scanner) scanBracedList(scanItem func()) {
	s.expect("{")
	for !s.accept("}") {
		scanItem()
		if !s.matches(s.next, "}") {
			s.expect(",")
		}
	}
}

// scanRequest consumes a specifier and its import attributes, and returns the index of the deduplicated request.
func (s *scanner) scanRequest(phase Phase) int {
	request := Request{Offset: s.peek().start, Specifier: s.scanLiteral(stringToken), Phase: phase}
	if s.accept("with") {
		request.Attributes = map[string]string{}
		s.scanBracedList(func() {
			offset := s.peek().start
			key := s.scanLiteral(s.peek().kind)
			if _, ok := request.Attributes[key]; ok {
				s.failAt(offset, "Import attributes have duplicate key '%s'", key)
			}
			s.expect(":")
			request.Attributes[key] = s.scanLiteral(stringToken)
		})
	}
	key := string(rune(phase)) + request.Specifier
	for _, name := range slices.Sorted(maps.Keys(request.Attributes)) {
		key += "\x00" + name + "\x00" + request.Attributes[name]
	}
	index, ok := s.requestIndex[key]
	if !ok {
		index = len(s.requests)
		s.requests = append(s.requests, request)
		s.requestIndex[key] = index
	}
	return index
}

func (s *scanner) scanExportStatement() {
	statement := s.beginStatement()
	switch {
	case s.accept("*"):
		s.scanExportStar(statement)
	case s.matches(s.next, "{"):
		s.scanExportList(statement)
	case s.accept("default"):
		s.scanExportDefault(statement)
	default:
		statement.kind = exportDeclaration
		s.endStatement(statement, "")
	}
}

func (s *scanner) scanExportStar(statement moduleStatement) {
	named := s.accept("as")
	entry := exportEntry{offset: s.peek().start}
	if named {
		entry.name = s.scanExportName()
	}
	s.expect("from")
	statement.request = s.scanRequest(Evaluation)
	if named {
		s.addReexport(entry, Import{Request: statement.request, IsNamespace: true})
	} else {
		s.starExports = append(s.starExports, statement.request)
	}
	s.endClause(statement)
}

func (s *scanner) addReexport(entry exportEntry, from Import) {
	entry.local = ""
	entry.importIndex = len(s.imports)
	from.Offset = entry.offset
	s.imports = append(s.imports, from)
	s.exports = append(s.exports, entry)
}

func (s *scanner) scanExportList(statement moduleStatement) {
	reexports := s.matches(s.findClosingBracket(s.next)+1, "from")
	var entries []exportEntry
	s.scanBracedList(func() {
		if !reexports && s.peek().kind != wordToken {
			s.failUnexpectedToken()
		}
		entry := exportEntry{offset: s.peek().start, local: s.scanExportName()}
		entry.name = entry.local
		if s.accept("as") {
			entry.name = s.scanExportName()
		}
		entries = append(entries, entry)
	})
	if s.accept("from") {
		statement.request = s.scanRequest(Evaluation)
		for _, entry := range entries {
			s.addReexport(entry, Import{Request: statement.request, Name: entry.local})
		}
	} else {
		s.exports = append(s.exports, entries...)
	}
	s.endClause(statement)
}

func (s *scanner) scanExportDefault(statement moduleStatement) {
	start := s.next
	statement.definition = s.peek().start
	var keywords string
	var anonymous bool
	if s.matches(s.next, "async", "function") && !s.tokenAt(s.next+1).afterNewline {
		s.next++
		keywords = "async "
	}
	switch {
	case s.accept("function"):
		keywords += "function"
		if s.accept("*") {
			keywords += "*"
		}
		anonymous = s.matches(s.next, "(")
	case s.accept("class"):
		keywords = "class"
		anonymous = s.matches(s.next, "{") || s.matches(s.next, "extends")
	default:
		statement.kind = exportDefaultExpression
		s.endStatement(statement, defaultMask+"=")
		return
	}
	if anonymous {
		statement.kind = exportDefaultAnonymous
		s.endStatement(statement, keywords+" "+defaultMask)
		return
	}
	s.next = start
	statement.kind = exportDefaultDeclaration
	s.endStatement(statement, "")
}

var reservedWords = strings.Fields(`arguments await break case catch class const continue debugger default delete
	do else enum eval export extends false finally for function if implements import in instanceof interface let new
	null package private protected public return static super switch this throw true try typeof var void while with yield`)

func (s *scanner) scanBindingName() string {
	offset := s.peek().start
	name := s.scanLiteral(wordToken)
	if slices.Contains(reservedWords, name) {
		s.failAt(offset, "Unexpected reserved word '%s'", name)
	}
	return name
}

func (s *scanner) scanExportName() string {
	token := s.peek()
	name := s.scanLiteral(token.kind)
	if strings.ContainsRune(name, unicode.ReplacementChar) && hasLoneSurrogate(s.source[token.start:token.end]) {
		s.failAt(token.start, "Invalid module export name: contains unpaired surrogate")
	}
	return name
}

// scanLiteral consumes a token of the given kind, wordToken or stringToken, and returns its value.
func (s *scanner) scanLiteral(kind tokenKind) string {
	value, ok := s.readValue(s.next)
	if !ok || s.peek().kind != kind {
		s.failUnexpectedToken()
	}
	s.next++
	return value
}
